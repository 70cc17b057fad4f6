//! Starting a buffer: from a plan to its first frame.

pub(super) mod dev_server;
pub(super) mod pending;
mod plan;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

pub use self::dev_server::DevServer;
use self::pending::{PendingStart, StartNews};
pub use self::plan::{Plan, Start};
use super::buffer::Buffer;
use super::buffers::{Buffers, Reservation};
use super::ingest::Ingest;
use super::media::{self, Watched};
use super::printed::printed;
use super::recorded::Recorded;
use super::results::{Opening, Started};
use super::stop::{STOP_LIMIT, end};
use super::{replay, view};
use crate::adapter::{Launch, Session};
use crate::model::{Error, Moment, Result, Source, Target, ms};
use crate::process::compute;
use crate::timeline::{Entry, Identity, Limits, Timeline};

/// A first build can take this long.
const LAUNCH_LIMIT: Duration = ms(180_000);
/// What a call waits for a launched command, after which its output is worth seeing.
const CALL_WAIT_FOR_LAUNCH: Duration = ms(12_000);
const CALL_WAIT: Duration = ms(40_000);

/// Checks a start, and fills it up from the project's settings.
pub fn plan(buffers: &Buffers, start: Start) -> Result<Plan> {
    Plan::new(&buffers.config, &buffers.registry, start)
}

/// Starts a buffer, and makes no image of it.
pub async fn record(buffers: &Buffers, plan: Plan) -> Result<Arc<Buffer>> {
    let reservation = buffers.reserve(plan.start.name.as_deref())?;
    let buffer = open(buffers, plan, &reservation, &StartNews::new()).await?;
    buffers.running.lock().push(buffer.clone());
    Ok(buffer)
}

/// Records a target for as long as `work` takes. No other call can name that buffer.
pub async fn with_own_buffer<T, Work: Future<Output = Result<T>>>(
    buffers: &Buffers,
    plan: Plan,
    work: impl FnOnce(Arc<Buffer>) -> Work,
) -> Result<T> {
    let reservation = buffers.reserve(plan.start.name.as_deref())?;
    let buffer = open(buffers, plan, &reservation, &StartNews::new()).await?;
    let outcome = work(buffer.clone()).await;
    end(&buffer).await;
    outcome
}

/// Starts a buffer, or waits on for one that is starting on the same target. `then` gets it once it runs.
pub async fn start_or_wait(
    buffers: &Arc<Buffers>,
    plan: Plan,
    then: impl FnOnce(&Arc<Buffer>) + Send + 'static,
) -> Result<Opening> {
    let awaits_launch = plan.start.options.launch.is_some() && plan.capabilities.launch == Launch::Server;
    let known = buffers.pending.same_as(&plan)?;
    let limit = if awaits_launch && known.is_none() { CALL_WAIT_FOR_LAUNCH } else { CALL_WAIT };
    let start = known.map_or_else(|| begin(buffers, plan, then), Ok)?;
    let Some(outcome) = start.outcome_within(limit).await else {
        buffers.pending.remember(&start);
        return Ok(Opening::Starting(Box::new(start.info.clone()), Moment::now() - start.began, start.news()));
    };
    buffers.pending.forget(&start.info.name);
    let buffer =
        outcome?.upgrade().ok_or_else(|| Error::new("The buffer was stopped meanwhile.").next("Start it again."))?;
    Ok(Opening::Started(Box::new(introduce(buffers, buffer).await?)))
}

fn begin(
    buffers: &Arc<Buffers>,
    plan: Plan,
    then: impl FnOnce(&Arc<Buffer>) + Send + 'static,
) -> Result<Arc<PendingStart>> {
    let (reservation, buffers) = (buffers.reserve(plan.start.name.as_deref())?, buffers.clone());
    Ok(PendingStart::spawn(plan.identity(&reservation.name), &plan.clone(), async move |news| {
        let buffer = open(&buffers, plan, &reservation, &news).await?;
        buffers.running.lock().push(buffer.clone());
        then(&buffer);
        Ok(Arc::downgrade(&buffer))
    }))
}

async fn introduce(buffers: &Buffers, buffer: Arc<Buffer>) -> Result<Started> {
    let (first, at) = (view::frame(&buffer, None, None, Vec::new()).await?, buffer.start_mark().at);
    let marks = buffer.recorded.as_ref().map(|recorded| recorded.marks());
    let events = if marks.is_none() { buffer.events_since(at) } else { Vec::new() };
    let story = buffer.file().map(|file| file.story.clone());
    let (output, store) = (buffer.output().filter(|_| first.buffer.source.has_ended()), buffers.store.clone());
    let printed = compute(move || Some(printed(&buffer, &output?, &store))).await;
    Ok(Started { buffer: first.buffer.clone(), at, first, events, printed, marks, story })
}

