//! Runs YAML tests: all that needs no judgement, with a pause where a model must judge.

mod app;
mod checks;
mod file_runner;
mod flow;
mod health;
mod inspection;
mod limits;
mod monitor;
mod outcome;
mod run;
mod screen;
mod span;
mod target;

pub use outcome::{Entry, Outcome, Part, Section, StepStatus, TestStatus};
pub use run::{Judge, RunRequest, State, TestRun, TestRuns};
