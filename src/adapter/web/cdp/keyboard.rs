//! Keys, as the events that a keyboard would raise.

use serde_json::{Value, json};

use super::browser::Browser;
use crate::adapter::web::page;
use crate::model::{Chord, Key, Modifiers, Result};

const KEY: &str = "Input.dispatchKeyEvent";

/// The keys of a US keyboard that are not letters: plain, shifted, `code` and key code.
const SYMBOLS: &[(char, char, &str, u32)] = &[
    (' ', ' ', "Space", 32),
    ('`', '~', "Backquote", 192),
    ('-', '_', "Minus", 189),
    ('=', '+', "Equal", 187),
    ('[', '{', "BracketLeft", 219),
    (']', '}', "BracketRight", 221),
    ('\\', '|', "Backslash", 220),
    (';', ':', "Semicolon", 186),
    ('\'', '"', "Quote", 222),
    (',', '<', "Comma", 188),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

/// A key's `key`, `code` and key code, and whether it needs Shift.
fn identify(key: Key) -> (String, String, u32, bool) {
    let named = |name: &str, code: u32| (name.to_owned(), name.to_owned(), code, false);
    match key {
        Key::Enter => named("Enter", 13),
        Key::Tab => named("Tab", 9),
        Key::Escape => named("Escape", 27),
        Key::Backspace => named("Backspace", 8),
        Key::Delete => named("Delete", 46),
        Key::Insert => named("Insert", 45),
        Key::Home => named("Home", 36),
        Key::End => named("End", 35),
        Key::PageUp => named("PageUp", 33),
        Key::PageDown => named("PageDown", 34),
        Key::Up => named("ArrowUp", 38),
        Key::Down => named("ArrowDown", 40),
        Key::Left => named("ArrowLeft", 37),
        Key::Right => named("ArrowRight", 39),
        Key::Function(number) => named(&format!("F{number}"), 111 + u32::from(number)),
        Key::Char(c) => {
            let digit = c.to_digit(10).or(SHIFTED_DIGITS.find(c).map(|digit| digit as u32));
            let (code, number, shifted) = match (digit, SYMBOLS.iter().find(|symbol| symbol.0 == c || symbol.1 == c)) {
                _ if c.is_ascii_alphabetic() => {
                    (format!("Key{}", c.to_ascii_uppercase()), c.to_ascii_uppercase().into(), c.is_ascii_uppercase())
                }
                (Some(digit), _) => (format!("Digit{digit}"), 48 + digit, !c.is_ascii_digit()),
                (_, Some(&(plain, _, code, number))) => (code.to_owned(), number, c != plain),
                _ => (String::new(), 0, false),
            };
            (c.to_string(), code, number, shifted)
        }
    }
}

/// On macOS editing shortcuts belong to the menu bar, which synthetic keys never reach.
fn mac_command(chord: Chord) -> Option<&'static str> {
    match chord.key {
        _ if !cfg!(target_os = "macos") || !chord.modifiers.meta => None,
        Key::Char('a') => Some("selectAll"),
        Key::Char('c') => Some("copy"),
        Key::Char('x') => Some("cut"),
        Key::Char('v') => Some("paste"),
        Key::Char('z') => Some("undo"),
        Key::Char('Z') => Some("redo"),
        _ => None,
    }
}

/// The events of a chord: the modifiers go down, then the key, and all come up in reverse.
fn events(chord: Chord, is_app: bool) -> Vec<Value> {
    let (key, code, number, shifted) = identify(chord.key);
    let Modifiers { ctrl, alt, shift, meta } = chord.modifiers;
    let held = [(alt, "Alt", 18, 1), (ctrl, "Control", 17, 2), (meta, "Meta", 91, 4), (shift, "Shift", 16, 8)];
    let event = |kind: &str, key: &str, code: &str, number: u32, bits: u8| json!({ "type": kind, "key": key, "code": code, "windowsVirtualKeyCode": number, "modifiers": bits });
    let (mut down, mut up, mut bits) = (Vec::new(), Vec::new(), 0);
    for (_, name, number, bit) in held.into_iter().filter(|modifier| modifier.0) {
        up.push(event("keyUp", name, &format!("{name}Left"), number, bits));
        bits |= bit;
        down.push(event("rawKeyDown", name, &format!("{name}Left"), number, bits));
    }
    bits |= if shifted { 8 } else { 0 };
    let text = match chord.key {
        _ if ctrl || alt || meta => None,
        Key::Char(c) => Some(c),
        Key::Enter => Some('\r'),
        _ => None,
    };
    let mut press = event(if text.is_some() { "keyDown" } else { "rawKeyDown" }, &key, &code, number, bits);
    press["text"] = text.map(String::from).unwrap_or_default().into();
    press["commands"] = mac_command(chord).into_iter().collect();
    // Only a key with a native code goes on to an app's menu if the page leaves it alone. macOS has other codes.
    if is_app && text.is_none() && !cfg!(target_os = "macos") {
        press["nativeVirtualKeyCode"] = number.into();
    }
    down.extend([press, event("keyUp", &key, &code, number, bits)]);
    down.into_iter().chain(up.into_iter().rev()).collect()
}

pub async fn press_keys(browser: &Browser, chords: &[Chord]) -> Result<()> {
    let (session, mut chords) = (browser.recorded(), chords.iter().copied().peekable());
    while let Some(chord) = chords.next() {
        let mut events = events(chord, browser.tabs.borrow().is_app);
        // Sent together, so that no key stays down if the action is cut short.
        let last = events.pop().unwrap_or_default();
        events.into_iter().for_each(|event| browser.connection.send(&session, KEY, event));
        if !browser.input(&session, KEY, last).await? && chords.peek().is_some() {
            return Err(page::keys_cut_off());
        }
    }
    Ok(())
}
