//! Candidates from the roles that the source declares: a spinner, a bar or a tooltip that came and went.

use super::candidate::{Candidate, Origin};
use super::clue::Clue;
use super::query::Reports;
use super::score::Score;
use super::segment::SizeSegment;
use super::state::{Kind, State};
use crate::model::{Interval, WidgetRole, WidgetSpan};
use crate::timeline::tiles::Tile;

pub fn candidates(segment: &SizeSegment, reports: &Reports) -> Vec<Candidate> {
    let has_passed = |span: &&WidgetSpan| {
        segment.span.contains(span.shown)
            && span.gone.is_some_and(|gone| gone + segment.pace.fleeting < segment.span.end)
    };
    // The others have words, and are found by those.
    let is_busy = |span: &&WidgetSpan| matches!(span.widget.role, WidgetRole::Progress | WidgetRole::Looping);
    reports.widgets.iter().filter(has_passed).filter(is_busy).filter_map(|span| candidate(segment, span)).collect()
}

/// `None` if no frame shows it.
fn candidate(segment: &SizeSegment, span: &WidgetSpan) -> Option<Candidate> {
    let (tile_runs, during) = (&segment.tile_runs, span.during(segment.span.end));
    let at = during.middle();
    let is_painted = |&tile: &Tile| {
        let look = tile_runs.fingerprint_at(tile, at);
        let others = [span.shown - segment.pace.fleeting, during.end + segment.pace.pause]
            .map(|at| tile_runs.fingerprint_at(tile, at));
        others.iter().all(|other| other.differs(look))
    };
    let tiles: Vec<Tile> = tile_runs.grid.under(span.widget.rect).filter(is_painted).collect();
    let mut score = Score::default();
    score.add(Clue::Role, true);
    score.add(Clue::Spins, span.widget.role == WidgetRole::Looping);
    let region = span.widget.rect.intersection(tile_runs.grid.size.bounds());
    let state =
        State { region, swept: region, ..State::new(segment, Kind::Moving, during, Interval::new(at, at), tiles) };
    (!state.tiles.is_empty()).then_some(Candidate { state, origin: Origin::Widget, score })
}
