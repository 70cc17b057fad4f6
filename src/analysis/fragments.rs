//! Things that stood still and are new, and yet deserve no image of their own.

use super::bursts::REACH;
use super::control;
use super::held::Piece;
use super::segment::SizeSegment;
use super::state::State;
use crate::model::Moment;
use crate::timeline::tiles::{CELLS, Tile, TileFingerprint, VISIBLE};

/// Whether only a caret tells the piece from what is there now, or from what was there before.
pub fn is_caret(segment: &SizeSegment, piece: &Piece) -> bool {
    let (grid, members) = (segment.tile_runs.grid, piece.members.iter());
    let bounds = grid.bounds(piece.tiles());
    control::is_caret(
        grid,
        bounds,
        members.clone().map(|held| (held.tile, held.fingerprint, segment.tile_runs.last_fingerprint(held.tile))),
    ) || control::is_caret(
        grid,
        bounds,
        members.map(|held| (held.tile, held.fingerprint, held.from.unwrap_or(held.fingerprint))),
    )
}

/// Whether the piece is only the screen from the mark again, between two other things. Content that left and came
/// back is new, though.
pub fn is_as_at_the_mark(segment: &SizeSegment, piece: &Piece) -> bool {
    let same =
        piece.share(|held| !held.fingerprint.differs(segment.tile_runs.fingerprint_at(held.tile, segment.span.start)));
    let had_left = piece
        .share(|held| held.from.is_some_and(|from| !from.differs(segment.tile_runs.last_fingerprint(held.tile))))
        > 0.8
        || piece.share(|held| held.from.is_some_and(TileFingerprint::is_flat)) > 0.95;
    !segment.is_fresh() && same > 0.8 && !(had_left && piece.share(|held| held.fingerprint.is_detailed()) > 0.0)
}

/// Whether all that is new in the piece has the colour of its surroundings.
pub fn is_emptied(segment: &SizeSegment, piece: &Piece) -> bool {
    let mut levels = piece.members.iter().flat_map(|held| {
        let other = held.from.unwrap_or(segment.tile_runs.last_fingerprint(held.tile));
        let new = (0..CELLS * CELLS)
            .filter(move |&cell| held.fingerprint.luma[cell].abs_diff(other.luma[cell]) > 2 * VISIBLE);
        new.map(|cell| held.fingerprint.luma[cell])
    });
    let Some(level) = levels.next() else { return false };
    let is_level = |other: u8| other.abs_diff(level) <= 2 * VISIBLE;
    if !levels.all(is_level) {
        return false;
    }
    let plain = piece.members.iter().map(|held| held.fingerprint).find(|fingerprint| fingerprint.is_flat());
    let around = segment.tile_runs.grid.widen(piece.tiles(), 1).into_iter();
    let fingerprints: Vec<&TileFingerprint> =
        around.map(|tile| segment.tile_runs.fingerprint_at(tile, piece.whole.middle())).collect();
    let blends = |fingerprint: &&&TileFingerprint| {
        fingerprint.is_flat() && is_level(fingerprint.luma[0]) && plain.is_none_or(|plain| !plain.differs(fingerprint))
    };
    let ring = fingerprints.len() - piece.members.len();
    let inside = piece.members.iter().filter(|held| blends(&&held.fingerprint)).count();
    // A colour that fills the whole screen is a flash unless the page had it as its background.
    let was_background = piece.share(|held| held.from.is_none_or(|from| from.luma.into_iter().any(is_level))) > 0.5;
    if ring == 0 { was_background } else { (fingerprints.iter().filter(blends).count() - inside) * 2 >= ring }
}

/// An empty place matters as a flicker, or if it is large and lasts. Otherwise it lies between two contents.
pub fn is_notable_absence(segment: &SizeSegment, piece: &Piece) -> bool {
    let large = segment.tile_runs.grid.bounds(piece.tiles()).area() * 10 >= segment.tile_runs.grid.size.area();
    let had_content = piece.share(|held| held.from.is_some()) > 0.5;
    piece.share(|held| held.returns()) > 0.9 || (large && had_content && piece.during.length() >= segment.pace.pause)
}

