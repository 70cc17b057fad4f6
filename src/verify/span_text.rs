//! The text of a verify's span, gathered from all its sources, and what the frames say of it.

use super::pattern::Pattern;
use super::text::{GoneAnswer, TextAnswer, TextQuery, find_text};
use crate::analysis::Analysis;
use crate::model::{Moment, Rect, Sampling, TextRecord, TextSource, TextSpan, VerifyOptions};

#[derive(Clone)]
pub struct SpanText {
    pub record: TextRecord,
    pub mark: Moment,
    /// In the source's pixels.
    pub region: Option<Rect>,
    pub has_history: bool,
    pub sampling: Sampling,
    /// Frames of the span were missed or evicted.
    pub lacks_frames: bool,
}

impl SpanText {
    /// The answers to `wait_text` and `wait_text_gone`.
    pub fn answers(&self, options: &VerifyOptions, analysis: &Analysis) -> (Option<TextAnswer>, Option<GoneAnswer>) {
        let was_painted = |span: &TextSpan| self.was_painted(span, analysis);
        let answer = |wanted: &String| {
            let pattern = Pattern::new(wanted, options.matching);
            find_text(
                &self.record,
                &TextQuery { pattern: &pattern, mark: self.mark, region: self.region, was_painted: &was_painted },
            )
        };
        let mut coming = options.wait_text.as_ref().map(|text| answer(text).coming);
        // A list dates a line by when it was taken, which may be long after the screen last changed.
        let last_change = analysis.last_change().filter(|&at| at > self.mark && !self.has_history);
        if let (Some(TextAnswer::Appeared(matches)), Some(last_change)) = (&mut coming, last_change) {
            matches.iter_mut().for_each(|found| found.shown = found.shown.min(last_change));
        }
        (coming, options.wait_text_gone.as_ref().map(|text| answer(text).going))
    }

    fn was_painted(&self, span: &TextSpan, analysis: &Analysis) -> bool {
        match span.line.source {
            // The frames were asked when it was taken in.
            TextSource::Toast | TextSource::Ocr { .. } => true,
            // A list tells only that a line came at some time since the mark.
            TextSource::Elements => analysis.was_painted(&TextSpan { shown: self.mark, ..span.clone() }),
            TextSource::History => analysis.was_painted(span) || self.may_have_escaped_the_frames(span),
        }
    }

    /// A line that no frame could have shown is believed, unless it is just as it was at the mark.
    fn may_have_escaped_the_frames(&self, span: &TextSpan) -> bool {
        let Sampling::Every(interval) = self.sampling else { return self.lacks_frames };
        let is_as_before = |old: &TextSpan| old.is_on_screen_at(self.mark) && old.line == span.line;
        // One that stays is in the next frame, and is waited for.
        let fell_between_frames = span.gone.is_some_and(|gone| self.lacks_frames || gone - span.shown < interval * 3);
        fell_between_frames && !self.record.spans.iter().any(is_as_before)
    }
}
