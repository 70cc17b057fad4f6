//! Cuts a terminal's rows into the phrases that a person reads. A row that is redrawn for one cell's sake leaves the rest as they were.

use std::collections::HashMap;
use std::ops::Range;

use crate::model::{Moment, Rect, TextLine, TextOrigin, TextSpan};

/// Borders, bars, graphs and spinners.
fn is_drawing(character: char) -> bool {
    matches!(character, '\u{2500}'..='\u{259f}' | '\u{25a0}' | '\u{2800}'..='\u{28ff}')
}

/// The byte ranges of the words that have no drawing, and no more than one space, between them.
fn ranges(row: &str) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (at, character) in row.char_indices().filter(|&(_, character)| character != ' ' && !is_drawing(character)) {
        let end = at + character.len_utf8();
        match ranges.last_mut().filter(|last| matches!(&row[last.end..at], "" | " ")) {
            Some(last) => last.end = end,
            None => ranges.push(at..end),
        }
    }
    ranges
}

fn cut(span: &TextSpan) -> Vec<TextSpan> {
    let line = &span.line;
    let (row, indent) = (line.text.trim_start(), line.text.len() - line.text.trim_start().len());
    let column = |byte: usize| row[..byte].chars().count() as i32;
    let columns = column(row.len()).max(1);
    let phrase = |range: Range<usize>| {
        // A cell is half as wide as it is high. In a row that wraps, the columns are not known.
        let part = |rect: Rect| match rect.height <= 4 * rect.width / columns {
            true => {
                let [left, right] = [range.start, range.end].map(|byte| rect.x + rect.width * column(byte) / columns);
                Rect::from_edges(left, rect.y, right, rect.bottom())
            }
            false => rect,
        };
        let origin = match &line.origin {
            TextOrigin::Echo(typed) if typed.start < range.end + indent && range.start + indent < typed.end => {
                TextOrigin::Echo(0..range.len())
            }
            _ => TextOrigin::App,
        };
        let earlier_rects = line.earlier_rects.iter().map(|&(rect, until)| (part(rect), until)).collect();
        let own = TextLine::new(&row[range.clone()], line.rect.map(part));
        TextSpan { line: TextLine { scrolled_in: line.scrolled_in, origin, earlier_rects, ..own }, ..*span }
    };
    ranges(row).into_iter().map(phrase).collect()
}

/// `rows` are in order of time, and so is the result.
pub fn of(rows: &[TextSpan]) -> Vec<TextSpan> {
    let (mut phrases, mut ended) = (Vec::<TextSpan>::new(), HashMap::<(Moment, String, i32), usize>::new());
    for phrase in rows.iter().flat_map(cut) {
        let key = |at: Moment, rect: Option<Rect>| Some((at, phrase.line.text.clone(), rect?.y));
        let (before, after) =
            (key(phrase.shown, phrase.line.first_rect()), phrase.gone.and_then(|gone| key(gone, phrase.line.rect)));
        let index = before.and_then(|key| ended.remove(&key)).unwrap_or(phrases.len());
        match phrases.get_mut(index) {
            Some(same) => (same.gone, same.line.rect) = (phrase.gone, phrase.line.rect),
            None => phrases.push(phrase),
        }
        ended.extend(after.map(|key| (key, index)));
    }
    phrases
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ms;

    #[test]
    fn a_row_that_is_redrawn_keeps_the_phrases_that_did_not_change() {
        let at = |millis| Moment::default() + ms(millis);
        let row = |text: &str, shown, gone: Option<u64>| {
            let rect = Rect::new(0, 16, 8 * text.chars().count() as i32, 16);
            TextSpan { line: TextLine::new(text, Some(rect)), shown: at(shown), gone: gone.map(at) }
        };
        let phrases = of(&[row("│ Open files │ ⣀⣤ 12%", 0, Some(500)), row("│ Open files │ ⣤⣶ 40%", 500, None)]);
        let found: Vec<_> = phrases.iter().map(|span| (span.line.text.as_str(), span.shown, span.gone)).collect();
        assert_eq!(found, [("Open files", at(0), None), ("12%", at(0), Some(at(500))), ("40%", at(500), None)]);
        assert_eq!(phrases[0].line.rect, Some(Rect::new(16, 16, 80, 16)));
    }
}
