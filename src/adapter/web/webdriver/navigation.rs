//! Going to another page. The driver returns before that has begun, so the new page is waited for here.

use std::time::Duration;

use serde_json::json;
use url::Url;

use super::browser::{Browser, PATIENCE, check_login, go_to};
use super::driver::Failure;
use super::frames::RecordedTab;
use super::survey;
use super::survey::Mail;
use crate::adapter::web::page::{self, Host, Serial};
use crate::model::{Error, Moment, Result, ms, without_password};

/// A slower server is no error: the next check shows what came.
const ARRIVAL_LIMIT: Duration = ms(5000);

pub async fn open(browser: &Browser, url: &Url) -> Result<()> {
    let left = whereabouts(browser);
    let without_fragment = |url: &str| url.split('#').next().unwrap_or_default().to_owned();
    // Going to the same fragment would load nothing.
    if url.fragment().is_some() && left.1 == url.as_str() {
        return reload(browser).await;
    }
    {
        let mut turn = browser.driver.turn(PATIENCE).await?;
        turn.enter(&[]).await?;
        go_to(&mut turn, url).await?;
    }
    let is_same_document = url.fragment().is_some() && without_fragment(&left.1) == without_fragment(url.as_str());
    match await_arrival(browser, left, is_same_document).await {
        Some(page) if page.is_error_page => Err(unreachable(url.as_str())),
        None if RecordedTab(browser).has_dialog() => check_login(Some(url)).await,
        _ => Ok(()),
    }
}

fn unreachable(url: &str) -> Error {
    Error::new(format!("The browser could not open {}.", without_password(url)))
        .next("Check the address, and that its server runs.")
        .after_input()
}

pub async fn reload(browser: &Browser) -> Result<()> {
    let left = whereabouts(browser);
    browser.command("execute/sync", json!({ "script": "location.reload()", "args": [] })).await?;
    match await_arrival(browser, left.clone(), false).await {
        Some(page) if page.is_error_page => Err(unreachable(&left.1)),
        _ => Ok(()),
    }
}

pub async fn back(browser: &Browser) -> Result<()> {
    let script = "return window.navigation ? navigation.canGoBack || history.length > navigation.entries().length + 1 : history.length > 1";
    if browser.driver.turn(PATIENCE).await?.run(&[], script, json!([])).await? == false {
        return Err(page::no_way_back());
    }
    let left = whereabouts(browser);
    browser.command("back", json!({})).await?;
    await_arrival(browser, left, true).await;
    Ok(())
}

/// The main document, and its address.
fn whereabouts(browser: &Browser) -> (Option<Serial>, String) {
    let url = browser.tabs.lock().list.last().map(|tab| tab.url.clone());
    (RecordedTab(browser).documents().first().copied(), url.unwrap_or_default())
}

/// `None` if no page has come in time, or a dialog has. Polls take their turns meanwhile.
async fn await_arrival(browser: &Browser, left: (Option<Serial>, String), may_keep_document: bool) -> Option<Mail> {
    let deadline = Moment::now() + ARRIVAL_LIMIT;
    while Moment::now() < deadline {
        let surveyed = survey::survey(browser, &mut browser.driver.turn(PATIENCE).await.ok()?).await;
        browser.announce();
        let (document, url) = whereabouts(browser);
        match surveyed {
            Ok(page) if page.is_parsed && (document != left.0 || may_keep_document && url != left.1) => {
                return Some(page);
            }
            Ok(_) | Err(Failure::Script(_) | Failure::Refused(_)) => tokio::time::sleep(ms(20)).await,
            Err(_) => break,
        }
    }
    None
}
