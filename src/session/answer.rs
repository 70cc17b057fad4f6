//! The answering half of a verify: the timeline, its images, and the reasons to doubt it.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::looking::no_frame;
use super::subject::{NOT_RECORDED, Outcome, VerifyRequest};
use super::{Entry, Picture, Role, Seen, Verification, Warning};
use crate::analysis::{self, FrameSource, NoFrames, State};
use crate::model::{Frame, FrameId, Gap, Interval, Moment, Pixels, Rect, Result, TextSpan, Unread, ms};
use crate::render::{self, Shot, View};
use crate::store::Store;
use crate::timeline::{FrameRange, Input, MarkId, Origin};
use crate::verify::TextAnswer;

/// How far before the mark unseen states are looked for: an agent's pause between two calls.
pub const SHORTLY: Duration = ms(10_000);
const MAX_STATES: usize = 24;
/// The last keystroke is on screen within this time.
const TYPING_DRAWN: Duration = ms(150);
/// A state's region can reach this far past what changed.
const TILE: i32 = 16;

/// The span's frames, with the last few kept decoded.
struct DecodeCache<'a> {
    reel: &'a FrameRange,
    decoded: RefCell<Vec<(FrameId, Arc<Pixels>)>>,
}

impl DecodeCache<'_> {
    fn decode(&self, frame: &Frame) -> Result<Arc<Pixels>> {
        let mut decoded = self.decoded.borrow_mut();
        if let Some((_, pixels)) = decoded.iter().find(|(id, _)| *id == frame.id) {
            return Ok(pixels.clone());
        }
        let pixels = render::decode(&frame.picture)?;
        if decoded.len() > 6 {
            decoded.remove(1);
        }
        decoded.push((frame.id, pixels.clone()));
        Ok(pixels)
    }
}

impl FrameSource for DecodeCache<'_> {
    fn pixels(&self, at: Moment) -> Option<Arc<Pixels>> {
        self.decode(self.reel.at(at)?).ok()
    }
}

/// An entry, and what its image would be made from.
struct Draft<'a> {
    entry: Entry,
    frame: Option<&'a Frame>,
    /// In the source's pixels; `None` for the whole frame.
    region: Option<Rect>,
}

impl<'a> Draft<'a> {
    fn whole(role: Role, frame: &'a Frame, during: Interval) -> Self {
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
        Self { entry, frame: Some(frame), region: None }
    }

    fn of_state(state: State, reel: &'a FrameRange, current: &'a Frame) -> Self {
        let frame = reel.best_of(state.whole);
        let entry = Entry {
            frame: frame.map(|frame| frame.id),
            region: View::of(frame.unwrap_or(current).size).rect_from_source(state.region),
            text: state.text,
            began_earlier: state.began_earlier,
            is_repeat: state.is_repeat,
            ..Self::whole(Role::Passing(state.kind), current, state.during).entry
        };
        Self { entry, frame, region: Some(state.region) }
    }
}

