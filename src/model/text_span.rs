//! Text on screen: its lines, and when each was shown.

use super::{Interval, Moment, Rect};

/// A line of text that a person can see.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextLine {
    /// The whole line.
    pub text: String,
    /// Where it is, in the source's pixels.
    pub rect: Option<Rect>,
    /// The box that it is drawn on, such as a toast's, measured from the top left of `rect`.
    pub(crate) backing: Option<Rect>,
    /// It came into view by scrolling, so it is movement and not a state.
    pub(crate) scrolled_in: bool,
}

impl TextLine {
    /// A line that appeared in place.
    pub fn new(text: impl Into<String>, rect: Option<Rect>) -> Self {
        Self { text: text.into(), rect, backing: None, scrolled_in: false }
    }
}

/// A line, and when it was on screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TextSpan {
    pub line: TextLine,
    pub shown: Moment,
    pub gone: Option<Moment>,
}

impl TextSpan {
    pub fn during(&self, now: Moment) -> Interval {
        Interval::new(self.shown, self.gone.unwrap_or(now))
    }

    pub fn is_on_screen_at(&self, at: Moment) -> bool {
        self.shown <= at && self.gone.is_none_or(|gone| gone > at)
    }
}
