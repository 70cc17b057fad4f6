//! Keeps frames coming from the recorded tab: by the screencast, or by screenshots while that is broken.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::browser::Browser;
use super::protocol::ScreencastFrame;
use super::tabs::{Loading, Tabs};
use crate::adapter::polling;
use crate::adapter::web::wire::text_of;
use crate::model::{Error, Moment, Picture, Result, Sampling, Size, Source, ms, size_in};

/// JPEG keeps up with the display where PNG drops two frames of three.
const QUALITY: u8 = 80;
/// A stream that owes a frame for this long is broken.
const OVERDUE: Duration = ms(2000);
/// The usual limit for the time from a change to the arrival of its frame.
const IN_FLIGHT: Duration = ms(250);
const FIRST_RETRY: Duration = ms(1000);
const LONGEST_RETRY: Duration = ms(30_000);

pub fn take_frame(browser: &Browser, session: &str, frame: &ScreencastFrame) {
    browser.connection.send(session, "Page.screencastFrameAck", json!({ "sessionId": frame.session_id }));
    let Ok(bytes) = BASE64_STANDARD.decode(&frame.data) else { return };
    let size = size_in(&bytes);
    if let Some(size) = size
        .filter(|_| browser.emulation.is_none() && browser.recorded() == session && !browser.tabs.borrow().is_enlarged)
    {
        let density =
            Some(frame.metadata.device_width).filter(|&width| width > 0.0).map(|width| f64::from(size.width) / width);
        browser.tabs.send_if_modified(|tabs| {
            tabs.density = density;
            std::mem::replace(&mut tabs.viewport, size) != size
        });
    }
    // A new or resized window gives a few frames of its old size.
    let at = frame.metadata.timestamp.map_or_else(Moment::now, |seconds| browser.clock.moment(seconds * 1000.0));
    let is_wanted = |tabs: &Tabs| {
        tabs.recorded == session && !tabs.is_enlarged && Some(at) >= tabs.resumed && size == Some(tabs.viewport)
    };
    if is_wanted(&browser.tabs.borrow()) {
        let picture = Picture::encoded(bytes);
        *browser.last_fingerprint.lock() = picture.fingerprint();
        browser.sink.frame(at, picture);
        browser.last_frame.send_modify(|last| *last = Some(at).max(*last));
    }
}

/// A frame arrives some time after the change that it shows. Waits for those of a document that last changed at
/// `changed`; not for long, since a change may well show nothing.
pub async fn await_frames_in_flight(browser: &Browser, changed: Option<Moment>) {
    let text_changed = browser.tabs.borrow().text_changed;
    let mut frames = browser.last_frame.subscribe();
    for (changed, patience) in [(text_changed, OVERDUE / 2), (changed, IN_FLIGHT)] {
        let Some(changed) = changed.filter(|&changed| Moment::now() - changed < patience) else { continue };
        let _ =
            timeout(changed + patience - Moment::now(), frames.wait_for(|last| *last >= Some(changed - ms(2)))).await;
        // Where something else moves, the first frame after a change may not have it yet.
        let certain = changed + ms(50);
        let _ = timeout(certain + ms(70) - Moment::now(), frames.wait_for(|last| *last >= Some(certain))).await;
    }
}

/// What is to be recorded, if anything can be.
fn subject(browser: &Browser, tabs: &Tabs) -> Option<(String, Option<Size>, Option<Moment>)> {
    let size = browser.emulation.map(|_| tabs.viewport);
    tabs.current().filter(|tab| tab.is_ready && !tab.crashed).map(|tab| (tab.session.clone(), size, tabs.resumed))
}

pub async fn record(browser: Arc<Browser>, interval: Duration) {
    while !browser.tabs.borrow().is_closed {
        let recorded = subject(&browser, &browser.tabs.borrow());
        let changes = browser.wait_until(|tabs| subject(&browser, tabs) != recorded);
        let Some((session, ..)) = &recorded else {
            changes.await;
            continue;
        };
        tokio::select! {
            biased;
            () = changes => browser.connection.send(session, "Page.stopScreencast", json!({})),
            () = keep_recording(&browser, session, interval) => {}
        }
    }
}

