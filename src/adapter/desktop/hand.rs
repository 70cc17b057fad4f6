//! Carries out actions on a window: finds the field, raises the window, and sends the strokes.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use parking_lot::Mutex;

use super::elements::{self, no_tree};
use super::follower::EVERYTHING;
use super::platform::{Desktop, Node, Role, Window};
use super::recording::Recording;
use super::scene::Scene;
use super::strokes::{self, Aim, Script};
use crate::adapter::{Signal, Sink};
use crate::model::text::{fold, quote};
use crate::model::{
    Action, Button, Chord, Element, Error, Handle, Key, Moment, Placement, Point, Rect, Result, Size, ms,
};

/// One action asks for the tree several times. It is read again once it is this old, or the picture has changed.
const FRESH: Duration = ms(120);
/// A window that has come to the front changes its looks for about this long.
const ACTIVATION: Duration = ms(150);

type Tree = (Scene, Arc<Vec<Node>>);

pub struct Hand {
    desktop: Arc<dyn Desktop>,
    pub recording: Arc<Recording>,
    sink: Sink,
    /// With the times at which reading it began and ended.
    tree: Mutex<Option<(Moment, Moment, Result<Tree>)>>,
    /// Held while strokes are sent. It has the control that the pointer was last sent to.
    pointer: Mutex<Option<Rect>>,
}

/// The desktop has one pointer and one keyboard, however many buffers there are.
static INPUT: Mutex<()> = Mutex::new(());

impl Hand {
    pub fn new(desktop: Arc<dyn Desktop>, recording: Arc<Recording>, sink: Sink) -> Self {
        Self { desktop, recording, sink, tree: Mutex::default(), pointer: Mutex::default() }
    }

    fn survey(&self) -> Result<(Scene, Vec<Window>)> {
        self.recording.follower().survey()
    }

    pub fn await_rest(&self) {
        drop(self.pointer.lock());
    }

    /// For the screen, that of the app in front.
    pub fn tree(&self) -> Result<Tree> {
        let mut known = self.tree.lock();
        let is_fresh =
            |began: Moment, ended: Moment| Moment::now() - ended < FRESH && self.recording.changed() < Some(began);
        if let Some((_, _, tree)) = known.as_ref().filter(|(began, ended, _)| is_fresh(*began, *ended)) {
            return tree.clone();
        }
        let (began, (mut scene, windows)) = (Moment::now(), self.survey()?);
        if scene.layers.is_empty() {
            let focused = self.desktop.focused(&windows)?;
            let mut proper = windows.iter().filter(|window| window.is_proper() && !window.is_hidden);
            let front = proper.clone().find(|window| Some(window.id) == focused).or(proper.next());
            scene.layers = Scene::of_window(front.ok_or_else(|| no_tree("no window is open"))?, &windows).layers;
        }
        let tree = self.desktop.nodes(&scene.layers).map(|nodes| (scene, Arc::new(nodes)));
        known.insert((began, Moment::now(), tree)).2.clone()
    }

    /// The node, and where input reaches it.
    pub fn locate(&self, handle: &Handle) -> Result<Option<(Scene, Node, Placement)>> {
        let (scene, nodes) = self.tree()?;
        Ok(nodes.iter().position(|node| node.handle == handle.0).map(|index| {
            let placement =
                elements::placement(&nodes, index, &scene, |point| self.desktop.node_at(nodes[index].window, point));
            (scene, nodes[index].clone(), placement)
        }))
    }

    /// The node, and the point of the desktop at which it takes a click.
    fn reach(&self, handle: &Handle) -> Result<(Node, Point)> {
        match self.locate(handle)? {
            Some((scene, node, Placement::Ready(pixel))) => Ok((node, scene.to_desktop(pixel))),
            _ => {
                Err(Error::new("The element has gone, or is disabled, covered or out of view.")
                    .next("Call list_elements."))
            }
        }
    }

    /// Text that is in the tree but leaves no mark in the picture is left out.
    pub fn elements(&self) -> Result<Vec<Element>> {
        let (scene, nodes) = self.tree()?;
        let (mut all, mut follower) = (elements::list(&nodes, &scene)?, self.recording.follower());
        all.retain(|element| element.role != "text" || element.covered || !follower.is_plain(element.rect));
        Ok(all)
    }

    fn aim(&self, action: &Action) -> Result<Option<Aim>> {
        Ok(match *action {
            Action::Click { at, .. } | Action::Hover(at) | Action::Scroll { at, .. } => Some(self.point(at)?),
            Action::Drag { from, .. } | Action::Swipe { from, .. } => Some(self.point(from)?),
            Action::Type { .. }
            | Action::Fill { .. }
            | Action::Press { .. }
            | Action::Select { .. }
            | Action::FocusElement(_) => Some(Aim::Focus),
            _ => None,
        })
    }

