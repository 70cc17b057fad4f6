//! A verify in words.

use super::clock::Clock;
use super::{lines, seconds};
use crate::model::text::{clean, count, fold, quote, shorten};
use crate::model::{Rect, Source, TargetKind, player_time};
use crate::timeline::MarkId;
use crate::verify::{Baseline, GoneAnswer, Hint, Match, Role, TextAnswer, Verification};

pub fn verification(answer: &Verification) -> String {
    let terminal = lines::terminal(answer.printed.as_ref(), answer.screen.as_ref());
    let terminal = terminal.or_else(|| answer.changed_rows.as_deref().map(lines::changed_rows));
    [timeline(answer)].into_iter().chain(terminal).chain(closing(answer)).collect::<Vec<_>>().join("\n")
}

/// A span of a recording, for a reader who gets no images.
pub fn replayed(mut answer: Verification) -> String {
    answer.entries.iter_mut().for_each(|entry| entry.picture = None);
    [timeline(&answer)].into_iter().chain(lines::terminal(None, answer.screen.as_ref())).collect::<Vec<_>>().join("\n")
}

/// What happened, and when.
pub fn timeline(answer: &Verification) -> String {
    let (clock, mut lines) = (Clock::of(answer), Vec::new());
    if let Some(expected) = &answer.expected {
        let id = answer.check_id().map(|id| format!(" {id}")).unwrap_or_default();
        lines.push(format!("Check{id}: {}", shorten(&clean(expected), 1000)));
    }
    lines.extend(answer.findings.iter().map(|finding| lines::finding(finding, clock)));
    lines.extend(answer.baseline.iter().map(Baseline::describe));
    lines.push(summary(answer));
    lines.extend(answer.text.iter().map(|(wanted, found)| text(answer, wanted, found)));
    lines.extend(answer.text_gone.iter().map(|(wanted, found)| text_gone(answer, wanted, found)));
    let last = if matches!(answer.buffer.source, Source::Lost(_)) {
        "until lost  last frame"
    } else if answer.has_fixed_end {
        "until the span's end  last screen"
    } else {
        "until now  current screen"
    };
    let entries = answer
        .entries
        .iter()
        .map(|entry| lines::entry(entry, clock, answer.screen.is_none() && answer.changed_rows.is_none()));
    lines.extend(entries.map(|line| line.replacen("until now  current screen", last, 1)));
    if answer.entries_left_out > 0 {
        lines.push(format!(
            "{} left out; narrow the span with `since` or `region`.",
            count(answer.entries_left_out, "weaker state")
        ));
    }
    if !answer.other_text.is_empty() {
        let last =
            answer.other_text.get(5..).and_then(<[String]>::last).map(|last| format!(", ending with {}", quote(last)));
        lines.push(format!(
            "Other text that passed: {}{}",
            lines::some_of(&answer.other_text, 5),
            last.unwrap_or_default()
        ));
    }
    lines.extend(lines::events(&answer.events, answer.events_left_out, clock));
    lines.extend(lines::warnings(&answer.warnings, clock));
    lines.extend(lines::condition(&answer.buffer));
    lines.join("\n")
}

fn passing(answer: &Verification) -> usize {
    answer.entries.iter().filter(|entry| matches!(entry.role, Role::Passing(_) | Role::Recent)).count()
        + answer.entries_left_out
}

