//! Clips: the one that a call asks for, and those of checks.

mod cutting;
mod pending;
mod saving;

pub(super) use cutting::of_check;
pub use pending::PendingClips;
pub use saving::{SavedClip, keep_last_steps, save};
