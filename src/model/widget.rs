//! What a source knows of its screen beside the text: which parts are dialogs or spinners, what moved, and when it was stuck.

use serde::{Deserialize, Serialize};

use super::{Interval, Moment, Rect};

/// The kinds of [`Widget`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WidgetRole {
    /// A dialog.
    Dialog,
    /// A menu, a list of options or a tooltip.
    Popup,
    /// An alert or a status message.
    Notice,
    /// A progress bar, or a part that says that it is busy.
    Progress,
    /// A part with an animation that has no end.
    Looping,
}

/// A part of the screen whose role the source knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Widget {
    /// What it is.
    pub role: WidgetRole,
    /// Where it is, in the source's pixels.
    pub rect: Rect,
}

impl Widget {
    /// A widget with this role at `rect`.
    pub fn new(role: WidgetRole, rect: Rect) -> Self {
        Self { role, rect }
    }
}

/// A widget where it last rested, and when it was on screen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WidgetSpan {
    pub widget: Widget,
    pub shown: Moment,
    pub gone: Option<Moment>,
}

impl WidgetSpan {
    pub fn during(&self, now: Moment) -> Interval {
        Interval::new(self.shown, self.gone.unwrap_or(now))
    }
}

/// An element that the layout moved from one frame to the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LayoutShift {
    /// When.
    pub at: Moment,
    /// The element's first words, or its tag.
    pub name: String,
    /// Its box before.
    pub from: Rect,
    /// Its box after.
    pub to: Rect,
}

impl LayoutShift {
    /// The element called `name` went from one box to another at `at`.
    pub fn new(at: Moment, name: impl Into<String>, from: Rect, to: Rect) -> Self {
        Self { at, name: name.into(), from, to }
    }
}

/// A time in which the app's own code kept it from answering.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LongTask {
    /// When.
    pub during: Interval,
    /// What was running, such as "onclick in app.js". It may be empty.
    pub script: String,
}

impl LongTask {
    /// `script` ran for all of `during`.
    pub fn new(during: Interval, script: impl Into<String>) -> Self {
        Self { during, script: script.into() }
    }
}
