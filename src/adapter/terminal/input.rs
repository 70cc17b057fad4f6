//! Actions as the bytes that a terminal sends, in the modes that the program has set.

use std::time::Duration;

use alacritty_terminal::term::TermMode;

use super::glyph::CELL;
use crate::model::{Action, Button, Chord, Error, Key, Modifiers, Point, Result, ms};

/// Keys that arrive in one read can be taken for a paste, or for one escape sequence. btop looks every 10 ms, and
/// drops what comes while it draws.
const BETWEEN_KEYS: Duration = ms(40);
/// The pauses of one action take at most this long, so a long text is typed faster.
const ALL_PAUSES: Duration = ms(1600);
const BETWEEN_NOTCHES: Duration = ms(8);
const AFTER_ESCAPE: Duration = ms(120);
/// Most programs move this many rows for one notch of the wheel.
const ROWS_A_NOTCH: u32 = 3;

#[derive(Debug, PartialEq)]
pub struct Stroke {
    pub bytes: Vec<u8>,
    /// Before the next one.
    pub pause: Duration,
}

fn stroke(bytes: impl Into<Vec<u8>>, pause: Duration) -> Stroke {
    Stroke { bytes: bytes.into(), pause }
}

fn pace(keys: usize) -> Duration {
    // A timer cannot wait less than a millisecond.
    Some(BETWEEN_KEYS.min(ALL_PAUSES / keys.max(1) as u32)).filter(|pause| *pause >= ms(1)).unwrap_or_default()
}

/// All of an action is encoded before any of it is sent.
pub fn encode(action: &Action, mode: TermMode) -> Result<Vec<Stroke>> {
    let as_typed = |text: &str| text.replace("\r\n", "\r").replace('\n', "\r");
    Ok(match action {
        Action::Type { field: Some(_), .. }
        | Action::Fill { field: Some(_), .. }
        | Action::Press { field: Some(_), .. } => {
            return Err(Error::new("A terminal has no fields: keys go to the program.")
                .nothing_was("sent")
                .next("Leave `element` out."));
        }
        Action::Type { text, .. } => {
            let pause = pace(text.chars().count());
            as_typed(text).chars().map(|character| stroke(character.to_string(), pause)).collect()
        }
        Action::Fill { text, .. } if text.is_empty() => {
            return Err(Error::new("In a terminal, fill pastes, so it cannot clear anything.")
                .next("Press the program's own key for that, often Ctrl+U."));
        }
        // Without these two, pasted text could end the paste and be run.
        Action::Fill { text, .. } if mode.contains(TermMode::BRACKETED_PASTE) => {
            vec![stroke(format!("\x1b[200~{}\x1b[201~", as_typed(text).replace(['\x1b', '\x03'], "")), Duration::ZERO)]
        }
        Action::Fill { text, .. } => vec![stroke(as_typed(text), Duration::ZERO)],
        Action::Press { chords, .. } => {
            let pause = |chord: &Chord| if chord.key == Key::Escape { AFTER_ESCAPE } else { pace(chords.len()) };
            chords.iter().map(|chord| Ok(stroke(key(*chord, mode)?, pause(chord)))).collect::<Result<_>>()?
        }
        Action::Click { at, button, count, hold } => {
            let code =
                [Button::Left, Button::Middle, Button::Right].iter().position(|own| own == button).unwrap_or(0) as u8;
            let (press, release) = (mouse(code, true, *at, mode)?, mouse(code, false, *at, mode)?);
            (0..*count).flat_map(|_| [stroke(press.clone(), *hold), stroke(release.clone(), Duration::ZERO)]).collect()
        }
        Action::Hover(at) if mode.contains(TermMode::MOUSE_MOTION) => {
            vec![stroke(mouse(35, true, *at, mode)?, Duration::ZERO)]
        }
        Action::Hover(_) => return Err(no_mouse("the mouse's movements")),
        Action::Drag { from, to } => {
            let moves = mode.intersects(TermMode::MOUSE_DRAG | TermMode::MOUSE_MOTION).then_some((32, true, *to));
            let steps = [Some((0, true, *from)), moves, Some((0, false, *to))].into_iter().flatten();
            steps
                .map(|(code, is_down, at)| Ok(stroke(mouse(code, is_down, at, mode)?, ms(20))))
                .collect::<Result<_>>()?
        }
        Action::Scroll { at, by } => scroll(*at, *by, mode)?,
        _ => {
            let what = if let Action::Open(_) = action { "open an address" } else { action.name() };
            return Err(Error::new(format!("A terminal cannot {what}."))
                .nothing_was("sent")
                .next("It takes type, fill (a paste), press, scroll, hover, drag, resize, rotate and clicks."));
        }
    })
}

