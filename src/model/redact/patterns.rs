//! What is searched for on account of one secret, and where a match counts.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine};

use super::views::{View, compact, is_separator};
use super::words;

/// How many layers of escapes are seen through: JSON within JSON within a quote.
pub const MAX_LAYERS: usize = 3;
/// Lengths are in characters. A shorter text matches too much by chance: it counts only where it stands apart.
const MIN_ANYWHERE: usize = 4;
const MIN_APART: usize = 3;
const MIN_ENDING: usize = 6;
/// From this length on, a match with spaces in it is no chance either.
const MIN_SPACED: usize = 8;
/// A part of this length counts wherever it stands.
const LONG_PART: usize = 12;
const MAX_PART: usize = 32;
/// How much of its line, on each side, tells text that was on screen before from the secret.
const CONTEXT: usize = 8;
const MAX_CONTEXTS: usize = 32;

/// Where a match counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Anywhere,
    /// Not inside a longer word.
    Word,
    /// As a word, or before a cut. A page that repeats each keystroke shows the beginnings too.
    Beginning,
    /// After a cut.
    Ending,
    /// As the whole text, a whole line or a whole quote.
    Alone,
}

#[derive(Clone)]
pub struct Pattern {
    pub text: String,
    place: Place,
    /// False where "date stamp" would otherwise match the password "test".
    allows_spaces: bool,
    /// It was on screen before the secret was typed, so nothing within a match is masked.
    pub is_public: bool,
}

impl Pattern {
    pub fn counts_at(&self, text: &str, found: Range<usize>) -> bool {
        let (before, own, after) = (&text[..found.start], &text[found.clone()], &text[found.end..]);
        let is_word = |c: char| c.is_ascii_alphanumeric();
        let (starts_word, ends_word) = (!before.ends_with(is_word), !after.starts_with(is_word));
        let is_placed = match self.place {
            Place::Anywhere => true,
            Place::Word => starts_word && ends_word,
            Place::Beginning => starts_word && ends_word || after.starts_with('…'),
            Place::Ending => ends_word && (before.is_empty() || before.ends_with('…')),
            Place::Alone => {
                before.chars().next_back().into_iter().chain(after.chars().next()).all(|c| matches!(c, '"' | '\n'))
            }
        };
        is_placed && (self.allows_spaces || own.contains('\n') || !own.contains([' ', '+', '\\', '|']))
    }
}

/// Whether `line` has enough of `secret` to matter to [`of`].
pub fn may_share(secret: &str) -> impl Fn(&str) -> bool {
    let letters: Vec<char> = secret.chars().filter(|&c| !is_separator(c)).collect();
    let ends = [&letters[..letters.len().min(MIN_APART)], &letters[letters.len().saturating_sub(MIN_ENDING)..]];
    let ends = ends.map(String::from_iter);
    move |line| {
        let line = compact(line);
        ends.iter().any(|end| line.contains(end))
    }
}

/// `earlier` are lines that were on screen before it was typed. `with_parts` adds what a cut may leave of it.
pub fn of(secret: &str, earlier: &[String], with_parts: bool) -> Vec<Pattern> {
    let earlier: Vec<String> = earlier.iter().map(|line| compact(line)).collect();
    let is_spaced = secret.contains(is_separator);
    let pattern = |text: &str, place| Pattern {
        text: text.to_owned(),
        place,
        allows_spaces: is_spaced || text.chars().count() >= MIN_SPACED,
        is_public: false,
    };
    let mut patterns = Vec::new();
    // A secret that looks like an escape is decoded along with the text around it.
    let layers = std::iter::successors(Some(secret.to_owned()), |text| View::decoded(text).map(|view| view.text));
    for form in layers.take(MAX_LAYERS + 1).flat_map(|layer| [compact(&layer), layer]) {
        match form.chars().count() {
            MIN_ANYWHERE.. => patterns.push(pattern(&form, Place::Anywhere)),
            MIN_APART => patterns.push(pattern(&form, Place::Word)),
            _ => {}
        }
    }
    patterns.extend(in_base64(secret).map(|form| pattern(&compact(&form), Place::Anywhere)));
    let secret = compact(secret);
    let is_telling = |part: &str| !words::is_common(part) && !earlier.iter().any(|line| line.contains(part));
    if with_parts {
        patterns.extend(parts(&secret).filter(|(part, _)| is_telling(part)).map(|(part, place)| pattern(part, place)));
    }
    let public = contexts(&secret, &earlier).into_iter();
    patterns.extend(public.map(|(text, place)| Pattern {
        allows_spaces: true,
        is_public: true,
        ..pattern(text, place)
    }));
    patterns.retain(|pattern| !pattern.text.is_empty());
    patterns.dedup_by(|a, b| a.text == b.text && a.is_public == b.is_public);
    patterns
}

/// Its beginnings and endings, and of a long one the middle too.
fn parts(secret: &str) -> impl Iterator<Item = (&str, Place)> {
    let starts: Vec<usize> = secret.char_indices().map(|(at, _)| at).collect();
    let mut parts = Vec::new();
    for length in MIN_APART..starts.len().min(MAX_PART) {
        let place = |short| if length >= LONG_PART { Place::Anywhere } else { short };
        parts.push((
            &secret[..starts[length]],
            place(if length < MIN_ANYWHERE { Place::Alone } else { Place::Beginning }),
        ));
        if length >= MIN_ENDING {
            parts.push((&secret[starts[starts.len() - length]..], place(Place::Ending)));
        }
    }
    if starts.len() > MAX_PART {
        let middles = starts.windows(LONG_PART + 1).step_by(LONG_PART / 2);
        parts.extend(middles.map(|part| (&secret[part[0]..part[LONG_PART]], Place::Anywhere)));
    }
    parts.into_iter()
}

/// Alone, and at each of the three offsets that it can have in a longer text, such as `user:password`.
fn in_base64(secret: &str) -> impl Iterator<Item = String> {
    let engines = [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD];
    engines.into_iter().filter(|_| secret.len() >= MIN_ANYWHERE).flat_map(move |engine| {
        let shifted = [0, 1, 2].map(|offset: usize| {
            let encoded = engine.encode([&[0; 2][..offset], secret.as_bytes()].concat());
            // The characters at the edges also depend on the neighbours.
            encoded[(offset * 8).div_ceil(6)..(offset + secret.len()) * 8 / 6].to_owned()
        });
        shifted.into_iter().chain([engine.encode(secret)]).filter(|form| compact(form).len() > MIN_ANYWHERE)
    })
}

/// Each place of `secret` in `lines`, with the text around it.
fn contexts<'a>(secret: &str, lines: &'a [String]) -> Vec<(&'a str, Place)> {
    let mut contexts = Vec::new();
    for line in lines.iter().filter(|_| !secret.is_empty()) {
        for (at, _) in line.match_indices(secret) {
            let (start, end) = (at.saturating_sub(CONTEXT), at + secret.len() + CONTEXT);
            let context = match &line[line.floor_char_boundary(start)..line.ceil_char_boundary(end)] {
                text if text != secret => (text, Place::Anywhere),
                // A word alone is a label. Anything else alone is the password itself.
                text if text.chars().all(char::is_alphabetic) => (text, Place::Alone),
                _ => continue,
            };
            if contexts.len() < MAX_CONTEXTS && !contexts.contains(&context) {
                contexts.push(context);
            }
        }
    }
    contexts
}
