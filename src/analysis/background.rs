//! What the screen does by itself, learnt before the mark: regions with a slow beat, and fields of figures.

use std::collections::BTreeMap;
use std::time::Duration;

use super::bursts::{Bursts, Cause, REACH};
use super::params::*;
use super::query::Query;
use crate::model::{Interval, Moment, Rect};
use crate::timeline::tiles::{Grid, Tile, TileRuns};

/// A carousel, say.
struct Beat {
    place: Rect,
    /// From the first change of its last turn to the last.
    last: Interval,
    period: Duration,
    /// How long after an earlier mark each turn came.
    offsets: Vec<Duration>,
}

#[derive(Default)]
pub struct Background {
    beats: Vec<Beat>,
    /// Where a figure of a dashboard has changed.
    figures: Vec<Rect>,
    /// Several figures have changed only once, so others are likely not to have changed yet.
    has_unseen_figures: bool,
}

/// The tiles that began to change, by the time at which they did.
type Onsets = BTreeMap<Moment, Vec<Tile>>;

fn onsets(tile_runs: &TileRuns, during: Interval) -> Onsets {
    let mut onsets = Onsets::new();
    for tile in 0..tile_runs.grid.len() {
        let runs = &tile_runs.runs(tile)[tile_runs.index_at(tile, during.start)..=tile_runs.index_at(tile, during.end)];
        for pair in runs.windows(2).filter(|pair| !pair[0].fleeting && pair[1].start - pair[0].start >= RESTED) {
            if pair[1].fleeting || pair[1].fingerprint.differs(&pair[0].fingerprint) {
                onsets.entry(pair[1].start).or_default().push(tile);
            }
        }
    }
    onsets
}

fn is_figure(grid: Grid, place: Rect) -> bool {
    place.width <= FIGURE.0 * grid.side() && place.height <= FIGURE.1 * grid.side()
}

impl Background {
    pub fn learn(tile_runs: &TileRuns, query: &Query) -> Self {
        let from = (query.mark - LEARNT_FOR).max(tile_runs.began + LOADING);
        if from >= query.mark {
            return Self::default();
        }
        let onsets = onsets(tile_runs, Interval::new(from, query.mark));
        let (grid, mut counts) = (tile_runs.grid, vec![0; tile_runs.grid.len()]);
        onsets.values().flatten().for_each(|&tile| counts[tile] += 1);
        let figures = figures(grid, &onsets, query);
        let seen_once = figures.iter().filter(|&&place| grid.under(place).all(|tile| counts[tile] <= 1)).count();
        Self { beats: beats(grid, &onsets, &counts, query), figures, has_unseen_figures: seen_once >= 2 }
    }

    /// Marks as ticks the bursts after the mark that it would have brought anyway.
    pub fn explain(&self, grid: Grid, bursts: &mut Bursts, mark: Moment) {
        if self.beats.is_empty() && self.figures.is_empty() {
            return;
        }
        let mut by_start: BTreeMap<Moment, Vec<usize>> = BTreeMap::new();
        for (index, burst) in
            bursts.all.iter().enumerate().filter(|(_, burst)| burst.cause == Cause::Action && burst.during.end > mark)
        {
            by_start.entry(burst.during.start).or_default().push(index);
        }
        let (mut of_beats, mut of_figures) = (Vec::new(), Vec::new());
        for (&at, indices) in &by_start {
            let tiles: Vec<Tile> = indices.iter().map(|&index| bursts.all[index].tile).collect();
            // A piece is judged whole, so a toast that reaches into the background is no part of it.
            for piece in grid.clusters(&tiles, 1) {
                let place = grid.bounds(piece.iter().copied());
                let own = indices
                    .iter()
                    .filter(|&&index| place.encloses(grid.rect(bursts.all[index].tile)))
                    .map(|&index| (at, index));
                if self
                    .beats
                    .iter()
                    .any(|beat| beat.place.grown(grid.side()).encloses(place) && beat.has_turn_at(at, mark))
                {
                    of_beats.extend(own);
                } else if self.has_figure_at(grid, place) {
                    of_figures.extend(own);
                }
            }
        }
        // A field that has stopped was only the last action's doing.
        let has_gone_on = of_figures.chunk_by(|a, b| a.0 == b.0).count() >= 2;
        for (_, index) in of_beats.into_iter().chain(of_figures.into_iter().filter(|_| has_gone_on)) {
            bursts.all[index].cause = Cause::Tick;
        }
    }

