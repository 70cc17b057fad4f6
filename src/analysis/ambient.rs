//! Tells the changes that would have happened anyway from the action's.

use std::time::Duration;

use super::background::Background;
use super::bursts::{Burst, Bursts, Cause};
use super::control;
use super::params::{AIMING, ANSWERS_IN, AS_PROMPT, BUSY_BURSTS, LOOKBACK, OFF_TICK, PERSISTS, REACH, STALL};
use super::query::Query;
use crate::model::{Interval, Moment, Rect, ms};
use crate::timeline::tiles::{Pace, Tile, TileRuns};

pub struct Ambient {
    /// Where something ambient went on.
    pub regions: Vec<Rect>,
    /// When ambient motion last came to an end, which is a change: a spinner that went away.
    pub stopped: Option<Moment>,
}

/// `span` runs from the mark to now.
pub fn classify(
    (tile_runs, earlier): (&TileRuns, &TileRuns),
    bursts: &mut Bursts,
    span: Interval,
    query: &Query,
    background: &Background,
    pace: Pace,
) -> Ambient {
    let grid = tile_runs.grid;
    for tile in 0..grid.len() {
        mark_ticks(bursts, tile, span, query);
    }
    // Real video rests and starts as it likes, so only the source can tell where all of it is.
    let video_regions = query.video_regions.iter().flat_map(|&place| grid.under(place));
    for tile in running_tiles(tile_runs, bursts, span, pace).into_iter().chain(video_regions) {
        // A video that loops has a beat too, but what comes over it must still be looked for.
        for index in bursts.indices(tile) {
            bursts.all[index].cause = Cause::Motion;
        }
    }
    background.explain(tile_runs, earlier, bursts, span.start);
    spread(tile_runs, bursts, span.start, pace);

    let is_ambient =
        |burst: &Burst| matches!(burst.cause, Cause::Motion | Cause::Tick) && burst.during.end > span.start;
    let tiles: Vec<Tile> = (0..grid.len()).filter(|&tile| bursts.of(tile).iter().any(is_ambient)).collect();
    let clusters = grid.clusters(&tiles, REACH);
    let last_motion = |cluster: &Vec<Tile>| {
        if cluster.iter().any(|&tile| query.video_regions.iter().any(|place| place.overlaps(grid.rect(tile)))) {
            return None;
        }
        let own = || cluster.iter().flat_map(|&tile| bursts.of(tile));
        own().any(|burst| burst.cause == Cause::Motion).then(|| own().map(|burst| burst.during.end).max())?
    };
    Ambient {
        stopped: clusters.iter().filter_map(last_motion).filter(|&last| span.end - last > pace.pause * 2).max(),
        regions: clusters.into_iter().map(|cluster| grid.bounds(cluster)).collect(),
    }
}

fn mark_motion(bursts: &mut Bursts, tile: Tile, from: Moment) {
    for index in bursts.indices(tile) {
        let burst = &mut bursts.all[index];
        if burst.cause == Cause::Action && burst.during.end >= from {
            burst.cause = Cause::Motion;
        }
    }
}

fn on_beat(gap: Duration, beat: Duration) -> bool {
    gap.abs_diff(beat) <= beat / 10 + OFF_TICK
}

/// Whether the tile has changed only in the same way after marks, however long each answer took. A clock was there
/// before the first mark, or falls between marks unevenly.
fn answers_each_mark(mut before: &[Moment], since_mark: usize, earlier: &[Moment], mark: Moment) -> bool {
    const COMES_AND_GOES: usize = 2;
    let mut answers = Vec::new();
    for &then in earlier.iter().take_while(|&&then| mark - then <= LOOKBACK) {
        let (older, answer) = before.split_at(before.partition_point(|&start| start <= then));
        answers.push(answer.len());
        before = older;
    }
    let usual = answers.iter().copied().max().unwrap_or(0);
    let owed_to_older_mark = if earlier.len() > answers.len() { usual } else { 0 };
    // Actions of another kind, such as typing before each click, may lie between those that bring a toast.
    let is_alike = |&answer: &usize| answer == usual || (answer == 0 && usual == COMES_AND_GOES);
    (since_mark..=COMES_AND_GOES).contains(&usual) && before.len() <= owed_to_older_mark && answers.iter().all(is_alike)
}

