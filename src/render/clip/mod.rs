//! A span as an MP4 or a GIF, in its true timing, with its clicks shown and its actions captioned.

mod gif;
mod mp4;
mod overlay;
mod palette;
mod shots;
mod span;

use std::path::Path;
use std::sync::mpsc::sync_channel;
use std::time::Duration;

use image::RgbImage;

use self::overlay::Painter;
use self::shots::Shot;
pub use self::span::Clip;
use crate::model::text::quote;
use crate::model::{Error, Result, Size, ms};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClipFormat {
    Mp4,
    Gif,
}

impl ClipFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "mp4" => Ok(Self::Mp4),
            "gif" => Ok(Self::Gif),
            _ => Err(Error::new(format!("{} is not the name of a clip.", quote(&path.to_string_lossy())))
                .next("End it with .mp4 or .gif.")),
        }
    }
}

pub struct ClipFile {
    pub bytes: Vec<u8>,
    pub size: Size,
    /// With the holds.
    pub length: Duration,
    /// The least time between two of its frames.
    pub step: Duration,
}

/// The longest side of a GIF and the time between its frames. Each is tried if the one before gave too large a file.
const GIF_GRADES: [(u32, Duration); 4] = [(1280, ms(60)), (800, ms(100)), (560, ms(120)), (400, ms(200))];
const GIF_BYTES_A_SECOND: f64 = 450_000.0;
const MP4_GRADE: (u32, Duration) = (1440, ms(33));

pub fn encode(clip: &Clip, format: ClipFormat) -> Result<ClipFile> {
    if format == ClipFormat::Mp4 {
        return encode_with(clip, MP4_GRADE, |size, _, frames| mp4::encode(size, frames).map(Some))?
            .ok_or_else(too_heavy);
    }
    for (index, grade) in GIF_GRADES.into_iter().enumerate() {
        let rate = if index + 1 < GIF_GRADES.len() { GIF_BYTES_A_SECOND } else { f64::INFINITY };
        if let Some(file) = encode_with(clip, grade, |size, length, frames| gif::encode(size, length, rate, frames))? {
            return Ok(file);
        }
    }
    Err(too_heavy())
}

fn too_heavy() -> Error {
    Error::new("The clip would be too large.").next("Pass a smaller `span_ms` or `region`.")
}

/// Each picture with how long it shows.
type Frames<'a> = &'a mut dyn Iterator<Item = Result<(RgbImage, Duration)>>;

/// Painting and encoding run side by side.
fn encode_with(
    clip: &Clip,
    (longest, step): (u32, Duration),
    encode: impl FnOnce(Size, Duration, Frames) -> Result<Option<Vec<u8>>>,
) -> Result<Option<ClipFile>> {
    let shots = shots::of(clip, step);
    let last = shots.last().ok_or_else(|| Error::new("The frames of that span are no longer kept."))?;
    let mut painter = Painter::new(clip.region, last.frame.size, longest);
    let (size, length) = (painter.size(), shots.iter().map(|shot| shot.length).sum());
    let (sender, painted) = sync_channel(2);
    let bytes = std::thread::scope(|scope| {
        let paint = move |shot: &Shot| sender.send(painter.paint(shot).map(|image| (image, shot.length))).ok();
        scope.spawn(|| shots.iter().try_for_each(paint));
        encode(size, length, &mut painted.into_iter())
    })?;
    Ok(bytes.map(|bytes| ClipFile { bytes, size, length, step }))
}
