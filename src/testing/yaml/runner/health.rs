//! Decides whether the app under test is broken. It is a pure function of what `monitor.rs` has gathered.

use std::time::Duration;

use crate::model::text::{fold, quote_up_to};
use crate::model::{Event, EventKind, Fault, Moment, ms};
use crate::testing::yaml::suite::AllowedErrors;

/// An app that closes within this long of an input was told to.
const TIME_TO_QUIT: Duration = ms(5000);
/// Shells give higher codes to a command that could not be run, and to one that a signal ended.
const HIGHEST_OWN_CODE: i32 = 125;
/// What a shell reports for SIGINT and SIGQUIT.
const INTERRUPTED: [i32; 2] = [130, 131];
/// A native crash on Android names its process by only this many of its last characters.
const SHORT_NAME: usize = 15;

/// What it means when the target goes away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// A program in a terminal, which may end by itself.
    Command,
    /// An app with windows, which ends when it is told to.
    Windowed,
    /// A page or a device, which never ends. What `launch` starts is its server.
    Served,
}

/// Something that the test did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The start, or `launch_app`.
    Launch,
    OpenUrl,
    /// Ctrl+C or Ctrl+\.
    Interrupt,
    Input,
}

/// How a process ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    /// Such as "exit code 1".
    pub text: String,
}

/// What is known of one run of the app, from its start until now.
pub struct Facts<'a> {
    pub lifetime: Lifetime,
    /// Oldest first.
    pub causes: &'a [(Moment, Cause)],
    pub events: &'a [Event],
    /// That of the program, or of `launch`.
    pub ending: Option<Ending>,
    /// Since when there is no picture, and why.
    pub lost: Option<(Moment, String)>,
    /// Why it does not answer.
    pub silence: Option<String>,
}

/// What the test file says.
pub struct Expectations<'a> {
    pub allowed: &'a AllowedErrors,
    /// The ids of the apps under test on a device. With none, every app counts.
    pub apps: &'a [String],
    /// The codes that a `verify_exit` has accepted, or may yet accept.
    pub exit_codes: &'a [i32],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub message: String,
    /// The time of the event that shows it. `None` for a state of the app.
    pub event: Option<Moment>,
    /// The app is still broken in this way, so the next test fails too.
    pub lasts: bool,
}

/// The events first, in their order, and then the state that the app is in.
pub fn failures(facts: &Facts, expected: &Expectations) -> Vec<Failure> {
    let state = state_failure(facts, expected).map(|message| Failure { message, event: None, lasts: true });
    facts.events.iter().filter_map(|event| event_failure(event, facts, expected)).chain(state).collect()
}

fn event_failure(event: &Event, facts: &Facts, expected: &Expectations) -> Option<Failure> {
    let failure = |message: String, lasts: bool| Failure { message, event: Some(event.at), lasts };
    let text = quote_up_to(&event.text, 300);
    match &event.fault {
        Some(Fault::Uncaught) => (!allows(expected.allowed, &event.text))
            .then(|| failure(format!("The page threw an exception that nothing caught: {text}."), false)),
        Some(Fault::PageFailed(status)) => {
            let (index, cause) = facts.cause_of(event.at)?;
            let page = match cause {
                Cause::Launch => "The start page",
                // A test may well open an address to see its "Not found" or "Forbidden".
                Cause::OpenUrl if status.is_none_or(|status| status >= 500) => "The page of open_url",
                Cause::Input if status.is_some_and(|status| status >= 500) => "The page that the step led to",
                _ => return None,
            };
            let problem = status.map_or("did not load".into(), |status| format!("answered {status}"));
            (!allows(expected.allowed, &format!("{page} {problem}: {}", event.text)))
                .then(|| failure(format!("{page} {problem}: {text}."), index + 1 == facts.causes.len()))
        }
        // An app may also quit that abruptly, and its exit code tells which it was.
        Some(Fault::Disconnected) if facts.lifetime == Lifetime::Windowed && facts.ending.is_some() => None,
        Some(Fault::ProcessCrash(name)) if !is_under_test(name, expected.apps) => None,
        Some(Fault::Crash | Fault::Disconnected | Fault::ProcessCrash(_)) => {
            Some(failure(format!("The app crashed: {text}."), false))
        }
        // An outside adapter can only say so by the kind.
        None => (event.kind == EventKind::Crash).then(|| failure(format!("The app crashed: {text}."), false)),
    }
}

fn state_failure(facts: &Facts, expected: &Expectations) -> Option<String> {
    match (&facts.ending, facts.lifetime) {
        (Some(Ending { code: Some(code), .. }), Lifetime::Command) if expected.exit_codes.contains(code) => None,
        (Some(Ending { code: Some(code), .. }), Lifetime::Windowed)
            if expected.exit_codes.contains(code) && (*code != 0 || facts.lost.is_some()) =>
        {
            None
        }
        // A command such as `docker compose up -d` or `open -a` ends well, and what it started runs on.
        (None | Some(Ending { code: Some(0), .. }), _) => absence(facts),
        (Some(ending), Lifetime::Served) => Some(format!("The command in `launch` ended with {}.", ending.text)),
        (Some(Ending { code: Some(1..=HIGHEST_OWN_CODE), text }), _) => (!allows(expected.allowed, text))
            .then(|| format!("The program ended with {text}, which no verify_exit expects.")),
        (Some(Ending { code: Some(code), .. }), _)
            if INTERRUPTED.contains(code) && facts.causes.iter().any(|(_, cause)| *cause == Cause::Interrupt) =>
        {
            None
        }
        (Some(Ending { code: Some(126 | 127), text }), _) => {
            Some(format!("The command could not be run: it ended with {text}."))
        }
        (Some(ending), _) => Some(format!("The program crashed, with {}.", ending.text)),
    }
}

