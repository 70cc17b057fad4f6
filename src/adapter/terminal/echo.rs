//! Tells a terminal's echo of what we typed from the program's answer to it. The first line that shows a typed text
//! at a prompt is its echo; a second one is the program's.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use crate::model::text::without_digits;
use crate::model::{Moment, ms};

const MAX_LINES: usize = 64;
/// The actions that one line is followed through.
const MAX_PIECES: usize = 8;
/// Keys that have not been echoed by then were commands.
const ECHO_LIMIT: Duration = ms(5000);
/// A prompt is known by this many of its last characters, since a clock or a counter may share its row.
const PROMPT_CHARS: usize = 12;
/// Fewer typed bytes than this are in many a line by chance.
const TELLING: usize = 4;

/// A line that we typed, in one action or several.
struct Typed {
    text: String,
    /// Where its echo may begin. What came before may have been a command, as `i` is in vim.
    starts: Vec<usize>,
    /// The lines that were on screen as it was typed, without their digits. One of them has the prompt.
    screen: Vec<String>,
    at: Moment,
    is_submitted: bool,
    /// What stood before its echo, once all of it has been echoed.
    echoed_after: Option<String>,
}

/// A line that is new on screen.
pub struct NewLine<'a> {
    pub text: &'a str,
    /// Where the echo began in the line that this one replaces.
    pub replaces_echo: Option<usize>,
    /// The cursor's row up to the cursor, if that is in this line.
    pub before_cursor: Option<&'a str>,
}

#[derive(Default)]
pub struct Echoes {
    lines: VecDeque<Typed>,
}

impl Echoes {
    /// `screen` has the lines that are shown now.
    pub fn expect<'a>(&mut self, at: Moment, text: &str, screen: impl Iterator<Item = &'a str>) {
        let screen: Vec<String> = screen.map(without_digits).collect();
        for piece in text.split_inclusive(['\n', '\r']) {
            let is_open = self.lines.back().is_some_and(|line| !line.is_submitted);
            let mut line = is_open.then(|| self.lines.pop_back()).flatten().unwrap_or_else(|| Typed {
                text: String::new(),
                starts: Vec::new(),
                screen: Vec::new(),
                at,
                is_submitted: false,
                echoed_after: None,
            });
            let keys = piece.trim_end_matches(['\n', '\r']);
            if !keys.is_empty() {
                let second = keys.char_indices().nth(1).map(|(at, _)| at).filter(|_| keys.len() > TELLING);
                line.starts.extend(std::iter::once(0).chain(second).map(|at| line.text.len() + at));
                line.starts.drain(..line.starts.len().saturating_sub(2 * MAX_PIECES));
                line.text += keys;
                line.echoed_after = None;
            }
            line.screen.drain(..line.screen.len().saturating_sub(MAX_PIECES * screen.len()));
            line.screen.extend(screen.iter().cloned());
            (line.at, line.is_submitted) = (at, keys != piece);
            self.lines.push_back(line);
            self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
        }
    }

    /// The bytes of the line that are an echo.
    pub fn find(&mut self, now: Moment, line: &NewLine) -> Option<Range<usize>> {
        self.lines.retain(|typed| typed.echoed_after.is_some() || now - typed.at < ECHO_LIMIT);
        let is_prompt = |lead: &str| self.lines.iter().any(|typed| typed.echoed_after.as_deref() == Some(lead));
        let found = self.lines.iter().enumerate().filter_map(|(index, typed)| {
            let is_echo = |(range, is_whole): &(Range<usize>, bool)| match &typed.echoed_after {
                None => typed.is_at_prompt(line, range),
                Some(_) if line.replaces_echo == Some(range.start) => true,
                // What was typed ahead is echoed by the system, and again by the shell when its prompt comes.
                Some(first) => {
                    let lead = &line.text[..range.start];
                    *is_whole && lead != first && !lead.trim().is_empty() && is_prompt(lead)
                }
            };
            typed.occurrences(line.text).find(is_echo).map(|found| (index, found))
        });
        // Of equals, the oldest that is still awaited.
        let (index, (range, is_whole)) = found.min_by_key(|(index, (range, _))| {
            (std::cmp::Reverse(range.len()), self.lines[*index].echoed_after.is_some())
        })?;
        if is_whole {
            self.lines[index].echoed_after = Some(line.text[..range.start].to_owned());
        }
        Some(range)
    }
}

