//! The driven browser as the page script's host.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::browser::{Browser, PATIENCE};
use super::documents::Route;
use super::driver::Failure;
use super::input;
use crate::adapter::Sink;
use crate::adapter::web::page::{self, FramePlace, Host, Measured, Offset, Serial};
use crate::model::{Chord, Key, Point, Result};

/// No screenshot is taken during a command, so keys go a few at a time.
const KEYS_A_COMMAND: usize = 12;

fn route(browser: &Browser, document: Serial) -> Option<(Route, String)> {
    browser
        .documents
        .lock()
        .list
        .iter()
        .find(|known| known.serial == document)
        .map(|known| (known.route.clone(), known.token.clone()))
}

/// Firefox gives keys to no other frame than the one that commands go to.
async fn focused_frame(browser: &Browser) -> Result<Vec<u32>> {
    for document in RecordedTab(browser).documents().into_iter().skip(1) {
        if !RecordedTab(browser).call(document, "focusField", json!([null, "keep"])).await?.is_null() {
            return Ok(route(browser, document).unwrap_or_default().0.owners);
        }
    }
    Ok(Vec::new())
}

/// The frame that commands must go to for the pointer to reach `at`, and where that lies in the picture. Only
/// Firefox needs one, since its events do not cross into another site's iframe.
pub async fn frame_at(browser: &Browser, at: Point) -> Result<(Vec<u32>, Offset)> {
    let is_needed = browser.driver.capabilities["browserName"] == "firefox";
    for document in RecordedTab(browser).documents().into_iter().skip(if is_needed { 1 } else { usize::MAX }).rev() {
        let Some(place) = RecordedTab(browser).place(document, None).await?.filter(|place| place.visible.contains(at))
        else {
            continue;
        };
        let own = place.offset.invert(at);
        if RecordedTab(browser)
            .place(document, Some([own.x.into(), own.y.into()]))
            .await?
            .is_some_and(|place| place.blocked.is_none())
        {
            return Ok((route(browser, document).unwrap_or_default().0.owners, place.offset));
        }
    }
    Ok((Vec::new(), browser.lens()))
}

/// Null if the document has gone.
async fn call_at(browser: &Browser, owners: &[u32], token: Option<&str>, method: &str, values: Value) -> Result<Value> {
    let mut turn = browser.driver.turn(PATIENCE).await?;
    // WebKit lets no iframe of another site take the focus by itself.
    if method == "focusField" && !values[0].is_null() {
        turn.enter(owners).await?;
    }
    let outcome = turn.ask(owners, token, method, values).await;
    browser.announce();
    match outcome {
        Err(Failure::Script(_) | Failure::TabClosed) => Ok(Value::Null),
        outcome => Ok(outcome?),
    }
}

pub struct RecordedTab<'a>(pub &'a Browser);

#[async_trait]
impl Host for RecordedTab<'_> {
    fn sink(&self) -> &Sink {
        &self.0.sink
    }

    fn documents(&self) -> Vec<Serial> {
        self.0.documents.lock().list.iter().map(|known| known.serial).collect()
    }

    fn check_usable(&self) -> Result<()> {
        self.0.driver.dialog.lock().as_ref().map_or(Ok(()), |dialog| Err(page::blocked_by(dialog)))
    }

    fn has_dialog(&self) -> bool {
        self.0.driver.dialog.lock().is_some()
    }

    async fn call(&self, document: Serial, method: &str, arguments: Value) -> Result<Value> {
        let Some((route, token)) = route(self.0, document) else { return Ok(Value::Null) };
        call_at(self.0, &route.owners, Some(&token), method, arguments).await
    }

    async fn place(&self, document: Serial, mut point: Option<[f64; 2]>) -> Result<Option<FramePlace>> {
        let Some((Route { owners, .. }, _)) = route(self.0, document) else { return Ok(None) };
        let mut steps: Vec<Measured> = Vec::new();
        for depth in (0..owners.len()).rev() {
            let measured =
                call_at(self.0, &owners[..depth], None, "measureOwner", json!([owners[depth], point])).await?;
            let Ok(measured) = serde_json::from_value::<Measured>(measured) else { return Ok(None) };
            point = point.map(|point| measured.offset.apply(point));
            steps.push(measured);
        }
        Ok(FramePlace::of(self.0.lens(), self.0.size(), steps.iter().rev()))
    }

    async fn send_chords(&self, chords: &[Chord]) -> Result<()> {
        // A key that may open a dialog ends its command.
        let lines = chords.split_inclusive(|chord| chord.key == Key::Enter);
        let mut parts = lines.flat_map(|line| line.chunks(KEYS_A_COMMAND)).collect::<Vec<_>>().into_iter().peekable();
        while let Some(part) = parts.next() {
            if !self.0.input(&focused_frame(self.0).await?, input::keys(part)?).await? && parts.peek().is_some() {
                return Err(page::keys_cut_off());
            }
        }
        Ok(())
    }

    async fn insert(&self, text: &str) -> Result<()> {
        for document in self.documents() {
            if self.call(document, "insertText", json!([text])).await? == true {
                return Ok(());
            }
        }
        self.send_chords(&text.chars().map(Chord::typing).collect::<Vec<_>>()).await
    }
}
