//! The overview as one HTML file. It has no script and loads nothing, and the template escapes all that it is given.

mod images;
pub mod run;

use std::cmp::Reverse;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;
use serde_json::{Value, json};

use self::images::Album;
use super::{lines, records};
use crate::model::redact::documents;
use crate::model::text::{clean, clean_block, shorten};
use crate::model::{Error, Rect, Result, Size, redact};
use crate::store::review::{Overview, Tally};
use crate::store::{Judgement, RecordState, Stored, StoredBatch, Timestamp};

const MAX_RECORDS: usize = 500;
const LONGEST_TEXT: usize = 6000;

#[derive(Serialize)]
struct State {
    label: &'static str,
    /// Its frame's id.
    frame: Option<String>,
    time: String,
    text: String,
    doubt: Option<String>,
    /// Where it lies on the timeline: its start and its length, in percent.
    bar: [f64; 2],
    image: Option<String>,
    /// Why there is no image.
    missing: Option<String>,
    size: [u32; 2],
    /// Left, top, width and height, in percent of the image.
    outline: Option<[f64; 4]>,
}

pub fn render(overview: &Overview, project: &str) -> Result<String> {
    let mut chosen: Vec<&Stored> = overview.records.iter().collect();
    // What is most pressing, and of that the newest, has the first claim on the room.
    chosen.sort_by_key(|stored| {
        (stored.status(), overview.before(stored).is_none(), Reverse((stored.added(), stored.id)))
    });
    chosen.truncate(MAX_RECORDS);
    let mut album = Album::new();
    let with_before = |stored: &Stored| {
        let mut own = card(stored, &mut album);
        own["before"] = overview.before(stored).map(|before| card(before, &mut album)).into();
        own
    };
    let mut cards: Vec<(&Stored, Value)> =
        chosen.iter().copied().zip(chosen.iter().copied().map(with_before)).collect();
    // Clips get the room that the images have left.
    for (stored, card) in &mut cards {
        overview.before(stored).into_iter().for_each(|before| card["before"]["clip"] = album.embed_clip(before).into());
        card["clip"] = album.embed_clip(stored).into();
    }
    cards.sort_by_key(|(stored, _)| (stored.status(), stored.added(), stored.id));
    let mut batches: Vec<&StoredBatch> = overview.batches.iter().collect();
    batches.sort_by_key(|batch| batch.criteria.iter().map(|one| one.judgement.status()).min());
    let statuses = overview.records.iter().map(Stored::status);
    let context = json!({
        "project": clean(project),
        "written": records::when(Timestamp::now()),
        "outcome": overview.outcome(),
        "all": statuses.chain(overview.criteria().map(|one| one.judgement.status())).collect::<Tally>(),
        "tally": overview.tally(),
        "fixed": overview.records.iter().filter_map(|one| overview.before(one)).count(),
        "unpicked": records::unpicked(overview.unpicked),
        "left_out": overview.records.len() - cards.len(),
        "cards": cards.into_iter().map(|(_, card)| card).collect::<Value>(),
        "tasks": batches.into_iter().map(task).collect::<Value>(),
        "problems": overview.problems.iter().take(100).map(|problem| clean(problem.cause())).collect::<Value>(),
    });
    fill(include_str!("report.html"), context)
}

/// Renders a page, which may use the macros of parts.html.
fn fill(template: &str, mut context: Value) -> Result<String> {
    documents::mask_json(&redact::current(), &mut context);
    (context["style"], context["version"]) = (include_str!("report.css").into(), env!("CARGO_PKG_VERSION").into());
    let (mut engine, source) = (Environment::new(), [include_str!("parts.html"), template].concat());
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    // The name's ending is what turns escaping on.
    let page = engine.render_named_str("report.html", &source, Serde(context));
    page.map_err(|error| Error::new(format!("The report could not be made: {error}.")))
}

fn verdict(judgement: &Judgement) -> Value {
    let current = judgement.verdict();
    let earlier = judgement.history[..judgement.history.len() - usize::from(current.is_some())].iter().rev().take(5);
    let earlier = earlier.filter(|one| one.status != judgement.status());
    json!({
        "status": judgement.status(),
        "evidence": current.map(|verdict| clean_block(&verdict.evidence)),
        "criteria": current.iter().flat_map(|verdict| &verdict.criteria).map(|text| clean(text)).collect::<Value>(),
        "unseen": current.is_some_and(|verdict| verdict.unseen),
        "earlier": earlier.map(|one| json!({ "status": one.status, "evidence": clean(&one.evidence) })).collect::<Value>(),
    })
}

