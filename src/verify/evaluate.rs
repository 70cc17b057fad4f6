//! What a snapshot says about a request: whether the screen has changed and settled, and what became of the texts.

use std::time::Duration;

use super::listings::Listings;
use super::ocr::{Job, SpanReading};
use super::pattern::Pattern;
use super::progress::is_busy_sign;
use super::request::VerifyRequest;
use super::span_text::SpanText;
use super::text::{GoneAnswer, TextAnswer};
use super::wait::Progress;
use super::{phrases, settling, toasts};
use crate::analysis::Analysis;
use crate::model::{EventKind, Moment, OcrState, Rect, Sampling, Source, TextSpan, Unread, ms};
use crate::timeline::Snapshot;

/// The time that a page needs to show what a response brought.
const AFTER_RESPONSE: Duration = ms(120);
/// A busy sign that stays for longer is the result.
const LONGEST_BUSY: Duration = ms(10_000);
/// A terminal keeps its "Installing..." for good, so there it counts for less, and only while it is the newest line.
const LONGEST_BUSY_IN_TERMINAL: Duration = ms(2000);
/// With frames this old still to be decoded, the screen that we know is not the current one.
const MAX_LAG: Duration = ms(200);

pub(super) const NOT_RECORDED: &str = "Not all of the text in the span was recorded.";

pub struct Outcome {
    /// Where the span ends: at the last moment of which the screen is known.
    pub now: Moment,
    pub progress: Progress,
    /// The requests that the page is still waiting for.
    pub pending: Vec<String>,
    /// A line such as "Saving…" that the action brought.
    pub busy_sign: Option<String>,
    pub text: Option<TextAnswer>,
    pub text_gone: Option<GoneAnswer>,
    /// What OCR could read that may change those two, and whether it is worth reading before the wait is over.
    pub to_read: Option<(Job, bool)>,
    /// OCR has read all that came and went.
    pub(super) has_read_passing: bool,
    pub(super) analysis: Analysis,
    /// The text history's lines in the region.
    pub(super) lines: Vec<TextSpan>,
    /// The lines that came and went between two screenshots.
    pub(super) unsampled: Vec<TextSpan>,
    pub(super) toasts: Vec<TextSpan>,
    pub(super) span_text: SpanText,
}

impl Outcome {
    /// Whether OCR has found an awaited text, or has helped to rule it out.
    pub(super) fn relies_on_ocr(&self) -> bool {
        let coming = self.text.as_ref().map(|answer| match answer {
            TextAnswer::Appeared(all) | TextAnswer::AlreadyPresent(all) => all.first(),
            TextAnswer::Undated(found) | TextAnswer::Doubtful(found, _) => Some(found),
            TextAnswer::Absent(_) | TextAnswer::Unavailable(_) => None,
        });
        let going = self.text_gone.as_ref().map(|answer| match answer {
            GoneAnswer::Gone(found) | GoneAnswer::StillThere(found) => Some(found),
            GoneAnswer::NeverThere | GoneAnswer::Unavailable(_) => None,
        });
        coming
            .into_iter()
            .chain(going)
            .any(|found| found.map_or(self.span_text.record.relies_on_ocr, |found| found.is_by_ocr))
    }
}

