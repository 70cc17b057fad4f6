//! The network that pages get: offline, slow or mocked. Each tab, frame and worker is told by itself, except that a
//! browser of our own is mocked as a whole. A shared worker starts without waiting for us, and cannot be mocked afterwards.

use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::browser::Browser;
use super::protocol::Request;
use super::tabs::Tabs;
use crate::adapter::web::mocks::{self, Fate};
use crate::adapter::web::wire::{Failure, ROOT};
use crate::model::{NetworkRules, Result, Throttle, ms};

/// Whether mocks answer the requests that are held up for this session.
fn is_mocked(browser: &Browser, session: &str) -> bool {
    browser.emulation.is_some() == (session == ROOT)
}

/// For a browser of our own, before it loads anything: only what began under an interception can be given another.
pub async fn intercept_all(browser: &Browser) -> Result<()> {
    let pattern = if browser.tabs.borrow().rules.has_mocks() { "*" } else { "about:nothing" };
    browser.connection.call(ROOT, "Fetch.enable", json!({ "patterns": [{ "urlPattern": pattern }] })).await?;
    Ok(())
}

fn commands(tabs: &Tabs, is_mocked: bool) -> [(&'static str, Value); 3] {
    let Throttle { speed, cpu } = tabs.rules.throttle();
    let (latency, down, up) = speed
        .map_or((0, -1, -1), |speed| (speed.latency.as_millis() as u64, i64::from(speed.down), i64::from(speed.up)));
    let conditions =
        json!({ "offline": tabs.is_offline, "latency": latency, "downloadThroughput": down, "uploadThroughput": up });
    let interception = match &tabs.login {
        login if is_mocked && tabs.rules.has_mocks() => {
            ("Fetch.enable", json!({ "handleAuthRequests": login.is_some(), "patterns": [{ "urlPattern": "*" }] }))
        }
        Some(login) => ("Fetch.enable", login.interception()),
        None => ("Fetch.disable", json!({})),
    };
    [
        interception,
        ("Emulation.setCPUThrottlingRate", json!({ "rate": cpu.unwrap_or(1) })),
        ("Network.emulateNetworkConditions", conditions),
    ]
}

/// Sends at once. A worker refuses the commands that it has no use for.
pub fn shape(browser: &Browser, session: &str) -> impl Future<Output = Vec<Result<Value, Failure>>> + use<> {
    let tabs = browser.tabs.borrow();
    if tabs.shared_workers.iter().any(|worker| worker == session) {
        browser.connection.send(
            session,
            "Network.enable",
            json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0 }),
        );
    }
    let commands = commands(&tabs, is_mocked(browser, session));
    join_all(commands.map(|(method, params)| browser.connection.call(session, method, params)))
}

/// For a session that has just come.
pub fn begin(browser: &Browser, session: &str) {
    let is_shaped =
        |tabs: &Tabs| tabs.is_offline || tabs.rules.has_mocks() || tabs.rules.throttle() != Throttle::default();
    if is_shaped(&browser.tabs.borrow()) {
        drop(shape(browser, session));
    }
}

/// For all tabs that are attached to, with their frames and workers.
async fn change(browser: &Browser, change: impl FnOnce(&mut Tabs)) -> Result<()> {
    let (mut others, recorded) = (Vec::new(), browser.recorded());
    browser.tabs.send_modify(|tabs| {
        change(tabs);
        let own = tabs.list.iter().filter(|tab| tab.is_attached()).map(|tab| &tab.session);
        others.extend(
            own.chain(tabs.owners.keys()).chain(&tabs.shared_workers).filter(|&session| *session != recorded).cloned(),
        );
    });
    let own = shape(browser, &recorded);
    // A worker that has been stopped answers only when it runs again.
    let _ = timeout(ms(500), join_all(others.iter().map(|session| shape(browser, session)))).await;
    browser.unless_blocked(own).await?.into_iter().flatten().try_for_each(|answer| Ok(answer.map(drop)?))
}

pub async fn set_offline(browser: &Browser, is_offline: bool) -> Result<()> {
    change(browser, |tabs| tabs.is_offline = is_offline).await
}

pub async fn set_rules(browser: &Browser, rules: &NetworkRules) -> Result<()> {
    change(browser, |tabs| tabs.rules = rules.clone()).await?;
    if is_mocked(browser, ROOT) { intercept_all(browser).await } else { Ok(()) }
}

pub fn on_paused(browser: &Arc<Browser>, session: &str, id: String, request: &Request) {
    let header = |wanted: &str| {
        request.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.clone())
    };
    let (delay, fate) = match is_mocked(browser, session) {
        true => mocks::fate(&browser.tabs.borrow().rules, &request.method, &request.url, header),
        false => (ms(0), Fate::Continue),
    };
    let (method, params) = match fate {
        Fate::Continue => ("Fetch.continueRequest", json!({ "requestId": id })),
        Fate::Fail => ("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Failed" })),
        Fate::Answer { status, headers, base64 } => {
            let headers: Value = headers.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
            // The browser refuses a status whose phrase it does not know.
            (
                "Fetch.fulfillRequest",
                json!({ "requestId": id, "responseCode": status, "responsePhrase": "Mocked", "responseHeaders": headers, "body": base64 }),
            )
        }
    };
    if delay.is_zero() {
        return browser.connection.send(session, method, params);
    }
    let (browser, session) = (Arc::downgrade(browser), session.to_owned());
    tokio::spawn(async move {
        sleep(delay).await;
        browser.upgrade().inspect(|browser| browser.connection.send(&session, method, params));
    });
}
