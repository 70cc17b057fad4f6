//! Actions as strokes, and sending those so that they reach the recorded window or nothing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::platform::{Desktop, Stroke, StrokeSender};
use super::scene::Scene;
use super::window::{Kind, Window};
use crate::model::text::quote;
use crate::model::{Button, Chord, Error, Key, Moment, Point, Result, ms};

/// Some toolkits drop a click that has no length, or whose pointer has only just arrived.
const BEAT: Duration = ms(if cfg!(target_os = "macos") { 50 } else { 10 });
const RAISE_LIMIT: Duration = ms(1500);

/// Each stroke, with the pause after it.
pub type Script = Vec<(Stroke, Duration)>;

pub fn hover(at: Point) -> Script {
    vec![(Stroke::Move(at, None), BEAT)]
}

pub fn click(at: Point, button: Button, count: u8, hold: Duration) -> Script {
    let press = |click| {
        [true, false]
            .map(|is_down| (Stroke::Button { at, button, is_down, click }, if is_down { hold.max(BEAT) } else { BEAT }))
    };
    hover(at).into_iter().chain((1..=count).flat_map(press)).collect()
}

pub fn drag(from: Point, to: Point) -> Script {
    let button = |at, is_down| (Stroke::Button { at, button: Button::Left, is_down, click: 1 }, ms(50));
    // The last place is named twice, which gives the app time to accept a drop there.
    let steps = from
        .way_to(to)
        .chain([to])
        .map(|at| (Stroke::Move(at, Some(Button::Left)), ms(if at == to { 50 } else { 16 })));
    hover(from).into_iter().chain([button(from, true)]).chain(steps).chain([button(to, false)]).collect()
}

pub fn scroll(at: Point, by: Point) -> Script {
    [hover(at), vec![(Stroke::Wheel(by), BEAT)]].concat()
}

pub fn press(chords: &[Chord]) -> Script {
    chords.iter().map(|&chord| (Stroke::Chord(chord), BEAT)).collect()
}

pub fn typing(text: &str) -> Result<Script> {
    let stroke = |c: char| match Chord::typing(c).key {
        Key::Char(c) if c.is_control() => Err(Error::new("The text has a control character, which no key types.")
            .nothing_was("typed")
            .next("Leave it out, or use act `press`.")),
        Key::Char(c) => Ok((Stroke::Character(c), ms(1))),
        key => Ok((Stroke::Chord(Chord::plain(key)), BEAT)),
    };
    text.replace("\r\n", "\n").chars().map(stroke).collect()
}

/// The chord that selects all of a field, and the one that goes to its end.
pub fn editing() -> [Chord; 2] {
    let is_mac = cfg!(target_os = "macos");
    let modifiers = crate::model::Modifiers { meta: is_mac, ctrl: !is_mac, ..Default::default() };
    [Key::Char('a'), if is_mac { Key::Down } else { Key::End }].map(|key| Chord { modifiers, key })
}

/// Where the next stroke goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Point(Point),
    Focus,
}

impl Aim {
    pub fn of(stroke: Stroke) -> Option<Self> {
        match stroke {
            Stroke::Move(at, None) | Stroke::Button { at, is_down: true, click: 1, .. } => Some(Self::Point(at)),
            Stroke::Chord(_) | Stroke::Character(_) => Some(Self::Focus),
            Stroke::Move(..) | Stroke::Button { .. } | Stroke::Wheel(_) => None,
        }
    }
}

/// An error if input would go to a window that is not in the picture. For the screen, any will do.
pub fn check_aim(desktop: &dyn Desktop, scene: &Scene, windows: &[Window], aim: Aim) -> Result<()> {
    if scene.layers.is_empty() {
        return Ok(());
    }
    let screen = desktop.screen()?;
    let refusal = |whom: Option<&Window>| {
        let name = whom.and_then(|window| [&window.title].into_iter().chain(&window.app).find(|name| !name.is_empty()));
        let whom = name.map_or("another window or none".into(), |name| quote(name));
        Err(Error::new(format!("The input would go to {whom}, which the recorded window could not be raised above."))
            .next("Close or move what is in the way; a buffer on `screen` shows it."))
    };
    // An open menu takes all input, and so does a lock screen.
    let takes_all = |window: &&Window| {
        window.kind == Kind::Menu
            || window.kind == Kind::Popup && cfg!(target_os = "linux") && window.rect.encloses(screen)
    };
    if let Some(other) = windows.iter().filter(takes_all).find(|window| !scene.has(window.id) && !window.is_hidden) {
        return refusal(Some(other));
    }
    let reached = match aim {
        Aim::Point(point) if scene.layer_at(point).is_none() => {
            return Err(Error::new("That point is beside the window, in the grey around its pop-up.")
                .next("Use one on the window or the pop-up."));
        }
        Aim::Point(point) if !screen.contains(point) && !cfg!(target_os = "macos") => {
            return Err(Error::new("That part of the window is off the screen.")
                .next("Make it smaller with act `resize`, or have it moved."));
        }
        Aim::Point(point) => desktop.window_at(point, windows)?,
        Aim::Focus => desktop.focused(windows)?,
    };
    if reached.is_some_and(|id| scene.has(id)) {
        Ok(())
    } else {
        refusal(windows.iter().find(|window| Some(window.id) == reached))
    }
}

