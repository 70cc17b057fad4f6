//! Finds the boxes of lines of text.

use super::files::ModelFiles;
use super::model::Model;
use crate::model::{Pixels, Rect, Result, Size};
use crate::render;

/// The model takes sides that are multiples of this.
const BLOCK: u32 = 32;
/// A larger picture is run in bands, since the model needs about 170 bytes for each pixel.
const MAX_PIXELS: u32 = 400_000;
/// Rows of a band that are only context.
const OVERLAP: u32 = 32;
/// The model's own thresholds: for a pixel, for a box's mean, and how far a box is grown.
const PIXEL_THRESHOLD: f32 = 0.3;
const BOX_THRESHOLD: f32 = 0.5;
const GROWTH: f32 = 1.6;

#[derive(Clone, Copy)]
pub struct LineBox {
    pub rect: Rect,
    /// The top or the bottom of what was looked at runs through it.
    pub is_cut: bool,
}

pub struct Detector(Model);

/// How many times larger than need be a screen's text is. A phone has two or three pixels for each point.
pub fn zoom(screen: Size) -> i32 {
    let (short, long) = (screen.width.min(screen.height), screen.width.max(screen.height));
    if short >= 1000 && screen.height * 2 > screen.width * 3 || long > 2600 { 2 } else { 1 }
}

impl Detector {
    pub fn load(files: &ModelFiles) -> Result<Self> {
        Model::load(&files.detector).map(Self)
    }

    /// In reading order.
    pub fn find(&self, frame: &Pixels, view: Rect) -> Result<Vec<LineBox>> {
        let (zoom, bounds) = (zoom(frame.size()), frame.size().bounds());
        let size = Size::new((view.width / zoom).max(1) as u32, (view.height / zoom).max(1) as u32);
        let map = self.probabilities(&render::cut(frame, view, size)?)?;
        let place = |core: Rect| {
            let growth = (core.area() as f32 * GROWTH / (2 * (core.width + core.height)) as f32).round() as i32;
            let Rect { x, y, width, height } = core.grown(growth);
            Rect::new(view.x + x * zoom, view.y + y * zoom, width * zoom, height * zoom)
        };
        let line_box = |rect: Rect| {
            let slack = rect.height / 5;
            let is_cut = view.y > 0 && rect.y + slack < view.y
                || view.bottom() < bounds.bottom() && rect.bottom() - slack > view.bottom();
            LineBox { rect: rect.intersection(bounds), is_cut }
        };
        let rects = join_words(cores(map, size).into_iter().map(place).collect());
        Ok(rects.into_iter().map(line_box).collect())
    }

    /// For each pixel, that it is in the core of a line.
    fn probabilities(&self, pixels: &Pixels) -> Result<Vec<f32>> {
        let Size { width, height } = pixels.size();
        let padded = width.next_multiple_of(BLOCK);
        let step = (MAX_PIXELS / padded / BLOCK).max(4) * BLOCK;
        let mut map = Vec::with_capacity((width * height) as usize);
        for top in (0..height).step_by(step as usize) {
            let (from, to) = (top.saturating_sub(OVERLAP), height.min(top + step + OVERLAP));
            let band = image::imageops::crop_imm(pixels.image(), 0, from, width, to - from).to_image();
            let (_, values) = self.0.run::<4>(&band, padded, (to - from).next_multiple_of(BLOCK))?;
            let rows = values.chunks(padded as usize).skip((top - from) as usize).take(step.min(height - top) as usize);
            map.extend(rows.flat_map(|row| row.iter().take(width as usize)));
        }
        map.resize((width * height) as usize, 0.0);
        Ok(map)
    }
}

/// The boxes of the connected patches of likely pixels.
fn cores(mut map: Vec<f32>, size: Size) -> Vec<Rect> {
    let (width, mut found) = (size.width as usize, Vec::new());
    for seed in 0..map.len() {
        let pixel = |index: usize| Rect::new((index % width) as i32, (index / width) as i32, 1, 1);
        if map[seed] <= PIXEL_THRESHOLD {
            continue;
        }
        let (mut open, mut core, mut sum, mut count) = (vec![seed], pixel(seed), 0.0, 0.0);
        while let Some(index) = open.pop() {
            let Some(value) = map.get_mut(index).filter(|value| **value > PIXEL_THRESHOLD) else { continue };
            (core, sum, count) = (core.union(pixel(index)), sum + std::mem::take(value), count + 1.0);
            open.extend([index + width, index.wrapping_sub(width)]);
            open.extend((index % width > 0).then(|| index - 1));
            open.extend((index % width + 1 < width).then_some(index + 1));
        }
        if sum >= BOX_THRESHOLD * count && core.width.min(core.height) >= 3 {
            found.push(core);
        }
    }
    found
}

/// The model now and then parts a line at a space.
fn join_words(mut boxes: Vec<Rect>) -> Vec<Rect> {
    boxes.sort_by_key(|rect| rect.x);
    let mut lines: Vec<Rect> = Vec::new();
    for word in boxes {
        let goes_on = |line: &&mut Rect| {
            let shared = line.bottom().min(word.bottom()) - line.y.max(word.y);
            shared * 3 >= line.height.max(word.height) * 2 && (word.x - line.right()) * 4 < word.height
        };
        match lines.iter_mut().rfind(goes_on) {
            Some(line) => *line = line.union(word),
            None => lines.push(word),
        }
    }
    lines.sort_by_key(|rect| rect.reading_order());
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patches_do_not_run_round_the_edge_and_faint_ones_are_none() {
        let level = |x, y| match (x, y) {
            (0..=2, 1..=3) | (7..=9, 0..=2) => 0.9,
            (0..=5, 5..=7) => 0.35,
            _ => 0.0,
        };
        let map = (0..80).map(|index| level(index % 10, index / 10)).collect();
        assert_eq!(cores(map, Size::new(10, 8)), [Rect::new(7, 0, 3, 3), Rect::new(0, 1, 3, 3)]);
    }

    #[test]
    fn words_are_joined_but_not_columns() {
        let [not, saved, undo] = [Rect::new(0, 0, 30, 20), Rect::new(33, 1, 50, 19), Rect::new(120, 0, 40, 20)];
        assert_eq!(join_words(vec![undo, saved, not]), [not.union(saved), undo]);
    }
}
