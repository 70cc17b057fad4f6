//! What this process has worked on. Reading it takes no longer in a large store.

use std::collections::{BTreeSet, HashSet};

use super::layout::RecordKind;
use super::{Batch, Id, Inventory, Store, Stored, StoredBatch, batches, disk, records};

/// How many of the newest batches are searched for the one that a verdict belongs to.
const RECENT_BATCHES: usize = 32;

/// Adds checks, captures and batches to the session.
pub fn add(store: &Store, ids: impl IntoIterator<Item = Id>) {
    store.session.lock().extend(ids);
}

/// Adds a batch to the session, with its members.
pub fn add_batch(store: &Store, StoredBatch { id, batch, .. }: &StoredBatch) {
    add(store, batch.members.iter().copied().chain([*id]));
}

/// In order, without those that have been deleted.
fn ids(store: &Store) -> impl Iterator<Item = Id> {
    let ids = store.session.lock().clone();
    ids.into_iter()
        .filter(|&id| !matches!(store.folder_of(id).join(RecordKind::of(id).0.layout().2).try_exists(), Ok(false)))
}

/// The session's checks that count, and its captures.
pub fn all_records(store: &Store) -> Inventory<Stored> {
    let records = ids(store).filter(|id| id.is_record()).map(|id| records::load(store, id));
    records.filter(|record| !record.as_ref().is_ok_and(Stored::is_superseded)).collect()
}

pub fn all_batches(store: &Store) -> Inventory<StoredBatch> {
    ids(store).filter(|id| !id.is_record()).map(|id| batches::load(store, RecordKind::of(id).1)).collect()
}

/// For each of `ids` that belongs to a batch, the newest such, whichever server made it. In order.
pub fn batches_of(store: &Store, ids: &[Id]) -> Vec<StoredBatch> {
    let (mut members, criteria): (HashSet<Id>, _) = ids.iter().partition(|id| id.is_record());
    let mut numbers: BTreeSet<u32> = criteria.iter().map(|&id| RecordKind::of(id).1).collect();
    let counter = std::fs::read_to_string(store.folder_of_kind(RecordKind::Batches).join("last"));
    let last = counter.ok().and_then(|text| text.trim().parse().ok());
    let last: u32 = last.or_else(|| store.numbers(RecordKind::Batches).pop()).unwrap_or(0);
    for number in (1..=last).rev().take(RECENT_BATCHES) {
        if members.is_empty() {
            break;
        }
        let file = store.folder(RecordKind::Batches, number).join(RecordKind::Batches.layout().2);
        if let Ok(Some(batch)) = disk::read_json::<Batch>(&file)
            && batch.members.iter().filter(|id| members.remove(id)).count() > 0
        {
            numbers.insert(number);
        }
    }
    numbers.into_iter().filter_map(|number| batches::load(store, number).ok()).collect()
}
