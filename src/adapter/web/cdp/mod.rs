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
use self::native::NativeDialogs;
use super::chrome::find_browser;
use super::page::{
    locate, {self},
};
use super::wire::{Endpoint, ROOT};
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
        Capabilities { window: true, can_quit: shared_screen.is_some(), shared_screen, ..Capabilities::of_page() }
    }

    async fn is_up(&self, target: &Target, _: &Options) -> bool {
        match attach::endpoint(target) {
            Some(Ok(endpoint)) => attach::connect(&endpoint).await.is_ok(),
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
    dialogs: Option<Arc<NativeDialogs>>,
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
            dialogs: None,
        })
    }

    async fn attach(endpoint: &Endpoint, options: &Options, sink: Sink) -> Result<Self> {
        if options.viewport.is_some() || options.web != BrowserOptions::default() {
            return Err(Error::new("A browser that is attached to is left as it is.").nothing_was("started")
                .next("Leave out `viewport`, `browser`, `profile`, `mobile`, `color_scheme`, `permissions` and `webdriver_url`."));
        }
        endpoint.guard(&sink);
        let (browser, mut tasks) = start::drive(attach::connect(endpoint).await?, sink, Size::default(), None, options);
        attach::join(&browser, options.window.as_deref(), options.timeout).await?;
        let dialogs = NativeDialogs::of(&browser, crate::adapter::is_local(&endpoint.url), options).await;
        tasks.extend(dialogs.clone().map(|dialogs| AbortOnDropHandle::new(tokio::spawn(dialogs.follow()))));
        Ok(Self {
            document: TabDocument(browser.clone()),
            browser,
            owned: Mutex::new(Some((None, tasks))),
            has_profile: false,
            dialogs,
        })
    }
}

#[async_trait]
impl Session for Running {
    async fn perform(&self, action: Action) -> Result<()> {
        self.dialogs.iter().for_each(|dialogs| dialogs.note_input());
        actions::perform(&self.browser, action).await
    }

    async fn elements(&self, search: &Search) -> Result<Vec<Element>> {
        locate::search(&RecordedTab(&self.browser), search).await
    }

    async fn locate(&self, element: &Handle) -> Result<Placement> {
        locate::locate(&RecordedTab(&self.browser), element).await
    }

    async fn catch_up(&self) -> Result<()> {
        catch_up::synchronize(&self.browser, "catchUp").await?;
        if let Some(dialogs) = &self.dialogs {
            dialogs.look().await;
        }
        let tabs = self.browser.tabs.borrow();
        tabs.current().filter(|tab| tab.hidden.is_some()).map_or(Ok(()), |tab| Err(tabs::hidden_tab(tab)))
    }

    async fn finish_drawing(&self) -> Result<()> {
        catch_up::synchronize(&self.browser, "finishDrawing").await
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
            }
        }
    }
}
