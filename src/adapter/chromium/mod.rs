//! Chrome, Chromium and Edge, through the DevTools protocol.

mod actions;
mod browser;
mod connection;
mod document;
mod elements;
mod events;
mod keyboard;
mod launch;
mod network;
mod pointer;
mod reports;
mod screencast;
mod tabs;

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use self::browser::Browser;
use super::{Ability, Adapter, Document, Options, Session, Sink};
use crate::model::{Action, Element, Error, Handle, Placement, Result, Search, Size, Target};
use crate::process::Process;

const DEFAULT_VIEWPORT: Size = Size::new(1280, 720);

pub struct Chromium;

#[async_trait]
impl Adapter for Chromium {
    fn name(&self) -> &'static str {
        "chromium"
    }

    fn forms(&self) -> &'static str {
        "http://…, https://…, file://…, localhost:3000, or the path of an .html file"
    }

    fn accepts(&self, target: &Target) -> bool {
        matches!(target, Target::Page(_))
    }

    fn lacks(&self) -> &'static [Ability] {
        &[]
    }

    async fn readiness(&self) -> Result<String> {
        launch::find_browser().map(|path| path.display().to_string())
    }

    async fn start(&self, target: &Target, options: &Options, sink: Sink) -> Result<Box<dyn Session>> {
        let Target::Page(url) = target else { return Err(Error::new(format!("{target} is not a web page."))) };
        let viewport = checked_viewport(options.viewport.unwrap_or(DEFAULT_VIEWPORT))?;
        let launched = launch::launch(options.headless, viewport)?;
        let (browser, tasks) = Browser::drive(launched.connection, launched.events, sink, viewport, options);
        if let Err(error) = browser.begin(url, options.timeout).await {
            let error = match browser.connection.is_closed() {
                true => launch::explain_exit(&launched.last_words).await,
                false => error,
            };
            launched.process.end().await;
            return Err(error);
        }
        Ok(Box::new(Running { browser, owned: Mutex::new(Some((launched.process, tasks))) }))
    }
}

fn checked_viewport(size: Size) -> Result<Size> {
    let sides = 100..=7680;
    if sides.contains(&size.width) && sides.contains(&size.height) && size.area() <= 5120 * 2880 {
        return Ok(size);
    }
    Err(Error::new(format!("A page cannot be {size}."))
        .next("Use sides of 100 to 7680 pixels, and no more pixels than 5120x2880."))
}

struct Running {
    browser: Arc<Browser>,
    owned: Mutex<Option<(Process, Vec<AbortOnDropHandle<()>>)>>,
}

#[async_trait]
impl Session for Running {
    async fn perform(&self, action: Action) -> Result<()> {
        self.browser.perform(action).await
    }

    async fn elements(&self, search: &Search) -> Result<Vec<Element>> {
        self.browser.elements(search).await
    }

    async fn locate(&self, element: &Handle) -> Result<Placement> {
        self.browser.locate(element).await
    }

    async fn catch_up(&self) -> Result<()> {
        self.browser.synchronize("catchUp").await
    }

    async fn finish_drawing(&self) -> Result<()> {
        self.browser.synchronize("finishDrawing").await
    }

    fn document(&self) -> Option<&dyn Document> {
        Some(&*self.browser)
    }

    async fn stop(&self) {
        let owned = self.owned.lock().take();
        if let Some((process, tasks)) = owned {
            drop(tasks);
            process.end().await;
        }
    }
}
