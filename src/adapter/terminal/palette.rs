//! The terminal's colours. A program can redefine any of them.

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::color::Colors;
use alacritty_terminal::vte::ansi::{self, NamedColor};

pub const BACKGROUND: usize = NamedColor::Background as usize;
pub const FOREGROUND: Color = [0xe0, 0xe0, 0xe0];

/// Black, red, green, yellow, blue, magenta, cyan and white, then each again but bright. All read on the background.
const BASIC: [u32; 16] = [
    0x000000, 0xcd3131, 0x0dbc50, 0xd7c010, 0x2a6fd6, 0xbc3fbc, 0x11a8cd, 0xd0d0d0, //
    0x767676, 0xff5555, 0x3ee87a, 0xf5f543, 0x5c9dff, 0xe080e0, 0x40d8f0, 0xffffff,
];

pub fn indexed(index: usize, defined: &Colors) -> Color {
    if let Some(color) = (index < alacritty_terminal::term::color::COUNT).then(|| defined[index]).flatten() {
        return [color.r, color.g, color.b];
    }
    match index {
        0..16 => [16, 8, 0].map(|shift| (BASIC[index] >> shift) as u8),
        16..232 => [36, 6, 1]
            .map(|step| ((index - 16) / step % 6) as u8)
            .map(|level| if level == 0 { 0 } else { 55 + 40 * level }),
        232..=255 => [8 + 10 * (index - 232) as u8; 3],
        BACKGROUND => [0x14, 0x14, 0x18],
        _ => FOREGROUND,
    }
}

/// Its ink and its paper.
pub fn of_cell(cell: &Cell, defined: &Colors) -> (Color, Color) {
    let resolve = |color: ansi::Color| match color {
        ansi::Color::Spec(color) => [color.r, color.g, color.b],
        ansi::Color::Named(name) => indexed(name as usize, defined),
        ansi::Color::Indexed(index) => indexed(index.into(), defined),
    };
    let ink = match cell.fg {
        // Programs write bold and mean bright, as terminals have always shown it: bold black is grey.
        ansi::Color::Named(name) if (name as usize) < 8 && cell.flags.contains(Flags::BOLD) => {
            indexed(name as usize + 8, defined)
        }
        color => resolve(color),
    };
    let ink = if cell.flags.contains(Flags::DIM) { ink.map(|level| level / 3 * 2) } else { ink };
    if cell.flags.contains(Flags::INVERSE) { (resolve(cell.bg), ink) } else { (ink, resolve(cell.bg)) }
}

pub type Color = [u8; 3];
