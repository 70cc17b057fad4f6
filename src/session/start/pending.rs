//! Starts that outlast their call. They go on by themselves, and the next call learns how they stand.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use super::dev_server::LaunchCommand;
use super::plan::Plan;
use crate::adapter::BrowserOptions;
use crate::model::{Error, Moment, Result, Size, Source, Target};
use crate::process::Job;
use crate::session::buffer::Buffer;
use crate::timeline::{BufferInfo, Identity, SourceState};

/// Says how a start stands: what its command has printed, or how much of its file is read.
pub type StartNews = OnceLock<Box<dyn Fn() -> Option<String> + Send + Sync>>;

/// What else makes two starts on one target differ.
#[derive(Default, PartialEq, Eq)]
struct StartKey(Option<LaunchCommand>, BrowserOptions, Option<Size>, Option<String>);

impl StartKey {
    fn of(plan: &Plan) -> Self {
        let options = plan.options();
        Self(LaunchCommand::of(options), options.web.clone(), options.viewport, options.window.clone())
    }
}

/// Dropping it ends the start.
pub struct PendingStart {
    pub info: BufferInfo,
    pub began: Moment,
    target: Target,
    key: StartKey,
    news: Arc<StartNews>,
    job: Job<Option<Result<Weak<Buffer>>>>,
}

impl PendingStart {
    pub fn spawn<Open>(identity: Identity, plan: &Plan, open: impl FnOnce(Arc<StartNews>) -> Open) -> Arc<Self>
    where
        Open: Future<Output = Result<Weak<Buffer>>> + Send + 'static,
    {
        let news = Arc::new(StartNews::new());
        let opened = open(news.clone());
        let job = Job::spawn(None, async move |state| drop(state.send_replace(Some(opened.await))));
        let (info, target) = (SourceState::new(identity).info(None), plan.target.clone());
        Arc::new(Self { info, began: Moment::now(), target, key: StartKey::of(plan), news, job })
    }

    /// `None` while it goes on.
    fn outcome(&self) -> Option<Result<Weak<Buffer>>> {
        let has_ended = self.job.has_ended();
        let cut_off = || Error::new("The start was stopped, or hit a bug that stderr tells of.").next("Try again.");
        self.job.state().or_else(|| has_ended.then(|| Err(cut_off())))
    }

    pub async fn outcome_within(&self, limit: Duration) -> Option<Result<Weak<Buffer>>> {
        self.job.wait_for(limit, Option::is_some).await;
        self.outcome()
    }

    /// What its `launch` has printed.
    pub fn news(&self) -> Option<String> {
        self.news.get()?()
    }
}

#[derive(Default)]
pub struct PendingStarts(Mutex<Vec<Arc<PendingStart>>>);

impl PendingStarts {
    /// The start that a call with this plan means to wait for, if there is one.
    pub fn same_as(&self, plan: &Plan) -> Result<Option<Arc<PendingStart>>> {
        let is_on_target = |start: &&Arc<PendingStart>| {
            start.target == plan.target && plan.start.name.as_ref().is_none_or(|name| name.trim() == start.info.name)
        };
        let (earlier, key) = (self.0.lock().iter().find(is_on_target).cloned(), StartKey::of(plan));
        match earlier {
            Some(start) if key == start.key || key == StartKey::default() => Ok(Some(start)),
            Some(start) if start.outcome().is_none() => {
                Err(Error::new(format!("{} is still starting on that target, with other arguments.", start.info.name))
                    .next(
                        "Pass the same ones to wait for it, another `name` for a second buffer, or call stop_buffer.",
                    ))
            }
            _ => Ok(None),
        }
    }

    pub fn remember(&self, start: &Arc<PendingStart>) {
        self.forget(&start.info.name);
        self.0.lock().push(start.clone());
    }

    pub fn forget(&self, name: &str) {
        self.0.lock().retain(|start| start.info.name != name);
    }

    pub fn clear(&self) {
        self.0.lock().drain(..).for_each(|start| start.job.abort());
    }

    pub fn under_way(&self) -> Vec<BufferInfo> {
        self.0.lock().iter().filter(|start| start.outcome().is_none()).map(|start| start.info.clone()).collect()
    }

    /// The start of that name that has not succeeded; without a name, the newest.
    fn meant(&self, name: Option<&str>) -> Option<Arc<PendingStart>> {
        let is_meant = |start: &&Arc<PendingStart>| {
            name.is_none_or(|name| name == start.info.name) && !matches!(start.outcome(), Some(Ok(_)))
        };
        self.0.lock().iter().rfind(is_meant).cloned()
    }

    /// Why a buffer that a call names is not running, if its start is the reason. A failure is told once.
    pub fn start_error(&self, name: Option<&str>) -> Option<Error> {
        let start = self.meant(name)?;
        let Some(Err(error)) = start.outcome() else {
            return Some(
                Error::new(format!("{} is still starting.", start.info.name))
                    .next("Call start_buffer again with the same arguments to wait for it, or stop_buffer to give up."),
            );
        };
        self.forget(&start.info.name);
        Some(error.within(&format!("{} did not start", start.info.name)))
    }

    pub fn give_up(&self, name: Option<&str>) -> Option<BufferInfo> {
        let start = self.meant(name)?;
        // A call may be waiting for it.
        start.job.abort();
        self.forget(&start.info.name);
        Some(BufferInfo { source: Source::Lost("the buffer was stopped".into()), ..start.info.clone() })
    }
}
