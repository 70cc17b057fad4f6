//! The keyboard, while it is set up for typing. Dropping it gives the user's own back.

use std::collections::VecDeque;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ConnectionExt as _, ModMask};
use x11rb::protocol::{xkb, xtest};

use super::display::{Asked, Display, Failure};
use super::keymap::{self, Keymap};
use super::news::News;
use crate::model::{Chord, Error, Key, ms};

const DEVICE: xkb::DeviceSpec = 0x100;

pub struct Keyboard<'a> {
    display: &'a Display,
    news: &'a News,
    window: Option<u32>,
    keymap: Keymap,
    spare: Vec<u8>,
    /// The symbols that the first spare keys have been given.
    bound: Vec<u32>,
    /// The layout and the Caps Lock that the user had on.
    locks: Option<(xkb::Group, ModMask)>,
}

/// Presses them in order, and releases them the other way round.
fn tap(display: &Display, codes: &[u8]) -> Asked<()> {
    let presses = codes.iter().map(|&code| (xproto::KEY_PRESS_EVENT, code));
    for (kind, code) in presses.chain(codes.iter().rev().map(|&code| (xproto::KEY_RELEASE_EVENT, code))) {
        xtest::fake_input(&display.x, kind, code, 0, display.root, 0, 0, 0)?;
    }
    Ok(())
}

fn read_keymap(display: &Display) -> Asked<Keymap> {
    let (first, last) = (display.x.setup().min_keycode, display.x.setup().max_keycode);
    let reply = display.x.get_keyboard_mapping(first, last - first + 1)?.reply()?;
    Ok(Keymap { first_code: first, width: reply.keysyms_per_keycode.into(), symbols: reply.keysyms })
}

fn lock(display: &Display, (group, caps): (xkb::Group, ModMask)) -> Asked<()> {
    xkb::latch_lock_state(&display.x, DEVICE, ModMask::LOCK, caps, true, group, ModMask::default(), false, 0)?;
    Ok(())
}

/// Gives `codes`, which are in order, a symbol each, or none.
fn bind(display: &Display, codes: &[u8], symbols: &[u32]) -> Asked<()> {
    // Xwayland 22 refuses a map that comes without the keys' types.
    bind_at_once(display, codes, symbols).or_else(|_| {
        codes.iter().enumerate().try_for_each(|(index, &code)| {
            // With one symbol alone, a capital letter would stand for its small one.
            let both_levels = [symbols.get(index).copied().unwrap_or(0); 2];
            super::display::done(&display.x, display.x.change_keyboard_mapping(1, code, 2, &both_levels)?)
        })
    })
}

/// It is one request, because a window manager may spend 50 ms on each change, and takes no click meanwhile.
fn bind_at_once(display: &Display, codes: &[u8], symbols: &[u32]) -> Asked<()> {
    let (Some(&first), Some(&last)) = (codes.first(), codes.last()) else { return Ok(()) };
    let (x, count, part) = (&display.x, last - first + 1, xkb::MapPart::KEY_SYMS);
    let map =
        xkb::get_map(x, DEVICE, 0u16.into(), part, 0, 0, first, count, 0, 0, 0, 0, 0u16.into(), 0, 0, 0, 0, 0, 0)?
            .reply()?;
    let mut keys = map.map.syms_rtrn.unwrap_or_default();
    for (index, code) in codes.iter().enumerate() {
        let syms: Vec<u32> = symbols.get(index).into_iter().copied().collect();
        let key = xkb::KeySymMap { kt_index: [0; 4], group_info: syms.len() as u8, width: 1, syms };
        keys.get_mut(usize::from(code - first)).into_iter().for_each(|known| *known = key.clone());
    }
    let total = keys.iter().map(|key| key.syms.len() as u16).sum();
    let (values, low, high) = (xkb::SetMapAux::new().syms(keys), map.min_key_code, map.max_key_code);
    #[rustfmt::skip]
    let request = xkb::set_map(
        x, DEVICE, 0u16.into(), low, high, 0, 0, first, count, total, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0u16.into(), &values,
    )?;
    super::display::done(x, request)
}

impl<'a> Keyboard<'a> {
    pub(super) fn take(display: &'a Display, news: &'a News, window: Option<u32>) -> Asked<Self> {
        // The keyboard takes on the layout of whichever device was used last, so ours presses a key that means nothing.
        tap(display, read_keymap(display)?.spare().last().copied().as_slice())?;
        xkb::use_extension(&display.x, 1, 0)?.reply()?;
        let (state, keymap) = (xkb::get_state(&display.x, DEVICE)?.reply()?, read_keymap(display)?);
        let plain = (xkb::Group::M1, ModMask::default());
        let locks = Some((state.locked_group, state.locked_mods & ModMask::LOCK)).filter(|&locks| locks != plain);
        locks.iter().try_for_each(|_| lock(display, plain))?;
        Ok(Self { display, news, window, spare: keymap.spare(), keymap, bound: Vec::new(), locks })
    }

    /// An app looks a key up when it gets to it, so a spare key must keep its symbol until then.
    fn let_the_app_catch_up(&self) {
        let display = self.display;
        let _ = display.x.get_input_focus().map(|cookie| cookie.reply());
        self.window.map(|window| self.news.ping(display, window));
        std::thread::sleep(ms(40));
    }

    /// The key that gives `symbol`, after binding it and as many of the `coming` ones as there are spare keys.
    fn spare_for(&mut self, symbol: u32, coming: &VecDeque<Key>) -> Asked<u8> {
        if !self.bound.contains(&symbol) {
            if !self.bound.is_empty() {
                self.let_the_app_catch_up();
            }
            self.bound.clear();
            for wanted in [symbol].into_iter().chain(coming.iter().copied().map(keymap::symbol)) {
                if self.bound.len() < self.spare.len()
                    && !self.bound.contains(&wanted)
                    && self.keymap.find(wanted).is_none()
                {
                    self.bound.push(wanted);
                }
            }
            bind(self.display, &self.spare, &self.bound)?;
        }
        self.bound.iter().position(|&own| own == symbol).map(|index| self.spare[index]).ok_or_else(|| {
            Failure(Error::new("The keyboard has neither that character nor a spare key for it.").next("Leave it out."))
        })
    }

    pub(super) fn press(&mut self, Chord { modifiers, key }: Chord, coming: &VecDeque<Key>) -> Asked<()> {
        let symbol = keymap::symbol(key);
        let (code, is_shifted) = match self.keymap.find(symbol) {
            Some(found) => found,
            None => (self.spare_for(symbol, coming)?, false),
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
            .map(|(_, symbol)| self.keymap.find(symbol).map(|(code, _)| code));
        let codes: Option<Vec<u8>> = held.chain([Some(code)]).collect();
        let lacking = || Failure(Error::new("The keyboard lacks that modifier key.").next("Take another way."));
        tap(self.display, &codes.ok_or_else(lacking)?)
    }
}

impl Drop for Keyboard<'_> {
    fn drop(&mut self) {
        let display = self.display;
        if !self.bound.is_empty() || self.locks.is_some() {
            self.let_the_app_catch_up();
            let _ = bind(display, if self.bound.is_empty() { &[] } else { &self.spare }, &[]);
            self.locks.map(|locks| lock(display, locks));
            let _ = display.x.get_input_focus().map(|cookie| cookie.reply());
        }
    }
}
