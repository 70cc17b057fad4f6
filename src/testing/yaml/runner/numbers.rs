//! Reads the number that belongs to a label.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::text::fold;

const CLAUSE_ENDS: [&str; 4] = [", ", "; ", " | ", " · "];
/// What a broken app shows in a number's place.
const NO_NUMBERS: [&str; 6] = ["nan", "undefined", "null", "none", "infinity", "inf"];

/// The first number after `label` in its clause, or else the last before it. Either of `.` and `,` may be its decimal sign.
pub fn number_in(text: &str, label: &str) -> Option<f64> {
    static NUMBER: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?:\B[-−–](?:[a-z]{0,3}\p{Sc} ?|[a-z]{3} )?)?(?:[0-9]{1,3}(?:[ '][0-9]{3})+\b|[0-9]+|\B\.[0-9]+)(?:[.,][0-9]+)*").ok()
    });
    let (text, pattern) = (fold(text), NUMBER.as_ref()?);
    let (before, after) = text.split_once(&fold(label)).unwrap_or(("", &text));
    let (before, after) = match text.contains(&fold(label)) {
        true => {
            let lead = CLAUSE_ENDS.iter().fold(before, |lead, end| lead.rsplit(end).next().unwrap_or_default());
            (lead, CLAUSE_ENDS.iter().fold(after, |rest, end| rest.split(end).next().unwrap_or_default()))
        }
        false => (before, after),
    };
    let first_word = after.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    if first_word.is_some_and(|word| NO_NUMBERS.contains(&word)) {
        return None;
    }
    let (side, found) = pattern
        .find(after)
        .map(|found| (after, found))
        .or_else(|| Some((before, pattern.find_iter(before).last()?)))?;
    let (lead, rest, found) = (&side[..found.start()], &side[found.end()..], found.as_str());
    // Accounts write a debt as ($5.00), but "Cart (3)" is none.
    let is_debt = ["($", "(€", "(£", "(¥"].iter().any(|opening| lead.ends_with(opening)) && rest.starts_with(')');
    let is_thousands = rest.strip_prefix('k').is_some_and(|more| !more.starts_with(char::is_alphabetic));
    let digits: String = found.chars().filter(|c| c.is_ascii_digit() || matches!(c, '.' | ',')).collect();
    let groups: Vec<&str> = digits.split(['.', ',']).collect();
    let is_decimal = match (digits.matches('.').count(), digits.matches(',').count()) {
        (0, 1) => groups[1].len() != 3 || groups[0] == "0",
        (1, 0) | (1.., 1..) => true,
        _ => false,
    };
    let (whole, fraction) = groups.split_at(groups.len() - usize::from(is_decimal));
    let value: f64 = format!("0{}.{}0", whole.concat(), fraction.concat()).parse().ok()?;
    let value = if is_thousands { value * 1000.0 } else { value };
    Some(if is_debt || found.starts_with(['-', '−', '–']) { -value } else { value })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_screens_show_them() {
        for (text, label, value) in [
            ("Total: $1,234.50", "total", Some(1234.5)),
            ("Summe 1.234,5 €", "Summe", Some(1234.5)),
            ("Solde 12\u{202f}345,67", "Solde", Some(12345.67)),
            ("Balance: -$5", "Balance", Some(-5.0)),
            ("Player 2: −0,125", "Player 2", Some(-0.125)),
            ("Page 2, 1,000 items", "items", Some(1000.0)),
            ("Order A-17", "Order", Some(17.0)),
            ("Balance: -€ 5,00", "Balance", Some(-5.0)),
            ("Owed: –US$9", "Owed", Some(-9.0)),
            ("Score - 7", "Score", Some(7.0)),
            ("Ratio .5", "Ratio", Some(0.5)),
            ("3 of 10", "Page", Some(3.0)),
            ("Player 2", "Player 2", None),
            ("3 failed, 0 passed", "failed", Some(3.0)),
            ("ok. 12 passed; 0 failed", "passed", Some(12.0)),
            ("Errors: NaN, Warnings: 0", "Errors", None),
            ("3 items, Total: $NaN (3 items)", "Total", None),
            ("Balance: ($5.00)", "Balance", Some(-5.0)),
            ("Cart (3)", "Cart", Some(3.0)),
            ("Stars: 1.5k", "Stars", Some(1500.0)),
            ("Size: 5kB", "Size", Some(5.0)),
        ] {
            assert_eq!(number_in(text, label), value, "{text}");
        }
    }
}
