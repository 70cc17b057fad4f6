//! Regions that turn at a steady rate, as a carousel does.

use std::time::Duration;

use super::onsets::{Onsets, is_figure, is_prompted};
use super::params::{LEAST_TURNS, MAX_SLIDES, OFF_BEAT, ONE_TURN, PROMPT, REACH, SURE_TURNS};
use super::query::Query;
use crate::model::{Interval, Moment, Rect, ms};
use crate::timeline::tiles::{Grid, Tile};

pub struct Beat {
    pub place: Rect,
    /// Those that kept the beat, each from its first change to its last.
    turns: Vec<Interval>,
    period: Duration,
    /// How long after an earlier mark each turn came.
    offsets: Vec<Duration>,
    /// It has not missed a turn since.
    is_going: bool,
}

impl Beat {
    pub fn is_sure(&self) -> bool {
        self.turns.len() >= SURE_TURNS
    }

    /// A moment at which each of its last slides stood still.
    pub fn rests(&self) -> impl Iterator<Item = Moment> {
        self.turns.iter().rev().take(MAX_SLIDES).map(|turn| turn.start - ms(1))
    }

    /// Whether a change that began `at` is one of its turns. One that `is_familiar` brings a slide that it has shown before,
    /// and may be off the beat, since a touch or a hover puts a carousel off.
    pub fn explains(&self, at: Moment, mark: Moment, is_familiar: bool) -> bool {
        let last = self.turns[self.turns.len() - 1].start;
        let longest = self.turns.iter().map(|turn| turn.length()).max().unwrap_or_default();
        let due = last + self.period * ((at + OFF_BEAT - last).as_millis() / self.period.as_millis().max(1)) as u32;
        let is_on_beat = self.is_going && at <= due + longest + OFF_BEAT;
        // The same action, repeated at a steady rate, has a beat too.
        let start = if is_on_beat { due } else { at };
        let answers = self.offsets.iter().filter(|offset| start > mark && offset.abs_diff(start - mark) <= OFF_BEAT);
        let is_answer = answers.count() * 2 + 1 >= self.turns.len();
        !is_answer
            && (is_on_beat && (is_familiar || self.is_sure())
                || is_familiar && self.is_sure() && at - mark > PROMPT + longest)
    }
}

pub fn learn(grid: Grid, onsets: &Onsets, query: &Query) -> Vec<Beat> {
    let mut counts = vec![0; grid.len()];
    let unprompted = onsets.iter().filter(|(at, _)| !is_prompted(**at, &query.earlier_marks));
    unprompted.flat_map(|(_, tiles)| tiles).for_each(|&tile| counts[tile] += 1);
    let stirred: Vec<Tile> = (0..grid.len()).filter(|&tile| counts[tile] >= 2).collect();
    let places = grid.clusters(&stirred, REACH).into_iter().map(|region| grid.bounds(region));
    places.filter_map(|place| beat_in(grid, place, onsets, query)).collect()
}

fn beat_in(grid: Grid, place: Rect, onsets: &Onsets, query: &Query) -> Option<Beat> {
    let times = onsets.iter().filter(|(_, tiles)| tiles.iter().any(|&tile| place.encloses(grid.rect(tile))));
    let times: Vec<Moment> = times.map(|(&at, _)| at).collect();
    let all: Vec<Interval> =
        times.chunk_by(|a, b| *b - *a < ONE_TURN).map(|turn| Interval::new(turn[0], turn[turn.len() - 1])).collect();
    let gaps: Vec<Duration> = all.windows(2).map(|pair| pair[1].start - pair[0].start).collect();
    // The last stretch of turns that were steady. An action may have broken into them since.
    let steady_before =
        |end: usize| gaps[..end].iter().rev().take_while(|gap| gap.abs_diff(gaps[end - 1]) <= OFF_BEAT).count();
    let end = (1..=gaps.len()).rev().find(|&end| steady_before(end) + 1 >= LEAST_TURNS)?;
    let turns = &all[end - steady_before(end)..=end];
    let (first, last) = (turns[0], turns[turns.len() - 1]);
    let period = (last.start - first.start) / (turns.len() - 1) as u32;

    let mark_before = |turn: &Interval| query.earlier_marks.iter().find(|&&mark| mark <= turn.start).copied();
    // Another tool takes its own time, so after its marks no offset tells an answer.
    let may_be_answers = query.is_mark_loose && mark_before(&last) > Some(first.start - period);
    let prompted = turns.iter().filter(|turn| is_prompted(turn.start, &query.earlier_marks)).count();
    let is_its_own = prompted * 4 <= turns.len() && !may_be_answers;
    let is_going = query.mark - last.start <= period + OFF_BEAT;
    let is_resting = turns.iter().all(|turn| turn.length() * 2 <= period);
    (is_resting && is_its_own && (is_going || !is_figure(grid, place))).then(|| Beat {
        place,
        turns: turns.to_vec(),
        period,
        offsets: turns.iter().filter_map(|turn| Some(turn.start - mark_before(turn)?)).collect(),
        is_going,
    })
}
