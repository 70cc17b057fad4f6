//! Plain files that a reply points to.

use std::path::PathBuf;

use super::disk::{self, unwritable};
use super::draft::Draft;
use super::layout::{RecordKind, clip_file};
use super::{Store, cap};
use crate::model::{Id, Result};
use crate::render::Encoded;
use crate::render::clip::ClipFormat;

/// Saves a command's output. `file` remembers where, so that a later save replaces this one.
pub fn save_output(store: &Store, file: &mut Option<PathBuf>, text: String) -> Result<PathBuf> {
    let (name, text) = (RecordKind::Outputs.layout().2, text + "\n");
    let path = match file.take().and_then(|path| Some((path.metadata().ok()?.len(), path))) {
        Some((before, path)) => {
            disk::replace(&path, text.as_bytes())?;
            cap::account(store, (text.len() as u64).saturating_sub(before), path.parent().unwrap_or(&path));
            path
        }
        None => {
            let mut draft = Draft::new(store, RecordKind::Outputs)?;
            draft.write(name, text.as_bytes())?;
            draft.finish().join(name)
        }
    };
    Ok(file.insert(path).clone())
}

/// Adds a clip to a check that exists.
pub fn save_clip(store: &Store, check: Id, format: ClipFormat, bytes: &[u8]) -> Result<()> {
    let folder = store.folder_of(check);
    disk::write_atomically(&folder.join(clip_file(format)), bytes).map_err(|error| unwritable(&folder, &error))?;
    cap::account(store, bytes.len() as u64, &folder);
    Ok(())
}

pub fn save_images(store: &Store, images: &[Encoded]) -> Result<Vec<PathBuf>> {
    let mut draft = Draft::new(store, RecordKind::Outputs)?;
    let names: Vec<String> =
        (1..).zip(images).map(|(number, image)| format!("image-{number}.{}", image.extension())).collect();
    names.iter().zip(images).try_for_each(|(name, image)| draft.write(name, &image.bytes))?;
    draft.write(RecordKind::Outputs.layout().2, names.join("\n").as_bytes())?;
    let folder = draft.finish();
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

/// Returns their folder.
pub fn save_demo<'a>(store: &Store, mut files: impl Iterator<Item = (&'a str, &'a [u8])>) -> Result<PathBuf> {
    let mut draft = Draft::new(store, RecordKind::Demos)?;
    files.try_for_each(|(name, bytes)| draft.write(name, bytes))?;
    Ok(draft.finish())
}

/// Runs `write` with the folder for reports. Servers take turns, so that a report is never replaced by an older one.
pub fn in_reports<T>(store: &Store, write: impl FnOnce(Result<PathBuf>) -> T) -> T {
    let _turn = store.lock("reports");
    write(store.make("reports").map_err(|error| unwritable(store.root(), &error)))
}
