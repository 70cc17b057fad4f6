//! Follows the recorded tab's requests: which are pending, and which failed.

use std::collections::HashMap;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::browser::Browser;
use crate::adapter::Observation;
use crate::adapter::web::wire::{Failure, text_of};
use crate::model::text::shorten;
use crate::model::{Event, EventKind, Result, ms, without_password};

struct Request {
    session: String,
    frame: String,
    loader: String,
    /// Such as "POST http://localhost/save".
    name: String,
}

#[derive(Default)]
pub struct Network {
    open: HashMap<String, Request>,
}

impl Network {
    pub fn take(&mut self, browser: &Browser, session: &str, notice: &str, params: &Value) {
        let id = text_of(&params["requestId"]);
        match notice {
            "requestWillBeSent" if browser.tabs.borrow().is_recorded(session) => {
                self.begin(browser, session, id, params)
            }
            "responseReceived" => {
                let response = &params["response"];
                let status = response["status"].as_u64().unwrap_or_default();
                if status >= 400 {
                    self.fail(browser, id, &status.to_string());
                } else if text_of(&response["mimeType"]).contains("stream") {
                    self.end(browser, id);
                } else {
                    browser.sink.send(Observation::RequestAnswered(id.to_owned()));
                }
            }
            "loadingFailed" if params["canceled"] != true => {
                let cors = params["corsErrorStatus"]["corsError"].as_str().map(|error| format!("CORS {error}"));
                let blocked = params["blockedReason"].as_str().map(|reason| format!("blocked ({reason})"));
                self.fail(browser, id, &cors.or(blocked).unwrap_or_else(|| text_of(&params["errorText"]).to_owned()));
            }
            "loadingFinished" | "loadingFailed" => drop(self.end(browser, id)),
            _ => {}
        }
    }

    fn begin(&mut self, browser: &Browser, session: &str, id: &str, params: &Value) {
        let (url, kind) = (text_of(&params["request"]["url"]), text_of(&params["type"]));
        // The browser asks for an icon by itself, and most pages in development have none.
        if url.starts_with("data:") || (kind == "Other" && url.ends_with("/favicon.ico")) {
            return;
        }
        let name = format!("{} {}", text_of(&params["request"]["method"]), shorten(&without_password(url), 300));
        if !matches!(kind, "EventSource" | "WebSocket" | "Media" | "Ping" | "Prefetch" | "Other") {
            browser.sink.send(Observation::RequestStarted { id: id.to_owned(), name: name.clone() });
        }
        let (frame, loader) = (text_of(&params["frameId"]).to_owned(), text_of(&params["loaderId"]).to_owned());
        self.open.insert(id.to_owned(), Request { session: session.to_owned(), frame, loader, name });
    }

    fn fail(&mut self, browser: &Browser, id: &str, why: &str) {
        if let Some(request) = self.end(browser, id) {
            browser.sink.event(Event::now(EventKind::RequestFailed, format!("{why} {}", request.name)));
        }
    }

    fn end(&mut self, browser: &Browser, id: &str) -> Option<Request> {
        browser.sink.send(Observation::RequestEnded(id.to_owned()));
        self.open.remove(id)
    }

    /// A document that is replaced by `frame`, or whose session ends, takes its requests along without a word.
    pub fn end_all(&mut self, browser: &Browser, session: &str, frame: Option<&Value>) {
        let is_orphan = |request: &Request| match frame {
            Some(frame) => frame["id"] == request.frame && frame["loaderId"] != request.loader,
            None => request.session == session,
        };
        for (id, _) in self.open.extract_if(|_, request| is_orphan(request)) {
            browser.sink.send(Observation::RequestEnded(id));
        }
    }
}

pub fn conditions(is_offline: bool) -> Value {
    json!({ "offline": is_offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 })
}

impl Browser {
    /// For all tabs that are attached to, with their frames and workers.
    pub async fn set_offline(&self, is_offline: bool) -> Result<()> {
        let mut sessions = Vec::new();
        self.tabs.send_modify(|tabs| {
            tabs.is_offline = is_offline;
            sessions.extend(
                tabs.list
                    .iter()
                    .filter(|tab| tab.is_attached())
                    .map(|tab| tab.session.clone())
                    .chain(tabs.owners.keys().cloned()),
            );
        });
        let (method, recorded) = ("Network.emulateNetworkConditions", self.recorded());
        sessions
            .iter()
            .filter(|&session| *session != recorded)
            .for_each(|session| self.connection.send(session, method, conditions(is_offline)));
        let workers = self.tabs.borrow().shared_workers.clone();
        // A worker that has been stopped answers only when it runs again.
        let _ =
            timeout(ms(500), join_all(workers.iter().map(|worker| self.set_worker_offline(worker, is_offline)))).await;
        self.input(&recorded, method, conditions(is_offline)).await.map(drop)
    }

    /// Sends at once. A worker's requests are its own, so a page's conditions do not hold for them.
    pub fn set_worker_offline(
        &self,
        session: &str,
        is_offline: bool,
    ) -> impl Future<Output = Result<Value, Failure>> + use<> {
        self.connection.send(session, "Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0 }));
        self.connection.call(session, "Network.emulateNetworkConditions", conditions(is_offline))
    }
}
