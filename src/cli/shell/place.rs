//! Where a project's background server is found.

use std::path::PathBuf;

use super::channel;
use crate::config::{self, Config};
use crate::model::{Error, Result};

/// A path without its ending, in a folder that only this user can enter. A server of another version, or with
/// other rights, has another.
pub fn of(config: &Config) -> Result<PathBuf> {
    let project = config.project.canonicalize().unwrap_or_else(|_| config.project.clone());
    let key = format!("{} {} {}", project.display(), env!("CARGO_PKG_VERSION"), config::may_run_commands());
    let folder = channel::private_folder().map_err(|error| {
        Error::new(format!("There is no private folder for the background server: {error}."))
            .next("Set XDG_RUNTIME_DIR to a folder of your own.")
    })?;
    Ok(folder.join(format!("{:016x}", xxhash_rust::xxh3::xxh3_64(key.as_bytes()))))
}
