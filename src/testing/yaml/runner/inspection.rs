//! Holds one reading of the screen against a check. Each returns what it found, or an error that says what it did.

use std::sync::LazyLock;

use regex::Regex;

use super::screen::{Screen, Unmet};
use crate::model::text::{clean, count, fold, quote};
use crate::model::{Element, Error, MatchMode, Result, prefer};
use crate::verify::{Fit, Pattern};

/// What an element says: a field's value, or else its text.
fn content(element: &Element) -> Result<String> {
    match element.role.as_str() {
        "password" => Err(Error::new("What a password field holds is not read.")),
        _ if element.is_field() => Ok(element.value.clone().unwrap_or_default()),
        _ => Ok(element.value.as_deref().or(element.labels().next()).unwrap_or_default().to_owned()),
    }
}

impl Screen {
    /// Those that are most likely meant. It is not known which, so a check must hold for them all.
    fn subjects(&self, mut found: Vec<Element>, is_likelier: impl Fn(&Element) -> bool) -> Result<Vec<Element>, Unmet> {
        let wanted = fold(&self.wanted);
        prefer(&mut found, |element| element.labels().any(|label| fold(label).starts_with(&wanted)));
        prefer(&mut found, is_likelier);
        if found.is_empty() { Err(self.missing()) } else { Ok(found) }
    }

    /// For a check of what an element says. That is the proof, so its name need only find it.
    fn named(&self) -> Result<Vec<Element>, Unmet> {
        let found = Some(self.identified()).filter(|found| !found.is_empty());
        self.subjects(found.unwrap_or_else(|| self.visible(|_| true)), |element| !self.is_caption(element))
    }

    /// It only names what is meant, as the label beside a field does.
    fn is_caption(&self, element: &Element) -> bool {
        !element.is_field() && fold(&element.text).trim_end_matches([':', '*', ' ']) == fold(&self.wanted)
    }

    fn each(&self, subjects: &[Element], inspect: impl Fn(&Element) -> Result<String, Unmet>) -> Result<String, Unmet> {
        let several = format!("{} elements match {}, and each must pass", subjects.len(), quote(&self.wanted));
        let found = subjects.iter().map(inspect).collect::<Result<Vec<_>, _>>();
        found.map(|mut all| all.swap_remove(0)).map_err(|unmet| match unmet {
            Unmet::Failed(error) if subjects.len() > 1 => error.within(&several).into(),
            unmet => unmet,
        })
    }

    pub fn has_states(&self, enabled: Option<bool>, selected: Option<bool>) -> Result<String, Unmet> {
        if self.is_terminal && selected.is_some() {
            return Err(Error::new("A terminal does not tell what is selected. Use verify_screen.").into());
        }
        self.each(&self.subjects(self.identified(), |element| element.interactive)?, |element| {
            let is = |states: &[&str]| element.states.iter().any(|state| states.contains(&state.as_str()));
            let problem = match (enabled, selected) {
                (Some(wanted), _) if wanted == is(&["disabled"]) => ["enabled", "disabled"][usize::from(wanted)],
                (_, Some(wanted)) if wanted != is(&["selected", "checked", "pressed"]) => {
                    ["selected", "not selected"][usize::from(wanted)]
                }
                _ => return Ok(format!("Found {element}.")),
            };
            Err(Error::new(format!("It is {problem}: {element}.")).into())
        })
    }

    pub fn has_text(
        &self,
        (contains, mode): (Option<&str>, MatchMode),
        equals: Option<&str>,
        matches: Option<&Regex>,
    ) -> Result<String, Unmet> {
        self.each(&self.named()?, |element| {
            let text = clean(&content(element)?);
            let fit = contains.and_then(|part| Pattern::new(part, mode).fit(&text));
            let unmet = [
                contains.filter(|_| fit.is_none()).map(|part| format!("does not contain {}", quote(part))),
                equals.filter(|whole| clean(whole) != text).map(|whole| format!("is not {}", quote(whole))),
                matches
                    .filter(|pattern| !pattern.is_match(&text))
                    .map(|pattern| format!("does not match {}", quote(pattern.as_str()))),
            ];
            match (unmet.into_iter().flatten().next(), fit) {
                (Some(unmet), _) => Err(Error::new(format!("It reads {}, which {unmet}.", quote(&text))).into()),
                // `equals` has said what the whole line is to be.
                (_, Some(Fit::Doubtful(doubt))) if equals.is_none() => {
                    Err(Unmet::Unsure(format!("It was found only {}: {}.", doubt.words(), quote(&text))))
                }
                _ => Ok(format!("It reads {}.", quote(&text))),
            }
        })
    }

