//! What an `element` argument asks for, and which of its matches it means.

use super::options::Purpose;
use crate::model::text::fold;
use crate::model::{Element, Error, Result, prefer};

/// An `element` argument, with its `text=` or `css=` taken off.
pub struct Query<'a> {
    pub text: &'a str,
    pub as_text: bool,
    pub as_css: bool,
}

impl<'a> Query<'a> {
    pub fn parse(argument: &'a str) -> Result<Self> {
        let argument = argument.trim();
        let query = match (argument.strip_prefix("text="), argument.strip_prefix("css=")) {
            (Some(text), _) => {
                let unquoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                Self { text: unquoted.unwrap_or(text), as_text: true, as_css: false }
            }
            (_, Some(text)) => Self { text, as_text: false, as_css: true },
            _ => Self { text: argument, as_text: true, as_css: !is_caption(argument) },
        };
        if fold(query.text).is_empty() {
            return Err(
                Error::new("`element` is empty.").next("Pass a ref such as e12, a visible text or a CSS selector.")
            );
        }
        Ok(query)
    }
}

/// Selectors ignore the case of tag names, so a missing "Select" or "Details" button would find a `<select>` or `<details>`.
fn is_caption(argument: &str) -> bool {
    argument.starts_with(char::is_uppercase) && argument.chars().all(|c| c.is_alphabetic() || c == ' ')
}

/// Of the elements that match `text`, those that are most likely meant.
pub fn likeliest(mut elements: Vec<Element>, text: &str, purpose: Purpose) -> Vec<Element> {
    let wanted = fold(text);
    if purpose == Purpose::Edit {
        prefer(&mut elements, Element::is_field);
    }
    // A modal dialog wins over the page behind it, unless it merely mentions the text.
    if elements.iter().any(|element| !element.is_inert() && (element.interactive || element.is_named(&wanted))) {
        elements.retain(|element| !element.is_inert());
    }
    prefer(&mut elements, |element| element.is_named(&wanted));
    prefer(&mut elements, |element| element.interactive);
    // Of equals, what lies on top is meant, and neither what it covers nor what is out of view.
    if elements.iter().any(|element| element.covered) {
        prefer(&mut elements, |element| element.on_screen && !element.covered);
    }
    prefer(&mut elements, |element| fold(&element.text) == wanted);
    prefer(&mut elements, |element| element.text == text);
    // A word, and the line that consists of it, are one thing.
    let innermost = elements.iter().map(|element| element.rect).min_by_key(|rect| rect.area());
    if let Some(innermost) = innermost.filter(|&inner| elements.iter().all(|element| element.rect.encloses(inner))) {
        elements = elements.into_iter().rfind(|element| element.rect == innermost).into_iter().collect();
    }
    elements
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Handle, Rect};

    /// Each is "role:text", followed by "!" if it is covered, "_" if it is out of view, and "#" if it is behind a dialog.
    #[track_caller]
    fn check(elements: &[&str], text: &str, purpose: Purpose, expected: &[usize]) {
        let all = elements.iter().enumerate().map(|(index, spec)| {
            let (role, name) = spec.trim_end_matches(['!', '_', '#']).split_once(':').unwrap();
            let flags = &spec[role.len() + 1 + name.len()..];
            Element {
                interactive: role != "text",
                covered: flags.contains('!'),
                on_screen: !flags.contains('_'),
                states: flags.contains('#').then(|| Element::INERT.into()).into_iter().collect(),
                ..Element::new(Handle(index.to_string()), role, name, Rect::new(0, 30 * index as i32, 50, 20))
            }
        });
        let chosen: Vec<usize> =
            likeliest(all.collect(), text, purpose).iter().map(|e| e.handle.0.parse().unwrap()).collect();
        assert_eq!(chosen, expected);
    }

    #[test]
    fn exact_comes_before_partial_and_controls_before_text() {
        check(&["button:Save as", "text:Save", "button:SAVE"], "save", Purpose::Press, &[2]);
        check(&["text:Save your work", "button:Save as"], "save", Purpose::Press, &[1]);
    }

    #[test]
    fn a_label_means_its_field() {
        check(&["text:Email", "link:Email", "textbox:Email address"], "Email", Purpose::Edit, &[2]);
        check(&["textbox:Name *", "textbox:Name of your pet"], "name", Purpose::Edit, &[0]);
    }

    #[test]
    fn a_dialog_wins_over_the_page_behind_it() {
        check(&["button:Delete!", "button:Delete"], "Delete", Purpose::Press, &[1]);
        check(&["button:Delete!#", "button:Delete_#", "button:Delete all"], "Delete", Purpose::Press, &[2]);
        check(&["button:Delete!#", "text:Delete it for good?"], "Delete", Purpose::Press, &[0]);
    }

    #[test]
    fn an_exact_match_wins_wherever_it_is() {
        check(&["button:Delete draft!", "button:Delete account", "button:Delete_"], "Delete", Purpose::Press, &[2]);
        check(&["button:Delete account", "button:Delete!"], "Delete", Purpose::Press, &[1]);
    }

    #[test]
    fn equals_stay_ambiguous() {
        check(&["button:Delete", "button:Delete", "button:Delete all"], "Delete", Purpose::Press, &[0, 1]);
    }
}
