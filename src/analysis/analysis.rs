//! One span of a buffer, with every change in it given a cause.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::bursts::{Activity, Burst, Cause};
use super::candidate::{Candidate, Fate};
use super::jumps::Jump;
use super::loops::Loop;
use super::params::{LOOKBACK, NEARLY_ALL, PLAIN_TO_SEE, SMALL, SMALLEST_DIALOG, UNLIKE};
use super::query::{Query, Reports};
use super::segment::SizeSegment;
use super::state::{FrameSource, State};
use super::{held, jumps, lines, states, words};
use crate::model::text::without_digits;
use crate::model::{Interval, Moment, Rect, TextSpan};
use crate::timeline::tiles::{Tile, TileHistory};

pub struct Analysis {
    /// More than one if the source changed its size in the span.
    segments: Vec<SizeSegment>,
    last_change: OnceLock<Option<Moment>>,
}

impl Analysis {
    pub fn of(tiles: &TileHistory, query: &Query) -> Self {
        let segments = tiles.excerpt(query.mark - LOOKBACK, query.region).into_segments();
        let in_span = segments.filter(|tile_runs| tile_runs.ended.is_none_or(|ended| ended > query.mark));
        let mut earlier = tiles.runs_at(query.mark);
        // What was learnt at one size says nothing of the next.
        let segment = |tile_runs| SizeSegment::new(tile_runs, query, earlier.take());
        Self { segments: in_span.map(segment).collect(), last_change: OnceLock::new() }
    }

    /// The passing states, in order of time.
    pub fn states(&self, frames: &dyn FrameSource, reports: &Reports) -> Vec<State> {
        self.segments.iter().flat_map(|segment| states::choose(segment, frames, reports).0).collect()
    }

    /// All that could have been a state, with what became of it.
    pub fn candidates(&self, frames: &dyn FrameSource, reports: &Reports) -> Vec<(Candidate, Fate)> {
        self.segments.iter().flat_map(|segment| states::choose(segment, frames, reports).1).collect()
    }

    /// When new text last came where the tiles saw no change of the action's.
    pub fn last_text_change(&self, texts: &[TextSpan]) -> Option<Moment> {
        words::last_change(self.segments.last()?, texts)
    }

    /// What stays the same in each line that was changing its digits by itself before the mark.
    pub fn ticking_shapes(&self, texts: &[TextSpan]) -> HashSet<String> {
        let Some(segment) = self.segments.first() else { return HashSet::new() };
        let earlier = &texts[..texts.partition_point(|span| span.shown <= segment.span.start)];
        let ticking = lines::chains(earlier).into_iter().filter(|chain| words::ticks(segment, chain));
        ticking.map(|chain| without_digits(&chain.last().line.text)).collect()
    }

    /// Of `texts`, those that came and went after `mark` and that no frame shows. A clock's readings are none.
    pub fn unsampled(&self, texts: &[TextSpan], mark: Moment) -> Vec<TextSpan> {
        let old: HashSet<String> =
            texts.iter().filter(|span| span.shown <= mark).map(|span| without_digits(&span.line.text)).collect();
        let is_ambient = |span: &TextSpan| {
            span.line.rect.is_some_and(|rect| self.ambient().iter().any(|region| region.overlaps(rect)))
        };
        let has_passed = |span: &&TextSpan| span.shown > mark && span.gone.is_some() && !span.line.scrolled_in;
        let is_news = |span: &&TextSpan| {
            !old.contains(&without_digits(&span.line.text)) && !is_ambient(span) && !self.was_painted(span)
        };
        texts.iter().filter(has_passed).filter(is_news).cloned().collect()
    }

    /// When the action first showed, a control's looks aside.
    pub fn first_change(&self) -> Option<Moment> {
        let starts = |segment: &SizeSegment| {
            let activities = segment.activities.iter().map(|activity| activity.during.start.max(segment.span.start));
            activities
                .chain(segment.loops.iter().map(|one| one.since))
                .chain(segment.is_fresh().then_some(segment.tile_runs.began))
                .min()
        };
        self.segments.iter().filter_map(starts).min()
    }

    pub fn jumps(&self, frames: &dyn FrameSource) -> Vec<Jump> {
        self.segments.iter().flat_map(|segment| jumps::jumps(segment, frames)).collect()
    }

    /// When and where a running animation stood still, and all else with it.
    pub fn stall(&self) -> Option<(Interval, Rect)> {
        jumps::stall(self.segments.last()?)
    }

    pub fn has_twin(&self, frames: &dyn FrameSource, state: &State) -> bool {
        self.segments.last().is_some_and(|segment| jumps::has_twin(segment, frames, state))
    }

    pub fn tile_count(&self) -> usize {
        self.segments.last().map_or(0, |segment| segment.tile_runs.grid.len())
    }

    /// The mean level of the whole screen.
    pub fn brightness(&self, at: Moment) -> u8 {
        let Some(SizeSegment { tile_runs, .. }) = self.segments.last() else { return 0 };
        let levels = (0..tile_runs.grid.len()).map(|tile| usize::from(tile_runs.fingerprint_at(tile, at).luma[0]));
        (levels.sum::<usize>() / tile_runs.grid.len().max(1)) as u8
    }

    /// Whether nearly all the shapes that were missing in this time are back after it. Two lists have much in common.
    pub fn is_restored_after(&self, during: Interval) -> bool {
        let Some(SizeSegment { tile_runs, pace, .. }) = self.segments.last() else { return false };
        let looks = |tile: Tile| {
            [during.start - pace.fleeting, during.middle(), during.end + pace.pause]
                .map(|at| tile_runs.fingerprint_at(tile, at))
        };
        let missing =
            (0..tile_runs.grid.len()).map(looks).filter(|[before, then, _]| before.is_detailed() && then.is_flat());
        let are_back: Vec<bool> = missing.map(|[before, _, after]| !before.differs(after)).collect();
        are_back.iter().filter(|&&is_back| is_back).count() as f32 >= are_back.len() as f32 * NEARLY_ALL
    }

