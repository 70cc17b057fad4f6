//! Where an adapter puts what it sees, blind to what is behind it.

use std::sync::Arc;

use tokio::sync::watch;

use crate::model::{Event, Gap, Interval, Moment, Picture, Sampling, Source, TextLine, ms};
use crate::timeline::Observation;

/// From the newest mark until its result is no longer expected.
pub(crate) type Marks = watch::Receiver<Option<Interval>>;

/// Takes a source's frames and events. No method blocks, and any thread may call them.
#[derive(Clone)]
pub struct Sink {
    take: Arc<dyn Fn(Observation) + Send + Sync>,
    /// When polling should hurry. Without them it keeps to its interval.
    pub(super) marks: Option<Marks>,
}

impl Sink {
    pub(crate) fn new(take: impl Fn(Observation) + Send + Sync + 'static) -> Self {
        Self { take: Arc::new(take), marks: None }
    }

    pub(crate) fn with_marks(self, marks: Option<Marks>) -> Self {
        Self { marks, ..self }
    }

    /// `estimate`, but after the newest mark if the frame `arrived` after that. A mark waits for the frames before it.
    pub(crate) fn date(&self, arrived: Moment, estimate: Moment) -> Moment {
        let mark = self.marks.as_ref().and_then(|marks| *marks.borrow()).map(|during| during.start + ms(1));
        mark.filter(|&mark| mark <= arrived).map_or(estimate, |mark| estimate.max(mark))
    }

    /// Reports anything. The other methods are short for the common observations.
    pub fn send(&self, observation: Observation) {
        (self.take)(observation);
    }

    /// A tab or a line break can move the focus, from a name to its password. This is for a target that has such a field,
    /// and cannot be asked between two keys where the focus is.
    pub(crate) fn conceal_later_fields(&self, text: &str) {
        let later = text.split(['\t', '\n', '\r']).skip(1).filter(|part| !part.is_empty());
        later.for_each(|part| self.send(Observation::Secret(part.to_owned())));
    }

    /// `at` is the time of capture, so that a late frame cannot pass for the result of a newer action.
    pub fn frame(&self, at: Moment, picture: Picture) {
        self.send(Observation::Frame(at, picture));
    }

    /// Something for the timeline.
    pub fn event(&self, event: Event) {
        self.send(Observation::Event(event));
    }

    /// The first frame makes a source live by itself.
    pub fn source(&self, source: Source) {
        self.send(Observation::Source(source));
    }

    /// How frames come about from now on. A source is a stream until it says otherwise.
    pub fn sampling(&self, sampling: Sampling) {
        self.send(Observation::Sampling(sampling));
    }

    /// Frames may have been missed from `from` until now.
    pub fn gap(&self, from: Moment, reason: impl Into<String>) {
        self.send(Observation::Gap(Gap { during: Interval::new(from, Moment::now()), reason: reason.into() }));
    }

    /// Promises that every line of text will be reported as it comes and goes.
    pub fn keeps_text_history(&self) {
        self.send(Observation::TextHistory);
    }

    /// A line came into view. `key` is the adapter's own, and names it in [`Sink::text_gone`]. A line
    /// that is shown under a key in use replaces the old one. `at` is about the time of the frame that shows it.
    pub fn text_shown(&self, at: Moment, key: u64, line: TextLine) {
        self.send(Observation::TextShown(at, key, line));
    }

    /// A line left the view.
    pub fn text_gone(&self, at: Moment, key: u64) {
        self.send(Observation::TextGone(at, key));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_that_arrives_after_a_mark_is_not_dated_before_it() {
        let at = |millis: u64| Moment::default() + ms(millis);
        let marks = watch::Sender::new(Some(Interval::new(at(1000), at(4000))));
        let sink = Sink::new(drop).with_marks(Some(marks.subscribe()));
        assert_eq!(
            [990, 1010, 1100].map(|arrived| sink.date(at(arrived), at(arrived - 20))),
            [970, 1001, 1080].map(at)
        );
    }
}
