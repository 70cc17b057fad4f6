//! How a frame is cut into tiles, and which tiles are near each other.

use crate::model::{Rect, Size};

/// A tile's place in the grid, row by row.
pub type Tile = usize;

/// A tile is this many cells wide and high.
pub const CELLS: usize = 4;

/// Above this many pixels cells double in size, which keeps the work per frame near that of a 1080p screen.
const FINE_UP_TO: u64 = 2_800_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub size: Size,
    /// A cell's side in pixels.
    pub cell: usize,
    pub columns: usize,
    pub rows: usize,
}

impl Grid {
    pub fn new(size: Size) -> Self {
        let cell = if size.area() > FINE_UP_TO { 8 } else { 4 };
        let count = |pixels: u32| (pixels as usize).div_ceil(cell * CELLS);
        Self { size, cell, columns: count(size.width), rows: count(size.height) }
    }

    pub fn len(self) -> usize {
        self.columns * self.rows
    }

    /// A tile's side in pixels.
    pub fn side(self) -> i32 {
        (self.cell * CELLS) as i32
    }

    pub fn rect(self, tile: Tile) -> Rect {
        let side = self.side();
        Rect::new((tile % self.columns) as i32 * side, (tile / self.columns) as i32 * side, side, side)
    }

    pub fn cell_rect(self, tile: Tile, cell: usize) -> Rect {
        let (corner, side) = (self.rect(tile), self.cell as i32);
        Rect::new(corner.x + (cell % CELLS) as i32 * side, corner.y + (cell / CELLS) as i32 * side, side, side)
    }

    /// The box around `tiles`, within the frame.
    pub fn bounds(self, tiles: impl IntoIterator<Item = Tile>) -> Rect {
        let all = tiles.into_iter().map(|tile| self.rect(tile)).reduce(Rect::union);
        all.unwrap_or_default().intersection(self.size.bounds())
    }

    /// The tiles that `rect` touches.
    pub fn under(self, rect: Rect) -> impl Iterator<Item = Tile> {
        let (rect, side) = (rect.intersection(self.size.bounds()), self.side() as usize);
        let range = |from: i32, to: i32| match rect.is_empty() {
            true => 0..0,
            false => from as usize / side..(to as usize).div_ceil(side),
        };
        let columns = range(rect.x, rect.right());
        range(rect.y, rect.bottom()).flat_map(move |row| columns.clone().map(move |x| row * self.columns + x))
    }

    /// `tile` and all within `reach` of it.
    pub fn around(self, tile: Tile, reach: usize) -> impl Iterator<Item = Tile> {
        let near = |at: usize, count: usize| at.saturating_sub(reach)..(at + reach + 1).min(count);
        let columns = near(tile % self.columns, self.columns);
        let rows = near(tile / self.columns, self.rows);
        rows.flat_map(move |row| columns.clone().map(move |x| row * self.columns + x))
    }

    /// `tiles` and all within `reach` of them, each once.
    pub fn widen(self, tiles: impl IntoIterator<Item = Tile>, reach: usize) -> Vec<Tile> {
        let mut seen = vec![false; self.len()];
        let near = tiles.into_iter().flat_map(|tile| self.around(tile, reach));
        near.filter(|&tile| !std::mem::replace(&mut seen[tile], true)).collect()
    }

    /// Grows `seeds` by each tile within `reach` that `take` accepts. It must accept a tile at most once.
    pub fn flood(self, mut seeds: Vec<Tile>, reach: usize, mut take: impl FnMut(Tile) -> bool) -> Vec<Tile> {
        let mut next = 0;
        while let Some(&tile) = seeds.get(next) {
            seeds.extend(self.around(tile, reach).filter(|&near| take(near)));
            next += 1;
        }
        seeds
    }

    /// Splits `tiles` into groups with more than `reach` between them.
    pub fn clusters(self, tiles: &[Tile], reach: usize) -> Vec<Vec<Tile>> {
        let mut left = vec![false; self.len()];
        tiles.iter().for_each(|&tile| left[tile] = true);
        let mut groups = Vec::new();
        for &seed in tiles {
            if std::mem::take(&mut left[seed]) {
                groups.push(self.flood(vec![seed], reach, |tile| std::mem::take(&mut left[tile])));
            }
        }
        groups
    }
}
