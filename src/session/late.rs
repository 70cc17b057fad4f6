//! Watches each buffer's last checks for a late result, and keeps it until the agent has been told.

use std::sync::Arc;

use parking_lot::Mutex;

use super::buffer::Buffer;
use crate::model::{Id, Moment};
use crate::process::compute;
use crate::timeline::{Mark, Probe, Snapshot};
use crate::verify::{LateResult, VerifyRequest, late_result};

const MAX_KEPT: usize = 200;

/// A check, from its reply until the next action.
#[derive(Clone)]
struct Watch {
    buffer: String,
    check: Id,
    request: VerifyRequest,
    /// What came before this is in a reply, or on its way there.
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
    /// Held for a whole look, so that no call goes on before a result that another has found is known.
    turn: tokio::sync::Mutex<()>,
    watches: Mutex<Vec<Watch>>,
    news: Mutex<Vec<LateNews>>,
}

impl LateResults {
    pub(super) fn watch(&self, buffer: &str, check: Id, request: VerifyRequest, answered: Moment) {
        self.watches.lock().push(Watch { buffer: buffer.into(), check, request, known_until: answered });
    }

    /// Looks at what has been recorded since the checks that were answered `before` then, and calls `found` with each result.
    pub async fn look(&self, buffers: &[Arc<Buffer>], before: Moment, found: impl Fn(&LateNews)) {
        let _turn = self.turn.lock().await;
        let watches = self.watches.lock().clone();
        for watch in watches.into_iter().filter(|watch| watch.known_until < before) {
            let buffer = buffers.iter().find(|buffer| buffer.name == watch.buffer);
            let (snapshot, is_over) = buffer.map_or((None, true), |buffer| snapshot_for(&watch, buffer));
            let (seen_until, own) = (snapshot.as_ref().map(|snapshot| snapshot.at), watch.clone());
            let result = compute(move || late_result(&snapshot?, &own.request, own.known_until, is_over)).await;
            // A line can arrive before its frame, so a look that finds nothing settles nothing.
            let known_until = seen_until.filter(|_| result.is_some()).unwrap_or(watch.known_until);
            if let Some(result) = result {
                let Watch { buffer, check, request, .. } = watch.clone();
                let news = LateNews { buffer, checks: vec![check], mark: request.mark, result, is_told: false };
                found(&news);
                self.add(news);
            }
            let mut watches = self.watches.lock();
            watches.retain(|other| other.check != watch.check || !is_over);
            watches.iter_mut().filter(|other| other.check == watch.check).for_each(|own| own.known_until = known_until);
        }
    }

    fn add(&self, new: LateNews) {
        let mut news = self.news.lock();
        match news.iter_mut().find(|old| !old.is_told && old.buffer == new.buffer && old.result.at == new.result.at) {
            Some(same) => same.checks.extend(new.checks),
            None => news.push(new),
        }
        let surplus = news.len().saturating_sub(MAX_KEPT);
        news.drain(..surplus);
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

/// The span up to now, or up to the next action. Also returns whether there was one.
fn snapshot_for(watch: &Watch, buffer: &Buffer) -> (Option<Snapshot>, bool) {
    let (timeline, now, mark) = (buffer.timeline(), Moment::now(), &watch.request.mark);
    let marks = timeline
        .marks
        .iter()
        .filter(|next| next.id != mark.id && next.done >= watch.known_until && next.concerns(&watch.buffer));
    let gestures = timeline.interactions.since(watch.known_until).filter(|one| one.element.is_some());
    let next_action = marks.map(|next| next.at.max(watch.known_until)).chain(gestures.map(|one| one.at)).min();
    let snapshot = timeline.snapshot(mark.at, now, Probe::default());
    (snapshot.and_then(|snapshot| snapshot.until(next_action.unwrap_or(now))), next_action.is_some())
}
