//! What a clip is made from.

use std::time::Duration;

use crate::model::{Frame, Interval, Moment, Point, Rect};

/// Places are in the source's pixels, and all lists in order of time.
#[derive(Clone)]
pub struct Clip {
    pub during: Interval,
    /// The first was on screen at the start, or came later.
    pub frames: Vec<Frame>,
    pub region: Option<Rect>,
    /// Each is the caption until the next.
    pub actions: Vec<(Moment, String)>,
    pub clicks: Vec<(Moment, Point)>,
    /// The frames of states that are too brief to see, each with how long its state lasted.
    pub held: Vec<(Frame, Duration)>,
    /// When frames were given up or missed.
    pub thinned: Vec<Interval>,
}

impl Clip {
    pub fn memory(&self) -> usize {
        self.frames.iter().map(|frame| frame.picture.memory()).sum()
    }
}
