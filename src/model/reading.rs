//! Text that OCR has read from a frame.

use serde::{Deserialize, Serialize};

use super::{Moment, Point, Rect};

/// All the lines that reach into one area of one frame.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    /// The frame's time.
    pub at: Moment,
    pub area: Rect,
    pub lines: Vec<ReadLine>,
}

/// A sentence that wraps is one line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadLine {
    pub text: String,
    pub rect: Rect,
    /// No character of it had a rival.
    pub is_sure: bool,
    /// Of each character, for a click on one word.
    #[serde(skip)]
    pub centers: Vec<Point>,
}

/// Whether a verify could have frames read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
pub enum OcrState {
    /// Nobody asked, as in a replay.
    #[default]
    Off,
    Ready,
    /// With the cause and the next step.
    Unusable(String),
}
