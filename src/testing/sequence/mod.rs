//! Event sequences: parsed into steps, then run on a buffer.

mod event;
mod run;
mod split;
mod stage;
mod standing;

pub use event::parse_all;
pub use run::{Progress, Run, Sequence, Sequences, Subject};
pub use split::events_in;
pub use standing::{standing_steps, start};