fn summary(answer: &Verification) -> String {
    let mark = &answer.mark;
    let since = match (mark.id, mark.label.as_str()) {
        (MarkId::Start, _) => "the buffer's start".to_owned(),
        (id, "") => id.to_string(),
        (id, label) => format!("{id}, {label}"),
    };
    let noun =
        if answer.entries.iter().any(|entry| entry.role == Role::Recent) { "recent frame" } else { "passing state" };
    let states = if passing(answer) == 0 { format!("no {noun}") } else { count(passing(answer), noun) };
    let mut outcome = match answer.last_change {
        None if passing(answer) > 0 => states,
        None if matches!(answer.buffer.source, Source::Lost(_)) => "no change was recorded".into(),
        None if answer.control_reacted => "nothing changed, but for a control's hover, press, focus or colour".into(),
        None => "nothing changed".into(),
        Some(last) if answer.settled => format!("{states}; still since {}", Clock::of(answer).time(last)),
        Some(last) => match answer.still_moving {
            Some(area) => format!("{states}; not settled, still moving at {area}"),
            None => format!("{states}; not settled, last change at {}", Clock::of(answer).time(last)),
        },
    };
    for one in answer.loops.iter().take(2) {
        outcome += &format!("; looping at {} since {}", one.place, Clock::of(answer).time(one.since));
    }
    if let Some(sign) = answer.busy_sign.as_ref().filter(|_| !answer.settled) {
        outcome += &format!("; it still says {}", quote(sign));
    }
    if let Some(first) = answer.pending.first() {
        outcome += &format!("; {} pending, from {}", count(answer.pending.len(), "request"), quote(first));
    }
    let ran_out = match (answer.timed_out, answer.is_still_running) {
        _ if answer.is_replay => "",
        (_, true) => " The wait ran out, and the program is still running: call again, or type to it with act.",
        (true, false) => " The wait ran out; verify to wait longer.",
        (false, false) => "",
    };
    match seconds(answer.now - mark.at) {
        _ if answer.buffer.kind == TargetKind::Video => {
            let scene =
                if matches!(mark.id, MarkId::Number(_)) { format!(" (scene {})", mark.id) } else { String::new() };
            format!("From {} to {}{scene}: {outcome}.", player_time(mark.at), player_time(answer.now))
        }
        length if answer.has_fixed_end => format!("In the {length} since {since}: {outcome}."),
        length => format!("Since {since}, {length} ago: {outcome}.{ran_out}"),
    }
}

/// The line that matched, whole; of a very long one, the part around the match.
fn quote_match(line: &str, wanted: &str) -> String {
    let line = clean(line);
    let folded = fold(&line);
    let at = folded.find(&fold(wanted)).map_or(0, |at| folded[..at].chars().count());
    match line.char_indices().nth(at.saturating_sub(80)).filter(|_| line.chars().count() > 200 && at > 80) {
        Some((cut, _)) => quote(&format!("…{}", &line[cut..])),
        None => quote(&line),
    }
}

fn lines_of(matches: &[Match], wanted: &str) -> String {
    let mut lines: Vec<String> = matches.iter().map(|found| quote_match(&found.line, wanted)).collect();
    lines.dedup();
    let more = if lines.len() > 3 { format!(" and {} more", lines.len() - 3) } else { String::new() };
    lines.truncate(3);
    format!("in the line {}{more}{}", lines.join(", "), if matches[0].is_by_ocr { " (by OCR)" } else { "" })
}

fn fate(matches: &[Match], clock: Clock) -> String {
    let gone = matches.iter().map(|found| found.gone).max_by_key(|gone| (gone.is_none(), *gone)).flatten();
    gone.map_or_else(|| "still there".into(), |gone| format!("gone at {}", clock.time(gone)))
}

fn text(answer: &Verification, wanted: &str, found: &TextAnswer) -> String {
    let (clock, subject) = (Clock::of(answer), format!("Text {}", quote(wanted)));
    match found {
        TextAnswer::Appeared(matches) => {
            let first = &matches[0];
            let how = if first.scrolled_in { "scrolled into view" } else { "appeared" };
            format!(
                "{subject} {how} at {} {}; {}.",
                clock.time(first.shown),
                lines_of(matches, wanted),
                fate(&matches[..1], clock)
            )
        }
        TextAnswer::AlreadyPresent(matches) => format!(
            "{subject} was already there before the mark, {}, and did not appear anew; {}.",
            lines_of(matches, wanted),
            fate(matches, clock)
        ),
        TextAnswer::Absent(hint) => {
            let hint = match hint {
                Some(Hint::NotDrawn(line)) => {
                    format!(" The target has {}, but no frame shows it: it may be covered.", quote(line))
                }
                Some(Hint::OutOfView(line)) => format!(" {} is outside the view; scroll to it.", quote(line)),
                Some(Hint::InField(value)) => {
                    format!(" It stands only in what you typed into a field: {}.", quote(value))
                }
                Some(Hint::Echo(line)) => format!(" It stands only in the echo of what you typed: {}.", quote(line)),
                Some(Hint::Earlier(line, ago)) => format!(" {} went {} before the mark.", quote(line), seconds(*ago)),
                Some(Hint::Similar(line)) => format!(" The nearest line: {}.", quote(line)),
                None => String::new(),
            };
            format!("{subject} did not appear.{hint}{}", ocr_remark(answer))
        }
        TextAnswer::Undated(found) => format!(
            "{subject} is on screen, {}, but may have been there before the mark. Judge by the images.",
            lines_of(std::slice::from_ref(found), wanted)
        ),
        TextAnswer::Doubtful(found, doubt) => format!(
            "{subject} was found only {}: {}; {}. Judge what that means.",
            doubt.words(),
            quote_match(&found.line, wanted),
            fate(std::slice::from_ref(found), clock)
        ),
        TextAnswer::Unavailable(why) => {
            format!("{subject} can be neither confirmed nor ruled out. {why} Judge by the images.")
        }
    }
}

