//! A page's requests, a script's value and a whole page, in words and as data.

use serde_json::{Value, json};

use super::clock::Clock;
use super::meta;
use super::reply::Reply;
use crate::model::text::{count, quote_up_to};
use crate::model::without_tokens;
use crate::session::{ScriptValue, ViewedPage};
use crate::timeline::{BufferInfo, Mark, Request};

const MAX_REQUESTS: usize = 60;

/// Headers and bodies are never read, so no credential in them can show.
pub fn requests(buffer: &BufferInfo, mark: &Mark, requests: &[Request]) -> Reply {
    let shown = &requests[requests.len().saturating_sub(MAX_REQUESTS)..];
    let took = |request: &Request| request.ended.map(|ended| (ended - request.started).as_millis() as u64);
    let line = |request: &Request| {
        let outcome = match (request.status, took(request)) {
            (_, None) => "pending".into(),
            (Some(0), Some(took)) => format!("failed after {took} ms"),
            (Some(status), Some(took)) => format!("{status} in {took} ms"),
            (None, Some(took)) => format!("ended after {took} ms"),
        };
        format!(
            "\n{}  {}  {outcome}",
            Clock::Mark(mark.at).time(request.started),
            quote_up_to(&without_tokens(&request.name), 200)
        )
    };
    let datum = |request: &Request| {
        let name = without_tokens(&request.name);
        let (method, url) = name.split_once(' ').unwrap_or_default();
        json!({ "method": method, "url": url, "status": request.status, "at_ms": request.started.millis_after(mark.at), "duration_ms": took(request) })
    };
    let cut = if shown.len() < requests.len() { format!(" The last {MAX_REQUESTS}:") } else { String::new() };
    let text = format!(
        "{} since {}.{cut}{}",
        count(requests.len(), "request"),
        mark.id,
        shown.iter().map(line).collect::<String>()
    );
    Reply::new(text, meta::buffer(buffer, json!({ "requests": shown.iter().map(datum).collect::<Value>() })))
}

/// `reply` is that of the action.
pub fn evaluated(reply: Reply, value: ScriptValue) -> Reply {
    let (line, value) = match value {
        ScriptValue::Whole(value) => (format!("Value: {value}"), value),
        ScriptValue::Cut(json, length) => {
            (format!("The value has {length} characters; return less. It begins: {json}…"), Value::Null)
        }
        ScriptValue::Lost => ("No value came: the page went elsewhere first, or opened a dialog.".into(), Value::Null),
    };
    reply.after(&line).with_data(json!({ "value": value }))
}

pub fn whole_page(page: &ViewedPage) -> Reply {
    let overflow = page.size.width.saturating_sub(page.view_width);
    let sideways = match overflow {
        0 => "It does not overflow sideways.".into(),
        _ => format!("It overflows sideways by {overflow} px, beyond the view's {}.", page.view_width),
    };
    let mut lines =
        vec![format!("The whole page is {}. {sideways} Places here are the page's, and not for clicks.", page.size)];
    let bottom = page.parts.last().map_or(0, |part| part.shows.bottom());
    lines.extend(
        (bottom < page.area.bottom())
            .then(|| format!("The images end at y={bottom}: pass a `region` for more, or scroll.")),
    );
    lines.extend(page.saved.iter().map(|path| format!("Saved to {}", path.display())));
    let data = json!({
        "page_size": [page.size.width, page.size.height],
        "overflow": overflow,
        "parts": page.parts.iter().map(|part| part.shows.to_array()).collect::<Vec<_>>(),
        "path": page.saved.as_ref().map(|path| path.to_string_lossy()),
    });
    let reply = Reply::new(lines.join("\n"), meta::buffer(&page.buffer, data));
    page.parts
        .iter()
        .zip(1..)
        .fold(reply, |reply, (part, number)| reply.with_labelled(format!("Part {number}: {}", part.shows), &part.file))
}
