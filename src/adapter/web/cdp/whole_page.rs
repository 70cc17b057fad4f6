//! A picture of a page beyond its viewport.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::browser::Browser;
use super::catch_up;
use crate::adapter::WholePage;
use crate::adapter::web::page::MAX_PAGE_WIDTH;
use crate::adapter::web::wire::text_of;
use crate::model::{Error, Moment, Picture, Result, Size};

/// While this is held, no frame is recorded, and the page hears of no change of size.
struct Enlarged<'a>(&'a Browser, Moment);

impl Drop for Enlarged<'_> {
    fn drop(&mut self) {
        self.0.tell_worlds("endEnlarging");
        self.0.tabs.send_modify(|tabs| (tabs.is_enlarged, tabs.resumed) = (false, Some(Moment::now())));
        self.0.sink.gap(self.1, "the whole page was being pictured");
    }
}

pub async fn capture(browser: &Browser, max_height: u32) -> Result<WholePage> {
    browser.check_usable()?;
    let session = browser.recorded();
    let call = async |method: &str, params| {
        let answer = browser.unless_blocked(browser.connection.call(&session, method, params)).await?;
        Ok::<_, Error>(answer.ok_or_else(|| Error::new("The page has opened a dialog."))??)
    };
    let metrics = call("Page.getLayoutMetrics", json!({})).await?;
    let length = |of: &str, side: &str| metrics[of][side].as_f64().unwrap_or_default().ceil() as u32;
    let size = Size::new(length("cssContentSize", "width"), length("cssContentSize", "height"));
    let view = Size::new(length("cssLayoutViewport", "clientWidth"), length("cssLayoutViewport", "clientHeight"));
    let scale = 1.0 / browser.tabs.borrow().density.unwrap_or(1.0);
    let clip = json!({ "x": 0, "y": 0, "width": size.width.min(MAX_PAGE_WIDTH), "height": size.height.min(max_height), "scale": scale });
    let is_larger = !view.bounds().encloses(size.bounds());
    browser.tabs.send_modify(|tabs| tabs.is_enlarged = true);
    let _enlarged = Enlarged(browser, Moment::now());
    browser.tell_worlds("beginEnlarging");
    let answer = call(
        "Page.captureScreenshot",
        json!({ "format": "jpeg", "quality": 85, "clip": clip, "captureBeyondViewport": is_larger }),
    )
    .await?;
    browser.tell_worlds("endEnlarging");
    catch_up::synchronize(browser, "finishDrawing").await?;
    // The page has painted by now, but only a screenshot waits until that is on screen.
    call("Page.captureScreenshot", json!({ "format": "jpeg", "quality": 1, "optimizeForSpeed": true })).await?;
    let bytes = BASE64_STANDARD.decode(text_of(&answer["data"])).map_err(|_| Error::new("The picture was damaged."))?;
    Ok(WholePage { picture: Picture::encoded(bytes), size, view_width: view.width })
}
