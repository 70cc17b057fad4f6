//! The store's folder, and the numbered folders in it.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use parking_lot::Mutex;

use super::layout::RecordKind;
use super::{Id, disk};
use crate::config::Config;
use crate::model::{ms, redact};

pub struct Store {
    /// The first that can be written is used.
    places: Vec<PathBuf>,
    root: OnceLock<PathBuf>,
    /// In bytes.
    pub(super) cap: u64,
    /// The checks, captures and batches that this process has made or worked on.
    pub(super) session: Mutex<BTreeSet<Id>>,
}

impl Store {
    /// Touches no file: a project gets its folder only when there is something to keep.
    pub fn new(config: &Config) -> Self {
        let places = config.store_places();
        redact::update(|redactor| {
            places.iter().chain([&config.project]).for_each(|place| redactor.keep_paths_in(place))
        });
        Self { places, root: OnceLock::new(), cap: config.store_cap, session: Mutex::default() }
    }

    /// It may not exist yet.
    pub fn root(&self) -> &Path {
        let is_denied = |place: &&PathBuf| {
            let probe = place.ancestors().find(|folder| folder.exists()).map(tempfile::tempfile_in);
            let kind = probe.and_then(Result::err).map(|error| error.kind());
            matches!(kind, Some(io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem))
        };
        let choose = || self.places.iter().find(|place| !is_denied(place)).or(self.places.first()).cloned();
        self.root.get_or_init(|| choose().unwrap_or_else(|| std::env::temp_dir().join("afterimage")))
    }

    pub(super) fn folder_of_kind(&self, kind: RecordKind) -> PathBuf {
        self.root().join(kind.layout().0)
    }

    pub(super) fn folder(&self, kind: RecordKind, number: u32) -> PathBuf {
        self.folder_of_kind(kind).join(format!("{}{number}", kind.layout().1))
    }

    pub fn folder_of(&self, id: Id) -> PathBuf {
        self.folder(RecordKind::of(id).0, RecordKind::of(id).1)
    }

    /// The numbers of the folders of a kind, in order.
    pub(super) fn numbers(&self, kind: RecordKind) -> Vec<u32> {
        let names =
            fs::read_dir(self.folder_of_kind(kind)).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let number = |name: std::ffi::OsString| {
            let digits = name.to_str()?.strip_prefix(kind.layout().1)?;
            digits.parse::<u32>().ok().filter(|number| number.to_string() == digits)
        };
        let mut numbers: Vec<u32> = names.filter_map(number).collect();
        numbers.sort_unstable();
        numbers
    }

    /// Makes a folder of the store, and the store itself if need be.
    pub(super) fn make(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.root().join(name);
        private().recursive(true).create(&folder)?;
        let ignore = self.root().join(".gitignore");
        if !ignore.exists() {
            disk::write_atomically(&ignore, b"*\n")?;
        }
        Ok(folder)
    }

    /// Takes turns with other servers for as long as the file is held. One that hangs is not waited for for long.
    pub(super) fn lock(&self, name: &str) -> io::Result<File> {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(self.make("locks")?.join(name))?;
        for _ in 0..2500 {
            if !matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
                break;
            }
            std::thread::sleep(ms(2));
        }
        Ok(file)
    }
}

impl Drop for Store {
    /// Someone else may have typed a password since the last reply.
    fn drop(&mut self) {
        disk::mask_earlier_files();
    }
}

pub(super) fn private() -> DirBuilder {
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has a mode to set"))]
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}
