//! Images and clips within the page, as data URLs, for as long as there is room.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::model::{Error, Result, Size, decode_image, is_upright, size_in};
use crate::render;
use crate::render::clip::ClipFormat;
use crate::store::{RecordState, Stored};

/// With its text, the page then stays under the 25 MB that GitHub takes as an attachment.
const MAX_BYTES: usize = 20_000_000;
/// A heavier file is scaled down and packed as a JPEG.
const HEAVY: usize = 1_000_000;
const WIDEST: u32 = 1920;
/// That of the JPEG format, nearly.
const TALLEST: u32 = 65_000;

pub struct Embedded {
    pub url: String,
    /// That of the stored image.
    pub size: Size,
}

pub struct Album {
    room: usize,
}

impl Album {
    pub fn new() -> Self {
        Self { room: MAX_BYTES }
    }

    pub fn embed(&mut self, stored: &Stored, state: &RecordState) -> Result<Embedded> {
        let place = format!("The store has it in {}.", stored.id);
        self.embed_file(|| stored.image(state))
            .map_err(|error| if self.room == 0 { error.with_detail(&place) } else { error })
    }

    /// `None` if the check has none, or if there is no room for it.
    pub fn embed_clip(&mut self, stored: &Stored) -> Option<String> {
        let url = format!("data:video/mp4;base64,{}", BASE64_STANDARD.encode(stored.clip(ClipFormat::Mp4)?));
        self.room = self.room.checked_sub(url.len())?;
        Some(url)
    }

    /// The file is not read once there is no room.
    pub fn embed_file(&mut self, read: impl FnOnce() -> Result<Vec<u8>>) -> Result<Embedded> {
        let full = || Error::new("The image is left out to keep this file small.");
        if self.room == 0 {
            return Err(full());
        }
        let mut bytes = read()?;
        let header = image::guess_format(&bytes).ok().map(|format| format.to_mime_type()).zip(size_in(&bytes));
        let (mut mime, mut size) = header.ok_or_else(|| Error::new("The image is damaged."))?;
        if bytes.len() > HEAVY || !is_upright(&bytes) {
            let pixels = decode_image(&bytes)?;
            size = pixels.size();
            let file =
                render::jpeg(&render::cut(&pixels, size.bounds(), size.within(Size::new(WIDEST, TALLEST)))?, 85)?;
            (bytes, mime) = (file.bytes.to_vec(), file.mime_type());
        }
        let url = format!("data:{mime};base64,{}", BASE64_STANDARD.encode(&bytes));
        self.room = self.room.saturating_sub(url.len());
        if self.room == 0 { Err(full()) } else { Ok(Embedded { url, size }) }
    }
}
