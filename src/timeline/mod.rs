//! Frames, marks, text and events on one clock, and their eviction. No I/O, and time is always an argument.

mod coverage;
mod events;
mod frames;
mod log;
mod marks;
mod requests;
mod texts;

use std::time::Duration;

pub use coverage::Coverage;
pub use events::Events;
pub use frames::{FrameRange, Frames};
pub use log::Log;
pub use marks::{Input, Mark, MarkId, Marks, Origin};
pub use requests::Requests;
pub use texts::Texts;

/// How much a buffer keeps.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub retention: Duration,
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { retention: Duration::from_secs(120), memory: 128 << 20 }
    }
}
