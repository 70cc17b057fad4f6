//! What an Electron app shows beside its page: native dialogs, menus and other windows. The protocol tells nothing of
//! them, so they come from the desktop. This file decides which of the two an element or an action belongs to.

mod focus;
mod pairing;
mod texts;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::time::timeout;

use self::watch::WindowWatch;
use super::browser::Browser;
use super::{actions, targets};
use crate::adapter::Options;
use crate::adapter::desktop::{AppWindows, Kind, Layer, Overlay, Window};
use crate::adapter::web::wire::{ROOT, text_of};
use crate::model::text::fold;
use crate::model::{Action, Chord, Element, Error, EventKind, Handle, Key, Placement, Result, Search, ms};

const ANSWER_LIMIT: Duration = ms(3000);
/// Begins the handle of a native element.
const NATIVE: &str = "native ";
/// Ends the name of an entry of the menu bar, so that a page's missing "Edit" button is never taken for that entry.
const MENU: &str = " menu";

pub struct NativeUi(WindowWatch);

fn native_handle(handle: &Handle) -> Option<Handle> {
    handle.0.strip_prefix(NATIVE).map(|own| Handle(own.into()))
}

fn field_of(action: &mut Action) -> Option<&mut Handle> {
    match action {
        Action::Type { field, .. } | Action::Fill { field, .. } | Action::Press { field, .. } => field.as_mut(),
        Action::Select { field, .. } | Action::FocusElement(field) => Some(field),
        _ => None,
    }
}

impl NativeUi {
    /// `None` for a browser. Its dialogs come through the protocol, and its other windows are its user's.
    pub async fn of(
        browser: &Arc<Browser>,
        overlay: Arc<Overlay>,
        is_local: bool,
        options: &Options,
    ) -> Option<Arc<Self>> {
        let ask =
            async |method| timeout(ANSWER_LIMIT, browser.connection.call(ROOT, method, json!({}))).await.ok()?.ok();
        let version = ask("Browser.getVersion").await?;
        // An app may have taken "Electron" out of its user agent, but it still lacks a browser's window commands.
        let window = browser.connection.call(&browser.recorded(), "Browser.getWindowForTarget", json!({})).await;
        if window.is_ok() && !text_of(&version["userAgent"]).contains("Electron/") {
            return None;
        }
        browser.tabs.send_modify(|tabs| tabs.is_app = true);
        let info = ask("SystemInfo.getProcessInfo").await.unwrap_or_default();
        let main = info["processInfo"].as_array().into_iter().flatten().find(|process| process["type"] == "browser");
        let windows = match main.and_then(|process| process["id"].as_u64()).filter(|_| is_local) {
            Some(pid) => AppWindows::of(pid as u32, options, overlay, browser.sink.clone()).await,
            None => None,
        };
        let watch = WindowWatch::new(browser.clone(), windows);
        // The first frame tells the page's size.
        let _ = timeout(ANSWER_LIMIT, browser.wait_until(|tabs| tabs.viewport.width > 0)).await;
        watch.look().await;
        if watch.has_bar() {
            browser.tell(
                EventKind::Window,
                "the menu bar is above the frames; click an entry by a name such as 'File menu'",
            );
        }
        Some(Arc::new(Self(watch)))
    }

    pub async fn follow(self: Arc<Self>) {
        self.0.follow().await;
    }

    fn modal(&self) -> Option<Layer> {
        self.0.layers().into_iter().rfind(Layer::is_modal)
    }

    /// The action as the desktop takes it, unless it is for the page. While a dialog or a menu is open, all input that
    /// names no element goes where a person's would.
    fn native_action(&self, action: &Action) -> Option<(&AppWindows, Action)> {
        let (windows, mut action) = (self.0.windows.as_deref()?, action.clone());
        if let Some(field) = field_of(&mut action) {
            *field = native_handle(field)?;
            return Some((windows, action));
        }
        // A page's own alert is a native dialog too, but takes only its answer.
        let is_modal = self.modal().is_some() && self.0.browser.tabs.borrow().dialog().is_none();
        let is_native = match action {
            Action::Click { at, .. } | Action::Hover(at) | Action::Scroll { at, .. } => is_modal || windows.is_at(at),
            Action::Drag { from, .. } | Action::Swipe { from, .. } => is_modal || windows.is_at(from),
            Action::Type { .. } | Action::Fill { .. } | Action::Press { .. } => is_modal,
            Action::DismissDialog => {
                action = Action::Press { chords: vec![Chord::plain(Key::Escape)], field: None };
                is_modal
            }
            _ => false,
        };
        is_native.then_some((windows, action))
    }

    pub async fn prepare(&self, action: &Action) -> Result<()> {
        self.0.look().await;
        match self.native_action(action) {
            Some((windows, action)) => windows.prepare(action).await,
            None => Ok(()),
        }
    }

    /// `None` if the action is for the page.
    pub async fn perform(&self, action: &Action) -> Option<Result<()>> {
        self.0.focus.note_input();
        if self.answer_alert(action).await.is_some() {
            return Some(Ok(()));
        }
        if let Some(modal) = self.modal()
            && matches!(action, Action::AcceptDialog(_))
            && self.0.browser.tabs.borrow().dialog().is_none()
        {
            let error = Error::new(format!("It is not known what accepts {}.", texts::describe(&modal)));
            return Some(Err(error.nothing_was("done").next("Click one of its buttons or items.")));
        }
        if matches!(action, Action::FocusWindow(_)) {
            targets::refresh_titles(&self.0.browser).await;
        }
        let (windows, action) = self.native_action(action)?;
        Some(windows.perform(action).await)
    }

