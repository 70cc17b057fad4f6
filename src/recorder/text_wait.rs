//! Answers `wait_text` and `wait_text_gone` from the lines of a span. An old text must never pass for a new one.

use std::time::Duration;

use super::{GoneAnswer, Hint, Match, TextAnswer};
use crate::model::text::{fold, likeness, without_digits};
use crate::model::{Moment, TextSpan, ms};

/// How far before the mark a text is looked for, to say that it came too early.
pub const LOOKBACK: Duration = ms(30_000);

fn matching<'a>(lines: &'a [TextSpan], wanted: &str) -> Vec<&'a TextSpan> {
    let wanted = fold(wanted);
    lines.iter().filter(|span| fold(&span.line.text).contains(&wanted)).collect()
}

fn as_match(span: &TextSpan) -> Match {
    Match { line: span.line.text.clone(), shown: span.shown, gone: span.gone, scrolled_in: span.line.scrolled_in }
}

/// Whether `next` is `line` going on with other details: "Saved 1 minute ago" is no new "Saved".
fn continues(line: &TextSpan, next: &TextSpan, wanted: &str) -> bool {
    let takes_over = line.gone.is_some_and(|gone| gone.distance(next.shown) <= ms(1))
        && line.line.rect.zip(next.line.rect).is_none_or(|(a, b)| a.overlaps(b));
    takes_over && {
        let (old, new, wanted) = (fold(&line.line.text), fold(&next.line.text), fold(wanted));
        let lead = |text: &str| text.split(&wanted).next().map(without_digits);
        // In a terminal, other things share the row, and a text stays in its column.
        let column = |span: &TextSpan| {
            let text = span.line.text.to_lowercase();
            text.find(&wanted).map(|at| text[..at].chars().count())
        };
        let is_in_place = column(line).is_some() && column(line) == column(next);
        old != new
            && (is_in_place || lead(&old) == lead(&new))
            && new.matches(&wanted).count() <= old.matches(&wanted).count()
    }
}

pub fn answer(lines: &[TextSpan], wanted: &str, mark: Moment, was_painted: impl Fn(&TextSpan) -> bool) -> TextAnswer {
    let (mut old, mut new, mut unpainted): (Vec<&TextSpan>, Vec<&TextSpan>, _) = (Vec::new(), Vec::new(), None);
    let matches = matching(lines, wanted);
    for &span in &matches {
        if span.is_on_screen_at(mark)
            || (span.shown > mark && old.iter().rev().take(50).any(|line| continues(line, span, wanted)))
        {
            old.push(span);
        } else if span.shown > mark && was_painted(span) {
            new.push(span);
        } else if span.shown > mark {
            unpainted = Some(span);
        }
    }
    // "Saved" says more than "Not saved", so the closest lines are quoted first.
    let closest = |mut spans: Vec<&TextSpan>| {
        spans.sort_by_key(|span| span.line.text.len());
        spans.into_iter().map(as_match).collect()
    };
    if !new.is_empty() {
        return TextAnswer::Appeared(closest(new));
    }
    if !old.is_empty() {
        // A line that was drawn again just as it was, as after a reload, has not left.
        let mut matches: Vec<Match> = closest(old);
        if unpainted.is_some_and(|span| span.gone.is_none()) {
            matches.iter_mut().for_each(|found| found.gone = None);
        }
        return TextAnswer::AlreadyPresent(matches);
    }
    let earlier = matches.iter().filter_map(|span| Some((span.gone?, span))).max_by_key(|&(gone, _)| gone);
    let hint = match (unpainted, earlier) {
        (Some(span), _) => Some(Hint::NotDrawn(span.line.text.clone())),
        (_, Some((gone, span))) => Some(Hint::Earlier(span.line.text.clone(), mark - gone)),
        _ => None,
    };
    TextAnswer::Absent(hint)
}

/// The line of the span that is most like `wanted`, if any is.
pub fn similar(lines: &[TextSpan], wanted: &str, mark: Moment) -> Option<Hint> {
    let in_span = lines.iter().rev().filter(|span| span.gone.is_none_or(|gone| gone > mark)).take(2000);
    crate::model::text::nearest(wanted, in_span.map(|span| span.line.text.as_str()))
        .filter(|line| likeness(wanted, line) >= 0.6)
        .map(|line| Hint::Similar(line.to_owned()))
}

pub fn answer_gone(lines: &[TextSpan], wanted: &str, mark: Moment) -> GoneAnswer {
    let last = matching(lines, wanted).into_iter().max_by_key(|span| (span.gone.is_none(), span.gone));
    match last.map(as_match) {
        Some(found) if found.gone.is_none() => GoneAnswer::StillThere(found),
        Some(found) if found.gone > Some(mark) => GoneAnswer::Gone(found),
        _ => GoneAnswer::NeverThere,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::TextLine;

    /// The mark is at 1000. Each line is its text, and when it came and went (0 for not yet).
    fn check(lines: &[(&str, u64, u64)], wanted: &str, expected: &str) {
        let at = |millis: u64| Moment::default() + ms(millis);
        let span = |&(text, shown, gone): &(&str, u64, u64)| TextSpan {
            line: TextLine::new(text, None),
            shown: at(shown),
            gone: (gone > 0).then(|| at(gone)),
        };
        let found = match answer(&lines.iter().map(span).collect::<Vec<_>>(), wanted, at(1000), |_| true) {
            TextAnswer::Appeared(matches) => format!("appeared: {}", matches[0].line),
            TextAnswer::AlreadyPresent(matches) => format!("present: {}", matches[0].line),
            TextAnswer::Absent(Some(Hint::Earlier(_, ago))) => format!("gone {ago:?} before"),
            other => format!("{other:?}"),
        };
        assert_eq!(found, expected);
    }

    #[test]
    fn old_text_is_never_new() {
        check(&[("Saved", 500, 1500)], "saved", "present: Saved");
        check(&[("Saved just now", 500, 1500), ("Saved a minute ago", 1500, 0)], "Saved", "present: Saved just now");
        check(&[("Saved", 200, 700)], "saved", "gone 300ms before");
        check(&[("Saved 3 s ago", 500, 1500), ("Saved 4 s ago", 1500, 0)], "Saved", "present: Saved 3 s ago");
    }

    #[test]
    fn text_that_comes_again_or_changes_is_new() {
        check(&[("Saved", 500, 1100), ("Saved", 1300, 1400)], "Saved", "appeared: Saved");
        check(&[("Not saved", 500, 1100), ("Saved", 1100, 0)], "Saved", "appeared: Saved");
        check(&[("3 rows", 500, 1100), ("4 rows", 1100, 0)], "4 rows", "appeared: 4 rows");
    }
}
