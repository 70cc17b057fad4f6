//! What OCR adds to the text of a span, and what it is to read next for an awaited text.

use std::time::Duration;

use super::coverage::{Coverage, Job};
use super::lines;
use crate::model::{
    Moment, OcrState, Rect, Sampling, Source, TargetKind, TextRecord, TextSource, TextSpan, Unread, ms,
};
use crate::timeline::Snapshot;
use crate::timeline::tiles::Tile;
use crate::verify::request::VerifyRequest;
use crate::verify::text::{GoneAnswer, TextAnswer};

/// A page gets this long to show a text itself, before the pictures that it has had all along are read.
const PAGE_FIRST: Duration = ms(1500);

/// Where the frames show text that no history has.
pub fn blind_places(snapshot: &Snapshot, region: Option<Rect>) -> Vec<Rect> {
    let screen = snapshot.current.size.bounds();
    let is_video = |place: &Rect| {
        snapshot.state.video_regions.values().flat_map(|(_, all)| all).any(|video| video.grown(2).encloses(*place))
    };
    let places = match snapshot.has_text_history {
        _ if snapshot.state.identity.kind.is_terminal() => Vec::new(),
        true => snapshot.text.unread.iter().filter_map(|part| part.rect).filter(|place| !is_video(place)).collect(),
        false => vec![screen],
    };
    let within = places.into_iter().map(|place| place.intersection(region.unwrap_or(screen)));
    within.filter(|place| !place.is_empty()).collect()
}

/// Whether the frames show what could not be read there. They do not show what a phone's dialog or keyboard covers.
fn is_drawn(snapshot: &Snapshot, part: &Unread) -> bool {
    let state = &snapshot.state;
    let is_current =
        snapshot.probe.silence.is_none() && !matches!(state.source, Source::Lost(_)) && state.dialog.is_none();
    match part.rect {
        Some(_) => is_current && state.identity.kind != TargetKind::Phone,
        None => is_current && !snapshot.has_text_history,
    }
}

pub struct SpanReading<'a> {
    snapshot: &'a Snapshot,
    coverage: Coverage<'a>,
    mark: Moment,
    /// Those of the blind places.
    tiles: Vec<Tile>,
    /// Those of them that are unread in the frame of the mark.
    unread_at_mark: Vec<Tile>,
}

impl<'a> SpanReading<'a> {
    /// `None` if a better source covers all.
    pub fn of(snapshot: &'a Snapshot, request: &VerifyRequest, now: Moment) -> Option<Self> {
        let (places, mark) = (blind_places(snapshot, request.region), request.mark.at);
        let coverage = Coverage::of(snapshot, now).filter(|_| !places.is_empty())?;
        let tiles = coverage.tiles_in(&places);
        Some(Self { snapshot, unread_at_mark: coverage.unread_at(&tiles, mark), coverage, mark, tiles })
    }

    /// Adds the lines that only OCR knows, and takes out of `record.unread` what it has read.
    pub fn add_to(&self, record: &mut TextRecord) {
        let (coverage, snapshot) = (&self.coverage, self.snapshot);
        // A line that is new in its place may have moved there from any other that has changed.
        let may_have_moved = !coverage.has_mark(self.mark) || !self.changed(&self.unread_at_mark).is_empty();
        let is_dated = |place: Rect| !may_have_moved && self.unread_under(place).is_empty();
        let mut spans = lines::spans(coverage, self.mark, is_dated);
        spans.retain(|span| !record.spans.iter().any(|other| self.is_known(span, other)));
        record.spans.extend(spans);

        let is_usable = snapshot.probe.ocr == OcrState::Ready || !snapshot.readings.is_empty();
        // Between two screenshots, a canvas may have shown anything.
        let sees_all = !snapshot.has_text_history || snapshot.state.sampling_since(self.mark) == Sampling::Stream;
        let sees_all = sees_all && snapshot.gaps.is_empty() && snapshot.horizon <= Some(self.mark);
        record.unread.retain_mut(|part| {
            let own = part.rect.map(|rect| coverage.tiles_in(&[rect]));
            let is_blind = |tiles: &Vec<Tile>| tiles.iter().any(|tile| self.tiles.binary_search(tile).is_ok());
            if !is_drawn(snapshot, part) || !own.as_ref().is_none_or(is_blind) {
                return true;
            }
            if let OcrState::Unusable(why) = &snapshot.probe.ocr {
                part.why = format!("{} {why}", part.why);
            }
            let mut tiles = own.unwrap_or_else(|| self.tiles.clone());
            tiles.retain(|tile| self.tiles.binary_search(tile).is_ok());
            if !is_usable || !coverage.has_present(&tiles) {
                return true;
            }
            (record.relies_on_ocr, part.until) = (true, part.until.or(Some(snapshot.at)));
            !(sees_all && coverage.has_passing(&tiles, self.mark))
        });
    }

