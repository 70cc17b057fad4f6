//! Masks each text file as it is written, and again when a password becomes known that it may hold.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde_json::Value;

use super::layout::DOM_FILE;
use crate::model::redact::{self, Author, Redactor, documents};

const MAX_FILES: usize = 5000;

/// The text files that this process has written, each with the version of the redactor that masked it.
static WRITTEN: Mutex<VecDeque<(PathBuf, u64)>> = Mutex::new(VecDeque::new());

/// `None` for an image, or a counter of the store's.
fn masked(redactor: &Redactor, path: &Path, bytes: &[u8]) -> Option<Vec<u8>> {
    let (text, extension) = (str::from_utf8(bytes).ok()?, path.extension().and_then(|end| end.to_str()));
    if let Some(mut value) = (extension == Some("json")).then(|| serde_json::from_str::<Value>(text).ok()).flatten() {
        documents::mask_json(redactor, &mut value);
        return Some(if text.contains('\n') { format!("{value:#}") } else { value.to_string() }.into());
    }
    // A report may have any name.
    if text.starts_with('<') && extension != Some("txt") {
        return Some(
            documents::mask_markup(redactor, text, if path.ends_with(DOM_FILE) { Author::Other } else { Author::Us })
                .into(),
        );
    }
    extension.map(|_| redactor.mask(text, Author::Other).into())
}

/// Gives `write` the bytes that may be stored at `path`.
pub(super) fn write_masked<E>(path: &Path, bytes: &[u8], write: impl FnOnce(&[u8]) -> Result<(), E>) -> Result<(), E> {
    let redactor = redact::current();
    let content = masked(&redactor, path, bytes).map_or(Cow::Borrowed(bytes), Cow::Owned);
    write(&content)?;
    if let Cow::Owned(_) = content {
        let mut written = WRITTEN.lock();
        written.retain(|(known, _)| known != path);
        if written.len() == MAX_FILES {
            written.pop_front();
        }
        written.push_back((path.to_owned(), redactor.version()));
    }
    Ok(())
}

/// Gives `rewrite` each written file that has a password which was not known then.
pub(super) fn mask_again(rewrite: fn(&Path, &[u8]) -> std::io::Result<()>) {
    let mut written = WRITTEN.lock();
    let redactor = redact::current();
    for (path, version) in written.iter_mut().filter(|(_, version)| *version < redactor.version()) {
        let bytes = fs::read(&*path).ok();
        let changed = bytes.and_then(|bytes| masked(&redactor, path, &bytes).filter(|masked| *masked != bytes));
        // On a full disk it is tried again the next time.
        if changed.is_none_or(|masked| rewrite(path, &masked).is_ok()) {
            *version = redactor.version();
        }
    }
}
