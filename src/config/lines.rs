//! Finds lines such as `afterimage-target: http://localhost:3000` in Markdown.

use super::markdown;

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub line: usize,
    /// In lower case, without the prefix. Empty for `afterimage: enabled`.
    pub key: String,
    pub value: String,
    /// Of two entries for one key, the one with the higher rank counts.
    pub rank: (bool, bool),
}

pub fn entries(text: &str) -> Vec<Entry> {
    let parse = |line: markdown::Line| {
        let (name, value) = split(markdown::without_marker(&line.text).0)?;
        let name = name.to_lowercase().replace('_', "-");
        let ours = name.strip_prefix("afterimage");
        let rest = ours.or_else(|| name.strip_prefix("tool-reader"))?;
        let key = if rest.is_empty() { rest } else { rest.strip_prefix('-')? };
        // A fenced block may only be an example.
        let rank = (!line.is_code, ours.is_some());
        (!key.contains(char::is_whitespace)).then(|| Entry { line: line.number, key: key.to_owned(), value, rank })
    };
    markdown::lines(text).into_iter().filter_map(parse).collect()
}

/// Emphasis may close after the key, after the colon, or after the value.
fn split(line: &str) -> Option<(&str, String)> {
    let is_markup = |c: char| matches!(c, '*' | '_' | '`');
    let (name, mut value) = line.trim_end().split_once(':')?;
    let unopened = name.trim_start_matches(is_markup);
    let bare = unopened.trim_end().trim_end_matches(is_markup);
    let closed = unopened.trim_end().len() - bare.len();
    for sign in name[..name.len() - unopened.len()].chars().rev().skip(closed) {
        value = value.strip_prefix(sign).or_else(|| Some(value.rsplit_once(sign)?.0)).unwrap_or(value);
    }
    Some((bare, unwrapped(value.trim()).to_owned()))
}

/// A value without its emphasis, quotes, link syntax and trailing remark.
fn unwrapped(value: &str) -> &str {
    if let Some((code, remark)) = value.strip_prefix('`').and_then(|rest| rest.split_once('`'))
        && !remark.trim_start().starts_with(',')
    {
        return code.trim();
    }
    let value = value.split_once(" #").filter(|(before, _)| is_balanced(before)).map_or(value, |(v, _)| v.trim_end());
    if let Some((_, url)) = value.strip_prefix('[').and_then(|link| link.strip_suffix(')')?.split_once("](")) {
        return url;
    }
    let pairs = [("**", "**"), ("__", "__"), ("*", "*"), ("\"", "\""), ("'", "'"), ("“", "”"), ("<", ">")];
    let within = |&(open, close): &(&str, &str)| {
        value.strip_prefix(open)?.strip_suffix(close).filter(|inner| !inner.contains(close))
    };
    pairs.iter().find_map(within).map_or(value, |inner| unwrapped(inner.trim()))
}

fn is_balanced(text: &str) -> bool {
    ['"', '\''].iter().all(|&quote| text.matches(quote).count() % 2 == 0)
        && text.matches('[').count() == text.matches(']').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_found_in_any_dress() {
        for line in [
            "afterimage-target: http://a/#b",
            "- Tool-Reader-Target : http://a/#b  # the app",
            "* **afterimage-target**: `http://a/#b` (the app)",
            "1. **AFTERIMAGE_TARGET:** http://a/#b",
            "`tool-reader-target: http://a/#b`",
            "- **`afterimage-target: http://a/#b`**",
            "> `afterimage-target`: \"http://a/#b\"",
            "**afterimage-target: <http://a/#b>**",
            "afterimage-target: [the app](http://a/#b)",
            "```\nafterimage-target:http://a/#b\n```",
        ] {
            let found: Vec<_> = entries(line).into_iter().map(|entry| (entry.key, entry.value)).collect();
            assert_eq!(found, [("target".to_owned(), "http://a/#b".to_owned())], "{line}");
        }
    }

    #[test]
    fn a_command_keeps_its_own_signs() {
        for command in ["\"my app\" --name \"a #b\"", "ls *.rs", "cli:echo a_b_"] {
            assert_eq!(entries(&format!("afterimage-target: {command}"))[0].value, command);
        }
    }

    #[test]
    fn prose_and_comments_are_no_lines() {
        assert_eq!(entries("Use afterimage-target: x\nAfterimage is used so: y\n<!-- afterimage-target: z -->"), []);
    }

    #[test]
    fn no_text_makes_it_panic() {
        let parts =
            ["afterimage", "-", "*", "`", "_", ":", " ", "é", "[", "](", ")", "\"", "<!--", "-->", "\n", "#", "1."];
        for text in crate::model::text::jumbles(&parts).take(20_000) {
            assert!(entries(&text).iter().all(|entry| text.contains("afterimage") && !entry.value.contains('\n')));
        }
    }
}
