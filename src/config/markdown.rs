//! Markdown as numbered lines. They keep their own spelling, since a `*` or `_` in a command is no emphasis.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// What a line is a part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Text,
    Heading,
    Fenced,
    /// Code that is indented, in `<pre>`, or after a fence that is never closed.
    OtherCode,
}

pub struct Line {
    pub number: usize,
    /// Without comments. Empty for a fence.
    pub text: String,
    pub block: Block,
}

impl Line {
    pub fn is_code(&self) -> bool {
        matches!(self.block, Block::Fenced | Block::OtherCode)
    }
}

pub fn lines(source: &str) -> Vec<Line> {
    // For each byte, its block. `None` for a byte of a comment or a fence.
    let mut blocks = vec![Some(Block::Text); source.len()];
    let mut mark = |range: Range<usize>, block: Option<Block>| {
        blocks[range].iter_mut().filter(|known| known.is_some()).for_each(|known| *known = block);
    };
    let mut comments_end = 0;
    for (event, range) in Parser::new(source).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => mark(range, Some(Block::Heading)),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => mark(range, Some(Block::OtherCode)),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                let (code, is_closed) = between_fences(source, range.clone());
                mark(range.start..code.start, None);
                mark(code.end..range.end, None);
                mark(code, Some(if is_closed { Block::Fenced } else { Block::OtherCode }));
            }
            Event::Start(Tag::HtmlBlock) if source[range.clone()].trim_start().starts_with("<pre") => {
                mark(range, Some(Block::OtherCode));
            }
            Event::Html(_) | Event::InlineHtml(_) => {
                // A comment may go on past the HTML block in which it begins.
                for (offset, _) in source[range.clone()].match_indices("<!--") {
                    let start = range.start + offset;
                    if start >= comments_end {
                        comments_end = source[start..].find("-->").map_or(source.len(), |length| start + length + 3);
                        mark(start..comments_end, None);
                    }
                }
            }
            _ => {}
        }
    }
    let mut rest = &blocks[..];
    let line = |(number, whole): (usize, &str)| {
        let (own, later) = rest.split_at(whole.len());
        rest = later;
        let kept = whole.trim_end_matches(['\r', '\n']).char_indices().filter(|&(at, _)| own[at].is_some());
        let block = own.iter().flatten().copied().find(|&block| block != Block::Text).unwrap_or(Block::Text);
        Line { number, text: kept.map(|(_, c)| c).collect(), block }
    };
    (1..).zip(source.split_inclusive('\n')).map(line).collect()
}

/// The code of a fenced block, and whether a fence closes it.
fn between_fences(source: &str, block: Range<usize>) -> (Range<usize>, bool) {
    let text = source[block.clone()].trim_end();
    let start = text.find('\n').map_or(block.end, |at| block.start + at + 1);
    let is_fence = |line: &str| ["```", "~~~"].iter().any(|fence| without_marker(line).0.starts_with(fence));
    match text.rsplit_once('\n').filter(|(_, last)| is_fence(last)) {
        Some((code, _)) => (start..block.start + code.len() + 1, true),
        None => (start..block.end, false),
    }
}

/// A line without its indent, quote signs and list marker, and whether it had such a marker.
pub fn without_marker(line: &str) -> (&str, bool) {
    let line = line.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match numbered.len() < line.len() {
        true => numbered.strip_prefix(['.', ')']),
        false => line.strip_prefix(['-', '*', '+', '•', '–']),
    };
    match rest.filter(|rest| rest.starts_with(|c: char| c.is_whitespace() || c == '[')) {
        Some(rest) => (rest.trim_start(), true),
        None => (line, false),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_blocks_are_told() {
        let found = lines(
            "# H\na <!-- b --> c\n<!-- d\n```\n-->\n````sh\n```\n````\nsay <!-- e\n\n    f\n\n<p><!-- g\n\nh -->\n\n~~~\ni",
        );
        let found: Vec<_> = found.iter().filter(|line| !line.text.is_empty()).map(|l| (&*l.text, l.block)).collect();
        let expected = [
            ("# H", Block::Heading),
            ("a  c", Block::Text),
            ("```", Block::Fenced),
            ("say <!-- e", Block::Text),
            ("    f", Block::OtherCode),
            ("<p>", Block::Text),
            ("i", Block::OtherCode),
        ];
        assert_eq!(found, expected);
    }
}
