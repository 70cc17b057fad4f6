//! One driven browser: its start, its polls, and its tabs.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

use super::bidi::Bidi;
use super::driver::{Driver, Failure, Turn};
use super::survey::Documents;
use crate::adapter::polling::Shot;
use crate::adapter::web::page::{self, Label};
use crate::adapter::web::wire::{self, Clock, text_of};
use crate::adapter::{Observation, Options, Sink};
use crate::model::{Error, Event, EventKind, Moment, Picture, Result, Size, ms, size_in, without_password};

/// A page that takes longer than this over a command is taken to hang.
pub const PATIENCE: Duration = ms(8000);
/// How long a check waits to learn whether the page still answers.
const PULSE: Duration = ms(3000);
/// A poll keeps its turn while the page hangs, so that no action is queued that would be carried out much later.
const HANG: Duration = ms(120_000);

/// For a page that shows a dialog as it loads. Firefox asks for a login in one that looks like any other.
pub async fn check_login(url: Option<&Url>) -> Result<()> {
    match url {
        Some(url) if wire::refuses_login(url).await => Err(page::needs_login(url.as_str())),
        _ => Ok(()),
    }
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
    last: Mutex<Option<(Picture, Size)>>,
    told_dialog: Mutex<Option<String>>,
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

    /// Opens the page, unless an app brings its own, and waits a while for it to load.
    pub async fn begin(&self, url: Option<&Url>) -> Result<()> {
        let mut turn = self.driver.turn(HANG).await?;
        if let Some(url) = url {
            turn.post("url", json!({ "url": url.as_str() })).await?;
        }
        let (began, mut parsed) = (Moment::now(), None);
        loop {
            let arrived = match self.survey(&mut turn).await {
                Ok(main) => Some(main)
                    .filter(|main| main.url != "about:blank" || url.is_some_and(|url| url.scheme() == "about")),
                Err(Failure::Dialog(_)) => return check_login(url).await,
                Err(Failure::Script(_) | Failure::Refused(_)) => None,
                Err(failure) => return Err(failure.into()),
            };
            if arrived.as_ref().is_some_and(|main| main.is_error_page) {
                return Err(Error::new(format!(
                    "The browser could not open {}.",
                    without_password(url.map_or("the app's page", Url::as_str))
                ))
                .next(
                    "Check the address, and that its server runs. A remote browser's localhost is not this machine.",
                ));
            }
            parsed = parsed.or(arrived.as_ref().filter(|main| main.is_parsed).map(|_| Moment::now()));
            // A slow image must not hold up the start, and a page that never finishes loading is still a page.
            let is_overdue =
                parsed.is_some_and(|at| Moment::now() - at > ms(2000)) || Moment::now() - began > ms(15_000);
            if arrived.is_some_and(|main| main.is_loaded || is_overdue) {
                return Ok(());
            }
            tokio::time::sleep(ms(20)).await;
        }
    }

    pub fn size(&self) -> Size {
        self.last.lock().as_ref().map_or_else(Size::default, |(_, size)| *size)
    }

    pub async fn poll(&self) -> Result<Shot> {
        let mut turn = self.driver.turn(HANG).await?;
        Ok(self.look(&mut turn).await?)
    }

    /// The tabs, a screenshot, and what the page has reported.
    async fn look(&self, turn: &mut Turn<'_>) -> Result<Shot, Failure> {
        self.follow_tabs(turn).await?;
        let at = Some(Moment::now());
        let shot = self.screenshot(turn).await;
        if shot.is_err() || self.survey(turn).await.is_err() {
            self.sink.send(Observation::TextMissed(Moment::now()));
        }
        self.announce();
        let picture = match shot {
            Err(Failure::Dialog(dialog)) => {
                self.last.lock().clone().map(|(picture, _)| picture).ok_or(Failure::Dialog(dialog))?
            }
            shot => shot?,
        };
        Ok(Shot { at, picture })
    }

    pub async fn screenshot(&self, turn: &mut Turn<'_>) -> Result<Picture, Failure> {
        turn.enter(&[]).await?;
        let file = BASE64_STANDARD.decode(text_of(&turn.get("screenshot").await?)).unwrap_or_default();
        let size = size_in(&file).ok_or_else(|| Failure::Refused("its screenshot is no image".into()))?;
        Ok(self.last.lock().insert((Picture::encoded(file), size)).0.clone())
    }

    /// With `is_before_mark`, it waits for what the page is about to draw, and takes a frame of that.
    pub async fn catch_up(&self, is_before_mark: bool) -> Result<()> {
        let work = async {
            let mut turn = self.driver.turn(PULSE).await?;
            self.follow_tabs(&mut turn).await?;
            self.survey(&mut turn).await?;
            if is_before_mark {
                turn.run(&[], "return window.__afterimage?.finishDrawing()", json!([])).await?;
                let shot = self.look(&mut turn).await?;
                self.sink.frame(shot.at.unwrap_or_else(Moment::now), shot.picture);
            }
            Ok(())
        };
        let outcome = work.await;
        self.announce();
        // Each of the others is known and reported in its own way; none is a hang.
        if matches!(outcome, Err(Failure::Silent)) { Err(page::busy()) } else { Ok(()) }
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
