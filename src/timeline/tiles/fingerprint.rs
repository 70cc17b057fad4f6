//! What a tile looks like, in 24 bytes, and a frame as a grid of those.

use super::grid::{CELLS, Grid};
use crate::model::{Pixels, Rect, Size};

/// Levels by which an unchanged tile may differ from frame to frame.
pub const NOISE: u8 = 3;
/// Levels from which a person would call a tile different.
pub const VISIBLE: u8 = 8;
/// Levels between neighbouring cells that make an edge.
const EDGE: u8 = 14;

/// The mean brightness of 4x4 cells, and the mean colour of 2x2 quarters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TileFingerprint {
    pub luma: [u8; CELLS * CELLS],
    chroma: [u8; 8],
}

impl TileFingerprint {
    /// `chroma` has the quarters' blue and then their red, with 128 for grey.
    pub fn new(luma: [u8; CELLS * CELLS], chroma: [u8; 8]) -> Self {
        Self { luma, chroma }
    }

    /// The largest difference in any cell.
    pub fn distance(&self, other: &Self) -> u8 {
        let largest = |a: &[u8], b: &[u8]| a.iter().zip(b).fold(0, |most, (a, b)| a.abs_diff(*b).max(most));
        largest(&self.luma, &other.luma).max(largest(&self.chroma, &other.chroma))
    }

    pub fn differs(&self, other: &Self) -> bool {
        self.distance(other) > VISIBLE
    }

    /// All differences added up.
    pub fn mass(&self, other: &Self) -> u32 {
        let sum = |a: &[u8], b: &[u8]| a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>();
        sum(&self.luma, &other.luma) + 2 * sum(&self.chroma, &other.chroma)
    }

    /// Like [`Self::mass`], but of the tile's overall tone, so that text moving within it counts little.
    pub fn tone(&self, other: &Self) -> u32 {
        let sum = |levels: &[u8]| levels.iter().copied().map(u32::from).sum::<u32>();
        let apart = |a: &[u8], b: &[u8]| sum(a).abs_diff(sum(b));
        let ((blue, red), (other_blue, other_red)) = (self.chroma.split_at(4), other.chroma.split_at(4));
        apart(&self.luma, &other.luma) + 2 * (apart(blue, other_blue) + apart(red, other_red))
    }

    /// The difference in one cell. Colour is coarser than brightness and bleeds, so it counts half.
    pub fn cell_distance(&self, other: &Self, cell: usize) -> u8 {
        let quarter = cell / 8 * 2 + cell % CELLS / 2;
        let color = |at: usize| self.chroma[at].abs_diff(other.chroma[at]) / 2;
        self.luma[cell].abs_diff(other.luma[cell]).max(color(quarter)).max(color(quarter + 4))
    }

    /// Whether it has the shapes of `other` with less contrast, as a stop in a fade has.
    pub fn is_fainter(&self, other: &Self) -> bool {
        let centered = |look: &Self| {
            let mean = look.luma.iter().map(|&level| f32::from(level)).sum::<f32>() / look.luma.len() as f32;
            look.luma.map(|level| f32::from(level) - mean)
        };
        let (own, other) = (centered(self), centered(other));
        let pairs = || own.into_iter().zip(other);
        let share = pairs().map(|(own, other)| own * other).sum::<f32>()
            / (pairs().map(|(_, other)| other * other).sum::<f32>() + 1.0);
        (0.1..1.1).contains(&share) && pairs().all(|(own, other)| (own - share * other).abs() <= f32::from(VISIBLE))
    }

    /// By how many levels its main colour lies outside all the colours of `others`.
    pub fn color_beyond<'a>(&self, others: impl Iterator<Item = &'a Self> + Clone) -> u8 {
        let channels: [fn(&Self) -> &[u8]; 3] = [|look| &look.luma, |look| &look.chroma[..4], |look| &look.chroma[4..]];
        let beyond = |channel: fn(&Self) -> &[u8]| {
            let (own, all) =
                (channel(self).iter().copied(), others.clone().flat_map(|other| channel(other).iter().copied()));
            let (darkest, lightest) = (all.clone().min().unwrap_or(0), all.max().unwrap_or(u8::MAX));
            let mut apart = [0; CELLS * CELLS];
            apart
                .iter_mut()
                .zip(own)
                .for_each(|(apart, level)| *apart = darkest.saturating_sub(level).max(level.saturating_sub(lightest)));
            let count = channel(self).len();
            *apart[..count].select_nth_unstable(count / 2).1
        };
        channels.into_iter().map(beyond).max().unwrap_or(0)
    }

    pub fn is_flat(&self) -> bool {
        self.luma.iter().all(|level| level.abs_diff(self.luma[0]) <= VISIBLE)
    }

    /// Stricter than [`Self::is_flat`]: not even faint text is in it.
    pub fn is_uniform(&self) -> bool {
        self.luma.iter().all(|level| level.abs_diff(self.luma[0]) <= NOISE)
    }

    /// Whether it has edges both ways, as text and corners do. Only such a tile proves, by not changing, that its
    /// content stands still: a flat area or a straight edge can slide and look the same.
    pub fn is_detailed(&self) -> bool {
        let edge = |cell: usize, step: usize| self.luma[cell].abs_diff(self.luma[cell + step]) >= EDGE;
        (0..CELLS * CELLS).any(|cell| cell % CELLS < CELLS - 1 && edge(cell, 1))
            && (0..CELLS * (CELLS - 1)).any(|cell| edge(cell, CELLS))
    }
}

