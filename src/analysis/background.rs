//! What the screen does by itself, learnt before the mark: regions that turn on a beat, and figures that keep changing.

use std::collections::BTreeMap;

use super::beats::{self, Beat};
use super::bursts::{Burst, Bursts, Cause};
use super::figures::Figures;
use super::onsets::{self, is_figure, is_prompted};
use super::params::{LEARNT_FOR, LOADING, RESTED};
use super::query::Query;
use crate::model::{Interval, Moment, Rect};
use crate::timeline::tiles::{Tile, TileFingerprint, TileRuns};

#[derive(Default)]
pub struct Background {
    beats: Vec<Beat>,
    figures: Figures,
    earlier_marks: Vec<Moment>,
}

impl Background {
    pub fn learn(tile_runs: &TileRuns, query: &Query) -> Self {
        let from = (query.mark - LEARNT_FOR).max(tile_runs.began + LOADING).min(query.mark);
        let onsets = onsets::within(tile_runs, Interval::new(from, query.mark));
        Self {
            beats: beats::learn(tile_runs.grid, &onsets, query),
            figures: Figures::learn(tile_runs, &onsets, query),
            earlier_marks: query.earlier_marks.clone(),
        }
    }

    pub fn is_prompted(&self, at: Moment) -> bool {
        is_prompted(at, &self.earlier_marks)
    }

    pub fn has_figure_in(&self, place: Rect) -> bool {
        self.figures.keep_changing_in(place)
    }

    /// When a carousel in `place` showed each of its last slides.
    pub fn earlier_looks(&self, place: Rect) -> impl Iterator<Item = Moment> {
        self.beats
            .iter()
            .filter(move |beat| {
                beat.place.intersection(place).area() * 2 >= place.area().min(beat.place.area()) && beat.is_sure()
            })
            .flat_map(Beat::rests)
    }

    /// Decides which bursts after the mark it would have brought anyway. Those that are ticks already keep a rhythm of
    /// their own tile's, which two toasts can have by chance. `earlier` is what it was learnt from.
    pub fn explain(&self, tile_runs: &TileRuns, earlier: &TileRuns, bursts: &mut Bursts, mark: Moment) {
        let grid = tile_runs.grid;
        let mut by_start: BTreeMap<Moment, Vec<(Tile, usize)>> = BTreeMap::new();
        for (index, burst) in bursts.all.iter().enumerate() {
            if matches!(burst.cause, Cause::Action | Cause::Tick) && burst.during.end > mark {
                by_start.entry(burst.during.start).or_default().push((burst.tile, index));
            }
        }
        let was_seen = |tile: Tile, look: &TileFingerprint| {
            earlier.runs(tile)[..=earlier.index_at(tile, mark)].iter().any(|run| !run.fingerprint.differs(look))
        };
        let (mut of_field, mut pulse) = (Vec::new(), self.figures.pulse);
        for (&at, starting) in &by_start {
            let tiles: Vec<Tile> = starting.iter().map(|&(tile, _)| tile).collect();
            let is_on_pulse = pulse.as_mut().is_some_and(|pulse| pulse.take_beat(at));
            // A piece is judged whole, so a toast that reaches into the background is no part of it.
            for piece in grid.clusters(&tiles, 1) {
                let own: Vec<usize> =
                    piece.iter().map(|tile| starting[tiles.partition_point(|other| other < tile)].1).collect();
                let (place, all) = (grid.bounds(piece), || own.iter().map(|&index| &bursts.all[index]));
                let is_new = |burst: &&Burst| {
                    burst
                        .before(tile_runs)
                        .into_iter()
                        .chain([burst.after(tile_runs)])
                        .any(|look| !was_seen(burst.tile, look))
                };
                let is_familiar = || all().filter(is_new).count() * 4 <= own.len();
                let is_sudden = all().all(|burst| burst.changes <= 2 || burst.usual() >= RESTED / 2);
                let is_turn = |beat: &Beat| {
                    beat.place.grown(grid.side()).encloses(place)
                        && (is_sudden || !is_figure(grid, beat.place) || is_familiar())
                        && beat.explains(at, mark, is_familiar())
                };
                let is_pulse = is_sudden && is_on_pulse && self.figures.may_pulse_at(grid, place);
                let cause = if is_pulse || self.beats.iter().any(is_turn) {
                    Cause::Tick
                } else if is_sudden && self.figures.is_in_field(grid, place) {
                    of_field.push((at, own));
                    continue;
                } else if is_sudden && is_figure(grid, place)
                    || all().all(|burst| burst.cause == Cause::Action)
                    || is_familiar()
                {
                    continue;
                } else {
                    Cause::Action
                };
                own.into_iter().for_each(|index| bursts.all[index].cause = cause);
            }
        }
        // A field that has stopped was only the last action's doing.
        if of_field.chunk_by(|a, b| a.0 == b.0).count() >= 2 {
            of_field.into_iter().flat_map(|(_, own)| own).for_each(|index| bursts.all[index].cause = Cause::Tick);
        }
    }
}
