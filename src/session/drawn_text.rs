//! Text that is only drawn, as elements: for lists, clicks and the checks of a test.

use super::buffer::Buffer;
use super::ocr::{FOR_TEXT, read_into};
use crate::model::{
    Element, Error, Handle, Moment, OcrState, Placement, Point, ReadLine, Rect, Result, Search, TargetKind, ms,
};
use crate::ocr;
use crate::timeline::{Probe, Snapshot};
use crate::verify::ocr::{PresentText, blind_places, present_text};

/// What is still coming in is waited for this many times.
const LOOKS: u32 = 4;

/// Where to look on a target that lists its elements, but has no text history.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Only where it says that it cannot tell.
    Unread,
    /// Anywhere, since a toast or a game's text is in no list.
    Anywhere,
}

#[derive(Default)]
pub struct DrawnText {
    lines: Vec<ReadLine>,
    /// The places that have been read whole.
    pub places: Vec<Rect>,
    screen: Rect,
    /// Why OCR was needed and could not be used, with the next step.
    pub problem: Option<String>,
}

impl DrawnText {
    /// `listed` are the elements on screen, if the target could list them.
    pub async fn read(buffer: &Buffer, listed: Option<&[Element]>, scope: Scope) -> Self {
        let is_blind = |snapshot: &Snapshot| !places(snapshot, listed, scope).is_empty();
        if buffer.info().dialog.is_some()
            || buffer.check_running().is_err()
            || !snapshot(buffer).is_some_and(|now| is_blind(&now))
        {
            return Self::default();
        }
        if let OcrState::Unusable(why) = ocr::state() {
            let is_missed = snapshot(buffer).is_some_and(|now| !places(&now, listed, Scope::Unread).is_empty());
            return Self { problem: is_missed.then_some(why), ..Self::default() };
        }
        let (deadline, mut drawn) = (Moment::now() + FOR_TEXT, Self::default());
        for look in 0..LOOKS {
            tokio::time::sleep(ms(look.min(1).into()) * 110).await;
            let is_current = buffer.ping().await.is_ok() && buffer.ingest.refresh().await;
            let Some(mut snapshot) = snapshot(buffer).filter(|_| is_current) else { return Self::default() };
            let places = places(&snapshot, listed, scope);
            let text = |snapshot: &Snapshot| present_text(snapshot, snapshot.at, &places, listed.unwrap_or_default());
            if let Some(job) = text(&snapshot).job {
                read_into(buffer, &mut snapshot, job, deadline).await;
            }
            if let OcrState::Unusable(why) = snapshot.probe.ocr {
                return Self { problem: Some(why), ..Self::default() };
            }
            let PresentText { mut lines, is_whole, .. } = text(&snapshot);
            // What shows through a phone's dialog cannot be tapped.
            let covers =
                unreadable(listed).filter(|_| buffer.capabilities.kind == TargetKind::Phone).collect::<Vec<_>>();
            lines.retain(|line| !covers.iter().any(|cover| cover.contains(line.rect.center())));
            drawn = Self {
                lines,
                places: if is_whole && covers.is_empty() { places } else { Vec::new() },
                screen: snapshot.current.size.bounds(),
                problem: None,
            };
            if is_whole || Moment::now() >= deadline {
                break;
            }
        }
        drawn
    }

    pub fn elements(&self) -> Vec<Element> {
        self.lines.iter().map(|line| element(line, line.rect)).collect()
    }

    /// A line that has these words gets their box, since a row of buttons may be read as one line.
    pub fn elements_for(&self, wanted: &str) -> Vec<Element> {
        self.lines.iter().map(|line| element(line, place_of(line, wanted).unwrap_or(line.rect))).collect()
    }

    /// An adapter's error, unless there is text in its place.
    pub fn instead_of(&self, error: Error) -> Result<Vec<Element>> {
        match &self.problem {
            Some(problem) => Err(error.with_detail(problem)),
            None if self.lines.is_empty() && self.places.is_empty() => Err(error),
            None => Ok(Vec::new()),
        }
    }

    /// Whether this part of the screen has been read whole.
    pub fn covers(&self, part: Rect) -> bool {
        self.places.iter().any(|place| place.grown(2).encloses(part.intersection(self.screen)))
    }
}

