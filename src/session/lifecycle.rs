//! Starting and stopping buffers.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::capturing::Turns;
use super::ingest::Recording;
use super::starting::Awaited;
use super::{Buffer, Buffers, Plan, Started, Stopped, compute, saving};
use crate::adapter::Session;
use crate::model::text::quote;
use crate::model::{Error, Moment, Result, Source, ms};
use crate::timeline::Limits;

const MAX_BUFFERS: usize = 16;
/// A first build can take this long.
const LAUNCH_LIMIT: Duration = ms(180_000);
/// How long an adapter gets to end what it started.
const STOP_LIMIT: Duration = ms(5000);
/// How long the capture of an event that has just happened may hold up a stop.
const FOLLOWER_LIMIT: Duration = ms(4500);

/// Holds a buffer's name while it starts, and gives it back however that ends.
pub(super) struct Reservation {
    names: Arc<Mutex<Vec<String>>>,
    pub name: String,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.names.lock().retain(|name| *name != self.name);
    }
}

impl Buffers {
    pub async fn start(&self, plan: Plan) -> Result<Started> {
        self.introduce(&self.record(plan).await?).await
    }

    /// Starts a buffer, and makes no image of it.
    pub async fn record(&self, plan: Plan) -> Result<Arc<Buffer>> {
        let reservation = self.reserve(plan.start.name.as_deref())?;
        let live = self.open(plan, &reservation, &Awaited::new()).await?;
        self.buffers.lock().push(live.clone());
        Ok(live)
    }

    pub(super) async fn introduce(&self, live: &Arc<Buffer>) -> Result<Started> {
        let first = live.view(None, None, Vec::new()).await?;
        let events = live.recording.timeline().events_since(live.started);
        let (own, store) = (live.clone(), self.store.clone());
        let printed = if first.buffer.source.has_ended() { compute(move || own.printed(&store)).await } else { None };
        Ok(Started { buffer: first.buffer.clone(), at: live.started, first, events, printed })
    }

    /// Records a target for as long as `work` takes. No other call can name that buffer.
    pub async fn with_own_buffer<T, Work: Future<Output = Result<T>>>(
        &self,
        plan: Plan,
        work: impl FnOnce(Arc<Buffer>) -> Work,
    ) -> Result<T> {
        let reservation = self.reserve(plan.start.name.as_deref())?;
        let live = self.open(plan, &reservation, &Awaited::new()).await?;
        let outcome = work(live.clone()).await;
        end(&live).await;
        outcome
    }

    pub(super) async fn open(&self, plan: Plan, reservation: &Reservation, awaited: &Awaited) -> Result<Arc<Buffer>> {
        let service = self.services.provide(&plan).await?;
        if let Some(service) = service.as_ref().filter(|_| plan.start.options.launch.is_some()) {
            let _ = awaited.set(Arc::downgrade(service));
            service.await_target(&plan, plan.start.launch_limit.unwrap_or(LAUNCH_LIMIT)).await?;
        }
        let Plan { adapter, target, mut start } = plan;
        // The command is running already, and an adapter that launches would run it a second time.
        start.options.launch.take_if(|_| service.is_some());
        let limits = Limits::default();
        let recording = Recording::start(Limits { retention: start.retention.unwrap_or(limits.retention), ..limits });
        let (started, deadline) = (Moment::now(), Moment::now() + start.options.timeout);
        service.iter().for_each(|service| service.report_to(recording.sink()));
        let session = adapter.start(&target, &start.options, recording.sink()).await?;
        if let Err(error) = await_first_frame(&recording, &*session, deadline).await {
            let _ = timeout(STOP_LIMIT, session.stop()).await;
            return Err(error);
        }
        Ok(Arc::new(Buffer {
            service: Mutex::new(service),
            name: reservation.name.clone(),
            adapter: adapter.name(),
            lacking: adapter.lacks(),
            target,
            session,
            recording,
            started,
            ready: Moment::now(),
            turn: tokio::sync::Mutex::default(),
            refs: Mutex::default(),
            shown: Mutex::default(),
            answered: Mutex::default(),
            output_file: Mutex::default(),
            texts_at_marks: Mutex::default(),
            captured: Mutex::default(),
            closing: CancellationToken::new(),
            followers: TaskTracker::new(),
            sequence: Turns::default(),
        }))
    }

    pub(super) fn reserve(&self, wanted: Option<&str>) -> Result<Reservation> {
        let (buffers, mut starting) = (self.buffers.lock(), self.starting.lock());
        let taken: Vec<&str> = buffers.iter().map(|live| &live.name).chain(&*starting).map(String::as_str).collect();
        if taken.len() >= MAX_BUFFERS {
            return Err(Error::new(format!("{MAX_BUFFERS} buffers are running, which is the limit."))
                .next(format!("Call stop_buffer on one of: {}.", taken.join(", "))));
        }
        let name = match wanted.map(str::trim).filter(|name| !name.is_empty()) {
            None => (1..)
                .map(|number| format!("b{number}"))
                .find(|name| !taken.contains(&name.as_str()))
                .unwrap_or_default(),
            Some(name) if name.chars().count() > 64 || name.contains(char::is_control) => {
                return Err(Error::new(format!("{} cannot be a buffer's name.", quote(name)))
                    .next("Use one line of at most 64 characters."));
            }
            Some(name) if taken.contains(&name) => {
                return Err(Error::new(format!("A buffer named {} is already running.", quote(name)))
                    .next("Go on using it, call stop_buffer first, or pass another `name`."));
            }
            Some(name) => name.to_owned(),
        };
        starting.push(name.clone());
        self.attempts.forget(&name);
        Ok(Reservation { names: self.starting.clone(), name })
    }

