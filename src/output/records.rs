//! What a stored check or capture says, in the words that batches, the page and the XML share.

use std::time::Duration;

use super::{lines, seconds};
use crate::model::text::{count, quote, quote_up_to};
use crate::store::review::Tally;
use crate::store::{Record, RecordEvent, RecordState, Timestamp};

/// "+0.45 s" from the mark.
pub fn offset(millis: i64) -> String {
    format!("{}{}", if millis < 0 { '-' } else { '+' }, seconds(Duration::from_millis(millis.unsigned_abs())))
}

pub fn date(time: Timestamp) -> Option<chrono::DateTime<chrono::Utc>> {
    chrono::DateTime::from_timestamp_millis(time.millis.try_into().ok()?)
}

/// "2030-12-31 13:45:00 UTC".
pub fn when(time: Timestamp) -> String {
    date(time).map(|date| date.format("%Y-%m-%d %H:%M:%S UTC").to_string()).unwrap_or_default()
}

/// "2 passed, 1 failed, 0 pending, of 3".
pub fn tally(tally: Tally) -> String {
    let unsure = if tally.unsure > 0 { format!("{} unsure, ", tally.unsure) } else { String::new() };
    format!("{} passed, {} failed, {unsure}{} pending, of {}", tally.passed, tally.failed, tally.pending, tally.total)
}

/// A choice of ids must not pass for the whole.
pub fn unpicked(left_out: Tally) -> Option<String> {
    (left_out.total > 0).then(|| format!("This is a selection. Left out: {}.", tally(left_out)))
}

pub fn span(state: &RecordState) -> String {
    format!("{} for {}", offset(state.start_ms), seconds(Duration::from_millis(state.duration_ms)))
}

/// Why a state may be no result of the action.
pub fn doubt(state: &RecordState) -> Option<String> {
    let seen = state.seen_in.as_ref().map(|id| format!("already shown in check {id}"));
    seen.or_else(|| state.began_earlier.then(|| "was already coming in before the action".into()))
}

pub fn event(event: &RecordEvent) -> String {
    format!("{} {}: {}", offset(event.at_ms), lines::kind(event.kind), quote_up_to(&event.text, 300))
}

pub fn findings(record: &Record) -> Vec<String> {
    record
        .findings
        .iter()
        .map(|one| lines::finding_line(one.kind, &offset(one.at_ms), &one.text, one.cause.as_deref()))
        .collect()
}

/// What a judge must know beside the images, a sentence each.
pub fn notes(record: &Record) -> Vec<String> {
    let waits = record.waits.iter().map(|wait| {
        let fate = match wait.status.as_str() {
            "appeared" => "appeared",
            "already_present" => "was already there, and did not appear anew",
            "absent" => "did not appear",
            "gone" => "went",
            "never_there" => "was not there at any time",
            "still_there" => "did not go",
            _ => "could be neither confirmed nor ruled out",
        };
        let line = wait.line.as_ref().map(|line| format!(", in the line {}", quote(line))).unwrap_or_default();
        format!("Text {} {fate}{line}.", quote(&wait.text))
    });
    let warnings = record.warnings.iter().filter_map(|warning| match warning.as_str() {
        "gap" => Some("Capture had gaps or was sampled, so a brief state could be missed."),
        "evicted" => Some("The span's start had left the buffer."),
        "blank" => Some("The frame is blank."),
        "late_mark" => Some("Something happened shortly before the action, and is not shown."),
        "other_action" => Some("Another action came meanwhile, and some states may be its result."),
        "states_left_out" => Some("The file has more states than these. start_buffer opens all of it."),
        "cut_short" => Some("The next event came soon after; this is the screen just before that."),
        _ => None,
    });
    let stillness = [(record.changed, "Nothing changed on screen."), (record.settled, "The screen had not settled.")];
    let stillness = stillness.into_iter().filter(|(flag, _)| *flag == Some(false)).map(|(_, words)| words);
    let dialog =
        record.dialog.iter().map(|dialog| format!("A dialog was open, which images do not show: {}.", quote(dialog)));
    let baseline = record.baseline.iter().map(|baseline| match baseline.status.as_str() {
        "same" => format!("The screen is the same as its baseline {}.", quote(&baseline.name)),
        "different" => format!(
            "The screen differs from its baseline {} in {}.",
            quote(&baseline.name),
            count(baseline.regions.len(), "region")
        ),
        _ => format!("The baseline {} is new, so nothing was compared.", quote(&baseline.name)),
    });
    findings(record)
        .into_iter()
        .chain(baseline)
        .chain(record.network.clone())
        .chain(waits)
        .chain(stillness.chain(warnings).map(str::to_owned))
        .chain(dialog)
        .chain(record.ended.clone())
        .collect()
}
