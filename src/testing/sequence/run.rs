//! A whole sequence: checked first, then run as a task, which may outlast the call that began it.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::event::{self, Event, Step};
use super::runner::StepRunner;
use crate::model::{Error, Result};
use crate::process::Job;
use crate::session;
use crate::session::{Buffer, Buffers, Plan};
use crate::store::{Id, Stored};
use crate::testing::sequence::runner::steps;

pub enum SequenceTarget {
    Running(Arc<Buffer>),
    /// It is recorded for this sequence alone, so that a second run never meets a stale page or an ended command.
    Fresh(Box<Plan>),
}

#[derive(Clone)]
pub enum Progress {
    Running,
    Done,
    /// Nothing has been done.
    Refused(Error),
    Stopped(Error),
}

/// How far a sequence has come.
#[derive(Clone)]
pub struct Run {
    /// Without what they type.
    pub events: Vec<String>,
    /// How many of them are done.
    pub done: usize,
    pub captures: Vec<Stored>,
    /// The check that shows the screen where it stopped.
    pub failure: Option<Id>,
    pub progress: Progress,
}

impl Run {
    pub fn is_running(&self) -> bool {
        matches!(self.progress, Progress::Running)
    }

    /// The event that it is at, or stopped at.
    pub fn place(&self) -> String {
        event::place(self.done, self.events.get(self.done).map_or("", String::as_str))
    }
}

/// Dropping it ends the sequence. Its captures stay.
pub struct Sequence(Job<Run>);

impl Sequence {
    /// `timeout` is for each event.
    pub fn begin(
        buffers: Arc<Buffers>,
        target: SequenceTarget,
        steps: Vec<Step>,
        timeout: Option<Duration>,
    ) -> Result<Self> {
        let (adapter, capabilities) = match &target {
            SequenceTarget::Running(buffer) => (buffer.info().adapter, &buffer.capabilities),
            SequenceTarget::Fresh(plan) => (plan.adapter_name().to_owned(), &plan.capabilities),
        };
        for (index, step) in steps.iter().enumerate() {
            step.check(&adapter, capabilities).map_err(|error| error.within(&event::place(index, &step.masked())))?;
        }
        let events = steps.iter().map(Step::masked).collect();
        let first = Run { events, done: 0, captures: Vec::new(), failure: None, progress: Progress::Running };
        Ok(Self(Job::spawn(first, async move |state| {
            let play = async |buffer: Arc<Buffer>| play(&buffers, &buffer, &steps, timeout, &state).await;
            let outcome = match target {
                SequenceTarget::Running(buffer) => play(buffer).await,
                SequenceTarget::Fresh(plan) => {
                    session::start::with_own_buffer(&buffers, *plan, play).await.map(|progress| match progress {
                        // The usual next steps need a buffer, and this one has ended.
                        Progress::Stopped(error) => {
                            Progress::Stopped(error.next("Fix that or allow more time, and run it all again."))
                        }
                        progress => progress,
                    })
                }
            };
            state.send_modify(|run| run.progress = outcome.unwrap_or_else(Progress::Refused));
        })))
    }

    /// How it stands when it has ended, or after `limit`.
    pub async fn outcome(&self, limit: Duration) -> Run {
        self.0.wait_for(limit, |run| !run.is_running()).await;
        self.current()
    }

    /// Returns when it has moved on from `known`, or ended.
    pub async fn changed(&self, known: &Run) {
        let has_moved =
            |run: &Run| !run.is_running() || (run.done, run.captures.len()) != (known.done, known.captures.len());
        self.0.wait_for(Duration::MAX, has_moved).await;
    }

    pub fn current(&self) -> Run {
        let (has_ended, mut run) = (self.0.has_ended(), self.0.state());
        if has_ended && run.is_running() {
            run.progress = Progress::Stopped(Error::new("It hit a bug in Afterimage; stderr has the details."));
        }
        run
    }
}

/// An error says that no step was begun.
async fn play(
    buffers: &Buffers,
    buffer: &Arc<Buffer>,
    steps: &[Step],
    timeout: Option<Duration>,
    state: &watch::Sender<Run>,
) -> Result<Progress> {
    let _turn = buffer.sequence.enter().ok_or_else(|| {
        Error::new(format!("Another sequence is running on {}.", buffer.name))
            .next("list_captures says how far it is; stop_buffer ends it.")
    })?;
    for (index, step) in steps.iter().enumerate() {
        if let (Event::Script(script), Some(document)) = (&step.event, buffer.document()) {
            document.compile(script).await.map_err(|error| error.within(&event::place(index, &step.given)))?;
        }
    }
    let mut runner = StepRunner::new(buffers, buffer, timeout);
    for (index, step) in steps.iter().enumerate() {
        let keep = |capture| state.send_modify(|run| run.captures.push(capture));
        let ran = buffer.closing.run_until_cancelled(steps::run(&mut runner, step, steps.get(index + 1), keep)).await;
        if let Err(error) = ran.unwrap_or_else(|| Err(Error::new("The buffer was stopped."))) {
            if !buffer.closing.is_cancelled() {
                let scene = steps::keep_failure(&runner, step, &error).await.ok().map(|check| check.id);
                state.send_modify(|run| run.failure = scene);
            }
            return Ok(Progress::Stopped(error.or_next("batch_verify shows the captures so far.")));
        }
        state.send_modify(|run| run.done += 1);
    }
    Ok(Progress::Done)
}

/// Those that outlasted their call.
#[derive(Default)]
pub struct Sequences(Mutex<Vec<Sequence>>);

impl Sequences {
    pub fn adopt(&self, sequence: Sequence) {
        self.0.lock().push(sequence);
    }

    /// How each stands. One that has ended is told once.
    pub fn news(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        self.0.lock().retain(|sequence| {
            runs.push(sequence.current());
            runs.last().is_some_and(Run::is_running)
        });
        runs
    }
}
