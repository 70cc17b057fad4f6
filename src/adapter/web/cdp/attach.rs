//! A browser that someone else runs. One tab is attached to, and nothing in it is changed.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

use super::browser::Browser;
use super::protocol::FrameTree;
use super::tabs::{Tab, Tabs};
use crate::adapter::web::page::Label;
use crate::adapter::web::wire::{self, Connection, Endpoint, Failure, Notices, ROOT, text_of};
use crate::model::text::quote;
use crate::model::{Error, Moment, Result, Target, ms, without_password};

/// A tab that takes longer than this to be attached to is taken to hang.
pub const ANSWER_LIMIT: Duration = ms(5000);
const HOW: &str = "Start it with --remote-debugging-port=9222 (Chrome also needs a --user-data-dir of its own), or pass that command as `launch`.";

pub fn endpoint(target: &Target) -> Option<Result<Endpoint>> {
    let parsed = Endpoint::parse(target.after("cdp")?, &["http", "https", "ws", "wss"]);
    Some(parsed.ok_or_else(|| {
        Error::new("That is not a browser's address.").next("Write cdp:9222, cdp:host:9222 or cdp:wss://…")
    }))
}

/// A browser's WebSocket.
enum Socket {
    Open(Endpoint),
    /// That of chrome://inspect/#remote-debugging. Chrome asks its user about each connection.
    Guarded(Endpoint),
}

async fn socket_of(endpoint: &Endpoint) -> Result<Socket> {
    if endpoint.url.scheme().starts_with("ws") {
        return Ok(Socket::Open(endpoint.clone()));
    }
    let mut socket = endpoint.clone();
    socket.url.set_path(&format!("{}/json/version", endpoint.url.path().trim_end_matches('/')));
    let answer = endpoint.get(socket.url.clone())?.timeout(ms(5000)).send().await.map_err(|error| {
        Error::new(format!("No browser answers at {endpoint}: {}.", wire::root_cause(&error.without_url()))).next(HOW)
    })?;
    // In that mode the port serves no page, and its socket needs no id.
    if answer.status() == reqwest::StatusCode::NOT_FOUND && answer.content_length() == Some(0) {
        socket.url.set_path("/devtools/browser");
        return Ok(Socket::Guarded(socket));
    }
    let (status, version) = (answer.status(), answer.json::<Value>().await.unwrap_or_default());
    let named = url::Url::parse(text_of(&version["webSocketDebuggerUrl"])).map_err(|_| {
        Error::new(format!("What answers at {endpoint} ({status}) is not a browser's debugging port."))
            .next("Check the port and any credentials. Another program may have taken the port first.")
    })?;
    // Behind a tunnel or a proxy, a browser does not know its own address.
    socket.url.set_path(named.path());
    socket.url.set_query(named.query().or(endpoint.url.query()));
    Ok(Socket::Open(socket))
}

/// It makes Chrome ask its user nothing.
pub async fn is_up(endpoint: &Endpoint) -> bool {
    match socket_of(endpoint).await {
        Ok(Socket::Open(socket)) => Connection::over_websocket(&socket).await.is_ok(),
        other => other.is_ok(),
    }
}

pub async fn connect(endpoint: &Endpoint) -> Result<(Connection, Notices)> {
    match socket_of(endpoint).await? {
        Socket::Open(socket) => Connection::over_websocket(&socket).await.map_err(|error| error.or_next(HOW)),
        Socket::Guarded(socket) => Connection::over_websocket(&socket).await.map_err(|error| {
            Error::new(format!(
                "The port looks like that of chrome://inspect, but let no debugger in: {}.",
                error.clause()
            ))
            .next("Ask the user to press Allow when Chrome asks about remote debugging, then call again.")
        }),
    }
}

/// `None` while no tab fits.
fn choose<'a>(tabs: &'a Tabs, window: Option<&str>) -> Result<Option<&'a Tab>> {
    if let Some(window) = window {
        return tabs.search(window);
    }
    match tabs.list.iter().filter(|tab| !tab.is_blank()).collect::<Vec<_>>()[..] {
        [] => Ok(tabs.list.last()),
        [only] => Ok(Some(only)),
        _ => Err(Error::new(format!("The browser has several tabs: {}.", tabs.describe()))
            .next("Pass a part of one's title or URL as `window`.")),
    }
}

