//! Which widgets were on screen, and when.

use std::collections::BTreeMap;

use super::log::Log;
use crate::model::{Moment, Widget, WidgetSpan};

const MAX_ON_SCREEN: usize = 500;

pub struct Widgets {
    /// By the adapter's key.
    on_screen: BTreeMap<u64, WidgetSpan>,
    gone: Log<WidgetSpan>,
}

impl Default for Widgets {
    fn default() -> Self {
        Self { on_screen: BTreeMap::new(), gone: Log::new(2000) }
    }
}

impl Widgets {
    /// One that is on screen already has moved.
    pub fn show(&mut self, at: Moment, key: u64, widget: Widget) {
        if let Some(known) = self.on_screen.get_mut(&key) {
            known.widget = widget;
        } else if self.on_screen.len() < MAX_ON_SCREEN {
            self.on_screen.insert(key, WidgetSpan { widget, shown: at, gone: None });
        }
    }

    pub fn hide(&mut self, at: Moment, key: u64) {
        if let Some(span) = self.on_screen.remove(&key) {
            self.gone.push(at, WidgetSpan { gone: Some(at), ..span });
        }
    }

    /// Those that were on screen at `from` or later.
    pub fn since(&self, from: Moment) -> Vec<WidgetSpan> {
        self.gone.since(from).chain(self.on_screen.values()).copied().collect()
    }
}
