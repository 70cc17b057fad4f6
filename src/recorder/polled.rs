//! Text waits on a target without a text history, by looking at its elements now and then.

use std::time::Duration;

use tokio::time::timeout;

use super::{GoneAnswer, Live, TextAnswer, text_wait};
use crate::analysis::Study;
use crate::model::{Element, Error, Moment, Result, Search, TextLine, TextSpan, ms};

/// An action waits no longer than this for the text at its mark, unless a text is awaited.
const SNAPSHOT_LIMIT: Duration = ms(1000);
/// The least time that a look gets where it is needed. A phone takes seconds to list its elements.
const LOOK_LIMIT: Duration = ms(4000);
const MOST_SNAPSHOTS: usize = 16;

/// An image's name is not drawn, and what a field holds does not count, though a phone may name the field by it.
fn drawn(mut elements: Vec<Element>) -> Vec<Element> {
    elements.retain(|element| {
        element.role != "image" && (element.role != "textbox" || element.value.as_ref() != Some(&element.text))
    });
    elements
}

impl Live {
    async fn on_screen(&self, limit: Duration) -> Result<Vec<Element>> {
        let listed = timeout(limit, self.session.elements(&Search::OnScreen)).await;
        listed.unwrap_or_else(|_| Err(Error::new("The target did not list its elements in time."))).map(drawn)
    }

    /// What is on screen just before a mark, by which a later look tells new text from old. `None` with a history.
    pub(super) async fn text_now(&self, is_needed: bool) -> Option<Vec<Element>> {
        let has_history = self.recording.tape().texts.is_some();
        match (has_history, is_needed) {
            (true, _) => None,
            (_, true) => self.on_screen(LOOK_LIMIT).await.ok(),
            _ => timeout(SNAPSHOT_LIMIT, self.session.elements_at_hand()).await.ok()?.map(drawn),
        }
    }

    pub(super) fn keep_text_at(&self, mark: Moment, lines: Option<Vec<Element>>) {
        let mut kept = self.texts_at_marks.lock();
        kept.extend(lines.map(|lines| (mark, lines)));
        let surplus = kept.len().saturating_sub(MOST_SNAPSHOTS);
        kept.drain(..surplus);
    }
}

#[derive(Clone, Default)]
pub struct Polled {
    /// Those from the mark are dated at it. Without those, so are the lines of the first look.
    lines: Vec<TextSpan>,
    failure: Option<String>,
    looked: Option<Moment>,
    /// Some look met a part whose text cannot be read.
    pub has_unread: bool,
    /// The last look did, as when a phone lists a dialog and nothing behind it.
    is_partial: bool,
    /// Lines that came with the first look after a partial one, or went with a partial one. They may have been there all
    /// along.
    uncovered: Vec<String>,
    hidden: Vec<String>,
}

impl Polled {
    /// With `is_last`, the answer will rest on this look, so it is not put off.
    pub(super) async fn update(&mut self, live: &Live, mark: Moment, deadline: Moment, is_last: bool) {
        if !is_last && self.looked.is_some_and(|looked| Moment::now() - looked < ms(150)) {
            return;
        }
        let left = deadline - Moment::now();
        let found = live.on_screen(if is_last { left.max(LOOK_LIMIT) } else { left }).await;
        self.failure = found.as_ref().err().map(|error| error.cause().to_owned());
        let Ok(current) = found else { return };
        if self.looked.replace(Moment::now()).is_none() {
            let at_mark = live.texts_at_marks.lock().iter().find(|(at, _)| *at == mark).map(|(_, lines)| lines.clone());
            self.see(at_mark.unwrap_or_else(|| current.clone()), mark, true);
        }
        self.see(current, Moment::now(), false);
    }

    /// Covering a text does not end it, so that uncovering an old one is not taken for its coming.
    fn see(&mut self, mut current: Vec<Element>, now: Moment, is_first: bool) {
        let is_partial = current.iter().any(|element| element.role == Element::UNREADABLE);
        let is_whole_again = std::mem::replace(&mut self.is_partial, is_partial) && !is_partial;
        self.has_unread |= is_partial;
        self.hidden.retain(|_| is_partial);
        for span in self.lines.iter_mut().filter(|span| span.gone.is_none()) {
            match current.iter().position(|line| line.text == span.line.text) {
                Some(index) => drop(current.swap_remove(index)),
                None => {
                    span.gone = Some(now);
                    self.hidden.extend(is_partial.then(|| span.line.text.clone()));
                }
            }
        }
        for new in current.into_iter().filter(|new| is_first || !new.covered) {
            self.uncovered.extend(is_whole_again.then(|| new.text.clone()));
            self.lines.push(TextSpan { line: TextLine::new(new.text, Some(new.rect)), shown: now, gone: None });
        }
    }

    pub fn answer(&self, wanted: &str, mark: Moment, study: &Study, toasts: &[TextSpan]) -> TextAnswer {
        let announced = text_wait::answer(toasts, wanted, mark, |_| true);
        match announced {
            TextAnswer::Appeared(_) => announced,
            _ => match self.answer_by_looks(wanted, mark, study) {
                TextAnswer::Absent(None) => announced,
                seen => seen,
            },
        }
    }

    fn answer_by_looks(&self, wanted: &str, mark: Moment, study: &Study) -> TextAnswer {
        // A look tells only that a line came at some time since the mark.
        let was_painted = |span: &TextSpan| study.was_painted(&TextSpan { shown: mark, ..span.clone() });
        // Only unchanged pixels prove that an old line has not gone and come again between two looks.
        let is_undated = |line: &str| {
            self.lines.iter().any(|span| span.line.text == line && span.gone.is_none() && was_painted(span))
        };
        match (&self.failure, text_wait::answer(&self.lines, wanted, mark, was_painted)) {
            (Some(why), _) => TextAnswer::Unavailable(why.clone()),
            (None, TextAnswer::AlreadyPresent(matches)) if matches.iter().any(|found| is_undated(&found.line)) => {
                TextAnswer::Unavailable(
                    "It was on screen at the first look, but without a text history its age is unknown.".into(),
                )
            }
            (None, TextAnswer::Appeared(matches))
                if matches.iter().all(|found| self.uncovered.contains(&found.line)) =>
            {
                TextAnswer::Unavailable("It is on screen now, but may have been there before, behind a dialog.".into())
            }
            (None, TextAnswer::Appeared(mut matches)) => {
                let latest = study.last_change().filter(|&at| at > mark);
                matches.iter_mut().for_each(|found| found.shown = latest.map_or(found.shown, |at| at.min(found.shown)));
                TextAnswer::Appeared(matches)
            }
            (None, answer) => answer,
        }
    }

    pub fn answer_gone(&self, wanted: &str, mark: Moment, toasts: &[TextSpan], has_unread: bool) -> GoneAnswer {
        match (&self.failure, text_wait::answer_gone(&[&self.lines, toasts].concat(), wanted, mark)) {
            (Some(why), _) => GoneAnswer::Unavailable(why.clone()),
            (None, GoneAnswer::Gone(found)) if self.hidden.contains(&found.line) => {
                GoneAnswer::Unavailable("A dialog is open, and what is behind it cannot be read.".into())
            }
            (None, GoneAnswer::NeverThere) if has_unread => {
                GoneAnswer::Unavailable("A pop-up's or a toast's text cannot be read.".into())
            }
            (None, answer) => answer,
        }
    }
}
