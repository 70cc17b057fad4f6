//! The checks that need no model and no element: what never showed, findings, errors and baselines.

use std::time::Duration;

use super::screen::{Unmet, Wanted};
use super::span::{STEP_TIMEOUT, Span};
use crate::model::text::{count, quote, quote_up_to};
use crate::model::{Error, Event, FindingKind, Moment, TargetKind, VerifyOptions, ms};
use crate::verify::{Finding, TextAnswer, Verification, Warning};

/// A step without a timeout watches until the screen has settled, and at least this long after the action.
const WATCH: Duration = ms(1000);

async fn watch(span: &Span, timeout: Option<Duration>) -> Result<VerifyOptions, Unmet> {
    span.rest(STEP_TIMEOUT).await?;
    if span.buffer.check_running().is_ok() {
        tokio::time::sleep(span.mark.done + timeout.unwrap_or(WATCH) - Moment::now()).await;
    }
    Ok(VerifyOptions { first_change: Some(Duration::ZERO), ..span.ask() })
}

/// What was not seen may still have been there, or may yet come, unless the span is whole.
fn check_complete(answer: &Verification, needs_each_frame: bool) -> Result<(), Unmet> {
    let flaw = answer.warnings.iter().find_map(|warning| match warning {
        Warning::Gap(gap) => Some(format!("The recording has a gap: {}.", gap.reason)),
        Warning::Sampled(every) if needs_each_frame => {
            Some(format!("The screen is seen only every {} ms.", every.as_millis()))
        }
        Warning::Unresponsive(why) => Some(why.clone()),
        Warning::Evicted(_) => Some("The start of the span is no longer kept.".into()),
        _ => None,
    });
    let pending = answer.pending.first().map(|request| format!("{} is still pending.", quote(request)));
    let running = answer.is_still_running.then(|| "The program is still running.".into());
    flaw.or(pending).or(running).map_or(Ok(()), |why| Err(Unmet::Unsure(why)))
}

pub async fn never(span: &Span, Wanted { text, mode }: Wanted<'_>, timeout: Option<Duration>) -> Result<String, Unmet> {
    let ask = watch(span, timeout).await?;
    let answer = span
        .look(VerifyOptions { wait_text: Some(text.to_owned()), matching: mode, timeout: Some(Duration::ZERO), ..ask })
        .await?;
    let (found, how) = match answer.text.as_ref().map(|(_, found)| found) {
        Some(TextAnswer::Appeared(all)) => {
            (&all[0], format!("showed after {} ms", all[0].shown.millis_after(span.mark.at)))
        }
        Some(TextAnswer::AlreadyPresent(all)) => (&all[0], "was on screen as the last action began".into()),
        Some(TextAnswer::Undated(found)) => (found, "is on screen".into()),
        Some(TextAnswer::Doubtful(found, doubt)) => {
            return Err(Unmet::Unsure(format!("It was found {}: {}.", doubt.words(), quote(&found.line))));
        }
        Some(TextAnswer::Unavailable(why)) => return Err(Unmet::Unsure(why.clone())),
        _ if !span.buffer.has_text_history() => {
            return Err(Unmet::Unsure("This target does not tell of text that comes and goes.".into()));
        }
        _ => return check_complete(&answer, false).map(|()| String::new()),
    };
    let length = found
        .gone
        .map(|gone| format!(", for {} ms", (gone - found.shown.max(span.mark.at)).as_millis()))
        .unwrap_or_default();
    Err(Error::new(format!("{} {how}{length}, in the line {}.", quote(text), quote(&found.line))).into())
}

pub async fn no_glitch(span: &Span, kinds: &[FindingKind], timeout: Option<Duration>) -> Result<String, Unmet> {
    let answer = span.look(watch(span, timeout).await?).await?;
    let line = |Finding { kind, during, text, cause, .. }: &Finding| {
        let cause = cause.as_ref().map(|cause| format!(" Likely cause: {cause}.")).unwrap_or_default();
        format!("{} after {} ms: {text}.{cause}", kind.name(), during.start.millis_after(span.mark.at))
    };
    // An app that tells of a mock's failure has done right.
    let (rules, events) = (span.buffer.rules(), span.buffer.events_since(span.mark.at));
    let is_handled = |finding: &Finding| {
        finding.is_admitted && events.iter().any(|event| event.at == finding.during.start && rules.provoked(event))
    };
    let is_glitch = |finding: &&Finding| kinds.contains(&finding.kind) && !is_handled(finding);
    let found: Vec<String> = answer.findings.iter().filter(is_glitch).map(line).collect();
    if found.is_empty() {
        // All other kinds can come and go between two screenshots.
        let is_brief = |kind: &FindingKind| !matches!(kind, FindingKind::Error | FindingKind::Stuck);
        check_complete(&answer, kinds.iter().any(is_brief)).map(|()| String::new())
    } else {
        Err(Error::new(found.join("\n")).into())
    }
}

/// Waits for the errors that the last action may bring.
pub async fn await_errors(span: &Span, timeout: Option<Duration>) -> Result<(), Unmet> {
    if !matches!(span.buffer.capabilities.kind, TargetKind::Page | TargetKind::Phone) {
        return Err(Error::new(
            "Only a page or a phone reports errors. Use verify_never with an error's words, or verify_exit.",
        )
        .into());
    }
    watch(span, timeout).await?;
    span.buffer.catch_up().await;
    span.buffer
        .pending_requests(span.mark.at)
        .first()
        .map_or(Ok(()), |request| Err(Unmet::Unsure(format!("{} is still pending.", quote(request)))))
}

pub fn no_errors(errors: &[Event]) -> Result<(), Unmet> {
    let some: Vec<String> = errors.iter().take(5).map(|event| quote_up_to(&event.text, 300)).collect();
    if errors.is_empty() {
        Ok(())
    } else {
        Err(Error::new(format!("{} in this test: {}.", count(errors.len(), "error"), some.join("; "))).into())
    }
}
