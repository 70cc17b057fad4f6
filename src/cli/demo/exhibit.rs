//! Two screens side by side, as text and as a picture.

use image::imageops::replace;
use image::{Rgb, RgbImage};

use crate::adapter::lettering;
use crate::model::{Pixels, Result, decode_image};
use crate::render;
use crate::session::Viewed;

const TITLES: [&str; 2] = ["A screenshot, 3 s later", "What Afterimage caught"];
const MARGIN: u32 = 16;

pub struct Exhibit {
    pub screenshot: Viewed,
    pub caught: Viewed,
}

impl Exhibit {
    /// Empty unless the screens are text.
    pub fn text(&self) -> String {
        let (Some(left), Some(right)) = (&self.screenshot.text, &self.caught.text) else { return String::new() };
        let width = super::app::SIZE.width as usize;
        let [left, right] = [(TITLES[0], left), (TITLES[1], right)]
            .map(|(title, text)| [title].into_iter().chain(text.lines()).collect::<Vec<_>>());
        let row = |number: usize| {
            let [left, right] = [&left, &right].map(|lines| lines.get(number).copied().unwrap_or_default());
            format!("{left:width$}  {right}").trim_end().to_owned() + "\n"
        };
        (0..=left.len().max(right.len())).map(row).collect()
    }

    pub fn picture(&self) -> Result<Vec<u8>> {
        let screens = [
            decode_image(&self.screenshot.picture.image.file.bytes)?,
            decode_image(&self.caught.picture.image.file.bytes)?,
        ];
        let size = screens[0].size();
        let mut sheet = RgbImage::from_pixel(2 * size.width + 3 * MARGIN, size.height + 4 * MARGIN, Rgb([255; 3]));
        for (place, (title, screen)) in (0..).zip(TITLES.iter().zip(&screens)) {
            let left = i64::from(MARGIN + place * (size.width + MARGIN));
            replace(&mut sheet, lettering(title).image(), left, MARGIN.into());
            replace(&mut sheet, screen.image(), left, (MARGIN * 5 / 2).into());
        }
        Ok(render::png(&Pixels::from_image(sheet))?.bytes.to_vec())
    }
}
