//! A finished screen, kept as a grid of cells.

use std::hash::Hash;
use std::sync::Arc;

use alacritty_terminal::Term;
use alacritty_terminal::grid::{self, Dimensions};
use alacritty_terminal::index::Line;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::{Cell as TermCell, Flags};
use alacritty_terminal::vte::ansi::CursorShape;

use super::glyph::CELL;
use super::palette::{self, Color};
use crate::model::{Rect, Size};

/// The second half of a wide character, which has no text of its own.
const SPACERS: Flags = Flags::WIDE_CHAR_SPACER.union(Flags::LEADING_WIDE_CHAR_SPACER);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub character: char,
    pub ink: Color,
    pub paper: Color,
    pub flags: Flags,
}

#[derive(Default, PartialEq, Eq, Hash)]
pub struct Row {
    /// Without the blank ones at its end.
    pub cells: Vec<Cell>,
    /// Combining marks, by column.
    pub marks: Vec<(usize, char)>,
    /// The line goes on in the next row.
    wraps: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cursor {
    pub column: usize,
    pub row: usize,
    pub shape: CursorShape,
}

#[derive(Default, Hash)]
pub struct Screen {
    pub columns: usize,
    /// Rows that did not change are shared with the screen before.
    pub rows: Vec<Arc<Row>>,
    pub paper: Color,
    /// `None` while it is hidden.
    pub cursor: Option<Cursor>,
}

fn shown(cell: &TermCell) -> char {
    if cell.flags.contains(Flags::HIDDEN) || cell.c.is_control() { ' ' } else { cell.c }
}

/// Adds a row of the emulator's to `text`. Returns whether the line goes on in the next row.
pub fn append_text(row: &grid::Row<TermCell>, text: &mut String) -> bool {
    let cells = &row[..];
    let wraps = cells.last().is_some_and(|cell| cell.flags.contains(Flags::WRAPLINE));
    let end = if wraps { cells.len() } else { cells.iter().rposition(|cell| cell.c != ' ').map_or(0, |last| last + 1) };
    for cell in cells[..end].iter().filter(|cell| !cell.flags.intersects(SPACERS)) {
        text.push(shown(cell));
        text.extend(cell.zerowidth().into_iter().flatten().take(4));
    }
    wraps
}

impl Row {
    /// Each character with its column.
    pub fn characters(&self) -> impl Iterator<Item = (usize, char)> {
        let cells = self.cells.iter().enumerate().filter(|(_, cell)| !cell.flags.intersects(SPACERS));
        cells.flat_map(|(column, cell)| {
            std::iter::once((column, cell.character))
                .chain(self.marks.iter().copied().filter(move |mark| mark.0 == column))
        })
    }

    fn text(&self) -> String {
        self.characters().map(|(_, character)| character).collect()
    }

    /// The box of the cells from `first` to `last`, in the row of this number.
    pub fn rect(&self, number: usize, first: usize, last: usize) -> Rect {
        let end =
            last + 1 + usize::from(self.cells.get(last).is_some_and(|cell| cell.flags.contains(Flags::WIDE_CHAR)));
        let (width, height) = (CELL.width as i32, CELL.height as i32);
        Rect::new(first as i32 * width, number as i32 * height, (end - first) as i32 * width, height)
    }
}

impl Screen {
    pub fn size(&self) -> Size {
        Size::new(self.columns as u32 * CELL.width, self.rows.len() as u32 * CELL.height)
    }

    pub fn text(&self) -> String {
        let rows: Vec<String> = self.rows.iter().map(|row| row.text().trim_end().to_owned()).collect();
        rows.join("\n").trim_end().to_owned()
    }

    pub fn of<T>(term: &Term<T>, before: &Self) -> Self {
        let colors = term.colors();
        let paper = palette::indexed(palette::BACKGROUND, colors);
        let row = |number: usize| {
            let source = &term.grid()[Line(number as i32)][..];
            let cell = |cell: &TermCell| {
                let (ink, paper) = palette::of_cell(cell, colors);
                Cell { character: shown(cell), ink, paper, flags: cell.flags - Flags::WRAPLINE }
            };
            let wraps = source.last().is_some_and(|cell| cell.flags.contains(Flags::WRAPLINE));
            let is_blank = |cell: Cell| cell.character == ' ' && cell.paper == paper && cell.flags.is_empty();
            let end = source.iter().rposition(|own| wraps || !is_blank(cell(own))).map_or(0, |last| last + 1);
            let marks = source.iter().enumerate().flat_map(|(column, cell)| {
                cell.zerowidth().into_iter().flatten().take(4).map(move |&mark| (column, mark))
            });
            let row = Row { cells: source[..end].iter().map(cell).collect(), marks: marks.collect(), wraps };
            before.rows.get(number).filter(|same| ***same == row).cloned().unwrap_or_else(|| Arc::new(row))
        };
        let point = term.grid().cursor.point;
        let cursor =
            Cursor { column: point.column.0, row: point.line.0.max(0) as usize, shape: term.cursor_style().shape };
        let cursor = term.mode().contains(TermMode::SHOW_CURSOR).then_some(cursor);
        Self { columns: term.columns(), rows: (0..term.screen_lines()).map(row).collect(), paper, cursor }
    }

    /// Dark text on white, one cell for each character.
    pub fn of_line(text: &str) -> Self {
        let paper = [255; 3];
        let cells: Vec<Cell> =
            text.chars().map(|character| Cell { character, ink: [20; 3], paper, flags: Flags::BOLD }).collect();
        Self { columns: cells.len().max(1), rows: vec![Arc::new(Row { cells, ..Row::default() })], paper, cursor: None }
    }

    pub fn has_only_another_cursor_than(&self, other: &Self) -> bool {
        self.cursor.zip(other.cursor).is_some_and(|(a, b)| a != b) && self.rows == other.rows
    }

    /// The lines that have text, with wrapped rows joined. Leading spaces stay, so that columns can be compared.
    pub fn lines(&self) -> Vec<(String, Rect)> {
        let (mut lines, mut text, mut bounds) = (Vec::new(), String::new(), None::<Rect>);
        for (number, row) in self.rows.iter().enumerate() {
            text += &row.text();
            let inked = || row.characters().filter(|(_, character)| *character != ' ').map(|(column, _)| column);
            let own = inked().next().zip(inked().last()).map(|(first, last)| row.rect(number, first, last));
            bounds = bounds.into_iter().chain(own).reduce(Rect::union);
            if !row.wraps || number + 1 == self.rows.len() {
                lines.extend(bounds.take().map(|rect| (text.trim_end().to_owned(), rect)));
                text.clear();
            }
        }
        lines
    }

    /// The cursor's row, and its text up to the cursor.
    pub fn before_cursor(&self) -> Option<(usize, String)> {
        let cursor = self.cursor?;
        let before = self.rows.get(cursor.row)?.characters().take_while(|&(column, _)| column < cursor.column);
        Some((cursor.row, before.map(|(_, character)| character).collect()))
    }

    /// Full-screen programs switch the echo off for all input, so their prompts can only be told by their words.
    pub fn asks_for_a_password(&self) -> bool {
        let near =
            self.cursor.and_then(|cursor| self.rows.get(cursor.row.saturating_sub(2)..=cursor.row)).unwrap_or_default();
        let mut labels =
            near.iter().rev().map(|row| row.text().to_lowercase()).filter(|text| text.contains(char::is_alphabetic));
        labels.next().is_some_and(|label| label.contains("password") || label.contains("passphrase"))
    }
}
