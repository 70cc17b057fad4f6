//! What a browser must provide for the page script to be of use, and the elements that follow from it.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{FramePlace, Listed, Serial, handle};
use crate::adapter::Sink;
use crate::model::text::quote;
use crate::model::{Chord, Element, Error, Handle, Rect, Result, Search, ms};

const FRAME_LIMIT: Duration = ms(2000);

#[async_trait]
pub trait Host: Sync {
    fn sink(&self) -> &Sink;

    /// Those of the recorded tab, the main one first.
    fn documents(&self) -> Vec<Serial>;

    /// An error if the page cannot take a command now.
    fn check_usable(&self) -> Result<()>;

    fn has_dialog(&self) -> bool;

    /// Calls a method of `api.js`. Null if the document went away meanwhile.
    async fn call(&self, document: Serial, method: &str, arguments: Value) -> Result<Value>;

    /// `None` if its frame is hidden or gone. `point` is in the document's own coordinates.
    async fn place(&self, document: Serial, point: Option<[f64; 2]>) -> Result<Option<FramePlace>>;

    async fn send_chords(&self, chords: &[Chord]) -> Result<()>;

    /// Puts `text` in place of the selection by a real edit, which frameworks see, unlike an assigned value.
    async fn insert(&self, text: &str) -> Result<()>;
}

pub fn unreadable(why: &str) -> Error {
    Error::new(format!("The page could not be read: {}.", quote(why))).next("Use `x` and `y` from the image instead.")
}

impl dyn Host + '_ {
    /// `None` if the document went away meanwhile.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        document: Serial,
        method: &str,
        arguments: Value,
    ) -> Result<Option<T>> {
        serde_json::from_value(self.call(document, method, arguments).await?)
            .map_err(|error| unreadable(&error.to_string()))
    }

    /// The document and the id that a handle stands for, if that document is still shown.
    pub fn resolve(&self, handle: &Handle) -> Option<(Serial, u32)> {
        let (document, id) = handle.0.split_once('.')?;
        Some((document.parse().ok().filter(|document| self.documents().contains(document))?, id.parse().ok()?))
    }

    pub async fn elements(&self, search: &Search) -> Result<Vec<Element>> {
        self.check_usable()?;
        let documents = self.documents();
        let Some((&main, others)) = documents.split_first() else { return Ok(Vec::new()) };
        // An advertisement that hangs in its own process must not hide the rest of the page.
        let others = join_all(others.iter().map(|&other| self.frame_elements(other, search)));
        let (main, others) = tokio::join!(self.elements_of(main, search), others);
        Ok(main?.into_iter().chain(others.into_iter().flatten()).collect())
    }

    /// A frame that does not answer is listed as unreadable, since it goes on showing its text.
    async fn frame_elements(&self, document: Serial, search: &Search) -> Vec<Element> {
        if let Ok(Ok(elements)) = timeout(FRAME_LIMIT, self.elements_of(document, search)).await {
            return elements;
        }
        let rect = match timeout(FRAME_LIMIT, self.place(document, None)).await {
            Ok(Ok(place)) => place.map(|place| place.visible),
            _ => Some(Rect::new(0, 0, i32::MAX, i32::MAX)),
        };
        let rect = rect.filter(|rect| !rect.is_empty() && *search == Search::OnScreen);
        let silent = |rect| Element::new(handle(document, 0), Element::UNREADABLE, "a frame does not answer", rect);
        rect.map(silent).into_iter().collect()
    }

    async fn elements_of(&self, document: Serial, search: &Search) -> Result<Vec<Element>> {
        let Some(place) = self.place(document, None).await? else { return Ok(Vec::new()) };
        let (method, argument) = match search {
            Search::OnScreen => ("listElements", None),
            Search::Text(text) => ("listElements", Some(text)),
            Search::Css(selector) => ("selectElements", Some(selector)),
        };
        let listed: Vec<Listed> = self.ask(document, method, json!([argument])).await?.unwrap_or_default();
        let elements = listed.into_iter().map(|listed| listed.into_element(document, &place));
        Ok(elements.filter(|element| element.on_screen || *search != Search::OnScreen).collect())
    }

    pub async fn html(&self) -> Result<Option<String>> {
        match self.documents().first() {
            Some(&main) => self.ask(main, "snapshot", json!([])).await,
            None => Ok(None),
        }
    }

    /// By the browser's clock. Infinity for an element whose whole document has gone.
    pub async fn mutated_at(&self, element: Option<&Handle>) -> Result<Option<f64>> {
        let questions = match element.map(|handle| self.resolve(handle)) {
            Some(None) => return Ok(Some(f64::INFINITY)),
            Some(Some((document, id))) => vec![(document, "mutatedAt", json!([id]))],
            None => self.documents().into_iter().map(|document| (document, "catchUp", json!([]))).collect(),
        };
        let mut latest = 0.0;
        for (document, method, arguments) in questions {
            latest = self.ask(document, method, arguments).await?.map_or(latest, |at: f64| at.max(latest));
        }
        Ok((latest > 0.0).then_some(latest))
    }
}
