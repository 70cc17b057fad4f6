//! What playing a file gives.

use std::time::Duration;

use crate::model::{FrameId, Moment, Result};
use crate::timeline::{DecodedFrame, Entry};

pub enum Step {
    /// How long the file says that it is. It comes first, if at all.
    Length(Duration),
    Frame(DecodedFrame),
    /// The screen is known to be unchanged until now.
    Still,
    Entry(Entry),
}

/// In order of time. A file begins at `Moment::default()`.
pub type Steps<'a> = Box<dyn Iterator<Item = Result<(Moment, Step)>> + 'a>;

/// A frame's id is its time in milliseconds, so it is the same however the file is read.
pub fn frame_id(at: Moment) -> FrameId {
    FrameId(at.millis_after(Moment::default()).max(0) as u64)
}