/// The brightness of a colour, as JPEG has it.
pub fn luma(red: u32, green: u32, blue: u32) -> u32 {
    (77 * red + 150 * green + 29 * blue) >> 8
}

/// The looks of all of a frame's tiles.
#[derive(Clone)]
pub struct FrameFingerprint {
    pub(super) grid: Grid,
    pub(super) fingerprints: Vec<TileFingerprint>,
}

impl FrameFingerprint {
    pub fn of(pixels: &Pixels) -> Self {
        let grid = Grid::new(pixels.size());
        match grid.cell {
            4 => Self::with_cells::<4>(pixels, grid),
            _ => Self::with_cells::<8>(pixels, grid),
        }
    }

    /// `fingerprints` has one for each tile of `grid`.
    pub fn of_tiles(grid: Grid, fingerprints: Vec<TileFingerprint>) -> Self {
        Self { grid, fingerprints }
    }

    pub fn tiles(&self) -> &[TileFingerprint] {
        &self.fingerprints
    }

    /// From an image of a quarter of `size`.
    pub fn of_sketch(sketch: &Pixels, size: Size) -> Self {
        let grid = Grid::new(size);
        match grid.cell {
            4 => Self::with_cells::<1>(sketch, grid),
            _ => Self::with_cells::<2>(sketch, grid),
        }
    }

    /// The box around the tiles in which a frame of the same size differs.
    pub fn difference(&self, other: &Self) -> Option<Rect> {
        let tiles =
            (0..self.grid.len()).filter(|&tile| self.fingerprints[tile].distance(&other.fingerprints[tile]) > NOISE);
        Some(self.grid.bounds(tiles)).filter(|rect| !rect.is_empty())
    }

    pub fn size(&self) -> Size {
        self.grid.size
    }

    /// `CELL` is constant so that the inner loops unroll: this runs on every pixel of every frame.
    fn with_cells<const CELL: usize>(pixels: &Pixels, grid: Grid) -> Self {
        let (width, height) = (pixels.size().width as usize, pixels.size().height as usize);
        let area = (CELL * CELL) as u32;
        let mut fingerprints = vec![TileFingerprint::default(); grid.len()];
        let mut sums = vec![0u16; grid.columns * CELLS * CELL * 3];
        let mut colors = vec![[0i32; 8]; grid.columns];
        for (tile_row, fingerprints) in fingerprints.chunks_exact_mut(grid.columns).enumerate() {
            colors.fill([0; 8]);
            for cell_row in 0..CELLS {
                sums.fill(0);
                let top = (tile_row * CELLS + cell_row) * CELL;
                for y in top..top + CELL {
                    let row = pixels.row(y.min(height - 1));
                    sums.iter_mut().zip(row).for_each(|(sum, &level)| *sum = sum.wrapping_add(level.into()));
                }
                // Tiles that overhang the frame repeat its last pixels.
                (width * 3..sums.len()).for_each(|at| sums[at] = sums[at - 3]);
                for ((fingerprint, color), tile) in
                    fingerprints.iter_mut().zip(&mut colors).zip(sums.chunks_exact(CELLS * CELL * 3))
                {
                    for (column, cell) in tile.chunks_exact(CELL * 3).enumerate() {
                        let channel = |first: usize| (0..CELL).map(|x| u32::from(cell[x * 3 + first])).sum::<u32>();
                        let (red, blue) = (channel(0), channel(2));
                        let light = luma(red, channel(1), blue);
                        fingerprint.luma[cell_row * CELLS + column] = (light / area) as u8;
                        let quarter = cell_row / 2 * 2 + column / 2;
                        color[quarter] += blue as i32 - light as i32;
                        color[quarter + 4] += red as i32 - light as i32;
                    }
                }
            }
            for (fingerprint, color) in fingerprints.iter_mut().zip(&colors) {
                fingerprint.chroma = color.map(|sum| (128 + sum / (8 * area as i32)) as u8);
            }
        }
        Self { grid, fingerprints }
    }
}
