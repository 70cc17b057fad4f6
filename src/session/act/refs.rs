//! The short names that agents know elements by.

use std::collections::{BTreeMap, HashMap};

use crate::model::{Element, Handle};

const MAX_REFS: usize = 20_000;

/// A ref is never given to a second element, nor to the same one once it says something else.
#[derive(Default)]
pub struct Refs {
    numbers: HashMap<(Handle, String), u64>,
    elements: BTreeMap<u64, Element>,
}

impl Refs {
    pub(super) fn name(&mut self, element: &Element) -> String {
        let next = self.elements.last_key_value().map_or(1, |(last, _)| last + 1);
        let number = *self.numbers.entry((element.handle.clone(), element.text.clone())).or_insert(next);
        self.elements.insert(number, element.clone());
        if self.elements.len() > MAX_REFS
            && let Some((_, oldest)) = self.elements.pop_first()
        {
            self.numbers.remove(&(oldest.handle, oldest.text));
        }
        format!("e{number}")
    }

    pub(super) fn get(&self, name: &str) -> Option<Element> {
        self.elements.get(&name.strip_prefix('e')?.parse().ok()?).cloned()
    }
}
