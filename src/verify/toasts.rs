//! A device announces a toast's text, but neither its place nor its end. The frames tell those.

use std::time::Duration;

use super::request::VerifyRequest;
use crate::analysis::{Analysis, Kind, NoFrames, Reports, State};
use crate::model::{Event, EventKind, Moment, TextLine, TextSource, TextSpan, ms};
use crate::timeline::Snapshot;

/// Android's long toast, with its fades.
pub const LONGEST: Duration = ms(4200);
/// Its short toast, less its fades. A pressed button or a label that passes at the same time does not last so long.
const SHORTEST: Duration = ms(1200);
/// How far apart an announcement and its toast's first frame may be.
const APART: Duration = ms(700);

/// The toasts that may have been on screen since the mark. A new one counts only once the screen has changed with it.
pub fn announced(
    snapshot: &Snapshot,
    request: &VerifyRequest,
    now: Moment,
    last_change: Option<Moment>,
) -> Vec<TextSpan> {
    let mark = request.mark.at;
    let is_drawn =
        |event: &&Event| event.kind == EventKind::Toast && (event.at <= mark || last_change >= Some(event.at - APART));
    let span = |toast: &Event| {
        let state = state_at(snapshot, request, toast.at, now);
        let overdue = Some(toast.at + LONGEST).filter(|&end| end < now);
        let line = TextLine::new(&toast.text, state.as_ref().map(|state| state.region));
        TextSpan {
            line: TextLine { source: TextSource::Toast, ..line },
            shown: toast.at,
            gone: state.map(|state| state.during.end.max(toast.at)).or(overdue),
        }
    };
    snapshot
        .events_since(mark - LONGEST)
        .filter(is_drawn)
        .map(span)
        .filter(|span| request.covers(span.line.rect))
        .collect()
}

/// Gives each wordless state the words of the toast that was announced in its place and time.
pub fn caption(states: &mut [State], toasts: &[TextSpan], now: Moment) {
    for state in states.iter_mut().filter(|state| state.text.is_empty()) {
        let is_its_own = |toast: &&TextSpan| {
            toast.line.rect.is_some_and(|rect| rect.overlaps(state.region))
                && toast.during(now).contains(state.during.middle())
        };
        state.text = toasts.iter().rfind(is_its_own).map(|toast| toast.line.text.clone()).into_iter().collect();
    }
}

/// The passing state that began with an announcement.
fn state_at(snapshot: &Snapshot, request: &VerifyRequest, at: Moment, now: Moment) -> Option<State> {
    let from = if at > request.mark.at { (at - APART).max(request.mark.at) } else { at - APART };
    let fits = |state: &State| {
        state.kind == Kind::Held && state.during.start <= at + APART && state.during.length() >= SHORTEST
    };
    let states =
        Analysis::of(&snapshot.tiles, &request.query(snapshot, from, now)).states(&NoFrames, &Reports::default());
    states.into_iter().filter(fits).max_by_key(|state| state.during.length())
}
