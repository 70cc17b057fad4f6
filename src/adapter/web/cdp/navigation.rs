//! Going to another page.

use serde_json::json;

use super::browser::Browser;
use super::login::Login;
use super::shaping;
use super::tabs::{Loading, Tabs};
use crate::adapter::web::page;
use crate::adapter::web::wire::text_of;
use crate::model::{Error, Result, ms, without_password};

/// Returns when the server has answered.
pub async fn navigate(browser: &Browser, url: &str) -> Result<()> {
    let (login, bare) = Login::split_off(url);
    if let Some(login) = login {
        browser.tabs.send_modify(|tabs| tabs.login = Some(login));
        drop(shaping::shape(browser, &browser.recorded()));
    }
    let answer = browser.connection.call(&browser.recorded(), "Page.navigate", json!({ "url": bare })).await?;
    let problem = text_of(&answer["errorText"]);
    let next = match problem {
        // The browser shows its own page for an error without a body, and that is worth seeing.
        "" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" => return Ok(()),
        "net::ERR_INVALID_AUTH_CREDENTIALS" => return Err(page::needs_login(url)),
        "net::ERR_CONNECTION_REFUSED" => "Start the app's server, check the port, and try again.",
        "net::ERR_ABORTED" => "Pass the address of a page, not of a download.",
        "net::ERR_UNSAFE_PORT" => "Browsers refuse this port. Serve the app on another.",
        _ if problem.contains("CERT") || problem.contains("SSL") => {
            "Use http://, or a certificate that this machine trusts."
        }
        _ => "Check the address, and try again.",
    };
    Err(Error::new(format!("{} could not be opened: {problem}.", without_password(url))).next(next).after_input())
}

pub async fn open(browser: &Browser, address: &str) -> Result<()> {
    let url = page::destination(browser.tabs.borrow().current().map_or("", |tab| &tab.url), address)?;
    // The browser loses a navigation that comes just as the one before it arrives. A slow one is only replaced.
    await_arrival(browser).await;
    if url.fragment().is_some()
        && browser.tabs.borrow().current().is_some_and(|tab| tab.url == url.as_str() && !tab.crashed)
    {
        // Going to the same fragment would load nothing.
        return reload(browser).await;
    }
    if let Ok(Some(answer)) = browser.unless_blocked(navigate(browser, url.as_str())).await {
        answer?;
    } else {
        // A slow server is no error: the request stays pending, and the next check says so.
        return Ok(());
    }
    await_arrival(browser).await;
    Ok(())
}

/// Waits a moment for a document that is on its way, so that the next call does not meet the one before it.
async fn await_arrival(browser: &Browser) {
    let has_arrived =
        |tabs: &Tabs| tabs.current().is_none_or(|tab| tab.loading != Loading::Navigating || tab.dialog.is_some());
    let arrival = async {
        browser.await_notices().await;
        browser.wait_until(has_arrived).await;
    };
    let _ = tokio::time::timeout(ms(1000), arrival).await;
}

pub async fn reload(browser: &Browser) -> Result<()> {
    await_arrival(browser).await;
    browser.input(&browser.recorded(), "Page.reload", json!({})).await?;
    await_arrival(browser).await;
    Ok(())
}

pub async fn back(browser: &Browser) -> Result<()> {
    let session = browser.recorded();
    let history = browser.connection.call(&session, "Page.getNavigationHistory", json!({})).await?;
    let index = history["currentIndex"].as_u64().and_then(|index| index.checked_sub(1));
    let entry = index.map(|index| &history["entries"][index as usize]).filter(|entry| entry["url"] != "about:blank");
    let entry = entry.ok_or_else(page::no_way_back)?;
    browser.input(&session, "Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] })).await?;
    await_arrival(browser).await;
    Ok(())
}
