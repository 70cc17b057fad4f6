//! Finds pieces: new content that stood still for a while, in neighbouring tiles.

use std::cmp::Reverse;
use std::time::Duration;

use super::bursts::{Activity, Burst, Cause, REACH};
use super::grid::Tile;
use super::look::Look;
use super::study::Era;
use crate::model::{Interval, Moment, Rect, ms};

/// A tile that changes this often in one burst is busy: only a run well above its usual length counts there.
const BUSY_CHANGES: u32 = 6;
/// With fewer detailed tiles than this, a piece amid motion could be a digit of a counter or a part of a spinner.
const SMALL: usize = 5;
/// Motion that freezes for less than this has dropped frames, not stopped.
const STALL: Duration = ms(600);

/// A run that could be part of a state.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    pub tile: Tile,
    run: usize,
    pub during: Interval,
    pub look: &'a Look,
    /// What the tile held before and after, animations aside.
    pub from: Option<&'a Look>,
    pub to: Option<&'a Look>,
    pub weight: u32,
    detailed: bool,
    /// `None` for what the first frame shows.
    entrance: Option<&'a Burst>,
}

impl Held<'_> {
    fn is_over_ambient(&self) -> bool {
        self.entrance.is_some_and(|burst| burst.cause == Cause::Motion)
    }

    /// Whether the tile went back to what it had shown before.
    pub fn returns(&self) -> bool {
        self.from.zip(self.to).is_some_and(|(from, to)| !from.differs(to) && from.differs(self.look))
    }

    /// Whether the tile itself was no part of the ambient motion until this came.
    fn was_calm(&self, era: &Era) -> bool {
        let rest = self.entrance.and_then(|burst| Some((burst, burst.runs.start().checked_sub(1)?)));
        !self.is_over_ambient()
            || rest.is_some_and(|(burst, rest)| {
                era.time_of(self.tile, rest).length() >= STALL && self.during.start - burst.during.start < STALL
            })
    }

    /// Whether the tile shows this look again and again, as each part of a spinner does.
    fn recurs(&self, era: &Era) -> bool {
        let runs = era.tracks.runs(self.tile);
        let near = &runs[self.run.saturating_sub(24)..runs.len().min(self.run + 24)];
        near.iter().filter(|run| run.motion.is_none() && !run.look.differs(self.look)).count() > 2
    }

    /// From the first change that led to it until it was in place.
    fn arrival(&self, era: &Era) -> Interval {
        let way_in = self.run.checked_sub(1).map(|index| &era.tracks.runs(self.tile)[index]).filter(|run| run.fleeting);
        let start = way_in.map_or(self.during.start, |run| run.start.max(self.during.start - ms(500)));
        Interval::new(start, self.during.start)
    }

    /// By how much the parts of one thing may differ in when they come and go.
    fn slack(&self, era: &Era) -> Duration {
        (self.during.length() / 5).clamp(ms(10), era.pace.pause)
    }

    fn keeps_time_with(&self, other: &Self, slack: Duration) -> bool {
        self.during.start.distance(other.during.start) <= slack && self.during.end.distance(other.during.end) <= slack
    }
}

pub struct Piece<'a> {
    pub members: Vec<Held<'a>>,
    pub during: Interval,
    /// While the most of it was in place.
    pub whole: Interval,
    pub is_current: bool,
    pub amid_motion: bool,
    /// It came or went by an animation.
    pub eased: bool,
    /// It was already on its way in at the mark.
    pub began_earlier: bool,
}

impl Piece<'_> {
    pub fn tiles(&self) -> Vec<Tile> {
        self.members.iter().map(|held| held.tile).collect()
    }

    pub fn weight(&self) -> u64 {
        self.members.iter().map(|held| u64::from(held.weight)).sum()
    }

    /// The share of its tiles for which `test` holds.
    pub fn share(&self, test: impl Fn(&Held) -> bool) -> f32 {
        self.members.iter().filter(|held| test(held)).count() as f32 / self.members.len() as f32
    }
}

/// The pieces that came after the mark and are gone.
pub fn passing(era: &Era) -> Vec<Piece<'_>> {
    let mut pieces = find(era, |_| true);
    pieces.retain(|piece| !piece.is_current);
    pieces
}

/// The pieces that interrupted ambient motion, still there or not. Elsewhere the bursts already show the change.
pub fn over_ambient(era: &Era) -> Vec<Piece<'_>> {
    match era.ambient.regions.is_empty() {
        true => Vec::new(),
        false => find(era, |held| held.is_over_ambient()),
    }
}

