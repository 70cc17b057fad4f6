//! Tabs, frames and workers coming and going. Each is set up before it runs.

use std::sync::Arc;

use serde_json::{Value, json};

use super::browser::Browser;
use super::protocol::{TargetEvent, TargetInfo};
use super::runtime::forget_worlds;
use super::tabs::{Tab, Tabs};
use super::{attach, emulation, shaping};
use crate::adapter::web::page;
use crate::adapter::web::wire::ROOT;
use crate::model::{Event, EventKind, Fault, Source, ms};

/// In a browser of our own, new targets wait until they are set up, so that nothing they do is missed.
pub fn auto_attach(browser: &Browser) -> Value {
    json!({ "autoAttach": true, "waitForDebuggerOnStart": browser.emulation.is_some(), "flatten": true })
}

pub fn on_target(browser: &Arc<Browser>, parent: &str, event: TargetEvent) {
    match event {
        TargetEvent::AttachedToTarget { session_id, target_info } => attach(browser, parent, &session_id, &target_info),
        TargetEvent::DetachedFromTarget { session_id } => detach(browser, &session_id),
        TargetEvent::TargetCreated { target_info } => discover(browser, &target_info),
        TargetEvent::TargetInfoChanged { target_info } => retitle(browser, &target_info),
        TargetEvent::TargetDestroyed { target_id } => {
            browser.tabs.send_modify(|tabs| tabs.list.retain(|tab| tab.target != target_id || tab.is_attached()));
            browser.announce();
        }
    }
}

/// Lists a tab of someone else's browser.
fn discover(browser: &Browser, info: &TargetInfo) {
    let mut is_followed = false;
    browser.tabs.send_modify(|tabs| {
        if Tab::is_one(info) && tabs.list.iter().all(|tab| tab.target != info.target_id) {
            // A pop-up of the recorded tab, or a script's next page. A tab that the user opens is their own.
            let leads_on = |tab: &Tab| tab.is_blank() || info.opener_id.as_ref() == Some(&tab.target);
            is_followed = !tabs.recorded.is_empty() && tabs.current().is_none_or(leads_on);
            tabs.add(info, None);
        }
    });
    if is_followed {
        browser.connection.send(ROOT, "Target.attachToTarget", json!({ "targetId": info.target_id, "flatten": true }));
    }
    retitle(browser, info);
}

/// Electron tells of no new title of a page that is not attached to, so it is asked.
pub async fn refresh_titles(browser: &Browser) {
    if browser.tabs.borrow().list.iter().all(Tab::is_attached) {
        return;
    }
    let answer = tokio::time::timeout(ms(500), browser.connection.call(ROOT, "Target.getTargets", json!({}))).await;
    let Ok(Ok(mut answer)) = answer else { return };
    let targets: Vec<TargetInfo> = serde_json::from_value(answer["targetInfos"].take()).unwrap_or_default();
    targets.iter().for_each(|info| retitle(browser, info));
}

/// A tab that is attached to reports its own title.
fn retitle(browser: &Browser, info: &TargetInfo) {
    browser.tabs.send_modify(|tabs| {
        for tab in tabs.list.iter_mut().filter(|tab| tab.target == info.target_id && !tab.is_attached()) {
            (tab.title, tab.url) = (info.title.clone(), info.url.clone());
        }
    });
    browser.announce();
}

