//! A user's file that is being changed. It is written back in its own encoding, with its own line ends.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::config::{Decoded, decode};
use crate::model::{Error, Result};

pub struct Edit {
    pub path: PathBuf,
    /// Without its BOM.
    pub text: String,
    /// What was done, a line each.
    pub changes: Vec<String>,
    encoding: &'static Encoding,
    has_bom: bool,
}

impl Edit {
    /// A file that does not exist is empty.
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |why: &str| {
            Error::new(format!("{} cannot be read: {why}.", path.display())).next("Fix it, and run this again.")
        };
        let bytes = match path.exists() {
            true if !path.is_file() => return Err(unreadable("it is no file")),
            true => std::fs::read(path).map_err(|error| unreadable(&error.to_string()))?,
            false => Vec::new(),
        };
        let Decoded { text, encoding, has_bom } = decode(path, &bytes)?;
        Ok(Self { path: path.to_owned(), text, changes: Vec::new(), encoding, has_bom })
    }

    /// The one among `edits` that is of this file, which is added if need be.
    pub fn of<'a>(edits: &'a mut Vec<Self>, path: &Path) -> Result<&'a mut Self> {
        let index = edits.iter().position(|edit| edit.path == path).unwrap_or(edits.len());
        if index == edits.len() {
            edits.push(Self::open(path)?);
        }
        Ok(&mut edits[index])
    }

    /// `what` is told, unless the text stays the same.
    pub fn change(&mut self, text: String, what: &str) {
        if std::mem::replace(&mut self.text, text) != self.text {
            self.changes.push(what.into());
        }
    }

    pub fn line_end(&self) -> &'static str {
        ["\r\n", "\n", "\r"].into_iter().find(|end| self.text.contains(end)).unwrap_or("\n")
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        let text = format!("{}{}", if self.has_bom { "\u{feff}" } else { "" }, self.text);
        // encoding_rs reads UTF-16, but does not write it.
        if [UTF_16BE, UTF_16LE].contains(&self.encoding) {
            let unit = if self.encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
            return Ok(text.encode_utf16().flat_map(unit).collect());
        }
        let (bytes, encoding, lacks_characters) = self.encoding.encode(&text);
        if lacks_characters {
            let (file, encoding) = (self.path.display(), encoding.name());
            return Err(Error::new(format!("{file} is in {encoding}, which lacks a character of the new text."))
                .next("Save it as UTF-8, and run this again."));
        }
        Ok(bytes.into_owned())
    }

    /// All or nothing is written. A link stays a link, and the file keeps its permissions.
    pub fn save(&self) -> Result<()> {
        let bytes = self.bytes()?;
        let write = || {
            let Ok(real) = self.path.canonicalize() else {
                self.path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                return std::fs::write(&self.path, &bytes);
            };
            // This also refuses a file that is read-only.
            let (file, mut draft) = (
                File::options().write(true).open(&real)?.metadata()?,
                tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?,
            );
            draft.write_all(&bytes)?;
            if !can_replace(&file, &draft.as_file().metadata()?) {
                return std::fs::write(real, &bytes);
            }
            draft.as_file().set_permissions(file.permissions())?;
            draft.persist(real).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| {
            Error::new(format!("{} cannot be written: {error}.", self.path.display()))
                .next("Fix that, and run this again.")
        })
    }
}

/// A new file in its place would cut its hard links, and have another owner.
#[cfg(unix)]
fn can_replace(old: &Metadata, new: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    old.nlink() == 1 && (old.uid(), old.gid()) == (new.uid(), new.gid())
}

#[cfg(not(unix))]
fn can_replace(_: &Metadata, _: &Metadata) -> bool {
    true
}
