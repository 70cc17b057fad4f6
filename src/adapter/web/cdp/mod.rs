//! Chrome, Chromium, Edge and Electron, through the DevTools protocol.

mod actions;
mod attach;
mod browser;
mod catch_up;
mod document;
mod emulation;
mod events;
mod frames;
mod keyboard;
mod launch;
mod login;
mod native;
mod navigation;
mod network;
mod pages;
mod pointer;
mod protocol;
mod reports;
mod runtime;
mod screencast;
mod shaping;
mod start;
mod storage;
mod tabs;
mod targets;
mod whole_page;

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use self::browser::{Browser, Emulation};
use self::document::TabDocument;
use self::frames::RecordedTab;
use self::native::NativeUi;
use super::chrome::find_browser;
use super::page::{
    locate, {self},
};
use super::wire::{Endpoint, ROOT};
use crate::adapter::desktop::Overlay;
use crate::adapter::{Adapter, BrowserOptions, Capabilities, Document, Options, Permission, Session, Sink};
use crate::model::{Action, Element, Error, Handle, NetworkRules, Placement, Result, Search, Size, Target, ms};
use crate::process::Process;

pub struct Chromium;

#[async_trait]
impl Adapter for Chromium {
    fn name(&self) -> &'static str {
        "chromium"
    }

    fn forms(&self) -> &'static str {
        "http://…, https://…, file://…, localhost:3000, or the path of an .html file; cdp:9222 or cdp:ws://… for a running browser"
    }

    fn accepts(&self, target: &Target) -> bool {
        matches!(target, Target::Page(_)) || target.after("cdp").is_some()
    }

    fn suits(&self, target: &Target, options: &Options) -> bool {
        // A browser that the user has named is not passed over in silence.
        let is_wanted = || options.web.browser.is_some() || crate::config::variable(crate::config::BROWSER).is_some();
        let is_missing = || !is_wanted() && find_browser().is_err() && super::webdriver::installed().is_some();
        !matches!(target, Target::Page(_)) || !options.web.needs_webdriver() && !is_missing()
    }

    fn capabilities(&self, target: &Target) -> Capabilities {
        let shared_screen = target.after("cdp").map(str::to_owned);
        let is_attached = shared_screen.is_some();
        Capabilities {
            window: true,
            is_shared: is_attached,
            can_quit: is_attached,
            launches_app: is_attached,
            shared_screen,
            ..Capabilities::of_page()
        }
    }

    async fn is_up(&self, target: &Target, _: &Options) -> bool {
        match attach::endpoint(target) {
            Some(Ok(endpoint)) => attach::is_up(&endpoint).await,
            _ => page::is_served(target).await,
        }
    }

    async fn readiness(&self) -> Result<String> {
        find_browser().map(|path| path.display().to_string())
    }

    async fn start(&self, target: &Target, options: &Options, sink: Sink) -> Result<Box<dyn Session>> {
        match (target, attach::endpoint(target)) {
            (Target::Page(url), _) => Ok(Box::new(Running::launch(url, options, sink).await?)),
            (_, Some(endpoint)) => Ok(Box::new(Running::attach(&endpoint?, options, sink).await?)),
            _ => Err(Error::new(format!("{target} is not a web page."))),
        }
    }
}

/// A browser that is attached to has no process of ours.
type Owned = (Option<Process>, Vec<AbortOnDropHandle<()>>);

struct Running {
    browser: Arc<Browser>,
    document: TabDocument,
    owned: Mutex<Option<Owned>>,
    has_profile: bool,
    /// `None` unless it is an app.
    native: Option<Arc<NativeUi>>,
}

impl Running {
    async fn launch(url: &str, options: &Options, sink: Sink) -> Result<Self> {
        if options.web.needs_webdriver() {
            return Err(Error::new("The chromium adapter drives no other browser, and none through WebDriver.")
                .next("Leave `adapter` out."));
        }
        page::refuse_window(options)?;
        let viewport = page::viewport(options)?;
        options.web.profile.as_deref().map(page::make_profile).transpose()?;
        let launched = launch::launch(options, viewport)?;
        let emulation = Emulation {
            is_mobile: options.web.is_mobile,
            color_scheme: options.web.color_scheme,
            has_position: options.web.permissions.contains(&Permission::Geolocation),
        };
        let (browser, tasks) = start::drive(launched.link, sink, viewport, Some(emulation), options);
        if let Err(error) = start::begin(&browser, url, &options.web.permissions, options.timeout).await {
            let error = match browser.connection.is_closed() {
                true => launch::explain_exit(&launched.output_tail, options).await,
                false => error,
            };
            launched.process.end().await;
            return Err(error);
        }
        Ok(Self {
            document: TabDocument(browser.clone()),
            browser,
            owned: Mutex::new(Some((Some(launched.process), tasks))),
            has_profile: options.web.profile.is_some(),
            native: None,
        })
    }

