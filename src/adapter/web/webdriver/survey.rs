//! Collects the reports of the recorded tab's documents, and puts the page script into those that lack it.

use serde::Deserialize;
use serde_json::json;

use super::browser::Browser;
use super::documents::{Known, Route};
use super::driver::{Failure, Turn};
use crate::adapter::Observation;
use crate::adapter::web::page::{self, FramePlace, Measured, Report, TextTracker};
use crate::model::{Event, EventKind, Fault, Moment, Rect, Unread, without_password};

/// The key under which the frames without mail are reported as unread. No document has the serial 0.
const SILENT_FRAMES: u64 = 0;

/// The answer to `collect` in `mailbox.js`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mail {
    token: String,
    now: f64,
    pub url: String,
    title: String,
    pub is_error_page: bool,
    pub is_parsed: bool,
    pub is_loaded: bool,
    width: f64,
    reports: Vec<String>,
    has_overflowed: bool,
    frames: Vec<Child>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Child {
    owner: u32,
    measured: Measured,
    mail: Option<Mail>,
    #[serde(default)]
    is_late: bool,
}

/// Returns the main document's mail.
pub async fn survey(browser: &Browser, turn: &mut Turn<'_>) -> Result<Mail, Failure> {
    if browser.size().width == 0 {
        browser.screenshot(turn).await?;
    }
    let (mut main, mut bare) = collect(browser, turn).await?;
    if main.is_none() {
        turn.run(&[], page::SCRIPT_WITH_MAILBOX, json!([])).await?;
        (main, bare) = collect(browser, turn).await?;
    }
    let bare = browser.documents.lock().worth_a_try(bare);
    if !bare.is_empty() {
        // One that has the script may have announced itself before its parent could hear it.
        let script = format!("window.__afterimageMail?.announce(); {}", page::SCRIPT_WITH_MAILBOX);
        for path in &bare {
            let _ = turn.run(path, &script, json!([])).await;
        }
        let refocus = "if (!/FRAME/.test(document.activeElement?.tagName)) focus(); return new Promise((done) => setTimeout(done, 20))";
        turn.run(&[], refocus, json!([])).await?;
        main = collect(browser, turn).await?.0;
    }
    main.ok_or_else(|| Failure::Script("the page went elsewhere".into()))
}

/// Also returns the paths of the iframes that lack the script.
async fn collect(browser: &Browser, turn: &mut Turn<'_>) -> Result<(Option<Mail>, Vec<Vec<u32>>), Failure> {
    let (tokens, asked) = (browser.documents.lock().tokens(), Moment::now());
    let main = turn.ask(&[], None, "collect", json!([tokens])).await;
    // A dialog keeps the script from running at all.
    browser.documents.lock().is_mail_out = !matches!(main, Ok(_) | Err(Failure::Dialog(_)));
    let main = main?;
    let main: Option<Mail> = serde_json::from_value(main).map_err(|error| Failure::Script(error.to_string()))?;
    let Some(mut main) = main else { return Ok((None, Vec::new())) };
    let (mut seen, mut silent, mut bare) = (vec![main.token.clone()], Vec::new(), Vec::new());
    let mut unread = Vec::new();
    take(browser, &mut main, Route::default(), asked);
    let mut children = onward(&Route::default(), &mut main);
    while let Some((route, child)) = children.pop() {
        let Some(mut mail) = child.mail else {
            unread.extend(FramePlace::of(browser.lens(), browser.size(), &route.steps).map(|place| place.visible));
            if child.is_late {
                silent.push(route.owners)
            } else {
                bare.push(route.owners)
            }
            continue;
        };
        children.extend(onward(&route, &mut mail));
        take(browser, &mut mail, route, asked);
        seen.push(mail.token);
    }
    let unread = unread.into_iter().filter(|rect| !rect.is_empty()).reduce(Rect::union);
    browser.sink.send(match unread {
        Some(rect) => Observation::Unread(SILENT_FRAMES, Unread::new(Some(rect), asked, "A frame does not answer.")),
        None => Observation::UnreadEnded(Moment::now(), SILENT_FRAMES),
    });
    let mut documents = browser.documents.lock();
    let has_gone = |known: &mut Known| {
        !seen.contains(&known.token) && !silent.iter().any(|path| known.route.owners.starts_with(path))
    };
    documents.list.extract_if(.., has_gone).for_each(|gone| gone.tracker.close(&browser.sink, Moment::now()));
    documents.list.sort_by_key(|known| known.route.owners.len());
    Ok((Some(main), bare))
}

fn take(browser: &Browser, mail: &mut Mail, route: Route, asked: Moment) {
    let is_new = mail.has_overflowed || browser.documents.lock().list.iter().all(|known| known.token != mail.token);
    if route.owners.is_empty() {
        browser.clock.compare(asked, mail.now, Moment::now());
        browser.documents.lock().width = Some(mail.width);
        note_address(browser, mail, is_new);
    }
    // The last words of the document before it went unheard, and maybe its own first.
    if is_new {
        browser.sink.send(Observation::TextMissed(Moment::now()));
    }
    let place = FramePlace::of(browser.lens(), browser.size(), &route.steps);
    let mut documents = browser.documents.lock();
    if is_new {
        documents.made += 1;
        let serial = documents.made;
        // Its forerunner's lines go before its own come.
        let is_replaced = |known: &mut Known| known.route.owners == route.owners;
        let first = mail.reports.first().and_then(|report| serde_json::from_str::<Report>(report).ok());
        let at = first.map_or_else(Moment::now, |report| browser.clock.moment(report.at));
        documents.list.extract_if(.., is_replaced).for_each(|gone| gone.tracker.close(&browser.sink, at));
        documents.list.push(Known {
            serial,
            token: mail.token.clone(),
            route: route.clone(),
            tracker: TextTracker::new(serial),
        });
    }
    if let Some(known) = documents.list.iter_mut().find(|known| known.token == mail.token) {
        (known.route, known.tracker.place) = (route, place);
        for mut report in mail.reports.drain(..).filter_map(|report| serde_json::from_str::<Report>(&report).ok()) {
            report.secret.take().into_iter().for_each(|secret| browser.sink.send(Observation::SecretSeen(secret)));
            known.tracker.take(&browser.sink, browser.clock.moment(report.at), report);
        }
        known.tracker.tell(&browser.sink, Moment::now());
    }
}

fn note_address(browser: &Browser, mail: &Mail, is_new: bool) {
    let mut tabs = browser.tabs.lock();
    let Some(tab) = tabs.list.last_mut() else { return };
    tab.title.clone_from(&mail.title);
    let before = std::mem::replace(&mut tab.url, mail.url.clone());
    if is_new && mail.is_error_page {
        let event = Event::now(EventKind::RequestFailed, format!("not loaded {}", without_password(&mail.url)));
        browser.sink.event(event.with_fault(Fault::PageFailed(None)));
    } else if before != mail.url && !mail.url.starts_with("about:") {
        browser.sink.event(Event::now(EventKind::Navigation, without_password(&mail.url)));
    }
}

/// The iframes that are drawn.
fn onward(route: &Route, mail: &mut Mail) -> Vec<(Route, Child)> {
    let step = |child: &Child| Route {
        owners: [&route.owners[..], &[child.owner]].concat(),
        steps: [route.steps.clone(), vec![child.measured.clone()]].concat(),
    };
    mail.frames.drain(..).filter(|child| child.measured.is_drawn()).map(|child| (step(&child), child)).collect()
}
