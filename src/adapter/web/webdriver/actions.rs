//! Carries out actions, in commands short enough for polls to go on between them.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use super::browser::{Browser, PATIENCE};
use super::driver::Failure;
use super::frames::RecordedTab;
use super::input::{self, Step};
use super::{frames, navigation};
use crate::adapter::web::page::{self, Host, fields};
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

pub async fn perform(browser: &Arc<Browser>, action: Action) -> Result<()> {
    if !matches!(action, Action::AcceptDialog(_) | Action::DismissDialog) {
        RecordedTab(browser).check_usable()?;
    }
    let page = &RecordedTab(browser);
    match action {
        Action::Click { at, button, count, hold } => click(browser, at, button, count, hold).await,
        Action::Hover(at) => {
            let (frame, offset) = frames::frame_at(browser, at).await?;
            browser.input(&frame, input::pointer(false, [Step::To(offset.invert(at))])).await.map(drop)
        }
        Action::Scroll { at, by } => {
            let (frame, offset) = frames::frame_at(browser, at).await?;
            browser.input(&frame, input::wheel(offset.invert(at), offset.undo(by))).await.map(drop)
        }
        Action::Swipe { from, to } | Action::Drag { from, to } => {
            let way: Vec<Point> = from.way_to(to).collect();
            press_and_move(browser, matches!(action, Action::Swipe { .. }), Button::Left, from, Duration::ZERO, &way)
                .await
        }
        Action::Type { text, field } => fields::type_text(page, &text, field.as_ref()).await,
        Action::Fill { text, field } => fields::fill(page, &text, field.as_ref()).await,
        Action::Press { chords, field } => fields::press(page, &chords, field.as_ref()).await,
        Action::Select { option, field } => fields::select(page, &option, &field).await,
        Action::Upload { paths, field } => fields::upload(page, &paths, field.as_ref()).await,
        Action::FocusElement(field) => fields::press(page, &[], Some(&field)).await,
        Action::GoOffline | Action::GoOnline => set_offline(browser, action == Action::GoOffline).await,
        Action::Open(address) => {
            let url = page::destination(browser.tabs.lock().list.last().map_or("", |tab| &tab.url), &address)?;
            navigation::open(browser, &url).await
        }
        Action::Back => navigation::back(browser).await,
        Action::Reload => navigation::reload(browser).await,
        Action::ClearData(None) => clear_data(browser).await,
        Action::RevokePermissions(None) => Err(Error::new("This browser's permissions cannot be taken back.")
            .nothing_was("done")
            .next("Use Chromium.")),
        Action::Resize(size) => resize(browser, page::checked_viewport(size)?).await,
        Action::Rotate(orientation) => resize(browser, orientation.of(inner_size(browser).await?)).await,
        Action::FocusWindow(name) => browser.turn_to(&name).await,
        Action::AcceptDialog(answer) => answer_dialog(browser, "alert/accept", answer).await,
        Action::DismissDialog => answer_dialog(browser, "alert/dismiss", None).await,
        Action::ClearData(_)
        | Action::RevokePermissions(_)
        | Action::PressButton(_)
        | Action::LaunchApp(_)
        | Action::TerminateApp(_) => Err(page::only_for_phones(action.name())),
    }
}

async fn click(browser: &Arc<Browser>, at: Point, button: Button, count: u8, hold: Duration) -> Result<()> {
    let is_touch = browser.is_mobile && button == Button::Left;
    if hold.is_zero() {
        let (frame, offset) = frames::frame_at(browser, at).await?;
        let steps =
            [vec![Step::To(offset.invert(at))], [Step::Down(button), Step::Up(button)].repeat(count.into())].concat();
        return browser.input(&frame, input::pointer(is_touch, steps)).await.map(drop);
    }
    for _ in 0..count {
        press_and_move(browser, is_touch, button, at, hold, &[]).await?;
    }
    Ok(())
}

async fn press_and_move(
    browser: &Arc<Browser>,
    is_touch: bool,
    button: Button,
    at: Point,
    time: Duration,
    way: &[Point],
) -> Result<()> {
    let (frame, offset) = frames::frame_at(browser, at).await?;
    let mut guard = ReleaseGuard(browser.clone(), frame.clone(), Some(input::pointer(is_touch, [Step::Up(button)])));
    if !browser.input(&frame, input::pointer(is_touch, [Step::To(offset.invert(at)), Step::Down(button)])).await? {
        return Ok(());
    }
    sleep(time).await;
    for part in way.chunks(4) {
        let moves = input::pointer(is_touch, part.iter().map(|&point| Step::To(offset.invert(point))));
        browser.input(&frame, moves).await.map_err(Error::after_input)?;
    }
    browser.input(&frame, guard.2.take().unwrap_or_default()).await.map(drop).map_err(Error::after_input)
}

