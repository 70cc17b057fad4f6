//! Tells a terminal's echo of what was typed from the program's answer to it.

use std::collections::HashSet;

use crate::model::text::fold;
use crate::model::{Moment, TextSpan};

/// All is folded.
pub struct Echo {
    typed: Vec<String>,
    /// The lines that were on screen when the typing began. One of them is the prompt.
    prompts: HashSet<String>,
}

impl Echo {
    pub fn new(typed: &str, lines: &[TextSpan], mark: Moment) -> Self {
        let before = lines.iter().filter(|span| !typed.is_empty() && span.is_on_screen_at(mark));
        Self {
            typed: typed.lines().map(fold).collect(),
            prompts: before.map(|span| fold(&span.line.text)).chain([String::new()]).collect(),
        }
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
