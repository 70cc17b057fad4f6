//! Whether runs that stood still together are a piece, or only a step of some motion.

use super::{BUSY_CHANGES, Held, Piece, STALL};
use crate::analysis::bursts::{Activity, REACH};
use crate::analysis::grid::Tile;
use crate::analysis::look::Look;
use crate::analysis::study::Era;
use crate::model::{Interval, Moment, Rect};

/// With fewer detailed tiles than this, a piece amid motion could be a digit of a counter or a part of a spinner.
const SMALL: usize = 5;

/// Decides whether runs that came together are something that stood still. The first member is the most telling.
pub(super) fn judge<'a>(era: &'a Era, mut members: Vec<Held<'a>>) -> Option<Piece<'a>> {
    let (grid, pace, seed) = (era.tracks.grid, era.pace, members[0]);
    let length = seed.during.length();
    let around = grid.widen(members.iter().map(|held| held.tile), REACH);
    let middle = Interval::new(seed.during.start + length / 4, seed.during.end - length / 4);
    let over_ambient = members.iter().filter(|held| held.is_over_ambient()).count() * 2 > members.len();
    let is_blip = length < pace.fleeting;
    let amid_motion = match over_ambient {
        true => {
            // A frozen video may have a spinner on it, so a fair part of the border must go on moving.
            let border = (around.len() - members.len()).min(4 * members.len().isqrt());
            era.tracks.frames_within(seed.during, border / 4) >= 2
                && around.iter().filter(|&&tile| era.tracks.changes_in(tile, middle)).count() * 4 > border
        }
        false => !is_blip && around.iter().any(|&tile| era.animates(tile, middle) || era.steps(tile, seed.during) >= 3),
    };
    if amid_motion || over_ambient {
        let all = members.len();
        members.retain(|held| held.keeps_time_with(&seed, seed.slack(era)));
        if !stands_out(era, &members, all) || (!amid_motion && length < STALL && !came_with_a_jump(era, &members)) {
            return None;
        }
    }

    let during = Interval::new(median(&members, |held| held.during.start), median(&members, |held| held.during.end));
    let near = pace.fleeting * 3;
    let animated = |time: Interval| !amid_motion && around.iter().any(|&tile| era.animates(tile, time));
    let eased_in = animated(Interval::new(during.start - near, during.start));
    let eased_out = animated(Interval::new(during.end, during.end + near));
    let under_way = |held: &&Held| !held.is_over_ambient() && held.arrival(era).start < era.span.start;
    let piece = Piece {
        during,
        whole: fullest(&members),
        is_current: seed.to.is_none(),
        amid_motion,
        eased: eased_in || eased_out,
        began_earlier: members.iter().filter(under_way).count() * 5 > members.len(),
        members,
    };
    let is_a_frame_of_something = match (eased_in, eased_out) {
        // A frame that is mostly empty, on the way to something else, is half painted.
        (false, false) => {
            is_blip && piece.share(|held| held.returns()) < 0.5 && piece.share(|held| held.look.is_flat()) > 0.8
        }
        _ if during.length() < pace.fleeting * 3 / 2 && piece.share(|held| held.returns()) < 1.0 => true,
        _ if is_blip => true,
        (true, true) => during.length() < pace.pause && leads_elsewhere(era, &piece),
        _ => during.length() < pace.pause / 2 && resembles_a_neighbour(&piece),
    };
    (!is_a_frame_of_something && !is_a_step(era, &piece) && !is_part_of_an_icon(era, &piece)).then_some(piece)
}

pub fn is_icon(era: &Era, bounds: Rect) -> bool {
    bounds.width.max(bounds.height) <= 6 * era.tracks.grid.side()
}

/// Whether it is a part of a small animation that rested while the other parts went on.
fn is_part_of_an_icon(era: &Era, piece: &Piece) -> bool {
    piece.amid_motion
        && is_icon(era, era.tracks.grid.bounds(piece.tiles()))
        && piece.share(|held| !held.is_over_ambient() && !held.arrival(era).length().is_zero()) > 0.7
        && (piece.during.length() < era.pace.pause || piece.share(|held| held.returns()) < 1.0)
}

/// Whether it is a small part of something that goes on in steps of about its length, such as a progress bar.
fn is_a_step(era: &Era, piece: &Piece) -> bool {
    let activity = piece.members.iter().find_map(|held| held.entrance?.activity).map(|index| &era.activities[index]);
    let is_usual = |activity: &Activity| {
        activity.steps >= BUSY_CHANGES && piece.during.length() < activity.during.length() / activity.steps * 3
    };
    piece.members.iter().filter(|held| held.detailed).count() < 2 * SMALL && activity.is_some_and(is_usual)
}

