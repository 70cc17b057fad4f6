//! A device announces a toast's text, but neither its place nor its end. The frames tell those.

use std::time::Duration;

use super::subject::VerifyRequest;
use crate::analysis::{Kind, NoFrames, State};
use crate::model::{Event, EventKind, Moment, TextLine, TextSource, TextSpan, ms};
use crate::verify::{Fit, Pattern};

/// Android's long toast, with its fades.
pub const LONGEST: Duration = ms(4200);
/// Its short one, less its fades. A pressed button or a label that passes at the same time does not last so long.
const SHORTEST: Duration = ms(1200);
/// How long after an action a toast is more likely than not to have come.
const LIKELY: Duration = ms(2000);
/// How far apart an announcement and its toast's first frame may be.
const APART: Duration = ms(700);

impl VerifyRequest {
    fn announced(&self, from: Moment) -> Vec<Event> {
        self.live
            .recording
            .timeline()
            .events
            .since(from)
            .filter(|event| event.kind == EventKind::Toast)
            .cloned()
            .collect()
    }

    /// No toast is announced while elements are listed. So that is put off while one is likely, and not done at all once
    /// the awaited one has come.
    pub(super) fn should_listen(&self, deadline: Moment) -> bool {
        let Some(wanted) = self.ask.wait_text.as_deref().filter(|_| self.ask.wait_text_gone.is_none()) else {
            return false;
        };
        let is_early =
            self.live.recording.timeline().announces_toasts && Moment::now() < deadline.min(self.mark.done + LIKELY);
        let pattern = Pattern::new(wanted, self.ask.matching);
        is_early || self.announced(self.mark.at).iter().any(|toast| pattern.fit(&toast.text) == Some(Fit::Clear))
    }

    /// Those that may have been on screen since the mark. A new one counts only once the screen has changed with it.
    pub(super) fn toasts(&self, now: Moment, last_change: Option<Moment>) -> Vec<TextSpan> {
        let announced = self.announced(self.mark.at - LONGEST);
        let is_drawn = |toast: &&Event| toast.at <= self.mark.at || last_change >= Some(toast.at - APART);
        let span = |toast: &Event| {
            let state = self.state_at(toast.at, now);
            let overdue = Some(toast.at + LONGEST).filter(|&end| end < now);
            TextSpan {
                line: TextLine {
                    source: TextSource::Toast,
                    ..TextLine::new(&toast.text, state.as_ref().map(|state| state.region))
                },
                shown: toast.at,
                gone: state.map(|state| state.during.end.max(toast.at)).or(overdue),
            }
        };
        announced.iter().filter(is_drawn).map(span).collect()
    }

    /// The passing state that began with an announcement.
    fn state_at(&self, at: Moment, now: Moment) -> Option<State> {
        let from = if at > self.mark.at { (at - APART).max(self.mark.at) } else { at - APART };
        let question = self.question(from, now);
        let excerpt = self.live.recording.timeline().history.ask(question);
        let fits = |state: &State| {
            state.kind == Kind::Held && state.during.start <= at + APART && state.during.length() >= SHORTEST
        };
        excerpt.analysis().states(&NoFrames, &[]).into_iter().filter(fits).max_by_key(|state| state.during.length())
    }
}
