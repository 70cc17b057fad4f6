//! A screen as pixels: in full for an image, and at a quarter of the size for the analysis.

use std::hash::Hash;
use std::sync::Arc;

use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::vte::ansi::CursorShape;
use image::{Rgb, RgbImage};
use xxhash_rust::xxh3::Xxh3;

use super::font;
use super::glyph::{Glyph, HEIGHT, Letter, WIDTH};
use super::palette::{Color, FOREGROUND};
use super::screen::{Cell, Cursor, Row, Screen};
use crate::model::{Drawing, Pixels, Size};

/// A screen as a frame.
pub struct Painted(pub Arc<Screen>);

impl Drawing for Painted {
    fn size(&self) -> Size {
        self.0.size()
    }

    fn draw(&self) -> Pixels {
        draw(&self.0)
    }

    fn sketch(&self) -> Pixels {
        sketch(&self.0)
    }

    fn text(&self) -> Option<String> {
        Some(self.0.text())
    }

    fn memory(&self) -> usize {
        self.0
            .rows
            .iter()
            .map(|row| size_of::<Row>() + 32 + size_of_val(&row.cells[..]) + size_of_val(&row.marks[..]))
            .sum()
    }

    fn fingerprint(&self) -> u128 {
        let mut hasher = Xxh3::new();
        self.0.hash(&mut hasher);
        hasher.digest128()
    }
}

fn draw(screen: &Screen) -> Pixels {
    let mut image = paint::<1>(screen, font::glyph);
    if let Some(Cursor { column, row, shape }) = screen.cursor {
        let is_covered = |x: usize, y: usize| match shape {
            CursorShape::Beam => x < 2,
            CursorShape::Underline => y >= HEIGHT - 2,
            _ => true,
        };
        for (x, y) in (0..WIDTH * HEIGHT).map(|at| (at % WIDTH, at / WIDTH)).filter(|&(x, y)| is_covered(x, y)) {
            if let Some(pixel) = image.get_pixel_mut_checked((column * WIDTH + x) as u32, (row * HEIGHT + y) as u32) {
                pixel.0 = std::array::from_fn(|channel| FOREGROUND[channel].abs_diff(pixel[channel]));
            }
        }
    }
    Pixels::from_image(image)
}

/// Without the cursor, which jumps about with every message and is no part of it.
fn sketch(screen: &Screen) -> Pixels {
    Pixels::from_image(paint::<4>(screen, font::stand_in))
}

fn mix(paper: Color, ink: Color, alpha: u32) -> Color {
    std::array::from_fn(|channel| {
        ((u32::from(paper[channel]) * (255 - alpha) + u32::from(ink[channel]) * alpha) / 255) as u8
    })
}

/// Each pixel is the mean of `STEP` by `STEP`.
fn paint<const STEP: usize>(screen: &Screen, glyph_of: fn(Letter) -> Arc<Glyph>) -> RgbImage {
    let size = screen.size();
    let mut image = RgbImage::from_pixel(size.width / STEP as u32, size.height / STEP as u32, Rgb(screen.paper));
    let mut stamp = |row: usize, column: usize, width: usize, color: &dyn Fn(usize, usize, Color) -> Color| {
        for (x, y) in (0..HEIGHT).step_by(STEP).flat_map(|y| (0..width).step_by(STEP).map(move |x| (x, y))) {
            if let Some(pixel) =
                image.get_pixel_mut_checked(((column * WIDTH + x) / STEP) as u32, ((row * HEIGHT + y) / STEP) as u32)
            {
                pixel.0 = color(x, y, pixel.0);
            }
        }
    };
    for (number, row) in screen.rows.iter().enumerate() {
        for (column, cell) in row.cells.iter().enumerate().filter(|(_, cell)| cell.paper != screen.paper) {
            stamp(number, column, WIDTH, &|_, _, _| cell.paper);
        }
        for (column, character) in row.characters() {
            let Cell { ink, flags, .. } = row.cells[column];
            let lines = [(Flags::ALL_UNDERLINES, 14), (Flags::DOUBLE_UNDERLINE, 12), (Flags::STRIKEOUT, 7)];
            let ruled =
                lines.iter().filter(|(flag, _)| flags.intersects(*flag)).fold(0u16, |rows, (_, y)| rows | 1 << y);
            if character == ' ' && ruled == 0 {
                continue;
            }
            let width = 1 + usize::from(flags.contains(Flags::WIDE_CHAR));
            // Joiners and variation selectors have no shape of their own.
            let character =
                if matches!(character, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}') { ' ' } else { character };
            let glyph = glyph_of(Letter {
                character,
                bold: flags.contains(Flags::BOLD),
                italic: flags.contains(Flags::ITALIC),
                width,
            });
            stamp(number, column, glyph.width, &|left, top, under| {
                let alpha = |y: usize| match ruled >> y & 1 {
                    1 => 255 * STEP as u32,
                    _ => glyph.alpha[y * glyph.width + left..][..STEP].iter().copied().map(u32::from).sum(),
                };
                let ink = glyph.colors.as_ref().map_or(ink, |colors| colors[top * glyph.width + left]);
                mix(under, ink, (top..top + STEP).map(alpha).sum::<u32>() / (STEP * STEP) as u32)
            });
        }
    }
    image
}
