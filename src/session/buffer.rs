//! One running buffer: an adapter's session, and the timeline that it fills.

use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::act::refs::Refs;
use super::ingest::Ingest;
use super::media::Watched;
use super::recorded::Recorded;
use super::start::dev_server::DevServer;
use super::turns::Turns;
use crate::adapter::{Capabilities, Document, Session};
use crate::model::{
    Element, Error, Event, FrameId, Interaction, Interval, Moment, NetworkRules, Output, Rect, Result, Rules, Search,
    Size, Source, TargetKind, TextRecord, ms,
};
use crate::render::View;
use crate::timeline::{BufferInfo, Entry, Mark, MarkId, Origin, Timeline};

/// For this long after an action of ours, its result is expected.
const RESULT_EXPECTED: Duration = ms(3000);
/// An action by other means is yet to come at its mark, and a model takes seconds over its next call.
const OUTSIDE_RESULT_EXPECTED: Duration = ms(15_000);

pub struct Buffer {
    pub name: String,
    pub capabilities: Capabilities,
    pub(super) session: Box<dyn Session>,
    pub(super) ingest: Ingest,
    /// What the target holds, if it is a file.
    pub(super) recorded: Option<Recorded>,
    /// What `launch` started for it, or for another buffer on the same server.
    pub(super) dev_server: Mutex<Option<Arc<DevServer>>>,
    /// Actions take turns, so that two never mix their keys.
    pub(super) action_turn: tokio::sync::Mutex<()>,
    pub(super) refs: Mutex<Refs>,
    /// The geometry of the last image that was sent.
    pub(super) shown: Mutex<Option<Geometry>>,
    /// The last frame that the agent saw as the whole current screen.
    pub(super) last_sent: Mutex<Option<FrameId>>,
    /// Where a command's long output is saved.
    pub(super) output_file: Mutex<Option<PathBuf>>,
    /// The last input that has been looked at for a mark, and the last mark that an input has set.
    pub(super) inputs_seen: Mutex<(Moment, Option<MarkId>)>,
    /// Where the last capture's span ended.
    pub(super) captured: Mutex<Moment>,
    /// How many of its answers have had their spans saved.
    pub(super) kept_answers: Mutex<usize>,
    pub(super) network: NetworkRules,
    /// Tells a source that is polled when the result of a mark is expected.
    pub(super) marks: watch::Sender<Option<Interval>>,
    /// The browser and how it shows pages, such as "firefox-dark". For other targets, the adapter.
    pub(super) flavor: String,
    /// Fires when it is about to stop. Its followers get a moment to finish.
    pub closing: CancellationToken,
    pub followers: TaskTracker,
    pub sequence: Turns,
}

/// What coordinates depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Geometry {
    pub size: Size,
    pub window: String,
}

pub fn no_frame() -> Error {
    Error::new("The buffer has no frame yet.").next("Try again in a moment.")
}

impl Buffer {
    pub(super) fn new(capabilities: Capabilities, session: Box<dyn Session>, ingest: Ingest) -> Self {
        let name = ingest.timeline().state.identity.name.clone();
        Self {
            name,
            capabilities,
            session,
            ingest,
            recorded: None,
            dev_server: Mutex::default(),
            action_turn: tokio::sync::Mutex::default(),
            refs: Mutex::default(),
            shown: Mutex::default(),
            last_sent: Mutex::default(),
            output_file: Mutex::default(),
            inputs_seen: Mutex::default(),
            captured: Mutex::default(),
            kept_answers: Mutex::default(),
            network: NetworkRules::default(),
            marks: watch::Sender::default(),
            flavor: String::new(),
            closing: CancellationToken::new(),
            followers: TaskTracker::new(),
            sequence: Turns::default(),
        }
    }

