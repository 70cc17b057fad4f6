//! Watches one run of the app: gathers the facts for `health.rs`, and remembers which failures a test has been given.

use std::collections::HashSet;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::health::{self, Cause, Ending, Expectations, Facts, Failure, Lifetime};
use crate::model::text::count;
use crate::model::{Error, Event, EventKind, Exit, Fault, Moment, Result, Source, ms};
use crate::session::Buffer;

const POLL: Duration = ms(25);
/// An app that does not answer for this long hangs.
const HANG: Duration = ms(5000);
/// A window closes before its process has ended, and a splash screen before the next window opens.
const LEAVING: Duration = ms(2000);
const MAX_ERRORS: usize = 100;

/// When the app's health is reviewed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checkpoint {
    /// After a step. A window that is gone may yet come back.
    Step,
    /// Before `launch_app` or `terminate_app`, which would wipe out the traces.
    Restart,
    /// At the end of a test that has not failed. An app that an earlier test left broken fails this one too.
    End,
}

pub struct Monitor {
    buffer: Arc<Buffer>,
    lifetime: Lifetime,
    /// `launch` had ended well before the app was up, so its exit says nothing of the app.
    is_detached: bool,
    causes: Vec<(Moment, Cause)>,
    /// Faults that the runner found itself.
    own_events: Vec<Event>,
    /// Why the app did not answer when it was last asked.
    silence: Option<String>,
    /// The code that a `verify_exit` has accepted.
    verified_exit: Option<i32>,
    /// The `event` of each failure that a test has been given.
    reported: HashSet<Option<Moment>>,
    /// The errors before this are in an earlier test's report.
    errors_from: Moment,
}

impl Monitor {
    /// `began` is from before the launch, so that an app's first errors count even if it is attached to later.
    pub fn new(buffer: Arc<Buffer>, lifetime: Lifetime, began: Moment) -> Self {
        Self {
            is_detached: buffer.launch_status().is_some_and(|status| status.success()),
            buffer,
            lifetime,
            causes: vec![(began, Cause::Launch)],
            own_events: Vec::new(),
            silence: None,
            verified_exit: None,
            reported: HashSet::new(),
            errors_from: began,
        }
    }

    pub fn note_cause(&mut self, at: Moment, cause: Cause) {
        self.causes.push((at, cause));
        if cause == Cause::Launch && self.ending().is_none_or(|ending| ending.code == Some(0)) {
            // The app is back, so if it breaks again that is news.
            self.reported.remove(&None);
        }
    }

    pub fn note_event(&mut self, event: Event) {
        self.own_events.push(event);
    }

    pub fn note_silence(&mut self, why: &str) {
        self.silence.get_or_insert_with(|| why.to_owned());
    }

    /// When the test last did something after the start.
    pub fn last_action(&self) -> Option<Moment> {
        self.causes[1..].last().map(|(at, _)| *at)
    }

    fn ending(&self) -> Option<Ending> {
        match self.buffer.info().source {
            Source::Exited(exit) => Some(ending_in_terminal(&exit)),
            _ => self.buffer.launch_status().filter(|_| !self.is_detached).map(ending_of),
        }
    }

    /// How the app ended, once it has. A launcher that leaves its app running is not the app.
    pub fn app_ending(&self) -> Option<Ending> {
        let buffer = self.buffer.info();
        let is_gone = buffer.source.has_ended() || buffer.target == "screen";
        self.ending().filter(|ending| self.lifetime != Lifetime::Served && (ending.code != Some(0) || is_gone))
    }

    /// Watches until `deadline`, unless the app ends first. Returns once all that it has done is known.
    pub async fn watch_until(&mut self, deadline: Moment) {
        while Moment::now() < deadline && self.app_ending().is_none() {
            sleep(POLL).await;
        }
        let deadline = Moment::now() + HANG;
        self.silence = loop {
            match self.buffer.ping().await {
                Err(_) if self.buffer.check_running().is_err() => break None,
                Err(_) if Moment::now() < deadline => sleep(POLL).await,
                answer => break answer.err().map(|error| error.cause().to_owned()),
            }
        };
        let deadline = Moment::now() + LEAVING;
        let is_leaving = || matches!(self.buffer.info().source, Source::Lost(_)) && self.ending().is_none();
        while Moment::now() < deadline && is_leaving() && !self.reported.contains(&None) {
            sleep(POLL).await;
        }
    }

