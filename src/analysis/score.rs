//! One score for each candidate. Every clue adds or takes points, and what ends above zero is a state.

use super::params::{PRIOR, weight};

/// Something that speaks for a candidate, or against it. params.rs has the weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clue {
    Words,
    NewWords,
    Role,
    OwnInk,
    OwnLines,
    OwnColor,
    Length,
    Returns,
    Absence,
    Series,
    Spins,
    Rewritten,
    Stutter,
    Gradual,
    BuildUp,
    Step,
    Figure,
    Background,
    ControlLook,
    OwnInput,
    Caret,
    Scrolled,
}

impl Clue {
    pub fn words(self) -> &'static str {
        match self {
            Self::Words => "words",
            Self::Rewritten => "a message was changed once",
            Self::Spins => "it went round or filled up",
            Self::NewWords => "new words",
            Self::Role => "its role",
            Self::OwnInk => "shapes seen nowhere else",
            Self::OwnLines => "lines seen nowhere else",
            Self::OwnColor => "a colour of its own",
            Self::Length => "its length",
            Self::Returns => "its place went back",
            Self::Absence => "content was missing",
            Self::Series => "many values",
            Self::Stutter => "a stop in a transition",
            Self::Gradual => "a gradual change",
            Self::BuildUp => "a screen was building up",
            Self::Step => "a step of something",
            Self::Figure => "a figure gave way to the next",
            Self::Background => "the place changes by itself",
            Self::ControlLook => "the look of a touched control",
            Self::OwnInput => "our own input",
            Self::Caret => "a caret",
            Self::Scrolled => "scrolling",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Score {
    /// Each with its points.
    pub clues: Vec<(Clue, f32)>,
}

impl Score {
    /// `amount` is 1 for a clue that plainly holds.
    pub fn add(&mut self, clue: Clue, amount: impl Into<f32>) {
        let points = weight(clue) * amount.into();
        if points != 0.0 {
            self.clues.push((clue, points));
        }
    }

    pub fn has(&self, clue: Clue) -> bool {
        self.clues.iter().any(|&(own, _)| own == clue)
    }

    pub fn total(&self) -> f32 {
        PRIOR + self.clues.iter().map(|(_, points)| points).sum::<f32>()
    }
}

/// Twice as many tiles say only a little more.
pub fn doublings(count: usize, most: f32) -> f32 {
    (count as f32 + 1.0).log2().min(most)
}
