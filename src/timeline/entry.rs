//! What can be put on a timeline: the source's observations, and what we did. A recording is a list of these.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::marks::{Mark, MarkId};
use super::observation::Observation;
use crate::model::{Element, FrameId, Id, Interval, Moment, OcrState, Point, Reading, Rect, VerifyOptions};

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
pub enum Entry {
    /// A frame's time of capture. It has no id if it is the same as the frame before.
    Frame(Moment, Option<FrameId>),
    /// The first frame was handed to the agent.
    Ready,
    /// An action began to look for its element, which may scroll the page.
    Aiming,
    /// A mark is put once as its action begins, and again when that is done.
    Mark(Mark),
    /// The action of this mark was refused.
    MarkRemoved(MarkId),
    /// An action pressed there.
    Clicked(Moment, Point),
    Typed {
        text: String,
        is_secret: bool,
    },
    /// The page or the app was opened anew, so its fields hold nothing of ours.
    Opened,
    /// What was on screen just before the mark at that time, on a target without a text history.
    ListedAtMark(Moment, Arc<[Element]>),
    /// A verify listed the elements on screen.
    Listed(Arc<[Element]>),
    /// It did so again, and found the same.
    ListedAgain,
    ListFailed(String),
    /// OCR read a part of a frame.
    Read(Arc<Reading>),
    Answer(Box<Answer>),
    #[serde(untagged)]
    Observed(Observation),
}

/// What a verify learnt by asking the target, beside the timeline.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Probe {
    /// The time of the oldest frame that was not decoded yet.
    pub backlog: Option<Moment>,
    /// Why the target does not answer, if it does not.
    pub silence: Option<String>,
    /// An element that has the awaited text, but is covered or out of view.
    pub hidden_match: Option<Element>,
    /// The screen that the agent was last shown.
    pub last_sent: Option<FrameId>,
    pub ocr: OcrState,
}

/// A verify that was answered. It holds all that is needed to answer it again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub mark: Mark,
    pub options: VerifyOptions,
    /// When its snapshot was taken.
    pub at: Moment,
    pub probe: Probe,
    /// The time that it showed.
    pub span: Interval,
    /// The part of the source that it showed, unless that was all.
    pub region: Option<Rect>,
    pub check: Option<Id>,
}
