//! From tiles to the things that a person would name: one state for each, with its whole outline.

use std::cmp::Reverse;

use super::segment::SizeSegment;
use super::state::{Kind, State};
use crate::model::{Rect, ms};
use crate::timeline::tiles::{CELLS, Tile, VISIBLE};

/// States that came and went together are one, if they are close or many.
pub fn merge_simultaneous(segment: &SizeSegment, mut states: Vec<State>) -> Vec<State> {
    let together = |a: &State, b: &State| {
        let slack = (a.during.length().min(b.during.length()) / 4).min(segment.pace.pause);
        a.during.start.distance(b.during.start) <= slack
            && a.during.end.distance(b.during.end) <= slack
            && (a.whole.shared(b.whole) > ms(0) || b.kind == Kind::Moving)
    };
    states.sort_by_key(|state| Reverse((state.kind == Kind::Held, state.weight)));
    let mut merged: Vec<State> = Vec::new();
    while !states.is_empty() {
        let mut state = states.remove(0);
        let many = states.iter().filter(|other| together(&state, other)).count() > 2;
        let joins = |state: &State, other: &State| {
            together(state, other)
                && (many || state.region.grown(6 * segment.tile_runs.grid.side()).overlaps(other.region))
        };
        while let Some(index) = states.iter().position(|other| joins(&state, other)) {
            let other = states.remove(index);
            state.absorb(other);
        }
        merged.push(state);
    }
    merged
}

/// The parts of one object can come to rest one after another. One frame that has them all is enough.
pub fn merge_latecomers(segment: &SizeSegment, mut states: Vec<State>) -> Vec<State> {
    states.sort_by_key(|state| state.during.start);
    let mut merged: Vec<State> = Vec::new();
    for state in states {
        let completes = |first: &&mut State| {
            (first.kind, state.kind) == (Kind::Held, Kind::Held)
                && state.during.start - first.during.start <= segment.pace.pause * 2
                && state.during.end.distance(first.during.end) <= segment.pace.pause / 2
                && !state.whole.shared(first.whole).is_zero()
                && first.region.grown(segment.tile_runs.grid.side()).encloses(state.region)
        };
        match merged.iter_mut().find(completes) {
            Some(first) => first.absorb(state),
            None => merged.push(state),
        }
    }
    merged
}

/// The box of the whole object that a state's tiles belong to, exact to a cell.
pub fn outline(segment: &SizeSegment, state: &State) -> Rect {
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
    let too_wide = grid.bounds(object.iter().copied()).area() * 4 > grid.size.area();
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
