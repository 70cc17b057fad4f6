//! Tells the sink of an app's native dialogs and menus, and of the text in them.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::adapter::desktop::{Kind, Layer, WindowId};
use crate::adapter::{Observation, Sink};
use crate::model::text::quote;
use crate::model::{Element, Event, EventKind, Moment, TextLine, Unread, ms};

/// A toolkit publishes a new window's elements within this time, or never.
const PUBLISHING: Duration = ms(3000);
/// A page's keys have its document's number in their upper half, and there are never this many documents.
const FIRST_KEY: u64 = 1 << 62;

#[derive(Default)]
pub struct LayerTexts {
    open: BTreeMap<WindowId, Open>,
    keys: u64,
    /// When the layers' pixels last changed, if they have not been read since.
    changed: Option<Moment>,
}

struct Open {
    layer: Layer,
    since: Moment,
    key: u64,
    lines: Vec<(u64, TextLine)>,
}

pub fn describe(layer: &Layer) -> String {
    match (layer.window.kind, &layer.window.title) {
        (Kind::Dialog, title) if !title.is_empty() => format!("the native dialog {}", quote(title)),
        (Kind::Dialog, _) => "a native dialog".into(),
        _ => "a native menu".into(),
    }
}

impl LayerTexts {
    pub fn take_layers(&mut self, sink: &Sink, at: Moment, layers: &[Layer], has_changed: bool) {
        let tell = |layer: &Layer, what: &str| {
            if layer.is_modal() {
                sink.event(Event::new(at, EventKind::Window, format!("{} {what}", describe(layer))));
            }
        };
        for (_, closed) in self.open.extract_if(.., |id, _| layers.iter().all(|layer| layer.window.id != *id)) {
            closed.lines.iter().for_each(|(key, _)| sink.text_gone(at, *key));
            sink.send(Observation::UnreadEnded(at, closed.key));
            tell(&closed.layer, "closed");
        }
        for layer in layers {
            let open = self.open.entry(layer.window.id).or_insert_with(|| {
                tell(layer, "opened");
                self.keys += 1;
                Open { layer: layer.clone(), since: at, key: FIRST_KEY + self.keys, lines: Vec::new() }
            });
            if open.since == at || open.layer.place != layer.place {
                // Its tree is read only now and then, so it can show that a text is there, but never that none was.
                let why = "Text in a native dialog or menu may be missed.";
                sink.send(Observation::Unread(open.key, Unread::new(Some(layer.place), at, why)));
            }
            open.layer = layer.clone();
        }
        self.changed = if has_changed { Some(at) } else { self.changed }.filter(|_| !layers.is_empty());
    }

    /// The time to date new lines by, if the layers should be read now.
    pub fn take_due(&mut self, now: Moment) -> Option<Moment> {
        let is_awaited = |open: &Open| open.lines.is_empty() && now - open.since < PUBLISHING;
        self.changed.take().or(self.open.values().any(is_awaited).then_some(now))
    }

    pub fn take_elements(&mut self, sink: &Sink, at: Moment, elements: &[(Option<WindowId>, Element)]) {
        for (id, open) in &mut self.open {
            let own = elements
                .iter()
                .filter(|(layer, element)| *layer == Some(*id) && element.on_screen && !element.is_field());
            let lines: Vec<TextLine> =
                own.map(|(_, element)| TextLine::new(&element.text, Some(element.rect))).collect();
            let shown = if open.lines.is_empty() { open.since } else { at };
            open.lines.extract_if(.., |(_, old)| !lines.contains(old)).for_each(|(key, _)| sink.text_gone(at, key));
            for line in lines {
                if open.lines.iter().all(|(_, old)| *old != line) {
                    self.keys += 1;
                    sink.text_shown(shown, FIRST_KEY + self.keys, line.clone());
                    open.lines.push((FIRST_KEY + self.keys, line));
                }
            }
        }
    }
}
