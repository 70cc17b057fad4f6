//! Keeps up with an app's windows: draws its dialogs and menus, reads them, and turns to a window that opens.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::super::browser::Browser;
use super::super::{actions, targets};
use super::focus::FocusWatch;
use super::pairing::Pairing;
use super::texts::LayerTexts;
use crate::adapter::Observation;
use crate::adapter::desktop::{AppWindows, Kind, Layer, Survey, Window};
use crate::adapter::web::wire::ROOT;
use crate::model::text::quote;
use crate::model::{Event, EventKind, Moment, Unread, ms};

const POLL: Duration = ms(200);
/// No display shows more frames than this.
const FRAME: Duration = ms(16);
/// A main process that is silent for this long while a dialog is open is waiting for that dialog.
const STALL: Duration = ms(400);
/// No document has these keys.
const UNSEEN_KEY: u64 = u64::MAX - 1;
const STALL_KEY: u64 = u64::MAX - 2;

pub struct WindowWatch {
    pub browser: Arc<Browser>,
    /// `None` on another machine, or where no desktop can be reached.
    pub windows: Option<Arc<AppWindows>>,
    pub focus: FocusWatch,
    /// The native dialogs and menus that are open, drawn or not. The front one is last.
    pub modals: watch::Sender<Vec<Window>>,
    survey: Mutex<Survey>,
    pairing: Mutex<Pairing>,
    texts: Mutex<LayerTexts>,
    /// Held during a look. It has what is open but not in the frames, in words.
    unseen: tokio::sync::Mutex<Option<String>>,
    /// Held while the layers are read, or a window is turned to. Neither may hold up the frames.
    slow_work: tokio::sync::Mutex<()>,
    /// How many tabs had opened at the last look.
    tabs_opened: Mutex<u32>,
}

impl WindowWatch {
    pub fn new(browser: Arc<Browser>, windows: Option<Arc<AppWindows>>) -> Self {
        let tabs_opened = Mutex::new(browser.tabs.borrow().tabs_opened);
        Self {
            browser,
            windows,
            focus: FocusWatch::default(),
            modals: watch::Sender::default(),
            survey: Mutex::default(),
            pairing: Mutex::default(),
            texts: Mutex::default(),
            unseen: tokio::sync::Mutex::default(),
            slow_work: tokio::sync::Mutex::default(),
            tabs_opened,
        }
    }

    pub fn layers(&self) -> Vec<Layer> {
        self.survey.lock().layers.clone()
    }

    pub fn has_host(&self) -> bool {
        self.survey.lock().host.is_some()
    }

    pub fn has_bar(&self) -> bool {
        self.survey.lock().has_bar
    }

    pub async fn follow(&self) {
        let frames = async {
            loop {
                let began = Moment::now();
                self.look().await;
                // Looking takes at most half of the time.
                sleep((Moment::now() - began).clamp(FRAME, POLL)).await;
                match &self.windows {
                    Some(windows) => _ = timeout(POLL, windows.changes.notified()).await,
                    None => sleep(POLL).await,
                }
            }
        };
        let rest = async {
            loop {
                self.read_and_turn().await;
                sleep(POLL / 2).await;
            }
        };
        tokio::join!(frames, rest, self.watch_for_stalls());
    }

    /// Tells the sink what has opened, changed or closed since the last look.
    pub async fn look(&self) {
        let (mut unseen, at, sink) = (self.unseen.lock().await, Moment::now(), &self.browser.sink);
        let (size, choose) = {
            let tabs = self.browser.tabs.borrow();
            (tabs.viewport, self.pairing.lock().chooser(&tabs))
        };
        let survey = match &self.windows {
            Some(windows) => windows.survey(size, choose).await.unwrap_or_default(),
            None => Survey::default(),
        };
        self.texts.lock().take_layers(sink, at, &survey.layers, survey.has_changed);
        let dialogs = self.note_windows(at, &survey);
        let is_blind = survey.host.is_none() && survey.others.is_empty();
        let modals: Vec<Window> = dialogs
            .iter()
            .chain(survey.layers.iter().filter(|layer| layer.is_modal()).map(|layer| &layer.window))
            .cloned()
            .collect();
        self.modals.send_if_modified(|old| std::mem::replace(old, modals) != *old);
        *self.survey.lock() = survey;
        self.note_tabs(is_blind);
        let open = match dialogs.first() {
            Some(dialog) => Some(format!("shows the native dialog {}", quote(&dialog.title))),
            None if is_blind && self.focus.is_taken(&self.browser).await => {
                Some("may show a native dialog or menu".into())
            }
            None => None,
        };
        match &open {
            _ if open == *unseen => {}
            Some(what) => {
                let why = format!("The app {what}, which is not in the frames. Record it as window:<title>.");
                sink.send(Observation::Unread(UNSEEN_KEY, Unread::new(None, at, why)));
                sink.event(Event::new(at, EventKind::Window, format!("the app {what}, which is not in the frames")));
            }
            None => sink.send(Observation::UnreadEnded(at, UNSEEN_KEY)),
        }
        *unseen = open;
    }

