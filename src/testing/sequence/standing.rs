//! `capture-on`: a running buffer stores a capture at each of the events that the project's configuration names.

use std::sync::Arc;

use super::event::{Event, Step};
use super::stage::Stage;
use super::{parse_all, split};
use crate::config::Setting;
use crate::model::text::quote;
use crate::model::{Error, Result, ms};
use crate::process::log;
use crate::session::{Live, Opening, Recorder, Start};

/// Starts a buffer. Also returns the events that it captures on.
pub async fn start(recorder: &Arc<Recorder>, start: Start) -> Result<(Opening, Vec<String>)> {
    let settings = recorder.config.settings();
    let steps = settings.capture_on().map(standing_steps).transpose()?.unwrap_or_default();
    let (names, own) = (steps.iter().map(|step| step.given.clone()).collect(), recorder.clone());
    let follow_all = move |live: &Arc<Live>| {
        steps.into_iter().for_each(|step| drop(live.followers.spawn(follow(own.clone(), live.clone(), step))))
    };
    Ok((recorder.start_patiently(recorder.plan(start)?, follow_all).await?, names))
}

pub fn standing_steps(setting: &Setting) -> Result<Vec<Step>> {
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

async fn follow(recorder: Arc<Recorder>, live: Arc<Live>, step: Step) {
    let mut stage = Stage::standing(&recorder, &live);
    loop {
        let Err(error) = stage.run(&step, None, drop).await else { continue };
        if live.closing.is_cancelled() {
            return;
        }
        // A lost source may come back, and a full disk be cleared.
        if live.check_running().is_ok() {
            log(&format!("no capture on {}: {}", step.masked(), error.cause()));
        }
        live.closing.run_until_cancelled(tokio::time::sleep(ms(1000))).await;
    }
}
