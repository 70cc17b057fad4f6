//! What came of a file's tests: facts, from which all reports are made.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use crate::model::text::quote_up_to;
use crate::model::{Event, Result};
use crate::store::{Id, Status, Store, Timestamp, Verdict, records};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Passed,
    Failed,
    /// It awaits a verdict.
    Pending,
    /// It failed or was left unjudged, and the file said how to go on: `retry`, `try` or `continue_on_failure`.
    Handled,
}

/// A step that was run.
#[derive(Clone)]
pub struct Entry {
    pub line: usize,
    /// How many steps are around it.
    pub depth: usize,
    pub label: String,
    pub status: StepStatus,
    /// Why it failed, or what it found.
    pub note: String,
    /// It passed in a way that its author may not have meant.
    pub is_doubtful: bool,
    pub is_check: bool,
    pub duration: Duration,
    /// The stored check that shows it.
    pub check: Option<Id>,
    pub screenshot: Option<PathBuf>,
}

impl Entry {
    pub(super) fn take(&mut self, status: Status, evidence: &str) {
        self.status = if status == Status::Pass { StepStatus::Passed } else { StepStatus::Failed };
        let evidence = if evidence.is_empty() { ".".into() } else { format!(": {}", quote_up_to(evidence, 500)) };
        self.note = format!("Judged {}{evidence}", status.name());
    }
}

/// The most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TestStatus {
    Cancelled,
    Failed,
    Unjudged,
    /// The setup failed, or the run was cancelled before it.
    Skipped,
    Passed,
}

impl TestStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
            Self::Unjudged => "unjudged",
            Self::Skipped => "skipped",
            Self::Passed => "passed",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Setup,
    Test,
    Teardown,
}

/// A test, the setup or the teardown.
#[derive(Clone)]
pub struct Section {
    pub part: Part,
    pub name: String,
    pub description: String,
    pub entries: Vec<Entry>,
    /// Steps that passed after `entries` was full.
    pub left_out: usize,
    /// Console errors, failed requests and the like that failed nothing.
    pub errors: Vec<Event>,
    pub duration: Duration,
    /// `Cancelled`, `Skipped` or `Unjudged`, if it did not run to its end.
    pub cut_off: Option<TestStatus>,
    /// With `--repeat`: in how many runs it had this status, and of how many.
    pub runs: Option<(usize, usize)>,
}

impl Section {
    pub(super) fn new(part: Part, name: &str, description: &str) -> Self {
        Self {
            part,
            name: name.to_owned(),
            description: description.to_owned(),
            entries: Vec::new(),
            left_out: 0,
            errors: Vec::new(),
            duration: Duration::ZERO,
            cut_off: None,
            runs: None,
        }
    }

    /// Such as "failed in 4 of 10 runs".
    pub fn frequency(&self) -> Option<String> {
        self.runs.map(|(alike, all)| format!("{} in {alike} of {all} runs", self.status().name()))
    }

    pub fn with_status(&self, status: StepStatus) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.status == status)
    }

    pub fn status(&self) -> TestStatus {
        match (self.with_status(StepStatus::Failed).next(), self.cut_off, self.with_status(StepStatus::Pending).next())
        {
            (Some(_), ..) => TestStatus::Failed,
            (_, Some(cut_off), _) => cut_off,
            (.., Some(_)) => TestStatus::Unjudged,
            _ => TestStatus::Passed,
        }
    }
}

/// One file's.
#[derive(Clone)]
pub struct Outcome {
    pub path: PathBuf,
    pub name: String,
    pub target: String,
    pub began: Timestamp,
    /// Those that have ended.
    pub sections: Vec<Arc<Section>>,
    /// The folders with all the frames of its failed and unjudged checks.
    pub kept: Vec<PathBuf>,
    /// The page, once the file has ended. Its JUnit file is beside it.
    pub report: Option<Result<PathBuf>>,
}

impl Outcome {
    pub fn status(&self) -> TestStatus {
        self.sections.iter().map(|section| section.status()).min().unwrap_or(TestStatus::Skipped)
    }

    /// `reports/<name>` beside the test: its screenshots' folder, and with an ending its page and its JUnit file.
    pub fn reports(&self) -> PathBuf {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        self.path
            .with_file_name("reports")
            .join(name.strip_suffix(".yaml").filter(|stem| !stem.is_empty()).unwrap_or(&name))
    }

    /// Takes in the verdicts that its pending steps have got since. Returns whether there were any.
    pub(super) fn refresh(&mut self, store: &Store) -> bool {
        let mut is_changed = false;
        for section in
            self.sections.iter_mut().filter(|section| section.with_status(StepStatus::Pending).next().is_some())
        {
            for entry in Arc::make_mut(section).entries.iter_mut().filter(|entry| entry.status == StepStatus::Pending) {
                if let Some(verdict) = entry.check.and_then(|id| verdict_on(store, id)) {
                    entry.take(verdict.status, &verdict.evidence);
                    is_changed = true;
                }
            }
        }
        is_changed
    }
}

/// A pass for images that no model was shown is no verdict.
pub(super) fn verdict_on(store: &Store, id: Id) -> Option<Verdict> {
    records::load(store, id).ok()?.judgement.verdict().filter(|verdict| !verdict.unseen).cloned()
}
