//! Turns arguments that several subcommands take into values.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::adapter::Registry;
use crate::config::{self, Config};
use crate::model::{Error, Result};
use crate::session::Buffers;

pub fn buffers(config: Config) -> Arc<Buffers> {
    Arc::new(Buffers::new(config, Registry::new(config::may_run_commands())))
}

pub fn duration(flag: &str, text: &str) -> Result<Duration> {
    crate::model::parse_duration(text)
        .ok_or_else(|| Error::new(format!("{flag} is not a duration.")).next("Write it like 500ms, 30s, 10m or 2h."))
}

/// A shell's paths start at its working directory, wherever the project is.
pub fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|error| Error::new(format!("The path is unusable: {error}.")))
}