pub fn build(
    subject: &VerifyRequest,
    reading: &Outcome,
    timed_out: bool,
    silence: Option<Warning>,
    store: &Store,
) -> Result<Verification> {
    let (ask, mark, now, reel) = (&subject.ask, subject.mark.at, reading.now, &reading.reel);
    let current = reel.at(now).ok_or_else(no_frame)?;
    let view = View::of(current.size);
    let film = DecodeCache {
        reel,
        decoded: RefCell::new(reading.pixels.iter().map(|pixels| (current.id, pixels.clone())).collect()),
    };
    let lines = reading.lines.iter().flatten().chain(&reading.toasts);
    let new_lines: Vec<TextSpan> = lines.filter(|span| span.shown > mark).cloned().collect();
    let is_news = |span: &&TextSpan| {
        let is_ambient = |rect: Rect| reading.study.ambient().iter().any(|region| region.overlaps(rect));
        !span.line.scrolled_in
            && span.line.rect.is_some_and(|rect| !is_ambient(rect))
            && reading.study.was_painted(span)
    };

    // In order of importance, until the images are shared out.
    let mut drafts =
        vec![Draft::whole(Role::Current, current, Interval::new(reading.last_change.unwrap_or(mark).min(now), now))];
    let staying = new_lines.iter().filter(|span| span.gone.is_none()).filter(is_news);
    drafts[0].entry.text = staying.map(|span| span.line.text.clone()).collect();
    let before = reel.at(mark).filter(|_| ask.include_before);
    drafts.extend(before.map(|frame| Draft::whole(Role::Before, frame, Interval::new(mark, mark))));
    let mut passing = match ask.recency {
        Some(recency) => recent_frames(
            reel,
            Interval::new(mark.max(now - recency), now),
            mark,
            ask.max_images.saturating_sub(drafts.len()),
        ),
        None => passing_states(subject, reading, &film, &new_lines, current),
    };
    let (text, entries_left_out) = (text_answer(subject, reading, &passing), passing.len().saturating_sub(MAX_STATES));
    passing.truncate(MAX_STATES);
    drafts.append(&mut passing);
    for Draft { entry, region, .. } in &mut drafts {
        let is_news = entry.role != Role::Before && (entry.role != Role::Current || reading.last_change.is_some());
        entry.seen = subject.seen(entry.during.start, *region).filter(|_| is_news);
    }
    let (entries, pictures, pictures_left_out) = illustrate(drafts, &film, ask.max_images)?;

    let passed = new_lines
        .iter()
        .filter(|span| span.gone.is_some() && !span.line.is_echo())
        .filter(|span| is_news(span) || reading.unsampled.contains(span))
        .map(|span| span.line.text.clone());
    // A spinner's character does not make another text.
    let words = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let mut known: HashSet<String> = entries.iter().flat_map(|entry| &entry.text).map(|text| words(text)).collect();
    let other_text = passed.filter(|text| known.insert(words(text))).collect();
    let mut caveats = caveats(subject);
    caveats.extend(silence.into_iter().chain(unseen_before(subject, reading, current)));
    let (events, events_left_out) = {
        let timeline = subject.live.recording.timeline();
        (timeline.events_since(mark), timeline.events.dropped_since(mark))
    };
    Ok(Verification {
        buffer: subject.live.info(),
        mark: subject.mark.clone(),
        now,
        expected: ask.expected.clone(),
        check: None,
        last_change: reading.last_change,
        settled: reading.settled,
        timed_out,
        still_moving: reading.study.still_moving().filter(|_| !reading.settled).map(|rect| view.rect_from_source(rect)),
        pending: reading.pending.clone(),
        ambient: reading.study.ambient().iter().map(|&rect| view.rect_from_source(rect)).collect(),
        control_reacted: reading.study.control_reacted(),
        text: ask.wait_text.clone().zip(text),
        text_gone: ask.wait_text_gone.clone().zip(reading.text_gone.clone()),
        entries,
        entries_left_out,
        other_text,
        events,
        events_left_out,
        caveats,
        pictures,
        pictures_left_out,
        is_frame_older: current.at <= mark,
        screen: current.picture.text(),
        printed: subject.live.printed(store),
        is_still_running: timed_out && subject.awaits_exit(),
    })
}

/// Without a text history, a state that passed may have had the text between two lists of elements.
fn text_answer(subject: &VerifyRequest, reading: &Outcome, passing: &[Draft]) -> Option<TextAnswer> {
    if reading.lines.is_some() || passing.is_empty() || !matches!(reading.text, Some(TextAnswer::Absent(_))) {
        return reading.text.clone();
    }
    let mut span_text = reading.span_text.clone();
    span_text.record.unread.extend(passing.iter().map(|Draft { entry, region, .. }| Unread {
        until: Some(entry.during.end),
        ..Unread::new(*region, entry.during.start, NOT_RECORDED)
    }));
    span_text.answers(&subject.ask, &reading.study).0
}

/// The most important first: the text that was waited for, then what no check has shown, then by the analysis.
fn passing_states<'a>(
    subject: &VerifyRequest,
    reading: &'a Outcome,
    film: &DecodeCache,
    lines: &[TextSpan],
    current: &'a Frame,
) -> Vec<Draft<'a>> {
    let awaited: Vec<&String> = match &reading.text {
        Some(TextAnswer::Appeared(matches)) => matches.iter().map(|found| &found.line).collect(),
        _ => Vec::new(),
    };
    let mut states = reading.study.states(film, lines);
    // What left a terminal by scrolling is in its output, and was not taken back.
    let scrolls: Vec<Moment> = subject.live.recording.timeline().scrolls.since(subject.mark.at).copied().collect();
    let scrolled = |state: &State| {
        scrolls.iter().any(|&at| Interval::new(state.during.start + ms(1), state.during.end + ms(1)).contains(at))
    };
    let is_echo = |text: &String| lines.iter().filter(|span| span.line.text == *text).all(|span| span.line.is_echo());
    states.retain(|state| match state.text.is_empty() {
        true => !scrolled(state) && !subject.is_own_typing(state),
        false => !state.text.iter().all(is_echo),
    });
    states.sort_by_cached_key(|state| {
        let is_awaited = !state.is_repeat && state.text.iter().any(|text| awaited.contains(&text));
        Reverse((is_awaited, subject.seen(state.during.start, Some(state.region)).is_none(), state.rank()))
    });
    states.into_iter().map(|state| Draft::of_state(state, &reading.reel, current)).collect()
}

