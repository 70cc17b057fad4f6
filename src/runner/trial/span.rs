//! The time since a test's last deed, and the waits within it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::screen::Screen;
use crate::buffer::{Mark, MarkId};
use crate::model::text::{fold, quote};
use crate::model::{Error, Moment, Result, ms};
use crate::recorder::{Ask, Caveat, Hint, Live, Recorder, TextAnswer, Until, Verification};

/// For an element, where a step has no timeout of its own.
pub const PATIENCE: Duration = ms(5000);
pub const POLL: Duration = ms(50);
/// For a first change, and for motion to end.
const REACTION: Duration = ms(3000);
/// A device announces no toast while its elements are listed, so that waits for as long as one is likely.
const LISTENING: Duration = ms(2100);

pub struct Span {
    recorder: Arc<Recorder>,
    pub live: Arc<Live>,
    pub mark: Mark,
    /// The line that the deed sent off in a terminal, folded. Its echo is no result.
    pub submitted: String,
    has_rested: AtomicBool,
}

pub enum Sighting {
    /// With where, and whether that may not be what was meant.
    Seen(String, bool),
    /// Only the images can tell.
    Unreadable,
}

impl Span {
    pub fn new(recorder: Arc<Recorder>, live: Arc<Live>, mark: Mark) -> Self {
        Self { recorder, live, mark, submitted: String::new(), has_rested: AtomicBool::new(false) }
    }

    /// No change is due at a buffer's start.
    pub fn ask(&self) -> Ask {
        Ask { first_change: Some(Duration::ZERO).filter(|_| self.mark.id == MarkId::Start), ..Ask::default() }
    }

    async fn look(&self, ask: Ask) -> Result<Verification> {
        Ok(self.recorder.look(&self.live, self.mark.clone(), ask).await?.answer)
    }

    /// Waits for the deed's result. Without this, a check would pass on the screen from before it.
    pub async fn rest(&self, limit: Duration) -> Result<()> {
        let is_command = self.live.info().adapter == "cli";
        let deadline = Moment::now() + if is_command { limit } else { limit.min(PATIENCE) };
        while !self.has_rested.load(Ordering::Relaxed) {
            let (left, ask) = (deadline - Moment::now(), self.ask());
            let timeout = Some(if is_command { left } else { left.min(REACTION) });
            let answer = self.look(Ask { timeout, first_change: ask.first_change.or(Some(REACTION)), ..ask }).await?;
            if let Some(Caveat::Unresponsive(why)) =
                answer.caveats.iter().find(|one| matches!(one, Caveat::Unresponsive(_)))
            {
                return if answer.buffer.dialog.is_some() { Ok(()) } else { Err(Error::new(why)) };
            }
            if answer.pending.is_empty() || Moment::now() >= deadline {
                self.has_rested.store(!answer.timed_out || limit >= REACTION, Ordering::Relaxed);
                break;
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }

    /// Reads the screen until `inspect` is content, or else returns its last complaint.
    pub async fn poll<T>(
        &self,
        element: &str,
        deadline: Moment,
        every: Duration,
        inspect: impl Fn(&Screen) -> Result<T>,
    ) -> Result<T> {
        loop {
            let is_last = Moment::now() >= deadline || self.live.check_running().is_err();
            match Screen::read(&self.live, element).await.and_then(|screen| inspect(&screen)) {
                Err(_) if !is_last => tokio::time::sleep(every.min(deadline - Moment::now())).await,
                outcome => return outcome,
            }
        }
    }

    /// For a condition. A screen that cannot be read is an error, and no "no".
    pub async fn shows(&self, element: &str, limit: Duration) -> Result<bool> {
        let deadline = Moment::now() + limit;
        self.rest(limit).await?;
        let inspect = |screen: &Screen| {
            if screen.visible().is_empty() { screen.check_readable().map(|()| false) } else { Ok(true) }
        };
        self.poll(element, deadline, POLL, inspect).await
    }

    /// Whether `text` has come at any time since the deed, or is on screen now.
    pub async fn sight(&self, text: &str, deadline: Moment) -> Result<Sighting> {
        let ask = |timeout: Duration| Ask {
            wait_text: Some(text.to_owned()),
            timeout: Some(timeout.min(deadline - Moment::now())),
            until: Some(Until::Settled),
            settle: Duration::ZERO,
            ..self.ask()
        };
        let has_history = self.live.has_text_history();
        let coming = async {
            match self.look(ask(Duration::MAX)).await.ok().and_then(|answer| appeared(text, &answer)) {
                Some(sighting) => sighting,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            sighting = coming, if has_history => return Ok(sighting),
            rested = self.rest(deadline - Moment::now()) => rested?,
        }
        loop {
            let is_last = Moment::now() >= deadline || self.live.check_running().is_err();
            let answer = self
                .look(ask(if has_history { Duration::ZERO } else { self.mark.done + LISTENING - Moment::now() }))
                .await?;
            if let Some(sighting) = appeared(text, &answer) {
                return Ok(sighting);
            }
            match self.present(text, &answer).await {
                Err(_) | Ok(Sighting::Unreadable) if !is_last => tokio::time::sleep(POLL * 2).await,
                outcome => return outcome,
            }
        }
    }

    /// For a text that has not come anew. One that was there before the deed counts only if it still is.
    async fn present(&self, text: &str, answer: &Verification) -> Result<Sighting> {
        let found = answer.text.as_ref().map(|(_, found)| found);
        let screen = Screen::read(&self.live, text).await;
        let is_echo = self.submitted.contains(&fold(text)) && self.submitted != fold(text);
        if let Some(element) = screen.iter().filter(|_| !is_echo).flat_map(Screen::visible).next() {
            let is_doubtful = element.labels().chain(element.value.as_deref()).all(|line| !stands_alone(text, line));
            return Ok(Sighting::Seen(format!("{} is on screen: {element}.", quote(text)), is_doubtful));
        }
        let problem = match found {
            Some(TextAnswer::Unavailable(_)) if self.live.check_running().is_ok() => return Ok(Sighting::Unreadable),
            _ if is_echo && screen.as_ref().is_ok_and(|screen| !screen.visible().is_empty()) => {
                "stands only in the echo of what was typed"
            }
            Some(TextAnswer::AlreadyPresent(_) | TextAnswer::Absent(Some(Hint::Earlier(..)))) => {
                "came before the last action, and is not to be seen now"
            }
            _ => "did not appear",
        };
        let passed: Vec<String> =
            answer.entries.iter().flat_map(|entry| &entry.text).chain(&answer.other_text).cloned().collect();
        Err(Error::new(format!("{} {problem}. {}", quote(text), screen?.instead(&passed))))
    }
}

fn appeared(text: &str, answer: &Verification) -> Option<Sighting> {
    let Some((_, TextAnswer::Appeared(matches))) = &answer.text else { return None };
    let found = matches.first()?;
    let after = found.shown.millis_after(answer.mark.at);
    let note = format!("{} appeared after {after} ms, in the line {}.", quote(text), quote(&found.line));
    Some(Sighting::Seen(note, !stands_alone(text, &found.line)))
}

/// Whether `text` is in `line` with no word before it, and not as a part of one: "Saved" is also in "Not saved".
fn stands_alone(text: &str, line: &str) -> bool {
    let (text, line) = (fold(text), fold(line));
    line.match_indices(&text).any(|(at, _)| {
        let (before, after) = (line[..at].trim_end(), &line[at + text.len()..]);
        !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    })
}
