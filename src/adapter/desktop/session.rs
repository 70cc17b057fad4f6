//! One recorded window or screen, and the actions on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::follower::{EVERYTHING, Follower};
use super::input_driver::InputDriver;
use super::opening::{App, Opened};
use super::platform::{Desktop, blocking};
use super::readback;
use super::recording::Recording;
use crate::adapter::{Options, Session, Sink};
use crate::model::text::tail;
use crate::model::{Action, Element, Event, EventKind, Handle, Moment, Placement, Result, Search, ms};

const LIMIT: Duration = ms(8000);
/// Long enough for the longest text or press.
const ACTION_LIMIT: Duration = ms(45_000);

pub struct Running {
    desktop: Arc<dyn Desktop>,
    input_driver: Arc<InputDriver>,
    /// Ends the action that is under way.
    cancel: Mutex<Arc<AtomicBool>>,
    owned: Mutex<Option<Owned>>,
    /// An app publishes its tree a moment after its window, or after it is first asked for it.
    tree_due: Moment,
}

struct Owned {
    _tasks: Vec<AbortOnDropHandle<()>>,
    app: Option<Arc<App>>,
}

/// Raises its flag when the call that holds it is dropped.
struct Cancelling(Arc<AtomicBool>);

impl Drop for Cancelling {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Running {
    /// It takes input and lists elements. Frames come only once `recording` is started. Dropping it closes the desktop.
    pub fn new(desktop: Arc<dyn Desktop>, recording: Arc<Recording>, sink: Sink) -> Self {
        Self {
            input_driver: Arc::new(InputDriver::new(desktop.clone(), recording, sink)),
            desktop,
            cancel: Mutex::default(),
            owned: Mutex::default(),
            tree_due: Moment::now() + ms(1500),
        }
    }

    pub async fn start(Opened { desktop, window, name, app }: Opened, options: &Options, sink: Sink) -> Result<Self> {
        let recording = Arc::new(Recording::new(
            desktop.clone(),
            Follower::new(desktop.clone(), sink.clone(), window, name),
            sink.clone(),
        ));
        let running = Self::new(desktop, recording.clone(), sink.clone());
        let mut tasks: Vec<_> = recording.start(options.interval).await?.into_iter().collect();
        if let Some(size) = options.viewport {
            running.perform(Action::Resize(size)).await?;
        }
        tasks.extend(
            app.as_ref().map(|app| AbortOnDropHandle::new(tokio::spawn(tell_failure(Arc::downgrade(app), sink)))),
        );
        *running.owned.lock() = Some(Owned { _tasks: tasks, app });
        Ok(running)
    }

    pub async fn with_input<T: Send + 'static>(
        &self,
        limit: Duration,
        work: impl FnOnce(&InputDriver) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let input_driver = self.input_driver.clone();
        blocking(limit, move || work(&input_driver)).await
    }
}

/// A window that closes looks the same whether its app quit or crashed.
async fn tell_failure(app: std::sync::Weak<App>, sink: Sink) {
    let (app, status) = loop {
        tokio::time::sleep(ms(250)).await;
        let Some(app) = app.upgrade() else { return };
        if let Some(status) = app.process.status() {
            break (app, status);
        }
    };
    if !status.success() {
        let words = app.process.output_tail().await;
        let end = tail(&words, 250);
        sink.event(Event::now(EventKind::ConsoleError, format!("the app ended ({status}). {end}")));
    }
}

#[async_trait]
impl Session for Running {
    async fn prepare(&self, action: &Action) -> Result<()> {
        let action = action.clone();
        self.with_input(LIMIT, move |input_driver| input_driver.prepare(&action)).await
    }

    async fn perform(&self, action: Action) -> Result<()> {
        let cancelling = Cancelling(Arc::default());
        let flag = cancelling.0.clone();
        *self.cancel.lock() = flag.clone();
        let perform = move |input_driver: &InputDriver| {
            let field = readback::field_of(input_driver, &action)?;
            input_driver.perform(&action, &flag)?;
            field.map_or(Ok(()), |field| readback::confirm(input_driver, &action, &field))
        };
        self.with_input(ACTION_LIMIT, perform).await
    }

    async fn elements(&self, search: &Search) -> Result<Vec<Element>> {
        if matches!(search, Search::Css(_)) {
            return Ok(Vec::new());
        }
        let mut all = loop {
            match self.with_input(LIMIT, |input_driver| input_driver.reader.elements()).await {
                Err(_) if Moment::now() < self.tree_due => tokio::time::sleep(ms(60)).await,
                listed => break listed?,
            }
        };
        all.retain(|element| element.on_screen || *search != Search::OnScreen);
        Ok(all)
    }

    async fn locate(&self, element: &Handle) -> Result<Placement> {
        let element = element.clone();
        let found = self.with_input(LIMIT, move |input_driver| input_driver.reader.locate(&element)).await?;
        Ok(found.map_or(Placement::Gone, |(.., placement)| placement))
    }

    async fn catch_up(&self) -> Result<()> {
        let desktop = self.desktop.clone();
        let look = move |input_driver: &InputDriver| {
            let window =
                input_driver.reader.recording.follower().survey().ok().and_then(|(scene, _)| scene.window().cloned());
            let answer = window.map_or(Ok(()), |window| desktop.ping(&window));
            // Why there is no picture is told as the state of the source.
            if desktop.tells_changes() {
                let _ = input_driver.reader.recording.take(EVERYTHING);
            }
            answer
        };
        self.with_input(ms(2500), look).await
    }

    fn app_status(&self) -> Option<std::process::ExitStatus> {
        self.owned.lock().as_ref()?.app.as_ref()?.process.status()
    }

    async fn stop(&self) {
        self.cancel.lock().store(true, Ordering::Relaxed);
        let (owned, desktop) = (self.owned.lock().take(), self.desktop.clone());
        // A button that is down must be released before the connection goes.
        let _ = self
            .with_input(ms(300), |input_driver| {
                input_driver.await_rest();
                Ok(())
            })
            .await;
        desktop.close();
        let _ = tokio::task::spawn_blocking(move || drop(owned.map(|owned| owned.app))).await;
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.desktop.close();
    }
}
