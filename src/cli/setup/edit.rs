//! A user's file that is being changed. It is written back in its own encoding, with its own line ends.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::model::{Error, Result};

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16 {
        is_big_endian: bool,
    },
    /// Some code page. Each byte is taken for one character, and so comes back as it was.
    Bytes,
}

pub struct Edit {
    pub path: PathBuf,
    /// Without its BOM.
    pub text: String,
    /// What was done, a line each.
    pub changes: Vec<String>,
    encoding: Encoding,
    has_bom: bool,
}

fn decode(bytes: &[u8]) -> Option<(String, Encoding)> {
    let wide = |unit: fn([u8; 2]) -> u16, is_big_endian| {
        let (pairs, []) = bytes.as_chunks() else { return None };
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        Some((String::from_utf16(&units).ok()?, Encoding::Utf16 { is_big_endian }))
    };
    match (bytes, str::from_utf8(bytes)) {
        ([0xff, 0xfe, ..] | [1..=255, 0, ..], _) => wide(u16::from_le_bytes, false),
        ([0xfe, 0xff, ..] | [0, 1..=255, ..], _) => wide(u16::from_be_bytes, true),
        (_, Ok(text)) => Some((text.to_owned(), Encoding::Utf8)),
        _ => Some((bytes.iter().copied().map(char::from).collect(), Encoding::Bytes)),
    }
}

impl Edit {
    /// A file that does not exist is empty.
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |why: &str| {
            Error::new(format!("{} cannot be read: {why}.", path.display())).next("Mend it, and run this again.")
        };
        let bytes = match path.exists() {
            true if !path.is_file() => return Err(unreadable("it is no file")),
            true => std::fs::read(path).map_err(|error| unreadable(&error.to_string()))?,
            false => Vec::new(),
        };
        let (text, encoding) = decode(&bytes).ok_or_else(|| unreadable("it is damaged UTF-16"))?;
        let bare = text.strip_prefix('\u{feff}');
        Ok(Self {
            path: path.to_owned(),
            has_bom: bare.is_some(),
            text: bare.unwrap_or(&text).to_owned(),
            changes: Vec::new(),
            encoding,
        })
    }

    pub fn line_end(&self) -> &'static str {
        ["\r\n", "\n", "\r"].into_iter().find(|end| self.text.contains(end)).unwrap_or("\n")
    }

    fn bytes(&self) -> Vec<u8> {
        let text = format!("{}{}", if self.has_bom { "\u{feff}" } else { "" }, self.text);
        match self.encoding {
            Encoding::Utf8 => text.into_bytes(),
            Encoding::Utf16 { is_big_endian: true } => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Utf16 { is_big_endian: false } => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Bytes => text
                .chars()
                .flat_map(|c| u8::try_from(c).map_or_else(|_| c.to_string().into_bytes(), |byte| vec![byte]))
                .collect(),
        }
    }

    /// All or nothing is written. A link stays a link, and the file keeps its permissions.
    pub fn save(&self) -> Result<()> {
        let write = || {
            let Ok(real) = self.path.canonicalize() else {
                self.path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                return std::fs::write(&self.path, self.bytes());
            };
            // This also refuses a file that is read-only.
            let (file, mut draft) = (
                File::options().write(true).open(&real)?.metadata()?,
                tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?,
            );
            draft.write_all(&self.bytes())?;
            if !can_replace(&file, &draft.as_file().metadata()?) {
                return std::fs::write(real, self.bytes());
            }
            draft.as_file().set_permissions(file.permissions())?;
            draft.persist(real).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| {
            Error::new(format!("{} cannot be written: {error}.", self.path.display()))
                .next("Mend that, and run this again.")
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
