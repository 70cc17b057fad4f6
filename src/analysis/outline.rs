//! The box around the thing that a state's tiles belong to, and how that looks.

use super::candidate::{Candidate, Origin};
use super::novelty::Novelty;
use super::params::{BESIDE, LARGEST_OBJECT, PLAIN_TO_SEE};
use super::segment::SizeSegment;
use super::state::{Kind, Looks, State};
use crate::model::{Moment, Rect};
use crate::timeline::tiles::{CELLS, Tile, VISIBLE};

/// A banner is shown without the page that it pushed down, and a dialog without its backdrop.
pub fn outline(segment: &SizeSegment, state: &State, novelty: &Novelty) -> Rect {
    let grid = segment.tile_runs.grid;
    let (object, shapes) = (object(segment, state), grid.bounds(novelty.shapes.iter().copied()));
    let is_covered = |&tile: &Tile| {
        segment.tile_runs.fingerprint_at(tile, state.whole.middle()).differs(segment.tile_runs.last_fingerprint(tile))
    };
    let is_backdrop = object.area() * LARGEST_OBJECT > grid.size.area()
        && (0..grid.len()).filter(is_covered).count() * 2 > grid.len();
    match novelty.shapes.len() {
        0 => object,
        _ if is_backdrop => novelty
            .lines
            .iter()
            .map(|&tile| grid.rect(tile))
            .fold(shapes.grown(BESIDE / 2), Rect::union)
            .intersection(object),
        _ if novelty.moved > 0 => {
            let own = grid
                .bounds(novelty.shapes.iter().chain(&novelty.colored).copied())
                .union(shapes.grown(grid.side() / 2));
            if object.area() * LARGEST_OBJECT > grid.size.area() {
                own
            } else {
                Rect { x: object.x, width: object.width, ..own }
            }
            .intersection(object)
        }
        _ => object,
    }
}

/// The box of the whole object that a state's tiles belong to, exact to a cell.
fn object(segment: &SizeSegment, state: &State) -> Rect {
    let (grid, tile_runs, at) = (segment.tile_runs.grid, &segment.tile_runs, state.whole.middle());
    let is_still = |tile: Tile| {
        segment.time_of(tile, tile_runs.index_at(tile, at)).shared(state.during) * 4 >= state.during.length() * 3
            && !tile_runs.runs(tile)[tile_runs.index_at(tile, at)].fleeting
    };
    if state.kind != Kind::Held {
        return state.region;
    }
    let others = |tile: Tile| [tile_runs.fingerprint_at(tile, segment.span.start), tile_runs.last_fingerprint(tile)];
    let mut taken = vec![false; grid.len()];
    state.tiles.iter().for_each(|&tile| taken[tile] = true);
    let object = grid.flood(state.tiles.clone(), 1, |tile| {
        let is_new = || others(tile).iter().all(|other| other.differs(tile_runs.fingerprint_at(tile, at)));
        !taken[tile] && is_still(tile) && is_new() && !std::mem::replace(&mut taken[tile], true)
    });
    // An error in a dialog over a backdrop is not the whole screen.
    let too_wide = grid.bounds(object.iter().copied()).area() * LARGEST_OBJECT > grid.size.area();
    let tiles = if too_wide { &state.tiles } else { &object };
    let cells = tiles.iter().flat_map(|&tile| {
        let (fingerprint, others) = (tile_runs.fingerprint_at(tile, at), others(tile));
        // Brightness is known more finely than colour, so it decides wherever it differs.
        let brightens =
            move |cell: usize| others.iter().any(|other| fingerprint.luma[cell].abs_diff(other.luma[cell]) > VISIBLE);
        let by_color = !(0..CELLS * CELLS).any(brightens);
        let is_new = move |&cell: &usize| {
            brightens(cell) || by_color && others.iter().any(|other| fingerprint.cell_distance(other, cell) > VISIBLE)
        };
        (0..CELLS * CELLS).filter(is_new).map(move |cell| grid.cell_rect(tile, cell))
    });
    cells.reduce(Rect::union).map_or(state.region, |cells| cells.intersection(grid.size.bounds()))
}

pub fn looks_the_same(segment: &SizeSegment, state: &State, other: &State) -> bool {
    let fingerprint = |tile: Tile, of: &State| segment.tile_runs.fingerprint_at(tile, of.whole.middle());
    let is_same = |&tile: &Tile| !fingerprint(tile, state).differs(fingerprint(tile, other));
    state.kind == Kind::Held
        && other.kind == Kind::Held
        && state.text == other.text
        && other.during.end <= state.during.start
        && state.tiles.iter().chain(&other.tiles).all(is_same)
}

pub fn looks(segment: &SizeSegment, candidate: &Candidate, novelty: &Novelty) -> Looks {
    let (tile_runs, state) = (&segment.tile_runs, &candidate.state);
    let (before, after) = match candidate.origin {
        Origin::Piece { between, .. } => between,
        _ => (state.during.start - segment.pace.fleeting, state.during.end + segment.pace.fleeting),
    };
    let is_same = |tile: Tile, one: Moment, other: Moment| {
        !tile_runs.fingerprint_at(tile, one).differs(tile_runs.fingerprint_at(tile, other))
    };
    let back: Vec<Tile> = state.tiles.iter().copied().filter(|&tile| is_same(tile, before, after)).collect();
    let is_hidden = |&&tile: &&Tile| {
        tile_runs.fingerprint_at(tile, before).is_detailed() && !is_same(tile, before, state.whole.middle())
    };
    let as_at_mark = state.tiles.iter().filter(|&&tile| {
        tile_runs.fingerprint_at(tile, segment.span.start).distance(tile_runs.last_fingerprint(tile)) <= PLAIN_TO_SEE
    });
    Looks {
        width: novelty.longest,
        colored: novelty.colored.len(),
        hidden: back.iter().filter(is_hidden).count(),
        returns: back.len() * 2 > state.tiles.len(),
        is_as_at_mark_now: as_at_mark.count() * 4 >= state.tiles.len() * 3,
        is_eased: candidate.is_eased(),
    }
}
