//! The way from an adapter's sink to the timeline: frames are put in order, and each is decoded once, on its own thread.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use tokio::sync::watch;

use crate::adapter::Sink;
use crate::model::redact::{self, Certainty};
use crate::model::{Content, Error, FrameId, Gap, Interval, Moment, Picture, Result, Sampling, ms};
use crate::render;
use crate::timeline::tiles::FrameFingerprint;
use crate::timeline::{DecodedFrame, Entry, Observation, Timeline};

static LAST_FRAME: AtomicU64 = AtomicU64::new(0);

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
    /// Why the newest frame that failed could not be decoded.
    undecodable: Option<String>,
    is_closed: bool,
}

struct Shared {
    timeline: Mutex<Timeline>,
    queue: Mutex<Queue>,
    arrivals: Condvar,
    changes: watch::Sender<()>,
    secrets_typed: AtomicUsize,
}

/// A timeline, and the thread that fills it for as long as this lives.
pub struct Ingest(Arc<Shared>);

impl Ingest {
    pub fn start(timeline: Timeline) -> Self {
        let (timeline, changes) = (Mutex::new(timeline), watch::Sender::new(()));
        let shared = Arc::new(Shared {
            timeline,
            queue: Mutex::default(),
            arrivals: Condvar::new(),
            changes,
            secrets_typed: AtomicUsize::new(0),
        });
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
        Sink::new(move |observation| shared.upgrade().map_or((), |shared| shared.observe(observation)))
    }

    /// Puts something that we did on the timeline.
    pub fn add(&self, entry: Entry) {
        self.0.add(entry);
    }

    /// Goes up whenever something is typed into a password field.
    pub fn secrets_typed(&self) -> usize {
        self.0.secrets_typed.load(Ordering::Relaxed)
    }

    pub fn undecodable(&self) -> Option<String> {
        self.0.queue.lock().undecodable.clone()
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
        let (now, sampling) = (Moment::now(), self.timeline().state.sampling);
        let is_fresh = || {
            let state = &self.timeline().state;
            state.sampled_at >= Some(now) || state.source.has_ended() || state.sampling == Sampling::Stream
        };
        if let Sampling::Every(interval) = sampling {
            self.wait_until((interval * 3).clamp(ms(1200), ms(3000)), is_fresh).await;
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

impl Drop for Ingest {
    fn drop(&mut self) {
        self.0.queue.lock().is_closed = true;
        self.0.arrivals.notify_all();
    }
}

impl Shared {
    /// The clock is read under the lock, so that a snapshot's time tells which entries it has.
    fn add(&self, entry: Entry) {
        self.timeline.lock().add(Moment::now(), entry);
        self.changes.send_replace(());
    }

    fn observe(&self, observation: Observation) {
        match observation {
            Observation::Frame(at, picture) => self.enqueue(at, picture),
            Observation::SecretSeen(secret) => self.learn(&secret, Certainty::Seen),
            Observation::Secret(secret) => {
                self.learn(&secret, Certainty::Given);
                self.secrets_typed.fetch_add(1, Ordering::Relaxed);
            }
            observation => {
                if let Observation::TextShown(_, _, line) = &observation {
                    redact::learn_urls(&line.text);
                }
                self.add(Entry::Observed(observation));
            }
        }
    }

    /// Tells the redactor of a password, and of the app's text so far, which is to stay readable.
    fn learn(&self, secret: &str, certainty: Certainty) {
        let earlier = self.timeline.lock().text_so_far();
        redact::update(|redactor| redactor.learn(secret, certainty, earlier.iter().map(String::as_str)));
    }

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
        tracing::warn!(reason, "gap");
        self.add(Entry::Observed(Observation::Gap(Gap { during, reason })));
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
        self.add_frame(at, picture);
        // A straggler may be the only frame of a flash, so it is kept, but it must not stay as the current screen.
        if let Some(current) = current.filter(|_| is_straggler) {
            self.add_frame(at, current.picture);
        }
    }

    fn add_frame(&self, at: Moment, picture: Picture) {
        let current = self.timeline.lock().frames.current_fingerprint();
        // A decoder or a drawing that panics costs one frame, not the recording.
        let decoded = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| decode(picture, current)));
        match decoded.unwrap_or_else(|_| Err(Error::new("The image could not be decoded."))) {
            Ok(frame) => self.timeline.lock().add_frame(Moment::now(), at, frame),
            Err(error) => {
                self.note_gap(Interval::new(at, Moment::now()), format!("a frame was unreadable: {}", error.cause()));
                self.queue.lock().undecodable = Some(error.cause().to_owned());
            }
        }
    }
}

/// `None` if the picture is the one with the fingerprint `current`.
fn decode(picture: Picture, current: Option<u128>) -> Result<Option<DecodedFrame>> {
    let hash = picture.fingerprint();
    if Some(hash) == current {
        return Ok(None);
    }
    let (tiles, pixels) = match &picture.content {
        Content::Drawn(drawing) => (FrameFingerprint::of_sketch(&drawing.sketch(), drawing.size()), None),
        _ => render::decode(&picture).map(|pixels| (FrameFingerprint::of(&pixels), Some(pixels)))?,
    };
    let id = FrameId(LAST_FRAME.fetch_add(1, Ordering::Relaxed) + 1);
    Ok(Some(DecodedFrame { id, picture: render::compress(picture)?, hash, tiles, pixels }))
}
