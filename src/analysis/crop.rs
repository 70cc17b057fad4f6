//! Chooses what to show of a frame around a state.

use crate::model::{Pixels, Rect};
use crate::timeline::tiles::luma;

/// Less than this gives a model too little to tell where it is looking.
const SMALLEST: i32 = 200;
const MARGIN: i32 = 16;
/// Wider than the space between two words.
const WORD_GAP: i32 = 12;
/// Levels between neighbouring pixels that mean ink, and not codec noise or a shadow.
const INK: u32 = 40;

/// About how many pixels [`crop_around`] gives.
pub fn crop_area(region: Rect) -> u64 {
    let grown = region.grown(MARGIN);
    Rect::new(0, 0, grown.width.max(SMALLEST), grown.height.max(SMALLEST)).area()
}

/// The region with some surroundings, widened so that no line of text through it is cut.
pub fn crop_around(pixels: &Pixels, region: Rect) -> Rect {
    let bounds = pixels.size().bounds();
    let region = region.intersection(bounds);
    if region.is_empty() {
        return bounds;
    }
    let level = |x: i32, y: i32| {
        let [red, green, blue] = pixels.image().get_pixel(x as u32, y as u32).0;
        luma(red.into(), green.into(), blue.into())
    };
    // A cut is clean where the picture does not change across it.
    let column_is_clean = |x: i32, rows: Rect| {
        x <= 0 || x >= bounds.width || (rows.y..rows.bottom()).all(|y| level(x - 1, y).abs_diff(level(x, y)) < INK)
    };
    let row_is_clean = |y: i32, columns: Rect| {
        y <= 0
            || y >= bounds.height
            || (columns.x..columns.right()).all(|x| level(x, y - 1).abs_diff(level(x, y)) < INK)
    };
    let side = |from: i32, step: i32, limit: i32, rows: Rect| {
        outwards(from, step, limit, WORD_GAP, |x| column_is_clean(x, rows))
    };

    let (left, right) = (side(region.x, -1, 480, region), side(region.right(), 1, 480, region));
    let lines = Rect::from_edges(left, region.y, right, region.bottom()).union(region.grown(MARGIN));
    let (x, width) = at_least(lines.x, lines.width, bounds.width);
    let (y, height) = at_least(lines.y, lines.height, bounds.height);
    let rough = Rect::new(x, y, width, height);
    let end = |from: i32, step: i32| outwards(from, step, 24, 2, |y| row_is_clean(y, rough));
    let tall = Rect::from_edges(x, end(y, -1), rough.right(), end(rough.bottom(), 1)).intersection(bounds);
    Rect::from_edges(side(x, -1, 48, tall), tall.y, side(tall.right(), 1, 48, tall), tall.bottom()).intersection(bounds)
}

/// The middle of the nearest `gap` clean cuts in a row, going from `from` by `step`; `from` if there are none.
fn outwards(from: i32, step: i32, limit: i32, gap: i32, is_clean: impl Fn(i32) -> bool) -> i32 {
    let mut clean = 0;
    let found = (0..limit + gap).find(|distance| {
        clean = if is_clean(from + step * distance) { clean + 1 } else { 0 };
        clean == gap
    });
    found.map_or(from, |distance| from + step * (distance + 1 - gap / 2))
}

/// A stretch grown about its middle to the smallest length, and pushed inside `0..limit`.
fn at_least(start: i32, length: i32, limit: i32) -> (i32, i32) {
    let wanted = length.max(SMALLEST).min(limit);
    ((start - (wanted - length) / 2).clamp(0, limit - wanted), wanted)
}
