//! Runs that could be part of a state, and the pieces that they form.

use std::time::Duration;

use crate::analysis::bursts::{Activity, Burst, Cause};
use crate::analysis::params::{BUSY_CHANGES, DISTURBED_FOR, ICON_TILES, LEAST_SLACK, LONGEST_WAY_IN, SMALL, STALL};
use crate::analysis::segment::SizeSegment;
use crate::model::{Interval, Moment, Rect};
use crate::timeline::tiles::{Tile, TileFingerprint};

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

    /// Whether the motion beside it touched the tile before the mark too, as a spinner's rim does once a turn.
    pub fn is_grazed(&self, segment: &SizeSegment) -> bool {
        self.is_over_ambient() && segment.tile_runs.index_at(self.tile, segment.span.start) >= 2
    }

    /// Whether the tile shows this look again and again, as each part of a spinner does.
    pub fn recurs(&self, segment: &SizeSegment) -> bool {
        let runs = segment.tile_runs.runs(self.tile);
        let near = &runs[self.run.saturating_sub(24)..runs.len().min(self.run + 24)];
        // The same toast after each of several actions is no spinner.
        let is_an_old_answer = |start| start < segment.span.start && segment.background.is_prompted(start);
        near.iter()
            .filter(|run| {
                run.motion.is_none() && !is_an_old_answer(run.start) && !run.fingerprint.differs(self.fingerprint)
            })
            .count()
            > 2
    }

    /// From the first change that led to it until it was in place.
    pub fn arrival(&self, segment: &SizeSegment) -> Interval {
        let way_in =
            self.run.checked_sub(1).map(|index| &segment.tile_runs.runs(self.tile)[index]).filter(|run| run.fleeting);
        let start = way_in.map_or(self.during.start, |run| run.start.max(self.during.start - LONGEST_WAY_IN));
        Interval::new(start, self.during.start)
    }

    /// From the end of the tile's rest before it to the start of the rest after it.
    pub fn between(&self, segment: &SizeSegment) -> Interval {
        let runs = segment.tile_runs.runs(self.tile);
        let next = runs[self.run + 1..].iter().find(|run| !run.fleeting);
        Interval::new(self.arrival(segment).start, next.map_or(segment.span.end, |run| run.start))
    }

    /// When its look ends, if it is back after each brief disturbance.
    fn last_end(&self, segment: &SizeSegment) -> Moment {
        let (runs, mut last) = (segment.tile_runs.runs(self.tile), self.run);
        for (index, run) in runs.iter().enumerate().skip(self.run + 1).filter(|(_, run)| !run.fleeting) {
            if run.fingerprint.differs(self.fingerprint) || run.start - runs[last + 1].start > DISTURBED_FOR {
                break;
            }
            last = index;
        }
        segment.time_of(self.tile, last).end
    }

    /// By how much the parts of one thing may differ in when they come and go.
    pub fn slack(&self, segment: &SizeSegment) -> Duration {
        (self.during.length() / 5).clamp(LEAST_SLACK, segment.pace.pause)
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
    /// It came by an animation.
    pub eased_in: bool,
    /// It went by one.
    pub eased_out: bool,
    /// It was already on its way in at the mark.
    pub began_earlier: bool,
}

impl Piece<'_> {
    pub fn tiles(&self) -> Vec<Tile> {
        self.members.iter().map(|held| held.tile).collect()
    }

    /// Its time, with what follows a disturbance.
    pub fn lasting(&self, segment: &SizeSegment) -> Interval {
        let telling = self.members.iter().filter(|held| held.detailed && !held.is_over_ambient());
        let mut ends: Vec<Moment> = telling.map(|held| held.last_end(segment)).collect();
        ends.sort_unstable();
        let end = ends
            .get(ends.len() / 3)
            .filter(|_| ends.len() >= SMALL)
            .map_or(self.during.end, |&end| end.max(self.during.end));
        Interval::new(self.during.start, end)
    }

    /// Whether it is a frame of some transition, which the app was slow to draw.
    pub fn is_stutter(&self, segment: &SizeSegment) -> bool {
        let (pace, length, returns) = (segment.pace, self.during.length(), self.share(|held| held.returns()));
        let is_blip = length < pace.fleeting;
        match (self.eased_in, self.eased_out) {
            // A frame that is mostly empty, on the way to something else, is half painted.
            (false, false) => is_blip && returns < 0.5 && self.share(|held| held.fingerprint.is_flat()) > 0.8,
            _ if is_blip || length < pace.fleeting * 3 / 2 && returns < 1.0 => true,
            (true, true) => length < pace.pause && leads_elsewhere(segment, self),
            _ => length < pace.pause / 2 && resembles_a_neighbour(self),
        }
    }

    /// Whether it is a small part of something that goes on: a step of a progress bar, or a part of an animated icon.
    pub fn is_step(&self, segment: &SizeSegment) -> bool {
        let activity =
            self.members.iter().find_map(|held| held.entrance?.activity).map(|index| &segment.activities[index]);
        let is_usual = |activity: &Activity| {
            activity.steps >= BUSY_CHANGES && self.during.length() < activity.during.length() / activity.steps * 3
        };
        let rests_in_an_icon = self.amid_motion
            && is_icon(segment, segment.tile_runs.grid.bounds(self.tiles()))
            && self.share(|held| !held.is_over_ambient() && !held.arrival(segment).length().is_zero()) > 0.7
            && (self.during.length() < segment.pace.pause || self.share(|held| held.returns()) < 1.0);
        self.members.iter().filter(|held| held.detailed).count() < 2 * SMALL
            && (rests_in_an_icon || activity.is_some_and(is_usual))
    }

    /// The share of its tiles for which `test` holds.
    pub fn share(&self, test: impl Fn(&Held) -> bool) -> f32 {
        self.members.iter().filter(|held| test(held)).count() as f32 / self.members.len() as f32
    }
}

/// Whether the animation around it ends somewhere else than it began. If so, the piece is a stutter on the way.
fn leads_elsewhere(segment: &SizeSegment, piece: &Piece) -> bool {
    let own: u64 =
        piece.members.iter().filter_map(|held| held.from.map(|from| u64::from(from.tone(held.fingerprint)))).sum();
    let activity = piece.members.iter().find_map(|held| held.entrance?.activity);
    activity
        .is_some_and(|activity| segment.activities[activity].net_change(&segment.bursts, &segment.tile_runs) * 2 > own)
}

/// Whether it is nearly what came before or after: the slow first or last step of a transition.
fn resembles_a_neighbour(piece: &Piece) -> bool {
    let total = |pair: for<'a> fn(&Held<'a>) -> Option<(&'a TileFingerprint, &'a TileFingerprint)>| {
        piece.members.iter().filter_map(pair).map(|(a, b)| u64::from(a.tone(b))).sum::<u64>()
    };
    let (to_before, to_after) =
        (total(|held| Some((held.from?, held.fingerprint))), total(|held| Some((held.fingerprint, held.to?))));
    to_before.min(to_after) * 3 < total(|held| held.from.zip(held.to))
}

pub fn is_icon(segment: &SizeSegment, bounds: Rect) -> bool {
    bounds.width.max(bounds.height) <= ICON_TILES * segment.tile_runs.grid.side()
}