    /// A list of elements says only what is on screen at the mark, and now.
    fn is_known(&self, span: &TextSpan, other: &TextSpan) -> bool {
        let now = self.snapshot.at;
        let is_together = match other.line.source {
            TextSource::Elements => {
                [self.mark, now].into_iter().any(|at| span.is_on_screen_at(at) && other.is_on_screen_at(at))
            }
            _ => span.during(now).meets(other.during(now), ms(1)),
        };
        is_together && span.line.rect.is_some_and(|place| lines::is_known(&span.line.text, place, &other.line))
    }

    fn changed(&self, tiles: &[Tile]) -> Vec<Tile> {
        tiles.iter().copied().filter(|&tile| self.coverage.has_changed(tile, self.mark)).collect()
    }

    fn unread_under(&self, place: Rect) -> Vec<Tile> {
        self.coverage.runs.grid.under(place).filter(|tile| self.unread_at_mark.binary_search(tile).is_ok()).collect()
    }

    /// Whether all that came and went has been read.
    pub fn has_passing(&self) -> bool {
        !self.snapshot.readings.is_empty() && self.coverage.has_passing(&self.tiles, self.mark)
    }

    /// What could still change these answers, and whether it is worth reading while the wait goes on.
    pub fn next(&self, coming: Option<&TextAnswer>, going: Option<&GoneAnswer>) -> Option<(Job, bool)> {
        let (coverage, now, has_history) = (&self.coverage, self.snapshot.at, self.snapshot.has_text_history);
        let may_come = coming.is_some_and(|answer| match answer {
            TextAnswer::Appeared(_) => false,
            TextAnswer::AlreadyPresent(all) => {
                !has_history || all.iter().all(|found| found.is_by_ocr || found.gone.is_some())
            }
            _ => true,
        });
        let may_stay = going.is_some_and(|answer| match answer {
            GoneAnswer::StillThere(_) => false,
            GoneAnswer::Gone(found) if has_history => found.is_by_ocr,
            _ => true,
        });
        if self.snapshot.probe.ocr != OcrState::Ready || !may_come && !may_stay {
            return None;
        }
        let is_open =
            matches!(coming, Some(TextAnswer::Unavailable(_))) || matches!(going, Some(GoneAnswer::Unavailable(_)));
        let present = coverage.unread_at(&self.tiles, now);
        let passing = |only_new: bool| {
            let (at, tiles) = coverage.unread_passing(&self.tiles, self.mark, only_new)?;
            coverage.job(&tiles, at).filter(|_| !only_new || coverage.can_hold_a_word(&tiles))
        };
        let dating = || match coming? {
            TextAnswer::Undated(found) if found.is_by_ocr => {
                let mut tiles = [self.changed(&self.unread_at_mark), self.unread_under(found.rect?)].concat();
                tiles.sort_unstable();
                tiles.dedup();
                coverage.job(&tiles, self.mark)
            }
            _ => None,
        };
        // The quicker goes first, so that a toast does not wait for a whole new screen.
        let changes = dating().or_else(|| {
            coverage.job(&self.changed(&present), now).into_iter().chain(passing(true)).min_by_key(Job::area)
        });
        changes.map(|job| (job, true)).or_else(|| {
            let rest = coverage.job(&present, now).filter(|_| is_open);
            let left = || coverage.job(&self.changed(&self.unread_at_mark), self.mark).filter(|_| may_stay);
            let is_due = !has_history || may_stay || now - self.mark >= PAGE_FIRST;
            rest.or_else(left).or_else(|| passing(false)).map(|job| (job, is_due))
        })
    }
}
