//! The one loop round `verify/`: it asks the target, takes snapshots and sleeps. All decisions are made there.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{sleep, timeout};

use super::buffer::{Buffer, Geometry, no_frame};
use super::buffers::Buffers;
use super::clips::of_check;
use super::media::{Watched, snapshot_at_hand};
use super::printed::printed;
use super::recorded::Recorded;
use super::results::Viewing;
use super::saving::{self, Kind, TestCheck};
use super::view::NO_PICTURE;
use super::{baseline, ocr, text_lists};
use crate::model::text::{fold, quote};
use crate::model::{Element, Error, Interval, Moment, OcrState, Result, Search, Until, VerifyOptions, ms};
use crate::process::compute;
use crate::timeline::{Answer, Entry, Mark, MarkId, Origin, Probe, Snapshot, find_mark};
use crate::verify::{
    MAX_WAIT, Next, Outcome, RecordedSpan, TextAnswer, Verification, VerifyRequest, Wait, Warning, describe,
};

/// `since` names the mark.
pub async fn verify(
    buffers: &Buffers,
    name: Option<&str>,
    since: Option<&str>,
    options: VerifyOptions,
) -> Result<Verification> {
    let buffer = buffers.get(name)?;
    let info = buffer.info();
    if options.until == Some(Until::Exit) && !info.kind.is_terminal() {
        return Err(
            Error::new(format!("A {} target has no exit to wait for.", info.adapter)).next("Leave `until` out.")
        );
    }
    let began = Moment::now();
    let mut viewing = view_span(buffers, &buffer, mark_of(buffers, &buffer, since)?, options, true).await?;
    let (own, end) = (viewing.answer.mark.id, viewing.answer.now);
    let is_other = |mark: &&Mark| mark.id != own && mark.concerns(&buffer.name) && (began..end).contains(&mark.at);
    let other = buffers.marks.lock().newest_first().filter(is_other).min_by_key(|mark| mark.at).cloned();
    viewing.answer.warnings.extend(other.map(Warning::OtherAction));
    Ok(conclude(buffers, &buffer, viewing, Kind::Check).await)
}

/// The check of a step in a test. All the steps since an action judge its whole span, and none judges an earlier one.
pub async fn verify_step(
    buffers: &Buffers,
    buffer: &Arc<Buffer>,
    mark: Mark,
    options: VerifyOptions,
    check: TestCheck,
) -> Result<Verification> {
    let mut viewing = view_span(buffers, buffer, mark, options, true).await?;
    viewing.answer.entries.iter_mut().for_each(|entry| entry.seen = None);
    viewing.answer.warnings.retain(|warning| !matches!(warning, Warning::LateMark(_)));
    Ok(conclude(buffers, buffer, viewing, Kind::Step(check)).await)
}

/// Like a verify, but nothing is shown, so a later check does not count it as seen.
pub async fn look(buffers: &Buffers, buffer: &Arc<Buffer>, mark: Mark, options: VerifyOptions) -> Result<Viewing> {
    view_span(buffers, buffer, mark, VerifyOptions { max_images: 0, ..options }, false).await
}

/// The same, and OCR reads what has no text from elsewhere.
pub async fn look_with_captions(
    buffers: &Buffers,
    buffer: &Arc<Buffer>,
    mark: Mark,
    options: VerifyOptions,
) -> Result<Viewing> {
    view_span(buffers, buffer, mark, VerifyOptions { max_images: 0, ..options }, true).await
}

/// The mark that `since` names, or else the newest that concerns the buffer.
pub(super) fn mark_of(buffers: &Buffers, buffer: &Buffer, since: Option<&str>) -> Result<Mark> {
    let since = since.map(str::trim).filter(|since| !since.is_empty());
    let (started, now) = (buffer.start_mark().at, buffer.now());
    let named = buffer
        .recorded
        .as_ref()
        .map_or_else(|| named_mark(buffers, buffer, since), |recorded| recorded.mark(since, buffer.start_mark()));
    match (named, since.and_then(|since| Mark::at_time(since, started, now))) {
        (Err(_), Some(mark)) if mark.at > now => {
            Err(Error::new(format!("The recording ends before {}.", mark.id)).next("Pass an earlier time as `since`."))
        }
        (Err(_), Some(mark)) => Ok(mark),
        (named, _) => named,
    }
}

