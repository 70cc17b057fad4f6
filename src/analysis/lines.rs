//! Follows each line of text through its moves, its redrawings and its new values.

use std::collections::{BTreeSet, HashMap};

use super::params::{REDRAWN_WITHIN, SERIES, TOGETHER};
use crate::model::text::without_digits;
use crate::model::{Interval, Moment, Rect, TextSpan};

/// How many lines back a line's predecessor is looked for.
const SEARCHED: usize = 200;

/// The lines that followed each other in one place, and differ at most in their digits.
pub struct Chain<'a> {
    pub spans: Vec<&'a TextSpan>,
}

/// `texts` are in order of time, and so is each chain.
pub fn chains(texts: &[TextSpan]) -> Vec<Chain<'_>> {
    let (mut chains, mut alike) = (Vec::<Chain>::new(), HashMap::<String, Vec<usize>>::new());
    for span in texts {
        let own = alike.entry(without_digits(&span.line.text)).or_default();
        let follows = |&&index: &&usize| {
            let last = chains[index].last();
            replaces(span, last) || last.line.text == span.line.text && is_next(span, last)
        };
        match own.iter().rev().take(SEARCHED).find(follows) {
            Some(&index) => chains[index].spans.push(span),
            None => {
                own.push(chains.len());
                chains.push(Chain { spans: vec![span] });
            }
        }
    }
    chains
}

fn is_next(next: &TextSpan, line: &TextSpan) -> bool {
    line.gone.is_some_and(|gone| gone.distance(next.shown) < REDRAWN_WITHIN)
}

fn replaces(next: &TextSpan, line: &TextSpan) -> bool {
    is_next(next, line) && line.line.rect.zip(next.line.first_rect()).is_some_and(|(a, b)| a.overlaps(b))
}

impl<'a> Chain<'a> {
    pub fn last(&self) -> &'a TextSpan {
        self.spans[self.spans.len() - 1]
    }

    /// The spans of each value. A line that is drawn anew keeps its value.
    pub fn values(&self) -> impl Iterator<Item = &[&'a TextSpan]> {
        self.spans.chunk_by(|a, b| a.line.text == b.line.text)
    }

    /// The values that came after `mark`, if they are so many that they are one series.
    pub fn series(&self, mark: Moment) -> Option<Vec<&'a TextSpan>> {
        let values = self.values().map(|spans| spans[0]).filter(|span| span.shown > mark && !span.line.scrolled_in);
        Some(values.collect::<Vec<_>>()).filter(|values| values.len() >= SERIES)
    }

    /// The box around all of its lines.
    pub fn place(&self) -> Option<Rect> {
        self.spans.iter().filter_map(|span| span.line.rect).reduce(Rect::union)
    }
}

/// From the first of `spans` to the end of the last.
pub fn time_of(spans: &[&TextSpan], now: Moment) -> Interval {
    spans[0].during(now).hull(spans[spans.len() - 1].during(now))
}

/// The first value, the last, the lowest and the highest, in their order.
pub fn telling(values: &[&TextSpan]) -> Vec<String> {
    let numbers = |&index: &usize| -> Vec<i64> {
        let words = values[index].line.text.split(|c: char| !c.is_ascii_digit() && c != '-' && c != ',');
        words.filter_map(|word| word.replace(',', "").parse().ok()).collect()
    };
    let extremes = [(0..values.len()).min_by_key(numbers), (0..values.len()).max_by_key(numbers)];
    let places: BTreeSet<usize> = [0, values.len() - 1].into_iter().chain(extremes.into_iter().flatten()).collect();
    places.into_iter().map(|index| values[index].line.text.clone()).collect()
}

/// Whether a line only got longer, as a log or a streamed answer does. Nothing of it has passed then.
pub fn has_grown(span: &TextSpan, texts: &[TextSpan]) -> bool {
    let later = &texts[texts.partition_point(|next| Some(next.shown + TOGETHER) < span.gone)..];
    let goes_on = |next: &TextSpan| {
        let rest = next.line.text.strip_prefix(span.line.text.trim_end());
        // "Saved" is no beginning of "Saved with errors" if it stood long enough to be read as the whole.
        let is_read = !span.line.text.contains(' ') && span.during(next.shown).length() > TOGETHER;
        rest.is_some_and(|rest| !rest.is_empty() && !is_read && !rest.starts_with(char::is_numeric))
    };
    later.iter().take(SEARCHED).any(|next| replaces(next, span) && goes_on(next))
}
