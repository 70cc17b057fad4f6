//! Carries out actions, in commands short enough for polls to go on between them.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use super::browser::{Browser, PATIENCE};
use super::driver::Failure;
use super::input::{self, Step};
use crate::adapter::web::page::{self, Host};
use crate::model::{Action, Button, Error, Moment, Point, Result, Size, ms};

/// Lets go of a button or a finger if the action is cut short.
struct ReleaseGuard(Arc<Browser>, Vec<u32>, Option<Value>);

impl Drop for ReleaseGuard {
    fn drop(&mut self) {
        if let (Some(release), Ok(runtime)) = (self.2.take(), tokio::runtime::Handle::try_current()) {
            let (browser, frame) = (self.0.clone(), self.1.clone());
            runtime.spawn(async move { browser.input(&frame, release).await });
        }
    }
}

impl Browser {
    pub async fn perform(self: &Arc<Self>, action: Action) -> Result<()> {
        if !matches!(action, Action::AcceptDialog(_) | Action::DismissDialog) {
            self.check_usable()?;
        }
        let page: &dyn Host = &**self;
        match action {
            Action::Click { at, button, count, hold } => self.click(at, button, count, hold).await,
            Action::Hover(at) => {
                let (frame, offset) = self.frame_at(at).await?;
                self.input(&frame, input::pointer(false, [Step::To(offset.invert(at))])).await.map(drop)
            }
            Action::Scroll { at, by } => {
                let (frame, offset) = self.frame_at(at).await?;
                self.input(&frame, input::wheel(offset.invert(at), offset.undo(by))).await.map(drop)
            }
            Action::Swipe { from, to } | Action::Drag { from, to } => {
                let way: Vec<Point> = from.way_to(to).collect();
                self.hold(matches!(action, Action::Swipe { .. }), Button::Left, from, Duration::ZERO, &way).await
            }
            Action::Type { text, field } => page.type_text(&text, field.as_ref()).await,
            Action::Fill { text, field } => page.fill(&text, field.as_ref()).await,
            Action::Press { chords, field } => page.press(&chords, field.as_ref()).await,
            Action::Select { option, field } => page.select(&option, &field).await,
            Action::Upload { paths, field } => page.upload(&paths, field.as_ref()).await,
            Action::FocusElement(field) => page.press(&[], Some(&field)).await,
            Action::GoOffline | Action::GoOnline => self.set_offline(action == Action::GoOffline).await,
            Action::Open(address) => {
                let url = page::destination(self.tabs.lock().list.last().map_or("", |tab| &tab.url), &address)?;
                self.open(&url).await
            }
            Action::Back => self.back().await,
            Action::Resize(size) => self.resize(page::checked_viewport(size)?).await,
            Action::Rotate(orientation) => self.resize(orientation.of(self.inner_size().await?)).await,
            Action::FocusWindow(name) => self.turn_to(&name).await,
            Action::AcceptDialog(answer) => self.answer_dialog("alert/accept", answer).await,
            Action::DismissDialog => self.answer_dialog("alert/dismiss", None).await,
            Action::PressButton(_) | Action::LaunchApp(_) | Action::TerminateApp(_) => {
                Err(page::only_for_phones(action.name()))
            }
        }
    }

    pub async fn command(&self, path: &'static str, body: Value) -> Result<()> {
        let mut turn = self.driver.turn(PATIENCE).await?;
        turn.enter(&[]).await?;
        Ok(turn.post(path, body).await.map(drop)?)
    }

    /// False if it opened a dialog or closed the tab, so that no more can follow.
    pub async fn input(&self, frame: &[u32], source: Value) -> Result<bool> {
        let mut turn = self.driver.turn(PATIENCE).await?;
        turn.enter(frame).await?;
        let sent = turn.post("actions", json!({ "actions": [source] })).await;
        // Only the next command tells of a dialog.
        let outcome = match sent {
            Ok(_) => turn.run(&[], "", json!([])).await,
            Err(Failure::Silent) => return Err(page::busy().after_input()),
            Err(Failure::TabClosed | Failure::Script(_)) => return Ok(false),
            Err(failure) => return Err(failure.into()),
        };
        self.announce();
        Ok(!matches!(outcome, Err(Failure::Dialog(_) | Failure::TabClosed | Failure::Gone)))
    }

    async fn click(self: &Arc<Self>, at: Point, button: Button, count: u8, hold: Duration) -> Result<()> {
        let is_touch = self.is_mobile && button == Button::Left;
        if hold.is_zero() {
            let (frame, offset) = self.frame_at(at).await?;
            let steps =
                [vec![Step::To(offset.invert(at))], [Step::Down(button), Step::Up(button)].repeat(count.into())]
                    .concat();
            return self.input(&frame, input::pointer(is_touch, steps)).await.map(drop);
        }
        for _ in 0..count {
            self.hold(is_touch, button, at, hold, &[]).await?;
        }
        Ok(())
    }

