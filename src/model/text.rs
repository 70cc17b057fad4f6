//! Text from users and targets: comparing it, and quoting it as data. Whatever quotes or cuts it masks it first.

use unicode_normalization::UnicodeNormalization;

use super::redact::mask;

/// Controls, and the invisible characters that can reorder or hide text.
pub(super) fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}')
}

/// One line, with single spaces and no control characters.
pub fn clean(text: &str) -> String {
    let words = text.split_whitespace().map(|word| word.replace(is_unprintable, ""));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Text that keeps its lines and its layout, but no other control characters.
pub fn clean_block(text: &str) -> String {
    text.lines().map(|line| line.replace('\t', " ").replace(is_unprintable, "")).collect::<Vec<_>>().join("\n")
}

/// Text of several lines, set off by a bar on each so that none of it can pass for our own words.
pub fn quote_block(text: &str) -> String {
    mask(text)
        .lines()
        .map(|line| format!("| {}", line.replace(is_unprintable, "")).trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

/// The form in which texts are compared: letter case, spacing and typographic variants do not count.
pub fn fold(text: &str) -> String {
    let text = clean(text).to_lowercase();
    let text = if text.is_ascii() { text } else { text.nfc().collect() };
    text.replace(['‘', '’'], "'").replace(['“', '”'], "\"").replace('…', "...")
}

/// Whether a folded line has an English word of failure.
pub fn has_error_word(line: &str) -> bool {
    ["fail", "error", "wrong", "invalid", "cannot", "could not", "denied", "declined", "rejected"]
        .iter()
        .any(|word| line.contains(word))
}

/// What stays the same as a clock or a counter ticks.
pub fn without_digits(text: &str) -> String {
    text.replace(char::is_numeric, "")
}

/// For a text that is about to be shown. It is masked before the cut, which could leave half a password.
pub fn shorten(text: &str, most: usize) -> String {
    truncate(&mask(text), most)
}

/// For a text that is kept, and must stay raw so that it can be matched.
pub fn truncate(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

pub fn quote(text: &str) -> String {
    quote_up_to(text, 200)
}

pub fn quote_up_to(text: &str, most: usize) -> String {
    format!("\"{}\"", truncate(&clean(&mask(text)), most).replace('"', "\\\""))
}

/// How alike two texts are, from 0 to 1. A long text is as near as its nearest run of words.
pub fn likeness(wanted: &str, text: &str) -> f64 {
    let (wanted, text) = (fold(&truncate(wanted, 100)), fold(&truncate(text, 300)));
    let words: Vec<&str> = text.split(' ').collect();
    let parts = words.windows(wanted.split(' ').count()).map(|part| part.join(" "));
    let best_part = parts.map(|part| strsim::normalized_damerau_levenshtein(&wanted, &part)).fold(0.0, f64::max);
    strsim::normalized_damerau_levenshtein(&wanted, &text).max(best_part * 0.9)
}

/// The option that `wanted` is most likely a misspelling of.
pub fn nearest<'a>(wanted: &str, options: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = options.into_iter().map(|option| (likeness(wanted, option), option));
    scored.filter(|(score, _)| *score >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, option)| option)
}

/// The option that is named `wanted`, or else the only one with that in its name.
pub fn pick<'a, T>(options: &'a [T], wanted: &str, name: impl Fn(&T) -> &str) -> Option<&'a T> {
    let wanted = fold(wanted);
    let partly: Vec<&T> = options.iter().filter(|option| fold(name(option)).contains(&wanted)).collect();
    partly.iter().copied().find(|option| partly.len() == 1 || fold(name(option)) == wanted)
}

/// Its last `most` bytes, or a few less.
pub fn tail(text: &str, most: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(most))..]
}

/// One word of a POSIX shell's command. No command can hold a NUL, so that is left out.
pub fn sh_word(text: &str) -> String {
    shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned()
}

/// "1 state", "2 states".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Endless texts made of `parts`, the same each time, for property tests.
#[cfg(test)]
pub fn jumbles(parts: &[&str]) -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(4);
    std::iter::repeat_with(move || (0..random.usize(..12)).map(|_| parts[random.usize(..parts.len())]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_cannot_leave_its_line_or_its_quotes() {
        assert_eq!(quote("a\"\nNext: \u{1b}[31mb\u{202e}c"), r#""a\" Next: [31mbc""#);
    }

    #[test]
    fn typography_and_case_do_not_count() {
        assert_eq!(fold("Couldn’t\u{a0} SAVE…"), fold("couldn't save..."));
    }

    #[test]
    fn text_is_shortened_between_characters() {
        assert_eq!(shorten("äöü", 2), "äö…");
        assert_eq!(shorten("äö", 2), "äö");
    }
}
