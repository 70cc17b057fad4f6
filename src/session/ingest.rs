//! The way from an adapter's sink to the timeline: frames are put in order, and each is decoded once, on its own thread.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use tokio::sync::watch;

use super::timeline::{Digested, Timeline};
use crate::adapter::{Observation, Sink};
use crate::analysis::FrameFingerprint;
use crate::model::{Content, Gap, Interval, Moment, Picture, Result, Sampling, ms};
use crate::render;
use crate::timeline::Limits;

/// Browsers encode frames side by side, so one can overtake another by about this much.
const REORDERING: Duration = ms(20);
/// With more than this waiting, frames are skipped, so that delay and memory stay bounded.
const MAX_WAITING: usize = 90;
const MAX_WAITING_BYTES: usize = 48 << 20;

struct Waiting {
    at: Moment,
    arrived: Moment,
    picture: Picture,
}

#[derive(Default)]
struct Queue {
    /// In order of capture.
    frames: VecDeque<Waiting>,
    /// The time of the frame that is being decoded.
    in_hand: Option<Moment>,
    /// Someone waits for the frames that arrived by then, so they are not held back.
    hurried: Option<Moment>,
    is_closed: bool,
}

struct Shared {
    timeline: Mutex<Timeline>,
    queue: Mutex<Queue>,
    arrivals: Condvar,
    changes: watch::Sender<()>,
}

/// A tape, and the thread that fills it for as long as this lives.
pub struct Recording(Arc<Shared>);

impl Recording {
    pub fn start(limits: Limits) -> Self {
        let (timeline, changes) = (Mutex::new(Timeline::new(limits)), watch::Sender::new(()));
        let shared = Arc::new(Shared { timeline, queue: Mutex::default(), arrivals: Condvar::new(), changes });
        let own = shared.clone();
        std::thread::spawn(move || {
            // Not the timeline's, which moves frames of the same time apart.
            let mut newest = None;
            while let Some(waiting) = own.next() {
                newest = newest.max(Some(waiting.at));
                own.store(newest > Some(waiting.at), waiting);
                own.queue.lock().in_hand = None;
                own.changes.send_replace(());
            }
        });
        Self(shared)
    }

    pub fn sink(&self) -> Sink {
        let shared = Arc::downgrade(&self.0);
        Sink::new(move |signal| match (shared.upgrade(), signal) {
            (Some(shared), Observation::Frame(at, picture)) => shared.enqueue(at, picture),
            (Some(shared), signal) => {
                shared.timeline.lock().take(signal, Moment::now());
                shared.changes.send_replace(());
            }
            (None, _) => {}
        })
    }

    pub fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.0.timeline.lock()
    }

    /// Fires when the timeline changes after this call.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.changes.subscribe()
    }

    /// The time of the oldest frame that is not on the timeline yet.
    pub fn backlog(&self) -> Option<Moment> {
        let queue = self.0.queue.lock();
        queue.frames.front().map(|waiting| waiting.at).into_iter().chain(queue.in_hand).min()
    }

    /// Waits until the frames that have arrived are on the timeline.
    pub async fn drain(&self) {
        let newest = {
            let mut queue = self.0.queue.lock();
            queue.hurried = Some(Moment::now());
            queue.frames.back().map(|waiting| waiting.at).max(queue.in_hand)
        };
        self.0.arrivals.notify_one();
        self.wait_until(ms(2000), || self.backlog().is_none_or(|oldest| Some(oldest) > newest)).await;
    }

    /// Like [`Self::drain`], but a source that is polled must also have been looked at again. False if it was not.
    pub async fn refresh(&self) -> bool {
        let (now, sampling) = (Moment::now(), self.timeline().sampling);
        let is_fresh = || {
            let timeline = self.timeline();
            timeline.sampled_at >= Some(now) || timeline.source.has_ended() || timeline.sampling == Sampling::Stream
        };
        if let Sampling::Every(interval) = sampling {
            self.wait_until((interval * 3).clamp(ms(500), ms(3000)), is_fresh).await;
        }
        self.drain().await;
        is_fresh()
    }

    /// Tries `test` after each change, for `limit` at most.
    pub async fn wait_until(&self, limit: Duration, test: impl Fn() -> bool) {
        let mut changes = self.changes();
        let _ = tokio::time::timeout(limit, async { while !test() && changes.changed().await.is_ok() {} }).await;
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.0.queue.lock().is_closed = true;
        self.0.arrivals.notify_all();
    }
}

