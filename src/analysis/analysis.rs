//! One span of a buffer, with every change in it given a cause.

use super::ambient::{self, Ambient, LOOKBACK};
use super::bursts::{Activity, Burst, Bursts, Cause};
use super::control::{self, Control};
use super::fingerprint::TileFingerprint;
use super::grid::Tile;
use super::held;
use super::history::{History, Pace, TileRuns};
use crate::model::{Interval, Moment, Rect, Sampling, TextSpan, ms};

/// What is asked of a buffer.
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

/// The runs that a question needs, copied, so that the rest of the work needs no lock.
pub struct Excerpt {
    segments: Vec<TileRuns>,
    query: Query,
}

impl History {
    pub fn ask(&self, query: Query) -> Excerpt {
        let mut segments = self.excerpt(query.mark - LOOKBACK, query.region);
        segments.retain(|tile_runs| tile_runs.ended.is_none_or(|ended| ended > query.mark));
        Excerpt { segments, query }
    }
}

impl Excerpt {
    pub fn analysis(self) -> Analysis {
        Analysis {
            segments: self.segments.into_iter().map(|tile_runs| SizeSegment::new(tile_runs, &self.query)).collect(),
        }
    }
}

pub struct Analysis {
    /// More than one if the source changed its size in the span.
    pub(super) segments: Vec<SizeSegment>,
}

impl Analysis {
    /// When the screen last changed, ambient motion and the looks of controls aside.
    pub fn last_change(&self) -> Option<Moment> {
        self.segments.iter().filter_map(SizeSegment::last_change).max()
    }

    /// The box around the changes that began before `until`.
    pub fn changed_area(&self, until: Moment) -> Option<Rect> {
        let early = self.segments.last()?.activities.iter().filter(|activity| activity.during.start < until);
        early.map(|activity| activity.bounds).reduce(Rect::union)
    }

    /// Where motion that began after the mark is still going on.
    pub fn still_moving(&self) -> Option<Rect> {
        let segment = self.segments.last()?;
        let going = segment.activities.iter().filter(|activity| segment.is_going(activity));
        let bursts = going.flat_map(|activity| &activity.bursts).map(|&index| &segment.bursts.all[index]);
        let tiles =
            bursts.filter(|burst| burst.changes >= 3 && segment.span.end - burst.during.end < segment.pace.pause);
        Some(segment.tile_runs.grid.bounds(tiles.map(|burst| burst.tile))).filter(|rect| !rect.is_empty())
    }

    /// Where changes were put down to something that was already going on.
    pub fn ambient(&self) -> &[Rect] {
        self.segments.last().map_or(&[], |segment| &segment.ambient.regions)
    }

    /// Whether a control changed its looks.
    pub fn control_reacted(&self) -> bool {
        self.segments.iter().flat_map(|segment| &segment.bursts.all).any(|burst| burst.cause == Cause::Cosmetic)
    }

    /// Whether any pixel changed where and when a text came. If none did, it was covered, or was there already.
    pub fn was_painted(&self, text: &TextSpan) -> bool {
        let Some(rect) = text.line.rect else { return true };
        self.segments.iter().any(|segment| {
            let during =
                Interval::new(text.shown - segment.pace.pause, text.during(segment.span.end).end + segment.pace.pause);
            let during = Interval::new(during.start.max(segment.span.start), during.end);
            during.contains(segment.tile_runs.began)
                || segment.tile_runs.grid.under(rect).any(|tile| segment.tile_runs.changes_in(tile, during))
        })
    }
}

/// The part of a span in which the source had one size.
pub(super) struct SizeSegment {
    pub tile_runs: TileRuns,
    /// From the mark to now, or to the change of size.
    pub span: Interval,
    pub pace: Pace,
    pub controls: Vec<Control>,
    pub video_regions: Vec<Rect>,
    pub bursts: Bursts,
    pub activities: Vec<Activity>,
    pub ambient: Ambient,
}

impl SizeSegment {
    fn new(tile_runs: TileRuns, query: &Query) -> Self {
        let pace = Pace::of(query.sampling);
        let span = Interval::new(query.mark, tile_runs.ended.unwrap_or(query.now));
        let mut bursts = Bursts::find(&tile_runs, pace);
        let ambient = ambient::classify(&tile_runs, &mut bursts, span, query, pace);
        let (controls, video_regions) = (query.controls.clone(), query.video_regions.clone());
        let mut segment =
            Self { tile_runs, span, pace, controls, video_regions, bursts, activities: Vec::new(), ambient };
        for index in 0..segment.bursts.all.len() {
            segment.bursts.all[index].cause = segment.refined_cause(&segment.bursts.all[index]);
        }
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
        let is_caret = |activity: &&Activity| control::is_blink(activity, &self.bursts, &self.tile_runs);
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

    fn last_change(&self) -> Option<Moment> {
        let own = self.activities.iter().map(|activity| activity.during.end);
        let over_ambient = held::over_ambient(self).into_iter().map(|piece| match piece.is_current {
            true => piece.during.start,
            false => piece.during.end,
        });
        own.chain(over_ambient).chain(self.ambient.stopped).chain(self.is_fresh().then_some(self.tile_runs.began)).max()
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
