//! Captures and verdicts as data, for `_meta` and for `--json` alike. These names are part of the public contract.

use serde_json::{Value, json};

use super::Extent;
use super::verdicts::{self, Item};
use crate::model::Error;
use crate::model::text::shorten;
use crate::store::Stored;
use crate::store::review::{Opening, Overview, Taken, Tally};
use crate::testing::sequence::{Progress, Run};

pub fn capture(capture: &Stored) -> Value {
    let path = |path: Option<std::path::PathBuf>| path.map(|path| path.to_string_lossy().into_owned());
    let mut data = json!({
        "id": capture.id,
        "event": capture.subject(),
        "path": path(capture.path()),
        "timestamp": capture.record.timestamp,
        "url": capture.record.url,
        "status": capture.status(),
    });
    let more = [
        ("dom_path", path(capture.dom_path())),
        ("text_path", path(capture.text_path())),
        ("source", capture.record.source.clone()),
    ];
    more.into_iter().filter(|(_, value)| value.is_some()).for_each(|(name, value)| data[name] = json!(value));
    data
}

pub fn sequence(run: &Run, extent: Extent) -> Value {
    let (state, error) = match &run.progress {
        Progress::Running => ("running", None),
        Progress::Done => ("done", None),
        Progress::Refused(error) | Progress::Stopped(error) => ("stopped", Some(error.to_string())),
    };
    json!({ "captures": newest(extent, run.captures.iter()), "state": state, "events_done": run.done, "check": run.failure, "error": error })
}

pub fn taken(taken: &Taken, extent: Extent) -> Value {
    let captures = newest(extent, taken.captures.iter().map(|(capture, _)| capture));
    json!({ "captures": captures, "skipped": extent.problems(&taken.problems) })
}

pub fn inventory(shown: &[&Stored], problems: &[Error], runs: &[Run]) -> Value {
    let (extent, is_running) = (Extent::Reply, runs.iter().any(Run::is_running));
    let captures = newest(extent, shown.iter().copied());
    json!({ "captures": captures, "total": shown.len(), "skipped": extent.problems(problems), "running": is_running })
}

pub fn batch(opening: &Opening) -> Value {
    let mut data = json!({ "captures": [], "skipped": Extent::Reply.problems(&opening.problems) });
    if let Some(page) = &opening.page {
        // A page has little room beside its images.
        let brief = |mut capture: Value| {
            for name in ["event", "url"] {
                capture[name] = json!(capture[name].as_str().map(|text| shorten(text, 300)));
            }
            capture
        };
        data["captures"] = page.members.iter().flat_map(|member| &member.stored).map(capture).map(brief).collect();
        data["batch"] = json!(page.batch.id);
        data["criteria"] = page.batch.criteria.iter().map(|one| json!({ "id": one.id, "text": one.text })).collect();
        page.next
            .iter()
            .filter(|_| opening.unsaved.is_none())
            .for_each(|cursor| data["cursor"] = cursor.to_string().into());
    }
    data
}

pub fn overview(overview: &Overview, files: Option<&super::Files>, detailed: bool, extent: Extent) -> Value {
    let item = |item: Item| {
        let verdict = item.judgement.verdict();
        json!({
            "id": item.id,
            "subject": item.subject,
            "status": item.judgement.status(),
            "evidence": verdict.map(|verdict| &verdict.evidence),
            "criteria": verdict.map_or(&[][..], |verdict| &verdict.criteria),
        })
    };
    let superseded =
        overview.superseded.iter().rev().map(|old| json!({ "id": old.id, "status": old.status, "by": old.by }));
    let (mut summary, criteria) = (json!(overview.tally()), Tally::of(overview.criteria()));
    (summary["criteria"], summary["progress"]) = (json!(criteria), json!(criteria.percent()));
    let mut data = json!({
        "summary": summary,
        "status": overview.outcome(),
        "issues": extent.take(verdicts::issues(overview).into_iter().map(item), 200_000),
        "superseded": extent.take(superseded, 50_000),
        "skipped": extent.problems(&overview.problems),
        "report": files.map(|files| files.page.to_string_lossy()),
        "junit": files.map(|files| files.junit.to_string_lossy()),
    });
    if detailed {
        data["verdicts"] = extent.take(verdicts::items(overview).map(item), 400_000).into();
    }
    data
}

/// The newest, in order.
fn newest<'a>(extent: Extent, all: impl DoubleEndedIterator<Item = &'a Stored>) -> Vec<Value> {
    extent.take(all.rev().map(capture), 600_000).into_iter().rev().collect()
}
