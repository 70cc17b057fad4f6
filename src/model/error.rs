//! The one error type: a kind, a cause, then a next step.

use std::fmt;

/// A result whose error can be shown to an agent as it is.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How far the work had come when it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No input reached the target.
    Failed,
    /// The work was not begun, and the message says so. The word completes "Nothing was …", as "typed" does.
    Refused(&'static str),
    /// The action may have reached the target all the same, so its mark is kept.
    AfterInput,
}

/// What went wrong, and what the agent can do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    cause: String,
    /// What follows the cause, such as a list of elements. It begins with a space or a line break.
    detail: String,
    next: Option<String>,
}

impl Error {
    /// `cause` is one or more whole sentences.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Failed, cause: cause.into(), detail: String::new(), next: None }
    }

    /// Adds a step that the agent can take as written.
    #[must_use]
    pub fn next(self, step: impl Into<String>) -> Self {
        Self { next: Some(step.into()), ..self }
    }

    /// Makes it [`ErrorKind::Refused`]: `nothing_was("typed")`.
    #[must_use]
    pub fn nothing_was(self, done: &'static str) -> Self {
        Self { kind: ErrorKind::Refused(done), ..self }
    }

    /// Makes it [`ErrorKind::AfterInput`].
    #[must_use]
    pub fn after_input(self) -> Self {
        Self { kind: ErrorKind::AfterInput, ..self }
    }

    /// How far the work had come.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Makes it [`ErrorKind::Failed`], for the error of a command that was no input.
    pub(crate) fn before_input(self) -> Self {
        Self { kind: ErrorKind::Failed, ..self }
    }

    /// The first causes of several, a line each.
    pub(crate) fn of_all(errors: &[Self]) -> Self {
        let more = (errors.len() > 20).then(|| format!("And {} more.", errors.len() - 20));
        Self::new(errors.iter().take(20).map(Self::cause_and_detail).chain(more).collect::<Vec<_>>().join("\n"))
    }

    /// Says where it happened, ahead of its cause.
    pub(crate) fn within(self, place: &str) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }

    /// Adds lines after its cause.
    pub(crate) fn with_detail(self, lines: &str) -> Self {
        Self { detail: format!("{}\n{lines}", self.detail), ..self }
    }

    /// Adds a list after its cause, with its heading on the cause's line. An empty list adds nothing.
    pub(crate) fn with_list(self, heading: &str, lines: &[String]) -> Self {
        let heading = if lines.is_empty() || heading.is_empty() { String::new() } else { format!(" {heading}") };
        lines.iter().fold(Self { detail: self.detail + &heading, ..self }, |error, line| error.with_detail(line))
    }

    /// Adds `step` unless it has a next step already.
    pub(crate) fn or_next(self, step: &str) -> Self {
        Self { next: self.next.or_else(|| Some(step.into())), ..self }
    }

    /// Its cause and its next step on one line.
    pub(crate) fn in_a_line(&self) -> String {
        self.next.iter().fold(self.problem(), |problem, step| format!("{problem} {step}"))
    }

    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }

    /// Its cause as a part of another sentence.
    pub(crate) fn clause(&self) -> &str {
        self.cause.trim_end_matches('.')
    }

    /// For a test's report, whose reader has made no call and has no next one to make.
    pub(crate) fn cause_and_detail(&self) -> String {
        format!("{}{}", self.cause, self.detail)
    }

    fn problem(&self) -> String {
        match self.kind {
            ErrorKind::Refused(done) => format!("{} Nothing was {done}.{}", self.cause, self.detail),
            ErrorKind::Failed | ErrorKind::AfterInput => self.cause_and_detail(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem())?;
        self.next.as_ref().map_or(Ok(()), |step| write!(f, "\nNext: {step}"))
    }
}

impl std::error::Error for Error {}
