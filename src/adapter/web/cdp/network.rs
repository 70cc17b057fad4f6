//! Follows the recorded tab's requests: which are pending, and which failed.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use super::browser::Browser;
use super::protocol::{Frame, NetworkEvent};
use crate::adapter::Observation;
use crate::model::text::shorten;
use crate::model::{Event, EventKind, Fault, without_password};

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
    /// The address of each socket.
    sockets: HashMap<String, String>,
    /// The sockets whose last message has had no answer.
    unanswered: HashSet<String>,
    /// The error status of each frame's next document. It is known before the document arrives.
    failed_pages: HashMap<String, u16>,
    /// A body may hold a password, which its plain hash would give away.
    salt: RandomState,
}

impl Network {
    pub fn take(&mut self, browser: &Browser, session: &str, event: NetworkEvent) {
        match event {
            NetworkEvent::RequestWillBeSent { request_id, request, r#type: kind, frame_id, loader_id } => {
                let (kind, frame, url) = (kind.unwrap_or_default(), frame_id.unwrap_or_default(), request.url);
                if kind == "Document" {
                    self.failed_pages.remove(&frame);
                }
                // The browser asks for an icon by itself, and most pages in development have none.
                let is_icon = kind == "Other" && url.ends_with("/favicon.ico");
                if is_icon || url.starts_with("data:") || !browser.tabs.borrow().is_recorded(session) {
                    return;
                }
                let name = format!("{} {}", request.method, shorten(&without_password(&url), 300));
                // The end of a shared worker's script is told to that worker alone.
                let is_worker = kind == "Script" && loader_id.is_empty();
                if !is_worker
                    && !matches!(kind.as_str(), "EventSource" | "WebSocket" | "Media" | "Ping" | "Prefetch" | "Other")
                {
                    browser.sink.send(Observation::RequestStarted { id: request_id.clone(), name: name.clone() });
                    if request.method != "GET" && request.post_data.is_some() == request.has_post_data {
                        let hash = self.salt.hash_one(&request.post_data) as u32;
                        browser.sink.send(Observation::RequestBody(request_id.clone(), hash));
                    }
                }
                self.open.insert(request_id, Request { session: session.to_owned(), frame, loader: loader_id, name });
            }
            NetworkEvent::WebSocketCreated { request_id, url } => {
                // A query often holds a token.
                self.sockets
                    .insert(request_id, shorten(&without_password(url.split('?').next().unwrap_or_default()), 300));
            }
            NetworkEvent::WebSocketFrameSent { request_id } => {
                if browser.tabs.borrow().is_recorded(session) {
                    let name = format!("WebSocket {}", self.sockets.get(&request_id).map_or("message", String::as_str));
                    self.unanswered.insert(request_id.clone());
                    browser.sink.send(Observation::MessageSent { id: request_id, name });
                }
            }
            NetworkEvent::WebSocketFrameReceived { request_id } => self.end_message(browser, request_id),
            NetworkEvent::WebSocketClosed { request_id } => {
                self.sockets.remove(&request_id);
                self.end_message(browser, request_id);
            }
            NetworkEvent::ResponseReceived { request_id, response, r#type: kind, frame_id } => {
                browser.sink.send(Observation::RequestStatus(request_id.clone(), response.status as u16));
                if response.status >= 400 {
                    self.failed_pages
                        .extend(frame_id.filter(|_| kind == "Document").map(|frame| (frame, response.status as u16)));
                    self.fail(browser, &request_id, &response.status.to_string());
                } else if response.mime_type.contains("stream") {
                    self.end(browser, &request_id);
                } else {
                    browser.sink.send(Observation::RequestAnswered(request_id));
                }
            }
            NetworkEvent::LoadingFinished { request_id }
            | NetworkEvent::LoadingFailed { request_id, canceled: Some(true), .. } => {
                self.end(browser, &request_id);
            }
            NetworkEvent::LoadingFailed { request_id, error_text, blocked_reason, cors_error_status, .. } => {
                browser.sink.send(Observation::RequestStatus(request_id.clone(), 0));
                let cors = cors_error_status.map(|status| format!("CORS {}", status.cors_error));
                let blocked = blocked_reason.map(|reason| format!("blocked ({reason})"));
                self.fail(browser, &request_id, &cors.or(blocked).unwrap_or(error_text));
            }
        }
    }

    fn end_message(&mut self, browser: &Browser, socket: String) {
        if self.unanswered.remove(&socket) {
            browser.sink.send(Observation::RequestEnded(socket));
        }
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

    /// The old document takes its requests along without a word. Returns the fault of the new one.
    pub fn replace_document(&mut self, browser: &Browser, frame: &Frame) -> Option<Fault> {
        self.end_all(browser, |request| request.frame == frame.id && request.loader != frame.loader_id);
        let status = self.failed_pages.remove(&frame.id);
        (status.is_some() || frame.unreachable_url.is_some()).then_some(Fault::PageFailed(status))
    }

    pub fn end_session(&mut self, browser: &Browser, session: &str) {
        self.end_all(browser, |request| request.session == session);
    }

    fn end_all(&mut self, browser: &Browser, is_orphan: impl Fn(&Request) -> bool) {
        for (id, _) in self.open.extract_if(|_, request| is_orphan(request)) {
            browser.sink.send(Observation::RequestEnded(id));
        }
    }
}
