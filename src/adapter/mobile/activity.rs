//! What the frames tell the hand: where the screen has changed, and whether a slow screenshot is under way.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::model::{Moment, Rect, ms};

const MAX_CHANGES: usize = 512;

#[derive(Default)]
pub struct Activity {
    changes: Mutex<Changes>,
    shutter: tokio::sync::Mutex<()>,
    shot: Notify,
}

#[derive(Default)]
struct Changes {
    /// From when on every change is in the list. `None` unless a stream shows the screen.
    known_from: Option<Moment>,
    list: VecDeque<(Moment, Rect)>,
}

impl Activity {
    pub fn note(&self, at: Moment, area: Rect) {
        let mut changes = self.changes.lock();
        changes.known_from.get_or_insert(at);
        changes.list.push_back((at, area));
        if changes.list.len() > MAX_CHANGES {
            changes.known_from = changes.list.pop_front().map(|(at, _)| at);
        }
    }

    /// Changes go unseen until the next is noted.
    pub fn lose_sight(&self) {
        self.changes.lock().known_from = None;
    }

    /// Whether a change that `matters` came after `from`. `None` if that is not known.
    pub fn has_changed(&self, from: Moment, matters: impl Fn(Rect) -> bool) -> Option<bool> {
        let changes = self.changes.lock();
        let has_changed = changes.list.iter().any(|&(at, area)| at > from && matters(area));
        (has_changed || changes.known_from.is_some_and(|known| known <= from)).then_some(has_changed)
    }

    /// Waits until nothing that `matters` has changed for a moment, or until `deadline`.
    pub async fn rest(&self, deadline: Moment, matters: impl Fn(Rect) -> bool) {
        while Moment::now() < deadline && self.has_changed(Moment::now() - ms(150), &matters) == Some(true) {
            tokio::time::sleep(ms(20)).await;
        }
    }

    /// Every screenshot of a polled screen is taken through this.
    pub async fn shoot<T>(&self, shot: impl Future<Output = T>) -> T {
        let _open = self.shutter.lock().await;
        let picture = shot.await;
        self.shot.notify_waiters();
        picture
    }

    /// Waits for the screenshot that is under way, and with `is_next_wanted` for the one after it. A screenshot bears
    /// the time at which it began, so one that is older than a mark must not get to see the action.
    pub async fn await_shot(&self, is_next_wanted: bool, limit: Duration) {
        let wait = async {
            let open = self.shutter.lock().await;
            let next = self.shot.notified();
            drop(open);
            if is_next_wanted {
                next.await;
            }
        };
        let _ = tokio::time::timeout(limit, wait).await;
    }
}
