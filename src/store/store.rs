//! The store's folder, and the numbered folders in it.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use parking_lot::Mutex;

use super::disk::{self, unwritable};
use super::ids::{Id, RecordKind};
use crate::config::Config;
use crate::model::{Result, ms, redact};

pub struct Store {
    /// The first that can be written is used.
    places: Vec<PathBuf>,
    root: OnceLock<PathBuf>,
    /// In bytes.
    pub(super) cap: u64,
    /// The checks, captures and batches that this process has made or worked on.
    pub(super) session: Mutex<BTreeSet<Id>>,
}

/// A new folder that is being filled. It is removed unless it is finished: half a record is of no use on a full disk.
pub(super) struct Draft<'a> {
    store: &'a Store,
    pub number: u32,
    folder: PathBuf,
    bytes: u64,
    is_finished: bool,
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

    pub(super) fn shelf(&self, shelf: RecordKind) -> PathBuf {
        self.root().join(shelf.layout().0)
    }

    pub(super) fn folder(&self, shelf: RecordKind, number: u32) -> PathBuf {
        self.shelf(shelf).join(format!("{}{number}", shelf.layout().1))
    }

    pub fn folder_of(&self, id: Id) -> PathBuf {
        self.folder(id.place().0, id.place().1)
    }

    /// The numbers of a shelf's folders, in order.
    pub(super) fn numbers(&self, shelf: RecordKind) -> Vec<u32> {
        let names = fs::read_dir(self.shelf(shelf)).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let number = |name: std::ffi::OsString| {
            let digits = name.to_str()?.strip_prefix(shelf.layout().1)?;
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

    /// Makes a folder with a number that no server has used on that shelf.
    pub(super) fn draft(&self, shelf: RecordKind) -> Result<Draft<'_>> {
        let claim = || {
            // The counter keeps deleted numbers from coming back. Making the folder claims the number.
            let counter = self.make(shelf.layout().0)?.join("last");
            let last = fs::read_to_string(&counter).ok().and_then(|text| text.trim().parse().ok());
            let mut number: u32 = last.unwrap_or_else(|| self.numbers(shelf).pop().unwrap_or(0));
            loop {
                number = number.wrapping_add(1);
                let folder = self.folder(shelf, number);
                match private().create(&folder) {
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                    made => {
                        made?;
                        let _ = fs::write(&counter, number.to_string());
                        return Ok(Draft { store: self, number, folder, bytes: 0, is_finished: false });
                    }
                }
            }
        };
        claim().map_err(|error: io::Error| unwritable(self.root(), &error))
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
        super::mask_earlier_files();
    }
}

fn private() -> DirBuilder {
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has a mode to set"))]
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

impl Draft<'_> {
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.bytes += super::cap::on_disk(bytes.len() as u64);
        if self.bytes > self.store.cap {
            return Err(self.store.too_large());
        }
        disk::write_atomically(&self.folder.join(name), bytes).map_err(|error| unwritable(&self.folder, &error))
    }

    pub fn write_json(&mut self, name: &str, record: &impl serde::Serialize) -> Result<()> {
        let bytes = disk::to_json(record).map_err(|error| unwritable(&self.folder, &error))?;
        self.write(name, &bytes)
    }

    pub fn finish(mut self) -> PathBuf {
        self.is_finished = true;
        self.store.account(self.bytes, &self.folder);
        std::mem::take(&mut self.folder)
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        if !self.is_finished {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}
