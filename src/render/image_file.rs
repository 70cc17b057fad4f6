//! A frame, or a part of it, as the file that a user has named.

use std::path::Path;

use super::budget::cut;
use super::codec::{self, Encoded};
use crate::model::text::quote;
use crate::model::{Error, Frame, Rect, Result};

/// Whether a file of that name is to be a JPEG. The only other format is PNG.
pub fn is_jpeg_name(path: &Path) -> Result<bool> {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "png" => Ok(false),
        "jpg" | "jpeg" => Ok(true),
        _ => Err(Error::new(format!("{} is not the name of an image file.", quote(&path.to_string_lossy())))
            .next("End it with .png or .jpg.")),
    }
}

/// At the source's full resolution, in the format that the name says.
pub fn file_of_part(frame: &Frame, area: Rect, name: &Path) -> Result<Encoded> {
    let as_jpeg = is_jpeg_name(name)?;
    let file = codec::file_of(&frame.picture)?;
    if file.is_jpeg == as_jpeg && area == frame.size.bounds() {
        return Ok(file);
    }
    let part = cut(&*codec::decode(&frame.picture)?, area, area.size())?;
    if as_jpeg { codec::jpeg(&part, 92) } else { codec::png(&part) }
}
