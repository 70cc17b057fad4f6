//! Keys, and the fields that they go into.

use serde::Deserialize;
use serde_json::{Value, json};

use super::browser::Browser;
use super::tabs::World;
use crate::adapter::Signal;
use crate::adapter::page::{Field, FieldKind};
use crate::model::text::quote;
use crate::model::{Chord, Error, Handle, Key, Modifiers, Result};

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
fn events(chord: Chord) -> Vec<Value> {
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
    down.extend([press, event("keyUp", &key, &code, number, bits)]);
    down.into_iter().chain(up.into_iter().rev()).collect()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Selected {
    Done,
    NotAList,
    Options(Vec<String>),
}

fn stale() -> Error {
    Error::new("The element went away just before the action.").next("Try again.")
}

impl Browser {
    /// Focuses `field`, or finds the element that has the focus. `selection` is as in the page script.
    async fn focus(&self, field: Option<&Handle>, selection: &str) -> Result<Option<(World, Field)>> {
        if let Some(handle) = field {
            let (world, id) = self.resolve(handle).ok_or_else(stale)?;
            let field: Field = self.ask(&world, "focusField", json!([id, selection])).await?.ok_or_else(stale)?;
            if !field.focused {
                return Err(Error::new(format!("That element ({}) does not take the keyboard's focus.", field.role))
                    .next("Name a field or control from list_elements, or click where the keys should go."));
            }
            return Ok(Some((world, field)));
        }
        let worlds = self.tabs.borrow().recorded_worlds();
        for world in worlds {
            if let Some(field) = self.ask(&world, "focusField", json!([null, selection])).await? {
                return Ok(Some((world, field)));
            }
        }
        Ok(None)
    }

    async fn send_chords(&self, chords: impl Iterator<Item = Chord>) -> Result<()> {
        let (session, mut chords) = (self.recorded(), chords.peekable());
        while let Some(chord) = chords.next() {
            let mut events = events(chord);
            // Sent together, so that no key stays down if the action is cut short.
            let last = events.pop().unwrap_or_default();
            events.into_iter().for_each(|event| self.connection.send(&session, KEY, event));
            if !self.input(&session, KEY, last).await? && chords.peek().is_some() {
                return Err(Error::new("A dialog opened or the tab closed, so the remaining keys were not sent.")
                    .next("Call verify_from_buffer to see what happened.")
                    .after_input());
            }
        }
        Ok(())
    }

    pub async fn press(&self, chords: &[Chord], field: Option<&Handle>) -> Result<()> {
        self.focus(field, "keep").await?;
        for part in chords.split_inclusive(|chord| matches!(chord.key, Key::Tab | Key::Enter)) {
            let typed: String =
                part.iter().filter_map(|chord| if let Key::Char(c) = chord.key { Some(c) } else { None }).collect();
            if !typed.is_empty() && self.focus(None, "keep").await?.is_some_and(|(_, field)| field.secret) {
                self.sink.send(Signal::Secret(typed));
            }
            self.check_usable().map_err(Error::after_input)?;
            self.send_chords(part.iter().copied()).await?;
        }
        Ok(())
    }

    pub async fn type_text(&self, text: &str, field: Option<&Handle>) -> Result<()> {
        // A tab or a line break can move the focus, from a name to its password.
        for (index, part) in text.replace("\r\n", "\n").split_inclusive(['\t', '\n']).enumerate() {
            match self.focus(field.filter(|_| index == 0), "end").await? {
                Some((_, field)) if field.kind == FieldKind::ReadOnly => return Err(not_editable(&field)),
                Some((_, field)) if field.secret => self.sink.send(Signal::Secret(part.to_owned())),
                _ => {}
            }
            self.send_chords(part.chars().map(Chord::typing)).await?;
        }
        Ok(())
    }

    pub async fn fill(&self, text: &str, handle: Option<&Handle>) -> Result<()> {
        let focused = self.focus(handle, "all").await?.filter(|(_, field)| field.focused);
        let (world, field) =
            focused.ok_or_else(|| Error::new("No field has the focus.").next("Name the field in `element`."))?;
        if field.secret {
            self.sink.send(Signal::Secret(text.to_owned()));
        }
        match field.kind {
            FieldKind::Text if text.is_empty() => self.send_chords([Chord::plain(Key::Delete)].into_iter()).await,
            // A real edit, which frameworks see, unlike an assigned value.
            FieldKind::Text => {
                self.input(&self.recorded(), "Input.insertText", json!({ "text": text })).await.map(drop)
            }
            FieldKind::Picker => match self.ask::<String>(&world, "assignValue", json!([text])).await? {
                Some(problem) => Err(Error::new(problem).next("Try again with such a value.")),
                None => Ok(()),
            },
            FieldKind::ReadOnly | FieldKind::None => Err(not_editable(&field)),
        }
    }

    pub async fn select(&self, option: &str, field: &Handle) -> Result<()> {
        let (world, id) = self.resolve(field).ok_or_else(stale)?;
        match self.ask(&world, "selectOption", json!([id, option])).await {
            // The choice opened a dialog, or led to another page.
            Err(_) if self.tabs.borrow().dialog().is_some() => Ok(()),
            Ok(Some(Selected::Done) | None) => Ok(()),
            Ok(Some(Selected::NotAList)) => Err(Error::new("That element is not a <select>.")
                .next("For a list that the page draws itself, click it, then click the option.")),
            Ok(Some(Selected::Options(options))) => {
                let options: Vec<String> = options.iter().map(|option| quote(option)).collect();
                Err(Error::new(format!("{} is not exactly one of the list's options.", quote(option)))
                    .next(format!("Pass one of these as `text`: {}.", options.join(", "))))
            }
            Err(error) => Err(error),
        }
    }
}

fn not_editable(field: &Field) -> Error {
    let problem = if field.kind == FieldKind::ReadOnly { "is read-only" } else { "is not a text field" };
    Error::new(format!("That element ({}) {problem}. Nothing was typed.", field.role))
        .next("Name a textbox from list_elements; use `select` for a list, and native_click for a checkbox.")
}
