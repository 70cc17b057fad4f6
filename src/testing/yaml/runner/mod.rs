//! Runs YAML tests: all that needs no judgement, with a pause where a model must judge.

mod app;
mod checks;
mod flow;
mod health;
mod inspection;
mod limits;
mod monitor;
mod outcome;
mod player;
mod run;
mod screen;
mod span;
mod target;

pub use outcome::{Entry, Fate, Outcome, Part, Section, Standing};
pub use run::{Judge, Order, State, Trial, Trials};
