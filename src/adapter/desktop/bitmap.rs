//! Pixels as systems hand them over, and painting them onto the frame.

use crate::adapter::mosaic::Canvas;
use crate::model::{Error, Rect, Result, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Blue, green, red, and a byte that means nothing.
    #[cfg_attr(target_os = "macos", allow(dead_code, reason = "macOS always gives alpha"))]
    Opaque,
    /// Blue, green, red and alpha, with the colours already multiplied by that.
    #[cfg_attr(windows, allow(dead_code, reason = "Windows gives no alpha"))]
    Translucent,
}

pub struct Bitmap {
    bytes: Vec<u8>,
    layout: Layout,
    pub size: Size,
    /// The part of the desktop that it shows.
    pub covers: Rect,
}

impl Bitmap {
    pub fn new(bytes: Vec<u8>, layout: Layout, size: Size, covers: Rect) -> Result<Self> {
        if size.area() == 0 || covers.is_empty() || bytes.len() as u64 != size.area() * 4 {
            return Err(Error::new(format!("The system gave {} bytes for an image of {size}.", bytes.len())));
        }
        Ok(Self { bytes, layout, size, covers })
    }

    /// From a decoded file.
    #[cfg(any(test, target_os = "macos"))]
    pub fn of_image(image: image::RgbaImage, covers: Rect) -> Result<Self> {
        let size = Size::new(image.width(), image.height());
        // Clicks would miss in an image that has a shadow or a sheet around the window.
        let (across, down) =
            (u64::from(size.width) * covers.height as u64, u64::from(size.height) * covers.width as u64);
        if across.abs_diff(down) * 100 > across {
            return Err(Error::new(format!("The system gave an image of {size} for a window of {}.", covers.size())));
        }
        let mut bytes = image.into_raw();
        for pixel in bytes.as_chunks_mut().0 {
            let [red, green, blue, alpha] = *pixel;
            *pixel = [blue, green, red, 255].map(|level| (u16::from(level) * u16::from(alpha) / 255) as u8);
        }
        Self::new(bytes, Layout::Translucent, size, covers)
    }

    pub fn fingerprint(&self) -> u128 {
        xxhash_rust::xxh3::xxh3_128(&self.bytes)
    }

    /// Stretches it over `place`, and paints the part of that within `clip`. Both are in the canvas's pixels.
    pub fn paint(&self, canvas: &mut Canvas, place: Rect, clip: Rect) {
        let area = place.intersection(clip).intersection(canvas.size().bounds());
        let (width, height) = (self.size.width as usize, self.size.height as usize);
        let own = |at: i32, start: i32, length: i32, own: usize| (at - start) as usize * own / length as usize;
        for y in (area.y..area.bottom()).filter(|_| area.width > 0) {
            let source =
                self.bytes[own(y, place.y, place.height, height) * width * 4..][..width * 4].as_chunks::<4>().0;
            let row = canvas.row(area, y).as_chunks_mut::<3>().0;
            if self.layout == Layout::Opaque && place.width as usize == width {
                let pixels = row.iter_mut().zip(&source[(area.x - place.x) as usize..]);
                pixels.for_each(|(rgb, &[blue, green, red, _])| *rgb = [red, green, blue]);
                continue;
            }
            for (x, rgb) in (area.x..).zip(row) {
                let [blue, green, red, alpha] = source[own(x, place.x, place.width, width)];
                let behind = if self.layout == Layout::Opaque { 0 } else { u16::from(255 - alpha) };
                let over = |level: u8, under: u8| level.saturating_add((u16::from(under) * behind / 255) as u8);
                *rgb = [over(red, rgb[0]), over(green, rgb[1]), over(blue, rgb[2])];
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_stretched_clipped_and_blended() {
        let (mut canvas, row) = (Canvas::new(Size::new(4, 1)), Rect::new(0, 0, 4, 1));
        let bitmap = |bytes: &[u8], layout| Bitmap::new(bytes.into(), layout, Size::new(2, 1), row).unwrap();
        bitmap(&[1, 2, 3, 0, 0, 0, 200, 0], Layout::Opaque).paint(&mut canvas, row, row);
        assert_eq!(canvas.row(row, 0), [3, 2, 1, 3, 2, 1, 200, 0, 0, 200, 0, 0]);
        bitmap(&[100, 0, 0, 128, 9, 9, 9, 255], Layout::Translucent).paint(&mut canvas, Rect::new(3, 0, 2, 1), row);
        assert_eq!(canvas.row(row, 0)[6..], [200, 0, 0, 99, 0, 100]);
        let retina = image::RgbaImage::from_pixel(8, 2, image::Rgba([10, 20, 30, 255]));
        Bitmap::of_image(retina.clone(), row).unwrap().paint(&mut canvas, row, row);
        assert_eq!(canvas.row(row, 0), [10, 20, 30].repeat(4));
        assert!(Bitmap::of_image(retina, Rect::new(0, 0, 4, 2)).is_err());
        assert!(Bitmap::new(vec![0; 7], Layout::Opaque, Size::new(2, 1), row).is_err());
    }
}
