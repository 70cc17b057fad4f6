//! Toasts in a stack. Without their words, the next one looks much like the last one, moved. But the stack has more ink with it.

use super::candidate::{Candidate, Origin};
use super::novelty::Novelty;
use super::params::{BESIDE, FAR_APART, MAX_NEIGHBOURS, OWN_MESSAGE, SAME_THING_WITHIN};
use super::segment::SizeSegment;
use super::state::{Kind, State};
use crate::model::{Moment, Rect};
use crate::timeline::tiles::Tile;

/// The box of a stack of `states`, if `candidate` adds to it. Which of its toasts is the new one cannot be told for sure.
pub fn addition(segment: &SizeSegment, states: &[State], candidate: &Candidate, novelty: &Novelty) -> Option<Rect> {
    let (own, runs) = (&candidate.state, &segment.tile_runs);
    let is_in_stack = |state: &&State| {
        state.kind == Kind::Held
            && state.during.meets(own.during, SAME_THING_WITHIN)
            && state.swept.grown(BESIDE).overlaps(own.region)
    };
    let is_piece = matches!(candidate.origin, Origin::Piece { .. }) && own.kind == Kind::Held;
    if !is_piece || own.during.length() < segment.pace.pause || novelty.longest < OWN_MESSAGE / 2 {
        return None;
    }
    let stack: Vec<&State> = states.iter().rev().filter(is_in_stack).take(MAX_NEIGHBOURS).collect();
    let column = stack.iter().map(|state| state.swept).reduce(Rect::union)?;
    let place = Rect { x: column.x, width: column.width, ..column.union(own.region).grown(FAR_APART) };
    let ink = |at: Moment| {
        let is_ink = |&tile: &Tile| {
            let look = runs.fingerprint_at(tile, at);
            look.is_detailed() && look.differs(runs.last_fingerprint(tile))
        };
        runs.grid.under(place).filter(is_ink).collect::<Vec<_>>()
    };
    let (now, before) = (ink(own.whole.middle()), stack.iter().map(|state| ink(state.whole.middle()).len()).max()?);
    let has_grown = now.len() >= before + 2 * OWN_MESSAGE && now.len() * 4 >= before * 5;
    has_grown.then(|| runs.grid.bounds(now).union(Rect { x: column.x, width: column.width, ..own.region }))
}