/// Whether OCR can be used, and the screen has a part for it. It asks the target nothing.
pub fn may_be_there(buffer: &Buffer) -> bool {
    ocr::state() == OcrState::Ready && snapshot(buffer).is_some_and(|now| !blind_places(&now, None).is_empty())
}

/// Where a click reaches a line that was read earlier.
pub async fn locate(buffer: &Buffer, known: &Element) -> Placement {
    let listed = buffer.session.elements_at_hand().await;
    let drawn = DrawnText::read(buffer, listed.as_deref(), Scope::Anywhere).await;
    let point = known.rect.center();
    match drawn.lines.iter().find(|line| line.rect.contains(point)) {
        Some(line) if line.text == known.text => Placement::Ready(point),
        Some(_) => Placement::Relabelled(point),
        None => Placement::Gone,
    }
}

/// The elements on screen, with the lines that only OCR can read. Also says why that could not be used.
pub async fn all_elements(buffer: &Buffer, scope: Scope) -> Result<(Vec<Element>, DrawnText)> {
    let listed = buffer.elements(&Search::OnScreen).await;
    let drawn = DrawnText::read(buffer, listed.as_deref().ok(), scope).await;
    let mut all = listed.or_else(|error| drawn.instead_of(error))?;
    all.retain(|element| element.role != Element::UNREADABLE || !drawn.covers(element.rect));
    all.extend(drawn.elements());
    Ok((all, drawn))
}

fn snapshot(buffer: &Buffer) -> Option<Snapshot> {
    let (timeline, probe) = (buffer.timeline(), Probe { ocr: OcrState::Ready, ..Probe::default() });
    let now = Moment::now();
    let mut snapshot = timeline.snapshot(timeline.marks.last().map_or(now, |mark| mark.at), now, probe)?;
    snapshot.text.unread.retain(|part| part.until.is_none());
    Some(snapshot)
}

fn unreadable(listed: Option<&[Element]>) -> impl Iterator<Item = Rect> {
    listed.into_iter().flatten().filter(|element| element.role == Element::UNREADABLE).map(|element| element.rect)
}

fn places(snapshot: &Snapshot, listed: Option<&[Element]>, scope: Scope) -> Vec<Rect> {
    let has_text =
        listed.into_iter().flatten().any(|element| element.role != Element::UNREADABLE && !element.text.is_empty());
    let declared = unreadable(listed).filter(|_| snapshot.state.identity.kind != TargetKind::Phone);
    match snapshot.has_text_history {
        // A page that cannot list its elements is in trouble, which its pictures must not hide.
        true if listed.is_none() => Vec::new(),
        true => blind_places(snapshot, None).into_iter().chain(declared).collect(),
        false if has_text && scope == Scope::Unread => declared.collect(),
        false => blind_places(snapshot, None),
    }
}

fn element(line: &ReadLine, rect: Rect) -> Element {
    let states =
        [Element::OCR].into_iter().chain((!line.is_sure).then_some(Element::DOUBTFUL)).map(str::to_owned).collect();
    Element { states, ..Element::new(Handle(format!("ocr {rect}")), "text", &line.text, rect) }
}

/// The box of the characters that say `wanted`, in their first row.
fn place_of(line: &ReadLine, wanted: &str) -> Option<Rect> {
    let lower = |text: &str| text.chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect::<Vec<_>>();
    let (own, wanted) = (lower(&line.text), lower(wanted.trim()));
    let is_whole = |&start: &usize| {
        let beside = [start.checked_sub(1), Some(start + wanted.len())];
        own[start..].starts_with(&wanted)
            && !beside.into_iter().flatten().any(|at| own.get(at).is_some_and(char::is_ascii_alphanumeric))
    };
    let start = (0..own.len()).find(is_whole).filter(|_| wanted.len() < own.len());
    let centers = line.centers.get(start?..start? + wanted.len())?;
    let first = centers.first()?;
    let dots =
        centers.iter().filter(|center| center.y == first.y).map(|&Point { x, y }| Rect::new(x, y, 1, 1).grown(6));
    dots.reduce(Rect::union)
}
