//! Frames that share their unchanged tiles, so that a spinner in a large window costs only its own corner.

use std::sync::Arc;
use std::time::Duration;

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::model::{Drawing, Moment, Picture, Pixels, Rect, Size, ms};

pub const SIDE: usize = 64;
/// A sketch has a pixel for each square of this side.
const CELL: usize = 4;
/// A buffer that is short of memory keeps a frame about this often. A tile is charged to every frame of that time,
/// since any of them may be the one that keeps it alive.
pub const CHARGED_FOR: Duration = ms(250);

/// How finely a tile is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grain {
    Fine = 1,
    /// A pixel for each 2x2, at a quarter of the cost.
    Coarse = 2,
}

struct Tile {
    hash: u128,
    made: Moment,
    grain: Grain,
    packed: Box<[u8]>,
    sketch: Box<[u8]>,
}

/// The tiles of the newest frame.
pub struct Tiles {
    size: Size,
    tiles: Vec<Option<Arc<Tile>>>,
}

/// The screen as it is being painted.
pub struct Canvas {
    size: Size,
    rgb: Vec<u8>,
    tiles: Tiles,
}

struct Mosaic {
    size: Size,
    tiles: Vec<Arc<Tile>>,
    memory: usize,
    fingerprint: u128,
}

/// Where the tiles of a screen lie, row by row.
pub fn places(size: Size) -> impl Iterator<Item = Rect> {
    let (across, down) = ((0..size.width).step_by(SIDE), (0..size.height).step_by(SIDE));
    let place =
        move |x: u32, y: u32| Rect::new(x as i32, y as i32, SIDE as i32, SIDE as i32).intersection(size.bounds());
    down.flat_map(move |y| across.clone().map(move |x| place(x, y)))
}

impl Tiles {
    /// `size` must not be empty, and each tile must be set before the first picture.
    pub fn new(size: Size) -> Self {
        Self { size, tiles: places(size).map(|_| None).collect() }
    }

    /// `rgb` has the rows of the tile at `place`, which is the `index`th.
    pub fn set(&mut self, index: usize, place: Rect, rgb: &[u8], grain: Grain, now: Moment) {
        let hash = xxh3_128(rgb);
        if self.tiles[index].as_ref().is_none_or(|tile| tile.hash != hash) {
            let sketch = match grain {
                Grain::Fine => sketch::<CELL>(rgb, place.width as usize),
                Grain::Coarse => sketch::<{ CELL / 2 }>(rgb, (place.width as usize).div_ceil(2)),
            };
            let packed = lz4_flex::compress(rgb).as_slice().into();
            self.tiles[index] = Some(Arc::new(Tile { hash, made: now, grain, packed, sketch }));
        }
    }

    /// Gives a tile better pixels of the same content. It keeps its sketch, so the analysis sees no change.
    pub fn sharpen(&mut self, index: usize, rgb: &[u8], now: Moment) {
        if let Some(tile) = &mut self.tiles[index] {
            let (packed, sketch) = (lz4_flex::compress(rgb).as_slice().into(), tile.sketch.clone());
            *tile = Arc::new(Tile { hash: xxh3_128(rgb), made: now, grain: Grain::Fine, packed, sketch });
        }
    }

    pub fn picture(&self, now: Moment) -> Picture {
        Picture::drawn(self.drawing(now))
    }

    fn drawing(&self, now: Moment) -> Arc<dyn Drawing> {
        let (mut hasher, mut memory) = (Xxh3::with_seed(self.size.width.into()), 0);
        let tiles: Vec<Arc<Tile>> = self.tiles.iter().flatten().cloned().collect();
        for tile in &tiles {
            hasher.update(&tile.hash.to_le_bytes());
            memory += size_of::<Arc<Tile>>();
            if now - tile.made < CHARGED_FOR {
                memory += size_of::<Tile>() + tile.packed.len() + tile.sketch.len();
            }
        }
        Arc::new(Mosaic { size: self.size, tiles, memory, fingerprint: hasher.digest128() })
    }
}

