//! Whether a field took the text that was entered. Fields may reformat it, so values are compared loosely.

use super::Error;
use super::text::quote_up_to;

/// A text on its way into a field.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub text: &'a str,
    /// What the field held until then.
    pub before: &'a str,
    pub is_secret: bool,
}

/// What a mask leaves as it is: "(555) 010-2030" gives "5550102030".
fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `None` for one that is too long to compare as a float, such as a card's.
fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.abs() < 1e15)
}

impl Entry<'_> {
    /// Whether a field that was to hold the text alone does so, now that it holds `value`.
    pub fn is_taken(&self, value: &str) -> bool {
        let [wanted, held, old] = [self.text, value, self.before].map(letters_and_digits);
        if self.text.trim().is_empty() {
            // An empty mask may show a template, such as "0.00" or "dd/mm/yyyy".
            return held.trim_matches('0').is_empty() || value != self.before;
        }
        if wanted.is_empty() {
            return value.contains(self.text.trim());
        }
        let amount = number(&value.replace(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '-'), ""));
        match (number(self.text), amount) {
            (Some(wanted), Some(held)) if wanted == held => return true,
            // A lost sign or decimal point makes another number.
            (Some(_), Some(_)) if self.text.contains(['-', '.']) && number(value).is_some() => return false,
            _ => {}
        }
        // A mask for phone numbers puts a country's code in place of the first zero.
        let is_phone = value.starts_with('+')
            && held.strip_suffix(wanted.trim_start_matches('0')).is_some_and(|code| code.len() <= 3);
        if held == wanted || is_phone {
            return true;
        }
        // Other masks add characters anywhere, as the zeros of a date. What they put around every value is short and
        // set off, as " kg" is.
        let is_affix = old.chars().count() <= 5 && !self.before.chars().all(char::is_alphanumeric);
        let keeps_old =
            !old.is_empty() && !is_affix && [format!("{old}{wanted}"), format!("{wanted}{old}")].contains(&held);
        let mut rest = held.chars();
        value != self.before && !keeps_old && wanted.chars().all(|c| rest.any(|own| own == c))
    }

    /// Whether typing the text left no trace in a field that now holds `value`.
    pub fn is_ignored(&self, value: &str) -> bool {
        // The same text may have been typed over a selection.
        !self.text.trim().is_empty() && value == self.before && !value.contains(self.text)
    }

    pub fn refusal(&self, value: &str) -> Error {
        let holds = match value {
            "" => "it is empty".to_owned(),
            _ if self.is_secret => "it holds something else".to_owned(),
            _ => format!("it holds {}", quote_up_to(value, 120)),
        };
        Error::new(format!("The field did not take the text: {holds}."))
            .next("It may limit the length or the characters, or be broken. Call view_frame to see what it says.")
            .after_input()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(cases: &[(&str, &str, &str)], expected: bool) {
        for &(before, text, value) in cases {
            let is_taken = Entry { text, before, is_secret: false }.is_taken(value);
            assert_eq!(is_taken, expected, "{text:?} over {before:?} gave {value:?}");
        }
    }

    #[test]
    fn a_reformatted_value_is_taken() {
        let cases = [
            ("(___) ___-____", "5550102030", "(555) 010-2030"),
            ("(555) 010-2030", "5550102030", "(555) 010-2030"),
            ("+1 ", "5550102030", "+1 555 010 2030"),
            ("", "0171 234", "+49 171 234"),
            ("", "1/2/2030", "01/02/2030"),
            ("$0.00", "1000", "$1,000.00"),
            ("", "1.50", "1.5"),
            ("old", "ab-12", "AB12"),
            ("same", "same", "same"),
            ("", "😀", "😀"),
            ("12/03/2030", "", "dd/mm/yyyy"),
            ("", "", ""),
        ];
        check(&cases, true);
    }

    #[test]
    fn a_dropped_cut_or_appended_text_is_not() {
        let cases = [
            ("", "4242", ""),
            ("", "123456", "1234"),
            ("", "1.5", "15"),
            ("", "-5", "5"),
            ("", "Zoë", "Zo"),
            ("4242", "1111", "42421111"),
            ("Old name", "New", "Old nameNew"),
            ("42424242", "4242", "42424242"),
            ("John Smith", "John", "John Smith"),
            ("", "!?", ""),
            ("stuck", "", "stuck"),
        ];
        check(&cases, false);
    }

    #[test]
    fn a_password_is_not_quoted() {
        let refusal = Entry { text: "hunter22", before: "", is_secret: true }.refusal("hunter2");
        assert!(!refusal.to_string().contains("hunter"));
    }
}
