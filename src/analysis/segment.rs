//! The changes in frames of one size, each with its cause.

use super::ambient::{self, Ambient};
use super::background::Background;
use super::bursts::{Activity, Burst, Bursts, Cause};
use super::control::{self, Control};
use super::loops::{self, Loop};
use super::params::LOOKBACK;
use super::query::Query;
use crate::model::{Interval, Moment, Rect, Sampling, ms};
use crate::timeline::tiles::{Pace, Tile, TileFingerprint, TileRuns};

/// The part of a span in which the source had one size.
pub struct SizeSegment {
    pub tile_runs: TileRuns,
    /// From the mark to now, or to the change of size.
    pub span: Interval,
    pub pace: Pace,
    pub controls: Vec<Control>,
    pub video_regions: Vec<Rect>,
    pub bursts: Bursts,
    pub activities: Vec<Activity>,
    pub ambient: Ambient,
    pub loops: Vec<Loop>,
    pub background: Background,
    /// The mark before this span's, if its screen is in `tile_runs`.
    pub earlier_mark: Option<Moment>,
    /// When each detailed tile that differs from the mark got the look that it has now, in order.
    lasting: Vec<Moment>,
}

impl SizeSegment {
    /// `earlier` reaches further back, for the background to be learnt from.
    pub fn new(mut tile_runs: TileRuns, query: &Query, earlier: Option<&TileRuns>) -> Self {
        let background = earlier.map(|earlier| Background::learn(earlier, query)).unwrap_or_default();
        let mut pace = Pace::of(query.sampling);
        let span = Interval::new(query.mark, tile_runs.ended.unwrap_or(query.now));
        // A machine that draws slowly is like a source that is polled.
        let drawn = tile_runs.frame_interval(span).map(|interval| Pace::of(Sampling::Every(interval)));
        if let Some(drawn) = drawn.filter(|drawn| drawn.fleeting > pace.fleeting) {
            pace.fleeting = drawn.fleeting;
            tile_runs.slow_down(pace);
        }
        let mut bursts = Bursts::find(&tile_runs, pace);
        let ambient =
            ambient::classify((&tile_runs, earlier.unwrap_or(&tile_runs)), &mut bursts, span, query, &background, pace);
        let (controls, video_regions) = (query.controls.clone(), query.video_regions.clone());
        let is_lasting = |&tile: &Tile| {
            let now = tile_runs.last_fingerprint(tile);
            now.is_detailed()
                && (tile_runs.began > span.start || now.differs(tile_runs.fingerprint_at(tile, span.start)))
        };
        let arrival = |tile: Tile| bursts.of(tile).last().map_or(tile_runs.began, |burst| burst.during.start);
        let mut lasting: Vec<Moment> = (0..tile_runs.grid.len()).filter(is_lasting).map(arrival).collect();
        lasting.sort_unstable();
        let mut segment = Self {
            background,
            earlier_mark: query.earlier_marks.first().copied().filter(|&at| query.mark - at < LOOKBACK),
            lasting,
            tile_runs,
            span,
            pace,
            controls,
            video_regions,
            bursts,
            activities: Vec::new(),
            ambient,
            loops: Vec::new(),
        };
        for index in 0..segment.bursts.all.len() {
            segment.bursts.all[index].cause = segment.refined_cause(&segment.bursts.all[index]);
        }
        segment.loops = loops::find(&segment.tile_runs, &mut segment.bursts, span, pace);
        segment.activities = segment.bursts.link(&segment.tile_runs, span.start, pace);
        segment.set_carets_aside();
        segment
    }

