//! One span of a buffer, with every change in it given a cause.

use super::ambient::{self, Ambient, LOOKBACK};
use super::bursts::{Activity, Burst, Bursts, Cause};
use super::control::{self, Control};
use super::grid::Tile;
use super::held;
use super::history::{History, Pace, Tracks};
use super::look::Look;
use crate::model::{Interval, Moment, Rect, Sampling, TextSpan, ms};

/// What is asked of a buffer.
#[derive(Clone, Debug, Default)]
pub struct Question {
    pub mark: Moment,
    pub now: Moment,
    /// The marks before this one, newest first.
    pub earlier_marks: Vec<Moment>,
    /// Something else acts, at some time after each mark.
    pub is_mark_loose: bool,
    pub controls: Vec<Control>,
    /// Where the source says that videos have been playing since before the mark.
    pub footage: Vec<Rect>,
    pub sampling: Sampling,
    /// Changes outside it are not looked at.
    pub region: Option<Rect>,
}

/// The runs that a question needs, copied, so that the rest of the work needs no lock.
pub struct Excerpt {
    eras: Vec<Tracks>,
    question: Question,
}

impl History {
    pub fn ask(&self, question: Question) -> Excerpt {
        let mut eras = self.excerpt(question.mark - LOOKBACK, question.region);
        eras.retain(|tracks| tracks.ended.is_none_or(|ended| ended > question.mark));
        Excerpt { eras, question }
    }
}

impl Excerpt {
    pub fn study(self) -> Study {
        Study { eras: self.eras.into_iter().map(|tracks| Era::new(tracks, &self.question)).collect() }
    }
}

pub struct Study {
    /// More than one if the source changed its size in the span.
    pub(super) eras: Vec<Era>,
}

impl Study {
    /// When the screen last changed, ambient motion and the looks of controls aside.
    pub fn last_change(&self) -> Option<Moment> {
        self.eras.iter().filter_map(Era::last_change).max()
    }

    /// The box around the changes that began before `until`.
    pub fn changed_area(&self, until: Moment) -> Option<Rect> {
        let early = self.eras.last()?.activities.iter().filter(|activity| activity.during.start < until);
        early.map(|activity| activity.bounds).reduce(Rect::union)
    }

    /// Where motion that began after the mark is still going on.
    pub fn still_moving(&self) -> Option<Rect> {
        let era = self.eras.last()?;
        let going = era.activities.iter().filter(|activity| era.is_going(activity));
        let bursts = going.flat_map(|activity| &activity.bursts).map(|&index| &era.bursts.all[index]);
        let tiles = bursts.filter(|burst| burst.changes >= 3 && era.span.end - burst.during.end < era.pace.pause);
        Some(era.tracks.grid.bounds(tiles.map(|burst| burst.tile))).filter(|rect| !rect.is_empty())
    }

    /// Where changes were put down to something that was already going on.
    pub fn ambient(&self) -> &[Rect] {
        self.eras.last().map_or(&[], |era| &era.ambient.regions)
    }

    /// Whether a control changed its looks.
    pub fn control_reacted(&self) -> bool {
        self.eras.iter().flat_map(|era| &era.bursts.all).any(|burst| burst.cause == Cause::Cosmetic)
    }

    /// Whether any pixel changed where and when a text came. If none did, it was covered, or was there already.
    pub fn was_painted(&self, text: &TextSpan) -> bool {
        let Some(rect) = text.line.rect else { return true };
        self.eras.iter().any(|era| {
            let during = Interval::new(text.shown - era.pace.pause, text.during(era.span.end).end + era.pace.pause);
            let during = Interval::new(during.start.max(era.span.start), during.end);
            during.contains(era.tracks.began)
                || era.tracks.grid.under(rect).any(|tile| era.tracks.changes_in(tile, during))
        })
    }
}

/// The part of a span in which the source had one size.
pub(super) struct Era {
    pub tracks: Tracks,
    /// From the mark to now, or to the change of size.
    pub span: Interval,
    pub pace: Pace,
    pub controls: Vec<Control>,
    pub footage: Vec<Rect>,
    pub bursts: Bursts,
    pub activities: Vec<Activity>,
    pub ambient: Ambient,
}

