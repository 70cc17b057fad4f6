//! Turns tile runs into states, and says which to show. Pure functions: no I/O, no clock.
//!
//! An [`Analysis`] of one span sorts the changes into bursts, tells the action's from the ambient ones, and finds what
//! was held or moved. docs/states.md has the method and its reasons.

mod ambient;
#[expect(clippy::module_inception, reason = "the file is named after its type")]
mod analysis;
mod background;
mod beats;
mod bursts;
mod candidate;
mod clue;
mod clues;
mod control;
mod crop;
mod faces;
mod figures;
mod gray;
mod held;
mod ink;
mod jumps;
mod lines;
mod loops;
mod moving;
mod novelty;
mod onsets;
mod outline;
mod params;
mod parts;
mod pixels;
mod query;
mod scenes;
mod score;
mod segment;
mod shift;
mod stacks;
mod state;
mod states;
#[cfg(test)]
mod tests;
mod top_bar;
mod widgets;
mod words;

pub use analysis::Analysis;
pub use candidate::{Candidate, Fate, Origin};
pub use control::{Control, has_same_shapes};
pub use crop::{crop_area, crop_around};
pub use held::fullest;
pub use jumps::Jump;
pub use lines::has_grown;
pub use loops::Loop;
pub use query::{Query, Reports};
pub use scenes::{Cut, Scenes};
pub use state::{FrameSource, Kind, NoFrames, State};
