//! One simulator that is being recorded.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::axes::{self, Mapping};
use super::driver::Driver;
use super::keyboard::KeyboardFinder;
use super::screen::{SCREENSHOTS, Screen};
use super::simctl::Simctl;
use super::{recording, tree};
use crate::adapter::Sink;
use crate::adapter::mobile::{self, Activity, Layer, LayerKind, Node, Phone, Touch, Tree};
use crate::model::{Action, Chord, DeviceButton, Error, Key, Moment, Orientation, Point, Rect, Result, Size, ms};
use crate::process::compute;

/// How long after a reading a touch may rely on the axes that it found.
const AXES_HOLD: Duration = ms(4000);
/// SwiftUI's switches ignore AXe's `tap`, but take a touch that goes down and up this much later.
const SWITCH_TOUCH: Duration = ms(100);
const TURNING: Duration = ms(3000);

pub struct Simulator {
    screen: Arc<Screen>,
    axes: Mutex<Option<Axes>>,
    keyboard: KeyboardFinder,
    recording: Mutex<Option<AbortOnDropHandle<()>>>,
}

#[derive(Clone)]
struct Axes {
    found: Moment,
    /// From the app's points to the picture's pixels.
    picture: Mapping,
    /// The boxes of elements with text, in the app's points.
    boxes: Vec<Rect>,
    /// Those of switches, in the picture's pixels.
    switches: Vec<Rect>,
}

fn unoriented() -> Error {
    Error::new("The app is turned against the simulator or fills only a part of it, and how cannot be told.").nothing_was("done")
        .next("Make the app full-screen, turn the simulator to match it (Cmd+Right in its window), and use AXe rather than idb.")
}

impl Simulator {
    pub async fn start(simctl: Simctl, udid: String, interval: Duration, sink: Sink) -> Result<Self> {
        let screen = Arc::new(Screen::open(simctl, udid, sink).await?);
        let own = screen.clone();
        let recording = tokio::spawn(async move {
            let axe = match Driver::find(&own.udid) {
                Ok(driver) if driver.can_stream().await => Some(driver),
                _ => None,
            };
            recording::record(&own, axe, interval).await;
        });
        Ok(Self {
            screen,
            axes: Mutex::default(),
            keyboard: KeyboardFinder::default(),
            recording: Mutex::new(Some(AbortOnDropHandle::new(recording))),
        })
    }

    /// It is looked for each time, so that installing one needs no new buffer.
    fn driver(&self) -> Result<Driver> {
        Driver::find(&self.screen.udid)
    }

    /// The nodes in the app's points, and the axes that put them on the picture.
    async fn read(&self) -> Result<(Vec<Node>, Axes)> {
        let nodes = tree::nodes(&self.driver()?.tree().await?);
        let app = nodes.first().map(|root| root.rect.size()).filter(|size| size.area() > 0);
        let app =
            app.ok_or_else(|| Error::new("The simulator lists no app.").next("Try again when one has started."))?;
        let has_text = |node: &&Node| !node.text.is_empty() && node.rect.area() * 4 < app.area();
        let boxes: Vec<Rect> = nodes.iter().filter(has_text).map(|node| node.rect).collect();
        let picture = match Mapping::candidates(app, self.size())[..] {
            [only] => only,
            _ => {
                // The newest picture may be from before the turn.
                if self.screen.is_streaming() {
                    self.screen.await_stream().await;
                } else {
                    self.screen.poll().await?;
                }
                let (pixels, boxes) = (self.screen.pixels().await?, boxes.clone());
                let find = move || axes::by_ink(&Mapping::candidates(app, pixels.size()), &boxes, &pixels);
                compute(find).await.ok_or_else(unoriented)?
            }
        };
        let switches = nodes.iter().filter(|node| node.role == "switch").map(|node| picture.rect(node.rect)).collect();
        Ok((nodes, self.axes.lock().insert(Axes { found: Moment::now(), picture, boxes, switches }).clone()))
    }

    async fn axes(&self) -> Result<Axes> {
        let known = self.axes.lock().clone();
        match known.filter(|axes| Moment::now() - axes.found < AXES_HOLD && axes.picture.to == self.size()) {
            Some(axes) => Ok(axes),
            None => Ok(self.read().await?.1),
        }
    }

    /// From the app's points to those that the driver touches.
    async fn touch_axes(&self, driver: &Driver, axes: &Axes) -> Result<Mapping> {
        let app = axes.picture.from;
        if axes::is_wide(app) {
            driver.check_touches_turned().await?;
        }
        if !driver.is_idb || !axes::is_wide(app) {
            return Ok(Mapping { from: app, to: app, turns: 0 });
        }
        let upright = Size::new(app.height, app.width);
        if !axes::is_wide(axes.picture.to) {
            return Ok(Mapping { to: upright, ..axes.picture });
        }
        // Only idb itself can tell: by what it finds where an element would be, turned this way or that.
        for rect in axes.boxes.iter().take(4) {
            let mut hits = Vec::new();
            for mapping in Mapping::candidates(app, upright) {
                let found = driver.element_at(mapping.point(rect.center())).await;
                hits.extend(found.is_ok_and(|found| tree::frame_of(&found) == *rect).then_some(mapping));
            }
            if let [only] = hits[..] {
                return Ok(only);
            }
        }
        Err(unoriented())
    }

