//! Keys and chords, as written in "Ctrl+S Enter".

use super::text::{nearest, quote};
use super::{Error, Result};

/// A key, whatever the keyboard's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is named after its key")]
pub enum Key {
    /// The key that gives this character.
    Char(char),
    /// F1 to F24.
    Function(u8),
    Enter,
    Tab,
    Escape,
    Backspace,
    Delete,
    Insert,
    Home,
    End,
    PageUp,
    PageDown,
    Up,
    Down,
    Left,
    Right,
}

/// A button that a phone has and a keyboard lacks. Home and Back are a [`Key`] and an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is named after its button")]
pub enum DeviceButton {
    VolumeUp,
    VolumeDown,
    Power,
    Menu,
    Recents,
}

/// The keys held while another is pressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// Control.
    pub ctrl: bool,
    /// Alt, or Option.
    pub alt: bool,
    /// Shift.
    pub shift: bool,
    /// Command, or the Windows key.
    pub meta: bool,
}

/// A key with its modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chord {
    /// Held first, released last.
    pub modifiers: Modifiers,
    /// Pressed once.
    pub key: Key,
}

const NAMES: &[(&str, Key)] = &[
    ("Enter", Key::Enter),
    ("Return", Key::Enter),
    ("Tab", Key::Tab),
    ("Escape", Key::Escape),
    ("Esc", Key::Escape),
    ("Backspace", Key::Backspace),
    ("Delete", Key::Delete),
    ("Del", Key::Delete),
    ("Insert", Key::Insert),
    ("Home", Key::Home),
    ("End", Key::End),
    ("PageUp", Key::PageUp),
    ("PgUp", Key::PageUp),
    ("PageDown", Key::PageDown),
    ("PgDn", Key::PageDown),
    ("Up", Key::Up),
    ("Down", Key::Down),
    ("Left", Key::Left),
    ("Right", Key::Right),
    ("Space", Key::Char(' ')),
    ("Plus", Key::Char('+')),
];

pub fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}

impl DeviceButton {
    pub(super) fn parse(name: &str) -> Option<Self> {
        Some(match plain(name).as_str() {
            "volumeup" => Self::VolumeUp,
            "volumedown" => Self::VolumeDown,
            "power" | "lock" => Self::Power,
            "menu" => Self::Menu,
            "recents" | "appswitch" => Self::Recents,
            _ => return None,
        })
    }
}

impl Key {
    fn parse(name: &str) -> Result<Self> {
        let mut chars = name.chars();
        if let (Some(only), None) = (chars.next(), chars.next()) {
            return Ok(Self::Char(only));
        }
        let plain = plain(name);
        let plain = plain.strip_prefix("arrow").unwrap_or(&plain);
        let function = plain.strip_prefix('f').and_then(|n| n.parse().ok()).filter(|n| (1..=24).contains(n));
        let named = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(plain)).map(|&(_, key)| key);
        function.map(Self::Function).or(named).ok_or_else(|| {
            let guess = nearest(name, NAMES.iter().map(|&(known, _)| known));
            let guess = guess.map(|known| format!("Did you mean {known}? ")).unwrap_or_default();
            Error::new(format!("{} is not a key.", quote(name))).nothing_was("pressed").next(format!(
                "{guess}Keys are single characters, Enter, Tab, Escape, Space, Backspace, Delete, Insert, Home, End, \
                 PageUp, PageDown, Up, Down, Left, Right and F1 to F24; on a phone also Back, VolumeUp, VolumeDown, \
                 Power, Menu and Recents. For words, use the action `type`."
            ))
        })
    }
}

impl Chord {
    pub(crate) fn plain(key: Key) -> Self {
        Self { modifiers: Modifiers::default(), key }
    }

    /// The characters that they write.
    pub(crate) fn typed(chords: &[Self]) -> String {
        let plain =
            chords.iter().filter(|chord| !(chord.modifiers.ctrl || chord.modifiers.alt || chord.modifiers.meta));
        plain.filter_map(|chord| if let Key::Char(c) = chord.key { Some(c) } else { None }).collect()
    }

    /// The chord that types `c`.
    pub(crate) fn typing(c: char) -> Self {
        Self::plain(match c {
            '\n' | '\r' => Key::Enter,
            '\t' => Key::Tab,
            _ => Key::Char(c),
        })
    }

