//! Errors, and what was said or sent twice.

use std::collections::HashSet;
use std::time::Duration;

use super::causes::{has_failed, request_name};
use super::evidence::{Evidence, SOON, name};
use super::finding::Finding;
use crate::analysis::{Kind, State};
use crate::model::text::{fold, has_error_word, quote_up_to};
use crate::model::{Event, EventKind, Fault, FindingKind, Interval, Moment, TextSpan, ms};
use crate::timeline::Request;
use crate::verify::progress::tells_of_progress;

/// Two that are further apart may each have had a reason.
const TWICE_WITHIN: Duration = ms(1000);
/// The screen's answer to an error comes within this time.
const ANSWERED_WITHIN: Duration = ms(1500);
/// What began this soon after an earlier mark was that action's.
const PROMPTED: Duration = ms(1500);

/// Whether it went on by itself before the action, as a poll or a heartbeat does.
fn is_unprompted(evidence: &Evidence, at: Moment) -> bool {
    let mut marks = evidence.snapshot.earlier_marks.iter();
    at < evidence.mark && !marks.any(|mark| Interval::new(mark.at, mark.done + PROMPTED).contains(at))
}

pub fn duplicates(evidence: &Evidence) -> Vec<Finding> {
    let message = if evidence.has_text() { same_words(evidence) } else { same_looks(evidence) };
    let write = same_write(evidence);
    let cause = write.as_ref().map(|write| write.text.clone());
    message.map(|message| Finding { cause, ..message }).or(write).into_iter().collect()
}

fn same_words(evidence: &Evidence) -> Option<Finding> {
    let has_passed = |span: &TextSpan| {
        span.line.backing.is_some() && evidence.states.iter().any(|state| state.text.contains(&span.line.text))
    };
    let is_message = |span: &&TextSpan| {
        (span.line.is_alert || has_passed(span)) && span.line.text.contains(' ') && !tells_of_progress(&span.line.text)
    };
    let messages: Vec<&TextSpan> =
        evidence.new_lines().filter(|span| !span.line.scrolled_in).filter(is_message).take(200).collect();
    let now = evidence.outcome.now;
    messages.iter().enumerate().find_map(|(index, first)| {
        let is_twin = |other: &TextSpan| {
            let is_beside = other.during(now).shared(first.during(now)) >= SOON
                && first.line.objects().any(|place| Some(place) != other.line.object());
            other.line.text == first.line.text && other.shown - first.shown <= TWICE_WITHIN && is_beside
        };
        let second = messages[index + 1..].iter().find(|other| is_twin(other))?;
        // Toasts may share a title or a subtitle, and the fields of a form their "This is required".
        let has_other_words = |span: &TextSpan| {
            let is_with_it = |other: &&TextSpan| {
                other.shown == span.shown
                    && other.line.object().zip(span.line.rect).is_some_and(|(object, rect)| object.overlaps(rect))
            };
            evidence.new_lines().filter(is_with_it).map(|other| &other.line.text).collect::<Vec<_>>()
        };
        let other = second.line.object()?;
        let one = first.line.objects().filter(|place| !place.overlaps(other)).last()?;
        let are_stacked =
            one.grown(one.height.min(other.height) * 3 / 4).overlaps(other) && first.line.backing.is_some();
        let during = first.during(now).intersection(second.during(now));
        let text = format!("{} showed twice", quote_up_to(&first.line.text, 80));
        let [ours, theirs] = [first, second].map(|span| has_other_words(span).into_iter().collect::<HashSet<_>>());
        (are_stacked && ours == theirs)
            .then(|| evidence.finding(FindingKind::Duplicate, during, one.union(other), text))
    })
}

fn same_looks(evidence: &Evidence) -> Option<Finding> {
    let is_double = |state: &&&State| {
        state.kind == Kind::Held
            && state.looks.colored > 0
            && state.during.length() >= SOON
            && evidence.outcome.analysis.has_twin(evidence.frames, state)
    };
    let state = evidence.states.iter().take(4).find(is_double)?;
    Some(evidence.finding_of(
        FindingKind::Duplicate,
        state,
        format!("{} showed twice", name(&state.text, "the same message")),
    ))
}

fn same_write(evidence: &Evidence) -> Option<Finding> {
    let is_same = |one: &Request, other: &Request| one.name == other.name && one.body == other.body;
    let is_write = |request: &&Request| {
        request.body.is_some()
            && ["POST ", "PUT ", "PATCH ", "DELETE "].iter().any(|method| request.name.starts_with(method))
    };
    let writes: Vec<&Request> =
        evidence.requests.iter().filter(|request| request.started >= evidence.mark).filter(is_write).collect();
    writes.iter().enumerate().find_map(|(index, first)| {
        let second = writes[index + 1..]
            .iter()
            .find(|other| is_same(first, other) && other.started - first.started <= TWICE_WITHIN)?;
        let is_retry = has_failed(first) && first.ended.is_some_and(|end| end <= second.started);
        let is_poll = writes.iter().filter(|other| is_same(first, other)).count() > 3
            || evidence
                .requests
                .iter()
                .any(|earlier| is_same(first, earlier) && is_unprompted(evidence, earlier.started));
        let text = format!("{} was sent twice with the same body", request_name(evidence, &first.name));
        (!is_retry && !is_poll && !evidence.has_navigated(second.started))
            .then(|| evidence.finding(FindingKind::Duplicate, Interval::new(first.started, second.started), None, text))
    })
}

