//! Plain files that a reply points to.

use std::path::PathBuf;

use super::store::{self, Store};
use crate::model::Result;

impl Store {
    /// Saves a command's output. `file` remembers where, so that a later save replaces this one.
    pub fn save_output(&self, file: &mut Option<PathBuf>, text: &str) -> Result<PathBuf> {
        let path = match file.take().filter(|path| path.exists()) {
            Some(path) => path,
            None => self.new_folder("outputs", "o")?.1.join("output.txt"),
        };
        store::write_atomically(&path, format!("{text}\n").as_bytes())
            .map_err(|error| store::unwritable(&path, &error))?;
        Ok(file.insert(path).clone())
    }

    /// Returns their folder.
    pub fn save_demo<'a>(&self, mut files: impl Iterator<Item = (&'a str, &'a [u8])>) -> Result<PathBuf> {
        let (_, folder) = self.new_folder("demos", "d")?;
        store::fill_or_remove(&folder, || {
            files.try_for_each(|(name, bytes)| store::write_atomically(&folder.join(name), bytes))
        })?;
        Ok(folder)
    }
}