    pub fn has_count(&self, least: u32, most: u32) -> Result<String, Unmet> {
        let found = self.identified();
        let texts: Vec<String> =
            found.iter().take(10).map(|one| quote(one.names().next().unwrap_or_default())).collect();
        let seen = format!("Counted {} for {}", count(found.len(), "element"), quote(&self.wanted));
        // "Saved" is not counted in "Not saved", but nor is "Item" sure to be missing from "Items".
        let doubtful = self.visible(|fit| matches!(fit, Some(Fit::Doubtful(_))));
        let is_exact = found.iter().any(|one| one.is_named(&fold(&self.wanted)));
        let at_most = (found.len() + if is_exact { 0 } else { doubtful.len() }) as u32;
        let unsure = || Unmet::Unsure(format!("{seen}, and {} that may not mean it.", doubtful.len()));
        match found.len() as u32 {
            number if number < least && at_most >= least => Err(unsure()),
            0 if least > 0 => Err(self.missing()),
            number if !(least..=most).contains(&number) => {
                Err(Error::new(format!("{seen}: {}.", texts.join(" "))).into())
            }
            number if (number + self.covered() as u32) > most => {
                Err(Error::new(format!("{seen}, and {} more behind something.", self.covered())).into())
            }
            _ if at_most > most => Err(unsure()),
            _ if most < u32::MAX => self.check_whole().map(|()| format!("{seen}.")),
            _ => Ok(format!("{seen}.")),
        }
    }

    pub fn has_value(&self, above: Option<f64>, below: Option<f64>, equals: Option<f64>) -> Result<String, Unmet> {
        self.each(&self.named()?, |element| {
            let text = content(element)?;
            let value = number_in(&text, &self.wanted)
                .ok_or_else(|| Error::new(format!("It reads {}, which has no number.", quote(&text))))?;
            let unmet = [
                above.filter(|&limit| value <= limit).map(|limit| format!("greater than {limit}")),
                below.filter(|&limit| value >= limit).map(|limit| format!("less than {limit}")),
                equals.filter(|&wanted| value != wanted).map(|wanted| wanted.to_string()),
            ];
            match unmet.into_iter().flatten().next() {
                Some(unmet) => {
                    Err(Error::new(format!("It reads {}, and {value} is not {unmet}.", quote(&text))).into())
                }
                None => Ok(format!("It reads {}, taken as {value}.", quote(&text))),
            }
        })
    }
}

/// The first number after `label`, or else the last before it. Either of `.` and `,` may be its decimal sign.
fn number_in(text: &str, label: &str) -> Option<f64> {
    static NUMBER: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?:\B[-−–](?:[a-z]{0,3}\p{Sc} ?|[a-z]{3} )?)?(?:[0-9]{1,3}(?:[ '][0-9]{3})+\b|[0-9]+|\B\.[0-9]+)(?:[.,][0-9]+)*").ok()
    });
    let (text, pattern) = (fold(text), NUMBER.as_ref()?);
    let (before, after) = text.split_once(&fold(label)).unwrap_or(("", &text));
    let found = pattern.find(after).or_else(|| pattern.find_iter(before).last())?.as_str();
    let digits: String = found.chars().filter(|c| c.is_ascii_digit() || matches!(c, '.' | ',')).collect();
    let groups: Vec<&str> = digits.split(['.', ',']).collect();
    let is_decimal = match (digits.matches('.').count(), digits.matches(',').count()) {
        (0, 1) => groups[1].len() != 3 || groups[0] == "0",
        (1, 0) | (1.., 1..) => true,
        _ => false,
    };
    let (whole, fraction) = groups.split_at(groups.len() - usize::from(is_decimal));
    let value: f64 = format!("0{}.{}0", whole.concat(), fraction.concat()).parse().ok()?;
    Some(if found.starts_with(['-', '−', '–']) { -value } else { value })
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
        ] {
            assert_eq!(number_in(text, label), value, "{text}");
        }
    }
}
