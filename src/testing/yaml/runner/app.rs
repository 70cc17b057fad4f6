//! The app under test. The format speaks of phones, and here its actions get their meaning on every kind of target.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::health::{Cause, Expectations, Lifetime, allows};
use super::monitor::{Checkpoint, Monitor};
use super::screen::{argument, dialog_answer};
use super::span::{STEP_TIMEOUT, Span};
use crate::adapter::ScriptResult;
use crate::model::text::{count, quote};
use crate::model::{
    Action, Button, Chord, Direction, Error, Event, EventKind, Fault, Key, Moment, Point, Result, RuleChange, Rules,
    Size, Target, TargetKind, ms, without_password,
};
use crate::session::{self, ActOptions, Acted, Buffer, Buffers, Intent, Plan};
use crate::testing::yaml::suite::step::{ActionStep, Locator};
use crate::testing::yaml::suite::{AllowedErrors, AppConfig};

/// How long after an action its crash or its exception is waited for, so that it fails the test that caused it.
const AFTER_ACTION: Duration = ms(300);
/// How long the app is watched after its last step, when no later test would notice a crash.
const AFTER_LAST_STEP: Duration = ms(1000);
const IS_ERROR_PAGE: &str =
    "location.protocol === 'chrome-error:' || performance.getEntriesByType('navigation')[0]?.responseStatus >= 400";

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
    buffers: Arc<Buffers>,
    plan: Plan,
    kind: Kind,
    /// `config.app`.
    id: Option<String>,
    /// That, and the others that the test has launched.
    apps: Vec<String>,
    allowed_errors: AllowedErrors,
    /// `None` while no buffer is running.
    monitor: Option<Monitor>,
    /// Errors from buffers that have been stopped, for the test's report.
    errors: Vec<Event>,
    /// `None` while no buffer is running.
    span: Option<Span>,
    home: Option<String>,
    pub kept: Vec<PathBuf>,
}

/// A action that was done.
#[derive(Default)]
pub struct Done {
    /// What it typed, if that may be shown.
    pub typed: Option<String>,
    pub doubt: Option<String>,
}

impl App {
    pub fn new(buffers: Arc<Buffers>, plan: Plan, subject: &AppConfig) -> Self {
        let kind = match plan.capabilities.kind {
            TargetKind::Phone => Kind::Phone,
            _ if plan.capabilities.starts_program => Kind::Program,
            TargetKind::Page => Kind::Page,
            _ if has_launch(&plan) => Kind::Program,
            _ => Kind::Foreign,
        };
        Self {
            buffers,
            plan,
            kind,
            id: subject.app.clone(),
            apps: subject.app.iter().cloned().collect(),
            allowed_errors: subject.allowed_errors.clone(),
            monitor: None,
            errors: Vec::new(),
            span: None,
            home: None,
            kept: Vec::new(),
        }
    }

    /// Whether `launch_app` is what starts the buffer, so that a test which begins with it runs its command only once.
    pub fn is_program(&self) -> bool {
        self.kind == Kind::Program
    }

    fn lifetime(&self) -> Lifetime {
        match &self.plan.capabilities {
            capabilities if capabilities.kind.is_terminal() => Lifetime::Command,
            capabilities if capabilities.can_quit => Lifetime::Windowed,
            _ => Lifetime::Served,
        }
    }

    pub async fn start(&mut self) -> Result<()> {
        let began = Moment::now();
        let buffer = session::start::record(&self.buffers, self.plan.clone()).await?;
        self.monitor = Some(Monitor::new(buffer.clone(), self.lifetime(), began));
        self.home = if let Target::Page(url) = self.plan.target() { Some(url.clone()) } else { buffer.address() };
        self.span = Some(Span::new(self.buffers.clone(), buffer.clone(), buffer.start_mark()));
        if self.lifetime() == Lifetime::Windowed && has_launch(&self.plan) {
            self.check_first_page(&buffer).await;
        }
        Ok(())
    }

