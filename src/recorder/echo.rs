//! Tells a terminal's echo of what was typed from the program's answer to it.

use std::collections::HashSet;

use crate::buffer::{Input, Mark};
use crate::model::TextSpan;
use crate::model::text::fold;

/// All is folded.
#[derive(Default)]
pub struct Echo {
    typed: Vec<String>,
    /// The lines that were on screen when the typing began. One of them is the prompt.
    prompts: HashSet<String>,
}

impl Echo {
    pub fn new(mark: &Mark, lines: &[TextSpan]) -> Self {
        let Input::Echoed { earlier, text } = mark.input() else { return Self::default() };
        let begun = fold(earlier);
        let mut prompts = HashSet::from([String::new()]);
        for line in lines.iter().filter(|span| span.is_on_screen_at(mark.at)).map(|span| fold(&span.line.text)) {
            let echo_starts = line.char_indices().map(|(at, _)| at).find(|&at| begun.starts_with(&line[at..]));
            prompts.extend(echo_starts.map(|at| line[..at].trim_end().to_owned()));
            prompts.insert(line);
        }
        Self { typed: format!("{earlier}{text}").lines().map(fold).collect(), prompts }
    }

    /// Whether the line is a prompt and then a typed line, or the beginning of one.
    pub fn is(&self, line: &str) -> bool {
        !self.typed.is_empty() && {
            let line = fold(line);
            let rests = self.prompts.iter().filter_map(|prompt| Some(line.strip_prefix(prompt)?.trim_start()));
            rests.filter(|rest| !rest.is_empty()).any(|rest| self.typed.iter().any(|typed| typed.starts_with(rest)))
        }
    }

    /// Whether the line has `wanted` only as a part of something longer that was typed: `echo Saved` has saved nothing.
    pub fn only_mentions(&self, line: &str, wanted: &str) -> bool {
        self.is(line) && fold(line).contains(&fold(wanted)) && !self.typed.contains(&fold(wanted))
    }
}
