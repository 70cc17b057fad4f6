//! From pieces and movements to the states that a reply lists.

use std::cmp::Reverse;

use super::bursts::REACH;
use super::fragments::{
    is_as_at_the_mark, is_blend, is_caret, is_emptied, is_notable_absence, is_scrollbar, is_sliver, is_uncovered_part,
};
use super::frames::PixelChecks;
use super::held::{self, is_icon};
use super::loops::Loop;
use super::moving::{self, Movement};
use super::objects::{looks_the_same, merge_latecomers, merge_simultaneous, outline};
use super::segment::SizeSegment;
use super::state::{FrameSource, Kind, State};
use super::{captions, series, things};
use crate::model::{Interval, Moment, TextSpan, ms};
use crate::timeline::tiles::Tile;

/// In order of time.
pub fn choose(segment: &SizeSegment, frame_source: &dyn FrameSource, texts: &[TextSpan]) -> Vec<State> {
    let mut frames = PixelChecks::new(segment, frame_source);
    let mut states = held_states(segment, &mut frames);
    for movement in moving::passing(segment) {
        add_movement(segment, &mut frames, &mut states, movement);
    }
    let is_of_a_loop = |state: &State| {
        let is_part = |one: &Loop| {
            one.place.encloses(state.region)
                && state.region.area() * 2 < one.place.area()
                && state.during.start >= one.since
        };
        segment.loops.iter().any(|one| is_icon(segment, one.place) && is_part(one))
    };
    states.retain(|state| !is_scrollbar(segment, state) && !is_of_a_loop(state));
    let mut states = merge_simultaneous(segment, states);
    states.iter_mut().for_each(|state| state.region = outline(segment, state));
    let mut states = merge_latecomers(segment, states);
    captions::add(segment, &mut states, texts);
    series::collapse(segment, &mut states, texts);
    things::unify(segment, &mut states, texts);
    add_blank_screens(segment, &mut states);
    states.sort_by_key(|state| state.during.start);
    for index in 0..states.len() {
        let is_same = |other: &State| looks_the_same(segment, &states[index], other);
        states[index].is_repeat = states[..index].iter().rev().take(32).any(is_same);
    }
    states.extend(last_screen(segment));
    states
}

/// A page that goes blank changes only the few tiles that had something, but it is the whole screen that is empty.
fn add_blank_screens(segment: &SizeSegment, states: &mut Vec<State>) {
    for during in segment.tile_runs.blank_times(segment.pace.pause).filter(|during| during.start > segment.span.start) {
        states.retain(|state| !during.contains(state.whole.middle()));
        states.push(State::new(segment, Kind::Emptied, during, during, (0..segment.tile_runs.grid.len()).collect(), 1));
    }
}

/// The screen just before a change of size is gone as a whole.
fn last_screen(segment: &SizeSegment) -> Option<State> {
    let ended = segment.tile_runs.ended?;
    let changes = segment.activities.iter().map(|activity| activity.during.end);
    let since = changes.chain(segment.is_fresh().then_some(segment.tile_runs.began)).max()?;
    let (during, tiles) = (Interval::new(since, ended), (0..segment.tile_runs.grid.len()).collect());
    (during.length() >= segment.pace.pause).then(|| State::new(segment, Kind::Held, during, during, tiles, 1))
}

fn held_states(segment: &SizeSegment, frames: &mut PixelChecks) -> Vec<State> {
    let mut pieces = held::passing(segment);
    // The longest first, so that each piece is weighed against those that it may be a fragment of.
    pieces.sort_by_key(|piece| Reverse((piece.during.length().as_millis() / 50, piece.weight())));
    let mut states: Vec<State> = Vec::new();
    let mut uncovered = Vec::new();
    for piece in pieces {
        let kind = if is_emptied(segment, &piece) { Kind::Emptied } else { Kind::Held };
        let mut state = State::new(segment, kind, piece.during, piece.whole, piece.tiles(), piece.weight());
        (state.began_earlier, state.amid_motion) = (piece.began_earlier, piece.amid_motion);
        if is_caret(segment, &piece)
            || is_as_at_the_mark(segment, &piece)
            || (kind == Kind::Emptied && !is_notable_absence(segment, &piece))
        {
            continue;
        }
        if states.iter().any(|stronger| is_uncovered_part(segment, &state, stronger)) {
            uncovered.push(state);
            continue;
        }
        let neighbours = states.iter().filter(|other| other.during.meets(state.during, ms(1000)));
        let references: Vec<Moment> =
            neighbours.map(|other| other.whole.middle()).filter(|&at| !state.during.contains(at)).take(3).collect();
        let references = [&references[..], &[segment.span.start, segment.span.end]].concat();
        if is_blend(segment, &piece, &references) || is_sliver(segment, &piece, &states) {
            continue;
        }
        if frames.strip_moved(&mut state, &references) {
            states.push(state);
        }
    }
    end_replaced_states(segment, &mut states, &uncovered);
    states
}

