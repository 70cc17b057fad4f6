//! A part of a frame, as brightness.

use crate::model::{Pixels, Rect};
use crate::timeline::tiles::luma;

pub struct Gray {
    pub rect: Rect,
    levels: Vec<u8>,
}

impl Gray {
    /// What lies outside the frame repeats its edge.
    pub fn of(pixels: &Pixels, rect: Rect) -> Self {
        let bounds = pixels.size().bounds();
        let (left, right) = (rect.x.clamp(0, bounds.width - 1), rect.right().clamp(1, bounds.width));
        let level = |rgb: &[u8]| luma(rgb[0].into(), rgb[1].into(), rgb[2].into()) as u8;
        let mut levels = Vec::with_capacity(rect.area() as usize);
        for y in rect.y..rect.bottom() {
            let row = &pixels.row(y.clamp(0, bounds.height - 1) as usize)
                [left as usize * 3..right.max(left + 1) as usize * 3];
            let end = levels.len() + rect.width as usize;
            levels.extend(std::iter::repeat_n(level(row), (left - rect.x).max(0) as usize));
            levels.extend(row.chunks_exact(3).map(level));
            levels.resize(end, level(&row[row.len() - 3..]));
        }
        Self { rect, levels }
    }

    /// `part` must lie within it.
    pub fn rows(&self, part: Rect) -> impl Iterator<Item = &[u8]> {
        let rows = self.levels.chunks_exact(self.rect.width as usize).skip((part.y - self.rect.y) as usize);
        rows.take(part.height as usize).map(move |row| &row[(part.x - self.rect.x) as usize..][..part.width as usize])
    }

    /// For each pixel, by how much the next to its right, and the next below it, is brighter.
    pub fn slopes(&self) -> [Vec<i16>; 2] {
        [1, self.rect.width as usize].map(|step| {
            self.levels.iter().zip(&self.levels[step..]).map(|(&one, &next)| i16::from(next) - i16::from(one)).collect()
        })
    }
}
