//! Text on screen: its lines, who put them there, when each was shown, and where none could be read.

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Interval, Moment, Point, Rect};

/// How a line became known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TextSource {
    /// A page's DOM or a terminal reported it as it came, so its time is exact.
    #[default]
    History,
    /// It was in a list of elements, and came at some time since the list before.
    Elements,
    /// A device announced it as a toast.
    Toast,
    /// It was read from a frame. Unless it `is_dated`, it may have been on screen at the mark too.
    Ocr { is_sure: bool, is_dated: bool },
}

/// Who put a line on screen. Only what the app shows proves that the app works.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
pub enum TextOrigin {
    /// The app did.
    App,
    /// A field holds it, so any part of it may be what we typed.
    Field,
    /// These bytes of the line are a terminal's echo of what we typed.
    Echo(Range<usize>),
}

/// A line of text that a person can see.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TextLine {
    /// The whole line.
    pub text: String,
    /// Where it is, in the source's pixels.
    pub rect: Option<Rect>,
    /// The box that it is drawn on, such as a toast's, measured from the top left of `rect`.
    pub backing: Option<Rect>,
    /// It came into view by scrolling, so it is movement and not a state.
    pub scrolled_in: bool,
    /// Its role is to be noticed, as that of an alert or a status is.
    #[serde(default)]
    pub is_alert: bool,
    /// The places from which it has moved, each with when it was known to be in the next.
    #[serde(skip)]
    pub(crate) earlier_rects: Vec<(Rect, Moment)>,
    #[serde(skip)]
    pub(crate) source: TextSource,
    /// Who put it there.
    pub origin: TextOrigin,
}

impl TextLine {
    /// Longer lines are cut, and their rest counts as unread.
    pub(crate) const MAX_CHARS: usize = 20_000;

    /// A line that the app showed in place.
    pub fn new(text: impl Into<String>, rect: Option<Rect>) -> Self {
        let (source, origin) = (TextSource::History, TextOrigin::App);
        Self {
            text: text.into(),
            rect,
            backing: None,
            scrolled_in: false,
            is_alert: false,
            earlier_rects: Vec::new(),
            source,
            origin,
        }
    }

    /// With the box that it is drawn on.
    pub(crate) fn object(&self) -> Option<Rect> {
        self.rect.map(|rect| self.object_at(rect))
    }

    pub(crate) fn object_at(&self, rect: Rect) -> Rect {
        self.backing.map_or(rect, |backing| backing.moved(Point { x: rect.x, y: rect.y }).union(rect))
    }

    /// [`Self::object`] in each place that it has had.
    pub(crate) fn objects(&self) -> impl Iterator<Item = Rect> {
        self.earlier_rects.iter().map(|&(rect, _)| rect).chain(self.rect).map(|rect| self.object_at(rect))
    }

    pub(crate) fn first_rect(&self) -> Option<Rect> {
        self.earlier_rects.first().map(|&(rect, _)| rect).or(self.rect)
    }

    pub(crate) fn is_by_ocr(&self) -> bool {
        matches!(self.source, TextSource::Ocr { .. })
    }

    /// Whether it echoes what we typed in a terminal.
    pub(crate) fn is_echo(&self) -> bool {
        matches!(self.origin, TextOrigin::Echo(_))
    }
}

/// A line, and when it was on screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TextSpan {
    pub line: TextLine,
    pub shown: Moment,
    pub gone: Option<Moment>,
}

impl TextSpan {
    pub fn during(&self, now: Moment) -> Interval {
        Interval::new(self.shown, self.gone.unwrap_or(now))
    }

    /// Each place that it has had, and when, if its moves were told `late`.
    pub fn places(&self, now: Moment, late: Duration) -> impl Iterator<Item = (Interval, Rect)> {
        let ends = self
            .line
            .earlier_rects
            .iter()
            .map(move |&(rect, told)| (rect, (told - late).max(self.shown)))
            .chain(self.line.rect.map(|rect| (rect, self.gone.unwrap_or(now))));
        ends.scan(self.shown, |start, (rect, end)| Some((Interval::new(std::mem::replace(start, end), end), rect)))
    }

    pub fn is_on_screen_at(&self, at: Moment) -> bool {
        self.shown <= at && self.gone.is_none_or(|gone| gone > at)
    }
}

/// All that is known of the text in a span.
#[derive(Clone, Default)]
pub(crate) struct TextRecord {
    pub spans: Vec<TextSpan>,
    pub unread: Vec<Unread>,
    /// What we have typed, which fields may still hold.
    pub typed: Vec<String>,
    /// Some part has been read by OCR alone.
    pub relies_on_ocr: bool,
}

/// A place and time in which text could not be read. A text that was not found may have been there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unread {
    /// `None` for the whole screen.
    pub rect: Option<Rect>,
    /// When it began.
    pub since: Moment,
    /// `None` while it lasts.
    pub until: Option<Moment>,
    /// A sentence, such as "Text in a canvas cannot be read."
    pub why: String,
    /// It is as small as a logo, and hides text only if its pixels have changed.
    pub is_small: bool,
}

impl Unread {
    /// A part that cannot be read from `since` on.
    pub fn new(rect: Option<Rect>, since: Moment, why: impl Into<String>) -> Self {
        Self { rect, since, until: None, why: why.into(), is_small: false }
    }

    /// A place that is not known may be anywhere.
    pub(crate) fn overlaps(&self, place: Option<Rect>) -> bool {
        self.rect.zip(place).is_none_or(|(own, place)| own.overlaps(place))
    }
}
