//! Carries out actions on a window: finds the field, raises the window, and sends the strokes.

mod fields;
mod tree;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use parking_lot::Mutex;

use self::fields::Fields;
use self::tree::TreeReader;
use super::follower::EVERYTHING;
use super::platform::Desktop;
use super::recording::Recording;
use super::scene::Scene;
use super::strokes::{self, Aim, Script};
use crate::adapter::{Observation, Sink};
use crate::model::{Action, Chord, Error, ErrorKind, Key, Moment, Point, Rect, Result, Size, ms};

/// A window that has come to the front changes its looks for about this long.
const ACTIVATION: Duration = ms(150);

pub struct InputDriver {
    pub reader: TreeReader,
    sink: Sink,
    /// Held while strokes are sent. It has the control that the pointer was last sent to.
    pointer: Mutex<Option<Rect>>,
}

/// The desktop has one pointer and one keyboard, however many buffers there are.
static INPUT: Mutex<()> = Mutex::new(());

impl InputDriver {
    pub fn new(desktop: Arc<dyn Desktop>, recording: Arc<Recording>, sink: Sink) -> Self {
        Self { reader: TreeReader::new(desktop, recording), sink, pointer: Mutex::default() }
    }

    pub fn fields(&self) -> Fields<'_> {
        Fields { reader: &self.reader, sink: &self.sink }
    }

    pub fn await_rest(&self) {
        drop(self.pointer.lock());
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
        Ok(Aim::Point(self.reader.survey()?.0.to_desktop(pixel)))
    }

    /// Raises the window ahead of the mark, so that its change of looks is not taken for the action's result.
    pub fn prepare(&self, action: &Action) -> Result<()> {
        let Some(aim) = self.aim(action)? else { return Ok(()) };
        let _turn = INPUT.lock();
        drop(self.reader.desktop.stroke_sender(self.reader.survey()?.0.window())?);
        if strokes::raise(&*self.reader.desktop, || self.reader.survey(), aim).map_err(nothing_done)? {
            let began = Moment::now();
            let rest = || {
                self.reader.recording.changed().unwrap_or(began + ACTIVATION).clamp(began, began + ACTIVATION * 4)
                    + ACTIVATION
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
        let place = |pixel: Point| self.reader.survey().map(|(scene, _)| scene.to_desktop(pixel));
        let [select_all, to_end] = strokes::editing();
        if let Some(aim) = self.aim(action)? {
            strokes::raise(&*self.reader.desktop, || self.reader.survey(), aim).map_err(nothing_done)?;
        }
        match action {
            &Action::Click { at, button, count, hold } => send(strokes::click(place(at)?, button, count, hold)),
            &Action::Hover(at) => send(strokes::hover(place(at)?)),
            &Action::Scroll { at, by } => {
                let scale = self.reader.survey()?.0.scale;
                let unscaled = |length: i32| (f64::from(length) / scale) as i32;
                send(strokes::scroll(place(at)?, Point { x: unscaled(by.x), y: unscaled(by.y) }))
            }
            &Action::Drag { from, to } | &Action::Swipe { from, to } => send(strokes::drag(place(from)?, place(to)?)),
            Action::Type { text, field } => {
                let keys = strokes::typing(text)?;
                let to_end = if self.fields().enter(field.as_ref(), text, send)? { strokes::press(&[to_end]) } else { Vec::new() };
                send([to_end, keys].concat())
            }
            Action::Fill { text, field } => {
                let keys = if text.is_empty() { strokes::press(&[Chord::plain(Key::Backspace)]) } else { strokes::typing(text)? };
                self.fields().enter(field.as_ref(), text, send)?;
                send([strokes::press(&[select_all]), keys].concat())
            }
            Action::Press { chords, field } => {
                field.iter().try_for_each(|field| self.fields().focus(field))?;
                self.fields().enter(None, &Chord::typed(chords), send)?;
                send(strokes::press(chords))
            }
            Action::Select { option, field } => self.fields().select(option, field, send),
            Action::FocusElement(field) => self.fields().focus(field),
            Action::FocusWindow(name) => self.turn_to(name),
            &Action::Resize(size) => self.resize(size),
            &Action::Rotate(orientation) => {
                let scene = self.reader.survey()?.0;
                self.resize(orientation.of(scene.window().map_or(scene.rect, |window| window.rect).size()))
            }
            _ => Err(Error::new(format!("A desktop window cannot {}.", action.name())).nothing_was("done")
                .next("It takes clicks, type, fill, press, select, hover, scroll, drag, focus, resize and rotate. Click a dialog's button.")),
        }
    }

    fn send(&self, script: &Script, is_cancelled: &AtomicBool) -> Result<()> {
        let mut pointer = self.pointer.lock();
        if let Some((Aim::Point(point), Ok((scene, nodes)))) =
            script.first().and_then(|first| Aim::of(first.0)).map(|aim| (aim, self.reader.tree()))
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
                self.sink.send(Observation::ControlTouched(Moment::now(), scene.to_picture(rect)));
            }
        }
        let sent = strokes::send(&*self.reader.desktop, || self.reader.survey(), script, is_cancelled);
        self.reader.forget();
        sent.map_err(nothing_done)
    }

    fn turn_to(&self, name: &str) -> Result<()> {
        let window = self.reader.recording.follower().turn_to(name)?;
        self.reader.desktop.raise(&window)?;
        let is_in_front = || {
            let windows = self.reader.desktop.windows()?;
            let Some(now) = windows.iter().find(|other| other.id == window.id && !other.is_hidden) else {
                return Ok(false);
            };
            Ok(strokes::check_aim(&*self.reader.desktop, &Scene::of_window(now, &windows), &windows, Aim::Focus)
                .is_ok())
        };
        self.await_that(is_in_front, "The window did not take the focus.")
    }

    fn resize(&self, size: Size) -> Result<()> {
        let window =
            self.reader.survey()?.0.window().cloned().filter(|_| size.width.max(size.height) <= 10_000).ok_or_else(
                || {
                    Error::new("Only a window can be resized, to at most 10000 a side.")
                        .next("Record one with window:<title>.")
                },
            )?;
        self.reader.desktop.resize(&window, size)?;
        let has_size = || {
            Ok(self
                .reader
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
        self.reader.forget();
        self.reader.recording.take(EVERYTHING)
    }
}

fn nothing_done(error: Error) -> Error {
    if error.kind() == ErrorKind::Failed { error.nothing_was("done") } else { error }
}