    /// Answers a page's `alert` or `confirm` by a key in its native box. The protocol would leave that box open.
    async fn answer_alert(&self, action: &Action) -> Option<()> {
        let (browser, windows) = (&self.0.browser, self.0.windows.as_ref().filter(|_| self.0.has_host())?);
        let key = match action {
            Action::AcceptDialog(None) => Key::Enter,
            Action::DismissDialog => Key::Escape,
            _ => return None,
        };
        let closed = {
            let tabs = browser.tabs.borrow();
            tabs.dialog().map(|_| tabs.dialogs_closed)?
        };
        let mut modals = self.0.modals.subscribe();
        timeout(ANSWER_LIMIT, modals.wait_for(|modals| !modals.is_empty())).await.ok()?.ok()?;
        windows.perform(Action::Press { chords: vec![Chord::plain(key)], field: None }).await.ok()?;
        let is_answered =
            async || timeout(ms(500), browser.wait_until(|tabs| tabs.dialogs_closed != closed)).await.is_ok();
        // With no window manager, Electron can take seconds to pass the answer on. The page is then told directly.
        (is_answered().await || actions::perform(browser, action.clone()).await.is_ok() || is_answered().await)
            .then_some(())
    }

    /// Adds the native elements to those of the page, and marks what they cover.
    pub async fn elements(&self, search: &Search, of_page: Result<Vec<Element>>) -> Result<Vec<Element>> {
        let (Some(windows), false) = (&self.0.windows, matches!(search, Search::Css(_))) else { return of_page };
        let (layers, is_modal) = (self.0.layers(), self.modal().is_some());
        let (is_stalled, page) = {
            let tabs = self.0.browser.tabs.borrow();
            (tabs.is_stalled && tabs.dialog().is_none(), tabs.viewport.bounds())
        };
        let unreadable = |name: String, why: &str, rect| {
            Element::new(Handle(format!("{NATIVE}{name}")), Element::UNREADABLE, why, rect)
        };
        let mut all = match of_page {
            Err(_) if is_stalled => vec![unreadable("page".into(), "the page waits for a native dialog", page)],
            of_page => of_page?,
        };
        let entry = match search {
            Search::Text(text) if all.is_empty() && self.0.has_bar() => {
                fold(text).strip_suffix(MENU).map(str::to_owned)
            }
            _ => None,
        };
        if layers.is_empty() && entry.is_none() {
            return Ok(all);
        }
        for element in all.iter_mut().filter(|element| element.role != Element::UNREADABLE) {
            element.covered |= layers.iter().any(|layer| layer.place.contains(element.rect.center()));
            element.states.extend((is_modal && !element.is_inert()).then(|| Element::INERT.into()));
        }
        let native = windows.elements().await.unwrap_or_default();
        let is_unread = |layer: &&Layer| native.iter().all(|(id, _)| *id != Some(layer.window.id));
        all.extend(
            layers
                .iter()
                .filter(is_unread)
                .map(|layer| unreadable(layer.window.id.to_string(), &texts::describe(layer), layer.place)),
        );
        for (layer, mut element) in native {
            element.handle.0.insert_str(0, NATIVE);
            match layer {
                Some(_) if element.on_screen || *search != Search::OnScreen => all.push(element),
                None if entry.as_ref().is_some_and(|entry| element.is_named(entry)) => {
                    all.push(Element { text: element.text.clone() + MENU, ..element });
                }
                _ => {}
            }
        }
        Ok(all)
    }

    /// `None` for an element of the page that input can reach.
    pub async fn locate(&self, element: &Handle) -> Option<Result<Placement>> {
        self.0.look().await;
        match native_handle(element) {
            Some(handle) => Some(self.0.windows.as_ref()?.locate(&handle).await),
            // The protocol's input would pass through the dialog, as no person's can.
            None => self.modal().map(|modal| Ok(Placement::Blocked(format!("is behind {}", texts::describe(&modal))))),
        }
    }

    pub async fn finish_drawing(&self) {
        self.0.look().await;
        self.0.read_and_turn().await;
    }

    pub async fn catch_up(&self) -> Result<()> {
        self.finish_drawing().await;
        if self.0.browser.tabs.borrow().is_stalled {
            return self.check_waiting();
        }
        targets::refresh_titles(&self.0.browser).await;
        Ok(())
    }

    /// An app that waits for the answer to its dialog does not hang. But the box in which Electron shows an uncaught
    /// exception of the main process is no question.
    fn check_waiting(&self) -> Result<()> {
        let is_error_box = |window: &Window| {
            window.kind == Kind::Dialog && window.owner.is_none() && matches!(&*window.title, "Error" | "")
        };
        match self.0.modals.borrow().iter().any(is_error_box) {
            true => Err(Error::new(
                "The app has stopped at an error box, as it does after an uncaught exception in its main process.",
            )
            .next("Call view_frame to read it.")),
            false => Ok(()),
        }
    }

    pub async fn stop(&self) {
        if let Some(windows) = &self.0.windows {
            windows.stop().await;
        }
    }
}
