//! Paints a clip's pictures: the frame, a ring where a click was, and below them a bar that covers nothing of the app.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use image::{Rgb, RgbImage, imageops};

use super::shots::{Note, RING_STEPS, Shot};
use crate::model::text::{clean, shorten};
use crate::model::{FrameId, Pixels, Point, Rect, Result, Size};
use crate::render::fonts::{REGULAR, with_system_font};
use crate::render::{budget, codec};

const DARK: [u8; 3] = [24, 28, 37];
const LIGHT: [u8; 3] = [240, 242, 246];
const AMBER: [u8; 3] = [255, 196, 61];
const PINK: [u8; 3] = [255, 47, 180];
/// A small region still needs room for its captions.
const NARROWEST: u32 = 360;
/// Under this width, the action and the note have a line each.
const TWO_LINES_BELOW: u32 = 800;
const LINE: u32 = 30;
const LETTERS: f32 = 19.0;

pub struct Painter {
    region: Option<Rect>,
    /// That of the part above the bar.
    picture: Size,
    /// The last frame that was scaled, and the last bar.
    scaled: Option<(FrameId, Pixels)>,
    bar: Option<((String, Option<Note>), RgbImage)>,
}

impl Painter {
    /// No side of the picture is longer than `longest`.
    pub fn new(region: Option<Rect>, source: Size, longest: u32) -> Self {
        let size = region.map_or(source, Rect::size).within(Size::new(longest, longest));
        // H.264 takes only even sides.
        let picture = Size::new(size.width.max(NARROWEST).next_multiple_of(2), size.height.next_multiple_of(2));
        Self { region, picture, scaled: None, bar: None }
    }

    pub fn size(&self) -> Size {
        let lines = if self.picture.width < TWO_LINES_BELOW { 2 } else { 1 };
        Size::new(self.picture.width, self.picture.height + LINE * lines)
    }

    pub fn paint(&mut self, shot: &Shot) -> Result<RgbImage> {
        let (frame, size) = (shot.frame, self.size());
        let area = self.region.map(|region| region.intersection(frame.size.bounds())).filter(|area| !area.is_empty());
        let area = area.unwrap_or(frame.size.bounds());
        let scaled = match self.scaled.take().filter(|(id, _)| *id == frame.id) {
            Some((_, scaled)) => scaled,
            None => budget::cut(&*codec::decode(&frame.picture)?, area, area.size().within(self.picture))?,
        };
        let (mut image, left) = (filled(size, DARK), (size.width - scaled.size().width) / 2);
        copy(&mut image, scaled.image(), left, 0);
        if let Some((Point { x, y }, step)) = shot.ring.filter(|(click, _)| area.contains(*click)) {
            let scale = scaled.size().width as f32 / area.width as f32;
            let radius = 12.0 + 14.0 * step as f32 / RING_STEPS as f32;
            ring(&mut image, (left as f32 + (x - area.x) as f32 * scale, (y - area.y) as f32 * scale), radius);
        }
        self.scaled = Some((frame.id, scaled));
        let words = (shot.action.to_owned(), shot.note);
        let known = self.bar.take().filter(|(known, _)| *known == words).map(|(_, bar)| bar);
        let bar = known.unwrap_or_else(|| bar(Size::new(size.width, size.height - self.picture.height), shot));
        copy(&mut image, &bar, 0, self.picture.height);
        self.bar = Some((words, bar));
        Ok(image)
    }
}

fn filled(size: Size, color: [u8; 3]) -> RgbImage {
    RgbImage::from_vec(size.width, size.height, color.repeat(size.area() as usize)).unwrap_or_default()
}

/// Row by row, which is many times as quick as `imageops::replace`. `part` must fit.
fn copy(image: &mut RgbImage, part: &RgbImage, left: u32, top: u32) {
    let (stride, length) = (image.width() as usize * 3, part.width() as usize * 3);
    let rows = image.chunks_mut(stride).skip(top as usize).zip(part.chunks(length));
    rows.for_each(|(row, own)| row[left as usize * 3..][..length].copy_from_slice(own));
}

fn blend(image: &mut RgbImage, (x, y): (f32, f32), color: [u8; 3], share: f32) {
    if let Some(Rgb(pixel)) = image.get_pixel_mut_checked(x as u32, y as u32).filter(|_| x >= 0.0 && y >= 0.0) {
        let mix = |old: u8, new: u8| (f32::from(old) + (f32::from(new) - f32::from(old)) * share.clamp(0.0, 1.0)) as u8;
        *pixel = std::array::from_fn(|channel| mix(pixel[channel], color[channel]));
    }
}

fn ring(image: &mut RgbImage, (x, y): (f32, f32), radius: f32) {
    let offsets = || (-(radius as i32) - 5..=radius as i32 + 5).map(|offset| offset as f32);
    for (across, down) in offsets().flat_map(|across| offsets().map(move |down| (across, down))) {
        let off_line = (across.hypot(down) - radius).abs();
        blend(image, (x + across, y + down), [255; 3], 3.5 - off_line);
        blend(image, (x + across, y + down), PINK, 2.2 - off_line);
    }
}

fn bar(size: Size, shot: &Shot) -> RgbImage {
    let mut image = filled(size, DARK);
    write(&mut image, &clean(&shorten(shot.action, 200)), LIGHT);
    let words = match shot.note {
        Some(Note::Held(length)) => format!("HELD: it showed for {} ms", length.as_millis()),
        Some(Note::Thinned) => "Frames are missing here".to_owned(),
        None => return image,
    };
    let mut badge = filled(Size::new(words.len() as u32 * 10 + 24, LINE), AMBER);
    write(&mut badge, &words, DARK);
    imageops::replace(
        &mut image,
        &badge,
        i64::from(size.width) - i64::from(badge.width()),
        (size.height - LINE).into(),
    );
    image
}

/// On the first line. What does not fit is cut off.
fn write(image: &mut RgbImage, text: &str, color: [u8; 3]) {
    let mut left = 10.0;
    for character in text.chars() {
        let mut draw = |font: &FontRef| {
            let id = Some(font.glyph_id(character)).filter(|id| id.0 != 0)?;
            if let Some(outline) = font.outline_glyph(id.with_scale_and_position(LETTERS, point(left, 21.0))) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, share| blend(image, (corner.x + x as f32, corner.y + y as f32), color, share));
            }
            Some(font.as_scaled(LETTERS).h_advance(id))
        };
        left += REGULAR.as_ref().and_then(&mut draw).or_else(|| with_system_font(false, draw)).unwrap_or(LETTERS / 2.0);
    }
}
