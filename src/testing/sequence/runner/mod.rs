//! Runs one step after another on a buffer.

mod step_runner;
pub mod steps;
mod waits;

pub use step_runner::StepRunner;
