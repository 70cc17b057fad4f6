//! What is kept on disk: checks with their frames, and kept buffers. docs/store.md has the format.

mod checks;
mod files;
mod kept;
mod store;

pub use checks::{Check, CheckEvent, CheckState};
pub use kept::{Kept, KeptEvent, KeptMark};
pub use store::{Store, write_new};
