//! Hands checks and captures to the store.

use std::collections::{BTreeMap, btree_map};

use super::record_parts::{event_of, finding_of, state_of};
use super::results::Viewing;
use crate::analysis;
use crate::model::text::shorten;
use crate::model::{EventKind, FrameId, Moment, Result, Source, without_password};
use crate::render::{self, Encoded, View};
use crate::store::{self, Record, RecordBaseline, Store, Stored, TextWait, Timestamp, save};
use crate::verify::{Entry, GoneAnswer, Role, TextAnswer, Verification};

const MAX_EVENTS: usize = 100;
const MAX_REGIONS: usize = 20;

/// What the check of a step in a test is stored with.
pub struct TestCheck {
    /// The file and the test's name.
    pub test: String,
    /// No model has seen it, and `batch_verify` is to show it.
    pub is_deferred: bool,
}

pub enum Kind {
    Check,
    Step(TestCheck),
    /// A check of where a sequence stopped, with why it did.
    Stop(String),
    /// With `cut`, the next event came at that time, and what followed is no part of this one.
    Capture {
        event: String,
        html: Option<String>,
        cut: Option<Moment>,
    },
}

/// Saves the whole frame of each state, and the page's HTML or the terminal's text.
pub fn save(store: &Store, viewing: &Viewing, kind: Kind) -> Result<Stored> {
    let (answer, frames) = (&viewing.answer, &viewing.snapshot.frames);
    let stop = if let Kind::Stop(why) = &kind { Some(why.clone()) } else { None };
    let (test, deferred) = match &kind {
        Kind::Step(test_check) => (Some(test_check.test.clone()), test_check.is_deferred),
        _ => (None, false),
    };
    let (event, html, cut) = match kind {
        Kind::Check | Kind::Step(_) | Kind::Stop(_) => (None, None, None),
        Kind::Capture { event, html, cut } => {
            (Some(event), html, cut.filter(|&at| at < answer.now && frames.at(at).is_some()))
        }
    };
    let (mark, end) = (answer.mark.at, cut.unwrap_or(answer.now));
    let is_kept = |entry: &&Entry| match entry.role {
        Role::Before => false,
        Role::Current => true,
        Role::Passing(analysis::Kind::Series(_)) => entry.during.start <= end,
        Role::Passing(_) | Role::Recent => entry.during.end <= end && !entry.is_repeat,
    };
    let mut files: BTreeMap<FrameId, (String, String, Encoded)> = BTreeMap::new();
    let (mut states, mut screen) = (Vec::new(), None);
    for entry in answer.entries.iter().filter(is_kept) {
        let (is_current, mut state) = (entry.role == Role::Current, state_of(entry, mark));
        let frame = if is_current { frames.at(end) } else { entry.frame.and_then(|id| frames.by_id(id)) };
        if let Some(frame) = frame {
            let (name, digest, _) = match files.entry(frame.id) {
                btree_map::Entry::Occupied(known) => known.into_mut(),
                btree_map::Entry::Vacant(place) => {
                    let file = render::file_of(&frame.picture)?;
                    place.insert((format!("{}.{}", frame.id, file.extension()), store::digest(&file.bytes, 0), file))
                }
            };
            (state.file, state.digest) = (Some(name.clone()), digest.clone());
            let area = if is_current { frame.size.bounds() } else { View::of(frame.size).rect_to_source(entry.region) };
            (state.region, screen) = (area.to_array(), frame.picture.text());
            if is_current && cut.is_some() {
                let shown = frame.at.max(mark);
                (state.start_ms, state.duration_ms) = (shown.millis_after(mark), (end - shown).as_millis() as u64);
                state.text.clear();
            }
        }
        states.push(state);
    }
    let output = viewing.output.as_ref().filter(|_| cut.is_none()).map(|output| output.text.clone());
    let text = output.or(screen);
    let page = viewing.snapshot.pages.iter().rfind(|page| page.since <= end).cloned();
    let events = answer.events.iter().filter(|event| event.at <= end && event.kind != EventKind::Exit).take(MAX_EVENTS);
    // What came before a capture's event is the business of the capture before it.
    let warnings = answer.warning_codes().into_iter().filter(|&warning| event.is_none() || warning != "late_mark");
    let warnings = warnings.chain(cut.map(|_| "cut_short")).map(str::to_owned).collect();
    let record = Record {
        expected: answer.expected.clone().filter(|_| event.is_none()),
        event,
        timestamp: if answer.is_replay { Timestamp::now() } else { end.to_wall().into() },
        test,
        deferred,
        added: None,
        source: None,
        buffer: answer.buffer.name.clone(),
        target: answer.buffer.target.clone(),
        url: page.as_ref().map(|page| without_password(&page.url)),
        title: page.map(|page| page.title).filter(|title| !title.is_empty()),
        mark: answer.mark.id.to_string(),
        action: answer.mark.label.clone(),
        changed: viewing.expects_change.then_some(answer.last_change.is_some()),
        settled: Some(answer.settled && answer.loops.is_empty() && answer.last_change <= Some(end))
            .filter(|_| answer.last_change.is_some()),
        warnings,
        waits: waits(answer),
        findings: answer
            .findings
            .iter()
            .filter(|one| one.during.start <= end)
            .map(|one| finding_of(one, mark, frames))
            .collect(),
        baseline: answer.baseline.as_ref().map(|baseline| RecordBaseline {
            name: baseline.name.clone(),
            status: baseline.status.name().into(),
            regions: baseline.difference.regions.iter().take(MAX_REGIONS).map(|region| region.to_array()).collect(),
        }),
        network: viewing.rules.describe(),
        conditions: viewing.rules.conditions(mark),
        dialog: answer.buffer.dialog.clone().filter(|_| cut.is_none()),
        ended: match &answer.buffer.source {
            Source::Exited(exit) if cut.is_none() => Some(format!("The program ended with {exit}.")),
            Source::Lost(why) if cut.is_none() => Some(format!("The source was lost: {why}.")),
            _ => None,
        }
        .filter(|_| stop.is_none())
        .or(stop),
        has_dom: html.is_some(),
        has_text: text.is_some(),
        states,
        events: events.map(|event| event_of(event, mark)).collect(),
    };
    let texts = [(store::DOM_FILE, &html), (store::TEXT_FILE, &text)];
    let texts = texts.into_iter().filter_map(|(name, text)| Some((name, text.as_ref()?.as_bytes())));
    save::record(store, record, files.values().map(|(name, _, file)| (name.as_str(), &*file.bytes)).chain(texts))
}

fn waits(answer: &Verification) -> Vec<TextWait> {
    let wait = |text: &String, status: &str, line: Option<&String>| TextWait {
        text: text.clone(),
        status: status.into(),
        line: line.map(|line| shorten(line, 300)),
    };
    let coming = answer.text.iter().map(|(text, found)| match found {
        TextAnswer::Appeared(all) | TextAnswer::AlreadyPresent(all) => {
            wait(text, found.status(), all.first().map(|one| &one.line))
        }
        TextAnswer::Undated(one) | TextAnswer::Doubtful(one, _) => wait(text, found.status(), Some(&one.line)),
        _ => wait(text, found.status(), None),
    });
    let going = answer.text_gone.iter().map(|(text, found)| match found {
        GoneAnswer::Gone(one) | GoneAnswer::StillThere(one) => wait(text, found.status(), Some(&one.line)),
        _ => wait(text, found.status(), None),
    });
    coming.chain(going).collect()
}
