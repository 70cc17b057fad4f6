//! When tiles that had been at rest began to change.

use std::collections::BTreeMap;

use super::params::{FIGURE, PROMPT, RESTED};
use crate::model::{Interval, Moment, Rect};
use crate::timeline::tiles::{Grid, Tile, TileRuns};

/// The tiles, by the time at which they did.
pub type Onsets = BTreeMap<Moment, Vec<Tile>>;

pub fn within(tile_runs: &TileRuns, during: Interval) -> Onsets {
    let mut onsets = Onsets::new();
    for tile in 0..tile_runs.grid.len() {
        let runs = &tile_runs.runs(tile)[tile_runs.index_at(tile, during.start)..=tile_runs.index_at(tile, during.end)];
        for pair in runs.windows(2).filter(|pair| !pair[0].fleeting && pair[1].start - pair[0].start >= RESTED) {
            if pair[1].fleeting || pair[1].fingerprint.differs(&pair[0].fingerprint) {
                onsets.entry(pair[1].start).or_default().push(tile);
            }
        }
    }
    onsets
}

/// Whether a change is as small as that of a number.
pub fn is_figure(grid: Grid, place: Rect) -> bool {
    place.width <= FIGURE.0 * grid.side() && place.height <= FIGURE.1 * grid.side()
}

/// Whether a change may be the answer to one of `marks`.
pub fn is_prompted(at: Moment, marks: &[Moment]) -> bool {
    marks.iter().any(|&mark| mark <= at && at - mark <= PROMPT)
}
