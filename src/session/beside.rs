//! Works beside another driver: marks its actions, and finds what its replies did not show.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::buffer::Buffer;
use super::buffers::Buffers;
use super::results::Viewing;
use super::start::{self, Start};
use super::{act, stop, verify};
use crate::adapter::{Options, agent_browser};
use crate::analysis::Kind;
use crate::config::beside::{Beside, CallKind, DriverCall};
use crate::model::{Moment, Result, VerifyOptions, ms};
use crate::process::compute;
use crate::timeline::Mark;
use crate::verify::{Entry, Finding, LateChange, Role, late_result, tells_of_progress};

const BUFFER: &str = "beside";
/// A hook holds the other tool's reply up, so it waits for no longer than these.
const START_LIMIT: Duration = ms(4000);
const SETTLE_LIMIT: Duration = ms(600);
/// The other tool took its picture at some time in this part of its call.
const LOOKED_WITHIN: Duration = ms(300);

/// What came of one action, and was in none of the other tool's replies.
pub struct Missed {
    pub mark: Mark,
    pub findings: Vec<Finding>,
    pub messages: Vec<Entry>,
    pub late: Option<(Moment, LateChange)>,
}

struct Action {
    mark: Mark,
    /// When each of the other tool's replies that show the screen came.
    looks: Vec<Moment>,
    /// When its last reply of any kind came.
    answered: Moment,
    /// The starts of what has been told, each with the kind of its finding.
    told: HashSet<(Moment, &'static str)>,
}

#[derive(Default)]
pub struct Companion {
    action: Option<Action>,
    /// Found as the next action began. Only a hook after a call can speak.
    owed: Option<Missed>,
}

impl Companion {
    pub async fn before(&mut self, buffers: &Buffers, beside: &Beside, call: &DriverCall) -> Result<()> {
        let Some(buffer) = buffer_on(buffers, beside, call).await?.filter(|_| call.kind == CallKind::Action) else {
            return Ok(());
        };
        if let Some(mut action) = self.action.take() {
            self.owed = missed(buffers, &buffer, &mut action, None).await?.or(self.owed.take());
        }
        let mark = act::mark(buffers, Some(&call.name), false).await.mark;
        self.action = Some(Action { answered: mark.at, mark, looks: Vec::new(), told: HashSet::new() });
        Ok(())
    }

    pub async fn after(&mut self, buffers: &Buffers, beside: &Beside, call: &DriverCall) -> Result<Vec<Missed>> {
        let now = Moment::now();
        let (Some(buffer), Some(action)) = (buffer_on(buffers, beside, call).await?, &mut self.action) else {
            return Ok(self.owed.take().into_iter().collect());
        };
        action.looks.extend((call.kind == CallKind::Look).then_some(now));
        action.answered = now;
        let wait = if call.kind == CallKind::Action { SETTLE_LIMIT } else { Duration::ZERO };
        let own = missed(buffers, &buffer, action, Some(wait)).await?;
        Ok(self.owed.take().into_iter().chain(own).collect())
    }
}

/// What the other tool drives. `None` while agent-browser has no browser for that session.
pub async fn target_of(beside: &Beside, session: Option<&str>) -> Option<String> {
    match &beside.target {
        Some(target) => Some(target.clone()),
        None => agent_browser::port(session).await.map(|port| format!("cdp:{port}")),
    }
}

/// `None` until the other tool has started its browser or its device.
async fn buffer_on(buffers: &Buffers, beside: &Beside, call: &DriverCall) -> Result<Option<Arc<Buffer>>> {
    let target = target_of(beside, call.session.as_deref()).await;
    if target.is_none() {
        return Ok(None);
    }
    let options = Options { timeout: START_LIMIT, ..Options::default() };
    let start = Start { target, name: Some(BUFFER.into()), options, ..Start::default() };
    let plan = start::plan(buffers, start)?.without_launch();
    let is_on_it =
        |buffer: &Arc<Buffer>| buffer.info().target == plan.target().to_string() && buffer.check_running().is_ok();
    if let Some(buffer) = buffers.live().into_iter().find(is_on_it) {
        return Ok(Some(buffer));
    }
    if !plan.is_up().await {
        return Ok(None);
    }
    // The browser that it was on has been closed.
    let _ = stop::stop(buffers, Some(BUFFER), false).await;
    start::record(buffers, plan).await.map(Some)
}

/// `wait` is `None` when the next action is about to begin. Nothing here counts as shown, since the model gets no image.
async fn missed(
    buffers: &Buffers,
    buffer: &Arc<Buffer>,
    action: &mut Action,
    wait: Option<Duration>,
) -> Result<Option<Missed>> {
    let within = |timeout: Duration| VerifyOptions {
        timeout: Some(timeout),
        first_change: Some(Duration::ZERO),
        ..Default::default()
    };
    let mut viewing = verify::look(buffers, buffer, action.mark.clone(), within(wait.unwrap_or_default())).await?;
    // OCR delays the other tool's reply, so it runs only if a passing state has no text.
    let is_unread = |entry: &Entry| entry.role == Role::Passing(Kind::Held) && entry.text.is_empty();
    if viewing.answer.entries.iter().any(is_unread) {
        viewing = verify::look_with_captions(buffers, buffer, action.mark.clone(), within(Duration::ZERO)).await?;
    }
    let Viewing { answer, request, snapshot, .. } = viewing;
    let has_words = buffer.has_text_history();
    let is_message = |entry: &Entry| {
        let is_told_in_words =
            entry.text.iter().any(|line| line.contains(char::is_alphabetic) && !tells_of_progress(line));
        let was_seen = action
            .looks
            .iter()
            .any(|&look| entry.during.start < look - LOOKED_WITHIN && look < entry.during.end + LOOKED_WITHIN);
        entry.role == Role::Passing(Kind::Held)
            && (is_told_in_words || !has_words && entry.text.is_empty())
            && !(entry.began_earlier || entry.is_repeat || entry.seen.is_some() || was_seen)
    };
    let (mut findings, mut messages) = (answer.findings, answer.entries);
    messages.retain(|entry| is_message(entry) && findings.iter().all(|finding| finding.frame != entry.frame));
    messages.retain(|entry| action.told.insert((entry.during.start, "")));
    findings.retain(|finding| action.told.insert((finding.during.start, finding.kind.name())));
    // What the agent has had from a verify of its own is no news either.
    let verified = snapshot.answers.iter().filter(|one| one.mark.id == action.mark.id).map(|one| one.span.end).max();
    messages.retain(|entry| Some(entry.during.start) > verified);
    findings.retain(|finding| Some(finding.during.start) > verified);
    let answered = verified.unwrap_or_default().max(action.answered);
    let may_be_late = wait.is_none() && messages.is_empty() && findings.is_empty();
    let late = compute(move || may_be_late.then(|| late_result(&snapshot, &request, answered, true))?).await;
    let missed =
        Missed { mark: action.mark.clone(), findings, messages, late: late.map(|late| (late.at, late.change)) };
    Ok((missed.late.is_some() || missed.findings.len() + missed.messages.len() > 0).then_some(missed))
}
