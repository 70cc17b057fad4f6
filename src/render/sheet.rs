//! Several crops on one image, each with its number.

use image::{Rgb, RgbImage, imageops};

use super::budget::cut;
use crate::model::{Pixels, Result, Size};

/// It costs no more than a screenshot of a page.
const LARGEST: Size = Size::new(1280, 720);
/// A crop of this many pixels is shrunk only if the sheet is full, and not to save tokens.
const MESSAGE: u64 = 40_000;
const GAP: u32 = 8;
/// The pixels of one dot of a digit.
const DOT: u32 = 3;
/// The room to the left of a crop, for two digits.
const LABEL: u32 = 8 * DOT + 4;
/// Three dots by five, row by row.
const DIGITS: [u16; 10] = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];

/// The top left of each cell, in rows, and the size of the whole.
fn lay_out(sizes: &[Size]) -> (Vec<(u32, u32)>, Size) {
    let (mut x, mut y, mut whole) = (GAP, GAP, Size::default());
    let place = |size: &Size| {
        if x > GAP && x + LABEL + size.width + GAP > LARGEST.width {
            (x, y) = (GAP, whole.height);
        }
        let corner = (x, y);
        x += LABEL + size.width + GAP * 2;
        whole = Size::new(whole.width.max(x - GAP), whole.height.max(y + size.height.max(5 * DOT) + GAP));
        corner
    };
    (sizes.iter().map(place).collect(), whole)
}

fn write_number(image: &mut RgbImage, number: usize, (left, top): (u32, u32)) {
    for (digit, place) in number.to_string().bytes().zip(0..) {
        for (x, y) in (0..3 * DOT).flat_map(|x| (0..5 * DOT).map(move |y| (x, y))) {
            let is_ink = DIGITS[usize::from(digit - b'0')] >> (14 - y / DOT * 3 - x / DOT) & 1 == 1;
            if let Some(pixel) = image.get_pixel_mut_checked(left + place * 4 * DOT + x, top + y).filter(|_| is_ink) {
                *pixel = Rgb([255, 255, 0]);
            }
        }
    }
}

/// If they do not fit, the largest are shrunk first: a message is small, and must stay readable.
pub fn sheet(crops: &[Pixels], max_area: u64) -> Result<Pixels> {
    let mut sizes: Vec<Size> = crops.iter().map(Pixels::size).collect();
    let (corners, whole) = loop {
        let (corners, whole) = lay_out(&sizes);
        let too_wide = sizes.iter().position(|size| size.width + LABEL + GAP * 2 > LARGEST.width);
        let largest = (0..sizes.len())
            .max_by_key(|&index| sizes[index].area())
            .filter(|_| whole.height > LARGEST.height || whole.area() > max_area);
        match too_wide.or(largest).map(|index| &mut sizes[index]).filter(|size| {
            size.area() > 1 && (whole.height > LARGEST.height || too_wide.is_some() || size.area() > MESSAGE)
        }) {
            Some(size) => *size = Size::new((size.width * 9 / 10).max(1), (size.height * 9 / 10).max(1)),
            None => break (corners, whole),
        }
    };
    let mut image = RgbImage::from_pixel(whole.width, whole.height, Rgb([72; 3]));
    for (index, (crop, (x, y))) in crops.iter().zip(corners).enumerate() {
        write_number(&mut image, index + 1, (x, y));
        imageops::replace(
            &mut image,
            cut(crop, crop.size().bounds(), sizes[index])?.image(),
            (x + LABEL).into(),
            y.into(),
        );
    }
    Ok(Pixels::from_image(image))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_crops_fit_and_a_message_keeps_its_size() {
        let crop = |width, height, level| Pixels::from_image(RgbImage::from_pixel(width, height, Rgb([level; 3])));
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..12 {
            let mut crops: Vec<Pixels> =
                (0..random.usize(1..8)).map(|_| crop(random.u32(1..1500), random.u32(1..760), 0)).collect();
            crops.push(crop(300, 56, 200));
            let sheet = sheet(&crops, u64::MAX).unwrap();
            assert!(LARGEST.bounds().encloses(sheet.size().bounds()), "{}", sheet.size());
            assert_eq!(sheet.image().pixels().filter(|pixel| pixel.0 == [200; 3]).count(), 300 * 56);
        }
    }
}
