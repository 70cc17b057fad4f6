//! The steps that look: checks, waits and screenshots.

use std::path::PathBuf;
use std::time::Duration;

use super::limits::Problem;
use super::player::Player;
use super::screen::Screen;
use super::span::{PATIENCE, POLL, Sighting, Span};
use super::{Entry, Fate, Judge};
use crate::evidence;
use crate::model::text::quote;
use crate::model::{Error, Moment, Result, ms};
use crate::recorder::{Ask, Filing, is_jpeg_name};
use crate::runner::suite::step::Check;

const LONG_WAIT: Duration = ms(10_000);

impl Player<'_> {
    pub(super) async fn check(
        &mut self,
        check: &Check,
        timeout: Option<Duration>,
        entry: &mut Entry,
    ) -> Result<(), Problem> {
        let (span, limit) = (self.app.span()?, timeout.unwrap_or(PATIENCE));
        let texts = match check {
            Check::Screen(expected) => return self.judge(expected.clone(), timeout, entry).await,
            Check::Contains(texts) => texts,
            check => return self.limits.guard(inspect(span, check, limit, entry)).await,
        };
        let (deadline, mut unread) = (Moment::now() + limit, Vec::new());
        for text in texts {
            match self.limits.guard(span.sight(text, deadline)).await? {
                Sighting::Seen(note, is_doubtful) => {
                    entry.note = format!("{} {note}", entry.note).trim_start().to_owned();
                    entry.is_doubtful |= is_doubtful;
                }
                Sighting::Unreadable => unread.push(quote(text)),
            }
        }
        if unread.is_empty() {
            return Ok(());
        }
        let expected =
            format!("The text {} is shown, now or in passing. The target could not tell.", unread.join(" and "));
        self.judge(expected, Some(Duration::ZERO), entry).await
    }

    /// Saves the span as a check. Its verdict is waited for, or left for later.
    async fn judge(&mut self, expected: String, timeout: Option<Duration>, entry: &mut Entry) -> Result<(), Problem> {
        let is_deferred = match self.trial.judge {
            Judge::AtOnce => self.trial.cancel.is_cancelled(),
            Judge::Later => self.steering == 0 || self.trial.cancel.is_cancelled(),
            Judge::Absent => true,
        };
        let (span, filing) = (self.app.span()?, Filing { test: self.key(), is_deferred });
        let ask = span.ask();
        let ask =
            Ask { expected: Some(expected), timeout, max_images: if is_deferred { 0 } else { ask.max_images }, ..ask };
        let answer =
            self.limits.guard(self.trial.recorder.verify_step(&span.live, span.mark.clone(), ask, filing)).await?;
        (entry.check, entry.fate, entry.is_doubtful) = (answer.check_id(), Fate::Pending, false);
        if is_deferred {
            let unsaved = answer.check.and_then(Result::err);
            return unsaved.map_or(Ok(()), |error| Err(error.within("It cannot be judged later").into()));
        }
        let asked = Moment::now();
        let ruling = self.trial.cancel.run_until_cancelled(self.trial.ask(self.place(entry), answer)).await.flatten();
        self.limits.postpone(Moment::now() - asked);
        // A cancel ends the test. A teardown goes on, with this check left pending.
        let Some((status, evidence)) = ruling else { return self.limits.guard(async { Ok(()) }).await };
        entry.take(status, &evidence);
        if entry.fate == Fate::Passed { Ok(()) } else { Err(Error::new(&entry.note).into()) }
    }

    /// `path` may be written over: the test names it anew at each run.
    pub(super) async fn screenshot(&self, path: PathBuf, entry: &mut Entry) -> Result<()> {
        let span = self.app.span()?;
        span.rest(PATIENCE).await?;
        let file = span.live.screenshot(is_jpeg_name(&path)?).await?;
        evidence::replace(&path, &file.bytes)?;
        entry.screenshot = Some(path);
        Ok(())
    }

    /// A file among the reports that no other screenshot of this run has.
    pub(super) fn screenshot_path(&mut self, name: &str) -> PathBuf {
        let name = name.trim_end_matches(".png").chars().take(60);
        let stem: String = name.map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect();
        self.screenshots += 1;
        self.outcome.reports().join(format!("{}-{stem}.png", self.screenshots))
    }
}

pub async fn wait_for(
    span: &Span,
    element: &str,
    is_wanted: bool,
    poll: Option<Duration>,
    timeout: Option<Duration>,
) -> Result<()> {
    let (limit, every) = (timeout.unwrap_or(LONG_WAIT), poll.unwrap_or(POLL).max(ms(10)));
    let deadline = Moment::now() + limit;
    if !is_wanted {
        // What has not come yet has not gone.
        span.rest(limit).await?;
    }
    let inspect = |screen: &Screen| match is_wanted {
        true if screen.visible().is_empty() => Err(screen.missing()),
        true => Ok(()),
        false => screen.check_gone().and_then(|()| screen.check_readable()),
    };
    span.poll(element, deadline, every, inspect).await
}

/// The checks of the present screen.
async fn inspect(span: &Span, check: &Check, limit: Duration, entry: &mut Entry) -> Result<()> {
    let deadline = Moment::now() + limit;
    span.rest(limit).await?;
    entry.note = match check {
        Check::Element { element, enabled, selected } => {
            span.poll(element, deadline, POLL, |screen| screen.has_states(*enabled, *selected)).await?
        }
        Check::Text { element, contains, equals, matches } => {
            span.poll(element, deadline, POLL, |screen| {
                screen.has_text(contains.as_deref(), equals.as_deref(), matches.as_ref())
            })
            .await?
        }
        Check::Count { element, least, most } => {
            span.poll(element, deadline, POLL, |screen| screen.has_count(*least, *most)).await?
        }
        Check::Value { element, above, below, equals } => {
            span.poll(element, deadline, POLL, |screen| screen.has_value(*above, *below, *equals)).await?
        }
        Check::Lacks(elements) => {
            let mut lingered = Vec::new();
            for element in elements {
                let first = Screen::read(&span.live, element).await;
                let is_absent = |screen: &Screen| screen.check_gone().and_then(|()| screen.check_whole());
                if !first.as_ref().is_ok_and(|screen| is_absent(screen).is_ok()) {
                    span.poll(element, deadline, POLL, is_absent).await?;
                }
                lingered.extend(first.is_ok_and(|screen| screen.check_gone().is_err()).then(|| quote(element)));
            }
            entry.is_doubtful = !lingered.is_empty();
            if lingered.is_empty() {
                String::new()
            } else {
                format!("{} was on screen, and went within the timeout.", lingered.join(" and "))
            }
        }
        Check::Screen(_) | Check::Contains(_) => String::new(),
    };
    Ok(())
}
