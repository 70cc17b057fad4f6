//! One score for each candidate. Every clue adds or takes points, and what ends above zero is a state.

use super::clue::Clue;
use super::params::{PRIOR, weight};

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
