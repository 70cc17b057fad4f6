//! The questions about a state that need its pixels: is it only other content, moved?

use std::collections::HashMap;
use std::rc::Rc;

use super::segment::SizeSegment;
use super::shift::{self, Gray};
use super::state::{FrameSource, State};
use crate::model::{Interval, Moment, ms};
use crate::timeline::tiles::Tile;

/// Pixels are compared for this many states at most. The rest are listed as the tiles found them.
const COMPARED: usize = 16;

/// Frames in grey, each converted once.
pub struct PixelChecks<'a> {
    segment: &'a SizeSegment,
    frame_source: &'a dyn FrameSource,
    grays: HashMap<Moment, Option<Rc<Gray>>>,
    budget: usize,
}

impl<'a> PixelChecks<'a> {
    pub fn new(segment: &'a SizeSegment, frame_source: &'a dyn FrameSource) -> Self {
        Self { segment, frame_source, grays: HashMap::new(), budget: COMPARED }
    }

    fn gray(&mut self, at: Moment) -> Option<Rc<Gray>> {
        if self.grays.len() > 8 {
            self.grays.clear();
        }
        let pixels = || self.frame_source.pixels(at).filter(|pixels| pixels.size() == self.segment.tile_runs.grid.size);
        self.grays.entry(at).or_insert_with(|| pixels().map(|pixels| Rc::new(Gray::of(&pixels)))).clone()
    }

    /// Those of `tiles` that are not, at `at`, moved content of the frame at `other`.
    fn unexplained(&mut self, tiles: &[Tile], at: Moment, other: Moment) -> Vec<Tile> {
        let (grid, tile_runs) = (self.segment.tile_runs.grid, &self.segment.tile_runs);
        let detailed: Vec<Tile> =
            tiles.iter().copied().filter(|&tile| tile_runs.fingerprint_at(tile, at).is_detailed()).collect();
        // Something can only have moved here if detail went missing somewhere.
        let vacated = (0..grid.len()).filter(|&tile| {
            let then = tile_runs.fingerprint_at(tile, other);
            then.is_detailed()
                && (then.differs(tile_runs.fingerprint_at(tile, at))
                    || tile_runs.runs(tile)[tile_runs.index_at(tile, at)].fleeting)
        });
        if detailed.is_empty() || vacated.count() * 4 < detailed.len() {
            return tiles.to_vec();
        }
        match self.gray(at).zip(self.gray(other)) {
            Some((frame, other)) => shift::unexplained(grid, &frame, &other, tiles, &detailed),
            None => tiles.to_vec(),
        }
    }

    /// Takes from a state what the references show elsewhere. False if nothing of its own is left.
    pub fn strip_moved(&mut self, state: &mut State, references: &[Moment]) -> bool {
        let Some(budget) = self.budget.checked_sub(1) else { return true };
        self.budget = budget;
        let (tile_runs, at) = (&self.segment.tile_runs, state.whole.middle());
        let mut own = state.tiles.clone();
        for (index, &reference) in references.iter().enumerate() {
            let same = |&earlier: &Moment| {
                (0..tile_runs.grid.len()).all(|tile| {
                    !tile_runs.fingerprint_at(tile, earlier).differs(tile_runs.fingerprint_at(tile, reference))
                })
            };
            if !references[..index].iter().any(same) {
                own = self.unexplained(&own, at, reference);
            }
        }
        // A stop in a long scroll shows rows that neither end does, but its two neighbours between them do.
        if !own.is_empty() && state.region.area() * 8 >= tile_runs.grid.size.area() {
            let ahead = self.unexplained(&state.tiles, at, state.during.start - ms(1));
            let rest = self.unexplained(&ahead, at, state.during.end + ms(1));
            if ahead.len() * 5 < state.tiles.len() * 4 && rest.len() < ahead.len().max(1) {
                own.retain(|tile| rest.contains(tile));
            }
        }
        if own.len() == state.tiles.len() {
            return true;
        }
        // Where nearly all has moved, a few scattered tiles are the codec's noise.
        if own.len() * 8 < state.tiles.len() {
            let is_solid = |cluster: &Vec<Tile>| {
                cluster.iter().filter(|&&tile| tile_runs.fingerprint_at(tile, at).is_detailed()).count() >= 4
            };
            own = tile_runs.grid.clusters(&own, 1).into_iter().filter(is_solid).flatten().collect();
        }
        let is_left = own.iter().any(|&tile| tile_runs.fingerprint_at(tile, at).is_detailed());
        state.weight = state.weight * own.len() as u64 / state.tiles.len() as u64;
        state.region = tile_runs.grid.bounds(own.iter().copied());
        state.tiles = own;
        is_left
    }

    /// Whether most of a movement, from one moment to the next, is one shift.
    pub fn is_scrolling(&mut self, state: &State) -> bool {
        let length = state.during.length();
        let segment = self.segment;
        let is_stepped =
            |at: Moment| !state.tiles.iter().any(|&tile| segment.animates(tile, Interval::new(at - ms(1), at)));
        let is_shift = |fifths: u32| {
            let at = state.during.start + length * fifths / 5;
            let tile_runs = &self.segment.tile_runs;
            let last_step =
                state.tiles.iter().map(|&tile| tile_runs.runs(tile)[tile_runs.index_at(tile, at)].start).max();
            let before = last_step.filter(|_| is_stepped(at)).unwrap_or(at) - self.segment.pace.fleeting;
            let mut rest = self.unexplained(&state.tiles, at, before);
            // A long step brings many new rows, which the next step takes along.
            let next_step = |&tile: &Tile| Some(tile_runs.runs(tile).get(tile_runs.index_at(tile, at) + 1)?.start);
            let after =
                state.tiles.iter().filter_map(next_step).filter(|&next| next > at + segment.pace.fleeting).min();
            if let Some(after) = after.filter(|_| is_stepped(at) && rest.len() < state.tiles.len()) {
                rest = self.unexplained(&rest, at, after);
            }
            rest.len() * 2 < state.tiles.len()
        };
        [2, 3, 1].into_iter().any(is_shift)
    }
}
