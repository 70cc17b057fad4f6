//! A passing state, and the frames that it is looked for in.

use std::sync::Arc;

use super::segment::SizeSegment;
use crate::model::{Interval, Moment, Pixels, Rect, ms};
use crate::timeline::tiles::Tile;

/// The frames of the span, for the questions that tiles cannot answer.
pub trait FrameSource {
    /// What was on screen at `at`, if that frame is still kept.
    fn pixels(&self, at: Moment) -> Option<Arc<Pixels>>;
}

/// For states that get no images, so that no pixels need be compared.
pub struct NoFrames;

impl FrameSource for NoFrames {
    fn pixels(&self, _: Moment) -> Option<Arc<Pixels>> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Held,
    Moving,
    /// Content was missing for a while.
    Emptied,
    /// One place had this many values, one after another.
    Series(usize),
}

/// Content that came after the mark and is not there now.
#[derive(Clone, Debug)]
pub struct State {
    pub kind: Kind,
    pub during: Interval,
    /// Any frame of this time shows it whole; the middle one is safest.
    pub whole: Interval,
    pub region: Rect,
    /// The lines of text that it brought.
    pub text: Vec<String>,
    /// It was already on its way in at the mark, so the action did not cause it.
    pub began_earlier: bool,
    /// It looks just like a state before it in the same list.
    pub is_repeat: bool,
    pub(super) amid_motion: bool,
    pub(super) weight: u64,
    /// The tiles that are its own. The region also takes in the object that they are part of.
    pub(super) tiles: Vec<Tile>,
}

impl State {
    pub(super) fn new(
        segment: &SizeSegment,
        kind: Kind,
        during: Interval,
        whole: Interval,
        tiles: Vec<Tile>,
        weight: u64,
    ) -> Self {
        let region = segment.tile_runs.grid.bounds(tiles.iter().copied());
        Self {
            kind,
            during,
            whole,
            region,
            text: Vec::new(),
            began_earlier: false,
            is_repeat: false,
            amid_motion: false,
            weight,
            tiles,
        }
    }

    /// States with the greater rank get the images.
    pub fn rank(&self) -> impl Ord + use<> {
        let fresh = !self.is_repeat && !self.began_earlier;
        let seen_for = self.during.length().clamp(ms(100), ms(1000)).as_millis() as u64;
        (
            fresh,
            !matches!(self.kind, Kind::Emptied | Kind::Series(_)),
            !self.text.is_empty(),
            self.kind == Kind::Held,
            self.weight * seen_for,
        )
    }

    pub(super) fn absorb(&mut self, other: Self) {
        if other.kind != Kind::Moving {
            self.whole = Interval::new(self.whole.start.max(other.whole.start), self.whole.end.min(other.whole.end));
        }
        self.region = self.region.union(other.region);
        self.weight += other.weight;
        self.tiles.extend(other.tiles);
    }
}
