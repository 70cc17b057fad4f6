//! A GIF whose frames hold only what has changed, each with a palette of its own.

use std::time::Duration;

use image::RgbImage;

use super::palette::{Palette, TRANSPARENT};
use crate::model::{Error, Result, Size};

/// Levels by which a JPEG's pixel wanders where nothing has changed.
const NOISE: u8 = 4;
/// The first frame may take this much beyond its share.
const FIRST_FRAME_BYTES: f64 = 400_000.0;
/// Motion seldom goes on throughout, so a clip may run this far ahead of its budget.
const AHEAD: Duration = Duration::from_millis(2500);

fn failed(error: gif::EncodingError) -> Error {
    Error::new(format!("The GIF could not be encoded: {error}.")).next("Try an .mp4.")
}

/// `None` as soon as it is clear that the file would take over `rate` bytes for each second of `length`.
pub fn encode(
    size: Size,
    length: Duration,
    rate: f64,
    frames: &mut dyn Iterator<Item = Result<(RgbImage, Duration)>>,
) -> Result<Option<Vec<u8>>> {
    let mut encoder = gif::Encoder::new(Vec::new(), size.width as u16, size.height as u16, &[]).map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    let (mut screen, mut palette, mut at) = (Vec::new(), Palette::default(), Duration::ZERO);
    let hundredths = |at: Duration| (at.as_millis() + 5) / 10;
    for frame in frames {
        let (image, shows_for) = frame?;
        let mut frame = changes(&mut screen, &image, &mut palette);
        frame.delay = (hundredths(at + shows_for) - hundredths(at)).min(u16::MAX.into()) as u16;
        encoder.write_frame(&frame).map_err(failed)?;
        at += shows_for;
        if encoder.get_ref().len() as f64 > FIRST_FRAME_BYTES + rate * (at + AHEAD).min(length).as_secs_f64() {
            return Ok(None);
        }
    }
    encoder.into_inner().map(Some).map_err(failed)
}

/// The frame that takes `screen` to `image`. `screen` is empty at first.
fn changes(screen: &mut Vec<[u8; 3]>, image: &RgbImage, palette: &mut Palette) -> gif::Frame<'static> {
    let (width, new, is_first) = (image.width() as usize, image.as_chunks::<3>().0, screen.is_empty());
    screen.resize(new.len(), [0; 3]);
    let differs =
        |old: &[u8; 3], new: &[u8; 3]| is_first || old.iter().zip(new).any(|(old, new)| old.abs_diff(*new) > NOISE);
    let mut changed: Vec<u32> = Vec::new();
    let (mut left, mut right) = (width, 0);
    for (y, (old, new)) in
        screen.chunks(width).zip(new.chunks(width)).enumerate().filter(|(_, (old, new))| is_first || old != new)
    {
        for x in (0..width).filter(|&x| differs(&old[x], &new[x])) {
            changed.push((y * width + x) as u32);
            (left, right) = (left.min(x), right.max(x));
        }
    }
    let (left, row) = (left.min(right), |at: Option<&u32>| at.map_or(0, |&at| at as usize / width));
    let (top, across) = (row(changed.first()), right - left + 1);
    let mut indices = vec![TRANSPARENT; across * (row(changed.last()) - top + 1)];
    let colors = palette.choose(changed.iter().map(|&at| new[at as usize]));
    for at in changed.into_iter().map(|at| at as usize) {
        screen[at] = new[at];
        indices[(at / width - top) * across + at % width - left] = palette.index_of(new[at]);
    }
    gif::Frame {
        left: left as u16,
        top: top as u16,
        width: across as u16,
        height: (indices.len() / across) as u16,
        dispose: gif::DisposalMethod::Keep,
        transparent: Some(TRANSPARENT),
        palette: Some(colors),
        buffer: indices.into(),
        ..gif::Frame::default()
    }
}
