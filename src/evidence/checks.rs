//! A check on disk: what was expected, what was seen, and the whole frame of each state.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::Serialize;

use super::store::{self, Store};
use crate::model::{EventKind, Result};

#[derive(Serialize)]
pub struct Check {
    pub expected: String,
    #[serde(serialize_with = "store::seconds")]
    pub timestamp: SystemTime,
    pub buffer: String,
    pub target: String,
    pub mark: String,
    pub action: String,
    pub changed: bool,
    pub settled: bool,
    pub warnings: Vec<&'static str>,
    pub states: Vec<CheckState>,
    pub events: Vec<CheckEvent>,
}

#[derive(Serialize)]
pub struct CheckState {
    /// `None` if the frame had been evicted.
    pub file: Option<String>,
    pub start_ms: i64,
    pub duration_ms: u64,
    /// In the pixels of `file`.
    pub region: [i32; 4],
    pub current: bool,
    pub text: Vec<String>,
}

#[derive(Serialize)]
pub struct CheckEvent {
    pub kind: EventKind,
    pub at_ms: i64,
    pub text: String,
}

impl Store {
    /// `files` are the names and bytes of its frames. Returns its id and its folder.
    pub fn save_check<'a>(
        &self,
        check: &Check,
        files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<(String, PathBuf)> {
        #[derive(Serialize)]
        struct Named<'a> {
            id: &'a str,
            #[serde(flatten)]
            check: &'a Check,
        }
        let (id, folder) = self.new_folder("checks", "c")?;
        // The record comes last, so one that exists has all its frames.
        store::fill_or_remove(&folder, || {
            files.into_iter().try_for_each(|(name, bytes)| store::write_atomically(&folder.join(name), bytes))?;
            store::write_json(&folder.join("check.json"), &Named { id: &id, check })
        })?;
        Ok((id, folder))
    }
}
