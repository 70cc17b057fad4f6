//! The moments of actions. All buffers share them, so an action in one can be verified in another.

use std::collections::VecDeque;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::{Moment, ms, parse_duration};

pub const MAX_MARKS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum MarkId {
    /// A buffer's start.
    Start,
    Number(u64),
    /// A time that the agent named, from the buffer's start.
    Time {
        millis: u64,
    },
}

impl fmt::Display for MarkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start => f.write_str("start"),
            Self::Number(number) => write!(f, "m{number}"),
            Self::Time { millis } => write!(f, "{}:{:04.1}", millis / 60_000, (millis % 60_000) as f64 / 1000.0),
        }
    }
}

/// Who did the action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
pub enum Origin {
    /// We did, in the buffer of this name.
    Ours { buffer: String, input: Input },
    /// Something else did, or will.
    Outside,
}

/// What an action shows by itself, whatever the target makes of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// A control's hover look is its result.
    Hover,
    /// Text grows in a field.
    Typing,
    /// Something follows the pointer.
    Drag,
    Other,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub id: MarkId,
    pub label: String,
    /// Where its span starts.
    pub at: Moment,
    /// When the action was over, or was reported.
    pub done: Moment,
    pub origin: Origin,
}

impl Mark {
    /// Whether its input is known to have ended by then. One that is under way is `done` when it began.
    pub fn is_over_by(&self, time: Moment) -> bool {
        self.origin != Origin::Outside && self.at < self.done && self.done < time
    }

    /// The start of a span that no agent has marked.
    pub fn unlisted(at: Moment, label: String) -> Self {
        Self { id: MarkId::Start, label, at, done: at, origin: Origin::Outside }
    }

    /// "30s" is that long before `now`, and "1:12" that long after `started`.
    pub fn at_time(text: &str, started: Moment, now: Moment) -> Option<Self> {
        let at = match text.split_once(':') {
            Some((minutes, seconds)) => {
                started + parse_duration(&format!("{minutes}m"))? + parse_duration(&format!("{seconds}s"))?
            }
            // A bare number may be a slip for a mark's id.
            None if text.ends_with(char::is_alphabetic) => now - parse_duration(text.trim_end_matches(" ago"))?,
            None => return None,
        };
        let millis = (at - started).as_millis() as u64;
        Some(Self { id: MarkId::Time { millis }, ..Self::unlisted(started + ms(millis), String::new()) })
    }

    pub fn input(&self) -> &Input {
        match &self.origin {
            Origin::Ours { input, .. } => input,
            Origin::Outside => &Input::Other,
        }
    }

    pub fn concerns(&self, name: &str) -> bool {
        match &self.origin {
            Origin::Ours { buffer, .. } => buffer == name,
            Origin::Outside => true,
        }
    }
}

#[derive(Default)]
pub struct Marks {
    list: VecDeque<Mark>,
    count: u64,
}

impl Marks {
    pub fn add(&mut self, label: String, at: Moment, done: Moment, origin: Origin) -> Mark {
        self.count += 1;
        if self.list.len() == MAX_MARKS {
            self.list.pop_front();
        }
        let mark = Mark { id: MarkId::Number(self.count), label, at, done, origin };
        self.list.push_back(mark.clone());
        mark
    }

    /// Completes the mark of an action that has been carried out.
    pub fn finish(&mut self, id: MarkId, label: String, done: Moment) -> Option<Mark> {
        let mark = self.list.iter_mut().rfind(|mark| mark.id == id)?;
        (mark.label, mark.done) = (label, done);
        Some(mark.clone())
    }

    /// Takes back the mark of an action that was refused.
    pub fn remove(&mut self, id: MarkId) {
        self.list.retain(|mark| mark.id != id);
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Mark> + Clone {
        self.list.iter().rev()
    }
}

/// The one of `marks`, which are newest first, that has this id, or else the newest with this label.
pub fn find_mark<'a>(mut marks: impl Iterator<Item = &'a Mark> + Clone, name: &str) -> Option<&'a Mark> {
    let by_id = marks.clone().find(|mark| mark.id.to_string().eq_ignore_ascii_case(name));
    by_id.or_else(|| marks.find(|mark| mark.label.to_lowercase() == name.to_lowercase()))
}
