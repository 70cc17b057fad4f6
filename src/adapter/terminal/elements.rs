//! A terminal has no controls, so its elements are pieces of text.

use super::screen::{Row, Screen};
use crate::model::text::fold;
use crate::model::{Element, Handle, Placement, Rect, Search};

/// A run of characters in one row, each with its column.
type Part<'a> = &'a [(usize, char)];

fn text_of(part: Part) -> String {
    part.iter().map(|&(_, character)| character).collect()
}

/// Borders, and the brackets that buttons are drawn with.
fn is_frame(character: char) -> bool {
    matches!(character, '─'..='▟' | '[' | ']' | '<' | '>' | '|')
}

/// The label that `start..end` lies in: all that is joined to it by single spaces.
fn label_around(row: Part, mut start: usize, mut end: usize) -> String {
    let is_word = |at: usize| row.get(at).is_some_and(|&(_, character)| character != ' ' && !is_frame(character));
    let is_space = |at: usize| row.get(at).is_some_and(|&(_, character)| character == ' ');
    while is_word(start.wrapping_sub(1)) || (is_space(start.wrapping_sub(1)) && is_word(start.wrapping_sub(2))) {
        start -= 1;
    }
    while is_word(end) || (is_space(end) && is_word(end + 1)) {
        end += 1;
    }
    text_of(&row[start..end])
}

fn place(row: &Row, number: usize, part: Part) -> Option<Rect> {
    Some(row.rect(number, part.first()?.0, part.last()?.0))
}

/// The handle holds the text, so an element is gone as soon as other text is in its place.
fn element(row: &Row, number: usize, part: Part, label: String) -> Option<Element> {
    let handle = Handle(format!("{number} {} {}", part.first()?.0, text_of(part)));
    Some(Element::new(handle, "text", label, place(row, number, part)?))
}

/// Where `wanted`, which is folded, stands in a row.
fn matches(row: Part, wanted: &str) -> Vec<(usize, usize)> {
    // The folded row, and for each of its bytes the character that it came from.
    let (mut folded, mut origins) = (String::new(), Vec::new());
    for (index, &(_, character)) in row.iter().enumerate() {
        match character.is_whitespace() {
            true if folded.ends_with(' ') => {}
            true => folded.push(' '),
            false => folded += &fold(character.encode_utf8(&mut [0; 4])),
        }
        origins.resize(folded.len(), index);
    }
    let found = folded.match_indices(wanted).filter(|_| !wanted.is_empty());
    found.map(|(at, text)| (origins[at], origins[at + text.len() - 1] + 1)).collect()
}

pub fn list(screen: &Screen, search: &Search) -> Vec<Element> {
    let in_row = |(number, row): (usize, &std::sync::Arc<Row>)| {
        let all: Vec<(usize, char)> = row.characters().collect();
        let parts = match search {
            Search::Text(text) => matches(&all, &fold(text)),
            Search::OnScreen => {
                let is_inked = |&(_, character): &(usize, char)| character != ' ';
                all.iter()
                    .position(is_inked)
                    .zip(all.iter().rposition(is_inked).map(|last| last + 1))
                    .into_iter()
                    .collect()
            }
            Search::Css(_) => Vec::new(),
        };
        let elements = parts
            .into_iter()
            .filter_map(|(start, end)| element(row, number, &all[start..end], label_around(&all, start, end)));
        elements.collect::<Vec<_>>()
    };
    screen.rows.iter().enumerate().flat_map(in_row).collect()
}

pub fn locate(screen: &Screen, handle: &Handle) -> Placement {
    let find = || {
        let (number, rest) = handle.0.split_once(' ')?;
        let (column, text) = rest.split_once(' ')?;
        let (number, column): (usize, usize) = (number.parse().ok()?, column.parse().ok()?);
        let row = screen.rows.get(number)?;
        let part: Vec<_> = row.characters().skip_while(|&(own, _)| own < column).take(text.chars().count()).collect();
        place(row, number, &part).filter(|_| text_of(&part) == text)
    };
    find().map_or(Placement::Gone, |rect| Placement::Ready(rect.center()))
}