    /// Returns the dialogs that are not drawn, since they belong to another of the app's windows.
    fn note_windows(&self, at: Moment, survey: &Survey) -> Vec<Window> {
        let layers = survey.layers.iter().map(|layer| &layer.window).filter(|window| window.is_proper());
        let others: Vec<&Window> = survey.others.iter().chain(layers).collect();
        let tabs = self.browser.tabs.borrow();
        let mut pairing = self.pairing.lock();
        for _ in pairing.take(at, &tabs, survey.host.as_ref(), &others) {
            self.browser.sink.event(Event::new(at, EventKind::Window, "the app opened another window"));
        }
        survey
            .others
            .iter()
            .filter(|window| window.kind == Kind::Dialog && !pairing.shows_page(window))
            .cloned()
            .collect()
    }

    /// Without its desktop, a page that is shown cannot be told from a hidden one, so the agent must choose.
    fn note_tabs(&self, is_blind: bool) {
        let tabs = self.browser.tabs.borrow();
        let before = std::mem::replace(&mut *self.tabs_opened.lock(), tabs.tabs_opened);
        for tab in tabs.list.iter().filter(|tab| is_blind && tab.number > before && tab.opener.is_none()) {
            let news = format!("the app opened a page; act `focus` with text 'tab {}' turns to it", tab.number);
            self.browser.tell(EventKind::Window, news);
        }
    }

    /// Reads the layers if they have changed, and turns to a page whose window has opened.
    pub async fn read_and_turn(&self) {
        let (_turn, Some(windows)) = (self.slow_work.lock().await, &self.windows) else { return };
        if self.pairing.lock().has_new_window() && !self.browser.tabs.borrow().is_stalled {
            targets::refresh_titles(&self.browser).await;
            let next = {
                let tabs = self.browser.tabs.borrow();
                self.pairing.lock().next_page(Moment::now(), &tabs)
            };
            if let Some(target) = next {
                let _ = actions::record_tab(&self.browser, &target).await;
                return self.look().await;
            }
        }
        let due = self.texts.lock().take_due(Moment::now());
        if let Some(at) = due
            && let Ok(elements) = windows.elements().await
        {
            self.texts.lock().take_elements(&self.browser.sink, at, &elements);
        }
    }

    /// A dialog that the main process waits for, as in `showMessageBoxSync`, stops all that the protocol says.
    async fn watch_for_stalls(&self) {
        let (browser, mut modals) = (&self.browser, self.modals.subscribe());
        while modals.wait_for(|modals| !modals.is_empty()).await.is_ok() {
            let (asked, mut answer) =
                (Moment::now(), Box::pin(browser.connection.call(ROOT, "Browser.getVersion", json!({}))));
            if timeout(STALL, &mut answer).await.is_err() {
                let why = "The page cannot be read while its app waits for a native dialog.";
                browser.sink.send(Observation::Unread(STALL_KEY, Unread::new(None, asked, why)));
                browser.tabs.send_modify(|tabs| tabs.is_stalled = true);
                // An app that stays silent once its dialog has closed hangs, which is told as usual.
                tokio::select! {
                    _ = answer => {}
                    _ = async { modals.wait_for(Vec::is_empty).await.is_ok() } => {}
                }
                browser.tabs.send_modify(|tabs| tabs.is_stalled = false);
                browser.sink.send(Observation::UnreadEnded(Moment::now(), STALL_KEY));
                browser.sink.gap(asked, "the page gave no frames while its app waited for a native dialog");
            }
            sleep(POLL).await;
        }
    }
}
