//! From an outcome to the answer: the timeline, its images and its warnings. It is done once, when the wait is over.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::entries::{DecodeCache, Draft, illustrate, passing_entry, whole_entry};
use super::evaluate::{NOT_RECORDED, Outcome};
use super::findings::{self, Evidence};
use super::request::VerifyRequest;
use super::text::{Hint, TextAnswer, similar};
use super::verification::{Role, Seen, Verification};
use super::{news, ocr, toasts, warnings};
use crate::analysis::{Candidate, Fate, Kind, Loop, State, has_grown};
use crate::model::text::without_digits;
use crate::model::{Frame, Interval, Moment, OcrState, Rect, Result, ScreenPart, TargetKind, TextSpan, Unread, ms};
use crate::timeline::{FrameRange, Origin, Snapshot};

const MAX_STATES: usize = 24;

pub fn describe(snapshot: &Snapshot, request: &VerifyRequest, outcome: &Outcome) -> Result<Verification> {
    let (options, mark, now) = (&request.options, request.mark.at, outcome.now);
    let (analysis, progress, current) = (&outcome.analysis, &outcome.progress, &snapshot.current);
    let cache = DecodeCache::of(snapshot);
    let lines = outcome.lines.iter().chain(&outcome.toasts);
    let new_lines: Vec<TextSpan> = lines.filter(|span| span.shown > mark).cloned().collect();
    let old_shapes: HashSet<String> =
        outcome.lines.iter().filter(|span| span.shown <= mark).map(|span| without_digits(&span.line.text)).collect();
    let is_news = |span: &&TextSpan| {
        let is_ambient = |rect: Rect| analysis.ambient().iter().any(|region| region.overlaps(rect));
        let has_new_words =
            || !old_shapes.contains(&without_digits(&span.line.text)) && span.line.text.contains(char::is_alphabetic);
        !span.line.scrolled_in
            && span.line.rect.is_some_and(|rect| !is_ambient(rect) || has_new_words())
            && analysis.was_painted(span)
    };

    // In order of importance, until the images are shared out.
    let still_since = progress.last_change.unwrap_or(mark).min(now);
    let mut drafts = vec![whole_entry(Role::Current, current, Interval::new(still_since, now))];
    let staying = new_lines.iter().filter(|span| span.gone.is_none()).filter(is_news);
    drafts[0].entry.text = news::in_order(snapshot, request, staying.collect());
    if progress.last_change.is_some() {
        drafts[0].entry.text_gone = news::went_away(snapshot, request, &outcome.lines);
    }
    if drafts[0].entry.text.is_empty() && !snapshot.readings.is_empty() {
        drafts[0].entry.text = ocr::new_lines(snapshot, request, now, &analysis.changed_places());
        drafts[0].entry.is_by_ocr = !drafts[0].entry.text.is_empty();
    }
    let is_as_last_sent = options.screen == ScreenPart::Changes && drafts[0].narrow_to_changes(snapshot, &cache)?;
    let changed_rows = changed_rows(snapshot).filter(|_| options.screen == ScreenPart::Changes && !is_as_last_sent);
    let before = snapshot.frames.at(mark).filter(|_| options.include_before);
    drafts.extend(before.map(|frame| whole_entry(Role::Before, frame, Interval::new(mark, mark))));
    let mut states = states(snapshot, request, outcome, &cache);
    ocr::caption(snapshot, request, now, &mut states);
    let findings = findings::of(&Evidence::new(snapshot, request, outcome, &cache, &states));
    let mut passing = match options.recency {
        Some(recency) => {
            let window = Interval::new(mark.max(now - recency), now);
            recent_frames(&snapshot.frames, window, mark, options.max_images.saturating_sub(drafts.len()))
        }
        None => passing_states(snapshot, request, outcome, states),
    };
    let text = text_answer(snapshot, request, outcome, &passing);
    let entries_left_out = passing.len().saturating_sub(MAX_STATES);
    drafts.extend(passing.drain(..).take(MAX_STATES));
    for Draft { entry, region, .. } in &mut drafts {
        let is_news = entry.role != Role::Before && (entry.role != Role::Current || progress.last_change.is_some());
        entry.seen = seen(snapshot, request, entry.during.start, *region).filter(|_| is_news);
    }
    let (entries, pictures, pictures_left_out) = illustrate(drafts, &cache, options.max_images)?;

    let passed = new_lines
        .iter()
        .filter(|span| span.gone.is_some() && !span.line.is_echo() && !has_grown(span, &new_lines))
        .filter(|span| is_news(span) || outcome.unsampled.contains(span))
        .map(|span| span.line.text.clone());
    // A spinner's character does not make another text.
    let words = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let mut known: HashSet<String> = entries.iter().flat_map(|entry| &entry.text).map(|text| words(text)).collect();
    let series = entries.iter().filter(|entry| matches!(entry.role, Role::Passing(Kind::Series(_))));
    let series: HashSet<String> = series.flat_map(|entry| &entry.text).map(|text| without_digits(text)).collect();
    let ticking = analysis.ticking_shapes(&outcome.lines);
    // A clock's readings are no news either.
    let is_figure = |text: &String| text.contains(char::is_numeric) && ticking.contains(&without_digits(text));
    let passed = passed.filter(|text| !series.contains(&without_digits(text)) && !is_figure(text));
    let view = snapshot.view();
    // In a video nobody knows when the action came.
    let is_mark_known = snapshot.info().kind != TargetKind::Video || request.mark.origin != Origin::Outside;
    Ok(Verification {
        buffer: snapshot.info(),
        mark: request.mark.clone(),
        now,
        expected: options.expected.clone(),
        check: None,
        findings,
        baseline: None,
        response: progress
            .last_change
            .filter(|_| is_mark_known)
            .map(|last| analysis.first_change().unwrap_or(last) - mark),
        last_change: progress.last_change,
        settled: progress.settled,
        timed_out: !progress.is_done(),
        still_moving: analysis.still_moving().filter(|_| !progress.settled).map(|rect| view.rect_from_source(rect)),
        pending: outcome.pending.clone(),
        ambient: analysis.ambient().iter().map(|&rect| view.rect_from_source(rect)).collect(),
        loops: analysis.loops().iter().map(|one| Loop { place: view.rect_from_source(one.place), ..*one }).collect(),
        busy_sign: outcome.busy_sign.clone(),
        is_as_last_sent,
        has_fixed_end: options.span.is_some(),
        control_reacted: analysis.control_reacted(),
        text: options.wait_text.clone().zip(text),
        text_gone: options.wait_text_gone.clone().zip(outcome.text_gone.clone()),
        relies_on_ocr: outcome.relies_on_ocr(),
        other_text: passed.filter(|text| known.insert(words(text))).collect(),
        entries,
        entries_left_out,
        events: snapshot.events_since(mark).cloned().collect(),
        events_left_out: snapshot.events_left_out,
        warnings: warnings::of(snapshot, request, outcome),
        pictures,
        pictures_left_out,
        is_frame_older: current.at <= mark,
        screen: current.picture.text().filter(|_| !is_as_last_sent && changed_rows.is_none()),
        changed_rows,
        printed: None,
        is_still_running: !progress.is_done() && request.awaits_exit(snapshot.state.identity.kind),
        is_replay: false,
        is_of_file: false,
        rest: None,
    })
}

