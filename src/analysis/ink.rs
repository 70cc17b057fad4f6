//! A frame's ink is its sharp edges. Ink that another frame has too, however faint, dimmed or moved, is nothing new.
//!
//! This one comparison recognises a stop in a fade, a half-drawn page, half-typed text, a scroll and a toast that was pushed down.

use std::sync::Arc;

use super::gray::Gray;
use super::params::{
    EDGE, FAINTEST_EDGE, LEAST_EDGES, MAX_DIMMING, MAX_SHIFTS, OWN_MESSAGE, OWN_PERCENT, SHIFT_SAMPLE,
};
use super::shift::{Ways, likely_shifts};
use crate::model::{Pixels, Point};
use crate::timeline::tiles::{Grid, Tile};

/// A tile with the pixels around it, so that an edge may be found one pixel off.
const MARGIN: i32 = 2;

/// The edges of one tile. The first list has those met from left to right, the second those from top to bottom.
struct TileInk {
    tile: Tile,
    /// Each with its place and its slope.
    edges: [Vec<(usize, i16)>; 2],
}

impl TileInk {
    fn of(grid: Grid, frame: &Pixels, tile: Tile) -> Self {
        let (side, width) = (grid.side() as usize, (grid.side() + 2 * MARGIN) as usize);
        let places =
            (0..side * side).map(|index| (index / side + MARGIN as usize) * width + index % side + MARGIN as usize);
        let edges = Gray::of(frame, grid.rect(tile).grown(MARGIN)).slopes().map(|slopes| {
            places.clone().map(|place| (place, slopes[place])).filter(|(_, slope)| slope.abs() >= EDGE).collect()
        });
        Self { tile, edges }
    }

    /// Text and corners have edges both ways, and a straight line has not.
    fn is_shape(&self) -> bool {
        self.edges.iter().all(|edges| edges.len() >= LEAST_EDGES)
    }

    fn count(&self) -> usize {
        self.edges[0].len() + self.edges[1].len()
    }

    /// The edges that `other` has at none of `shifts`, unless they are so few as to be noise.
    fn missing_from(&self, grid: Grid, other: &Pixels, shifts: &[Point]) -> Option<Self> {
        let (mut edges, rect) = (self.edges.clone(), grid.rect(self.tile).grown(MARGIN));
        for &shift in shifts {
            let slopes = Gray::of(other, rect.moved(shift)).slopes();
            for ((edges, slopes), step) in edges.iter_mut().zip(slopes).zip([1, rect.width as usize]) {
                edges.retain(|&(place, slope)| {
                    let least = (slope.abs() / MAX_DIMMING).max(FAINTEST_EDGE);
                    [place - step, place, place + step].iter().all(|&near| slopes[near] * slope.signum() < least)
                });
            }
        }
        let missing = Self { tile: self.tile, edges };
        (missing.count() >= 2 * LEAST_EDGES && missing.count() * 100 >= self.count() * OWN_PERCENT).then_some(missing)
    }
}

/// What is left of a candidate's ink, as frame after frame is compared with it.
pub struct OwnInk {
    grid: Grid,
    frame: Arc<Pixels>,
    /// Each tile's whole ink, and whether what no frame has of it is a shape.
    left: Vec<(TileInk, bool)>,
    /// The tiles whose shapes were found in another place.
    pub moved: Vec<Tile>,
}

impl OwnInk {
    pub fn of(grid: Grid, frame: Arc<Pixels>, tiles: impl Iterator<Item = Tile>) -> Self {
        let inks = tiles.map(|tile| TileInk::of(grid, &frame, tile)).filter(|ink| ink.count() >= 2 * LEAST_EDGES);
        let left = inks.map(|ink| (ink.is_shape(), ink)).map(|(is_shape, ink)| (ink, is_shape)).collect();
        Self { grid, frame, left, moved: Vec::new() }
    }

    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        self.left.iter().map(|(ink, _)| ink.tile)
    }

    pub fn shapes(&self) -> Vec<Tile> {
        self.left.iter().filter(|(_, is_shape)| *is_shape).map(|(ink, _)| ink.tile).collect()
    }

    /// Takes away what `other` has in the same place.
    pub fn remove_same(&mut self, other: &Pixels) {
        self.remove(other, &[Point::default()], |_| true);
    }

    /// Takes away what `other` has in another place. What `is_vacated` denies is still in that place too, so it was
    /// copied: a second "Saved" below the first is new. Returns the offset at which most was found.
    pub fn remove_moved(&mut self, other: &Pixels, ways: Ways, is_vacated: impl Fn(Tile) -> bool) -> Option<Point> {
        let (grid, mut first) = (self.grid, None);
        let has_left = |tile: Tile, shift: Point| grid.under(grid.rect(tile).moved(shift)).any(&is_vacated);
        // Where rows repeat, the best shift may only lay one on its twin. What that leaves shows the true one.
        for _ in 0..MAX_SHIFTS {
            let shapes = self.shapes();
            let sample =
                self.left.iter().filter(|(_, is_shape)| *is_shape).step_by(shapes.len().div_ceil(SHIFT_SAMPLE).max(1));
            let fits = |shift: Point| {
                let is_there = |(ink, _): &&(TileInk, bool)| {
                    has_left(ink.tile, shift) && ink.missing_from(grid, other, &[shift]).is_none()
                };
                (sample.clone().filter(is_there).count(), shift)
            };
            let best =
                likely_shifts(grid, &self.frame, other, &shapes, ways).into_iter().map(fits).max_by_key(|fit| fit.0);
            let size = sample.count();
            // One letter is found in any text, and the corner of one box in any other.
            let Some((_, shift)) = best.filter(|&(count, _)| count >= size.min(3) && count * 4 >= size) else { break };
            first = first.or(Some(shift));
            self.remove(other, &[shift, Point::default()], |tile| has_left(tile, shift));
            let left = self.shapes();
            self.moved.extend(shapes.into_iter().filter(|tile| left.binary_search(tile).is_err()));
        }
        first
    }

    /// Whether its upper shapes are all there again further down.
    pub fn is_doubled(&self) -> bool {
        let (grid, shapes) = (self.grid, self.shapes());
        let place = grid.bounds(shapes.iter().copied());
        let is_twin = |shift: &Point| {
            let is_upper = |(ink, is_shape): &&(TileInk, bool)| {
                *is_shape && grid.rect(ink.tile).bottom() + shift.y <= place.bottom() + grid.side() / 2
            };
            let upper = || self.left.iter().filter(is_upper);
            let found = upper().filter(|(ink, _)| ink.missing_from(grid, &self.frame, &[*shift]).is_none()).count();
            found >= 2 * OWN_MESSAGE && found * 3 >= shapes.len() && found * 20 >= upper().count() * 19
        };
        let shifts = likely_shifts(grid, &self.frame, &self.frame, &shapes[..shapes.len() / 2], Ways::Any);
        shifts
            .iter()
            .filter(|shift| shift.x == 0 && shift.y >= 2 * grid.side() && shift.y * 2 >= place.height - 2 * grid.side())
            .any(is_twin)
    }

    fn remove(&mut self, other: &Pixels, shifts: &[Point], is_due: impl Fn(Tile) -> bool) {
        self.left.retain_mut(|(ink, is_shape)| {
            !is_due(ink.tile)
                || ink
                    .missing_from(self.grid, other, shifts)
                    .inspect(|missing| *is_shape &= missing.is_shape())
                    .is_some()
        });
    }
}
