//! A batch, a reply's worth at a time. A cursor is a place in the stored batch, so any server can go on from it.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use super::Review;
use super::viewing::Still;
use crate::model::text::quote;
use crate::model::{Error, Rect, Result};
use crate::render::ReplyImage;
use crate::store::{Id, RecordState, Stored, StoredBatch, batches, records, worked_on};
use crate::{analysis, render};

/// Hosts cap a reply's tokens, and images take half of those.
const MAX_CHARACTERS: usize = 20_000;
const LONGEST_TEXT: usize = 4000;
/// About what a member's own lines take.
const MEMBER_CHARACTERS: usize = 400;

/// Where a page begins: a member, and an image of that member.
#[derive(Clone, Copy)]
pub struct Cursor {
    batch: u32,
    member: usize,
    slide: usize,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}.{}", Id::Batch(self.batch), self.member + 1, self.slide + 1)
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (batch, place) = text.trim().split_once(':').unwrap_or((text, "1.1"));
            let ((member, slide), Id::Batch(batch)) = (place.split_once('.')?, batch.parse().ok()?) else {
                return None;
            };
            let index = |number: &str| number.parse::<usize>().ok()?.checked_sub(1);
            Some(Self { batch, member: index(member)?, slide: index(slide)? })
        };
        parse().ok_or_else(|| no_cursor(text))
    }
}

fn no_cursor(text: &str) -> Error {
    Error::new(format!("{} is not a cursor.", quote(text))).next("Pass the one that the last page gave, or none.")
}

pub enum Shown {
    Image(ReplyImage),
    /// It was sent for that capture.
    SameAs(Id),
    Missing(Error),
}

/// One state of a capture, or a part of a tall one.
pub struct Slide {
    /// Its place among the record's.
    pub state: usize,
    /// Which part of how many, counted from 1.
    pub part: Option<(usize, usize)>,
    pub shown: Shown,
}

pub struct Member {
    pub id: Id,
    /// Its place in the batch, from 1.
    pub number: usize,
    pub stored: Result<Stored>,
    /// It began on an earlier page.
    pub is_continued: bool,
    pub slides: Vec<Slide>,
    /// A terminal's, with its middle left out if it is long.
    pub text: Option<String>,
}

pub struct Page {
    pub batch: StoredBatch,
    pub members: Vec<Member>,
    pub next: Option<Cursor>,
}

/// What is left of a page.
#[derive(Clone, Copy)]
struct Room {
    images: usize,
    bytes: usize,
    characters: usize,
}

/// For each image that has been sent, its capture.
type Sent = HashMap<(String, [i32; 4]), Id>;

fn likeness(state: &RecordState) -> Option<(String, [i32; 4])> {
    (!state.digest.is_empty()).then(|| (state.digest.clone(), state.region))
}

pub(super) fn first_page(review: &Review, batch: StoredBatch) -> Page {
    let Id::Batch(number) = batch.id else { return Page { batch, members: Vec::new(), next: None } };
    fill(review, batch, Cursor { batch: number, member: 0, slide: 0 })
}

pub fn page(review: &Review, cursor: &str) -> Result<Page> {
    let from: Cursor = cursor.parse()?;
    let batch = batches::load(&review.store, from.batch)?;
    worked_on::add_batch(&review.store, &batch);
    let slides = |stored: Stored| {
        let parts = |state: &RecordState| if state.current { render::parts_of(state.area().size()).len() } else { 1 };
        stored.record.states.iter().map(parts).sum()
    };
    match batch.batch.members.get(from.member).map(|&id| records::load(&review.store, id).map_or(usize::MAX, slides)) {
        Some(slides) if from.slide < slides => Ok(fill(review, batch, from)),
        _ => Err(no_cursor(cursor)),
    }
}

