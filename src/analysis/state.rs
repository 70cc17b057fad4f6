//! A passing state, and the frames that it is looked for in.

use std::sync::Arc;

use super::segment::SizeSegment;
use crate::model::{Interval, Moment, Pixels, Rect};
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

/// How a state stands to what was there before and after it. Counts are of tiles.
#[derive(Clone, Copy, Debug, Default)]
pub struct Looks {
    /// How wide its own shapes are, side by side.
    pub width: usize,
    /// How many have a colour of their own.
    pub colored: usize,
    /// How many had shapes before it, and the same again after it.
    pub hidden: usize,
    /// Most of its place went back to what it had shown before.
    pub returns: bool,
    /// Its place is now as it was at the mark.
    pub is_as_at_mark_now: bool,
    /// It came or went by an animation.
    pub is_eased: bool,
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
    pub is_by_ocr: bool,
    /// It was already on its way in at the mark, so the action did not cause it.
    pub began_earlier: bool,
    /// It looks just like a state before it in the same list.
    pub is_repeat: bool,
    pub looks: Looks,
    pub(super) score: f32,
    /// How many tiles have shapes that are its own.
    pub(super) shapes: usize,
    /// The box around all the places in which it has been.
    pub swept: Rect,
    /// The tiles that are its own. The region also takes in the object that they are part of.
    pub(super) tiles: Vec<Tile>,
}

impl State {
    pub(super) fn new(
        segment: &SizeSegment,
        kind: Kind,
        during: Interval,
        whole: Interval,
        mut tiles: Vec<Tile>,
    ) -> Self {
        tiles.sort_unstable();
        let region = segment.tile_runs.grid.bounds(tiles.iter().copied());
        Self {
            kind,
            during,
            whole,
            region,
            text: Vec::new(),
            is_by_ocr: false,
            began_earlier: false,
            is_repeat: false,
            looks: Looks::default(),
            score: 0.0,
            shapes: 0,
            swept: region,
            tiles,
        }
    }

    /// States with the greater rank get the images.
    pub fn rank(&self) -> impl Ord + use<> {
        let fresh = !self.is_repeat && !self.began_earlier;
        (
            fresh,
            !matches!(self.kind, Kind::Emptied | Kind::Series(_)),
            !self.text.is_empty(),
            self.kind == Kind::Held,
            (self.score * 10.0) as i32,
        )
    }

    /// Takes in what came and went with it. A backdrop is not worth the picture's pixels.
    pub(super) fn take_in(&mut self, other: &Self, is_worth_showing: bool) {
        let is_below = other.region.reading_order() > self.region.reading_order();
        self.text.splice(if is_below { self.text.len()..self.text.len() } else { 0..0 }, other.text.iter().cloned());
        if other.kind == Kind::Held && !self.whole.shared(other.whole).is_zero() {
            self.whole = self.whole.intersection(other.whole);
        }
        if is_worth_showing {
            self.region = self.region.union(other.region);
        }
        self.swept = self.swept.union(self.region);
        self.looks.hidden += other.looks.hidden;
        self.looks.colored += other.looks.colored;
        self.looks.width = self.looks.width.max(other.looks.width);
    }
}
