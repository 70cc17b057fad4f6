//! How much of a candidate is to be seen in no other frame: not at the mark, not now, and not in a state before it.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;

use super::ink::OwnInk;
use super::params::{MAX_COMPARED, OWN_COLOR, REACH};
use super::segment::SizeSegment;
use super::shift::Ways;
use super::state::FrameSource;
use crate::model::Moment;
use crate::timeline::tiles::{Tile, TileFingerprint};

/// A frame that a candidate may only repeat.
#[derive(Clone, Copy)]
pub struct Reference {
    pub at: Moment,
    pub ways: Ways,
}

#[derive(Clone, Default)]
pub struct Novelty {
    /// The tiles with letters or other shapes of its own.
    pub shapes: Vec<Tile>,
    /// How many of those lie side by side at most, as the letters of a word do.
    pub longest: usize,
    /// Those that have only a straight edge.
    pub lines: Vec<Tile>,
    /// Those that have a colour of their own.
    pub colored: Vec<Tile>,
    /// How many tiles' shapes were found in another place.
    pub moved: usize,
    /// For each reference, how many tiles' shapes it was the first to have.
    pub found_in: Vec<usize>,
}

/// Compares frames, for a limited number of candidates. The rest are judged by their tiles alone.
pub struct Comparer<'a> {
    segment: &'a SizeSegment,
    frames: &'a dyn FrameSource,
    budget: Cell<usize>,
}

impl<'a> Comparer<'a> {
    pub fn new(segment: &'a SizeSegment, frames: &'a dyn FrameSource) -> Self {
        Self { segment, frames, budget: Cell::new(MAX_COMPARED) }
    }

    fn look(&self, tile: Tile, at: Moment) -> &TileFingerprint {
        self.segment.tile_runs.fingerprint_at(tile, at)
    }

    /// Motion has one look for all of its frames, so it counts as different from any.
    fn is_same(&self, tile: Tile, one: Moment, other: Moment) -> bool {
        let tile_runs = &self.segment.tile_runs;
        let [one, other] = [one, other].map(|at| &tile_runs.runs(tile)[tile_runs.index_at(tile, at)]);
        one.motion.is_none() && other.motion.is_none() && !one.fingerprint.differs(&other.fingerprint)
    }

    fn has(&self, reference: &Reference, tile: Tile, at: Moment) -> bool {
        reference.ways.counts_what_stayed() && self.is_same(tile, at, reference.at)
    }

    fn is_empty(&self, tile: Tile, at: Moment) -> bool {
        self.is_same(tile, at, at) && self.look(tile, at).is_uniform()
    }

    /// By the tiles' looks alone, which cannot tell that something has moved. `tiles` are in order.
    pub fn estimate(&self, tiles: &[Tile], at: Moment, references: &[Reference]) -> Novelty {
        let mut novelty = Novelty { found_in: vec![0; references.len()], ..Novelty::default() };
        for &tile in tiles {
            let look = self.look(tile, at);
            let is_in = |reference: &Reference| {
                self.has(reference, tile, at)
                    || reference.ways.counts_what_stayed() && look.is_fainter(self.look(tile, reference.at))
            };
            match references.iter().position(is_in) {
                Some(index) => novelty.found_in[index] += usize::from(look.is_detailed()),
                None if look.is_detailed() => novelty.shapes.push(tile),
                None if !look.is_flat() => novelty.lines.push(tile),
                None => {}
            }
            if look.color_beyond(
                references
                    .iter()
                    .filter(|reference| reference.ways.counts_what_stayed())
                    .map(|reference| self.look(tile, reference.at)),
            ) > OWN_COLOR
            {
                novelty.colored.push(tile);
            }
        }
        Novelty { longest: self.longest(&novelty.shapes), ..novelty }
    }

    fn longest(&self, shapes: &[Tile]) -> usize {
        let grid = self.segment.tile_runs.grid;
        let columns = |cluster: Vec<Tile>| cluster.iter().map(|tile| tile % grid.columns).collect::<HashSet<_>>().len();
        grid.clusters(shapes, REACH).into_iter().map(columns).max().unwrap_or(0)
    }

    /// The same by pixels, where those are still kept.
    pub fn compare(&self, tiles: &[Tile], at: Moment, references: &[Reference]) -> Novelty {
        let (grid, estimate) = (self.segment.tile_runs.grid, self.estimate(tiles, at, references));
        let pixels = |at: Moment| self.frames.pixels(at).filter(|pixels| pixels.size() == grid.size);
        let Some(budget) = self.budget.get().checked_sub(1) else { return estimate };
        let Some(frame) = pixels(at) else { return estimate };
        self.budget.set(budget);

        let is_known = |tile: Tile| references.iter().any(|reference| self.has(reference, tile, at));
        let mut ink =
            OwnInk::of(grid, frame, tiles.iter().copied().filter(|&tile| !self.is_empty(tile, at) && !is_known(tile)));
        let mut found_in = vec![0; references.len()];
        for &tile in tiles.iter().filter(|&&tile| self.look(tile, at).is_detailed()) {
            let first = references.iter().position(|reference| self.has(reference, tile, at));
            first.into_iter().for_each(|index| found_in[index] += 1);
        }
        for (index, reference) in references.iter().enumerate() {
            let is_twin =
                |earlier: &Reference| (0..grid.len()).all(|tile| self.is_same(tile, earlier.at, reference.at));
            if references[..index].iter().any(|earlier| earlier.ways == reference.ways && is_twin(earlier)) {
                continue;
            }
            // A frame is decoded only if it can have any of the ink.
            let (decoded, before) = (OnceCell::new(), ink.shapes().len());
            let other = || decoded.get_or_init(|| pixels(reference.at)).as_deref();
            let may_be_there =
                reference.ways.counts_what_stayed() && ink.tiles().any(|tile| !self.is_empty(tile, reference.at));
            if let Some(other) = may_be_there.then(other).flatten() {
                ink.remove_same(other);
            }
            let is_vacated = |tile: Tile| !self.is_empty(tile, reference.at) && !self.is_same(tile, at, reference.at);
            let may_have_moved =
                reference.ways != Ways::None && !ink.shapes().is_empty() && (0..grid.len()).any(is_vacated);
            if let Some(other) = may_have_moved.then(other).flatten() {
                ink.remove_moved(other, reference.ways, is_vacated);
            }
            found_in[index] += before - ink.shapes().len();
        }
        let shapes = ink.shapes();
        let lines = ink.tiles().filter(|tile| shapes.binary_search(tile).is_err()).collect();
        // What has moved brings its colours along.
        let mut colored = estimate.colored;
        if ink.moved.len() > shapes.len() {
            let near = grid.widen(shapes.iter().copied(), 1);
            colored = grid
                .clusters(&colored, 1)
                .into_iter()
                .filter(|cluster| cluster.iter().any(|tile| near.contains(tile)))
                .flatten()
                .collect();
        }
        Novelty { longest: self.longest(&shapes), shapes, lines, colored, moved: ink.moved.len(), found_in }
    }
}