    /// `verify_exit`.
    pub async fn verify_exit(&mut self, code: i32, limit: Duration) -> Result<()> {
        let deadline = Moment::now() + limit;
        while Moment::now() < deadline && self.app_ending().is_none() {
            sleep(POLL).await;
        }
        match self.app_ending() {
            Some(ending) if ending.code == Some(code) => {
                self.verified_exit = Some(code);
                Ok(())
            }
            Some(ending) => Err(Error::new(format!("The program ended with {}, not with {code}.", ending.text))),
            None => Err(Error::new(format!("The program had not ended after {} ms.", limit.as_millis()))),
        }
    }

    /// Why the test fails, if the app is broken in a way that is news.
    pub fn review(&mut self, checkpoint: Checkpoint, expected: &Expectations) -> Option<String> {
        let mut events = self.buffer.events_since(self.causes[0].0);
        events.extend(self.own_events.iter().cloned());
        let lost = match self.buffer.info().source {
            Source::Lost(why) => {
                let closing = events.iter().rfind(|event| matches!(event.kind, EventKind::Window | EventKind::Exit));
                let last_cause = self.causes.last().map(|(at, _)| *at);
                Some((closing.map(|event| event.at).max(last_cause).unwrap_or_default(), why))
            }
            _ => None,
        };
        let (ending, is_settled) = (self.ending(), checkpoint != Checkpoint::Step);
        if !is_settled && ending.is_none() && self.lifetime == Lifetime::Windowed {
            // Only its exit code can tell whether it is quitting or crashing.
            events.retain(|event| event.fault != Some(Fault::Disconnected));
        }
        let facts = Facts {
            lifetime: self.lifetime,
            causes: &self.causes,
            events: &events,
            lost: lost.filter(|_| is_settled || ending.is_some()),
            ending,
            silence: self.silence.take(),
        };
        let exit_codes: Vec<i32> = expected.exit_codes.iter().copied().chain(self.verified_exit).collect();
        let mut failures = health::failures(&facts, &Expectations { exit_codes: &exit_codes, ..*expected });
        failures.retain(|failure| {
            !self.reported.contains(&failure.event) || failure.lasts && checkpoint == Checkpoint::End
        });
        self.reported.extend(failures.iter().map(|failure| failure.event));
        summary(&failures)
    }

    /// All that [`Self::take_errors`] has not been called for yet.
    pub fn errors(&self) -> impl Iterator<Item = Event> {
        self.buffer.events_since(self.errors_from).into_iter().filter(|event| event.kind.is_error())
    }

    /// The errors since the last call that failed no test, each once.
    pub fn take_errors(&mut self) -> Vec<Event> {
        let events = self.buffer.events_since(self.errors_from);
        let newest = events.iter().map(|event| event.at + Duration::from_micros(1)).max();
        self.errors_from = newest.unwrap_or(self.errors_from);
        let is_exit_allowed = self.verified_exit.is_none()
            && !self.reported.contains(&None)
            && self.app_ending().is_some_and(|ending| ending.code != Some(0));
        let mut known = HashSet::new();
        events
            .into_iter()
            .filter(|event| event.kind.is_error() || event.kind == EventKind::Exit && is_exit_allowed)
            .filter(|event| !(event.is_fatal() && self.reported.contains(&Some(event.at))))
            .filter(|event| known.insert(event.text.clone()))
            .take(MAX_ERRORS)
            .collect()
    }
}

/// The first failure, and the state that it left the app in.
fn summary(failures: &[Failure]) -> Option<String> {
    let (first, rest) = failures.split_first()?;
    let (states, events): (Vec<&Failure>, Vec<&Failure>) = rest.iter().partition(|failure| failure.event.is_none());
    let more = (!events.is_empty()).then(|| format!("{} followed.", count(events.len(), "more error")));
    let parts = [first.message.clone()].into_iter().chain(more).chain(states.iter().map(|state| state.message.clone()));
    Some(parts.collect::<Vec<_>>().join(" "))
}

/// Whether a shell stands between us and the program decides if Ctrl+C gives a signal or a code, so both count as the code.
fn ending_in_terminal(exit: &Exit) -> Ending {
    let code = match exit.signal.as_deref() {
        Some("SIGINT") => Some(130),
        Some("SIGQUIT") => Some(131),
        _ => exit.code,
    };
    Ending { code, text: exit.to_string() }
}

fn ending_of(status: ExitStatus) -> Ending {
    let code = status.code();
    Ending {
        code,
        text: code.map_or_else(|| status.to_string().replacen(':', "", 1), |code| format!("exit code {code}")),
    }
}
