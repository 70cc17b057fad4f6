//! A copy of a timeline around one span. All of a reply comes from one of these, so its parts are of one moment.

use std::sync::Arc;

use super::entry::{Answer, Probe};
use super::frames::FrameRange;
use super::lists::ElementLists;
use super::marks::Mark;
use super::requests::Requests;
use super::state::{BufferInfo, SourceState};
use super::tiles::TileHistory;
use crate::model::{Event, Frame, Gap, Moment, Pixels, Rect, TextRecord};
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
    /// The current frame, if it is decoded.
    pub pixels: Option<Arc<Pixels>>,
    /// No frame is left from before this.
    pub horizon: Option<Moment>,
    pub tiles: TileHistory,
    pub text: TextRecord,
    pub has_text_history: bool,
    /// The text history lacks some text since the mark.
    pub has_missed_text: bool,
    pub lists: ElementLists,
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
    pub scrolls: Vec<Moment>,
    pub pages: Vec<Page>,
    /// The last few marks before the span's, the newest first.
    pub earlier_marks: Vec<Mark>,
    pub answers: Vec<Arc<Answer>>,
}

impl Snapshot {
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
