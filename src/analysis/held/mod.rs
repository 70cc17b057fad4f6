//! Finds pieces: new content that stood still for a while, in neighbouring tiles.

mod judge;
mod piece;

use std::cmp::Reverse;

pub use self::judge::fullest;
use self::judge::judge;
use self::piece::Held;
pub use self::piece::{Piece, is_icon};
use super::bursts::Cause;
use super::control::has_same_shapes;
use super::params::{BUSY_CHANGES, REACH, RESTED, SIGNALS_FOR};
use super::segment::SizeSegment;
use crate::model::ms;
use crate::timeline::tiles::Tile;

/// The pieces that came after the mark and are gone.
pub fn passing(segment: &SizeSegment) -> Vec<Piece<'_>> {
    let mut pieces = find(segment, |_| true);
    pieces.retain(|piece| !piece.is_current);
    pieces
}

/// The pieces that interrupted ambient motion, still there or not. Elsewhere the bursts already show the change.
pub fn over_ambient(segment: &SizeSegment) -> Vec<Piece<'_>> {
    match segment.ambient.regions.is_empty() {
        true => Vec::new(),
        false => {
            let pieces = find(segment, |held| held.is_over_ambient()).into_iter();
            pieces.filter(|piece| !piece.is_stutter(segment) && !piece.is_step(segment)).collect()
        }
    }
}

fn find<'a>(segment: &'a SizeSegment, wanted: impl Fn(&Held) -> bool) -> Vec<Piece<'a>> {
    let grid = segment.tile_runs.grid;
    let mut all: Vec<Held> = Vec::new();
    let mut offsets = vec![0];
    for tile in 0..grid.len() {
        let runs = segment.tile_runs.runs(tile);
        let first = runs.partition_point(|run| run.start <= segment.span.start);
        all.extend((first..runs.len()).filter_map(|run| candidate(segment, tile, run)).filter(&wanted));
        offsets.push(all.len());
    }
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_cached_key(|&index| {
        let held = &all[index];
        Reverse((held.detailed, held.during.length().as_millis() * u128::from(held.weight)))
    });
    let mut taken = vec![false; all.len()];
    let mut pieces = Vec::new();
    for seed_index in order {
        if std::mem::replace(&mut taken[seed_index], true) {
            continue;
        }
        let seed = all[seed_index];
        let mut arrival = seed.arrival(segment);
        let slack = segment.pace.fleeting.min(seed.during.length() / 2).max(ms(1));
        let soon = seed.during.start + (seed.during.length() / 2).min(segment.pace.pause / 2);
        let mut members = vec![seed];
        grid.flood(vec![seed.tile], REACH, |tile| {
            let own = &all[offsets[tile]..offsets[tile + 1]];
            // The latest run of the tile that came with the others: earlier ones were on the way there.
            let joining = [seed.during.middle(), soon, seed.during.start].into_iter().find_map(|at| {
                let index = own.partition_point(|held| held.during.end <= at);
                let held = own.get(index).filter(|held| held.during.contains(at))?;
                let came_along = match seed.is_over_ambient() && held.is_over_ambient() {
                    true => held.keeps_time_with(&seed, slack * 2),
                    false => held.arrival(segment).meets(arrival, slack),
                };
                came_along.then_some(offsets[tile] + index)
            });
            let Some(index) = joining.filter(|&index| tile != seed.tile && !taken[index]) else { return false };
            taken[index] = true;
            members.push(all[index]);
            if !all[index].is_over_ambient() {
                arrival = arrival.hull(all[index].arrival(segment));
            }
            true
        });
        // The most telling member has detail, and a typical length among those that have.
        members.sort_by_key(|held| (held.detailed != seed.detailed, Reverse(held.during.length())));
        let typical = members.iter().filter(|held| held.detailed == seed.detailed).count() / 2;
        members.swap(0, typical);
        let tried: Vec<Held> = members.iter().skip(1).filter(|held| held.detailed).copied().collect();
        let (typical, piece) = (members[0], judge(segment, members));
        // Text that came with something longer-lived, and was left out for that, is a piece of its own.
        if piece.as_ref().is_none_or(|piece| piece.amid_motion) {
            let apart = tried.iter().filter(|held| !held.keeps_time_with(&typical, typical.slack(segment)));
            let index_of = |held: &Held| {
                offsets[held.tile]
                    + all[offsets[held.tile]..offsets[held.tile + 1]].partition_point(|own| own.run < held.run)
            };
            apart.map(index_of).filter(|&index| index != seed_index).for_each(|index| taken[index] = false);
        }
        pieces.extend(piece);
    }
    pieces
}