fn find<'a>(era: &'a Era, wanted: impl Fn(&Held) -> bool) -> Vec<Piece<'a>> {
    let grid = era.tracks.grid;
    let mut all: Vec<Held> = Vec::new();
    let mut offsets = vec![0];
    for tile in 0..grid.len() {
        let runs = era.tracks.runs(tile);
        let first = runs.partition_point(|run| run.start <= era.span.start);
        all.extend((first..runs.len()).filter_map(|run| candidate(era, tile, run)).filter(&wanted));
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
        let mut arrival = seed.arrival(era);
        let slack = era.pace.fleeting.min(seed.during.length() / 2).max(ms(1));
        let soon = seed.during.start + (seed.during.length() / 2).min(era.pace.pause / 2);
        let mut members = vec![seed];
        grid.flood(vec![seed.tile], REACH, |tile| {
            let own = &all[offsets[tile]..offsets[tile + 1]];
            // The latest run of the tile that came with the others: earlier ones were on the way there.
            let joining = [seed.during.middle(), soon, seed.during.start].into_iter().find_map(|at| {
                let index = own.partition_point(|held| held.during.end <= at);
                let held = own.get(index).filter(|held| held.during.contains(at))?;
                let came_along = match seed.is_over_ambient() && held.is_over_ambient() {
                    true => held.keeps_time_with(&seed, slack * 2),
                    false => held.arrival(era).meets(arrival, slack),
                };
                came_along.then_some(offsets[tile] + index)
            });
            let Some(index) = joining.filter(|&index| tile != seed.tile && !taken[index]) else { return false };
            taken[index] = true;
            members.push(all[index]);
            if !all[index].is_over_ambient() {
                arrival = arrival.hull(all[index].arrival(era));
            }
            true
        });
        // The most telling member has detail, and a typical length among those that have.
        members.sort_by_key(|held| (held.detailed != seed.detailed, Reverse(held.during.length())));
        let typical = members.iter().filter(|held| held.detailed == seed.detailed).count() / 2;
        members.swap(0, typical);
        let tried: Vec<Held> = members.iter().skip(1).filter(|held| held.detailed).copied().collect();
        let (typical, piece) = (members[0], judge(era, members));
        // Text that came with something longer-lived, and was left out for that, is a piece of its own.
        if piece.as_ref().is_none_or(|piece| piece.amid_motion) {
            let apart = tried.iter().filter(|held| !held.keeps_time_with(&typical, typical.slack(era)));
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

fn candidate(era: &Era, tile: Tile, index: usize) -> Option<Held<'_>> {
    let runs = era.tracks.runs(tile);
    let (run, during) = (&runs[index], era.time_of(tile, index));
    let entrance = era.bursts.bringing(tile, index);
    let cause = entrance.map_or(Cause::Action, |burst| burst.cause);
    let is_last = index + 1 == runs.len();
    let outlasts_the_usual = entrance.is_none_or(|burst| {
        burst.changes < BUSY_CHANGES || during.length() >= (burst.usual() * 5 / 2).max(era.pace.fleeting * 3 / 2)
    });
    // Such a run can prove nothing, and a video is full of them.
    let is_weak = || !run.look.is_detailed() || era.tracks.frames_within(during, 1) < 2;
    if cause == Cause::Motion && during.length() < era.pace.fleeting * 4 && is_weak() {
        return None;
    }
    let is_new = match is_last {
        true => cause == Cause::Motion && during.length() >= era.pace.pause,
        false => run.look.differs(era.tracks.last_look(tile)) || era.bursts.of(tile).last()?.cause == Cause::Motion,
    };
    if run.motion.is_some() || matches!(cause, Cause::Tick | Cause::Faint) || !outlasts_the_usual || !is_new {
        return None;
    }
    // In a first frame, a plain area is only a place where nothing has come yet.
    if index == 0 && run.look.is_flat() {
        return None;
    }
    let from = runs[..index].iter().rev().find(|run| !run.fleeting).map(|run| &run.look);
    let to = runs[index + 1..].iter().find(|run| !run.fleeting).map(|run| &run.look);
    // Over a video, the same toast twice has only motion in between.
    let repeats = from.is_some_and(|from| !from.differs(&run.look));
    if repeats && !(cause == Cause::Motion && run.look.is_detailed()) {
        return None;
    }
    let replaced = index.checked_sub(1).map_or(era.tracks.last_look(tile), |before| &runs[before].look);
    let weight = run.look.mass(from.filter(|_| !repeats).unwrap_or(replaced)).max(1);
    let held = Held {
        tile,
        run: index,
        during,
        look: &run.look,
        from,
        to,
        weight,
        detailed: run.look.is_detailed(),
        entrance,
    };
    (!is_pointer_look(era, &held)).then_some(held)
}

/// Whether it is a control's hover, press or focus. A strong colour that goes away by itself is none of those.
fn is_pointer_look(era: &Era, held: &Held) -> bool {
    let Some(control) = held.entrance.and_then(|burst| era.restyling_control(burst, held.look)) else { return false };
    let exit = era.bursts.bringing(held.tile, held.run + 1).and_then(|burst| burst.activity);
    let halo = control.halo(era.tracks.grid).grown(era.tracks.grid.side());
    let ends_alone = exit.is_some_and(|activity| halo.encloses(era.activities[activity].bounds));
    let strong = [held.from, held.to].into_iter().flatten().all(|other| other.distance(held.look) > 40);
    !(ends_alone && strong && held.during.length() >= ms(200))
}

/// Decides whether runs that came together are something that stood still. The first member is the most telling.
fn judge<'a>(era: &'a Era, mut members: Vec<Held<'a>>) -> Option<Piece<'a>> {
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
