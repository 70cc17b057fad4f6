//! The running buffers: start, act, verify, stop. No lock is held across a wait, so one buffer never stalls another.

mod act;
mod answer;
mod capturing;
mod find;
mod ingest;
mod intent;
mod launch;
mod lifecycle;
mod listing;
mod looking;
mod outcome;
mod plan;
mod printed;
mod saving;
mod span_text;
mod starting;
mod subject;
mod timeline;
mod toasts;
mod verify;
mod vitals;

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use act::ActOptions;
pub use find::Purpose;
pub use intent::{Intent, Locator, Travel};
pub use launch::DevServer;
pub use looking::{cut_out, is_jpeg_name, source_region};
pub use outcome::*;
pub use plan::{Plan, Start};
pub use saving::TestCheck;
pub use starting::Opening;
pub use verify::{Until, VerifyOptions, Viewing};

use self::capturing::Turns;
use self::find::Refs;
use self::ingest::Recording;
use self::launch::DevServers;
use self::starting::Attempts;
use crate::adapter::{Ability, Registry, Session};
use crate::config::Config;
use crate::model::text::{clean, quote, truncate};
use crate::model::{Element, Error, Event, Interval, Moment, Output, Rect, Result, Size, Target};
use crate::store::{Id, Store};
use crate::timeline::{Input, Mark, MarkId, Marks, Origin};
use crate::verify::TextRecord;

pub struct Buffers {
    pub config: Config,
    registry: Registry,
    pub store: Arc<Store>,
    buffers: Mutex<Vec<Arc<Buffer>>>,
    /// The names of buffers that are still starting.
    starting: Arc<Mutex<Vec<String>>>,
    attempts: Attempts,
    services: DevServers,
    marks: Mutex<Marks>,
}

/// One running buffer.
pub struct Buffer {
    pub name: String,
    pub adapter: &'static str,
    pub lacking: &'static [Ability],
    target: Target,
    session: Box<dyn Session>,
    recording: Recording,
    /// What `launch` started for it, or for another buffer on the same server.
    service: Mutex<Option<Arc<DevServer>>>,
    started: Moment,
    /// When its first frame was handed over.
    ready: Moment,
    /// Actions take turns, so that two never mix their keys.
    turn: tokio::sync::Mutex<()>,
    refs: Mutex<Refs>,
    /// The geometry of the last image that was sent.
    shown: Mutex<Option<Geometry>>,
    answered: Mutex<Vec<Answered>>,
    /// Where a command's long output is saved.
    output_file: Mutex<Option<std::path::PathBuf>>,
    /// Without a text history: what was on screen at the last few marks.
    texts_at_marks: Mutex<Vec<(Moment, Vec<Element>)>>,
    /// Where the last capture's span ended.
    captured: Mutex<Moment>,
    /// Fires when it is about to stop. Its followers get a moment to finish.
    pub closing: CancellationToken,
    pub followers: TaskTracker,
    pub sequence: Turns,
}

/// What coordinates depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Geometry {
    size: Size,
    window: String,
}

/// A span that a verify has shown.
#[derive(Clone)]
struct Answered {
    span: Interval,
    /// The part of the source that it looked at, unless that was all.
    region: Option<Rect>,
    /// Its id, if it was a check.
    check: Option<Id>,
}

impl Buffer {
    pub fn info(&self) -> BufferInfo {
        let timeline = self.recording.timeline();
        BufferInfo {
            name: self.name.clone(),
            adapter: if timeline.is_interactive { "tui" } else { self.adapter },
            target: self.target.to_string(),
            view: timeline.view(),
            windows: timeline.windows.clone(),
            source: timeline.source.clone(),
            dialog: timeline.dialog.clone(),
        }
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self.adapter, "cli" | "tui")
    }

    pub fn has_text_history(&self) -> bool {
        self.recording.timeline().texts.is_some()
    }

    pub fn text_record(&self, mark: Moment) -> TextRecord {
        self.recording.timeline().text_record(mark, Moment::now())
    }

    /// Whether the newest frame is of one colour there.
    pub fn shows_nothing_at(&self, rect: Rect) -> bool {
        self.recording.timeline().history.is_empty_at(rect)
    }

    pub fn output(&self) -> Option<Output> {
        self.session.output()
    }

    pub fn events_since(&self, from: Moment) -> Vec<Event> {
        self.recording.timeline().events_since(from)
    }

    /// The address that a page shows now.
    pub fn address(&self) -> Option<String> {
        self.recording.timeline().pages.since(Moment::default()).next_back().map(|page| page.url.clone())
    }

    /// What `launch` started for it goes on running for as long as this is held.
    pub fn service(&self) -> Option<Arc<DevServer>> {
        self.service.lock().clone()
    }

    pub fn start_mark(&self) -> Mark {
        let origin = Origin::Ours { buffer: self.name.clone(), input: Input::Other };
        Mark { id: MarkId::Start, label: String::new(), at: self.started, done: self.ready, origin }
    }
}