    fn point(&self, pixel: Point) -> Result<Aim> {
        Ok(Aim::Point(self.survey()?.0.to_desktop(pixel)))
    }

    /// Raises the window ahead of the mark, so that its change of looks is not taken for the action's result.
    pub fn prepare(&self, action: &Action) -> Result<()> {
        let Some(aim) = self.aim(action)? else { return Ok(()) };
        let _turn = INPUT.lock();
        drop(self.desktop.hands(self.survey()?.0.window())?);
        if strokes::raise(&*self.desktop, || self.survey(), aim).map_err(nothing_done)? {
            let began = Moment::now();
            let rest = || {
                self.recording.changed().unwrap_or(began + ACTIVATION).clamp(began, began + ACTIVATION * 4) + ACTIVATION
            };
            while Moment::now() < rest() {
                std::thread::sleep(rest() - Moment::now());
            }
        }
        Ok(())
    }

    pub fn perform(&self, action: &Action, is_cancelled: &AtomicBool) -> Result<()> {
        let _turn = INPUT.lock();
        let send = |script: Script| self.send(&script, is_cancelled);
        let place = |pixel: Point| self.survey().map(|(scene, _)| scene.to_desktop(pixel));
        let [select_all, to_end] = strokes::editing();
        if let Some(aim) = self.aim(action)? {
            strokes::raise(&*self.desktop, || self.survey(), aim).map_err(nothing_done)?;
        }
        match action {
            &Action::Click { at, button, count, hold } => send(strokes::click(place(at)?, button, count, hold)),
            &Action::Hover(at) => send(strokes::hover(place(at)?)),
            &Action::Scroll { at, by } => {
                let scale = self.survey()?.0.scale;
                let unscaled = |length: i32| (f64::from(length) / scale) as i32;
                send(strokes::scroll(place(at)?, Point { x: unscaled(by.x), y: unscaled(by.y) }))
            }
            &Action::Drag { from, to } | &Action::Swipe { from, to } => send(strokes::drag(place(from)?, place(to)?)),
            Action::Type { text, field } => {
                let keys = strokes::typing(text)?;
                let to_end = if self.enter(field.as_ref(), text, send)? { strokes::press(&[to_end]) } else { Vec::new() };
                send([to_end, keys].concat())
            }
            Action::Fill { text, field } => {
                let keys = if text.is_empty() { strokes::press(&[Chord::plain(Key::Backspace)]) } else { strokes::typing(text)? };
                self.enter(field.as_ref(), text, send)?;
                send([strokes::press(&[select_all]), keys].concat())
            }
            Action::Press { chords, field } => {
                field.iter().try_for_each(|field| self.focus(field))?;
                let typed = chords.iter().filter_map(|chord| if let Key::Char(c) = chord.key { Some(c) } else { None });
                self.enter(None, &typed.collect::<String>(), send)?;
                send(strokes::press(chords))
            }
            Action::Select { option, field } => self.select(option, field, send),
            Action::FocusElement(field) => self.focus(field),
            Action::FocusWindow(name) => self.turn_to(name),
            &Action::Resize(size) => self.resize(size),
            _ => Err(Error::new(format!("A desktop window cannot {}. Nothing was done.", action.name()))
                .next("It takes clicks, type, fill, press, select, hover, scroll, drag, focus and resize. Click a dialog's button.")),
        }
    }

    fn send(&self, script: &Script, is_cancelled: &AtomicBool) -> Result<()> {
        let mut pointer = self.pointer.lock();
        if let Some((Aim::Point(point), Ok((scene, nodes)))) =
            script.first().and_then(|first| Aim::of(first.0)).map(|aim| (aim, self.tree()))
        {
            // Their hover, press and focus are no result of the action. A large one is a scene, not a control.
            let controls = || {
                nodes
                    .iter()
                    .filter(|node| node.role.is_interactive() && node.rect.area() * 4 <= scene.rect.area() + 80_000)
            };
            let pointed = controls()
                .filter(|node| node.rect.contains(point))
                .min_by_key(|node| node.rect.area())
                .map(|node| node.rect);
            let focused = controls().find(|node| node.states.contains(&"focused")).map(|node| node.rect);
            for rect in [std::mem::replace(&mut *pointer, pointed), pointed, focused].into_iter().flatten() {
                self.sink.send(Signal::ControlTouched(Moment::now(), scene.to_picture(rect)));
            }
        }
        let sent = strokes::send(&*self.desktop, || self.survey(), script, is_cancelled);
        *self.tree.lock() = None;
        sent.map_err(nothing_done)
    }

    fn focused(&self) -> Option<Node> {
        self.tree().ok()?.1.iter().rfind(|node| node.states.contains(&"focused")).cloned()
    }

