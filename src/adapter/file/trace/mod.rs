//! A Playwright trace: its screenshots are the frames, and its actions the marks.

mod actions;
mod archive;
mod events;
mod traffic;

use std::path::{Path, PathBuf};
use std::time::Duration;

use self::archive::Archive;
use self::events::{Screenshot, TraceEvent};
use super::step::{Step, Steps, frame_id};
use crate::model::{Error, MAX_MEDIA_LENGTH, Moment, Picture, Result, ms, size_in};
use crate::render;
use crate::timeline::tiles::FrameFingerprint;
use crate::timeline::{DecodedFrame, Entry};

pub struct Trace {
    path: PathBuf,
    /// Each time that another picture came into view, with that picture's name in the archive.
    frames: Vec<(Moment, String)>,
    /// In order of time.
    entries: Vec<(Moment, Entry)>,
    ended: Moment,
    /// Why its test failed.
    pub failure: Option<String>,
}

impl Trace {
    /// Playwright keeps each picture only for half a second after a call. After that it keeps one this often.
    pub const INTERVAL: Duration = ms(200);

    pub fn open(path: &Path) -> Result<Self> {
        let mut archive = Archive::open(path)?;
        let events = archive.events()?;
        let mut shots: Vec<&Screenshot> = events.iter().filter_map(TraceEvent::screenshot).collect();
        shots.sort_by(|a, b| a.timestamp.total_cmp(&b.timestamp));
        let (Some(first), Some(last)) = (shots.first(), shots.last()) else {
            return Err(Error::new("The trace has no screenshots.").next("Record it with `screenshots: true`."));
        };
        let moment = |time: f64| Moment::default() + ms((time - first.timestamp).round() as u64);
        let ended = events.iter().filter_map(TraceEvent::time).map(moment).max().unwrap_or_default() + ms(1);
        if ended - Moment::default() > MAX_MEDIA_LENGTH {
            return Err(Error::new(format!("It is longer than {} minutes.", MAX_MEDIA_LENGTH.as_secs() / 60))
                .next("Record a shorter flow."));
        }
        // Playwright scales its pictures down, but gives places in the page's pixels.
        let stored = size_in(&archive.picture(&last.name())?).map_or(1.0, |size| f64::from(size.width));
        let calls = actions::calls(&events);
        let mut entries = actions::entries(&calls, stored / last.width.max(1.0), moment);
        entries.extend(traffic::entries(&events, moment));
        entries.sort_by_key(|(at, _)| *at);
        let turns = calls.iter().filter_map(|call| Some((call.started, call.page?))).collect();
        let failure = events.iter().find_map(TraceEvent::failure).or_else(|| calls.last()?.error.map(str::to_owned));
        let failure = failure.map(strip_ansi_escapes::strip_str);
        Ok(Self { path: path.to_owned(), frames: in_view(&shots, turns, moment), entries, ended, failure })
    }

    pub fn play(&self, from: Moment) -> Result<Steps<'_>> {
        let mut archive = Archive::open(&self.path)?;
        let first = self.frames.partition_point(|(at, _)| *at <= from).saturating_sub(1);
        let (mut frames, mut entries) = (self.frames[first..].iter().peekable(), self.entries.iter().peekable());
        let steps = std::iter::from_fn(move || {
            let next_frame = frames.peek().map(|(at, _)| *at);
            if let Some((at, entry)) = entries.next_if(|(at, _)| next_frame.is_none_or(|next| *at < next)) {
                return Some(Ok((*at, Step::Entry(entry.clone()))));
            }
            let (at, name) = frames.next()?;
            Some(archive.picture(name).and_then(|bytes| decode(*at, bytes)).map(|frame| (*at, Step::Frame(frame))))
        });
        let length = Step::Length(self.ended - Moment::default());
        Ok(Box::new([Ok((from, length))].into_iter().chain(steps).chain([Ok((self.ended, Step::Still))])))
    }
}

fn decode(at: Moment, bytes: Vec<u8>) -> Result<DecodedFrame> {
    let picture = Picture::encoded(bytes);
    let tiles = FrameFingerprint::of(&*render::decode(&picture)?);
    Ok(DecodedFrame { id: frame_id(at), hash: picture.fingerprint(), picture, pixels: None, tiles })
}

/// Of several pages, the one is in view that the test last turned to, or that has opened since.
fn in_view<'a>(
    shots: &[&'a Screenshot],
    mut turns: Vec<(f64, &'a str)>,
    moment: impl Fn(f64) -> Moment,
) -> Vec<(Moment, String)> {
    turns.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut turns, mut newest) = (turns.into_iter().peekable(), std::collections::HashMap::new());
    let (mut page, mut frames) = ("", Vec::<(Moment, String)>::new());
    let mut show = |time: f64, shot: &Screenshot| {
        let at = frames.last().map_or(moment(time), |(last, _)| moment(time).max(*last + ms(1)));
        frames.push((at, shot.name()));
    };
    for &shot in shots {
        while let Some((time, next)) = turns.next_if(|(time, _)| *time <= shot.timestamp) {
            if let Some(&known) = newest.get(next).filter(|_| next != page) {
                page = next;
                show(time, known);
            }
        }
        if newest.insert(shot.page_id.as_str(), shot).is_none() {
            page = &shot.page_id;
        }
        if page == shot.page_id {
            show(shot.timestamp, shot);
        }
    }
    frames
}
