//! What the recorder's calls return: facts, not yet words. Boxes are in the pixels of the model's image.

use std::path::PathBuf;
use std::time::Duration;

use crate::analysis::Kind;
use crate::model::{Element, Event, FrameId, Gap, Interval, Moment, Rect, Result, Source};
use crate::render::{Image, View};
use crate::store::Id;
use crate::timeline::Mark;
use crate::verify::{GoneAnswer, TextAnswer};

#[derive(Clone)]
pub struct BufferInfo {
    pub name: String,
    pub adapter: &'static str,
    pub target: String,
    pub view: Option<View>,
    /// The recorded one first.
    pub windows: Vec<String>,
    pub source: Source,
    pub dialog: Option<String>,
}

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

pub struct Started {
    pub buffer: BufferInfo,
    pub at: Moment,
    pub first: Viewed,
    /// If it is a command that has already ended.
    pub printed: Option<Printed>,
    pub events: Vec<Event>,
}

/// A command's output.
pub struct Printed {
    /// All of it, unless there is an omission.
    pub head: String,
    pub omission: Option<Omission>,
}

pub struct Omission {
    pub lines: u64,
    pub bytes: usize,
    pub file: Result<PathBuf>,
    pub is_file_whole: bool,
    pub tail: String,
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
}

/// An image as it is sent.
pub struct Picture {
    pub frame: FrameId,
    pub image: Image,
    /// The part of the screen that it shows, unless that is all of it.
    pub part: Option<Rect>,
}

pub struct Viewed {
    pub buffer: BufferInfo,
    pub picture: Picture,
    /// A terminal's text.
    pub text: Option<String>,
    /// How long ago it was captured, unless it is the current screen.
    pub age: Option<Duration>,
    pub caveats: Vec<Warning>,
    pub saved: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The screen at the mark.
    Before,
    Passing(Kind),
    /// A frame chosen by the plain rule of `recency_ms`.
    Recent,
    Current,
}

/// Who showed something before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Seen {
    Check(Id),
    Verify,
}

/// A line of the timeline.
pub struct Entry {
    pub role: Role,
    /// `None` if its frames were evicted.
    pub frame: Option<FrameId>,
    pub during: Interval,
    pub region: Rect,
    pub text: Vec<String>,
    pub seen: Option<Seen>,
    pub began_earlier: bool,
    pub is_repeat: bool,
    /// Its place in [`Verification::pictures`].
    pub picture: Option<usize>,
}

/// A reason to trust a "no" less.
pub enum Warning {
    Gap(Gap),
    Sampled(Duration),
    Unresponsive(String),
    /// Nothing is known before this.
    Evicted(Moment),
    /// With the reason and its remedy, where the adapter knows them.
    Blank(Option<String>),
    /// States from shortly before the mark that no verify has shown.
    LateMark(Vec<Entry>),
    /// The screen changed there before the mark, and not since.
    ChangedEarlier(Moment, Rect),
}

impl Warning {
    pub fn warning(&self) -> &'static str {
        match self {
            Self::Gap(_) | Self::Sampled(_) | Self::Unresponsive(_) => "gap",
            Self::Evicted(_) => "evicted",
            Self::Blank(_) => "blank",
            Self::LateMark(_) | Self::ChangedEarlier(..) => "late_mark",
        }
    }
}

pub struct Verification {
    pub buffer: BufferInfo,
    pub mark: Mark,
    pub now: Moment,
    pub expected: Option<String>,
    /// For a check: its id and its folder.
    pub check: Option<Result<(Id, PathBuf)>>,
    pub last_change: Option<Moment>,
    pub settled: bool,
    pub timed_out: bool,
    pub still_moving: Option<Rect>,
    pub pending: Vec<String>,
    pub ambient: Vec<Rect>,
    pub control_reacted: bool,
    /// Each with the text that was asked for.
    pub text: Option<(String, TextAnswer)>,
    pub text_gone: Option<(String, GoneAnswer)>,
    /// In order of time; the last is the current screen.
    pub entries: Vec<Entry>,
    /// Passing states beyond those in `entries`.
    pub entries_left_out: usize,
    /// Lines that came and went, and belong to no entry.
    pub other_text: Vec<String>,
    pub events: Vec<Event>,
    pub events_left_out: usize,
    pub caveats: Vec<Warning>,
    pub pictures: Vec<Picture>,
    /// Images that were due, but too heavy for the reply.
    pub pictures_left_out: usize,
    /// The current frame was captured before the mark.
    pub is_frame_older: bool,
    /// A terminal's text now.
    pub screen: Option<String>,
    pub printed: Option<Printed>,
    /// The wait was for the program to end, and it has not.
    pub is_still_running: bool,
}

impl Verification {
    pub fn warnings(&self) -> Vec<&'static str> {
        let mut warnings: Vec<&str> = self.caveats.iter().map(Warning::warning).collect();
        warnings.sort_unstable();
        warnings.dedup();
        warnings
    }

    pub fn check_id(&self) -> Option<Id> {
        self.check.as_ref()?.as_ref().ok().map(|&(id, _)| id)
    }
}
