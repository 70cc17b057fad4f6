//! A stopped buffer's frames on disk, with their manifest.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use serde::Serialize;

use super::store::{self, Store};
use crate::model::{EventKind, Result};

#[derive(Serialize)]
pub struct Kept {
    pub test_id: String,
    pub device: String,
    #[serde(serialize_with = "store::seconds")]
    pub started_at: SystemTime,
    /// Zero for a stream, which gives a frame at each change.
    pub capture_interval_ms: u64,
    pub marks: Vec<KeptMark>,
    pub events: Vec<KeptEvent>,
}

#[derive(Serialize)]
pub struct KeptMark {
    pub id: String,
    pub label: String,
    #[serde(serialize_with = "store::seconds")]
    pub timestamp: SystemTime,
}

#[derive(Serialize)]
pub struct KeptEvent {
    pub kind: EventKind,
    pub text: String,
    #[serde(serialize_with = "store::seconds")]
    pub timestamp: SystemTime,
}

#[derive(Serialize)]
struct Screenshot {
    timestamp: f64,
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
        frames: impl Iterator<Item = Result<(SystemTime, &'static str, Arc<[u8]>)>>,
    ) -> Result<PathBuf> {
        let (_, folder) = self.new_folder("buffers", "b")?;
        store::fill_or_remove(&folder, || {
            let (mut screenshots, mut millis) = (Vec::new(), 0);
            for frame in frames {
                let (time, extension, bytes) = frame.map_err(io::Error::other)?;
                // Two frames can fall in one millisecond, and both must keep a name.
                millis = store::epoch_millis(time).max(millis + 1);
                let file = format!("{}.{:03}.{extension}", millis / 1000, millis % 1000);
                store::write_atomically(&folder.join(&file), &bytes)?;
                screenshots.push(Screenshot { timestamp: millis as f64 / 1000.0, file });
            }
            store::write_json(&folder.join("manifest.json"), &Manifest { kept, screenshots })
        })?;
        Ok(folder)
    }
}
