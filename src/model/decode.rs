//! Image files into pixels. Their type is read from their bytes, and only whole ones pass.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};

use super::{Error, Pixels, Result, Size};

pub(crate) const MAX_IMAGE_BYTES: usize = 64 << 20;
const MAX_PIXELS: u64 = 100_000_000;

/// The image is turned as its EXIF data says.
pub(crate) fn decode_image(bytes: &[u8]) -> Result<Pixels> {
    check_length(bytes.len() as u64)?;
    let format = match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => format,
        _ if bytes.is_empty() => return Err(Error::new("The image is empty.")),
        _ => return Err(Error::new("The bytes are not a PNG, JPEG or WebP image.")),
    };
    let broken = |error: image::ImageError| match is_whole(bytes, format) {
        true => Error::new(format!("The image is damaged: {}.", error.to_string().trim_end_matches(['.', '\n']))),
        false => cut_off(),
    };
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(broken)?;
    let size = Size::new(decoder.dimensions().0, decoder.dimensions().1);
    if !(1..=MAX_PIXELS).contains(&size.area()) {
        return Err(Error::new(format!("The image is {size}; the limit is 100 megapixels.")));
    }
    // Decoders fill in what a cut-off file lacks, and a host's may then refuse it.
    if !is_whole(bytes, format) {
        return Err(cut_off());
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(broken)?;
    image.apply_orientation(orientation);
    Ok(Pixels::from_image(flatten(image)))
}

pub(crate) fn check_length(bytes: u64) -> Result<()> {
    match bytes > MAX_IMAGE_BYTES as u64 {
        true => Err(Error::new(format!("The image has {} MiB; the limit is 64.", bytes.div_ceil(1 << 20)))),
        false => Ok(()),
    }
}

/// As its header says.
pub(crate) fn size_in(bytes: &[u8]) -> Option<Size> {
    let (width, height) = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_dimensions().ok()?;
    Some(Size::new(width, height))
}

/// Whether a viewer that ignores EXIF data shows the file the right way up.
pub(crate) fn is_upright(bytes: &[u8]) -> bool {
    let decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok().map(ImageReader::into_decoder);
    matches!(decoder.map(|decoder| decoder?.orientation()), Some(Ok(Orientation::NoTransforms)))
}

/// Whether more bytes could make an image of these.
pub(crate) fn may_be_unfinished(bytes: &[u8]) -> bool {
    image::guess_format(bytes).map_or(bytes.len() < 12, |format| !is_whole(bytes, format))
}

fn cut_off() -> Error {
    Error::new("The image is cut off.")
}

/// Cameras append data of their own, so the end's marker need not be last.
fn is_whole(bytes: &[u8], format: ImageFormat) -> bool {
    let has = |bytes: &[u8], marker: &[u8]| bytes.windows(marker.len()).rev().any(|window| window == marker);
    match (format, bytes) {
        (ImageFormat::Jpeg, _) => jpeg_scan(bytes).is_some_and(|scan| has(scan, &[0xff, 0xd9])),
        (ImageFormat::WebP, &[_, _, _, _, a, b, c, d, ref rest @ ..]) => {
            rest.len() >= u32::from_le_bytes([a, b, c, d]) as usize
        }
        _ => has(bytes, b"IEND"),
    }
}

/// All from the first scan on. The segments before it may hold a thumbnail, with an end of its own.
fn jpeg_scan(bytes: &[u8]) -> Option<&[u8]> {
    let mut rest = bytes.get(2..)?;
    loop {
        rest = match *rest {
            [0xff, 0xda, ..] => return Some(rest),
            [0xff, 0xc0..=0xfe, high, low, ..] => rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..)?,
            _ => rest.get(1..)?,
        };
    }
}

/// Transparent parts are shown on white, as a browser shows them.
fn flatten(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let rgba = image.into_rgba8();
    let mut rgb = RgbImage::new(rgba.width(), rgba.height());
    for (flat, pixel) in rgb.pixels_mut().zip(rgba.pixels()) {
        let [red, green, blue, alpha] = pixel.0.map(u16::from);
        flat.0 = [red, green, blue].map(|level| (255 - (255 - level) * alpha / 255) as u8);
    }
    rgb
}