/// A toast whose text is replaced ends there, though its box stays. A dialog that an error covered for a while
/// does not.
fn end_replaced_states(segment: &SizeSegment, states: &mut [State], uncovered: &[State]) {
    for index in 0..states.len() {
        let state = &states[index];
        let (at, area) = (state.whole.middle(), state.region);
        let replaces = |other: &&State| {
            let restored = uncovered
                .iter()
                .any(|part| part.during.start >= other.during.end && part.region.overlaps(other.region));
            let had_detail =
                |&tile: &Tile| segment.tile_runs.fingerprint_at(tile, at).is_detailed() && state.tiles.contains(&tile);
            other.during.start > at && area.overlaps(other.region) && !restored && other.tiles.iter().any(had_detail)
        };
        if let Some(end) = states.iter().filter(replaces).map(|other| other.during.start).min() {
            states[index].during.end = states[index].during.end.min(end);
        }
    }
}

fn add_movement(segment: &SizeSegment, frames: &mut PixelChecks, states: &mut Vec<State>, movement: Movement) {
    let Movement { tiles, during, peak_at, weight, returns, gradual } = movement;
    let state = State::new(segment, Kind::Moving, during, Interval::new(peak_at, peak_at), tiles, weight);
    let near = state.region.grown(segment.tile_runs.grid.side() * REACH as i32);
    // The track that a spinner runs on holds still in places, but it is the spinner.
    states.retain(|held| {
        let turns = |&tile: &Tile| segment.steps(tile, during) >= 3 || segment.animates(tile, during);
        let is_part = near.encloses(held.region) && held.during.meets(during, ms(1)) && held.tiles.iter().any(turns);
        !(held.amid_motion && is_icon(segment, state.region) && is_part)
    });
    let mut covered = ms(0);
    let mut is_shown = false;
    for held in states.iter_mut().filter(|held| held.region.overlaps(near) && held.during.meets(during, ms(1))) {
        let shared = held.during.shared(during);
        covered += shared;
        if shared * 2 >= held.during.length() && held.kind == Kind::Held {
            // A bar that fills beside its label belongs in the label's picture.
            let around = Interval::new(held.whole.middle(), held.whole.middle());
            let is_busy = |&tile: &Tile| !segment.bursts.meeting(tile, around, segment.pace.fleeting * 3).is_empty();
            let object = held.region.grown(8 * segment.tile_runs.grid.side());
            held.tiles.extend(
                state
                    .tiles
                    .iter()
                    .copied()
                    .filter(is_busy)
                    .filter(|&tile| object.overlaps(segment.tile_runs.grid.rect(tile))),
            );
        }
        let alike_in_size = held.region.area() * 5 >= state.region.area() || held.weight * 3 >= weight;
        // What slides in, holds and slides out is one state.
        is_shown |= returns && alike_in_size && during.length() - shared < ms(1600) && !shared.is_zero();
        if near.encloses(held.region)
            && shared * 5 < during.length()
            && held.during.end < during.end
            && during.length() > ms(1600)
        {
            // The same spinner, caught in a stutter.
            (held.kind, held.during, held.region, is_shown) = (Kind::Moving, during, state.region, true);
        }
    }
    // A shake and a loading bar are shifts too, but they return or are small.
    let may_be_a_shift = match returns {
        true => state.region.area() * 4 >= segment.tile_runs.grid.size.area(),
        false => gradual || state.region.width.min(state.region.height) >= 4 * segment.tile_runs.grid.side(),
    };
    if !is_shown && covered * 2 < during.length() && !(may_be_a_shift && frames.is_scrolling(&state)) {
        states.push(state);
    }
}
