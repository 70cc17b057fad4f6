//! Crashes and ANRs, from logcat.

use tokio::time::sleep;

use super::screen::Screen;
use crate::model::{Event, EventKind, Fault, ms};

/// From now on, by the device's own clock.
const COMMAND: &str =
    r#"logcat -b crash -b events -v brief -T "$(date '+%m-%d %H:%M:%S.999')" AndroidRuntime:E libc:F am_anr:I '*:S'"#;

pub async fn follow(screen: &Screen) {
    loop {
        let mut log = Log::default();
        let tell = |at, line: &str| {
            if let Some((process, text)) = log.take(line) {
                screen.sink.event(Event::new(at, EventKind::Crash, text).with_fault(process.map(Fault::ProcessCrash)));
            }
        };
        screen.shell.spawn(COMMAND.into()).lines(tell).await;
        sleep(ms(2000)).await;
    }
}

/// Holds the name of the app whose exception is on the next line.
#[derive(Default)]
struct Log(Option<String>);

impl Log {
    /// The name of the process, if the line has it, and what happened to it.
    fn take(&mut self, line: &str) -> Option<(Option<String>, String)> {
        let (head, message) = line.split_once("): ")?;
        match head.get(2..)?.split('(').next()?.trim() {
            "AndroidRuntime" => match message.strip_prefix("Process: ") {
                Some(process) => {
                    self.0 = process.split(',').next().map(str::to_owned);
                    None
                }
                None => self.0.take().map(|app| (Some(app.clone()), format!("{app} crashed: {message}"))),
            },
            "libc" if message.starts_with("Fatal signal") => {
                // It ends like "in tid 4401 (RenderThread), pid 4400 (.example.orders)".
                let process = message.trim_end().strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
                Some((process.map(|(_, name)| name.to_owned()), message.to_owned()))
            }
            "am_anr" => match message.trim().strip_suffix(']')?.splitn(5, ',').collect::<Vec<_>>()[..] {
                [_, _, app, _, reason] => {
                    Some((Some(app.to_owned()), format!("{app} is not responding (ANR): {reason}")))
                }
                _ => None,
            },
            _ => None,
        }
    }
}
