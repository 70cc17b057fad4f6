//! From pieces and movements to the states that a reply lists.

use std::cmp::Reverse;
use std::sync::Arc;

use super::bursts::REACH;
use super::captions;
use super::fragments::{
    is_as_at_the_mark, is_blend, is_caret, is_emptied, is_notable_absence, is_scrollbar, is_sliver, is_uncovered_part,
};
use super::frames::Frames;
use super::grid::Tile;
use super::held::{self, is_icon};
use super::moving::{self, Movement};
use super::objects::{looks_the_same, merge_latecomers, merge_simultaneous, outline};
use super::study::{Era, Study};
use crate::model::{Interval, Moment, Pixels, Rect, TextSpan, ms};

/// The frames of the span, for the questions that tiles cannot answer.
pub trait Film {
    /// What was on screen at `at`, if that frame is still kept.
    fn pixels(&self, at: Moment) -> Option<Arc<Pixels>>;
}

/// For states that get no images, so that no pixels need be compared.
pub struct NoFilm;

impl Film for NoFilm {
    fn pixels(&self, _: Moment) -> Option<Arc<Pixels>> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Held,
    Moving,
    /// Content was missing for a while.
    Emptied,
}

/// Content that came after the mark and is not there now.
#[derive(Clone, Debug)]
pub struct State {
    pub kind: Kind,
    pub during: Interval,
    /// Any frame of this time shows it whole; the middle one is safest.
    pub whole: Interval,
    pub region: Rect,
    /// The lines of text that it brought.
    pub text: Vec<String>,
    /// It was already on its way in at the mark, so the action did not cause it.
    pub began_earlier: bool,
    /// It looks just like a state before it in the same list.
    pub is_repeat: bool,
    amid_motion: bool,
    pub(super) weight: u64,
    /// The tiles that are its own. The region also takes in the object that they are part of.
    pub(super) tiles: Vec<Tile>,
}

impl State {
    pub(super) fn new(era: &Era, kind: Kind, during: Interval, whole: Interval, tiles: Vec<Tile>, weight: u64) -> Self {
        let region = era.tracks.grid.bounds(tiles.iter().copied());
        Self {
            kind,
            during,
            whole,
            region,
            text: Vec::new(),
            began_earlier: false,
            is_repeat: false,
            amid_motion: false,
            weight,
            tiles,
        }
    }

    /// States with the greater rank get the images.
    pub fn rank(&self) -> impl Ord + use<> {
        let fresh = !self.is_repeat && !self.began_earlier;
        let seen_for = self.during.length().clamp(ms(100), ms(1000)).as_millis() as u64;
        (fresh, self.kind != Kind::Emptied, !self.text.is_empty(), self.kind == Kind::Held, self.weight * seen_for)
    }

    pub(super) fn absorb(&mut self, other: Self) {
        if other.kind != Kind::Moving {
            self.whole = Interval::new(self.whole.start.max(other.whole.start), self.whole.end.min(other.whole.end));
        }
        self.region = self.region.union(other.region);
        self.weight += other.weight;
        self.tiles.extend(other.tiles);
    }
}

impl Study {
    /// The passing states, in order of time. `texts` are the lines that came in the span.
    pub fn states(&self, film: &dyn Film, texts: &[TextSpan]) -> Vec<State> {
        let mut all = Vec::new();
        for era in &self.eras {
            let mut frames = Frames::new(era, film);
            let mut states = held_states(era, &mut frames);
            for movement in moving::passing(era) {
                add_movement(era, &mut frames, &mut states, movement);
            }
            states.retain(|state| !is_scrollbar(era, state));
            let mut states = merge_simultaneous(era, states);
            states.iter_mut().for_each(|state| state.region = outline(era, state));
            let mut states = merge_latecomers(era, states);
            captions::add(era, &mut states, texts);
            states.sort_by_key(|state| state.during.start);
            for index in 0..states.len() {
                let is_same = |other: &State| looks_the_same(era, &states[index], other);
                states[index].is_repeat = states[..index].iter().rev().take(32).any(is_same);
            }
            states.extend(last_screen(era));
            all.append(&mut states);
        }
        all
    }
}

/// The screen just before a change of size is gone as a whole.
fn last_screen(era: &Era) -> Option<State> {
    let ended = era.tracks.ended?;
    let changes = era.activities.iter().map(|activity| activity.during.end);
    let since = changes.chain(era.is_fresh().then_some(era.tracks.began)).max()?;
    let (during, tiles) = (Interval::new(since, ended), (0..era.tracks.grid.len()).collect());
    (during.length() >= era.pace.pause).then(|| State::new(era, Kind::Held, during, during, tiles, 1))
}

