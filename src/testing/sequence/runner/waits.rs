//! The steps that wait: for someone else, for a change, for a text, for a script.

use std::time::Duration;

use super::step_runner::{StepRunner, WAIT, as_it_stands};
use crate::adapter::{Document, ScriptResult};
use crate::model::text::{fold, quote};
use crate::model::{Element, Error, Gesture, Interaction, Moment, Rect, Result, Until, VerifyOptions, ms};
use crate::session;
use crate::session::{Buffer, Purpose, Viewing};
use crate::timeline::Mark;
use crate::verify::TextAnswer;

/// For a person.
const LONG_WAIT: Duration = ms(30_000);
const FOREVER: Duration = ms(1 << 40);
const POLL: Duration = ms(50);
/// Keystrokes with less than this between them are one input.
const TYPING: Duration = ms(700);

fn limit(runner: &StepRunner<'_>, default: Duration) -> Wait {
    let limit = runner.timeout.unwrap_or(if runner.is_standing { FOREVER } else { default });
    Wait { limit, deadline: Moment::now() + limit }
}

pub(super) async fn await_gesture(
    runner: &mut StepRunner<'_>,
    gesture: Gesture,
    element: Option<&str>,
) -> Result<Viewing> {
    let (wait, mut known) = (limit(runner, LONG_WAIT), Vec::new());
    let from = if gesture == Gesture::Navigate { runner.navigations_from } else { runner.gestures_from };
    let found = loop {
        if runner.buffer.closing.is_cancelled() {
            runner.buffer.catch_up().await;
        }
        let all = runner.buffer.interactions(from);
        let candidates: Vec<&Interaction> = all.iter().filter(|one| one.gesture == gesture).collect();
        // A field is looked for at the start too, since the input may make it go.
        if let Some(element) = element.filter(|_| known.is_empty() || !candidates.is_empty()) {
            known.extend(session::act::identify(runner.buffer, element, Purpose::Edit).await.unwrap_or_default());
        }
        let is_meant = |one: &&Interaction| known.iter().any(|own: &Element| Some(&own.handle) == one.element.as_ref());
        if let Some(found) = candidates.into_iter().find(|one| element.is_none() || is_meant(one)) {
            break found.clone();
        }
        wait.check(runner.buffer, || match (gesture, element) {
            (Gesture::Navigate, _) => "The address did not change".into(),
            (Gesture::Click, _) => "Nobody else clicked (click:<element> does it itself)".into(),
            (_, Some(element)) if known.is_empty() => format!("No field matched {}", quote(element)),
            (Gesture::Input, _) => "Nobody typed there".into(),
        })?;
        let after = all.last().map_or(from, |last| last.at + Duration::from_micros(1));
        runner
            .buffer
            .await_interaction(after, if element.is_some() { wait.left().min(ms(1000)) } else { wait.left() })
            .await;
    };
    if gesture == Gesture::Navigate {
        runner.navigations_from = found.at + Duration::from_micros(1);
        return runner.result_of(Mark::unlisted(found.at, "navigate".into())).await;
    }
    let verb = if gesture == Gesture::Click { "click" } else { "input in" };
    let name = Some(&found.name).filter(|name| !name.is_empty()).map(|name| format!("{verb} {}", quote(name)));
    let done = if gesture == Gesture::Input { end_of_typing(runner, &found).await } else { found.at };
    let action = Mark { done, ..Mark::unlisted(found.at, name.unwrap_or_default()) };
    runner.begin(action.clone());
    runner.result_of(action).await
}

/// The time of the last keystroke in the same field, once there is a pause or something else is done.
async fn end_of_typing(runner: &StepRunner<'_>, first: &Interaction) -> Moment {
    let mut last = first.at;
    loop {
        let all = runner.buffer.interactions(last + Duration::from_micros(1));
        match all.iter().find(|one| one.gesture != Gesture::Navigate) {
            Some(one) if one.gesture == Gesture::Input && one.element == first.element && one.at - last < TYPING => {
                last = one.at;
            }
            None if Moment::now() - last < TYPING => tokio::time::sleep(POLL).await,
            _ => return last,
        }
    }
}

/// When someone went on to the next click or input. A script does so before the screen has settled.
pub(super) fn next_action(runner: &StepRunner<'_>) -> Option<Moment> {
    let later = runner.buffer.interactions(runner.gestures_from.max(runner.navigations_from));
    later.iter().find(|one| one.gesture != Gesture::Navigate).map(|one| one.at)
}

