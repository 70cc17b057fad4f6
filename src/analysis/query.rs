//! What an analysis is asked about.

use super::control::Control;
use crate::model::{Moment, Rect, Sampling};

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