impl Buffers {
    pub fn new(config: Config, registry: Registry) -> Self {
        let store = Arc::new(Store::new(&config));
        Self {
            config,
            registry,
            store,
            buffers: Mutex::default(),
            starting: Arc::default(),
            attempts: Attempts::default(),
            services: DevServers::default(),
            marks: Mutex::default(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.buffers.lock().is_empty()
    }

    pub fn buffer(&self, name: Option<&str>) -> Result<Arc<Buffer>> {
        let name = name.map(str::trim).filter(|name| !name.is_empty());
        // Without a name, the running buffer must not be taken for the one that is still starting.
        if let Some(start_error) = self.attempts.start_error(name) {
            return Err(start_error);
        }
        self.running(name).inspect(|live| self.attempts.forget(&live.name))
    }

    fn running(&self, name: Option<&str>) -> Result<Arc<Buffer>> {
        let buffers = self.buffers.lock();
        let names = || buffers.iter().map(|live| live.name.as_str()).collect::<Vec<_>>().join(", ");
        match (name, buffers.as_slice()) {
            (_, []) => Err(Error::new("No buffer is running.").next("Call start_buffer with a `target` first.")),
            (None, [only]) => Ok(only.clone()),
            (None, _) => {
                Err(Error::new(format!("Several buffers are running: {}.", names())).next("Name one in `buffer`."))
            }
            (Some(name), all) => all.iter().find(|live| live.name == name).cloned().ok_or_else(|| {
                Error::new(format!("There is no buffer {}.", quote(name))).next(format!("Pass one of: {}.", names()))
            }),
        }
    }

    /// The lines with which that adapter lists what there is to record.
    pub async fn targets_of(&self, adapter: &str) -> Vec<String> {
        match self.registry.named(adapter) {
            Ok(Some(adapter)) => adapter.targets().await,
            _ => Vec::new(),
        }
    }

    pub async fn survey(&self) -> Survey {
        let adapters = self.registry.all().iter().map(async |adapter| AdapterInfo {
            name: adapter.name(),
            forms: adapter.forms(),
            targets: adapter.targets().await,
            readiness: self.registry.check_allowed(&**adapter).and(adapter.readiness().await),
        });
        let adapters = futures_util::future::join_all(adapters.collect::<Vec<_>>()).await;
        let ignored = self.config.settings().ignored;
        let buffers = self.buffers.lock().iter().map(|live| live.info()).chain(self.attempts.under_way()).collect();
        Survey { adapters, buffers, ignored }
    }

    /// Marks an action that something else is about to do, or has just done.
    pub async fn mark(&self, label: Option<&str>, is_done: bool) -> Marked {
        let buffers = self.buffers.lock().clone();
        // A target that hangs is reported by the verify that follows.
        futures_util::future::join_all(buffers.iter().map(|live| live.session.finish_drawing())).await;
        let texts =
            futures_util::future::join_all(buffers.iter().filter(|_| !is_done).map(|live| live.text_now(false))).await;
        let now = Moment::now();
        buffers.iter().zip(texts).for_each(|(live, lines)| live.keep_text_at(now, lines));
        let mut marks = self.marks.lock();
        let checked = buffers.iter().filter_map(|live| live.answered.lock().last().map(|answered| answered.span.end));
        let previous = checked.chain(marks.newest_first().map(|mark| mark.at).take(1)).max();
        let earliest = previous.max(buffers.iter().map(|live| live.ready).min());
        let at = earliest.filter(|_| is_done).unwrap_or(now);
        for mut timeline in buffers.iter().map(|live| live.recording.timeline()) {
            timeline.frames.keep_mark(at);
            timeline.mark(at);
        }
        let label = truncate(&clean(label.unwrap_or_default()), 200);
        Marked { mark: marks.add(label, at, now, Origin::Outside), buffers: buffers.len() }
    }
}

/// Runs work that takes milliseconds of processor time off the runtime's threads.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and takes this task with it.
        Err(Err(_)) => std::future::pending().await,
    }
}
