//! Follows what the browser says: tabs and frames coming and going, navigations, dialogs and errors.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;

use super::browser::Browser;
use super::network::{self, Network};
use super::reports::Job;
use super::screencast;
use super::tabs::{Loading, Tab, Tabs, World};
use crate::adapter::wire::{Notice, text_of};
use crate::adapter::{Signal, page};
use crate::model::{Event, EventKind, Moment, Source, without_password};

/// In a browser of our own, new targets wait until they are set up, so that nothing they do is missed.
pub fn auto_attach(browser: &Browser) -> Value {
    json!({ "autoAttach": true, "waitForDebuggerOnStart": browser.manner.is_some(), "flatten": true })
}

pub async fn follow(browser: Arc<Browser>, mut notices: UnboundedReceiver<Notice>) {
    let mut network = Network::default();
    while let Some(notice) = notices.recv().await {
        match notice {
            Notice::Barrier(done) => drop(browser.reports.send(Job::Barrier(done))),
            Notice::Event { session, method, params } => match method.split_once('.').unwrap_or_default() {
                ("Page", "screencastFrame") => screencast::take_frame(&browser, &session, &params),
                ("Network", name) => network.take(&browser, &session, name, &params),
                ("Target", name) => {
                    on_target(&browser, &session, name, &params);
                    if name == "detachedFromTarget" {
                        network.end_all(&browser, text_of(&params["sessionId"]), None);
                    }
                }
                ("Page", name) => {
                    on_page(&browser, &session, name, &params);
                    if name == "frameNavigated" {
                        network.end_all(&browser, &session, Some(&params["frame"]));
                    }
                }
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
    let why = if browser.manner.is_some() {
        "the browser exited"
    } else {
        "the browser was closed, or the connection to it broke"
    };
    tell(&browser, EventKind::Exit, why);
    browser.sink.source(Source::Lost(why.into()));
}

fn tell(browser: &Browser, kind: EventKind, text: impl Into<String>) {
    browser.sink.event(Event::now(kind, text));
}

/// Changes the tab whose own session this is.
fn update(browser: &Browser, session: &str, change: impl FnOnce(&mut Tab)) {
    browser.tabs.send_modify(|tabs| tabs.of(session).filter(|tab| tab.session == session).map_or((), change));
}

fn on_target(browser: &Arc<Browser>, parent: &str, name: &str, params: &Value) {
    let (session, info) = (text_of(&params["sessionId"]), &params["targetInfo"]);
    match name {
        "attachedToTarget" => attach(browser, parent, session, info),
        "detachedFromTarget" => detach(browser, session),
        "targetCreated" | "targetInfoChanged" | "targetDestroyed" => browser.discover(name, params),
        _ => {}
    }
}

fn attach(browser: &Arc<Browser>, parent: &str, session: &str, info: &Value) {
    let (kind, is_tab) = (text_of(&info["type"]), Tab::is_one(info));
    let (mut owner, mut numbers) = (None, None);
    browser.tabs.send_modify(|tabs| {
        owner = tabs.of(parent).map(|tab| tab.session.clone()).filter(|_| matches!(kind, "iframe" | "worker"));
        tabs.owners.extend(owner.clone().map(|owner| (session.to_owned(), owner)));
        if let Some(parent) = info["parentFrameId"].as_str().filter(|_| kind == "iframe") {
            tabs.parents.insert(text_of(&info["targetId"]).to_owned(), parent.to_owned());
        }
        // An older tab is attached to only when the agent has asked for it.
        let previous = tabs.current().map(|tab| tab.number);
        let is_newest = |number: &u32, tabs: &Tabs| *number == tabs.tabs_opened;
        numbers = is_tab.then(|| tabs.add(info, Some(session))).filter(|number| is_newest(number, tabs)).zip(previous);
    });
    if !is_tab && owner.is_none() {
        return browser.connection.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }
    if let Some((number, previous)) = numbers {
        tell(browser, EventKind::Window, page::tab_opened(number, previous));
    }
    let (is_own, is_worker) = (browser.manner.is_some(), kind == "worker");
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
                browser.take_stock(&session).await;
            }
            set_up(&browser, &session, is_worker);
        } else if is_tab {
            browser.fit(&session).await;
        }
        browser.connection.send(&session, "Runtime.runIfWaitingForDebugger", json!({}));
        update(&browser, &session, |tab| tab.is_ready = true);
    });
}

