//! The order in which a person expects files: 2 before 10, whatever their letter case and accents.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Token {
    /// The end of a folder's name.
    End,
    /// Its length without leading zeros, and those digits.
    Number(usize, String),
    Sign(char),
}

/// The extension is left out, so that "home.png" comes before "home 2.png".
pub fn natural_order(path: &Path) -> Vec<Token> {
    let mut tokens = Vec::new();
    for name in &path.with_extension("") {
        let name = name.to_string_lossy().to_lowercase();
        for c in name.nfkd().filter(|&c| !is_combining_mark(c)) {
            if !c.is_ascii_digit() {
                tokens.push(Token::Sign(if matches!(c, '_' | '-') { ' ' } else { c }));
                continue;
            }
            if !matches!(tokens.last(), Some(Token::Number(..))) {
                tokens.push(Token::Number(0, String::new()));
            }
            if let Some(Token::Number(length, digits)) = tokens.last_mut()
                && (c != '0' || *length > 0)
            {
                digits.push(c);
                *length += 1;
            }
        }
        tokens.push(Token::End);
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_as_a_person_would_sort_them() {
        let sorted = [
            "2.png",
            "010.png",
            "a/9.png",
            "a/10.png",
            "Écran 1.PNG",
            "e\u{301}cran_2.jpg",
            "ecran-10.png",
            "home.png",
            "Home 2.png",
            "z99999999999999999999999.png",
        ];
        let mut names = sorted;
        names.reverse();
        names.sort_by_key(|name| natural_order(Path::new(name)));
        assert_eq!(names, sorted);
    }
}
