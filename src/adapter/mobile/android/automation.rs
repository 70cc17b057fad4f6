//! `uiautomator`: the element tree, and toasts' text. The device serves one such client at a time.

use std::time::Duration;

use tokio::sync::{Mutex, Notify};
use tokio::time::{sleep, timeout};

use super::hierarchy::{self, Hierarchy};
use super::screen::Screen;
use super::shell::refusal;
use crate::model::{Error, Event, EventKind, Moment, Result, ms};

/// It waits for the app to be idle, for up to 10 s.
const DUMP_LIMIT: Duration = ms(14_000);
/// It says nothing when it has connected, which takes about this long.
const CONNECTING: Duration = ms(1000);

/// A dump takes about 2.3 s, of which one is a wait for the app to be idle.
const USUAL_DUMP: Duration = ms(2300);
/// For this long after a screen has kept a full dump from ending, none is tried unless the screen rests.
const RESTLESS_FOR: Duration = ms(30_000);
const NOT_IDLE: &str = "could not get idle state";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Full,
    /// Without the views that do not matter to a screen reader. Their changes do not keep the app from being idle.
    Compressed,
}

#[derive(Default)]
pub struct Automation {
    /// Held by whichever runs. It is fair, so a dump that waits comes before the listener's next turn.
    client: Mutex<History>,
    wanted: Notify,
}

/// How earlier dumps went.
#[derive(Default)]
struct History {
    quickest: Option<Duration>,
    /// When a full dump was last given up.
    restless_at: Option<Moment>,
}

impl Automation {
    pub async fn dump(&self, screen: &Screen) -> Result<(Hierarchy, Detail)> {
        let mut history = loop {
            self.wanted.notify_waiters();
            if let Ok(client) = timeout(ms(50), self.client.lock()).await {
                break client;
            }
        };
        let (now, mut tries) = (Moment::now(), 1..3);
        let is_restless = |at: Moment| now - at < RESTLESS_FOR && !screen.activity.has_rested(at, now);
        let mut detail = if history.restless_at.is_some_and(is_restless) { Detail::Compressed } else { Detail::Full };
        loop {
            let (began, flag) = (Moment::now(), if detail == Detail::Full { "" } else { " --compressed" });
            // The terminal as its file leaves none on the device.
            let command = format!("uiautomator dump{flag} /dev/tty");
            let output = tokio::select! {
                output = screen.shell.text(&command, DUMP_LIMIT) => output?,
                () = until_overdue(screen, history.quickest), if detail == Detail::Full => NOT_IDLE.into(),
            };
            if let Some(hierarchy) = hierarchy::parse(&output) {
                history.quickest = Some(history.quickest.unwrap_or(Duration::MAX).min(Moment::now() - began));
                return Ok((hierarchy, detail));
            }
            if output.contains(NOT_IDLE) && detail == Detail::Full {
                (history.restless_at, detail) = (Some(Moment::now()), Detail::Compressed);
            } else if output.contains(NOT_IDLE) || tries.next().is_none() {
                return Err(explain(&output));
            }
            // The last client may still be leaving, or a window coming.
            sleep(ms(300)).await;
        }
    }

    /// Reports toasts for as long as it is polled, but for the time of each dump.
    pub async fn listen(&self, screen: &Screen) {
        loop {
            let client = self.client.lock().await;
            let (mut job, mut toasts) = (screen.shell.spawn("uiautomator events".into()), Toasts::default());
            *screen.hearing_from.lock() = Some(Moment::now() + CONNECTING);
            let hear = job.lines(|at, line| {
                if let Some(text) = toasts.take(line) {
                    screen.sink.event(Event::new(at, EventKind::Toast, text));
                }
            });
            let pause = tokio::select! {
                () = hear => ms(3000),
                () = self.wanted.notified() => ms(60),
            };
            *screen.hearing_from.lock() = None;
            drop((job, client));
            sleep(pause).await;
        }
    }

    /// Waits until the listener hears again after a dump, unless it cannot.
    pub async fn await_hearing(&self, screen: &Screen) {
        if screen.hearing_from.lock().is_none() {
            sleep(ms(100)).await;
        }
        let from = *screen.hearing_from.lock();
        sleep(from.map_or(Duration::ZERO, |from| from - Moment::now())).await;
    }
}

/// Returns once a dump is late and the frames show why. The device itself would give up only after 10 s.
async fn until_overdue(screen: &Screen, quickest: Option<Duration>) {
    let patience = quickest.unwrap_or_default().max(USUAL_DUMP) * 3 / 2;
    sleep(patience).await;
    while screen.activity.has_rested(Moment::now() - patience, Moment::now()) {
        sleep(ms(250)).await;
    }
}

fn explain(output: &str) -> Error {
    let (cause, next) = if output.contains(NOT_IDLE) {
        ("The screen never came to rest, which listing its elements needs.", "Stop the app's timer or animation.")
    } else if output.contains("null root") {
        ("No window has elements to list.", "Unlock the device, or try again.")
    } else if output.contains("already registered") || output.contains("Killed") || output.is_empty() {
        (
            "Another tool, such as Maestro or Appium, holds the device's one automation service.",
            "Ask that tool for elements.",
        )
    } else {
        return refusal(output).next("Use `x` and `y` from the image.");
    };
    Error::new(cause).next(format!("{next} `x` and `y` from the image work without it."))
}

/// Picks toasts out of the lines of `uiautomator events`. A toast's text may span several.
#[derive(Default)]
struct Toasts(Option<String>);

impl Toasts {
    fn take(&mut self, line: &str) -> Option<String> {
        let opened = line.split_once("EventType: ").and_then(|(_, event)| {
            let (head, text) = event.strip_prefix("TYPE_NOTIFICATION_STATE_CHANGED;")?.split_once("; Text: [")?;
            head.contains("ClassName: android.widget.Toast").then(|| text.to_owned())
        });
        let text =
            opened.or_else(|| self.0.take().filter(|text| text.len() < 2000).map(|text| format!("{text} {line}")))?;
        let whole = text.rsplit_once("]; ContentDescription:").map(|(text, _)| text.to_owned());
        self.0 = Some(text).filter(|_| whole.is_none());
        whole.filter(|text| !text.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn toasts_are_told_from_other_events() {
        let event = |kind: &str, class: &str, text: &str| {
            format!(
                "12-25 10:00:00.000 EventType: TYPE_{kind}; EventTime: 9; Action: 0 [ ClassName: android.{class}; Text: [{text}]; ContentDescription: null; ]\n"
            )
        };
        let output = [
            event("NOTIFICATION_STATE_CHANGED", "widget.Toast$TN", "Saved [2]\nof 3"),
            event("NOTIFICATION_STATE_CHANGED", "app.Notification", "Mail"),
            event("VIEW_CLICKED", "widget.Button", "Save"),
            event("NOTIFICATION_STATE_CHANGED", "widget.Toast", "Sent"),
        ];
        let mut toasts = Toasts::default();
        assert_eq!(
            output.concat().lines().filter_map(|line| toasts.take(line)).collect::<Vec<_>>(),
            ["Saved [2] of 3", "Sent"]
        );
    }
}
