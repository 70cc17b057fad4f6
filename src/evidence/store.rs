//! The store's folder, its ids, and writing files so that a reader never sees half of one.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;

use crate::model::{Error, Result};

/// The version of the JSON files.
const FORMAT: u32 = 1;

pub struct Store {
    /// The first that can be written is used.
    places: Vec<PathBuf>,
}

impl Store {
    /// Touches no file: a project gets its folder only when there is something to keep.
    pub fn new(places: Vec<PathBuf>) -> Self {
        Self { places }
    }

    /// Makes a new folder in `kind`, named `prefix` and a number that no server has used there.
    pub(super) fn new_folder(&self, kind: &str, prefix: &str) -> Result<(String, PathBuf)> {
        let mut failure = Error::new("There is no folder to keep it in.");
        for root in &self.places {
            match new_folder_in(root, kind, prefix) {
                Ok(made) => return Ok(made),
                Err(error)
                    if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem) =>
                {
                    failure = unwritable(root, &error);
                }
                Err(error) => return Err(unwritable(root, &error)),
            }
        }
        Err(failure)
    }
}

fn new_folder_in(root: &Path, kind: &str, prefix: &str) -> io::Result<(String, PathBuf)> {
    let parent = root.join(kind);
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&parent)?;
    if !root.join(".gitignore").exists() {
        write_atomically(&root.join(".gitignore"), b"*\n")?;
    }
    // The counter is only a hint, and keeps deleted numbers from coming back. Making the folder claims the number.
    let counter = parent.join("last");
    let mut number: u32 = fs::read_to_string(&counter).ok().and_then(|text| text.trim().parse().ok()).unwrap_or(0);
    loop {
        number = number.wrapping_add(1);
        let id = format!("{prefix}{number}");
        match builder.recursive(false).create(parent.join(&id)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            result => {
                result?;
                let _ = fs::write(&counter, number.to_string());
                return Ok((id.clone(), parent.join(id)));
            }
        }
    }
}

pub(super) fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("{} cannot be written: {error}.", path.display()))
        .next("Free some space there, or mend its permissions.")
}

fn draft(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let mut file = tempfile::Builder::new().prefix(".draft-").tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(bytes)?;
    Ok(file)
}

pub(super) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    draft(path, bytes)?.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Writes a file where the user asked for it, but never over one of theirs.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.exists() {
        return Err(Error::new(format!("{} exists, and was left as it is.", path.display())).next("Pass another path."));
    }
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        draft(path, bytes)?.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| unwritable(path, &error))
}

/// Writes `record` with the format's number ahead of its fields.
pub(super) fn write_json(path: &Path, record: &impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Versioned<T> {
        format: u32,
        #[serde(flatten)]
        record: T,
    }
    write_atomically(path, &serde_json::to_vec_pretty(&Versioned { format: FORMAT, record })?)
}

/// Runs `fill` on a new folder, and removes the folder if that fails: half a record is of no use on a full disk.
pub(super) fn fill_or_remove(folder: &Path, fill: impl FnOnce() -> io::Result<()>) -> Result<()> {
    fill().map_err(|error| {
        let _ = fs::remove_dir_all(folder);
        unwritable(folder, &error)
    })
}

/// Seconds since 1970, to the millisecond.
pub(super) fn seconds<S: serde::Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(epoch_millis(*time) as f64 / 1000.0)
}

pub(super) fn epoch_millis(time: SystemTime) -> u128 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis()
}