impl Shared {
    fn enqueue(&self, at: Moment, picture: Picture) {
        let mut queue = self.queue.lock();
        let place = queue.frames.partition_point(|waiting| waiting.at <= at);
        queue.frames.insert(place, Waiting { at, arrived: Moment::now(), picture });
        let bytes: usize = queue.frames.iter().map(|waiting| waiting.picture.memory()).sum();
        let is_overrun = queue.frames.len() > MAX_WAITING || (bytes > MAX_WAITING_BYTES && queue.frames.len() > 2);
        let thinned = Interval::new(queue.frames[0].at, at);
        if is_overrun {
            // Every other one, counted from the newest: whatever lasted two frames survives.
            let mut later = queue.frames.len();
            queue.frames.retain(|_| {
                later -= 1;
                later.is_multiple_of(2)
            });
        }
        drop(queue);
        self.arrivals.notify_one();
        if is_overrun {
            self.note_gap(thinned, "frames came faster than they could be decoded, and some were skipped".into());
        }
    }

    fn note_gap(&self, during: Interval, reason: String) {
        self.timeline.lock().gaps.push(during.end, Gap { during, reason });
    }

    fn next(&self) -> Option<Waiting> {
        let mut queue = self.queue.lock();
        while !queue.is_closed {
            let hurried = queue.hurried;
            let hold = |waiting: &Waiting| {
                if Some(waiting.arrived) <= hurried {
                    Duration::ZERO
                } else {
                    waiting.arrived + REORDERING - Moment::now()
                }
            };
            match queue.frames.front().map(hold) {
                None => self.arrivals.wait(&mut queue),
                Some(Duration::ZERO) => {
                    queue.in_hand = queue.frames.front().map(|waiting| waiting.at);
                    return queue.frames.pop_front();
                }
                Some(rest) => drop(self.arrivals.wait_for(&mut queue, rest)),
            }
        }
        None
    }

    fn store(&self, is_straggler: bool, Waiting { at, picture, .. }: Waiting) {
        let current = self.timeline.lock().frames.current();
        self.add(at, picture);
        // A straggler may be the only frame of a flash, so it is kept, but it must not stay as the current screen.
        if let Some(current) = current.filter(|_| is_straggler) {
            self.add(at, current.picture);
        }
    }

    fn add(&self, at: Moment, picture: Picture) {
        let current = self.timeline.lock().frames.current_fingerprint();
        // A decoder or a drawing that panics costs one frame, not the recording.
        let digested = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| digest(picture, current)));
        match digested.unwrap_or_else(|_| Err(crate::model::Error::new("The image could not be decoded."))) {
            Ok(frame) => self.timeline.lock().add_frame(at, frame),
            Err(error) => {
                self.note_gap(Interval::new(at, Moment::now()), format!("a frame was unreadable: {}", error.cause()));
                self.timeline.lock().undecodable = Some(error.cause().to_owned());
            }
        }
    }
}

/// `None` if the picture is the one with the fingerprint `current`.
fn digest(picture: Picture, current: Option<u128>) -> Result<Option<Digested>> {
    let fingerprint = picture.fingerprint();
    if Some(fingerprint) == current {
        return Ok(None);
    }
    let (tiles, pixels) = match &picture.0 {
        Content::Drawn(drawing) => (FrameFingerprint::of_sketch(&drawing.sketch(), drawing.size()), None),
        _ => render::decode(&picture).map(|pixels| (FrameFingerprint::of(&pixels), Some(pixels)))?,
    };
    Ok(Some(Digested { picture: render::compress(picture)?, fingerprint, tiles, pixels }))
}
