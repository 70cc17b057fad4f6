//! A check or a capture on disk: what was seen, and the whole frame of each state.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::disk::{self, Timestamp};
use super::layout::{self, DOM_FILE, RecordKind, SHOWN, SUPERSEDED, TEXT_FILE};
use super::{Id, Judgement, Status, Store};
use crate::model::{Error, EventKind, FindingKind, Rect, Result, check_length};
use crate::render::clip::ClipFormat;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A check has `expected`, and a capture has `event`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    #[serde(default, skip_serializing_if = "is_default")]
    pub expected: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub event: Option<String>,
    /// The file and name of the YAML test whose step it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub test: Option<String>,
    /// A check that was saved for a batch, instead of being sent to a model as it was made.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deferred: bool,
    pub timestamp: Timestamp,
    /// When an outside file was taken in. Its `timestamp` is the file's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub added: Option<Timestamp>,
    /// The outside file that it is a copy of.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub buffer: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub url: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mark: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub action: String,
    /// `None` where nothing was expected to change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changed: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub settled: Option<bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waits: Vec<TextWait>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<RecordFinding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<RecordBaseline>,
    /// A sentence on the mocks and the throttle that were in force.
    #[serde(default, skip_serializing_if = "is_default")]
    pub network: Option<String>,
    /// Those of them that had an effect. Only a check under the same ones supersedes this.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: BTreeSet<String>,
    /// One that was open, which no image shows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dialog: Option<String>,
    /// How the source had ended, if it had.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ended: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_dom: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_text: bool,
    /// In order of time. The last is the current screen.
    pub states: Vec<RecordState>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<RecordEvent>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RecordState {
    /// `None` if the frame had been evicted.
    pub file: Option<String>,
    /// The same for two files only if they look the same.
    #[serde(default)]
    pub digest: String,
    pub start_ms: i64,
    pub duration_ms: u64,
    /// In the pixels of `file`.
    pub region: [i32; 4],
    pub current: bool,
    pub text: Vec<String>,
    /// The check that had shown it before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seen_in: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub began_earlier: bool,
}

impl RecordState {
    /// Its frame's id, such as "f139". The copy of an outside image has none.
    pub fn frame(&self) -> Option<&str> {
        self.file.as_deref()?.split('.').next().filter(|stem| stem.starts_with('f'))
    }

    pub fn area(&self) -> Rect {
        let [x, y, width, height] = self.region;
        Rect::new(x, y, width, height)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordEvent {
    pub kind: EventKind,
    pub at_ms: i64,
    pub text: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordFinding {
    pub kind: FindingKind,
    pub at_ms: i64,
    pub duration_ms: u64,
    /// When the frame that shows it was on screen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shown_ms: Option<i64>,
    /// That frame's id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub frame: Option<String>,
    pub text: String,
    pub cause: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordBaseline {
    pub name: String,
    /// `new`, `same` or `different`.
    pub status: String,
    pub regions: Vec<[i32; 4]>,
}

/// A text that was waited for, and what came of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct TextWait {
    pub text: String,
    pub status: String,
    /// The line that matched.
    pub line: Option<String>,
}

pub fn digest(bytes: &[u8], seed: u64) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128_with_seed(bytes, seed))
}

/// A record as the store has it.
#[derive(Clone)]
pub struct Stored {
    pub id: Id,
    pub folder: PathBuf,
    pub record: Record,
    pub judgement: Judgement,
}

impl From<Stored> for Id {
    fn from(stored: Stored) -> Self {
        stored.id
    }
}

impl Stored {
    pub fn status(&self) -> Status {
        self.judgement.status()
    }

    pub fn added(&self) -> Timestamp {
        self.record.added.unwrap_or(self.record.timestamp)
    }

    /// What was expected of a check, or the event of a capture.
    pub fn subject(&self) -> &str {
        self.record.expected.as_deref().or(self.record.event.as_deref()).unwrap_or_default()
    }

    /// The image of its current screen.
    pub fn path(&self) -> Option<PathBuf> {
        Some(self.folder.join(self.record.states.last()?.file.as_ref()?))
    }

    pub fn dom_path(&self) -> Option<PathBuf> {
        self.record.has_dom.then(|| self.folder.join(DOM_FILE))
    }

    pub fn text_path(&self) -> Option<PathBuf> {
        self.record.has_text.then(|| self.folder.join(TEXT_FILE))
    }

    /// A terminal's text.
    pub fn text(&self) -> Option<String> {
        let bytes = self.read(TEXT_FILE).ok().filter(|_| self.record.has_text)?;
        Some(String::from_utf8_lossy(&bytes).into())
    }

    pub fn image(&self, state: &RecordState) -> Result<Vec<u8>> {
        self.read(state.file.as_deref().ok_or_else(|| Error::new("The frame had left the buffer when it was saved."))?)
    }

