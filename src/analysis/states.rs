//! From pieces and movements to the states that a reply lists.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::bursts::REACH;
use super::grid::{CELLS, Tile};
use super::held::{self, Piece};
use super::look::{Look, VISIBLE};
use super::moving::{self, Movement};
use super::shift::{self, Gray};
use super::study::{Era, Study};
use super::{captions, control};
use crate::model::{Interval, Moment, Pixels, Rect, TextSpan, ms};

/// Pixels are compared for this many states at most. The rest are listed as the tiles found them.
const COMPARED: usize = 16;

/// The frames of the span, for the questions that tiles cannot answer.
pub trait Film {
    /// What was on screen at `at`, if that frame is still kept.
    fn pixels(&self, at: Moment) -> Option<Arc<Pixels>>;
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
    pub(super) weight: u64,
    /// The tiles that are its own. The region also takes in the object that they are part of.
    pub(super) tiles: Vec<Tile>,
}

impl State {
    pub(super) fn new(era: &Era, kind: Kind, during: Interval, whole: Interval, tiles: Vec<Tile>, weight: u64) -> Self {
        let region = era.tracks.grid.bounds(tiles.iter().copied());
        Self { kind, during, whole, region, text: Vec::new(), began_earlier: false, is_repeat: false, weight, tiles }
    }

    /// States with the greater rank get the images.
    pub fn rank(&self) -> impl Ord + use<> {
        let fresh = !self.is_repeat && !self.began_earlier;
        let seen_for = self.during.length().clamp(ms(100), ms(1000)).as_millis() as u64;
        (fresh, self.kind != Kind::Emptied, !self.text.is_empty(), self.kind == Kind::Held, self.weight * seen_for)
    }

    fn absorb(&mut self, other: Self) {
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
            let mut frames = Frames { era, film, grays: HashMap::new(), budget: COMPARED };
            let mut states = held_states(era, &mut frames);
            for movement in moving::passing(era) {
                add_movement(era, &mut frames, &mut states, movement);
            }
            states.retain(|state| !is_scrollbar(era, state));
            let mut states = merge_simultaneous(era, states);
            captions::add(era, &mut states, texts);
            states.sort_by_key(|state| state.during.start);
            for index in 0..states.len() {
                let (earlier, rest) = states.split_at_mut(index);
                let state = &mut rest[0];
                state.region = outline(era, state);
                state.is_repeat = earlier.iter().rev().take(32).any(|other| looks_the_same(era, state, other));
            }
            states.extend(last_screen(era));
            all.append(&mut states);
        }
        all
    }
}

