//! The lines that several replies share: states, events, caveats and the state of the source.

use super::clock::Clock;
use super::seconds;
use crate::analysis::Kind;
use crate::model::text::{count, quote, quote_block, quote_up_to};
use crate::model::{Event, EventKind, FindingKind, Source};
use crate::render::ReplyImage;
use crate::timeline::BufferInfo;
use crate::verify::{Entry, Finding, Printed, Role, Seen, Warning};

const MAX_EVENTS: usize = 10;
const MAX_GAPS: usize = 3;

/// The first few of `texts`, quoted, and a count of the rest.
pub fn some_of(texts: &[String], most: usize) -> String {
    let quoted = texts.iter().take(most).map(|text| quote_up_to(text, 120));
    let rest = (texts.len() > most).then(|| format!("and {} more", texts.len() - most));
    quoted.chain(rest).collect::<Vec<_>>().join(" ")
}

/// `with_new_text` is false where all of the current screen's text follows anyway.
pub fn entry(entry: &Entry, clock: Clock, with_new_text: bool) -> String {
    let start = clock.time(entry.during.start);
    let span = format!("{start} for {}", seconds(entry.during.length()));
    let mut parts = vec![entry.frame.map_or_else(|| "evicted".to_owned(), |frame| frame.to_string())];
    parts.extend(match entry.role {
        Role::Before => ["at the mark".to_owned(), "screen before".into()],
        Role::Passing(_) => [span, format!("at {}", entry.region)],
        Role::Recent => [span, "whole screen".into()],
        Role::Current => [format!("{start} until now"), "current screen".into()],
    });
    match entry.role {
        _ if entry.color.is_some() => parts.extend(entry.color.map(|color| format!("all {}", color_name(color)))),
        Role::Passing(Kind::Moving) => parts.push("moving".into()),
        Role::Passing(Kind::Series(values)) => parts.push(format!("changing, {values} values")),
        Role::Passing(Kind::Emptied) => parts.push("content missing".into()),
        _ => {}
    }
    let most = if matches!(entry.role, Role::Passing(Kind::Series(_))) { 4 } else { 3 };
    if !entry.text.is_empty() && (with_new_text || entry.role != Role::Current) {
        parts.push(format!("{}{}", if entry.role == Role::Current { "new: " } else { "" }, some_of(&entry.text, most)));
        parts.extend(entry.is_by_ocr.then(|| "(by OCR)".into()));
    }
    if with_new_text && !entry.text_gone.is_empty() {
        parts.push(format!("gone: {}", some_of(&entry.text_gone, 2)));
    }
    parts.extend(entry.began_earlier.then(|| "(was already coming in before the mark)".into()));
    parts.extend(entry.is_repeat.then(|| "(same as above)".into()));
    parts.extend(entry.seen.as_ref().map(|seen| match seen {
        Seen::Check(id) => format!("(already shown in check {id})"),
        Seen::Verify => "(already shown by an earlier verify)".into(),
    }));
    let cell = entry.cell.map(|cell| format!(", crop {cell}")).unwrap_or_default();
    parts.extend(entry.picture.map(|index| format!("image {}{cell}", index + 1)));
    parts.join("  ")
}

/// What, when, where, in which frame, and why.
pub fn finding(finding: &Finding, clock: Clock) -> String {
    let place = finding.region.map(|region| format!(", at {region}")).unwrap_or_default();
    let frame = finding.frame.map(|frame| format!(" ({frame})")).unwrap_or_default();
    finding_line(
        finding.kind,
        &format!("{}{place}{frame}", clock.time(finding.during.start)),
        &finding.text,
        finding.cause.as_deref(),
    )
}

pub fn finding_line(kind: FindingKind, whereabouts: &str, text: &str, cause: Option<&str>) -> String {
    let cause = cause.map(|cause| format!(" Likely cause: {cause}.")).unwrap_or_default();
    format!("Finding, {} at {whereabouts}: {text}.{cause}", kind.name())
}

fn color_name(color: [u8; 3]) -> String {
    match color {
        [250..=255, 250..=255, 250..=255] => "white".into(),
        [0..=5, 0..=5, 0..=5] => "black".into(),
        [red, green, blue] => format!("#{red:02x}{green:02x}{blue:02x}"),
    }
}

