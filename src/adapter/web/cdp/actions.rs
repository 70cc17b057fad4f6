//! Hands each action to its doer, and does those that concern the tab as a whole.

use serde_json::{Value, json};

use super::attach::{ANSWER_LIMIT, silent_tab};
use super::browser::Browser;
use super::tabs::{Loading, Tabs};
use crate::adapter::web::page::{self, Host};
use crate::adapter::web::wire::{Failure, ROOT};
use crate::model::{Action, Button, Error, Point, Result, Size, ms};

impl Browser {
    pub async fn perform(&self, action: Action) -> Result<()> {
        let is_crashed = self.tabs.borrow().current().is_some_and(|tab| tab.crashed);
        match action {
            Action::AcceptDialog(answer) => return self.answer_dialog(true, answer).await,
            Action::DismissDialog => return self.answer_dialog(false, None).await,
            Action::Open(address) if is_crashed => return self.open(&address).await,
            Action::FocusWindow(name) if !self.has_dialog() => return self.turn_to(&name).await,
            _ => self.check_usable()?,
        }
        let (page, lens) = (self.page(), self.lens().await?);
        let own = |point: Point| lens.undo(point);
        match action {
            Action::Click { at, button: Button::Left, count, hold } if self.is_mobile() => {
                self.tap(own(at), count, hold).await
            }
            Action::Click { at, button, count, hold } => self.click(own(at), button, count, hold).await,
            Action::Hover(at) => self.hover(own(at)).await,
            Action::Scroll { at, by } => self.scroll(own(at), own(by)).await,
            Action::Swipe { from, to } => self.swipe(own(from), own(to)).await,
            Action::Drag { from, to } => self.drag(own(from), own(to)).await,
            Action::Type { text, field } => page.type_text(&text, field.as_ref()).await,
            Action::Fill { text, field } => page.fill(&text, field.as_ref()).await,
            Action::Press { chords, field } => page.press(&chords, field.as_ref()).await,
            Action::Select { option, field } => page.select(&option, &field).await,
            Action::Upload { paths, field } => page.upload(&paths, field.as_ref()).await,
            Action::FocusElement(field) => page.press(&[], Some(&field)).await,
            Action::GoOffline => self.set_offline(true).await,
            Action::GoOnline => self.set_offline(false).await,
            Action::Open(address) => self.open(&address).await,
            Action::Back => self.back().await,
            Action::Resize(size) => self.resize(size).await,
            Action::Rotate(orientation) => {
                let size = self.tabs.borrow().viewport;
                self.resize(orientation.of(size)).await
            }
            Action::FocusWindow(_) | Action::AcceptDialog(_) | Action::DismissDialog => Ok(()),
            Action::PressButton(_) | Action::LaunchApp(_) | Action::TerminateApp(_) => {
                Err(page::only_for_phones(action.name()))
            }
        }
    }

    /// Sends input to the recorded tab and waits until the page has taken it. False if it opened a dialog or closed
    /// the tab, so that no more can follow.
    pub async fn input(&self, session: &str, method: &str, params: Value) -> Result<bool> {
        match self.unless_blocked(self.connection.call(session, method, params)).await.map_err(Error::after_input)? {
            Some(Ok(_)) => Ok(true),
            Some(Err(Failure::Refused(why))) if why.contains("closed") || why.contains("not found") => Ok(false),
            Some(Err(failure)) => Err(failure.into()),
            None => Ok(false),
        }
    }

    async fn answer_dialog(&self, accept: bool, answer: Option<String>) -> Result<()> {
        if self.tabs.borrow().dialog().is_none() {
            self.check_usable()?;
            return Err(page::no_dialog());
        }
        let mut params = json!({ "accept": accept });
        if let Some(answer) = answer {
            params["promptText"] = answer.into();
        }
        self.connection.call(&self.recorded(), "Page.handleJavaScriptDialog", params).await?;
        self.await_notices().await;
        Ok(())
    }

    async fn turn_to(&self, name: &str) -> Result<()> {
        let (target, session, is_attached) =
            self.tabs.borrow().find(name).map(|tab| (tab.target.clone(), tab.session.clone(), tab.is_attached()))?;
        self.connection.call(ROOT, "Target.activateTarget", json!({ "targetId": target })).await?;
        let change = async {
            if is_attached {
                self.switch_to(&session);
                return Ok(());
            }
            tokio::time::timeout(ANSWER_LIMIT, self.attach_to(&target)).await.unwrap_or_else(|_| Err(silent_tab()))
        };
        if session == self.recorded() { Ok(()) } else { self.and_await_a_frame(change).await }
    }

    async fn open(&self, address: &str) -> Result<()> {
        let url = page::destination(self.tabs.borrow().current().map_or("", |tab| &tab.url), address)?;
        // The browser loses a navigation that comes just as the one before it arrives. A slow one is only replaced.
        self.await_arrival().await;
        if url.fragment().is_some()
            && self.tabs.borrow().current().is_some_and(|tab| tab.url == url.as_str() && !tab.crashed)
        {
            // Going to the same fragment would load nothing.
            self.input(&self.recorded(), "Page.reload", json!({})).await?;
        } else if let Ok(Some(answer)) = self.unless_blocked(self.navigate(url.as_str())).await {
            answer?;
        } else {
            // A slow server is no error: the request stays pending, and the next check says so.
            return Ok(());
        }
        self.await_arrival().await;
        Ok(())
    }

    /// Waits a moment for a document that is on its way, so that the next call does not meet the one before it.
    async fn await_arrival(&self) {
        let has_arrived =
            |tabs: &Tabs| tabs.current().is_none_or(|tab| tab.loading != Loading::Navigating || tab.dialog.is_some());
        let arrival = async {
            self.await_notices().await;
            self.wait_until(has_arrived).await;
        };
        let _ = tokio::time::timeout(ms(1000), arrival).await;
    }

    async fn back(&self) -> Result<()> {
        let session = self.recorded();
        let history = self.connection.call(&session, "Page.getNavigationHistory", json!({})).await?;
        let index = history["currentIndex"].as_u64().and_then(|index| index.checked_sub(1));
        let entry =
            index.map(|index| &history["entries"][index as usize]).filter(|entry| entry["url"] != "about:blank");
        let entry = entry.ok_or_else(page::no_way_back)?;
        self.input(&session, "Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] })).await?;
        self.await_arrival().await;
        Ok(())
    }

    async fn resize(&self, size: Size) -> Result<()> {
        if self.emulation.is_none() {
            return Err(Error::new("A browser that is attached to keeps its size.")
                .nothing_was("done")
                .next("Resize its window, or record the page by its URL."));
        }
        if page::checked_viewport(size)? != self.tabs.borrow().viewport {
            self.tabs.send_modify(|tabs| tabs.viewport = size);
            let mut sessions: Vec<String> = self.tabs.borrow().list.iter().map(|tab| tab.session.clone()).collect();
            sessions.sort_by_key(|session| *session == self.recorded());
            let fit_all = async {
                for session in &sessions {
                    self.fit(session).await;
                }
                Ok(())
            };
            self.and_await_a_frame(fit_all).await?;
        }
        Ok(())
    }

    /// After a change of geometry, nothing may be measured against the old frame.
    async fn and_await_a_frame(&self, change: impl Future<Output = Result<()>>) -> Result<()> {
        let mut frames = self.last_frame.subscribe();
        change.await?;
        let _ = tokio::time::timeout(ms(3000), frames.changed()).await;
        Ok(())
    }
}
