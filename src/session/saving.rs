//! Hands checks, captures and stopped buffers to the store.

use std::collections::{BTreeMap, btree_map};
use std::path::PathBuf;

use super::verify::Viewing;
use super::{Buffer, Entry, Role, Seen, Verification};
use crate::model::text::shorten;
use crate::model::{EventKind, Frame, FrameId, Interval, Moment, Result, Sampling, Source, without_password};
use crate::render::{self, Encoded, View};
use crate::store::{self, Id, Kept, KeptEvent, KeptMark, Record, RecordEvent, RecordState, Store, Stored, TextWait};
use crate::timeline::Mark;
use crate::verify::{GoneAnswer, TextAnswer};

const MAX_EVENTS: usize = 100;
const MAX_LINES: usize = 20;

/// What the check of a step in a test is stored with.
pub struct TestCheck {
    /// The file and the test's name.
    pub test: String,
    /// No model has seen it, and `batch_verify` is to show it.
    pub is_deferred: bool,
}

pub enum Kind {
    Check,
    Step(TestCheck),
    /// A check of where a sequence stopped, with why it did.
    Stop(String),
    /// With `cut`, the next event came at that time, and what followed is no part of this one.
    Capture {
        event: String,
        html: Option<String>,
        cut: Option<Moment>,
    },
}

/// Saves the whole frame of each state, and the page's HTML or the terminal's text.
pub fn record(store: &Store, live: &Buffer, viewing: &Viewing, kind: Kind) -> Result<Stored> {
    let Viewing { answer, reel, .. } = viewing;
    let stop = if let Kind::Stop(why) = &kind { Some(why.clone()) } else { None };
    let (test, deferred) = match &kind {
        Kind::Step(test_check) => (Some(test_check.test.clone()), test_check.is_deferred),
        _ => (None, false),
    };
    let (event, html, cut) = match kind {
        Kind::Check | Kind::Step(_) | Kind::Stop(_) => (None, None, None),
        Kind::Capture { event, html, cut } => {
            (Some(event), html, cut.filter(|&at| at < answer.now && reel.at(at).is_some()))
        }
    };
    let (mark, end) = (answer.mark.at, cut.unwrap_or(answer.now));
    let is_kept = |entry: &&Entry| match entry.role {
        Role::Before => false,
        Role::Current => true,
        Role::Passing(_) | Role::Recent => entry.during.end <= end && !entry.is_repeat,
    };
    let mut files: BTreeMap<FrameId, (String, String, Encoded)> = BTreeMap::new();
    let (mut states, mut screen) = (Vec::new(), None);
    for entry in answer.entries.iter().filter(is_kept) {
        let (is_current, mut state) = (entry.role == Role::Current, state_of(entry, mark));
        let frame = if is_current { reel.at(end) } else { entry.frame.and_then(|id| reel.by_id(id)) };
        if let Some(frame) = frame {
            let (name, digest, _) = match files.entry(frame.id) {
                btree_map::Entry::Occupied(known) => known.into_mut(),
                btree_map::Entry::Vacant(place) => {
                    let file = render::file_of(&frame.picture)?;
                    place.insert((format!("{}.{}", frame.id, file.extension()), store::digest(&file.bytes, 0), file))
                }
            };
            (state.file, state.digest) = (Some(name.clone()), digest.clone());
            let area = if is_current { frame.size.bounds() } else { View::of(frame.size).rect_to_source(entry.region) };
            (state.region, screen) = (area.to_array(), frame.picture.text());
            if is_current && cut.is_some() {
                let shown = frame.at.max(mark);
                (state.start_ms, state.duration_ms) = (shown.millis_after(mark), (end - shown).as_millis() as u64);
                state.text.clear();
            }
        }
        states.push(state);
    }
    let output = live.session.output().filter(|_| cut.is_none()).map(|output| output.text);
    let text = output.or(screen);
    let page = live.recording.timeline().pages.since(Moment::default()).rfind(|page| page.since <= end).cloned();
    let events = answer.events.iter().filter(|event| event.at <= end && event.kind != EventKind::Exit).take(MAX_EVENTS);
    // What came before a capture's event is the business of the capture before it.
    let warnings = answer.warnings().into_iter().filter(|&warning| event.is_none() || warning != "late_mark");
    let warnings = warnings.chain(cut.map(|_| "cut_short")).map(str::to_owned).collect();
    let record = Record {
        expected: answer.expected.clone().filter(|_| event.is_none()),
        event,
        timestamp: end.to_wall().into(),
        test,
        deferred,
        added: None,
        source: None,
        buffer: answer.buffer.name.clone(),
        target: answer.buffer.target.clone(),
        url: page.as_ref().map(|page| without_password(&page.url)),
        title: page.map(|page| page.title).filter(|title| !title.is_empty()),
        mark: answer.mark.id.to_string(),
        action: answer.mark.label.clone(),
        changed: viewing.expects_change.then_some(answer.last_change.is_some()),
        settled: Some(answer.settled && answer.last_change <= Some(end)).filter(|_| answer.last_change.is_some()),
        warnings,
        waits: waits(answer),
        dialog: answer.buffer.dialog.clone().filter(|_| cut.is_none()),
        ended: match &answer.buffer.source {
            Source::Exited(exit) if cut.is_none() => Some(format!("The program ended with {exit}.")),
            Source::Lost(why) if cut.is_none() => Some(format!("The source was lost: {why}.")),
            _ => None,
        }
        .filter(|_| stop.is_none())
        .or(stop),
        has_dom: html.is_some(),
        has_text: text.is_some(),
        states,
        events: events
            .map(|event| RecordEvent { kind: event.kind, at_ms: event.at.millis_after(mark), text: event.text.clone() })
            .collect(),
    };
    let texts = [(store::DOM_FILE, &html), (store::TEXT_FILE, &text)];
    let texts = texts.into_iter().filter_map(|(name, text)| Some((name, text.as_ref()?.as_bytes())));
    store.save(record, files.values().map(|(name, _, file)| (name.as_str(), &*file.bytes)).chain(texts))
}

