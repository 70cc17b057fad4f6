//! Asks the accessibility tree whether a field took its text, or an element the focus.

use std::time::Duration;

use super::input_driver::InputDriver;
use super::node::{Node, Role};
use crate::model::{Action, Entry, Error, Handle, Moment, Result, ms};

/// An app takes its keys, and then updates its tree, within this time.
const LIMIT: Duration = ms(2000);
/// A value of this many characters may have been cut when it was read.
const LONGEST_READ: usize = 4000;

fn has_focus(node: &Node) -> bool {
    node.states.contains(&"focused")
}

/// The node that will show whether `action` worked, as it is before. `None` if none can.
pub fn field_of(input_driver: &InputDriver, action: &Action) -> Result<Option<Node>> {
    let find = |field: Option<&Handle>| {
        let (_, nodes) = input_driver.reader.tree().ok()?;
        nodes.iter().rfind(|node| field.map_or(has_focus(node), |field| node.handle == field.0)).cloned()
    };
    match action {
        Action::FocusElement(field) => Ok(find(Some(field))),
        Action::Fill { text, field } | Action::Type { text, field } => match find(field.as_ref()) {
            Some(node) if field.is_none() && matches!(action, Action::Fill { .. }) && is_pressed(node.role) => {
                Err(Error::new("No field has the focus.").nothing_was("typed").next("Name the field in `element`."))
            }
            // Enter or Tab may send the text off.
            node => Ok(node.filter(|node| shows_its_text(node) && !text.contains(char::is_control))),
        },
        _ => Ok(None),
    }
}

/// A password cannot be read, and code editors take keys through a tiny field that they keep empty.
fn shows_its_text(node: &Node) -> bool {
    node.role.takes_text() && node.role != Role::Password && node.value.is_some() && node.rect.width >= 16
}

/// Whether a space in the text would press it.
fn is_pressed(role: Role) -> bool {
    matches!(role, Role::Button | Role::Link | Role::Checkbox | Role::Radio)
}

pub fn confirm(input_driver: &InputDriver, action: &Action, before: &Node) -> Result<()> {
    let deadline = Moment::now() + LIMIT;
    loop {
        let is_last_try = Moment::now() >= deadline;
        match input_driver.reader.tree().ok().and_then(|(_, nodes)| failure(action, before, &nodes)) {
            None => return Ok(()),
            Some(error) if is_last_try => return Err(error),
            Some(_) => std::thread::sleep(ms(30)),
        }
    }
}

/// `None` too if the node has gone, which may be the action's result.
fn failure(action: &Action, before: &Node, nodes: &[Node]) -> Option<Error> {
    let now = nodes.iter().find(|node| node.handle == before.handle)?;
    let (Action::Fill { text, .. } | Action::Type { text, .. }) = action else {
        // The focus of a composite control is on a part of it. Some toolkits tell of no focus at all.
        let focused = nodes.iter().rfind(|node| has_focus(node))?;
        return (!has_focus(now) && !now.rect.encloses(focused.rect)).then(|| {
            Error::new("That element did not take the keyboard's focus.").next("Click it instead.").after_input()
        });
    };
    let (entry, value) = (Entry { text, before: before.value.as_deref()?, is_secret: false }, now.value.as_deref()?);
    // A code with a box for each digit passes the focus along, and the tree has only the start of a long text.
    if !has_focus(now) || value.chars().count() >= LONGEST_READ {
        return None;
    }
    let has_failed =
        if matches!(action, Action::Fill { .. }) { !entry.is_taken(value) } else { entry.is_ignored(value) };
    has_failed.then(|| entry.refusal(value))
}
