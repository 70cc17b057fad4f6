//! Turns frames into states, and says which to show. Pure functions: no I/O, no clock.
//!
//! As frames arrive, [`History`] keeps each tile's runs. A [`Analysis`] of one span then sorts the changes into
//! bursts, tells the action's from the ambient ones, and finds what was held or moved. docs/states.md has the
//! method and its reasons.

mod ambient;
mod analysis;
mod bursts;
mod captions;
mod control;
mod crop;
mod fingerprint;
mod fragments;
mod frames;
mod grid;
mod held;
mod history;
mod moving;
mod objects;
mod shift;
mod states;
#[cfg(test)]
mod tests;

pub use analysis::{Analysis, Query};
pub use control::Control;
pub use crop::crop_around;
pub use fingerprint::FrameFingerprint;
pub use history::History;
pub use states::{FrameSource, Kind, NoFrames, State};
