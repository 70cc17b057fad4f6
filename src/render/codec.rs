//! Image files in and out. Their type is always read from their bytes.

use std::io::Cursor;
use std::sync::Arc;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageEncoder, ImageFormat, ImageReader, RgbImage};

use crate::model::{Content, Error, Picture, Pixels, Result, Size};

const MOST_BYTES: usize = 64 << 20;
const MOST_PIXELS: u64 = 100_000_000;

/// A PNG or JPEG file's bytes.
#[derive(Clone)]
pub struct Encoded {
    pub bytes: Arc<[u8]>,
    pub is_jpeg: bool,
}

impl Encoded {
    pub fn mime_type(&self) -> &'static str {
        if self.is_jpeg { "image/jpeg" } else { "image/png" }
    }

    pub fn extension(&self) -> &'static str {
        if self.is_jpeg { "jpg" } else { "png" }
    }
}

pub fn decode(picture: &Picture) -> Result<Arc<Pixels>> {
    match &picture.0 {
        Content::Encoded(bytes) => decode_file(bytes).map(Arc::new),
        Content::Raw(pixels) => Ok(pixels.clone()),
        Content::Drawn(drawing) => Ok(Arc::new(drawing.draw())),
    }
}

fn decode_file(bytes: &[u8]) -> Result<Pixels> {
    let broken = |error: image::ImageError| Error::new(format!("The image is damaged: {error}."));
    if bytes.len() > MOST_BYTES {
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
    if format == ImageFormat::Jpeg && !ends_with(&[0xff, 0xd9]) || format == ImageFormat::Png && !ends_with(b"IEND") {
        return Err(Error::new("The image is cut off."));
    }
    let (width, height) = ImageReader::with_format(Cursor::new(bytes), format).into_dimensions().map_err(broken)?;
    let size = Size::new(width, height);
    if !(1..=MOST_PIXELS).contains(&size.area()) {
        return Err(Error::new(format!("The image is {size}; the limit is 100 megapixels.")));
    }
    Ok(Pixels::from_image(flatten(image::load_from_memory_with_format(bytes, format).map_err(broken)?)))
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

/// The picture's own bytes, if it has any of a type that all hosts take.
pub fn as_stored(picture: &Picture) -> Option<Encoded> {
    let Content::Encoded(bytes) = &picture.0 else { return None };
    match image::guess_format(bytes).ok()? {
        ImageFormat::Jpeg => Some(Encoded { bytes: bytes.clone(), is_jpeg: true }),
        // Colour type 2 is plain RGB. With transparency, a host would pick its own background.
        ImageFormat::Png if bytes.get(24..26) == Some(&[8, 2]) => {
            Some(Encoded { bytes: bytes.clone(), is_jpeg: false })
        }
        _ => None,
    }
}

/// The whole picture as a file, with no further loss.
pub fn file_of(picture: &Picture) -> Result<Encoded> {
    as_stored(picture).map_or_else(|| png(&*decode(picture)?), Ok)
}

/// The form in which a picture is kept in memory.
pub fn compress(picture: Picture) -> Result<Picture> {
    match &picture.0 {
        Content::Raw(pixels) => Ok(Picture(Content::Encoded(png(pixels)?.bytes))),
        _ => Ok(picture),
    }
}

fn unencodable(error: impl std::fmt::Display) -> Error {
    Error::new(format!("The image could not be encoded: {error}."))
}

pub fn png(pixels: &Pixels) -> Result<Encoded> {
    let (mut bytes, size) = (Vec::new(), pixels.size());
    PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up)
        .write_image(pixels.image(), size.width, size.height, image::ExtendedColorType::Rgb8)
        .map_err(unencodable)?;
    Ok(Encoded { bytes: bytes.into(), is_jpeg: false })
}

pub fn jpeg(pixels: &Pixels, quality: u8) -> Result<Encoded> {
    let (mut bytes, size) = (Vec::new(), pixels.size());
    let side = |side: u32| u16::try_from(side).map_err(unencodable);
    jpeg_encoder::Encoder::new(&mut bytes, quality)
        .encode(pixels.image(), side(size.width)?, side(size.height)?, jpeg_encoder::ColorType::Rgb)
        .map_err(unencodable)?;
    Ok(Encoded { bytes: bytes.into(), is_jpeg: true })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_images_decode() {
        let pixels = Pixels::new(Size::new(64, 64), (0..64 * 64 * 3).map(|n| (n * 7) as u8).collect()).unwrap();
        for file in [png(&pixels).unwrap(), jpeg(&pixels, 80).unwrap()] {
            assert_eq!(decode_file(&file.bytes).unwrap().size(), pixels.size());
            assert!(decode_file(&file.bytes[..file.bytes.len() - 100]).is_err());
        }
        assert!(decode_file(b"").is_err());
        assert!(decode_file(b"<svg xmlns='http://www.w3.org/2000/svg'/>").is_err());
    }
}
