//! A page of a batch, as text and images in turn.

use super::{captures, lines, records};
use crate::model::text::{count, quote, quote_block};
use crate::render::ReplyImage;
use crate::store::review::{Member, Opening, Page, Shown, Slide};
use crate::store::{Id, Stored};

const MAX_EVENTS: usize = 10;

/// Each text, and the image that its last line labels.
pub fn batch(opening: &Opening) -> Vec<(String, Option<&ReplyImage>)> {
    let mut blocks = Vec::new();
    let mut lines = captures::problems(&opening.problems);
    match &opening.page {
        None => lines
            .push("No capture is pending, so nothing was judged. capture_on_event and add_capture make them.".into()),
        Some(page) => {
            lines.insert(0, heading(page));
            let mut previous = None;
            for member in &page.members {
                lines.extend(introduce(member, previous));
                let Ok(stored) = &member.stored else { continue };
                previous = Some(stored);
                for slide in &member.slides {
                    lines.push(label(stored, slide));
                    if let Shown::Image(picture) = &slide.shown {
                        blocks.push((std::mem::take(&mut lines).join("\n"), Some(picture)));
                    }
                }
            }
            match &opening.unsaved {
                None => lines.extend(closing(page)),
                Some(error) => lines.push(format!(
                    "The batch was not saved, so it has no further page and takes no verdicts on its criteria. {error}"
                )),
            }
        }
    }
    lines.extend(captures::awaiting(&opening.open_checks));
    blocks.push((lines.join("\n"), None));
    blocks
}

fn heading(page: &Page) -> String {
    let number = |member: Option<&Member>| member.map_or(0, |member| member.number);
    let (first, last, total) =
        (number(page.members.first()), number(page.members.last()), page.batch.batch.members.len());
    let range = if (first, last) == (1, total) {
        count(total, "capture")
    } else {
        format!("captures {first} to {last} of {total}")
    };
    let mut text = format!("Batch {}: {range}.", page.batch.id);
    // They are said once, so that a long task is not paid for on each page.
    if !page.batch.criteria.is_empty()
        && page.members.first().is_some_and(|member| member.number == 1 && !member.is_continued)
    {
        let from = page.batch.batch.task.as_ref().map(|task| format!(" from {}", quote(task))).unwrap_or_default();
        text += &format!(" Criteria{from}:");
        text.extend(page.batch.criteria.iter().map(|criterion| format!("\n{}  {}", criterion.id, criterion.text)));
    }
    text
}

fn introduce(member: &Member, previous: Option<&Stored>) -> Vec<String> {
    let stored = match &member.stored {
        Ok(stored) if member.is_continued => return vec![format!("{}, continued", stored.id)],
        Ok(stored) => stored,
        Err(error) => return vec![format!("{} cannot be shown. {}", member.id, error.cause())],
    };
    let (record, mut lines) = (&stored.record, vec![captures::title(stored, previous)]);
    lines.extend(records::notes(record));
    let mut events: Vec<_> = record.events.iter().filter(|event| Some(&event.text) != record.url.as_ref()).collect();
    events.dedup_by(|a, b| a.kind == b.kind && a.text == b.text);
    lines.extend(events.iter().take(MAX_EVENTS).map(|event| records::event(event)));
    lines.extend(
        (events.len() > MAX_EVENTS).then(|| format!("{} left out.", count(events.len() - MAX_EVENTS, "more event"))),
    );
    lines
        .extend(member.text.iter().filter(|text| !text.is_empty()).map(|text| format!("Text:\n{}", quote_block(text))));
    lines
}

fn label(stored: &Stored, slide: &Slide) -> String {
    let state = &stored.record.states[slide.state];
    let mut what = match slide.part {
        _ if !state.current => format!("{}, gone by the end", records::span(state)),
        Some((part, parts)) => format!("tall image, {part} of {parts}"),
        None if stored.record.states.len() > 1 => "final screen".into(),
        None => "screen".into(),
    };
    if !state.current && !state.text.is_empty() {
        what += &format!(", {}", lines::some_of(&state.text, 3));
    }
    what.extend(records::doubt(state).map(|doubt| format!(" ({doubt})")));
    match &slide.shown {
        Shown::Image(picture) => format!("{} {what}{}", stored.id, lines::picture(picture)),
        Shown::SameAs(twin) => format!("{} {what}: identical to {twin}'s, sent once.", stored.id),
        Shown::Missing(error) => format!("{} {what} cannot be shown, so do not pass it. {}", stored.id, error.cause()),
    }
}

fn closing(page: &Page) -> Vec<String> {
    let passed = |member: &Member| member.stored.as_ref().is_ok_and(|stored| stored.record.states.len() > 1);
    let mut lines = Vec::new();
    if page.members.iter().any(passed) {
        lines.push("Passing states prove only brief things; judge the rest on the final screen.".to_owned());
    }
    let (batch, criteria) = (&page.batch.batch, &page.batch.criteria);
    lines.push(match page.next {
        Some(cursor) => format!("More follow: call batch_verify with cursor \"{cursor}\"."),
        None => {
            let ids: Vec<Id> = criteria.iter().take(1).chain(criteria.iter().skip(1).last()).map(|one| one.id).collect();
            let range = ids.iter().map(Id::to_string).collect::<Vec<_>>().join(" to ");
            let of_criteria = if ids.is_empty() { String::new() } else { format!(" and each criterion ({range})") };
            let depth = match (batch.detailed, ids.is_empty()) {
                (true, false) => "Give evidence for each, and for each capture the `criteria` that it bears on.",
                (true, true) => "Give evidence for each.",
                (false, _) => "Give evidence for what does not pass.",
            };
            format!("That is all. Call record_verdicts for each capture{of_criteria}. {depth} What no image shows is unsure.")
        }
    });
    lines
}
