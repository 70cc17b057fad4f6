//! Glyphs: from the embedded DejaVu Sans Mono, and from the system's fonts for what it lacks.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use ab_glyph::{Font, FontRef, GlyphImageFormat, PxScale, ScaleFont, point};
use image::imageops::{FilterType, resize};
use parking_lot::Mutex;

use super::glyph::{Glyph, HEIGHT, Letter, WIDTH};
use super::shapes;
use crate::render::fonts::{BOLD, REGULAR, with_system_font};

const BASELINE: f32 = 12.0;
const MAX_CACHED: usize = 8192;

type Cache = Mutex<HashMap<Letter, Arc<Glyph>>>;

fn cached(cache: &Cache, letter: Letter, make: impl FnOnce() -> Glyph) -> Arc<Glyph> {
    if let Some(glyph) = cache.lock().get(&letter) {
        return glyph.clone();
    }
    let glyph = Arc::new(make());
    let mut cache = cache.lock();
    if cache.len() >= MAX_CACHED {
        cache.clear();
    }
    cache.insert(letter, glyph.clone());
    glyph
}

/// The glyph for an image. One that no font has is an empty box.
pub fn glyph(letter: Letter) -> Arc<Glyph> {
    static CACHE: LazyLock<Cache> = LazyLock::new(Cache::default);
    cached(&CACHE, letter, || {
        embedded(letter).or_else(|| from_system(letter)).unwrap_or_else(|| shapes::missing(letter))
    })
}

/// The glyph for a sketch. Searching the system's fonts would hold up the recording, so what the embedded font lacks
/// is a pattern that differs from character to character.
pub fn stand_in(letter: Letter) -> Arc<Glyph> {
    static CACHE: LazyLock<Cache> = LazyLock::new(Cache::default);
    let bits = || xxhash_rust::xxh3::xxh3_64(&u32::from(letter.character).to_le_bytes());
    let pattern = || Glyph::from_fn(letter.width, |x, y| (bits() >> (y / 4 * 16 + x / 4 * 4) & 15) as u8 * 12);
    cached(&CACHE, letter, || embedded(letter).unwrap_or_else(pattern))
}

fn embedded(letter: Letter) -> Option<Glyph> {
    shapes::draw(letter.character)
        .or_else(|| outline(BOLD.as_ref().filter(|_| letter.bold)?, letter))
        .or_else(|| outline(REGULAR.as_ref()?, letter))
}

fn from_system(letter: Letter) -> Option<Glyph> {
    with_system_font(letter.width == 2, |font| picture(font, letter).or_else(|| outline(font, letter)))
}

fn outline(font: &FontRef, letter: Letter) -> Option<Glyph> {
    let id = Some(font.glyph_id(letter.character)).filter(|id| id.0 != 0)?;
    let mut glyph = Glyph::from_fn(letter.width, |_, _| 0);
    // An em of 13.3 px gives the embedded font an advance of one cell. A wider glyph is shrunk to fit.
    let natural =
        PxScale::from(if letter.width == 2 { 14.5 } else { 13.3 } * font.height_unscaled() / font.units_per_em()?);
    let advance = font.as_scaled(natural).h_advance(id);
    let shrink = (glyph.width as f32 / advance).min(1.0);
    let left = if advance > 0.0 { (glyph.width as f32 - advance * shrink) / 2.0 } else { glyph.width as f32 };
    let placed = id.with_scale_and_position(natural.x * shrink, point(left, BASELINE + (letter.width - 1) as f32));
    let Some(outline) = font.outline_glyph(placed) else { return letter.character.is_whitespace().then_some(glyph) };
    let corner = outline.px_bounds().min;
    outline.draw(|x, y, coverage| {
        let y = corner.y + y as f32;
        let x = corner.x + x as f32 + if letter.italic { ((8.0 - y) / 5.0).round() } else { 0.0 };
        if (0.0..glyph.width as f32).contains(&x) && (0.0..HEIGHT as f32).contains(&y) {
            // Thin strokes at this size would look grey otherwise.
            glyph.alpha[y as usize * glyph.width + x as usize] = (coverage.min(1.0).powf(0.7) * 255.0) as u8;
        }
    });
    Some(glyph)
}

fn picture(font: &FontRef, letter: Letter) -> Option<Glyph> {
    let id = Some(font.glyph_id(letter.character)).filter(|id| id.0 != 0)?;
    let stored = font.glyph_raster_image2(id, 32).filter(|image| matches!(image.format, GlyphImageFormat::Png))?;
    let width = letter.width * WIDTH;
    let image = resize(
        &image::load_from_memory(stored.data).ok()?.into_rgba8(),
        width as u32,
        HEIGHT as u32,
        FilterType::Triangle,
    );
    let colors = image.pixels().map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
    Some(Glyph { width, alpha: image.pixels().map(|pixel| pixel[3]).collect(), colors: Some(colors) })
}