/// Marks the bursts after the mark that keep a rhythm which the tile had before it, and still has.
fn mark_ticks(bursts: &mut Bursts, tile: Tile, span: Interval, query: &Query) {
    if bursts.of(tile).len() < 4 {
        return;
    }
    let starts: Vec<Moment> = bursts.of(tile).iter().map(|burst| burst.during.start).collect();
    let (before, after) = starts.split_at(starts.partition_point(|&start| start <= span.start));
    let ([.., _, last], [first, ..]) = (before, after) else { return };
    let gaps: Vec<Duration> = before.windows(2).rev().map(|pair| pair[1] - pair[0]).collect();

    let earlier = &query.earlier_marks;
    let previous = earlier.first().copied();
    let since_previous = &before[before.partition_point(|&start| previous.is_some_and(|previous| start <= previous))..];
    // The same action repeated at a steady rate gives a steady rhythm too, but one that follows the marks.
    let echoes = |previous: Moment| {
        let is_as_prompt = |&then: &Moment| (then - previous).abs_diff(*first - span.start) <= AS_PROMPT;
        // Another tool takes its own time, so there a rhythm has to go on by itself to be believed.
        let has_not_gone_on = query.is_mark_loose && after.len() <= since_previous.len();
        since_previous.len() <= 2 && (since_previous.first().is_some_and(is_as_prompt) || has_not_gone_on)
    };
    let longest = gaps.iter().take(BUSY_BURSTS).max().copied().unwrap_or_default();
    let has_stopped = span.end - starts[starts.len() - 1] > longest * 5 / 2;
    let is_prompted =
        |&start: &Moment| earlier.iter().any(|&mark| Interval::new(mark - AIMING, mark + ANSWERS_IN).contains(start));
    let is_answer = previous.is_some_and(echoes) || answers_each_mark(before, after.len(), earlier, span.start);
    if has_stopped || is_answer || before.iter().rev().take(3).all(is_prompted) {
        return;
    }
    let beats: &[Duration] = match gaps.as_slice() {
        [a] if after.len() > 1 && on_beat(after[1] - after[0], *a) => &gaps,
        [a, b, ..] if on_beat(*a, *b) => &gaps[..1],
        // On and off for different times.
        [a, _, c, ..] if on_beat(*a, *c) => &gaps[..2],
        _ => &[],
    };
    let irregular = beats.is_empty() && since_previous.len() >= BUSY_BURSTS && *first - *last <= longest * 3 / 2;
    let fits = |gap: Duration| beats.iter().any(|&beat| on_beat(gap, beat));
    let (mut last_tick, mut last_change) = (*last, *last);
    for (index, &start) in bursts.indices(tile).skip(before.len()).zip(after) {
        // After a change out of turn the beat may go on as it was, or from that change.
        if irregular || fits(start - last_tick) || (last_tick > span.start && fits(start - last_change)) {
            bursts.all[index].cause = Cause::Tick;
            last_tick = start;
        }
        last_change = start;
    }
}

