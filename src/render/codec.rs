//! Image files in and out. Their type is always read from their bytes.

use std::sync::Arc;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ImageEncoder, ImageFormat};

use crate::model::{Content, Error, Picture, Pixels, Result, decode_image, is_upright};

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
    match &picture.content {
        Content::Encoded(bytes) => decode_image(bytes).map(Arc::new),
        Content::Raw(pixels) => Ok(pixels.clone()),
        Content::Drawn(drawing) => Ok(Arc::new(drawing.draw())),
    }
}

/// The picture's own bytes, if it has any of a type that all hosts take.
pub fn as_stored(picture: &Picture) -> Option<Encoded> {
    let Content::Encoded(bytes) = &picture.content else { return None };
    // Hosts may ignore a rotation in the EXIF data.
    match image::guess_format(bytes).ok().filter(|_| is_upright(bytes))? {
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
    match &picture.content {
        Content::Raw(pixels) => Ok(Content::Encoded(png(pixels)?.bytes).into()),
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
    use crate::model::Size;

    #[test]
    fn only_whole_images_decode() {
        let pixels = Pixels::new(Size::new(64, 64), (0..64 * 64 * 3).map(|n| (n * 7) as u8).collect()).unwrap();
        for file in [png(&pixels).unwrap(), jpeg(&pixels, 80).unwrap()] {
            assert_eq!(decode_image(&file.bytes).unwrap().size(), pixels.size());
            assert!(decode_image(&file.bytes[..file.bytes.len() - 100]).is_err());
        }
        assert!(decode_image(b"").is_err());
        assert!(decode_image(b"<svg xmlns='http://www.w3.org/2000/svg'/>").is_err());
    }
}
