//! How an element is looked for.

use std::time::Duration;

use crate::model::VerifyOptions;

#[derive(Clone, Copy, Default)]
pub struct ActOptions {
    /// How long an element is waited for.
    pub timeout: Option<Duration>,
    /// A text will be waited for, so what is on screen before is worth reading even where that is slow.
    pub awaits_text: bool,
    /// Of several elements that match equally, the first is meant. An agent is verifyed instead.
    pub takes_first: bool,
}

impl ActOptions {
    pub fn before(verify: &VerifyOptions) -> Self {
        Self { timeout: verify.timeout, awaits_text: verify.wants_text(), takes_first: false }
    }
}

/// What the element is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It must be at rest, enabled and uncovered.
    Press,
    /// Like `Press`, and fields come before all else.
    Edit,
    /// It may be disabled.
    Hover,
    /// It must come into view, but may be covered.
    Show,
    /// It only has to exist.
    Reveal,
}
