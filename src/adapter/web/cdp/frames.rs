//! The browser as the page script's host: its documents, and where each lies in the picture.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::browser::Browser;
use super::keyboard;
use super::tabs::World;
use crate::adapter::Sink;
use crate::adapter::web::page::{FramePlace, Host, Measured, Offset, Serial};
use crate::model::{Chord, Result};

pub struct RecordedTab<'a>(pub &'a Browser);

#[async_trait]
impl Host for RecordedTab<'_> {
    fn sink(&self) -> &Sink {
        &self.0.sink
    }

    fn documents(&self) -> Vec<Serial> {
        self.0.tabs.borrow().recorded_worlds().iter().map(|world| world.serial).collect()
    }

    fn check_usable(&self) -> Result<()> {
        self.0.check_usable()
    }

    fn has_dialog(&self) -> bool {
        self.0.tabs.borrow().is_blocked()
    }

    async fn call(&self, document: Serial, method: &str, arguments: Value) -> Result<Value> {
        let Some(world) = world(self.0, document) else { return Ok(Value::Null) };
        let arguments = arguments.as_array().into_iter().flatten().map(|value| json!({ "value": value }));
        self.0.invoke(&world, method, arguments.collect()).await
    }

    async fn place(&self, document: Serial, point: Option<[f64; 2]>) -> Result<Option<FramePlace>> {
        match world(self.0, document) {
            Some(world) => place_of(self.0, &world, point).await,
            None => Ok(None),
        }
    }

    async fn send_chords(&self, chords: &[Chord]) -> Result<()> {
        keyboard::press_keys(self.0, chords).await
    }

    async fn insert(&self, text: &str) -> Result<()> {
        self.0.input(&self.0.recorded(), "Input.insertText", json!({ "text": text })).await.map(drop)
    }
}

fn world(browser: &Browser, document: Serial) -> Option<World> {
    browser.tabs.borrow().worlds.iter().find(|world| world.serial == document).cloned()
}

pub async fn place_of(browser: &Browser, world: &World, mut point: Option<[f64; 2]>) -> Result<Option<FramePlace>> {
    let mut steps: Vec<Measured> = Vec::new();
    let mut frame = world.frame.clone();
    loop {
        let Some(parent) = browser.tabs.borrow().parent_world(&frame) else { break };
        let Some(parent) = parent else { return Ok(None) };
        let Some(measured) = measure(browser, &parent, &frame, point).await? else { return Ok(None) };
        point = point.map(|point| measured.offset.apply(point));
        steps.push(measured);
        frame = parent.frame;
    }
    let lens = lens(browser).await?;
    Ok(FramePlace::of(lens, browser.tabs.borrow().viewport, steps.iter().rev()))
}

/// From the main document's pixels to the picture's. They differ on a phone's page, and with a user's zoom or monitor.
pub async fn lens(browser: &Browser) -> Result<Offset> {
    if browser.emulation.as_ref().is_some_and(|emulation| !emulation.is_mobile) {
        return Ok(Offset::NONE);
    }
    let metrics = browser.connection.call(&browser.recorded(), "Page.getLayoutMetrics", json!({}));
    let Some(Ok(metrics)) = browser.unless_blocked(metrics).await? else { return Ok(*browser.lens.lock()) };
    let number = |name: &str, usual: f64| metrics["cssVisualViewport"][name].as_f64().unwrap_or(usual);
    let scale = browser.tabs.borrow().density.unwrap_or(1.0) * number("scale", 1.0) * number("zoom", 1.0);
    let lens = Offset { x: -number("offsetX", 0.0) * scale, y: -number("offsetY", 0.0) * scale, scale };
    *browser.lens.lock() = lens;
    Ok(lens)
}

async fn measure(browser: &Browser, parent: &World, frame: &str, point: Option<[f64; 2]>) -> Result<Option<Measured>> {
    let owner = async {
        let call = |method: &str, params: Value| browser.connection.call(&parent.session, method, params);
        let node = call("DOM.getFrameOwner", json!({ "frameId": frame })).await.ok()?;
        let wanted = json!({ "backendNodeId": node["backendNodeId"], "executionContextId": parent.context });
        Some(json!({ "objectId": call("DOM.resolveNode", wanted).await.ok()?["object"]["objectId"] }))
    };
    let Some(owner) = browser.unless_blocked(owner).await?.flatten() else { return Ok(None) };
    let measured = browser.invoke(parent, "measureFrame", vec![owner.clone(), json!({ "value": point })]).await;
    browser.connection.send(&parent.session, "Runtime.releaseObject", owner);
    Ok(serde_json::from_value(measured?).ok())
}