fn set_up(browser: &Browser, session: &str, is_worker: bool) {
    let send = |method: &str, params: Value| browser.connection.send(session, method, params);
    send("Runtime.enable", json!({}));
    // Bodies are never read, so the browser need not keep them.
    send("Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 0 }));
    if browser.manner.is_some() {
        // A plain file server lets a browser keep scripts for days, and a check would then judge the old code.
        send("Network.setCacheDisabled", json!({ "cacheDisabled": true }));
    }
    send("Target.setAutoAttach", auto_attach(browser));
    if browser.tabs.borrow().is_offline {
        send("Network.emulateNetworkConditions", network::conditions(true));
    }
    if !is_worker {
        // Our script runs apart from the page's own, which can neither see nor break it.
        let world = &browser.world_name;
        send("Page.enable", json!({}));
        send("Runtime.addBinding", json!({ "name": page::SEND, "executionContextName": world }));
        send(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({ "source": page::SCRIPT, "worldName": world, "runImmediately": true }),
        );
        browser.emulate(session);
    }
}

fn detach(browser: &Browser, session: &str) {
    forget_worlds(browser, |world| world.session == session);
    let mut closed = None;
    browser.tabs.send_modify(|tabs| {
        tabs.owners.retain(|child, owner| child != session && owner != session);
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
        let why = if browser.manner.is_some() {
            "the last tab was closed"
        } else {
            "the tab was closed; the next that opens is recorded"
        };
        return browser.sink.source(Source::Lost(why.into()));
    };
    tell(browser, EventKind::Window, page::tab_closed(closed.number, number));
    if browser.recorded() == session { browser.switch_to(&next) } else { browser.announce() }
}

fn on_crash(browser: &Browser, session: &str) {
    update(browser, session, |tab| tab.crashed = true);
    forget_worlds(browser, |world| world.session == session);
    if browser.recorded() == session {
        tell(browser, EventKind::Exit, "the page crashed");
        browser.sink.source(Source::Lost("the page crashed; act `open` loads it again".into()));
    }
}

fn on_page(browser: &Browser, session: &str, name: &str, params: &Value) {
    let frame = params.get("frameId").unwrap_or(&params["frame"]["id"]);
    let is_main = browser.tabs.borrow().list.iter().any(|tab| tab.session == session && tab.target == text_of(frame));
    let advance = |stage: Loading| update(browser, session, |tab| tab.loading = stage);
    let arrive = |url: String| {
        let mut is_new = name == "frameNavigated" && url != "about:blank";
        update(browser, session, |tab| {
            is_new |= std::mem::replace(&mut tab.url, url.clone()) != url && !url.starts_with("about:")
        });
        if is_new && browser.recorded() == session {
            tell(browser, EventKind::Navigation, without_password(&url));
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
        "screencastVisibilityChanged" if browser.manner.is_none() => {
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

fn on_runtime(browser: &Browser, session: &str, name: &str, params: &Value) {
    let is_named = |world: &World| world.session == session && params["executionContextId"] == world.context;
    // A tab that is attached to repeats its old errors, which must keep their age.
    let at = params["timestamp"]
        .as_f64()
        .filter(|_| browser.manner.is_none())
        .map_or_else(Moment::now, |at| browser.clock.moment(at));
    let complain = |text: String| browser.sink.event(Event { at, kind: EventKind::ConsoleError, text });
    match name {
        "executionContextCreated" if params["context"]["name"] == browser.world_name => {
            let frame = text_of(&params["context"]["auxData"]["frameId"]);
            // Sessions report in no common order, so only a world of the same one is known to be older.
            forget_worlds(browser, |world| world.frame == frame && world.session == session);
            browser.tabs.send_modify(|tabs| {
                tabs.worlds_made += 1;
                let context = params["context"]["id"].as_i64().unwrap_or_default();
                tabs.worlds.push(World {
                    serial: tabs.worlds_made,
                    session: session.into(),
                    context,
                    frame: frame.into(),
                });
            });
        }
        "executionContextDestroyed" => forget_worlds(browser, is_named),
        "executionContextsCleared" => forget_worlds(browser, |world| world.session == session),
        "bindingCalled" => {
            let world = browser.tabs.borrow().worlds.iter().find(|world| is_named(world)).cloned();
            if let (Some(world), Ok(report)) = (world, serde_json::from_str(text_of(&params["payload"]))) {
                on_report(browser, world, report);
            }
        }
        _ if !browser.tabs.borrow().is_recorded(session) => {}
        "consoleAPICalled" if matches!(text_of(&params["type"]), "error" | "assert") => {
            let words: Vec<String> = params["args"].as_array().into_iter().flatten().map(describe_value).collect();
            complain(page::format_message(&words));
        }
        "exceptionThrown" => {
            let details = &params["exceptionDetails"];
            let what = details.get("exception").map_or_else(|| text_of(&details["text"]).to_owned(), describe_value);
            let file = text_of(&details["url"]).split('?').next().and_then(|path| path.rsplit('/').next());
            let place = file.filter(|file| !file.is_empty()).zip(details["lineNumber"].as_u64());
            let place = place.map(|(file, line)| format!(" ({file}:{})", line + 1)).unwrap_or_default();
            complain(format!("Uncaught {what}{place}"));
        }
        _ => {}
    }
}

fn on_report(browser: &Browser, world: World, mut report: page::Report) {
    report.secret.take().into_iter().for_each(|secret| browser.sink.send(Signal::SecretSeen(secret)));
    if let Some(title) = report.title.take().filter(|_| !browser.tabs.borrow().parents.contains_key(&world.frame)) {
        update(browser, &world.session, |tab| tab.title = title);
        browser.announce();
    }
    if browser.tabs.borrow().is_recorded(&world.session) {
        let _ = browser.reports.send(Job::Report(world, Box::new(report)));
    }
}

fn forget_worlds(browser: &Browser, is_gone: impl Fn(&World) -> bool) {
    browser.tabs.send_modify(|tabs| {
        for world in tabs.worlds.extract_if(.., |world| is_gone(world)) {
            let _ = browser.reports.send(Job::Forget(Some(world.serial)));
        }
    });
}

/// A logged value, as the console shows it on one line.
fn describe_value(value: &Value) -> String {
    let properties = value["preview"]["properties"].as_array().filter(|_| value["className"] == "Object");
    match (value.get("value"), properties) {
        (Some(Value::String(text)), _) => text.clone(),
        (Some(plain), _) => plain.to_string(),
        (None, Some(properties)) => {
            let pairs =
                properties.iter().map(|pair| format!("{}: {}", text_of(&pair["name"]), text_of(&pair["value"])));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        (None, None) => {
            let description = text_of(value.get("description").unwrap_or(&value["type"]));
            description.split("\n    at ").next().unwrap_or_default().to_owned()
        }
    }
}
