//! The time since a test's last action, and the waits within it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::screen::{self, Screen, Unmet, Wanted};
use crate::model::text::quote;
use crate::model::{Error, Moment, Result, TargetKind, Until, VerifyOptions, ms};
use crate::session;
use crate::session::{Buffer, Buffers};
use crate::timeline::{Mark, MarkId};
use crate::verify::{Hint, TextAnswer, Verification, Warning};

/// For an element, where a step has no timeout of its own.
pub const STEP_TIMEOUT: Duration = ms(5000);
pub const POLL: Duration = ms(50);
/// For a first change, and for motion to end.
const REACTION: Duration = ms(3000);
/// A device announces no toast while its elements are listed, so that waits for as long as one is likely.
const LISTENING: Duration = ms(2100);

pub struct Span {
    buffers: Arc<Buffers>,
    pub buffer: Arc<Buffer>,
    pub mark: Mark,
    has_rested: AtomicBool,
}

impl Span {
    pub fn new(buffers: Arc<Buffers>, buffer: Arc<Buffer>, mark: Mark) -> Self {
        Self { buffers, buffer, mark, has_rested: AtomicBool::new(false) }
    }

    /// No change is due at a buffer's start.
    pub fn ask(&self) -> VerifyOptions {
        VerifyOptions {
            first_change: Some(Duration::ZERO).filter(|_| self.mark.id == MarkId::Start),
            ..VerifyOptions::default()
        }
    }

    pub async fn look(&self, ask: VerifyOptions) -> Result<Verification> {
        Ok(session::verify::look(&self.buffers, &self.buffer, self.mark.clone(), ask).await?.answer)
    }

    /// Waits for the action's result. Without this, a check would pass on the screen from before it.
    pub async fn rest(&self, limit: Duration) -> Result<()> {
        let is_command = self.buffer.info().kind == TargetKind::Command;
        let deadline = Moment::now() + if is_command { limit } else { limit.min(STEP_TIMEOUT) };
        while !self.has_rested.load(Ordering::Relaxed) {
            let (left, ask) = (deadline - Moment::now(), self.ask());
            let timeout = Some(if is_command { left } else { left.min(REACTION) });
            let answer =
                self.look(VerifyOptions { timeout, first_change: ask.first_change.or(Some(REACTION)), ..ask }).await?;
            if let Some(Warning::Unresponsive(why)) =
                answer.warnings.iter().find(|one| matches!(one, Warning::Unresponsive(_)))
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

    pub async fn screen(&self, wanted: Wanted<'_>) -> Result<Screen> {
        Screen::read(&self.buffer, self.mark.at, wanted).await
    }

    /// Reads the screen until `inspect` is content, or else returns its last complaint.
    pub async fn poll<T>(
        &self,
        wanted: Wanted<'_>,
        deadline: Moment,
        every: Duration,
        inspect: impl Fn(&Screen) -> Result<T, Unmet>,
    ) -> Result<T, Unmet> {
        loop {
            let is_last = Moment::now() >= deadline || self.buffer.check_running().is_err();
            match self.screen(wanted).await.map_err(Unmet::from).and_then(|screen| inspect(&screen)) {
                Err(_) if !is_last => tokio::time::sleep(every.min(deadline - Moment::now())).await,
                outcome => return outcome,
            }
        }
    }

    /// For a condition. A screen that cannot be read is a miss, and no "no".
    pub async fn shows(&self, element: &str, limit: Duration) -> Result<bool, Unmet> {
        let deadline = Moment::now() + limit;
        self.rest(limit).await?;
        // A native dialog is all that a step could act on, so what it hides is as good as absent.
        let is_page = self.buffer.document().is_some();
        let inspect = |screen: &Screen| match screen.check_shown() {
            Ok(_) => Ok(true),
            Err(unsure @ Unmet::Unsure(_)) if is_page || screen.is_doubtful() => Err(unsure),
            Err(_) => Ok(screen.check_readable().map(|()| false)?),
        };
        self.poll(element.into(), deadline, POLL, inspect).await
    }

    /// Passes if the text has come at any time since the action, or is on screen now. Says where.
    pub async fn await_text(&self, wanted: Wanted<'_>, deadline: Moment) -> Result<String, Unmet> {
        let ask = |timeout: Duration| VerifyOptions {
            wait_text: Some(wanted.text.to_owned()),
            matching: wanted.mode,
            timeout: Some(timeout.min(deadline - Moment::now())),
            until: Some(Until::Settled),
            settle: Duration::ZERO,
            ..self.ask()
        };
        let has_history = self.buffer.has_text_history();
        let coming = async {
            match self.look(ask(Duration::MAX)).await.ok().and_then(|answer| appeared(wanted.text, &answer)) {
                Some(note) => note,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            note = coming, if has_history => return Ok(note),
            rested = self.rest(deadline - Moment::now()) => rested?,
        }
        loop {
            let is_last = Moment::now() >= deadline || self.buffer.check_running().is_err();
            let answer = self
                .look(ask(if has_history { Duration::ZERO } else { self.mark.done + LISTENING - Moment::now() }))
                .await?;
            if let Some(note) = appeared(wanted.text, &answer) {
                return Ok(note);
            }
            match self.present(wanted, &answer).await {
                Err(_) if !is_last => tokio::time::sleep(POLL * 2).await,
                outcome => return outcome,
            }
        }
    }

    /// For a text that has not come anew. One that was there before the action counts only if it still is.
    async fn present(&self, wanted: Wanted<'_>, answer: &Verification) -> Result<String, Unmet> {
        let found = answer.text.as_ref().map(|(_, found)| found);
        let screen = self.screen(wanted).await;
        if let Some(screen) = screen.iter().find(|screen| screen.check_shown().is_ok()) {
            return screen.check_readably_shown();
        }
        // No image shows what a source did after it was lost.
        let is_open =
            |unmet: &Unmet| matches!(unmet, Unmet::Failed(_)) || screen.is_ok() || self.buffer.check_running().is_ok();
        let in_span = found.and_then(|found| screen::unmet(wanted.text, found)).filter(is_open);
        if let Some(unmet) = in_span.or_else(|| screen.as_ref().ok()?.own_unmet()) {
            return Err(unmet);
        }
        let problem = match found {
            Some(TextAnswer::AlreadyPresent(_) | TextAnswer::Absent(Some(Hint::Earlier(..)))) => {
                "came before the last action, and is not to be seen now"
            }
            _ => "did not appear",
        };
        let passed: Vec<String> =
            answer.entries.iter().flat_map(|entry| &entry.text).chain(&answer.other_text).cloned().collect();
        Err(Error::new(format!("{} {problem}. {}", quote(wanted.text), screen?.instead(&passed))).into())
    }
}

fn appeared(text: &str, answer: &Verification) -> Option<String> {
    let Some((_, TextAnswer::Appeared(matches))) = &answer.text else { return None };
    let found = matches.first()?;
    let after = found.shown.millis_after(answer.mark.at);
    let source = if found.is_by_ocr { " (by OCR)" } else { "" };
    Some(format!("{} appeared after {after} ms, in the line {}{source}.", quote(text), quote(&found.line)))
}
