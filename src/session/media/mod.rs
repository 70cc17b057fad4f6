//! A video or a trace as a target. It is read once for its story, and then again in the parts that are asked about.

mod capture;
mod reading;
mod story;
mod watched;

pub use capture::capture;
pub use reading::{Scene, progress_line, read, snapshot_at_hand};
pub use story::Story;
pub use watched::{Watched, open};
