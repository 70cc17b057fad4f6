//! Markdown as numbered lines.

pub struct Line {
    pub number: usize,
    /// Without comments.
    pub text: String,
    /// It is in a fenced block.
    pub is_code: bool,
}

pub fn lines(text: &str) -> Vec<Line> {
    let (mut fence, mut is_comment): (Option<&str>, bool) = (None, false);
    let mut lines = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let bare = if fence.is_none() { without_marker(line).0 } else { line.trim_start_matches([' ', '>']) }.trim();
        let run = |sign: char| &bare[..bare.len() - bare.trim_start_matches(sign).len()];
        // Backticks later in the line make it a span of code, not a fence.
        let marks = [run('`'), run('~')].into_iter().find(|run| run.len() >= 3 && !bare[run.len()..].contains('`'));
        match (fence, marks.filter(|_| !is_comment)) {
            // A fence that is never closed would hide all that follows.
            (None, Some(marks)) if text.lines().skip(index + 1).any(|later| later.contains(marks)) => {
                fence = Some(marks)
            }
            (Some(open), Some(marks)) if marks.starts_with(open) && marks == bare => fence = None,
            (Some(_), _) => lines.push(Line { number: index + 1, text: line.to_owned(), is_code: true }),
            (None, _) => {
                lines.push(Line { number: index + 1, text: uncommented(line, &mut is_comment), is_code: false });
            }
        }
    }
    lines
}

fn uncommented(mut rest: &str, is_comment: &mut bool) -> String {
    let mut kept = String::new();
    loop {
        if *is_comment {
            let Some((_, after)) = rest.split_once("-->") else { return kept };
            (rest, *is_comment) = (after, false);
        }
        // Within a line, a comment must also end there: the sign may only be mentioned.
        let opens = |&(before, after): &(&str, &str)| {
            before.matches('`').count() % 2 == 0 && (before.trim().is_empty() || after.contains("-->"))
        };
        let Some((before, after)) = rest.split_once("<!--").filter(opens) else { return kept + rest };
        kept += before;
        (rest, *is_comment) = (after, true);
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
    fn comments_go_and_fences_are_told() {
        let found = lines("a <!-- b --> c\n<!-- d\n```\n-->\n````sh\n```\n````\nsay <!-- e\nf");
        let found: Vec<_> = found.iter().filter(|line| !line.text.is_empty()).map(|l| (&*l.text, l.is_code)).collect();
        assert_eq!(found, [("a  c", false), ("```", true), ("say <!-- e", false), ("f", false)]);
    }
}
