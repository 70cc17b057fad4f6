//! Event sequences: parsed into steps, then run on a buffer.

mod event;
mod run;
mod runner;
mod split;
mod standing;

pub use event::parse_all;
pub use run::{Progress, Run, Sequence, SequenceTarget, Sequences};
pub use split::events_in;
pub use standing::{configured_steps, start};
