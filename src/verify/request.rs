//! What a verify is about.

use std::time::Duration;

use crate::analysis::{Control, Query, Reports};
use crate::model::{EventKind, Interval, Moment, Rect, TargetKind, TextSpan, Until, VerifyOptions, ms};
use crate::timeline::{Input, Mark, Origin, Snapshot};

/// The pointer may have reached a control this long before the mark, as when an element is scrolled to.
const EARLIER_TOUCH: Duration = ms(2000);

#[derive(Clone)]
pub struct VerifyRequest {
    pub options: VerifyOptions,
    pub mark: Mark,
    /// That of the options, in the source's pixels.
    pub region: Option<Rect>,
}

impl VerifyRequest {
    /// A command is waited for to its end, unless the agent is waiting for a prompt of it.
    pub fn awaits_exit(&self, kind: TargetKind) -> bool {
        let by_default = kind == TargetKind::Command && !self.options.wants_text();
        self.options.until.map_or(by_default, |until| until == Until::Exit)
    }

    /// A place that is not known may be in the region.
    pub(super) fn covers(&self, place: Option<Rect>) -> bool {
        self.region.zip(place).is_none_or(|(region, place)| region.overlaps(place))
    }

    /// What the source and the action tell about the span, beside `lines`.
    pub(super) fn reports<'a>(&self, snapshot: &'a Snapshot, lines: &'a [TextSpan]) -> Reports<'a> {
        let (mark, during) = (&self.mark, Interval::new(self.mark.at, self.mark.done));
        let edited = snapshot.changed_controls.iter().filter(|(at, _)| *at <= mark.done);
        Reports {
            texts: lines,
            widgets: &snapshot.widgets,
            scrolls: &snapshot.scrolls,
            navigations: snapshot
                .events_since(mark.at)
                .filter(|event| event.kind == EventKind::Navigation)
                .map(|event| event.at)
                .collect(),
            typing: (*mark.input() == Input::Typing).then_some(during),
            fields: edited.map(|&(_, field)| field).collect(),
            pointer_size: snapshot.state.pointer_size,
            dragging: (*mark.input() == Input::Drag).then_some(during),
        }
    }

    /// What the analysis is asked about the span from `from` to `now`.
    pub(super) fn query(&self, snapshot: &Snapshot, from: Moment, now: Moment) -> Query {
        // The look that a hover brings is its result.
        let is_hover = *self.mark.input() == Input::Hover;
        let is_cosmetic = |(at, _): &&(Moment, Rect)| *at >= from - EARLIER_TOUCH && (!is_hover || *at < self.mark.at);
        let touched = snapshot.touched_controls.iter().filter(is_cosmetic);
        // The pointer leaves the last control now, even if the page has replaced its element meanwhile.
        let left =
            snapshot.touched_controls.iter().rfind(|(at, _)| *at < from).map(|&(_, rect)| Control { at: from, rect });
        let videos = snapshot.state.video_regions.values().filter(|(since, _)| *since <= from);
        Query {
            mark: from,
            now,
            earlier_marks: snapshot.earlier_marks.iter().map(|mark| mark.at).filter(|&at| at < from).collect(),
            is_mark_loose: [Some(&self.mark), snapshot.earlier_marks.first()]
                .into_iter()
                .flatten()
                .all(|mark| mark.origin == Origin::Outside),
            controls: touched.map(|&(at, rect)| Control { at, rect }).chain(left).collect(),
            sampling: snapshot.state.sampling_since(from),
            region: self.region,
            video_regions: videos.flat_map(|(_, places)| places.clone()).collect(),
        }
    }
}