fn absence(facts: &Facts) -> Option<String> {
    let Some((since, why)) = &facts.lost else {
        return facts.silence.as_ref().map(|why| format!("The app has stopped answering. {why}"));
    };
    let was_told = facts.cause_of(*since).is_some_and(|(index, cause)| {
        matches!(cause, Cause::Input | Cause::Interrupt) && *since - facts.causes[index].0 <= TIME_TO_QUIT
    });
    let why = why.split(';').next().unwrap_or_default();
    match facts.lifetime {
        Lifetime::Windowed if was_told => None,
        Lifetime::Windowed => Some(format!("The app went away, and no step told it to: {why}.")),
        Lifetime::Command | Lifetime::Served => Some(format!("The app is gone: {why}.")),
    }
}

impl Facts<'_> {
    /// The last thing that the test did before then, and its place among them.
    fn cause_of(&self, at: Moment) -> Option<(usize, Cause)> {
        self.causes.iter().enumerate().rfind(|(_, (done, _))| *done <= at).map(|(index, (_, cause))| (index, *cause))
    }
}

/// A number matches only as a whole, so "exit code 1" does not allow 12, nor "500" a page on port 5000.
pub fn allows(allowed: &AllowedErrors, message: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let has = |message: &str, text: &str| {
        message.match_indices(text).any(|(at, _)| {
            let (before, after) = (&message[..at], &message[at + text.len()..]);
            let splits = |left: &str, right: &str| left.ends_with(is_digit) && right.starts_with(is_digit);
            !splits(before, text) && !splits(text, after)
        })
    };
    match allowed {
        AllowedErrors::None => false,
        AllowedErrors::All => true,
        AllowedErrors::Containing(texts) => texts.iter().any(|text| has(&fold(message), &fold(text))),
    }
}

/// An app's other processes are named like `com.example.app:sync`.
fn is_under_test(process: &str, apps: &[String]) -> bool {
    let own = process.split(':').next().unwrap_or_default();
    apps.is_empty()
        || apps.iter().any(|app| app == own || process.len() == SHORT_NAME && !own.is_empty() && app.ends_with(own))
}

#[cfg(test)]
mod tests {
    use super::Cause::{Input, Interrupt, Launch, OpenUrl};
    use super::Lifetime::{Command, Served, Windowed};
    use super::*;

    /// The app was launched at 0 ms.
    struct Case {
        lifetime: Lifetime,
        causes: Vec<(Moment, Cause)>,
        events: Vec<Event>,
        ending: Option<Ending>,
        lost: Option<(Moment, String)>,
        silence: Option<String>,
        allowed: AllowedErrors,
        apps: Vec<String>,
        exit_codes: Vec<i32>,
    }

    fn at(millis: u64) -> Moment {
        Moment::default() + ms(millis)
    }

    fn app(lifetime: Lifetime) -> Case {
        Case {
            lifetime,
            causes: vec![(at(0), Launch)],
            events: Vec::new(),
            ending: None,
            lost: None,
            silence: None,
            allowed: AllowedErrors::None,
            apps: Vec::new(),
            exit_codes: Vec::new(),
        }
    }

    impl Case {
        fn did(mut self, millis: u64, cause: Cause) -> Self {
            self.causes.push((at(millis), cause));
            self
        }

        fn saw(mut self, millis: u64, text: &str, fault: impl Into<Option<Fault>>) -> Self {
            self.events.push(Event::new(at(millis), EventKind::ConsoleError, text).with_fault(fault));
            self
        }

        fn ended(self, code: impl Into<Option<i32>>) -> Self {
            let code = code.into();
            let text = code.map_or("signal SIGSEGV".into(), |code| format!("exit code {code}"));
            Self { ending: Some(Ending { code, text }), ..self }
        }

        fn lost(self, millis: u64) -> Self {
            Self { lost: Some((at(millis), "the window was closed".into())), ..self }
        }

        /// With no text, all errors.
        fn allowing(self, texts: &[&str]) -> Self {
            let listed = AllowedErrors::Containing(texts.iter().map(ToString::to_string).collect());
            Self { allowed: if texts.is_empty() { AllowedErrors::All } else { listed }, ..self }
        }

        fn expecting(self, code: i32) -> Self {
            Self { exit_codes: vec![code], ..self }
        }

        fn failures(self) -> Vec<Failure> {
            let Self { lifetime, causes, events, ending, lost, silence, allowed, apps, exit_codes } = self;
            failures(
                &Facts { lifetime, causes: &causes, events: &events, ending, lost, silence },
                &Expectations { allowed: &allowed, apps: &apps, exit_codes: &exit_codes },
            )
        }

