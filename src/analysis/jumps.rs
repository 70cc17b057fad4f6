//! Content at rest that is somewhere else in the next frame, and motion that stops dead and then goes on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::bursts::Cause;
use super::ink::OwnInk;
use super::params::{FROZEN_FOR, JUMPED_TILES, MAX_JUMPS, STEADY_FRAMES};
use super::segment::SizeSegment;
use super::shift::Ways;
use super::state::{FrameSource, State};
use crate::model::{Interval, Moment, Point, Rect, ms};
use crate::timeline::tiles::{Run, Tile};

#[derive(Clone, Copy)]
pub struct Jump {
    pub at: Moment,
    pub by: Point,
    /// Where the content is afterwards.
    pub place: Rect,
}

/// In order of time.
pub fn jumps(segment: &SizeSegment, frames: &dyn FrameSource) -> Vec<Jump> {
    let (tile_runs, grid) = (&segment.tile_runs, segment.tile_runs.grid);
    let mut cuts: BTreeMap<Moment, Vec<Tile>> = BTreeMap::new();
    for burst in
        segment.bursts.all.iter().filter(|burst| burst.cause == Cause::Action && burst.during.end > segment.span.start)
    {
        let runs = &tile_runs.runs(burst.tile)[burst.runs.start().saturating_sub(1)..=*burst.runs.end()];
        let is_cut = |pair: &&[Run]| {
            pair.iter().all(|run| !run.fleeting)
                && pair[1].start > segment.span.start
                && pair[1].fingerprint.is_detailed()
        };
        runs.windows(2).filter(is_cut).for_each(|pair| cuts.entry(pair[1].start).or_default().push(burst.tile));
    }
    let mut cuts: Vec<(Moment, Vec<Tile>)> =
        cuts.into_iter().filter(|(_, tiles)| tiles.len() >= JUMPED_TILES).collect();
    cuts.sort_by_key(|(_, tiles)| Reverse(tiles.len()));
    let jump = |(at, tiles): (Moment, Vec<Tile>)| {
        let is_vacated = |tile: Tile| {
            let before = tile_runs.fingerprint_at(tile, at - ms(1));
            !before.is_flat() && before.differs(tile_runs.fingerprint_at(tile, at))
        };
        (0..grid.len()).filter(|&tile| is_vacated(tile)).nth(JUMPED_TILES)?;
        let pixels = |at: Moment| frames.pixels(at).filter(|pixels| pixels.size() == grid.size);
        let (mut ink, before) = (OwnInk::of(grid, pixels(at)?, tiles.into_iter()), pixels(at - ms(1))?);
        ink.remove_same(&before);
        let shift = ink
            .remove_moved(&before, Ways::Any, is_vacated)
            .or_else(|| ink.remove_moved(&before, Ways::Aslant, is_vacated))?;
        let by = Point { x: -shift.x, y: -shift.y };
        (ink.moved.len() >= JUMPED_TILES).then(|| Jump { at, by, place: grid.bounds(ink.moved.iter().copied()) })
    };
    let mut jumps: Vec<Jump> = cuts.into_iter().take(MAX_JUMPS).filter_map(jump).collect();
    jumps.sort_by_key(|jump| jump.at);
    jumps
}

/// The longest time in which a running animation, and all else on screen, stood still.
pub fn stall(segment: &SizeSegment) -> Option<(Interval, Rect)> {
    let tile_runs = &segment.tile_runs;
    let is_under_way = |during: Interval| tile_runs.frames_within(during, 1) >= STEADY_FRAMES;
    let mut rests: Vec<Interval> = tile_runs
        .rests()
        .filter(|rest| rest.length() >= FROZEN_FOR && rest.start + FROZEN_FOR > segment.span.start)
        .collect();
    rests.sort_by_key(|rest| Reverse(rest.length()));
    rests.into_iter().find_map(|rest| {
        let (before, after) =
            (Interval::new(rest.start - FROZEN_FOR, rest.start), Interval::new(rest.end, rest.end + FROZEN_FOR));
        // A toast also moves, rests and moves again, but it is somewhere else afterwards, or nowhere.
        let keeps_turning = |&tile: &Tile| {
            let frames = |during: Interval| {
                let runs = &tile_runs.runs(tile)
                    [tile_runs.index_at(tile, during.start)..=tile_runs.index_at(tile, during.end - ms(1))];
                runs.iter().map(Run::frames).sum::<u32>() as usize
            };
            let [earlier, later] =
                [before.start - FROZEN_FOR / 2, after.end].map(|at| Interval::new(at, at + FROZEN_FOR / 2));
            frames(before).min(frames(after)) >= STEADY_FRAMES / 2
                && tile_runs.changes_in(tile, earlier)
                && tile_runs.changes_in(tile, later)
        };
        let tiles =
            (0..tile_runs.grid.len()).filter(|_| is_under_way(before) && is_under_way(after)).filter(keeps_turning);
        let place = tile_runs.grid.bounds(tiles);
        // A caret that fades also rests, but it is narrow.
        (place.width.min(place.height) > tile_runs.grid.side() && super::held::is_icon(segment, place))
            .then_some((rest, place))
    })
}

/// Whether a state is the same thing twice, one above the other.
pub fn has_twin(segment: &SizeSegment, frames: &dyn FrameSource, state: &State) -> bool {
    let grid = segment.tile_runs.grid;
    let frame = frames.pixels(state.whole.middle()).filter(|pixels| pixels.size() == grid.size);
    frame.is_some_and(|frame| OwnInk::of(grid, frame, grid.under(state.region)).is_doubled())
}
