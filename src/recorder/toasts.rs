//! A device announces a toast's text, but neither its place nor its end. The frames tell those.

use std::time::Duration;

use super::subject::Subject;
use crate::analysis::{Kind, NoFilm, State};
use crate::model::text::fold;
use crate::model::{Event, EventKind, Moment, TextLine, TextSpan, ms};

/// Android's long toast, with its fades.
pub const LONGEST: Duration = ms(4200);
/// How far apart an announcement and its toast's first frame may be.
const APART: Duration = ms(700);

impl Subject {
    fn announced(&self, from: Moment) -> Vec<Event> {
        self.live.recording.tape().events.since(from).filter(|event| event.kind == EventKind::Toast).cloned().collect()
    }

    /// If so, there is no need to list elements, during which no toast is announced.
    pub(super) fn has_heard_the_text(&self) -> bool {
        let wanted = self.ask.wait_text.as_deref().filter(|_| self.ask.wait_text_gone.is_none()).map(fold);
        wanted
            .is_some_and(|wanted| self.announced(self.mark.at).iter().any(|toast| fold(&toast.text).contains(&wanted)))
    }

    /// Those that may have been on screen since the mark. A new one counts only once the screen has changed with it.
    pub(super) fn toasts(&self, now: Moment, last_change: Option<Moment>) -> Vec<TextSpan> {
        let announced = self.announced(self.mark.at - LONGEST);
        let is_drawn = |toast: &&Event| toast.at <= self.mark.at || last_change >= Some(toast.at - APART);
        let span = |toast: &Event| {
            let state = self.state_at(toast.at, now);
            let overdue = Some(toast.at + LONGEST).filter(|&end| end < now);
            TextSpan {
                line: TextLine::new(&toast.text, state.as_ref().map(|state| state.region)),
                shown: toast.at,
                gone: state.map(|state| state.during.end.max(toast.at)).or(overdue),
            }
        };
        announced.iter().filter(is_drawn).map(span).collect()
    }

    /// The passing state that began with an announcement. A pressed button does so too, but does not last.
    fn state_at(&self, at: Moment, now: Moment) -> Option<State> {
        let from = if at > self.mark.at { (at - APART).max(self.mark.at) } else { at - APART };
        let question = self.question(from, now);
        let excerpt = self.live.recording.tape().history.ask(question);
        let fits = |state: &State| {
            state.kind == Kind::Held && state.during.start <= at + APART && state.during.length() >= ms(150)
        };
        excerpt.study().states(&NoFilm, &[]).into_iter().filter(fits).max_by_key(|state| state.during.length())
    }
}
