//! The app under test. The format speaks of phones, and here its deeds get their meaning on every kind of target.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::screen::{argument, dialog_answer};
use super::span::{PATIENCE, Span};
use crate::model::text::{count, quote};
use crate::model::{Action, Button, Direction, Error, Point, Result, Size, Target};
use crate::recorder::{self, Acted, Intent, Manner, Plan, Recorder};
use crate::runner::suite::step::{Deed, Spot};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Phone,
    /// Its app is its first address. Like a phone's app, it keeps what it has stored when it is ended.
    Page,
    /// One that the test starts, and so may end and start anew.
    Program,
    /// A window or a screen that was there before.
    Foreign,
}

pub struct App {
    recorder: Arc<Recorder>,
    plan: Plan,
    kind: Kind,
    /// `config.app`.
    id: Option<String>,
    /// `None` while no buffer is running.
    span: Option<Span>,
    home: Option<String>,
    pub kept: Vec<PathBuf>,
}

/// A deed that was done.
#[derive(Default)]
pub struct Done {
    /// What it typed, if that may be shown.
    pub typed: Option<String>,
    pub doubt: Option<String>,
}

impl App {
    pub fn new(recorder: Arc<Recorder>, plan: Plan, id: Option<String>) -> Self {
        let is_ours = plan.options().launch.is_some() || matches!(plan.target(), Target::App(_));
        let kind = match plan.limits().0 {
            "android" | "ios" => Kind::Phone,
            _ if plan.target().after("tauri").is_some() => Kind::Program,
            "chromium" | "webdriver" => Kind::Page,
            "tui" | "cli" => Kind::Program,
            _ if is_ours => Kind::Program,
            _ => Kind::Foreign,
        };
        Self { recorder, plan, kind, id, span: None, home: None, kept: Vec::new() }
    }

    /// Whether `launch_app` is what starts the buffer, so that a test which begins with it runs its command only once.
    pub fn is_program(&self) -> bool {
        self.kind == Kind::Program
    }

    pub async fn start(&mut self) -> Result<()> {
        let live = self.recorder.record(self.plan.clone()).await?;
        self.home = if let Target::Page(url) = self.plan.target() { Some(url.clone()) } else { live.address() };
        self.span = Some(Span::new(self.recorder.clone(), live.clone(), live.start_mark()));
        Ok(())
    }

    pub async fn stop(&mut self) {
        if let Some(span) = self.span.take() {
            let stopped = self.recorder.stop(Some(&span.live.name), false).await;
            self.kept.extend(stopped.ok().and_then(|stopped| stopped.kept?.ok()).map(|(folder, _)| folder));
        }
    }

    /// From the last deed on.
    pub fn span(&self) -> Result<&Span> {
        self.span
            .as_ref()
            .ok_or_else(|| Error::new("The app is not running: it takes a launch_app after terminate_app."))
    }

    pub async fn perform(&mut self, deed: &Deed, patience: Option<Duration>) -> Result<Done> {
        let is_ours = |id: &Option<String>| self.kind != Kind::Phone && (id.is_none() || *id == self.id);
        let intent = match deed {
            Deed::Launch(id) if is_ours(id) => return self.launch().await.map(|()| Done::default()),
            Deed::Terminate(id) if is_ours(id) => return self.terminate().await.map(|()| Done::default()),
            deed => self.intent(deed)?,
        };
        let acted = self.act(intent, patience).await?;
        let typed = match deed {
            Deed::Type(text) | Deed::Press(text) if !acted.is_secret => Some(quote(text)),
            Deed::Type(_) | Deed::Press(_) => Some("a password".into()),
            _ => None,
        };
        let doubt =
            (acted.rivals > 0).then(|| format!("It took the first match, and left {}.", count(acted.rivals, "other")));
        Ok(Done { typed, doubt })
    }

