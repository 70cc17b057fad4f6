//! Whether a line says a text. "Saved" is also in "Unsaved changes" and in "Not saved", and neither says it.

use super::negation;
use crate::model::MatchMode;
use crate::model::text::fold;

/// Why a line that contains a text may not mean it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Negated,
    InsideWord,
    Misread,
    /// OCR does not know a field from the app's own text.
    Typed,
}

impl Doubt {
    /// Completes "It was found only …".
    pub fn words(self) -> &'static str {
        match self {
            Self::Negated => "in a line that seems to negate it",
            Self::InsideWord => "inside a longer word or number",
            Self::Misread => "by OCR, in a line that it is not sure of",
            Self::Typed => "by OCR, and may be our own typing",
        }
    }
}

/// The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Clear,
    Doubtful(Doubt),
}

/// A text that is looked for. Letter case, spacing and typographic variants do not count.
#[derive(Clone, Debug)]
pub struct Pattern {
    folded: String,
    mode: MatchMode,
}

impl Pattern {
    pub fn new(text: &str, mode: MatchMode) -> Self {
        Self { folded: fold(text), mode }
    }

    pub fn folded(&self) -> &str {
        &self.folded
    }

    /// `None` if `line` does not have it.
    pub fn fit(&self, line: &str) -> Option<Fit> {
        let folded = fold(line);
        if !folded.contains(&self.folded) {
            return None;
        }
        match self.mode {
            MatchMode::Partial => Some(Fit::Clear),
            MatchMode::Exact => {
                let is_whole = |text: &str| *text == self.folded;
                (is_whole(&folded) || cells(line).any(|cell| is_whole(&cell))).then_some(Fit::Clear)
            }
            MatchMode::Words => cells(line).filter_map(|cell| self.fit_words(&cell)).min().or(self.fit_words(&folded)),
        }
    }

    /// Whether `line` could be the text, or hold it, misread. A line that `is_sure` is off by less.
    pub fn is_near(&self, line: &str, is_sure: bool) -> bool {
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<Vec<_>>();
        let wanted = letters(&self.folded);
        if wanted.len() < 4 {
            // One edit finds so short a text in nearly any line, so only whole words count.
            let is_near = |word: Vec<char>| {
                word.len() == wanted.len() && word.iter().zip(&wanted).filter(|(a, b)| a != b).count() <= 1
            };
            return fold(line).contains(&self.folded) || fold(line).split(' ').map(letters).any(is_near);
        }
        let allowed = wanted.len() / if is_sure { 4 } else { 2 };
        // For each beginning of the text, the fewest edits by which it ends at this letter of the line.
        let mut edits: Vec<usize> = (0..=wanted.len()).collect();
        letters(&fold(line)).into_iter().any(|letter| {
            let mut before = 0;
            for (index, &own) in wanted.iter().enumerate() {
                let fewest = (before + usize::from(own != letter)).min(edits[index] + 1).min(edits[index + 1] + 1);
                before = std::mem::replace(&mut edits[index + 1], fewest);
            }
            edits[wanted.len()] <= allowed
        })
    }

    /// Whether OCR would find it: its models know Latin letters, Chinese and Japanese, and take a lone sign for an icon.
    pub fn is_legible(&self) -> bool {
        let mut letters = self.folded.chars().filter(|c| c.is_alphanumeric()).peekable();
        letters.peek().is_some()
            && letters.all(|c| matches!(c, '0'..='\u{17f}' | '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}'))
    }

    fn fit_words(&self, line: &str) -> Option<Fit> {
        let fit = |(at, found): (usize, &str)| {
            let (before, after) = (&line[..at], &line[at + found.len()..]);
            // A word may follow a number at once, as "Quit" does in htop's "F10Quit".
            let follows_number = before.ends_with(char::is_numeric) && found.starts_with(char::is_alphabetic);
            if !follows_number && is_joined(before, &line[at..]) || is_joined(&line[..at + found.len()], after) {
                Fit::Doubtful(Doubt::InsideWord)
            } else if negation::surrounds(before, after) {
                Fit::Doubtful(Doubt::Negated)
            } else {
                Fit::Clear
            }
        };
        line.match_indices(&self.folded).map(fit).min()
    }
}

/// The parts of a line, folded. A terminal's row holds unrelated things, with borders or wide gaps between them.
fn cells(line: &str) -> impl Iterator<Item = String> {
    line.split(|c| matches!(c, '─'..='▟' | '|')).flat_map(|part| part.split("   ")).map(fold)
}

