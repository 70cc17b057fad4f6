//! What a verify answers: facts, not yet words. Boxes are in the pixels of the model's image.

use std::path::PathBuf;
use std::time::Duration;

use super::baseline::Difference;
use super::findings::Finding;
use super::text::{GoneAnswer, TextAnswer};
use crate::analysis::{Kind, Loop};
use crate::model::text::quote;
use crate::model::{Event, Frame, FrameId, Gap, Id, Interval, Moment, Rect, Result};
use crate::render::{Encoded, ReplyImage};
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
    pub is_by_ocr: bool,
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
    /// Another action came while the verify waited.
    OtherAction(Mark),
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
            Self::OtherAction(_) => "other_action",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BaselineStatus {
    Same,
    Different,
    /// There was none, and the screen was saved.
    Saved,
    /// It was replaced, as asked.
    Updated,
    /// There is none, and CI saves none.
    Missing,
}

impl BaselineStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Different => "different",
            Self::Saved | Self::Updated | Self::Missing => "new",
        }
    }
}

/// What came of the comparison with a baseline.
pub struct Baseline {
    pub name: String,
    pub path: PathBuf,
    pub status: BaselineStatus,
    pub difference: Difference,
    /// What moves by itself, and so is not compared.
    pub masks: Vec<Rect>,
    /// Crops from before and after, and how many of the regions they show.
    pub sheet: Option<(Encoded, usize)>,
}

impl Baseline {
    /// For a reply, and for the step of a test.
    pub fn describe(&self) -> String {
        fn some<T>(all: &[T], word: impl Fn(&T) -> String) -> String {
            let more = if all.len() > 4 { format!(" and {} more", all.len() - 4) } else { String::new() };
            all.iter().take(4).map(word).collect::<Vec<_>>().join("; ") + &more
        }
        let Difference { regions, text_gone, text_new } = &self.difference;
        let (name, path) = (quote(&self.name), self.path.display());
        let mut words = match self.status {
            BaselineStatus::Same => format!("Baseline {name}: the same."),
            BaselineStatus::Different => format!("Baseline {name}: different, at {}.", some(regions, Rect::to_string)),
            BaselineStatus::Saved | BaselineStatus::Updated => {
                format!("Baseline {name}: new, so nothing was compared. Look at it, and commit its folder: {path}.")
            }
            BaselineStatus::Missing => format!(
                "Baseline {name}: missing, and CI saves none. Save it with `update_baseline` or --update-baselines, and commit {path}."
            ),
        };
        for (heading, lines) in
            [("Text before", text_gone), ("Text now", text_new)].into_iter().filter(|(_, lines)| !lines.is_empty())
        {
            words += &format!(" {heading}: {}.", some(lines, |line| quote(line)));
        }
        if !self.masks.is_empty() {
            words += &format!(" Masked, as it moves by itself: {}.", some(&self.masks, Rect::to_string));
        }
        words
    }
}

pub struct Verification {
    pub buffer: BufferInfo,
    pub mark: Mark,
    pub now: Moment,
    pub expected: Option<String>,
    /// For a check: its id and its folder.
    pub check: Option<Result<(Id, PathBuf)>>,
    pub findings: Vec<Finding>,
    pub baseline: Option<Baseline>,
    /// From the mark to the first change that could be seen.
    pub response: Option<Duration>,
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
    /// OCR had a part in those two.
    pub relies_on_ocr: bool,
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
    /// It is of a video or a trace.
    pub is_of_file: bool,
    /// Where a file goes on after the span: what to pass as `since`, and the file's end.
    pub rest: Option<(String, Moment)>,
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
