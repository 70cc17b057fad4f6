//! Which key gives a symbol in the first layout of the keyboard.

use crate::model::Key;

pub const SHIFT: u32 = 0xffe1;
pub const CONTROL: u32 = 0xffe3;
pub const ALT: u32 = 0xffe9;
pub const SUPER: u32 = 0xffeb;

pub fn symbol(key: Key) -> u32 {
    match key {
        Key::Char(c @ (' '..='~' | '\u{a0}'..='\u{ff}')) => c.into(),
        Key::Char(c) => 0x0100_0000 + u32::from(c),
        Key::Function(number) => 0xffbd + u32::from(number),
        Key::Backspace => 0xff08,
        Key::Tab => 0xff09,
        Key::Enter => 0xff0d,
        Key::Escape => 0xff1b,
        Key::Home => 0xff50,
        Key::Left => 0xff51,
        Key::Up => 0xff52,
        Key::Right => 0xff53,
        Key::Down => 0xff54,
        Key::PageUp => 0xff55,
        Key::PageDown => 0xff56,
        Key::End => 0xff57,
        Key::Insert => 0xff63,
        Key::Delete => 0xffff,
    }
}

pub struct Keymap {
    pub first_code: u8,
    /// How many symbols each key has.
    pub width: usize,
    pub symbols: Vec<u32>,
}

impl Keymap {
    fn keys(&self) -> impl DoubleEndedIterator<Item = (u8, &[u32])> {
        (self.first_code..=u8::MAX).zip(self.symbols.chunks(self.width.max(1)))
    }

    /// Its key, and whether that needs Shift. Symbols on other levels get a spare key instead.
    pub fn find(&self, symbol: u32) -> Option<(u8, bool)> {
        let on = |level: usize| {
            self.keys().find(|(_, own)| own.get(level) == Some(&symbol)).map(|(code, _)| (code, level == 1))
        };
        on(0).or_else(|| on(1))
    }

    /// The keys without a symbol. Only those past the keys in which layouts differ are taken.
    pub fn spare(&self) -> Vec<u8> {
        self.keys()
            .filter(|&(code, own)| code >= 128 && own.iter().all(|&symbol| symbol == 0))
            .map(|(code, _)| code)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_french_keyboard_needs_shift_for_its_digits_and_a_spare_key_for_the_rest() {
        let symbols = [['\0'; 3], ['é', '2', '~'], ['\0'; 3]].concat().into_iter().map(u32::from).collect();
        let keymap = Keymap { first_code: 127, width: 3, symbols };
        let found = ['é', '2', '~'].map(|c| keymap.find(symbol(Key::Char(c))));
        assert_eq!((found, keymap.spare()), ([Some((128, false)), Some((128, true)), None], vec![129]));
        assert_eq!(symbol(Key::Char('日')), 0x0100_65e5);
    }
}