    fn refined_cause(&self, burst: &Burst) -> Cause {
        let candidate = burst.cause == Cause::Action && burst.during.end > self.span.start;
        let Some(before) = burst.before(&self.tile_runs).filter(|_| candidate) else { return burst.cause };
        // Small steps add up, so a slow drift is measured from the mark.
        let at_mark = self.tile_runs.fingerprint_at(burst.tile, self.span.start);
        let drifted = at_mark.differs(burst.after(&self.tile_runs)) && !at_mark.differs(before);
        if !drifted && !burst.fingerprints(&self.tile_runs).any(|fingerprint| fingerprint.differs(before)) {
            Cause::Faint
        } else if burst
            .fingerprints(&self.tile_runs)
            .all(|fingerprint| self.restyling_control(burst, fingerprint).is_some())
        {
            Cause::Cosmetic
        } else {
            Cause::Action
        }
    }

    /// The control whose hover, press or focus explains a look that `burst` brought.
    pub fn restyling_control(&self, burst: &Burst, fingerprint: &TileFingerprint) -> Option<&Control> {
        let (grid, before) = (self.tile_runs.grid, burst.before(&self.tile_runs)?);
        self.controls.iter().find(|control| {
            control.may_cause(grid, burst.tile, burst.during.start, before.distance(fingerprint))
                && control.only_restyles(grid, burst.tile, before, fingerprint)
        })
    }

    fn set_carets_aside(&mut self) {
        let is_caret = |activity: &&Activity| {
            control::are_blinks(
                activity.bursts.iter().map(|&index| &self.bursts.all[index]),
                activity.bounds,
                &self.tile_runs,
            )
        };
        let blinks: Vec<usize> = self.activities.iter().filter(is_caret).flat_map(|a| a.bursts.clone()).collect();
        if !blinks.is_empty() {
            blinks.into_iter().for_each(|index| self.bursts.all[index].cause = Cause::Tick);
            self.bursts.all.iter_mut().for_each(|burst| burst.activity = None);
            self.activities = self.bursts.link(&self.tile_runs, self.span.start, self.pace);
        }
    }

    /// Whether its first frame came after the mark.
    pub fn is_fresh(&self) -> bool {
        self.tile_runs.began > self.span.start
    }

    pub fn is_going(&self, activity: &Activity) -> bool {
        self.span.end - activity.during.end < self.pace.pause
    }

    /// How many detailed tiles began in this time to change to what they show now.
    pub fn lasting_between(&self, from: Moment, to: Moment) -> usize {
        self.lasting.partition_point(|&at| at < to) - self.lasting.partition_point(|&at| at < from)
    }

    /// What brought the look that a tile had at `at`.
    pub fn cause_at(&self, tile: Tile, at: Moment) -> Option<Cause> {
        self.bursts.bringing(tile, self.tile_runs.index_at(tile, at)).map(|burst| burst.cause)
    }

    /// When a run was on screen.
    pub fn time_of(&self, tile: Tile, run: usize) -> Interval {
        let runs = self.tile_runs.runs(tile);
        Interval::new(runs[run].start, runs.get(run + 1).map_or(self.span.end, |next| next.start))
    }

    /// How often the action's doing changed the tile strictly within `during`.
    pub fn steps(&self, tile: Tile, during: Interval) -> usize {
        let runs = self.tile_runs.runs(tile);
        let within = (self.tile_runs.index_at(tile, during.start) + 1..runs.len())
            .take_while(|&index| runs[index].start < during.end);
        within
            .filter(|&index| self.bursts.bringing(tile, index).is_some_and(|burst| burst.cause == Cause::Action))
            .count()
    }

    /// Whether the action's doing, and nothing ambient, animated the tile in `during`.
    pub fn animates(&self, tile: Tile, during: Interval) -> bool {
        let runs = self.tile_runs.runs(tile);
        let overlapping =
            (self.tile_runs.index_at(tile, during.start)..runs.len()).take_while(|&i| runs[i].start < during.end);
        overlapping.filter(|&index| runs[index].fleeting).any(|index| {
            self.time_of(tile, index).shared(during) > ms(0)
                && self.bursts.bringing(tile, index).is_some_and(|burst| burst.cause == Cause::Action)
        })
    }
}
