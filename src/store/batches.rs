//! A batch on disk: its members and its criteria, which are fixed when it is made.

use serde::{Deserialize, Serialize};

use super::disk::{self, Timestamp};
use super::layout::RecordKind;
use super::{Id, Inventory, Judgement, Store};
use crate::model::{Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct Batch {
    pub timestamp: Timestamp,
    pub members: Vec<Id>,
    /// The task file that its criteria came from.
    pub task: Option<String>,
    pub criteria: Vec<String>,
    /// Whether a verdict on each criterion of each capture was asked for.
    pub detailed: bool,
    /// Why files that were named for it are no part of it.
    #[serde(default)]
    pub skipped: Vec<String>,
}

#[derive(Clone)]
pub struct Criterion {
    pub id: Id,
    pub text: String,
    pub judgement: Judgement,
}

#[derive(Clone)]
pub struct StoredBatch {
    pub id: Id,
    pub batch: Batch,
    pub criteria: Vec<Criterion>,
}

impl StoredBatch {
    /// Its number is one that no batch in a store has.
    pub fn unsaved(batch: Batch) -> Self {
        Self::of(0, batch, |_| Judgement::default())
    }

    fn of(number: u32, batch: Batch, judgement: impl Fn(Id) -> Judgement) -> Self {
        let criterion = |(index, text): (u32, &String)| {
            let id = Id::Criterion(number, index);
            Criterion { id, text: text.clone(), judgement: judgement(id) }
        };
        Self { id: Id::Batch(number), criteria: (1..).zip(&batch.criteria).map(criterion).collect(), batch }
    }
}

pub fn load(store: &Store, number: u32) -> Result<StoredBatch> {
    find_batch(store, number)?.ok_or_else(|| {
        Error::new(format!("The store has no batch {}.", Id::Batch(number)))
            .next("Call batch_verify without `cursor` to begin one.")
    })
}

pub fn all(store: &Store) -> Inventory<StoredBatch> {
    store.numbers(RecordKind::Batches).into_iter().filter_map(|number| find_batch(store, number).transpose()).collect()
}

pub(super) fn with_verdicts(store: &Store, number: u32, batch: Batch) -> StoredBatch {
    let folder = store.folder(RecordKind::Batches, number);
    StoredBatch::of(number, batch, |id| Judgement::read(&folder, id))
}

/// `None` if there is none, or it is still being written.
fn find_batch(store: &Store, number: u32) -> Result<Option<StoredBatch>> {
    let found = disk::read_json(&store.folder(RecordKind::Batches, number).join(RecordKind::Batches.layout().2))?;
    Ok(found.map(|batch| with_verdicts(store, number, batch)))
}
