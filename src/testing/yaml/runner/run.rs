//! A run of test files. It is a task of its own, since it outlasts the calls that steer it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::StreamExt;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::file_runner::FileRunner;
use super::outcome::verdict_on;
use super::shared::{Pause, RunRequest, Shared, State};
use super::{Outcome, repeats, sections, target};
use crate::model::text::quote;
use crate::model::{Error, Result};
use crate::process::compute;
use crate::session::{Buffers, Plan};
use crate::store::{Status, Timestamp};
use crate::testing::yaml::suite::Suite;

const MAX_KEPT: usize = 20;

/// Two tests on one phone, desktop or attached browser would act on each other's screens.
async fn turn_on(plan: &Plan) -> Option<tokio::sync::OwnedMutexGuard<()>> {
    static TURNS: LazyLock<Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>> = LazyLock::new(Mutex::default);
    let name = plan.capabilities.shared_screen.clone()?;
    let turn = TURNS.lock().entry(name).or_default().clone();
    Some(turn.lock_owned().await)
}

/// Dropping it ends the run, without its teardown.
pub struct TestRun {
    shared: Arc<Shared>,
    _task: AbortOnDropHandle<()>,
}

impl TestRun {
    /// An error says that nothing was started.
    pub async fn begin(buffers: Arc<Buffers>, id: String, request: RunRequest) -> Result<Self> {
        let (mut plans, mut files) = (Vec::new(), Vec::new());
        for (index, suite) in request.suites.iter().enumerate() {
            let name = if request.suites.len() > 1 { format!("{id}-{}", index + 1) } else { id.clone() };
            let plan =
                target::plan(&buffers, &request, suite, name).await.map_err(|error| error.within(&suite.name))?;
            files.push(Outcome {
                path: suite.path.clone(),
                name: suite.name.clone(),
                target: plan.target().to_string(),
                began: Timestamp::now(),
                sections: Vec::new(),
                kept: Vec::new(),
                report: None,
            });
            plans.push(plan);
        }
        files.iter().for_each(|file| (request.retract)(&file.reports()));
        let shared = Arc::new(Shared {
            id,
            buffers,
            judge: request.judge,
            repeats: request.repeats,
            updates_baselines: request.updates_baselines,
            cancel: CancellationToken::new(),
            publish: request.publish,
            state: watch::Sender::new(State { files, ..State::default() }),
            pauses: AtomicUsize::new(0),
            service: Mutex::default(),
        });
        let own = shared.clone();
        let task = tokio::spawn(async move {
            let all = futures_util::stream::iter(request.suites.into_iter().zip(plans).enumerate());
            all.for_each_concurrent(request.jobs, |(index, (suite, plan))| play(&own, index, suite, plan)).await;
            let service = own.service.lock().take();
            compute(move || drop(service)).await;
            own.conclude();
        });
        Ok(Self { shared, _task: AbortOnDropHandle::new(task) })
    }

    pub fn id(&self) -> &str {
        &self.shared.id
    }

    pub fn watch(&self) -> watch::Receiver<State> {
        self.shared.state.subscribe()
    }

    /// How it stands when it has paused or ended, or after `limit`.
    pub async fn outcome(&self, limit: Duration) -> State {
        let mut state = self.watch();
        let _ =
            tokio::time::timeout(limit, state.wait_for(|state| state.pause.is_some() || state.ended.is_some())).await;
        state.borrow().clone()
    }

    /// The teardown still runs.
    pub fn cancel(&self) {
        if self.shared.state.borrow().ended.is_none() {
            self.shared.cancel.cancel();
            self.shared.state.send_modify(|state| state.pause = None);
        }
    }

    pub fn judge(&self, check: &str, status: Status, evidence: &str) -> Result<()> {
        let State { pause, .. } = self.shared.state.borrow().clone();
        let Some(pause) = pause.as_ref().filter(|pause| pause.check.eq_ignore_ascii_case(check.trim())) else {
            let (awaited, next) = match pause {
                Some(pause) => (pause.check.clone(), "Pass that as `check`; `run` alone shows it again."),
                None => {
                    ("nothing".into(), "Pass `run` alone to see how it stands. record_verdicts judges deferred checks.")
                }
            };
            return Err(Error::new(format!(
                "Run {} awaits a verdict on {awaited}, not on {}.",
                self.id(),
                quote(check)
            ))
            .next(next));
        };
        // The run's own report has the verdict even if the store is full.
        let _ = pause.answer.check_id().map(|id| self.shared.store_verdict(id, status, evidence));
        self.resume(pause, status, evidence);
        Ok(())
    }

