//! Firefox, WebKit, Safari, Tauri apps and remote browsers, through WebDriver.

mod actions;
mod bidi;
mod browser;
mod capabilities;
mod document;
mod documents;
mod driver;
mod frames;
mod input;
mod local;
mod login;
mod navigation;
mod polls;
mod shaping;
mod survey;

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use self::browser::Browser;
use self::document::TabDocument;
use self::driver::Driver;
use self::frames::RecordedTab;
use self::local::{Engine, Local};
use super::page;
use super::page::locate;
use super::wire::Endpoint;
use crate::adapter::{Adapter, BrowserKind, Capabilities, Document, Options, Permission, Session, Sink, polling};
use crate::model::{Action, Element, Error, Handle, NetworkRules, Placement, Result, Search, Target, ms};

pub struct WebDriver;

/// The first browser whose driver is there.
pub fn installed() -> Option<BrowserKind> {
    local::KINDS.into_iter().find(|&kind| Engine::Browser(kind).driver().is_ok())
}

#[async_trait]
impl Adapter for WebDriver {
    fn name(&self) -> &'static str {
        "webdriver"
    }

    fn forms(&self) -> &'static str {
        "a URL with `browser` or `webdriver_url`, or tauri:<program>"
    }

    fn accepts(&self, target: &Target) -> bool {
        matches!(target, Target::Page(_)) || target.after("tauri").is_some()
    }

    fn capabilities(&self, target: &Target) -> Capabilities {
        let is_app = target.after("tauri").is_some();
        Capabilities { starts_program: is_app, can_quit: is_app, ..Capabilities::of_page() }
    }

    async fn is_up(&self, target: &Target, _: &Options) -> bool {
        page::is_served(target).await
    }

    async fn readiness(&self) -> Result<String> {
        let drivers = local::KINDS.into_iter().filter_map(|kind| Engine::Browser(kind).driver().ok());
        let drivers: Vec<String> = drivers.map(|path| path.display().to_string()).collect();
        if drivers.is_empty() {
            Engine::Browser(BrowserKind::Firefox).driver().map(|_| String::new())
        } else {
            Ok(drivers.join(", "))
        }
    }

    async fn start(&self, target: &Target, options: &Options, sink: Sink) -> Result<Box<dyn Session>> {
        let late = |_| {
            Error::new(format!("The browser did not start within {} ms.", options.timeout.as_millis()))
                .next("Try again with a larger `timeout_ms`.")
        };
        Ok(Box::new(tokio::time::timeout(options.timeout, Running::start(target, options, sink)).await.map_err(late)??))
    }
}

struct Running {
    browser: Arc<Browser>,
    document: TabDocument,
    owned: Mutex<Option<(AbortOnDropHandle<()>, Option<Local>)>>,
}

impl Running {
    async fn start(target: &Target, options: &Options, sink: Sink) -> Result<Self> {
        let (viewport, url) = (page::viewport(options)?, target.url());
        let remote = options.web.webdriver_url.as_ref().map(|text| {
            Endpoint::parse(text, &["http", "https"]).ok_or_else(|| {
                Error::new("`webdriver_url` is not an HTTP address.").next("Write it like http://grid:4444.")
            })
        });
        let remote = remote.transpose()?;
        let engine = match target.after("tauri") {
            Some(program) => Engine::tauri(program, options)?,
            None if remote.is_some() => options.web.browser.map_or(Engine::Any, Engine::Browser),
            None => Engine::Browser(options.web.browser.or_else(installed).unwrap_or(BrowserKind::Firefox)),
        };
        let capabilities = capabilities::of(&engine, options, url.as_ref())?;
        let (local, endpoint) = match remote {
            Some(endpoint) => (None, endpoint),
            None => {
                // Each browser has an error page of its own, and not every one can be told from a page.
                if url.as_ref().is_some_and(super::wire::is_local) && !page::is_served(target).await {
                    return Err(Error::new(format!("{target} could not be opened: no server answers there."))
                        .next("Start the app's server, or pass its command as `launch`, and check the port."));
                }
                Local::start(&engine, options).await.map(|(local, endpoint)| (Some(local), endpoint))?
            }
        };
        endpoint.guard(&sink);
        let driver = match (Driver::connect(endpoint, capabilities).await, &local) {
            (Err(error), Some(local)) => return Err(local.explain(error)),
            (driver, _) => driver?,
        };
        let browser = Arc::new(Browser::new(driver, sink, options).await?);
        if url.is_some() || options.viewport.is_some() {
            // A remote phone has the size that it has.
            actions::resize(&browser, viewport).await.or_else(|error| {
                if options.viewport.is_some() || options.web.is_mobile { Err(error) } else { Ok(()) }
            })?;
        }
        if options.web.permissions.contains(&Permission::Geolocation) {
            actions::set_position(&browser).await?;
        }
        polls::begin(&browser, url.as_ref()).await?;
        let (own, interval) = (browser.clone(), options.interval);
        let polling = tokio::spawn(async move { polling::keep(&own.sink, interval, || polls::poll(&own)).await });
        Ok(Self {
            document: TabDocument(browser.clone()),
            browser,
            owned: Mutex::new(Some((AbortOnDropHandle::new(polling), local))),
        })
    }
}

#[async_trait]
impl Session for Running {
    async fn perform(&self, action: Action) -> Result<()> {
        actions::perform(&self.browser, action).await
    }

    async fn elements(&self, search: &Search) -> Result<Vec<Element>> {
        polls::catch_up(&self.browser, false).await?;
        locate::search(&RecordedTab(&self.browser), search).await
    }

    async fn locate(&self, element: &Handle) -> Result<Placement> {
        locate::locate(&RecordedTab(&self.browser), element).await
    }

    async fn catch_up(&self) -> Result<()> {
        polls::catch_up(&self.browser, false).await
    }

    async fn finish_drawing(&self) -> Result<()> {
        polls::catch_up(&self.browser, true).await
    }

    fn document(&self) -> Option<&dyn Document> {
        Some(&self.document)
    }

    async fn shape_network(&self, rules: &NetworkRules) -> Result<()> {
        let refusal = || {
            Error::new("This browser's requests cannot be mocked or slowed: it has no WebDriver BiDi.")
                .next("Use Chromium or Firefox.")
        };
        self.browser.bidi.as_ref().ok_or_else(refusal)?.shape(rules).await
    }

    async fn stop(&self) {
        let owned = self.owned.lock().take();
        let Some((polling, local)) = owned else { return };
        drop(polling);
        // A grid's slot and Safari's one session stay taken otherwise, and a profile is not written.
        let _ = tokio::time::timeout(ms(3500), self.browser.driver.close()).await;
        let _ = tokio::task::spawn_blocking(move || drop(local)).await;
    }
}