    /// When `place` looked plainly unlike it did at the mark, if it is as it was by now.
    pub fn other_look(&self, place: Rect) -> Option<Interval> {
        let segment = self.segments.last()?;
        let (tile_runs, mark) = (&segment.tile_runs, segment.span.start);
        let is_other = |tile: Tile, index: usize| {
            tile_runs.runs(tile)[index].fingerprint.distance(tile_runs.fingerprint_at(tile, mark)) > UNLIKE
        };
        let tiles = || tile_runs.grid.under(place);
        let is_back = tiles().all(|tile| !is_other(tile, tile_runs.runs(tile).len() - 1));
        let runs = tiles().flat_map(|tile| {
            (tile_runs.index_at(tile, mark)..tile_runs.runs(tile).len()).map(move |index| (tile, index))
        });
        runs.filter(|&(tile, index)| is_back && is_other(tile, index))
            .map(|(tile, index)| segment.time_of(tile, index))
            .reduce(Interval::hull)
    }

    /// When something new stood still in `place`, at about the start of `during`.
    pub fn rest_of(&self, place: Rect, during: Interval) -> Option<Interval> {
        let segment = self.segments.last()?;
        let (tile_runs, at) = (&segment.tile_runs, during.start + segment.pace.fleeting);
        let rest = |tile: Tile| {
            let index = tile_runs.index_at(tile, at);
            let (run, time) = (&tile_runs.runs(tile)[index], segment.time_of(tile, index));
            (!run.fleeting && run.fingerprint.is_detailed() && time.start > during.start - segment.pace.fleeting)
                .then_some((time, 1))
        };
        held::fullest(&tile_runs.grid.under(place).filter_map(rest).collect::<Vec<_>>())
    }

    /// When the screen last changed, ambient motion and the looks of controls aside.
    pub fn last_change(&self) -> Option<Moment> {
        *self.last_change.get_or_init(|| self.segments.iter().filter_map(last_change).max())
    }

    /// The first change of the action's after `since` that is more than something leaving. Unless it may be `anywhere`,
    /// it must be in a control that was touched.
    pub fn change_after(&self, since: Moment, anywhere: bool) -> Option<(Moment, Rect)> {
        let segment = self.segments.last()?;
        let (tile_runs, grid) = (&segment.tile_runs, segment.tile_runs.grid);
        let is_change = |activity: &&Activity| {
            let is_in_control =
                segment.controls.iter().any(|control| control.halo(grid).grown(grid.side()).encloses(activity.bounds));
            let brings_something = |burst: &Burst| {
                let [at_mark, known] = [segment.span.start, since].map(|at| tile_runs.fingerprint_at(burst.tile, at));
                let mut held = tile_runs.runs(burst.tile)[burst.runs.clone()]
                    .iter()
                    .filter(|run| !run.fleeting && run.start > since);
                held.any(|run| {
                    run.fingerprint.distance(known) > PLAIN_TO_SEE
                        && (is_in_control || run.fingerprint.distance(at_mark) > PLAIN_TO_SEE)
                })
            };
            let is_over = activity.during.start > since || !segment.is_going(activity);
            (anywhere || is_in_control)
                && is_over
                && activity.bursts.iter().any(|&index| brings_something(&segment.bursts.all[index]))
        };
        segment
            .activities
            .iter()
            .filter(is_change)
            .map(|activity| (activity.during.end, activity.bounds))
            .min_by_key(|(at, _)| *at)
    }

    /// Where the action has changed something.
    pub fn changed_places(&self) -> Vec<Rect> {
        self.segments
            .last()
            .into_iter()
            .flat_map(|segment| &segment.activities)
            .map(|activity| activity.bounds)
            .collect()
    }

    /// The box around the changes that began before `until`.
    pub fn changed_area(&self, until: Moment) -> Option<Rect> {
        let early = self.segments.last()?.activities.iter().filter(|activity| activity.during.start < until);
        early.map(|activity| activity.bounds).reduce(Rect::union)
    }

    /// Whether all that has changed is back as it was before the action before this one, as when a dialog has closed.
    pub fn has_only_uncovered(&self) -> bool {
        let Some((segment, earlier)) = self.segments.last().and_then(|segment| Some((segment, segment.earlier_mark?)))
        else {
            return false;
        };
        let tile_runs = &segment.tile_runs;
        let differs =
            |tile: Tile, at: Moment| tile_runs.last_fingerprint(tile).differs(tile_runs.fingerprint_at(tile, at));
        let changed: Vec<Tile> = (0..tile_runs.grid.len()).filter(|&tile| differs(tile, segment.span.start)).collect();
        let new =
            changed.iter().filter(|&&tile| differs(tile, earlier) && tile_runs.last_fingerprint(tile).is_detailed());
        changed.len() >= SMALLEST_DIALOG && new.count() < SMALL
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

    pub fn loops(&self) -> &[Loop] {
        self.segments.last().map_or(&[], |segment| &segment.loops)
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

fn last_change(segment: &SizeSegment) -> Option<Moment> {
    let own = segment.activities.iter().map(|activity| activity.during.end);
    let over_ambient = held::over_ambient(segment).into_iter().map(|piece| match piece.is_current {
        true => piece.during.start,
        false => piece.during.end,
    });
    own.chain(over_ambient)
        .chain(segment.loops.iter().map(|one| one.since))
        .chain(segment.ambient.stopped)
        .chain(segment.is_fresh().then_some(segment.tile_runs.began))
        .max()
}
