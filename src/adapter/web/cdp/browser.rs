//! One running browser: its recorded tab, and calls into that tab's pages.

use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{oneshot, watch};

use super::tabs::{Loading, Tab, Tabs, World, hidden_tab};
use crate::adapter::web::page::{self, Offset, Report};
use crate::adapter::web::wire::{Clock, Connection, Failure, text_of};
use crate::adapter::{ColorScheme, Observation, Sink};
use crate::model::{Error, Event, EventKind, Moment, Result, ms};

/// A page that takes longer than this to answer is taken to hang.
const PATIENCE: Duration = ms(5000);

/// How a browser of our own shows its pages.
#[derive(Clone, Copy)]
pub struct Emulation {
    pub is_mobile: bool,
    pub color_scheme: Option<ColorScheme>,
    pub has_position: bool,
}

/// For the task that passes the page script's reports on.
pub enum Job {
    Report(World, Box<Report>),
    /// The text of this world is gone; `None` for that of all.
    Forget(Option<u32>),
    /// Answered once all before it is in the sink.
    Barrier(oneshot::Sender<()>),
}

pub struct Browser {
    pub connection: Connection,
    pub sink: Sink,
    pub tabs: watch::Sender<Tabs>,
    /// When the stream's newest frame of the recorded tab was captured.
    pub last_frame: watch::Sender<Option<Moment>>,
    pub last_fingerprint: Mutex<u128>,
    pub reports: UnboundedSender<Job>,
    /// `None` for a browser that we have attached to.
    pub emulation: Option<Emulation>,
    pub clock: Clock,
    /// As it was last measured.
    pub lens: Mutex<Offset>,
    /// The name of our script's world. Another buffer on the same tab has its own.
    pub world_name: String,
}

impl Browser {
    pub fn is_mobile(&self) -> bool {
        self.emulation.is_some_and(|emulation| emulation.is_mobile)
    }

    pub fn tell(&self, kind: EventKind, text: impl Into<String>) {
        self.sink.event(Event::now(kind, text));
    }

    /// Changes the tab whose own session this is.
    pub fn update(&self, session: &str, change: impl FnOnce(&mut Tab)) {
        self.tabs.send_modify(|tabs| tabs.of(session).filter(|tab| tab.session == session).map_or((), change));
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

    /// Also returns if the browser goes.
    pub async fn wait_until(&self, test: impl Fn(&Tabs) -> bool) {
        let _ = self.tabs.subscribe().wait_for(|tabs| tabs.is_closed || test(tabs)).await;
    }

    pub fn recorded(&self) -> String {
        self.tabs.borrow().recorded.clone()
    }

    /// Returns once all that the browser has said so far is dealt with.
    pub async fn await_notices(&self) {
        let (done, relayed) = oneshot::channel();
        self.connection.after_notices(done);
        let _ = relayed.await;
    }

    /// A tab of someone else's stays where it is, unless the agent asks for it.
    pub fn raise(&self, session: &str) {
        if self.emulation.is_some() {
            self.connection.send(session, "Page.bringToFront", json!({}));
        }
    }

    /// Records and acts on the tab of this session from now on.
    pub fn switch_to(&self, session: &str) {
        self.tabs.send_modify(|tabs| tabs.recorded = session.to_owned());
        let _ = self.reports.send(Job::Forget(None));
        self.raise(session);
        self.tell_worlds("resend");
        self.announce();
    }

    /// Calls a method of the page script in each frame of the recorded tab, and awaits none.
    pub fn tell_worlds(&self, method: &str) {
        for world in self.tabs.borrow().recorded_worlds() {
            self.connection.send(&world.session, "Runtime.callFunctionOn", invocation(&world, method, Vec::new()));
        }
    }

    /// Tells the sink about the tabs and the open dialog.
    pub fn announce(&self) {
        let tabs = self.tabs.borrow();
        let mut list: Vec<_> = tabs.list.iter().collect();
        list.sort_by_key(|tab| tab.session != tabs.recorded);
        let titles = list.into_iter().map(|tab| tab.label().to_string()).collect();
        self.sink.send(Observation::Windows { titles, recorded: tabs.recorded.clone() });
        if let Some(tab) = tabs.current().filter(|tab| !tab.url.is_empty()) {
            self.sink.send(Observation::Page { url: tab.url.clone(), title: tab.title.clone() });
        }
        self.sink.send(Observation::Dialog(tabs.dialog().cloned()));
    }

    /// An error if the page cannot take a command now.
    pub fn check_usable(&self) -> Result<()> {
        let tabs = self.tabs.borrow();
        match tabs.current() {
            None => Err(Failure::Closed.into()),
            _ if tabs.is_closed => Err(Failure::Closed.into()),
            Some(tab) if tab.crashed => Err(Error::new("The page has crashed.").next("Load it again with act `open`.")),
            Some(tab) if tabs.is_stalled && tab.dialog.is_none() => {
                Err(Error::new("The app waits for a native dialog.")
                    .next("Click one of its buttons; view_frame shows them."))
            }
            Some(tab) => tab.dialog.as_ref().map_or(Ok(()), |dialog| Err(page::blocked_by(dialog))),
        }
    }

    /// Awaits the page. `None` if a dialog opens meanwhile, since that stalls every answer.
    pub async fn unless_blocked<T>(&self, answer: impl Future<Output = T>) -> Result<Option<T>> {
        tokio::select! {
            biased;
            answer = answer => Ok(Some(answer)),
            () = self.wait_until(Tabs::is_blocked) => Ok(None),
            () = tokio::time::sleep(PATIENCE) => Err(self.silence()),
        }
    }

    pub fn silence(&self) -> Error {
        match self.tabs.borrow().current() {
            Some(tab) if tab.loading == Loading::Navigating => {
                Error::new("The next page is still loading: its server has not answered.")
                    .next("Wait with verify_from_buffer, or go elsewhere with act `open`.")
            }
            Some(tab) if tab.hidden.is_some() => hidden_tab(tab),
            _ => page::busy(),
        }
    }

    /// Calls a method of the page script, with arguments in the protocol's own form. Null if the document went away.
    pub async fn invoke(&self, world: &World, method: &str, arguments: Vec<Value>) -> Result<Value> {
        self.check_usable()?;
        let call = self.connection.call(&world.session, "Runtime.callFunctionOn", invocation(world, method, arguments));
        let mut answer = match self.unless_blocked(call).await? {
            Some(Ok(answer)) => answer,
            Some(Err(Failure::Closed)) => return Err(Failure::Closed.into()),
            Some(Err(Failure::Refused(_))) | None => return self.check_usable().map(|()| Value::Null),
        };
        match answer.get("exceptionDetails") {
            Some(details) => Err(page::unreadable(text_of(&details["exception"]["description"]))),
            None => Ok(answer["result"]["value"].take()),
        }
    }
}

fn invocation(world: &World, method: &str, arguments: Vec<Value>) -> Value {
    json!({
        "functionDeclaration": format!("(...values) => globalThis.__afterimage?.{method}(...values)"),
        "executionContextId": world.context,
        "arguments": arguments,
        "returnByValue": true,
        "awaitPromise": true,
    })
}
