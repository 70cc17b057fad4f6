//! Real input, through the XTEST extension.

use x11rb::connection::RequestConnection;
use x11rb::protocol::xproto::{self, ConnectionExt as _, ModMask};
use x11rb::protocol::{xkb, xtest};

use super::super::platform::{Hands, Stroke};
use super::keymap::{self, Keymap};
use super::{Asked, Failure, X11};
use crate::model::{Button, Chord, Error, Key, Point, Result, ms};

/// About what toolkits scroll for one notch of the wheel.
const NOTCH: u32 = 60;

pub struct Input<'a> {
    desktop: &'a X11,
    window: Option<u32>,
    keyboard: Option<Keyboard>,
}

/// The keyboard, while it is set up for typing.
struct Keyboard {
    keymap: Keymap,
    spare: Vec<u8>,
    /// The symbols that the first spare keys have been given.
    bound: Vec<u32>,
    /// How many have been used at all.
    used: usize,
    /// The layout and the Caps Lock that the user had on.
    locks: Option<(xkb::Group, ModMask)>,
}

impl<'a> Input<'a> {
    pub(super) fn new(desktop: &'a X11, window: Option<u32>) -> Asked<Self> {
        match desktop.display.x.extension_information(xtest::X11_EXTENSION_NAME)? {
            Some(_) => Ok(Self { desktop, window, keyboard: None }),
            None => Err(Failure(
                Error::new("The display lacks the XTEST extension, so it takes no input.")
                    .next("Enable it in the X server."),
            )),
        }
    }

    fn fake(&self, kind: u8, detail: u8, at: Point) -> Asked<()> {
        let display = &self.desktop.display;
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
        let map = self.desktop.display.x.get_pointer_mapping()?.reply()?.map;
        Ok(map.iter().position(|&own| own == number).map_or(number, |index| index as u8 + 1))
    }

    /// Presses them in order, and releases them the other way round.
    fn tap(&self, codes: &[u8]) -> Asked<()> {
        codes.iter().try_for_each(|&code| self.fake(xproto::KEY_PRESS_EVENT, code, Point::default()))?;
        codes.iter().rev().try_for_each(|&code| self.fake(xproto::KEY_RELEASE_EVENT, code, Point::default()))
    }

    fn keymap(&self) -> Asked<Keymap> {
        let (x, setup) = (&self.desktop.display.x, x11rb::connection::Connection::setup(&self.desktop.display.x));
        let reply = x.get_keyboard_mapping(setup.min_keycode, setup.max_keycode - setup.min_keycode + 1)?.reply()?;
        Ok(Keymap { first_code: setup.min_keycode, width: reply.keysyms_per_keycode.into(), symbols: reply.keysyms })
    }

    fn lock(&self, (group, caps): (xkb::Group, ModMask)) -> Asked<()> {
        let (keyboard, none) = (xkb::ID::USE_CORE_KBD.into(), ModMask::default());
        xkb::latch_lock_state(&self.desktop.display.x, keyboard, ModMask::LOCK, caps, true, group, none, false, 0)?;
        Ok(())
    }

    fn take_keyboard(&self) -> Asked<Keyboard> {
        let x = &self.desktop.display.x;
        // The keyboard takes on the layout of whichever device was used last, so ours presses a key that means nothing.
        self.tap(self.keymap()?.spare().last().copied().as_slice())?;
        let state = || {
            xkb::use_extension(x, 1, 0).ok()?.reply().ok()?;
            xkb::get_state(x, xkb::ID::USE_CORE_KBD.into()).ok()?.reply().ok()
        };
        let plain = (xkb::Group::M1, ModMask::default());
        let locks = state()
            .map(|state| (state.locked_group, state.locked_mods & ModMask::LOCK))
            .filter(|&locks| locks != plain);
        locks.iter().try_for_each(|_| self.lock(plain))?;
        let keymap = self.keymap()?;
        Ok(Keyboard { spare: keymap.spare(), keymap, bound: Vec::new(), used: 0, locks })
    }

    /// An app looks a key up when it gets to it, so a spare key must keep its symbol until then.
    fn let_the_app_catch_up(&self) {
        let _ = self.desktop.display.x.get_input_focus().map(|cookie| cookie.reply());
        self.window.map(|window| self.desktop.news.ping(&self.desktop.display, window));
        std::thread::sleep(ms(40));
    }

    fn bind(&self, code: u8, symbol: u32) -> Asked<()> {
        let x = &self.desktop.display.x;
        super::done(x, x.change_keyboard_mapping(1, code, 2, &[symbol, symbol])?)
    }

    fn press(&self, keyboard: &mut Keyboard, Chord { modifiers, key }: Chord) -> Asked<()> {
        let symbol = keymap::symbol(key);
        let (code, is_shifted) =
            match (keyboard.keymap.find(symbol), keyboard.bound.iter().position(|&own| own == symbol)) {
                (Some(found), _) => found,
                (None, Some(index)) => (keyboard.spare[index], false),
                (None, None) if keyboard.spare.is_empty() => {
                    return Err(Failure(
                        Error::new("The keyboard has neither that character nor a spare key for it.")
                            .next("Leave it out."),
                    ));
                }
                (None, None) => {
                    if keyboard.bound.len() == keyboard.spare.len() {
                        self.let_the_app_catch_up();
                        keyboard.bound.clear();
                    }
                    let code = keyboard.spare[keyboard.bound.len()];
                    keyboard.bound.push(symbol);
                    keyboard.used = keyboard.used.max(keyboard.bound.len());
                    self.bind(code, symbol).map(|()| (code, false))?
                }
            };
        let held = [
            (modifiers.ctrl, keymap::CONTROL),
            (modifiers.alt, keymap::ALT),
            (modifiers.meta, keymap::SUPER),
            (modifiers.shift || is_shifted, keymap::SHIFT),
        ];
        let held = held
            .into_iter()
            .filter(|&(is_held, _)| is_held)
            .map(|(_, symbol)| keyboard.keymap.find(symbol).map(|(code, _)| code));
        let codes: Option<Vec<u8>> = held.chain([Some(code)]).collect();
        self.tap(
            &codes.ok_or_else(|| {
                Failure(Error::new("The keyboard lacks that modifier key.").next("Take another way."))
            })?,
        )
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
        let mut keyboard = self.keyboard.take().map_or_else(|| self.take_keyboard(), Ok)?;
        let pressed = self.press(&mut keyboard, chord);
        self.keyboard = Some(keyboard);
        pressed
    }
}

impl Hands for Input<'_> {
    fn send(&mut self, stroke: Stroke) -> Result<()> {
        let synchronise = |input: &Self| Ok::<_, Failure>(input.desktop.display.x.get_input_focus()?.reply()?);
        Ok(self.strike(stroke).and_then(|()| synchronise(self)).map(drop)?)
    }
}

impl Drop for Input<'_> {
    fn drop(&mut self) {
        let Some(keyboard) = self.keyboard.take().filter(|keyboard| keyboard.used > 0 || keyboard.locks.is_some())
        else {
            return;
        };
        self.let_the_app_catch_up();
        keyboard.spare[..keyboard.used].iter().for_each(|&code| _ = self.bind(code, 0));
        keyboard.locks.map(|locks| self.lock(locks));
        let _ = self.desktop.display.x.get_input_focus().map(|cookie| cookie.reply());
    }
}
