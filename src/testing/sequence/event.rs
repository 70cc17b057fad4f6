//! Events as users write them, and what each needs of its target.

use std::time::Duration;

use super::split;
use crate::adapter::Capabilities;
use crate::model::text::{fold, nearest, quote_up_to};
use crate::model::{Chord, Error, Gesture, Result, Target, ms, parse_duration, without_password};

const NAMES: [&str; 9] = ["click", "input", "press", "hover", "navigate", "mutation", "text", "custom", "interval"];
const FORMS: &str = "Events are click:<element>, input:<element>=<text>, press:<keys>, hover:<element>, \
    navigate:<url>, interval:<duration>x<count>, and the waits click, input, input:<element>, navigate, mutation, \
    mutation:<element>, text:<text> and custom:<script>.";
const MAX_CAPTURES: usize = 1000;
const PERIODS: std::ops::RangeInclusive<Duration> = ms(10)..=ms(3_600_000);

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Now,
    Click(String),
    /// Without an element, the text goes where the focus is.
    Fill(Option<String>, String),
    Press(String),
    Hover(String),
    Open(String),
    /// Someone else does it, perhaps to that element.
    Await(Gesture, Option<String>),
    Mutation(Option<String>),
    Text(String),
    Script(String),
    Interval(Duration, u32),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub given: String,
    pub event: Event,
}

/// No events at all mean one capture, now.
pub fn parse_all(events: &[String]) -> Result<Vec<Step>> {
    let parse = |(index, given): (usize, &String)| {
        let event = Event::parse(given).map_err(|error| error.within(&place(index, &without_typed(given))))?;
        Ok(Step { given: given.clone(), event })
    };
    let steps: Vec<Step> = events.iter().enumerate().map(parse).collect::<Result<_>>()?;
    if steps.iter().map(Step::captures).sum::<usize>() > MAX_CAPTURES {
        return Err(Error::new(format!("The events would make over {MAX_CAPTURES} captures.")).next("Pass fewer."));
    }
    Ok(if steps.is_empty() { vec![Step { given: "now".into(), event: Event::Now }] } else { steps })
}

/// "Event 2, "click:Save"".
pub fn place(index: usize, event: &str) -> String {
    format!("Event {}, {}", index + 1, quote_up_to(event, 120))
}

/// Until it has been typed, nobody knows whether a text is a password.
fn without_typed(given: &str) -> String {
    let (name, argument) = given.split_once(':').unwrap_or((given, ""));
    let is_known = NAMES.iter().any(|known| name.trim().eq_ignore_ascii_case(known) && *known != "input");
    match field_end(argument).filter(|_| !is_known) {
        Some(end) => format!("{name}:{}=•••", &argument[..end]),
        None => without_password(given),
    }
}

/// Where the element of `input:` ends: at the first `=` that is not that of a `css=` or `text=`.
fn field_end(argument: &str) -> Option<usize> {
    let signs = split::outside(argument, '=');
    match signs.first().map(|&first| argument[..first].trim()) {
        Some("css") => signs.get(1).copied(),
        Some("text") => signs.get(1).or(signs.first()).copied(),
        _ => signs.first().copied(),
    }
}

/// `None` if it is blank.
fn unquoted(text: &str) -> Option<String> {
    let text = text.trim();
    let within = |sign: char| text.strip_prefix(sign)?.strip_suffix(sign).filter(|inner| !inner.contains(sign));
    Some(within('"').or_else(|| within('\'')).unwrap_or(text).to_owned()).filter(|text| !fold(text).is_empty())
}

impl Event {
    fn parse(text: &str) -> Result<Self> {
        let (name, argument) = text.split_once(':').map_or((text, None), |(name, rest)| (name, Some(rest)));
        let name = name.trim().to_lowercase();
        let needs =
            |what: &str| Error::new(format!("It lacks its {what}.")).next(format!("Write it as {name}:<{what}>."));
        let given = |what: &str| argument.and_then(unquoted).ok_or_else(|| needs(what));
        let verbatim = |what: &str| given(what).map(|_| argument.unwrap_or_default().trim().to_owned());
        Ok(match (name.as_str(), argument) {
            ("click", None) => Self::Await(Gesture::Click, None),
            ("click", _) => Self::Click(given("element")?),
            ("input", None) => Self::Await(Gesture::Input, None),
            ("input", Some(argument)) => match field_end(argument) {
                Some(end) => Self::Fill(unquoted(&argument[..end]), argument[end + 1..].to_owned()),
                None => Self::Await(Gesture::Input, Some(given("element")?)),
            },
            ("press", _) => Chord::parse_all(&verbatim("keys")?).and(verbatim("keys")).map(Self::Press)?,
            ("hover", _) => Self::Hover(given("element")?),
            ("navigate", None) => Self::Await(Gesture::Navigate, None),
            ("navigate", _) => Self::Open(address(given("url")?)?),
            ("mutation", None) => Self::Mutation(None),
            ("mutation", _) => Self::Mutation(Some(given("element")?)),
            ("text", _) => Self::Text(given("text")?),
            ("custom", _) => Self::Script(verbatim("script")?),
            ("interval", _) => interval(argument.unwrap_or_default())?,
            _ => {
                let guess = nearest(&name, NAMES).map(|name| format!("Did you mean {name}? ")).unwrap_or_default();
                return Err(Error::new("There is no such event.").next(guess + FORMS));
            }
        })
    }
}

