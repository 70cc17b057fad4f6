//! Masking JSON, HTML and XML, whose structure must survive a password such as "true" or "html".

use std::ops::Range;

use serde_json::Value;

use super::redactor::{Author, Redactor, replace};
use super::views::entity;

/// The fields whose strings a program acts on: ids, statuses and the paths of files. Every other string is masked.
const STRUCTURAL_FIELDS: &str = "\
    adapter batch buffer capture check cursor digest fault file frame id image input junit kept kind mark matching members outcome \
    path pending report reports run seen_in signal stamp state status test test_id until warnings";

/// The attributes of our own pages and JUnit files that hold no text.
const STRUCTURAL_ATTRIBUTES: &str = "\
    charset class content encoding errors failures for height http-equiv id role skipped style tests time timestamp \
    type version width";

fn is_structural_field(name: &str, value: &Value) -> bool {
    // A buffer's source is a status, and a capture's is a file's name.
    let is_status =
        name == "source" && matches!(value.as_str(), Some("starting" | "live" | "fallback" | "exited" | "lost"));
    is_status
        || name.ends_with("_status")
        || name.ends_with("_path")
        || STRUCTURAL_FIELDS.split(' ').any(|own| own == name)
}

pub fn mask_json(redactor: &Redactor, value: &mut Value) {
    mask_value(redactor, value, false);
}

fn mask_value(redactor: &Redactor, value: &mut Value, is_structural: bool) {
    match value {
        Value::String(text) if !is_structural => *text = redactor.mask(text, Author::Other),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_value(redactor, item, is_structural)),
        Value::Object(fields) => {
            for (name, value) in fields {
                let is_structural = is_structural_field(name, value);
                mask_value(redactor, value, is_structural);
            }
        }
        _ => {}
    }
}

/// Masks the text and the attributes' values of HTML or XML that a serializer wrote.
pub fn mask_markup(redactor: &Redactor, markup: &str, author: Author) -> String {
    let (mut places, mut at) = (Vec::new(), 0);
    let mut search = |part: Range<usize>, author| {
        let text = &markup[part.clone()];
        let found = redactor.places(text, author).into_iter().map(|place| with_whole_entities(text, place));
        places.extend(found.map(|place| part.start + place.start..part.start + place.end));
    };
    let find = |from: usize, wanted: &str| markup[from..].find(wanted).map_or(markup.len(), |at| from + at);
    while at < markup.len() {
        let start = find(at, "<");
        search(at..start, author);
        // A style sheet is like a tag: only what it quotes is text.
        let is_style = markup[start..].starts_with("<style");
        let end = find(if is_style { find(start, "</style") } else { start }, ">");
        for (before, value) in quoted(markup, start..end) {
            let name = before.trim_end_matches('=').rsplit(char::is_whitespace).next().unwrap_or_default();
            let is_ours = author == Author::Us && STRUCTURAL_ATTRIBUTES.split(' ').any(|own| own == name);
            if !is_ours && !is_embedded_image(&markup[value.clone()]) {
                // A page's `type="password"` must not be masked either.
                search(value, if name == "value" { author } else { Author::Us });
            }
        }
        at = end + 1;
    }
    replace(markup, places)
}

/// The place of each value in double quotes within `tag`, with what stands before it.
fn quoted(markup: &str, tag: Range<usize>) -> impl Iterator<Item = (&str, Range<usize>)> {
    let mut at = tag.start;
    let mut parts = markup[tag].split('"');
    std::iter::from_fn(move || {
        let (before, value) = (parts.next()?, parts.next()?);
        let start = at + before.len() + 1;
        at = start + value.len() + 1;
        Some((before, start..start + value.len()))
    })
}

fn is_embedded_image(value: &str) -> bool {
    value
        .strip_prefix("data:image/")
        .is_some_and(|rest| rest.split(',').next().is_some_and(|kind| kind.ends_with(";base64")))
}

/// Half of `&lt;` would make an XML file unreadable.
fn with_whole_entities(text: &str, place: Range<usize>) -> Range<usize> {
    let around = |at: usize| {
        let start = (at.saturating_sub(10)..at).rfind(|&start| text.as_bytes()[start] == b'&')?;
        entity(&text[start..]).map(|(length, _)| start..start + length).filter(|entity| at < entity.end)
    };
    around(place.start).map_or(place.start, |entity| entity.start)
        ..around(place.end).map_or(place.end, |entity| entity.end)
}
