//! Something that may be a state, and what became of it.

use super::score::Score;
use super::state::State;
use crate::model::Moment;

/// How a candidate was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Lines of the text history came and went.
    Words,
    /// The source had a spinner or a bar there.
    Widget,
    /// A pressed control showed other shapes.
    Face,
    /// Tiles stood still together.
    Piece {
        /// When the rest before it ended, and the rest after it began.
        between: (Moment, Moment),
        /// Its place had been left empty, so what it shares with the screen at the mark is new again.
        came_back: bool,
        /// It came or went by an animation.
        is_eased: bool,
    },
    /// Tiles kept changing together.
    Movement {
        /// It left the screen as it had found it.
        returns: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub state: State,
    pub origin: Origin,
    pub score: Score,
}

impl Origin {
    /// Whether its place and its time were not made out from tiles.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Words | Self::Widget | Self::Face)
    }
}

impl Candidate {
    pub fn is_eased(&self) -> bool {
        matches!(self.origin, Origin::Piece { is_eased: true, .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept,
    /// It belongs to the state that began then.
    PartOf(Moment),
    Dropped,
}
