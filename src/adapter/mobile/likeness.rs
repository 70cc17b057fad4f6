//! Whether a stream shows what a screenshot does. The two differ a little in colour and in sharpness anyway.

use crate::model::{Pixels, Rect};

/// For each square of `side` within `area`, by how much each channel's mean differs from that of the stream's `rgb`.
fn differences(
    shot: &Pixels,
    area: Rect,
    side: usize,
    rgb: impl Fn(usize, usize) -> [u8; 3],
) -> impl Iterator<Item = [i32; 3]> {
    let (right, bottom) = (area.right() as usize, area.bottom() as usize);
    let tops = (area.y as usize..bottom).step_by(side);
    let corners = tops.flat_map(move |top| (area.x as usize..right).step_by(side).map(move |left| (left, top)));
    corners.map(move |(left, top)| {
        let mut sums = [0; 3];
        for y in top..bottom.min(top + side) {
            for x in left..right.min(left + side) {
                let pairs = rgb(x, y).into_iter().zip(&shot.row(y)[x * 3..]);
                sums.iter_mut().zip(pairs).for_each(|(sum, (own, theirs))| *sum += i32::from(own) - i32::from(*theirs));
            }
        }
        sums.map(|sum| sum / (side * side) as i32)
    })
}

/// Whether the screenshot shows something else, if only another word.
pub fn is_unlike(shot: &Pixels, rgb: impl Fn(usize, usize) -> [u8; 3]) -> bool {
    let is_unlike = |[red, green, blue]: &[i32; 3]| (red * 2 + green * 5 + blue).abs() / 8 > 36;
    differences(shot, shot.size().bounds(), 8, rgb).filter(is_unlike).nth(2).is_some()
}

/// Whether `area` of the screenshot could be put into the stream's picture without a visible seam.
pub fn is_alike(shot: &Pixels, area: Rect, rgb: impl Fn(usize, usize) -> [u8; 3]) -> bool {
    differences(shot, area, 16, rgb).flatten().all(|difference| difference.abs() <= 12)
}
