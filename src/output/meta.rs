//! Results as data, for `_meta.afterimage`. These names are part of the public contract.

use serde_json::{Value, json};

use super::clock::Clock;
use crate::model::text::{clean, shorten};
use crate::model::{Event, Moment, Rect, Size, Source};
use crate::timeline::BufferInfo;
use crate::verify::{Finding, GoneAnswer, Role, Seen, Verification};

/// With the caps on their lengths, these keep the data to a few tens of kilobytes.
const MAX_EVENTS: usize = 40;
const MAX_WINDOWS: usize = 20;

fn brief(text: &str) -> String {
    shorten(&clean(text), 200)
}

/// The fields of a buffer, and those of `more`.
pub fn buffer(buffer: &BufferInfo, more: Value) -> Value {
    let pair = |size: Size| [size.width, size.height];
    let exit = if let Source::Exited(exit) = &buffer.source { Some(exit) } else { None };
    let data = json!({
        "buffer": buffer.name,
        "adapter": buffer.adapter,
        "size": buffer.view.map(|view| pair(view.size)),
        "source_size": buffer.view.map(|view| pair(view.source)),
        "windows": buffer.windows.iter().take(MAX_WINDOWS).map(|title| brief(title)).collect::<Vec<_>>(),
        "source": buffer.source.name(),
        "exit_code": exit.and_then(|exit| exit.code),
        "signal": exit.and_then(|exit| exit.signal.as_ref()),
        "run_ms": exit.map(|exit| exit.duration.as_millis() as u64),
    });
    joined(data, more)
}

pub fn joined(mut data: Value, more: Value) -> Value {
    if let (Value::Object(data), Value::Object(more)) = (&mut data, more) {
        data.extend(more);
    }
    data
}

pub fn events(events: &[Event], mark: Moment) -> Value {
    let one =
        |event: &Event| json!({ "kind": event.kind, "at_ms": event.at.millis_after(mark), "text": brief(&event.text) });
    events.iter().take(MAX_EVENTS).map(one).collect()
}

pub fn finding(finding: &Finding, mark: Moment) -> Value {
    json!({
        "kind": finding.kind,
        "at_ms": finding.during.start.millis_after(mark),
        "duration_ms": finding.during.length().as_millis() as u64,
        "region": finding.region.map(Rect::to_array),
        "frame": finding.frame.map(|frame| frame.to_string()),
        "text": finding.text,
        "cause": finding.cause,
    })
}

pub fn verification(answer: &Verification) -> Value {
    let mark = Clock::of(answer).zero();
    let states = answer.entries.iter().filter(|entry| entry.role != Role::Before).map(|entry| {
        json!({
            "frame": entry.frame.map(|frame| frame.to_string()),
            "start_ms": entry.during.start.millis_after(mark),
            "duration_ms": entry.during.length().as_millis() as u64,
            "region": entry.region.to_array(),
            "current": entry.role == Role::Current,
            "text": (!entry.text.is_empty()).then(|| brief(&entry.text.join(" "))),
            "ocr": entry.is_by_ocr,
            "seen_in": if let Some(Seen::Check(id)) = &entry.seen { Some(id) } else { None },
            "image": entry.picture.map(|index| index + 1),
            "crop": entry.cell,
        })
    });
    let text_status = answer.text.as_ref().map(|(_, found)| found.status());
    let text_gone = answer.text_gone.as_ref().and_then(|(_, found)| match found {
        GoneAnswer::Gone(_) | GoneAnswer::NeverThere => Some(true),
        GoneAnswer::StillThere(_) => Some(false),
        GoneAnswer::Unavailable(_) => None,
    });
    let data = json!({
        "check": answer.check_id(),
        "mark": answer.mark.id.to_string(),
        "action": brief(&answer.mark.label),
        "changed": answer.last_change.is_some(),
        "settled": answer.settled,
        "findings": answer.findings.iter().map(|one| finding(one, mark)).collect::<Vec<_>>(),
        "baseline": answer.baseline.as_ref().map(|baseline| json!({
            "status": baseline.status.name(),
            "regions": baseline.difference.regions.iter().take(MAX_EVENTS).map(|region| region.to_array()).collect::<Vec<_>>(),
            "masks": baseline.masks.iter().take(MAX_EVENTS).map(|mask| mask.to_array()).collect::<Vec<_>>(),
            "path": baseline.path.to_string_lossy(),
        })),
        "response_ms": answer.response.map(|time| time.as_millis() as u64),
        "looping": answer.loops.iter().map(|one| one.place.to_array()).collect::<Vec<_>>(),
        "timed_out": answer.timed_out,
        "text_status": text_status,
        "text_gone": text_gone,
        "gone_status": answer.text_gone.as_ref().map(|(_, found)| found.status()),
        "ocr": answer.relies_on_ocr,
        "warnings": answer.warning_codes(),
        "states": states.collect::<Vec<_>>(),
        "events": events(&answer.events, mark),
    });
    let of_file = answer.is_of_file.then(|| {
        json!({
            "from_ms": answer.mark.at.millis_after(Moment::default()),
            "to_ms": answer.now.millis_after(Moment::default()),
            "next": answer.rest.as_ref().map(|(since, _)| since),
        })
    });
    buffer(&answer.buffer, joined(data, of_file.unwrap_or_default()))
}