fn candidate(segment: &SizeSegment, tile: Tile, index: usize) -> Option<Held<'_>> {
    let runs = segment.tile_runs.runs(tile);
    let (run, during) = (&runs[index], segment.time_of(tile, index));
    let entrance = segment.bursts.bringing(tile, index);
    let cause = entrance.map_or(Cause::Action, |burst| burst.cause);
    let is_last = index + 1 == runs.len();
    let outlasts_the_usual = entrance.is_none_or(|burst| {
        burst.changes < BUSY_CHANGES || during.length() >= (burst.usual() * 5 / 2).max(segment.pace.fleeting * 3 / 2)
    });
    // Such a run can prove nothing, and a video is full of them.
    let is_weak = || !run.fingerprint.is_detailed() || segment.tile_runs.frames_within(during, 1) < 2;
    if cause == Cause::Motion && during.length() < segment.pace.fleeting * 4 && is_weak() {
        return None;
    }
    let is_new = match is_last {
        true => cause == Cause::Motion && during.length() >= segment.pace.pause,
        false => {
            run.fingerprint.differs(segment.tile_runs.last_fingerprint(tile))
                || segment.bursts.of(tile).last()?.cause == Cause::Motion
        }
    };
    if run.motion.is_some() || matches!(cause, Cause::Tick | Cause::Faint) || !outlasts_the_usual || !is_new {
        return None;
    }
    // In a first frame, a plain area is only a place where nothing has come yet.
    if index == 0 && run.fingerprint.is_flat() {
        return None;
    }
    let from = runs[..index].iter().rev().find(|run| !run.fleeting).map(|run| &run.fingerprint);
    let to = runs[index + 1..].iter().find(|run| !run.fleeting).map(|run| &run.fingerprint);
    // Over a video, the same toast twice has only motion in between.
    let repeats = from.is_some_and(|from| !from.differs(&run.fingerprint));
    if repeats && !(cause == Cause::Motion && run.fingerprint.is_detailed()) {
        return None;
    }
    let replaced =
        index.checked_sub(1).map_or(segment.tile_runs.last_fingerprint(tile), |before| &runs[before].fingerprint);
    let weight = run.fingerprint.mass(from.filter(|_| !repeats).unwrap_or(replaced)).max(1);
    let held = Held {
        tile,
        run: index,
        during,
        fingerprint: &run.fingerprint,
        from,
        to,
        weight,
        // Text that stays while colours move behind it proves nothing about them.
        detailed: run.fingerprint.is_detailed()
            && !(cause == Cause::Motion
                && has_same_shapes(segment.tile_runs.fingerprint_at(tile, segment.span.start), &run.fingerprint)),
        entrance,
    };
    (!is_pointer_look(segment, &held)).then_some(held)
}

/// Whether it is a control's hover, press or focus. A strong colour that goes away by itself is none of those.
fn is_pointer_look(segment: &SizeSegment, held: &Held) -> bool {
    let Some(control) = held.entrance.and_then(|burst| segment.restyling_control(burst, held.fingerprint)) else {
        return false;
    };
    let exit = segment.bursts.bringing(held.tile, held.run + 1).and_then(|burst| burst.activity);
    let halo = control.halo(segment.tile_runs.grid).grown(segment.tile_runs.grid.side());
    let ends_alone = exit.is_some_and(|activity| halo.encloses(segment.activities[activity].bounds));
    let strong = [held.from, held.to].into_iter().flatten().all(|other| other.distance(held.fingerprint) > 40);
    let is_relapse = held.returns() && held.during.start > control.at + RESTED && held.during.length() >= RESTED;
    !(strong && (is_relapse || ends_alone && held.during.length() >= SIGNALS_FOR))
}
