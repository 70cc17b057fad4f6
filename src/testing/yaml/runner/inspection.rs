//! Holds one reading of the screen against a check. Each returns what it found, or an error that says what it did.

use regex::Regex;

use super::numbers::number_in;
use super::screen::{Screen, Unmet};
use crate::model::text::{clean, count, fold, quote};
use crate::model::{Element, Error, MatchMode, Result, prefer};
use crate::verify::{Doubt, Fit, Pattern};

/// What an element says: a field's value, or else its text.
fn content(element: &Element) -> Result<String, Unmet> {
    match element.role.as_str() {
        "password" => Err(Error::new("What a password field holds is not read.").into()),
        _ if element.has_state(Element::DOUBTFUL) => Err(Unmet::Unsure(format!("OCR is not sure of {element}."))),
        _ if element.is_field() => Ok(element.value.clone().unwrap_or_default()),
        _ => Ok(element.value.as_deref().or(element.labels().next()).unwrap_or_default().to_owned()),
    }
}

/// Those that are most likely meant. It is not known which, so a check must hold for them all.
fn subjects(
    screen: &Screen,
    mut found: Vec<Element>,
    is_likelier: impl Fn(&Element) -> bool,
) -> Result<Vec<Element>, Unmet> {
    let wanted = fold(&screen.wanted);
    prefer(&mut found, |element| element.labels().any(|label| fold(label).starts_with(&wanted)));
    prefer(&mut found, is_likelier);
    if found.is_empty() { Err(screen.missing()) } else { Ok(found) }
}

/// For a check of what an element says. That is the proof, so its name need only find it.
fn named(screen: &Screen) -> Result<Vec<Element>, Unmet> {
    let found = Some(screen.identified()).filter(|found| !found.is_empty());
    subjects(screen, found.unwrap_or_else(|| screen.visible(|_| true)), |element| !is_caption(screen, element))
}

/// It only names what is meant, as the label beside a field does.
fn is_caption(screen: &Screen, element: &Element) -> bool {
    !element.is_field() && fold(&element.text).trim_end_matches([':', '*', ' ']) == fold(&screen.wanted)
}

fn each(
    screen: &Screen,
    subjects: &[Element],
    inspect: impl Fn(&Element) -> Result<String, Unmet>,
) -> Result<String, Unmet> {
    let several = format!("{} elements match {}, and each must pass", subjects.len(), quote(&screen.wanted));
    let found = subjects.iter().map(inspect).collect::<Result<Vec<_>, _>>();
    found.map(|mut all| all.swap_remove(0)).map_err(|unmet| match unmet {
        Unmet::Failed(error) if subjects.len() > 1 => error.within(&several).into(),
        unmet => unmet,
    })
}

pub fn has_states(screen: &Screen, enabled: Option<bool>, selected: Option<bool>) -> Result<String, Unmet> {
    if screen.is_terminal && selected.is_some() {
        return Err(Error::new("A terminal does not tell what is selected. Use verify_screen.").into());
    }
    each(screen, &subjects(screen, screen.identified(), |element| element.interactive)?, |element| {
        let is = |states: &[&str]| element.states.iter().any(|state| states.contains(&state.as_str()));
        if element.has_state(Element::OCR) && (enabled.is_some() || selected.is_some()) {
            return Err(Unmet::Unsure(format!("It is only drawn, which does not tell its state: {element}.")));
        }
        if selected == Some(false) && screen.is_page && !element.interactive {
            return Err(Unmet::Unsure(format!(
                "It is plain text, which does not say whether it is selected: {element}."
            )));
        }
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
    screen: &Screen,
    (contains, mode): (Option<&str>, MatchMode),
    equals: Option<&str>,
    matches: Option<&Regex>,
) -> Result<String, Unmet> {
    each(screen, &named(screen)?, |element| {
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

pub fn has_count(screen: &Screen, least: u32, most: u32) -> Result<String, Unmet> {
    let found = screen.identified();
    let texts: Vec<String> = found.iter().take(10).map(|one| quote(one.names().next().unwrap_or_default())).collect();
    let seen = format!("Counted {} for {}", count(found.len(), "element"), quote(&screen.wanted));
    // "Saved" is not counted in "Not saved", but nor is "Item" sure to be missing from "Items".
    let doubtful = screen.visible(|fit| matches!(fit, Some(Fit::Doubtful(_))));
    let is_exact = found.iter().any(|one| one.is_named(&fold(&screen.wanted)));
    let at_most = (found.len() + if is_exact { 0 } else { doubtful.len() }) as u32;
    let unsure = || Unmet::Unsure(format!("{seen}, and {} that may not mean it.", doubtful.len()));
    match found.len() as u32 {
        number if number < least && at_most >= least => Err(unsure()),
        0 if least > 0 => Err(screen.missing()),
        number if !(least..=most).contains(&number) => Err(Error::new(format!("{seen}: {}.", texts.join(" "))).into()),
        number if (number + screen.covered() as u32) > most => {
            Err(Error::new(format!("{seen}, and {} more behind something.", screen.covered())).into())
        }
        _ if at_most > most => Err(unsure()),
        _ if most < u32::MAX => screen.check_whole().map(|()| format!("{seen}.")),
        _ => Ok(format!("{seen}.")),
    }
}

pub fn has_value(
    screen: &Screen,
    above: Option<f64>,
    below: Option<f64>,
    equals: Option<f64>,
) -> Result<String, Unmet> {
    each(screen, &named(screen)?, |element| {
        let mut text = content(element)?;
        if Pattern::new(&screen.wanted, MatchMode::Words).fit(&text) == Some(Fit::Doubtful(Doubt::InsideWord)) {
            return Err(Unmet::Unsure(format!("It was found only {}: {}.", Doubt::InsideWord.words(), quote(&text))));
        }
        // A table or a list of totals has the number in the next cell.
        if let Some(next) = screen.beside(element).filter(|_| is_caption(screen, element)) {
            text = format!("{text} {}", content(next)?);
        }
        let value = number_in(&text, &screen.wanted)
            .ok_or_else(|| Error::new(format!("It reads {}, which has no number.", quote(&text))))?;
        let unmet = [
            above.filter(|&limit| value <= limit).map(|limit| format!("greater than {limit}")),
            below.filter(|&limit| value >= limit).map(|limit| format!("less than {limit}")),
            equals.filter(|&wanted| value != wanted).map(|wanted| wanted.to_string()),
        ];
        match unmet.into_iter().flatten().next() {
            Some(unmet) => Err(Error::new(format!("It reads {}, and {value} is not {unmet}.", quote(&text))).into()),
            None => Ok(format!("It reads {}, taken as {value}.", quote(&text))),
        }
    })
}
