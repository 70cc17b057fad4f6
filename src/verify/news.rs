//! Which of the screen's lines a reply quotes, in the order in which a person would read them out.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::request::VerifyRequest;
use crate::model::text::{fold, has_error_word, without_digits};
use crate::model::{EventKind, Rect, TextSpan};
use crate::timeline::Snapshot;

/// With more new lines than this it is another page, and what stood by the pointer no longer matters.
const NEW_PAGE: usize = 12;
const NEAR: i32 = 200;
const LONGEST_HEADING: usize = 60;

/// Alerts and errors, then a new page's heading or what is near the action, then the rest. Each part is in reading order.
pub fn in_order(snapshot: &Snapshot, request: &VerifyRequest, mut lines: Vec<&TextSpan>) -> Vec<String> {
    let controls = snapshot.touched_controls.iter().chain(&snapshot.changed_controls);
    let acted_on = controls.rev().find(|(at, _)| *at >= request.mark.at).map(|(_, rect)| rect.grown(NEAR));
    let place = |span: &TextSpan| span.line.rect.unwrap_or_default();
    // Each page of a site draws its menu and its footer anew.
    let earlier = snapshot.text.spans.iter().filter(|span| span.shown <= request.mark.at);
    let old: HashSet<&String> = earlier.map(|span| &span.line.text).collect();
    let short = lines
        .iter()
        .filter(|span| !old.contains(&span.line.text))
        .filter(|span| span.line.text.len() <= LONGEST_HEADING)
        .map(|span| place(span));
    // A short line that is wrapped is tall too, but narrow.
    let heading = short.filter(|rect| rect.width > rect.height * 2).min_by_key(|rect| (Reverse(rect.height), rect.y));
    let first: Option<Rect> = if lines.len() > NEW_PAGE { heading } else { acted_on };
    lines.sort_by_cached_key(|span| {
        let (line, rect) = (&span.line, place(span));
        let is_first = first.is_some_and(|first| first.overlaps(rect));
        let has_words = line.text.chars().any(char::is_alphanumeric);
        (
            !has_words,
            !line.is_alert,
            old.contains(&line.text),
            !has_error_word(&fold(&line.text)),
            !is_first,
            rect.reading_order(),
        )
    });
    let mut known = HashSet::new();
    lines.into_iter().map(|span| span.line.text.clone()).filter(|text| known.insert(text.clone())).collect()
}

/// The lines from before the action that are no longer there in any form. None if the page was scrolled or left.
pub fn went_away(snapshot: &Snapshot, request: &VerifyRequest, lines: &[TextSpan]) -> Vec<String> {
    let mark = request.mark.at;
    let staying = lines.iter().filter(|span| span.gone.is_none());
    let changed: HashSet<String> =
        staying.filter(|span| span.shown > mark).map(|span| without_digits(&span.line.text)).collect();
    let gone = lines.iter().filter(|span| span.is_on_screen_at(mark) && span.gone.is_some());
    let gone: Vec<&TextSpan> = gone.filter(|span| !changed.contains(&without_digits(&span.line.text))).collect();
    let has_scrolled = lines.iter().any(|span| span.shown > mark && span.line.scrolled_in);
    let has_left = snapshot.events_since(mark).any(|event| event.kind == EventKind::Navigation);
    if has_scrolled || has_left || gone.len() > NEW_PAGE { Vec::new() } else { in_order(snapshot, request, gone) }
}
