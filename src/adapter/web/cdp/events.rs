//! Hands on what the browser says, and follows a page's navigations and dialogs.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;

use super::browser::Browser;
use super::network::Network;
use super::reports::Job;
use super::runtime::on_runtime;
use super::screencast;
use super::tabs::{Loading, Tab};
use super::targets::{on_crash, on_target};
use crate::adapter::web::wire::{Notice, text_of};
use crate::model::{Event, EventKind, Fault, Moment, Source, without_password};

pub async fn follow(browser: Arc<Browser>, mut notices: UnboundedReceiver<Notice>) {
    let (mut network, mut failed_pages) = (Network::default(), FailedPages::default());
    while let Some(notice) = notices.recv().await {
        match notice {
            Notice::Barrier(done) => drop(browser.reports.send(Job::Barrier(done))),
            Notice::Event { session, method, params } => match method.split_once('.').unwrap_or_default() {
                ("Page", "screencastFrame") => screencast::take_frame(&browser, &session, &params),
                ("Network", name) => {
                    failed_pages.take(name, &params);
                    network.take(&browser, &session, name, &params);
                }
                ("Target", name) => {
                    on_target(&browser, &session, name, &params);
                    if name == "detachedFromTarget" {
                        network.end_all(&browser, text_of(&params["sessionId"]), None);
                    }
                }
                ("Page", name) => {
                    let fault = if name == "frameNavigated" { failed_pages.fault_of(&params["frame"]) } else { None };
                    on_page(&browser, &session, name, &params, fault);
                    if name == "frameNavigated" {
                        network.end_all(&browser, &session, Some(&params["frame"]));
                    }
                }
                ("Fetch", name) => browser.on_fetch(&session, name, &params),
                ("Runtime", name) => on_runtime(&browser, &session, name, &params),
                ("Inspector", "targetCrashed") => on_crash(&browser, &session),
                ("Input", "dragIntercepted") => {
                    browser.tabs.send_modify(|tabs| tabs.drag = Some(params["data"].clone()))
                }
                ("Browser", "downloadWillBegin") => {
                    tell(
                        &browser,
                        EventKind::Download,
                        format!("{} (not saved)", text_of(&params["suggestedFilename"])),
                    );
                }
                _ => {}
            },
        }
    }
    browser.tabs.send_modify(|tabs| tabs.is_closed = true);
    let why = if browser.emulation.is_some() {
        "the browser exited"
    } else {
        "the browser was closed, or the connection to it broke"
    };
    // A browser that quits closes its tabs first.
    let fault = browser.tabs.borrow().current().map(|_| Fault::Disconnected);
    browser.sink.event(Event::now(EventKind::Exit, why).with_fault(fault));
    browser.sink.source(Source::Lost(why.into()));
}

/// The error status of each frame's next document. It is known before the document arrives.
#[derive(Default)]
struct FailedPages(HashMap<String, u16>);

impl FailedPages {
    fn take(&mut self, notice: &str, params: &Value) {
        if params["type"] != "Document" {
            return;
        }
        let frame = text_of(&params["frameId"]);
        match (notice, params["response"]["status"].as_u64()) {
            ("responseReceived", Some(status @ 400..=999)) => self.0.insert(frame.to_owned(), status as u16),
            _ => self.0.remove(frame),
        };
    }

    fn fault_of(&mut self, frame: &Value) -> Option<Fault> {
        let status = self.0.remove(text_of(&frame["id"]));
        (status.is_some() || frame.get("unreachableUrl").is_some()).then_some(Fault::PageFailed(status))
    }
}

pub fn tell(browser: &Browser, kind: EventKind, text: impl Into<String>) {
    browser.sink.event(Event::now(kind, text));
}

/// Changes the tab whose own session this is.
pub fn update(browser: &Browser, session: &str, change: impl FnOnce(&mut Tab)) {
    browser.tabs.send_modify(|tabs| tabs.of(session).filter(|tab| tab.session == session).map_or((), change));
}

/// `fault` is that of the document which has just arrived.
fn on_page(browser: &Browser, session: &str, name: &str, params: &Value, fault: Option<Fault>) {
    let frame = params.get("frameId").unwrap_or(&params["frame"]["id"]);
    let is_main = browser.tabs.borrow().list.iter().any(|tab| tab.session == session && tab.target == text_of(frame));
    let advance = |stage: Loading| update(browser, session, |tab| tab.loading = stage);
    let arrive = |url: String| {
        let mut is_new = name == "frameNavigated" && url != "about:blank";
        update(browser, session, |tab| {
            is_new |= std::mem::replace(&mut tab.url, url.clone()) != url && !url.starts_with("about:")
        });
        if is_new && browser.recorded() == session {
            browser.sink.event(Event::now(EventKind::Navigation, without_password(&url)).with_fault(fault));
        }
        browser.announce();
    };
    match name {
        "frameAttached" => browser.tabs.send_modify(|tabs| {
            tabs.parents.insert(text_of(frame).to_owned(), text_of(&params["parentFrameId"]).to_owned());
        }),
        "frameDetached" if params["reason"] != "swap" => {
            browser.tabs.send_modify(|tabs| drop(tabs.parents.remove(text_of(frame))));
        }
        "frameStartedLoading" if is_main => advance(Loading::Navigating),
        "frameStoppedLoading" if is_main => advance(Loading::Done),
        "domContentEventFired" => advance(Loading::Parsed),
        "frameNavigated" if is_main => {
            update(browser, session, |tab| {
                (tab.loading, tab.crashed, tab.title) = (Loading::Committed, false, String::new())
            });
            let frame = &params["frame"];
            arrive(format!(
                "{}{}",
                text_of(frame.get("unreachableUrl").unwrap_or(&frame["url"])),
                text_of(&frame["urlFragment"])
            ));
        }
        "navigatedWithinDocument" if is_main => arrive(text_of(&params["url"]).to_owned()),
        "javascriptDialogOpening" => {
            let dialog = match text_of(&params["type"]) {
                "beforeunload" => "beforeunload: leave this page?".to_owned(),
                kind => format!("{kind}: {}", text_of(&params["message"])),
            };
            tell(browser, EventKind::Dialog, dialog.clone());
            update(browser, session, |tab| tab.dialog = Some(dialog));
            // Tabs can share a process, so a dialog in another one may block the recorded one too.
            if browser.recorded() == session { browser.announce() } else { browser.switch_to(session) }
        }
        "screencastVisibilityChanged" if browser.emulation.is_none() => {
            update(browser, session, |tab| match params["visible"] == true {
                true => tab.hidden.take().into_iter().for_each(|since| browser.sink.gap(since, "the tab was hidden")),
                false => tab.hidden = tab.hidden.or(Some(Moment::now())),
            })
        }
        "javascriptDialogClosed" => {
            update(browser, session, |tab| tab.dialog = None);
            browser.announce();
        }
        _ => {}
    }
}
