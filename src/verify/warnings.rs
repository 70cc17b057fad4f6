//! The reasons to trust a "no" less.

use std::time::Duration;

use super::entries::passing_entry;
use super::evaluate::Outcome;
use super::request::VerifyRequest;
use super::verification::Warning;
use crate::analysis::{Analysis, Kind, NoFrames, Reports, State};
use crate::model::text::{fold, has_error_word, without_digits};
use crate::model::{Gap, Interval, Moment, Sampling, TextSpan, ms};
use crate::timeline::{MarkId, Origin, Snapshot};

/// How far before the mark unseen states are looked for: an agent's pause between two calls.
const SHORTLY: Duration = ms(10_000);
/// What ends this soon after our action was ended by it.
const REACTION: Duration = ms(500);
/// What ended this shortly before an action that does nothing may be what the agent was waiting for.
const RECENTLY: Duration = ms(3000);
const FAR_BEHIND: Duration = ms(500);
const MAX_UNSEEN: usize = 4;

pub fn of(snapshot: &Snapshot, request: &VerifyRequest, outcome: &Outcome) -> Vec<Warning> {
    let (state, mark) = (&snapshot.state, request.mark.at);
    let started = state.identity.started;
    let late_start = (mark < started)
        .then(|| Gap { during: Interval::new(mark, started), reason: "the buffer started after the mark".into() });
    // Without this, a reply would say "not settled" of a screen that has long been still, and give no reason.
    let behind =
        snapshot.probe.backlog.filter(|&oldest| !outcome.progress.settled && snapshot.at - oldest >= FAR_BEHIND);
    let behind = behind.map(|oldest| Gap {
        during: Interval::new(oldest, snapshot.at),
        reason: "the newest frames were still being decoded".into(),
    });
    let gaps = late_start.into_iter().chain(behind).chain(snapshot.gaps.iter().cloned()).map(Warning::Gap);
    let sampled = match (state.sampling_since(mark), state.sampling) {
        (Sampling::Every(interval), _) | (_, Sampling::Every(interval)) => Some(Warning::Sampled(interval)),
        _ => None,
    };
    let others = [
        sampled,
        snapshot.horizon.filter(|&horizon| horizon > mark).map(Warning::Evicted),
        Warning::if_blank(&snapshot.tiles, &snapshot.current, state),
        snapshot.probe.silence.clone().map(Warning::Unresponsive),
        unseen_before(snapshot, request, outcome),
    ];
    gaps.chain(others.into_iter().flatten()).collect()
}

/// Where the time before the mark begins that no verify has shown.
fn unseen_from(snapshot: &Snapshot, request: &VerifyRequest) -> Moment {
    let (mark, ready) = (&request.mark, snapshot.state.ready);
    let shown = snapshot.answers.iter().filter(|answer| answer.region.is_none() && answer.span.start < mark.at);
    let from = shown.map(|answer| answer.span.end).fold(ready.max(mark.at - SHORTLY), Moment::max);
    // From our earliest action in that time, if there is one: what ran before it tells what is ambient.
    let action = snapshot.earlier_marks.iter().map(|earlier| earlier.at).rfind(|&at| at >= from);
    action.filter(|_| mark.origin != Origin::Outside).unwrap_or(from)
}

/// What happened shortly before the mark that no verify has shown: the mark may have been set too late.
fn unseen_before(snapshot: &Snapshot, request: &VerifyRequest, outcome: &Outcome) -> Option<Warning> {
    let (mark, is_ours) = (&request.mark, request.mark.origin != Origin::Outside);
    let window = Interval::new(unseen_from(snapshot, request), mark.at);
    if !matches!(mark.id, MarkId::Number(_)) || !snapshot.frames.within(window).any(|frame| window.contains(frame.at)) {
        return None;
    }
    // An agent knows its own earlier actions. What they brought misleads only if it seems to be the answer to this one.
    let may_mislead = |span: &TextSpan| {
        let outlasted_the_mark = span.gone > Some(mark.done + REACTION);
        // A figure that gave way to its next value was no message.
        let has_successor = || {
            let later = &outcome.lines[outcome.lines.partition_point(|next| Some(next.shown) < span.gone)..];
            let mut next = later.iter().take_while(|next| Some(next.shown - REACTION / 4) <= span.gone);
            span.line.text.contains(char::is_numeric)
                && next.any(|next| without_digits(&next.line.text) == without_digits(&span.line.text))
        };
        window.contains(span.shown)
            && span.gone.is_some()
            && !has_successor()
            && (outlasted_the_mark || has_error_word(&fold(&span.line.text)))
    };
    if is_ours && outcome.progress.last_change.is_some() && !outcome.lines.iter().any(may_mislead) {
        return None;
    }
    let analysis = Analysis::of(&snapshot.tiles, &request.query(snapshot, window.start, outcome.now));
    let lines: Vec<TextSpan> = outcome.lines.iter().filter(|span| span.shown < mark.at).cloned().collect();
    let has_flashed_by = |state: &State| {
        // What an earlier action left on screen until this one is that action's result.
        let was_ended_by_us = Interval::new(mark.at, mark.done + REACTION).contains(state.during.end);
        // Loading, and scrolling to the element, come before every action of ours.
        let was_loading = state.text.is_empty() && snapshot.has_text_history
            || state.region.area() * 2 > snapshot.current.size.area();
        state.during.start < mark.at && state.kind != Kind::Emptied && !(is_ours && (was_ended_by_us || was_loading))
    };
    let mut states: Vec<State> = analysis
        .states(&NoFrames, &Reports { texts: &lines, ..Reports::default() })
        .into_iter()
        .filter(has_flashed_by)
        .collect();
    states.retain(|state| {
        let is_idle = outcome.progress.last_change.is_none() && state.during.end + RECENTLY > mark.at;
        !is_ours || is_idle || lines.iter().any(|span| may_mislead(span) && state.text.contains(&span.line.text))
    });
    states.drain(..states.len().saturating_sub(MAX_UNSEEN));
    if !states.is_empty() {
        return Some(Warning::LateMark(states.into_iter().map(|state| passing_entry(snapshot, state).entry).collect()));
    }
    let is_suspect = !is_ours && outcome.progress.last_change.is_none();
    let change = analysis.last_change().zip(analysis.changed_area(mark.at)).filter(|_| is_suspect);
    change.map(|(at, area)| Warning::ChangedEarlier(at, snapshot.view().rect_from_source(area)))
}
