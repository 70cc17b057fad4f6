//! Real input, through the XTEST extension.

use std::collections::VecDeque;

use x11rb::connection::RequestConnection;
use x11rb::protocol::xproto::{self, ConnectionExt as _};
use x11rb::protocol::xtest;

use super::super::platform::{Stroke, StrokeSender};
use super::display::{Asked, Display, Failure};
use super::keyboard::Keyboard;
use super::news::News;
use crate::model::{Button, Chord, Error, Key, Point, Result};

/// About what toolkits scroll for one notch of the wheel.
const NOTCH: u32 = 60;

pub struct Input<'a> {
    display: &'a Display,
    news: &'a News,
    window: Option<u32>,
    keyboard: Option<Keyboard<'a>>,
    /// The keys that are still to be pressed.
    coming: VecDeque<Key>,
}

impl<'a> Input<'a> {
    pub(super) fn new(display: &'a Display, news: &'a News, window: Option<u32>) -> Asked<Self> {
        match display.x.extension_information(xtest::X11_EXTENSION_NAME)? {
            Some(_) => Ok(Self { display, news, window, keyboard: None, coming: VecDeque::new() }),
            None => Err(Failure(
                Error::new("The display lacks the XTEST extension, so it takes no input.")
                    .next("Enable it in the X server."),
            )),
        }
    }

    fn fake(&self, kind: u8, detail: u8, at: Point) -> Asked<()> {
        let display = self.display;
        xtest::fake_input(&display.x, kind, detail, 0, display.root, at.x as i16, at.y as i16, 0)?;
        Ok(())
    }

    fn button(&self, number: u8, is_down: bool) -> Asked<()> {
        self.fake(
            if is_down { xproto::BUTTON_PRESS_EVENT } else { xproto::BUTTON_RELEASE_EVENT },
            number,
            Point::default(),
        )
    }

    /// The physical button that acts as `number`, which differs for a left-handed user.
    fn physical(&self, number: u8) -> Asked<u8> {
        let map = self.display.x.get_pointer_mapping()?.reply()?.map;
        Ok(map.iter().position(|&own| own == number).map_or(number, |index| index as u8 + 1))
    }

    fn strike(&mut self, stroke: Stroke) -> Asked<()> {
        let chord = match stroke {
            Stroke::Move(at, _) => return self.fake(xproto::MOTION_NOTIFY_EVENT, 0, at),
            Stroke::Button { button, is_down, .. } => {
                let number =
                    [Button::Left, Button::Middle, Button::Right].iter().position(|&own| own == button).unwrap_or(0);
                return self.button(self.physical(number as u8 + 1)?, is_down);
            }
            Stroke::Wheel(by) => {
                for (length, back, forth) in [(by.y, 4, 5), (by.x, 6, 7)] {
                    let number = self.physical(if length < 0 { back } else { forth })?;
                    for _ in 0..length.unsigned_abs().div_ceil(NOTCH).min(2000) {
                        self.button(number, true).and(self.button(number, false))?;
                    }
                }
                return Ok(());
            }
            Stroke::Chord(chord) => chord,
            Stroke::Character(c) => Chord::plain(Key::Char(c)),
        };
        let keyboard = self.keyboard.take().map_or_else(|| Keyboard::take(self.display, self.news, self.window), Ok)?;
        self.coming.pop_front();
        self.keyboard.insert(keyboard).press(chord, &self.coming)
    }
}

impl StrokeSender for Input<'_> {
    fn foresee(&mut self, strokes: &[Stroke]) {
        let key = |stroke: &Stroke| match *stroke {
            Stroke::Chord(chord) => Some(chord.key),
            Stroke::Character(c) => Some(Key::Char(c)),
            _ => None,
        };
        self.coming = strokes.iter().filter_map(key).collect();
    }

    fn send(&mut self, stroke: Stroke) -> Result<()> {
        let synchronise = |input: &Self| Ok::<_, Failure>(input.display.x.get_input_focus()?.reply()?);
        Ok(self.strike(stroke).and_then(|()| synchronise(self)).map(drop)?)
    }
}
