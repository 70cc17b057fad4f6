//! Hands checks and stopped buffers to the store.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Live, Role, Verification};
use crate::buffer::{Mark, Reel};
use crate::evidence::{Check, CheckEvent, CheckState, Kept, KeptEvent, KeptMark, Store};
use crate::model::{Frame, FrameId, Interval, Moment, Result, Sampling};
use crate::render::{self, Encoded, View};

/// Saves the whole frame of each of a check's states.
pub fn check(store: &Store, answer: &Verification, expected: &str, reel: &Reel) -> Result<(String, PathBuf)> {
    let mut files: BTreeMap<FrameId, (String, Encoded)> = BTreeMap::new();
    let mut states = Vec::new();
    for entry in answer.entries.iter().filter(|entry| entry.role != Role::Before) {
        let frame = entry.frame.and_then(|id| reel.by_id(id));
        if let Some(frame) = frame.filter(|frame| !files.contains_key(&frame.id)) {
            let file = render::file_of(&frame.picture)?;
            files.insert(frame.id, (format!("{}.{}", frame.id, file.extension()), file));
        }
        states.push(CheckState {
            file: frame.map(|frame| files[&frame.id].0.clone()),
            start_ms: entry.during.start.millis_after(answer.mark.at),
            duration_ms: entry.during.length().as_millis() as u64,
            region: frame.map_or(entry.region, |frame| View::of(frame.size).rect_to_source(entry.region)).to_array(),
            current: entry.role == Role::Current,
            text: entry.text.clone(),
        });
    }
    let events = answer.events.iter().map(|event| CheckEvent {
        kind: event.kind,
        at_ms: event.at.millis_after(answer.mark.at),
        text: event.text.clone(),
    });
    let check = Check {
        expected: expected.to_owned(),
        timestamp: answer.now.to_wall(),
        buffer: answer.buffer.name.clone(),
        target: answer.buffer.target.clone(),
        mark: answer.mark.id.to_string(),
        action: answer.mark.label.clone(),
        changed: answer.last_change.is_some(),
        settled: answer.settled,
        warnings: answer.warnings(),
        states,
        events: events.collect(),
    };
    store.save_check(&check, files.values().map(|(name, file)| (name.as_str(), &*file.bytes)))
}

/// Saves all of a buffer's frames, or else those of its checks. `None` if that leaves nothing to save.
pub fn keep(store: &Store, live: &Live, marks: &[Mark], all: bool) -> Option<Result<(PathBuf, usize)>> {
    let checked =
        live.answered.lock().iter().filter(|answered| answered.check.is_some()).map(|answered| answered.span).collect();
    let spans: Vec<Interval> = if all { vec![Interval::new(live.started, Moment::now())] } else { checked };
    let (reel, events, sampling) = {
        let tape = live.recording.tape();
        (tape.frames.reel(live.started), tape.events_since(live.started), tape.sampling)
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
        started_at: live.started.to_wall(),
        capture_interval_ms: if let Sampling::Every(interval) = sampling { interval.as_millis() as u64 } else { 0 },
        marks: marks
            .map(|mark| KeptMark { id: mark.id.to_string(), label: mark.label.clone(), timestamp: mark.at.to_wall() })
            .collect(),
        events: events
            .into_iter()
            .map(|event| KeptEvent { kind: event.kind, timestamp: event.at.to_wall(), text: event.text })
            .collect(),
    };
    let files = frames
        .values()
        .map(|frame| render::file_of(&frame.picture).map(|file| (frame.at.to_wall(), file.extension(), file.bytes)));
    Some(store.keep(&kept, files).map(|folder| (folder, frames.len())))
}
