//! Keeps the store under its cap. Only files with names that we give are counted or removed.

use std::fs;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::disk::{self, DRAFT, Timestamp};
use super::layout::{BLOCK, RecordKind, SHOWN, SUPERSEDED, is_content, on_disk};
use super::{Id, Status, Store, batches, records, sources};
use crate::config::STORE_MB;
use crate::model::Error;

/// The running count misses what users delete and what a killed server left, so it is taken anew this often.
const RECOUNT_MILLIS: u64 = 86_400_000;
/// A folder that is unfinished after this long was left by a killed server.
const ABANDONED_MILLIS: u64 = 3_600_000;

/// What goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum EvictionPriority {
    Passed,
    Other,
    /// The copy of an outside image that has not passed. The original may be gone.
    Copy,
}

/// Files, each with the room that it takes.
#[derive(Default)]
struct Files(Vec<(PathBuf, u64)>);

impl Files {
    fn bytes(&self) -> u64 {
        self.0.iter().map(|(_, bytes)| bytes).sum()
    }

    /// Returns the room that was freed.
    fn remove(&mut self) -> u64 {
        self.0.drain(..).filter(|(path, _)| fs::remove_file(path).is_ok()).map(|(_, bytes)| bytes).sum()
    }
}

struct Folder {
    path: PathBuf,
    priority: EvictionPriority,
    written: Timestamp,
    content: Files,
    /// A record and its verdicts outlast its images, so that what was pending or failed is still counted.
    records: Files,
}

pub(super) fn too_large(store: &Store) -> Error {
    Error::new(format!("It is larger than the whole store may be, {} MiB.", store.cap >> 20))
        .next(format!("Raise {STORE_MB} in the server's environment."))
}

/// Counts what was added, and makes room if need be, but not in `newest`. It takes no longer in a large store.
pub(super) fn account(store: &Store, added: u64, newest: &Path) {
    let Ok(mut file) = store.lock("usage") else { return };
    let (mut text, now) = (String::new(), Timestamp::now().millis);
    let _ = file.read_to_string(&mut text);
    let known = match text.split_whitespace().map_while(|number| number.parse().ok()).collect::<Vec<u64>>()[..] {
        [bytes, counted] => Some((bytes.saturating_add(added + BLOCK), counted)),
        _ => None,
    };
    // The margin is for the report and the verdicts, which are not counted as they come.
    let holds = |&(bytes, counted): &(u64, u64)| bytes < store.cap / 20 * 19 && now.abs_diff(counted) < RECOUNT_MILLIS;
    let (bytes, counted) = known.filter(holds).unwrap_or_else(|| (sweep(store, newest), now));
    let _ = file.rewind().and_then(|()| file.write_all(format!("{bytes:20} {counted:20}\n").as_bytes()));
}

/// Returns what the store takes afterwards.
fn sweep(store: &Store, newest: &Path) -> u64 {
    let mut total = sources::sweep_sources(store) + files_in(&store.root().join("reports"), |_| true).bytes();
    let mut folders = Vec::new();
    for kind in RecordKind::ALL {
        for number in store.numbers(kind) {
            let (bytes, folder) = inspect(store, kind, number);
            total += bytes;
            folders.extend(folder.filter(|folder| folder.path != newest));
        }
    }
    folders.sort_by_key(|folder| (folder.priority, folder.written));
    let goal = if total < store.cap / 10 * 9 { total } else { store.cap / 10 * 8 };
    for folder in &mut folders {
        if total > goal {
            total -= folder.content.remove();
        }
    }
    // Records without images must not crowd out those with.
    folders.retain(|folder| folder.content.0.is_empty());
    let mut bare: u64 = folders.iter().map(|folder| folder.records.bytes() + BLOCK).sum();
    for folder in &mut folders {
        if bare > store.cap / 4 || folder.records.0.is_empty() {
            let freed = folder.records.remove() + BLOCK;
            (total, bare) = (total - freed, bare - freed);
            let _ = fs::remove_dir(&folder.path);
        }
    }
    total
}

/// The room that a folder takes, and what may be removed from it. That is nothing if it cannot be read.
fn inspect(store: &Store, kind: RecordKind, number: u32) -> (u64, Option<Folder>) {
    let (path, last) = (store.folder(kind, number), kind.layout().2);
    let age = |path: &Path| fs::symlink_metadata(path).and_then(|file| file.modified()).map(Timestamp::from).ok();
    let is_abandoned = |path: &Path| age(path).is_some_and(|at| at.millis + ABANDONED_MILLIS < Timestamp::now().millis);
    if !fs::symlink_metadata(&path).is_ok_and(|folder| folder.is_dir()) {
        return (0, None);
    }
    let is_record = |name: &str| {
        name.ends_with(".json") && (name == last || name.starts_with("verdict-")) || [SHOWN, SUPERSEDED].contains(&name)
    };
    let mut content = files_in(&path, |name| is_content(name) || name.starts_with(DRAFT));
    let mut records = files_in(&path, is_record);
    let Some(written) = age(&path.join(last)) else {
        if is_abandoned(&path) {
            content.remove();
            let _ = fs::remove_dir(&path);
        }
        return (content.bytes(), None);
    };
    let bytes = content.bytes() + records.bytes() + BLOCK;
    let judged = |id: Id| match records::load(store, id).ok().filter(|stored| stored.judgement.problem.is_none())? {
        stored if stored.is_closed() => Some(EvictionPriority::Passed),
        stored => Some(if stored.record.source.is_some() { EvictionPriority::Copy } else { EvictionPriority::Other }),
    };
    let priority = match kind {
        RecordKind::Checks => judged(Id::Check(number)),
        RecordKind::Captures => judged(Id::Capture(number)),
        RecordKind::Outputs | RecordKind::Demos => Some(EvictionPriority::Other),
        RecordKind::Batches => batches::load(store, number).ok().map(|batch| {
            let has_passed = batch.criteria.iter().all(|one| one.judgement.status() == Status::Pass);
            if has_passed { EvictionPriority::Passed } else { EvictionPriority::Other }
        }),
        RecordKind::Buffers => {
            disk::read_json::<serde::de::IgnoredAny>(&path.join(last)).ok().map(|_| EvictionPriority::Other)
        }
    };
    if kind == RecordKind::Buffers {
        content.0.append(&mut records.0);
    }
    (bytes, priority.map(|priority| Folder { path, priority, written, content, records }))
}

fn files_in(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Files {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let sized = entries
        .filter(|entry| entry.file_name().to_str().is_some_and(&is_wanted))
        .filter_map(|entry| Some((entry.path(), on_disk(entry.metadata().ok().filter(fs::Metadata::is_file)?.len()))));
    Files(sized.collect())
}
