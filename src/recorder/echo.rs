//! Tells a terminal's echo of what was typed from the program's answer to it.

use std::collections::HashSet;

use crate::buffer::{Input, Mark};
use crate::model::TextSpan;
use crate::model::text::fold;

/// All is folded.
#[derive(Default)]
pub struct Echo {
    /// The lines that the action itself typed.
    own: Vec<String>,
    /// The first of them, after each way in which earlier actions may have begun it.
    continued: Vec<String>,
    /// The lines that were on screen when the typing began. One of them is the prompt.
    prompts: HashSet<String>,
}

impl Echo {
    pub fn new(mark: &Mark, lines: &[TextSpan]) -> Self {
        let Input::Echoed { beginnings, text } = mark.input() else { return Self::default() };
        let begun: Vec<String> = beginnings.iter().map(|beginning| fold(beginning)).collect();
        let mut prompts = HashSet::from([String::new()]);
        for line in lines.iter().filter(|span| span.is_on_screen_at(mark.at)).map(|span| fold(&span.line.text)) {
            let places = line.char_indices().map(|(at, _)| at);
            let echo_starts = places.filter(|&at| begun.iter().any(|begun| begun.starts_with(&line[at..])));
            prompts.extend(echo_starts.map(|at| line[..at].trim_end().to_owned()));
            prompts.insert(line);
        }
        let first = text.lines().next().unwrap_or_default();
        let continued = beginnings.iter().map(|beginning| fold(&format!("{beginning}{first}"))).collect();
        Self { own: text.lines().map(fold).collect(), continued, prompts }
    }

    /// The typed lines of which `line` is the echo: a prompt, and then all of one or its beginning.
    fn sources(&self, line: &str) -> impl Iterator<Item = &String> {
        let line = fold(line);
        self.own.iter().chain(&self.continued).filter(move |typed| {
            let mut rests = self.prompts.iter().filter_map(|prompt| Some(line.strip_prefix(prompt)?.trim_start()));
            rests.any(|rest| !rest.is_empty() && typed.starts_with(rest))
        })
    }

    pub fn is(&self, line: &str) -> bool {
        !self.own.is_empty() && self.sources(line).next().is_some()
    }

    /// Whether the line has `wanted` only as a part of something longer that was typed: `echo Saved` has saved nothing.
    pub fn only_mentions(&self, line: &str, wanted: &str) -> bool {
        self.is(line) && {
            let wanted = fold(wanted);
            fold(line).contains(&wanted)
                && !self.own.contains(&wanted)
                && self.sources(line).any(|typed| *typed != wanted)
        }
    }
}
