//! Starts that outlast their call. They go on by themselves, and the next call learns how they stand.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::launch::{DevServer, LaunchCommand};
use super::{Buffer, BufferInfo, Buffers, Plan, Started};
use crate::adapter::BrowserOptions;
use crate::model::{Error, Moment, Result, Size, Source, Target, ms};

/// What a call waits: for a launched command, after which its output is worth seeing, and for anything else.
const FOR_LAUNCH: Duration = ms(12_000);
const FOR_OTHERS: Duration = ms(40_000);

pub enum Opening {
    Started(Box<Started>),
    /// With how long it has taken, and what its `launch` has printed.
    Starting(Box<BufferInfo>, Duration, Option<String>),
}

/// The command that a start is waiting for, once it runs.
pub type Awaited = OnceLock<Weak<DevServer>>;

/// What else makes two starts on one target differ.
#[derive(Default, PartialEq, Eq)]
struct StartKey(Option<LaunchCommand>, BrowserOptions, Option<Size>, Option<String>);

impl StartKey {
    fn of(Plan { start, .. }: &Plan) -> Self {
        Self(
            LaunchCommand::of(&start.options),
            start.options.web.clone(),
            start.options.viewport,
            start.options.window.clone(),
        )
    }
}

/// Dropping it ends the start.
struct Attempt {
    info: BufferInfo,
    target: Target,
    key: StartKey,
    began: Moment,
    awaited: Arc<Awaited>,
    outcome: watch::Receiver<Option<Result<Weak<Buffer>>>>,
    task: AbortOnDropHandle<()>,
}

#[derive(Default)]
pub struct Attempts(Mutex<Vec<Arc<Attempt>>>);

impl Attempt {
    /// `None` while it goes on.
    fn outcome(&self) -> Option<Result<Weak<Buffer>>> {
        let has_ended = self.outcome.has_changed().is_err();
        let cut_off = || Error::new("The start was stopped, or hit a bug that stderr tells of.").next("Try again.");
        self.outcome.borrow().clone().or_else(|| has_ended.then(|| Err(cut_off())))
    }

    fn news(&self) -> Option<String> {
        Some(self.awaited.get()?.upgrade()?.news())
    }
}

impl Attempts {
    pub fn under_way(&self) -> Vec<BufferInfo> {
        self.0.lock().iter().filter(|attempt| attempt.outcome().is_none()).map(|attempt| attempt.info.clone()).collect()
    }

    pub fn forget(&self, name: &str) {
        self.0.lock().retain(|attempt| attempt.info.name != name);
    }

    pub fn clear(&self) {
        self.0.lock().drain(..).for_each(|attempt| attempt.task.abort());
    }

    /// The one of that name; without a name, the newest.
    fn meant(&self, name: Option<&str>) -> Option<Arc<Attempt>> {
        let all = self.0.lock();
        all.iter()
            .rfind(|attempt| {
                name.is_none_or(|name| name == attempt.info.name) && !matches!(attempt.outcome(), Some(Ok(_)))
            })
            .cloned()
    }

    /// Why a buffer that a call names is not running, if its start is the reason. A failure is told once.
    pub fn start_error(&self, name: Option<&str>) -> Option<Error> {
        let attempt = self.meant(name)?;
        let Some(Err(error)) = attempt.outcome() else {
            return Some(
                Error::new(format!("{} is still starting.", attempt.info.name))
                    .next("Call start_buffer again with the same arguments to wait for it, or stop_buffer to give up."),
            );
        };
        self.forget(&attempt.info.name);
        Some(error.within(&format!("{} did not start", attempt.info.name)))
    }

    pub fn give_up(&self, name: Option<&str>) -> Option<BufferInfo> {
        let attempt = self.meant(name)?;
        // A call may be waiting for it.
        attempt.task.abort();
        self.forget(&attempt.info.name);
        Some(BufferInfo { source: Source::Lost("the buffer was stopped".into()), ..attempt.info.clone() })
    }
}

impl Buffers {
    /// Starts a buffer, or waits on for one that is starting on the same target. `then` gets it once it runs.
    pub async fn start_patiently(
        self: &Arc<Self>,
        plan: Plan,
        then: impl FnOnce(&Arc<Buffer>) + Send + 'static,
    ) -> Result<Opening> {
        let limit =
            if plan.start.options.launch.is_some() && !plan.adapter.launches() { FOR_LAUNCH } else { FOR_OTHERS };
        let is_same = |attempt: &&Arc<Attempt>| {
            attempt.target == plan.target
                && plan.start.name.as_ref().is_none_or(|name| name.trim() == attempt.info.name)
        };
        let earlier = self.attempts.0.lock().iter().find(is_same).cloned();
        let key = StartKey::of(&plan);
        let (attempt, is_known) = match earlier {
            Some(attempt) if key == attempt.key || key == StartKey::default() => (attempt, true),
            Some(attempt) if attempt.outcome().is_none() => {
                return Err(Error::new(format!(
                    "{} is still starting on that target, with other arguments.",
                    attempt.info.name
                ))
                .next("Pass the same ones to wait for it, another `name` for a second buffer, or call stop_buffer."));
            }
            _ => (self.attempt(plan, then)?, false),
        };
        let limit = if is_known { FOR_OTHERS } else { limit };
        let _ = tokio::time::timeout(limit, attempt.outcome.clone().wait_for(Option::is_some)).await;
        match attempt.outcome() {
            Some(live) => {
                self.attempts.forget(&attempt.info.name);
                let live = live?
                    .upgrade()
                    .ok_or_else(|| Error::new("The buffer was stopped meanwhile.").next("Start it again."))?;
                Ok(Opening::Started(Box::new(self.introduce(&live).await?)))
            }
            None => {
                self.attempts.0.lock().extend((!is_known).then(|| attempt.clone()));
                Ok(Opening::Starting(Box::new(attempt.info.clone()), Moment::now() - attempt.began, attempt.news()))
            }
        }
    }

    fn attempt(self: &Arc<Self>, plan: Plan, then: impl FnOnce(&Arc<Buffer>) + Send + 'static) -> Result<Arc<Attempt>> {
        let (reservation, target) = (self.reserve(plan.start.name.as_deref())?, plan.target.clone());
        let key = StartKey::of(&plan);
        let info = BufferInfo {
            name: reservation.name.clone(),
            adapter: plan.adapter.name(),
            target: target.to_string(),
            view: None,
            windows: Vec::new(),
            source: Source::Starting,
            dialog: None,
        };
        let ((done, outcome), awaited) = (watch::channel(None), Arc::new(Awaited::new()));
        let (buffers, own) = (self.clone(), awaited.clone());
        let task = tokio::spawn(async move {
            let opened = buffers.open(plan, &reservation, &own).await.inspect(|live| {
                buffers.buffers.lock().push(live.clone());
                then(live);
            });
            drop(reservation);
            done.send_replace(Some(opened.map(|live| Arc::downgrade(&live))));
        });
        Ok(Arc::new(Attempt {
            info,
            target,
            key,
            began: Moment::now(),
            awaited,
            outcome,
            task: AbortOnDropHandle::new(task),
        }))
    }
}
