//! The terminal's state: takes the program's bytes, answers its queries, and tells the sink what is on screen.

use std::sync::Arc;

use alacritty_terminal::Term;
use alacritty_terminal::event::{Event as TermEvent, EventListener, WindowSize};
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::{Config, Osc52, TermMode};
use alacritty_terminal::vte::ansi::{Processor, Rgb};
use parking_lot::Mutex;

use super::history::History;
use super::palette;
use super::screen::{self, CELL, Screen};
use super::transcript::Transcript;
use crate::adapter::{Signal, Sink};
use crate::model::{Event, EventKind, Exit, Moment, Output, Picture, Size, Source};

/// Rows that scroll off are collected after each slice, so the scrollback need only hold one slice's worth.
const SLICE: usize = 1024;
const END_OF_SYNC: &[u8] = b"\x1b[?2026l";
const ERASE_SCROLLBACK: &[u8] = b"\x1b[3J";

struct Extent(Size);

impl Dimensions for Extent {
    fn total_lines(&self) -> usize {
        self.screen_lines()
    }

    fn screen_lines(&self) -> usize {
        self.0.height as usize
    }

    fn columns(&self) -> usize {
        self.0.width as usize
    }
}

/// Queries, each made from the state at its own place in the output.
#[derive(Clone, Default)]
pub struct Queries(Arc<Mutex<Vec<TermEvent>>>);

impl EventListener for Queries {
    fn send_event(&self, event: TermEvent) {
        if matches!(event, TermEvent::PtyWrite(_) | TermEvent::ColorRequest(..) | TermEvent::TextAreaSizeRequest(_)) {
            self.0.lock().push(event);
        }
    }
}

pub struct Emulator {
    term: Term<Queries>,
    parser: Processor,
    queries: Queries,
    answer: Box<dyn Fn(String) + Send>,
    sink: Sink,
    /// The last finished screen.
    screen: Arc<Screen>,
    history: History,
    /// `None` for a program that has a screen rather than output.
    transcript: Option<Transcript>,
    /// The beginning of a line that has partly scrolled off.
    wrapped: String,
    exit: Option<Exit>,
}

impl Emulator {
    pub fn new(size: Size, keeps_output: bool, answer: impl Fn(String) + Send + 'static, sink: Sink) -> Self {
        let (config, queries) =
            (Config { scrolling_history: 2 * SLICE, osc52: Osc52::Disabled, ..Config::default() }, Queries::default());
        Self {
            term: Term::new(config, &Extent(size), queries.clone()),
            parser: Processor::new(),
            queries,
            answer: Box::new(answer),
            history: History::new(sink.clone()),
            sink,
            screen: Arc::default(),
            transcript: keeps_output.then(Transcript::default),
            wrapped: String::new(),
            exit: None,
        }
    }

    pub fn screen(&self) -> Arc<Screen> {
        self.screen.clone()
    }

    pub fn mode(&self) -> TermMode {
        *self.term.mode()
    }

    pub fn exit(&self) -> Option<&Exit> {
        self.exit.as_ref()
    }

    pub fn is_syncing(&self) -> bool {
        self.parser.sync_timeout().sync_timeout().is_some()
    }

    /// Returns whether the bytes ended a synchronized update.
    pub fn feed(&mut self, at: Moment, bytes: &[u8]) -> bool {
        let find = |bytes: &[u8], sequence: &[u8]| {
            bytes.contains(&0x1b).then(|| bytes.windows(sequence.len()).position(|window| window == sequence)).flatten()
        };
        let mut rest = bytes;
        while !rest.is_empty() {
            let slice = &rest[..rest.len().min(SLICE)];
            // `clear` pushes the screen into the scrollback and then erases that, so it is read in between.
            let (slice, later) =
                rest.split_at(find(&slice[1..], ERASE_SCROLLBACK).map_or(slice.len(), |start| start + 1));
            self.parser.advance(&mut self.term, slice);
            self.digest(at);
            rest = later;
        }
        find(bytes, END_OF_SYNC).is_some()
    }

    pub fn end_sync(&mut self, at: Moment) {
        self.parser.stop_sync(&mut self.term);
        self.digest(at);
    }

    fn digest(&mut self, at: Moment) {
        for query in std::mem::take(&mut *self.queries.0.lock()) {
            (self.answer)(match query {
                TermEvent::PtyWrite(answer) => answer,
                TermEvent::ColorRequest(index, format) => {
                    let [r, g, b] = palette::indexed(index, self.term.colors());
                    format(Rgb { r, g, b })
                }
                TermEvent::TextAreaSizeRequest(format) => format(WindowSize {
                    num_lines: self.term.screen_lines() as u16,
                    num_cols: self.term.columns() as u16,
                    cell_width: CELL.width as u16,
                    cell_height: CELL.height as u16,
                }),
                _ => continue,
            });
        }
        for row in (1..=self.term.history_size() as i32).rev() {
            // A line that never ends must not grow without limit.
            if !screen::append_text(&self.term.grid()[Line(-row)], &mut self.wrapped) || self.wrapped.len() > 1 << 16 {
                self.transcript.iter_mut().for_each(|transcript| transcript.push(&self.wrapped));
                self.history.scroll_off(at, &self.wrapped);
                self.wrapped.clear();
            }
        }
        self.term.grid_mut().clear_history();
        if self.term.mode().contains(TermMode::ALT_SCREEN) && self.transcript.take().is_some() {
            self.sink.send(Signal::BecameInteractive);
        }
    }

    /// Makes the present screen a frame. `is_finished` is false while output is still pouring in.
    pub fn publish(&mut self, at: Moment, is_finished: bool) {
        let screen = Arc::new(Screen::of(&self.term, &self.screen));
        if screen.has_only_another_cursor_than(&self.screen) {
            self.sink.send(Signal::CursorMoved(at));
        }
        self.history.update(at, &screen, is_finished, self.term.mode().contains(TermMode::ALT_SCREEN));
        self.sink.frame(at, Picture::drawn(screen.clone()));
        self.screen = screen;
    }

    pub fn resize(&mut self, size: Size) {
        self.term.resize(Extent(size));
        self.digest(Moment::now());
        self.publish(Moment::now(), true);
    }

    pub fn finish(&mut self, at: Moment, exit: Exit) {
        self.end_sync(at);
        self.publish(at, true);
        self.sink.event(Event::now(EventKind::Exit, exit.to_string()));
        self.sink.source(Source::Exited(exit.clone()));
        self.exit = Some(exit);
    }

    /// What has scrolled off, and then what is on the screen.
    pub fn output(&self) -> Option<Output> {
        let mut on_screen = self.wrapped.clone();
        for row in 0..self.term.screen_lines() as i32 {
            if !screen::append_text(&self.term.grid()[Line(row)], &mut on_screen) {
                on_screen.push('\n');
            }
        }
        Some(self.transcript.as_ref()?.followed_by(on_screen.trim_end()))
    }
}