fn fill(review: &Review, batch: StoredBatch, from: Cursor) -> Page {
    let (ids, mut sent) = (&batch.batch.members, Sent::new());
    for earlier in ids[..from.member]
        .iter()
        .rev()
        .filter_map(|&id| records::load(&review.store, id).ok())
        .filter(Stored::was_shown)
    {
        sent.extend(earlier.record.states.iter().filter_map(likeness).map(|key| (key, earlier.id)));
    }
    let mut room = Room { images: render::MAX_IMAGES, bytes: render::MAX_BYTES, characters: MAX_CHARACTERS };
    let share = render::MAX_BYTES / (ids.len() - from.member).min(render::MAX_IMAGES);
    let (mut members, mut next) = (Vec::new(), None);
    for (index, &id) in ids.iter().enumerate().skip(from.member) {
        let (is_first, here) = (members.is_empty(), Cursor { member: index, slide: 0, ..from });
        let skipped = if is_first { from.slide } else { 0 };
        let stored = records::load(&review.store, id);
        let mut member =
            Member { id, number: index + 1, stored, is_continued: skipped > 0, slides: Vec::new(), text: None };
        let is_whole = lay_out(review, &mut member, skipped, share, &mut room, &mut sent);
        // A capture is judged as a whole, so it is split only if it needs more than a page.
        if !is_whole && !is_first {
            next = Some(here);
            break;
        }
        let is_seen = is_whole && member.slides.iter().all(|slide| !matches!(slide.shown, Shown::Missing(_)));
        member.stored.iter().filter(|_| is_seen).for_each(Stored::note_shown);
        next = (!is_whole).then_some(Cursor { slide: skipped + member.slides.len(), ..here });
        members.push(member);
        if next.is_some() {
            break;
        }
    }
    Page { batch, members, next }
}

/// Gives a member its slides, but for the first `skipped`. False if the room ran out.
fn lay_out(
    review: &Review,
    member: &mut Member,
    mut skipped: usize,
    share: usize,
    room: &mut Room,
    sent: &mut Sent,
) -> bool {
    let Some(characters) = room.characters.checked_sub(MEMBER_CHARACTERS) else { return false };
    room.characters = characters;
    let Ok(stored) = &member.stored else { return true };
    let states = &stored.record.states;
    let twin_of = |state: &RecordState, sent: &Sent| sent.get(&likeness(state)?).copied();
    let twins_text = || records::load(&review.store, twin_of(states.last()?, sent)?).ok()?.text();
    member.text = stored.text().filter(|text| skipped == 0 && twins_text().as_ref() != Some(text)).map(abridged);
    let words = member.text.as_ref().map_or(0, String::len) + (stored.record.events.len().min(10) + states.len()) * 200;
    let needed = states.iter().filter(|state| twin_of(state, sent).is_none()).count();
    let is_begun = room.characters + MEMBER_CHARACTERS < MAX_CHARACTERS;
    if is_begun && (words > room.characters || needed > room.images) {
        return false;
    }
    room.characters = room.characters.saturating_sub(words);
    for (index, state) in states.iter().enumerate() {
        let twin = twin_of(state, sent).filter(|&twin| twin != stored.id);
        let areas =
            if state.current && twin.is_none() { render::parts_of(state.area().size()) } else { vec![state.area()] };
        let mut still = None;
        for (part, &area) in areas.iter().enumerate().skip(skipped) {
            let shown = match twin {
                Some(twin) => Shown::SameAs(twin),
                None if room.images == 0 => return false,
                None => match still.get_or_insert_with(|| Still::of(stored, state)) {
                    Ok(still) => picture_of(still, state, area, share).map_or_else(Shown::Missing, Shown::Image),
                    Err(error) => Shown::Missing(error.clone()),
                },
            };
            if let Shown::Image(picture) = &shown {
                let Some(bytes) = room.bytes.checked_sub(picture.image.file.bytes.len()) else { return false };
                (room.images, room.bytes) = (room.images - 1, bytes);
                sent.extend(likeness(state).map(|key| (key, stored.id)));
            }
            let is_missing = matches!(shown, Shown::Missing(_));
            let part = (areas.len() > 1 && !is_missing).then_some((part + 1, areas.len()));
            member.slides.push(Slide { state: index, part, shown });
            if is_missing {
                break;
            }
        }
        skipped = skipped.saturating_sub(areas.len());
    }
    true
}

fn picture_of(still: &Still, state: &RecordState, area: Rect, share: usize) -> Result<ReplyImage> {
    let area = if state.current { area } else { analysis::crop_around(&still.pixels, area) };
    let picture = still.picture(area, share)?;
    match picture.image.file.bytes.len() > render::MAX_BYTES {
        true => Err(Error::new("The image is too heavy for a reply; view_frame shows a region of it.")),
        false => Ok(picture),
    }
}

/// Errors and summaries come last, so the end gets more.
fn abridged(text: String) -> String {
    if text.len() <= LONGEST_TEXT {
        return text;
    }
    let (head, tail) =
        (text.floor_char_boundary(LONGEST_TEXT / 4), text.ceil_char_boundary(text.len() - LONGEST_TEXT / 4 * 3));
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}
