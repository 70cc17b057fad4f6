//! What is kept on disk: checks, captures, batches, verdicts and kept buffers. docs/store.md has the format.

pub mod baselines;
pub mod batches;
mod cap;
mod disk;
mod draft;
pub mod files;
pub mod kept;
mod layout;
mod masking;
pub mod records;
pub mod review;
pub mod save;
mod sources;
#[expect(clippy::module_inception, reason = "the file is named after its type")]
mod store;
pub mod verdicts;
mod worked_on;

pub use batches::{Batch, Criterion, StoredBatch};
pub use disk::{Timestamp, check_new, mask_earlier_files, replace, write_new};
pub use layout::{DOM_FILE, TEXT_FILE};
pub use records::{
    Inventory, Record, RecordBaseline, RecordEvent, RecordFinding, RecordState, Stored, TextWait, digest,
};
pub use sources::Stamp;
pub use store::Store;
pub use verdicts::{Judgement, Status, Verdict};

pub(crate) use crate::model::Id;