/// The plain rule: the distinct frames of `window` before the current one. The first `spread` are evenly spaced.
fn recent_frames(reel: &FrameRange, window: Interval, mark: Moment, spread: usize) -> Vec<Draft<'_>> {
    let frames: Vec<&Frame> =
        reel.within(Interval::new(window.start, window.end + ms(1))).filter(|frame| frame.at > mark).collect();
    let mut known: Vec<u128> = frames.last().map(|frame| frame.picture.fingerprint()).into_iter().collect();
    let mut drafts = Vec::new();
    for pair in frames.windows(2).rev() {
        let fingerprint = pair[0].picture.fingerprint();
        if !known.contains(&fingerprint) {
            known.push(fingerprint);
            drafts.push(Draft::whole(Role::Recent, pair[0], Interval::new(pair[0].at, pair[1].at)));
        }
    }
    let count = drafts.len();
    (0..spread.min(count)).for_each(|place| drafts.swap(place, (place + 1) * count / spread.min(count) - 1));
    drafts
}

/// Gives images to the first drafts, then puts all in order of time. Also returns how many images did not fit.
fn illustrate(drafts: Vec<Draft>, film: &DecodeCache, most: usize) -> Result<(Vec<Entry>, Vec<Picture>, usize)> {
    let showable = drafts.iter().enumerate().filter(|(_, draft)| !draft.entry.is_repeat);
    let chosen: Vec<(usize, &Frame)> =
        showable.filter_map(|(index, draft)| Some((index, draft.frame?))).take(most).collect();
    let shot = |&(index, frame): &(usize, &Frame)| {
        let is_decoded_anyway = drafts[index].region.is_some() || drafts[index].entry.role == Role::Current;
        let pixels = is_decoded_anyway.then(|| film.decode(frame)).transpose()?;
        let crop =
            drafts[index].region.zip(pixels.as_deref()).map(|(region, pixels)| analysis::crop_around(pixels, region));
        // Nearly all of a frame is no cheaper than all of it, which needs no second encoding.
        Ok(Shot { frame: frame.clone(), crop: crop.filter(|crop| crop.area() * 5 < frame.size.area() * 4), pixels })
    };
    let images = render::render_all(&chosen.iter().map(shot).collect::<Result<Vec<_>>>()?)?;
    let left_out = chosen.len() - images.len();
    let mut pictures: Vec<Option<Picture>> = drafts.iter().map(|_| None).collect();
    for (&(index, frame), image) in chosen.iter().zip(images) {
        pictures[index] = Some(Picture::new(frame, image));
    }
    let mut lines: Vec<(Entry, Option<Picture>)> = drafts.into_iter().map(|draft| draft.entry).zip(pictures).collect();
    lines.sort_by_key(|(entry, _)| (entry.role == Role::Current, entry.role != Role::Before, entry.during.start));
    let mut pictures = Vec::new();
    let entries = lines.into_iter().map(|(entry, picture)| {
        let place = picture.is_some().then_some(pictures.len());
        pictures.extend(picture);
        Entry { picture: place, ..entry }
    });
    Ok((entries.collect(), pictures, left_out))
}

impl VerifyRequest {
    /// Whether a state without words is only our text, growing in its field. A flash of the field has its whole width.
    fn is_own_typing(&self, state: &State) -> bool {
        let typing = Interval::new(self.mark.at, self.mark.done + TYPING_DRAWN);
        let timeline = self.live.recording.timeline();
        let holds_it = |(at, field): &(Moment, Rect)| {
            typing.contains(*at) && field.grown(TILE).encloses(state.region) && state.region.width < field.width
        };
        *self.mark.input() == Input::Typing
            && typing.contains(state.during.end)
            && timeline.texts.is_some()
            && timeline.control_changes.since(self.mark.at).any(holds_it)
    }

