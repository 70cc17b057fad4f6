//! What a verify answers: facts, not yet words. Boxes are in the pixels of the model's image.

use std::path::PathBuf;
use std::time::Duration;

use super::text::{GoneAnswer, TextAnswer};
use crate::analysis::{Kind, Loop};
use crate::model::{Event, Frame, FrameId, Gap, Id, Interval, Moment, Rect, Result};
use crate::render::ReplyImage;
use crate::timeline::tiles::TileHistory;
use crate::timeline::{BufferInfo, Mark, SourceState};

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
    /// For the current screen: the lines that the action took away.
    pub text_gone: Vec<String>,
    /// The whole screen had this one colour, so it gets no image.
    pub color: Option<[u8; 3]>,
    pub seen: Option<Seen>,
    pub began_earlier: bool,
    pub is_repeat: bool,
    /// Its place in [`Verification::pictures`].
    pub picture: Option<usize>,
    /// Its number on that picture, if that is a sheet.
    pub cell: Option<usize>,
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
    /// For a current frame that is blank. A terminal that is empty says so in its text.
    pub fn if_blank(tiles: &TileHistory, current: &Frame, state: &SourceState) -> Option<Self> {
        let is_blank = tiles.is_blank() && current.picture.text().is_none();
        (is_blank || state.blacked_out.is_some()).then(|| Self::Blank(state.blacked_out.clone()))
    }

    pub fn code(&self) -> &'static str {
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
    pub loops: Vec<Loop>,
    pub busy_sign: Option<String>,
    /// The current screen has no image, because the agent has one just like it.
    pub is_as_last_sent: bool,
    /// The span ends at a time that the agent named.
    pub has_fixed_end: bool,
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
    pub warnings: Vec<Warning>,
    pub pictures: Vec<ReplyImage>,
    /// Images that were due, but too heavy for the reply.
    pub pictures_left_out: usize,
    /// The current frame was captured before the mark.
    pub is_frame_older: bool,
    /// A terminal's text now.
    pub screen: Option<String>,
    /// In its place, the rows that differ from the agent's last screen, each with its number.
    pub changed_rows: Option<Vec<(usize, String)>>,
    pub printed: Option<Printed>,
    /// The wait was for the program to end, and it has not.
    pub is_still_running: bool,
    /// It is of a recording, so nothing more will come.
    pub is_replay: bool,
}

impl Verification {
    pub fn warning_codes(&self) -> Vec<&'static str> {
        let mut warnings: Vec<&str> = self.warnings.iter().map(Warning::code).collect();
        warnings.sort_unstable();
        warnings.dedup();
        warnings
    }

    pub fn check_id(&self) -> Option<Id> {
        self.check.as_ref()?.as_ref().ok().map(|&(id, _)| id)
    }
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
