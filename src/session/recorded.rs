//! A target whose time is over.

use std::sync::Arc;

use super::media::Watched;
use super::replay::KeptSpans;
use crate::model::text::quote;
use crate::model::{Error, Moment, Result};
use crate::timeline::{Mark, find_mark};

pub enum Recorded {
    Kept(Box<KeptSpans>),
    /// A video or a trace.
    File(Arc<Watched>),
}

impl Recorded {
    pub fn marks(&self) -> Vec<Mark> {
        match self {
            Self::Kept(kept) => kept.marks(),
            Self::File(file) => file.marks().to_vec(),
        }
    }

    pub fn ended(&self) -> Moment {
        match self {
            Self::Kept(kept) => kept.ended(),
            Self::File(file) => file.ended(),
        }
    }

    /// The mark that `since` names, or else the last action. A video has none, and is told from `start`.
    pub fn mark(&self, since: Option<&str>, start: Mark) -> Result<Mark> {
        let marks = self.marks();
        match since {
            Some(since) if !since.eq_ignore_ascii_case("start") => {
                find_mark(marks.iter().rev(), since).cloned().ok_or_else(|| {
                    let known: String =
                        marks.iter().take(20).map(|mark| format!(", {} ({})", mark.id, mark.label)).collect();
                    Error::new(format!("The recording has no mark {}.", quote(since)))
                        .next(format!("Pass a time such as 1:12, or one of: start{known}."))
                })
            }
            None if !matches!(self, Self::File(file) if file.is_video()) => Ok(marks.last().cloned().unwrap_or(start)),
            _ => Ok(start),
        }
    }
}