    pub(super) fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.ingest.timeline()
    }

    /// Puts something on the timeline that all buffers share.
    pub(super) fn add_shared(&self, entry: &Entry) {
        self.ingest.add(entry.clone());
        if let Entry::Mark(mark) = entry {
            let length = if mark.origin == Origin::Outside { OUTSIDE_RESULT_EXPECTED } else { RESULT_EXPECTED };
            self.marks.send_replace(Some(Interval::new(mark.at, mark.done + length)));
        }
    }

    pub fn info(&self) -> BufferInfo {
        self.timeline().info()
    }

    pub(super) fn view(&self) -> Result<View> {
        self.timeline().view().ok_or_else(no_frame)
    }

    /// A recording's present is its end.
    pub(super) fn now(&self) -> Moment {
        self.recorded.as_ref().map_or_else(Moment::now, Recorded::ended)
    }

    /// The video or the trace that is its target.
    pub(super) fn file(&self) -> Option<Arc<Watched>> {
        if let Some(Recorded::File(file)) = &self.recorded { Some(file.clone()) } else { None }
    }

    pub fn start_mark(&self) -> Mark {
        self.timeline().state.start_mark()
    }

    /// The marks of what was done to it, the oldest first. A video's are only its scenes.
    pub(super) fn actions(&self) -> Vec<Mark> {
        let (info, started) = (self.info(), self.start_mark().at);
        let live = || self.timeline().marks.iter().filter(|mark| mark.concerns(&self.name)).cloned().collect();
        let mut marks: Vec<Mark> = self.recorded.as_ref().map_or_else(live, Recorded::marks);
        marks.retain(|mark| {
            info.kind != TargetKind::Video && mark.at >= started && matches!(mark.id, MarkId::Number(_))
        });
        marks
    }

    pub fn is_terminal(&self) -> bool {
        self.capabilities.kind.is_terminal()
    }

    pub fn has_text_history(&self) -> bool {
        self.timeline().has_text_history()
    }

    pub fn text_record(&self, mark: Moment) -> TextRecord {
        self.timeline().text_record(mark, Moment::now())
    }

    /// Whether the newest frame is of one colour there.
    pub fn shows_nothing_at(&self, rect: Rect) -> bool {
        self.timeline().tiles.is_empty_at(rect)
    }

    pub fn events_since(&self, from: Moment) -> Vec<Event> {
        self.timeline().events_since(from)
    }

    /// The requests since `from` that the page is still waiting for.
    pub fn pending_requests(&self, from: Moment) -> Vec<String> {
        self.timeline().requests.pending(from, Moment::now())
    }

    /// The line that names its mocks and its throttle, if it has any.
    pub fn shaping(&self) -> Option<String> {
        self.network.0.lock().describe()
    }

    pub fn rules(&self) -> Rules {
        self.network.0.lock().clone()
    }

    /// The address that a page shows now.
    pub fn address(&self) -> Option<String> {
        self.timeline().page().map(|page| page.url.clone())
    }

    pub fn output(&self) -> Option<Output> {
        self.session.output()
    }

    pub fn document(&self) -> Option<&dyn Document> {
        self.session.document()
    }

    /// As the adapter lists them, in the source's pixels.
    pub async fn elements(&self, search: &Search) -> Result<Vec<Element>> {
        self.session.elements(search).await
    }

    /// What `launch` started for it goes on running for as long as this is held.
    pub fn dev_server(&self) -> Option<Arc<DevServer>> {
        self.dev_server.lock().clone()
    }

    /// How the app or the command in `launch` has ended. `None` while it runs, and if we did not start it.
    pub fn launch_status(&self) -> Option<ExitStatus> {
        self.session.app_status().or_else(|| self.dev_server()?.status())
    }

    /// An error says that the target does not answer.
    pub async fn ping(&self) -> Result<()> {
        self.session.catch_up().await
    }

    /// Returns once all that has happened is on the timeline.
    pub async fn catch_up(&self) {
        let _ = self.ping().await;
        self.ingest.drain().await;
    }

    /// The clicks, edits and navigations after `from`, in order of time.
    pub fn interactions(&self, from: Moment) -> Vec<Interaction> {
        let mut found: Vec<Interaction> = self.timeline().interactions.since(from).cloned().collect();
        found.sort_by_key(|interaction| interaction.at);
        found
    }

    /// Waits for an interaction from `from` on. Gives up after `limit`, or when the source ends.
    pub async fn await_interaction(&self, from: Moment, limit: Duration) {
        let has_come = || {
            let timeline = self.timeline();
            timeline.state.source.has_ended() || timeline.interactions.since(from).next().is_some()
        };
        self.closing.run_until_cancelled(self.ingest.wait_until(limit, has_come)).await;
    }

    /// An error if there is no point in waiting for anything.
    pub fn check_running(&self) -> Result<()> {
        match &self.timeline().state.source {
            Source::Lost(why) => Err(Error::new(format!("The source is lost: {why}."))),
            Source::Exited(exit) => Err(Error::new(format!("The program has ended, with {exit}."))),
            _ if self.closing.is_cancelled() => Err(Error::new("The buffer was stopped.")),
            _ if self.recorded.is_some() => Err(Error::new("It is a recording, so nothing more will happen.")),
            _ => Ok(()),
        }
    }
}
