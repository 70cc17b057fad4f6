//! Follows one window or the screen: which windows there are, and what the picture shows.

use std::sync::Arc;

use super::choice::{self, Fit};
use super::platform::{Change, Desktop};
use super::scene::Scene;
use super::window::{Kind, Window};
use crate::adapter::mosaic::Canvas;
use crate::adapter::{Observation, Sink};
use crate::model::text::without_digits;
use crate::model::{Error, Event, EventKind, Moment, Picture, Rect, Result};

/// Where the picture has grown around a pop-up, and no window of the app is.
const BACKDROP: u8 = 0x80;
const MAX_PIXELS: u64 = 100_000_000;

pub const EVERYTHING: Change = Change { windows: true, area: None };

pub struct Follower {
    desktop: Arc<dyn Desktop>,
    sink: Sink,
    /// As it was last seen. `None` for the screen.
    subject: Option<Window>,
    /// The name by which a window that takes its place is known.
    name: Option<String>,
    /// All on the desktop. `None` before the first look.
    windows: Option<Vec<Window>>,
    scene: Result<Scene>,
    canvas: Option<Canvas>,
}

impl Follower {
    pub fn new(desktop: Arc<dyn Desktop>, sink: Sink, subject: Option<Window>, name: Option<String>) -> Self {
        Self {
            desktop,
            sink,
            subject,
            name,
            windows: None,
            scene: Err(Error::new("It has not been looked at.")),
            canvas: None,
        }
    }

    /// As it is now, with all windows on the desktop. An error says why there is none.
    pub fn survey(&mut self) -> Result<(Scene, Vec<Window>)> {
        self.relist()?;
        Ok((self.scene.clone()?, self.windows.clone().unwrap_or_default()))
    }

    /// Records another window of the app from now on. For the screen, any window is found and nothing changes.
    pub fn turn_to(&mut self, name: &str) -> Result<Window> {
        let windows = self.desktop.windows()?;
        let own: Vec<Window> = windows.into_iter().filter(|window| self.is_listed(window)).collect();
        let window = choice::choose(&own, name, |_, _| true)?.cloned().ok_or_else(|| {
            Error::new(format!("No window of this app matches that. {}", choice::nearest(&own, name)))
                .next("Pass a title or an id from these. Another app needs a buffer of its own.")
        })?;
        if self.subject.as_ref().is_some_and(|subject| subject.id != window.id) {
            (self.subject, self.name) = (Some(window.clone()), None);
        }
        Ok(window)
    }

    fn is_listed(&self, window: &Window) -> bool {
        window.is_proper() && self.subject.as_ref().is_none_or(|subject| subject.is_of_same_app(window))
    }

    fn relist(&mut self) -> Result<()> {
        let windows = self.desktop.windows()?;
        let before = self.windows.replace(windows.clone());
        if let Some(before) = &before {
            self.tell_differences(before, &windows);
        }
        let scene = match &self.subject {
            None => self.desktop.screen().map(Scene::of_screen),
            Some(_) => self.find_subject(&windows).map(|window| Scene::of_window(&window, &windows)),
        };
        let scale = self.scene.as_ref().map_or(1.0, |scene| scene.scale);
        let scene = scene.map(|scene| Scene { scale, ..scene });
        let mut listed: Vec<&Window> = windows.iter().filter(|window| self.is_listed(window)).collect();
        let recorded = self.subject.as_ref().map(|subject| subject.id);
        listed.sort_by_key(|window| Some(window.id) != recorded);
        let is_there = listed.first().is_some_and(|window| Some(window.id) == recorded);
        let own = (!is_there)
            .then(|| self.subject.as_ref().map_or("the screen".into(), |gone| format!("{} (closed)", gone.title)));
        let titles = own.into_iter().chain(listed.into_iter().map(Window::describe)).collect();
        // A picture that grows to the left or upwards moves all that is in it.
        let shift = scene
            .as_ref()
            .ok()
            .and_then(|scene| Some(scene.to_picture(scene.window()?.rect)))
            .map(|own| (own.x, own.y));
        self.sink.send(Observation::Windows { titles, recorded: format!("{recorded:?} {shift:?}") });
        if scene != self.scene {
            self.canvas = self.canvas.take().filter(|_| scene.is_ok());
            self.scene = scene;
            self.scene.iter().try_for_each(|scene| self.desktop.watch(&scene.layers))?;
        }
        Ok(())
    }

