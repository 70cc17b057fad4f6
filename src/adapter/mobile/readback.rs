//! Whether a field took what was typed. A device reports no error for keys that go nowhere.

use super::tree::Item;
use crate::model::Element;

/// A field may add spaces and signs, or change the case.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// What is wrong after `text` was typed into `field`, which is one of `before`. With `replaces`, it was emptied first.
pub fn problem(field: &Element, text: &str, replaces: bool, before: &[Item], after: &[Item]) -> Option<&'static str> {
    let new = after.iter().find(|item| item.element.handle == field.handle)?.element.value.as_deref()?;
    let old = field.value.as_deref()?;
    // An app may move the text on by itself: a code's digits go to the next boxes, or it is sent and cleared.
    let is_unchanged = |matters: fn(&Element) -> bool| {
        let others = |items: &[Item]| -> Vec<(String, Option<String>)> {
            let elements = items.iter().map(|item| &item.element);
            let others = elements.filter(|other| other.handle != field.handle && matters(other));
            others.map(|other| (other.text.clone(), other.value.clone())).collect()
        };
        others(before) == others(after)
    };
    let (typed, held) = (letters(text), letters(new));
    if new == old {
        let was_right = replaces && held.contains(&typed);
        return (!was_right && is_unchanged(|_| true)).then_some("The field did not take the text");
    }
    // "12.50" may be shown as "12.5".
    let is_cut = |wanted: &str| wanted.strip_prefix(&held).is_some_and(|lost| lost.contains(|c| c != '0'));
    let is_short = !held.is_empty() && (is_cut(&typed) || !replaces && is_cut(&(letters(old) + &typed)));
    (is_short && is_unchanged(Element::is_field)).then_some("The field took only the beginning of the text")
}

#[cfg(test)]
mod tests {
    use super::super::tree::{Node, Tree, items};
    use super::*;
    use crate::model::{Rect, Size};

    /// Each screen is what two fields hold, and a text.
    fn is_taken(before: [&str; 3], text: &str, replaces: bool, after: [&str; 3]) -> bool {
        let listed = |[first, second, status]: [&str; 3]| {
            let node = |row: i32, role, value: Option<&str>, text: &str| Node {
                role,
                id: row.to_string(),
                text: text.into(),
                value: value.map(Into::into),
                rect: Rect::new(0, row * 50, 100, 40),
                is_interactive: value.is_some(),
                ..Node::default()
            };
            let nodes = vec![
                node(0, "textbox", Some(first), ""),
                node(1, "textbox", Some(second), ""),
                node(2, "text", None, status),
            ];
            items(Tree { nodes, layers: Vec::new() }, Size::new(500, 1000))
        };
        let before = listed(before);
        problem(&before[0].element, text, replaces, &before, &listed(after)).is_none()
    }

    #[test]
    fn a_field_that_ignores_or_cuts_the_text_has_not_taken_it() {
        assert!(!is_taken(["", "", ""], "Milk", true, ["", "", ""]));
        assert!(!is_taken(["Milk", "", ""], "Milk", false, ["Milk", "", ""]));
        assert!(!is_taken(["", "", "0/2"], "Milk", true, ["Mi", "", "2/2"]));
        assert!(!is_taken(["Oat", "", ""], " milk", false, ["Oat m", "", ""]));
    }

    #[test]
    fn a_field_may_format_the_text_or_pass_it_on() {
        assert!(is_taken(["Milk", "", ""], "Milk", true, ["Milk", "", ""]));
        assert!(is_taken(["", "", ""], "42424242", true, ["4242 4242", "", ""]));
        assert!(is_taken(["", "", ""], "12.50", true, ["$12.5", "", ""]));
        assert!(is_taken(["", "", ""], "12", true, ["1", "2", ""]));
        assert!(is_taken(["", "", ""], "1234", false, ["", "", "Wrong code"]));
    }
}
