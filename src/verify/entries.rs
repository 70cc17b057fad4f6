//! The lines of a reply's timeline, and their images.

use std::cell::RefCell;
use std::sync::Arc;

use super::verification::{Entry, Role};
use crate::analysis::{self, FrameSource, State, crop_area};
use crate::model::{Frame, FrameId, Interval, Moment, Picture, Pixels, Rect, Result, VerifyOptions};
use crate::render::{self, ReplyImage, Shot, View};
use crate::timeline::tiles::{FrameFingerprint, NOISE};
use crate::timeline::{FrameRange, Snapshot};

const MAX_DECODED: usize = 7;
/// What a crop on a sheet shows around its state.
const SHEET_MARGIN: i32 = 20;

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
    /// The part of the current screen that is to be sent, unless that is all.
    changes: Option<Rect>,
}

impl Draft<'_> {
    /// Leaves out of the current screen what the agent's last image has. Returns true if that is all of it.
    pub fn narrow_to_changes(&mut self, snapshot: &Snapshot, cache: &DecodeCache) -> Result<bool> {
        let Some(last) = snapshot.last_sent.as_ref().filter(|last| last.size == snapshot.current.size) else {
            return Ok(false);
        };
        let fingerprint = |frame: &Frame| cache.decode(frame).map(|pixels| FrameFingerprint::of(&pixels));
        let changes = if last.id == snapshot.current.id {
            None
        } else {
            fingerprint(last)?.difference(&fingerprint(&snapshot.current)?)
        };
        (self.frame, self.changes) = (self.frame.filter(|_| changes.is_some()), changes);
        Ok(changes.is_none())
    }

    /// A screen of one colour is said in words.
    fn note_plain_screen(&mut self, cache: &DecodeCache) {
        let is_large = |frame: &&Frame| self.region.is_some_and(|region| region.area() * 4 > frame.size.area());
        let Some(pixels) = self.frame.filter(is_large).and_then(|frame| cache.decode(frame).ok()) else { return };
        let mut colors = pixels.image().pixels().map(|pixel| pixel.0);
        let first = colors.next().unwrap_or_default();
        if colors.all(|color| color.iter().zip(first).all(|(level, other)| level.abs_diff(other) <= NOISE)) {
            (self.entry.color, self.frame) = (Some(first), None);
        }
    }
}

pub fn whole_entry(role: Role, frame: &Frame, during: Interval) -> Draft<'_> {
    let entry = Entry {
        role,
        frame: Some(frame.id),
        during,
        region: View::of(frame.size).size.bounds(),
        text: Vec::new(),
        is_by_ocr: false,
        seen: None,
        began_earlier: false,
        is_repeat: false,
        picture: None,
        cell: None,
        text_gone: Vec::new(),
        color: None,
    };
    Draft { entry, frame: Some(frame), region: None, changes: None }
}

pub fn passing_entry(snapshot: &Snapshot, state: State) -> Draft<'_> {
    let frame = snapshot.frames.best_of(state.whole);
    let entry = Entry {
        frame: frame.map(|frame| frame.id),
        region: View::of(frame.unwrap_or(&snapshot.current).size).rect_from_source(state.region),
        text: state.text,
        is_by_ocr: state.is_by_ocr,
        began_earlier: state.began_earlier,
        is_repeat: state.is_repeat,
        ..whole_entry(Role::Passing(state.kind), &snapshot.current, state.during).entry
    };
    Draft { entry, frame, region: Some(state.region), changes: None }
}