pub fn kind(kind: EventKind) -> &'static str {
    match kind {
        EventKind::ConsoleError => "console error",
        EventKind::RequestFailed => "request failed",
        EventKind::Navigation => "navigated to",
        EventKind::Dialog => "dialog",
        EventKind::Window => "window",
        EventKind::Download => "download",
        EventKind::Exit => "exit",
        EventKind::LaunchError => "error from `launch`",
        EventKind::Crash => "crash",
        EventKind::Toast => "toast",
        EventKind::Permission => "permission refused",
    }
}

/// Events that repeat are said once. `dropped` more were not kept.
pub fn events(events: &[Event], dropped: usize, clock: Clock) -> Vec<String> {
    let mut distinct: Vec<(&Event, usize)> = Vec::new();
    // An exit is said with the state of the source.
    for event in events.iter().filter(|event| event.kind != EventKind::Exit) {
        match distinct.iter_mut().find(|(first, _)| first.kind == event.kind && first.text == event.text) {
            Some((_, times)) => *times += 1,
            None => distinct.push((event, 1)),
        }
    }
    // A flood of errors must not push out a dialog or a new tab.
    distinct.sort_by_key(|(event, _)| event.kind.is_error());
    let left_out = dropped + distinct.iter().skip(MAX_EVENTS).map(|(_, times)| times).sum::<usize>();
    distinct.truncate(MAX_EVENTS);
    distinct.sort_by_key(|(event, _)| event.at);
    let line = |&(event, times): &(&Event, usize)| {
        let times = if times > 1 { format!(" ({times} times)") } else { String::new() };
        format!("{} {}: {}{times}", clock.time(event.at), kind(event.kind), quote_up_to(&event.text, 300))
    };
    let rest = (left_out > 0).then(|| format!("{} left out.", count(left_out, "more event")));
    distinct.iter().map(line).chain(rest).collect()
}

pub fn warnings(warnings: &[Warning], clock: Clock) -> Vec<String> {
    let (gaps, others): (Vec<&Warning>, Vec<&Warning>) =
        warnings.iter().partition(|warning| matches!(warning, Warning::Gap(_)));
    let more = (gaps.len() > MAX_GAPS).then(|| format!("Capture had {}.", count(gaps.len() - MAX_GAPS, "more gap")));
    let line = |warning: &&Warning| match warning {
        Warning::Gap(gap) => format!(
            "Capture had a gap of {} ms at {} ({}), so a state there could be missed.",
            gap.during.length().as_millis(),
            clock.time(gap.during.start),
            gap.reason.trim_end_matches('.')
        ),
        Warning::Sampled(interval) => {
            format!("Capture samples every {} ms, so a shorter state could be missed.", interval.as_millis())
        }
        Warning::Unresponsive(why) => {
            format!("{why} The frames may be out of date, and their stillness proves nothing.")
        }
        Warning::Evicted(until) => {
            format!("The span's start was evicted: nothing is known before {}.", clock.time(*until))
        }
        Warning::Blank(None) => "The frame is blank: an empty page, a secure window or a missing permission.".into(),
        Warning::Blank(Some(why)) => format!("The frame is blank. {why}"),
        Warning::LateMark(entries) => entries.iter().fold(
            "Shortly before the mark, seen by no check, and not a result of this action:".into(),
            |text, unseen| format!("{text}\n  {}", entry(unseen, clock, true)),
        ),
        Warning::OtherAction(mark) => format!(
            "Another action came at {} ({}, {}). What followed may be its result.",
            clock.time(mark.at),
            mark.id,
            mark.label
        ),
        Warning::ChangedEarlier(at, area) => format!(
            "The screen changed at {area} before the mark ({}). If that was the action, call mark_action before it next time, or with when=after.",
            clock.time(*at)
        ),
    };
    gaps.iter().take(MAX_GAPS).map(line).chain(more).chain(others.iter().map(line)).collect()
}