fn scroll(at: Point, by: Point, mode: TermMode) -> Result<Vec<Stroke>> {
    let (wheel, arrow, cells) = match by {
        Point { y: ..=-1, .. } => (64, Key::Up, by.y.unsigned_abs().div_ceil(CELL.height)),
        Point { y: 1.., .. } => (65, Key::Down, by.y.unsigned_abs().div_ceil(CELL.height)),
        Point { x: ..=-1, .. } => (66, Key::Left, by.x.unsigned_abs().div_ceil(CELL.width)),
        _ => (67, Key::Right, by.x.unsigned_abs().div_ceil(CELL.width)),
    };
    let (bytes, times) = if mode.intersects(TermMode::MOUSE_MODE) {
        (mouse(wheel, true, at, mode)?, cells.div_ceil(ROWS_A_NOTCH))
    } else if mode.contains(TermMode::ALT_SCREEN | TermMode::ALTERNATE_SCROLL) {
        (key(Chord::plain(arrow), mode)?.into_bytes(), cells)
    } else {
        return Err(Error::new("This program takes no scrolling, and the terminal keeps no scrollback.")
            .next("Run it as cli:<command> to get all of its output, or use a larger `viewport`."));
    };
    let times = times.min(1000) as usize;
    Ok((0..times).map(|_| stroke(bytes.clone(), pace(times).min(BETWEEN_NOTCHES))).collect())
}

fn no_mouse(what: &str) -> Error {
    Error::new(format!("The program has not asked for {what}, so it would get nothing."))
        .nothing_was("sent")
        .next("Use keys, with act `press`.")
}

fn mouse(code: u8, is_down: bool, at: Point, mode: TermMode) -> Result<Vec<u8>> {
    if !mode.intersects(TermMode::MOUSE_MODE) {
        return Err(no_mouse("the mouse"));
    }
    let (column, row) = (at.x.max(0) as u32 / CELL.width + 1, at.y.max(0) as u32 / CELL.height + 1);
    if mode.contains(TermMode::SGR_MOUSE) {
        return Ok(format!("\x1b[<{code};{column};{row}{}", if is_down { 'M' } else { 'm' }).into_bytes());
    }
    let mut bytes = b"\x1b[M".to_vec();
    for value in [if is_down { code.into() } else { 3 }, column, row].map(|value| value + 32) {
        match (char::from_u32(value).filter(|_| mode.contains(TermMode::UTF8_MOUSE)), u8::try_from(value)) {
            (Some(character), _) => bytes.extend(character.to_string().bytes()),
            (None, Ok(byte)) => bytes.push(byte),
            _ => {
                return Err(
                    Error::new("The program's mouse mode ends at column 223.").next("Use a narrower `viewport`.")
                );
            }
        }
    }
    Ok(bytes)
}

