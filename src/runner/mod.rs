//! Event sequences and YAML tests: parsed into steps, then run on a buffer.

mod event;
mod sequence;
mod split;
mod stage;
mod standing;
pub mod suite;
pub mod trial;

pub use event::parse_all;
pub use sequence::{Progress, Run, Sequence, Sequences, Subject};
pub use split::events_in;
pub use standing::{standing_steps, start};