    pub(crate) fn parse_all(text: &str) -> Result<Vec<Self>> {
        match text {
            " " => Ok(vec![Self::typing(' ')]),
            _ if text.trim().is_empty() => {
                Err(Error::new("No keys were given.").next("Pass them in `text`, such as \"Ctrl+S Enter\"."))
            }
            _ => text.replace(" + ", "+").split_whitespace().map(Self::parse).collect(),
        }
    }

    fn parse(text: &str) -> Result<Self> {
        let mut modifiers = Modifiers::default();
        let mut rest = text;
        while let Some((name, after)) = rest.split_once(['+', '-']).filter(|(_, after)| !after.is_empty()) {
            match name.to_lowercase().as_str() {
                "ctrl" | "control" => modifiers.ctrl = true,
                "alt" | "option" => modifiers.alt = true,
                "shift" => modifiers.shift = true,
                "meta" | "cmd" | "command" | "super" | "win" => modifiers.meta = true,
                _ => break,
            }
            rest = after;
        }
        let key = match Key::parse(rest)? {
            Key::Char(c) if modifiers.shift => Key::Char(c.to_ascii_uppercase()),
            // "Ctrl+S" is how people write Ctrl and the S key, without Shift.
            Key::Char(c) if modifiers != Modifiers::default() => Key::Char(c.to_ascii_lowercase()),
            key => key,
        };
        Ok(Self { modifiers, key })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Action;

    #[test]
    fn chords_are_read_as_people_write_them() {
        let ctrl = |key| Chord { modifiers: Modifiers { ctrl: true, ..Modifiers::default() }, key };
        let parsed = Chord::parse_all("Ctrl+S control-c Ctrl++ Ctrl + a ArrowDown page_up F5 A -").unwrap();
        let expected = [
            ctrl(Key::Char('s')),
            ctrl(Key::Char('c')),
            ctrl(Key::Char('+')),
            ctrl(Key::Char('a')),
            Chord::plain(Key::Down),
            Chord::plain(Key::PageUp),
            Chord::plain(Key::Function(5)),
            Chord::plain(Key::Char('A')),
            Chord::plain(Key::Char('-')),
        ];
        assert_eq!(parsed, expected);
    }

    #[test]
    fn a_phones_buttons_keep_their_place_among_keys() {
        let press = |keys| Action::Press { chords: Chord::parse_all(keys).unwrap(), field: None };
        let expected = [press("Ctrl+a b"), Action::PressButton(DeviceButton::VolumeUp), Action::Back, press("Home")];
        assert_eq!(Action::pressing("Ctrl + a b volume_up BACK Home", None).unwrap(), expected);
    }

    #[test]
    fn any_chord_is_read_back_and_any_text_is_read_or_refused() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..3000 {
            let (held, (name, key)) = ([(); 4].map(|()| random.bool()), NAMES[random.usize(..NAMES.len())]);
            let mut words: Vec<&str> = ["Ctrl", "ALT", "shift", "Cmd"]
                .into_iter()
                .zip(held)
                .filter(|pair| pair.1)
                .map(|pair| pair.0)
                .collect();
            random.shuffle(&mut words);
            let text = [&words[..], &[name]].concat().join(["+", "-", " + "][random.usize(..3)]);
            let modifiers = Modifiers { ctrl: held[0], alt: held[1], shift: held[2], meta: held[3] };
            assert_eq!(Chord::parse_all(&text), Ok(vec![Chord { modifiers, key }]), "{text}");
        }
        for text in
            crate::model::text::jumbles(&["Ctrl", "+", "-", " ", "é", "F", "1", "İ", "Arrow", "back", "\n"]).take(3000)
        {
            assert!(
                Action::pressing(&text, None)
                    .map_or_else(|error| error.to_string().contains("Next: "), |all| !all.is_empty()),
                "{text}"
            );
        }
    }

    #[test]
    fn a_misspelt_key_gets_a_suggestion() {
        assert!(Chord::parse_all("Tab Entre").unwrap_err().to_string().contains("Did you mean Enter?"));
        assert!(Chord::parse_all("Ctrl+").is_err());
        assert!(Chord::parse_all("F99").is_err());
    }
}
