//! Small changes that come by themselves: a clock, the numbers of a dashboard, the graphs of a monitor.

use std::time::Duration;

use super::onsets::{Onsets, is_figure, is_prompted};
use super::params::*;
use super::query::Query;
use crate::model::{Interval, Moment, Rect};
use crate::timeline::tiles::{Grid, Tile, TileRuns};

/// The steady rate at which figures are brought up to date.
#[derive(Clone, Copy)]
pub struct Pulse {
    last: Moment,
    period: Duration,
}

impl Pulse {
    fn beats_until(self, at: Moment) -> Option<u32> {
        let beats = (at - self.last).div_duration_f32(self.period).round() as u32;
        (at.distance(self.last + self.period * beats) <= OFF_PULSE + self.period * beats / DRIFT).then_some(beats)
    }

    /// Whether `at` is on it. If so, it goes on from there.
    pub fn take_beat(&mut self, at: Moment) -> bool {
        let beats = self.beats_until(at).filter(|_| at > self.last);
        self.last = if beats > Some(0) { at } else { self.last };
        beats.is_some()
    }

    fn of(times: &[Moment], query: &Query) -> Option<Self> {
        let times: Vec<Moment> = times.chunk_by(|a, b| *b - *a < OFF_PULSE).map(|alike| alike[0]).collect();
        let mut gaps: Vec<Duration> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_unstable();
        let period = *gaps.get(gaps.len() / 2).filter(|&&period| period >= ONE_TURN)?;
        let is_steady = |pair: &&[Moment]| Self { last: pair[0], period }.beats_until(pair[1]) > Some(0);
        let steady: Vec<Moment> = times.windows(2).filter(is_steady).map(|pair| pair[1]).collect();
        // The same action, repeated at a steady rate, is answered once or twice after each mark.
        let marks_before = |at: &Moment| query.earlier_marks.iter().filter(|&mark| mark <= at).count();
        let is_its_own =
            times.chunk_by(|a, b| marks_before(a) == marks_before(b)).any(|between| between.len() >= LEAST_TURNS);
        let last = *steady.last().filter(|&&last| query.mark - last <= period * PULSE_MISSES + PROMPT)?;
        (is_its_own && steady.len() + 1 >= LEAST_TURNS && steady.len() * 3 >= gaps.len() * 2)
            .then_some(Self { last, period })
    }
}

#[derive(Default)]
pub struct Figures {
    /// Where one changed with no action to prompt it, once for each time.
    changes: Vec<Rect>,
    pub pulse: Option<Pulse>,
    /// The places of those that never rested for long, if there are enough of them to be a dashboard.
    field: Vec<Rect>,
    /// Several have changed only once, so others are likely not to have changed yet.
    has_unseen: bool,
}

impl Figures {
    pub fn learn(tile_runs: &TileRuns, onsets: &Onsets, query: &Query) -> Self {
        let grid = tile_runs.grid;
        let small_changes = |(&at, tiles): (&Moment, &Vec<Tile>)| {
            let is_sudden = |piece: &Vec<Tile>| {
                piece.iter().all(|&tile| tile_runs.runs(tile)[tile_runs.index_at(tile, at)].frames() <= 2)
            };
            let pieces = grid.clusters(tiles, 1).into_iter().filter(is_sudden).map(|piece| grid.bounds(piece));
            Some((at, pieces.filter(|&place| is_figure(grid, place)).collect::<Vec<_>>()))
                .filter(|(_, places)| !places.is_empty())
        };
        let all: Vec<(Moment, Vec<Rect>)> = onsets.iter().filter_map(small_changes).collect();
        let unprompted = || all.iter().filter(|(at, _)| !is_prompted(*at, &query.earlier_marks));
        let field = field(&all, query);
        let is_alone = |place: &&Rect| {
            all.iter().flat_map(|(_, places)| places).filter(|other| other.overlaps(**place)).nth(1).is_none()
        };
        Self {
            changes: unprompted().flat_map(|(_, places)| places).map(|place| place.grown(grid.side() / 2)).collect(),
            pulse: Pulse::of(&unprompted().map(|(at, _)| *at).collect::<Vec<_>>(), query),
            has_unseen: field.iter().filter(is_alone).nth(1).is_some(),
            field,
        }
    }

    pub fn keep_changing_in(&self, place: Rect) -> bool {
        let is_dashboard = self.changes.len() >= FIELD_CHANGES && (self.pulse.is_some() || !self.field.is_empty());
        self.changes.iter().filter(|figure| figure.overlaps(place)).nth(1).is_some()
            || is_dashboard && self.changes.iter().any(|figure| shares_a_column(*figure, place))
    }

    /// Whether a change on the pulse belongs to it. A monitor's graphs reach ever new tiles, beside the old ones.
    pub fn may_pulse_at(&self, grid: Grid, place: Rect) -> bool {
        let is_monitor = self.changes.iter().any(|figure| !figure.grown(BESIDE).overlaps(self.changes[0]));
        let is_small = place.area() <= (FIGURE.0 * FIGURE.1 * 2 * grid.side().pow(2)) as u64;
        is_monitor && is_small
            || is_figure(grid, place) && self.changes.iter().any(|figure| figure.grown(grid.side()).overlaps(place))
    }

    /// One that has not changed before must stand in the rows and columns of the others.
    pub fn is_in_field(&self, grid: Grid, place: Rect) -> bool {
        let in_row = |figure: &Rect| figure.y <= place.center().y && place.center().y <= figure.bottom();
        // Two figures, one above the other, may change at once.
        let fits = || {
            self.field.iter().any(|figure| place.width <= figure.width) && place.height <= 2 * FIGURE.1 * grid.side()
        };
        (self.has_unseen || self.field.iter().any(|figure| figure.overlaps(place)))
            && (is_figure(grid, place) || fits())
            && self.field.iter().any(in_row)
            && self.field.iter().any(|figure| shares_a_column(*figure, place))
    }
}

fn shares_a_column(one: Rect, other: Rect) -> bool {
    one.x <= other.right() && other.x <= one.right()
}

/// The places of the last unbroken stretch of changes, if there are enough of them.
fn field(changes: &[(Moment, Vec<Rect>)], query: &Query) -> Vec<Rect> {
    let (mut figures, mut times, mut since) = (Vec::<Rect>::new(), 0, query.mark);
    for (at, places) in changes.iter().rev() {
        if since - *at > FIELD_PAUSE {
            break;
        }
        figures.extend(places);
        (times, since) = (times + 1, *at);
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
