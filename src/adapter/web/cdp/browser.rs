//! One running browser: its start, its recorded tab, and calls into that tab's pages.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::attach::hidden_tab;
use super::emulation::Emulation;
use super::reports::Job;
use super::tabs::{Loading, Tabs, World};
use super::{events, reports, screencast};
use crate::adapter::Permission;
use crate::adapter::web::page::{self, Offset};
use crate::adapter::web::wire::{Clock, Connection, Failure, Notices, ROOT, text_of};
use crate::adapter::{Observation, Options, Sink};
use crate::model::{Error, Moment, Result, Size, ms, without_password};

/// A page that takes longer than this to answer is taken to hang.
const PATIENCE: Duration = ms(5000);
/// How long a check waits to learn whether the page still answers.
const PULSE: Duration = ms(1000);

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
    /// The browser is followed for as long as the returned tasks are held.
    pub fn drive(
        (connection, notices): (Connection, Notices),
        sink: Sink,
        viewport: Size,
        emulation: Option<Emulation>,
        options: &Options,
    ) -> (Arc<Self>, Vec<AbortOnDropHandle<()>>) {
        let (reports, jobs) = unbounded_channel();
        let tabs = watch::Sender::new(Tabs { viewport, ..Tabs::default() });
        let browser = Arc::new(Self {
            connection,
            sink,
            tabs,
            last_frame: watch::Sender::new(None),
            last_fingerprint: Mutex::default(),
            reports,
            emulation,
            clock: Clock::default(),
            lens: Mutex::new(Offset::NONE),
            world_name: format!("afterimage {} {}", std::process::id(), Moment::now().millis_after(Moment::default())),
        });
        let tasks = [
            tokio::spawn(events::follow(browser.clone(), notices)),
            tokio::spawn(reports::relay(browser.clone(), jobs, options.text_history.unwrap_or(true))),
            tokio::spawn(screencast::record(browser.clone(), options.interval)),
        ];
        (browser, tasks.map(AbortOnDropHandle::new).into())
    }

    /// Attaches to the first tab and opens `url` in it.
    pub async fn begin(&self, url: &str, permissions: &[Permission], limit: Duration) -> Result<()> {
        let deadline = tokio::time::Instant::now() + limit;
        let attach = async {
            self.connection.send(
                ROOT,
                "Browser.setDownloadBehavior",
                json!({ "behavior": "deny", "eventsEnabled": true }),
            );
            self.grant(permissions).await?;
            self.connection.call(ROOT, "Target.setAutoAttach", super::targets::auto_attach(self)).await?;
            self.wait_until(|tabs| tabs.current().is_some_and(|tab| tab.is_ready)).await;
            // Recording the empty tab first means that nothing of the page's load is missed.
            let _ = timeout(ms(1500), self.last_frame.subscribe().wait_for(Option::is_some)).await;
            Ok::<(), Error>(())
        };
        let slow = |what: String| {
            Error::new(format!("{what} within {} ms.", limit.as_millis())).next("Try again with a larger `timeout_ms`.")
        };
        tokio::time::timeout_at(deadline, attach).await.map_err(|_| slow("The browser did not start".into()))??;
        let opened = tokio::time::timeout_at(deadline, self.navigate(url)).await;
        opened.map_err(|_| slow(format!("{} did not answer", without_password(url))))??;

        let reaches = |stage: Loading| {
            self.wait_until(move |tabs| {
                tabs.current().is_none_or(|tab| {
                    tab.dialog.is_some() || (tab.loading >= stage && tab.url != "about:blank" || url == "about:blank")
                })
            })
        };
        // A slow image must not hold up the start, and a page that never finishes loading is still a page.
        let _ =
            tokio::time::timeout_at(deadline.min(tokio::time::Instant::now() + ms(15_000)), reaches(Loading::Parsed))
                .await;
        let _ = timeout(ms(2000), reaches(Loading::Done)).await;
        self.connection.send(&self.recorded(), "Page.resetNavigationHistory", json!({}));
        if self.connection.is_closed() { Err(Failure::Closed.into()) } else { Ok(()) }
    }

    /// Returns when the server has answered.
    pub async fn navigate(&self, url: &str) -> Result<()> {
        let bare = self.take_login(url);
        let answer = self.connection.call(&self.recorded(), "Page.navigate", json!({ "url": bare })).await?;
        let problem = text_of(&answer["errorText"]);
        let next = match problem {
            // The browser shows its own page for an error without a body, and that is worth seeing.
            "" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" => return Ok(()),
            "net::ERR_INVALID_AUTH_CREDENTIALS" => return Err(page::needs_login(url)),
            "net::ERR_CONNECTION_REFUSED" => "Start the app's server, check the port, and try again.",
            "net::ERR_ABORTED" => "Pass the address of a page, not of a download.",
            "net::ERR_UNSAFE_PORT" => "Browsers refuse this port. Serve the app on another.",
            _ if problem.contains("CERT") || problem.contains("SSL") => {
                "Use http://, or a certificate that this machine trusts."
            }
            _ => "Check the address, and try again.",
        };
        Err(Error::new(format!("{} could not be opened: {problem}.", without_password(url))).next(next).after_input())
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
        for world in self.tabs.borrow().recorded_worlds() {
            self.connection.send(&world.session, "Runtime.callFunctionOn", invocation(&world, "resend", Vec::new()));
        }
        self.announce();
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
            Some(tab) => tab.dialog.as_ref().map_or(Ok(()), |dialog| Err(page::blocked_by(dialog))),
        }
    }

    /// Awaits the page. `None` if a dialog opens meanwhile, since that stalls every answer.
    pub async fn unless_blocked<T>(&self, answer: impl Future<Output = T>) -> Result<Option<T>> {
        tokio::select! {
            biased;
            answer = answer => Ok(Some(answer)),
            () = self.wait_until(|tabs| tabs.dialog().is_some()) => Ok(None),
            () = tokio::time::sleep(PATIENCE) => Err(self.silence()),
        }
    }

    fn silence(&self) -> Error {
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

    /// Runs `method` in the main frame, then waits until what it reported has reached the sink.
    pub async fn synchronize(&self, method: &str) -> Result<()> {
        let is_navigating = || self.tabs.borrow().current().is_some_and(|tab| tab.loading == Loading::Navigating);
        let main = self.tabs.borrow().recorded_worlds().into_iter().next();
        // Each of these is known and reported in its own way; none is a hang.
        let Some(main) = main.filter(|_| self.check_usable().is_ok() && !is_navigating()) else { return Ok(()) };
        let ask = async {
            let asked = Moment::now();
            if self.emulation.is_none()
                && let Some(theirs) = self.invoke(&main, "now", Vec::new()).await?.as_f64()
            {
                self.clock.compare(asked, theirs, Moment::now());
            }
            self.invoke(&main, method, Vec::new()).await
        };
        // Another machine takes longer to answer.
        let changed = match timeout(if self.emulation.is_some() { PULSE } else { PULSE * 3 }, ask).await {
            Ok(answer) => answer.ok().and_then(|at| at.as_f64()).map(|at| self.clock.moment(at)),
            Err(_) if is_navigating() => None,
            Err(_) => return Err(self.silence()),
        };
        let _ = timeout(PULSE, self.await_notices()).await;
        screencast::await_frames_in_flight(self, changed).await;
        Ok(())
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
