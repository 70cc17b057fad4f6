//! Turns a row of screens into lines that come and go. A line that only scrolls stays the same line.

use std::collections::VecDeque;
use std::time::Duration;

use super::echo::{Echoes, NewLine};
use super::glyph::CELL;
use super::screen::Screen;
use crate::adapter::{Observation, Sink};
use crate::model::{Moment, Rect, TextLine, TextOrigin, ms};

/// Of the lines that scroll by between two frames, this many of the newest can still be waited for.
const MAX_UNSEEN: usize = 5000;

/// A line that scrolled by was printed all the same, so it is given the least time that counts as being shown.
const GLIMPSE: Duration = ms(5);
/// Of a line that scrolled by, this many bytes can be waited for.
const LONGEST: usize = 1900;

struct Known {
    key: u64,
    text: String,
    rect: Rect,
    shown: Moment,
    /// Where its echo of our typing begins.
    echo: Option<usize>,
}

pub struct History {
    sink: Sink,
    /// From the top of the screen down.
    on_screen: Vec<Known>,
    /// Lines that scrolled off before any frame showed them.
    unseen: VecDeque<(Moment, String, TextOrigin)>,
    echoes: Echoes,
    /// Lines of the last frame that have scrolled off.
    departed: Vec<String>,
    missed: Option<Moment>,
    has_scrolled: bool,
    flushed: Moment,
    last_key: u64,
}

impl History {
    pub fn new(sink: Sink) -> Self {
        Self {
            sink,
            on_screen: Vec::new(),
            unseen: VecDeque::new(),
            echoes: Echoes::default(),
            departed: Vec::new(),
            missed: None,
            has_scrolled: false,
            flushed: Moment::now(),
            last_key: 0,
        }
    }

    /// `text` is about to be typed.
    pub fn expect_echo(&mut self, text: &str) {
        self.echoes.expect(Moment::now(), text, self.on_screen.iter().map(|known| known.text.as_str()));
    }

    fn origin(&mut self, at: Moment, line: &NewLine) -> TextOrigin {
        self.echoes.find(at, line).map_or(TextOrigin::App, TextOrigin::Echo)
    }

    pub fn scroll_off(&mut self, at: Moment, text: &str) {
        self.has_scrolled = true;
        let mut replaces_echo = None;
        // The last line that a frame showed may have grown since, and a wrapped one may have lost its beginning.
        if let Some(index) =
            self.on_screen.iter().position(|known| text.starts_with(&known.text) || text.ends_with(&known.text))
        {
            let known = self.on_screen.remove(index);
            self.sink.send(Observation::TextMoved(known.key, None));
            self.sink.text_gone(at.max(known.shown + GLIMPSE), known.key);
            if known.text == text {
                self.departed.push(known.text);
                return;
            }
            replaces_echo = known.echo;
        }
        if !text.is_empty() {
            let spare = (self.unseen.len() == MAX_UNSEEN).then(|| self.unseen.pop_front()).flatten();
            self.missed = self.missed.max(spare.as_ref().map(|&(at, ..)| at)).max((text.len() > LONGEST).then_some(at));
            let mut line = spare.map(|(_, line, _)| line).unwrap_or_default();
            line.clear();
            line.push_str(&text[..text.floor_char_boundary(LONGEST)]);
            let origin = self.origin(at, &NewLine { text: &line, replaces_echo, before_cursor: None });
            self.unseen.push_back((at, line, origin));
        }
    }

    fn new_key(&mut self) -> u64 {
        self.last_key += 1;
        self.last_key
    }

    pub fn update(&mut self, at: Moment, screen: &Screen, is_finished: bool, is_full_screen: bool) {
        if std::mem::take(&mut self.has_scrolled) {
            self.sink.send(Observation::Scrolled(at));
        }
        if let Some(missed) = self.missed.take() {
            self.sink.send(Observation::TextMissed(missed));
        }
        // A program that clears and redraws pushes copies of its screen off the top, and those are nothing new.
        let (lines, mut redrawn) = (screen.lines(), std::mem::take(&mut self.departed));
        redrawn.retain(|text| lines.iter().any(|(own, _)| own == text));
        if !redrawn.is_empty() {
            self.unseen.retain(|(_, text, _)| !redrawn.contains(text));
        }
        if is_finished || at - self.flushed >= ms(500) {
            self.flushed = at;
            for (at, text, origin) in std::mem::take(&mut self.unseen) {
                let key = self.new_key();
                self.sink.text_shown(at, key, TextLine { origin, ..TextLine::new(text, None) });
                self.sink.text_gone(at + GLIMPSE, key);
            }
        }

        let mut before = std::mem::take(&mut self.on_screen);
        let mut take = |is_it: &dyn Fn(&Known) -> bool| before.iter().position(is_it).map(|index| before.remove(index));
        // A line that has stayed in its place is matched first, so that a twin elsewhere is the new one.
        let stayed: Vec<_> =
            lines.iter().map(|(text, rect)| take(&|known| known.text == *text && known.rect == *rect)).collect();
        let matched: Vec<_> = stayed
            .into_iter()
            .zip(&lines)
            .map(|(known, (text, _))| known.or_else(|| take(&|known| known.text == *text)))
            .collect();
        let moved = matched
            .iter()
            .zip(&lines)
            .filter(|(known, (_, rect))| known.as_ref().is_some_and(|known| known.rect != *rect));
        let scrolled_in = is_full_screen && moved.count() * 2 > lines.len().max(4);
        for known in &before {
            if scrolled_in {
                self.sink.send(Observation::TextMoved(known.key, None));
            }
            self.sink.text_gone(at, known.key);
        }
        let cursor = screen.before_cursor();
        for (known, (text, rect)) in matched.into_iter().zip(lines) {
            let (key, shown) = known.as_ref().map_or_else(|| (self.new_key(), at), |known| (known.key, known.shown));
            let mut echo = known.as_ref().and_then(|known| known.echo);
            match known {
                None => {
                    let replaces_echo = before.iter().find(|old| old.rect.y == rect.y).and_then(|old| old.echo);
                    let is_in_line = |(row, _): &&(usize, String)| {
                        (rect.y..rect.bottom()).contains(&(*row as i32 * CELL.height as i32))
                    };
                    let before_cursor = cursor.as_ref().filter(is_in_line).map(|(_, text)| text.as_str());
                    let origin = self.origin(at, &NewLine { text: &text, replaces_echo, before_cursor });
                    echo = if let TextOrigin::Echo(typed) = &origin { Some(typed.start) } else { None };
                    self.sink.text_shown(at, key, TextLine { scrolled_in, origin, ..TextLine::new(&text, Some(rect)) });
                }
                Some(known) if known.rect != rect => self.sink.send(Observation::TextMoved(key, Some(rect))),
                Some(_) => {}
            }
            self.on_screen.push(Known { key, text, rect, shown, echo });
        }
    }
}