/// Raises the window unless input reaches it already. Returns whether it had to.
pub fn raise(desktop: &dyn Desktop, survey: impl Fn() -> Result<(Scene, Vec<Window>)>, aim: Aim) -> Result<bool> {
    let (scene, windows) = survey()?;
    let has_menu = scene.layers.iter().any(|layer| layer.kind == Kind::Menu);
    // Raising would close an open menu. Else a click needs the focus too, or it may only serve to activate the window.
    let check = |scene: &Scene, windows: &[Window]| check_aim(desktop, scene, windows, aim);
    let is_active =
        |scene: &Scene, windows: &[Window]| has_menu || check_aim(desktop, scene, windows, Aim::Focus).is_ok();
    if check(&scene, &windows).is_ok() && is_active(&scene, &windows) {
        return Ok(false);
    }
    scene
        .layers
        .iter()
        .filter(|layer| matches!(layer.kind, Kind::Main | Kind::Dialog))
        .try_for_each(|layer| desktop.raise(layer))?;
    let began = Moment::now();
    loop {
        let ((scene, windows), waited) = (survey()?, Moment::now() - began);
        match check(&scene, &windows) {
            // Some windows never take the focus.
            Ok(()) if is_active(&scene, &windows) || waited > RAISE_LIMIT / 4 => return Ok(true),
            Err(error) if waited > RAISE_LIMIT => return Err(error),
            _ => std::thread::sleep(ms(15)),
        }
    }
}

/// Releases the button that is down, however sending ends.
struct ReleaseGuard<'a> {
    stroke_sender: Box<dyn StrokeSender + 'a>,
    release: Option<Stroke>,
}

impl Drop for ReleaseGuard<'_> {
    fn drop(&mut self) {
        self.release.take().map(|stroke| self.stroke_sender.send(stroke));
    }
}

/// Sends strokes until they are done, `is_cancelled`, or one would miss.
pub fn send(
    desktop: &dyn Desktop,
    survey: impl Fn() -> Result<(Scene, Vec<Window>)>,
    script: &Script,
    is_cancelled: &AtomicBool,
) -> Result<()> {
    let (mut scene, mut windows) = survey()?;
    let mut guard = ReleaseGuard { stroke_sender: desktop.stroke_sender(scene.window())?, release: None };
    guard.stroke_sender.foresee(&script.iter().map(|&(stroke, _)| stroke).collect::<Vec<_>>());
    let mut is_begun = false;
    for &(stroke, pause) in script {
        let check = |scene: &Scene, windows: &[Window]| {
            Aim::of(stroke).map_or(Ok(()), |aim| check_aim(desktop, scene, windows, aim))
        };
        // A key may have opened a dialog, which takes the focus a moment after it has appeared.
        let deadline = Moment::now() + if is_begun { ms(500) } else { Duration::ZERO };
        while let Err(error) = check(&scene, &windows) {
            let again = if Moment::now() < deadline { survey() } else { Err(error) };
            (scene, windows) = again
                .map_err(|error| if is_begun { error.within("It stopped half way").after_input() } else { error })?;
            std::thread::sleep(ms(10));
        }
        guard.stroke_sender.send(stroke).map_err(|error| if is_begun { error.after_input() } else { error })?;
        is_begun |= !matches!(stroke, Stroke::Move(_, None));
        guard.release = match (stroke, guard.release) {
            (Stroke::Button { at, button, is_down: true, click }, _) => {
                Some(Stroke::Button { at, button, is_down: false, click })
            }
            (Stroke::Move(at, _), Some(Stroke::Button { button, click, .. })) => {
                Some(Stroke::Button { at, button, is_down: false, click })
            }
            _ => None,
        };
        let resume = Moment::now() + pause;
        while !is_cancelled.load(Ordering::Relaxed) && Moment::now() < resume {
            std::thread::sleep((resume - Moment::now()).min(ms(10)));
        }
        if is_cancelled.load(Ordering::Relaxed) {
            return Err(Error::new("The action was cancelled.").after_input());
        }
    }
    Ok(())
}
