//! The terminal's state: takes the program's bytes, answers its queries, and tells the sink what is on screen.

use std::sync::Arc;

use alacritty_terminal::Term;
use alacritty_terminal::event::{Event as TermEvent, EventListener, WindowSize};
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::Cell;
use alacritty_terminal::term::{Config, Osc52, TermMode};
use alacritty_terminal::vte::ansi::{Processor, Rgb};
use parking_lot::Mutex;

use super::glyph::CELL;
use super::history::History;
use super::paint::Painted;
use super::screen::Screen;
use super::transcript::Transcript;
use super::{palette, screen};
use crate::adapter::{Observation, Sink};
use crate::model::{Event, EventKind, Exit, Moment, Output, Picture, Size, Source};

/// Rows that scroll off are collected after each slice, so the scrollback need only hold one slice's worth.
const SLICE: usize = 1024;
const END_OF_SYNC: &[u8] = b"\x1b[?2026l";
const ERASE_SCROLLBACK: &[u8] = b"\x1b[3J";
const RESET: &[u8] = b"\x1bc";
const PUSH_SCREEN_OFF: &[u8] = b"\x1b[2J";
const CANCEL: u8 = 0x18;
const LONGEST_SEQUENCE: usize = 1 << 20;
const MAX_ACCENTS: usize = 32;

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
    /// Bytes since the last one that would end a title or a like sequence.
    unterminated: usize,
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
            unterminated: 0,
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

    /// `text` is about to be typed, so a line that shows it may be only its echo.
    pub fn expect_echo(&mut self, text: &str) {
        self.history.expect_echo(text);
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
            // These two erase what has not been read yet, so each starts a slice of its own.
            let eraser = [ERASE_SCROLLBACK, RESET].into_iter().filter_map(|sequence| find(&slice[1..], sequence)).min();
            let (slice, later) = rest.split_at(eraser.map_or(slice.len(), |start| start + 1));
            if slice.starts_with(RESET) {
                self.parser.advance(&mut self.term, PUSH_SCREEN_OFF);
                self.digest(at);
            }
            self.parser.advance(&mut self.term, slice);
            self.digest(at);
            self.curb(slice);
            rest = later;
        }
        find(bytes, END_OF_SYNC).is_some()
    }

    /// The emulator would let an endless title, or endless accents on one letter, take all memory.
    fn curb(&mut self, slice: &[u8]) {
        self.unterminated = if slice.contains(&0x1b) { 0 } else { self.unterminated + slice.len() };
        // Outside a sequence this does nothing, but it must not come inside a character.
        if self.unterminated > LONGEST_SEQUENCE
            && (slice.last().is_some_and(u8::is_ascii) || self.unterminated > 8 * LONGEST_SEQUENCE)
        {
            self.parser.advance(&mut self.term, &[CANCEL]);
            self.unterminated = 0;
        }
        if !slice.is_ascii() {
            let line = self.term.grid().cursor.point.line;
            let is_heaped = |cell: &&mut Cell| cell.zerowidth().is_some_and(|marks| marks.len() > MAX_ACCENTS);
            self.term.grid_mut()[line][..].iter_mut().filter(is_heaped).for_each(|cell| cell.extra = None);
        }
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
        // Only a synchronized update can bring this much at once.
        if self.term.history_size() >= 2 * SLICE {
            self.transcript.iter_mut().for_each(|transcript| transcript.push("[some lines may be missing here]"));
            self.sink.send(Observation::TextMissed(at));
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
            self.sink.send(Observation::BecameInteractive("tui".into()));
        }
    }

    /// Makes the present screen a frame. `is_finished` is false while output is still pouring in.
    pub fn publish(&mut self, at: Moment, is_finished: bool) {
        let screen = Arc::new(Screen::of(&self.term, &self.screen));
        if screen.has_only_another_cursor_than(&self.screen) {
            self.sink.send(Observation::CursorMoved(at));
        }
        self.history.update(at, &screen, is_finished, self.term.mode().contains(TermMode::ALT_SCREEN));
        self.sink.frame(at, Picture::drawn(Arc::new(Painted(screen.clone()))));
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
