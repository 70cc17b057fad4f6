//! The thin bar that many apps run along the top edge while they load. It creeps, so no two of its tiles keep time.

use super::candidate::{Candidate, Origin};
use super::clue::Clue;
use super::held::fullest;
use super::params::{BAR_TILES, PLAIN_TO_SEE, STANDS_IN_FOR};
use super::score::Score;
use super::segment::SizeSegment;
use super::state::{Kind, State};
use crate::model::{Interval, Rect};
use crate::timeline::tiles::{CELLS, Tile, TileFingerprint, VISIBLE};

/// Whether its top row of cells stands out from the two lower ones, which are plain.
fn has_bar(look: &TileFingerprint) -> bool {
    let (top, lower) = (&look.luma[..CELLS], &look.luma[2 * CELLS..]);
    lower.iter().all(|level| level.abs_diff(lower[0]) <= VISIBLE)
        && top.iter().all(|level| level.abs_diff(lower[0]) > PLAIN_TO_SEE / 2)
}

pub fn candidate(segment: &SizeSegment) -> Option<Candidate> {
    let (runs, grid) = (&segment.tile_runs, segment.tile_runs.grid);
    let is_free =
        |&tile: &Tile| !has_bar(runs.last_fingerprint(tile)) && !has_bar(runs.fingerprint_at(tile, segment.span.start));
    let times = |tile: Tile| {
        let later = runs.index_at(tile, segment.span.start)..runs.runs(tile).len();
        later
            .filter(move |&index| has_bar(&runs.runs(tile)[index].fingerprint))
            .map(move |index| (tile, segment.time_of(tile, index)))
    };
    let all: Vec<(Tile, Interval)> = (0..grid.columns).filter(is_free).flat_map(times).collect();
    let whole = fullest(&all.iter().map(|&(_, during)| (during, 1)).collect::<Vec<_>>())?;
    let mut during = whole;
    while let Some((_, more)) =
        all.iter().find(|(_, own)| own.meets(during, segment.pace.fleeting) && own.hull(during) != during)
    {
        during = during.hull(*more);
    }
    let tiles: Vec<Tile> = all.iter().filter(|(_, own)| own.contains(whole.middle())).map(|&(tile, _)| tile).collect();
    // A table's rules pass the top edge as it scrolls, and the row below changes with them.
    let scrolls = |&&tile: &&Tile| tile + grid.columns < grid.len() && runs.changes_in(tile + grid.columns, whole);
    if tiles.len() < BAR_TILES
        || during.length() < STANDS_IN_FOR
        || tiles.iter().filter(scrolls).count() * 4 > tiles.len()
    {
        return None;
    }
    let mut score = Score::default();
    score.add(Clue::Role, true);
    score.add(Clue::Spins, true);
    let region = Rect { height: grid.side(), ..grid.size.bounds() };
    let state = State { region, swept: region, ..State::new(segment, Kind::Moving, during, whole, tiles) };
    Some(Candidate { state, origin: Origin::Widget, score })
}
