//! Text waits on a target without a text history, by looking at its elements now and then.

use super::{GoneAnswer, Live, TextAnswer, text_wait};
use crate::analysis::Study;
use crate::model::{Moment, Search, TextLine, TextSpan, ms};

#[derive(Clone, Default)]
pub struct Polled {
    /// Those of the first look are dated at the mark.
    lines: Vec<TextSpan>,
    failure: Option<String>,
    looked: Option<Moment>,
}

impl Polled {
    pub(super) async fn update(&mut self, live: &Live, mark: Moment) {
        if self.looked.is_some_and(|looked| Moment::now() - looked < ms(150)) {
            return;
        }
        let found = live.session.elements(&Search::OnScreen).await;
        self.failure = found.as_ref().err().map(|error| error.cause().to_owned());
        let Ok(found) = found else { return };
        let now = self.looked.replace(Moment::now()).map_or(mark, |_| Moment::now());
        let mut current: Vec<TextLine> =
            found.into_iter().map(|element| TextLine::new(element.text, Some(element.rect))).collect();
        for span in self.lines.iter_mut().filter(|span| span.gone.is_none()) {
            match current.iter().position(|line| line.text == span.line.text) {
                Some(index) => drop(current.swap_remove(index)),
                None => span.gone = Some(now),
            }
        }
        self.lines.extend(current.into_iter().map(|line| TextSpan { line, shown: now, gone: None }));
    }

    pub fn answer(&self, wanted: &str, mark: Moment, study: &Study) -> TextAnswer {
        // Only unchanged pixels prove that a line from the first look is older than the mark. Changed ones prove
        // nothing: an old toast also fades and moves.
        let is_undated = |line: &str| self.lines.iter().any(|span| span.line.text == line && study.was_painted(span));
        match (&self.failure, text_wait::answer(&self.lines, wanted, mark, |_| true)) {
            (Some(why), _) => TextAnswer::Unavailable(why.clone()),
            (None, TextAnswer::AlreadyPresent(matches)) if matches.iter().any(|found| is_undated(&found.line)) => {
                TextAnswer::Unavailable(
                    "It was on screen at the first look, but without a text history its age is unknown.".into(),
                )
            }
            (None, answer) => answer,
        }
    }

    pub fn answer_gone(&self, wanted: &str, mark: Moment) -> GoneAnswer {
        self.failure.clone().map_or_else(|| text_wait::answer_gone(&self.lines, wanted, mark), GoneAnswer::Unavailable)
    }
}
