//! Follows a page's frames, navigations and dialogs.

use super::browser::Browser;
use super::protocol::PageEvent;
use super::screencast;
use super::tabs::Loading;
use crate::model::{Event, EventKind, Fault, Moment, without_password};

/// `fault` is that of the document which has just arrived.
pub fn on_page(browser: &Browser, session: &str, event: PageEvent, fault: Option<Fault>) {
    let is_main =
        |frame: &str| browser.tabs.borrow().list.iter().any(|tab| tab.session == session && tab.target == frame);
    let advance = |stage: Loading| browser.update(session, |tab| tab.loading = stage);
    let arrive = |url: String, is_new_document: bool| {
        let mut is_new = is_new_document && url != "about:blank";
        browser.update(session, |tab| {
            is_new |= std::mem::replace(&mut tab.url, url.clone()) != url && !url.starts_with("about:")
        });
        if is_new && browser.recorded() == session {
            browser.sink.event(Event::now(EventKind::Navigation, without_password(&url)).with_fault(fault));
        }
        browser.announce();
    };
    match event {
        PageEvent::ScreencastFrame(frame) => screencast::take_frame(browser, session, &frame),
        PageEvent::FrameAttached { frame_id, parent_frame_id } => {
            browser.tabs.send_modify(|tabs| drop(tabs.parents.insert(frame_id, parent_frame_id)));
        }
        PageEvent::FrameDetached { frame_id, reason } if reason.as_deref() != Some("swap") => {
            browser.tabs.send_modify(|tabs| drop(tabs.parents.remove(&frame_id)));
        }
        PageEvent::FrameStartedLoading { frame_id } if is_main(&frame_id) => advance(Loading::Navigating),
        PageEvent::FrameStoppedLoading { frame_id } if is_main(&frame_id) => advance(Loading::Done),
        PageEvent::DomContentEventFired {} => advance(Loading::Parsed),
        PageEvent::FrameNavigated { frame } if is_main(&frame.id) => {
            browser.update(session, |tab| {
                (tab.loading, tab.crashed, tab.title) = (Loading::Committed, false, String::new())
            });
            arrive(frame.unreachable_url.unwrap_or(frame.url) + &frame.url_fragment, true);
        }
        PageEvent::NavigatedWithinDocument { frame_id, url } if is_main(&frame_id) => arrive(url, false),
        PageEvent::JavascriptDialogOpening { r#type: kind, message } => {
            let dialog = format!("{kind}: {}", if kind == "beforeunload" { "leave this page?" } else { &message });
            browser.tell(EventKind::Dialog, dialog.clone());
            browser.update(session, |tab| tab.dialog = Some(dialog));
            // Tabs can share a process, so a dialog in another one may block the recorded one too.
            if browser.recorded() == session { browser.announce() } else { browser.switch_to(session) }
        }
        PageEvent::JavascriptDialogClosed {} => {
            browser.update(session, |tab| tab.dialog = None);
            browser.tabs.send_modify(|tabs| tabs.dialogs_closed += 1);
            browser.announce();
        }
        PageEvent::ScreencastVisibilityChanged { visible } if browser.emulation.is_none() => {
            browser.update(session, |tab| match visible {
                true => tab.hidden.take().into_iter().for_each(|since| browser.sink.gap(since, "the tab was hidden")),
                false => tab.hidden = tab.hidden.or(Some(Moment::now())),
            });
        }
        _ => {}
    }
}
