//! From sightings to lines that come and go. A line that moves, or changes its colour, is the same line.

use super::coverage::{Coverage, Sighting, TRANSITION};
use crate::analysis::has_same_shapes;
use crate::model::text::fold;
use crate::model::{Interval, MatchMode, Moment, Rect, TextLine, TextSource, TextSpan};
use crate::timeline::tiles::Tile;
use crate::verify::pattern::Pattern;

/// `is_dated` tells whether enough of the mark's frame has been read to know that a line in that place is new.
pub fn spans(coverage: &Coverage, mark: Moment, is_dated: impl Fn(Rect) -> bool) -> Vec<TextSpan> {
    let mut spans: Vec<TextSpan> = Vec::new();
    for sighting in &coverage.sightings {
        let Sighting { line, during, is_blurred } = *sighting;
        let (shown, gone) = (arrival(coverage, sighting), (!coverage.is_open(during)).then_some(during.end));
        let (folded, is_sure) = (fold(&line.text), line.is_sure && !is_blurred);
        let is_here = |span: &TextSpan| span.line.rect.is_some_and(|rect| rect.overlaps(line.rect));
        // One reading of two may have gone wrong, and a hover must not make an old line new by that.
        let is_alike = |span: &TextSpan| {
            let is_doubtful = !is_sure || matches!(span.line.source, TextSource::Ocr { is_sure: false, .. });
            fold(&span.line.text) == folded
                || is_doubtful
                    && is_here(span)
                    && Pattern::new(&line.text, MatchMode::Partial).is_near(&span.line.text, true)
        };
        let goes_on = |span: &TextSpan| match span.gone.filter(|&gone| gone <= during.start) {
            None => is_here(span),
            Some(gone) if is_here(span) => !was_away(coverage, line.rect, Interval::new(gone, during.start), mark),
            Some(gone) => during.start - gone <= TRANSITION,
        };
        let earlier = spans.iter().rposition(|span| is_alike(span) && goes_on(span));
        if let Some(span) = earlier.map(|index| &mut spans[index]).filter(|span| fold(&span.line.text) == folded) {
            (span.line.rect, span.gone) = (Some(line.rect), span.gone.zip(gone).map(|(one, other)| one.max(other)));
            if let TextSource::Ocr { is_sure: was_sure, .. } = &mut span.line.source {
                *was_sure |= is_sure;
            }
            continue;
        }
        let may_be_old = earlier.is_some_and(|index| spans[index].shown <= mark);
        let is_dated = shown <= mark || !may_be_old && is_dated(line.rect) && !was_uncovered(coverage, sighting, mark);
        // "Saved 2 minutes ago" takes over from "Saved 1 minute ago" at one moment.
        let is_replaced = |span: &&mut TextSpan| {
            is_here(span) && span.gone.is_some_and(|gone| gone <= during.start && shown - gone < TRANSITION / 2)
        };
        spans.iter_mut().filter(is_replaced).for_each(|span| span.gone = Some(shown));
        let source = TextSource::Ocr { is_sure, is_dated };
        spans.push(TextSpan { line: TextLine { source, ..TextLine::new(&line.text, Some(line.rect)) }, shown, gone });
    }
    spans
}

fn shapes(coverage: &Coverage, place: Rect, at: Moment) -> Vec<Tile> {
    coverage.runs.grid.under(place).filter(|&tile| coverage.runs.fingerprint_at(tile, at).is_detailed()).collect()
}

/// When it began to fade or to slide in.
fn arrival(coverage: &Coverage, Sighting { line, during, .. }: &Sighting) -> Moment {
    let way_in = |tile: Tile| {
        let (runs, index) = (coverage.runs.runs(tile), coverage.runs.index_at(tile, during.start));
        let before = &runs[index.checked_sub(1).filter(|_| runs[index].start == during.start)?];
        (before.fleeting && during.start - before.start <= TRANSITION).then_some(before.start)
    };
    coverage.runs.grid.under(line.rect).filter_map(way_in).max().unwrap_or(during.start)
}

/// Whether its place held still without most of its shapes. The same toast twice is two lines.
fn was_away(coverage: &Coverage, place: Rect, between: Interval, mark: Moment) -> bool {
    let (runs, tiles) = (coverage.runs, shapes(coverage, place, between.end));
    let is_away_at = |at: Moment| {
        let is_other = |&&tile: &&Tile| {
            let (run, later) = (&runs.runs(tile)[runs.index_at(tile, at)], runs.fingerprint_at(tile, between.end));
            !run.fleeting && !has_same_shapes(later, &run.fingerprint)
        };
        tiles.iter().filter(is_other).count() * 3 > tiles.len() * 2
    };
    // The middle alone may fall on a third toast of the kind.
    is_away_at(between.middle()) || between.contains(mark) && is_away_at(mark)
}

/// Whether it was there before what its place showed at the mark, as under a dialog. A toast's place was so before it, too.
fn was_uncovered(coverage: &Coverage, Sighting { line, during, .. }: &Sighting, mark: Moment) -> bool {
    let (runs, tiles) = (coverage.runs, shapes(coverage, line.rect, during.start));
    let first_as_at = |tile: Tile, at: Moment| {
        runs.runs(tile).iter().position(|run| !run.fleeting && !run.fingerprint.differs(runs.fingerprint_at(tile, at)))
    };
    let came_first = |&&tile: &&Tile| {
        first_as_at(tile, during.start).zip(first_as_at(tile, mark)).is_some_and(|(own, cover)| own < cover)
    };
    coverage.is_open(*during) && tiles.iter().filter(came_first).count() * 3 > tiles.len() * 2
}

/// Whether a better source has the line too, or the whole of which it is a part.
pub fn is_known(text: &str, place: Rect, other: &TextLine) -> bool {
    other.rect.is_none_or(|rect| rect.overlaps(place))
        && Pattern::new(text, MatchMode::Partial).is_near(&other.text, true)
}