/// Gives images to the first drafts, then puts all in order of time. If the states outnumber the images, the last image is
/// a sheet of the rest. Also returns how many images did not fit.
pub fn illustrate(
    mut drafts: Vec<Draft>,
    cache: &DecodeCache,
    limit: usize,
) -> Result<(Vec<Entry>, Vec<ReplyImage>, usize)> {
    drafts.iter_mut().filter(|_| limit > 0).for_each(|draft| draft.note_plain_screen(cache));
    let showable = drafts.iter().enumerate().filter(|(_, draft)| !draft.entry.is_repeat);
    let mut chosen: Vec<(usize, &Frame)> = showable.filter_map(|(index, draft)| Some((index, draft.frame?))).collect();
    // A higher limit than the usual one asks for the states at their full size.
    let screen = chosen.first().map_or(0, |(_, frame)| frame.size.area());
    let mut budget = if limit > VerifyOptions::default().max_images { u64::MAX } else { screen };
    let fits = |(index, _): &&(usize, &Frame)| {
        let left = budget.checked_sub(drafts[*index].region.map_or(0, |region| crop_area(region).min(screen)));
        left.inspect(|&left| budget = left).is_some()
    };
    let room = chosen.iter().take(limit).take_while(fits).count();
    let needs_sheet = room > 0 && chosen.len() > room && drafts[chosen[room - 1].0].region.is_some();
    let mut on_sheet = if needs_sheet { chosen.split_off(room - 1) } else { Vec::new() };
    let spent: u64 = chosen.iter().filter_map(|(index, _)| drafts[*index].region).map(crop_area).sum();
    let sheet_area = if limit > VerifyOptions::default().max_images {
        u64::MAX
    } else {
        screen.saturating_sub(spent).max(screen / 2)
    };
    chosen.truncate(limit);
    on_sheet.sort_by_key(|&(index, _)| drafts[index].entry.during.start);

    let shot = |&(index, frame): &(usize, &Frame)| {
        let draft = &drafts[index];
        let pixels =
            (draft.region.is_some() || draft.entry.role == Role::Current).then(|| cache.decode(frame)).transpose()?;
        let crop = draft
            .region
            .or(draft.changes)
            .zip(pixels.as_deref())
            .map(|(region, pixels)| analysis::crop_around(pixels, region));
        // Nearly all of a frame is no cheaper than all of it, which needs no second encoding.
        Ok(Shot { frame: frame.clone(), crop: crop.filter(|crop| crop.area() * 5 < frame.size.area() * 4), pixels })
    };
    let mut shots = chosen.iter().map(shot).collect::<Result<Vec<_>>>()?;
    if let Some(&(first, frame)) = on_sheet.first() {
        let cell = |&(index, frame): &(usize, &Frame)| {
            let area = drafts[index].region.unwrap_or_default().grown(SHEET_MARGIN).intersection(frame.size.bounds());
            render::cut(&*cache.decode(frame)?, area, render::fit(area.size()))
        };
        let sheet = render::sheet(&on_sheet.iter().map(cell).collect::<Result<Vec<_>>>()?, sheet_area)?;
        let frame_of_sheet = Frame { size: sheet.size(), picture: Picture::raw(sheet), ..frame.clone() };
        shots.push(Shot { frame: frame_of_sheet, crop: None, pixels: None });
        chosen.push((first, frame));
    }
    let mut images: Vec<_> = chosen.iter().zip(&shots).zip(render::render_all(&shots)?).collect();
    let left_out = shots.len() - images.len();
    let order = |entry: &Entry| (entry.role == Role::Current, entry.role != Role::Before, entry.during.start);
    images.sort_by_key(|(((index, _), _), _)| order(&drafts[*index].entry));

    let mut pictures = Vec::new();
    for ((&(index, _), shot), image) in images {
        drafts[index].entry.picture = Some(pictures.len());
        for (&(member, _), cell) in on_sheet.iter().zip(1..).filter(|_| on_sheet[0].0 == index) {
            (drafts[member].entry.picture, drafts[member].entry.cell) = (Some(pictures.len()), Some(cell));
        }
        pictures.push(ReplyImage::new(&shot.frame, image));
    }
    let mut entries: Vec<Entry> = drafts.into_iter().map(|draft| draft.entry).collect();
    entries.sort_by_key(order);
    Ok((entries, pictures, left_out))
}