/// The tiles in which motion was running at the mark, and for long enough.
fn running_tiles(tile_runs: &TileRuns, bursts: &Bursts, span: Interval, pace: Pace) -> Vec<Tile> {
    let mark = span.start;
    let recent = Interval::new(mark - LOOKBACK / 2, mark);
    let motion = |tile: Tile, during: Interval, slack: Duration| {
        bursts.all[bursts.meeting(tile, during, slack)].iter().filter(|burst| burst.changes > 1)
    };
    let stirred = |&tile: &Tile| {
        let is_animation = |burst: &Burst| burst.changes >= 3 || burst.during.length() < pace.fleeting;
        motion(tile, recent, Duration::ZERO).any(is_animation) || motion(tile, recent, Duration::ZERO).count() >= 2
    };
    // GTK's caret fades in and out, and what is typed beside it must not pass for more of that.
    let is_caret = |&tile: &Tile| {
        let mut ended = motion(tile, recent, Duration::ZERO).filter(|burst| burst.during.end <= mark).peekable();
        ended.peek().is_some() && ended.all(|burst| control::is_thin(burst, tile_runs))
    };
    let keeps_moving = |tile: Tile| {
        let moved: Duration = motion(tile, recent, Duration::ZERO).map(|burst| burst.during.shared(recent)).sum();
        let has_gone_on = motion(tile, recent, Duration::ZERO).any(|burst| mark - burst.during.end < STALL);
        moved >= PERSISTS && has_gone_on || motion(tile, recent, Duration::ZERO).count() >= 3
    };
    let moves_at = |tile: Tile, at: Moment| motion(tile, Interval::new(at, at), pace.pause).next().is_some();

    let tiles: Vec<Tile> = (0..tile_runs.grid.len()).filter(stirred).collect();
    let mut running = Vec::new();
    for region in tile_runs.grid.clusters(&tiles, REACH).into_iter().filter(|region| !region.iter().all(is_caret)) {
        let near = tile_runs.grid.widen(region.iter().copied(), REACH);
        let times = near.iter().flat_map(|&tile| motion(tile, recent.hull(span), Duration::ZERO));
        let Some(run) = unbroken(times.map(|burst| burst.during).collect(), mark, pace) else { continue };
        // Something that travels leaves the region, so motion since the first frame needs no more proof.
        let from_the_start = run.start - tile_runs.began < pace.fleeting * 3 && run.end - mark > pace.pause;
        let is_long = mark - run.start >= PERSISTS || run.end - mark >= PERSISTS || from_the_start;
        if !is_long && span.end - run.end >= pace.fleeting * 3 {
            continue;
        }
        // A wide transition that a small spinner follows is one unbroken run, but not one thing.
        let extent = |at: Moment| near.iter().filter(|&&tile| moves_at(tile, at)).count();
        let (before, after) = (extent(run.start.max(mark - PERSISTS)), extent(run.end.min(mark + PERSISTS)));
        let is_steady = extent(mark) <= 3 * if mark - run.start >= PERSISTS || from_the_start { before } else { after };
        running.extend(region.into_iter().filter(|&tile| keeps_moving(tile) || (is_steady && moves_at(tile, mark))));
    }
    running
}

/// The stretch around `mark` that `times` cover without a pause.
fn unbroken(mut times: Vec<Interval>, mark: Moment, pace: Pace) -> Option<Interval> {
    times.sort_unstable_by_key(|time| time.start);
    let mut run: Option<Interval> = None;
    for time in times {
        run = match run {
            Some(so_far) if so_far.meets(time, pace.pause) => Some(so_far.hull(time)),
            _ if time.start > mark => break,
            _ => Some(time),
        };
    }
    run.filter(|run| run.end > mark)
}

/// Lets ambient things travel: a change is theirs if all of it lies right beside one of them as that changes.
fn spread(tile_runs: &TileRuns, bursts: &mut Bursts, mark: Moment, pace: Pace) {
    if bursts.all.iter().all(|burst| burst.cause == Cause::Action) {
        return;
    }
    let grid = tile_runs.grid;
    let unexplained = bursts.all.iter().filter(|burst| burst.cause == Cause::Action && burst.during.start > mark);
    let mut starts: Vec<(Moment, Tile)> = unexplained.map(|burst| (burst.during.start, burst.tile)).collect();
    starts.sort_unstable();
    for frame in starts.chunk_by(|a, b| a.0 == b.0) {
        let at = frame[0].0;
        let instant = Interval::new(at, at);
        let has = |bursts: &Bursts, tile: Tile, cause: Cause, slack: Duration| {
            bursts.all[bursts.meeting(tile, instant, slack)].iter().any(|burst| burst.cause == cause)
        };
        let tiles: Vec<Tile> =
            frame.iter().map(|&(_, tile)| tile).filter(|&tile| has(bursts, tile, Cause::Action, ms(1))).collect();
        for piece in grid.clusters(&tiles, 1) {
            let beside_motion =
                |&tile: &Tile| grid.around(tile, REACH + 1).any(|near| has(bursts, near, Cause::Motion, pace.pause));
            if piece.iter().all(beside_motion) {
                piece.iter().for_each(|&tile| mark_motion(bursts, tile, at));
                continue;
            }
            // A clock's other digits change on a tick of its last one.
            let near = grid.widen(piece.iter().copied(), REACH);
            let starting = |tile: Tile| {
                bursts.all[bursts.meeting(tile, instant, ms(1))].iter().filter(|burst| burst.during == instant)
            };
            let ticks = near.iter().filter(|&&tile| starting(tile).any(|burst| burst.cause == Cause::Tick));
            if piece.len() <= 4 * ticks.count() && piece.iter().all(|&tile| starting(tile).next().is_some()) {
                for index in piece.iter().flat_map(|&tile| bursts.meeting(tile, instant, ms(1))).collect::<Vec<_>>() {
                    bursts.all[index].cause = Cause::Tick;
                }
            }
        }
    }
}
