//! Starts to follow a browser, and opens the first page in one of our own.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::mpsc::unbounded_channel;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::browser::{Browser, Emulation};
use super::tabs::{Loading, Tabs};
use super::{emulation, events, navigation, reports, screencast, shaping};
use crate::adapter::web::page::Offset;
use crate::adapter::web::wire::{Clock, Connection, Failure, Notices, ROOT};
use crate::adapter::{Options, Permission, Sink};
use crate::model::{Error, Moment, Result, Size, ms, without_password};

/// The browser is followed for as long as the returned tasks are held.
pub fn drive(
    (connection, notices): (Connection, Notices),
    sink: Sink,
    viewport: Size,
    emulation: Option<Emulation>,
    options: &Options,
) -> (Arc<Browser>, Vec<AbortOnDropHandle<()>>) {
    let (reports, jobs) = unbounded_channel();
    let tabs = watch::Sender::new(Tabs { viewport, ..Tabs::default() });
    let browser = Arc::new(Browser {
        connection,
        sink,
        tabs,
        last_frame: watch::Sender::new(None),
        last_fingerprint: Mutex::default(),
        reports,
        emulation,
        clock: Clock::default(),
        lens: Mutex::new(Offset::NONE),
        world_name: format!("afterimage {} {}", std::process::id(), Moment::now().millis_after(Moment::default())),
    });
    let tasks = [
        tokio::spawn(events::follow(browser.clone(), notices)),
        tokio::spawn(reports::relay(browser.clone(), jobs, options.text_history.unwrap_or(true))),
        tokio::spawn(screencast::record(browser.clone(), options.interval)),
    ];
    (browser, tasks.map(AbortOnDropHandle::new).into())
}

/// Attaches to the first tab and opens `url` in it.
pub async fn begin(browser: &Browser, url: &str, permissions: &[Permission], limit: Duration) -> Result<()> {
    let deadline = tokio::time::Instant::now() + limit;
    let attach = async {
        browser.connection.send(
            ROOT,
            "Browser.setDownloadBehavior",
            json!({ "behavior": "deny", "eventsEnabled": true }),
        );
        emulation::grant(browser, permissions).await?;
        shaping::intercept_all(browser).await?;
        browser.connection.call(ROOT, "Target.setAutoAttach", super::targets::auto_attach(browser)).await?;
        browser.wait_until(|tabs| tabs.current().is_some_and(|tab| tab.is_ready)).await;
        // Recording the empty tab first means that nothing of the page's load is missed.
        let _ = timeout(ms(1500), browser.last_frame.subscribe().wait_for(Option::is_some)).await;
        Ok::<(), Error>(())
    };
    let slow = |what: String| {
        Error::new(format!("{what} within {} ms.", limit.as_millis())).next("Try again with a larger `timeout_ms`.")
    };
    tokio::time::timeout_at(deadline, attach).await.map_err(|_| slow("The browser did not start".into()))??;
    let opened = tokio::time::timeout_at(deadline, navigation::navigate(browser, url)).await;
    opened.map_err(|_| slow(format!("{} did not answer", without_password(url))))??;

    let reaches = |stage: Loading| {
        browser.wait_until(move |tabs| {
            tabs.current().is_none_or(|tab| {
                tab.dialog.is_some() || (tab.loading >= stage && tab.url != "about:blank" || url == "about:blank")
            })
        })
    };
    // A slow image must not hold up the start, and a page that never finishes loading is still a page.
    let _ =
        tokio::time::timeout_at(deadline.min(tokio::time::Instant::now() + ms(15_000)), reaches(Loading::Parsed)).await;
    let _ = timeout(ms(2000), reaches(Loading::Done)).await;
    browser.connection.send(&browser.recorded(), "Page.resetNavigationHistory", json!({}));
    if browser.connection.is_closed() { Err(Failure::Closed.into()) } else { Ok(()) }
}
