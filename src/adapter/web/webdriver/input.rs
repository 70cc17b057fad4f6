//! Keys, the pointer and the wheel, as WebDriver's input sources.

use serde_json::{Value, json};

use crate::model::{Button, Chord, Error, Key, Modifiers, Point, Result};

/// The protocol gives the named keys private characters, from U+E000 on.
fn character(key: Key) -> Result<char> {
    let offset = match key {
        Key::Char(c) if !('\u{e000}'..='\u{e05d}').contains(&c) => return Ok(c),
        Key::Backspace => 0x03,
        Key::Tab => 0x04,
        Key::Enter => 0x06,
        Key::Escape => 0x0c,
        Key::PageUp => 0x0e,
        Key::PageDown => 0x0f,
        Key::End => 0x10,
        Key::Home => 0x11,
        Key::Left => 0x12,
        Key::Up => 0x13,
        Key::Right => 0x14,
        Key::Down => 0x15,
        Key::Insert => 0x16,
        Key::Delete => 0x17,
        Key::Function(number @ 1..=12) => 0x30 + u32::from(number),
        _ => {
            return Err(
                Error::new("WebDriver has no such key.").next("It has characters, the named keys and F1 to F12.")
            );
        }
    };
    Ok(char::from_u32(0xe000 + offset).unwrap_or_default())
}

pub fn keys(chords: &[Chord]) -> Result<Value> {
    let mut actions = Vec::new();
    for &Chord { modifiers: Modifiers { ctrl, alt, shift, meta }, key } in chords {
        let held = [(ctrl, '\u{e009}'), (alt, '\u{e00a}'), (shift, '\u{e008}'), (meta, '\u{e03d}')];
        let down: Vec<char> =
            held.into_iter().filter_map(|(is_held, key)| is_held.then_some(key)).chain([character(key)?]).collect();
        actions.extend(down.iter().map(|key| json!({ "type": "keyDown", "value": key })));
        actions.extend(down.iter().rev().map(|key| json!({ "type": "keyUp", "value": key })));
    }
    Ok(json!({ "type": "key", "id": "keys", "actions": actions }))
}

#[derive(Clone, Copy)]
pub enum Step {
    To(Point),
    Down(Button),
    Up(Button),
}

pub fn pointer(is_touch: bool, steps: impl IntoIterator<Item = Step>) -> Value {
    let number = |button: Button| match button {
        Button::Left => 0,
        Button::Middle => 1,
        Button::Right => 2,
    };
    let actions = steps.into_iter().map(|step| match step {
        Step::To(Point { x, y }) => json!({ "type": "pointerMove", "x": x, "y": y, "duration": 0 }),
        Step::Down(button) => json!({ "type": "pointerDown", "button": number(button) }),
        Step::Up(button) => json!({ "type": "pointerUp", "button": number(button) }),
    });
    let kind = if is_touch { "touch" } else { "mouse" };
    json!({ "type": "pointer", "id": kind, "parameters": { "pointerType": kind }, "actions": actions.collect::<Value>() })
}

pub fn wheel(at: Point, by: Point) -> Value {
    json!({ "type": "wheel", "id": "wheel", "actions": [{ "type": "scroll", "x": at.x, "y": at.y, "deltaX": by.x, "deltaY": by.y }] })
}
