//! What an analysis is asked about.

use super::control::Control;
use crate::model::{Interval, Moment, Rect, Sampling, TextSpan, WidgetSpan};

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub mark: Moment,
    pub now: Moment,
    /// The marks before this one, newest first.
    pub earlier_marks: Vec<Moment>,
    /// Something else acts, at some time after each mark.
    pub is_mark_loose: bool,
    pub controls: Vec<Control>,
    /// Where the source says that videos have been playing since before the mark.
    pub video_regions: Vec<Rect>,
    pub sampling: Sampling,
    /// Changes outside it are not looked at.
    pub region: Option<Rect>,
}

/// What is known of a span beside its pixels. A phone or a window tells little of this.
#[derive(Default)]
pub struct Reports<'a> {
    /// In order of time, with those from before the mark.
    pub texts: &'a [TextSpan],
    pub widgets: &'a [WidgetSpan],
    /// When a terminal's lines moved up.
    pub scrolls: &'a [Moment],
    /// When another page, or another route of one, was asked for.
    pub navigations: Vec<Moment>,
    /// When we were typing, if that is the action.
    pub typing: Option<Interval>,
    /// The fields that changed meanwhile.
    pub fields: Vec<Rect>,
    /// When we were dragging, if that is the action.
    pub dragging: Option<Interval>,
    /// The side of a pointer that the frames show.
    pub pointer_size: Option<i32>,
}
