//! Which outside files have been taken in, so that none is taken twice, by this server or another.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Id, Store, digest, disk, layout};

/// It changes whenever a file does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(String);

impl Stamp {
    pub fn of(file: &fs::Metadata) -> Self {
        let modified = file.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        // A copy can bring the old time along, but not the time of its own making.
        #[cfg(unix)]
        let made = {
            use std::os::unix::fs::MetadataExt;
            i128::from(file.ctime()) * 1_000_000_000 + i128::from(file.ctime_nsec())
        };
        #[cfg(not(unix))]
        let made = file
            .created()
            .ok()
            .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
            .unwrap_or_default()
            .as_nanos();
        Self(format!("{} {} {made}", file.len(), modified.unwrap_or_default().as_nanos()))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Source {
    pub path: String,
    pub stamp: Stamp,
    pub capture: Id,
}

pub(super) fn source_entry(store: &Store, file: &Path) -> PathBuf {
    store.root().join("sources").join(digest(file.as_os_str().as_encoded_bytes(), 0) + ".json")
}

/// The capture that was made of `file` as it is now. That capture may have been deleted since.
pub fn capture_of(store: &Store, file: &Path, stamp: &Stamp) -> Option<Id> {
    let source: Source = disk::read_json(&source_entry(store, file)).ok()??;
    (source.stamp == *stamp).then_some(source.capture)
}

/// Runs `take` while no other server takes a file in.
pub fn taking_turns<T>(store: &Store, take: impl FnOnce() -> T) -> T {
    let _turn = store.lock("intake");
    take()
}

/// Forgets the files that are gone, and returns the room that the rest of the index takes.
pub(super) fn sweep_sources(store: &Store) -> u64 {
    let entries = fs::read_dir(store.root().join("sources")).into_iter().flatten().flatten();
    let is_stale = |entry: &Path| {
        let is_gone = |source: Source| !source.path.contains('\u{fffd}') && !Path::new(&source.path).exists();
        disk::read_json(entry).is_ok_and(|source| source.is_some_and(is_gone))
    };
    let kept = entries.map(|entry| entry.path()).filter(|entry| !(is_stale(entry) && fs::remove_file(entry).is_ok()));
    kept.count() as u64 * layout::on_disk(1)
}
