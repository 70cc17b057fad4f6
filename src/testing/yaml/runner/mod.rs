//! Runs YAML tests: all that needs no judgement, with a pause where a model must judge.

mod app;
mod checks;
mod conditions;
mod file_runner;
mod glitches;
mod health;
mod inspection;
mod limits;
mod monitor;
mod numbers;
mod outcome;
mod repeats;
mod run;
mod screen;
mod sections;
mod shared;
mod span;
mod steps;
mod target;

pub use outcome::{Entry, Outcome, Part, Section, StepStatus, TestStatus};
pub use run::{TestRun, TestRuns};
pub use shared::{Judge, RunRequest, State};
