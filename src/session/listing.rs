//! Lists a target's elements for their text: at marks, and while a verify waits for a text.

use std::time::Duration;

use tokio::time::timeout;

use super::Buffer;
use crate::model::{Element, Error, Moment, Result, Search, ms};
use crate::verify::Listings;

/// An action waits no longer than this for the text at its mark, unless a text is awaited.
const SNAPSHOT_LIMIT: Duration = ms(1000);
/// The least time that a list gets where it is needed. A phone takes seconds to list its elements.
pub const LIST_LIMIT: Duration = ms(4000);
const MAX_SNAPSHOTS: usize = 16;

fn too_slow() -> Error {
    Error::new("The target did not list its elements in time.")
}

impl Buffer {
    async fn on_screen(&self, limit: Duration) -> Result<Vec<Element>> {
        timeout(limit, self.session.elements(&Search::OnScreen)).await.unwrap_or_else(|_| Err(too_slow()))
    }

    /// What is on screen just before a mark, by which a later list tells new text from old. `None` with a history.
    pub(super) async fn text_now(&self, is_needed: bool) -> Option<Vec<Element>> {
        match (self.has_text_history(), is_needed) {
            (true, _) => None,
            (_, true) => self.on_screen(LIST_LIMIT).await.ok(),
            _ => timeout(SNAPSHOT_LIMIT, self.session.elements_at_hand()).await.ok()?,
        }
    }

    pub(super) fn keep_text_at(&self, mark: Moment, lines: Option<Vec<Element>>) {
        let mut kept = self.texts_at_marks.lock();
        kept.extend(lines.map(|lines| (mark, lines)));
        let surplus = kept.len().saturating_sub(MAX_SNAPSHOTS);
        kept.drain(..surplus);
    }

    /// Adds a list to `listings`. Returns false if the target gave none.
    pub(super) async fn list_text(&self, listings: &mut Listings, mark: Moment, limit: Duration) -> bool {
        let has_history = self.has_text_history();
        let mut elements = match self.on_screen(limit).await {
            Ok(elements) => elements,
            // A history needs no elements. A dialog that blocks them is in it, and a lost source is told otherwise.
            Err(error) if has_history && error != too_slow() => return true,
            Err(error) => {
                listings.fail(mark, error.cause());
                return false;
            }
        };
        if has_history {
            // It has all but what fields hold, and does not know of a frame that has stopped answering.
            elements.retain(|one| one.role == Element::UNREADABLE || one.is_field() && one.role != "slider");
            elements.iter_mut().filter(|one| one.is_field()).for_each(|field| field.text.clear());
        } else if self.is_terminal() {
            // Without a history no row is known for an echo, so each counts as a field that we may have typed into.
            elements.iter_mut().for_each(|row| row.value = Some(row.text.clone()));
        }
        if listings.taken.is_none() {
            let kept = self.texts_at_marks.lock();
            listings.add(mark, kept.iter().find(|(at, _)| *at == mark).map_or(&elements, |(_, at_mark)| at_mark));
        }
        listings.add(Moment::now(), &elements);
        true
    }
}
