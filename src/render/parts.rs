//! Cuts a very tall image, such as a whole page, into parts that can be read.

use super::view::{LONG_SIDE, SHORT_SIDE, fit};
use crate::model::{Rect, Size};

/// Text that is shrunk further than this is no longer read reliably.
const LEAST_SCALE: f64 = 0.6;
/// Parts share this much, so that every line of text is whole in one of them.
const OVERLAP: u32 = 64;

/// From the top down. There is one if the whole can be read.
pub fn parts_of(size: Size) -> Vec<Rect> {
    let Size { width, height } = size;
    // A phone's screen has two or three pixels to the point, so it stands more shrinking.
    let is_phone = width <= 1440 && (1.7..=2.25).contains(&(f64::from(height) / f64::from(width)));
    if height <= width || is_phone || f64::from(fit(size).height) >= f64::from(height) * LEAST_SCALE {
        return vec![size.bounds()];
    }
    let most = if width <= SHORT_SIDE { LONG_SIDE } else { SHORT_SIDE * width.max(LONG_SIDE) / LONG_SIDE };
    let count = (height - OVERLAP).div_ceil(most - OVERLAP);
    let step = (height - OVERLAP).div_ceil(count);
    let part = |index: u32| Rect::new(0, (index * step) as i32, width as i32, (step + OVERLAP) as i32);
    (0..count).map(|index| part(index).intersection(size.bounds())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn screens_stay_whole() {
        for (width, height) in [(1280, 720), (3840, 2160), (1179, 2556), (1440, 3200), (390, 2000), (1, 1)] {
            assert_eq!(parts_of(Size::new(width, height)).len(), 1, "{width}x{height}");
        }
    }

    #[test]
    fn parts_overlap_cover_all_and_keep_the_scale_of_their_width() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let width = random.u32(1..3000);
            let size = Size::new(width, random.u32(3000.max(width * 3)..30_000));
            let parts = parts_of(size);
            assert_eq!(parts.iter().copied().reduce(Rect::union), Some(size.bounds()));
            assert!(parts.windows(2).all(|pair| pair[0].bottom() - pair[1].y == OVERLAP as i32), "{size}");
            assert!(parts.iter().all(|part| fit(part.size()).width * 100 >= width.min(LONG_SIDE) * 97), "{size}");
        }
    }
}
