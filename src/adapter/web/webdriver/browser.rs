//! One driven browser: its commands and its tabs.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

use super::bidi::Bidi;
use super::documents::Documents;
use super::driver::{Driver, Failure, Turn};
use crate::adapter::web::page::{self, Label, Offset};
use crate::adapter::web::wire::{self, Clock, text_of};
use crate::adapter::{Observation, Options, Sink};
use crate::model::{Event, EventKind, Moment, Picture, Result, Size, ms, size_in};

/// A page that takes longer than this over a command is taken to hang.
pub const PATIENCE: Duration = ms(8000);

/// For a page that shows a dialog as it loads. Firefox asks for a login in one that looks like any other.
pub async fn check_login(url: Option<&Url>) -> Result<()> {
    match url {
        Some(url) if wire::refuses_login(url).await => Err(page::needs_login(url.as_str())),
        _ => Ok(()),
    }
}

/// Begins to load a page. One whose address holds a login cannot `fetch` a relative path, so it is then loaded again
/// without that: the browser remembers the login.
pub async fn go_to(turn: &mut Turn<'_>, url: &Url) -> Result<(), Failure> {
    let mut bare = url.clone();
    let _ = (bare.set_username(""), bare.set_password(None));
    if bare == *url {
        return turn.post("url", json!({ "url": url.as_str() })).await.map(drop);
    }
    for address in [url, &bare] {
        turn.run(&[], "window.__afterimageLeft = true", json!([])).await?;
        turn.post("url", json!({ "url": address.as_str() })).await?;
        let deadline = Moment::now() + PATIENCE;
        while Moment::now() < deadline {
            match turn.run(&[], "return !window.__afterimageLeft", json!([])).await {
                Ok(has_arrived) if has_arrived == true => break,
                // The caller finds out whether it asks for the login.
                Err(Failure::Dialog(_)) => return Ok(()),
                _ => tokio::time::sleep(ms(20)).await,
            }
        }
    }
    Ok(())
}

pub struct Browser {
    pub driver: Driver,
    pub bidi: Option<Bidi>,
    pub sink: Sink,
    pub clock: Clock,
    pub documents: Mutex<Documents>,
    pub tabs: Mutex<Tabs>,
    pub is_mobile: bool,
    /// The newest screenshot, which stands for the screen while a dialog forbids another.
    pub last: Mutex<Option<(Picture, Size)>>,
    pub told_dialog: Mutex<Option<String>>,
}

pub struct Tab {
    handle: String,
    number: u32,
    pub title: String,
    pub url: String,
}

/// The recorded one is last, after the one that was recorded before it.
#[derive(Default)]
pub struct Tabs {
    pub list: Vec<Tab>,
    opened: u32,
}

impl Tabs {
    fn add(&mut self, handle: &str) {
        self.opened += 1;
        self.list.push(Tab { handle: handle.into(), number: self.opened, title: String::new(), url: String::new() });
    }

    pub fn labels(&self) -> Vec<Label<'_>> {
        self.list.iter().map(|tab| Label { number: tab.number, title: &tab.title, url: &tab.url }).collect()
    }
}

impl Browser {
    pub async fn new(driver: Driver, sink: Sink, options: &Options) -> Result<Self> {
        let mut tabs = Tabs::default();
        tabs.add(text_of(&driver.turn(PATIENCE).await?.get("window").await?));
        if options.text_history.unwrap_or(true) {
            sink.keeps_text_history();
        }
        Ok(Self {
            bidi: Bidi::connect(&driver).await,
            driver,
            sink,
            clock: Clock::default(),
            documents: Mutex::default(),
            tabs: Mutex::new(tabs),
            is_mobile: options.web.is_mobile,
            last: Mutex::default(),
            told_dialog: Mutex::default(),
        })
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

    /// From the main document's pixels to the picture's.
    pub fn lens(&self) -> Offset {
        let (size, width) = (self.size(), self.documents.lock().width);
        Offset {
            scale: width
                .filter(|&width| width > 0.0 && size.width > 0)
                .map_or(1.0, |width| f64::from(size.width) / width),
            ..Offset::NONE
        }
    }

    pub fn size(&self) -> Size {
        self.last.lock().as_ref().map_or_else(Size::default, |(_, size)| *size)
    }

    pub async fn screenshot(&self, turn: &mut Turn<'_>) -> Result<Picture, Failure> {
        turn.enter(&[]).await?;
        let file = BASE64_STANDARD.decode(text_of(&turn.get("screenshot").await?)).unwrap_or_default();
        let size = size_in(&file).ok_or_else(|| Failure::Refused("its screenshot is no image".into()))?;
        Ok(self.last.lock().insert((Picture::encoded(file), size)).0.clone())
    }

    /// A new tab is recorded as soon as it opens, and when it closes, the one before it.
    pub async fn follow_tabs(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let open = turn.get("window/handles").await?;
        let open: Vec<&str> = open.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let (news, next) = {
            let mut tabs = self.tabs.lock();
            let before = tabs.list.last().map(|tab| tab.number).ok_or(Failure::Gone)?;
            tabs.list.retain(|tab| open.contains(&tab.handle.as_str()));
            for handle in &open {
                if tabs.list.iter().all(|tab| tab.handle != *handle) {
                    tabs.add(handle);
                }
            }
            let now = tabs.list.last().ok_or(Failure::Gone)?;
            let is_open = tabs.list.iter().any(|tab| tab.number == before);
            let news =
                if is_open { page::tab_opened(now.number, before) } else { page::tab_closed(before, now.number) };
            (news, (now.number != before).then(|| now.handle.clone()))
        };
        if let Some(handle) = next {
            self.sink.event(Event::now(EventKind::Window, news));
            turn.switch_to(&handle).await?;
        }
        Ok(())
    }

    pub async fn turn_to(&self, name: &str) -> Result<()> {
        let mut turn = self.driver.turn(PATIENCE).await?;
        let handle = {
            let mut tabs = self.tabs.lock();
            let index = Label::find(&tabs.labels(), name)?;
            tabs.list[index..].rotate_left(1);
            tabs.list.last().map(|tab| tab.handle.clone()).unwrap_or_default()
        };
        Ok(turn.switch_to(&handle).await?)
    }

    /// Tells the sink about the tabs and the open dialog.
    pub fn announce(&self) {
        let dialog = self.driver.dialog.lock().clone();
        if std::mem::replace(&mut *self.told_dialog.lock(), dialog.clone()) != dialog {
            dialog.iter().for_each(|dialog| self.sink.event(Event::now(EventKind::Dialog, dialog)));
            // What the page drew just before it cannot be asked for.
            self.sink.send(Observation::TextMissed(Moment::now()));
            self.sink.send(Observation::Dialog(dialog));
        }
        let tabs = self.tabs.lock();
        let Some(tab) = tabs.list.last() else { return };
        let titles = tabs.labels().iter().rev().map(Label::to_string).collect();
        self.sink.send(Observation::Windows { titles, recorded: tab.handle.clone() });
        if !tab.url.is_empty() {
            self.sink.send(Observation::Page { url: tab.url.clone(), title: tab.title.clone() });
        }
    }
}
