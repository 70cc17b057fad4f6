//! Captures: a span of a buffer, stored to be judged later. Also what it takes to know when to make one.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::saving::{self, Kind};
use super::verify::Viewing;
use super::{Buffer, Buffers, VerifyOptions, compute};
use crate::adapter::{Ability, Document};
use crate::model::{Error, Interaction, Moment, Result, Source, ms};
use crate::store::Stored;
use crate::timeline::{Mark, MarkId, Origin};

/// A page that is too busy to give its HTML still gets its capture.
const HTML_LIMIT: Duration = ms(3000);

/// When the last sequence on a buffer began, and when it ended if it has. One runs at a time.
#[derive(Default)]
pub struct Turns(Mutex<Option<(Moment, Option<Moment>)>>);

pub struct Turn<'a>(&'a Turns);

impl Turns {
    /// `None` while another runs.
    pub fn enter(&self) -> Option<Turn<'_>> {
        let mut last = self.0.lock();
        last.is_none_or(|(_, ended)| ended.is_some()).then(|| {
            *last = Some((Moment::now(), None));
            Turn(self)
        })
    }

    pub fn covers(&self, at: Moment) -> bool {
        self.0.lock().is_some_and(|(began, ended)| began <= at && ended.is_none_or(|ended| at <= ended))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.0.lock().iter_mut().for_each(|(_, ended)| *ended = Some(Moment::now()));
    }
}

impl Buffers {
    /// Like a verify, but nothing is shown, so a later check does not count it as seen.
    pub async fn look(&self, live: &Arc<Buffer>, mark: Mark, ask: VerifyOptions) -> Result<Viewing> {
        self.view_span(live, mark, VerifyOptions { max_images: 0, ..ask }).await
    }

    /// Stores what `viewing` saw, or the part of that before `cut`.
    pub async fn capture(
        &self,
        live: &Arc<Buffer>,
        viewing: Viewing,
        event: &str,
        cut: Option<Moment>,
    ) -> Result<Stored> {
        let html = match live.document() {
            Some(document) => {
                tokio::time::timeout(HTML_LIMIT, document.html()).await.ok().and_then(Result::ok).flatten()
            }
            None => None,
        };
        *live.captured.lock() = viewing.answer.now;
        let (live, store, kind) =
            (live.clone(), self.store.clone(), Kind::Capture { event: event.to_owned(), html, cut });
        compute(move || saving::record(&store, &live, &viewing, kind)).await
    }

    /// Stores the span since `mark` as a check, which is pending like any other, so that a failure leaves a trace.
    pub async fn keep_failure(&self, live: &Arc<Buffer>, mark: Mark, expected: String, why: String) -> Result<Stored> {
        let ask = VerifyOptions {
            expected: Some(expected),
            timeout: Some(Duration::ZERO),
            first_change: Some(Duration::ZERO),
            ..VerifyOptions::default()
        };
        let (viewing, live, store) = (self.look(live, mark, ask).await?, live.clone(), self.store.clone());
        compute(move || saving::record(&store, &live, &viewing, Kind::Stop(why))).await
    }

    /// The last action, or the last capture if that came later.
    pub fn uncaptured_since(&self, live: &Buffer) -> Mark {
        let (mark, captured) = (self.mark_of(live, None).unwrap_or_else(|_| live.start_mark()), *live.captured.lock());
        if captured > mark.done { Mark::unlisted(captured, String::new()) } else { mark }
    }
}

impl Mark {
    /// The start of a span that no agent has marked.
    pub fn unlisted(at: Moment, label: String) -> Self {
        Self { id: MarkId::Start, label, at, done: at, origin: Origin::Outside }
    }
}

impl Buffer {
    pub fn lacks(&self, ability: Ability) -> bool {
        self.lacking.contains(&ability)
    }

    pub fn document(&self) -> Option<&dyn Document> {
        self.session.document()
    }

    /// Returns once all that has happened is on the timeline.
    pub async fn catch_up(&self) {
        let _ = self.session.catch_up().await;
        self.recording.drain().await;
    }

    /// Those after `from`, in order of time.
    pub fn interactions(&self, from: Moment) -> Vec<Interaction> {
        let mut found: Vec<Interaction> = self.recording.timeline().interactions.since(from).cloned().collect();
        found.sort_by_key(|interaction| interaction.at);
        found
    }

    /// Waits for an interaction from `from` on. Gives up after `limit`, or when the source ends.
    pub async fn await_interaction(&self, from: Moment, limit: Duration) {
        let has_come = || {
            let timeline = self.recording.timeline();
            timeline.source.has_ended() || timeline.interactions.since(from).next().is_some()
        };
        self.closing.run_until_cancelled(self.recording.wait_until(limit, has_come)).await;
    }

    /// An error if there is no point in waiting for anything.
    pub fn check_running(&self) -> Result<()> {
        match &self.recording.timeline().source {
            Source::Lost(why) => Err(Error::new(format!("The source is lost: {why}."))),
            Source::Exited(exit) => Err(Error::new(format!("The program has ended, with {exit}."))),
            _ if self.closing.is_cancelled() => Err(Error::new("The buffer was stopped.")),
            _ => Ok(()),
        }
    }
}
