//! Work that goes on beside the calls: off the runtime's threads, or for longer than the call that began it.

use std::time::Duration;

use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

/// Runs work that takes milliseconds of processor time off the runtime's threads.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and takes this task with it.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// A task that says how far it is: a start, a sequence or a test run. Dropping it ends the task.
pub struct Job<State> {
    state: watch::Receiver<State>,
    task: AbortOnDropHandle<()>,
}

impl<State: Clone> Job<State> {
    pub fn spawn<Work>(first: State, work: impl FnOnce(watch::Sender<State>) -> Work) -> Self
    where
        Work: Future<Output = ()> + Send + 'static,
    {
        let (sender, state) = watch::channel(first);
        Self { state, task: AbortOnDropHandle::new(tokio::spawn(work(sender))) }
    }

    pub fn state(&self) -> State {
        self.state.borrow().clone()
    }

    pub fn watch(&self) -> watch::Receiver<State> {
        self.state.clone()
    }

    /// Whether its state can no longer change. Ask this before the state, to tell a job that ended from one that panicked.
    pub fn has_ended(&self) -> bool {
        self.state.has_changed().is_err()
    }

    /// Returns once `test` holds or the job has ended, and after `limit` at the latest.
    pub async fn wait_for(&self, limit: Duration, test: impl FnMut(&State) -> bool) {
        let _ = tokio::time::timeout(limit, self.watch().wait_for(test)).await;
    }

    pub fn abort(&self) {
        self.task.abort();
    }
}
