//! Splitting events at signs that may also stand within a selector, a text or a script.

use crate::model::text::likeness;

/// The places of `sign` that are outside brackets and quotes.
pub fn outside(text: &str, sign: char) -> Vec<usize> {
    let (mut found, mut depth, mut skip_to) = (Vec::new(), 0usize, 0);
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        match c {
            _ if at < skip_to => {}
            // An apostrophe, and a quote or bracket that is never closed, are plain text.
            '"' | '\'' | '`' if !previous.is_alphanumeric() => {
                let closing = rest.match_indices(c).find(|&(end, _)| !rest[..end].ends_with('\\'));
                skip_to = closing.map_or(0, |(end, _)| at + end + 2);
            }
            '(' | '[' | '{' if rest.contains(closer(c)) => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if c == sign && depth == 0 => found.push(at),
            _ => {}
        }
        previous = c;
    }
    found
}

fn closer(opener: char) -> char {
    match opener {
        '(' => ')',
        '[' => ']',
        _ => '}',
    }
}

/// The events of a text that has one on each line or between commas. Lines that begin with `#` are remarks.
pub fn events_in(text: &str) -> Vec<String> {
    let mut events: Vec<String> = Vec::new();
    for line in text.trim_start_matches('\u{feff}').split(['\n', '\r']).filter(|line| !line.trim().starts_with('#')) {
        let mut start = 0;
        for end in outside(line, ',') {
            // In "input:Name=Smith, John" the comma is text.
            if !line[start..end].contains(':') || begins_an_event(&line[end + 1..]) {
                events.push(line[start..end].trim().to_owned());
                start = end + 1;
            }
        }
        events.push(line[start..].trim().to_owned());
    }
    events.retain(|event| !event.is_empty());
    events
}

/// A word before a colon is taken for an event's name even if it is none, so that a slip is reported and not typed.
fn begins_an_event(text: &str) -> bool {
    let text = text.trim();
    let word = &text[..text.len() - text.trim_start_matches(|c: char| c.is_ascii_alphabetic()).len()];
    let rest = text[word.len()..].trim_start();
    let is_alone = rest.is_empty() || rest.starts_with(',');
    !word.is_empty() && rest.starts_with(':') || is_alone && (word.is_empty() || is_near_a_name(word))
}

pub fn is_near_a_name(word: &str) -> bool {
    ["click", "input", "navigate", "mutation"].iter().any(|name| likeness(word, name) >= 0.8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_part_events_unless_they_are_text() {
        let text =
            "click:Don't save, input:Name=Smith, John,navigate\r\n# remark\n\ncustom:f(a, b) === 'x, y:',mutation,";
        let events =
            ["click:Don't save", "input:Name=Smith, John", "navigate", "custom:f(a, b) === 'x, y:'", "mutation"];
        assert_eq!(events_in(text), events);
        assert_eq!(events_in("text:Oops :(, clik:Save, navigat"), ["text:Oops :(", "clik:Save", "navigat"]);
    }
}