fn states(snapshot: &Snapshot, request: &VerifyRequest, outcome: &Outcome, cache: &DecodeCache) -> Vec<State> {
    let mut states = outcome.analysis.states(cache, &request.reports(snapshot, &outcome.lines));
    toasts::caption(&mut states, &outcome.toasts, outcome.now);
    states
}

/// What OCR could give words to in an answer.
pub struct Captions {
    /// The most important first.
    states: Vec<State>,
    changes: Vec<Rect>,
}

impl Captions {
    /// `None` if the action has changed nothing that only OCR can read.
    pub fn of(snapshot: &Snapshot, request: &VerifyRequest, outcome: &Outcome) -> Option<Self> {
        let (places, mut changes) = (ocr::blind_places(snapshot, request.region), outcome.analysis.changed_places());
        let mut stirred = changes.iter().chain(outcome.analysis.ambient());
        stirred.find(|change| {
            outcome.progress.last_change.is_some() && places.iter().any(|place| place.overlaps(**change))
        })?;
        let mut states = states(snapshot, request, outcome, &DecodeCache::of(snapshot));
        states.sort_by_cached_key(|state| Reverse(state.rank()));
        if outcome.lines.iter().chain(&outcome.toasts).any(|span| span.shown > request.mark.at && span.gone.is_none()) {
            changes.clear();
        }
        Some(Self { states, changes })
    }

    pub fn next(&self, snapshot: &Snapshot, request: &VerifyRequest, now: Moment) -> Option<ocr::Job> {
        ocr::caption_job(snapshot, request, now, &self.states, &self.changes)
    }
}

/// The rows of a terminal that differ from those last sent, each with its number, unless that is most of them.
fn changed_rows(snapshot: &Snapshot) -> Option<Vec<(usize, String)>> {
    let (old, new) = (snapshot.last_sent.as_ref()?.picture.text()?, snapshot.current.picture.text()?);
    let count = old.lines().count().max(new.lines().count());
    let [old, new] = [&old, &new].map(|text| text.lines().chain(std::iter::repeat("")).take(count));
    let rows: Vec<_> = (1..)
        .zip(new)
        .zip(old)
        .filter(|((_, new), old)| new != old)
        .map(|((row, new), _)| (row, new.to_owned()))
        .collect();
    (rows.len() * 4 < count * 3).then_some(rows)
}

