//! Collects the reports of the recorded tab's documents, and puts the page script into those that lack it.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::json;

use super::browser::Browser;
use super::driver::{Failure, Turn};
use crate::adapter::Observation;
use crate::adapter::web::page::{self, FramePlace, Measured, Offset, Report, Serial, TextTracker};
use crate::model::{Event, EventKind, Fault, Moment, Rect, Unread, without_password};

/// Each takes a few commands, so a page full of advertisements gets them over several polls.
const MAX_INSTALLED: usize = 4;
/// An iframe that allows no scripts is given up on.
const MAX_TRIES: u8 = 3;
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

/// How a document is reached.
#[derive(Clone, Default)]
pub struct Route {
    /// The iframes that lead to it, by the page script's ids.
    pub owners: Vec<u32>,
    pub steps: Vec<Measured>,
}

pub struct Known {
    pub serial: Serial,
    /// The page script's own name for itself.
    pub token: String,
    pub route: Route,
    tracker: TextTracker,
}

/// The main one is first.
#[derive(Default)]
pub struct Documents {
    pub list: Vec<Known>,
    made: Serial,
    /// Mail was asked for and has not been read. If its call was given up, its reports are lost.
    is_mail_out: bool,
    /// How often each iframe that lacks the script has been given it.
    tries: HashMap<Vec<u32>, u8>,
    /// The main document's width, in its own pixels.
    width: Option<f64>,
}

impl Documents {
    /// Those of the documents whose ledgers are right. The others send all their lines again.
    fn tokens(&mut self) -> Vec<String> {
        if std::mem::replace(&mut self.is_mail_out, true) {
            self.list.iter_mut().for_each(|known| known.token.clear());
        }
        self.list.iter().map(|known| known.token.clone()).collect()
    }

    fn worth_a_try(&mut self, mut bare: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
        self.tries.retain(|path, _| bare.contains(path));
        bare.retain(|path| self.tries.get(path).is_none_or(|&tries| tries < MAX_TRIES));
        bare.truncate(MAX_INSTALLED);
        bare.iter().for_each(|path| *self.tries.entry(path.clone()).or_default() += 1);
        bare
    }
}

impl Browser {
    /// From the main document's pixels to the picture's.
    pub fn lens(&self) -> Offset {
        let (size, width) = (self.size(), self.documents.lock().width);
        Offset {
            scale: width
                .filter(|&width| width > 0.0 && size.width > 0)
                .map_or(1.0, |width| f64::from(size.width) / width),
            ..Offset::NONE
        }
    }

    /// Returns the main document's mail.
    pub async fn survey(&self, turn: &mut Turn<'_>) -> Result<Mail, Failure> {
        if self.size().width == 0 {
            self.screenshot(turn).await?;
        }
        let (mut main, mut bare) = self.collect(turn).await?;
        if main.is_none() {
            turn.run(&[], page::SCRIPT_WITH_MAILBOX, json!([])).await?;
            (main, bare) = self.collect(turn).await?;
        }
        let bare = self.documents.lock().worth_a_try(bare);
        if !bare.is_empty() {
            // One that has the script may have announced itself before its parent could hear it.
            let script = format!("window.__afterimageMail?.announce(); {}", page::SCRIPT_WITH_MAILBOX);
            for path in &bare {
                let _ = turn.run(path, &script, json!([])).await;
            }
            let refocus = "if (!/FRAME/.test(document.activeElement?.tagName)) focus(); return new Promise((done) => setTimeout(done, 20))";
            turn.run(&[], refocus, json!([])).await?;
            main = self.collect(turn).await?.0;
        }
        main.ok_or_else(|| Failure::Script("the page went elsewhere".into()))
    }