    /// An Electron app has loaded its page before we can attach to it, so no event tells that this failed.
    async fn check_first_page(&mut self, buffer: &Buffer) {
        let (Some(document), Some(monitor)) = (buffer.document(), &mut self.monitor) else { return };
        let has_event = || {
            buffer.events_since(Moment::default()).iter().any(|event| matches!(event.fault, Some(Fault::PageFailed(_))))
        };
        if matches!(tokio::time::timeout(STEP_TIMEOUT, document.test(IS_ERROR_PAGE)).await, Ok(Ok(ScriptResult::True)))
            && !has_event()
        {
            let address = without_password(&buffer.address().unwrap_or_default());
            monitor.note_event(Event::now(EventKind::RequestFailed, address).with_fault(Fault::PageFailed(None)));
        }
    }

    /// Gives a failure that is on its way the time to show. `is_last` if no later step would notice it.
    pub async fn await_failures(&mut self, is_last: bool) {
        let has_server = self.lifetime() == Lifetime::Served && has_launch(&self.plan);
        let (Some(span), Some(monitor)) = (&self.span, &mut self.monitor) else { return };
        if !is_last {
            // The next test may leave the page before an answer has had its chance to break it.
            if !span.buffer.pending_requests(span.mark.at).is_empty() {
                let _ = span.rest(STEP_TIMEOUT).await;
            }
            return monitor.watch_until(monitor.last_action().map_or(Moment::default(), |at| at + AFTER_ACTION)).await;
        }
        let deadline = Moment::now() + AFTER_LAST_STEP;
        // The monitor finds out by itself whether the app answers.
        let _ = span.rest(STEP_TIMEOUT).await;
        monitor.watch_until(deadline).await;
        // A watcher such as nodemon outlives the server that it runs.
        if has_server && !self.plan.is_up().await {
            monitor.note_silence("What `launch` started is no longer up.");
        }
    }

    /// Why the test fails, if the app is broken. `exit_codes` are those that a `verify_exit` may yet accept.
    pub fn review_health(&mut self, checkpoint: Checkpoint, exit_codes: &[i32]) -> Option<Error> {
        let expected = Expectations { allowed: &self.allowed_errors, apps: &self.apps, exit_codes };
        self.monitor.as_mut()?.review(checkpoint, &expected).map(Error::new)
    }

    /// The errors since the last call that failed no test.
    pub fn take_errors(&mut self) -> Vec<Event> {
        self.errors.extend(self.monitor.iter_mut().flat_map(Monitor::take_errors));
        std::mem::take(&mut self.errors)
    }

    /// Those of the running test that neither `allow_errors` names nor a mock has brought about.
    pub fn unexpected_errors(&self) -> Vec<Event> {
        let rules = self.rules();
        let is_named =
            |event: &Event| self.allowed_errors != AllowedErrors::All && allows(&self.allowed_errors, &event.text);
        let all = self.errors.iter().cloned().chain(self.monitor.iter().flat_map(Monitor::errors));
        all.filter(|event| !is_named(event) && !rules.provoked(event)).collect()
    }

    pub fn rules(&self) -> Rules {
        self.span.as_ref().map(|span| span.buffer.rules()).unwrap_or_default()
    }

    pub async fn change_network(&self, change: RuleChange) -> Result<()> {
        session::network::change(&self.span()?.buffer, change).await
    }

    pub async fn verify_exit(&mut self, code: i32, timeout: Option<Duration>) -> Result<()> {
        match (self.lifetime(), has_launch(&self.plan)) {
            (Lifetime::Command, _) | (Lifetime::Windowed, true) => {}
            _ => {
                return Err(Error::new(
                    "Only a cli: or tui: program, or an app that `launch` starts, has an exit code.",
                ));
            }
        }
        self.monitor.as_mut().ok_or_else(not_running)?.verify_exit(code, timeout.unwrap_or(STEP_TIMEOUT)).await
    }

    fn note_cause(&mut self, at: Moment, cause: Cause) {
        self.monitor.iter_mut().for_each(|monitor| monitor.note_cause(at, cause));
    }

    pub async fn stop(&mut self) {
        self.errors = self.take_errors();
        self.monitor = None;
        if let Some(span) = self.span.take() {
            let stopped = session::stop::stop(&self.buffers, Some(&span.buffer.name), false).await;
            self.kept.extend(stopped.ok().and_then(|stopped| stopped.kept?.ok()).map(|(folder, _)| folder));
        }
    }

    /// From the last action on.
    pub fn span(&self) -> Result<&Span> {
        self.span.as_ref().ok_or_else(not_running)
    }

