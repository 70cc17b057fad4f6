//! Where the pixels are in AXe's BGRA stream. It is the simulator's own memory, frame after frame, with no header and
//! with padding that no tool tells. So the layout is found by comparing the first frames with a screenshot.

use crate::model::{Pixels, Size};

/// The multiples of bytes to which a row may be padded.
const ALIGNMENTS: [usize; 6] = [4, 16, 32, 64, 128, 256];
/// After its last row, a frame may be padded to a whole number of row groups, and then of memory pages.
const MAX_SPARE_ROWS: usize = 64;
const PAGE: usize = 16 << 10;
/// Levels between two pixels that no difference of colour spaces explains.
const UNLIKE: u8 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: Size,
    stride: usize,
    /// The bytes from one frame's start to the next.
    pub length: usize,
}

fn longest(size: Size, stride: usize) -> usize {
    stride * (size.height as usize + MAX_SPARE_ROWS) + PAGE
}

impl Layout {
    /// How much of a stream `find` needs.
    pub fn sample_length(size: Size) -> usize {
        3 * longest(size, (size.width as usize * 4).next_multiple_of(ALIGNMENTS[ALIGNMENTS.len() - 1]))
    }

    /// `None` unless the stream's `sample` shows what `shot` does, and has enough detail to prove the layout.
    pub fn find(sample: &[u8], shot: &Pixels) -> Option<Self> {
        let size = shot.size();
        let mut strides = ALIGNMENTS.map(|alignment| (size.width as usize * 4).next_multiple_of(alignment)).to_vec();
        strides.dedup();
        let unpadded = |stride: usize| Self { size, stride, length: stride * size.height as usize };
        let scored = strides.into_iter().map(unpadded).map(|layout| (layout.count_unlike(sample, shot), layout));
        let (_, layout) = scored.filter(|&(unlike, _)| unlike * 50 < size.area()).min_by_key(|&(unlike, _)| unlike)?;
        // The topmost row with any detail is usually the clock's, which does not scroll. It marks where a frame is.
        let has_detail = |row: &[u8]| {
            row.as_chunks::<4>().0.windows(2).filter(|pair| pair[0][1].abs_diff(pair[1][1]) > UNLIKE).nth(3).is_some()
        };
        let y = (0..size.height as usize).find(|&y| has_detail(layout.row(sample, y)))?;
        let (marker, start) = (layout.row(sample, y), y * layout.stride);
        let later = &sample[start + layout.length..start + longest(size, layout.stride) + marker.len()];
        let length = layout.length + memchr::memmem::find(later, marker)?;
        (layout.row(&sample[2 * length..], y) == marker).then_some(Self { length, ..layout })
    }

    /// Blue, green, red and alpha of each pixel.
    pub fn row<'a>(&self, frame: &'a [u8], y: usize) -> &'a [u8] {
        &frame[y * self.stride..][..self.size.width as usize * 4]
    }

    fn count_unlike(&self, frame: &[u8], shot: &Pixels) -> u64 {
        let in_row = |y: usize| {
            let pairs = self.row(frame, y).as_chunks::<4>().0.iter().zip(shot.row(y).as_chunks::<3>().0);
            pairs.filter(|(bgra, rgb)| (0..3).any(|channel| bgra[2 - channel].abs_diff(rgb[channel]) > UNLIKE)).count()
        };
        (0..self.size.height as usize).map(in_row).sum::<usize>() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// White, with a clock at the top and a bar of this colour.
    fn screen(width: u32, bar: [u8; 3]) -> Pixels {
        Pixels::from_image(image::RgbImage::from_fn(width, 200, |x, y| match (x, y) {
            (10..40, 6..12) if x % 4 == 0 => image::Rgb([0; 3]),
            (_, 100..140) => image::Rgb(bar),
            _ => image::Rgb([255; 3]),
        }))
    }

    fn sample(screen: &Pixels, stride: usize, length: usize) -> Vec<u8> {
        let mut frame = vec![0; length];
        for (x, y, &image::Rgb([red, green, blue])) in screen.image().enumerate_pixels() {
            frame[y as usize * stride + x as usize * 4..][..4].copy_from_slice(&[blue, green, red, 255]);
        }
        frame.into_iter().cycle().take(Layout::sample_length(screen.size())).collect()
    }

    #[test]
    fn the_padding_of_rows_and_of_frames_is_found() {
        // The width, the stride and the length.
        for (width, stride, length) in [(99, 396, 79_200), (99, 448, 89_600), (99, 448, 98_304), (130, 768, 196_608)] {
            let shot = screen(width, [200, 0, 0]);
            let found = Layout::find(&sample(&shot, stride, length), &shot);
            assert_eq!(found, Some(Layout { size: shot.size(), stride, length }));
        }
    }

    #[test]
    fn another_picture_or_a_blank_one_proves_no_layout() {
        let (red, blue) = (screen(99, [200, 0, 0]), screen(99, [0, 0, 200]));
        assert_eq!(Layout::find(&sample(&blue, 448, 89_600), &red), None);
        let blank = Pixels::from_image(image::RgbImage::new(99, 200));
        assert_eq!(Layout::find(&sample(&blank, 448, 89_600), &blank), None);
    }
}