pub fn errors(evidence: &Evidence) -> Vec<Finding> {
    let mut told = HashSet::new();
    let was_failing = |event: &Event| {
        evidence.snapshot.events.iter().any(|earlier| earlier.text == event.text && is_unprompted(evidence, earlier.at))
    };
    let events =
        evidence.snapshot.events_since(evidence.mark).filter(|event| told.insert(&event.text) && !was_failing(event));
    let finding = |event: &Event| {
        let what = match (&event.fault, event.kind) {
            (Some(Fault::Uncaught), _) => format!("the page threw {}", quote_up_to(&event.text, 160)),
            (_, EventKind::RequestFailed) => failed_request(evidence, event)?,
            _ => return None,
        };
        let answered = Interval::new(event.at - SOON / 4, event.at + ANSWERED_WITHIN);
        let answers = evidence
            .new_lines()
            .filter(|span| answered.contains(span.shown) && span.line.text.contains(char::is_alphabetic));
        let next = answers.clone().min_by_key(|span| (!span.line.is_alert, span.line.backing.is_none(), span.shown));
        let admission = next.filter(|span| admits_failure(&span.line.text));
        // An error message that is followed by "Saved" has told the user nothing.
        let denial = admission.and_then(|first| {
            let mut messages = answers.filter(|span| span.line.is_alert || span.line.backing.is_some());
            messages.find(|span| span.shown > first.shown + SOON / 4 && !admits_failure(&span.line.text))
        });
        // Without a text history, a caption may tell.
        let is_next = |state: &&&State| !state.text.is_empty() && answered.contains(state.during.start);
        if let Some(state) = evidence.states.iter().find(is_next).filter(|_| !evidence.has_text()) {
            let text = format!("{what}; then {} showed", name(&state.text, ""));
            return Some(Finding {
                during: Interval::new(event.at, event.at),
                ..evidence.finding_of(FindingKind::Error, state, text)
            });
        }
        let then = match next {
            Some(span) => format!("; then {} showed", quote_up_to(&span.line.text, 80)),
            None if evidence.has_text() => "; no new text followed".into(),
            None => String::new(),
        };
        let denied = denial.map(|span| format!(", and then {}", quote_up_to(&span.line.text, 80))).unwrap_or_default();
        let (is_admitted, next) = (admission.is_some() && denial.is_none(), denial.or(next));
        let frame = next
            .and_then(|span| evidence.snapshot.frames.best_of(span.during(evidence.outcome.now)))
            .map(|frame| frame.id);
        let found = evidence.finding(
            FindingKind::Error,
            Interval::new(event.at, event.at),
            next.and_then(|span| span.line.object()),
            what + &then + &denied,
        );
        Some(Finding { frame: frame.or(found.frame), is_admitted, ..found })
    };
    events.filter_map(finding).collect()
}

fn admits_failure(line: &str) -> bool {
    let line = format!(" {}", fold(line));
    let has = |words: &[&str]| words.iter().any(|word| line.contains(word));
    (has_error_word(&line) || has(&[" not ", "n't ", " unable ", " try again"]))
        && !has(&[" no error", " 0 ", " without "])
}

/// The event's text is why it failed, and then its name. Healthy pages miss a picture, or ask whether someone is signed in.
fn failed_request(evidence: &Evidence, event: &Event) -> Option<String> {
    let request =
        evidence.requests.iter().rfind(|request| event.text.ends_with(&request.name) && request.started <= event.at)?;
    let (why, name) = (event.text.strip_suffix(&request.name)?.trim(), request_name(evidence, &request.name));
    let (is_read, is_own) = (request.name.starts_with("GET "), name.contains(" /"));
    let is_file =
        request.name.split('?').next().and_then(|path| path.rsplit('/').next()).is_some_and(|file| file.contains('.'));
    let is_refusal = why.starts_with('4');
    let is_routine =
        is_read && (is_refusal && is_file || evidence.has_navigated(request.started) && (is_refusal || !is_own));
    let outcome = if why.parse::<u16>().is_ok() {
        format!("gave {why}")
    } else {
        format!("failed with {}", quote_up_to(why, 60))
    };
    (request.started >= evidence.mark && !is_routine).then(|| format!("{name} {outcome}"))
}
