//! A run of YAML tests in words, and as data.

use serde_json::{Value, json};

use super::{captures, lines, records, seconds, verification};
use crate::model::text::{count, quote, quote_up_to, shorten};
use crate::render::clip::ClipFormat;
use crate::store::{Id, Store};
use crate::testing::yaml::runner::{Entry, Outcome, Part, Section, State, StepStatus, TestStatus};

const MAX_SECTIONS: usize = 20;
const MAX_DOUBTS: usize = 3;
const MAX_IN_DATA: usize = 300;

fn sections(state: &State) -> impl Iterator<Item = (&Outcome, &Section)> {
    state.files.iter().flat_map(|file| file.sections.iter().map(move |section| (file, &**section)))
}

fn tests_that_are(state: &State, status: TestStatus) -> usize {
    sections(state).filter(|(_, section)| section.part == Part::Test && section.status() == status).count()
}

/// "2 passed, 1 failed".
fn tally(state: &State) -> String {
    let kinds =
        [TestStatus::Passed, TestStatus::Failed, TestStatus::Unjudged, TestStatus::Cancelled, TestStatus::Skipped];
    let counts = kinds.map(|status| (tests_that_are(state, status), status));
    let parts = counts.iter().filter(|(number, status)| *number > 0 || *status == TestStatus::Passed);
    parts.map(|(number, status)| format!("{number} {}", status.name())).collect::<Vec<_>>().join(", ")
}

/// What was expected, what was found, which frames were checked, and where they are.
pub(super) fn failure(file: &Outcome, entry: &Entry, store: &Store) -> Vec<String> {
    let mut lines = vec![format!("{}:{}: {}", file.name, entry.line, entry.label)];
    lines.extend(entry.note.lines().map(|line| format!("  {}", shorten(line, 1500))));
    if let Some(check) = entry.check.and_then(|id| crate::store::records::load(store, id).ok()) {
        let frames = check.record.states.iter().map(|state| {
            let name = state.file.as_deref().unwrap_or("an evicted frame");
            let text = state.text.first().map(|text| format!(", {}", quote_up_to(text, 60))).unwrap_or_default();
            if state.current {
                format!("{name} (final screen)")
            } else {
                format!("{name} ({}{text})", records::span(state))
            }
        });
        let since = if check.record.action.is_empty() { "the start" } else { &check.record.action };
        lines.push(format!("  Frames checked since {since}: {}", frames.collect::<Vec<_>>().join(", ")));
        lines.push(format!("  Kept as check {} in {}", check.id, check.folder.display()));
        lines.extend(
            check.clip_path(ClipFormat::Mp4).map(|path| format!("  Clip of its last steps: {}", path.display())),
        );
    }
    lines
}

/// A line, and below it whatever its author should know.
pub fn section(file: &Outcome, section: &Section, store: &Store) -> String {
    let status = section.status();
    let name = if section.part == Part::Test { quote(&section.name) } else { format!("({})", section.name) };
    let took = if status == TestStatus::Skipped { String::new() } else { format!("  {}", seconds(section.duration)) };
    let took = took + &section.frequency().map(|frequency| format!("  ({frequency})")).unwrap_or_default();
    let mut below: Vec<String> =
        section.with_status(StepStatus::Failed).take(5).flat_map(|entry| failure(file, entry, store)).collect();
    let doubts = section.entries.iter().filter(|entry| entry.is_doubtful).take(MAX_DOUBTS);
    below.extend(doubts.map(|entry| format!("Note on line {}: {}", entry.line, shorten(&entry.note, 300))));
    let open = section.with_status(StepStatus::Pending).filter(|entry| !entry.is_doubtful && !entry.note.is_empty());
    below.extend(
        open.take(MAX_DOUBTS).map(|entry| format!("Line {} is not judged: {}", entry.line, shorten(&entry.note, 300))),
    );
    if let Some(first) = section.errors.first() {
        let more =
            section.errors.get(1..).filter(|rest| !rest.is_empty()).map(|rest| format!(", and {} more", rest.len()));
        below.push(format!(
            "Meanwhile, {}: {}{}",
            lines::kind(first.kind),
            quote(&first.text),
            more.unwrap_or_default()
        ));
    }
    below.iter().fold(format!("{:<9} {name}{took}", status.name()), |text, line| format!("{text}\n    {line}"))
}

/// A setup or teardown that went well is no news.
pub fn is_news(section: &Section) -> bool {
    section.part == Part::Test || section.status() != TestStatus::Passed
}

/// Where a file's report and frames are.
pub fn places(file: &Outcome) -> Vec<String> {
    let report = file.report.iter().map(|report| match report {
        Ok(page) => format!("Report: {} (JUnit XML beside it)", page.display()),
        Err(error) => format!("The report was not written. {}", error.in_a_line()),
    });
    report
        .chain(file.kept.iter().map(|folder| format!("All frames of what has not passed: {}", folder.display())))
        .collect()
}

