//! `capture-on`: a running buffer stores a capture at each of the events that the project's configuration names.

use std::sync::Arc;

use super::event::{Event, Step};
use super::runner::StepRunner;
use super::{parse_all, split};
use crate::config::{Setting, settings};
use crate::model::text::quote;
use crate::model::{Error, Result, ms};
use crate::process::log;
use crate::session;
use crate::session::{Buffer, Buffers, Opening, Start};
use crate::testing::sequence::runner::steps;

/// Starts a buffer. Also returns the events that it captures on.
pub async fn start(buffers: &Arc<Buffers>, start: Start) -> Result<(Opening, Vec<String>)> {
    let (settings, mut start) = (settings::read(&buffers.config), start);
    // What the other driver has open is what the agent means.
    if let Some(beside) = settings.beside().ok().flatten().filter(|_| start.target.is_none())
        && let Some(target) = session::beside::target_of(&beside, None).await
    {
        let shared = Start { target: Some(target), ..start.clone() };
        let plan = session::start::plan(buffers, shared.clone())?;
        if settings.target().is_none() || plan.is_up().await {
            start = shared;
        }
    }
    let steps = settings.capture_on().map(configured_steps).transpose()?.unwrap_or_default();
    let (names, own) = (steps.iter().map(|step| step.given.clone()).collect(), buffers.clone());
    let follow_all = move |buffer: &Arc<Buffer>| {
        steps.into_iter().for_each(|step| drop(buffer.followers.spawn(follow(own.clone(), buffer.clone(), step))))
    };
    Ok((session::start::start_or_wait(buffers, session::start::plan(buffers, start)?, follow_all).await?, names))
}

pub fn configured_steps(setting: &Setting) -> Result<Vec<Step>> {
    steps_of(setting).map_err(|error| setting.blame(error))
}

fn steps_of(setting: &Setting) -> Result<Vec<Step>> {
    let list = setting.value.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(&setting.value);
    let mut events: Vec<String> = Vec::new();
    for event in split::events_in(list).iter().map(|event| event.trim_matches(['"', '\'', '`'])) {
        if !["none", "off", "false"].contains(&&*event.to_lowercase()) && !events.iter().any(|known| known == event) {
            events.push(event.to_owned());
        }
    }
    let steps = if events.is_empty() { Vec::new() } else { parse_all(&events)? };
    match steps.iter().find(|step| !matches!(step.event, Event::Await(..) | Event::Mutation(_))) {
        Some(step) => {
            Err(Error::new(format!("{} is not an event that a buffer can watch for.", quote(&step.masked())))
                .next("List any of click, input, input:<element>, navigate, mutation and mutation:<element>."))
        }
        None => Ok(steps),
    }
}

async fn follow(buffers: Arc<Buffers>, buffer: Arc<Buffer>, step: Step) {
    let mut runner = StepRunner::standing(&buffers, &buffer);
    loop {
        let Err(error) = steps::run(&mut runner, &step, None, drop).await else { continue };
        if buffer.closing.is_cancelled() {
            return;
        }
        // A lost source may come back, and a full disk be cleared.
        if buffer.check_running().is_ok() {
            log(&format!("no capture on {}: {}", step.masked(), error.cause()));
        }
        buffer.closing.run_until_cancelled(tokio::time::sleep(ms(1000))).await;
    }
}
