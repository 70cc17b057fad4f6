//! What the frames tell the hand: where the screen has changed, and whether a slow screenshot is under way.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::model::{Moment, Rect, ms};

const MAX_CHANGES: usize = 512;
/// A timer that counts seconds never pauses this long.
const PAUSE: Duration = ms(1500);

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
    /// When the last pause ended.
    moving_since: Moment,
}

impl Activity {
    pub fn note(&self, at: Moment, area: Rect) {
        let mut changes = self.changes.lock();
        changes.known_from.get_or_insert(at);
        if changes.list.back().is_none_or(|&(last, _)| at - last >= PAUSE) {
            changes.moving_since = at;
        }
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

    /// Whether no change was seen for a while, at some time between `from` and `now`.
    pub fn has_rested(&self, from: Moment, now: Moment) -> bool {
        let changes = self.changes.lock();
        let last = changes.list.back().map_or(from, |&(at, _)| at.max(from));
        changes.moving_since - from >= PAUSE || now - last >= PAUSE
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timer_never_rests_and_a_screen_between_two_taps_does() {
        let at = |millis: u64| Moment::default() + ms(millis);
        let has_rested = |changes: &[u64]| {
            let activity = Activity::default();
            changes.iter().for_each(|&time| activity.note(at(time), Rect::new(0, 0, 9, 9)));
            activity.has_rested(at(5000), at(9000))
        };
        assert!(!has_rested(&[1000, 5200, 6200, 7200, 8200]));
        assert!(has_rested(&[5200, 7200, 8200]) && has_rested(&[5200, 6200]) && has_rested(&[]));
    }
}