fn address(text: String) -> Result<String> {
    if text.contains("://") {
        Target::parse(&text, std::path::Path::new(""))?;
    }
    Ok(text)
}

fn interval(argument: &str) -> Result<Event> {
    let parse = |(period, count): (&str, &str)| Some((parse_duration(period)?, count.trim().parse::<u32>().ok()?));
    match argument.rsplit_once(['x', 'X', '×']).and_then(parse) {
        Some((period, count @ 1..)) if PERIODS.contains(&period) => Ok(Event::Interval(period, count)),
        _ => Err(Error::new("It needs a duration of 10ms to 60m, and a count of 1 or more.")
            .next("Write it like interval:500msx4.")),
    }
}

impl Step {
    pub fn captures(&self) -> usize {
        if let Event::Interval(_, count) = self.event { count as usize } else { 1 }
    }

    /// As it may be shown before it has run, or when it typed a password.
    pub fn masked(&self) -> String {
        without_typed(&self.given)
    }

    /// An error if the event has no meaning on a target of that adapter.
    pub fn check(&self, adapter: &str, can: &Capabilities) -> Result<()> {
        let input = (can.input, "is only watched", "Act by other means, and use mutation or interval.");
        let text = (can.text, "has no text or elements to read", "Use mutation or interval.");
        let fields = (can.fields, "has no fields", "Write input:=<text> to type into it.");
        let addresses = (can.addresses, "has no address", "Use text:<text> or mutation to wait for another screen.");
        let others =
            (can.sees_others, "cannot tell what others do in it", "Wait for the result, with text:<text> or mutation.");
        let needed = match &self.event {
            Event::Now | Event::Interval(..) | Event::Mutation(None) => vec![],
            Event::Click(_) | Event::Hover(_) => vec![input, text],
            Event::Fill(Some(_), _) => vec![input, fields],
            Event::Fill(None, _) | Event::Press(_) => vec![input],
            Event::Open(_) => vec![addresses],
            Event::Await(Gesture::Navigate, _) => vec![addresses, others],
            Event::Await(..) => vec![others],
            Event::Mutation(Some(_)) | Event::Text(_) => vec![text],
            Event::Script(_) => vec![(can.scripts, "runs no JavaScript", "Use text:<text> or mutation.")],
        };
        match needed.into_iter().find(|(has, ..)| !has) {
            Some((_, lack, instead)) => Err(Error::new(format!("A {adapter} target {lack}.")).next(instead)),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, expected: Event) {
        assert_eq!(Event::parse(text), Ok(expected), "{text}");
    }

    #[test]
    fn input_splits_at_the_first_free_equals_sign() {
        let fill = |field: &str, text: &str| Event::Fill(Some(field.into()), text.into());
        check("input:input[name=\"a]=b\"]=x=1 ", fill("input[name=\"a]=b\"]", "x=1 "));
        check("Input: Owner's name =O'Hara", fill("Owner's name", "O'Hara"));
        check("input:\"a=b\"=", fill("a=b", ""));
        check("input:css=#a=b", fill("css=#a", "b"));
        check("input:text=b", fill("text", "b"));
        check("input:=ls", Event::Fill(None, "ls".into()));
        check("input:[name=q]", Event::Await(Gesture::Input, Some("[name=q]".into())));
    }

    #[test]
    fn the_other_forms_are_read() {
        check("navigate:http://a:1/b", Event::Open("http://a:1/b".into()));
        check("interval:1.5s x 3", Event::Interval(ms(1500), 3));
        check("interval:200x2", Event::Interval(ms(200), 2));
        check("custom:'a' < 'b'", Event::Script("'a' < 'b'".into()));
    }

    #[test]
    fn a_mistake_names_its_event_and_no_typed_text() {
        let error = |text: &str| parse_all(&["click".into(), text.into()]).unwrap_err().to_string();
        let slip = error("inptu:Password=hunter2");
        assert!(slip.starts_with("Event 2, ") && slip.contains("mean input?") && !slip.contains("hunter2"), "{slip}");
        for text in ["", "click:", "text: ", "hover", "press:Entre", "interval:1s", "interval:0x3", "interval:nanx1"] {
            assert!(error(text).contains("Next: "), "{text}");
        }
        assert!(error("interval:1sx5000").contains("over 1000"));
    }

    #[test]
    fn no_text_makes_it_panic() {
        let parts =
            ["input:", "interval:", "press:", "css", "=", "'", "\"", "[", ")", "é", "×", "1", "s", ",", "\\", " "];
        for text in crate::model::text::jumbles(&parts).take(20_000) {
            let events = split::events_in(&text);
            assert!(events.iter().all(|event| text.contains(event)));
            assert!(
                parse_all(&events).map_or_else(|error| error.cause().starts_with(['E', 'T']), |all| !all.is_empty())
            );
        }
    }
}
