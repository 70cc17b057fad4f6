//! The replies about buffers, actions, elements and single frames.

use super::clock::Clock;
use super::story::story;
use super::{lines, seconds};
use crate::model::text::{count, quote};
use crate::model::{EventKind, Moment, TargetKind, ms, player_time};
use crate::session::{Acted, Listing, Marked, Started, Stopped, Survey, Viewed};
use crate::timeline::BufferInfo;
use crate::verify::Printed;

const MAX_MARKS: usize = 50;

fn describe(buffer: &BufferInfo) -> String {
    let size = buffer.view.map(|view| format!(", {}", view.size)).unwrap_or_default();
    format!("{}: {} ({}{size})", buffer.name, quote(&buffer.target), buffer.adapter)
}

pub fn survey(survey: &Survey) -> String {
    let adapters = survey.adapters.iter().map(|adapter| match &adapter.readiness {
        Ok(detail) => format!(
            "{}: ready ({detail}). Targets: {}.{}",
            adapter.name,
            adapter.forms,
            adapter.targets.iter().map(|line| format!("\n  {line}")).collect::<String>()
        ),
        Err(error) => format!("{}: not ready. {}", adapter.name, error.in_a_line()),
    });
    let buffers = survey.buffers.iter().flat_map(|buffer| {
        std::iter::once(format!("Buffer {}, {}.", describe(buffer), buffer.source.name()))
            .chain(lines::condition(buffer))
    });
    let none = survey.buffers.is_empty().then(|| "No buffer is running.".to_owned());
    adapters.chain(buffers).chain(none).chain(survey.ignored.iter().take(10).cloned()).collect::<Vec<_>>().join("\n")
}

/// `captured` are the events at which it stores a capture.
pub fn started(started: &Started, captured: &[String]) -> String {
    let mut lines = vec![format!("Recording {}. Coordinates are pixels of this image.", describe(&started.buffer))];
    lines.extend(
        (!captured.is_empty()).then(|| format!("As configured, each {} is stored as a capture.", captured.join(", "))),
    );
    // Arriving where one was sent is no news, but a redirect is.
    let is_news =
        |event: &&crate::model::Event| event.kind != EventKind::Navigation || event.text != started.buffer.target;
    let events: Vec<_> = started.events.iter().filter(is_news).cloned().collect();
    lines.extend(lines::events(&events, 0, Clock::Mark(started.at)));
    if let Some(told) = &started.story {
        lines = vec![format!("Opened {}. The first image is its last frame.", describe(&started.buffer)), story(told)];
    } else if let Some(marks) = &started.marks {
        lines[0] = format!("Opened the recording {}. The image is its last frame.", describe(&started.buffer));
        let listed: Vec<String> =
            marks.iter().take(MAX_MARKS).map(|mark| format!("\n  {} {}", mark.id, quote(&mark.label))).collect();
        lines.push(format!(
            "It has {}, for `since` in verify_from_buffer.{}",
            count(marks.len(), "mark"),
            listed.concat()
        ));
    }
    lines.push(frame(&started.first, started.printed.as_ref()));
    lines.join("\n")
}

pub fn starting(buffer: &BufferInfo, waited: std::time::Duration, news: Option<String>) -> String {
    let news = news.map(|news| format!("\n{news}")).unwrap_or_default();
    format!(
        "{} is still starting after {}, and nothing is recorded yet.{news}\nCall start_buffer again with the same arguments to wait on, or stop_buffer to give up.",
        describe(buffer),
        seconds(waited)
    )
}

pub fn stopped(stopped: &Stopped) -> String {
    let kept = match &stopped.kept {
        None => String::new(),
        Some(Ok((folder, frames))) => format!(" Kept {} in {}", count(*frames, "frame"), folder.display()),
        Some(Err(error)) => format!(" The spans of its open checks were not saved: {}", error.cause()),
    };
    format!("Stopped {}.{kept}", stopped.buffer.name)
}

pub fn marked(Marked { mark, buffers }: &Marked) -> String {
    let label = if mark.label.is_empty() { String::new() } else { format!(", {}", mark.label) };
    let next = match buffers {
        0 => "No buffer is recording, so nothing can be verified yet: call start_buffer.".to_owned(),
        _ if mark.at < mark.done => {
            format!("Its span starts {} ago. Call verify_from_buffer.", seconds(mark.done - mark.at))
        }
        _ => "Do the action, then call verify_from_buffer.".to_owned(),
    };
    format!("Marked {}{label}. {next}", mark.id)
}

pub fn acted(acted: &Acted) -> String {
    let mut lines = vec![format!(
        "Done: {}, marked {}. verify_from_buffer shows what came of it.",
        acted.mark.label, acted.mark.id
    )];
    let events: Vec<_> = acted.events.iter().filter(|event| event.kind != EventKind::Dialog).cloned().collect();
    lines.extend(lines::events(&events, 0, Clock::Mark(acted.mark.at)));
    lines.extend(lines::condition(&acted.buffer));
    lines.join("\n")
}

pub fn listing(listing: &Listing) -> String {
    let mut lines = match (&listing.query, listing.elements.is_empty()) {
        _ if listing.screen.is_some() => lines::terminal(None, listing.screen.as_ref()).into_iter().collect(),
        (Some(query), false) if listing.is_guess => vec![format!("Nothing matches {}. The nearest:", quote(query))],
        (_, true) => {
            vec!["No control or text is visible. For a canvas or a picture, use view_frame and coordinates.".into()]
        }
        _ => Vec::new(),
    };
    lines.extend(listing.elements.iter().map(|(name, element)| format!("{name} {element}")));
    lines.extend(
        (listing.left_out > 0).then(|| format!("{} more left out; narrow the list with `query`.", listing.left_out)),
    );
    lines.extend(listing.ocr_problem.clone());
    lines.extend(lines::condition(&listing.buffer));
    lines.join("\n")
}

/// Its last line labels the image.
pub fn viewed(viewed: &Viewed) -> String {
    frame(viewed, None)
}

fn frame(viewed: &Viewed, printed: Option<&Printed>) -> String {
    let mut lines = lines::warnings(&viewed.warnings, Clock::Mark(Moment::default()));
    lines.extend(lines::condition(&viewed.buffer));
    lines.extend(lines::terminal(printed, viewed.text.as_ref()));
    lines.extend(viewed.saved.iter().map(|path| format!("Saved to {}", path.display())));
    let when = viewed.age.map_or_else(
        || "current screen".to_owned(),
        |age| match viewed.buffer.kind {
            TargetKind::Video => format!("at {}", player_time(Moment::default() + ms(viewed.picture.frame.0))),
            _ => format!("from {} ago", seconds(age)),
        },
    );
    lines.push(format!("{}, {when}{}", viewed.picture.frame, lines::picture(&viewed.picture)));
    lines.join("\n")
}