fn named_mark(buffers: &Buffers, buffer: &Buffer, since: Option<&str>) -> Result<Mark> {
    let (start, marks) = (buffer.start_mark(), buffers.marks.lock());
    let mut mark = match since {
        None => {
            marks.newest_first().find(|mark| mark.concerns(&buffer.name) && mark.done >= start.at).unwrap_or(&start)
        }
        Some(since) if since.eq_ignore_ascii_case("start") => &start,
        Some(since) => find_mark(marks.newest_first(), since).ok_or_else(|| {
            let known = marks.newest_first().take(8).map(|mark| format!(", {} ({})", mark.id, mark.label));
            Error::new(format!("There is no mark {}.", quote(since))).next(format!(
                "Leave `since` out, or pass a time such as 30s, or one of: start{}.",
                known.collect::<String>()
            ))
        })?,
    }
    .clone();
    // An action reported afterwards cannot have come before the agent first saw this buffer.
    if mark.origin == Origin::Outside && mark.done > start.done {
        mark.at = mark.at.max(start.done);
    }
    Ok(mark)
}

async fn view_span(
    buffers: &Buffers,
    buffer: &Arc<Buffer>,
    mark: Mark,
    options: VerifyOptions,
    with_captions: bool,
) -> Result<Viewing> {
    let region = options.region.map(|region| buffer.view()?.region_to_source(region)).transpose()?;
    let (request, own, store) = (VerifyRequest { options, mark, region }, buffer.clone(), buffers.store.clone());
    let is_timed = matches!(request.mark.id, MarkId::Time { .. });
    let asked_length = request.options.span;
    let (request, past) = match &buffer.recorded {
        Some(Recorded::File(file)) => {
            let (span, mut request) = (file.span(&request.mark, asked_length), request);
            request.options.span = Some(span.length());
            (request, Some(file_snapshot(buffer, file.clone(), span).await?))
        }
        recorded if request.options.span.is_some() || is_timed && recorded.is_some() => {
            let snapshot = past_snapshot(buffer, &request).await?;
            (request, Some(snapshot))
        }
        Some(Recorded::Kept(recorded)) => {
            let RecordedSpan { request, mut snapshot, .. } = recorded.span(request);
            snapshot.last_sent = buffer.last_sent.lock().and_then(|id| buffer.timeline().frames.by_id(id));
            (request, Some(snapshot))
        }
        None => (request, None),
    };
    let is_replay = past.is_some();
    let evaluated = match past {
        Some(mut snapshot) => {
            snapshot.probe.ocr = crate::ocr::state();
            ocr::evaluated(snapshot, &request).await
        }
        None => wait(buffer, &request).await?,
    };
    let (snapshot, outcome) = ocr::complete(buffer, &request, evaluated, with_captions).await;
    let mut viewing = compute(move || {
        describe(&snapshot, &request, &outcome)
            .map(|answer| Viewing::new(Verification { is_replay, ..answer }, request, snapshot))
    })
    .await?;
    if let VerifyOptions { baseline: Some(name), updates_baseline, .. } = &viewing.request.options {
        viewing.answer.baseline =
            Some(baseline::check(buffers, buffer, &viewing.answer, name, *updates_baseline).await?);
    }
    viewing.rules = buffer.rules();
    viewing.output = match &buffer.recorded {
        Some(Recorded::Kept(kept)) => kept.output_of(&viewing.answer),
        _ => buffer.output(),
    };
    buffer.file().inspect(|file| file.finish(&mut viewing.answer, asked_length));
    // What a command has printed is known only as it is now.
    viewing.output.take_if(|_| viewing.answer.has_fixed_end && !viewing.answer.buffer.source.has_ended());
    if let Some(output) = viewing.output.take() {
        (viewing.answer.printed, viewing.output) =
            compute(move || (Some(printed(&own, &output, &store)), Some(output))).await;
    }
    Ok(viewing)
}

