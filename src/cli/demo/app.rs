//! The terminal program that the demo records: a form whose error shows for under a second.

use std::io::{self, BufRead, Write};
use std::thread::sleep;

use crate::model::{Size, ms};

pub const SIZE: Size = Size::new(38, 11);

const FORM: &str = "\
╭─ Order 1042 ───────────────────────╮
│                                    │
│  Customer   Harbour Supplies       │
│  Items      3                      │
│  Total      €148.00                │
│                                    │
│  \x1b[7m Enter \x1b[0m Save                      │
│                                    │
│                                    │
╰────────────────────────────────────╯";

/// Reads whole lines, so it needs no terminal modes.
pub fn run() -> io::Result<()> {
    let mut out = io::stdout().lock();
    write!(out, "\x1b[?1049h\x1b[?25l\x1b[H{FORM}")?;
    let mut status =
        |text: &str| write!(out, "\x1b[9;4H{:32}\x1b[9;4H{text}\x1b[0m\x1b[H", "").and_then(|()| out.flush());
    status("")?;
    for line in io::stdin().lock().lines() {
        line?;
        for dots in "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏".chars() {
            status(&format!("\x1b[36m{dots} Saving"))?;
            sleep(ms(30));
        }
        status("\x1b[1;97;41m Not saved: the disk is full ")?;
        sleep(ms(800));
        status("")?;
    }
    Ok(())
}