/// Amid motion, tiles also hold by chance. `in_step` are those of `all` that came and went together.
fn stands_out(era: &Era, in_step: &[Held], all: usize) -> bool {
    let seed = &in_step[0];
    let is_on_footage = |held: &Held| era.footage.iter().any(|place| place.overlaps(era.tracks.grid.rect(held.tile)));
    if in_step.iter().all(is_on_footage) && !has_a_plain_backing(in_step) {
        return false;
    }
    let detailed = in_step.iter().filter(|held| held.detailed).count();
    if detailed >= SMALL {
        return detailed >= 2 * SMALL || !in_step.iter().all(|held| held.recurs(era));
    }
    if detailed > 0 {
        return match seed.to {
            Some(_) => in_step.iter().all(|held| held.returns() && !held.recurs(era) && held.was_calm(era)),
            None => in_step.iter().all(|held| held.was_calm(era) && !held.recurs(era)) && seed.during.length() >= STALL,
        };
    }
    // A plain block has no detail to show, but it starts and ends as one.
    let exact: Vec<Tile> = in_step.iter().filter(|held| held.during == seed.during).map(|held| held.tile).collect();
    let (bounds, side) = (era.tracks.grid.bounds(exact.iter().copied()), era.tracks.grid.side());
    let solid = exact.len() as u64 * (side * side) as u64 * 5 >= bounds.area() * 4;
    solid
        && exact.len() * 5 >= all * 4
        && exact.len() >= 8
        && bounds.width.min(bounds.height) >= 2 * side
        && seed.during.length() >= era.pace.fleeting * 4
        && in_step.iter().all(|held| !held.look.differs(seed.look))
}

/// Things in a film also stand still, but unlike a toast they are not on a box of exactly one colour.
fn has_a_plain_backing(members: &[Held]) -> bool {
    let plain: Vec<&Held> = members
        .iter()
        .filter(|held| held.look.luma.iter().all(|level| level.abs_diff(held.look.luma[0]) <= 1))
        .collect();
    let Some(typical) = plain.get(plain.len() / 2) else { return false };
    let alike = plain.iter().filter(|held| held.look.distance(typical.look) <= 1).count();
    alike >= SMALL && alike * 4 >= members.len()
}

/// Whether it differs from the motion before it by far more than that motion's own steps.
fn came_with_a_jump(era: &Era, members: &[Held]) -> bool {
    let (mut jump, mut step) = (0u64, 0u64);
    for held in members {
        let Some(before) = held.run.checked_sub(1).map(|index| &era.tracks.runs(held.tile)[index]) else { continue };
        let entry = before.last_look().tone(held.look);
        jump += u64::from(entry);
        step += u64::from(before.motion.as_ref().map_or(entry, |motion| motion.travel / motion.frames));
    }
    // Dropped frames make one long step, so a cover must also be mostly plain.
    let plain = members.iter().filter(|held| held.look.is_flat()).count() * 2 > members.len();
    plain && jump > 4 * step + 400 * members.len() as u64
}

/// Whether the animation around it ends somewhere else than it began. If so, the piece is a stutter on the way.
fn leads_elsewhere(era: &Era, piece: &Piece) -> bool {
    let own: u64 = piece.members.iter().filter_map(|held| held.from.map(|from| u64::from(from.tone(held.look)))).sum();
    let activity = piece.members.iter().find_map(|held| held.entrance?.activity);
    activity.is_some_and(|activity| era.activities[activity].net_change(&era.bursts, &era.tracks) * 2 > own)
}

/// Whether it is nearly what came before or after: the slow first or last step of a transition.
fn resembles_a_neighbour(piece: &Piece) -> bool {
    let total = |pair: for<'a> fn(&Held<'a>) -> Option<(&'a Look, &'a Look)>| {
        piece.members.iter().filter_map(pair).map(|(a, b)| u64::from(a.tone(b))).sum::<u64>()
    };
    let (to_before, to_after) =
        (total(|held| Some((held.from?, held.look))), total(|held| Some((held.look, held.to?))));
    to_before.min(to_after) * 3 < total(|held| held.from.zip(held.to))
}

/// Detailed tiles decide, where there are any: plain ones come early and leave late in a slide.
fn median(members: &[Held], time: impl Fn(&Held) -> Moment) -> Moment {
    let telling = members.iter().filter(|held| held.detailed == members[0].detailed);
    let mut times: Vec<Moment> = telling.map(time).collect();
    times.sort_unstable();
    times[times.len() / 2]
}

/// The stretch of time in which the greatest weight of `members` was in place.
fn fullest(members: &[Held]) -> Interval {
    let edges = |held: &Held| [(held.during.start, i64::from(held.weight)), (held.during.end, -i64::from(held.weight))];
    let mut steps: Vec<(Moment, i64)> = members.iter().flat_map(edges).collect();
    steps.sort_unstable();
    let (mut weight, mut best) = (0, (0, members[0].during));
    for pair in steps.windows(2) {
        weight += pair[0].1;
        if weight > best.0 && pair[0].0 < pair[1].0 {
            best = (weight, Interval::new(pair[0].0, pair[1].0));
        }
    }
    best.1
}