    pub async fn perform(&mut self, action: &ActionStep, timeout: Option<Duration>) -> Result<Done> {
        let is_ours = |id: &Option<String>| self.kind != Kind::Phone && (id.is_none() || *id == self.id);
        let intent = match action {
            ActionStep::Launch(id) if is_ours(id) => return self.launch().await.map(|()| Done::default()),
            ActionStep::Terminate(id) if is_ours(id) => return self.terminate().await.map(|()| Done::default()),
            ActionStep::ClearData(id) if is_ours(id) && self.kind == Kind::Page => {
                return self.clear_origin().await.map(|()| Done::default());
            }
            ActionStep::RevokePermissions(id) if is_ours(id) && self.kind == Kind::Page => {
                Intent::Direct(Action::RevokePermissions(None), String::new())
            }
            ActionStep::Evaluate(script) => return self.evaluate(script).await.map(|()| Done::default()),
            action => self.intent(action)?,
        };
        if let ActionStep::Launch(Some(id)) = action {
            self.apps.push(id.clone());
        }
        // A page can fail before the action that asks for it has returned.
        let opens = matches!(action, ActionStep::Open(_) | ActionStep::Reload);
        if opens {
            self.note_cause(Moment::now(), Cause::OpenUrl);
        }
        let acted = self.act(intent, timeout).await?;
        if !opens {
            self.note_cause(acted.mark.at, if is_interrupt(action) { Cause::Interrupt } else { Cause::Input });
        }
        let typed = match action {
            ActionStep::Type(text) | ActionStep::TypeIn { text, .. } | ActionStep::Press(text) if !acted.is_secret => {
                Some(quote(text))
            }
            ActionStep::Type(_) | ActionStep::TypeIn { .. } | ActionStep::Press(_) => Some("a password".into()),
            _ => None,
        };
        let doubt = (acted.other_matches > 0)
            .then(|| format!("It took the first match, and left {}.", count(acted.other_matches, "other")));
        Ok(Done { typed, doubt })
    }

    async fn act(&mut self, intent: Intent, timeout: Option<Duration>) -> Result<Acted> {
        let buffer = self.span()?.buffer.clone();
        let options = ActOptions { timeout: timeout.or(Some(STEP_TIMEOUT)), awaits_text: false, takes_first: true };
        let acted = session::act::act(&self.buffers, &buffer, intent, options).await?;
        self.span = Some(Span::new(self.buffers.clone(), buffer, acted.mark.clone()));
        Ok(acted)
    }

    async fn evaluate(&mut self, script: &str) -> Result<()> {
        let buffer = self.span()?.buffer.clone();
        let (acted, _) = session::act::evaluate(&self.buffers, &buffer, script).await?;
        self.note_cause(acted.mark.at, Cause::Input);
        self.span = Some(Span::new(self.buffers.clone(), buffer, acted.mark));
        Ok(())
    }

    /// A browser clears the origin that it shows, so a page that is elsewhere goes home for that, and is then left blank.
    async fn clear_origin(&mut self) -> Result<()> {
        let origin = |address: Option<String>| {
            address
                .and_then(|address| url::Url::parse(&address).ok())
                .map(|url| (url.scheme().to_owned(), url.host_str().map(str::to_owned), url.port()))
        };
        let is_away = origin(self.span()?.buffer.address()) != origin(self.home.clone());
        if is_away {
            self.launch().await?;
            self.span()?.rest(STEP_TIMEOUT).await?;
        }
        self.act(Intent::Direct(Action::ClearData(None), String::new()), None).await?;
        if is_away { self.terminate().await } else { Ok(()) }
    }

    /// Whether the process that showed the page has ended, as that of an Electron app can.
    fn has_ended(&self) -> bool {
        self.monitor.as_ref().is_none_or(|monitor| monitor.app_ending().is_some())
    }

    async fn launch(&mut self) -> Result<()> {
        match (self.kind, self.span().and_then(|span| span.buffer.check_running())) {
            (Kind::Page, _) if !self.has_ended() => {
                let home = self.home.clone().ok_or_else(|| Error::new("The page's first address is not known."))?;
                self.note_cause(Moment::now(), Cause::Launch);
                self.act(Intent::Open(home), None).await.map(drop)
            }
            (Kind::Page, _) | (Kind::Program, Err(_)) => {
                self.stop().await;
                self.start().await
            }
            (_, running) => running,
        }
    }