pub fn evaluate(snapshot: &Snapshot, request: &VerifyRequest) -> Outcome {
    let (mark, options, state) = (request.mark.at, &request.options, &snapshot.state);
    let known_until = if state.sampling == Sampling::Stream { snapshot.probe.backlog } else { state.sampled_at };
    let now = known_until.unwrap_or(snapshot.at).min(snapshot.at).max(mark).max(state.sampled_at.unwrap_or(mark));
    let query = request.query(snapshot, mark, now);
    let analysis = Analysis::of(&snapshot.tiles, &query);

    let mut lines =
        if state.identity.kind.is_terminal() { phrases::of(&snapshot.text.spans) } else { snapshot.text.spans.clone() };
    lines.retain(|span| request.covers(span.line.rect));
    let in_span: Vec<TextSpan> =
        lines.iter().filter(|span| span.gone.is_none_or(|gone| gone > mark)).cloned().collect();
    let is_sampled = query.sampling != Sampling::Stream;
    let unsampled = if is_sampled { analysis.unsampled(&in_span, mark) } else { Vec::new() };
    let last_change = [analysis.last_change(), analysis.last_text_change(&lines)]
        .into_iter()
        .chain(unsampled.iter().map(|span| span.gone))
        .flatten()
        .chain(unpainted_changes(snapshot, request, &analysis))
        .max();
    let pending = snapshot.requests.pending(mark, snapshot.at);
    let busy_sign = busy_sign(snapshot, request, &in_span, now);
    let is_idle = pending_allows(snapshot, &pending) && (busy_sign.is_none() || is_blocked(snapshot));
    let settle = settling::stillness_needed(snapshot, request, &analysis, &in_span);
    let settled = is_idle && is_still(snapshot, request, now, last_change, settle);

    let toasts = toasts::announced(snapshot, request, now, last_change);
    let listings = Listings::of(&snapshot.lists, mark, options.called);
    let is_unreadable = listings.has_failed && snapshot.probe.ocr != OcrState::Ready;
    let mut record = snapshot.text.clone();
    let missed = missed_text(snapshot, request, now, last_change, &listings);
    listings.add_to(&mut record);
    record.spans.extend(toasts.iter().cloned());
    record.unread.extend(missed);
    let reading = options.wants_text().then(|| SpanReading::of(snapshot, request, now)).flatten();
    reading.iter().for_each(|reading| reading.add_to(&mut record));
    let span_text = SpanText {
        record,
        mark,
        region: request.region,
        has_history: snapshot.has_text_history,
        sampling: query.sampling,
        lacks_frames: snapshot.horizon > Some(mark) || !snapshot.gaps.is_empty(),
    };
    let (text, text_gone) = span_text.answers(options, &analysis);
    let to_read = reading.as_ref().and_then(|reading| reading.next(text.as_ref(), text_gone.as_ref()));
    let has_read_passing = reading.is_some_and(|reading| reading.has_passing());
    let may_be_there =
        text_gone.is_some() && to_read.as_ref().is_some_and(|(job, _)| job.frame.id == snapshot.current.id);

    let progress = Progress {
        last_change,
        settled,
        is_final: (state.source.has_ended() || state.dialog.is_some()) && snapshot.probe.backlog.is_none(),
        is_met: !request.awaits_exit(state.identity.kind)
            && (is_unreadable || text.as_ref().is_none_or(has_come))
            && !may_be_there
            && !matches!(text_gone, Some(GoneAnswer::StillThere(_))),
        has_doubtful_text: pending.is_empty()
            && matches!(&text, Some(TextAnswer::Doubtful(found, _)) if found.shown > mark),
        denies_text: matches!(text, Some(TextAnswer::Absent(_)))
            || matches!(text_gone, Some(GoneAnswer::Gone(_) | GoneAnswer::NeverThere)),
        is_looping: !analysis.loops().is_empty(),
        is_silent: snapshot.probe.silence.is_some(),
    };
    Outcome {
        now,
        progress,
        pending,
        busy_sign,
        text,
        text_gone,
        to_read,
        has_read_passing,
        analysis,
        lines,
        unsampled,
        toasts,
        span_text,
    }
}

/// An agent that waits for such a line wants no more than that.
fn busy_sign(snapshot: &Snapshot, request: &VerifyRequest, lines: &[TextSpan], now: Moment) -> Option<String> {
    let awaited = request.options.wait_text.as_deref().map(|text| Pattern::new(text, request.options.matching));
    let is_sign = |span: &&TextSpan| {
        span.shown > request.mark.at
            && span.gone.is_none()
            && now - span.shown < LONGEST_BUSY
            && !span.line.scrolled_in
            && is_busy_sign(&span.line.text)
            && awaited.as_ref().is_none_or(|awaited| awaited.fit(&span.line.text).is_none())
    };
    let is_current = |span: &&TextSpan| {
        !snapshot.state.identity.kind.is_terminal()
            || now - span.shown < LONGEST_BUSY_IN_TERMINAL
                && lines.iter().all(|other| other.shown <= span.shown)
                && !request.options.wants_text()
    };
    lines.iter().filter(is_sign).find(is_current).map(|span| span.line.text.clone())
}

