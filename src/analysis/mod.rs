//! Turns frames into states, and says which to show. Pure functions: no I/O, no clock.
//!
//! As frames arrive, [`History`] keeps each tile's runs. A [`Study`] of one span then sorts the changes into
//! bursts, tells the action's from the ambient ones, and finds what was held or moved. docs/states.md has the
//! method and its reasons.

mod ambient;
mod bursts;
mod captions;
mod control;
mod crop;
mod fragments;
mod frames;
mod grid;
mod held;
mod history;
mod look;
mod moving;
mod objects;
mod shift;
mod states;
mod study;
#[cfg(test)]
mod tests;

pub use control::Control;
pub use crop::crop_around;
pub use history::History;
pub use look::Signature;
pub use states::{Film, Kind, NoFilm, State};
pub use study::{Question, Study};
