//! Verdicts. Each is a file of its own that is never rewritten, so none is lost to a later one or to another server.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::disk::{self, Timestamp, unwritable};
use super::{Id, Store};
use crate::model::{Error, Result};

/// The most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Fail,
    Unsure,
    Pending,
    Pass,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fail => "fail",
            Self::Unsure => "unsure",
            Self::Pending => "pending",
            Self::Pass => "pass",
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Verdict {
    pub id: Id,
    pub status: Status,
    pub evidence: String,
    /// Those that it bears on, in words.
    pub criteria: Vec<String>,
    pub timestamp: Timestamp,
    /// It is a pass for something that no tool had shown.
    #[serde(default)]
    pub unseen: bool,
}

/// All verdicts on one thing.
#[derive(Clone, Default)]
pub struct Judgement {
    /// The oldest first.
    pub history: Vec<Verdict>,
    /// Why the newest cannot be read. An older one then does not count.
    pub problem: Option<Error>,
    is_outdated: bool,
}

fn path_of(folder: &Path, id: Id, serial: usize) -> PathBuf {
    folder.join(format!("verdict-{id}-{serial}.json"))
}

/// The numbers of the verdicts on `id`, in order. Some may have been deleted.
fn serials(folder: &Path, id: Id) -> Vec<usize> {
    let (names, prefix) = (std::fs::read_dir(folder).into_iter().flatten().flatten(), format!("verdict-{id}-"));
    let serial =
        |name: std::ffi::OsString| name.to_str()?.strip_prefix(&prefix)?.strip_suffix(".json")?.parse::<u32>().ok();
    let mut serials: Vec<usize> =
        names.filter_map(|entry| serial(entry.file_name())).map(|serial| serial as usize).collect();
    serials.sort_unstable();
    serials
}

impl Judgement {
    pub(super) fn read(folder: &Path, id: Id) -> Self {
        let mut judgement = Self::default();
        for serial in serials(folder, id) {
            judgement.problem =
                disk::read_json(&path_of(folder, id, serial)).map(|one| judgement.history.extend(one)).err();
        }
        judgement
    }

    /// Adds the verdicts of an earlier round. A pass from before `round` no longer counts.
    pub fn absorb(&mut self, earlier: Self, round: Timestamp) {
        self.history.splice(..0, earlier.history);
        self.history.sort_by_key(|verdict| verdict.timestamp);
        self.is_outdated =
            self.history.last().is_some_and(|last| last.status == Status::Pass && last.timestamp <= round);
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        self.history.last().filter(|_| self.problem.is_none() && !self.is_outdated)
    }

    pub fn status(&self) -> Status {
        self.verdict().map_or(Status::Pending, |verdict| verdict.status)
    }
}

/// Adds a verdict on something that exists.
pub fn save(store: &Store, verdict: &Verdict) -> Result<()> {
    let folder = store.folder_of(verdict.id);
    let write = || {
        let bytes = disk::to_json(verdict)?;
        let attempts =
            (serials(&folder, verdict.id).pop().unwrap_or(0) + 1..).map(|serial| path_of(&folder, verdict.id, serial));
        let is_taken =
            |attempt: &io::Result<()>| attempt.as_ref().is_err_and(|e| e.kind() == io::ErrorKind::AlreadyExists);
        attempts.map(|path| disk::write_once(&path, &bytes)).find(|attempt| !is_taken(attempt)).unwrap_or(Ok(()))
    };
    write().map_err(|error| unwritable(&folder, &error))
}

/// Makes `id` pending, for a new verdict that could not be written. An empty file still fits on a full disk.
pub fn void(store: &Store, id: Id) {
    let folder = store.folder_of(id);
    let _ = std::fs::File::create_new(path_of(&folder, id, serials(&folder, id).pop().unwrap_or(0) + 1));
}
