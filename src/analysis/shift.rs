//! Recognises content that only moved: a scroll, a page pushed down by a banner, a toast making room for another.

use std::collections::HashSet;

use crate::model::{Pixels, Point, Rect, Size};
use crate::timeline::tiles::{Grid, Tile, luma};

/// Tiles that are looked for in the other frame.
const PROBES: usize = 6;
const SHIFTS: usize = 3;
/// Mean levels by which a moved patch may differ: it falls on the codec's blocks in another way.
const PATCH_NOISE: u32 = 6;
/// Levels by which the mean of a moved cell may differ.
const CELL_NOISE: i32 = 12;

/// A frame's brightness.
pub struct Gray {
    size: Size,
    levels: Vec<u8>,
}

impl Gray {
    pub fn of(pixels: &Pixels) -> Self {
        let level = |rgb: &[u8]| luma(rgb[0].into(), rgb[1].into(), rgb[2].into()) as u8;
        Self { size: pixels.size(), levels: pixels.image().chunks_exact(3).map(level).collect() }
    }

    /// `rect` must lie in the frame.
    fn rows(&self, rect: Rect) -> impl Iterator<Item = &[u8]> {
        let width = self.size.width as usize;
        (rect.y..rect.bottom())
            .map(move |y| &self.levels[y as usize * width + rect.x as usize..][..rect.width as usize])
    }

    fn get(&self, x: i32, y: i32) -> Option<i32> {
        let inside = self.size.bounds().contains(Point { x, y });
        inside.then(|| self.levels[y as usize * self.size.width as usize + x as usize].into())
    }

    /// The difference between `patch` here and `there` in `other`, if it is small enough for a match.
    fn matches(&self, patch: Rect, other: &Self, there: Rect) -> Option<u32> {
        if !other.size.bounds().encloses(there) {
            return None;
        }
        let limit = patch.area() as u32 * PATCH_NOISE;
        self.rows(patch).zip(other.rows(there)).try_fold(0, |sum, (a, b)| {
            Some(sum + a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>()).filter(|&sum| sum <= limit)
        })
    }
}

/// Those of `tiles` that are not `other`'s content moved straight up, down or sideways. `detailed` are the ones
/// among them that can be recognised.
pub fn unexplained(grid: Grid, frame: &Gray, other: &Gray, tiles: &[Tile], detailed: &[Tile]) -> Vec<Tile> {
    let (mut tiles, mut detailed) = (tiles.to_vec(), detailed.to_vec());
    // Where rows repeat, the best shift may only lay one on its twin. What that leaves shows the true one.
    for _ in 0..SHIFTS {
        let Some(shift) = best_shift(grid, frame, other, &detailed) else { break };
        tiles.retain(|&tile| !is_moved(grid, frame, other, tile, shift));
        let left: HashSet<&Tile> = tiles.iter().collect();
        detailed.retain(|tile| left.contains(tile));
    }
    tiles
}

fn best_shift(grid: Grid, frame: &Gray, other: &Gray, detailed: &[Tile]) -> Option<Point> {
    let probes = detailed.iter().step_by(detailed.len().div_ceil(PROBES).max(1));
    let mut shifts: Vec<Point> = Vec::new();
    for shift in probes.flat_map(|&tile| shifts_of(grid, frame, other, tile)) {
        if !shifts.contains(&shift) {
            shifts.push(shift);
        }
    }
    // Rows of a list look alike, so each shift is tried on a sample and only the best on all.
    let sample: Vec<Tile> = detailed.iter().copied().step_by(detailed.len().div_ceil(96).max(1)).collect();
    let fits = |tile: Tile, shift: Point| is_moved(grid, frame, other, tile, shift);
    let scored = shifts.into_iter().map(|shift| (sample.iter().filter(|&&tile| fits(tile, shift)).count(), shift));
    scored.max_by_key(|&(score, _)| score).filter(|&(score, _)| score * 3 >= sample.len()).map(|(_, shift)| shift)
}

/// The few offsets at which `other` has this tile's content, and `frame` has it no longer.
fn shifts_of(grid: Grid, frame: &Gray, other: &Gray, tile: Tile) -> Vec<Point> {
    let (side, bounds) = (grid.side(), grid.size.bounds());
    let rect = grid.rect(tile);
    let patch = Rect::new(rect.x - side / 2, rect.y, side * 2, side).intersection(bounds);
    let vertical = (-patch.y..bounds.height - patch.y).map(|y| Point { x: 0, y });
    let horizontal = (-patch.x..bounds.width - patch.x).map(|x| Point { x, y: 0 });
    let mut found: Vec<(u32, Point)> = vertical
        .chain(horizontal)
        .filter(|&shift| shift != Point::default())
        .filter_map(|shift| Some((frame.matches(patch, other, patch.moved(shift))?, shift)))
        // What is still in its old place too was copied, not moved: a second "Saved" below the first is new.
        .filter(|&(_, shift)| frame.matches(patch.moved(shift), other, patch.moved(shift)).is_none())
        .collect();
    found.sort_unstable_by_key(|&(difference, shift)| (difference, shift.x.abs() + shift.y.abs()));
    found.into_iter().take(4).map(|(_, shift)| shift).collect()
}

/// Each pixel may match the moved or the unmoved frame, because a tile can hold the edge of what moved.
fn is_moved(grid: Grid, frame: &Gray, other: &Gray, tile: Tile, shift: Point) -> bool {
    (0..16).map(|cell| grid.cell_rect(tile, cell).intersection(grid.size.bounds())).all(|cell| {
        let points = (cell.y..cell.bottom()).flat_map(|y| (cell.x..cell.right()).map(move |x| (x, y)));
        let residue = points.filter_map(|(x, y)| {
            let level = frame.get(x, y)?;
            let options = [other.get(x + shift.x, y + shift.y), other.get(x, y)];
            options.into_iter().flatten().map(|option| level - option).min_by_key(|difference| difference.abs())
        });
        residue.sum::<i32>().abs() <= CELL_NOISE * cell.area() as i32
    })
}
