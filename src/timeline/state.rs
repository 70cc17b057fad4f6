//! What holds for a buffer at one moment, apart from its frames and its logs.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::marks::{Input, Mark, MarkId, Origin};
use crate::model::{Moment, Rect, Sampling, Source, TargetKind};
use crate::render::View;

/// What a buffer records, and since when.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Identity {
    #[serde(rename = "buffer")]
    pub name: String,
    pub adapter: String,
    pub target: String,
    pub kind: TargetKind,
    pub started: Moment,
}

/// A buffer as replies describe it.
#[derive(Clone)]
pub struct BufferInfo {
    pub name: String,
    pub adapter: String,
    pub kind: TargetKind,
    pub target: String,
    pub view: Option<View>,
    /// The recorded one first.
    pub windows: Vec<String>,
    pub source: Source,
    pub dialog: Option<String>,
}

#[derive(Clone)]
pub struct SourceState {
    pub identity: Identity,
    /// When the first frame was handed to the agent.
    pub ready: Moment,
    pub source: Source,
    pub sampling: Sampling,
    /// When the newest frame was captured, even if it was the same as the one before.
    pub sampled_at: Option<Moment>,
    /// When the source was last polled at each interval that no later one has exceeded. The longest is first.
    polled: Vec<(Moment, Duration)>,
    /// Why the frames do not show what is on screen.
    pub blacked_out: Option<String>,
    pub announces_toasts: bool,
    /// When the screen last changed while toasts were not announced.
    pub unheard_change: Option<Moment>,
    /// Where each document plays videos, and since when.
    pub video_regions: BTreeMap<u64, (Moment, Vec<Rect>)>,
    /// The side of a pointer that the frames show.
    pub pointer_size: Option<i32>,
    pub cursor_moved: Option<Moment>,
    pub dialog: Option<String>,
    pub windows: Vec<String>,
    pub recorded_window: String,
}

impl SourceState {
    pub fn new(identity: Identity) -> Self {
        Self {
            ready: identity.started,
            identity,
            source: Source::Starting,
            sampling: Sampling::Stream,
            sampled_at: None,
            polled: Vec::new(),
            blacked_out: None,
            announces_toasts: false,
            unheard_change: None,
            video_regions: BTreeMap::new(),
            pointer_size: None,
            cursor_moved: None,
            dialog: None,
            windows: Vec::new(),
            recorded_window: String::new(),
        }
    }

    pub fn info(&self, view: Option<View>) -> BufferInfo {
        let Identity { name, adapter, target, kind, .. } = self.identity.clone();
        let (windows, source, dialog) = (self.windows.clone(), self.source.clone(), self.dialog.clone());
        BufferInfo { name, adapter, kind, target, view, windows, source, dialog }
    }

    pub fn start_mark(&self) -> Mark {
        let origin = Origin::Ours { buffer: self.identity.name.clone(), input: Input::Other };
        Mark { id: MarkId::Start, label: String::new(), at: self.identity.started, done: self.ready, origin }
    }

    /// Notes that the present sampling held at `at`.
    pub(super) fn note_sampling(&mut self, at: Moment) {
        let Sampling::Every(interval) = self.sampling else { return };
        // A frame is dated earlier than the report that came with it.
        let at = self.polled.last().map_or(at, |(last, _)| at.max(*last));
        self.polled.truncate(self.polled.partition_point(|(_, longer)| *longer > interval));
        self.polled.push((at, interval));
    }

    /// The coarsest of the span. A stream that was polled for a part of it may have missed things too.
    pub fn sampling_since(&self, from: Moment) -> Sampling {
        self.polled.iter().find(|(at, _)| *at >= from).map_or(self.sampling, |&(_, every)| Sampling::Every(every))
    }
}
