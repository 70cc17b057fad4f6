//! What the session's calls return: facts, not yet words. Boxes are in the pixels of the model's image.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::media::Story;
use crate::model::{Element, Event, Moment, Output, Rect, Result, Rules, Size};
use crate::render::{Image, ReplyImage};
use crate::timeline::{BufferInfo, Mark, Snapshot};
use crate::verify::{Printed, Verification, VerifyRequest, Warning};

pub struct AdapterInfo {
    pub name: &'static str,
    pub forms: &'static str,
    pub readiness: Result<String>,
    pub targets: Vec<String>,
}

pub struct Survey {
    pub adapters: Vec<AdapterInfo>,
    pub buffers: Vec<BufferInfo>,
    /// Configuration lines that mean nothing.
    pub ignored: Vec<String>,
}

pub enum Opening {
    Started(Box<Started>),
    /// With how long it has taken, and what its `launch` has printed.
    Starting(Box<BufferInfo>, Duration, Option<String>),
}

pub struct Started {
    pub buffer: BufferInfo,
    pub at: Moment,
    pub first: Viewed,
    /// If it is a command that has already ended.
    pub printed: Option<Printed>,
    pub events: Vec<Event>,
    /// Those of a recording.
    pub marks: Option<Vec<Mark>>,
    /// That of a video or a trace.
    pub story: Option<Arc<Story>>,
}

pub struct Stopped {
    pub buffer: BufferInfo,
    /// The folder, and the number of frames in it.
    pub kept: Option<Result<(PathBuf, usize)>>,
}

pub struct Marked {
    pub mark: Mark,
    pub buffers: usize,
}

pub struct Acted {
    pub buffer: BufferInfo,
    pub mark: Mark,
    pub events: Vec<Event>,
    /// What it typed went into a password field.
    pub is_secret: bool,
    /// How many other elements matched as well.
    pub other_matches: usize,
}

pub enum ScriptValue {
    Whole(serde_json::Value),
    /// The beginning of its JSON, and how many characters that has in all.
    Cut(String, usize),
    /// The page went elsewhere first, or opened a dialog.
    Lost,
}

/// Boxes are in the page's own pixels.
pub struct ViewedPage {
    pub buffer: BufferInfo,
    pub size: Size,
    pub view_width: u32,
    /// From the top down.
    pub parts: Vec<Image>,
    /// What was asked for. The parts may end before it does.
    pub area: Rect,
    pub saved: Option<PathBuf>,
}

pub struct Listing {
    pub buffer: BufferInfo,
    pub query: Option<String>,
    /// Each with its ref.
    pub elements: Vec<(String, Element)>,
    pub left_out: usize,
    /// A terminal's text, which stands in for the list.
    pub screen: Option<String>,
    /// Nothing matched the query, and these are the nearest instead.
    pub is_guess: bool,
    /// Why text in pictures is missing, with the next step.
    pub ocr_problem: Option<String>,
}

pub struct Viewed {
    pub buffer: BufferInfo,
    pub picture: ReplyImage,
    /// A terminal's text.
    pub text: Option<String>,
    /// How long ago it was captured, unless it is the current screen.
    pub age: Option<Duration>,
    pub warnings: Vec<Warning>,
    pub saved: Option<PathBuf>,
}

/// An answer, with what it was made from.
pub struct Viewing {
    pub answer: Verification,
    pub expects_change: bool,
    pub(super) request: VerifyRequest,
    pub(super) snapshot: Snapshot,
    /// All that a command has printed.
    pub(super) output: Option<Output>,
    /// The mocks and the throttle that were in force.
    pub(super) rules: Rules,
}

impl Viewing {
    pub(super) fn new(answer: Verification, request: VerifyRequest, snapshot: Snapshot) -> Self {
        let expects_change = request.options.first_change != Some(Duration::ZERO);
        Self { answer, expects_change, request, snapshot, output: None, rules: Rules::default() }
    }
}
