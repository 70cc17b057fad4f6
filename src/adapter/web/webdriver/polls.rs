//! The first page's load, and each look at the browser after it.

use std::time::Duration;

use serde_json::json;
use url::Url;

use super::browser::{Browser, check_login, go_to};
use super::driver::{Failure, Turn};
use super::survey;
use crate::adapter::Observation;
use crate::adapter::polling::Shot;
use crate::adapter::web::page;
use crate::model::{Error, Moment, Result, ms, without_password};

/// How long a check waits to learn whether the page still answers.
const PULSE: Duration = ms(3000);

/// A poll keeps its turn while the page hangs, so that no action is queued that would be carried out much later.
const HANG: Duration = ms(120_000);

/// Opens the page, unless an app brings its own, and waits a while for it to load.
pub async fn begin(browser: &Browser, url: Option<&Url>) -> Result<()> {
    let mut turn = browser.driver.turn(HANG).await?;
    if let Some(url) = url {
        go_to(&mut turn, url).await?;
    }
    let (began, mut parsed) = (Moment::now(), None);
    loop {
        let arrived = match survey::survey(browser, &mut turn).await {
            Ok(main) => {
                Some(main).filter(|main| main.url != "about:blank" || url.is_some_and(|url| url.scheme() == "about"))
            }
            Err(Failure::Dialog(_)) => return check_login(url).await,
            Err(Failure::Script(_) | Failure::Refused(_)) => None,
            Err(failure) => return Err(failure.into()),
        };
        if arrived.as_ref().is_some_and(|main| main.is_error_page) {
            return Err(Error::new(format!(
                "The browser could not open {}.",
                without_password(url.map_or("the app's page", Url::as_str))
            ))
            .next("Check the address, and that its server runs. A remote browser's localhost is not this machine."));
        }
        parsed = parsed.or(arrived.as_ref().filter(|main| main.is_parsed).map(|_| Moment::now()));
        // A slow image must not hold up the start, and a page that never finishes loading is still a page.
        let is_overdue = parsed.is_some_and(|at| Moment::now() - at > ms(2000)) || Moment::now() - began > ms(15_000);
        if arrived.is_some_and(|main| main.is_loaded || is_overdue) {
            return Ok(());
        }
        tokio::time::sleep(ms(20)).await;
    }
}

pub async fn poll(browser: &Browser) -> Result<Shot> {
    let mut turn = browser.driver.turn(HANG).await?;
    Ok(look(browser, &mut turn).await?)
}

/// The tabs, a screenshot, and what the page has reported.
async fn look(browser: &Browser, turn: &mut Turn<'_>) -> Result<Shot, Failure> {
    browser.follow_tabs(turn).await?;
    let at = Some(Moment::now());
    let shot = browser.screenshot(turn).await;
    if shot.is_err() || survey::survey(browser, turn).await.is_err() {
        browser.sink.send(Observation::TextMissed(Moment::now()));
    }
    browser.announce();
    let picture = match shot {
        Err(Failure::Dialog(dialog)) => {
            browser.last.lock().clone().map(|(picture, _)| picture).ok_or(Failure::Dialog(dialog))?
        }
        shot => shot?,
    };
    Ok(Shot { at, picture })
}

/// With `is_before_mark`, it waits for what the page is about to draw, and takes a frame of that.
pub async fn catch_up(browser: &Browser, is_before_mark: bool) -> Result<()> {
    let work = async {
        let mut turn = browser.driver.turn(PULSE).await?;
        browser.follow_tabs(&mut turn).await?;
        survey::survey(browser, &mut turn).await?;
        if is_before_mark {
            turn.run(&[], "return window.__afterimage?.finishDrawing()", json!([])).await?;
            let shot = look(browser, &mut turn).await?;
            browser.sink.frame(shot.at.unwrap_or_else(Moment::now), shot.picture);
        }
        Ok(())
    };
    let outcome = work.await;
    browser.announce();
    // Each of the others is known and reported in its own way; none is a hang.
    if matches!(outcome, Err(Failure::Silent)) { Err(page::busy()) } else { Ok(()) }
}
