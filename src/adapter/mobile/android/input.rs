//! Touches, text and keys as commands for `input`.

use crate::adapter::mobile::Touch;
use crate::model::text::sh_word;
use crate::model::{Chord, Error, Key, Modifiers, Point, Result};

/// Older devices take no command of over 4096 bytes.
const CHARACTERS_A_COMMAND: usize = 200;
/// Newer versions take the long press out of this time, and the user can set that to 1.5 s.
const DRAG_MILLIS: u32 = 2000;

pub fn touch(touch: Touch) -> String {
    let pair = |Point { x, y }: Point| format!("{x} {y}");
    match touch {
        Touch::Tap(at, 1) => format!("input tap {}", pair(at)),
        // Side by side, since on older devices `input` takes longer to start than a double tap may last.
        Touch::Tap(at, count) => {
            format!("{} & wait", vec![format!("input tap {}", pair(at)); count.into()].join(" & sleep 0.12; "))
        }
        Touch::Hold(at, time) => format!("input swipe {0} {0} {1}", pair(at), time.as_millis()),
        Touch::Swipe(from, to, time) => format!("input swipe {} {} {}", pair(from), pair(to), time.as_millis()),
        Touch::Drag(from, to) => format!("input draganddrop {} {} {DRAG_MILLIS}", pair(from), pair(to)),
    }
}

/// `input text` turns every `%s` into a space, so a real one is typed in two commands.
pub fn text(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let parts = characters.chunk_by(|&a, &b| (a, b) != ('%', 's')).flat_map(|part| part.chunks(CHARACTERS_A_COMMAND));
    parts.map(|part| format!("input text {}", sh_word(&String::from_iter(part).replace(' ', "%s")))).collect()
}

pub fn keys(chords: &[Chord]) -> Result<Vec<String>> {
    let is_key = |chord: &Chord| chord.modifiers == Modifiers::default() && !matches!(chord.key, Key::Char(_));
    let runs = chords.chunk_by(|a, b| is_key(a) && is_key(b)).flat_map(|run| run.chunks(CHARACTERS_A_COMMAND));
    let command = |run: &[Chord]| match run[0] {
        Chord { key: Key::Char(c @ ' '..='~'), modifiers: Modifiers { ctrl: false, alt: false, meta: false, .. } } => {
            Ok(text(&c.to_string()).concat())
        }
        Chord { modifiers: Modifiers { ctrl, alt, shift, meta }, .. } => {
            let held = [(ctrl, 113), (alt, 57), (shift, 59), (meta, 117)].into_iter().filter(|&(is_held, _)| is_held);
            let codes = held.map(|(_, code)| Ok(code)).chain(run.iter().map(|chord| code(chord.key)));
            let codes: Vec<String> = codes.map(|code| code.map(|code| code.to_string())).collect::<Result<_>>()?;
            Ok(format!("input {} {}", if is_key(&run[0]) { "keyevent" } else { "keycombination" }, codes.join(" ")))
        }
    };
    runs.map(command).collect()
}

/// As in `android.view.KeyEvent`.
fn code(key: Key) -> Result<u32> {
    Ok(match key {
        Key::Char(c @ 'a'..='z') => 29 + (c as u32 - 'a' as u32),
        Key::Char(c @ 'A'..='Z') => 29 + (c as u32 - 'A' as u32),
        Key::Char(c @ '0'..='9') => 7 + (c as u32 - '0' as u32),
        Key::Char(' ') => 62,
        Key::Function(number @ 1..=12) => 130 + u32::from(number),
        Key::Enter => 66,
        Key::Tab => 61,
        Key::Escape => 111,
        Key::Backspace => 67,
        Key::Delete => 112,
        Key::Insert => 124,
        // The button, which is what a person means on a phone.
        Key::Home => 3,
        Key::End => 123,
        Key::PageUp => 92,
        Key::PageDown => 93,
        Key::Up => 19,
        Key::Down => 20,
        Key::Left => 21,
        Key::Right => 22,
        _ => {
            return Err(Error::new("An Android device lacks one of those keys.").nothing_was("pressed").next(
                "It has ASCII characters, the named keys and F1 to F12; with Ctrl, Alt or Meta, letters and digits.",
            ));
        }
    })
}