    async fn hold(
        self: &Arc<Self>,
        is_touch: bool,
        button: Button,
        at: Point,
        time: Duration,
        way: &[Point],
    ) -> Result<()> {
        let (frame, offset) = self.frame_at(at).await?;
        let mut guard = ReleaseGuard(self.clone(), frame.clone(), Some(input::pointer(is_touch, [Step::Up(button)])));
        if !self.input(&frame, input::pointer(is_touch, [Step::To(offset.invert(at)), Step::Down(button)])).await? {
            return Ok(());
        }
        sleep(time).await;
        for part in way.chunks(4) {
            let moves = input::pointer(is_touch, part.iter().map(|&point| Step::To(offset.invert(point))));
            self.input(&frame, moves).await.map_err(Error::after_input)?;
        }
        self.input(&frame, guard.2.take().unwrap_or_default()).await.map(drop).map_err(Error::after_input)
    }

    async fn answer_dialog(&self, path: &'static str, answer: Option<String>) -> Result<()> {
        let mut turn = self.driver.turn(PATIENCE).await?;
        turn.get("alert/text").await.map_err(|failure| {
            if matches!(failure, Failure::Refused(_)) { page::no_dialog() } else { failure.into() }
        })?;
        if let Some(text) = answer {
            turn.post("alert/text", json!({ "text": text })).await?;
        }
        turn.post(path, json!({})).await?;
        *self.driver.dialog.lock() = None;
        self.announce();
        // Another may follow at once.
        let _ = turn.run(&[], "", json!([])).await;
        self.announce();
        Ok(())
    }

    async fn set_offline(&self, is_offline: bool) -> Result<()> {
        let script = "return !!navigator.serviceWorker?.controller";
        if is_offline
            && self.bidi.is_some()
            && self.driver.turn(PATIENCE).await?.run(&[], script, json!([])).await? == true
        {
            return Err(Error::new("This browser cannot take the page's service worker offline.")
                .nothing_was("done")
                .next("Use Chromium, or stop the app's server."));
        }
        if let Some(bidi) = &self.bidi
            && bidi.sets_offline(is_offline).await
        {
            return Ok(());
        }
        let conditions =
            json!({ "network_conditions": { "offline": is_offline, "latency": 0, "throughput": 1_000_000_000 } });
        self.command("chromium/network_conditions", conditions).await.map_err(|_| {
            Error::new("This browser cannot be taken offline.")
                .nothing_was("done")
                .next("Use Chromium, or a recent Firefox; or stop the app's server.")
        })
    }

    pub async fn set_position(&self) -> Result<()> {
        match &self.bidi {
            Some(bidi) if bidi.sets_position().await => Ok(()),
            _ => Err(Error::new("This browser cannot be given a position.")
                .nothing_was("started")
                .next("Leave `geolocation` out of `permissions`, or use Chromium or a recent Firefox.")),
        }
    }

    async fn inner_size(&self) -> Result<Size> {
        let script = "return visualViewport.scale === 1 ? [innerWidth, innerHeight] : [screen.width, screen.height]";
        let sides = self.driver.turn(PATIENCE).await?.run(&[], script, json!([])).await?;
        let side = |index: usize| sides[index].as_f64().unwrap_or_default() as u32;
        Ok(Size::new(side(0), side(1)))
    }

    /// Without BiDi only the window has a size, so it is grown by what its bars take.
    pub async fn resize(&self, wanted: Size) -> Result<()> {
        let is_set = match &self.bidi {
            Some(bidi) => bidi.resizes(wanted).await,
            None => false,
        };
        let (mut inner, mut tries) = (self.inner_size().await?, 0..3);
        while inner != wanted && tries.next().is_some() {
            if !is_set {
                let window = self.driver.turn(PATIENCE).await?.get("window/rect").await?;
                let side = |name: &str, wanted: u32, inner: u32| {
                    window[name].as_i64().unwrap_or_default().max(inner.into()) + i64::from(wanted) - i64::from(inner)
                };
                let rect = json!({ "width": side("width", wanted.width, inner.width), "height": side("height", wanted.height, inner.height) });
                self.command("window/rect", rect).await?;
            }
            let (before, deadline) = (inner, Moment::now() + ms(500));
            while inner == before && Moment::now() < deadline {
                sleep(ms(25)).await;
                inner = self.inner_size().await?;
            }
        }
        self.screenshot(&mut self.driver.turn(PATIENCE).await?).await?;
        // A fractional scale cannot give every size.
        if inner.width.abs_diff(wanted.width) <= 1 && inner.height.abs_diff(wanted.height) <= 1 {
            return Ok(());
        }
        Err(Error::new(format!("This browser's page cannot be {wanted}; it is {inner}."))
            .next("Ask for a size nearer to that, or use Chromium or Firefox.")
            .after_input())
    }
}
