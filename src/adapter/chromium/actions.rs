//! Hands each action to its doer, and does those that concern the tab as a whole.

use serde_json::{Value, json};
use url::Url;

use super::browser::Browser;
use super::checked_viewport;
use super::connection::Failure;
use crate::model::text::quote;
use crate::model::{Action, Error, Orientation, Result, Size, ms};

impl Browser {
    pub async fn perform(&self, action: Action) -> Result<()> {
        let is_crashed = self.tabs.borrow().current().is_some_and(|tab| tab.crashed);
        match action {
            Action::AcceptDialog(answer) => return self.answer_dialog(true, answer).await,
            Action::DismissDialog => return self.answer_dialog(false, None).await,
            Action::Open(address) if is_crashed => return self.open(&address).await,
            _ => self.check_usable()?,
        }
        match action {
            Action::Click { at, button, count, hold } => self.click(at, button, count, hold).await,
            Action::Hover(at) => self.hover(at).await,
            Action::Scroll { at, by } => self.scroll(at, by).await,
            Action::Swipe { from, to } => self.swipe(from, to).await,
            Action::Drag { from, to } => self.drag(from, to).await,
            Action::Type { text, field } => self.type_text(&text, field.as_ref()).await,
            Action::Fill { text, field } => self.fill(&text, field.as_ref()).await,
            Action::Press { chords, field } => self.press(&chords, field.as_ref()).await,
            Action::Select { option, field } => self.select(&option, &field).await,
            Action::FocusElement(field) => self.press(&[], Some(&field)).await,
            Action::Open(address) => self.open(&address).await,
            Action::Back => self.back().await,
            Action::Resize(size) => self.resize(size).await,
            Action::Rotate(orientation) => {
                let Size { width, height } = self.tabs.borrow().viewport;
                let is_turned = (width > height) != (orientation == Orientation::Landscape);
                self.resize(if is_turned { Size::new(height, width) } else { Size::new(width, height) }).await
            }
            Action::FocusWindow(name) => {
                let session = self.tabs.borrow().find(&name)?.session.clone();
                if session != self.recorded() {
                    self.and_await_a_frame(async { self.switch_to(&session) }).await;
                }
                Ok(())
            }
            Action::AcceptDialog(_) | Action::DismissDialog => Ok(()),
            Action::PressButton(_) | Action::LaunchApp(_) | Action::TerminateApp(_) => {
                Err(Error::new(format!("A web page cannot {}. Nothing was done.", action.name()))
                    .next("That is for android and ios targets. Use `open` to go to another page."))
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
            return Err(Error::new("No alert, confirm or prompt is open.")
                .next("A dialog that the page draws itself is closed by clicking its button."));
        }
        let mut params = json!({ "accept": accept });
        if let Some(answer) = answer {
            params["promptText"] = answer.into();
        }
        self.connection.call(&self.recorded(), "Page.handleJavaScriptDialog", params).await?;
        let (done, closed) = tokio::sync::oneshot::channel();
        self.connection.after_notices(done);
        let _ = closed.await;
        Ok(())
    }

    async fn open(&self, address: &str) -> Result<()> {
        let current = self.tabs.borrow().current().and_then(|tab| Url::parse(&tab.url).ok());
        let url = Url::options().base_url(current.as_ref()).parse(address).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https" | "file" | "about")).ok_or_else(|| {
            Error::new(format!("{} is not the address of a page.", quote(address)))
                .next("Pass an http, https or file URL, or a path such as /settings.")
        })?;
        // A slow server is no error: the request stays pending, and the next check says so.
        self.unless_blocked(self.navigate(url.as_str())).await.ok().flatten().unwrap_or(Ok(()))
    }

    async fn back(&self) -> Result<()> {
        let session = self.recorded();
        let history = self.connection.call(&session, "Page.getNavigationHistory", json!({})).await?;
        let index = history["currentIndex"].as_u64().and_then(|index| index.checked_sub(1));
        let entry =
            index.map(|index| &history["entries"][index as usize]).filter(|entry| entry["url"] != "about:blank");
        let entry =
            entry.ok_or_else(|| Error::new("This tab has no page to go back to.").next("Use act `open` instead."))?;
        self.input(&session, "Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] })).await.map(drop)
    }

    async fn resize(&self, size: Size) -> Result<()> {
        if checked_viewport(size)? != self.tabs.borrow().viewport {
            self.tabs.send_modify(|tabs| tabs.viewport = size);
            let mut sessions: Vec<String> = self.tabs.borrow().list.iter().map(|tab| tab.session.clone()).collect();
            sessions.sort_by_key(|session| *session == self.recorded());
            let fit_all = async {
                for session in &sessions {
                    self.fit(session).await;
                }
            };
            self.and_await_a_frame(fit_all).await;
        }
        Ok(())
    }

    /// After a change of geometry, nothing may be measured against the old frame.
    async fn and_await_a_frame(&self, change: impl Future<Output = ()>) {
        let mut frames = self.last_frame.subscribe();
        change.await;
        let _ = tokio::time::timeout(ms(3000), frames.changed()).await;
    }
}
