//! The lines of a reply's timeline, and their images.

use std::cell::RefCell;
use std::sync::Arc;

use super::verification::{Entry, Role};
use crate::analysis::{self, FrameSource, State};
use crate::model::{Frame, FrameId, Interval, Moment, Pixels, Rect, Result};
use crate::render::{self, ReplyImage, Shot, View};
use crate::timeline::{FrameRange, Snapshot};

const MAX_DECODED: usize = 7;

/// A span's frames, with the current one and the last few that were used kept decoded.
pub struct DecodeCache<'a> {
    frames: &'a FrameRange,
    decoded: RefCell<Vec<(FrameId, Arc<Pixels>)>>,
}

impl<'a> DecodeCache<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let current = snapshot.pixels.iter().map(|pixels| (snapshot.current.id, pixels.clone()));
        Self { frames: &snapshot.frames, decoded: RefCell::new(current.collect()) }
    }

    fn decode(&self, frame: &Frame) -> Result<Arc<Pixels>> {
        let mut decoded = self.decoded.borrow_mut();
        if let Some((_, pixels)) = decoded.iter().find(|(id, _)| *id == frame.id) {
            return Ok(pixels.clone());
        }
        let pixels = render::decode(&frame.picture)?;
        if decoded.len() == MAX_DECODED {
            decoded.remove(1);
        }
        decoded.push((frame.id, pixels.clone()));
        Ok(pixels)
    }
}

impl FrameSource for DecodeCache<'_> {
    fn pixels(&self, at: Moment) -> Option<Arc<Pixels>> {
        self.decode(self.frames.at(at)?).ok()
    }
}

/// An entry, and what its image would be made from.
pub struct Draft<'a> {
    pub entry: Entry,
    frame: Option<&'a Frame>,
    /// In the source's pixels; `None` for the whole frame.
    pub region: Option<Rect>,
}

pub fn whole_entry(role: Role, frame: &Frame, during: Interval) -> Draft<'_> {
    let entry = Entry {
        role,
        frame: Some(frame.id),
        during,
        region: View::of(frame.size).size.bounds(),
        text: Vec::new(),
        seen: None,
        began_earlier: false,
        is_repeat: false,
        picture: None,
    };
    Draft { entry, frame: Some(frame), region: None }
}

pub fn passing_entry(snapshot: &Snapshot, state: State) -> Draft<'_> {
    let frame = snapshot.frames.best_of(state.whole);
    let entry = Entry {
        frame: frame.map(|frame| frame.id),
        region: View::of(frame.unwrap_or(&snapshot.current).size).rect_from_source(state.region),
        text: state.text,
        began_earlier: state.began_earlier,
        is_repeat: state.is_repeat,
        ..whole_entry(Role::Passing(state.kind), &snapshot.current, state.during).entry
    };
    Draft { entry, frame, region: Some(state.region) }
}

/// Gives images to the first drafts, then puts all in order of time. Also returns how many images did not fit.
pub fn illustrate(
    drafts: Vec<Draft>,
    cache: &DecodeCache,
    limit: usize,
) -> Result<(Vec<Entry>, Vec<ReplyImage>, usize)> {
    let showable = drafts.iter().enumerate().filter(|(_, draft)| !draft.entry.is_repeat);
    let chosen: Vec<(usize, &Frame)> =
        showable.filter_map(|(index, draft)| Some((index, draft.frame?))).take(limit).collect();
    let shot = |&(index, frame): &(usize, &Frame)| {
        let is_decoded_anyway = drafts[index].region.is_some() || drafts[index].entry.role == Role::Current;
        let pixels = is_decoded_anyway.then(|| cache.decode(frame)).transpose()?;
        let crop =
            drafts[index].region.zip(pixels.as_deref()).map(|(region, pixels)| analysis::crop_around(pixels, region));
        // Nearly all of a frame is no cheaper than all of it, which needs no second encoding.
        Ok(Shot { frame: frame.clone(), crop: crop.filter(|crop| crop.area() * 5 < frame.size.area() * 4), pixels })
    };
    let images = render::render_all(&chosen.iter().map(shot).collect::<Result<Vec<_>>>()?)?;
    let left_out = chosen.len() - images.len();
    let mut pictures: Vec<Option<ReplyImage>> = drafts.iter().map(|_| None).collect();
    for (&(index, frame), image) in chosen.iter().zip(images) {
        pictures[index] = Some(ReplyImage::new(frame, image));
    }
    let mut lines: Vec<(Entry, Option<ReplyImage>)> =
        drafts.into_iter().map(|draft| draft.entry).zip(pictures).collect();
    lines.sort_by_key(|(entry, _)| (entry.role == Role::Current, entry.role != Role::Before, entry.during.start));
    let mut pictures = Vec::new();
    let entries = lines.into_iter().map(|(entry, picture)| {
        let place = picture.is_some().then_some(pictures.len());
        pictures.extend(picture);
        Entry { picture: place, ..entry }
    });
    Ok((entries.collect(), pictures, left_out))
}
