//! Runs that could be part of a state, and the pieces that they form.

use std::time::Duration;

use crate::analysis::bursts::{Burst, Cause};
use crate::analysis::segment::SizeSegment;
use crate::model::{Interval, ms};
use crate::timeline::tiles::{Tile, TileFingerprint};

/// A tile that changes this often in one burst is busy: only a run well above its usual length counts there.
pub const BUSY_CHANGES: u32 = 6;
/// Motion that freezes for less than this has dropped frames, not stopped.
pub const STALL: Duration = ms(600);

/// A run that could be part of a state.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    pub tile: Tile,
    pub run: usize,
    pub during: Interval,
    pub fingerprint: &'a TileFingerprint,
    /// What the tile held before and after, animations aside.
    pub from: Option<&'a TileFingerprint>,
    pub to: Option<&'a TileFingerprint>,
    pub weight: u32,
    pub detailed: bool,
    /// `None` for what the first frame shows.
    pub entrance: Option<&'a Burst>,
}

impl Held<'_> {
    pub fn is_over_ambient(&self) -> bool {
        self.entrance.is_some_and(|burst| burst.cause == Cause::Motion)
    }

    /// Whether the tile went back to what it had shown before.
    pub fn returns(&self) -> bool {
        self.from.zip(self.to).is_some_and(|(from, to)| !from.differs(to) && from.differs(self.fingerprint))
    }

    /// Whether the tile itself was no part of the ambient motion until this came.
    pub fn was_calm(&self, segment: &SizeSegment) -> bool {
        let rest = self.entrance.and_then(|burst| Some((burst, burst.runs.start().checked_sub(1)?)));
        !self.is_over_ambient()
            || rest.is_some_and(|(burst, rest)| {
                segment.time_of(self.tile, rest).length() >= STALL && self.during.start - burst.during.start < STALL
            })
    }

    /// Whether the tile shows this look again and again, as each part of a spinner does.
    pub fn recurs(&self, segment: &SizeSegment) -> bool {
        let runs = segment.tile_runs.runs(self.tile);
        let near = &runs[self.run.saturating_sub(24)..runs.len().min(self.run + 24)];
        near.iter().filter(|run| run.motion.is_none() && !run.fingerprint.differs(self.fingerprint)).count() > 2
    }

    /// From the first change that led to it until it was in place.
    pub fn arrival(&self, segment: &SizeSegment) -> Interval {
        let way_in =
            self.run.checked_sub(1).map(|index| &segment.tile_runs.runs(self.tile)[index]).filter(|run| run.fleeting);
        let start = way_in.map_or(self.during.start, |run| run.start.max(self.during.start - ms(500)));
        Interval::new(start, self.during.start)
    }

    /// By how much the parts of one thing may differ in when they come and go.
    pub fn slack(&self, segment: &SizeSegment) -> Duration {
        (self.during.length() / 5).clamp(ms(10), segment.pace.pause)
    }

    pub fn keeps_time_with(&self, other: &Self, slack: Duration) -> bool {
        self.during.start.distance(other.during.start) <= slack && self.during.end.distance(other.during.end) <= slack
    }
}

pub struct Piece<'a> {
    pub members: Vec<Held<'a>>,
    pub during: Interval,
    /// While the most of it was in place.
    pub whole: Interval,
    pub is_current: bool,
    pub amid_motion: bool,
    /// It came or went by an animation.
    pub eased: bool,
    /// It was already on its way in at the mark.
    pub began_earlier: bool,
}

impl Piece<'_> {
    pub fn tiles(&self) -> Vec<Tile> {
        self.members.iter().map(|held| held.tile).collect()
    }

    pub fn weight(&self) -> u64 {
        self.members.iter().map(|held| u64::from(held.weight)).sum()
    }

    /// The share of its tiles for which `test` holds.
    pub fn share(&self, test: impl Fn(&Held) -> bool) -> f32 {
        self.members.iter().filter(|held| test(held)).count() as f32 / self.members.len() as f32
    }
}