/// Completes the answer about a text that was not found.
fn text_answer(
    snapshot: &Snapshot,
    request: &VerifyRequest,
    outcome: &Outcome,
    passing: &[Draft],
) -> Option<TextAnswer> {
    let Some(TextAnswer::Absent(hint)) = &outcome.text else { return outcome.text.clone() };
    // Without a text history, a state that passed may have had the text between two lists of elements.
    if !snapshot.has_text_history && !passing.is_empty() && !outcome.has_read_passing {
        let mut span_text = outcome.span_text.clone();
        let why = match &snapshot.probe.ocr {
            OcrState::Unusable(remedy) => format!("{NOT_RECORDED} {remedy}"),
            _ => NOT_RECORDED.to_owned(),
        };
        span_text.record.unread.extend(passing.iter().map(|Draft { entry, region, .. }| Unread {
            until: Some(entry.during.end),
            ..Unread::new(*region, entry.during.start, &why)
        }));
        return span_text.answers(&request.options, &outcome.analysis).0;
    }
    let hidden = snapshot.probe.hidden_match.clone();
    let hidden = hidden.map(|one| if one.covered { Hint::NotDrawn(one.text) } else { Hint::OutOfView(one.text) });
    let nearest = || similar(&outcome.span_text.record, request.options.wait_text.as_ref()?, request.mark.at);
    Some(TextAnswer::Absent(hint.clone().or(hidden).or_else(nearest)))
}

/// The most important first: the text that was waited for, then what no check has shown, then by the analysis.
fn passing_states<'a>(
    snapshot: &'a Snapshot,
    request: &VerifyRequest,
    outcome: &Outcome,
    mut states: Vec<State>,
) -> Vec<Draft<'a>> {
    let awaited: Vec<&String> = match &outcome.text {
        Some(TextAnswer::Appeared(matches)) => matches.iter().map(|found| &found.line).collect(),
        _ => Vec::new(),
    };
    states.sort_by_cached_key(|state| {
        let is_awaited = !state.is_repeat && state.text.iter().any(|text| awaited.contains(&text));
        Reverse((is_awaited, seen(snapshot, request, state.during.start, Some(state.region)).is_none(), state.rank()))
    });
    states.into_iter().map(|state| passing_entry(snapshot, state)).collect()
}

/// The plain rule: the distinct frames of `window` before the current one. The first `spread` are evenly spaced.
fn recent_frames(range: &FrameRange, window: Interval, mark: Moment, spread: usize) -> Vec<Draft<'_>> {
    let frames: Vec<&Frame> =
        range.within(Interval::new(window.start, window.end + ms(1))).filter(|frame| frame.at > mark).collect();
    let mut known: Vec<u128> = frames.last().map(|frame| frame.picture.fingerprint()).into_iter().collect();
    let mut drafts = Vec::new();
    for pair in frames.windows(2).rev() {
        let fingerprint = pair[0].picture.fingerprint();
        if !known.contains(&fingerprint) {
            known.push(fingerprint);
            drafts.push(whole_entry(Role::Recent, pair[0], Interval::new(pair[0].at, pair[1].at)));
        }
    }
    let count = drafts.len();
    (0..spread.min(count)).for_each(|place| drafts.swap(place, (place + 1) * count / spread.min(count) - 1));
    drafts
}

/// Who has already shown what came at `at`. A plain verify matters only to a check, which it could mislead.
fn seen(snapshot: &Snapshot, request: &VerifyRequest, at: Moment, place: Option<Rect>) -> Option<Seen> {
    let covers = |region: Rect| place.is_some_and(|place| region.overlaps(place));
    let covering =
        || snapshot.answers.iter().filter(|answer| answer.span.contains(at) && answer.region.is_none_or(covers));
    let by_check = covering().find_map(|answer| answer.check).map(Seen::Check);
    by_check.or_else(|| (request.options.expected.is_some() && covering().next().is_some()).then_some(Seen::Verify))
}

/// All that could have been a passing state, with what became of it.
pub fn explain(snapshot: &Snapshot, request: &VerifyRequest, outcome: &Outcome) -> Vec<(Candidate, Fate)> {
    let mut judged =
        outcome.analysis.candidates(&DecodeCache::of(snapshot), &request.reports(snapshot, &outcome.lines));
    judged.sort_by_key(|(candidate, _)| candidate.state.during.start);
    judged
}
