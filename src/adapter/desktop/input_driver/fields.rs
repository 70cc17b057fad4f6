//! Getting into fields and lists. Keys are sent only once the field is known to have the focus.

use std::time::Duration;

use super::super::node::{Node, Role};
use super::super::strokes::{self, Script};
use super::super::window::Kind;
use super::tree::TreeReader;
use crate::adapter::{Observation, Sink};
use crate::model::text::{pick, quote};
use crate::model::{Button, Chord, Error, Handle, Key, Moment, Point, Result, ms};

pub struct Fields<'a> {
    pub reader: &'a TreeReader,
    pub sink: &'a Sink,
}

impl Fields<'_> {
    fn focused(&self) -> Option<Node> {
        self.reader.tree().ok()?.1.iter().rfind(|node| node.states.contains(&"focused")).cloned()
    }

    /// Gives a field the focus, and returns whether it had to. Notes `text` as a secret if it may go to a field for one.
    pub(super) fn enter(
        &self,
        field: Option<&Handle>,
        text: &str,
        send: impl Fn(Script) -> Result<()>,
    ) -> Result<bool> {
        let reached = field.map(|field| self.reader.reach(field)).transpose()?;
        let node = reached.as_ref().map(|(node, _)| node.clone()).or_else(|| self.focused());
        // An app without an accessibility tree may have a password field anywhere.
        let may_have_password = self.reader.tree().map_or(true, |(_, nodes)| {
            nodes.iter().any(|node| node.role == Role::Password) || !nodes.iter().any(|node| node.role.is_interactive())
        });
        let node = node.filter(|node| node.role.is_interactive());
        if !text.is_empty() && node.map_or(may_have_password, |node| node.role == Role::Password) {
            self.sink.send(Observation::Secret(text.to_owned()));
        }
        if may_have_password {
            self.sink.conceal_later_fields(text);
        }
        let Some((node, point)) = reached else { return Ok(false) };
        if !node.role.takes_text() {
            return Err(Error::new("That element takes no text.")
                .nothing_was("typed")
                .next("Pass a field; list_elements shows them."));
        }
        // The focus of a composite field is on a part of it.
        let has_focus = || {
            self.focused()
                .is_some_and(|own| own.handle == node.handle || node.rect.encloses(own.rect) && own.role.takes_text())
        };
        if has_focus() {
            return Ok(false);
        }
        // With no window manager, a click gives a dialog no focus.
        if let Some(dialog) = self.reader.survey()?.0.layer_at(point).filter(|layer| layer.kind == Kind::Dialog) {
            self.reader.desktop.raise(dialog)?;
        }
        send(strokes::click(point, Button::Left, 1, Duration::ZERO))?;
        let deadline = Moment::now() + ms(2000);
        while !has_focus() {
            if Moment::now() > deadline {
                return Err(Error::new("A click on the field did not give it the focus, so nothing was typed.")
                    .next("Call view_frame to see why. If it is in another window, turn to that with act `focus`.")
                    .after_input());
            }
            std::thread::sleep(ms(15));
            self.reader.forget();
        }
        Ok(true)
    }

    pub(super) fn focus(&self, field: &Handle) -> Result<()> {
        self.reader.desktop.focus_node(&self.reader.tree()?.0.layers, &field.0)?;
        self.reader.forget();
        Ok(())
    }

    /// Opens the list and clicks the option, as a person would.
    pub(super) fn select(&self, option: &str, field: &Handle, send: impl Fn(Script) -> Result<()>) -> Result<()> {
        let click = |point: Point| send(strokes::click(point, Button::Left, 1, Duration::ZERO));
        let ((list, point), (scene, _)) = (self.reader.reach(field)?, self.reader.tree()?);
        if list.role != Role::Combobox {
            return Err(Error::new("That element is no drop-down list.")
                .nothing_was("done")
                .next("Click the option instead."));
        }
        // One that can be typed into opens only by its arrow.
        click(Point { x: point.x.max(list.rect.right() - list.rect.height / 3), ..point })?;
        let deadline = Moment::now() + ms(2000);
        loop {
            // A list takes a click that comes right after its opening for a part of that.
            std::thread::sleep(ms(500));
            let (open, nodes) = self.reader.tree().map_err(Error::after_input)?;
            let offered = nodes.iter().filter(|node| node.is_offered(&open, &scene));
            let options: Vec<(&Node, &str)> = offered.filter_map(|node| Some((node, node.name()?))).collect();
            if let Some((node, _)) = pick(&options, option, |(_, name)| name) {
                return self
                    .reader
                    .reach(&Handle(node.handle.clone()))
                    .and_then(|(_, point)| click(point))
                    .map_err(Error::after_input);
            }
            if !options.is_empty() || Moment::now() > deadline {
                if open.layers.len() > scene.layers.len() {
                    send(strokes::press(&[Chord::plain(Key::Escape)]))?;
                }
                let names: Vec<String> = options.iter().take(20).map(|(_, name)| quote(name)).collect();
                let problem = match names.is_empty() {
                    true => "The list did not open, or tells nothing of its options.".to_owned(),
                    false => format!("No one option in view matches {}. In view: {}.", quote(option), names.join(", ")),
                };
                return Err(Error::new(problem)
                    .next("Pass another, or open the list with a click and look.")
                    .after_input());
            }
        }
    }
}
