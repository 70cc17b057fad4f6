//! Tells a zero from the letter O by its shape, since among digits the model reads both as a zero.

use std::ops::Range;

use image::{GrayImage, RgbImage, imageops};

/// Width over height of the hole. In common proportional fonts a zero has up to 0.6, and the letter from 0.66 at 11 px.
const ROUND: f32 = 0.63;
/// Hairlines of a small font reach only so much of the ink's contrast.
const INK: f32 = 0.3;
/// An oval fills 0.79 of its box, and each half of a slashed zero far less.
const OVAL: f32 = 0.68;

/// Paper that ink encloses.
struct Hole {
    xs: Range<u32>,
    ys: Range<u32>,
    area: u32,
}

/// The shapes in one line of text.
pub struct Shapes {
    /// The tall ovals with nothing inside. Lower ones are those of a 6, an 8 or a 9.
    holes: Vec<Hole>,
    /// The width of the narrowest gap between its words.
    space: Option<usize>,
}

impl Shapes {
    /// `spaces` is how many the model has read in it.
    pub fn of(line: &RgbImage, spaces: usize) -> Self {
        let (paper, (width, height)) = (paper_of(&imageops::grayscale(line)), line.dimensions());
        let is_paper = |x: u32, y: u32| paper[(y * width + x) as usize];
        let mut holes = holes_of(paper.clone(), width, height);
        holes.retain(|Hole { xs, ys, area }| {
            ys.len() as u32 >= height * 3 / 10
                && *area as f32 >= OVAL * (xs.len() * ys.len()) as f32
                && is_paper(xs.start.midpoint(xs.end), ys.start.midpoint(ys.end))
        });
        let inked: Vec<u32> = (0..width).filter(|&x| (height / 4..height * 3 / 4).any(|y| !is_paper(x, y))).collect();
        let mut gaps: Vec<usize> = inked.windows(2).map(|pair| (pair[1] - pair[0]) as usize).collect();
        gaps.sort_unstable();
        Self { holes, space: gaps.get(gaps.len().saturating_sub(spaces)).copied() }
    }

    /// Whether the tallest hole that reaches into `xs` may be the letter's.
    pub fn has_letter_at(&self, xs: Range<u32>) -> bool {
        let near = self.holes.iter().filter(|hole| hole.xs.start < xs.end && xs.start < hole.xs.end);
        near.max_by_key(|hole| hole.ys.len()).is_some_and(|hole| {
            let height = hole.ys.len();
            // A fixed-width font, known by its wide spaces, has a narrow letter and marks its zero with a dot or a slash.
            let is_fixed = self.space.is_some_and(|space| (height..2 * height).contains(&space));
            is_fixed || hole.xs.len() as f32 >= ROUND * height as f32
        })
    }
}

fn holes_of(mut paper: Vec<bool>, width: u32, height: u32) -> Vec<Hole> {
    let mut holes = Vec::new();
    for first in 0..paper.len() as u32 {
        let (x, y) = (first % width, first / width);
        let (mut hole, mut open) = (Hole { xs: x..x, ys: y..y, area: 0 }, Vec::new());
        open.extend(paper[first as usize].then_some((x, y)));
        while let Some((x, y)) = open.pop() {
            if x < width && y < height && std::mem::take(&mut paper[(y * width + x) as usize]) {
                hole.xs = hole.xs.start.min(x)..hole.xs.end.max(x + 1);
                hole.ys = hole.ys.start.min(y)..hole.ys.end.max(y + 1);
                hole.area += 1;
                open.extend([(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)]);
            }
        }
        if hole.area > 0 && hole.xs.start > 0 && hole.xs.end < width && hole.ys.start > 0 && hole.ys.end < height {
            holes.push(hole);
        }
    }
    holes
}

/// Most of a line is paper, whether that is light or dark.
fn paper_of(gray: &GrayImage) -> Vec<bool> {
    let mut levels = gray.to_vec();
    let paper = *levels.select_nth_unstable(gray.len() / 2).1;
    let contrast = gray.iter().map(|level| level.abs_diff(paper)).max().unwrap_or(0);
    gray.iter().map(|level| f32::from(level.abs_diff(paper)) <= INK * f32::from(contrast)).collect()
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    /// A ring about (40, 24), by its half width and half height, then a space and a stroke.
    fn shapes((across, down): (f32, f32), has_dot: bool, space: f32, (ink, paper): (u8, u8)) -> Shapes {
        let line = RgbImage::from_fn(120, 48, |x, y| {
            let (x, y) = (x as f32 - 40.0, y as f32 - 24.0);
            let is_within = |less: f32| (x / (across - less)).hypot(y / (down - less)) < 1.0;
            let is_stroke = (0.0..4.0).contains(&(x - across - space)) && y.abs() < down;
            let is_ink = is_within(0.0) && !is_within(4.0) || has_dot && x.hypot(y) < 2.0 || is_stroke;
            Rgb([if is_ink { ink } else { paper }; 3])
        });
        Shapes::of(&line, 1)
    }

    #[test]
    fn the_letter_is_round_or_else_unmarked_in_a_fixed_font() {
        let (round, narrow, low) = ((14.0, 15.0), (10.0, 15.0), (9.0, 9.0));
        for colors in [(20, 255), (170, 34)] {
            let is_letter = |ring, has_dot, space| shapes(ring, has_dot, space, colors).has_letter_at(32..40);
            assert!(is_letter(round, false, 14.0) && is_letter(narrow, false, 28.0));
            assert!(is_letter((11.5, 15.5), false, 14.0), "blur narrows a small letter's hole");
            assert!(!is_letter(narrow, false, 14.0) && !is_letter(narrow, true, 28.0) && !is_letter(low, false, 14.0));
            assert!(!shapes(round, false, 14.0, colors).has_letter_at(64..72));
        }
    }
}
