//! Programs in a pseudo-terminal: `tui` for those with a screen, `cli` for those that print and end.

mod echo;
mod elements;
mod emulator;
mod font;
mod glyph;
mod history;
mod input;
mod paint;
mod palette;
mod pty;
mod pump;
mod screen;
mod shapes;
mod transcript;
mod typed_ahead;

use std::sync::Arc;
use std::time::Duration;

use alacritty_terminal::term::TermMode;
use async_trait::async_trait;
use parking_lot::Mutex;

use self::emulator::Emulator;
use self::pty::Pty;
use self::typed_ahead::{TypedAhead, Typing};
use super::{Adapter, Observation, Options, Session, Sink};
use crate::adapter::Capabilities;
use crate::model::{
    Action, Chord, Drawing, Element, Error, Handle, Key, Moment, Output, Pixels, Placement, Result, Search, Size,
    Target, TargetKind, redact,
};

const DEFAULT_VIEWPORT: Size = Size::new(100, 30);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Terminal {
    Tui,
    Cli,
}

#[async_trait]
impl Adapter for Terminal {
    fn name(&self) -> &'static str {
        match self {
            Self::Tui => "tui",
            Self::Cli => "cli",
        }
    }

    fn forms(&self) -> &'static str {
        match self {
            Self::Tui => "tui:<command>, for a full-screen program",
            Self::Cli => "cli:<command>, for one that prints and ends",
        }
    }

    fn accepts(&self, target: &Target) -> bool {
        target.after(self.name()).is_some()
    }

    fn runs_commands(&self) -> bool {
        true
    }

    fn capabilities(&self, _target: &Target) -> Capabilities {
        let kind = if *self == Self::Cli { TargetKind::Command } else { TargetKind::Terminal };
        Capabilities { fields: false, addresses: false, starts_program: true, ..Capabilities::new(kind) }
    }

    async fn readiness(&self) -> Result<String> {
        Ok("built in".into())
    }

    async fn start(&self, target: &Target, options: &Options, sink: Sink) -> Result<Box<dyn Session>> {
        let command = super::command_of(target, self.name())?;
        let size = checked_viewport(options.viewport.unwrap_or(DEFAULT_VIEWPORT))?;
        let began = Moment::now();
        let (pty, output) = Pty::spawn(command, options, size, *self == Self::Cli)?;
        if options.text_history != Some(false) {
            sink.keeps_text_history();
        }
        let emulator = Arc::new(Mutex::new(Emulator::new(size, *self == Self::Cli, pty.answerer(), sink.clone())));
        let pump = pump::start(emulator.clone(), output, began);
        let pty = Arc::new(pty);
        let typed_ahead = TypedAhead::new(&pty);
        Ok(Box::new(Running { pty, emulator, pump, sink, typed_ahead, password: Mutex::default() }))
    }
}

fn checked_viewport(size: Size) -> Result<Size> {
    if (10..=400).contains(&size.width) && (2..=150).contains(&size.height) {
        return Ok(size);
    }
    Err(Error::new(format!("A terminal cannot be {size}."))
        .next("Give it in columns and rows, from 10x2 to 400x150, such as \"120x40\"."))
}

/// One line of text as a terminal would draw it.
pub fn lettering(text: &str) -> Pixels {
    paint::Painted(screen::Screen::of_line(text).into()).draw()
}

struct Running {
    pty: Arc<Pty>,
    emulator: Arc<Mutex<Emulator>>,
    pump: pump::Pump,
    sink: Sink,
    typed_ahead: Arc<TypedAhead>,
    /// What has been typed at a password prompt, until its Enter.
    password: Mutex<String>,
}

impl Running {
    /// Tells the redactor of the keys that are about to go to a password prompt, or that may.
    fn guard(&self, action: &Action) -> Option<Typing<'_>> {
        let text = match action {
            Action::Type { text, .. } | Action::Fill { text, .. } => text.replace("\r\n", "\n").replace('\r', "\n"),
            Action::Press { chords, .. } => {
                let lines: Vec<String> = chords.split(|chord| chord.key == Key::Enter).map(Chord::typed).collect();
                lines.join("\n")
            }
            _ => return None,
        };
        let screen = self.emulator.lock().screen();
        let lines: Vec<String> = screen.lines().into_iter().map(|(line, _)| line).collect();
        let (first, is_entered) = text.split_once('\n').map_or((text.as_str(), false), |(first, _)| (first, true));
        // A password may be typed in several actions.
        let mut password = std::mem::take(&mut *self.password.lock());
        if !first.is_empty() && (self.pty.hides_input() || screen.asks_for_a_password()) {
            password += first;
            self.sink.send(Observation::Secret(password.clone()));
            *self.password.lock() = if is_entered { String::new() } else { password };
        }
        let is_form = self.emulator.lock().mode().contains(TermMode::ALT_SCREEN) && first.contains('\t');
        if is_form && lines.iter().any(|line| redact::names_a_secret(line)) {
            self.sink.conceal_later_fields(first);
        }
        (!text.is_empty()).then(|| self.typed_ahead.hold(&text, &lines))
    }
}

#[async_trait]
impl Session for Running {
    async fn perform(&self, action: Action) -> Result<()> {
        if let Some(exit) = self.emulator.lock().exit() {
            return Err(Error::new(format!("The program has ended, with {exit}."))
                .next("verify_from_buffer still shows what it did. Call start_buffer to run it again."));
        }
        let resized = match action {
            Action::Resize(size) => Some(size),
            Action::Rotate(orientation) => {
                let turned = orientation.of(self.emulator.lock().screen().size());
                Some(Size::new(turned.width / glyph::CELL.width, turned.height / glyph::CELL.height))
            }
            _ => None,
        };
        if let Some(size) = resized {
            self.emulator.lock().resize(checked_viewport(size)?);
            return self.pty.resize(size);
        }
        let mode = self.emulator.lock().mode();
        let strokes = input::encode(&action, mode)?;
        let typing = self.guard(&action);
        action.typed().iter().for_each(|text| self.emulator.lock().expect_echo(text));
        for (index, stroke) in strokes.into_iter().enumerate() {
            let after = |error: Error| if index > 0 { error.after_input() } else { error };
            self.pty.write(stroke.bytes).await.map_err(after)?;
            if stroke.pause > Duration::ZERO {
                tokio::time::sleep(stroke.pause).await;
            }
        }
        if let Some(typing) = typing {
            typing.finish().await;
        }
        Ok(())
    }

    async fn elements(&self, search: &Search) -> Result<Vec<Element>> {
        Ok(elements::list(&self.emulator.lock().screen(), search))
    }

    async fn locate(&self, element: &Handle) -> Result<Placement> {
        Ok(elements::locate(&self.emulator.lock().screen(), element))
    }

    async fn catch_up(&self) -> Result<()> {
        self.pump.catch_up().await;
        Ok(())
    }

    fn output(&self) -> Option<Output> {
        self.emulator.lock().output()
    }

    async fn stop(&self) {
        self.pty.end().await;
    }
}
