//! YAML tests: `suite` reads the files, and `runner` runs them.

pub mod runner;
pub mod suite;