/// Whether it lies wholly in the strip along the right edge, where a scrollbar follows every change of length.
fn is_scrollbar(era: &Era, state: &State) -> bool {
    let grid = era.tracks.grid;
    let changed = |&tile: &Tile| {
        let (look, now) = (era.tracks.look_at(tile, state.whole.middle()), era.tracks.last_look(tile));
        let cells = (0..CELLS * CELLS).filter(move |&cell| look.cell_distance(now, cell) > VISIBLE);
        cells.map(move |cell| grid.cell_rect(tile, cell).x)
    };
    let edge = grid.size.bounds().width - grid.side();
    state.region.x >= edge - grid.side() && state.tiles.iter().flat_map(changed).all(|x| x >= edge)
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
        state.began_earlier = piece.began_earlier;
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
        let references: Vec<Moment> = neighbours.map(|other| other.whole.middle()).take(3).collect();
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

/// Whether only a caret tells the piece from what is there now, or from what was there before.
fn is_caret(era: &Era, piece: &Piece) -> bool {
    let (grid, members) = (era.tracks.grid, piece.members.iter());
    let bounds = grid.bounds(piece.tiles());
    control::is_caret(grid, bounds, members.clone().map(|held| (held.tile, held.look, era.tracks.last_look(held.tile))))
        || control::is_caret(grid, bounds, members.map(|held| (held.tile, held.look, held.from.unwrap_or(held.look))))
}

/// Whether the piece is only the screen from the mark again, between two other things. Content that left and came
/// back is new, though.
fn is_as_at_the_mark(era: &Era, piece: &Piece) -> bool {
    let same = piece.share(|held| !held.look.differs(era.tracks.look_at(held.tile, era.span.start)));
    let had_left = piece.share(|held| held.from.is_some_and(|from| !from.differs(era.tracks.last_look(held.tile))))
        > 0.8
        || piece.share(|held| held.from.is_some_and(Look::is_flat)) > 0.95;
    !era.is_fresh() && same > 0.8 && !(had_left && piece.share(|held| held.look.is_detailed()) > 0.0)
}

/// Whether all that is new in the piece has the colour of its surroundings.
fn is_emptied(era: &Era, piece: &Piece) -> bool {
    let mut levels = piece.members.iter().flat_map(|held| {
        let other = held.from.unwrap_or(era.tracks.last_look(held.tile));
        let new = (0..CELLS * CELLS).filter(move |&cell| held.look.luma[cell].abs_diff(other.luma[cell]) > 2 * VISIBLE);
        new.map(|cell| held.look.luma[cell])
    });
    let Some(level) = levels.next() else { return false };
    let is_level = |other: u8| other.abs_diff(level) <= 2 * VISIBLE;
    if !levels.all(is_level) {
        return false;
    }
    let plain = piece.members.iter().map(|held| held.look).find(|look| look.is_flat());
    let around = era.tracks.grid.widen(piece.tiles(), 1).into_iter();
    let looks: Vec<&Look> = around.map(|tile| era.tracks.look_at(tile, piece.whole.middle())).collect();
    let blends =
        |look: &&&Look| look.is_flat() && is_level(look.luma[0]) && plain.is_none_or(|plain| !plain.differs(look));
    let ring = looks.len() - piece.members.len();
    let inside = piece.members.iter().filter(|held| blends(&&held.look)).count();
    // A colour that fills the whole screen is a flash unless the page had it as its background.
    let was_background = piece.share(|held| held.from.is_none_or(|from| from.luma.into_iter().any(is_level))) > 0.5;
    if ring == 0 { was_background } else { (looks.iter().filter(blends).count() - inside) * 2 >= ring }
}

/// An empty place matters as a flicker, or if it is large and lasts. Otherwise it lies between two contents.
fn is_notable_absence(era: &Era, piece: &Piece) -> bool {
    let large = era.tracks.grid.bounds(piece.tiles()).area() * 10 >= era.tracks.grid.size.area();
    let had_content = piece.share(|held| held.from.is_some()) > 0.5;
    piece.share(|held| held.returns()) > 0.9 || (large && had_content && piece.during.length() >= era.pace.pause)
}

/// Whether `state` is a part of `whole` that shows again after something else covered it.
fn is_uncovered_part(era: &Era, state: &State, whole: &State) -> bool {
    let same = |&&tile: &&Tile| {
        !era.tracks.look_at(tile, state.whole.middle()).differs(era.tracks.look_at(tile, whole.whole.middle()))
    };
    whole.during.contains(state.during.middle())
        && whole.region.grown(era.tracks.grid.side()).encloses(state.region)
        && state.tiles.iter().filter(same).count() * 5 >= state.tiles.len() * 4
}

/// Whether the piece is one even mix of what was there before or after and a reference: a stop in a fade.
fn is_blend(era: &Era, piece: &Piece, references: &[Moment]) -> bool {
    let is_mix = |one: Moment, other: Moment| {
        let triples = || {
            piece.members.iter().flat_map(move |held| {
                let ends =
                    era.tracks.look_at(held.tile, one).levels().zip(era.tracks.look_at(held.tile, other).levels());
                ends.zip(held.look.levels())
                    .map(|((a, b), own)| (f32::from(b) - f32::from(a), f32::from(own) - f32::from(a)))
            })
        };
        let (along, length) = triples().fold((0.0, 1.0), |sum, (way, own)| (sum.0 + way * own, sum.1 + way * way));
        let share: f32 = along / length;
        (0.0..1.0).contains(&share) && triples().all(|(way, own)| (own - share * way).abs() <= f32::from(VISIBLE) * 1.5)
    };
    // A list that is dimmed while it loads is a mix too, but it is not passed through.
    let in_passing = piece.eased || piece.during.length() < era.pace.pause;
    let pairs = references
        .iter()
        .enumerate()
        .flat_map(|(index, &one)| references[..index].iter().map(move |&other| (one, other)));
    in_passing && pairs.into_iter().any(|(one, other)| is_mix(one, other))
}

/// Whether the piece is a faint trace beside a much stronger state, such as its shadow settling.
fn is_sliver(era: &Era, piece: &Piece, stronger: &[State]) -> bool {
    let bounds = era.tracks.grid.bounds(piece.tiles());
    piece.share(|held| held.from.is_some_and(|from| from.distance(held.look) <= 3 * VISIBLE)) == 1.0
        && stronger.iter().any(|state| {
            state.weight > 10 * piece.weight()
                && state.during.meets(piece.during, era.pace.pause * 2)
                && state.region.grown(era.tracks.grid.side() * REACH as i32).overlaps(bounds)
        })
}

fn add_movement(era: &Era, frames: &mut Frames, states: &mut Vec<State>, movement: Movement) {
    let Movement { tiles, during, peak_at, weight, returns, gradual } = movement;
    let state = State::new(era, Kind::Moving, during, Interval::new(peak_at, peak_at), tiles, weight);
    let near = state.region.grown(era.tracks.grid.side() * REACH as i32);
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

/// States that came and went together are one, if they are close or many.
fn merge_simultaneous(era: &Era, mut states: Vec<State>) -> Vec<State> {
    let together = |a: &State, b: &State| {
        let slack = (a.during.length().min(b.during.length()) / 4).min(era.pace.pause);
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
            together(state, other) && (many || state.region.grown(6 * era.tracks.grid.side()).overlaps(other.region))
        };
        while let Some(index) = states.iter().position(|other| joins(&state, other)) {
            let other = states.remove(index);
            if other.kind != Kind::Moving {
                state.whole =
                    Interval::new(state.whole.start.max(other.whole.start), state.whole.end.min(other.whole.end));
            }
            state.absorb(other);
        }
        merged.push(state);
    }
    merged
}

/// The box of the whole object that a state's tiles belong to, exact to a cell.
fn outline(era: &Era, state: &State) -> Rect {
    let (grid, tracks, at) = (era.tracks.grid, &era.tracks, state.whole.middle());
    let is_still = |tile: Tile| {
        era.time_of(tile, tracks.index_at(tile, at)).shared(state.during) * 4 >= state.during.length() * 3
            && !tracks.runs(tile)[tracks.index_at(tile, at)].fleeting
    };
    if state.kind != Kind::Held {
        return state.region;
    }
    let others = |tile: Tile| [tracks.look_at(tile, era.span.start), tracks.last_look(tile)];
    let mut taken = vec![false; grid.len()];
    state.tiles.iter().for_each(|&tile| taken[tile] = true);
    let object = grid.flood(state.tiles.clone(), 1, |tile| {
        let is_new = || others(tile).iter().all(|other| other.differs(tracks.look_at(tile, at)));
        !taken[tile] && is_still(tile) && is_new() && !std::mem::replace(&mut taken[tile], true)
    });
    // An error in a dialog over a backdrop is not the whole screen.
    let too_wide = grid.bounds(object.iter().copied()).area() * 4 > grid.size.area();
    let tiles = if too_wide { &state.tiles } else { &object };
    let cells = tiles.iter().flat_map(|&tile| {
        let (look, others) = (tracks.look_at(tile, at), others(tile));
        // Brightness is known more finely than colour, so it decides wherever it differs.
        let brightens =
            move |cell: usize| others.iter().any(|other| look.luma[cell].abs_diff(other.luma[cell]) > VISIBLE);
        let by_color = !(0..CELLS * CELLS).any(brightens);
        let is_new = move |&cell: &usize| {
            brightens(cell) || by_color && others.iter().any(|other| look.cell_distance(other, cell) > VISIBLE)
        };
        (0..CELLS * CELLS).filter(is_new).map(move |cell| grid.cell_rect(tile, cell))
    });
    cells.reduce(Rect::union).map_or(state.region, |cells| cells.intersection(grid.size.bounds()))
}

fn looks_the_same(era: &Era, state: &State, other: &State) -> bool {
    let look = |tile: Tile, of: &State| era.tracks.look_at(tile, of.whole.middle());
    let is_same = |&tile: &Tile| !look(tile, state).differs(look(tile, other));
    state.kind == Kind::Held
        && other.kind == Kind::Held
        && state.text == other.text
        && other.during.end <= state.during.start
        && state.tiles.iter().chain(&other.tiles).all(is_same)
}

/// Frames in grey, each converted once.
struct Frames<'a> {
    era: &'a Era,
    film: &'a dyn Film,
    grays: HashMap<Moment, Option<Rc<Gray>>>,
    budget: usize,
}

