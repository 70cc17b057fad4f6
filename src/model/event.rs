//! What a source reports beside its frames.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Handle, Interval, Moment};

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// An error that was logged, or an exception that nothing caught.
    ConsoleError,
    /// A request that failed, or was answered with an error.
    RequestFailed,
    /// The address changed.
    Navigation,
    /// A dialog that is not part of the frames opened or closed.
    Dialog,
    /// A window or tab opened or closed, or another one is now recorded.
    Window,
    /// A download began.
    Download,
    /// The target ended or crashed.
    Exit,
    /// The command in `launch`, such as a dev server, printed an error or failed.
    LaunchError,
    /// An app on a device crashed, or stopped answering.
    Crash,
    /// A device announced a toast, which its element tree lacks.
    Toast,
    /// A page asked for a permission, such as the camera, and did not get it.
    Permission,
}

impl EventKind {
    pub(crate) fn is_error(self) -> bool {
        matches!(self, Self::ConsoleError | Self::RequestFailed | Self::Crash | Self::LaunchError)
    }
}

/// What an event says about the health of the app. Adapters tell it from their data, never from the event's words.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// An exception or a rejection that nothing caught.
    Uncaught,
    /// A tab's own document was answered with this error status. `None` if it did not load at all.
    PageFailed(Option<u16>),
    /// The recorded tab crashed.
    Crash,
    /// The browser went away without closing its tabs, as one that crashes does.
    Disconnected,
    /// The process of this name crashed or stopped answering, on a device that also runs other apps.
    ProcessCrash(String),
}

/// Something that happened in the target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// When it happened.
    pub at: Moment,
    /// What sort of thing it was.
    pub kind: EventKind,
    /// The target's own words. They are quoted as data wherever they are shown.
    pub text: String,
    /// What it says about the health of the app.
    pub fault: Option<Fault>,
}

impl Event {
    /// An event that is happening now.
    pub fn now(kind: EventKind, text: impl Into<String>) -> Self {
        Self::new(Moment::now(), kind, text)
    }

    /// An event that happened at `at`.
    pub fn new(at: Moment, kind: EventKind, text: impl Into<String>) -> Self {
        Self { at, kind, text: text.into(), fault: None }
    }

    /// Says that it can fail a test.
    #[must_use]
    pub fn with_fault(self, fault: impl Into<Option<Fault>>) -> Self {
        Self { fault: fault.into(), ..self }
    }

    /// Whether it can fail a test, so that no flood of other events may push it out of a log.
    pub(crate) fn is_fatal(&self) -> bool {
        self.fault.is_some() || matches!(self.kind, EventKind::Exit | EventKind::Crash)
    }
}

/// Whether a source is delivering frames.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
pub enum Source {
    /// No frame has come yet.
    Starting,
    /// Frames arrive in the adapter's usual way.
    Live,
    /// The stream is broken for the reason given, and screenshots stand in for it.
    Fallback(String),
    /// The program in a terminal has ended.
    Exited(Exit),
    /// The source is gone, for the reason given.
    Lost(String),
}

impl Source {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Live => "live",
            Self::Fallback(_) => "fallback",
            Self::Exited(_) => "exited",
            Self::Lost(_) => "lost",
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        matches!(self, Self::Lost(_) | Self::Exited(_))
    }
}

/// How a program ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exit {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    /// Such as `SIGSEGV`.
    pub signal: Option<String>,
    /// How long it ran.
    pub duration: Duration,
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.code, &self.signal) {
            (Some(code), _) => write!(f, "exit code {code}"),
            (None, Some(signal)) => write!(f, "signal {signal}"),
            (None, None) => f.write_str("an unknown status"),
        }
    }
}

/// All that a command has printed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    /// As a person would read it, without colours and without what was overwritten.
    pub text: String,
    /// Lines from its middle that were too many to keep. One line in `text` stands for them.
    pub dropped_lines: u64,
}

/// How a source's frames come about, which decides what their absence means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
pub enum Sampling {
    /// Every change gives a frame.
    #[default]
    Stream,
    /// The screen is looked at this often, so a shorter state can be missed.
    Every(Duration),
}

/// A time in which frames were, or may have been, missed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    /// When.
    pub during: Interval,
    /// Completes "Capture had a gap (…)".
    pub reason: String,
}

/// The kinds of [`Interaction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Gesture {
    /// A click or a tap.
    Click,
    /// Typing, or any other change to a field.
    Input,
    /// The address changed.
    Navigate,
}

/// Something that was done in the target, by anyone.
#[derive(Clone, Debug)]
pub struct Interaction {
    /// When it was done.
    pub at: Moment,
    /// What was done.
    pub gesture: Gesture,
    /// What it was done to.
    pub element: Option<Handle>,
    /// That of the element.
    pub name: String,
}

/// Input that a person or a driver gave, and that no script of the app made up.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct RealInput {
    /// "click", "type" or "press".
    pub verb: String,
    /// That of the control, or of the key. It may be empty.
    pub name: String,
}
