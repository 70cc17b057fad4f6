//! One span of a buffer, with every change in it given a cause.

use std::collections::HashSet;

use super::ambient::LOOKBACK;
use super::bursts::Cause;
use super::query::Query;
use super::segment::SizeSegment;
use super::state::{FrameSource, State};
use super::{captions, held, states};
use crate::model::text::without_digits;
use crate::model::{Interval, Moment, Rect, TextSpan};
use crate::timeline::tiles::TileHistory;

pub struct Analysis {
    /// More than one if the source changed its size in the span.
    segments: Vec<SizeSegment>,
}

impl Analysis {
    pub fn of(tiles: &TileHistory, query: &Query) -> Self {
        let segments = tiles.excerpt(query.mark - LOOKBACK, query.region).into_segments();
        let in_span = segments.filter(|tile_runs| tile_runs.ended.is_none_or(|ended| ended > query.mark));
        Self { segments: in_span.map(|tile_runs| SizeSegment::new(tile_runs, query)).collect() }
    }

    /// The passing states, in order of time. `texts` are the lines that came in the span.
    pub fn states(&self, frame_source: &dyn FrameSource, texts: &[TextSpan]) -> Vec<State> {
        self.segments.iter().flat_map(|segment| states::choose(segment, frame_source, texts)).collect()
    }

    /// When new text last came where the tiles saw no change of the action's.
    pub fn last_text_change(&self, texts: &[TextSpan]) -> Option<Moment> {
        captions::last_text_change(self.segments.last()?, texts)
    }

    /// Of `texts`, those that came and went after `mark` and that no frame shows. A clock's readings are none.
    pub fn unsampled(&self, texts: &[TextSpan], mark: Moment) -> Vec<TextSpan> {
        let old: HashSet<String> =
            texts.iter().filter(|span| span.shown <= mark).map(|span| without_digits(&span.line.text)).collect();
        let is_ambient = |span: &TextSpan| {
            span.line.rect.is_some_and(|rect| self.ambient().iter().any(|region| region.overlaps(rect)))
        };
        let has_passed = |span: &&TextSpan| span.shown > mark && span.gone.is_some() && !span.line.scrolled_in;
        let is_news = |span: &&TextSpan| {
            !old.contains(&without_digits(&span.line.text)) && !is_ambient(span) && !self.was_painted(span)
        };
        texts.iter().filter(has_passed).filter(is_news).cloned().collect()
    }

    /// When the screen last changed, ambient motion and the looks of controls aside.
    pub fn last_change(&self) -> Option<Moment> {
        self.segments.iter().filter_map(last_change).max()
    }

    /// The box around the changes that began before `until`.
    pub fn changed_area(&self, until: Moment) -> Option<Rect> {
        let early = self.segments.last()?.activities.iter().filter(|activity| activity.during.start < until);
        early.map(|activity| activity.bounds).reduce(Rect::union)
    }

    /// Where motion that began after the mark is still going on.
    pub fn still_moving(&self) -> Option<Rect> {
        let segment = self.segments.last()?;
        let going = segment.activities.iter().filter(|activity| segment.is_going(activity));
        let bursts = going.flat_map(|activity| &activity.bursts).map(|&index| &segment.bursts.all[index]);
        let tiles =
            bursts.filter(|burst| burst.changes >= 3 && segment.span.end - burst.during.end < segment.pace.pause);
        Some(segment.tile_runs.grid.bounds(tiles.map(|burst| burst.tile))).filter(|rect| !rect.is_empty())
    }

    /// Where changes were put down to something that was already going on.
    pub fn ambient(&self) -> &[Rect] {
        self.segments.last().map_or(&[], |segment| &segment.ambient.regions)
    }

    /// Whether a control changed its looks.
    pub fn control_reacted(&self) -> bool {
        self.segments.iter().flat_map(|segment| &segment.bursts.all).any(|burst| burst.cause == Cause::Cosmetic)
    }

    /// Whether any pixel changed where and when a text came. If none did, it was covered, or was there already.
    pub fn was_painted(&self, text: &TextSpan) -> bool {
        let Some(rect) = text.line.rect else { return true };
        self.segments.iter().any(|segment| {
            let during =
                Interval::new(text.shown - segment.pace.pause, text.during(segment.span.end).end + segment.pace.pause);
            let during = Interval::new(during.start.max(segment.span.start), during.end);
            during.contains(segment.tile_runs.began)
                || segment.tile_runs.grid.under(rect).any(|tile| segment.tile_runs.changes_in(tile, during))
        })
    }
}

fn last_change(segment: &SizeSegment) -> Option<Moment> {
    let own = segment.activities.iter().map(|activity| activity.during.end);
    let over_ambient = held::over_ambient(segment).into_iter().map(|piece| match piece.is_current {
        true => piece.during.start,
        false => piece.during.end,
    });
    own.chain(over_ambient)
        .chain(segment.ambient.stopped)
        .chain(segment.is_fresh().then_some(segment.tile_runs.began))
        .max()
}
