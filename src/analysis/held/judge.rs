//! Whether runs that stood still together are a piece, or only a step of some motion.

use super::piece::{Held, Piece};
use crate::analysis::params::{REACH, SMALL, STALL};
use crate::analysis::segment::SizeSegment;
use crate::model::{Interval, Moment};
use crate::timeline::tiles::Tile;

/// Decides whether runs that came together are something that stood still. The first member is the most telling.
pub(super) fn judge<'a>(segment: &'a SizeSegment, mut members: Vec<Held<'a>>) -> Option<Piece<'a>> {
    let (grid, pace, seed) = (segment.tile_runs.grid, segment.pace, members[0]);
    let length = seed.during.length();
    let over_ambient = members.iter().filter(|held| held.is_over_ambient()).count() * 2 > members.len();
    let all = members.len();
    // Most pieces on a dashboard end here, before their surroundings are looked at.
    if over_ambient {
        let in_step: Vec<Held> =
            members.iter().copied().filter(|held| held.keeps_time_with(&seed, seed.slack(segment))).collect();
        stands_out(segment, &in_step, all).then_some(())?;
    }
    let around = grid.widen(members.iter().map(|held| held.tile), REACH);
    let middle = Interval::new(seed.during.start + length / 4, seed.during.end - length / 4);
    let is_blip = length < pace.fleeting;
    let amid_motion = match over_ambient {
        true => {
            // A frozen video may have a spinner on it, so a fair part of the border must go on moving.
            let border = (around.len() - members.len()).min(4 * members.len().isqrt());
            segment.tile_runs.frames_within(seed.during, border / 4) >= 2
                && around.iter().filter(|&&tile| segment.tile_runs.changes_in(tile, middle)).nth(border / 4).is_some()
        }
        false => {
            !is_blip
                && around.iter().any(|&tile| segment.animates(tile, middle) || segment.steps(tile, seed.during) >= 3)
        }
    };
    if amid_motion || over_ambient {
        members.retain(|held| held.keeps_time_with(&seed, seed.slack(segment)));
        if !over_ambient && !stands_out(segment, &members, all)
            || (!amid_motion && length < STALL && !came_with_a_jump(segment, &members))
        {
            return None;
        }
    }

    let during = Interval::new(median(&members, |held| held.during.start), median(&members, |held| held.during.end));
    let near = pace.fleeting * 3;
    let animated = |time: Interval| !amid_motion && around.iter().any(|&tile| segment.animates(tile, time));
    let under_way = |held: &&Held| !held.is_over_ambient() && held.arrival(segment).start < segment.span.start;
    Some(Piece {
        during,
        whole: fullest(&members.iter().map(|held| (held.during, held.weight)).collect::<Vec<_>>()).unwrap_or(during),
        is_current: seed.to.is_none(),
        amid_motion,
        eased_in: animated(Interval::new(during.start - near, during.start)),
        eased_out: animated(Interval::new(during.end, during.end + near)),
        began_earlier: members.iter().filter(under_way).count() * 5 > members.len(),
        members,
    })
}

/// Amid motion, tiles also hold by chance. `in_step` are those of `all` that came and went together.
fn stands_out(segment: &SizeSegment, in_step: &[Held], all: usize) -> bool {
    let seed = &in_step[0];
    let is_on_video =
        |held: &Held| segment.video_regions.iter().any(|place| place.overlaps(segment.tile_runs.grid.rect(held.tile)));
    if in_step.iter().all(is_on_video) && !has_a_plain_backing(in_step) {
        return false;
    }
    let detailed = in_step.iter().filter(|held| held.detailed).count();
    if detailed >= SMALL {
        return detailed >= 2 * SMALL || !in_step.iter().all(|held| held.recurs(segment));
    }
    if detailed > 0 {
        if in_step.len() == 1 && seed.is_grazed(segment) {
            return false;
        }
        return match seed.to {
            Some(_) => in_step.iter().all(|held| held.returns() && !held.recurs(segment) && held.was_calm(segment)),
            None => {
                in_step.iter().all(|held| held.was_calm(segment) && !held.recurs(segment))
                    && seed.during.length() >= STALL
            }
        };
    }
    // A plain block has no detail to show, but it starts and ends as one.
    let exact: Vec<Tile> = in_step.iter().filter(|held| held.during == seed.during).map(|held| held.tile).collect();
    let (bounds, side) = (segment.tile_runs.grid.bounds(exact.iter().copied()), segment.tile_runs.grid.side());
    let solid = exact.len() as u64 * (side * side) as u64 * 5 >= bounds.area() * 4;
    solid
        && (!seed.is_over_ambient() || came_with_a_jump(segment, in_step))
        && exact.len() * 5 >= all * 4
        && exact.len() >= 8
        && bounds.width.min(bounds.height) >= 2 * side
        && seed.during.length() >= segment.pace.fleeting * 4
        && in_step.iter().all(|held| !held.fingerprint.differs(seed.fingerprint))
}

/// Things in a film also stand still, but unlike a toast they are not on a box of exactly one colour.
fn has_a_plain_backing(members: &[Held]) -> bool {
    let plain: Vec<&Held> = members
        .iter()
        .filter(|held| held.fingerprint.luma.iter().all(|level| level.abs_diff(held.fingerprint.luma[0]) <= 1))
        .collect();
    let Some(typical) = plain.get(plain.len() / 2) else { return false };
    let alike = plain.iter().filter(|held| held.fingerprint.distance(typical.fingerprint) <= 1).count();
    alike >= SMALL && alike * 4 >= members.len()
}

/// Whether it differs from the motion before it by far more than that motion's own steps.
fn came_with_a_jump(segment: &SizeSegment, members: &[Held]) -> bool {
    let (mut jump, mut step) = (0u64, 0u64);
    for held in members {
        let Some(before) = held.run.checked_sub(1).map(|index| &segment.tile_runs.runs(held.tile)[index]) else {
            continue;
        };
        let entry = before.last_fingerprint().tone(held.fingerprint);
        jump += u64::from(entry);
        step += u64::from(before.motion.as_ref().map_or(entry, |motion| motion.travel / motion.frames));
    }
    // Dropped frames make one long step, so a cover must also be mostly plain.
    let plain = members.iter().filter(|held| held.fingerprint.is_flat()).count() * 2 > members.len();
    plain && jump > 4 * step + 400 * members.len() as u64
}

/// Detailed tiles decide, where there are any: plain ones come early and leave late in a slide.
fn median(members: &[Held], time: impl Fn(&Held) -> Moment) -> Moment {
    let telling = members.iter().filter(|held| held.detailed == members[0].detailed);
    let mut times: Vec<Moment> = telling.map(time).collect();
    times.sort_unstable();
    times[times.len() / 2]
}

/// The stretch of time that has the greatest weight of `times`.
pub fn fullest(times: &[(Interval, u32)]) -> Option<Interval> {
    let edges =
        |&(during, weight): &(Interval, u32)| [(during.start, i64::from(weight)), (during.end, -i64::from(weight))];
    let mut steps: Vec<(Moment, i64)> = times.iter().flat_map(edges).collect();
    steps.sort_unstable();
    let (mut weight, mut best) = (0, (0, times.first()?.0));
    for pair in steps.windows(2) {
        weight += pair[0].1;
        if weight > best.0 && pair[0].0 < pair[1].0 {
            best = (weight, Interval::new(pair[0].0, pair[1].0));
        }
    }
    Some(best.1)
}