pub(super) async fn await_mutation(
    runner: &mut StepRunner<'_>,
    element: Option<&str>,
    mut watched: Vec<Element>,
) -> Result<Viewing> {
    let (wait, from) = (limit(runner, WAIT), runner.mutations_from);
    let mark = if from == runner.action.at { runner.action.clone() } else { Mark::unlisted(from, String::new()) };
    loop {
        if let Some(element) = element.filter(|_| watched.is_empty()) {
            watched = session::act::identify(runner.buffer, element, Purpose::Reveal).await?;
        }
        let has_changed = match runner.buffer.document() {
            _ if element.is_some() && watched.is_empty() => false,
            // The page's clock counts whole milliseconds.
            Some(document) => last_mutation(document, &watched).await? >= Some(from - ms(1)),
            None => {
                let region = watched.iter().map(|element| element.rect).reduce(Rect::union);
                let ask = VerifyOptions {
                    region,
                    timeout: Some(wait.left().min(ms(1000))),
                    until: Some(Until::Settled),
                    ..VerifyOptions::default()
                };
                runner.look(mark.clone(), ask).await?.answer.last_change.is_some()
            }
        };
        if has_changed {
            return runner.once_drawn(mark).await;
        }
        wait.check(runner.buffer, || match element.filter(|_| watched.is_empty()) {
            Some(element) => format!("No visible element matched {}", quote(element)),
            None => "Nothing changed there".into(),
        })?;
        tokio::time::sleep(POLL).await;
    }
}

pub(super) async fn await_text(runner: &mut StepRunner<'_>, text: &str) -> Result<Viewing> {
    let is_again = runner.texts.contains(&fold(text));
    let (wait, mark) = (limit(runner, WAIT), if is_again { runner.since_captured() } else { runner.action.clone() });
    let ask = |timeout| VerifyOptions {
        wait_text: Some(text.to_owned()),
        timeout,
        until: Some(Until::Settled),
        ..as_it_stands()
    };
    loop {
        let viewing = runner.look(mark.clone(), ask(Some(wait.left().min(ms(1000))))).await?;
        let problem = match viewing.answer.text.as_ref().map(|(_, answer)| answer) {
            Some(TextAnswer::Appeared(_)) => None,
            // An old text must not pass for the result of an action. Before any, it is just what was waited for.
            Some(TextAnswer::AlreadyPresent(all)) => {
                let will_do = runner.is_untouched && !is_again && all.iter().any(|found| found.gone.is_none());
                (!will_do).then(|| "The text was already there, and did not appear anew".to_owned())
            }
            Some(TextAnswer::Undated(_)) => {
                let will_do = runner.is_untouched && !is_again;
                (!will_do).then(|| "The text is there, but was not seen to appear".to_owned())
            }
            Some(TextAnswer::Doubtful(found, doubt)) => {
                Some(format!("The text was found only {}, {}, and did not appear", doubt.words(), quote(&found.line)))
            }
            Some(TextAnswer::Unavailable(why)) => Some(format!("{why} The text was not seen")),
            Some(TextAnswer::Absent(_)) | None => Some("The text did not appear".to_owned()),
        };
        let Some(problem) = problem else {
            runner.texts.push(fold(text));
            return if viewing.answer.settled { Ok(viewing) } else { runner.look(mark, ask(None)).await };
        };
        wait.check(runner.buffer, || problem)?;
        tokio::time::sleep(POLL).await;
    }
}

pub(super) async fn await_script(runner: &mut StepRunner<'_>, script: &str) -> Result<Viewing> {
    let document = runner.buffer.document().ok_or_else(|| Error::new("This target runs no JavaScript."))?;
    let (wait, mut thrown) = (limit(runner, WAIT), None);
    loop {
        match tokio::time::timeout(wait.left().max(ms(500)), document.test(script)).await {
            Ok(Ok(ScriptResult::True)) => break,
            Ok(Ok(ScriptResult::NotYet(why))) => thrown = why,
            Ok(Ok(ScriptResult::Rejected(why))) => {
                return Err(Error::new(format!("The script's promise was rejected: {}.", quote(&why))));
            }
            Ok(Err(error)) => return Err(error),
            Err(_) => {}
        }
        let threw = thrown.as_ref().map(|why| format!(" threw {}, and", quote(why))).unwrap_or_default();
        wait.check(runner.buffer, || format!("The script{threw} did not become true"))?;
        tokio::time::sleep(POLL).await;
    }
    runner.once_drawn(runner.since_captured()).await
}

/// Without elements, that of the whole document.
async fn last_mutation(document: &dyn Document, elements: &[Element]) -> Result<Option<Moment>> {
    let mut latest = if elements.is_empty() { document.mutated_at(None).await? } else { None };
    for element in elements.iter().take(20) {
        latest = latest.max(document.mutated_at(Some(&element.handle)).await?);
    }
    Ok(latest)
}

struct Wait {
    limit: Duration,
    deadline: Moment,
}

impl Wait {
    fn left(&self) -> Duration {
        self.deadline - Moment::now()
    }

    /// An error if waiting on is of no use. `problem` says what has not happened.
    fn check(&self, buffer: &Buffer, problem: impl FnOnce() -> String) -> Result<()> {
        match buffer.check_running() {
            Err(error) => Err(Error::new(format!("{}. {}", problem(), error.cause()))),
            Ok(()) if self.left().is_zero() => {
                Err(Error::new(format!("{} within {} ms.", problem(), self.limit.as_millis()))
                    .next("Look at the captures so far, or pass a larger `timeout_ms`."))
            }
            Ok(()) => Ok(()),
        }
    }
}