fn attach(browser: &Arc<Browser>, parent: &str, session: &str, info: &TargetInfo) {
    let (kind, is_tab) = (info.r#type.as_str(), Tab::is_one(info));
    let (mut owner, mut numbers) = (None, None);
    browser.tabs.send_modify(|tabs| {
        owner = tabs.of(parent).map(|tab| tab.session.clone()).filter(|_| matches!(kind, "iframe" | "worker"));
        tabs.owners.extend(owner.clone().map(|owner| (session.to_owned(), owner)));
        if let Some(parent) = info.parent_frame_id.clone().filter(|_| kind == "iframe") {
            tabs.parents.insert(info.target_id.clone(), parent);
        }
        // An older tab is attached to only when the agent has asked for it.
        let previous = tabs.current().map(|tab| tab.number);
        let is_newest = |number: &u32, tabs: &Tabs| *number == tabs.tabs_opened;
        numbers = is_tab.then(|| tabs.add(info, Some(session))).filter(|number| is_newest(number, tabs)).zip(previous);
    });
    if matches!(kind, "service_worker" | "shared_worker") {
        browser.tabs.send_modify(|tabs| tabs.shared_workers.push(session.to_owned()));
        drop(shaping::shape(browser, session));
    }
    if kind == "shared_worker" && browser.emulation.is_some() {
        // Its exceptions reach no page.
        browser.connection.send(session, "Runtime.enable", json!({}));
    }
    if !is_tab && owner.is_none() {
        return browser.connection.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }
    if let Some((number, previous)) = numbers {
        browser.tell(EventKind::Window, page::tab_opened(number, previous));
    }
    let (is_own, is_worker) = (browser.emulation.is_some(), kind == "worker");
    if is_own {
        set_up(browser, session, is_worker);
    }
    if is_tab {
        browser.connection.send(session, "Inspector.enable", json!({}));
        browser.switch_to(session);
    }
    let (browser, session) = (browser.clone(), session.to_owned());
    tokio::spawn(async move {
        if !is_own {
            if !is_worker {
                attach::take_stock(&browser, &session).await;
            }
            set_up(&browser, &session, is_worker);
        } else if is_tab {
            emulation::fit(&browser, &session).await;
        }
        browser.connection.send(&session, "Runtime.runIfWaitingForDebugger", json!({}));
        browser.update(&session, |tab| tab.is_ready = true);
    });
}

fn set_up(browser: &Browser, session: &str, is_worker: bool) {
    let send = |method: &str, params: Value| browser.connection.send(session, method, params);
    send("Runtime.enable", json!({}));
    // Bodies are never read, so the browser need not keep them.
    send("Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 65_536 }));
    if browser.emulation.is_some() {
        // A plain file server lets a browser keep scripts for days, and a check would then judge the old code.
        send("Network.setCacheDisabled", json!({ "cacheDisabled": true }));
    }
    send("Target.setAutoAttach", auto_attach(browser));
    shaping::begin(browser, session);
    if !is_worker {
        // Our script runs apart from the page's own, which can neither see nor break it.
        let world = &browser.world_name;
        send("Page.enable", json!({}));
        send("Runtime.addBinding", json!({ "name": page::SEND, "executionContextName": world }));
        send(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({ "source": page::SCRIPT, "worldName": world, "runImmediately": true }),
        );
        emulation::emulate(browser, session);
    }
}

fn detach(browser: &Browser, session: &str) {
    forget_worlds(browser, |world| world.session == session);
    let mut closed = None;
    browser.tabs.send_modify(|tabs| {
        tabs.owners.retain(|child, owner| child != session && owner != session);
        tabs.shared_workers.retain(|worker| worker != session);
        closed = tabs.list.iter().position(|tab| tab.session == session).map(|index| tabs.list.remove(index));
    });
    let Some(closed) = closed else { return };
    let next = {
        let tabs = browser.tabs.borrow();
        let attached = || tabs.list.iter().filter(|tab| tab.is_attached());
        let opener = attached().find(|tab| Some(&tab.target) == closed.opener.as_ref());
        tabs.current().or(opener).or(attached().next_back()).map(|tab| (tab.number, tab.session.clone()))
    };
    let Some((number, next)) = next else {
        let why = if browser.emulation.is_some() {
            "the last tab was closed"
        } else {
            "the tab was closed; the next that opens is recorded"
        };
        return browser.sink.source(Source::Lost(why.into()));
    };
    browser.tell(EventKind::Window, page::tab_closed(closed.number, number));
    if browser.recorded() == session { browser.switch_to(&next) } else { browser.announce() }
}

pub fn on_crash(browser: &Browser, session: &str) {
    browser.update(session, |tab| tab.crashed = true);
    forget_worlds(browser, |world| world.session == session);
    if browser.recorded() == session {
        browser.sink.event(Event::now(EventKind::Exit, "the page crashed").with_fault(Fault::Crash));
        browser.sink.source(Source::Lost("the page crashed; act `open` loads it again".into()));
    }
}
