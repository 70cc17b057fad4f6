//! A stopped buffer's frames on disk, with their manifest.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::ids::RecordKind;
use super::{Store, Timestamp};
use crate::model::{EventKind, Moment, Result, ms};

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
    screenshots: &'a [Screenshot],
    /// More frames were to follow.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
}

impl Store {
    /// `frames` gives each one's time, file extension and bytes, in order of time.
    pub fn keep(
        &self,
        kept: &Kept,
        frames: impl Iterator<Item = Result<(Timestamp, &'static str, Arc<[u8]>)>>,
    ) -> Result<PathBuf> {
        let mut draft = self.draft(RecordKind::Buffers)?;
        let (mut screenshots, mut millis) = (Vec::new(), 0);
        let (manifest, began) = (RecordKind::Buffers.layout().2, Moment::now());
        let mut due = began + ms(50);
        for frame in frames {
            let (time, extension, bytes) = frame?;
            // Two frames can fall in one millisecond, and both must keep a name.
            millis = time.millis.max(millis + 1);
            let file = format!("{}.{:03}.{extension}", millis / 1000, millis % 1000);
            draft.write(&file, &bytes)?;
            screenshots.push(Screenshot { timestamp: Timestamp { millis }, file });
            // A host may kill the server while it saves. The frames that a manifest lists by then stay usable.
            if Moment::now() >= due {
                draft.write_json(manifest, &Manifest { kept, screenshots: &screenshots, partial: true })?;
                due = Moment::now() + (Moment::now() - began) / 4;
            }
        }
        draft.write_json(manifest, &Manifest { kept, screenshots: &screenshots, partial: false })?;
        Ok(draft.finish())
    }
}