fn task(batch: &StoredBatch) -> Value {
    let mut criteria: Vec<_> = batch.criteria.iter().collect();
    criteria.sort_by_key(|one| one.judgement.status());
    let criteria = criteria
        .iter()
        .map(|one| json!({ "id": one.id, "text": clean(&one.text), "verdict": verdict(&one.judgement) }));
    let tally = Tally::of(&batch.criteria);
    json!({
        "name": batch.batch.task.as_deref().map(clean),
        "id": batch.id,
        "tally": tally,
        "skipped": batch.batch.skipped.iter().map(|why| clean(why)).collect::<Value>(),
        "percent": tally.percent(),
        "criteria": criteria.collect::<Value>(),
    })
}

fn card(stored: &Stored, album: &mut Album) -> Value {
    let record = &stored.record;
    let events = record.events.iter().map(|event| {
        let is_error = event.kind.is_error();
        json!({ "time": records::offset(event.at_ms), "kind": lines::kind(event.kind), "text": clean(&event.text), "is_error": is_error })
    });
    // An outside file's folders are the business of its owner, not of whoever reads this.
    let file = record.source.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
    let place = record.url.as_deref().or(file).unwrap_or(&record.target);
    let text = stored.text().filter(|text| !text.trim().is_empty()).map(|text| {
        let start = text.ceil_char_boundary(text.len().saturating_sub(LONGEST_TEXT));
        format!("{}{}", if start > 0 { "…" } else { "" }, clean_block(&text[start..]))
    });
    // The final screen has lasted for as long as the judge took to look, which says nothing.
    let end =
        |state: &RecordState| state.start_ms.saturating_add(if state.current { 0 } else { state.duration_ms as i64 });
    let length = record.states.iter().map(end).max().unwrap_or(0).max(1) as f64 / 0.85;
    json!({
        "id": stored.id,
        "kind": stored.id.noun(),
        "subject": clean(stored.subject()),
        "action": clean(&record.action),
        "place": shorten(&clean(place), 300),
        "title": record.title.as_deref().map(|title| shorten(&clean(title), 200)),
        "when": records::when(record.timestamp),
        "verdict": verdict(&stored.judgement),
        "notes": records::notes(record),
        "states": record.states.iter().map(|one| state(stored, one, length, album)).collect::<Vec<_>>(),
        "opens_on": stored.telling_state() + 1,
        "clip": null,
        "events": events.collect::<Value>(),
        "text": text,
    })
}

/// `length` is that of the timeline, in milliseconds.
fn state(stored: &Stored, state: &RecordState, length: f64, album: &mut Album) -> State {
    let image = album.embed(stored, state);
    let size = image.as_ref().map_or(Size::new(1, 1), |image| image.size);
    let percent = |part: f64, whole: f64| (part / whole * 10_000.0).round() / 100.0;
    let start = percent(state.start_ms.max(0) as f64, length);
    let outline = |Rect { x, y, width, height }: Rect| {
        let (across, down) = (f64::from(size.width), f64::from(size.height));
        [
            percent(x.into(), across),
            percent(y.into(), down),
            percent(width.into(), across),
            percent(height.into(), down),
        ]
    };
    State {
        label: if state.current { "Final screen" } else { "Passing state" },
        frame: state.frame().map(str::to_owned),
        time: if state.current { format!("from {}", records::offset(state.start_ms)) } else { records::span(state) },
        text: if state.current { String::new() } else { shorten(&clean(&state.text.join(" · ")), 120) },
        doubt: records::doubt(state),
        bar: [start, if state.current { 100.0 - start } else { percent(state.duration_ms as f64, length) }],
        missing: image.as_ref().err().map(|error| error.cause().to_owned()),
        image: image.ok().map(|image| image.url),
        size: [size.width, size.height],
        outline: (!state.current).then(|| outline(state.area().intersection(size.bounds()))),
    }
}
