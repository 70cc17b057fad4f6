//! What a buffer has recorded: frames, text, events and marks on one clock. No I/O, and time is always an argument.
//!
//! An [`Observation`] goes onto a [`Timeline`]. A verify reads a [`Snapshot`] of it, and a [`Recording`] is its
//! journal on disk.

mod coverage;
mod entry;
mod events;
mod frames;
mod journal;
mod lists;
mod log;
mod marks;
mod observation;
mod recording;
mod requests;
mod snapshot;
mod state;
mod texts;
pub mod tiles;
#[expect(clippy::module_inception, reason = "the file is named after its type")]
mod timeline;
mod widgets;

pub use entry::{Answer, Entry, Probe};
pub use frames::FrameRange;
pub use lists::ElementLists;
pub use marks::{Input, Mark, MarkId, Marks, Origin, find_mark};
pub use observation::Observation;
pub use recording::{Pictures, Playback, Recording, SavedFrame};
pub use requests::Request;
pub use snapshot::Snapshot;
pub use state::{BufferInfo, Identity, SourceState};
pub use timeline::{CONTEXT, DecodedFrame, Limits, Timeline};