    pub async fn stop(&self, name: Option<&str>, keep: bool) -> Result<Stopped> {
        if let Some(buffer) =
            (name.is_some() || self.is_idle()).then(|| self.attempts.give_up(name.map(str::trim))).flatten()
        {
            return Ok(Stopped { buffer, kept: None });
        }
        let live = self.buffer(name)?;
        live.recording.drain().await;
        let kept = self.keep(&live, keep).await;
        if let Some(Err(error)) = kept.as_ref().filter(|_| keep) {
            return Err(Error::new(format!(
                "{} The buffer is still running, so its frames are not lost.",
                error.cause()
            ))
            .next("Free some space and try again, or leave `keep` out."));
        }
        self.buffers.lock().retain(|other| !Arc::ptr_eq(other, &live));
        // A task of its own, so that a cancelled call still ends the session.
        let ending = live.clone();
        let _ = tokio::spawn(async move { end(&ending).await }).await;
        Ok(Stopped { buffer: live.info(), kept })
    }

    /// Saves all of a buffer's frames, or else those of its checks that have not passed.
    async fn keep(&self, live: &Arc<Buffer>, all: bool) -> Option<Result<(PathBuf, usize)>> {
        let marks: Vec<_> =
            self.marks.lock().newest_first().filter(|mark| mark.concerns(&live.name)).cloned().collect();
        let (live, store) = (live.clone(), self.store.clone());
        compute(move || saving::keep(&store, &live, &marks, all)).await
    }

    /// For the server's end: saves of each buffer what `stop` would, and leaves it running for a test's teardown.
    pub async fn keep_open_checks(&self) {
        let buffers = self.buffers.lock().clone();
        let keep = async |live: &Arc<Buffer>| {
            let before = live.answered.lock().len();
            if let Some(Ok(_)) = self.keep(live, false).await {
                // A stop that follows must not save those spans again.
                live.answered.lock().iter_mut().take(before).for_each(|answered| answered.check = None);
            }
        };
        futures_util::future::join_all(buffers.iter().map(keep)).await;
    }

    pub async fn stop_all(&self) {
        self.attempts.clear();
        self.keep_open_checks().await;
        let buffers = std::mem::take(&mut *self.buffers.lock());
        futures_util::future::join_all(buffers.iter().map(|live| end(live))).await;
    }
}

async fn end(live: &Buffer) {
    live.closing.cancel();
    live.followers.close();
    let _ = timeout(FOLLOWER_LIMIT, live.followers.wait()).await;
    let has_ended = live.recording.timeline().source.has_ended();
    let _ = timeout(STOP_LIMIT, live.session.stop()).await;
    let service = live.service.lock().take();
    compute(move || drop(service)).await;
    if !has_ended {
        // This also ends the waits that are under way.
        live.recording.sink().source(Source::Lost("the buffer was stopped".into()));
    }
}

/// Waits for a frame, and then a little for the target to come to rest: the first image should show the app and not
/// its loading, and what keeps moving must be known before the first action to count as ambient.
async fn await_first_frame(recording: &Recording, session: &dyn Session, deadline: Moment) -> Result<()> {
    let has_arrived = || {
        let (is_idle, timeline) = (recording.backlog().is_none(), recording.timeline());
        timeline.sampled_at.is_some() || timeline.undecodable.is_some() || timeline.source.has_ended() && is_idle
    };
    recording.wait_until((deadline - Moment::now()).max(ms(1000)), has_arrived).await;
    let problem = {
        let timeline = recording.timeline();
        match (timeline.sampled_at, &timeline.undecodable, &timeline.source) {
            (Some(_), ..) => None,
            (_, Some(why), _) => Some(format!("The target's first frame is unreadable. {why}")),
            (_, _, Source::Lost(why) | Source::Fallback(why)) => Some(format!("The target gave no frame: {why}.")),
            _ => Some("The target gave no frame in time.".into()),
        }
    };
    if let Some(problem) = problem {
        return Err(Error::new(problem).next("Check the target with list_targets, or pass a larger `timeout_ms`."));
    }
    let _ = session.finish_drawing().await;
    let began = Moment::now();
    loop {
        recording.drain().await;
        let (changed, is_blank, is_blocked) = {
            let timeline = recording.timeline();
            (
                timeline.frames.current().map(|frame| frame.at),
                timeline.history.is_blank(),
                timeline.dialog.is_some() || timeline.source.has_ended(),
            )
        };
        let (now, waited) = (Moment::now(), Moment::now() - began);
        let is_at_rest = now - changed.unwrap_or(began).max(began) >= ms(100) || waited >= ms(1000);
        if is_blocked || is_at_rest && (!is_blank || waited >= ms(1500)) {
            return Ok(());
        }
        tokio::time::sleep(ms(20)).await;
    }
}
