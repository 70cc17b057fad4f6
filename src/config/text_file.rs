//! Users' text files, however their editors saved them.

use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use crate::model::{Error, Result};

const MAX_BYTES: u64 = 1 << 20;

/// A file's text, with `\n` for any kind of line end.
pub fn read_text(path: &Path) -> Result<String> {
    let failed = |why: String| Error::new(format!("{} {why}.", path.display()));
    let mut bytes = Vec::new();
    // Opening a named pipe would block.
    if !path.is_file() {
        return Err(failed("is not a file".into()));
    }
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    match read {
        Ok(length) if length as u64 > MAX_BYTES => Err(failed("is over the limit of 1 MiB".into()).next("Shorten it.")),
        Ok(_) => Ok(decode(path, &bytes)?.text.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n")),
        Err(error) => Err(failed(format!("cannot be read: {error}")).next("Fix its permissions.")),
    }
}

pub struct Decoded {
    /// Without the byte-order mark.
    pub text: String,
    pub encoding: &'static Encoding,
    pub has_bom: bool,
}

/// A byte-order mark decides the encoding. Without one it is UTF-8, or Windows-1252 if it is not valid UTF-8.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<Decoded> {
    let unmarked = || (if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 }, 0);
    let (encoding, bom) = Encoding::for_bom(bytes).unwrap_or_else(unmarked);
    let problem = match encoding.decode_without_bom_handling_and_without_replacement(&bytes[bom..]) {
        None => format!("is damaged {}", encoding.name()),
        Some(text) if text.contains('\0') => "has NUL bytes, as UTF-16 without a byte-order mark does".to_owned(),
        Some(text) => return Ok(Decoded { text: text.into_owned(), encoding, has_bom: bom > 0 }),
    };
    Err(Error::new(format!("{} {problem}.", path.display())).next("Save it as UTF-8."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read_text(file.path())
    }

    fn wide(text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    #[test]
    fn encodings_and_line_ends_do_not_count() {
        for bytes in [&wide("\u{feff}é’\r\nb")[..], "\u{feff}é’\rb".as_bytes(), b"\xe9\x92\nb"] {
            assert_eq!(read(bytes).unwrap(), "é’\nb");
        }
    }

    #[test]
    fn what_would_take_a_guess_is_refused() {
        for (bytes, words) in [
            (&wide("name: a")[..], "byte-order mark"),
            (&wide("\u{feff}ab")[..5], "damaged UTF-16LE"),
            (b"\xef\xbb\xbf\xe9", "damaged UTF-8"),
        ] {
            assert!(read(bytes).unwrap_err().cause().contains(words), "{words}");
        }
    }
}
