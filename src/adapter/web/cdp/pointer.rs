//! Mouse and touch input.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use super::browser::Browser;
use crate::model::{Button, Point, Result, ms};

const MOUSE: &str = "Input.dispatchMouseEvent";
const TOUCH: &str = "Input.dispatchTouchEvent";

/// Lets go of a button or finger, also when the action is cut short.
struct ReleaseGuard<'a> {
    browser: &'a Browser,
    session: &'a str,
    method: &'static str,
    release: Option<Value>,
}

impl ReleaseGuard<'_> {
    async fn release(mut self) -> Result<bool> {
        self.browser.input(self.session, self.method, self.release.take().unwrap_or_default()).await
    }
}

impl Drop for ReleaseGuard<'_> {
    fn drop(&mut self) {
        if let Some(release) = self.release.take() {
            self.browser.connection.send(self.session, self.method, release);
        }
    }
}

fn mouse(kind: &str, at: Point, button: Option<Button>, count: u8) -> Value {
    let (name, bit) = match button {
        None => ("none", 0),
        Some(Button::Left) => ("left", 1),
        Some(Button::Right) => ("right", 2),
        Some(Button::Middle) => ("middle", 4),
    };
    let buttons = if kind == "mouseReleased" { 0 } else { bit };
    json!({ "type": kind, "x": at.x, "y": at.y, "button": name, "buttons": buttons, "clickCount": count })
}

fn touch(kind: &str, at: Point) -> Value {
    json!({ "type": kind, "touchPoints": [{ "x": at.x, "y": at.y }] })
}

fn guard<'a>(browser: &'a Browser, session: &'a str, method: &'static str, release: Value) -> ReleaseGuard<'a> {
    ReleaseGuard { browser, session, method, release: Some(release) }
}

pub async fn hover(browser: &Browser, at: Point) -> Result<()> {
    browser.input(&browser.recorded(), MOUSE, mouse("mouseMoved", at, None, 0)).await.map(drop)
}

pub async fn click(browser: &Browser, at: Point, button: Button, count: u8, hold: Duration) -> Result<()> {
    let session = browser.recorded();
    // Not awaited: a move alone is held back until the next frame, but a press takes it along at once.
    browser.connection.send(&session, MOUSE, mouse("mouseMoved", at, None, 0));
    for count in 1..=count {
        let guard = guard(browser, &session, MOUSE, mouse("mouseReleased", at, Some(button), count));
        let press = mouse("mousePressed", at, Some(button), count);
        if hold.is_zero() {
            browser.connection.send(&session, MOUSE, press);
        } else if browser.input(&session, MOUSE, press).await? {
            sleep(hold).await;
        }
        if !guard.release().await? {
            break;
        }
    }
    Ok(())
}

pub async fn tap(browser: &Browser, at: Point, count: u8, hold: Duration) -> Result<()> {
    let session = browser.recorded();
    for _ in 0..count {
        let guard = guard(browser, &session, TOUCH, json!({ "type": "touchEnd", "touchPoints": [] }));
        if browser.input(&session, TOUCH, touch("touchStart", at)).await? {
            sleep(hold).await;
        }
        if !guard.release().await? {
            break;
        }
    }
    Ok(())
}

pub async fn scroll(browser: &Browser, at: Point, by: Point) -> Result<()> {
    let wheel = json!({ "type": "mouseWheel", "x": at.x, "y": at.y, "deltaX": by.x, "deltaY": by.y });
    browser.input(&browser.recorded(), MOUSE, wheel).await.map(drop)
}

pub async fn swipe(browser: &Browser, from: Point, to: Point) -> Result<()> {
    let session = browser.recorded();
    let guard = guard(browser, &session, TOUCH, json!({ "type": "touchEnd", "touchPoints": [] }));
    for event in std::iter::once(touch("touchStart", from)).chain(from.way_to(to).map(|at| touch("touchMove", at))) {
        if !browser.input(&session, TOUCH, event).await? {
            return Ok(());
        }
    }
    guard.release().await.map(drop)
}

pub async fn drag(browser: &Browser, from: Point, to: Point) -> Result<()> {
    let (session, left) = (browser.recorded(), Some(Button::Left));
    browser.tabs.send_modify(|tabs| tabs.drag = None);
    // A native drag would wait for the system's own pointer, so the browser hands it to us.
    let _intercepting = guard(browser, &session, "Input.setInterceptDrags", json!({ "enabled": false }));
    browser.connection.send(&session, "Input.setInterceptDrags", json!({ "enabled": true }));
    hover(browser, from).await?;
    let guard = guard(browser, &session, MOUSE, mouse("mouseReleased", to, left, 1));
    let moves = from.way_to(to).chain([to]).map(|at| mouse("mouseMoved", at, left, 0));
    for event in std::iter::once(mouse("mousePressed", from, left, 1)).chain(moves) {
        if !browser.input(&session, MOUSE, event).await? {
            return Ok(());
        }
        sleep(ms(10)).await;
    }
    let dragged = browser.tabs.borrow().drag.clone();
    for kind in dragged.iter().flat_map(|_| ["dragEnter", "dragOver", "drop"]) {
        let event = json!({ "type": kind, "x": to.x, "y": to.y, "data": dragged });
        if !browser.input(&session, "Input.dispatchDragEvent", event).await? {
            return Ok(());
        }
    }
    guard.release().await.map(drop)
}