    /// Also returns the paths of the iframes that lack the script.
    async fn collect(&self, turn: &mut Turn<'_>) -> Result<(Option<Mail>, Vec<Vec<u32>>), Failure> {
        let (tokens, asked) = (self.documents.lock().tokens(), Moment::now());
        let main = turn.ask(&[], None, "collect", json!([tokens])).await;
        // A dialog keeps the script from running at all.
        self.documents.lock().is_mail_out = !matches!(main, Ok(_) | Err(Failure::Dialog(_)));
        let main = main?;
        let main: Option<Mail> = serde_json::from_value(main).map_err(|error| Failure::Script(error.to_string()))?;
        let Some(mut main) = main else { return Ok((None, Vec::new())) };
        let (mut seen, mut silent, mut bare) = (vec![main.token.clone()], Vec::new(), Vec::new());
        let mut unread = Vec::new();
        self.take(&mut main, Route::default(), asked);
        let mut children = onward(&Route::default(), &mut main);
        while let Some((route, child)) = children.pop() {
            let Some(mut mail) = child.mail else {
                unread.extend(FramePlace::of(self.lens(), self.size(), &route.steps).map(|place| place.visible));
                if child.is_late {
                    silent.push(route.owners)
                } else {
                    bare.push(route.owners)
                }
                continue;
            };
            children.extend(onward(&route, &mut mail));
            self.take(&mut mail, route, asked);
            seen.push(mail.token);
        }
        let unread = unread.into_iter().filter(|rect| !rect.is_empty()).reduce(Rect::union);
        self.sink.send(match unread {
            Some(rect) => {
                Observation::Unread(SILENT_FRAMES, Unread::new(Some(rect), asked, "A frame does not answer."))
            }
            None => Observation::UnreadEnded(Moment::now(), SILENT_FRAMES),
        });
        let mut documents = self.documents.lock();
        let has_gone = |known: &mut Known| {
            !seen.contains(&known.token) && !silent.iter().any(|path| known.route.owners.starts_with(path))
        };
        documents.list.extract_if(.., has_gone).for_each(|gone| gone.tracker.close(&self.sink, Moment::now()));
        documents.list.sort_by_key(|known| known.route.owners.len());
        Ok((Some(main), bare))
    }

    fn take(&self, mail: &mut Mail, route: Route, asked: Moment) {
        let is_new = mail.has_overflowed || self.documents.lock().list.iter().all(|known| known.token != mail.token);
        if route.owners.is_empty() {
            self.clock.compare(asked, mail.now, Moment::now());
            self.documents.lock().width = Some(mail.width);
            self.note_address(mail, is_new);
        }
        // The last words of the document before it went unheard, and maybe its own first.
        if is_new {
            self.sink.send(Observation::TextMissed(Moment::now()));
        }
        let place = FramePlace::of(self.lens(), self.size(), &route.steps);
        let mut documents = self.documents.lock();
        if is_new {
            documents.made += 1;
            let serial = documents.made;
            // Its forerunner's lines go before its own come.
            let is_replaced = |known: &mut Known| known.route.owners == route.owners;
            let first = mail.reports.first().and_then(|report| serde_json::from_str::<Report>(report).ok());
            let at = first.map_or_else(Moment::now, |report| self.clock.moment(report.at));
            documents.list.extract_if(.., is_replaced).for_each(|gone| gone.tracker.close(&self.sink, at));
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
                report.secret.take().into_iter().for_each(|secret| self.sink.send(Observation::SecretSeen(secret)));
                known.tracker.take(&self.sink, self.clock.moment(report.at), report);
            }
            known.tracker.tell(&self.sink, Moment::now());
        }
    }

    fn note_address(&self, mail: &Mail, is_new: bool) {
        let mut tabs = self.tabs.lock();
        let Some(tab) = tabs.list.last_mut() else { return };
        tab.title.clone_from(&mail.title);
        let before = std::mem::replace(&mut tab.url, mail.url.clone());
        if is_new && mail.is_error_page {
            let event = Event::now(EventKind::RequestFailed, format!("not loaded {}", without_password(&mail.url)));
            self.sink.event(event.with_fault(Fault::PageFailed(None)));
        } else if before != mail.url && !mail.url.starts_with("about:") {
            self.sink.event(Event::now(EventKind::Navigation, without_password(&mail.url)));
        }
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
