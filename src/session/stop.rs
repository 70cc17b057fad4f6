//! Stopping buffers, and keeping what is still needed of them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;

use super::buffer::Buffer;
use super::buffers::Buffers;
use super::results::Stopped;
use crate::model::{Error, Id, Interval, Moment, Result, Source, ms};
use crate::process::compute;
use crate::store::{Store, kept, records};
use crate::timeline::{CONTEXT, Recording};

/// How long an adapter gets to end what it started.
pub(super) const STOP_LIMIT: Duration = ms(5000);
/// How long the capture of an event that has just happened may hold up a stop.
const FOLLOWER_LIMIT: Duration = ms(4500);

pub async fn stop(buffers: &Buffers, name: Option<&str>, keeps_all: bool) -> Result<Stopped> {
    let may_be_starting = name.is_some() || buffers.is_idle();
    if let Some(buffer) = may_be_starting.then(|| buffers.pending.give_up(name.map(str::trim))).flatten() {
        return Ok(Stopped { buffer, kept: None });
    }
    let buffer = buffers.get(name)?;
    buffer.ingest.drain().await;
    let (own, store) = (buffer.clone(), buffers.store.clone());
    let kept = compute(move || keep(&store, &own, keeps_all)).await;
    if let Some(Err(error)) = kept.as_ref().filter(|_| keeps_all) {
        return Err(Error::new(format!("{} The buffer is still running, so its frames are not lost.", error.cause()))
            .next("Free some space and try again, or leave `keep` out."));
    }
    buffers.running.lock().retain(|other| !Arc::ptr_eq(other, &buffer));
    // A task of its own, so that a cancelled call still ends the session.
    let ending = buffer.clone();
    let _ = tokio::spawn(async move { end(&ending).await }).await;
    Ok(Stopped { buffer: buffer.info(), kept })
}

/// For the server's end: saves of each buffer what `stop` would, and leaves it running for a test's teardown.
pub async fn keep_open_checks(buffers: &Buffers) {
    let keep_one = |buffer: Arc<Buffer>| {
        let store = buffers.store.clone();
        compute(move || keep(&store, &buffer, false))
    };
    join_all(buffers.live().into_iter().map(keep_one)).await;
}

pub async fn stop_all(buffers: &Buffers) {
    buffers.pending.clear();
    keep_open_checks(buffers).await;
    let running = std::mem::take(&mut *buffers.running.lock());
    join_all(running.iter().map(|buffer| end(buffer))).await;
}

pub(super) async fn end(buffer: &Buffer) {
    tracing::info!(buffer = buffer.name, "stopping");
    buffer.closing.cancel();
    buffer.followers.close();
    let _ = timeout(FOLLOWER_LIMIT, buffer.followers.wait()).await;
    let has_ended = buffer.info().source.has_ended();
    let _ = timeout(STOP_LIMIT, buffer.session.stop()).await;
    let dev_server = buffer.dev_server.lock().take();
    compute(move || drop(dev_server)).await;
    if !has_ended {
        // This also ends the waits that are under way.
        buffer.ingest.sink().source(Source::Lost("the buffer was stopped".into()));
    }
}

/// Saves all of a buffer's frames, or else those of its checks that have not passed. Returns the folder and the number
/// of frames, or `None` if there are none to save.
fn keep(store: &Store, buffer: &Buffer, keeps_all: bool) -> Option<Result<(PathBuf, usize)>> {
    let is_open = |id: Id| !records::load(store, id).is_ok_and(|check| check.is_closed());
    let started = buffer.start_mark().at;
    let answers = buffer.timeline().answers.clone();
    let unsaved = answers.iter().skip(*buffer.kept_answers.lock());
    let spans: Vec<Interval> = match keeps_all {
        true => vec![Interval::new(started, Moment::now())],
        false => unsaved.filter(|answer| answer.check.is_some_and(is_open)).map(|answer| answer.span).collect(),
    };
    if spans.is_empty() || buffer.recorded.is_some() {
        return None;
    }
    let (output, timeline) = (buffer.output(), buffer.timeline());
    let (identity, frames) = (timeline.state.identity.clone(), timeline.frames.since(started));
    let recording = Recording { identity, ended: Moment::now(), output, entries: timeline.entries() };
    let manifest = kept::Manifest::of(&timeline);
    drop(timeline);
    let shown = frames.within_any(spans.iter().copied());
    let context = frames.within_any(spans.iter().map(|span| Interval::new(span.start - CONTEXT, span.end)));
    let folder = (!shown.is_empty()).then(|| kept::save(store, manifest, recording, &shown, &context))?;
    // A stop that follows the server's own saving must not save those spans again.
    Some(folder.inspect(|_| *buffer.kept_answers.lock() = answers.len()).map(|folder| (folder, shown.len())))
}
