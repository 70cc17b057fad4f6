//! All that findings are drawn from. Boxes are in the source's pixels.

use std::cell::OnceCell;
use std::time::Duration;

use super::finding::Finding;
use crate::analysis::{FrameSource, Jump, Kind, State};
use crate::model::text::quote_up_to;
use crate::model::{EventKind, FindingKind, Interval, Moment, Rect, TextOrigin, TextSpan, WidgetRole, WidgetSpan, ms};
use crate::timeline::{Request, Snapshot};
use crate::verify::evaluate::Outcome;
use crate::verify::progress::tells_of_progress;
use crate::verify::request::VerifyRequest;

/// What comes this soon after something goes with it.
pub const SOON: Duration = ms(200);

pub struct Evidence<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) request: &'a VerifyRequest,
    pub(super) outcome: &'a Outcome,
    pub(super) frames: &'a dyn FrameSource,
    pub(super) states: Vec<&'a State>,
    /// With those from before the mark.
    pub(super) requests: Vec<Request>,
    pub(super) mark: Moment,
    jumps: OnceCell<Vec<Jump>>,
}

impl<'a> Evidence<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        request: &'a VerifyRequest,
        outcome: &'a Outcome,
        frames: &'a dyn FrameSource,
        states: &'a [State],
    ) -> Self {
        let states = states.iter().filter(|state| !state.began_earlier).collect();
        Self {
            snapshot,
            request,
            outcome,
            frames,
            states,
            requests: snapshot.requests.all(),
            mark: request.mark.at,
            jumps: OnceCell::new(),
        }
    }

    pub(super) fn finding(
        &self,
        kind: FindingKind,
        during: Interval,
        region: impl Into<Option<Rect>>,
        text: String,
    ) -> Finding {
        let frame = self.snapshot.frames.best_of(during).map(|frame| frame.id);
        Finding { kind, during, region: region.into(), frame, text, cause: None, is_admitted: false }
    }

    pub(super) fn finding_of(&self, kind: FindingKind, state: &State, text: String) -> Finding {
        let frame = self.snapshot.frames.best_of(state.whole).map(|frame| frame.id);
        Finding { frame, ..self.finding(kind, state.during, state.region, text) }
    }

    pub(super) fn has_text(&self) -> bool {
        !self.outcome.lines.is_empty()
    }

    /// The lines that the app has shown since the mark.
    pub(super) fn new_lines(&self) -> impl Iterator<Item = &'a TextSpan> + Clone + use<'a> {
        let lines = &self.outcome.lines;
        lines[lines.partition_point(|span| span.shown <= self.mark)..]
            .iter()
            .filter(|span| span.line.origin == TextOrigin::App)
    }

    pub(super) fn old_lines(&self) -> impl Iterator<Item = &'a TextSpan> + Clone + use<'a> {
        let mark = self.mark;
        self.outcome
            .lines
            .iter()
            .take_while(move |span| span.shown <= mark)
            .filter(move |span| span.is_on_screen_at(mark))
    }

    pub(super) fn widgets(&self, role: WidgetRole) -> impl Iterator<Item = &'a WidgetSpan> + use<'a> {
        self.snapshot.widgets.iter().filter(move |span| span.widget.role == role)
    }

    /// Whether another page had been asked for by then.
    pub(super) fn has_navigated(&self, by: Moment) -> bool {
        let is_load = self.snapshot.state.identity.started >= self.mark;
        is_load
            || self
                .snapshot
                .events_since(self.mark)
                .any(|event| event.kind == EventKind::Navigation && event.at <= by + SOON)
    }

    /// Whether the screen said meanwhile, there or anywhere, that it was at work.
    pub(super) fn was_busy(&self, during: Interval, place: Option<Rect>) -> bool {
        let is_there = |rect: Rect| place.is_none_or(|place| place.overlaps(rect));
        let is_then = |time: Interval| time.start >= self.mark && time.shared(during) * 2 >= during.length();
        let now = self.outcome.now;
        let mut widgets = self.widgets(WidgetRole::Progress).chain(self.widgets(WidgetRole::Looping));
        widgets.any(|span| is_then(span.during(now)) && is_there(span.widget.rect))
            || self.new_lines().any(|span| {
                is_then(span.during(now)) && span.line.rect.is_some_and(is_there) && tells_of_progress(&span.line.text)
            })
            || self
                .states
                .iter()
                .any(|state| state.kind == Kind::Moving && is_then(state.during) && is_there(state.region))
    }

    /// The first of the lines that went at about that time, quoted, and the box around them all.
    pub(super) fn what_went(&self, at: Moment) -> Option<(String, Rect)> {
        let gone = self.outcome.lines.iter().filter(|span| span.gone.is_some_and(|gone| gone.distance(at) <= SOON / 2));
        let lines: Vec<(&str, Rect)> =
            gone.filter_map(|span| Some((span.line.text.as_str(), span.line.rect?))).collect();
        let (first, _) = lines.iter().min_by_key(|(_, rect)| rect.reading_order())?;
        let more = if lines.len() > 1 { " and more" } else { "" };
        Some((quote_up_to(first, 60) + more, lines.iter().map(|(_, rect)| *rect).reduce(Rect::union)?))
    }

    /// Finding these takes pixels, so it is done only where the source has not named them.
    pub(super) fn jumps(&self) -> &[Jump] {
        self.jumps.get_or_init(|| self.outcome.analysis.jumps(self.frames))
    }
}

/// The first of some lines, quoted, or else `otherwise`.
pub fn name(lines: &[String], otherwise: &str) -> String {
    lines.first().map_or_else(|| otherwise.to_owned(), |line| quote_up_to(line, 80))
}

pub fn millis(during: Interval) -> String {
    format!("{} ms", during.length().as_millis())
}
