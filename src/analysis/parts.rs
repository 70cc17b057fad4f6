//! Whether a candidate is a part of a state that is known already: its icon, its bar, its backdrop, or itself in another place.

use std::time::Duration;

use super::candidate::{Candidate, Origin};
use super::clue::Clue;
use super::held::is_icon;
use super::novelty::Novelty;
use super::params::{BESIDE, MAX_NEIGHBOURS, OWN_MESSAGE, SAME_THING_WITHIN, STALL, TOGETHER};
use super::segment::SizeSegment;
use super::state::{Kind, State};
use crate::model::{Interval, Rect};

/// How a candidate belongs to a state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// It came and went with it, so the picture takes it in.
    Companion,
    /// It changed or moved within it.
    Inner,
    /// It is the way in, or the way out.
    Transition,
    /// It is the next step of the same small thing.
    Sequel,
}

/// `others` are all the candidates.
pub fn find(
    segment: &SizeSegment,
    states: &[State],
    candidate: &Candidate,
    novelty: &Novelty,
    others: &[Candidate],
    has_text: bool,
) -> Option<(usize, Part)> {
    let own = &candidate.state;
    let recent = || states.iter().enumerate().rev().filter(|(_, state)| state.during.meets(own.during, TOGETHER));
    let keeps_time = |state: &State| state.during.keeps_time_with(own.during, TOGETHER);
    let is_near = |state: &State, margin: i32| state.swept.grown(margin).overlaps(own.region);
    let is_in_picture = |state: &State| own.kind == Kind::Moving || own.during.contains(state.whole.middle());

    if candidate.origin == Origin::Face {
        let is_it = |state: &State| is_near(state, 0) && state.during.shared(own.during) * 2 >= own.during.length();
        if let Some((index, _)) = recent().find(|(_, state)| is_it(state)) {
            return Some((index, Part::Inner));
        }
    }

    // A box whose icon went on moving came to rest later than its words.
    let is_its_box = |state: &State| {
        let is_within = state.during.shared(own.during) * 4 >= own.during.length() * 3
            && own.during.length() * 3 >= state.during.length();
        // The pixels of a page that is being left outlast its text.
        let came_with_it = state.during.start.distance(own.during.start) <= segment.pace.fleeting
            && own.during.end - state.during.end <= STALL;
        own.kind == Kind::Held
            && own.text.is_empty()
            && !state.text.is_empty()
            && (is_within || came_with_it)
            && is_near(state, 0)
    };
    let is_companion = |state: &State| {
        let is_series = |state: &State| matches!(state.kind, Kind::Series(_));
        is_in_picture(state)
            && (keeps_time(state) && (!is_series(state) || !is_series(own) && is_near(state, BESIDE))
                || is_its_box(state))
    };
    if let Some((index, _)) = recent().find(|(_, state)| is_companion(state)) {
        return Some((index, Part::Companion));
    }

    let around = || recent().filter(|(_, state)| is_near(state, BESIDE / 2) && state.kind != Kind::Emptied);
    let shared =
        |state: &State| Interval::new(state.during.start - TOGETHER, state.during.end + TOGETHER).shared(own.during);
    let covered: Duration = around().map(|(_, state)| shared(state)).sum();
    let host = around().max_by_key(|(_, state)| shared(state));
    let is_covered = covered * 4 >= own.during.length() * 3;
    let is_detail = match own.kind {
        // The title of a box whose messages took turns.
        _ if candidate.origin == Origin::Words => {
            let is_inside =
                |state: &State| state.region.encloses(own.region) && own.during.contains(state.whole.middle());
            let covered: Duration =
                around().filter(|(_, state)| is_inside(state)).map(|(_, state)| state.during.shared(own.during)).sum();
            covered * 4 >= own.during.length() * 3
        }
        Kind::Held if host.is_some_and(|(_, host)| is_its_box(host)) => true,
        // With a text history, a message of its own would have had words.
        Kind::Held => {
            (has_text
                || !is_a_message(segment, own, novelty, others)
                || novelty.longest < OWN_MESSAGE && !candidate.score.has(Clue::Rewritten))
                && host.is_some_and(|(_, host)| {
                    host.during.shared(own.during) * 2 >= own.during.length()
                        || host.during.start.distance(own.during.start) <= segment.pace.fleeting
                        || is_covered && novelty.shapes.is_empty()
                })
        }
        _ => {
            covered * 2 >= own.during.length()
                && host.is_some_and(|(_, host)| !host.during.shared(own.during).is_zero())
        }
    };
    if let Some((index, _)) = host.filter(|_| is_detail) {
        return Some((index, Part::Inner));
    }

    let is_on_the_way = candidate.origin == Origin::Widget && own.during.length() < segment.pace.pause / 2 || candidate.score.has(Clue::Gradual) && own.during.length() <= SAME_THING_WITHIN
        || own.during.length() < segment.pace.pause / 2 && candidate.is_eased()
        // The plain middle of a box seems to stand still while the box slides away.
        || own.during.length() < STALL && candidate.is_eased() && novelty.shapes.len() <= 1;
    if let Some((index, _)) = host.filter(|_| is_on_the_way) {
        return Some((index, Part::Transition));
    }

    let is_sequel = |state: &State| {
        let place = state.region.union(own.region);
        state.text.is_empty()
            && own.text.is_empty()
            && state.region.overlaps(own.region)
            && is_icon(segment, place)
            && place.width <= place.height * 2
    };
    recent().find(|(_, state)| is_sequel(state)).map(|(index, _)| (index, Part::Sequel))
}

/// Whether it is a state's message with other words, or another number.
pub fn rewrites(
    segment: &SizeSegment,
    states: &[State],
    candidate: &Candidate,
    novelty: &Novelty,
    others: &[Candidate],
) -> bool {
    let own = &candidate.state;
    let holds_it = |state: &State| {
        state.kind == Kind::Held
            && state.region.encloses(own.region.grown(-BESIDE / 4))
            && state.during.end.distance(own.during.end) <= TOGETHER
    };
    own.kind == Kind::Held
        && own.during.length() >= segment.pace.pause
        && states.iter().rev().take(MAX_NEIGHBOURS).any(holds_it)
        && is_a_message(segment, own, novelty, others)
}

/// Whether it has enough of its own to be read as a line of text. One digit is enough, if it is the only change there.
fn is_a_message(segment: &SizeSegment, own: &State, novelty: &Novelty, others: &[Candidate]) -> bool {
    let grid = segment.tile_runs.grid;
    let place: Rect = grid.bounds(novelty.shapes.iter().copied());
    let is_sibling = |other: &&Candidate| {
        other.origin != Origin::Words
            && other.state.region.overlaps(place)
            && other.state.during.meets(own.during, TOGETHER)
    };
    let is_cut =
        |&tile: &usize| !segment.animates(tile, Interval::new(own.during.start - segment.pace.pause, own.during.end));
    let is_line = novelty.longest >= OWN_MESSAGE && place.width > place.height * 3 / 2;
    is_line
        || !novelty.shapes.is_empty()
            && novelty.shapes.iter().all(is_cut)
            && others.iter().filter(is_sibling).count() <= 2
}
