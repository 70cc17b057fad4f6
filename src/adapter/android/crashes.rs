//! Crashes and ANRs, from logcat.

use tokio::time::sleep;

use super::screen::Screen;
use crate::model::{Event, EventKind, ms};

/// From now on, by the device's own clock.
const COMMAND: &str =
    r#"logcat -b crash -b events -v brief -T "$(date '+%m-%d %H:%M:%S.999')" AndroidRuntime:E libc:F am_anr:I '*:S'"#;

pub async fn follow(screen: &Screen) {
    loop {
        let mut log = Log::default();
        let tell = |at, line: &str| {
            log.take(line).into_iter().for_each(|text| screen.sink.event(Event::new(at, EventKind::Crash, text)))
        };
        screen.shell.spawn(COMMAND.into()).lines(tell).await;
        sleep(ms(2000)).await;
    }
}

/// Holds the name of the app whose exception is on the next line.
#[derive(Default)]
struct Log(Option<String>);

impl Log {
    fn take(&mut self, line: &str) -> Option<String> {
        let (head, message) = line.split_once("): ")?;
        match head.get(2..)?.split('(').next()?.trim() {
            "AndroidRuntime" => match message.strip_prefix("Process: ") {
                Some(process) => {
                    self.0 = process.split(',').next().map(str::to_owned);
                    None
                }
                None => self.0.take().map(|app| format!("{app} crashed: {message}")),
            },
            "libc" if message.starts_with("Fatal signal") => Some(message.to_owned()),
            "am_anr" => match message.trim().strip_suffix(']')?.splitn(5, ',').collect::<Vec<_>>()[..] {
                [_, _, app, _, reason] => Some(format!("{app} is not responding (ANR): {reason}")),
                _ => None,
            },
            _ => None,
        }
    }
}