    fn tell_differences(&self, before: &[Window], now: &[Window]) {
        let tell = |window: &Window, what: &str| {
            let window = Window { is_hidden: false, ..window.clone() };
            self.sink.event(Event::now(EventKind::Window, format!("{} {what}", window.describe())));
        };
        for window in before.iter().filter(|window| self.is_listed(window)) {
            match now.iter().find(|other| other.id == window.id) {
                None => tell(window, "closed"),
                Some(now) if now.is_hidden != window.is_hidden => {
                    tell(now, if now.is_hidden { "was minimised or hidden" } else { "was restored" })
                }
                // No image has the title bar, and an editor tells only there that it has saved. A clock in it is no news.
                Some(now) if without_digits(&now.title) != without_digits(&window.title) && self.subject.is_some() => {
                    tell(now, "is its new title")
                }
                Some(_) => {}
            }
        }
        let is_new = |window: &&Window| {
            self.is_listed(window) && !before.iter().any(|old| old.id == window.id && old.is_proper())
        };
        now.iter().filter(is_new).for_each(|window| tell(window, "opened"));
    }

    fn find_subject(&mut self, windows: &[Window]) -> Result<Window> {
        let last = self.subject.clone().unwrap_or_default();
        let same = windows.iter().find(|window| window.id == last.id && window.is_of_same_app(&last));
        // A splash screen gives way to the main window, and an app that is built anew comes back.
        let is_heir = |window: &Window, fit: Fit| {
            window.kind == Kind::Main
                && !window.is_hidden
                && window.app == last.app
                && (fit != Fit::Id || window.title == last.title)
        };
        let heir = || choice::choose(windows, self.name.as_deref()?, is_heir).ok()?;
        let is_behind = |window: &&Window| last.kind == Kind::Dialog && Some(window.id) == last.owner;
        let window = same.or_else(heir).or_else(|| windows.iter().find(is_behind)).cloned().ok_or_else(|| {
            Error::new("The window was closed.")
                .next("verify_from_buffer still shows what it did, and act `focus` turns to another.")
        })?;
        if same.is_none() {
            self.sink.event(Event::now(EventKind::Window, format!("{} is recorded now", window.describe())));
        }
        self.subject = Some(window.clone());
        match window.is_hidden {
            true => Err(Error::new("The window is minimised, or on another workspace.")
                .next(format!("Restore it with act `focus` and the text \"{:#x}\".", window.id))),
            false => Ok(window),
        }
    }

    /// Whether a part of the last picture is all one colour.
    pub fn is_plain(&mut self, area: Rect) -> bool {
        self.canvas.as_mut().is_some_and(|canvas| canvas.is_plain(area))
    }

    /// The picture after `change`. An error says why there is none.
    pub fn look(&mut self, mut change: Change) -> Result<Picture> {
        // A pop-up may go between being listed and being read.
        for _ in 0..2 {
            match self.paint(change) {
                Err(_) if self.scene.is_ok() => change = EVERYTHING,
                painted => return painted,
            }
        }
        self.paint(change)
    }

    fn paint(&mut self, change: Change) -> Result<Picture> {
        if change.windows || self.scene.is_err() {
            self.relist()?;
        }
        let mut scene = self.scene.clone()?;
        let is_whole = change.windows || self.canvas.is_none();
        let area = change.area.filter(|_| !is_whole).map_or(scene.rect, |area| area.intersection(scene.rect));
        if scene.rect.area() > MAX_PIXELS || scene.rect.is_empty() {
            return Err(Error::new(format!("The picture would be {}.", scene.rect.size())));
        }
        let windows = self.windows.as_deref().unwrap_or_default();
        let shoot = |layer: &Window| {
            let mut above = windows.iter().take_while(|other| other.id != layer.id).filter(|other| !other.is_hidden);
            let is_clear = !above.any(|other| !scene.has(other.id) && other.rect.overlaps(layer.rect));
            self.desktop.shoot(Some(layer), area.intersection(layer.rect), is_clear).map(|bitmap| (bitmap, layer.rect))
        };
        let bitmaps = match &scene.layers[..] {
            _ if area.is_empty() => Vec::new(),
            [] => vec![(self.desktop.shoot(None, area, true)?, area)],
            layers => layers.iter().filter(|layer| layer.rect.overlaps(area)).map(shoot).collect::<Result<_>>()?,
        };
        if let Some((base, _)) = bitmaps.first().filter(|_| is_whole) {
            scene.scale = (f64::from(base.size.width) / f64::from(base.covers.width)).round().clamp(1.0, 4.0);
            self.scene = Ok(scene.clone());
        }
        let canvas = self.canvas.take().filter(|canvas| canvas.size() == scene.size());
        let canvas = self.canvas.insert(canvas.unwrap_or_else(|| Canvas::new(scene.size())));
        let changed: Rect = if area.is_empty() { Rect::default() } else { scene.to_picture(area) };
        (changed.y..changed.bottom()).for_each(|y| canvas.row(changed, y).fill(BACKDROP));
        for (bitmap, visible) in bitmaps {
            bitmap.paint(canvas, scene.to_picture(bitmap.covers), scene.to_picture(visible).intersection(changed));
        }
        Ok(canvas.picture(changed, Moment::now()))
    }
}