async fn answer_dialog(browser: &Browser, path: &'static str, answer: Option<String>) -> Result<()> {
    let mut turn = browser.driver.turn(PATIENCE).await?;
    turn.get("alert/text")
        .await
        .map_err(|failure| if matches!(failure, Failure::Refused(_)) { page::no_dialog() } else { failure.into() })?;
    if let Some(text) = answer {
        turn.post("alert/text", json!({ "text": text })).await?;
    }
    turn.post(path, json!({})).await?;
    *browser.driver.dialog.lock() = None;
    browser.announce();
    // Another may follow at once.
    let _ = turn.run(&[], "", json!([])).await;
    browser.announce();
    Ok(())
}

async fn set_offline(browser: &Browser, is_offline: bool) -> Result<()> {
    let script = "return !!navigator.serviceWorker?.controller";
    if is_offline
        && browser.bidi.is_some()
        && browser.driver.turn(PATIENCE).await?.run(&[], script, json!([])).await? == true
    {
        return Err(Error::new("This browser cannot take the page's service worker offline.")
            .nothing_was("done")
            .next("Use Chromium, or stop the app's server."));
    }
    if let Some(bidi) = &browser.bidi
        && bidi.sets_offline(is_offline).await
    {
        return Ok(());
    }
    let conditions =
        json!({ "network_conditions": { "offline": is_offline, "latency": 0, "throughput": 1_000_000_000 } });
    browser.command("chromium/network_conditions", conditions).await.map_err(|_| {
        Error::new("This browser cannot be taken offline.")
            .nothing_was("done")
            .next("Use Chromium, or a recent Firefox; or stop the app's server.")
    })
}

async fn clear_data(browser: &Browser) -> Result<()> {
    let refusal = || Error::new("This browser's cookies cannot be cleared.").next("Use Chromium or Firefox.");
    let bidi = browser.bidi.as_ref().ok_or_else(refusal)?;
    let script = format!("return {}.then(() => location.hostname)", page::CLEAR_STORAGE);
    let host = browser.driver.turn(PATIENCE).await?.run(&[], &script, json!([])).await?;
    if bidi.deletes_cookies(host.as_str().unwrap_or_default()).await { Ok(()) } else { Err(refusal().after_input()) }
}

pub async fn set_position(browser: &Browser) -> Result<()> {
    match &browser.bidi {
        Some(bidi) if bidi.sets_position().await => Ok(()),
        _ => Err(Error::new("This browser cannot be given a position.")
            .nothing_was("started")
            .next("Leave `geolocation` out of `permissions`, or use Chromium or a recent Firefox.")),
    }
}

async fn inner_size(browser: &Browser) -> Result<Size> {
    let script = "return visualViewport.scale === 1 ? [innerWidth, innerHeight] : [screen.width, screen.height]";
    let sides = browser.driver.turn(PATIENCE).await?.run(&[], script, json!([])).await?;
    let side = |index: usize| sides[index].as_f64().unwrap_or_default() as u32;
    Ok(Size::new(side(0), side(1)))
}

/// Without BiDi only the window has a size, so it is grown by what its bars take.
pub async fn resize(browser: &Browser, wanted: Size) -> Result<()> {
    let is_set = match &browser.bidi {
        Some(bidi) => bidi.resizes(wanted).await,
        None => false,
    };
    let (mut inner, mut tries) = (inner_size(browser).await?, 0..3);
    while inner != wanted && tries.next().is_some() {
        if !is_set {
            let window = browser.driver.turn(PATIENCE).await?.get("window/rect").await?;
            let side = |name: &str, wanted: u32, inner: u32| {
                window[name].as_i64().unwrap_or_default().max(inner.into()) + i64::from(wanted) - i64::from(inner)
            };
            let rect = json!({ "width": side("width", wanted.width, inner.width), "height": side("height", wanted.height, inner.height) });
            browser.command("window/rect", rect).await?;
        }
        let (before, deadline) = (inner, Moment::now() + ms(500));
        while inner == before && Moment::now() < deadline {
            sleep(ms(25)).await;
            inner = inner_size(browser).await?;
        }
    }
    browser.screenshot(&mut browser.driver.turn(PATIENCE).await?).await?;
    // A fractional scale cannot give every size.
    if inner.width.abs_diff(wanted.width) <= 1 && inner.height.abs_diff(wanted.height) <= 1 {
        return Ok(());
    }
    Err(Error::new(format!("This browser's page cannot be {wanted}; it is {inner}."))
        .next("Ask for a size nearer to that, or use Chromium or Firefox.")
        .after_input())
}
