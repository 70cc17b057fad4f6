//! The page of one file's tests.

use serde_json::{Value, json};

use super::images::Album;
use super::{card, fill};
use crate::model::Result;
use crate::model::text::{clean, clean_block};
use crate::output::{lines, meta, records, seconds};
use crate::store::review::Tally;
use crate::store::{Status, Store};
use crate::testing::yaml::runner::{Entry, Outcome, Part, Section, StepStatus, TestStatus};

/// As the page colours it.
fn status(status: TestStatus) -> Status {
    match status {
        TestStatus::Failed => Status::Fail,
        TestStatus::Passed => Status::Pass,
        TestStatus::Cancelled | TestStatus::Unjudged | TestStatus::Skipped => Status::Pending,
    }
}

pub fn render(outcome: &Outcome, store: &Store) -> Result<String> {
    let mut sections: Vec<&Section> = outcome.sections.iter().map(|section| &**section).collect();
    // Failures come first, and so have the first claim on the room for images.
    sections.sort_by_key(|section| (status(section.status()), section.part != Part::Test));
    let tests = sections.iter().filter(|section| section.part == Part::Test);
    let mut album = Album::new();
    let context = json!({
        "name": clean(&outcome.name),
        "target": clean(&outcome.target),
        "written": records::when(outcome.began),
        "outcome": status(outcome.status()),
        "state": outcome.status(),
        "all": tests.map(|section| status(section.status())).collect::<Tally>(),
        "sections": sections.iter().map(|one| section(one, store, &mut album)).collect::<Value>(),
    });
    fill(include_str!("run.html"), context)
}

fn section(section: &Section, store: &Store, album: &mut Album) -> Value {
    let errors =
        section.errors.iter().map(|event| json!({ "kind": lines::kind(event.kind), "text": clean(&event.text) }));
    json!({
        "name": clean(&section.name),
        "is_test": section.part == Part::Test,
        "description": clean_block([section.frequency().unwrap_or_default(), section.description.clone()].join("\n").trim()),
        "status": status(section.status()),
        "state": section.status(),
        "took": seconds(section.duration),
        "steps": section.entries.iter().map(|entry| step(entry, store, album)).collect::<Value>(),
        "left_out": section.left_out,
        "errors": errors.collect::<Value>(),
    })
}

fn step(entry: &Entry, store: &Store, album: &mut Album) -> Value {
    let check = entry.check.and_then(|id| crate::store::records::load(store, id).ok());
    let card = check.map(|check| meta::joined(card(&check, album), json!({ "clip": album.embed_clip(&check) })));
    let screenshot = entry
        .screenshot
        .as_ref()
        .and_then(|path| album.embed_file(|| Ok(std::fs::read(path).unwrap_or_default())).ok());
    json!({
        "line": entry.line,
        "depth": entry.depth,
        "label": clean(&entry.label),
        "status": match entry.status {
            StepStatus::Passed => Status::Pass,
            StepStatus::Failed => Status::Fail,
            StepStatus::Pending => Status::Pending,
            StepStatus::Handled => Status::Unsure,
        },
        "state": entry.status,
        "note": clean_block(&entry.note),
        "took": (entry.duration.as_millis() >= 100).then(|| seconds(entry.duration)),
        "card": card,
        "screenshot": screenshot.map(|image| json!({
            "image": image.url, "size": [image.size.width, image.size.height], "label": "Screenshot", "text": "", "outline": null,
        })),
    })
}