async fn open(buffers: &Buffers, plan: Plan, reservation: &Reservation, news: &StartNews) -> Result<Arc<Buffer>> {
    tracing::info!(buffer = reservation.name, adapter = plan.adapter.name(), "starting");
    let dev_server = buffers.dev_servers.provide(&plan).await?;
    if let Some(dev_server) = dev_server.as_ref().filter(|_| plan.start.options.launch.is_some()) {
        let awaited = Arc::downgrade(dev_server);
        let _ = news.set(Box::new(move || Some(awaited.upgrade()?.news())));
        dev_server.await_target(&plan, plan.start.launch_limit.unwrap_or(LAUNCH_LIMIT)).await?;
    }
    let (identity, limits) = (plan.identity(&reservation.name), Limits::default());
    let Plan { adapter, target, mut start, capabilities } = plan;
    // The command is running already, and an adapter that launches would run it a second time.
    start.options.launch.take_if(|_| dev_server.is_some());
    let (timeline, recorded) = match &target {
        Target::Recording(folder) => {
            let (folder, Identity { name, .. }) = (folder.clone(), identity);
            compute(move || replay::open(&folder, &name))
                .await
                .map(|(timeline, recorded)| (timeline, Some(Recorded::Kept(recorded.into()))))?
        }
        Target::Media(path) => {
            let (timeline, file) = read_file(path.clone(), identity.name, news).await?;
            (timeline, Some(Recorded::File(file.into())))
        }
        _ => {
            (Timeline::new(identity, Limits { retention: start.retention.unwrap_or(limits.retention), ..limits }), None)
        }
    };
    let (ingest, deadline) = (Ingest::start(timeline), Moment::now() + start.options.timeout);
    dev_server.iter().for_each(|dev_server| dev_server.report_to(ingest.sink()));
    let marks = watch::Sender::default();
    let sink = ingest.sink().with_marks((!start.options.is_interval_fixed).then(|| marks.subscribe()));
    let session = adapter.start(&target, &start.options, sink).await?;
    if recorded.is_none() {
        if let Err(error) = await_first_frame(&ingest, deadline).await {
            let _ = timeout(STOP_LIMIT, session.stop()).await;
            return Err(error);
        }
        await_rest(&ingest, &*session).await;
        ingest.add(Entry::Ready);
    }
    let flavor = start.options.web.flavor(adapter.name());
    Ok(Arc::new(Buffer {
        recorded,
        flavor,
        marks,
        dev_server: dev_server.into(),
        ..Buffer::new(capabilities, session, ingest)
    }))
}

/// Dropping the future ends the reading.
async fn read_file(path: PathBuf, name: String, news: &StartNews) -> Result<(Timeline, Watched)> {
    let (sender, progress) = watch::channel((Moment::default(), None));
    let _ = news.set(Box::new(move || Some(media::progress_line(*progress.borrow()))));
    let cancel = CancellationToken::new();
    let _guard = cancel.clone().drop_guard();
    let progress = move |at: Moment, length: Option<Duration>| {
        sender.send_replace((at, length));
        if cancel.is_cancelled() { Err(Error::new("The start was stopped.")) } else { Ok(()) }
    };
    compute(move || media::open(&path, &name, progress)).await
}

async fn await_first_frame(ingest: &Ingest, deadline: Moment) -> Result<()> {
    let has_arrived = || {
        let (is_idle, is_unreadable, timeline) =
            (ingest.backlog().is_none(), ingest.undecodable().is_some(), ingest.timeline());
        timeline.state.sampled_at.is_some() || is_unreadable || timeline.state.source.has_ended() && is_idle
    };
    ingest.wait_until((deadline - Moment::now()).max(ms(1000)), has_arrived).await;
    let (undecodable, timeline) = (ingest.undecodable(), ingest.timeline());
    let problem = match (timeline.state.sampled_at, undecodable, &timeline.state.source) {
        (Some(_), ..) => return Ok(()),
        (_, Some(why), _) => format!("The target's first frame is unreadable. {why}"),
        (_, _, Source::Lost(why) | Source::Fallback(why)) => format!("The target gave no frame: {why}."),
        _ => "The target gave no frame in time.".into(),
    };
    Err(Error::new(problem).next("Check the target with list_targets, or pass a larger `timeout_ms`."))
}

/// The first image should show the app and not its loading. What keeps moving must be known before the first action,
/// to count as ambient.
async fn await_rest(ingest: &Ingest, session: &dyn Session) {
    let _ = session.finish_drawing().await;
    let began = Moment::now();
    loop {
        ingest.drain().await;
        let (changed, is_blank, is_blocked) = {
            let timeline = ingest.timeline();
            let is_blocked = timeline.state.dialog.is_some() || timeline.state.source.has_ended();
            (timeline.frames.current().map(|frame| frame.at), timeline.tiles.is_blank(), is_blocked)
        };
        let (now, waited) = (Moment::now(), Moment::now() - began);
        let is_at_rest = now - changed.unwrap_or(began).max(began) >= ms(100) || waited >= ms(1000);
        if is_blocked || is_at_rest && (!is_blank || waited >= ms(1500)) {
            return;
        }
        tokio::time::sleep(ms(20)).await;
    }
}