fn ocr_remark(answer: &Verification) -> &'static str {
    if answer.relies_on_ocr { " Pictures were read by OCR." } else { "" }
}

fn text_gone(answer: &Verification, wanted: &str, found: &GoneAnswer) -> String {
    let (clock, subject) = (Clock::of(answer), format!("Text {}", quote(wanted)));
    match found {
        GoneAnswer::Gone(found) => format!(
            "{subject} is {}; it was {}.",
            fate(std::slice::from_ref(found), clock),
            lines_of(std::slice::from_ref(found), wanted)
        ),
        GoneAnswer::NeverThere => {
            format!("{subject} is not there, and was not seen at any time since the mark.{}", ocr_remark(answer))
        }
        GoneAnswer::StillThere(found) => {
            format!("{subject} is still there, {}.", lines_of(std::slice::from_ref(found), wanted))
        }
        GoneAnswer::Unavailable(why) => {
            format!("Whether {} is gone cannot be told. {why} Judge by the images.", quote(wanted))
        }
    }
}

fn closing(answer: &Verification) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(all) = answer.ambient.iter().copied().reduce(Rect::union) {
        let places: Vec<String> = answer.ambient.iter().map(Rect::to_string).collect();
        let places = if places.len() > 3 { all.to_string() } else { places.join("; ") };
        lines.push(format!("Motion that was already going on is no change: {places}."));
    }
    lines.extend(answer.is_as_last_sent.then(|| "The current screen is just as in your last image.".into()));
    lines.extend(answer.rest.iter().map(|(since, end)| {
        format!("The file goes on to {}: pass \"{since}\" as `since` for what follows.", player_time(*end))
    }));
    if answer.settled && !answer.loops.is_empty() && !answer.is_replay {
        lines.push("What loops counts as settled. If it is a busy indicator, call again with `timeout_ms`.".into());
    }
    let unshown = answer
        .entries
        .iter()
        .filter(|entry| entry.picture.is_none() && entry.frame.is_some() && !entry.is_repeat && entry.color.is_none())
        .filter(|entry| entry.role != Role::Current || !answer.is_as_last_sent)
        .count();
    if unshown > 0 && !answer.pictures.is_empty() || answer.pictures_left_out > 0 {
        let why = if answer.pictures_left_out > 0 { "the reply's size" } else { "`max_images`" };
        lines.push(format!("{} without an image, for {why}: view_frame shows any by its id.", count(unshown, "state")));
    }
    if passing(answer) > 0 {
        lines.push("Passing states prove only brief things; judge the rest on the current screen.".into());
    }
    lines.extend(answer.check.iter().map(|saved| match saved {
        Ok((_, folder)) => format!("Frames saved in {}", folder.display()),
        Err(error) => format!("Nothing was saved: {}", error.cause()),
    }));
    lines
}

/// The line before each image.
pub fn image_labels(answer: &Verification) -> Vec<String> {
    let shown =
        answer.entries.iter().filter(|entry| entry.cell <= Some(1)).filter_map(|entry| Some((entry, entry.picture?)));
    let label = |(entry, index): (&crate::verify::Entry, usize)| {
        if entry.cell.is_some() {
            return format!("Image {}: a sheet of numbered crops, all gone now", index + 1);
        }
        let what = match entry.role {
            Role::Current if answer.has_fixed_end => "the screen at the span's end",
            Role::Current if answer.pictures[index].part.is_some() => {
                "current screen, where it differs from your last image"
            }
            Role::Before => "before the mark",
            Role::Passing(_) | Role::Recent => "gone now",
            Role::Current if matches!(answer.buffer.source, Source::Lost(_)) => "last frame before the source was lost",
            Role::Current if answer.is_frame_older => "current screen, captured before the mark",
            Role::Current => "current screen",
        };
        let picture = &answer.pictures[index];
        format!("Image {}: {}, {what}{}", index + 1, picture.frame, lines::picture(picture))
    };
    shown.map(label).collect()
}
