//! Things that stood still and are new, and yet deserve no image of their own.

use super::bursts::REACH;
use super::control;
use super::grid::{CELLS, Tile};
use super::held::Piece;
use super::look::{Look, VISIBLE};
use super::states::State;
use super::study::Era;
use crate::model::Moment;

/// Whether only a caret tells the piece from what is there now, or from what was there before.
pub fn is_caret(era: &Era, piece: &Piece) -> bool {
    let (grid, members) = (era.tracks.grid, piece.members.iter());
    let bounds = grid.bounds(piece.tiles());
    control::is_caret(grid, bounds, members.clone().map(|held| (held.tile, held.look, era.tracks.last_look(held.tile))))
        || control::is_caret(grid, bounds, members.map(|held| (held.tile, held.look, held.from.unwrap_or(held.look))))
}

/// Whether the piece is only the screen from the mark again, between two other things. Content that left and came
/// back is new, though.
pub fn is_as_at_the_mark(era: &Era, piece: &Piece) -> bool {
    let same = piece.share(|held| !held.look.differs(era.tracks.look_at(held.tile, era.span.start)));
    let had_left = piece.share(|held| held.from.is_some_and(|from| !from.differs(era.tracks.last_look(held.tile))))
        > 0.8
        || piece.share(|held| held.from.is_some_and(Look::is_flat)) > 0.95;
    !era.is_fresh() && same > 0.8 && !(had_left && piece.share(|held| held.look.is_detailed()) > 0.0)
}

/// Whether all that is new in the piece has the colour of its surroundings.
pub fn is_emptied(era: &Era, piece: &Piece) -> bool {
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
pub fn is_notable_absence(era: &Era, piece: &Piece) -> bool {
    let large = era.tracks.grid.bounds(piece.tiles()).area() * 10 >= era.tracks.grid.size.area();
    let had_content = piece.share(|held| held.from.is_some()) > 0.5;
    piece.share(|held| held.returns()) > 0.9 || (large && had_content && piece.during.length() >= era.pace.pause)
}

/// Whether `state` is a part of `whole` that shows again after something else covered it.
pub fn is_uncovered_part(era: &Era, state: &State, whole: &State) -> bool {
    let same = |&&tile: &&Tile| {
        !era.tracks.look_at(tile, state.whole.middle()).differs(era.tracks.look_at(tile, whole.whole.middle()))
    };
    whole.during.contains(state.during.middle())
        && whole.region.grown(era.tracks.grid.side()).encloses(state.region)
        && state.tiles.iter().filter(same).count() * 5 >= state.tiles.len() * 4
}

/// Whether the piece is one even mix of what was there before or after and a reference: a stop in a fade.
pub fn is_blend(era: &Era, piece: &Piece, references: &[Moment]) -> bool {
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
pub fn is_sliver(era: &Era, piece: &Piece, stronger: &[State]) -> bool {
    let bounds = era.tracks.grid.bounds(piece.tiles());
    piece.share(|held| held.from.is_some_and(|from| from.distance(held.look) <= 3 * VISIBLE)) == 1.0
        && stronger.iter().any(|state| {
            state.weight > 10 * piece.weight()
                && state.during.meets(piece.during, era.pace.pause * 2)
                && state.region.grown(era.tracks.grid.side() * REACH as i32).overlaps(bounds)
        })
}

/// Whether it lies wholly in the strip along the right edge, where a scrollbar follows every change of length.
pub fn is_scrollbar(era: &Era, state: &State) -> bool {
    let grid = era.tracks.grid;
    let changed = |&tile: &Tile| {
        let (look, now) = (era.tracks.look_at(tile, state.whole.middle()), era.tracks.last_look(tile));
        let cells = (0..CELLS * CELLS).filter(move |&cell| look.cell_distance(now, cell) > VISIBLE);
        cells.map(move |cell| grid.cell_rect(tile, cell).x)
    };
    let edge = grid.size.bounds().width - grid.side();
    state.region.x >= edge - grid.side() && state.tiles.iter().flat_map(changed).all(|x| x >= edge)
}
