//! A text with its escapes decoded or its spacing dropped, and the way back to the original's positions.
//!
//! Encoders differ in which characters they escape, so the text is decoded instead of listing a secret's encodings.

use std::ops::Range;

use crate::model::text::is_unprintable;

const ENTITIES: [(&str, char); 6] =
    [("&amp;", '&'), ("&lt;", '<'), ("&gt;", '>'), ("&quot;", '"'), ("&apos;", '\''), ("&nbsp;", ' ')];

pub struct View {
    pub text: String,
    /// For each edit, where it ends in `text` and in the original.
    edits: Vec<(usize, usize)>,
}

impl View {
    /// With one layer of backslash, percent and HTML escapes decoded. `None` if it has no escape.
    pub fn decoded(original: &str) -> Option<Self> {
        let starts = original.match_indices(['\\', '%', '&', '\'']).map(|(at, _)| at);
        Self::edited(original, starts.filter_map(|at| escape(&original[at..]).map(|(length, c)| (at, length, Some(c)))))
    }

    /// Without separators. `None` if it has none.
    pub fn compact(original: &str) -> Option<Self> {
        Self::edited(original, original.match_indices(is_separator).map(|(at, found)| (at, found.len(), None)))
    }

    /// Each edit is a position, a length and what replaces that.
    fn edited(original: &str, edits: impl Iterator<Item = (usize, usize, Option<char>)>) -> Option<Self> {
        let (mut view, mut done) = (Self { text: String::new(), edits: Vec::new() }, 0);
        for (at, length, replacement) in edits {
            if at < done {
                continue;
            }
            view.text.push_str(&original[done..at]);
            view.text.extend(replacement);
            done = at + length;
            view.edits.pop_if(|(end, _)| *end == view.text.len());
            view.edits.push((view.text.len(), done));
        }
        (done > 0).then(|| Self { text: view.text + &original[done..], ..view })
    }

    /// Where a part of it stands in the original, with the separators that follow.
    pub fn original(&self, part: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let before = &self.edits[..self.edits.partition_point(|&(end, _)| end <= at)];
            before.last().map_or(at, |&(end, original)| original + at - end)
        };
        place(part.start)..place(part.end)
    }
}

/// What wrapping, quoting and form encoding put into a text or take out: spaces, `+`, `\`, bars and borders.
pub fn is_separator(c: char) -> bool {
    c.is_whitespace() || is_unprintable(c) || matches!(c, '+' | '\\' | '|' | '\u{2500}'..='\u{259f}')
}

pub fn compact(text: &str) -> String {
    text.replace(is_separator, "")
}

/// The length and the meaning of the escape that `text` begins with.
fn escape(text: &str) -> Option<(usize, char)> {
    match text.as_bytes() {
        [b'%', ..] => escaped_bytes(text, "%"),
        [b'&', ..] => entity(text),
        [b'\'', b'\\', b'\'', b'\'', ..] => Some((4, '\'')),
        [b'\\', b'x', ..] => escaped_bytes(text, "\\x"),
        [b'\\', b'u', b'{', ..] => number_until(&text[3..], '}', 16).map(|(length, c)| (3 + length, c)),
        [b'\\', b'U', ..] => Some((10, char::from_u32(hex(text.get(2..10)?)?)?)),
        [b'\\', b'u', ..] => {
            let units = (0..2).map_while(|n| Some(hex(text.get(n * 6..n * 6 + 6)?.strip_prefix("\\u")?)? as u16));
            char::decode_utf16(units).next()?.ok().map(|c| (c.len_utf16() * 6, c))
        }
        [b'\\', b'n' | b'r' | b't', ..] => Some((2, '\n')),
        [b'\\', next, ..] if next.is_ascii_punctuation() || *next == b' ' => Some((2, char::from(*next))),
        _ => None,
    }
}

pub fn entity(text: &str) -> Option<(usize, char)> {
    let named = ENTITIES.iter().find(|(name, _)| text.starts_with(name)).map(|&(name, c)| (name.len(), c));
    named.or_else(|| {
        let (lead, radix) = [("&#x", 16), ("&#X", 16), ("&#", 10)].into_iter().find(|one| text.starts_with(one.0))?;
        number_until(&text[lead.len()..], ';', radix).map(|(length, c)| (lead.len() + length, c))
    })
}

/// A character whose bytes each follow `lead` in hexadecimal: UTF-8, or else Latin-1.
fn escaped_bytes(text: &str, lead: &str) -> Option<(usize, char)> {
    let width = lead.len() + 2;
    let byte = |n: usize| Some(hex(text.get(n * width..(n + 1) * width)?.strip_prefix(lead)?)? as u8);
    let bytes: Vec<u8> = (0..4).map_while(byte).collect();
    let first = bytes.utf8_chunks().next()?.valid().chars().next();
    Some(first.map_or((width, char::from(bytes[0])), |c| (c.len_utf8() * width, c)))
}

fn hex(digits: &str) -> Option<u32> {
    digits.chars().try_fold(0, |number, digit| Some(number * 16 + digit.to_digit(16)?))
}

/// The character whose number stands before `end`, and the length of both.
fn number_until(text: &str, end: char, radix: u32) -> Option<(usize, char)> {
    let (length, _) = text.char_indices().take(9).find(|&(_, c)| c == end)?;
    Some((length + 1, char::from_u32(u32::from_str_radix(&text[..length], radix).ok()?)?))
}