impl Canvas {
    /// `size` must not be empty.
    pub fn new(size: Size) -> Self {
        Self { size, rgb: vec![0; size.area() as usize * 3], tiles: Tiles::new(size) }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// The part of row `y` that lies in `area`.
    pub fn row(&mut self, area: Rect, y: i32) -> &mut [u8] {
        let start = (y as usize * self.size.width as usize + area.x as usize) * 3;
        &mut self.rgb[start..][..area.width as usize * 3]
    }

    /// Whether some of `area` is on it, and that is all one colour.
    pub fn is_plain(&mut self, area: Rect) -> bool {
        let (area, mut first) = (area.intersection(self.size.bounds()), None);
        let mut is_plain =
            |row: &mut [u8]| row.as_chunks::<3>().0.iter().all(|pixel| first.get_or_insert(*pixel) == pixel);
        !area.is_empty() && (area.y..area.bottom()).all(|y| is_plain(self.row(area, y)))
    }

    /// The frame, after painting within `changed`.
    pub fn picture(&mut self, changed: Rect, now: Moment) -> Picture {
        Picture::drawn(self.drawing(changed, now))
    }

    pub fn drawing(&mut self, changed: Rect, now: Moment) -> Arc<dyn Drawing> {
        let mut rgb = Vec::new();
        for (index, place) in places(self.size).enumerate() {
            if place.overlaps(changed) || self.tiles.tiles[index].is_none() {
                rgb.clear();
                (place.y..place.bottom()).for_each(|y| rgb.extend_from_slice(self.row(place, y)));
                self.tiles.set(index, place, &rgb, Grain::Fine, now);
            }
        }
        self.tiles.drawing(now)
    }
}

/// The mean of each cell.
fn sketch<const CELL: usize>(rgb: &[u8], width: usize) -> Box<[u8]> {
    let mut means = Vec::with_capacity(rgb.len() / (CELL * CELL) + 3);
    for band in rgb.chunks(width * 3 * CELL) {
        let mut sums = [0u16; SIDE * 3];
        for row in band.chunks(width * 3) {
            sums.iter_mut().zip(row).for_each(|(sum, &level)| *sum += u16::from(level));
        }
        // Nearly all cells are whole, and a constant divisor makes those several times as quick.
        let whole = if band.len() == width * 3 * CELL { width / CELL * CELL * 3 } else { 0 };
        for cell in sums[..whole].chunks_exact(CELL * 3) {
            let mean = |channel: usize| (0..CELL).map(|x| cell[x * 3 + channel]).sum::<u16>() / (CELL * CELL) as u16;
            means.extend([mean(0) as u8, mean(1) as u8, mean(2) as u8]);
        }
        for cell in sums[whole..width * 3].chunks(CELL * 3) {
            let count = (cell.len() / 3 * (band.len() / (width * 3))) as u16;
            means.extend((0..3).map(|channel| (cell[channel..].iter().step_by(3).sum::<u16>() / count) as u8));
        }
    }
    means.into()
}

/// The rows of a fine tile of `width`, from those of a coarse one.
fn doubled(rgb: &[u8], width: usize) -> Vec<u8> {
    let mut fine: Vec<[u8; 3]> = Vec::with_capacity(SIDE * SIDE);
    for row in rgb.as_chunks::<3>().0.chunks(width.div_ceil(2)) {
        fine.extend((0..width).map(|x| row[x / 2]));
        fine.extend_from_within(fine.len() - width..);
    }
    fine.into_flattened()
}

impl Mosaic {
    /// Puts the tiles together, at one `step`th of their size.
    fn assemble(&self, step: usize, mut content: impl FnMut(&Tile, Rect, &mut dyn FnMut(&[u8]))) -> Pixels {
        let scaled = |length: usize| length.div_ceil(step);
        let (width, height) = (scaled(self.size.width as usize), scaled(self.size.height as usize));
        let mut image = image::RgbImage::new(width as u32, height as u32);
        for (tile, place) in self.tiles.iter().zip(places(self.size)) {
            let (left, top, length) =
                (place.x as usize / step, place.y as usize / step, scaled(place.width as usize) * 3);
            content(tile, place, &mut |rgb| {
                let rows = image.chunks_mut(width * 3).skip(top).take(scaled(place.height as usize));
                rows.zip(rgb.chunks_exact(length))
                    .for_each(|(row, own)| row[left * 3..][..length].copy_from_slice(own));
            });
        }
        Pixels::from_image(image)
    }
}

impl Drawing for Mosaic {
    fn size(&self) -> Size {
        self.size
    }

    fn draw(&self) -> Pixels {
        let mut rgb = [0; SIDE * SIDE * 3];
        self.assemble(1, |tile, place, put| {
            let length = lz4_flex::decompress_into(&tile.packed, &mut rgb).unwrap_or(0);
            match tile.grain {
                Grain::Fine => put(&rgb[..length]),
                Grain::Coarse => put(&doubled(&rgb[..length], place.width as usize)),
            }
        })
    }

    fn sketch(&self) -> Pixels {
        self.assemble(CELL, |tile, _, put| put(&tile.sketch))
    }

    fn memory(&self) -> usize {
        self.memory
    }

    fn fingerprint(&self) -> u128 {
        self.fingerprint
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Content;

    #[test]
    fn every_frame_keeps_what_was_painted_and_pays_for_little_else() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..30 {
            let size = Size::new(random.u32(1..300), random.u32(1..300));
            let (mut canvas, mut frames) = (Canvas::new(size), Vec::new());
            for second in 0..6 {
                let (x, y) = (random.i32(0..size.width as i32), random.i32(0..size.height as i32));
                let area = Rect::new(x, y, 9, 9).intersection(size.bounds());
                (area.y..area.bottom()).for_each(|y| random.fill(canvas.row(area, y)));
                frames.push((canvas.picture(area, Moment::default() + ms(second * 1000)), canvas.rgb.clone()));
            }
            assert!(frames[5].0.memory() < 10_000 && frames[5].0.fingerprint() != frames[4].0.fingerprint());
            assert_eq!(canvas.picture(size.bounds(), Moment::default()).fingerprint(), frames[5].0.fingerprint());
            for (picture, rgb) in frames {
                let Content::Drawn(drawing) = picture.content else { panic!() };
                assert_eq!(drawing.draw().image().as_raw(), &rgb);
                assert_eq!(drawing.sketch().size(), Size::new(size.width.div_ceil(4), size.height.div_ceil(4)));
            }
        }
    }

    #[test]
    fn a_sketch_has_the_means_of_whole_and_cut_cells() {
        let rgb: Vec<u8> = [10, 20, 30, 40, 200].repeat(2).into_iter().flat_map(|level| [level, 0, 255]).collect();
        assert_eq!(*sketch::<4>(&rgb, 5), [25, 0, 255, 200, 0, 255]);
    }
}