    async fn attach(endpoint: &Endpoint, options: &Options, sink: Sink) -> Result<Self> {
        if options.viewport.is_some() || options.web != BrowserOptions::default() {
            return Err(Error::new("A browser that is attached to is left as it is.").nothing_was("started")
                .next("Leave out `viewport`, `browser`, `profile`, `mobile`, `color_scheme`, `permissions` and `webdriver_url`."));
        }
        endpoint.guard(&sink);
        let (overlay, sink) = Overlay::before(sink);
        let (browser, mut tasks) = start::drive(attach::connect(endpoint).await?, sink, Size::default(), None, options);
        attach::join(&browser, options.window.as_deref(), options.timeout).await?;
        let native = NativeUi::of(&browser, overlay, crate::adapter::is_local(&endpoint.url), options).await;
        tasks.extend(native.clone().map(|native| AbortOnDropHandle::new(tokio::spawn(native.follow()))));
        Ok(Self {
            document: TabDocument(browser.clone()),
            browser,
            owned: Mutex::new(Some((None, tasks))),
            has_profile: false,
            native,
        })
    }
}

#[async_trait]
impl Session for Running {
    async fn prepare(&self, action: &Action) -> Result<()> {
        match &self.native {
            Some(native) => native.prepare(action).await,
            None => Ok(()),
        }
    }

    async fn perform(&self, action: Action) -> Result<()> {
        if let Some(native) = &self.native
            && let Some(outcome) = native.perform(&action).await
        {
            return outcome;
        }
        actions::perform(&self.browser, action).await
    }

    async fn elements(&self, search: &Search) -> Result<Vec<Element>> {
        let of_page = locate::search(&RecordedTab(&self.browser), search).await;
        match &self.native {
            Some(native) => native.elements(search, of_page).await,
            None => of_page,
        }
    }

    async fn locate(&self, element: &Handle) -> Result<Placement> {
        if let Some(native) = &self.native
            && let Some(placement) = native.locate(element).await
        {
            return placement;
        }
        locate::locate(&RecordedTab(&self.browser), element).await
    }

    async fn catch_up(&self) -> Result<()> {
        catch_up::synchronize(&self.browser, "catchUp").await?;
        if let Some(native) = &self.native {
            native.catch_up().await?;
        }
        let tabs = self.browser.tabs.borrow();
        tabs.current().filter(|tab| tab.hidden.is_some()).map_or(Ok(()), |tab| Err(tabs::hidden_tab(tab)))
    }

    async fn finish_drawing(&self) -> Result<()> {
        catch_up::synchronize(&self.browser, "finishDrawing").await?;
        if let Some(native) = &self.native {
            native.finish_drawing().await;
        }
        Ok(())
    }

    fn document(&self) -> Option<&dyn Document> {
        Some(&self.document)
    }

    async fn shape_network(&self, rules: &NetworkRules) -> Result<()> {
        shaping::set_rules(&self.browser, rules).await
    }

    async fn stop(&self) {
        let owned = self.owned.lock().take();
        let Some((process, tasks)) = owned else { return };
        if self.has_profile {
            // A browser writes its cookies when it is asked to close, and not when it is killed.
            self.browser.connection.send(ROOT, "Browser.close", json!({}));
            let _ = tokio::time::timeout(ms(3500), self.browser.wait_until(|_| false)).await;
        }
        match process {
            Some(process) => {
                drop(tasks);
                process.end().await;
            }
            None => {
                if self.browser.tabs.borrow().rules.0.lock().describe().is_some() {
                    let _ = tokio::time::timeout(ms(1000), self.shape_network(&NetworkRules::default())).await;
                }
                attach::leave(&self.browser).await;
                if let Some(native) = &self.native {
                    native.stop().await;
                }
            }
        }
    }
}