fn key(chord: Chord, mode: TermMode) -> Result<String> {
    let Modifiers { ctrl, alt, shift, meta } = chord.modifiers;
    let unsendable = || {
        Error::new("A terminal has no code for that combination of keys.")
            .nothing_was("pressed")
            .next("Use Ctrl or Alt with a letter.")
    };
    if meta {
        return Err(unsendable());
    }
    let modifiers = 1 + u8::from(shift) + 2 * u8::from(alt) + 4 * u8::from(ctrl);
    let lettered = |letter: char, is_application: bool| match (modifiers, is_application) {
        (1, true) => format!("\x1bO{letter}"),
        (1, false) => format!("\x1b[{letter}"),
        _ => format!("\x1b[1;{modifiers}{letter}"),
    };
    let cursor = |letter: char| lettered(letter, mode.contains(TermMode::APP_CURSOR));
    let numbered =
        |number: u8| if modifiers == 1 { format!("\x1b[{number}~") } else { format!("\x1b[{number};{modifiers}~") };
    let plain = |character: char| format!("{}{character}", if alt { "\x1b" } else { "" });
    Ok(match chord.key {
        Key::Char(character) if ctrl => plain(match character.to_ascii_uppercase() {
            upper @ '@'..='_' => char::from(upper as u8 & 0x1f),
            ' ' => '\0',
            '/' => '\x1f',
            '?' => '\x7f',
            _ => return Err(unsendable()),
        }),
        Key::Char(character) => plain(character),
        Key::Enter => plain('\r'),
        Key::Tab if shift => "\x1b[Z".into(),
        Key::Tab => plain('\t'),
        Key::Escape => plain('\x1b'),
        Key::Backspace => plain(if ctrl { '\x08' } else { '\x7f' }),
        Key::Up => cursor('A'),
        Key::Down => cursor('B'),
        Key::Right => cursor('C'),
        Key::Left => cursor('D'),
        Key::Home => cursor('H'),
        Key::End => cursor('F'),
        Key::Insert => numbered(2),
        Key::Delete => numbered(3),
        Key::PageUp => numbered(5),
        Key::PageDown => numbered(6),
        Key::Function(number @ 1..=4) => lettered(char::from(b'O' + number), true),
        Key::Function(number @ 5..=12) => numbered([15, 17, 18, 19, 20, 21, 23, 24][usize::from(number) - 5]),
        Key::Function(_) => return Err(unsendable()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(action: Action, mode: TermMode, expected: &[u8]) {
        let sent: Vec<u8> = encode(&action, mode).unwrap().into_iter().flat_map(|stroke| stroke.bytes).collect();
        assert_eq!(sent.escape_ascii().to_string(), expected.escape_ascii().to_string());
    }

    fn press(keys: &str) -> Action {
        Action::Press { chords: Chord::parse_all(keys).unwrap(), field: None }
    }

    #[test]
    fn keys_follow_the_cursor_mode() {
        check(
            press("Up Ctrl+Left Ctrl+C Alt+x F1 F5 Shift+Tab"),
            TermMode::NONE,
            b"\x1b[A\x1b[1;5D\x03\x1bx\x1bOP\x1b[15~\x1b[Z",
        );
        check(press("Up Home Shift+Up"), TermMode::APP_CURSOR, b"\x1bOA\x1bOH\x1b[1;2A");
    }

    #[test]
    fn a_paste_cannot_end_itself() {
        let paste = || Action::Fill { text: "a\x1b[201~b\n".into(), field: None };
        check(paste(), TermMode::BRACKETED_PASTE, b"\x1b[200~a[201~b\r\x1b[201~");
    }

    #[test]
    fn the_mouse_follows_its_mode() {
        let at = Point { x: 20, y: 40 };
        let click = || Action::Click { at, button: Button::Right, count: 1, hold: Duration::ZERO };
        check(click(), TermMode::MOUSE_REPORT_CLICK | TermMode::SGR_MOUSE, b"\x1b[<2;3;3M\x1b[<2;3;3m");
        check(click(), TermMode::MOUSE_REPORT_CLICK, b"\x1b[M\"##\x1b[M###");
        assert!(encode(&click(), TermMode::NONE).is_err());
        let scroll = || Action::Scroll { at, by: Point { x: 0, y: 32 } };
        check(scroll(), TermMode::MOUSE_DRAG | TermMode::SGR_MOUSE, b"\x1b[<65;3;3M");
        check(scroll(), TermMode::ALT_SCREEN | TermMode::ALTERNATE_SCROLL, b"\x1b[B\x1b[B");
    }
}