    async fn terminate(&mut self) -> Result<()> {
        match self.kind {
            Kind::Page if !self.has_ended() => self.act(Intent::Open("about:blank".into()), None).await.map(drop),
            Kind::Page | Kind::Program => {
                self.stop().await;
                Ok(())
            }
            _ => {
                Err(Error::new("An app that the test did not start is never ended. Give `config.launch` its command."))
            }
        }
    }

    fn intent(&self, action: &ActionStep) -> Result<Intent> {
        let buffer = self.span()?.buffer.info();
        let size = buffer.view.map_or(Size::new(1, 1), |view| view.source);
        let app = |id: &Option<String>| {
            id.clone().or(self.id.clone()).ok_or_else(|| Error::new("No app is named, here or in `config.app`."))
        };
        if let Some(answer) = buffer.dialog.and_then(|_| dialog_answer(action)) {
            return Ok(Intent::Direct(answer, String::new()));
        }
        Ok(match action {
            &ActionStep::Tap { locator: Locator::Element(ref element), count, hold } => {
                let locator = session::Locator::Element(argument(element));
                Intent::Click { locator, button: Button::Left, count, hold }
            }
            &ActionStep::Tap { locator: Locator::Point(at), count, hold } if size.bounds().contains(at) => {
                Intent::Direct(Action::Click { at, button: Button::Left, count, hold }, at.to_string())
            }
            ActionStep::Tap { .. } => {
                return Err(Error::new(format!("The point is outside the screen, which is {size}.")));
            }
            ActionStep::Type(text) => Intent::Type { text: text.clone(), into: None },
            ActionStep::Press(keys) => {
                let is_escape = keys.eq_ignore_ascii_case("back") && matches!(self.kind, Kind::Program | Kind::Foreign);
                Intent::Press { keys: if is_escape { "Escape".into() } else { keys.clone() }, into: None }
            }
            &ActionStep::Swipe(direction, distance) => {
                Intent::Direct(self.swipe(direction, distance, size), String::new())
            }
            ActionStep::Launch(id) => Intent::Direct(Action::LaunchApp(app(id)?), quote(&app(id)?)),
            ActionStep::Terminate(id) => Intent::Direct(Action::TerminateApp(app(id)?), quote(&app(id)?)),
            &ActionStep::Turn(orientation) => Intent::Direct(Action::Rotate(orientation), String::new()),
            ActionStep::Open(address) => Intent::Open(address.clone()),
            ActionStep::TypeIn { element, text } => {
                Intent::Type { text: text.clone(), into: Some(session::Locator::Element(argument(element))) }
            }
            ActionStep::Reload => Intent::Direct(Action::Reload, String::new()),
            ActionStep::ClearData(_) | ActionStep::RevokePermissions(_) if self.kind != Kind::Phone => {
                return Err(Error::new(
                    "Only a phone's app, or the page under test, has data and permissions that a test can reset.",
                ));
            }
            ActionStep::ClearData(id) => Intent::Direct(Action::ClearData(Some(app(id)?)), quote(&app(id)?)),
            ActionStep::RevokePermissions(id) => {
                Intent::Direct(Action::RevokePermissions(Some(app(id)?)), quote(&app(id)?))
            }
            ActionStep::Evaluate(_) => return Err(Error::new("A script is no input.")),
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

/// Whether the target, or its server, is ours to start.
fn has_launch(plan: &Plan) -> bool {
    plan.options().launch.is_some() || matches!(plan.target(), Target::App(_))
}

fn not_running() -> Error {
    Error::new("The app is not running: it takes a launch_app after terminate_app.")
}

/// Whether it has a key that a terminal turns into a signal.
fn is_interrupt(action: &ActionStep) -> bool {
    let is_signal = |chord: &Chord| chord.modifiers.ctrl && matches!(chord.key, Key::Char('c' | 'C' | '\\'));
    match action {
        ActionStep::Press(keys) => Chord::parse_all(keys).is_ok_and(|chords| chords.iter().any(is_signal)),
        ActionStep::Type(text) => text.contains(['\x03', '\x1c']),
        _ => false,
    }
}
