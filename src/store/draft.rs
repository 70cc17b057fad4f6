//! A new numbered folder in the store.

use std::path::PathBuf;
use std::{fs, io};

use super::cap;
use super::disk::{self, unwritable};
use super::layout::{RecordKind, on_disk};
use super::store::{Store, private};
use crate::model::Result;

/// A new folder that is being filled. It is removed unless it is finished: half a record is of no use on a full disk.
pub(super) struct Draft<'a> {
    store: &'a Store,
    pub number: u32,
    folder: PathBuf,
    bytes: u64,
    is_finished: bool,
}

impl<'a> Draft<'a> {
    /// Makes a folder with a number that no server has used for that kind.
    pub fn new(store: &'a Store, kind: RecordKind) -> Result<Self> {
        let claim = || {
            // The counter keeps deleted numbers from coming back. Making the folder claims the number.
            let counter = store.make(kind.layout().0)?.join("last");
            let last = fs::read_to_string(&counter).ok().and_then(|text| text.trim().parse().ok());
            let mut number: u32 = last.unwrap_or_else(|| store.numbers(kind).pop().unwrap_or(0));
            loop {
                number = number.wrapping_add(1);
                let folder = store.folder(kind, number);
                match private().create(&folder) {
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                    made => {
                        made?;
                        let _ = fs::write(&counter, number.to_string());
                        return Ok(Self { store, number, folder, bytes: 0, is_finished: false });
                    }
                }
            }
        };
        claim().map_err(|error: io::Error| unwritable(store.root(), &error))
    }

    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.bytes += on_disk(bytes.len() as u64);
        if self.bytes > self.store.cap {
            return Err(cap::too_large(self.store));
        }
        disk::write_atomically(&self.folder.join(name), bytes).map_err(|error| unwritable(&self.folder, &error))
    }

    pub fn write_json(&mut self, name: &str, record: &impl serde::Serialize) -> Result<()> {
        let bytes = disk::to_json(record).map_err(|error| unwritable(&self.folder, &error))?;
        self.write(name, &bytes)
    }

    /// For a file that is large, and that only programs read.
    pub fn write_compact_json(&mut self, name: &str, record: &impl serde::Serialize) -> Result<()> {
        let bytes = serde_json::to_vec(&disk::Versioned::of(record))
            .map_err(|error| unwritable(&self.folder, &error.into()))?;
        self.write(name, &bytes)
    }

    pub fn finish(mut self) -> PathBuf {
        self.is_finished = true;
        cap::account(self.store, self.bytes, &self.folder);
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
