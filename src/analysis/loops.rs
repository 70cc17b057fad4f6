//! Motion that began after the mark and goes round in one place. It is told once, and is no change after that.

use super::bursts::{Bursts, Cause};
use super::params::{LOOP_OVERLAP, LOOP_WINDOW, REACH};
use crate::model::{Interval, Moment, Rect, ms};
use crate::timeline::tiles::{Pace, Tile, TileRuns};

#[derive(Clone, Copy)]
pub struct Loop {
    pub place: Rect,
    pub since: Moment,
}

/// Marks their bursts as motion. A bar that fills is none, since it reaches ever new tiles.
pub fn find(tile_runs: &TileRuns, bursts: &mut Bursts, span: Interval, pace: Pace) -> Vec<Loop> {
    let (grid, middle) = (tile_runs.grid, span.end - LOOP_WINDOW);
    if span.length() < LOOP_WINDOW * 2 {
        return Vec::new();
    }
    let moves = |bursts: &Bursts, tile: Tile, during: Interval| {
        bursts.all[bursts.meeting(tile, during, ms(1))].iter().any(|burst| burst.cause == Cause::Action)
    };
    let (earlier, later) = (Interval::new(middle - LOOP_WINDOW, middle), Interval::new(middle, span.end));
    let stirred: Vec<Tile> = (0..grid.len()).filter(|&tile| moves(bursts, tile, later)).collect();
    let mut loops = Vec::new();
    for region in grid.clusters(&stirred, REACH) {
        let in_both = region.iter().filter(|&&tile| moves(bursts, tile, earlier)).count();
        let slices =
            (0..(LOOP_WINDOW * 2).div_duration_f32(pace.pause) as u32).map(|index| span.end - pace.pause * index);
        let never_rests = slices
            .into_iter()
            .all(|end| region.iter().any(|&tile| moves(bursts, tile, Interval::new(end - pace.pause, end))));
        if in_both * 100 < region.len() * LOOP_OVERLAP || !never_rests {
            continue;
        }
        let began = |&tile: &Tile| {
            let own = bursts
                .of(tile)
                .iter()
                .rev()
                .filter(|burst| burst.cause == Cause::Action && burst.during.end > span.start);
            own.fold(
                span.end,
                |next, burst| if next - burst.during.end <= LOOP_WINDOW { burst.during.start } else { next },
            )
        };
        let since = region.iter().map(began).min().unwrap_or(span.end);
        for index in
            grid.widen(region.iter().copied(), 1).into_iter().flat_map(|tile| bursts.indices(tile)).collect::<Vec<_>>()
        {
            let burst = &mut bursts.all[index];
            if burst.cause == Cause::Action && burst.during.start >= since {
                burst.cause = Cause::Motion;
            }
        }
        loops.push(Loop { place: grid.bounds(region), since: since.max(span.start) });
    }
    loops
}
