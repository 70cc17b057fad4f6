//! The words of states that no other source has words for.

use super::coverage::{Coverage, Job, Sighting};
use super::lines;
use super::span::blind_places;
use crate::analysis::{Kind, State};
use crate::model::{Moment, Rect, TextSource};
use crate::timeline::Snapshot;
use crate::timeline::tiles::Tile;
use crate::verify::request::VerifyRequest;

/// A change of more than this part of the screen takes seconds to read, and its picture says it sooner.
const LARGEST: u64 = 6;

fn is_worth_reading(snapshot: &Snapshot, area: u64) -> bool {
    area * LARGEST <= snapshot.current.size.area()
}

/// `None` for a doubtful scrap, which is likely an icon.
fn words(text: &str, is_sure: bool) -> Option<String> {
    match text.chars().filter(|c| c.is_alphanumeric()).count() {
        0 => None,
        _ if is_sure => Some(text.to_owned()),
        1..=3 => None,
        _ => Some(format!("{text} (?)")),
    }
}

fn lacks_words(state: &State, places: &[Rect]) -> bool {
    state.text.is_empty()
        && state.kind == Kind::Held
        && places.iter().any(|place| place.contains(state.region.center()))
}

/// The tiles in which the action has left something new, unless that is too much to read. `changes` are its places.
fn new_tiles(snapshot: &Snapshot, request: &VerifyRequest, coverage: &Coverage, changes: &[Rect]) -> Vec<Tile> {
    let (runs, mut tiles) = (coverage.runs, coverage.tiles_in(changes));
    let blind = coverage.tiles_in(&blind_places(snapshot, request.region));
    tiles.retain(|&tile| {
        blind.binary_search(&tile).is_ok()
            && runs.last_fingerprint(tile).differs(runs.fingerprint_at(tile, request.mark.at))
    });
    let area = runs.grid.clusters(&tiles, 2).into_iter().map(|cluster| runs.grid.bounds(cluster).area()).sum();
    if is_worth_reading(snapshot, area) && runs.began <= request.mark.at { tiles } else { Vec::new() }
}

/// What is to be read next, for [`caption`] and then for [`new_lines`].
pub fn caption_job(
    snapshot: &Snapshot,
    request: &VerifyRequest,
    now: Moment,
    states: &[State],
    changes: &[Rect],
) -> Option<Job> {
    let (coverage, places) = (Coverage::of(snapshot, now)?, blind_places(snapshot, request.region));
    let job = |tiles: &[Tile], at: Moment| coverage.job(&coverage.unread_at(tiles, at), at);
    let is_due = |state: &&State| lacks_words(state, &places) && is_worth_reading(snapshot, state.region.area());
    let passing =
        states.iter().filter(is_due).find_map(|state| job(&coverage.tiles_in(&[state.region]), state.whole.middle()));
    passing.or_else(|| {
        let tiles = new_tiles(snapshot, request, &coverage, changes);
        let is_new = |one: &Sighting| coverage.is_open(one.during) && one.during.start > request.mark.at;
        // Only the mark's frame tells a new line from one that has moved.
        job(&tiles, snapshot.at)
            .or_else(|| job(&tiles, request.mark.at).filter(|_| coverage.sightings.iter().any(is_new)))
    })
}

/// An old line shares tiles with a new one below it, but not those along its middle.
fn is_as_at_mark(coverage: &Coverage, Sighting { line, during, .. }: &Sighting, mark: Moment) -> bool {
    let (runs, middle) = (coverage.runs, Rect { y: line.rect.center().y, height: 1, ..line.rect.grown(-4) });
    runs.began <= mark
        && runs.grid.under(middle).all(|tile| runs.index_at(tile, during.start) == runs.index_at(tile, mark))
}

pub fn caption(snapshot: &Snapshot, request: &VerifyRequest, now: Moment, states: &mut [State]) {
    let places = blind_places(snapshot, request.region);
    let Some(coverage) = Coverage::of(snapshot, now) else { return };
    for state in states.iter_mut().filter(|state| lacks_words(state, &places)) {
        let is_its_own = |one: &&Sighting| {
            one.during.contains(state.whole.middle())
                && !is_as_at_mark(&coverage, one, request.mark.at)
                && !coverage.is_open(one.during)
                && state.region.intersection(one.line.rect).area() * 4 >= one.line.rect.area().min(state.region.area())
        };
        let mut own: Vec<&Sighting> = coverage.sightings.iter().filter(is_its_own).collect();
        own.sort_by_key(|one| (one.line.rect.reading_order(), !one.line.is_sure));
        own.dedup_by(|one, other| other.line.rect.contains(one.line.rect.center()));
        state.text = own.iter().filter_map(|one| words(&one.line.text, one.line.is_sure)).collect();
        state.is_by_ocr = !state.text.is_empty();
    }
}

/// The lines that the action has left on screen, in reading order.
pub fn new_lines(snapshot: &Snapshot, request: &VerifyRequest, now: Moment, changes: &[Rect]) -> Vec<String> {
    let Some(coverage) = Coverage::of(snapshot, now) else { return Vec::new() };
    let (mark, tiles) = (request.mark.at, new_tiles(snapshot, request, &coverage, changes));
    let is_dated = coverage.unread_at(&tiles, mark).is_empty();
    let is_changed = |place: Rect| coverage.runs.grid.under(place).any(|tile| tiles.binary_search(&tile).is_ok());
    let mut spans = lines::spans(&coverage, mark, |place| is_dated && is_changed(place));
    spans.retain(|span| span.shown > mark && span.gone.is_none());
    spans.sort_by_key(|span| span.line.rect.map(Rect::reading_order));
    let quoted = spans.iter().filter_map(|span| match span.line.source {
        TextSource::Ocr { is_sure, is_dated: true } => words(&span.line.text, is_sure),
        _ => None,
    });
    quoted.collect()
}
