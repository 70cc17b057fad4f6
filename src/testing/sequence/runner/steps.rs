//! Carries out one step, and captures its result.

use std::time::Duration;

use super::super::event::{Event, Step};
use super::step_runner::{StepRunner, as_it_stands};
use super::waits;
use crate::model::{Button, Error, Moment, Result, Until, VerifyOptions, without_password};
use crate::session;
use crate::session::{ActOptions, Intent, Locator, Purpose, Viewing};
use crate::store::Stored;

/// Calls `keep` with each capture as it is made.
pub async fn run(
    runner: &mut StepRunner<'_>,
    step: &Step,
    next: Option<&Step>,
    mut keep: impl FnMut(Stored),
) -> Result<()> {
    let watched = std::mem::take(&mut runner.armed);
    if let Some(Event::Mutation(Some(element))) = next.map(|next| &next.event) {
        runner.armed = session::act::identify(runner.buffer, element, Purpose::Reveal).await.unwrap_or_default();
    }
    runner.is_text_next = next.is_some_and(|next| matches!(next.event, Event::Text(_)));
    let (mut event, mut cut) = (step.given.clone(), None);
    let (began, action) = (Moment::now(), runner.action.at);
    let locator = |element: &String| Locator::Element(element.clone());
    let viewing = match &step.event {
        Event::Now => {
            runner.look(runner.action.clone(), VerifyOptions { timeout: runner.timeout, ..as_it_stands() }).await?
        }
        Event::Click(element) => {
            let click =
                Intent::Click { locator: locator(element), button: Button::Left, count: 1, hold: Duration::ZERO };
            act(runner, click).await?.0
        }
        Event::Hover(element) => act(runner, Intent::Hover(locator(element))).await?.0,
        Event::Open(address) => {
            event = without_password(&event);
            act(runner, Intent::Open(address.clone())).await?.0
        }
        Event::Fill(field, text) => {
            let (viewing, is_secret) =
                act(runner, Intent::Fill { text: text.clone(), into: field.as_ref().map(locator) }).await?;
            event = if is_secret { step.masked() } else { event };
            viewing
        }
        Event::Press(keys) => {
            let (viewing, is_secret) = act(runner, Intent::Press { keys: keys.clone(), into: None }).await?;
            event = if is_secret { "press:•••".into() } else { event };
            viewing
        }
        Event::Await(gesture, element) => {
            let viewing = waits::await_gesture(runner, *gesture, element.as_deref()).await?;
            cut = waits::next_action(runner);
            viewing
        }
        Event::Mutation(element) => waits::await_mutation(runner, element.as_deref(), watched).await?,
        Event::Text(text) => waits::await_text(runner, text).await?,
        Event::Script(script) => waits::await_script(runner, script).await?,
        Event::Interval(period, count) => {
            for tick in 1..=*count {
                tokio::time::sleep(began + *period * tick - Moment::now()).await;
                let ask =
                    VerifyOptions { timeout: Some(Duration::ZERO), until: Some(Until::Settled), ..as_it_stands() };
                let viewing = runner.look(runner.since_captured(), ask).await?;
                keep(capture(runner, viewing, &event, None).await?);
                if tick < *count {
                    runner.buffer.check_running()?;
                }
            }
            runner.mutations_from = runner.captured;
            return Ok(());
        }
    };
    if runner.is_standing && runner.buffer.sequence.covers(viewing.answer.mark.done) {
        runner.captured = viewing.answer.now;
    } else {
        keep(capture(runner, viewing, &event, cut).await?);
    }
    // What an action has changed counts for the next step, which had no chance to see it happen.
    runner.mutations_from = if runner.action.at == action { runner.captured } else { runner.action.at };
    Ok(())
}

/// Stores what was on screen since the last action, when a step has failed.
pub async fn keep_failure(runner: &StepRunner<'_>, step: &Step, error: &Error) -> Result<Stored> {
    let why = format!("The sequence stopped here: {}", error.cause());
    session::capture::keep_failure(runner.buffers, runner.buffer, runner.action.clone(), step.masked(), why).await
}

async fn capture(runner: &mut StepRunner<'_>, viewing: Viewing, event: &str, cut: Option<Moment>) -> Result<Stored> {
    runner.captured = viewing.answer.now;
    session::capture::capture(runner.buffers, runner.buffer, viewing, event, cut).await
}

/// Also returns whether a password was typed.
async fn act(runner: &mut StepRunner<'_>, intent: Intent) -> Result<(Viewing, bool)> {
    let acted = session::act::act(
        runner.buffers,
        runner.buffer,
        intent,
        ActOptions { timeout: runner.timeout, awaits_text: runner.is_text_next, takes_first: false },
    )
    .await?;
    runner.begin(acted.mark.clone());
    Ok((runner.result_of(acted.mark).await?, acted.is_secret))
}
