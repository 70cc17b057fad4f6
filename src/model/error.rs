//! The one error type: a cause, then a next step.

use std::fmt;

/// A result whose error can be shown to an agent as it is.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and what the agent can do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    cause: String,
    next: Option<String>,
    after_input: bool,
}

impl Error {
    /// `cause` is one or more whole sentences.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), next: None, after_input: false }
    }

    /// Adds a step that the agent can take as written.
    #[must_use]
    pub fn next(mut self, step: impl Into<String>) -> Self {
        self.next = Some(step.into());
        self
    }

    /// Says that the action may have reached the target all the same, so that its mark is kept.
    #[must_use]
    pub fn after_input(mut self) -> Self {
        self.after_input = true;
        self
    }

    /// Takes that back, for an error that is to stand for another action.
    pub(crate) fn before_input(self) -> Self {
        Self { after_input: false, ..self }
    }

    /// The first causes of several, a line each.
    pub(crate) fn of_all(errors: &[Self]) -> Self {
        let more = (errors.len() > 20).then(|| format!("And {} more.", errors.len() - 20));
        Self::new(errors.iter().take(20).map(|error| error.cause.clone()).chain(more).collect::<Vec<_>>().join("\n"))
    }

    /// Says where it happened, ahead of its cause.
    pub(crate) fn within(self, place: &str) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }

    /// Adds lines after its cause.
    pub(crate) fn with_detail(self, detail: &str) -> Self {
        Self { cause: format!("{}\n{detail}", self.cause), ..self }
    }

    /// Adds `step` unless it has a next step already.
    pub(crate) fn or_next(self, step: &str) -> Self {
        Self { next: self.next.or_else(|| Some(step.into())), ..self }
    }

    /// Its cause and its next step on one line.
    pub(crate) fn in_a_line(&self) -> String {
        self.next.iter().fold(self.cause.clone(), |cause, step| format!("{cause} {step}"))
    }

    pub(crate) fn is_after_input(&self) -> bool {
        self.after_input
    }

    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.next.as_ref().map_or(Ok(()), |step| write!(f, "\nNext: {step}"))
    }
}

impl std::error::Error for Error {}