async fn keep_recording(browser: &Browser, session: &str, interval: Duration) {
    let mut retry = FIRST_RETRY;
    let mut trusted_until = Moment::now();
    let (mut is_polling, mut is_overdue) = (false, false);
    loop {
        let shown = *browser.last_fingerprint.lock();
        let reason = match start(browser, session).await {
            Ok(()) => {
                // If the screen is the same, the text that was waited for just made no difference to it.
                if is_overdue && *browser.last_fingerprint.lock() != shown {
                    browser.sink.gap(trusted_until, "the screencast stalled");
                }
                is_overdue = true;
                browser.sink.sampling(Sampling::Stream);
                browser.sink.source(Source::Live);
                (retry, is_polling) = (FIRST_RETRY, false);
                trusted_until = until_a_frame_is_overdue(browser).await;
                continue;
            }
            Err(reason) => reason,
        };
        if !std::mem::replace(&mut is_polling, true) || Moment::now() - trusted_until > interval * 3 {
            browser.sink.gap(trusted_until, reason.clone());
        }
        is_overdue = false;
        browser.sink.source(Source::Fallback(reason));
        let screenshots = polling::run(&browser.sink, interval, || screenshot(browser, session));
        if let Ok(error) = timeout(retry, screenshots).await {
            browser.sink.source(Source::Fallback(format!(
                "the page is not being painted, as in a hidden tab or window: {}",
                error.cause()
            )));
            sleep(FIRST_RETRY).await;
        } else {
            trusted_until = Moment::now();
        }
        retry = (retry * 2).min(LONGEST_RETRY);
    }
}

/// A stream that starts sends the present screen at once.
async fn start(browser: &Browser, session: &str) -> Result<(), String> {
    let mut frames = browser.last_frame.subscribe();
    browser.connection.send(session, "Page.stopScreencast", json!({}));
    browser.raise(session);
    let options = json!({ "format": "jpeg", "quality": QUALITY, "maxFramesInFlight": 30, "sendLastFrame": true });
    let started = browser.connection.call(session, "Page.startScreencast", options).await;
    started.map_err(|failure| format!("the screencast did not start: {}", Error::from(failure).cause()))?;
    while timeout(OVERDUE, frames.changed()).await.is_err() {
        let is_held_up =
            |tabs: &Tabs| tabs.current().is_some_and(|tab| tab.dialog.is_some() || tab.loading < Loading::Parsed);
        if !is_held_up(&browser.tabs.borrow()) {
            return Err("the screencast sends no frames".into());
        }
    }
    Ok(())
}

/// A still page and a dead stream are both silent, so new text without a frame is the only sign. Returns its time.
async fn until_a_frame_is_overdue(browser: &Browser) -> Moment {
    loop {
        let known = browser.tabs.borrow().text_changed;
        browser.wait_until(|tabs| tabs.text_changed != known).await;
        let changed = browser.tabs.borrow().text_changed.unwrap_or_default();
        let mut frames = browser.last_frame.subscribe();
        if timeout(OVERDUE / 2, frames.wait_for(|last| *last >= Some(changed - ms(50)))).await.is_err() {
            return changed;
        }
        sleep(ms(100)).await;
    }
}

async fn screenshot(browser: &Browser, session: &str) -> Result<Picture> {
    let options = json!({ "format": "jpeg", "quality": QUALITY, "optimizeForSpeed": true });
    let answer = timeout(OVERDUE, browser.connection.call(session, "Page.captureScreenshot", options)).await;
    let answer = answer.map_err(|_| Error::new("A screenshot took too long."))??;
    let bytes = BASE64_STANDARD.decode(text_of(&answer["data"]));
    bytes.map(Picture::encoded).map_err(|_| Error::new("A screenshot was damaged."))
}
