//! What is kept on disk: checks, captures, batches, verdicts and kept buffers. docs/store.md has the format.

mod batches;
mod cap;
mod disk;
mod files;
mod ids;
mod kept;
mod masking;
mod records;
pub mod review;
mod session;
mod sources;
mod store;
mod verdicts;

pub use batches::{Batch, Criterion, StoredBatch};
pub use disk::{Timestamp, replace, write_new};
pub use ids::Id;
pub use kept::{Kept, KeptEvent, KeptMark};
pub use masking::mask_earlier_files;
pub use records::{DOM_FILE, Inventory, Record, RecordEvent, RecordState, Stored, TEXT_FILE, TextWait, digest};
pub use sources::Stamp;
pub use store::Store;
pub use verdicts::{Judgement, Status, Verdict};
