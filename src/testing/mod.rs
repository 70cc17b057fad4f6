//! Event sequences and YAML tests: parsed into steps, then run on a buffer.

pub mod sequence;
pub mod yaml;
