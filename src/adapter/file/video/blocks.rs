//! A video's pictures as blocks, which each shares with the one before. Only a picture that is looked at becomes RGB.

use std::sync::Arc;

use crate::adapter::colors::Colors;
use crate::adapter::mosaic::{CHARGED_FOR, SIDE, places};
use crate::model::{Drawing, Moment, Picture, Pixels, Rect, Size};
use crate::timeline::tiles::{CELLS, Grid, Tile, TileFingerprint};

/// Its brightness row by row, and then its two colour differences at half the size.
type Block = Arc<[u8]>;

/// Where a block's rows lie in a whole picture: the first one's start, the step to the next, their length and number.
fn rows(size: Size, place: Rect) -> [[usize; 4]; 3] {
    let (width, area) = (size.width as usize, size.area() as usize);
    let [x, y, across, down] = place.to_array().map(|length| length as usize);
    let color = |plane: usize| [plane + y / 2 * (width / 2) + x / 2, width / 2, across / 2, down / 2];
    [[y * width + x, width, across, down], color(area), color(area + area / 4)]
}

pub struct Blocks {
    size: Size,
    colors: Colors,
    places: Arc<[Rect]>,
    /// Each with when it was made. Empty before the first picture.
    blocks: Vec<(Block, Moment)>,
    /// The planes of the newest picture, and room for those of the next.
    planes: Vec<u8>,
    spare: Vec<u8>,
    changed_at: Moment,
}

impl Blocks {
    /// Both sides of `size` must be even.
    pub fn new(size: Size, colors: Colors) -> Self {
        let (planes, places) = (vec![0; size.area() as usize * 3 / 2], places(size).collect());
        Self { size, colors, places, blocks: Vec::new(), spare: planes.clone(), planes, changed_at: Moment::default() }
    }

    pub fn spare(&mut self) -> &mut [u8] {
        &mut self.spare
    }

    /// Takes the picture that was put in `spare`, and returns the blocks that it changed.
    pub fn advance(&mut self, at: Moment) -> Vec<usize> {
        let changed = if self.blocks.is_empty() { (0..self.places.len()).collect() } else { self.changed() };
        std::mem::swap(&mut self.planes, &mut self.spare);
        let mut levels = Vec::with_capacity(SIDE * SIDE * 3 / 2);
        for &index in &changed {
            levels.clear();
            for [start, step, length, count] in rows(self.size, self.places[index]) {
                (0..count).for_each(|row| levels.extend_from_slice(&self.planes[start + row * step..][..length]));
            }
            match self.blocks.get_mut(index) {
                Some(block) => *block = (levels.as_slice().into(), at),
                None => self.blocks.push((levels.as_slice().into(), at)),
            }
            self.changed_at = at;
        }
        changed
    }

    fn changed(&self) -> Vec<usize> {
        let (columns, mut is_changed) = ((self.size.width as usize).div_ceil(SIDE), vec![false; self.places.len()]);
        for ([start, step, _, count], side) in
            rows(self.size, self.size.bounds()).into_iter().zip([SIDE, SIDE / 2, SIDE / 2])
        {
            let [old, new] = [&self.planes, &self.spare].map(|planes| planes[start..][..step * count].chunks(step));
            // Most rows of a screen are the same as before, and a whole row is the quickest to compare.
            for (y, (old, new)) in old.zip(new).enumerate().filter(|(_, (old, new))| old != new) {
                let flags = is_changed[y / side * columns..].iter_mut();
                flags
                    .zip(old.chunks(side).zip(new.chunks(side)))
                    .for_each(|(flag, (old, new))| *flag = *flag || old != new);
            }
        }
        (0..is_changed.len()).filter(|&index| is_changed[index]).collect()
    }

    /// Those of a block's tiles.
    pub fn fingerprints(&self, index: usize) -> Vec<(Tile, TileFingerprint)> {
        let (grid, place, block) = (Grid::new(self.size), self.places[index], &self.blocks[index].0);
        let (width, area) = (place.width as usize, place.area() as usize);
        let planes =
            [(&block[..area], width), (&block[area..][..area / 4], width / 2), (&block[area + area / 4..], width / 2)];
        let [light, blue, red] = planes
            .map(|(levels, width)| if grid.cell == 4 { means::<4>(levels, width) } else { means::<8>(levels, width) });
        let fingerprint = |tile: Tile| {
            let (x, y) = (
                (grid.rect(tile).x - place.x) as usize / grid.cell,
                (grid.rect(tile).y - place.y) as usize / grid.cell,
            );
            let luma = std::array::from_fn(|cell| {
                ((i32::from(light[y + cell / CELLS][x + cell % CELLS]) - 16) * 255 / 219).clamp(0, 255) as u8
            });
            let chroma = std::array::from_fn(|at| [&blue, &red][at / 4][y / 2 + at % 4 / 2][x / 2 + at % 2]);
            (tile, TileFingerprint::new(luma, chroma))
        };
        grid.under(place).map(fingerprint).collect()
    }

