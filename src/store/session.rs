//! What this process has worked on. Reading it takes no longer in a large store.

use std::collections::{BTreeSet, HashSet};

use super::ids::{Id, RecordKind};
use super::{Batch, Inventory, Store, Stored, StoredBatch, disk};

/// How many of the newest batches are searched for the one that a verdict belongs to.
const RECENT_BATCHES: usize = 32;

impl Store {
    /// Adds checks, captures and batches to the session.
    pub fn add_to_session(&self, ids: impl IntoIterator<Item = Id>) {
        self.session.lock().extend(ids);
    }

    /// Adds a batch to the session, with its members.
    pub fn add_batch_to_session(&self, StoredBatch { id, batch, .. }: &StoredBatch) {
        self.add_to_session(batch.members.iter().copied().chain([*id]));
    }

    /// In order, without those that have been deleted.
    fn session_ids(&self) -> impl Iterator<Item = Id> {
        let ids = self.session.lock().clone();
        ids.into_iter()
            .filter(|&id| !matches!(self.folder_of(id).join(id.place().0.layout().2).try_exists(), Ok(false)))
    }

    /// The session's checks that count, and its captures.
    pub fn session_records(&self) -> Inventory<Stored> {
        let records = self.session_ids().filter(|id| id.is_record()).map(|id| self.load(id));
        records.filter(|record| !record.as_ref().is_ok_and(Stored::is_superseded)).collect()
    }

    pub fn session_batches(&self) -> Inventory<StoredBatch> {
        self.session_ids().filter(|id| !id.is_record()).map(|id| self.batch(id.place().1)).collect()
    }

    /// For each of `ids` that belongs to a batch, the newest such, whichever server made it. In order.
    pub fn batches_of(&self, ids: &[Id]) -> Vec<StoredBatch> {
        let (mut members, criteria): (HashSet<Id>, _) = ids.iter().partition(|id| id.is_record());
        let mut numbers: BTreeSet<u32> = criteria.iter().map(|id| id.place().1).collect();
        let counter = std::fs::read_to_string(self.shelf(RecordKind::Batches).join("last"));
        let last = counter.ok().and_then(|text| text.trim().parse().ok());
        let last: u32 = last.or_else(|| self.numbers(RecordKind::Batches).pop()).unwrap_or(0);
        for number in (1..=last).rev().take(RECENT_BATCHES) {
            if members.is_empty() {
                break;
            }
            let file = self.folder(RecordKind::Batches, number).join(RecordKind::Batches.layout().2);
            if let Ok(Some(batch)) = disk::read_json::<Batch>(&file)
                && batch.members.iter().filter(|id| members.remove(id)).count() > 0
            {
                numbers.insert(number);
            }
        }
        numbers.into_iter().filter_map(|number| self.batch(number).ok()).collect()
    }
}
