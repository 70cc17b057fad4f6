//! The parts of an answer, as a record in the store has them. Their times count from `mark`.

use crate::model::text::shorten;
use crate::model::{Event, Moment};
use crate::store::{RecordEvent, RecordFinding, RecordState};
use crate::timeline::FrameRange;
use crate::verify::{Entry, Finding, Role, Seen};

const MAX_LINES: usize = 20;

pub fn state_of(entry: &Entry, mark: Moment) -> RecordState {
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

pub fn finding_of(
    Finding { kind, during, text, cause, frame, .. }: &Finding,
    mark: Moment,
    frames: &FrameRange,
) -> RecordFinding {
    let (at_ms, duration_ms) = (during.start.millis_after(mark), during.length().as_millis() as u64);
    let shown_ms = frame.and_then(|id| frames.by_id(id)).map(|frame| frame.at.max(during.start).millis_after(mark));
    RecordFinding {
        kind: *kind,
        at_ms,
        duration_ms,
        shown_ms,
        frame: frame.map(|id| id.to_string()),
        text: text.clone(),
        cause: cause.clone(),
    }
}

pub fn event_of(event: &Event, mark: Moment) -> RecordEvent {
    RecordEvent { kind: event.kind, at_ms: event.at.millis_after(mark), text: event.text.clone() }
}
