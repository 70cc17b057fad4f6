//! A video, decoded by the user's ffmpeg.

mod blocks;
mod ffmpeg;
mod log;
mod looks;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use self::blocks::Blocks;
use self::ffmpeg::Decoder;
pub use self::ffmpeg::find_ffmpeg;
use self::looks::Looks;
use super::step::{Step, Steps, frame_id};
use crate::model::text::quote;
use crate::model::{Error, Gap, Interval, MAX_MEDIA_LENGTH, Moment, Result, Sampling, ms, player_time};
use crate::timeline::{DecodedFrame, Entry, Observation};

/// Frames that come more often than this miss next to nothing that a screen shows.
const FINE_INTERVAL: Duration = ms(22);
/// After an error, pictures may be wrong until the next key frame.
const DAMAGED_FOR: Duration = ms(1000);

pub struct Video {
    program: PathBuf,
    path: PathBuf,
}

impl Video {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { program: find_ffmpeg()?, path: path.to_owned() })
    }

    pub fn play(&self, from: Moment) -> Result<Steps<'_>> {
        let decoder = Decoder::start(&self.program, &self.path, from - Moment::default())?;
        let header = decoder.header();
        header.length.into_iter().try_for_each(check_length)?;
        let sampling = header.interval.filter(|&interval| interval > FINE_INTERVAL).map(Sampling::Every);
        let first = [header.length.map(Step::Length), sampling.map(|one| observed(Observation::Sampling(one)))];
        let mut player = Player {
            blocks: Blocks::new(decoder.size, header.colors),
            looks: Looks::new(decoder.size),
            ready: first.into_iter().flatten().map(|step| (from, step)).collect(),
            decoder,
            from,
            last: None,
            damaged_until: None,
            has_ended: false,
        };
        Ok(Box::new(std::iter::from_fn(move || player.next().transpose())))
    }
}

fn check_length(length: Duration) -> Result<()> {
    if length > MAX_MEDIA_LENGTH {
        return Err(Error::new(format!("It is longer than {} minutes.", MAX_MEDIA_LENGTH.as_secs() / 60))
            .next("Cut out the part that matters, as with: ffmpeg -ss 1:00:00 -t 5:00 -i FILE -c copy part.mkv"));
    }
    Ok(())
}

fn observed(observation: Observation) -> Step {
    Step::Entry(Entry::Observed(observation))
}

struct Player {
    decoder: Decoder,
    blocks: Blocks,
    looks: Looks,
    ready: VecDeque<(Moment, Step)>,
    from: Moment,
    /// The time of the newest picture.
    last: Option<Moment>,
    damaged_until: Option<Moment>,
    has_ended: bool,
}

impl Player {
    fn next(&mut self) -> Result<Option<(Moment, Step)>> {
        while self.ready.is_empty() && !self.has_ended {
            match self.decoder.read(self.blocks.spare())? {
                Some(time) => check_length(time).map(|()| self.take_picture(Moment::default() + time))?,
                None => self.end()?,
            }
        }
        Ok(self.ready.pop_front())
    }

    fn take_picture(&mut self, at: Moment) {
        // A player shows the first picture from the start, even if the sound begins earlier.
        let at = self.last.map_or(self.from, |last| at.max(last + ms(1)));
        self.release_before(at);
        if let Some(error) = self.decoder.take_error().filter(|_| self.damaged_until < Some(at)) {
            self.damaged_until = Some(at + DAMAGED_FOR);
            self.note_gap(Interval::new(at, at + DAMAGED_FOR), format!("the file is damaged: {}", quote(&error)));
        }
        let (changed, had_pointer) = (self.blocks.advance(at), self.looks.pointer_size());
        if changed.is_empty() {
            self.ready.push_back((at, Step::Still));
        } else {
            self.looks.see(at, changed.into_iter().flat_map(|block| self.blocks.fingerprints(block)));
            self.push_frame(at);
        }
        if let Some(size) = self.looks.pointer_size().filter(|_| had_pointer.is_none()) {
            self.ready.push_back((at, observed(Observation::ShowsPointer(size))));
        }
        self.last = Some(at);
    }

    /// A small change that has stayed counts from now on, though no picture has come meanwhile.
    fn release_before(&mut self, end: Moment) {
        while let Some(due) = self.looks.due().filter(|&due| due + ms(1) < end) {
            let at = self.last.map_or(due, |last| due.max(last + ms(1)));
            self.looks.see(at, std::iter::empty());
            self.push_frame(at);
            self.last = Some(at);
        }
    }

    fn push_frame(&mut self, at: Moment) {
        let (picture, tiles) = (self.blocks.picture(at), self.looks.frame());
        let frame = DecodedFrame { id: frame_id(at), hash: picture.fingerprint(), picture, pixels: None, tiles };
        self.ready.push_back((at, Step::Frame(frame)));
    }

    fn note_gap(&mut self, during: Interval, reason: String) {
        self.ready.push_back((during.start, observed(Observation::Gap(Gap { during, reason }))));
    }

    fn end(&mut self) -> Result<()> {
        self.has_ended = true;
        let (header, error) = (self.decoder.header(), self.decoder.take_error());
        let last = self.last.ok_or_else(|| self.decoder.failure())? + header.interval.unwrap_or(FINE_INTERVAL);
        let stated = header.length.map(|length| Moment::default() + length);
        // ffmpeg tells of the cut before it gives the last pictures.
        let is_cut_off = error.is_some() || self.damaged_until > Some(last) || !self.decoder.has_finished();
        let end = if is_cut_off { last } else { stated.unwrap_or(last).max(last) };
        self.release_before(end);
        if is_cut_off {
            let of = stated.filter(|&stated| stated > end).map(|stated| format!(" of {}", player_time(stated)));
            let reason = format!("the file is cut off at {}{}", player_time(end), of.unwrap_or_default());
            self.note_gap(Interval::new(end, stated.unwrap_or(end)), reason);
        }
        self.ready.push_back((end, Step::Still));
        Ok(())
    }
}
