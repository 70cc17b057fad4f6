//! One glitch.

use crate::model::{FindingKind, FrameId, Interval, Rect};

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub during: Interval,
    pub region: Option<Rect>,
    /// One that shows it.
    pub frame: Option<FrameId>,
    /// What was seen. Words of the target are quoted in it.
    pub text: String,
    /// The request, the error or the element just before it.
    pub cause: Option<String>,
    /// An error that the screen told of, and did not take back.
    pub is_admitted: bool,
}
