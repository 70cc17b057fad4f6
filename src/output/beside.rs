//! The one line that a hook adds to another tool's reply.

use super::clock::Clock;
use super::late::late_change;
use super::{lines, seconds};
use crate::session::beside::Missed;

const MAX_ITEMS: usize = 4;

pub fn missed(all: &[Missed]) -> Option<String> {
    let one = |Missed { mark, findings, messages, late }: &Missed| {
        let clock = Clock::Mark(mark.at);
        let findings =
            findings.iter().map(|one| format!("{} at {}: {}", one.kind.name(), clock.time(one.during.start), one.text));
        let messages = messages.iter().map(|one| {
            let what =
                if one.text.is_empty() { format!("something at {}", one.region) } else { lines::some_of(&one.text, 2) };
            let source = if one.is_by_ocr { " (by OCR)" } else { "" };
            format!("{what}{source} showed at {} for {}", clock.time(one.during.start), seconds(one.during.length()))
        });
        let late = late.iter().map(|(at, change)| format!("{} late, at {}", late_change(change), clock.time(*at)));
        let items: Vec<String> = findings.chain(messages).chain(late).collect();
        let more = if items.len() > MAX_ITEMS { "; and more" } else { "" };
        format!("After {} ({}): {}{more}.", mark.label, mark.id, items[..items.len().min(MAX_ITEMS)].join("; "))
    };
    let told: Vec<String> = all.iter().map(one).collect();
    let since = all.first()?.mark.id;
    Some(format!(
        "Afterimage saw what that tool does not show. {} verify_from_buffer with since {since} has the images.",
        told.join(" ")
    ))
}