    /// Gives a field the focus, and returns whether it had to. Notes `text` as a secret if it goes to a field for one.
    fn enter(&self, field: Option<&Handle>, text: &str, send: impl Fn(Script) -> Result<()>) -> Result<bool> {
        let reached = field.map(|field| self.reach(field)).transpose()?;
        let node = reached.as_ref().map(|(node, _)| node.clone()).or_else(|| self.focused());
        if node.is_some_and(|node| node.role == Role::Password) && !text.is_empty() {
            self.sink.send(Signal::Secret(text.to_owned()));
        }
        let Some((node, point)) = reached else { return Ok(false) };
        if !node.role.takes_text() {
            return Err(Error::new("That element takes no text. Nothing was typed.")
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
        send(strokes::click(point, Button::Left, 1, Duration::ZERO))?;
        let deadline = Moment::now() + ms(2000);
        while !has_focus() {
            if Moment::now() > deadline {
                return Err(Error::new("A click on the field did not give it the focus, so nothing was typed.")
                    .next("Call view_frame to see why. To type where the focus is, leave `element` out.")
                    .after_input());
            }
            std::thread::sleep(ms(15));
            *self.tree.lock() = None;
        }
        Ok(true)
    }

    fn focus(&self, field: &Handle) -> Result<()> {
        self.desktop.focus_node(&self.tree()?.0.layers, &field.0)?;
        *self.tree.lock() = None;
        Ok(())
    }

    /// Opens the list and clicks the option, as a person would.
    fn select(&self, option: &str, field: &Handle, send: impl Fn(Script) -> Result<()>) -> Result<()> {
        let click = |point: Point| send(strokes::click(point, Button::Left, 1, Duration::ZERO));
        let ((list, point), (scene, _)) = (self.reach(field)?, self.tree()?);
        if list.role != Role::Combobox {
            return Err(
                Error::new("That element is no drop-down list. Nothing was done.").next("Click the option instead.")
            );
        }
        // One that can be typed into opens only by its arrow.
        click(Point { x: point.x.max(list.rect.right() - list.rect.height / 3), ..point })?;
        let (deadline, wanted) = (Moment::now() + ms(2000), fold(option));
        loop {
            // A list takes a click that comes right after its opening for a part of that.
            std::thread::sleep(ms(500));
            let (open, nodes) = self.tree().map_err(Error::after_input)?;
            let named = |node| Some((node, fold(Node::name(node)?)));
            let options: Vec<(&Node, String)> =
                nodes.iter().filter(|node| node.is_offered(&open, &scene)).filter_map(named).collect();
            let partly: Vec<_> = options.iter().filter(|(_, name)| name.contains(&wanted)).collect();
            if let Some((node, _)) = partly.iter().find(|(_, name)| *name == wanted || partly.len() == 1) {
                return self
                    .reach(&Handle(node.handle.clone()))
                    .and_then(|(_, point)| click(point))
                    .map_err(Error::after_input);
            }
            if !options.is_empty() || Moment::now() > deadline {
                if open.layers.len() > scene.layers.len() {
                    send(strokes::press(&[Chord::plain(Key::Escape)]))?;
                }
                let names: Vec<String> =
                    options.iter().take(20).filter_map(|(node, _)| node.name().map(quote)).collect();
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

    fn turn_to(&self, name: &str) -> Result<()> {
        let window = self.recording.follower().turn_to(name)?;
        self.desktop.raise(&window)?;
        let is_in_front = || {
            let windows = self.desktop.windows()?;
            let Some(now) = windows.iter().find(|other| other.id == window.id && !other.is_hidden) else {
                return Ok(false);
            };
            Ok(strokes::check_aim(&*self.desktop, &Scene::of_window(now, &windows), &windows, Aim::Focus).is_ok())
        };
        self.await_that(is_in_front, "The window did not take the focus.")
    }

    fn resize(&self, size: Size) -> Result<()> {
        let window =
            self.survey()?.0.window().cloned().filter(|_| size.width.max(size.height) <= 10_000).ok_or_else(|| {
                Error::new("Only a window can be resized, to at most 10000 a side.")
                    .next("Record one with window:<title>.")
            })?;
        self.desktop.resize(&window, size)?;
        let has_size = || {
            Ok(self
                .survey()?
                .0
                .window()
                .is_some_and(|now| now.rect.size() == size || now.rect.size() != window.rect.size()))
        };
        self.await_that(has_size, &format!("The window keeps its size, {}.", window.rect.size()))
    }

    /// Then takes a frame, since nothing may be measured against the old one.
    fn await_that(&self, holds: impl Fn() -> Result<bool>, failure: &str) -> Result<()> {
        let deadline = Moment::now() + ms(2000);
        while !holds()? {
            if Moment::now() > deadline {
                return Err(Error::new(failure)
                    .next("The app or the window manager decides that. Call view_frame.")
                    .after_input());
            }
            std::thread::sleep(ms(15));
        }
        *self.tree.lock() = None;
        self.recording.take(EVERYTHING)
    }
}

fn nothing_done(error: Error) -> Error {
    if error.is_after_input() { error } else { error.within("Nothing was done") }
}
