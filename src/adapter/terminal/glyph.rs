//! A cell's size, and a letter as it is drawn in one.

use super::palette::Color;
use crate::model::Size;

/// In pixels. Two cells make one tile of the analysis.
pub const CELL: Size = Size::new(8, 16);

pub const WIDTH: usize = CELL.width as usize;

pub const HEIGHT: usize = CELL.height as usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Letter {
    pub character: char,
    pub bold: bool,
    pub italic: bool,
    /// In cells.
    pub width: usize,
}

pub struct Glyph {
    pub width: usize,
    /// Row by row.
    pub alpha: Vec<u8>,
    /// For an emoji, which ignores the cell's ink.
    pub colors: Option<Vec<Color>>,
}

impl Glyph {
    pub fn from_fn(cells: usize, alpha: impl Fn(usize, usize) -> u8) -> Self {
        let width = cells * WIDTH;
        Self { width, alpha: (0..width * HEIGHT).map(|at| alpha(at % width, at / width)).collect(), colors: None }
    }
}
