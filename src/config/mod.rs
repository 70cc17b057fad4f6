//! Settings from the command line, the environment and the project's Markdown files.

pub mod beside;
mod lines;
mod markdown;
pub mod settings;
pub mod task;
mod text_file;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use self::settings::{Setting, Settings, known_variables, unknown_variables, values_in};
pub use self::text_file::{Decoded, decode, read_text};
use crate::model::{Error, Result};

/// For lists in Markdown and YAML.
pub const MAX_NESTING: usize = 32;

pub const BROWSER: &str = "AFTERIMAGE_BROWSER";
pub const BROWSER_ARGS: &str = "AFTERIMAGE_BROWSER_ARGS";

pub const STORE_MB: &str = "AFTERIMAGE_STORE_MB";
pub const OCR_DIR: &str = "AFTERIMAGE_OCR_DIR";
pub const LOG: &str = "AFTERIMAGE_LOG";
pub const TOKEN: &str = "AFTERIMAGE_TOKEN";
pub const IDLE: &str = "AFTERIMAGE_IDLE";
pub const NO_EXEC: &str = "AFTERIMAGE_NO_EXEC";

/// Whether a tool call may name a command to run. Any doubtful value forbids it.
pub fn may_run_commands() -> bool {
    variable(NO_EXEC).is_none_or(|value| value == "0")
}

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

#[derive(Clone, Debug)]
pub struct Config {
    /// Relative paths start here.
    pub project: PathBuf,
    /// In bytes.
    pub store_cap: u64,
}

impl Config {
    pub fn new(project: Option<PathBuf>) -> Result<Self> {
        let megabytes = variable(STORE_MB).map_or(Some(1024), |text| text.to_str()?.trim().parse::<u32>().ok());
        let store_cap = megabytes.filter(|&size| size > 0).map(|size| u64::from(size) << 20).ok_or_else(|| {
            Error::new(format!("{STORE_MB} is not a size.")).next("Set it to a whole number of MiB, such as 1024.")
        })?;
        let named = project.or_else(|| variable("CLAUDE_PROJECT_DIR").map(PathBuf::from));
        let project = named.map_or_else(std::env::current_dir, std::path::absolute);
        match project {
            Ok(project) if project.is_dir() => Ok(Self { project, store_cap }),
            Ok(project) => Err(Error::new(format!("The project's folder {} does not exist.", project.display()))),
            Err(error) => Err(Error::new(format!("The project's folder cannot be read: {error}."))),
        }
        .map_err(|error| error.next("Pass an existing folder as --project."))
    }

    /// For a command that carries earlier work on. From a subfolder of a repository, the project is the nearest
    /// folder above that has a store.
    pub fn enclosing(project: Option<PathBuf>) -> Result<Self> {
        let (is_named, config) = (project.is_some() || variable("CLAUDE_PROJECT_DIR").is_some(), Self::new(project)?);
        let depth = config.project.ancestors().position(|folder| folder.join(".git").exists()).filter(|_| !is_named);
        let mut folders = config.project.ancestors().take(depth.unwrap_or(0) + 1);
        let project = folders.find(|folder| folder.join(".afterimage").is_dir()).unwrap_or(&config.project).to_owned();
        Ok(Self { project, store_cap: config.store_cap })
    }

    /// A path as a user writes it: absolute, from the project's folder, or from `~`.
    pub fn path(&self, text: &str) -> PathBuf {
        crate::model::resolve(text, &self.project)
    }

    /// Where the store may be, in order of preference.
    pub fn store_places(&self) -> Vec<PathBuf> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let project = real(&self.project);
        let shared = dirs::data_local_dir().map(|data| data.join("afterimage"));
        // Hosts start global servers in these, and they are nobody's project.
        if project.parent().is_none() || dirs::home_dir().is_some_and(|home| real(&home) == project) {
            return shared.into_iter().collect();
        }
        // The hash tells apart two projects whose folders have the same name.
        let hash = xxhash_rust::xxh3::xxh3_64(project.as_os_str().as_encoded_bytes());
        let name: String = project.file_name().unwrap_or_default().to_string_lossy().chars().take(40).collect();
        let fallback = shared.map(|shared| shared.join("projects").join(format!("{name}-{hash:016x}")));
        [self.project.join(".afterimage")].into_iter().chain(fallback).collect()
    }
}
