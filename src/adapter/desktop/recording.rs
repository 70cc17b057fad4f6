//! Feeds the sink: at each change where the desktop tells of them, and else by polling.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio_util::task::AbortOnDropHandle;

use super::follower::{EVERYTHING, Follower};
use super::platform::{Change, Desktop, blocking};
use crate::adapter::{Sink, polling};
use crate::model::{Error, Moment, Result, Source, ms};

/// No display shows more frames than this.
const FRAME: Duration = ms(16);
/// Frames that are this far apart while the window changes are reported as a gap.
const GAP: Duration = ms(120);
const LOOK_LIMIT: Duration = ms(5000);

pub struct Recording {
    desktop: Arc<dyn Desktop>,
    follower: Mutex<Follower>,
    sink: Sink,
    /// Since when there has been no picture, and why.
    lost: Mutex<Option<(Moment, Error)>>,
    /// When the picture last changed, and its fingerprint.
    last: Mutex<(Moment, u128)>,
}

impl Recording {
    pub fn new(desktop: Arc<dyn Desktop>, follower: Follower, sink: Sink) -> Self {
        Self { desktop, follower: Mutex::new(follower), sink, lost: Mutex::default(), last: Mutex::default() }
    }

    /// It runs until the desktop is closed and the task, if there is one, is dropped.
    pub async fn start(self: Arc<Self>, interval: Duration) -> Result<Option<AbortOnDropHandle<()>>> {
        let own = self.clone();
        blocking(LOOK_LIMIT * 2, move || own.take_first()).await?;
        if self.desktop.tells_changes() {
            std::thread::spawn(move || self.stream());
            return Ok(None);
        }
        let own = self;
        let polling = async move {
            let look = || {
                let own = own.clone();
                blocking(LOOK_LIMIT, move || own.follower.lock().look(EVERYTHING))
            };
            polling::keep(&own.sink, interval, look).await;
        };
        Ok(Some(AbortOnDropHandle::new(tokio::spawn(polling))))
    }

    fn take_first(&self) -> Result<()> {
        let (scene, _) = self.follower().survey()?;
        // What was covered holds its cover's pixels until the app has drawn it again.
        if let Some(window) = scene.window().filter(|_| self.desktop.tells_changes()) {
            let _ = self.desktop.ping(window);
            std::thread::sleep(ms(60));
        }
        self.take(EVERYTHING)
    }

    pub fn follower(&self) -> MutexGuard<'_, Follower> {
        self.follower.lock()
    }

    /// When the picture last changed. `None` where it is polled, and so is not known.
    pub fn changed(&self) -> Option<Moment> {
        self.desktop.tells_changes().then(|| self.last.lock().0)
    }

    /// Puts a frame into the sink, or says there why there is none.
    pub fn take(&self, change: Change) -> Result<()> {
        let mut follower = self.follower.lock();
        let at = Moment::now();
        let (picture, mut lost) = (follower.look(change), self.lost.lock());
        let picture = picture.inspect_err(|error| {
            self.sink.source(polling::lost(error));
            *lost = Some((lost.as_ref().map_or(at, |(since, _)| *since), error.clone()));
        })?;
        if let Some((since, why)) = lost.take() {
            self.sink.gap(since, why.cause());
            self.sink.source(Source::Live);
        }
        let mut last = self.last.lock();
        if last.1 != picture.fingerprint() {
            *last = (at, picture.fingerprint());
        }
        self.sink.frame(at, picture);
        Ok(())
    }

    fn stream(&self) {
        let mut busy = Duration::ZERO;
        while let Some(change) = self.desktop.await_change() {
            let began = Moment::now();
            let _ = self.take(change);
            // Reading takes at most a third of the time. One slow frame may only mean that the machine was busy.
            let cost = std::mem::replace(&mut busy, Moment::now() - began).min(busy);
            std::thread::sleep(began + (cost * 3).max(FRAME) - Moment::now());
            if Moment::now() - began > GAP {
                self.sink.gap(began, "the window changed faster than it could be read");
            }
        }
        self.sink.source(Source::Lost("the display has gone".into()));
    }
}
