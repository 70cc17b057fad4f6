//! Watches each buffer's last checks for a late result, and keeps it until the agent has been told.

use std::sync::Arc;

use parking_lot::Mutex;

use super::buffer::Buffer;
use crate::model::{Id, Moment};
use crate::process::compute;
use crate::timeline::{Mark, Probe};
use crate::verify::{LateResult, VerifyRequest, late_result};

const MAX_KEPT: usize = 200;

/// The checks of one span, from their reply until the next mark.
#[derive(Clone)]
struct Watch {
    buffer: String,
    checks: Vec<Id>,
    request: VerifyRequest,
    /// What came before this is known to the agent, or is on its way there.
    known_until: Moment,
}

#[derive(Clone)]
pub struct LateNews {
    pub buffer: String,
    pub checks: Vec<Id>,
    pub mark: Mark,
    pub result: LateResult,
    /// A reply has begun with it.
    pub is_told: bool,
}

#[derive(Default)]
pub struct LateResults {
    watches: Mutex<Vec<Watch>>,
    news: Mutex<Vec<LateNews>>,
}

impl LateResults {
    /// Notes a verify's reply. One without a check only shows more of the span.
    pub(super) fn watch(&self, buffer: &str, request: VerifyRequest, answered: Moment, check: Option<Id>) {
        let mut watches = self.watches.lock();
        match watches.iter_mut().find(|watch| watch.buffer == buffer && watch.request.mark.at == request.mark.at) {
            Some(watch) if check.is_some() => {
                watch.checks.extend(check);
                (watch.request, watch.known_until) = (request, answered);
            }
            Some(watch) if request.region.is_none() => watch.known_until = answered,
            _ => watches.extend(check.map(|id| Watch {
                buffer: buffer.into(),
                checks: vec![id],
                request,
                known_until: answered,
            })),
        }
    }

    /// Looks at what the buffers have recorded since. Returns what is new.
    pub async fn look(&self, buffers: &[Arc<Buffer>]) -> Vec<LateNews> {
        let (watches, mut found) = (std::mem::take(&mut *self.watches.lock()), Vec::new());
        for mut watch in watches {
            let Some(buffer) = buffers.iter().find(|buffer| buffer.name == watch.buffer) else { continue };
            let (snapshot, next_action) = {
                let timeline = buffer.timeline();
                let marks = timeline.marks.iter().filter(|mark| mark.concerns(&watch.buffer)).map(|mark| mark.at);
                let gestures = timeline.interactions.all().filter(|one| one.element.is_some()).map(|one| one.at);
                let next_action = marks.chain(gestures).filter(|&at| at >= watch.known_until).min();
                (timeline.snapshot(watch.request.mark.at, Moment::now(), Probe::default()), next_action)
            };
            // An action scrolls to its element before its mark, so the look at the start of its call was the last.
            let Some(snapshot) = snapshot.filter(|_| next_action.is_none()) else { continue };
            let (request, since, now) = (watch.request.clone(), watch.known_until, snapshot.at);
            if let Some(result) = compute(move || late_result(&snapshot, &request, since)).await {
                let Watch { buffer, checks, request, .. } = watch.clone();
                found.push(LateNews { buffer, checks, mark: request.mark, result, is_told: false });
                watch.known_until = now;
            }
            self.watches.lock().push(watch);
        }
        let mut news = self.news.lock();
        news.extend(found.iter().cloned());
        let surplus = news.len().saturating_sub(MAX_KEPT);
        news.drain(..surplus);
        found
    }

    pub fn peek(&self, is_due: impl Fn(&LateNews) -> bool) -> Vec<LateNews> {
        self.news.lock().iter().filter(|news| is_due(news)).cloned().collect()
    }

    /// The same, but they count as told from now on.
    pub fn tell(&self, is_due: impl Fn(&LateNews) -> bool) -> Vec<LateNews> {
        let told = |news: &mut LateNews| {
            news.is_told = true;
            news.clone()
        };
        self.news.lock().iter_mut().filter(|news| is_due(news)).map(told).collect()
    }
}
