//! What happened just before a glitch.

use super::evidence::{Evidence, SOON};
use crate::model::text::quote_up_to;
use crate::model::{Fault, Interval, Moment, ms, without_tokens};
use crate::timeline::Request;

/// A request's name, without the origin if that is the page's own.
pub fn request_name(evidence: &Evidence, name: &str) -> String {
    let page = evidence.snapshot.pages.last().and_then(|page| url::Url::parse(&page.url).ok());
    let origin = page.map(|page| page.origin().ascii_serialization()).unwrap_or_default();
    quote_up_to(&without_tokens(name).replacen(&format!(" {origin}/"), " /", 1), 100)
}

pub fn has_failed(request: &Request) -> bool {
    request.status.is_some_and(|status| status == 0 || status >= 400)
}

fn ending_at<'a>(evidence: &'a Evidence, at: Moment) -> impl Iterator<Item = &'a Request> {
    let just_before = Interval::new(at - SOON, at + ms(30));
    evidence.requests.iter().filter(move |request| {
        request.started >= evidence.mark && request.answered.is_some_and(|end| just_before.contains(end))
    })
}

/// The failure that came just before `at`.
pub fn failure_before(evidence: &Evidence, at: Moment) -> Option<String> {
    let failed = ending_at(evidence, at).find(|request| has_failed(request)).map(|request| match request.status {
        Some(status @ 1..) => format!("{} had just given {status}", request_name(evidence, &request.name)),
        _ => format!("{} had just failed", request_name(evidence, &request.name)),
    });
    let mut events =
        evidence.snapshot.events_since(evidence.mark.max(at - SOON)).filter(|event| event.at <= at + ms(30));
    let thrown = events.find(|event| event.fault == Some(Fault::Uncaught));
    failed.or_else(|| thrown.map(|event| format!("the page had just thrown {}", quote_up_to(&event.text, 120))))
}

/// That, or else the answer that had just come.
pub fn before(evidence: &Evidence, at: Moment) -> Option<String> {
    // That a page has loaded explains nothing on it.
    let is_data = |request: &&Request| evidence.snapshot.pages.iter().all(|page| !request.name.ends_with(&page.url));
    let answered = ending_at(evidence, at).filter(is_data).max_by_key(|request| request.answered);
    failure_before(evidence, at)
        .or_else(|| Some(format!("{} had just been answered", request_name(evidence, &answered?.name))))
}

/// The request that something stood in for, until its answer came.
pub fn awaited(evidence: &Evidence, during: Interval) -> Option<String> {
    let request = ending_at(evidence, during.end)
        .filter(|request| request.started <= during.middle() && request.answered >= Some(during.middle()))
        .max_by_key(|request| request.answered);
    let awaited =
        request.map(|request| format!("it lasted until {} was answered", request_name(evidence, &request.name)));
    awaited.or_else(|| before(evidence, during.start))
}
