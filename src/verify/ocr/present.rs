//! What OCR reads on the present screen, for lists of elements, clicks and the checks of a test.

use super::coverage::{Coverage, Job};
use super::lines;
use crate::model::{Element, Moment, ReadLine, Rect};
use crate::timeline::Snapshot;
use crate::verify::listings::lines_of;

#[derive(Default)]
pub struct PresentText {
    /// In reading order.
    pub lines: Vec<ReadLine>,
    /// Nothing is left unread or in motion.
    pub is_whole: bool,
    pub job: Option<Job>,
}

/// Of `places`, without what `listed` has already.
pub fn present_text(snapshot: &Snapshot, now: Moment, places: &[Rect], listed: &[Element]) -> PresentText {
    let Some(coverage) = Coverage::of(snapshot, now) else { return PresentText::default() };
    let (tiles, known) = (coverage.tiles_in(places), listed.iter().flat_map(lines_of).collect::<Vec<_>>());
    let mut found: Vec<ReadLine> = Vec::new();
    for sighting in coverage.sightings.iter().rev().filter(|one| coverage.is_open(one.during)) {
        let ReadLine { text, rect, is_sure, .. } = sighting.line;
        if places.iter().any(|place| place.contains(rect.center()))
            && !found.iter().any(|other| other.rect.contains(rect.center()))
            && !known.iter().any(|other| lines::is_known(text, *rect, other))
        {
            found.push(ReadLine { is_sure: *is_sure && !sighting.is_blurred, ..sighting.line.clone() });
        }
    }
    found.sort_by_key(|line| line.rect.reading_order());
    let job = coverage.job(&coverage.unread_at(&tiles, snapshot.at), snapshot.at);
    PresentText { lines: found, is_whole: coverage.has_present(&tiles), job }
}