    pub fn clip_path(&self, format: ClipFormat) -> Option<PathBuf> {
        Some(self.folder.join(layout::clip_file(format))).filter(|path| path.is_file())
    }

    pub fn clip(&self, format: ClipFormat) -> Option<Vec<u8>> {
        self.read(layout::clip_file(format)).ok()
    }

    /// The place of the state that a reader should see first: the one whose frame the verdict's evidence names, or else
    /// that of the first finding, or else the first.
    pub fn telling_state(&self) -> usize {
        let (states, evidence) =
            (&self.record.states, self.judgement.verdict().map_or("", |verdict| &verdict.evidence));
        let mut words = evidence.split(|c: char| !c.is_alphanumeric());
        let named = words.find_map(|word| states.iter().position(|state| state.frame() == Some(word)));
        let of_finding = self.record.findings.first().map(|finding| {
            let at = finding.shown_ms.unwrap_or(finding.at_ms);
            let has_it =
                |state: &RecordState| (0..=state.duration_ms as i64).contains(&at.saturating_sub(state.start_ms));
            let own = finding.frame.as_deref().and_then(|id| states.iter().position(|state| state.frame() == Some(id)));
            own.or_else(|| states.iter().position(has_it)).unwrap_or(states.len() - 1)
        });
        named.or(of_finding).unwrap_or(0)
    }

    fn read(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.folder.join(name);
        // A store may have come with a checkout, so a link in it is not followed.
        let file = fs::symlink_metadata(&path).ok().filter(fs::Metadata::is_file).ok_or_else(|| {
            Error::new("Its image is gone: the store dropped it to stay under its cap, or it was deleted.")
        })?;
        check_length(file.len())?;
        fs::read(&path).map_err(|error| Error::new(format!("{} cannot be read: {error}.", path.display())))
    }

    /// Whether it has been sent to a model: as it was made, or by a batch or `view_frame`.
    pub fn was_shown(&self) -> bool {
        matches!(self.id, Id::Check(_)) && !self.record.deferred || self.folder.join(SHOWN).exists()
    }

    pub fn note_shown(&self) {
        let _ = fs::File::create_new(self.folder.join(SHOWN));
    }

    /// It is of a test's step whose failure was handled, or that has been run again since. No tally counts it.
    pub fn is_superseded(&self) -> bool {
        self.record.test.is_some() && self.folder.join(SUPERSEDED).exists()
    }

    /// Nobody needs to look at it again.
    pub fn is_closed(&self) -> bool {
        self.status() == Status::Pass || self.is_superseded()
    }
}

/// What could be read, and why the rest could not.
pub struct Inventory<T> {
    pub items: Vec<T>,
    pub problems: Vec<Error>,
}

impl<T> FromIterator<Result<T>> for Inventory<T> {
    fn from_iter<All: IntoIterator<Item = Result<T>>>(all: All) -> Self {
        let mut inventory = Self { items: Vec::new(), problems: Vec::new() };
        for one in all {
            match one {
                Ok(item) => inventory.items.push(item),
                Err(problem) => inventory.problems.push(problem),
            }
        }
        inventory
    }
}

fn find(store: &Store, id: Id) -> Result<Option<Stored>> {
    let folder = store.folder_of(id);
    let path = folder.join(RecordKind::of(id).0.layout().2);
    let Some(record) = disk::read_json::<Record>(&path)? else { return Ok(None) };
    if record.states.is_empty() || !record.states.iter().flat_map(|state| &state.file).all(|n| layout::is_content(n)) {
        return Err(disk::damaged(&path, &"it names no image of its own"));
    }
    Ok(Some(Stored { id, judgement: Judgement::read(&folder, id), folder, record }))
}

pub fn load(store: &Store, id: Id) -> Result<Stored> {
    let found = if id.is_record() { find(store, id)? } else { None };
    found.ok_or_else(|| {
        Error::new(format!("The store has no check or capture {id}.")).next("list_captures shows what it has.")
    })
}

/// In the order in which they were added.
pub fn captures(store: &Store) -> Inventory<Stored> {
    store.numbers(RecordKind::Captures).into_iter().filter_map(|n| find(store, Id::Capture(n)).transpose()).collect()
}

/// Those that count.
pub fn checks(store: &Store) -> Inventory<Stored> {
    let all = store.numbers(RecordKind::Checks).into_iter().filter_map(|n| find(store, Id::Check(n)).transpose());
    all.filter(|check| !check.as_ref().is_ok_and(Stored::is_superseded)).collect()
}

/// If that cannot be written, the check goes on counting, which is the safe side.
pub fn supersede(store: &Store, id: Id) {
    let _ = fs::File::create_new(store.folder_of(id).join(SUPERSEDED));
}
