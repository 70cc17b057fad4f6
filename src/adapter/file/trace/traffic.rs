//! A trace's requests, errors and dialogs, as a live page reports them.

use std::hash::{BuildHasher, RandomState};

use super::events::{PageEvent, Request, TraceEvent};
use crate::model::text::shorten;
use crate::model::{Event, EventKind, Fault, Moment, without_password};
use crate::timeline::{Entry, Observation};

pub fn entries(events: &[TraceEvent], moment: impl Fn(f64) -> Moment) -> Vec<(Moment, Entry)> {
    let (mut all, salt) = (Vec::new(), RandomState::new());
    for (index, event) in events.iter().enumerate() {
        let event = match event {
            // The request's own failure says the same.
            TraceEvent::Console(line)
                if line.message_type == "error" && !line.text.starts_with("Failed to load resource") =>
            {
                Some(Event::new(moment(line.time), EventKind::ConsoleError, &line.text))
            }
            TraceEvent::Event(event) => page_event(event, moment(event.time)),
            TraceEvent::Request(request) => {
                all.extend(steps(request, index.to_string(), &salt, &moment));
                None
            }
            _ => None,
        };
        all.extend(event.map(|event| (event.at, Observation::Event(event))));
    }
    all.into_iter().map(|(at, observation)| (at, Entry::Observed(observation))).collect()
}

fn page_event(PageEvent { method, params, .. }: &PageEvent, at: Moment) -> Option<Event> {
    let text = |path: &str| params.pointer(path)?.as_str();
    match method.as_str() {
        "pageError" => {
            let thrown = text("/error/error/message").or(text("/error/value/s")).unwrap_or("an exception");
            let name = text("/error/error/name").filter(|name| !name.is_empty()).map(|name| format!("{name}: "));
            Some(Event::new(at, EventKind::ConsoleError, name.unwrap_or_default() + thrown).with_fault(Fault::Uncaught))
        }
        "dialog" => Some(Event::new(at, EventKind::Dialog, text("/message")?)),
        "page" => text("/openerPageId").map(|_| Event::new(at, EventKind::Window, "another tab opened")),
        "download" => Some(Event::new(at, EventKind::Download, text("/suggestedFilename")?)),
        _ => None,
    }
}

fn steps(own: &Request, id: String, salt: &RandomState, moment: impl Fn(f64) -> Moment) -> Vec<(Moment, Observation)> {
    let Request { request, response, .. } = own;
    let is_stream = matches!(own.kind.as_deref(), Some("eventsource" | "websocket" | "media" | "ping"));
    if is_stream || request.url.starts_with("data:") || request.url.ends_with("/favicon.ico") {
        return Vec::new();
    }
    let (start, end) = (moment(own.started), moment(own.started + own.length.max(0.0)));
    let name = format!("{} {}", request.method, shorten(&without_password(&request.url), 300));
    let mut steps = vec![(start, Observation::RequestStarted { id: id.clone(), name: name.clone() })];
    if request.method != "GET" {
        let body = request.post_data.as_ref().map(ToString::to_string);
        steps.push((start, Observation::RequestBody(id.clone(), salt.hash_one(body) as u32)));
    }
    let is_cancelled = |why: &&String| ["aborted", "cancel"].iter().any(|word| why.to_lowercase().contains(word));
    let failure = match (response.status, response.failure.as_ref()) {
        (400.., _) => Some(response.status.to_string()),
        (_, why) => why.filter(|why| !is_cancelled(why)).cloned(),
    };
    if response.status > 0 || failure.is_some() {
        steps.push((end, Observation::RequestStatus(id.clone(), response.status.clamp(0, 999) as u16)));
    }
    steps.push((end, Observation::RequestEnded(id)));
    let failed = |why: String| Observation::Event(Event::new(end, EventKind::RequestFailed, format!("{why} {name}")));
    steps.extend(failure.map(|why| (end, failed(why))));
    steps
}
