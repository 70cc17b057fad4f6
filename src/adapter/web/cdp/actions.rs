//! Hands each action to its doer, and does those that concern the tab as a whole.

use serde_json::json;

use super::attach::{ANSWER_LIMIT, silent_tab};
use super::browser::Browser;
use super::frames::RecordedTab;
use super::{attach, emulation, frames, navigation, pointer, shaping, storage};
use crate::adapter::web::page;
use crate::adapter::web::page::fields;
use crate::adapter::web::wire::ROOT;
use crate::model::{Action, Button, Error, Point, Result, Size, ms};

pub async fn perform(browser: &Browser, action: Action) -> Result<()> {
    let is_crashed = browser.tabs.borrow().current().is_some_and(|tab| tab.crashed);
    match action {
        Action::AcceptDialog(answer) => return answer_dialog(browser, true, answer).await,
        Action::DismissDialog => return answer_dialog(browser, false, None).await,
        Action::Open(address) if is_crashed => return navigation::open(browser, &address).await,
        Action::FocusWindow(name) if !browser.tabs.borrow().is_blocked() => return turn_to(browser, &name).await,
        _ => browser.check_usable()?,
    }
    let (page, lens) = (&RecordedTab(browser), frames::lens(browser).await?);
    let own = |point: Point| lens.undo(point);
    match action {
        Action::Click { at, button: Button::Left, count, hold } if browser.is_mobile() => {
            pointer::tap(browser, own(at), count, hold).await
        }
        Action::Click { at, button, count, hold } => pointer::click(browser, own(at), button, count, hold).await,
        Action::Hover(at) => pointer::hover(browser, own(at)).await,
        Action::Scroll { at, by } => pointer::scroll(browser, own(at), own(by)).await,
        Action::Swipe { from, to } => pointer::swipe(browser, own(from), own(to)).await,
        Action::Drag { from, to } => pointer::drag(browser, own(from), own(to)).await,
        Action::Type { text, field } => fields::type_text(page, &text, field.as_ref()).await,
        Action::Fill { text, field } => fields::fill(page, &text, field.as_ref()).await,
        Action::Press { chords, field } => fields::press(page, &chords, field.as_ref()).await,
        Action::Select { option, field } => fields::select(page, &option, &field).await,
        Action::Upload { paths, field } => fields::upload(page, &paths, field.as_ref()).await,
        Action::FocusElement(field) => fields::press(page, &[], Some(&field)).await,
        Action::GoOffline => shaping::set_offline(browser, true).await,
        Action::GoOnline => shaping::set_offline(browser, false).await,
        Action::Open(address) => navigation::open(browser, &address).await,
        Action::Back => navigation::back(browser).await,
        Action::Reload => navigation::reload(browser).await,
        Action::ClearData(None) => storage::clear(browser).await,
        Action::RevokePermissions(None) => emulation::revoke(browser).await,
        Action::Resize(size) => resize(browser, size).await,
        Action::Rotate(orientation) => {
            let size = browser.tabs.borrow().viewport;
            resize(browser, orientation.of(size)).await
        }
        Action::FocusWindow(_) | Action::AcceptDialog(_) | Action::DismissDialog => Ok(()),
        Action::ClearData(_)
        | Action::RevokePermissions(_)
        | Action::PressButton(_)
        | Action::LaunchApp(_)
        | Action::TerminateApp(_) => Err(page::only_for_phones(action.name())),
    }
}

async fn answer_dialog(browser: &Browser, accept: bool, answer: Option<String>) -> Result<()> {
    if browser.tabs.borrow().dialog().is_none() {
        browser.check_usable()?;
        return Err(page::no_dialog());
    }
    let mut params = json!({ "accept": accept });
    if let Some(answer) = answer {
        params["promptText"] = answer.into();
    }
    browser.connection.call(&browser.recorded(), "Page.handleJavaScriptDialog", params).await?;
    browser.await_notices().await;
    Ok(())
}

async fn turn_to(browser: &Browser, name: &str) -> Result<()> {
    let target = browser.tabs.borrow().find(name)?.target.clone();
    browser.connection.call(ROOT, "Target.activateTarget", json!({ "targetId": target })).await?;
    record_tab(browser, &target).await
}

/// Records and acts on the tab of this target from now on.
pub async fn record_tab(browser: &Browser, target: &str) -> Result<()> {
    let tab = browser
        .tabs
        .borrow()
        .list
        .iter()
        .find(|tab| tab.target == target)
        .map(|tab| (tab.session.clone(), tab.is_attached()));
    let (session, is_attached) = tab.ok_or_else(|| Error::new("The tab has just closed.").next("Call view_frame."))?;
    let change = async {
        if is_attached {
            browser.switch_to(&session);
            return Ok(());
        }
        tokio::time::timeout(ANSWER_LIMIT, attach::attach_to(browser, target))
            .await
            .unwrap_or_else(|_| Err(silent_tab()))
    };
    if session == browser.recorded() { Ok(()) } else { and_await_a_frame(browser, change).await }
}

async fn resize(browser: &Browser, size: Size) -> Result<()> {
    if browser.emulation.is_none() {
        return Err(Error::new("A browser that is attached to keeps its size.")
            .nothing_was("done")
            .next("Resize its window, or record the page by its URL."));
    }
    if page::checked_viewport(size)? != browser.tabs.borrow().viewport {
        browser.tabs.send_modify(|tabs| tabs.viewport = size);
        let mut sessions: Vec<String> = browser.tabs.borrow().list.iter().map(|tab| tab.session.clone()).collect();
        sessions.sort_by_key(|session| *session == browser.recorded());
        let fit_all = async {
            for session in &sessions {
                emulation::fit(browser, session).await;
            }
            Ok(())
        };
        and_await_a_frame(browser, fit_all).await?;
    }
    Ok(())
}

/// After a change of geometry, nothing may be measured against the old frame.
async fn and_await_a_frame(browser: &Browser, change: impl Future<Output = Result<()>>) -> Result<()> {
    let mut frames = browser.last_frame.subscribe();
    change.await?;
    let _ = tokio::time::timeout(ms(3000), frames.changed()).await;
    Ok(())
}
