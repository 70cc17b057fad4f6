//! Encodes a reply's images within what hosts accept. Quality and count give way, never scale.

use std::sync::Arc;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};

use super::codec::{self, Encoded};
use super::view::fit;
use crate::model::{Error, Frame, Pixels, Rect, Result, Size};

pub const MAX_IMAGES: usize = 8;
/// In base64 this leaves 90 kB of a 1,000,000-byte reply for text.
pub const MAX_BYTES: usize = 680_000;
const BEST_QUALITY: u8 = 90;
const LOWER_QUALITIES: [u8; 3] = [75, 55, 35];

/// An image that is wanted.
pub struct Shot {
    pub frame: Frame,
    /// In the source's pixels. `None` is the whole frame.
    pub crop: Option<Rect>,
    /// The frame, if it is decoded already.
    pub pixels: Option<Arc<Pixels>>,
}

#[derive(Clone)]
pub struct Image {
    pub file: Encoded,
    pub size: Size,
    /// The part of the source that it shows.
    pub shows: Rect,
    /// Its quality was lowered to fit the reply.
    pub degraded: bool,
}

impl Shot {
    fn area(&self) -> Rect {
        self.crop.unwrap_or(self.frame.size.bounds())
    }

    fn encode(&self, quality: Option<u8>) -> Result<Image> {
        let (shows, stored) = (self.area(), codec::as_stored(&self.frame.picture));
        let size = fit(shows.size());
        let file = match (stored, quality) {
            (Some(stored), None) if size == self.frame.size => stored,
            (_, Some(quality)) => codec::jpeg(&self.cut(size)?, quality)?,
            (Some(stored), None) if stored.is_jpeg => codec::jpeg(&self.cut(size)?, BEST_QUALITY)?,
            (_, None) => codec::png(&self.cut(size)?)?,
        };
        Ok(Image { file, size, shows, degraded: quality.is_some() })
    }

    fn cut(&self, size: Size) -> Result<Pixels> {
        let pixels = self.pixels.clone().map_or_else(|| codec::decode(&self.frame.picture), Ok)?;
        cut(&pixels, self.area(), size)
    }
}

/// A part of an image, scaled to `size`.
pub fn cut(pixels: &Pixels, area: Rect, size: Size) -> Result<Pixels> {
    let source = pixels.size();
    if area == source.bounds() && size == source {
        return Ok(pixels.clone());
    }
    let failed = |error: &dyn std::error::Error| Error::new(format!("The image could not be cut: {error}."));
    // The untyped calls would compile the resizer for every kind of pixel, which takes minutes.
    let whole =
        TypedImageRef::<U8x3>::from_buffer(source.width, source.height, pixels.image()).map_err(|e| failed(&e))?;
    let mut bytes = vec![0; size.width as usize * size.height as usize * 3];
    let mut canvas = TypedImage::from_buffer(size.width, size.height, &mut bytes).map_err(|e| failed(&e))?;
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom)).crop(
        area.x.into(),
        area.y.into(),
        area.width.into(),
        area.height.into(),
    );
    Resizer::new().resize_typed(&whole, &mut canvas, &options).map_err(|e| failed(&e))?;
    Pixels::new(size, bytes)
}

/// Renders `shots`, the most important first. If they do not all fit, the result is shorter than they are.
pub fn render_all(shots: &[Shot]) -> Result<Vec<Image>> {
    let mut images = shots.iter().take(MAX_IMAGES).map(|shot| shot.encode(None)).collect::<Result<Vec<_>>>()?;
    let total = |images: &[Image]| images.iter().map(|image| image.file.bytes.len()).sum::<usize>();
    for quality in LOWER_QUALITIES {
        let share = MAX_BYTES / images.len().max(1);
        for index in (0..images.len()).rev() {
            if total(&images) > MAX_BYTES && images[index].file.bytes.len() > share {
                images[index] = shots[index].encode(Some(quality))?;
            }
        }
    }
    while total(&images) > MAX_BYTES {
        images.pop();
    }
    Ok(images)
}

/// Renders one of several images that need not all fit. To meet `share` it gives up no quality that reading needs.
pub fn render_one(shot: &Shot, share: usize) -> Result<Image> {
    let mut image = shot.encode(None)?;
    for (index, quality) in LOWER_QUALITIES.into_iter().enumerate() {
        if image.file.bytes.len() > if index == 0 { share } else { MAX_BYTES } {
            let lighter = shot.encode(Some(quality))?;
            // A quarter less is the least that is worth the loss.
            if index > 0 || lighter.file.bytes.len() * 4 < image.file.bytes.len() * 3 {
                image = lighter;
            }
        }
    }
    Ok(image)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{FrameId, Moment, Picture};

    fn noise(seed: u64, size: Size) -> Shot {
        let mut rgb = vec![0; size.area() as usize * 3];
        fastrand::Rng::with_seed(seed).fill(&mut rgb);
        let picture = Picture::encoded(codec::jpeg(&Pixels::new(size, rgb).unwrap(), 80).unwrap().bytes.to_vec());
        Shot { frame: Frame { id: FrameId(seed), at: Moment::default(), size, picture }, crop: None, pixels: None }
    }

    #[test]
    fn a_frame_that_fits_is_sent_as_it_came() {
        let shots = [noise(1, Size::new(640, 360))];
        let stored = codec::as_stored(&shots[0].frame.picture).unwrap();
        assert!(Arc::ptr_eq(&render_all(&shots).unwrap()[0].file.bytes, &stored.bytes));
    }

    #[test]
    fn heavy_images_lose_quality_and_number_but_not_scale() {
        let shots: Vec<Shot> = (0..8).map(|seed| noise(seed, Size::new(1280, 720))).collect();
        let images = render_all(&shots).unwrap();
        assert!((1..8).contains(&images.len()));
        assert!(images.iter().map(|image| image.file.bytes.len()).sum::<usize>() <= MAX_BYTES);
        assert!(images.iter().all(|image| image.degraded && image.size == Size::new(1280, 720)));
    }
}
