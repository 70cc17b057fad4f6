//! What the files of a run share with each other and with its handle: its request, its state and its pauses.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::{Outcome, TestStatus};
use crate::model::Result;
use crate::model::text::{clean_block, shorten};
use crate::process::compute;
use crate::session::{Buffers, DevServer};
use crate::store::{Id, Status, Store, Timestamp, Verdict, verdicts};
use crate::testing::yaml::suite::Suite;
use crate::verify::Verification;

/// When the checks that need a model are judged.
#[derive(Clone, Copy)]
pub enum Judge {
    AtOnce,
    /// After the run, unless a verdict decides what runs next.
    Later,
    /// There is no model to ask.
    Absent,
}

/// Writes a file's report, and returns the page's path.
pub type Publish = fn(&Outcome, &Store) -> Result<PathBuf>;

pub struct RunRequest {
    pub suites: Vec<Suite>,
    pub target: Option<String>,
    /// The target was written by the user, so it may be a bare command.
    pub is_users_own: bool,
    pub headless: Option<bool>,
    pub judge: Judge,
    /// How many files run at once.
    pub jobs: usize,
    /// How often each file runs.
    pub repeats: usize,
    pub updates_baselines: bool,
    pub publish: Publish,
    /// Takes a file's old reports away, given their path without its ending.
    pub retract: fn(&Path),
}

/// A check that awaits its verdict.
pub struct Pause {
    /// Its id, or a stand-in if it could not be saved.
    pub check: String,
    pub place: String,
    pub answer: Verification,
    pub reply: Mutex<Option<oneshot::Sender<(Status, String)>>>,
}

#[derive(Clone, Default)]
pub struct State {
    pub files: Vec<Outcome>,
    /// The step that was begun last.
    pub place: String,
    pub pause: Option<Arc<Pause>>,
    pub ended: Option<TestStatus>,
}

impl State {
    pub fn name(&self) -> &'static str {
        self.ended.map_or(if self.pause.is_some() { "paused" } else { "running" }, TestStatus::name)
    }
}

/// What a run's files share with each other and with its handle.
pub(super) struct Shared {
    pub id: String,
    pub buffers: Arc<Buffers>,
    pub judge: Judge,
    pub repeats: usize,
    pub updates_baselines: bool,
    pub cancel: CancellationToken,
    pub publish: Publish,
    pub state: watch::Sender<State>,
    pub pauses: AtomicUsize,
    /// The last file's dev server, which the next may need too.
    pub service: Mutex<Option<Arc<DevServer>>>,
}

impl Shared {
    pub fn tell_place(&self, place: String) {
        self.state.send_modify(|state| state.place = place);
    }

    pub fn tell_outcome(&self, index: usize, outcome: Outcome) {
        self.state.send_modify(|state| state.files[index] = outcome);
    }

    pub fn hold_service(&self, service: Option<Arc<DevServer>>) {
        *self.service.lock() = service;
    }

    /// Pauses until there is a verdict.
    pub async fn ask(&self, place: String, answer: Verification) -> Option<(Status, String)> {
        let (reply, verdict) = oneshot::channel();
        let number = self.pauses.fetch_add(1, Ordering::Relaxed) + 1;
        let check = answer.check_id().map_or_else(|| format!("{}.{number}", self.id), String::from);
        let pause = Arc::new(Pause { check, place, answer, reply: Mutex::new(Some(reply)) });
        self.state.send_modify(|state| state.pause = Some(pause).filter(|_| !self.cancel.is_cancelled()));
        verdict.await.ok()
    }

    pub fn store_verdict(&self, id: Id, status: Status, evidence: &str) -> Result<()> {
        let evidence = shorten(clean_block(evidence).trim(), 10_000);
        verdicts::save(
            &self.buffers.store,
            &Verdict { id, status, evidence, criteria: Vec::new(), timestamp: Timestamp::now(), unseen: false },
        )
    }

    pub async fn publish(&self, index: usize, mut outcome: Outcome) {
        let (publish, store) = (self.publish, self.buffers.store.clone());
        let outcome = compute(move || {
            outcome.report = Some(publish(&outcome, &store));
            outcome
        });
        self.tell_outcome(index, outcome.await);
    }

    pub fn conclude(&self) {
        self.state.send_modify(|state| {
            let status = state.files.iter().map(Outcome::status).min().filter(|&worst| worst != TestStatus::Skipped);
            state.ended = Some(if self.cancel.is_cancelled() {
                TestStatus::Cancelled
            } else {
                status.unwrap_or(TestStatus::Failed)
            });
        });
    }
}