pub fn silent_tab() -> Error {
    Error::new("The tab does not answer: it shows a dialog, or a script keeps it busy.").next(
        "Have its dialog closed, or the tab reloaded, in the browser. Or pass its URL to start_buffer as `target`.",
    )
}

/// Only a tab in front is loaded again, and bringing one there takes a buffer on another.
fn discarded_tab(tabs: &Tabs, tab: &Tab) -> Error {
    let others = tabs.list.iter().filter(|other| other.target != tab.target).map(Tab::label).collect::<Vec<_>>();
    let error = Error::new("The tab has no page: the browser has discarded it to save memory, or it has crashed.");
    if others.is_empty() {
        return error.next("Have it reloaded in the browser, or pass its URL to start_buffer as `target`.");
    }
    error.next(format!(
        "Start with another tab as `window`, then call act `focus` with the text {}, which loads it again. The others: {}.",
        quote(&without_password(&tab.url)),
        Label::all(&others)
    ))
}

/// Waits for the tab, since a script may be about to open it.
pub async fn join(browser: &Browser, window: Option<&str>, limit: Duration) -> Result<()> {
    let find = async {
        browser.connection.call(ROOT, "Target.setDiscoverTargets", json!({ "discover": true })).await?;
        browser.await_notices().await;
        browser.wait_until(|tabs| !matches!(choose(tabs, window), Ok(None))).await;
        Ok(choose(&browser.tabs.borrow(), window)?.ok_or(Failure::Closed)?.target.clone())
    };
    let target = timeout(limit, find).await.unwrap_or_else(|_| {
        let tabs = browser.tabs.borrow();
        Err(match window.filter(|_| !tabs.list.is_empty()) {
            Some(window) => Error::new(format!("No tab matches {}. Open: {}.", quote(window), tabs.describe()))
                .next("Pass one of them as `window`."),
            None => Error::new("The browser has no tab.").next("Open one, and try again."),
        })
    })?;
    // An app that is starting may be slow to answer, which a larger `timeout_ms` allows for.
    let attached = timeout((limit / 6).max(ANSWER_LIMIT), attach_to(browser, &target)).await;
    let tabs = browser.tabs.borrow();
    match tabs.current().filter(|tab| tab.crashed) {
        Some(tab) => Err(discarded_tab(&tabs, tab)),
        None => attached
            .unwrap_or_else(|_| Err(silent_tab().with_detail("If its app is only slow, pass a larger `timeout_ms`."))),
    }
}

/// Returns once the tab is recorded, or is known to have no page.
pub async fn attach_to(browser: &Browser, target: &str) -> Result<()> {
    browser.connection.call(ROOT, "Target.attachToTarget", json!({ "targetId": target, "flatten": true })).await?;
    let has_answered = |tab: &Tab| tab.is_ready || tab.crashed;
    browser.wait_until(|tabs| tabs.list.iter().find(|tab| tab.target == target).is_none_or(has_answered)).await;
    Ok(())
}

/// Learns what a document that is already there would have announced, and the time by its machine's clock.
pub async fn take_stock(browser: &Browser, session: &str) {
    let tree = browser.connection.call(session, "Page.getFrameTree", json!({})).await.unwrap_or_default();
    let mut branches: Vec<FrameTree> = serde_json::from_value(tree["frameTree"].clone()).into_iter().collect();
    while let Some(FrameTree { frame, child_frames }) = branches.pop() {
        browser.tabs.send_modify(|tabs| tabs.parents.extend(frame.parent_id.map(|parent| (frame.id, parent))));
        branches.extend(child_frames);
    }
    // The page may have faked its `Date`. Once our script runs, that is asked instead.
    let (asked, is_first) = (Moment::now(), browser.tabs.borrow().worlds_made == 0);
    let answer = browser
        .connection
        .call(session, "Runtime.evaluate", json!({ "expression": "new File([], '').lastModified" }))
        .await;
    if let Some(theirs) = answer.ok().and_then(|answer| answer["result"]["value"].as_f64()).filter(|_| is_first) {
        browser.clock.compare(asked, theirs, Moment::now());
    }
}

/// Our script would otherwise run until the page is loaded again.
pub async fn leave(browser: &Browser) {
    let worlds = browser.tabs.borrow().worlds.clone();
    let retire = worlds.iter().map(|world| browser.invoke(world, "retire", Vec::new()));
    let _ = timeout(ms(500), futures_util::future::join_all(retire)).await;
}
