//! How a reply writes its times.

use super::seconds;
use crate::model::{Moment, TargetKind, player_time};
use crate::verify::Verification;

#[derive(Clone, Copy)]
pub enum Clock {
    /// "+0.45 s" from this mark.
    Mark(Moment),
    /// "1:12.40" from a video's start.
    Player,
}

impl Clock {
    pub fn of(answer: &Verification) -> Self {
        if answer.buffer.kind == TargetKind::Video { Self::Player } else { Self::Mark(answer.mark.at) }
    }

    /// The moment from which it counts.
    pub fn zero(self) -> Moment {
        if let Self::Mark(mark) = self { mark } else { Moment::default() }
    }

    pub fn time(self, at: Moment) -> String {
        match self {
            Self::Mark(mark) => format!("{}{}", if at < mark { '-' } else { '+' }, seconds(at.distance(mark))),
            Self::Player => player_time(at),
        }
    }
}