    pub fn picture(&self, now: Moment) -> Picture {
        let own = self.blocks.iter().filter(|(_, made)| now - *made < CHARGED_FOR).map(|(block, _)| block.len());
        Picture::drawn(Arc::new(VideoFrame {
            size: self.size,
            colors: self.colors,
            places: self.places.clone(),
            blocks: self.blocks.iter().map(|(block, _)| block.clone()).collect(),
            memory: own.sum::<usize>() + self.blocks.len() * size_of::<Block>(),
            changed_at: self.changed_at,
        }))
    }
}

/// The mean of each cell of a plane. Cells beyond its edges repeat its last pixels.
fn means<const CELL: usize>(levels: &[u8], width: usize) -> [[u8; SIDE / 4]; SIDE / 4] {
    let (height, mut means) = (levels.len() / width, [[0; SIDE / 4]; SIDE / 4]);
    for (band, means) in
        means.iter_mut().enumerate().take((height.next_multiple_of(CELL * CELLS) / CELL).min(SIDE / CELL))
    {
        let mut sums = [0u16; SIDE];
        for y in band * CELL..(band + 1) * CELL {
            let row = &levels[y.min(height - 1) * width..][..width];
            sums.iter_mut().zip(row).for_each(|(sum, &level)| *sum = sum.wrapping_add(level.into()));
        }
        let last = sums[width - 1];
        sums[width..].fill(last);
        for (mean, cell) in means.iter_mut().zip(sums.as_chunks::<CELL>().0) {
            *mean = (cell.iter().fold(0u16, |all, sum| all.wrapping_add(*sum)) / (CELL * CELL) as u16) as u8;
        }
    }
    means
}

struct VideoFrame {
    size: Size,
    colors: Colors,
    places: Arc<[Rect]>,
    blocks: Vec<Block>,
    memory: usize,
    changed_at: Moment,
}

impl Drawing for VideoFrame {
    fn size(&self) -> Size {
        self.size
    }

    fn draw(&self) -> Pixels {
        let (mut image, stride) = (image::RgbImage::new(self.size.width, self.size.height), self.size.width as usize);
        let pixels = image.as_chunks_mut::<3>().0;
        for (block, place) in self.blocks.iter().zip(&*self.places) {
            let (width, (light, color)) = (place.width as usize, block.split_at(place.area() as usize));
            let (blue, red) = color.split_at(color.len() / 2);
            for (y, light) in light.chunks(width).enumerate() {
                let row = &mut pixels[(place.y as usize + y) * stride + place.x as usize..][..width];
                let (blue, red) = (&blue[y / 2 * (width / 2)..], &red[y / 2 * (width / 2)..]);
                for ((pair, light), (&blue, &red)) in row.chunks_mut(2).zip(light.chunks(2)).zip(blue.iter().zip(red)) {
                    pair.iter_mut()
                        .zip(light)
                        .for_each(|(pixel, &light)| *pixel = self.colors.rgb(light.into(), blue, red));
                }
            }
        }
        Pixels::from_image(image)
    }

    fn sketch(&self) -> Pixels {
        let (width, height) = (self.size.width.div_ceil(4), self.size.height.div_ceil(4));
        Pixels::from_image(image::imageops::thumbnail(self.draw().image(), width, height))
    }

    fn memory(&self) -> usize {
        self.memory
    }

    fn fingerprint(&self) -> u128 {
        self.changed_at.millis_after(Moment::default()) as u128
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ms;
    use crate::timeline::tiles::FrameFingerprint;

    #[test]
    fn a_picture_of_any_size_has_the_fingerprints_of_its_pixels_and_shares_its_blocks() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..40 {
            let size = Size::new(random.u32(1..120) * 2, random.u32(1..120) * 2);
            let (mut blocks, area) = (Blocks::new(size, Colors::default()), size.area() as usize);
            let mut planes: Vec<u8> = (0..area).map(|_| random.u8(16..=235)).chain(vec![128; area / 2]).collect();
            blocks.spare().copy_from_slice(&planes);
            let changed = blocks.advance(Moment::default());
            let drawn = FrameFingerprint::of(&crate::render::decode(&blocks.picture(Moment::default())).unwrap());
            let own: Vec<_> = changed.into_iter().flat_map(|block| blocks.fingerprints(block)).collect();
            assert_eq!(own.len(), drawn.tiles().len());
            assert!(own.iter().all(|(tile, look)| look.distance(&drawn.tiles()[*tile]) <= 3), "{size}");

            planes[random.usize(..area * 3 / 2)] ^= 1;
            blocks.spare().copy_from_slice(&planes);
            assert_eq!(blocks.advance(Moment::default() + ms(1000)).len(), 1);
            assert!(blocks.picture(Moment::default() + ms(1000)).memory() < 7000);
        }
    }
}