    fn resume(&self, pause: &Pause, status: Status, evidence: &str) {
        if let Some(reply) = pause.reply.lock().take() {
            self.shared.state.send_modify(|state| state.pause = None);
            let _ = reply.send((status, evidence.to_owned()));
        }
    }

    /// Takes in the verdicts that `record_verdicts` has stored.
    pub async fn refresh(&self) {
        let (state, store) = (self.shared.state.borrow().clone(), &self.shared.buffers.store);
        if let Some(pause) = &state.pause
            && let Some(verdict) = pause.answer.check_id().and_then(|id| verdict_on(store, id))
        {
            self.resume(pause, verdict.status, &verdict.evidence);
        }
        for (index, mut outcome) in state.files.into_iter().enumerate().filter(|_| state.ended.is_some()) {
            if outcome.refresh(store) {
                self.shared.publish(index, outcome).await;
                self.shared.conclude();
            }
        }
    }
}

/// A server's runs.
#[derive(Default)]
pub struct TestRuns {
    all: Mutex<Vec<Arc<TestRun>>>,
    count: AtomicUsize,
}

impl TestRuns {
    pub async fn begin(&self, buffers: Arc<Buffers>, request: RunRequest) -> Result<Arc<TestRun>> {
        let has_the_file = |run: &Arc<TestRun>| {
            let state = run.shared.state.borrow();
            state.ended.is_none()
                && state.files.iter().any(|file| request.suites.iter().any(|suite| suite.path == file.path))
        };
        if let Some(id) = self.all.lock().iter().find(|run| has_the_file(run)).map(|run| run.id().to_owned()) {
            return Err(Error::new(format!("Run {id} of that test has not ended."))
                .next(format!("Pass `run` \"{id}\" to go on with it, or with `cancel` to end it.")));
        }
        let id = format!("r{}", self.count.fetch_add(1, Ordering::Relaxed) + 1);
        let run = Arc::new(TestRun::begin(buffers, id, request).await?);
        let mut all = self.all.lock();
        let surplus =
            all.iter().position(|old| old.shared.state.borrow().ended.is_some()).filter(|_| all.len() >= MAX_KEPT);
        surplus.into_iter().for_each(|index| drop(all.remove(index)));
        all.push(run.clone());
        Ok(run)
    }

    /// Without an id, the only one that has not ended.
    pub fn find(&self, id: Option<&str>) -> Result<Arc<TestRun>> {
        let all = self.all.lock();
        let is_meant = |run: &&Arc<TestRun>| match id {
            Some(id) => run.id().eq_ignore_ascii_case(id.trim()),
            None => run.shared.state.borrow().ended.is_none(),
        };
        if let [run] = all.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            return Ok(run.clone());
        }
        let known: Vec<&str> = all.iter().map(|run| run.id()).collect();
        let others =
            if known.is_empty() { String::new() } else { format!(", or as `run` one of: {}", known.join(", ")) };
        let cause = id.map_or_else(
            || "run_test needs `path` or `run`.".to_owned(),
            |id| format!("There is no run {}.", quote(id)),
        );
        Err(Error::new(cause).next(format!("Pass `path` to begin a run{others}.")))
    }

    /// Gives each teardown until `limit`.
    pub async fn cancel_all(&self, limit: Duration) {
        let all = self.all.lock().clone();
        all.iter().for_each(|run| run.cancel());
        futures_util::future::join_all(all.iter().map(|run| run.outcome(limit))).await;
    }
}

async fn play(shared: &Shared, index: usize, suite: Suite, plan: Plan) {
    let outcome = shared.state.borrow().files[index].clone();
    shared.tell_place(format!("{}: waiting for another run on {}", suite.name, outcome.target));
    let _turn = shared.cancel.run_until_cancelled(turn_on(&plan)).await;
    // Another command's server could be taken for this file's own, by its port.
    let stale = shared.service.lock().take_if(|service| !service.is_of(&plan));
    compute(move || drop(stale)).await;
    let (blank, mut outcomes) = (Outcome { began: Timestamp::now(), ..outcome }, Vec::new());
    while outcomes.is_empty() || outcomes.len() < shared.repeats && !shared.cancel.is_cancelled() {
        outcomes.push(sections::play(FileRunner::new(shared, index, &suite, plan.clone(), blank.clone())).await);
    }
    let outcome = repeats::merge(blank, outcomes);
    shared.publish(index, outcome).await;
}
