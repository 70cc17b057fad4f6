//! The browser as the page script's host: its documents, and where each lies in the picture.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::browser::Browser;
use super::tabs::World;
use crate::adapter::Sink;
use crate::adapter::web::page::{FramePlace, Host, Measured, Offset, Serial};
use crate::model::{Chord, Result};

#[async_trait]
impl Host for Browser {
    fn sink(&self) -> &Sink {
        &self.sink
    }

    fn documents(&self) -> Vec<Serial> {
        self.tabs.borrow().recorded_worlds().iter().map(|world| world.serial).collect()
    }

    fn check_usable(&self) -> Result<()> {
        Self::check_usable(self)
    }

    fn has_dialog(&self) -> bool {
        self.tabs.borrow().dialog().is_some()
    }

    async fn call(&self, document: Serial, method: &str, arguments: Value) -> Result<Value> {
        let Some(world) = self.world(document) else { return Ok(Value::Null) };
        let arguments = arguments.as_array().into_iter().flatten().map(|value| json!({ "value": value }));
        self.invoke(&world, method, arguments.collect()).await
    }

    async fn place(&self, document: Serial, point: Option<[f64; 2]>) -> Result<Option<FramePlace>> {
        match self.world(document) {
            Some(world) => self.place_of(&world, point).await,
            None => Ok(None),
        }
    }

    async fn send_chords(&self, chords: &[Chord]) -> Result<()> {
        self.press_keys(chords).await
    }

    async fn insert(&self, text: &str) -> Result<()> {
        self.input(&self.recorded(), "Input.insertText", json!({ "text": text })).await.map(drop)
    }
}

impl Browser {
    pub fn page(&self) -> &dyn Host {
        self
    }

    fn world(&self, document: Serial) -> Option<World> {
        self.tabs.borrow().worlds.iter().find(|world| world.serial == document).cloned()
    }

    pub async fn place_of(&self, world: &World, mut point: Option<[f64; 2]>) -> Result<Option<FramePlace>> {
        let mut steps: Vec<Measured> = Vec::new();
        let mut frame = world.frame.clone();
        loop {
            let Some(parent) = self.tabs.borrow().parent_world(&frame) else { break };
            let Some(parent) = parent else { return Ok(None) };
            let Some(measured) = self.measure(&parent, &frame, point).await? else { return Ok(None) };
            point = point.map(|point| measured.offset.apply(point));
            steps.push(measured);
            frame = parent.frame;
        }
        let lens = self.lens().await?;
        Ok(FramePlace::of(lens, self.tabs.borrow().viewport, steps.iter().rev()))
    }

    /// From the main document's pixels to the picture's. They differ on a phone's page, and with a user's zoom or monitor.
    pub async fn lens(&self) -> Result<Offset> {
        if self.emulation.as_ref().is_some_and(|emulation| !emulation.is_mobile) {
            return Ok(Offset::NONE);
        }
        let metrics = self.connection.call(&self.recorded(), "Page.getLayoutMetrics", json!({}));
        let Some(Ok(metrics)) = self.unless_blocked(metrics).await? else { return Ok(*self.lens.lock()) };
        let number = |name: &str, usual: f64| metrics["cssVisualViewport"][name].as_f64().unwrap_or(usual);
        let scale = self.tabs.borrow().density.unwrap_or(1.0) * number("scale", 1.0) * number("zoom", 1.0);
        let lens = Offset { x: -number("offsetX", 0.0) * scale, y: -number("offsetY", 0.0) * scale, scale };
        *self.lens.lock() = lens;
        Ok(lens)
    }

    async fn measure(&self, parent: &World, frame: &str, point: Option<[f64; 2]>) -> Result<Option<Measured>> {
        let owner = async {
            let call = |method: &str, params: Value| self.connection.call(&parent.session, method, params);
            let node = call("DOM.getFrameOwner", json!({ "frameId": frame })).await.ok()?;
            let wanted = json!({ "backendNodeId": node["backendNodeId"], "executionContextId": parent.context });
            Some(json!({ "objectId": call("DOM.resolveNode", wanted).await.ok()?["object"]["objectId"] }))
        };
        let Some(owner) = self.unless_blocked(owner).await?.flatten() else { return Ok(None) };
        let measured = self.invoke(parent, "measureFrame", vec![owner.clone(), json!({ "value": point })]).await;
        self.connection.send(&parent.session, "Runtime.releaseObject", owner);
        Ok(serde_json::from_value(measured?).ok())
    }
}