impl Typed {
    /// Where `line` has the text, or a beginning of it that no other letter follows. Also says if it is all of it.
    fn occurrences<'a>(&'a self, line: &'a str) -> impl Iterator<Item = (Range<usize>, bool)> {
        let texts = self.starts.iter().map(|&start| self.text[start..].trim()).filter(|text| !text.is_empty());
        texts.flat_map(move |text| {
            line.match_indices(move |c| text.starts_with(c)).filter_map(move |(start, _)| {
                let same = text.chars().zip(line[start..].chars()).take_while(|(a, b)| a == b);
                let end = start + same.map(|(c, _)| c.len_utf8()).sum::<usize>();
                let is_whole = end - start == text.len();
                (is_whole || !line[end..].starts_with(char::is_alphanumeric)).then_some((start..end, is_whole))
            })
        })
    }

    /// Whether the cursor follows the text, or what stands around it was there before.
    fn is_at_prompt(&self, line: &NewLine, range: &Range<usize>) -> bool {
        let was_shown = |text: &str| self.screen.iter().any(|old| old.contains(text));
        let lead = without_digits(&line.text[..range.start]);
        let lead = lead.trim();
        let prompt = &lead[lead.char_indices().rev().nth(PROMPT_CHARS - 1).map_or(0, |(at, _)| at)..];
        let rest = without_digits(&line.text[range.end..]);
        let rest = rest.trim_matches(|c: char| !c.is_alphabetic());
        let is_rest_old = rest.is_empty() || was_shown(rest);
        let is_at_cursor =
            line.before_cursor.is_some_and(|row| !row.is_empty() && line.text[..range.end].ends_with(row));
        is_at_cursor && range.len() >= TELLING
            || (prompt.is_empty() || was_shown(prompt)) && (is_rest_old || !prompt.is_empty() && range.len() >= TELLING)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each step is typed if it begins with "!". The others are lines that come, with their echo in braces. One that
    /// begins with "^" replaces the line before it, and "█" is the cursor.
    #[track_caller]
    fn check(steps: &[&str]) {
        let (mut echoes, mut screen, mut last) = (Echoes::default(), Vec::<String>::new(), None::<Range<usize>>);
        for step in steps {
            if let Some(keys) = step.strip_prefix('!') {
                echoes.expect(Moment::default(), keys, screen.iter().map(String::as_str));
                continue;
            }
            let expected = step.replace(['^', '█'], "");
            let mut text = expected.replace(['{', '}'], "");
            let before_cursor = step.split_once('█').map(|(row, _)| row.replace(['^', '{', '}'], ""));
            let replaces_echo = last.filter(|_| step.starts_with('^')).map(|range| range.start);
            last = echoes.find(
                Moment::default(),
                &NewLine { text: &text, replaces_echo, before_cursor: before_cursor.as_deref() },
            );
            screen.push(text.clone());
            last.iter().for_each(|range| {
                [(range.end, '}'), (range.start, '{')].into_iter().for_each(|(at, c)| text.insert(at, c))
            });
            assert_eq!(text, expected, "in {steps:?}");
        }
    }

    #[test]
    fn the_first_line_is_the_echo_and_the_second_the_answer() {
        check(&["!hello\n", "{hello}", "hello"]);
        check(&["$", "!echo Saved\n", "$ {echo Sa}", "^$ {echo Saved}", "Saved", "$"]);
        check(&["[ ] Walk dog", "│ New:      │", "!Buy milk\n", "│ New: {Buy milk} │", "[ ] Buy milk"]);
        check(&["!one\ntwo\n", "{one}", "{two}", "one", "two"]);
    }

    #[test]
    fn an_echo_is_followed_through_actions_and_redraws() {
        check(&[">", "!i", "!echo ", "!Saved", "> {echo Saved}"]);
        check(&["!ihello", "{hello}"]);
        check(&["Filter:      10:01", "!btop", "Filter: {btop} 10:01", "^Filter: {btop} 10:02"]);
        check(&["!/", "!needle", "Search: {needle}█"]);
    }

    #[test]
    fn a_shell_echoes_again_what_was_typed_ahead() {
        check(&["$", "!sleep 2\n", "$ {sleep 2}", "!echo Saved\n", "{echo Saved}", "$ {echo Saved}", "Saved"]);
    }

    #[test]
    fn an_answer_to_a_key_without_an_echo_is_the_programs() {
        check(&["Continue?", "!y", "You chose y"]);
        check(&["Menu", "!1", "1 item saved"]);
        check(&["Name?", "!Ada\n", "Hello Ada"]);
    }
}