    async fn rotate(&self, wanted: Orientation) -> Result<()> {
        Driver::rotate(&self.screen.udid, wanted).await?;
        *self.axes.lock() = None;
        let (driver, deadline) = (self.driver()?, Moment::now() + TURNING);
        loop {
            let nodes = tree::nodes(&driver.tree().await.map_err(Error::after_input)?);
            if nodes.first().is_some_and(|app| axes::is_wide(app.rect.size()) == (wanted == Orientation::Landscape)) {
                break;
            }
            if Moment::now() > deadline {
                return Err(Error::new("The screen did not turn: the app in front keeps its orientation.")
                    .next("The simulator stays turned, so an app that allows it will come up turned.")
                    .after_input());
            }
            tokio::time::sleep(ms(100)).await;
        }
        if self.screen.is_streaming() { self.screen.check_stream().await.map_err(Error::after_input) } else { Ok(()) }
    }
}

#[async_trait]
impl Phone for Simulator {
    const NAME: &str = "The iOS simulator";
    const TO_END: Key = Key::Down;
    const TOUCHES_BY_TREE: bool = true;

    fn activity(&self) -> &Activity {
        &self.screen.activity
    }

    fn size(&self) -> Size {
        self.screen.size()
    }

    async fn tree(&self) -> Result<Tree> {
        let ((mut nodes, axes), driver) = (self.read().await?, self.driver()?);
        let mut layers = Vec::new();
        if nodes.iter().any(Node::is_field)
            && let Ok(to_driver) = self.touch_axes(&driver, &axes).await
            && let Some(keys) = self.keyboard.find(&driver, &nodes, to_driver).await
        {
            layers.push(Layer { kind: LayerKind::Keyboard, rect: axes.picture.rect(keys) });
        }
        for node in &mut nodes {
            node.rect = axes.picture.rect(node.rect);
            node.touch_rect = node.touch_rect.map(|rect| axes.picture.rect(rect));
        }
        Ok(Tree { nodes, layers })
    }

    async fn touch(&self, touch: Touch) -> Result<()> {
        let (driver, axes) = (self.driver()?, self.axes().await?);
        let onward = self.touch_axes(&driver, &axes).await?;
        // Whatever is touched may turn the app.
        *self.axes.lock() = None;
        let map = |point: Point| onward.point(axes.picture.inverse().point(point));
        let touch = match touch {
            Touch::Tap(at, 1) if !driver.is_idb && axes.switches.iter().any(|switch| switch.contains(at)) => {
                Touch::Hold(map(at), SWITCH_TOUCH)
            }
            Touch::Tap(at, count) => Touch::Tap(map(at), count),
            Touch::Hold(at, time) => Touch::Hold(map(at), time),
            Touch::Swipe(from, to, time) => Touch::Swipe(map(from), map(to), time),
            Touch::Drag(from, to) => Touch::Drag(map(from), map(to)),
        };
        driver.touch(touch).await
    }

    async fn write(&self, text: &str) -> Result<()> {
        if text.is_empty() { Ok(()) } else { self.driver()?.write(text).await }
    }

    async fn press(&self, chords: &[Chord]) -> Result<()> {
        self.driver()?.press(chords).await
    }

    async fn command(&self, action: &Action) -> Result<()> {
        let (verb, object, remedy) = match action {
            Action::Open(address) => {
                ("openurl", mobile::address(address)?, "Check its scheme, and that the app is installed.")
            }
            Action::LaunchApp(app) => {
                ("launch", mobile::app_id(app)?, "`xcrun simctl listapps booted` names the installed apps.")
            }
            Action::TerminateApp(app) => {
                ("get_app_container", mobile::app_id(app)?, "`xcrun simctl listapps booted` names the installed apps.")
            }
            Action::ClearData(Some(app)) => {
                self.command(&Action::TerminateApp(app.clone())).await?;
                return self.screen.simctl.clear_data(&self.screen.udid, mobile::app_id(app)?).await;
            }
            Action::RevokePermissions(Some(app)) => {
                self.command(&Action::TerminateApp(app.clone())).await?;
                return self
                    .screen
                    .simctl
                    .call(&["privacy", &self.screen.udid, "reset", "all", mobile::app_id(app)?])
                    .await
                    .map(drop);
            }
            Action::PressButton(DeviceButton::Power) => return self.driver()?.button("lock").await,
            Action::PressButton(_) => return Err(mobile::cannot::<Self>("press any button but Home and Power")),
            Action::Back => {
                return Err(mobile::cannot::<Self>("go back")
                    .next("Tap the app's own back button, or swipe from the left edge."));
            }
            Action::Rotate(wanted) => return self.rotate(*wanted).await,
            _ => return Err(mobile::cannot::<Self>(action.name())),
        };
        *self.axes.lock() = None;
        let Screen { simctl, udid, apps, .. } = &*self.screen;
        let output = simctl.call(&[verb, udid, object]).await.map_err(|error| error.next(remedy))?;
        match action {
            Action::LaunchApp(_) => apps.note_launch(object, &output),
            Action::TerminateApp(_) => {
                apps.forget(object);
                // It is installed. That it was not running is no failure, since a test's set-up often makes sure of that.
                if let Err(error) = simctl.call(&["terminate", udid, object]).await
                    && !error.cause().contains("nothing to terminate")
                {
                    return Err(error);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A verify waits for a polled source's next picture by itself.
    async fn catch_up(&self) -> Result<()> {
        self.screen.apps.report_crashes();
        self.screen.catch_up().await
    }

    async fn finish_drawing(&self) -> Result<()> {
        self.screen.expect_change(false);
        self.screen.catch_up().await?;
        if !self.screen.is_streaming() {
            self.screen.activity.await_shot(true, SCREENSHOTS).await;
        }
        self.screen.expect_change(true);
        Ok(())
    }

    async fn stop(&self) {
        let recording = self.recording.lock().take();
        if let Some(recording) = recording {
            recording.abort();
            let _ = recording.await;
        }
        // A call may be waiting for a frame.
        self.screen.streamed.send_replace(None);
    }
}