/// Whether `state` is a part of `whole` that shows again after something else covered it.
pub fn is_uncovered_part(segment: &SizeSegment, state: &State, whole: &State) -> bool {
    let same = |&&tile: &&Tile| {
        !segment
            .tile_runs
            .fingerprint_at(tile, state.whole.middle())
            .differs(segment.tile_runs.fingerprint_at(tile, whole.whole.middle()))
    };
    whole.during.contains(state.during.middle())
        && whole.region.grown(segment.tile_runs.grid.side()).encloses(state.region)
        && state.tiles.iter().filter(same).count() * 5 >= state.tiles.len() * 4
}

/// Whether the piece is one even mix of what was there before or after and a reference: a stop in a fade.
pub fn is_blend(segment: &SizeSegment, piece: &Piece, references: &[Moment]) -> bool {
    let is_mix = |one: Moment, other: Moment| {
        let triples = || {
            piece.members.iter().flat_map(move |held| {
                let ends = segment
                    .tile_runs
                    .fingerprint_at(held.tile, one)
                    .levels()
                    .zip(segment.tile_runs.fingerprint_at(held.tile, other).levels());
                ends.zip(held.fingerprint.levels())
                    .map(|((a, b), own)| (f32::from(b) - f32::from(a), f32::from(own) - f32::from(a)))
            })
        };
        let (along, length) = triples().fold((0.0, 1.0), |sum, (way, own)| (sum.0 + way * own, sum.1 + way * way));
        let share: f32 = along / length;
        (0.0..1.0).contains(&share) && triples().all(|(way, own)| (own - share * way).abs() <= f32::from(VISIBLE) * 1.5)
    };
    // A list that is dimmed while it loads is a mix too, but it is not passed through.
    let in_passing = piece.eased || piece.during.length() < segment.pace.pause;
    let pairs = references
        .iter()
        .enumerate()
        .flat_map(|(index, &one)| references[..index].iter().map(move |&other| (one, other)));
    in_passing && pairs.into_iter().any(|(one, other)| is_mix(one, other))
}

/// Whether the piece is a faint trace beside a much stronger state, such as its shadow settling.
pub fn is_sliver(segment: &SizeSegment, piece: &Piece, stronger: &[State]) -> bool {
    let bounds = segment.tile_runs.grid.bounds(piece.tiles());
    piece.share(|held| held.from.is_some_and(|from| from.distance(held.fingerprint) <= 3 * VISIBLE)) == 1.0
        && stronger.iter().any(|state| {
            state.weight > 10 * piece.weight()
                && state.during.meets(piece.during, segment.pace.pause * 2)
                && state.region.grown(segment.tile_runs.grid.side() * REACH as i32).overlaps(bounds)
        })
}

/// Whether it lies wholly in the strip along the right edge, where a scrollbar follows every change of length.
pub fn is_scrollbar(segment: &SizeSegment, state: &State) -> bool {
    let grid = segment.tile_runs.grid;
    let changed = |&tile: &Tile| {
        let (fingerprint, now) =
            (segment.tile_runs.fingerprint_at(tile, state.whole.middle()), segment.tile_runs.last_fingerprint(tile));
        let cells = (0..CELLS * CELLS).filter(move |&cell| fingerprint.cell_distance(now, cell) > VISIBLE);
        cells.map(move |cell| grid.cell_rect(tile, cell).x)
    };
    let edge = grid.size.bounds().width - grid.side();
    let follows_the_page = segment
        .activities
        .iter()
        .any(|activity| activity.bounds.x < edge - 4 * grid.side() && activity.bounds.area() > state.region.area() / 4);
    follows_the_page && state.region.x >= edge - grid.side() && state.tiles.iter().flat_map(changed).all(|x| x >= edge)
}
