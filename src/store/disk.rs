//! Writing files so that a reader never sees half of one, and reading them without trusting them.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::masking::{self, write_masked};
use crate::model::text::{clean, shorten};
use crate::model::{Error, Result};

/// The version of the JSON files.
const FORMAT: u64 = 1;
pub(super) const DRAFT: &str = ".draft-";

/// Seconds since 1970, to the millisecond.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "f64", from = "f64")]
pub struct Timestamp {
    pub millis: u64,
}

impl Timestamp {
    pub fn now() -> Self {
        SystemTime::now().into()
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Self { millis: time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64 }
    }
}

impl From<f64> for Timestamp {
    fn from(seconds: f64) -> Self {
        Self { millis: (seconds * 1000.0).round() as u64 }
    }
}

impl From<Timestamp> for f64 {
    fn from(time: Timestamp) -> Self {
        time.millis as f64 / 1000.0
    }
}

pub(super) fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("{} cannot be written: {error}.", path.display()))
        .next("Free some space there, or fix its permissions.")
}

/// Who may read a file.
#[derive(Clone, Copy)]
enum Access {
    Owner,
    /// As the user's umask has it, for what is made to be passed on.
    Usual,
}

fn draft(path: &Path, bytes: &[u8], access: Access) -> io::Result<tempfile::NamedTempFile> {
    let (mut builder, folder) = (tempfile::Builder::new(), path.parent().unwrap_or(Path::new(".")));
    builder.prefix(DRAFT);
    let mut file = match access {
        Access::Owner => builder.tempfile_in(folder)?,
        Access::Usual => builder.make_in(folder, |path| fs::File::create_new(path))?,
    };
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

fn write_over(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    write_masked(path, bytes, |bytes| {
        draft(path, bytes, access)?.persist(path).map(drop).map_err(|failure| failure.error)
    })
}

fn write_if_absent(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    write_masked(path, bytes, |bytes| {
        draft(path, bytes, access)?.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
    })
}

pub(super) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_over(path, bytes, Access::Owner)
}

/// Masks the files that were written before the newest password was known: a label may name it before it is typed.
pub fn mask_earlier_files() {
    masking::mask_again(rewrite);
}

/// Changes what a file holds, but not its age, by which the cap goes. Fails if the file is gone.
fn rewrite(path: &Path, masked: &[u8]) -> io::Result<()> {
    let (file, old) = (draft(path, masked, Access::Owner)?, path.metadata()?);
    file.as_file().set_modified(old.modified()?)?;
    file.as_file().set_permissions(old.permissions())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Fails if the file exists.
pub(super) fn write_once(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_if_absent(path, bytes, Access::Owner)
}

fn with_its_folder(path: &Path, write: impl FnOnce() -> io::Result<()>) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| write()).map_err(|error| unwritable(path, &error))
}

/// An error if there is such a file.
pub fn check_new(path: &Path) -> Result<()> {
    if path.exists() {
        return Err(Error::new(format!("{} exists, and was left as it is.", path.display())).next("Pass another path."));
    }
    Ok(())
}

/// Writes a file where the user asked for it, but never over one of theirs.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    check_new(path)?;
    with_its_folder(path, || write_if_absent(path, bytes, Access::Usual))
}

/// Writes a file whole, over an older one.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    with_its_folder(path, || write_over(path, bytes, Access::Usual))
}

/// A record with the format's number ahead of its fields.
#[derive(Serialize)]
pub(super) struct Versioned<T> {
    format: u64,
    #[serde(flatten)]
    record: T,
}

impl<T> Versioned<T> {
    pub fn of(record: T) -> Self {
        Self { format: FORMAT, record }
    }
}

pub(super) fn to_json(record: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec_pretty(&Versioned::of(record))?)
}

/// `None` if there is no such file.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Err(error) => return Err(damaged(path, &error)),
    };
    match serde_json::from_slice(&bytes).map_err(|error| damaged(path, &error))? {
        Version { format: ..=FORMAT } => {
            serde_json::from_slice(&bytes).map(Some).map_err(|error| damaged(path, &error))
        }
        Version { format } => Err(Error::new(format!(
            "{} has format {format}, from a newer Afterimage; this one reads {FORMAT}. It was left untouched.",
            path.display()
        ))
        .next("Update Afterimage.")),
    }
}

pub(super) fn damaged(path: &Path, why: &dyn std::fmt::Display) -> Error {
    let why = shorten(&clean(&why.to_string()), 120);
    Error::new(format!("{} is damaged ({why}). It was skipped, and left in place.", path.display()))
        .next("Fix or delete it.")
}
