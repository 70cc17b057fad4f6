//! The native dialogs and menus of an app that is attached to, such as an Electron app's message box. The protocol
//! tells nothing of them, so while one is open no text counts as absent.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::browser::Browser;
use crate::adapter::desktop::AppWindows;
use crate::adapter::web::wire::{ROOT, text_of};
use crate::adapter::{Observation, Options};
use crate::model::text::quote;
use crate::model::{Event, EventKind, Moment, Unread, ms};

const POLL: Duration = ms(200);
const ANSWER_LIMIT: Duration = ms(1000);
/// A page that loses the focus later than this after our input has lost it to its user.
const AFTER_INPUT: Duration = ms(3000);
/// No document has this key.
const KEY: u64 = u64::MAX - 1;

pub struct NativeDialogs {
    browser: Arc<Browser>,
    /// `None` on another machine, or on a display that we cannot reach. The page's focus is then the only sign.
    windows: Option<AppWindows>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What is open, in words.
    open: Option<String>,
    had_focus: bool,
    last_input: Option<Moment>,
}

impl NativeDialogs {
    /// `None` for a browser. Its dialogs come through the protocol, and its other windows are its user's.
    pub async fn of(browser: &Arc<Browser>, is_local: bool, options: &Options) -> Option<Arc<Self>> {
        let ask =
            async |method| timeout(ANSWER_LIMIT, browser.connection.call(ROOT, method, json!({}))).await.ok()?.ok();
        let version = ask("Browser.getVersion").await?;
        // An app may have taken "Electron" out of its user agent, but it still lacks a browser's window commands.
        let window = browser.connection.call(&browser.recorded(), "Browser.getWindowForTarget", json!({})).await;
        if window.is_ok() && !text_of(&version["userAgent"]).contains("Electron/") {
            return None;
        }
        let info = ask("SystemInfo.getProcessInfo").await.unwrap_or_default();
        let main = info["processInfo"].as_array().into_iter().flatten().find(|process| process["type"] == "browser");
        let windows = match main.and_then(|process| process["id"].as_u64()).filter(|_| is_local) {
            Some(pid) => AppWindows::of(pid as u32, options).await,
            None => None,
        };
        Some(Arc::new(Self { browser: browser.clone(), windows, state: Mutex::default() }))
    }

    pub async fn follow(self: Arc<Self>) {
        loop {
            self.look().await;
            sleep(POLL).await;
        }
    }

    pub fn note_input(&self) {
        self.state.lock().last_input = Some(Moment::now());
    }

    /// Tells the sink what has opened or closed since the last look.
    pub async fn look(&self) {
        let at = Moment::now();
        let open = match &self.windows {
            Some(windows) => self.listed(windows).await,
            None => self.suspected(at).await,
        };
        let mut state = self.state.lock();
        if state.open == open {
            return;
        }
        let sink = &self.browser.sink;
        match &open {
            Some(what) => {
                let why = format!("The app {what}, which cdp: cannot read. Record it as window:<title>.");
                sink.send(Observation::Unread(KEY, Unread::new(None, at, why)));
                sink.event(Event::new(at, EventKind::Window, format!("the app {what}, which is not in the frames")));
            }
            None => sink.send(Observation::UnreadEnded(at, KEY)),
        }
        state.open = open;
    }

    async fn listed(&self, windows: &AppWindows) -> Option<String> {
        let titles = windows.dialogs().await;
        // A modal window may be the very page that is recorded.
        let own = self.browser.tabs.borrow().current().map(|tab| tab.title.clone());
        let title = titles.iter().find(|title| Some(*title) != own.as_ref())?;
        Some(match title.is_empty() {
            true => "shows a native dialog or menu".into(),
            false => format!("shows the native dialog {}", quote(title)),
        })
    }

    async fn suspected(&self, now: Moment) -> Option<String> {
        let (session, script) = (self.browser.recorded(), json!({ "expression": "document.hasFocus()" }));
        let answer = timeout(ANSWER_LIMIT, self.browser.connection.call(&session, "Runtime.evaluate", script)).await;
        let has_focus = answer.ok().and_then(Result::ok).and_then(|answer| answer["result"]["value"].as_bool());
        let mut state = self.state.lock();
        let Some(has_focus) = has_focus else { return state.open.clone() };
        let was_taken = std::mem::replace(&mut state.had_focus, has_focus)
            && state.last_input.is_some_and(|input| now - input < AFTER_INPUT);
        (!has_focus && (was_taken || state.open.is_some())).then(|| "may show a native dialog or menu".into())
    }
}
