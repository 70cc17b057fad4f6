//! The kinds of folder in the store, and the names of the files in them.

use crate::model::Id;
use crate::render::clip::ClipFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RecordKind {
    Checks,
    Captures,
    Batches,
    Buffers,
    Outputs,
    Demos,
}

impl RecordKind {
    pub const ALL: [Self; 6] = [Self::Checks, Self::Captures, Self::Batches, Self::Buffers, Self::Outputs, Self::Demos];

    /// Its name, the first letter of its folders, and the file that is written last in each.
    pub fn layout(self) -> (&'static str, char, &'static str) {
        match self {
            Self::Checks => ("checks", 'c', "check.json"),
            Self::Captures => ("captures", 's', "capture.json"),
            Self::Batches => ("batches", 'v', "batch.json"),
            Self::Buffers => ("buffers", 'b', "manifest.json"),
            Self::Outputs => ("outputs", 'o', "output.txt"),
            Self::Demos => ("demos", 'd', "terminal.png"),
        }
    }

    /// The kind and the number of the folder that holds a record.
    pub fn of(id: Id) -> (Self, u32) {
        match id {
            Id::Check(number) => (Self::Checks, number),
            Id::Capture(number) => (Self::Captures, number),
            Id::Batch(number) | Id::Criterion(number, _) => (Self::Batches, number),
        }
    }
}

pub const DOM_FILE: &str = "page.html";
pub const TEXT_FILE: &str = "screen.txt";
/// Empty files that say something of a record, which itself is rewritten only to mask a password.
pub(super) const SHOWN: &str = "shown";
pub(super) const SUPERSEDED: &str = "superseded";
pub const RECORDING_FILE: &str = "recording.json";
const MP4_FILE: &str = "clip.mp4";
const GIF_FILE: &str = "clip.gif";
pub const BLOCK: u64 = 4096;

pub(super) fn clip_file(format: ClipFormat) -> &'static str {
    if format == ClipFormat::Mp4 { MP4_FILE } else { GIF_FILE }
}

pub(super) fn on_disk(length: u64) -> u64 {
    length.next_multiple_of(BLOCK)
}

/// Whether we give this name to an image or a text.
pub(super) fn is_content(name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_frame = stem.strip_prefix('f').or(stem.strip_prefix("image-")).is_some_and(is_number)
        || stem.split_once('.').is_some_and(|(seconds, millis)| is_number(seconds) && is_number(millis));
    matches!(
        name,
        "page.html" | "screen.txt" | "output.txt" | "terminal.png" | "page.png" | RECORDING_FILE | MP4_FILE | GIF_FILE
    ) || matches!(extension, "png" | "jpg" | "webp" | "frame" | "sketch") && (is_frame || stem == "copy")
}