fn held_states(era: &Era, frames: &mut Frames) -> Vec<State> {
    let mut pieces = held::passing(era);
    // The longest first, so that each piece is weighed against those that it may be a fragment of.
    pieces.sort_by_key(|piece| Reverse((piece.during.length().as_millis() / 50, piece.weight())));
    let mut states: Vec<State> = Vec::new();
    let mut uncovered = Vec::new();
    for piece in pieces {
        let kind = if is_emptied(era, &piece) { Kind::Emptied } else { Kind::Held };
        let mut state = State::new(era, kind, piece.during, piece.whole, piece.tiles(), piece.weight());
        (state.began_earlier, state.amid_motion) = (piece.began_earlier, piece.amid_motion);
        if is_caret(era, &piece)
            || is_as_at_the_mark(era, &piece)
            || (kind == Kind::Emptied && !is_notable_absence(era, &piece))
        {
            continue;
        }
        if states.iter().any(|stronger| is_uncovered_part(era, &state, stronger)) {
            uncovered.push(state);
            continue;
        }
        let neighbours = states.iter().filter(|other| other.during.meets(state.during, ms(1000)));
        let references: Vec<Moment> =
            neighbours.map(|other| other.whole.middle()).filter(|&at| !state.during.contains(at)).take(3).collect();
        let references = [&references[..], &[era.span.start, era.span.end]].concat();
        if is_blend(era, &piece, &references) || is_sliver(era, &piece, &states) {
            continue;
        }
        if frames.strip_moved(&mut state, &references) {
            states.push(state);
        }
    }
    end_replaced_states(era, &mut states, &uncovered);
    states
}

/// A toast whose text is replaced ends there, though its box stays. A dialog that an error covered for a while
/// does not.
fn end_replaced_states(era: &Era, states: &mut [State], uncovered: &[State]) {
    for index in 0..states.len() {
        let state = &states[index];
        let (at, area) = (state.whole.middle(), state.region);
        let replaces = |other: &&State| {
            let restored = uncovered
                .iter()
                .any(|part| part.during.start >= other.during.end && part.region.overlaps(other.region));
            let had_detail = |&tile: &Tile| era.tracks.look_at(tile, at).is_detailed() && state.tiles.contains(&tile);
            other.during.start > at && area.overlaps(other.region) && !restored && other.tiles.iter().any(had_detail)
        };
        if let Some(end) = states.iter().filter(replaces).map(|other| other.during.start).min() {
            states[index].during.end = states[index].during.end.min(end);
        }
    }
}

fn add_movement(era: &Era, frames: &mut Frames, states: &mut Vec<State>, movement: Movement) {
    let Movement { tiles, during, peak_at, weight, returns, gradual } = movement;
    let state = State::new(era, Kind::Moving, during, Interval::new(peak_at, peak_at), tiles, weight);
    let near = state.region.grown(era.tracks.grid.side() * REACH as i32);
    // The track that a spinner runs on holds still in places, but it is the spinner.
    states.retain(|held| {
        let turns = |&tile: &Tile| era.steps(tile, during) >= 3 || era.animates(tile, during);
        let is_part = near.encloses(held.region) && held.during.meets(during, ms(1)) && held.tiles.iter().any(turns);
        !(held.amid_motion && is_icon(era, state.region) && is_part)
    });
    let mut covered = ms(0);
    let mut is_shown = false;
    for held in states.iter_mut().filter(|held| held.region.overlaps(near) && held.during.meets(during, ms(1))) {
        let shared = held.during.shared(during);
        covered += shared;
        if shared * 2 >= held.during.length() && held.kind == Kind::Held {
            // A bar that fills beside its label belongs in the label's picture.
            let around = Interval::new(held.whole.middle(), held.whole.middle());
            let is_busy = |&tile: &Tile| !era.bursts.meeting(tile, around, era.pace.fleeting * 3).is_empty();
            let object = held.region.grown(8 * era.tracks.grid.side());
            held.tiles.extend(
                state.tiles.iter().copied().filter(is_busy).filter(|&tile| object.overlaps(era.tracks.grid.rect(tile))),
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
        true => state.region.area() * 4 >= era.tracks.grid.size.area(),
        false => gradual || state.region.width.min(state.region.height) >= 4 * era.tracks.grid.side(),
    };
    if !is_shown && covered * 2 < during.length() && !(may_be_a_shift && frames.is_scrolling(&state)) {
        states.push(state);
    }
}
