//! Hands each of the browser's events to the file that follows its kind.

use std::sync::Arc;

use serde_json::json;
use tokio::sync::mpsc::UnboundedReceiver;

use super::browser::{Browser, Job};
use super::network::Network;
use super::pages::on_page;
use super::protocol::{Message, OtherEvent, PageEvent, TargetEvent};
use super::runtime::on_runtime;
use super::shaping;
use super::targets::{on_crash, on_target};
use crate::adapter::web::wire::Notice;
use crate::model::{Event, EventKind, Fault, Source};

pub async fn follow(browser: Arc<Browser>, mut notices: UnboundedReceiver<Notice>) {
    let mut network = Network::default();
    while let Some(notice) = notices.recv().await {
        match notice {
            Notice::Barrier(done) => drop(browser.reports.send(Job::Barrier(done))),
            Notice::Event { session, method, params } => {
                if let Some(message) = Message::parse(&method, params) {
                    hand_on(&browser, &mut network, &session, message);
                }
            }
        }
    }
    browser.tabs.send_modify(|tabs| tabs.is_closed = true);
    let why = if browser.emulation.is_some() {
        "the browser exited"
    } else {
        "the browser was closed, or the connection to it broke"
    };
    // A browser that quits closes its tabs first.
    let fault = browser.tabs.borrow().current().map(|_| Fault::Disconnected);
    browser.sink.event(Event::now(EventKind::Exit, why).with_fault(fault));
    browser.sink.source(Source::Lost(why.into()));
}

fn hand_on(browser: &Arc<Browser>, network: &mut Network, session: &str, message: Message) {
    match message {
        Message::Page(event) => {
            let fault = match &event {
                PageEvent::FrameNavigated { frame } => network.replace_document(browser, frame),
                _ => None,
            };
            on_page(browser, session, event, fault);
        }
        Message::Network(event) => network.take(browser, session, event),
        Message::Target(event) => {
            if let TargetEvent::DetachedFromTarget { session_id } = &event {
                network.end_session(browser, session_id);
            }
            on_target(browser, session, event);
        }
        Message::Runtime(event) => on_runtime(browser, session, event),
        Message::Other(OtherEvent::RequestPaused { request_id, request }) => {
            shaping::on_paused(browser, session, request_id, &request)
        }
        Message::Other(OtherEvent::AuthRequired { request_id, auth_challenge }) => {
            let mut answer = None;
            browser.tabs.send_modify(|tabs| {
                answer = tabs.login.as_mut().and_then(|login| login.answer(&request_id, &auth_challenge))
            });
            let answer = answer.unwrap_or_else(|| json!({ "response": "Default" }));
            browser.connection.send(
                session,
                "Fetch.continueWithAuth",
                json!({ "requestId": request_id, "authChallengeResponse": answer }),
            );
        }
        Message::Other(OtherEvent::TargetCrashed {}) => on_crash(browser, session),
        Message::Other(OtherEvent::DragIntercepted { data }) => browser.tabs.send_modify(|tabs| tabs.drag = Some(data)),
        Message::Other(OtherEvent::DownloadWillBegin { suggested_filename }) => {
            browser.tell(EventKind::Download, format!("{suggested_filename} (not saved)"));
        }
    }
}
