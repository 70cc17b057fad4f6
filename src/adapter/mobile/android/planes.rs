//! A decoded picture's planes, and where another picture differs from it.

use crate::model::{Rect, Size};

/// Levels by which a codec's output wanders where nothing has changed.
const NOISE: u8 = 2;
/// A key frame draws a still screen anew, and gets its edges a little different. So a tile that is at rest has changed
/// only if the mean of some square has, by more than this: each a side and a level, for brightness and for colour.
const REDRAWN: [[(usize, i32); 2]; 2] = [[(4, 20), (16, 3)], [(4, 12), (8, 3)]];
/// The side of the squares in which H.264 changes a picture.
const BLOCK: usize = 16;

/// Brightness, and at half the size two colour differences.
pub struct Planes {
    pub size: Size,
    levels: [Vec<u8>; 3],
}

/// The blocks in which two pictures are not exactly the same.
pub struct Touched {
    columns: usize,
    blocks: Vec<bool>,
}

/// `area` in the pixels of a plane.
fn in_plane(area: Rect, plane: usize) -> [usize; 4] {
    let step = if plane == 0 { 1 } else { 2 };
    [area.x, area.y, area.width, area.height].map(|length| (length as usize).div_ceil(step))
}

impl Planes {
    pub fn new(size: Size) -> Self {
        let levels = [0, 1, 2].map(|plane| {
            let [.., width, height] = in_plane(size.bounds(), plane);
            vec![0; width * height]
        });
        Self { size, levels }
    }

    /// From a decoder's planes, each with the length of its padded rows.
    pub fn copy_of(size: Size, padded: [(&[u8], usize); 3]) -> Self {
        let levels = [0, 1, 2].map(|plane| {
            let ([.., width, height], (levels, stride)) = (in_plane(size.bounds(), plane), padded[plane]);
            levels.chunks(stride).take(height).map(|row| &row[..width]).collect::<Vec<_>>().concat()
        });
        Self { size, levels }
    }

    #[inline]
    fn stride(&self, plane: usize) -> usize {
        if plane == 0 { self.size.width as usize } else { self.size.width.div_ceil(2) as usize }
    }

    #[inline]
    pub fn row(&self, plane: usize, y: usize) -> &[u8] {
        &self.levels[plane][y * self.stride(plane)..][..self.stride(plane)]
    }

    pub fn touched_in(&self, next: &Self) -> Touched {
        let columns = (self.size.width as usize).div_ceil(BLOCK);
        let mut touched =
            Touched { columns, blocks: vec![false; columns * (self.size.height as usize).div_ceil(BLOCK)] };
        self.mark::<BLOCK>(next, 0, &mut touched);
        (1..3).for_each(|plane| self.mark::<{ BLOCK / 2 }>(next, plane, &mut touched));
        touched
    }

    /// `SIDE` is constant so that each comparison is one instruction: this runs on every pixel of every picture.
    fn mark<const SIDE: usize>(&self, next: &Self, plane: usize, touched: &mut Touched) {
        for y in 0..in_plane(self.size.bounds(), plane)[3] {
            let [(old, old_rest), (new, new_rest)] = [self, next].map(|one| one.row(plane, y).as_chunks::<SIDE>());
            let blocks = &mut touched.blocks[y / SIDE * touched.columns..][..touched.columns];
            blocks.iter_mut().zip(old.iter().zip(new)).for_each(|(block, (old, new))| *block |= old != new);
            blocks[touched.columns - 1] |= old_rest != new_rest;
        }
    }

    /// By more than a codec's noise.
    pub fn differs(&self, next: &Self, area: Rect) -> bool {
        (0..3).any(|plane| {
            let [x, top, width, height] = in_plane(area, plane);
            (top..top + height).any(|y| {
                let pairs = next.row(plane, y)[x..][..width].iter().zip(&self.row(plane, y)[x..][..width]);
                pairs.fold(0, |most, (new, old)| new.abs_diff(*old).max(most)) > NOISE
            })
        })
    }

    pub fn is_only_redrawn(&self, next: &Self, area: Rect) -> bool {
        (0..3).all(|plane| {
            let [left, top, width, height] = in_plane(area, plane);
            let is_alike = |(x, y): (usize, usize), side: usize, level: i32| {
                let (rows, across) = (y..(y + side).min(top + height), side.min(left + width - x));
                let sum =
                    |one: &Self, y: usize| one.row(plane, y)[x..][..across].iter().map(|&n| i32::from(n)).sum::<i32>();
                rows.map(|y| sum(next, y) - sum(self, y)).sum::<i32>().abs() <= level * (side * side) as i32
            };
            REDRAWN[plane.min(1)].into_iter().all(|(side, level)| {
                let mut corners = (top..top + height)
                    .step_by(side)
                    .flat_map(|y| (left..left + width).step_by(side).map(move |x| (x, y)));
                corners.all(|corner| is_alike(corner, side, level))
            })
        })
    }

    pub fn take(&mut self, next: &Self, area: Rect) {
        for plane in 0..3 {
            let ([x, top, width, height], stride) = (in_plane(area, plane), self.stride(plane));
            for y in top..top + height {
                self.levels[plane][y * stride + x..][..width].copy_from_slice(&next.row(plane, y)[x..][..width]);
            }
        }
    }
}

impl Touched {
    pub fn any_in(&self, area: Rect) -> bool {
        let span = |from: i32, to: i32| from as usize / BLOCK..(to as usize).div_ceil(BLOCK);
        span(area.y, area.bottom())
            .any(|row| self.blocks[row * self.columns..][span(area.x, area.right())].contains(&true))
    }
}