        #[track_caller]
        fn passes(self) {
            assert_eq!(self.failures(), []);
        }

        #[track_caller]
        fn fails(self, words: &str) {
            let found = self.failures();
            assert!(matches!(&found[..], [only] if only.message.contains(words)), "{found:?}");
        }
    }

    #[test]
    fn an_exit_code_fails_unless_the_file_expects_it() {
        app(Command).ended(0).passes();
        app(Command).ended(1).fails("exit code 1");
        app(Command).ended(1).expecting(1).passes();
        app(Command).ended(2).expecting(1).fails("exit code 2");
        app(Command).ended(128).expecting(128).passes();
        app(Command).ended(1).allowing(&[]).passes();
        app(Command).ended(1).allowing(&["Exit code 1"]).passes();
        app(Command).ended(12).allowing(&["exit code 1"]).fails("exit code 12");
    }

    #[test]
    fn no_crash_can_be_allowed() {
        app(Command).ended(None).allowing(&[]).fails("crashed, with signal SIGSEGV");
        app(Command).ended(139).allowing(&["139"]).fails("crashed");
        app(Command).ended(127).allowing(&[]).fails("could not be run");
        app(Windowed).did(9, Input).lost(10).ended(-1_073_741_819).allowing(&[]).fails("crashed");
        app(Served).ended(1).allowing(&[]).expecting(1).fails("`launch` ended");
        app(Served).saw(5, "the page crashed", Fault::Crash).allowing(&[]).fails("crashed");
        app(Windowed).did(9, Input).saw(10, "the page crashed", Fault::Crash).lost(10).ended(0).fails("crashed");
    }

    #[test]
    fn what_the_test_ends_is_no_crash() {
        app(Command).did(5, Interrupt).ended(130).passes();
        app(Command).did(5, Input).ended(130).fails("crashed");
        app(Command).did(5, Interrupt).ended(None).fails("crashed");
        app(Windowed).did(5, Input).lost(900).ended(0).passes();
        let cut_off = || app(Windowed).did(5, Input).saw(9, "the connection broke", Fault::Disconnected).lost(9);
        cut_off().ended(0).passes();
        cut_off().fails("crashed");
        app(Windowed).lost(900).ended(0).fails("no step told it to");
        app(Windowed).did(5, Input).lost(9000).ended(0).fails("no step told it to");
        app(Windowed).lost(9000).ended(0).expecting(0).passes();
        app(Served).did(5, Input).lost(9).fails("is gone");
    }

    #[test]
    fn a_launcher_may_end_while_its_app_answers() {
        for lifetime in [Windowed, Served] {
            app(lifetime).ended(0).passes();
            Case { silence: Some("It is busy.".into()), ..app(lifetime).ended(0).expecting(0) }
                .fails("stopped answering");
        }
    }

    #[test]
    fn an_exception_is_told_by_its_fault_and_not_by_its_words() {
        let thrown = || app(Served).saw(5, "Uncaught TypeError: x is null", Fault::Uncaught);
        app(Served).saw(5, "Uncaught TypeError: x is null", None).passes();
        thrown().fails("x is null");
        thrown().allowing(&[]).passes();
        thrown().allowing(&["other", "X IS NULL"]).passes();
        thrown().allowing(&["exception"]).fails("x is null");
        thrown().saw(6, "Uncaught RangeError", Fault::Uncaught).allowing(&["TypeError"]).fails("RangeError");
    }

    #[test]
    fn a_failed_page_counts_if_the_test_asked_for_it() {
        let page = |case: Case, status| case.saw(10, "http://localhost:5000/", Fault::PageFailed(status));
        page(app(Served), Some(404)).fails("The start page answered 404");
        page(app(Served), None).fails("did not load");
        page(app(Served), Some(500)).allowing(&["500"]).passes();
        page(app(Served), Some(503)).allowing(&["500"]).fails("503");
        page(app(Served).did(5, OpenUrl), Some(500)).fails("open_url answered 500");
        page(app(Served).did(5, OpenUrl), Some(404)).passes();
        page(app(Served).did(5, Input), Some(500)).fails("led to answered 500");
        page(app(Served).did(5, Input), Some(422)).passes();
        assert!(page(app(Served), Some(500)).failures()[0].lasts);
        assert!(!page(app(Served).did(20, OpenUrl), Some(500)).failures()[0].lasts);
    }

    #[test]
    fn only_the_app_under_test_counts_on_a_device() {
        let crash = |name: &str| app(Served).saw(5, "crashed", Fault::ProcessCrash(name.into()));
        let named = |name: &str| Case { apps: vec!["com.example.orders".into()], ..crash(name) };
        for own in ["com.example.orders", "com.example.orders:sync", ".example.orders", "ple.orders:sync"] {
            named(own).fails("crashed");
        }
        for other in ["com.android.phone", "com.example.orders2", "com.example", "orders"] {
            named(other).passes();
        }
        crash("com.android.phone").fails("crashed");
    }
}
