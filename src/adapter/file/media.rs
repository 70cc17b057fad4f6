//! A video or a trace, which can be played from any of its frames.

use std::path::Path;
use std::time::Duration;

use super::step::Steps;
use super::trace::Trace;
use super::video::Video;
use crate::model::{Error, MediaKind, Moment, Result};

const MAX_GIB: u64 = 4;

pub enum MediaFile {
    Video(Video),
    Trace(Trace),
}

impl MediaFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = path.metadata().map_err(|error| Error::new(format!("It cannot be read: {error}.")))?;
        match (file.len(), MediaKind::of(path)) {
            // Opening a named pipe would block.
            _ if !file.is_file() => Err(Error::new("It is not a file.")),
            (0, _) => {
                Err(Error::new("It is empty.").next("If it is still being recorded, try again once that has ended."))
            }
            (length, _) if length > MAX_GIB << 30 => {
                Err(Error::new(format!("It is larger than {MAX_GIB} GiB.")).next("Cut out the part that matters."))
            }
            (_, Some(MediaKind::Trace)) => Trace::open(path).map(Self::Trace),
            _ => Video::open(path).map(Self::Video),
        }
    }

    /// The longest time between two frames of motion, where its steps do not tell.
    pub fn coarsest_interval(&self) -> Option<Duration> {
        matches!(self, Self::Trace(_)).then_some(Trace::INTERVAL)
    }

    /// Why the test of a trace failed.
    pub fn failure(&self) -> Option<&str> {
        if let Self::Trace(trace) = self { trace.failure.as_deref() } else { None }
    }

    /// `from` is the start, or the time of a frame that an earlier play gave.
    pub fn play(&self, from: Moment) -> Result<Steps<'_>> {
        match self {
            Self::Video(video) => video.play(from),
            Self::Trace(trace) => trace.play(from),
        }
    }
}
