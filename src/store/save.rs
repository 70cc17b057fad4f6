//! Adding checks, captures and batches to the store.

use std::path::Path;

use serde::Serialize;

use super::batches::{self, Batch, StoredBatch};
use super::disk::{self, unwritable};
use super::draft::Draft;
use super::layout::RecordKind;
use super::records::{Record, Stored};
use super::sources::{Source, Stamp};
use super::store::Store;
use super::verdicts::Judgement;
use super::{cap, sources};
use crate::model::{Id, Result};

/// `files` are the names and bytes of its frames and texts.
pub fn record<'a>(
    store: &Store,
    record: Record,
    files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
) -> Result<Stored> {
    #[derive(Serialize)]
    struct Named<'a> {
        id: Id,
        #[serde(flatten)]
        record: &'a Record,
    }
    let (kind, id): (_, fn(u32) -> Id) =
        if record.expected.is_some() { (RecordKind::Checks, Id::Check) } else { (RecordKind::Captures, Id::Capture) };
    let mut draft = Draft::new(store, kind)?;
    let id = id(draft.number);
    files.into_iter().try_for_each(|(name, bytes)| draft.write(name, bytes))?;
    // The record comes last, so one that exists has all its frames.
    draft.write_json(kind.layout().2, &Named { id, record: &record })?;
    store.session.lock().insert(id);
    Ok(Stored { id, folder: draft.finish(), record, judgement: Judgement::default() })
}

pub fn batch(store: &Store, batch: Batch) -> Result<StoredBatch> {
    let mut draft = Draft::new(store, RecordKind::Batches)?;
    draft.write_json(RecordKind::Batches.layout().2, &batch)?;
    let number = draft.number;
    draft.finish();
    Ok(batches::with_verdicts(store, number, batch))
}

pub fn source(store: &Store, file: &Path, stamp: Stamp, capture: Id) -> Result<()> {
    let (entry, source) =
        (sources::source_entry(store, file), Source { path: file.to_string_lossy().into(), stamp, capture });
    let write = || store.make("sources").and_then(|_| disk::write_atomically(&entry, &disk::to_json(&source)?));
    write().map_err(|error| unwritable(&entry, &error))?;
    cap::account(store, 0, &store.folder_of(capture));
    Ok(())
}