    /// Who has already shown what came at `at`. A plain verify matters only to a check, which it could mislead.
    fn seen(&self, at: Moment, place: Option<Rect>) -> Option<Seen> {
        let answered = self.live.answered.lock();
        let covers = |region: Rect| place.is_some_and(|place| region.overlaps(place));
        let covering =
            || answered.iter().filter(|answered| answered.span.contains(at) && answered.region.is_none_or(covers));
        let by_check = covering().find_map(|answered| answered.check).map(Seen::Check);
        by_check.or_else(|| (self.ask.expected.is_some() && covering().next().is_some()).then_some(Seen::Verify))
    }
}

fn caveats(subject: &VerifyRequest) -> Vec<Warning> {
    let (live, mark) = (&subject.live, subject.mark.at);
    let timeline = live.recording.timeline();
    let late_start = (mark < live.started)
        .then(|| Gap { during: Interval::new(mark, live.started), reason: "the buffer started after the mark".into() });
    let gaps = late_start.into_iter().chain(timeline.gaps.since(mark).cloned()).map(Warning::Gap);
    let interval = match timeline.sampling {
        crate::model::Sampling::Every(interval) => Some(interval),
        _ => timeline.last_polled.filter(|(at, _)| *at >= mark).map(|(_, interval)| interval),
    };
    let evicted = timeline.frames.horizon().filter(|&horizon| horizon > mark).map(Warning::Evicted);
    gaps.chain(interval.map(Warning::Sampled)).chain(evicted).chain(timeline.blankness()).collect()
}

/// What happened shortly before the mark that no verify has shown: the mark may have been set too late.
fn unseen_before(subject: &VerifyRequest, reading: &Outcome, current: &Frame) -> Option<Warning> {
    let (live, mark) = (&subject.live, &subject.mark);
    let spans = live
        .answered
        .lock()
        .iter()
        .filter(|answered| answered.region.is_none())
        .map(|answered| answered.span)
        .collect::<Vec<_>>();
    let shown_until = spans.iter().filter(|span| span.start < mark.at).map(|span| span.end).max();
    let from = shown_until.unwrap_or(live.ready).max(live.ready).max(mark.at - SHORTLY);
    // From the last action of ours, if there is one: what ran before it tells what is ambient.
    let from = subject
        .earlier
        .iter()
        .map(|earlier| earlier.at)
        .rfind(|&at| at >= from)
        .filter(|_| mark.origin != Origin::Outside)
        .unwrap_or(from);
    let window = Interval::new(from, mark.at);
    if mark.id == MarkId::Start || !reading.reel.within(window).any(|frame| window.contains(frame.at)) {
        return None;
    }
    let question = subject.question(from, reading.now);
    let excerpt = live.recording.timeline().history.ask(question);
    let study = excerpt.analysis();
    let lines: Vec<TextSpan> =
        reading.lines.iter().flatten().filter(|span| window.contains(span.shown)).cloned().collect();
    // What an earlier action left on screen until this one is that action's result, not something that flashed by.
    let passed = |state: &State| {
        let ended_by_us =
            mark.origin != Origin::Outside && Interval::new(mark.at, mark.done + ms(500)).contains(state.during.end);
        // Loading, and scrolling to the element, come before every action of ours.
        let is_wordless = state.text.is_empty() && reading.lines.is_some();
        let was_loading =
            mark.origin != Origin::Outside && (is_wordless || state.region.area() * 2 > current.size.area());
        state.during.start < mark.at && !ended_by_us && !was_loading
    };
    let mut states: Vec<State> = study
        .states(&NoFrames, &lines)
        .into_iter()
        .filter(passed)
        .filter(|state| state.kind != analysis::Kind::Emptied)
        .collect();
    states.drain(..states.len().saturating_sub(4));
    if !states.is_empty() {
        return Some(Warning::LateMark(
            states.into_iter().map(|state| Draft::of_state(state, &reading.reel, current).entry).collect(),
        ));
    }
    let is_suspect = mark.origin == Origin::Outside && reading.last_change.is_none();
    let change = study.last_change().zip(study.changed_area(mark.at)).filter(|_| is_suspect);
    change.map(|(at, area)| Warning::ChangedEarlier(at, View::of(current.size).rect_from_source(area)))
}
