//! Lists a target's elements for their text: at marks, and while a verify waits for a text.

use std::time::Duration;

use tokio::time::timeout;

use super::buffer::Buffer;
use crate::model::{Element, Search, TargetKind, ms};
use crate::timeline::Entry;
use crate::verify::LIST_LIMIT;

/// An action waits no longer than this for the text at its mark, unless a text is awaited.
const AT_MARK_LIMIT: Duration = ms(1000);

/// What is on screen just before a mark, by which a later list tells new text from old. `None` with a text history.
pub async fn before_mark(buffer: &Buffer, is_needed: bool) -> Option<Vec<Element>> {
    let elements = match (buffer.has_text_history(), is_needed) {
        (true, _) => None,
        (_, true) => timeout(LIST_LIMIT, buffer.elements(&Search::OnScreen)).await.ok()?.ok(),
        _ => timeout(AT_MARK_LIMIT, buffer.session.elements_at_hand()).await.ok()?,
    };
    Some(for_their_text(buffer, elements?))
}

/// Puts what is on screen on the timeline, or why it cannot be listed.
pub async fn list(buffer: &Buffer, limit: Duration) {
    let entry = match timeout(limit, buffer.elements(&Search::OnScreen)).await {
        Ok(Ok(elements)) => match for_their_text(buffer, elements) {
            elements if buffer.timeline().lists.last() == Some(&elements) => Entry::ListedAgain,
            elements => Entry::Listed(elements.into()),
        },
        // A history needs no elements. A dialog that blocks them is in it, and a lost source is told otherwise.
        Ok(Err(_)) if buffer.has_text_history() => return,
        Ok(Err(error)) => Entry::ListFailed(error.cause().to_owned()),
        Err(_) if buffer.info().kind == TargetKind::Phone => Entry::ListFailed(
            "The phone did not list its elements in time. On Android, a timer or an animation holds that up.".into(),
        ),
        Err(_) => Entry::ListFailed("The target did not list its elements in time.".into()),
    };
    buffer.ingest.add(entry);
}

fn for_their_text(buffer: &Buffer, mut elements: Vec<Element>) -> Vec<Element> {
    if buffer.has_text_history() {
        // A history has all but what fields hold, and does not know of a frame that has stopped answering.
        elements.retain(|one| one.role == Element::UNREADABLE || one.is_field() && one.role != "slider");
        elements.iter_mut().filter(|one| one.is_field()).for_each(|field| field.text.clear());
    } else if buffer.is_terminal() {
        // Without a history no row is known for an echo, so each counts as a field that we may have typed into.
        elements.iter_mut().for_each(|row| row.value = Some(row.text.clone()));
    }
    elements
}
