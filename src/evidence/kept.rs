//! A stopped buffer's frames on disk, with their manifest.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::ids::Shelf;
use super::{Store, Timestamp};
use crate::model::{EventKind, Result};

#[derive(Serialize)]
pub struct Kept {
    pub test_id: String,
    pub device: String,
    pub started_at: Timestamp,
    /// Zero for a stream, which gives a frame at each change.
    pub capture_interval_ms: u64,
    pub marks: Vec<KeptMark>,
    pub events: Vec<KeptEvent>,
}

#[derive(Serialize)]
pub struct KeptMark {
    pub id: String,
    pub label: String,
    pub timestamp: Timestamp,
}

#[derive(Serialize)]
pub struct KeptEvent {
    pub kind: EventKind,
    pub text: String,
    pub timestamp: Timestamp,
}

#[derive(Serialize)]
struct Screenshot {
    timestamp: Timestamp,
    file: String,
}

#[derive(Serialize)]
struct Manifest<'a> {
    #[serde(flatten)]
    kept: &'a Kept,
    screenshots: Vec<Screenshot>,
}

impl Store {
    /// `frames` gives each one's time, file extension and bytes, in order of time.
    pub fn keep(
        &self,
        kept: &Kept,
        frames: impl Iterator<Item = Result<(Timestamp, &'static str, Arc<[u8]>)>>,
    ) -> Result<PathBuf> {
        let mut draft = self.draft(Shelf::Buffers)?;
        let (mut screenshots, mut millis) = (Vec::new(), 0);
        for frame in frames {
            let (time, extension, bytes) = frame?;
            // Two frames can fall in one millisecond, and both must keep a name.
            millis = time.millis.max(millis + 1);
            let file = format!("{}.{:03}.{extension}", millis / 1000, millis % 1000);
            draft.write(&file, &bytes)?;
            screenshots.push(Screenshot { timestamp: Timestamp { millis }, file });
        }
        draft.write_json(Shelf::Buffers.layout().2, &Manifest { kept, screenshots })?;
        Ok(draft.finish())
    }
}