    /// One that has not changed before must stand in the rows and columns of the others.
    fn has_figure_at(&self, grid: Grid, place: Rect) -> bool {
        let in_row = |figure: &Rect| figure.y <= place.center().y && place.center().y <= figure.bottom();
        let in_column = |figure: &Rect| figure.x <= place.right() && place.x <= figure.right();
        // Two figures, one above the other, may change at once.
        let fits =
            self.figures.iter().any(|figure| place.width <= figure.width) && place.height <= 2 * FIGURE.1 * grid.side();
        let is_known = self.has_unseen_figures || self.figures.iter().any(|figure| figure.overlaps(place));
        is_known
            && (fits || is_figure(grid, place))
            && self.figures.iter().any(in_row)
            && self.figures.iter().any(in_column)
    }
}

impl Beat {
    fn has_turn_at(&self, at: Moment, mark: Moment) -> bool {
        let since = at + OFF_BEAT - self.last.start;
        let turns = (since.as_millis() / self.period.as_millis().max(1)) as u32;
        let start = self.last.start + self.period * turns;
        // The same action, repeated at a steady rate, has a beat too.
        let is_answer = start > mark && self.offsets.iter().any(|offset| offset.abs_diff(start - mark) <= OFF_BEAT);
        !is_answer && at <= start + self.last.length() + OFF_BEAT
    }
}

fn beats(grid: Grid, onsets: &Onsets, counts: &[u32], query: &Query) -> Vec<Beat> {
    let stirred: Vec<Tile> = (0..grid.len()).filter(|&tile| counts[tile] >= 2).collect();
    let beat_of = |region: Vec<Tile>| {
        let place = grid.bounds(region);
        let times = onsets.iter().filter(|(_, tiles)| tiles.iter().any(|&tile| place.encloses(grid.rect(tile))));
        let times: Vec<Moment> = times.map(|(&at, _)| at).collect();
        let turns: Vec<Interval> = times
            .chunk_by(|a, b| *b - *a < ONE_TURN)
            .map(|turn| Interval::new(turn[0], turn[turn.len() - 1]))
            .collect();
        let gaps: Vec<Duration> = turns.windows(2).rev().map(|pair| pair[1].start - pair[0].start).collect();
        let steady = gaps.iter().take_while(|gap| gap.abs_diff(gaps[0]) <= OFF_BEAT).count();
        let turns = &turns[turns.len().checked_sub(steady + 1)?..];
        let (first, last) = (turns[0], turns[steady]);
        let period = (last.start - first.start) / steady.max(1) as u32;
        let mark_before = |turn: &Interval| query.earlier_marks.iter().find(|&&mark| mark <= turn.start).copied();
        // Another tool takes its own time, so after its marks no offset tells an answer.
        let may_be_answers = query.is_mark_loose && mark_before(&last) > Some(first.start - period);
        let is_going = query.mark - last.start <= period + OFF_BEAT;
        let offsets = turns.iter().filter_map(|turn| Some(turn.start - mark_before(turn)?)).collect();
        let longest = turns.iter().map(|turn| turn.length()).max().unwrap_or_default();
        let prompted =
            turns.iter().filter(|turn| mark_before(turn).is_some_and(|mark| turn.start - mark <= PROMPT)).count();
        let is_its_own = prompted * 4 <= turns.len() && !may_be_answers;
        (turns.len() >= LEAST_TURNS && longest * 2 <= period && is_going && is_its_own).then(|| Beat {
            place,
            last: Interval::new(last.start, last.start + longest),
            period,
            offsets,
        })
    };
    grid.clusters(&stirred, REACH).into_iter().filter_map(beat_of).collect()
}

/// The small changes of the last unbroken stretch, if there are enough of them.
fn figures(grid: Grid, onsets: &Onsets, query: &Query) -> Vec<Rect> {
    let (mut figures, mut times, mut since) = (Vec::new(), 0, query.mark);
    for (&at, tiles) in onsets.iter().rev() {
        if since - at > FIELD_PAUSE {
            break;
        }
        let known = figures.len();
        figures.extend(
            grid.clusters(tiles, 1).into_iter().map(|piece| grid.bounds(piece)).filter(|&place| is_figure(grid, place)),
        );
        if figures.len() > known {
            (times, since) = (times + 1, at);
        }
    }
    // Typing, and a log that an action set going, begin with their mark.
    let is_prompted =
        query.earlier_marks.iter().any(|&mark| Interval::new(mark - OFF_BEAT, mark + FIELD_PAUSE).contains(since));
    let is_field =
        figures.len() >= FIELD_CHANGES && times >= FIELD_TIMES && query.mark - since >= FIELD_AGE && !is_prompted;
    figures.sort_unstable_by_key(|place| place.to_array());
    figures.dedup();
    if is_field { figures } else { Vec::new() }
}
