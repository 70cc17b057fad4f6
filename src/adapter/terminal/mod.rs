//! Programs in a pseudo-terminal: `tui` for those with a screen, `cli` for those that print and end.

mod echo;
mod elements;
mod emulator;
mod font;
mod history;
mod input;
mod paint;
mod palette;
mod pty;
mod pump;
mod screen;
mod shapes;
mod transcript;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;

use self::emulator::Emulator;
use self::pty::Pty;
use super::{Ability, Adapter, Options, Session, Signal, Sink};
use crate::model::{
    Action, Chord, Drawing, Element, Error, Handle, Moment, Output, Pixels, Placement, Result, Search, Size, Target,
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

    fn lacks(&self) -> &'static [Ability] {
        &[Ability::Fields, Ability::Addresses, Ability::SeeingOthers, Ability::Scripts]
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
        Ok(Box::new(Running { pty, emulator, pump, sink }))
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
    screen::Screen::of_line(text).draw()
}

struct Running {
    pty: Pty,
    emulator: Arc<Mutex<Emulator>>,
    pump: pump::Pump,
    sink: Sink,
}

impl Running {
    /// Keys that are about to be typed at a password prompt must not show up in a label.
    fn note_secret(&self, action: &Action) {
        let typed = match action {
            Action::Type { text, .. } | Action::Fill { text, .. } => text.clone(),
            Action::Press { chords, .. } => Chord::typed(chords),
            _ => return,
        };
        if !typed.is_empty() && (self.pty.hides_input() || self.emulator.lock().screen().asks_for_a_password()) {
            self.sink.send(Signal::Secret(typed));
        }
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
                Some(Size::new(turned.width / screen::CELL.width, turned.height / screen::CELL.height))
            }
            _ => None,
        };
        if let Some(size) = resized {
            self.emulator.lock().resize(checked_viewport(size)?);
            return self.pty.resize(size);
        }
        let mode = self.emulator.lock().mode();
        let strokes = input::encode(&action, mode)?;
        self.note_secret(&action);
        action.typed().iter().for_each(|text| self.emulator.lock().expect_echo(text));
        for (index, stroke) in strokes.into_iter().enumerate() {
            let after = |error: Error| if index > 0 { error.after_input() } else { error };
            self.pty.write(stroke.bytes).await.map_err(after)?;
            if stroke.pause > Duration::ZERO {
                tokio::time::sleep(stroke.pause).await;
            }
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
