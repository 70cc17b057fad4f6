//! Changes that only show where the pointer and the focus are.

use super::bursts::Burst;
use super::params::{BLINKS_IN, GLOW, REACTS_WITHIN, RIPPLE, RIPPLES_FOR};
use crate::model::{Interval, Moment, Rect};
use crate::timeline::tiles::{CELLS, Grid, Tile, TileFingerprint, TileRuns, VISIBLE};

/// A control that the pointer entered, left, pressed or took the focus from.
#[derive(Clone, Copy, Debug)]
pub struct Control {
    pub rect: Rect,
    pub at: Moment,
}

impl Control {
    /// All that its looks can reach.
    pub(super) fn halo(&self, grid: Grid) -> Rect {
        self.rect.grown(grid.side())
    }

    /// Whether a change of this `strength` in a tile can be the control's reaction.
    pub(super) fn may_cause(&self, grid: Grid, tile: Tile, at: Moment, strength: u8) -> bool {
        let within = if f32::from(strength) <= 2.0 * RIPPLE { RIPPLES_FOR } else { REACTS_WITHIN };
        // A transition that was already under way merges with the reaction.
        Interval::new(self.at - REACTS_WITHIN, self.at + within).contains(at)
            && self.halo(grid).overlaps(grid.rect(tile))
    }

    /// Whether `to` is `from` with a ring around the control and other colours in it, but the same shapes.
    pub(super) fn only_restyles(&self, grid: Grid, tile: Tile, from: &TileFingerprint, to: &TileFingerprint) -> bool {
        let cell = grid.cell as i32;
        let (ring, face) = (self.rect.grown(2 * cell), self.rect.grown(-cell));
        let mut inside = Vec::with_capacity(CELLS * CELLS);
        for index in 0..CELLS * CELLS {
            let rect = grid.cell_rect(tile, index);
            if face.encloses(rect) {
                inside.push((f32::from(from.luma[index]), f32::from(to.luma[index])));
            } else if !ring.overlaps(rect) && from.cell_distance(to, index) > GLOW {
                return false;
            }
        }
        let swapped: Vec<(f32, f32)> = inside.iter().map(|&(from, to)| (to, from)).collect();
        misfit(&inside).max(misfit(&swapped)) <= RIPPLE
    }
}

/// Whether two looks have the same shapes, in whatever colours.
pub fn has_same_shapes(one: &TileFingerprint, other: &TileFingerprint) -> bool {
    let pairs = |a: &TileFingerprint, b: &TileFingerprint| -> Vec<(f32, f32)> {
        a.luma.iter().zip(b.luma).map(|(&a, b)| (a.into(), b.into())).collect()
    };
    one.is_detailed() && misfit(&pairs(one, other)).max(misfit(&pairs(other, one))) <= f32::from(VISIBLE)
}

/// How far the worst point is from the straight line that fits them best.
fn misfit(points: &[(f32, f32)]) -> f32 {
    let mean = |value: &dyn Fn(&(f32, f32)) -> f32| points.iter().map(value).sum::<f32>() / points.len().max(1) as f32;
    let (x, y) = (mean(&|point| point.0), mean(&|point| point.1));
    // The added variance keeps noise in a flat area from being stretched into a shape.
    let slope = mean(&|point| (point.0 - x) * (point.1 - y)) / (mean(&|point| (point.0 - x).powi(2)) + 16.0);
    points.iter().map(|point| (point.1 - y - slope * (point.0 - x)).abs()).fold(0.0, f32::max)
}

/// Whether all that some bursts changed is a caret. They lie in `bounds`.
pub(super) fn are_blinks<'a>(own: impl Iterator<Item = &'a Burst>, bounds: Rect, tile_runs: &'a TileRuns) -> bool {
    let changes = own.flat_map(|burst| {
        burst
            .fingerprints(tile_runs)
            .map(move |fingerprint| (burst.tile, burst.before(tile_runs).unwrap_or(fingerprint), fingerprint))
    });
    is_caret(tile_runs.grid, bounds, changes)
}

/// Whether `changes`, which lie in `bounds`, are one thin upright line.
pub(super) fn is_caret<'a>(
    grid: Grid,
    bounds: Rect,
    changes: impl Iterator<Item = (Tile, &'a TileFingerprint, &'a TileFingerprint)>,
) -> bool {
    if bounds.width > 2 * grid.side() || bounds.height > 5 * grid.side() {
        return false;
    }
    let cells = |(tile, from, to): (Tile, &'a TileFingerprint, &'a TileFingerprint)| {
        (0..CELLS * CELLS).map(move |cell| (from.cell_distance(to, cell), grid.cell_rect(tile, cell)))
    };
    let changed: Vec<(u8, Rect)> = changes.flat_map(cells).collect();
    let strongest = changed.iter().map(|&(distance, _)| distance).max().unwrap_or(0);
    let line = changed.iter().filter(|(distance, _)| *distance > strongest / 4).map(|&(_, rect)| rect);
    line.reduce(Rect::union).is_some_and(|line| line.width == grid.cell as i32 && line.height >= 4 * line.width)
}

/// Whether a burst changed only one or two columns of its tile's cells, and briefly.
pub(super) fn is_thin(burst: &Burst, tile_runs: &TileRuns) -> bool {
    let Some(before) = burst.before(tile_runs) else { return false };
    let has_changed = |column: usize| {
        burst.fingerprints(tile_runs).any(|look| {
            (0..CELLS).any(|row| look.luma[row * CELLS + column].abs_diff(before.luma[row * CELLS + column]) > VISIBLE)
        })
    };
    let columns: Vec<usize> = (0..CELLS).filter(|&column| has_changed(column)).collect();
    burst.during.length() < BLINKS_IN
        && columns.last().zip(columns.first()).is_none_or(|(last, first)| last - first <= 1)
}