impl Frames<'_> {
    fn gray(&mut self, at: Moment) -> Option<Rc<Gray>> {
        if self.grays.len() > 8 {
            self.grays.clear();
        }
        let pixels = || self.film.pixels(at).filter(|pixels| pixels.size() == self.era.tracks.grid.size);
        self.grays.entry(at).or_insert_with(|| pixels().map(|pixels| Rc::new(Gray::of(&pixels)))).clone()
    }

    /// Those of `tiles` that are not, at `at`, moved content of the frame at `other`.
    fn unexplained(&mut self, tiles: &[Tile], at: Moment, other: Moment) -> Vec<Tile> {
        let (grid, tracks) = (self.era.tracks.grid, &self.era.tracks);
        let detailed: Vec<Tile> =
            tiles.iter().copied().filter(|&tile| tracks.look_at(tile, at).is_detailed()).collect();
        // Something can only have moved here if detail went missing somewhere.
        let vacated = (0..grid.len()).filter(|&tile| {
            let then = tracks.look_at(tile, other);
            then.is_detailed()
                && (then.differs(tracks.look_at(tile, at)) || tracks.runs(tile)[tracks.index_at(tile, at)].fleeting)
        });
        if detailed.is_empty() || vacated.count() * 4 < detailed.len() {
            return tiles.to_vec();
        }
        match self.gray(at).zip(self.gray(other)) {
            Some((frame, other)) => shift::unexplained(grid, &frame, &other, tiles, &detailed),
            None => tiles.to_vec(),
        }
    }

    /// Takes from a state what the references show elsewhere. False if nothing of its own is left.
    fn strip_moved(&mut self, state: &mut State, references: &[Moment]) -> bool {
        let Some(budget) = self.budget.checked_sub(1) else { return true };
        self.budget = budget;
        let (tracks, at) = (&self.era.tracks, state.whole.middle());
        let mut own = state.tiles.clone();
        for (index, &reference) in references.iter().enumerate() {
            let same = |&earlier: &Moment| {
                (0..tracks.grid.len())
                    .all(|tile| !tracks.look_at(tile, earlier).differs(tracks.look_at(tile, reference)))
            };
            if !references[..index].iter().any(same) {
                own = self.unexplained(&own, at, reference);
            }
        }
        // A stop in a long scroll shows rows that neither end does, but its two neighbours between them do.
        if !own.is_empty() && state.region.area() * 8 >= tracks.grid.size.area() {
            let ahead = self.unexplained(&state.tiles, at, state.during.start - ms(1));
            let rest = self.unexplained(&ahead, at, state.during.end + ms(1));
            if ahead.len() * 5 < state.tiles.len() * 4 && rest.len() < ahead.len().max(1) {
                own.retain(|tile| rest.contains(tile));
            }
        }
        if own.len() == state.tiles.len() {
            return true;
        }
        let is_left = own.iter().any(|&tile| tracks.look_at(tile, at).is_detailed());
        state.weight = state.weight * own.len() as u64 / state.tiles.len() as u64;
        state.region = tracks.grid.bounds(own.iter().copied());
        state.tiles = own;
        is_left
    }

    /// Whether most of a movement, from one moment to the next, is one shift.
    fn is_scrolling(&mut self, state: &State) -> bool {
        let length = state.during.length();
        let era = self.era;
        let is_stepped =
            |at: Moment| !state.tiles.iter().any(|&tile| era.animates(tile, Interval::new(at - ms(1), at)));
        let is_shift = |fifths: u32| {
            let at = state.during.start + length * fifths / 5;
            let tracks = &self.era.tracks;
            let last_step = state.tiles.iter().map(|&tile| tracks.runs(tile)[tracks.index_at(tile, at)].start).max();
            let before = last_step.filter(|_| is_stepped(at)).unwrap_or(at) - self.era.pace.fleeting;
            self.unexplained(&state.tiles, at, before).len() * 2 < state.tiles.len()
        };
        [2, 3, 1].into_iter().any(is_shift)
    }
}
