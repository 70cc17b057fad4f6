//! Image files into pixels. Their type is read from their bytes, and only whole ones pass.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, ImageReader, RgbImage};

use super::{Error, Pixels, Result, Size};

pub(crate) const MOST_IMAGE_BYTES: usize = 64 << 20;
const MOST_PIXELS: u64 = 100_000_000;

impl Pixels {
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self> {
        let broken = |error: image::ImageError| Error::new(format!("The image is damaged: {error}."));
        if bytes.len() > MOST_IMAGE_BYTES {
            return Err(Error::new(format!("The image has {} MiB; the limit is 64.", bytes.len() >> 20)));
        }
        let format = match image::guess_format(bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => format,
            _ if bytes.is_empty() => return Err(Error::new("The image is empty.")),
            _ => return Err(Error::new("The bytes are not a PNG, JPEG or WebP image.")),
        };
        // Decoders fill in what a cut-off file lacks, and a host's may then refuse it.
        let ends_with =
            |marker: &[u8]| bytes[bytes.len().saturating_sub(4096)..].windows(marker.len()).any(|w| w == marker);
        if format == ImageFormat::Jpeg && !ends_with(&[0xff, 0xd9]) || format == ImageFormat::Png && !ends_with(b"IEND")
        {
            return Err(Error::new("The image is cut off."));
        }
        let (width, height) = ImageReader::with_format(Cursor::new(bytes), format).into_dimensions().map_err(broken)?;
        let size = Size::new(width, height);
        if !(1..=MOST_PIXELS).contains(&size.area()) {
            return Err(Error::new(format!("The image is {size}; the limit is 100 megapixels.")));
        }
        Ok(Self::from_image(flatten(image::load_from_memory_with_format(bytes, format).map_err(broken)?)))
    }
}

/// Transparent parts are shown on white, as a browser shows them.
fn flatten(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let rgba = image.into_rgba8();
    RgbImage::from_fn(rgba.width(), rgba.height(), |x, y| {
        let [red, green, blue, alpha] = rgba.get_pixel(x, y).0.map(u16::from);
        image::Rgb([red, green, blue].map(|level| (255 - (255 - level) * alpha / 255) as u8))
    })
}
