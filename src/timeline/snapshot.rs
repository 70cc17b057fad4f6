//! A copy of a timeline around one span. All of a reply comes from one of these, so its parts are of one moment.

use std::sync::Arc;

use super::entry::{Answer, Probe};
use super::frames::FrameRange;
use super::lists::ElementLists;
use super::marks::Mark;
use super::requests::Requests;
use super::state::{BufferInfo, SourceState};
use super::tiles::TileHistory;
use crate::model::{
    Event, EventKind, Frame, Gap, LayoutShift, LongTask, Moment, Pixels, Point, Reading, Rect, Source, TextRecord,
    WidgetSpan,
};
use crate::render::View;

/// What the recorded tab has shown since some time.
#[derive(Clone)]
pub struct Page {
    pub since: Moment,
    pub url: String,
    pub title: String,
}

/// Its logs reach back from the mark by [`super::CONTEXT`], unless a field says otherwise.
#[derive(Clone)]
pub struct Snapshot {
    /// When it was taken.
    pub at: Moment,
    pub probe: Probe,
    pub state: SourceState,
    pub frames: FrameRange,
    pub current: Frame,
    /// The screen that the agent was last shown, if it is still kept.
    pub last_sent: Option<Frame>,
    /// The current frame, if it is decoded.
    pub pixels: Option<Arc<Pixels>>,
    /// No frame is left from before this.
    pub horizon: Option<Moment>,
    pub tiles: TileHistory,
    pub text: TextRecord,
    pub has_text_history: bool,
    /// The text history lacks some text since the mark.
    pub has_missed_text: bool,
    pub widgets: Vec<WidgetSpan>,
    /// Since the mark.
    pub layout_shifts: Vec<LayoutShift>,
    /// Since the mark.
    pub long_tasks: Vec<LongTask>,
    pub lists: ElementLists,
    /// Of any time, since a frame may be on screen for long.
    pub readings: Vec<Arc<Reading>>,
    pub events: Vec<Event>,
    /// How many events since the mark were not kept.
    pub events_left_out: usize,
    /// Since the mark.
    pub gaps: Vec<Gap>,
    pub requests: Requests,
    pub touched_controls: Vec<(Moment, Rect)>,
    /// Since the mark.
    pub changed_controls: Vec<(Moment, Rect)>,
    /// Since the mark.
    pub clicks: Vec<(Moment, Point)>,
    /// Since the mark.
    pub scrolls: Vec<Moment>,
    pub pages: Vec<Page>,
    /// The last few marks before the span's, the newest first.
    pub earlier_marks: Vec<Mark>,
    pub answers: Vec<Arc<Answer>>,
}

impl Snapshot {
    /// As it would have been at `end`. `None` if the frame of that time is no longer kept.
    pub fn until(mut self, end: Moment) -> Option<Self> {
        if end >= self.at {
            return Some(self);
        }
        (self.at, self.current, self.pixels) = (end, self.frames.at(end)?.clone(), None);
        (self.probe, self.last_sent) = (Probe::default(), None);
        self.requests.forget_after(end);
        self.frames.forget_after(end);
        self.tiles.forget_after(end);
        self.lists.forget_after(end);
        self.readings.retain(|reading| reading.at <= end);
        self.text.spans.retain(|span| span.shown <= end);
        self.text.spans.iter_mut().for_each(|span| span.gone = span.gone.filter(|&gone| gone <= end));
        self.text.unread.retain(|part| part.since <= end);
        self.text.unread.iter_mut().for_each(|part| part.until = part.until.filter(|&until| until <= end));
        self.widgets.retain(|span| span.shown <= end);
        self.widgets.iter_mut().for_each(|span| span.gone = span.gone.filter(|&gone| gone <= end));
        self.layout_shifts.retain(|shift| shift.at <= end);
        self.long_tasks.retain(|task| task.during.start <= end);
        let comes_later = |kind: EventKind| self.events_since(end).any(|event| event.kind == kind);
        let (ends_later, asks_later) = (comes_later(EventKind::Exit), comes_later(EventKind::Dialog));
        let state = &mut self.state;
        if ends_later || state.sampled_at > Some(end) {
            state.source = Source::Live;
        }
        state.dialog.take_if(|_| asks_later);
        (state.sampled_at, state.cursor_moved) =
            (state.sampled_at.min(Some(end)), state.cursor_moved.filter(|&at| at <= end));
        self.events.retain(|event| event.at <= end);
        self.gaps.retain(|gap| gap.during.start <= end);
        self.touched_controls.retain(|(at, _)| *at <= end);
        self.changed_controls.retain(|(at, _)| *at <= end);
        self.pages.retain(|page| page.since <= end);
        Some(self)
    }

    pub fn view(&self) -> View {
        View::of(self.current.size)
    }

    pub fn info(&self) -> BufferInfo {
        self.state.info(Some(self.view()))
    }

    pub fn events_since(&self, from: Moment) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(move |event| event.at >= from)
    }
}