impl Era {
    fn new(tracks: Tracks, question: &Question) -> Self {
        let pace = Pace::of(question.sampling);
        let span = Interval::new(question.mark, tracks.ended.unwrap_or(question.now));
        let mut bursts = Bursts::find(&tracks, pace);
        let ambient = ambient::classify(&tracks, &mut bursts, span, question, pace);
        let (controls, footage) = (question.controls.clone(), question.footage.clone());
        let mut era = Self { tracks, span, pace, controls, footage, bursts, activities: Vec::new(), ambient };
        for index in 0..era.bursts.all.len() {
            era.bursts.all[index].cause = era.refined_cause(&era.bursts.all[index]);
        }
        era.activities = era.bursts.link(&era.tracks, span.start, pace);
        era.set_carets_aside();
        era
    }

    fn refined_cause(&self, burst: &Burst) -> Cause {
        let candidate = burst.cause == Cause::Action && burst.during.end > self.span.start;
        let Some(before) = burst.before(&self.tracks).filter(|_| candidate) else { return burst.cause };
        // Small steps add up, so a slow drift is measured from the mark.
        let at_mark = self.tracks.look_at(burst.tile, self.span.start);
        let drifted = at_mark.differs(burst.after(&self.tracks)) && !at_mark.differs(before);
        if !drifted && !burst.looks(&self.tracks).any(|look| look.differs(before)) {
            Cause::Faint
        } else if burst.looks(&self.tracks).all(|look| self.restyling_control(burst, look).is_some()) {
            Cause::Cosmetic
        } else {
            Cause::Action
        }
    }

    /// The control whose hover, press or focus explains a look that `burst` brought.
    pub fn restyling_control(&self, burst: &Burst, look: &Look) -> Option<&Control> {
        let (grid, before) = (self.tracks.grid, burst.before(&self.tracks)?);
        self.controls.iter().find(|control| {
            control.may_cause(grid, burst.tile, burst.during.start, before.distance(look))
                && control.only_restyles(grid, burst.tile, before, look)
        })
    }

    fn set_carets_aside(&mut self) {
        let is_caret = |activity: &&Activity| control::is_blink(activity, &self.bursts, &self.tracks);
        let blinks: Vec<usize> = self.activities.iter().filter(is_caret).flat_map(|a| a.bursts.clone()).collect();
        if !blinks.is_empty() {
            blinks.into_iter().for_each(|index| self.bursts.all[index].cause = Cause::Tick);
            self.bursts.all.iter_mut().for_each(|burst| burst.activity = None);
            self.activities = self.bursts.link(&self.tracks, self.span.start, self.pace);
        }
    }

    /// Whether its first frame came after the mark.
    pub fn is_fresh(&self) -> bool {
        self.tracks.began > self.span.start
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
        own.chain(over_ambient).chain(self.ambient.stopped).chain(self.is_fresh().then_some(self.tracks.began)).max()
    }

    /// When a run was on screen.
    pub fn time_of(&self, tile: Tile, run: usize) -> Interval {
        let runs = self.tracks.runs(tile);
        Interval::new(runs[run].start, runs.get(run + 1).map_or(self.span.end, |next| next.start))
    }

    /// How often the action's doing changed the tile strictly within `during`.
    pub fn steps(&self, tile: Tile, during: Interval) -> usize {
        let runs = self.tracks.runs(tile);
        let within = (self.tracks.index_at(tile, during.start) + 1..runs.len())
            .take_while(|&index| runs[index].start < during.end);
        within
            .filter(|&index| self.bursts.bringing(tile, index).is_some_and(|burst| burst.cause == Cause::Action))
            .count()
    }

    /// Whether the action's doing, and nothing ambient, animated the tile in `during`.
    pub fn animates(&self, tile: Tile, during: Interval) -> bool {
        let runs = self.tracks.runs(tile);
        let overlapping =
            (self.tracks.index_at(tile, during.start)..runs.len()).take_while(|&i| runs[i].start < during.end);
        overlapping.filter(|&index| runs[index].fleeting).any(|index| {
            self.time_of(tile, index).shared(during) > ms(0)
                && self.bursts.bringing(tile, index).is_some_and(|burst| burst.cause == Cause::Action)
        })
    }
}