fn pending(state: &State) -> Vec<Id> {
    sections(state)
        .flat_map(|(_, section)| section.with_status(StepStatus::Pending))
        .filter_map(|entry| entry.check)
        .collect()
}

/// The last lines of a run that has ended.
pub fn conclusion(state: &State) -> String {
    let (tests, pending) = (sections(state).filter(|(_, section)| section.part == Part::Test).count(), pending(state));
    let summary = format!("The run {}: {}, of {}.", verb(state), tally(state), count(tests, "test"));
    match pending.is_empty() {
        true => summary,
        false => format!(
            "{summary}\nNot judged, so not passed: {}. batch_verify shows them to a model.",
            captures::ids(&pending)
        ),
    }
}

fn verb(state: &State) -> String {
    let is_adjective = matches!(state.ended, Some(TestStatus::Unjudged | TestStatus::Cancelled));
    format!("{}{}", if is_adjective { "is " } else { "" }, state.name())
}

/// For a tool's reply.
pub fn reply(run: &str, state: &State, store: &Store) -> String {
    let so_far = if sections(state).next().is_some() { format!(" So far: {}.", tally(state)) } else { String::new() };
    if let Some(pause) = &state.pause {
        return format!(
            "Run {run} is paused at {}.{so_far}\n{}\nJudge it, then call run_test with run \"{run}\", check \"{}\", status and evidence.",
            pause.place,
            verification(&pause.answer),
            pause.check
        );
    }
    if state.ended.is_none() {
        return format!(
            "Run {run} is running, at {}.{so_far}\nCall run_test with run \"{run}\" to wait on.",
            state.place
        );
    }
    let mut files: Vec<&Outcome> = state.files.iter().collect();
    files.sort_by_key(|file| file.status());
    let (mut lines, mut room) = (vec![conclusion(state)], MAX_SECTIONS);
    for file in files.iter().take(MAX_SECTIONS) {
        lines.push(format!("{}, on {}", file.name, quote(&file.target)));
        let mut news: Vec<&Section> =
            file.sections.iter().map(|section| &**section).filter(|section| is_news(section)).collect();
        news.sort_by_key(|section| section.status());
        lines.extend(news.iter().take(room).map(|own| section(file, own, store)));
        lines.extend((news.len() > room).then(|| format!("and {} more", news.len() - room)));
        room = room.saturating_sub(news.len());
        lines.extend(places(file));
    }
    lines.extend(
        (files.len() > MAX_SECTIONS).then(|| format!("{} left out.", count(files.len() - MAX_SECTIONS, "more file"))),
    );
    if !pending(state).is_empty() {
        lines.push(format!(
            "After record_verdicts, run_test with run \"{run}\" gives the result and writes the report anew."
        ));
    }
    lines.join("\n")
}

/// For `_meta` and `--json` alike. These names are part of the public contract.
pub fn data(state: &State, extent: super::Extent) -> Value {
    let page = |file: &Outcome| file.report.clone()?.ok().map(|page| page.to_string_lossy().into_owned());
    let most = if matches!(extent, super::Extent::Whole) { usize::MAX } else { MAX_IN_DATA };
    let test = |(file, section): (&Outcome, &Section)| {
        let failure = section.with_status(StepStatus::Failed).next();
        let failure = failure.map(|entry| json!({ "line": entry.line, "step": shorten(&entry.label, 200), "message": shorten(&entry.note, 600), "check": entry.check }));
        json!({ "file": file.name, "name": section.name, "state": section.status(), "duration_ms": section.duration.as_millis() as u64, "failure": failure,
            "runs": section.runs.map(|(alike, all)| json!({ "total": all, "with_this_state": alike })) })
    };
    let tests = sections(state).filter(|(_, section)| is_news(section) && state.pause.is_none());
    let count = |status| tests_that_are(state, status);
    json!({
        "state": state.name(),
        "check": state.pause.as_ref().map(|pause| &pause.check),
        "report": state.files.iter().min_by_key(|file| file.status()).and_then(page),
        "reports": state.files.iter().filter_map(page).take(most).collect::<Value>(),
        "summary": {
            "total": sections(state).filter(|(_, section)| section.part == Part::Test).count(),
            "passed": count(TestStatus::Passed),
            "failed": count(TestStatus::Failed),
            "unjudged": count(TestStatus::Unjudged),
            "skipped": count(TestStatus::Skipped) + count(TestStatus::Cancelled),
        },
        "tests": tests.take(most).map(test).collect::<Value>(),
        "pending": pending(state).into_iter().take(most).collect::<Vec<_>>(),
    })
}