/// Whether there is no point in waiting on for `wait_text`. An old text that has left may yet come anew.
fn has_come(answer: &TextAnswer) -> bool {
    match answer {
        TextAnswer::Appeared(_) | TextAnswer::Undated(_) => true,
        TextAnswer::AlreadyPresent(matches) => matches.iter().any(|found| found.gone.is_none()),
        TextAnswer::Doubtful(..) | TextAnswer::Absent(_) | TextAnswer::Unavailable(_) => false,
    }
}

/// The times of the changes that the tiles do not show: a dialog, a window, an exit, a terminal's cursor, an edit.
fn unpainted_changes(snapshot: &Snapshot, request: &VerifyRequest, analysis: &Analysis) -> Vec<Moment> {
    let (mark, has_exited) = (request.mark.at, matches!(snapshot.state.source, Source::Exited(_)));
    let events = snapshot.events_since(mark).filter(|event| {
        matches!(event.kind, EventKind::Dialog | EventKind::Window) || has_exited && event.kind == EventKind::Exit
    });
    // A tick or a new value within a control looks like its hover to the tiles, but the target knows better.
    let has_reacted = analysis.control_reacted();
    // Text that is put in on the beat of a caret looks like the caret.
    let is_ambient = |rect: &Rect| analysis.ambient().iter().any(|region| rect.grown(16).encloses(*region));
    let edits = snapshot
        .changed_controls
        .iter()
        .filter(|(_, rect)| (has_reacted || is_ambient(rect)) && request.covers(Some(*rect)));
    let cursor = snapshot.state.cursor_moved.filter(|&at| at > mark);
    events.map(|event| event.at).chain(edits.map(|&(at, _)| at)).chain(cursor).collect()
}

/// Whether nothing can change until someone acts: a dialog is open, or the program has ended.
fn is_blocked(snapshot: &Snapshot) -> bool {
    snapshot.state.dialog.is_some() || matches!(snapshot.state.source, Source::Exited(_))
}

/// The stillness of a target that hangs, or of a page that waits for its server, is not its result.
fn pending_allows(snapshot: &Snapshot, pending: &[String]) -> bool {
    snapshot.probe.silence.is_none() && (pending.is_empty() || is_blocked(snapshot))
}

/// Whether something has changed, and then nothing for long enough.
fn is_still(
    snapshot: &Snapshot,
    request: &VerifyRequest,
    now: Moment,
    last_change: Option<Moment>,
    settle: Duration,
) -> bool {
    let last_response = snapshot.requests.last_end(request.mark.at);
    last_change.is_some_and(|last| {
        is_blocked(snapshot)
            || now - last >= settle
                && snapshot.probe.backlog.is_none_or(|oldest| snapshot.at - oldest < MAX_LAG)
                && last_response.is_none_or(|at| now - at >= AFTER_RESPONSE.min(settle))
    })
}

/// The times in which text anywhere on the screen may have been missed.
fn missed_text(
    snapshot: &Snapshot,
    request: &VerifyRequest,
    now: Moment,
    last_change: Option<Moment>,
    listings: &Listings,
) -> Vec<Unread> {
    let (mark, options) = (request.mark.at, &request.options);
    let whole_screen = |since: Moment, why: &str| Unread::new(None, since, why);
    let mut missed: Vec<Unread> = snapshot.probe.silence.iter().map(|why| whole_screen(mark, why)).collect();
    let may_show_toast = snapshot.state.unheard_change.is_some_and(|at| now - at < toasts::LONGEST);
    if may_show_toast && (last_change.is_some() || options.wait_text_gone.is_some()) {
        missed.push(whole_screen(snapshot.at, "A toast's text cannot be read."));
    }
    if snapshot.has_missed_text && last_change.is_some() || !snapshot.lists.is_complete_since(options.called) {
        // What a polled page drew just before its dialog opened cannot be asked for until that is closed.
        let lasts = snapshot.state.sampling_since(mark) != Sampling::Stream && is_blocked(snapshot);
        missed.push(Unread { until: (!lasts).then_some(now), ..whole_screen(now, NOT_RECORDED) });
    }
    if !snapshot.has_text_history && !listings.has_list {
        missed.push(whole_screen(mark, "No text was recorded in the span."));
    }
    missed
}
