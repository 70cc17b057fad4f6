//! Turns tile runs into states, and says which to show. Pure functions: no I/O, no clock.
//!
//! An [`Analysis`] of one span sorts the changes into bursts, tells the action's from the ambient ones, and finds what
//! was held or moved. docs/states.md has the method and its reasons.

mod ambient;
#[expect(clippy::module_inception, reason = "the file is named after its type")]
mod analysis;
mod background;
mod bursts;
mod captions;
mod control;
mod crop;
mod fragments;
mod frames;
mod held;
mod loops;
mod moving;
mod objects;
mod params;
mod query;
mod segment;
mod series;
mod shift;
mod state;
mod states;
#[cfg(test)]
mod tests;
mod things;

pub use analysis::Analysis;
pub use control::Control;
pub use crop::crop_around;
pub use loops::Loop;
pub use query::Query;
pub use state::{FrameSource, Kind, NoFrames, State};