/// Chinese, Japanese, Thai and their neighbours write no spaces, and Korean joins endings to its words.
fn has_word_breaks(c: char) -> bool {
    !matches!(c, '\u{e00}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}')
        && !matches!(c, '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether one word or number runs on from `left` into `right`.
fn is_joined(left: &str, right: &str) -> bool {
    let (mut backwards, mut forwards) = (left.chars().rev(), right.chars());
    let (Some(last), Some(first)) = (backwards.next(), forwards.next()) else { return false };
    let (before, after) = (backwards.next().unwrap_or(' '), forwards.next().unwrap_or(' '));
    let is_letter = |c: char| c.is_alphanumeric() && has_word_breaks(c);
    match (last, first) {
        // 1.5, 1,500 and 10:30.
        ('.' | ',' | ':' | '\'', _) if first.is_numeric() => before.is_numeric(),
        (_, '.' | ',' | ':') => last.is_numeric() && after.is_numeric(),
        // -5 and -$5, but not A-17.
        ('-' | '−', _) => {
            !before.is_alphanumeric() && (first.is_numeric() || !is_letter(first) && after.is_numeric())
        }
        // "can" in "can't".
        (_, '\'') => last == 'n' && after == 't',
        _ => is_letter(last) && is_letter(first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(mode: MatchMode, expected: Option<Fit>, cases: &[(&str, &str)]) {
        for (wanted, line) in cases {
            assert_eq!(Pattern::new(wanted, mode).fit(line), expected, "{wanted:?} in {line:?}");
        }
    }

    #[test]
    fn a_match_in_an_ordinary_sentence_is_clear() {
        let cases = [
            ("Saved", "Your changes were saved."),
            ("Saved", "Saved with no errors"),
            ("Saved", "No errors, saved"),
            ("Saved", "Not saved yet? Now it is saved"),
            ("Saved", "Auto-saved at 10:30"),
            ("Saved", "No branch      Saved"),
            ("Saved", "│ no changes │ Saved │"),
            ("Saved", "We found no errors and saved it"),
            ("Not saved", "Not saved"),
            ("Invalid password", "Login failed: invalid password"),
            ("Password", "Password is not valid"),
            ("Total", "Total: 0"),
            ("Quit", "F9Kill F10Quit"),
            ("Order 1", "Order 1, Order 12"),
            ("17", "Order A-17."),
            ("$5", "Price:$5"),
            ("Ada", "Ada's order"),
            ("Échec", "E\u{301}chec"),
            ("3 rows", "Found 3   rows"),
            ("保存", "変更を保存しました。"),
            ("保存しました", "保存しました。問題はありません。"),
            ("PDF", "PDFを保存しました"),
            ("3", "3件のメッセージ"),
            ("保存", "文件已保存"),
            ("저장", "저장되었습니다"),
            ("Gespeichert", "Die Datei wurde gespeichert"),
        ];
        check(MatchMode::Words, Some(Fit::Clear), &cases);
    }

    #[test]
    fn a_match_inside_a_word_or_a_number_is_doubtful() {
        let cases = [
            ("Saved", "Unsaved changes"),
            ("valid", "Invalid address"),
            ("Connected", "Disconnected"),
            ("Order 1", "Order 12"),
            ("5 items", "15 items"),
            ("5 items", "1.5 items"),
            ("500", "1,500"),
            ("Total: 10", "Total: 10.50"),
            ("5", "Balance: -5"),
            ("$5", "Balance: -$5"),
            ("can", "You can't"),
            ("сохранено", "Несохранено"),
            ("3件", "13件"),
        ];
        check(MatchMode::Words, Some(Fit::Doubtful(Doubt::InsideWord)), &cases);
    }

    #[test]
    fn a_match_in_a_line_that_negates_it_is_doubtful() {
        let cases = [
            ("Saved", "Not saved"),
            ("Saved", "NOT  SAVED"),
            ("Saved", "Your changes couldn’t be saved"),
            ("Saved", "None of your 3 files were saved"),
            ("Saved", "0 files saved"),
            ("Saved", "Saved: no"),
            ("Saved", "Not \"saved\""),
            ("Saved", "status=not_saved"),
            ("Connect", "Failed to connect"),
            ("Connect", "Unable to connect"),
            ("Upload", "Upload failed"),
            ("Login", "Login denied"),
            ("deployed", "bash: deployed: command not found"),
            ("deployed", "zsh: command not found: deployed"),
            ("refundable", "Non-refundable"),
            ("Gespeichert", "Konnte nicht gespeichert werden"),
            ("enregistré", "Le fichier n'a pas été enregistré"),
            ("guardado", "No se ha guardado"),
            ("сохранено", "Не сохранено"),
            ("保存", "保存できませんでした"),
            ("保存", "保存に失敗しました"),
            ("保存", "未保存の変更"),
            ("保存", "无法保存"),
            ("저장", "저장되지 않았습니다"),
        ];
        check(MatchMode::Words, Some(Fit::Doubtful(Doubt::Negated)), &cases);
    }

    #[test]
    fn a_near_reading_is_one_that_a_few_edits_make_the_text() {
        let is_near = |wanted, line, is_sure| Pattern::new(wanted, MatchMode::Words).is_near(line, is_sure);
        assert!(is_near("4477", "Order 4471 saved", true) && is_near("Order saved", "0rdersaved.", true));
        assert!(is_near("Failed", "Fa1!cd", false) && !is_near("Failed", "Fa1!cd", true));
        assert!(
            !is_near("Error", "Order saved", true) && !is_near("OK", "Order saved", false) && is_near("OK", "0K", true)
        );
    }

    #[test]
    fn a_step_can_ask_for_an_exact_or_a_partial_match() {
        check(MatchMode::Exact, Some(Fit::Clear), &[("Saved", " saved "), ("Saved", "│ Saved │ 10:30")]);
        check(MatchMode::Exact, None, &[("Saved", "Saved it"), ("Saved", "Not saved")]);
        check(MatchMode::Partial, Some(Fit::Clear), &[("Sav", "Saved"), ("Saved", "Not saved")]);
        check(MatchMode::Partial, None, &[("Saved", "Save")]);
    }

    #[test]
    fn any_line_says_itself_and_no_text_makes_it_panic() {
        let parts = ["not ", "İ", "5", ".", "-", "'", "未", "ません", "│", "   ", ":", "a", "\u{200b}", "…"];
        let mut texts = crate::model::text::jumbles(&parts).filter(|text| !fold(text).is_empty());
        for _ in 0..5000 {
            let (wanted, line) = (texts.next().unwrap(), texts.next().unwrap());
            let pattern = Pattern::new(&wanted, MatchMode::Words);
            assert_eq!(pattern.fit(&wanted), Some(Fit::Clear), "{wanted:?}");
            assert_eq!(pattern.fit(&line).is_some(), fold(&line).contains(&fold(&wanted)), "{wanted:?} {line:?}");
        }
    }
}
