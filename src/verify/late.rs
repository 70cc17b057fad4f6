//! Whether a check's result has changed since its reply. No wait is long enough for every app, but the recording goes on.

use std::collections::HashMap;

use super::news;
use super::request::VerifyRequest;
use crate::analysis::Analysis;
use crate::model::text::{fold, has_error_word, without_digits};
use crate::model::{Event, EventKind, Moment, Rect, Source, TextOrigin, TextSpan, ms};
use crate::timeline::Snapshot;

#[derive(Clone)]
pub struct LateResult {
    pub at: Moment,
    pub change: LateChange,
}

#[derive(Clone)]
pub enum LateChange {
    Text(Vec<String>),
    Event(Event),
    /// In the pixels of the model's image.
    Screen(Rect),
}

/// `answered` is where the span of the check's reply ended. A toast that only leaves is no result. If the snapshot
/// `ends_at_action`, its last pixels may be of the way to that action's element, so only words count.
pub fn late_result(
    snapshot: &Snapshot,
    request: &VerifyRequest,
    answered: Moment,
    ends_at_action: bool,
) -> Option<LateResult> {
    let has_failed = matches!(&snapshot.state.source, Source::Exited(exit) if exit.code != Some(0));
    let is_result = |event: &&Event| {
        event.fault.is_some()
            || event.kind == EventKind::Exit && has_failed
            || matches!(event.kind, EventKind::Dialog | EventKind::Toast | EventKind::Crash)
    };
    if let Some(event) = snapshot.events_since(answered).find(is_result) {
        return Some(LateResult { at: event.at, change: LateChange::Event(event.clone()) });
    }
    if snapshot.current.at <= answered {
        return None;
    }
    let analysis = Analysis::of(&snapshot.tiles, &request.query(snapshot, request.mark.at, snapshot.at));
    let lines = late_lines(snapshot, request, answered, &analysis);
    if let Some(at) = lines.iter().map(|span| span.shown).min() {
        return Some(LateResult { at, change: LateChange::Text(news::in_order(snapshot, request, lines)) });
    }
    // With a text history, what has no words and lies far from the action is more likely a picture that has loaded.
    let (at, area) = analysis.change_after(answered, !snapshot.has_text_history).filter(|_| !ends_at_action)?;
    Some(LateResult { at, change: LateChange::Screen(snapshot.view().rect_from_source(area)) })
}

fn late_lines<'a>(
    snapshot: &'a Snapshot,
    request: &VerifyRequest,
    answered: Moment,
    analysis: &Analysis,
) -> Vec<&'a TextSpan> {
    let (late, earlier): (Vec<&TextSpan>, Vec<&TextSpan>) =
        snapshot.text.spans.iter().partition(|span| span.shown > answered);
    let mut alike: HashMap<String, Vec<&TextSpan>> = HashMap::new();
    earlier.iter().for_each(|span| alike.entry(without_digits(&span.line.text)).or_default().push(span));
    let is_nothing_new = |span: &TextSpan| {
        let Some(others) = alike.get(&without_digits(&span.line.text)) else { return false };
        let is_redrawn = |other: &&TextSpan| {
            other.line.text == span.line.text && other.is_on_screen_at(answered) && other.gone.is_some()
        };
        let is_ambient =
            span.line.rect.is_some_and(|rect| analysis.ambient().iter().any(|region| region.overlaps(rect)));
        others.iter().any(is_redrawn) || is_ambient || tells_the_time(&span.line.text)
    };
    let covers: Vec<&&TextSpan> =
        earlier.iter().filter(|span| span.line.backing.is_some() && span.gone > Some(answered)).collect();
    let was_at_mark = |span: &TextSpan| {
        alike
            .get(&without_digits(&span.line.text))
            .into_iter()
            .flatten()
            .any(|old| old.line.text == span.line.text && old.shown <= request.mark.at)
    };
    let was_uncovered = |span: &TextSpan| {
        was_at_mark(span)
            && covers.iter().any(|cover| {
                let (Some(over), Some(rect)) = (cover.line.object(), span.line.rect) else { return false };
                span.line.backing.is_none()
                    && over.overlaps(rect)
                    && cover.gone.is_some_and(|gone| gone.distance(span.shown) < ms(500))
            })
    };
    let is_late = |span: &&TextSpan| {
        let line = &span.line;
        let is_urgent = line.is_alert || has_error_word(&fold(&line.text));
        // An app may scroll to its error.
        let is_old =
            !is_urgent && (line.scrolled_in && !snapshot.state.identity.kind.is_terminal() || was_uncovered(span));
        line.origin == TextOrigin::App
            && request.covers(line.rect)
            && analysis.was_painted(span)
            && !is_nothing_new(span)
            && !is_old
    };
    late.into_iter().filter(is_late).collect()
}

/// "12:05", or "2 minutes ago".
fn tells_the_time(line: &str) -> bool {
    let is_clock = |signs: &[u8]| signs[0].is_ascii_digit() && signs[1] == b':' && signs[2].is_ascii_digit();
    line.as_bytes().windows(3).any(is_clock) || fold(line).contains(" ago")
}
