//! Finds lines such as `afterimage-target: http://localhost:3000` in Markdown.

use std::path::Path;

use super::markdown::{self, Block, Line};
use crate::model::Target;

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub line: usize,
    /// In lower case, without the prefix. Empty for `afterimage: enabled`.
    pub key: String,
    pub value: String,
    /// Of two entries for one key, the one with the higher rank counts.
    pub rank: (bool, bool),
    /// It is in a code block among prose.
    pub is_example: bool,
}

impl Entry {
    /// Whether it is an example that could make us run a program, and so does not count.
    pub fn is_example_command(&self, project: &Path) -> bool {
        let is_passive = |target: Target| {
            matches!(target, Target::Page(_))
                || ["android", "ios", "cdp", "window"].iter().any(|scheme| target.after(scheme).is_some())
        };
        self.is_example
            && match self.key.trim_start_matches("playwright-") {
                // The adapters for terminals take any target for a command.
                "launch" | "adapter" => true,
                "target" => !Target::parse(&self.value, project).is_ok_and(|target| target.is_some_and(is_passive)),
                _ => false,
            }
    }
}

pub fn entries(text: &str) -> Vec<Entry> {
    let lines = markdown::lines(text);
    let has_prose = lines.iter().any(is_prose);
    let mut found = Vec::new();
    for section in lines.chunk_by(|_, next| next.block != Block::Heading) {
        let heading = (section[0].block == Block::Heading).then(|| section[0].text.to_lowercase());
        let names = |words: &[&str]| heading.iter().any(|heading| words.iter().any(|word| heading.contains(word)));
        // A code block that is all there is under "## Afterimage" is the project's settings, not an example.
        let is_ours = names(&["afterimage", "tool reader", "tool-reader"]) && !section.iter().any(is_prose);
        let has_examples = names(&["example"]) || has_prose && !is_ours;
        found.extend(
            section
                .iter()
                .filter_map(|line| Some(Entry { is_example: has_examples && line.is_code(), ..parse(line)? })),
        );
    }
    found
}

fn is_prose(line: &Line) -> bool {
    let is_remark = line.is_code() && line.text.trim_start().starts_with('#');
    line.block != Block::Heading && !is_remark && line.text.contains(char::is_alphabetic) && parse(line).is_none()
}

fn parse(line: &Line) -> Option<Entry> {
    let (name, value) = split(markdown::without_marker(&line.text).0)?;
    let name = name.to_lowercase().replace('_', "-");
    let ours = name.strip_prefix("afterimage");
    let rest = ours.or_else(|| name.strip_prefix("tool-reader"))?;
    let key = if rest.is_empty() { rest } else { rest.strip_prefix('-')? };
    let rank = (!line.is_code(), ours.is_some());
    (!key.contains(char::is_whitespace)).then(|| Entry {
        line: line.number,
        key: key.to_owned(),
        value,
        rank,
        is_example: false,
    })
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
    fn a_command_in_a_code_block_counts_only_without_prose() {
        let counts = |text: &str| !entries(text)[0].is_example_command(Path::new(""));
        let block = "```text\n# the app\nafterimage-target: echo hi\n```";
        for before in ["", "# My app\n", "Some rules.\n\n## Afterimage\n\n", "Rules.\n# Tool Reader Configuration\n"] {
            assert!(counts(&format!("{before}{block}")), "{before}");
        }
        for before in ["Like this:\n", "## Afterimage\nSay:\n", "Rules.\n## Usage\n", "## Afterimage examples\n"] {
            assert!(!counts(&format!("{before}{block}")), "{before}");
        }
        for example in [
            "```\nafterimage-launch: make\n```\nis how it is written.",
            "Say:\n\n    afterimage-target: cli:make",
            "Say:\n<pre>\nafterimage-target: tui:vim\n</pre>",
            "- Say:\n  ~~~\n  tool-reader-target: custom:shot\n  ~~~",
            "> Say:\n> ```\n> afterimage-adapter: cli\n> ```",
            "Say:\n```\nafterimage-target: tauri:app",
            "```markdown\nAdd this:\nafterimage-target: make\n```",
        ] {
            assert!(!counts(example), "{example}");
        }
        for harmless in ["target: localhost:3000", "target: android", "viewport: 800x600"] {
            assert!(counts(&format!("Ours:\n```\nafterimage-{harmless}\n```")), "{harmless}");
        }
        assert!(counts("Some rules.\nafterimage-launch: make\n---"));
    }

    #[test]
    fn no_text_makes_it_panic() {
        let parts = [
            "afterimage",
            "-",
            "*",
            "`",
            "_",
            ":",
            " ",
            "é",
            "[",
            "](",
            ")",
            "\"",
            "<!--",
            "-->",
            "\n",
            "#",
            "1.",
            "```",
            "    ",
            ">",
            "\r",
        ];
        for text in crate::model::text::jumbles(&parts).take(20_000) {
            assert!(entries(&text).iter().all(|entry| text.contains("afterimage") && !entry.value.contains('\n')));
        }
    }
}