/// The buffer's timeline has a file's last scene, and all of a short file. Any other span is decoded again.
pub(super) async fn file_snapshot(buffer: &Buffer, file: Arc<Watched>, span: Interval) -> Result<Snapshot> {
    let at_hand = snapshot_at_hand(&buffer.timeline(), span);
    let mut snapshot = match at_hand {
        Some(snapshot) => snapshot,
        None => compute(move || file.snapshot(span)).await?,
    };
    let timeline = buffer.timeline();
    snapshot.readings = timeline.readings().into_iter().filter(|reading| span.contains(reading.at)).collect();
    snapshot.answers = timeline.answers.clone();
    Ok(snapshot)
}

/// A span with a fixed end waits for that, and for nothing else.
async fn past_snapshot(buffer: &Buffer, VerifyRequest { mark, options, .. }: &VerifyRequest) -> Result<Snapshot> {
    let end = mark.at + options.span.unwrap_or(Duration::MAX);
    let mut probe = Probe::default();
    if buffer.recorded.is_none() {
        if end > options.called + MAX_WAIT {
            return Err(
                Error::new("The span ends too long from now.").next("Pass a smaller `span_ms`, or call again later.")
            );
        }
        sleep(end - Moment::now()).await;
        probe.silence = timeout(ms(2500), catch_up(buffer)).await.unwrap_or_else(|_| Some(NO_PICTURE.into()));
    }
    let now = buffer.now();
    let snapshot = buffer.timeline().snapshot(mark.at, now, Probe::default());
    let mut snapshot = snapshot.and_then(|snapshot| snapshot.until(end)).ok_or_else(|| {
        Error::new("The frames of that span are no longer kept.")
            .next("Ask sooner, or start with a larger `retention_ms`.")
    })?;
    snapshot.probe = probe;
    Ok(snapshot)
}

async fn wait(buffer: &Buffer, request: &VerifyRequest) -> Result<(Snapshot, Outcome)> {
    let mut wait = Wait::new(request, buffer.info().kind, buffer.has_text_history(), Moment::now());
    let (mark, mut silence, last_sent) = (request.mark.at, None, *buffer.last_sent.lock());
    // OCR reads beside the wait, so that it holds up no text that another source brings.
    let (mut ocr_state, mut reading) = (crate::ocr::state(), FuturesUnordered::new());
    loop {
        if wait.begin_round(Moment::now()) {
            let answer = timeout(wait.cutoff - Moment::now(), catch_up(buffer)).await;
            silence = answer.unwrap_or_else(|_| Some(NO_PICTURE.into()));
        }
        if let Some(deadline) = wait.list_deadline(Moment::now()) {
            let announces_toasts = buffer.timeline().state.announces_toasts;
            if !wait.listens_for_toast(announces_toasts, &buffer.events_since(mark), Moment::now()) {
                text_lists::list(buffer, deadline - Moment::now()).await;
                wait.note_list(Moment::now());
            }
        }
        let (mut changes, backlog) = (buffer.ingest.changes(), buffer.ingest.backlog());
        let snapshot = {
            let timeline = buffer.timeline();
            timeline.snapshot(
                mark,
                Moment::now(),
                Probe { backlog, silence: silence.clone(), hidden_match: None, last_sent, ocr: ocr_state.clone() },
            )
        };
        let (mut snapshot, mut outcome) = ocr::evaluated(snapshot.ok_or_else(no_frame)?, request).await;
        let now = Moment::now();
        let next = wait.next(&outcome.progress, now);
        tracing::debug!(buffer = buffer.name, mark = %request.mark.id, progress = ?outcome.progress, ?next, "evaluated");
        match next {
            Next::Done => {
                if outcome.to_read.is_some()
                    && let Some(Ok(readings)) = reading.next().await
                {
                    snapshot.readings.extend(readings);
                    (snapshot, outcome) = ocr::evaluated(snapshot, request).await;
                }
                if let (Some(wanted), Some(TextAnswer::Absent(None))) = (&request.options.wait_text, &outcome.text) {
                    snapshot.probe.hidden_match = hidden_match(buffer, wanted).await;
                }
                return Ok((snapshot, outcome));
            }
            Next::Confirm => {}
            Next::WaitUntil(next) => {
                if let Some((job, true)) = outcome.to_read.filter(|_| reading.is_empty()) {
                    reading.push(ocr::read(buffer, job, now + wait.time_left(now)));
                }
                let pause = async {
                    // Evaluating takes at most a quarter of the time, however fast frames come.
                    sleep(((now - snapshot.at) * 3).clamp(ms(10), ms(250)).min(wait.time_left(now))).await;
                    let _ = timeout(next - Moment::now(), changes.changed()).await;
                };
                tokio::select! {
                    Some(read) = reading.next() => read.err().into_iter().for_each(|error| ocr_state = OcrState::Unusable(error.in_a_line())),
                    () = pause => {}
                }
            }
        }
    }
}