/// What an agent must know about the source before its next step.
pub fn condition(buffer: &BufferInfo) -> Vec<String> {
    let source = match &buffer.source {
        Source::Starting | Source::Live => None,
        Source::Fallback(why) => Some(format!(
            "The stream is down ({}); screenshots stand in while it is retried.",
            why.trim_end_matches('.')
        )),
        Source::Exited(exit) => Some(format!("The program ended with {exit}, after {}.", seconds(exit.duration))),
        Source::Lost(why) => Some(format!(
            "The source is lost: {why}. Nothing has been recorded since; the last frame stands for the current screen."
        )),
    };
    let dialog = buffer.dialog.as_ref().filter(|_| !buffer.source.has_ended()).map(|dialog| {
        format!(
            "A dialog is open, which images do not show: {}. Answer it with act `accept_dialog` or `dismiss_dialog`.",
            quote(dialog)
        )
    });
    let windows = (buffer.windows.len() > 1).then(|| {
        format!("Recording {}. Also open: {}.", quote_up_to(&buffer.windows[0], 120), some_of(&buffer.windows[1..], 4))
    });
    source.into_iter().chain(dialog).chain(windows).collect()
}

/// What of a frame an image shows, and whatever was done to it.
pub fn picture(picture: &ReplyImage) -> String {
    let (image, mut notes) = (&picture.image, String::new());
    if let Some(part) = picture.part {
        notes += &format!(", part {part}");
    }
    if image.size != image.shows.size() {
        notes += &format!(", scaled from {} to {}", image.shows.size(), image.size);
    } else if picture.part.is_some_and(|part| part.size() != image.size) {
        notes += &format!(" at the source's resolution, {}", image.size);
    }
    if image.degraded {
        notes += ", at lower quality to fit the reply";
    }
    notes
}

/// A terminal's exact text: a command's output if there is any to give, or else the screen.
pub fn terminal(printed: Option<&Printed>, screen: Option<&String>) -> Option<String> {
    let Some(Printed { head, omission }) = printed else {
        return screen.map(|text| {
            if text.is_empty() { "The screen has no text.".into() } else { format!("Screen:\n{}", rows(text)) }
        });
    };
    let rest = omission.as_ref().map(|omission| {
        let file = match &omission.file {
            Ok(path) if omission.is_file_whole => format!("all of it is in {}", path.display()),
            Ok(path) => format!("its first 15 MiB and last 1 MiB are in {}", path.display()),
            Err(error) => format!("it was not saved: {}", error.cause()),
        };
        let amount =
            if omission.lines > 0 { count(omission.lines as usize, "line") } else { count(omission.bytes, "byte") };
        format!("\n{amount} left out here; {file}\n{}", quote_block(&omission.tail))
    });
    Some(if head.is_empty() {
        "No output.".into()
    } else {
        format!("Output:\n{}{}", quote_block(head), rest.unwrap_or_default())
    })
}

pub fn changed_rows(rows: &[(usize, String)]) -> String {
    let row = |(number, text): &(usize, String)| format!("\n{number:>2}{}", quote_block(&(short_borders(text) + "\n")));
    format!(
        "Rows that differ from your last screen:{}",
        if rows.is_empty() { " none".into() } else { rows.iter().map(row).collect::<String>() }
    )
}

/// An editor's screen is mostly empty rows.
fn rows(screen: &str) -> String {
    let all: Vec<&str> = screen.lines().collect();
    let run = |rows: &[&str]| match rows.len() {
        4.. => format!("({} empty rows)", rows.len()),
        _ => quote_block(&rows.iter().map(|row| short_borders(row) + "\n").collect::<String>()),
    };
    all.chunk_by(|a, b| a.is_empty() && b.is_empty()).map(run).collect::<Vec<_>>().join("\n")
}

/// A border, and the space up to one, cost tokens and say nothing that the image does not.
fn short_borders(row: &str) -> String {
    const LONGEST: usize = 3;
    let is_border = |character: &char| {
        matches!(character, '\u{2500}'..='\u{257f}' | '\u{2580}' | '\u{2581}' | '\u{2584}' | '\u{2594}')
    };
    let characters: Vec<char> = row.chars().collect();
    let runs: Vec<&[char]> = characters.chunk_by(|a, b| a == b).collect();
    let kept = |(index, run): (usize, &&[char])| {
        let is_gap = run[0] == ' ' && runs.get(index + 1).is_some_and(|next| is_border(&next[0]));
        run[..if is_gap || is_border(&run[0]) { run.len().min(LONGEST) } else { run.len() }].to_vec()
    };
    runs.iter().enumerate().flat_map(kept).collect()
}
