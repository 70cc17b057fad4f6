//! A timeline as it is kept on disk, and playing one into a new timeline. docs/recordings.md has the format.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::observation::Observation;
use super::state::Identity;
use super::tiles::FrameFingerprint;
use super::timeline::{DecodedFrame, Limits, Timeline};
use crate::model::{Error, FrameId, Gap, Interval, Moment, Output, Picture, Result, Size};
use crate::render;

/// Frames are decoded this many at a time, on all cores.
const BATCH: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub struct Recording {
    #[serde(flatten)]
    pub identity: Identity,
    pub ended: Moment,
    /// All that a command had printed by then.
    pub output: Option<Output>,
    /// Each with its time of arrival, in that order.
    pub entries: Vec<(Moment, Entry)>,
}

/// The frames of a recording. Those that were evicted, or not kept, are missing.
pub type Pictures = BTreeMap<FrameId, SavedFrame>;

pub struct SavedFrame {
    pub picture: Picture,
    /// That of a drawing. The live buffer chose its states from this, so a replay must too.
    pub sketch: Option<Picture>,
}

impl SavedFrame {
    fn decode(&self, id: FrameId) -> Result<DecodedFrame> {
        let (pixels, sketch) = (render::decode(&self.picture)?, self.sketch.as_ref().map(render::decode).transpose()?);
        let quarter = Size::new(pixels.size().width.div_ceil(4), pixels.size().height.div_ceil(4));
        let tiles = match sketch {
            Some(sketch) if sketch.size() == quarter => FrameFingerprint::of_sketch(&sketch, pixels.size()),
            Some(_) => return Err(Error::new("Its sketch has the wrong size.")),
            None => FrameFingerprint::of(&pixels),
        };
        Ok(DecodedFrame { id, picture: self.picture.clone(), hash: self.picture.fingerprint(), pixels: None, tiles })
    }
}

/// Puts a recording's entries on a timeline, up to one moment after another.
pub struct Playback<'a> {
    pub timeline: Timeline,
    entries: &'a [(Moment, Entry)],
    pictures: &'a Pictures,
    decoded: BTreeMap<FrameId, Result<DecodedFrame>>,
    /// Since when the frame on screen is one that is missing.
    missing_since: Option<Moment>,
}

impl<'a> Playback<'a> {
    pub fn new(recording: &'a Recording, pictures: &'a Pictures) -> Self {
        let timeline =
            Timeline::new(recording.identity.clone(), Limits { retention: Duration::MAX, memory: usize::MAX / 16 });
        Self { timeline, entries: &recording.entries, pictures, decoded: BTreeMap::new(), missing_since: None }
    }

    /// Whether the frame that was on screen by now is in the recording.
    pub fn has_screen(&self) -> bool {
        self.missing_since.is_none()
    }

    /// Plays all that had arrived by `until`.
    pub fn play(&mut self, until: Moment) -> Result<()> {
        while let Some(((now, entry), rest)) = self.entries.split_first().filter(|((now, _), _)| *now <= until) {
            match *entry {
                Entry::Frame(at, Some(id)) if self.pictures.contains_key(&id) => self.play_frame(*now, at, id)?,
                Entry::Frame(at, Some(_)) => drop(self.missing_since.get_or_insert(at)),
                Entry::Frame(at, None) => self.timeline.add_frame(*now, at, None),
                _ => self.timeline.add(*now, entry.clone()),
            }
            self.entries = rest;
        }
        Ok(())
    }

    /// The timeline, and the last moment up to `end` of which its screen is known.
    pub fn finish(self, end: Moment) -> (Timeline, Moment) {
        (self.timeline, self.missing_since.unwrap_or(end))
    }

    fn play_frame(&mut self, now: Moment, at: Moment, id: FrameId) -> Result<()> {
        if !self.decoded.contains_key(&id) {
            self.decoded = decode_all(&self.pictures.range(id..).take(BATCH).collect::<Vec<_>>());
        }
        let frame = self.decoded.remove(&id).transpose().map_err(|error| error.within(&format!("Frame {id}")))?;
        match self.missing_since.take() {
            Some(_) if self.timeline.frames.current().is_none() => self.timeline.frames.begin_at(at),
            Some(since) => {
                let gap = Gap { during: Interval::new(since, at), reason: "its frames were not kept".into() };
                self.timeline.add(now, Entry::Observed(Observation::Gap(gap)));
            }
            None => {}
        }
        self.timeline.add_frame(now, at, frame);
        Ok(())
    }
}

fn decode_all(pictures: &[(&FrameId, &SavedFrame)]) -> BTreeMap<FrameId, Result<DecodedFrame>> {
    let decode = |&(&id, frame): &(&FrameId, &SavedFrame)| (id, frame.decode(id));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let share = |part| scope.spawn(move || <[_]>::iter(part).map(decode).collect::<Vec<_>>());
        let threads: Vec<_> = pictures.chunks(pictures.len().div_ceil(cores).max(1)).map(share).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