/// Returns once the newest frame is on the timeline, or else why the target does not answer.
async fn catch_up(buffer: &Buffer) -> Option<String> {
    let (answered, is_fresh) = (buffer.ping().await, buffer.ingest.refresh().await);
    answered.err().map(|error| error.cause().to_owned()).or_else(|| (!is_fresh).then(|| NO_PICTURE.into()))
}

/// An element that has the text, but is covered or out of view.
async fn hidden_match(buffer: &Buffer, wanted: &str) -> Option<Element> {
    const LIMIT: Duration = ms(500);
    let elements = timeout(LIMIT, buffer.elements(&Search::Text(wanted.to_owned()))).await.ok()?.ok()?;
    elements
        .into_iter()
        .find(|element| fold(&element.text).contains(&fold(wanted)) && (element.covered || !element.on_screen))
}

/// Saves a check, and remembers what was shown.
async fn conclude(buffers: &Buffers, buffer: &Buffer, mut viewing: Viewing, kind: Kind) -> Verification {
    let is_agents = matches!(kind, Kind::Check);
    if viewing.answer.expected.is_some() {
        let store = buffers.store.clone();
        viewing = compute(move || {
            viewing.answer.check = Some(saving::save(&store, &viewing, kind).map(|check| (check.id, check.folder)));
            viewing
        })
        .await;
    }
    let Viewing { answer, request: VerifyRequest { options, mark, region }, snapshot, .. } = viewing;
    if let Some(check) = answer.check_id().filter(|_| is_agents) {
        of_check(&snapshot, &answer, &buffer.actions()).into_iter().for_each(|clip| buffers.clips.add(check, clip));
    }
    let is_present = buffer.recorded.is_none() && (options.span.is_none() || answer.now >= options.called);
    if answer.entries.last().is_some_and(|current| current.picture.is_some()) {
        *buffer.last_sent.lock() = (is_present || buffer.recorded.is_some()).then_some(snapshot.current.id);
    }
    if !answer.pictures.is_empty() {
        *buffer.shown.lock() = Some(Geometry { size: snapshot.current.size, window: snapshot.state.recorded_window });
    }
    let span = Interval::new(options.recency.map_or(mark.at, |recency| mark.at.max(answer.now - recency)), answer.now);
    let (at, probe, check) = (snapshot.at, snapshot.probe, answer.check_id());
    if let Some(check) = check.filter(|_| is_present && is_agents) {
        let request = VerifyRequest { options: options.clone(), mark: mark.clone(), region };
        buffers.late_results.watch(&buffer.name, check, request, answer.now);
    }
    // A replay has no baselines to compare with.
    let options = VerifyOptions { baseline: None, updates_baseline: false, ..options };
    buffer.ingest.add(Entry::Answer(Box::new(Answer { mark, options, at, probe, span, region, check })));
    answer
}