    async fn act(&mut self, intent: Intent, patience: Option<Duration>) -> Result<Acted> {
        let live = self.span()?.live.clone();
        let manner = Manner { patience: patience.or(Some(PATIENCE)), awaits_text: false, takes_first: true };
        let acted = self.recorder.act_on(&live, intent, manner).await?;
        self.span = Some(Span::new(self.recorder.clone(), live, acted.mark.clone()));
        Ok(acted)
    }

    async fn launch(&mut self) -> Result<()> {
        match (self.kind, self.span().and_then(|span| span.live.check_running())) {
            (Kind::Page, _) => {
                let home = self.home.clone().ok_or_else(|| Error::new("The page's first address is not known."))?;
                self.act(Intent::Open(home), None).await.map(drop)
            }
            (Kind::Program, Err(_)) => {
                self.stop().await;
                self.start().await
            }
            (_, running) => running,
        }
    }

    async fn terminate(&mut self) -> Result<()> {
        match self.kind {
            Kind::Page => self.act(Intent::Open("about:blank".into()), None).await.map(drop),
            Kind::Program => {
                self.stop().await;
                Ok(())
            }
            _ => {
                Err(Error::new("An app that the test did not start is never ended. Give `config.launch` its command."))
            }
        }
    }

    fn intent(&self, deed: &Deed) -> Result<Intent> {
        let buffer = self.span()?.live.info();
        let size = buffer.view.map_or(Size::new(1, 1), |view| view.source);
        let app = |id: &Option<String>| {
            id.clone().or(self.id.clone()).ok_or_else(|| Error::new("No app is named, here or in `config.app`."))
        };
        if let Some(answer) = buffer.dialog.and_then(|_| dialog_answer(deed)) {
            return Ok(Intent::Direct(answer, String::new()));
        }
        Ok(match deed {
            &Deed::Tap { spot: Spot::Element(ref element), count, hold } => {
                let spot = recorder::Spot::Element(argument(element));
                Intent::Click { spot, button: Button::Left, count, hold }
            }
            &Deed::Tap { spot: Spot::Point(at), count, hold } if size.bounds().contains(at) => {
                Intent::Direct(Action::Click { at, button: Button::Left, count, hold }, at.to_string())
            }
            Deed::Tap { .. } => return Err(Error::new(format!("The point is outside the screen, which is {size}."))),
            Deed::Type(text) => Intent::Type { text: text.clone(), into: None },
            Deed::Press(keys) => {
                let is_escape = keys.eq_ignore_ascii_case("back") && matches!(self.kind, Kind::Program | Kind::Foreign);
                Intent::Press { keys: if is_escape { "Escape".into() } else { keys.clone() }, into: None }
            }
            &Deed::Swipe(direction, distance) => Intent::Direct(self.swipe(direction, distance, size), String::new()),
            Deed::Launch(id) => Intent::Direct(Action::LaunchApp(app(id)?), quote(&app(id)?)),
            Deed::Terminate(id) => Intent::Direct(Action::TerminateApp(app(id)?), quote(&app(id)?)),
            &Deed::Turn(orientation) => Intent::Direct(Action::Rotate(orientation), String::new()),
            Deed::Open(address) => Intent::Open(address.clone()),
        })
    }

    /// Across the middle. Where there is no finger, the wheel moves the view as a finger would.
    fn swipe(&self, direction: Direction, distance: Option<u32>, size: Size) -> Action {
        let is_upright = matches!(direction, Direction::Up | Direction::Down);
        let (side, middle) = (if is_upright { size.height } else { size.width }, size.bounds().center());
        let length = distance.unwrap_or(side * 2 / 5).min(i32::MAX as u32) as i32;
        if self.kind == Kind::Phone || self.kind == Kind::Page && (!is_upright || self.plan.options().web.is_mobile) {
            let half = direction.times(length.min(side as i32 - 2) / 2);
            let end = |sign: i32| Point { x: middle.x + sign * half.x, y: middle.y + sign * half.y };
            return Action::Swipe { from: end(-1), to: end(1) };
        }
        Action::Scroll { at: middle, by: direction.times(-length) }
    }
}
