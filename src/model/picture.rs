//! What a source shows at one moment.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Error, Moment, Result, Size};

/// Rows of 8-bit red, green and blue, without padding.
#[derive(Clone, PartialEq, Eq)]
pub struct Pixels {
    image: image::RgbImage,
}

impl Pixels {
    /// Fails unless `rgb` holds three bytes for each pixel of a size that is not empty.
    pub fn new(size: Size, rgb: Vec<u8>) -> Result<Self> {
        let length = rgb.len();
        image::RgbImage::from_raw(size.width, size.height, rgb)
            .filter(|_| length > 0 && length as u64 == size.area() * 3)
            .map(|image| Self { image })
            .ok_or_else(|| Error::new(format!("{length} bytes are not an RGB image of {size}.")))
    }

    pub(crate) fn from_image(image: image::RgbImage) -> Self {
        Self { image }
    }

    pub(crate) fn image(&self) -> &image::RgbImage {
        &self.image
    }

    pub(crate) fn size(&self) -> Size {
        Size::new(self.image.width(), self.image.height())
    }

    pub(crate) fn row(&self, y: usize) -> &[u8] {
        let stride = self.image.width() as usize * 3;
        &self.image.as_raw()[y * stride..][..stride]
    }
}

/// A screen that is cheaper to keep as a description, such as a terminal's grid, than as pixels.
pub trait Drawing: Send + Sync {
    /// The size of what `draw` returns.
    fn size(&self) -> Size;

    /// Draws the screen. This is done only when an image is wanted.
    fn draw(&self) -> Pixels;

    /// The screen at a quarter of its width and height, each pixel the mean of 4x4. States are chosen from this.
    fn sketch(&self) -> Pixels;

    /// The screen's exact text, row by row.
    fn text(&self) -> Option<String> {
        None
    }

    /// The memory that the description takes, in bytes.
    fn memory(&self) -> usize;

    /// Equal for two drawings only if they look the same.
    fn fingerprint(&self) -> u128;
}

/// An image of the whole source, in the form that the adapter has it.
#[derive(Clone)]
pub struct Picture {
    pub(crate) content: Content,
    /// The text of a terminal's frame that was read from a file.
    pub(crate) saved_text: Option<Arc<str>>,
}

#[derive(Clone)]
pub(crate) enum Content {
    Encoded(Arc<[u8]>),
    Raw(Arc<Pixels>),
    Drawn(Arc<dyn Drawing>),
}

impl From<Content> for Picture {
    fn from(content: Content) -> Self {
        Self { content, saved_text: None }
    }
}

impl Picture {
    /// A JPEG, PNG or WebP file's bytes. They are kept as they are.
    pub fn encoded(bytes: Vec<u8>) -> Self {
        Content::Encoded(bytes.into()).into()
    }

    /// Plain pixels. They are compressed, without loss, before they are kept.
    pub fn raw(pixels: Pixels) -> Self {
        Content::Raw(Arc::new(pixels)).into()
    }

    /// A description that is drawn when an image is wanted.
    pub fn drawn(drawing: Arc<dyn Drawing>) -> Self {
        Content::Drawn(drawing).into()
    }

    pub(crate) fn text(&self) -> Option<String> {
        match &self.content {
            Content::Drawn(drawing) => drawing.text(),
            _ => self.saved_text.as_deref().map(str::to_owned),
        }
    }

    pub(crate) fn memory(&self) -> usize {
        match &self.content {
            Content::Encoded(bytes) => bytes.len(),
            Content::Raw(pixels) => pixels.image.len(),
            Content::Drawn(drawing) => drawing.memory(),
        }
    }

    pub(crate) fn fingerprint(&self) -> u128 {
        use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};
        match &self.content {
            Content::Encoded(bytes) => xxh3_128(bytes),
            Content::Raw(pixels) => xxh3_128_with_seed(&pixels.image, pixels.image.width().into()),
            Content::Drawn(drawing) => drawing.fingerprint(),
        }
    }
}

/// Unique within a server, so that an id from one buffer never opens another's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct FrameId(pub u64);

impl fmt::Display for FrameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "f{}", self.0)
    }
}

impl FromStr for FrameId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.trim().trim_start_matches(['f', 'F']).parse().map(Self).map_err(|_| {
            Error::new(format!("{} is not a frame id.", super::text::quote(text)))
                .next("Pass an id from a timeline, such as \"f212\", or leave `frame` out for the current screen.")
        })
    }
}

#[derive(Clone)]
pub(crate) struct Frame {
    pub id: FrameId,
    /// When it was captured, not when it arrived.
    pub at: Moment,
    pub size: Size,
    pub picture: Picture,
}
