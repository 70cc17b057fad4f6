//! Elements across all of a tab's frames, in the page's coordinates.

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::browser::Browser;
use super::tabs::World;
use crate::adapter::page::{self, Area, Listed, Located, Offset};
use crate::model::{Element, Handle, Placement, Point, Rect, Result, Search, ms};

/// Where a frame shows in the page.
pub struct FramePlace {
    pub offset: Offset,
    pub visible: Rect,
    /// Why input at the point that was asked about would not get into the frame.
    blocked: Option<String>,
}

#[derive(Deserialize)]
struct Measured {
    #[serde(flatten)]
    offset: Offset,
    /// `None` if the iframe is not drawn at all.
    visible: Option<Area>,
    blocked: Option<String>,
}

impl Browser {
    /// `None` if the frame is hidden or gone. `point` is in the frame's own coordinates.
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
        let mut place =
            FramePlace { offset: Offset::NONE, visible: self.tabs.borrow().viewport.bounds(), blocked: None };
        for step in steps.into_iter().rev() {
            let Some(visible) = step.visible else { return Ok(None) };
            place.visible = place.visible.intersection(place.offset.rect(visible));
            place.offset = step.offset.within(place.offset);
            place.blocked = place.blocked.or(step.blocked);
        }
        Ok(Some(place))
    }

    async fn measure(&self, parent: &World, frame: &str, point: Option<[f64; 2]>) -> Result<Option<Measured>> {
        let owner = async {
            let call = |method: &str, params: Value| self.connection.call(&parent.session, method, params);
            let node = call("DOM.getFrameOwner", json!({ "frameId": frame })).await.ok()?;
            let wanted = json!({ "backendNodeId": node["backendNodeId"], "executionContextId": parent.context });
            Some(json!({ "objectId": call("DOM.resolveNode", wanted).await.ok()?["object"]["objectId"] }))
        };
        let Some(owner) = self.unless_blocked(owner).await?.flatten() else { return Ok(None) };
        let measured = self.ask_with(parent, "measureFrame", vec![owner.clone(), json!({ "value": point })]).await;
        self.connection.send(&parent.session, "Runtime.releaseObject", owner);
        measured
    }

    pub async fn elements(&self, search: &Search) -> Result<Vec<Element>> {
        self.check_usable()?;
        let worlds = self.tabs.borrow().recorded_worlds();
        let Some((main, others)) = worlds.split_first() else { return Ok(Vec::new()) };
        // An advertisement that hangs in its own process must not hide the rest of the page.
        let others =
            join_all(others.iter().map(|world| tokio::time::timeout(ms(2000), self.elements_of(world, search))));
        let (main, others) = tokio::join!(self.elements_of(main, search), others);
        Ok(main?.into_iter().chain(others.into_iter().flatten().flatten().flatten()).collect())
    }

    async fn elements_of(&self, world: &World, search: &Search) -> Result<Vec<Element>> {
        let Some(place) = self.place_of(world, None).await? else { return Ok(Vec::new()) };
        let (method, argument) = match search {
            Search::OnScreen => ("listElements", None),
            Search::Text(text) => ("listElements", Some(text)),
            Search::Css(selector) => ("selectElements", Some(selector)),
        };
        let listed: Vec<Listed> = self.ask(world, method, json!([argument])).await?.unwrap_or_default();
        let elements = listed.into_iter().map(|listed| {
            let handle = world.handle(listed.id);
            listed.into_element(handle, place.offset, place.visible)
        });
        Ok(elements.filter(|element| element.on_screen || *search != Search::OnScreen).collect())
    }

    /// The world and the id that a handle stands for, if that document is still shown.
    pub fn resolve(&self, handle: &Handle) -> Option<(World, u32)> {
        let (serial, id) = handle.0.split_once('.')?;
        let world =
            self.tabs.borrow().recorded_worlds().into_iter().find(|world| Ok(world.serial) == serial.parse())?;
        Some((world, id.parse().ok()?))
    }

    pub async fn locate(&self, handle: &Handle) -> Result<Placement> {
        self.check_usable()?;
        let Some((world, id)) = self.resolve(handle) else { return Ok(Placement::Gone) };
        let (point, placed): (_, fn(Point) -> Placement) = match self.ask(&world, "locate", json!([id])).await? {
            Some(Located::Ready(point)) => (point, Placement::Ready),
            Some(Located::Disabled(point)) => (point, Placement::Disabled),
            Some(Located::Blocked(reason)) => return Ok(Placement::Blocked(reason)),
            Some(Located::Gone) | None => return Ok(Placement::Gone),
        };
        Ok(match self.place_of(&world, Some(point)).await? {
            None => Placement::Blocked("is in a hidden frame".into()),
            Some(FramePlace { blocked: None, offset, .. }) => placed(page::point(offset.apply(point))),
            Some(FramePlace { blocked: Some(reason), .. }) => {
                // The frame cannot know that it is itself out of view.
                self.ask::<Value>(&world, "reveal", json!([id])).await?;
                Placement::Blocked(reason)
            }
        })
    }
}
