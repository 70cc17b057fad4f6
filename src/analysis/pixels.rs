//! Candidates from the tiles: pieces that stood still, and movements.

use super::bursts::Cause;
use super::candidate::{Candidate, Origin};
use super::clue::Clue;
use super::control;
use super::held::{self, Piece, is_icon};
use super::moving::{self, Movement};
use super::params::{ALL, FILLS_IN, LARGE_ABSENCE, MOST, NEARLY_ALL, SPINS_FOR, STALL};
use super::score::Score;
use super::segment::SizeSegment;
use super::state::{Kind, State};
use crate::model::{Interval, ms};
use crate::timeline::tiles::{CELLS, TileFingerprint, VISIBLE};

pub fn candidates(segment: &SizeSegment) -> Vec<Candidate> {
    let pieces = held::passing(segment).into_iter().map(|piece| of_piece(segment, &piece));
    pieces.chain(moving::passing(segment).into_iter().map(|movement| of_movement(segment, movement))).collect()
}

fn of_piece(segment: &SizeSegment, piece: &Piece) -> Candidate {
    // What the action brought was gone for a moment, and the screen of the mark showed again.
    let is_relapse = piece.share(|held| {
        held.returns() && !held.fingerprint.differs(segment.tile_runs.fingerprint_at(held.tile, segment.span.start))
    }) > NEARLY_ALL
        && piece.share(|held| held.to.is_some_and(|to| !to.differs(segment.tile_runs.last_fingerprint(held.tile))))
            > NEARLY_ALL
        && piece.share(|held| held.to.is_some_and(TileFingerprint::is_flat)) <= MOST
        && piece.during.length() < STALL;
    let kind = if is_relapse || is_emptied(segment, piece) { Kind::Emptied } else { Kind::Held };
    let state = State {
        began_earlier: piece.began_earlier,
        ..State::new(
            segment,
            kind,
            if kind == Kind::Held { piece.lasting(segment) } else { piece.during },
            piece.whole,
            piece.tiles(),
        )
    };
    let (mut score, returns) = (Score::default(), piece.share(|held| held.returns()));
    score.add(Clue::Returns, returns);
    score.add(Clue::Stutter, piece.is_stutter(segment));
    score.add(Clue::Step, piece.is_step(segment));
    score.add(Clue::Caret, is_caret(segment, piece));
    if kind == Kind::Emptied {
        // An empty place matters as a flicker, or if it is large and lasts. Otherwise it lies between two contents.
        let is_large = state.region.area() * LARGE_ABSENCE >= segment.tile_runs.grid.size.area();
        let had_content = piece.share(|held| held.from.is_some()) > MOST;
        score.add(
            Clue::Absence,
            returns > NEARLY_ALL || is_large && had_content && piece.during.length() >= segment.pace.pause,
        );
    }
    let had_left = piece
        .share(|held| held.from.is_some_and(|from| !from.differs(segment.tile_runs.last_fingerprint(held.tile))))
        > NEARLY_ALL
        || piece.share(|held| held.from.is_some_and(TileFingerprint::is_flat)) >= ALL;
    let times = piece.members.iter().map(|held| held.between(segment)).reduce(Interval::hull).unwrap_or(piece.during);
    Candidate {
        state,
        origin: Origin::Piece {
            between: (times.start - ms(1), times.end),
            came_back: had_left,
            is_eased: piece.eased_in || piece.eased_out || piece.amid_motion,
        },
        score,
    }
}

fn of_movement(segment: &SizeSegment, movement: Movement) -> Candidate {
    let Movement { tiles, during, peak_at, returns, gradual } = movement;
    let gradual = gradual
        && !(is_icon(segment, segment.tile_runs.grid.bounds(tiles.iter().copied())) && during.length() >= SPINS_FOR);
    let mut score = Score::default();
    score.add(Clue::Returns, returns);
    score.add(Clue::Gradual, gradual);
    let is_cosmetic = |&&tile: &&usize| segment.bursts.of(tile).iter().any(|burst| burst.cause == Cause::Cosmetic);
    score.add(Clue::ControlLook, tiles.iter().filter(is_cosmetic).count() as f32 / tiles.len() as f32);
    let state = State::new(segment, Kind::Moving, during, Interval::new(peak_at, peak_at), tiles);
    // An arrow that turns also ends elsewhere than it began, but no content comes as it stops.
    let is_replaced = segment.lasting_between(during.end - segment.pace.fleeting, during.end + segment.pace.pause)
        > state.tiles.len();
    let is_spinner = is_icon(segment, state.region)
        && !gradual
        && during.length() >= if returns || is_replaced { segment.pace.pause } else { FILLS_IN };
    let is_bar = state.region.height <= 2 * segment.tile_runs.grid.side()
        && !is_icon(segment, state.region)
        && during.length() >= FILLS_IN;
    // A toast that slides in passes through the strip along the edge.
    let is_way_in = gradual && !segment.tile_runs.grid.size.bounds().grown(-1).encloses(state.region);
    score.add(Clue::Spins, is_spinner || is_bar && !is_way_in);
    Candidate { state, origin: Origin::Movement { returns }, score }
}

/// Whether only a caret tells the piece from what is there now, or from what was there before.
fn is_caret(segment: &SizeSegment, piece: &Piece) -> bool {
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

/// Whether all that is new in the piece has the colour of its surroundings.
fn is_emptied(segment: &SizeSegment, piece: &Piece) -> bool {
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
