//! Whether a part of a name may stand for the whole, so that acting on it is what was asked for.

use super::text::fold;

const NEGATIONS: &[&str] = &["not", "no", "never", "don't", "dont", "without"];

/// Chinese, Japanese, Korean and Thai put no space between a word and what follows it.
fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() && !matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}')
}

/// Whether `wanted` stands in `name` as whole words that are not negated. "Save" does in "Save draft", but not in
/// "Unsaved", "Saved" or "Don't save".
pub(crate) fn has_words(name: &str, wanted: &str) -> bool {
    let wanted = fold(wanted);
    [name, &split_joined(name)].into_iter().any(|name| has_folded_words(&fold(name), &wanted))
}

/// Puts spaces into names such as "btnSave", and htop's "F3SearchF4Filter".
fn split_joined(name: &str) -> String {
    let mut split = String::new();
    for c in name.chars() {
        if c.is_uppercase() && split.ends_with(|last: char| last.is_lowercase() || last.is_numeric()) {
            split.push(' ');
        }
        split.push(c);
    }
    split
}

fn has_folded_words(name: &str, wanted: &str) -> bool {
    let joins = |left: &str, right: &str| left.ends_with(is_word_part) && right.starts_with(is_word_part);
    name.match_indices(wanted).any(|(at, _)| {
        let (before, after) = (&name[..at], &name[at + wanted.len()..]);
        let is_negated = before.split_whitespace().next_back().is_some_and(|word| NEGATIONS.contains(&word));
        !joins(before, wanted) && !joins(wanted, after) && !is_negated
    })
}

/// The index of the option that is named `wanted`, or else `by_value`, or else of the only one with those words.
/// The error has the options to offer instead.
pub(crate) fn choose<'a>(options: &[&'a str], wanted: &str, by_value: Option<usize>) -> Result<usize, Vec<&'a str>> {
    let folded = fold(wanted);
    let exact = options.iter().position(|option| *option == wanted);
    let partly: Vec<usize> = (0..options.len()).filter(|&index| has_words(options[index], wanted)).collect();
    match (exact.or_else(|| options.iter().position(|option| fold(option) == folded)).or(by_value), &partly[..]) {
        (Some(index), _) | (None, &[index]) => Ok(index),
        (None, []) => Err(options.to_vec()),
        (None, _) => Err(partly.iter().map(|&index| options[index]).collect()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_stand_for_a_name() {
        for (name, wanted) in
            [("Save draft", "save"), ("F3SearchF4Filter", "Search"), ("btn_save", "save"), ("下書きを保存する", "保存")]
        {
            assert!(has_words(name, wanted), "{name}");
        }
        for (name, wanted) in
            [("Unfollow", "Follow"), ("Address", "Add"), ("Order 12", "Order 1"), ("Don’t save", "Save")]
        {
            assert!(!has_words(name, wanted), "{name}");
        }
    }

    #[test]
    fn an_option_is_chosen_by_name_then_value_then_words() {
        let options = ["Female", "Large (+2)", "Large box", "l"];
        assert_eq!(choose(&options, "L", Some(1)), Ok(3));
        assert_eq!(choose(&options, "xl", Some(1)), Ok(1));
        assert_eq!(choose(&options, "box", None), Ok(2));
        assert_eq!(choose(&options, "large", None), Err(vec!["Large (+2)", "Large box"]));
        assert_eq!(choose(&options, "male", None), Err(options.to_vec()));
    }
}
