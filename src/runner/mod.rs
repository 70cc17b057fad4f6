//! Event sequences: parsed into steps, then run on a buffer, with a capture after each.

mod event;
mod sequence;
mod split;
mod stage;
mod standing;

pub use event::parse_all;
pub use sequence::{Progress, Run, Sequence, Sequences, Subject};
pub use split::events_in;
pub use standing::start;
