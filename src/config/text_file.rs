//! Users' text files, however their editors saved them.

use std::io::Read;
use std::path::Path;

use crate::model::{Error, Result};

const MOST_BYTES: u64 = 1 << 20;

/// The error completes a sentence about the file.
pub fn read_text(path: &Path) -> Result<String> {
    let failed = |why: String| Error::new(format!("{} {why}.", path.display()));
    let mut bytes = Vec::new();
    // Opening a named pipe would block.
    if !path.is_file() {
        return Err(failed("is not a file".into()));
    }
    let read = std::fs::File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    match read {
        Ok(length) if length as u64 > MOST_BYTES => {
            Err(failed("is over the limit of 1 MiB".into()).next("Shorten it."))
        }
        Ok(_) => Ok(decode(&bytes)),
        Err(error) => Err(failed(format!("cannot be read: {error}")).next("Mend its permissions.")),
    }
}

/// UTF-8, UTF-16 or Windows-1252, with any kind of line end.
fn decode(bytes: &[u8]) -> String {
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<u16>>())
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => wide(u16::from_be_bytes),
        _ => {
            let chunks = bytes.utf8_chunks();
            chunks.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(western))).collect()
        }
    };
    text.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n")
}

fn western(&byte: &u8) -> char {
    let apart_from_latin_1 = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    byte.checked_sub(0x80).and_then(|index| apart_from_latin_1.chars().nth(index.into())).unwrap_or(byte.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodings_and_line_ends_do_not_count() {
        let wide: Vec<u8> = "\u{feff}é’\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [&wide[..], "\u{feff}é’\rb".as_bytes(), b"\xe9\x92\nb"] {
            assert_eq!(decode(bytes), "é’\nb");
        }
    }
}
