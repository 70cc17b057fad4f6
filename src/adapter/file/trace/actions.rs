//! The calls of a trace, and the marks of those that act.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::events::{Before, Place, TraceEvent};
use crate::model::redact::{self, Certainty};
use crate::model::text::{quote_up_to, truncate};
use crate::model::{Event, EventKind, Moment, Point, Rect, without_password, without_tokens};
use crate::timeline::{Entry, Input, Mark, MarkId, Observation, Origin};

pub struct Call<'a> {
    before: &'a Before,
    pub started: f64,
    /// When its input began. Until then it waited for its element.
    acted: f64,
    ended: f64,
    pub page: Option<&'a str>,
    point: Option<Place>,
    element: Option<Place>,
    is_on_password: bool,
    pub error: Option<&'a str>,
}

/// In order of time, without the test runner's own steps.
pub fn calls(events: &[TraceEvent]) -> Vec<Call<'_>> {
    let mut calls: HashMap<&str, Call> = HashMap::new();
    for event in events {
        match event {
            TraceEvent::Before(before) if before.class != "Test" => {
                let (started, page) = (before.start_time, before.page_id.as_deref());
                let call = Call {
                    before,
                    started,
                    acted: started,
                    ended: started,
                    page,
                    point: None,
                    element: None,
                    is_on_password: false,
                    error: None,
                };
                calls.insert(&before.call_id, call);
            }
            TraceEvent::Input(input) => calls.get_mut(&*input.call_id).into_iter().for_each(|call| {
                (call.point, call.element) = (input.point, input.r#box);
            }),
            TraceEvent::Log(log) => calls.get_mut(&*log.call_id).into_iter().for_each(|call| {
                let message = log.message.trim_start();
                if message.starts_with("performing ") || message.starts_with("attempting ") {
                    call.acted = log.time;
                }
                call.is_on_password |= message.starts_with("locator resolved") && message.contains("type=\"password\"");
            }),
            // The test runner tells of the same call again, a little later.
            TraceEvent::After(after) => {
                calls.get_mut(&*after.call_id).filter(|call| call.ended == call.started).into_iter().for_each(|call| {
                    (call.ended, call.error) = (after.end_time, after.error.as_ref().map(|error| &*error.message));
                });
            }
            TraceEvent::Snapshot(snapshot) => {
                calls.get_mut(&*snapshot.call_id).into_iter().for_each(|call| call.page = Some(&snapshot.page_id));
            }
            _ => {}
        }
    }
    let mut calls: Vec<Call> = calls.into_values().collect();
    calls.sort_by(|a, b| a.acted.total_cmp(&b.acted).then(a.before.call_id.cmp(&b.before.call_id)));
    calls
}

/// `scale` turns the page's pixels into the pictures'.
pub fn entries(calls: &[Call], scale: f64, moment: impl Fn(f64) -> Moment) -> Vec<(Moment, Entry)> {
    calls.iter().for_each(learn_password);
    let (mut entries, pixels) = (Vec::new(), |length: f64| (length * scale).clamp(-1e5, 1e5) as i32);
    for ((call, (verb, input)), number) in calls.iter().filter_map(|call| Some((call, verb(call)?))).zip(1..) {
        let (at, is_typing) = (moment(call.acted), input == Input::Typing);
        let (label, origin) = (label(call, verb), Origin::Ours { buffer: String::new(), input });
        let done = moment(call.ended).max(at);
        entries.push((at, Entry::Mark(Mark { id: MarkId::Number(number), label, at, done, origin })));
        if let Some(Place { x, y, .. }) = call.point.filter(|_| verb != "hover") {
            entries.push((at, Entry::Clicked(at, Point { x: pixels(x), y: pixels(y) })));
        }
        if let Some(Place { x, y, width, height }) = call.element {
            let place = Rect::new(pixels(x), pixels(y), pixels(width), pixels(height));
            let observe = if is_typing { Observation::ControlChanged } else { Observation::ControlTouched };
            entries.push((at, Entry::Observed(observe(at, place))));
        }
        if let Some(url) = address(call).filter(|_| verb == "open") {
            entries.push((at, Entry::Observed(Observation::Page { url: url.clone(), title: String::new() })));
            entries.push((at, Entry::Observed(Observation::Event(Event::new(at, EventKind::Navigation, url)))));
        }
    }
    entries
}

/// What is typed is never shown. A password is learnt as well, since the page may repeat it in an error or an address.
fn learn_password(call: &Call) {
    let params = &call.before.params;
    let is_named_so = params.selector.as_deref().is_some_and(|selector| selector.to_lowercase().contains("passw"));
    if let Some(typed) = params.value.as_ref().and_then(|value| value.as_str())
        && (call.is_on_password || is_named_so)
    {
        redact::update(|redactor| redactor.learn(typed, Certainty::Given, []));
    }
}

/// `None` for a call that only reads or waits.
fn verb(call: &Call) -> Option<(&'static str, Input)> {
    Some(match call.before.method.as_str() {
        "goto" => ("open", Input::Other),
        "reload" => ("reload", Input::Other),
        "goBack" => ("go back", Input::Other),
        "goForward" => ("go forward", Input::Other),
        "click" | "mouseClick" | "mouseDown" => ("click", Input::Other),
        "dblclick" => ("double-click", Input::Other),
        "tap" | "touchscreenTap" => ("tap", Input::Other),
        "check" => ("check", Input::Other),
        "uncheck" => ("uncheck", Input::Other),
        "selectOption" => ("select in", Input::Other),
        "setInputFiles" => ("upload to", Input::Other),
        "press" | "keyboardPress" => ("press", Input::Other),
        "mouseWheel" => ("scroll", Input::Other),
        "setViewportSize" => ("resize", Input::Other),
        "fill" => ("fill", Input::Typing),
        "type" | "keyboardType" | "keyboardInsertText" => ("type", Input::Typing),
        "hover" => ("hover", Input::Hover),
        "dragAndDrop" => ("drag", Input::Drag),
        _ => return None,
    })
}

fn address(call: &Call) -> Option<String> {
    Some(truncate(&without_tokens(&without_password(call.before.params.url.as_ref()?.as_str()?)), 300))
}

fn label(call: &Call, verb: &str) -> String {
    let params = &call.before.params;
    // One character may be a password's.
    let key =
        params.key.as_deref().map(|key| if key.chars().count() > 1 { quote_up_to(key, 30) } else { "a key".into() });
    let subject = key.or_else(|| Some(quote_up_to(&address(call).or(params.selector.as_deref().map(name_in))?, 80)));
    let failed = if call.error.is_some() { ", which failed" } else { "" };
    format!("{verb}{}{failed}", subject.map(|subject| format!(" {subject}")).unwrap_or_default())
}

/// The words by which a locator finds its element, or else its selector.
fn name_in(selector: &str) -> String {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"internal:[^"]*"((?:[^"\\]|\\.)+)""#).expect("the pattern is a constant"));
    let name = QUOTED.captures_iter(selector).last().map(|found| found[1].replace("\\\"", "\""));
    name.unwrap_or_else(|| selector.replace("internal:", ""))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_locator_is_named_by_its_words() {
        for (selector, name) in [
            (r#"internal:role=button[name="Save \"all\""i]"#, r#"Save "all""#),
            (r#"internal:testid=[data-testid="cart"s] >> internal:text="Pay"i >> nth=0"#, "Pay"),
            ("internal:role=dialog", "role=dialog"),
            (r#"a[href="/x"]"#, r#"a[href="/x"]"#),
        ] {
            assert_eq!(super::name_in(selector), name);
        }
    }
}