fn state_of(entry: &Entry, mark: Moment) -> RecordState {
    RecordState {
        file: None,
        digest: String::new(),
        start_ms: entry.during.start.millis_after(mark),
        duration_ms: entry.during.length().as_millis() as u64,
        region: entry.region.to_array(),
        current: entry.role == Role::Current,
        text: entry.text.iter().take(MAX_LINES).map(|line| shorten(line, 300)).collect(),
        seen_in: if let Some(Seen::Check(id)) = &entry.seen { Some(id.to_string()) } else { None },
        began_earlier: entry.began_earlier,
    }
}

fn waits(answer: &Verification) -> Vec<TextWait> {
    let wait = |text: &String, status: &str, line: Option<&String>| TextWait {
        text: text.clone(),
        status: status.into(),
        line: line.map(|line| shorten(line, 300)),
    };
    let coming = answer.text.iter().map(|(text, found)| match found {
        TextAnswer::Appeared(all) | TextAnswer::AlreadyPresent(all) => {
            wait(text, found.status(), all.first().map(|one| &one.line))
        }
        TextAnswer::Undated(one) | TextAnswer::Doubtful(one, _) => wait(text, found.status(), Some(&one.line)),
        _ => wait(text, found.status(), None),
    });
    let going = answer.text_gone.iter().map(|(text, found)| match found {
        GoneAnswer::Gone(one) | GoneAnswer::StillThere(one) => wait(text, found.status(), Some(&one.line)),
        _ => wait(text, found.status(), None),
    });
    coming.chain(going).collect()
}

/// Saves all of a buffer's frames, or else those of its checks that have not passed. `None` if there are none.
pub fn keep(store: &Store, live: &Buffer, marks: &[Mark], all: bool) -> Option<Result<(PathBuf, usize)>> {
    let is_closed = |id: Id| store.load(id).is_ok_and(|check| check.is_closed());
    let answered = live.answered.lock().clone();
    let open = answered.iter().filter(|answered| answered.check.is_some_and(|id| !is_closed(id)));
    let spans: Vec<Interval> = if all {
        vec![Interval::new(live.started, Moment::now())]
    } else {
        open.map(|answered| answered.span).collect()
    };
    let (reel, events, sampling) = {
        let timeline = live.recording.timeline();
        (timeline.frames.reel(live.started), timeline.events_since(live.started), timeline.sampling)
    };
    let frames: BTreeMap<FrameId, &Frame> =
        spans.iter().flat_map(|&span| reel.within(span)).map(|frame| (frame.id, frame)).collect();
    if frames.is_empty() {
        return None;
    }
    let marks = marks.iter().rev().filter(|mark| mark.done >= live.started);
    let kept = Kept {
        test_id: live.name.clone(),
        device: live.target.to_string(),
        started_at: live.started.to_wall().into(),
        capture_interval_ms: if let Sampling::Every(interval) = sampling { interval.as_millis() as u64 } else { 0 },
        marks: marks
            .map(|mark| KeptMark {
                id: mark.id.to_string(),
                label: mark.label.clone(),
                timestamp: mark.at.to_wall().into(),
            })
            .collect(),
        events: events
            .into_iter()
            .map(|event| KeptEvent { kind: event.kind, timestamp: event.at.to_wall().into(), text: event.text })
            .collect(),
    };
    let files = frames.values().map(|frame| {
        render::file_of(&frame.picture).map(|file| (frame.at.to_wall().into(), file.extension(), file.bytes))
    });
    Some(store.keep(&kept, files).map(|folder| (folder, frames.len())))
}
