//! Real input, as events at the system's own tap.

use objc2_core_foundation::{CFRetained, CGPoint};
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventFlags, CGEventTapLocation, CGEventType, CGMouseButton, CGScrollEventUnit,
};

use super::super::conversions::{key_code, latin_key};
use super::super::platform::{Stroke, StrokeSender};
use crate::model::{Button, Chord, Error, Key, Point, Result};

/// The keys up to this one type characters.
const LAST_CHARACTER_KEY: u16 = 50;

pub struct Input;

type Made = Option<CFRetained<CGEvent>>;

/// All are made before any is sent, so that no press goes without its release.
fn post(events: Vec<Made>) -> Result<()> {
    let events: Option<Vec<_>> = events.into_iter().collect();
    let events =
        events.ok_or_else(|| Error::new("macOS made no input event.").next("Check that the desktop is not locked."))?;
    events.iter().for_each(|event| CGEvent::post(CGEventTapLocation::HIDEventTap, Some(event)));
    Ok(())
}

fn mouse(kind: CGEventType, at: Point, button: CGMouseButton, click: u8) -> Made {
    let event = CGEvent::new_mouse_event(None, kind, CGPoint::new(at.x.into(), at.y.into()), button)?;
    CGEvent::set_integer_value_field(Some(&event), CGEventField::MouseEventClickState, click.into());
    CGEvent::set_flags(Some(&event), CGEventFlags::empty());
    Some(event)
}

fn key(code: u16, is_down: bool, flags: CGEventFlags) -> Made {
    let event = CGEvent::new_keyboard_event(None, code, is_down)?;
    CGEvent::set_flags(Some(&event), flags);
    Some(event)
}

fn character(c: char) -> Vec<Made> {
    let mut buffer = [0; 2];
    let units = c.encode_utf16(&mut buffer);
    // SAFETY: the length is that of the text.
    let spell = |event: &CFRetained<CGEvent>| unsafe {
        CGEvent::keyboard_set_unicode_string(Some(event), units.len() as _, units.as_ptr())
    };
    [true, false].map(|is_down| key(0, is_down, CGEventFlags::empty()).inspect(spell)).into()
}

/// The key that types `c` in the present layout. On a French keyboard, the American one for A would quit the app.
fn key_for(c: char) -> Option<u16> {
    (0..=LAST_CHARACTER_KEY).find(|&code| {
        let (event, mut length, mut units) = (key(code, true, CGEventFlags::empty()), 0, [0; 4]);
        // SAFETY: the most that it may write is the length of `units`.
        unsafe { CGEvent::keyboard_get_unicode_string(event.as_deref(), 4, &mut length, units.as_mut_ptr()) };
        length == 1 && u32::from(units[0]) == u32::from(c.to_ascii_lowercase())
    })
}

fn chord(Chord { modifiers, key: pressed }: Chord) -> Result<Vec<Made>> {
    let code = match pressed {
        Key::Char(c) if modifiers == Default::default() && (c.is_uppercase() || key_for(c).is_none()) => {
            return Ok(character(c));
        }
        Key::Char(c) => key_for(c).or_else(|| latin_key(c)),
        named => key_code(named),
    };
    let code = code.ok_or_else(|| {
        Error::new("The keyboard has no such key.").next("Name the key that is pressed, with Shift if need be.")
    })?;
    let held = [
        (modifiers.ctrl, 59, CGEventFlags::MaskControl),
        (modifiers.alt, 58, CGEventFlags::MaskAlternate),
        (modifiers.shift, 56, CGEventFlags::MaskShift),
        (modifiers.meta, 55, CGEventFlags::MaskCommand),
    ];
    let (mut flags, mut events, mut releases) = (CGEventFlags::empty(), Vec::new(), Vec::new());
    for (_, code, flag) in
        held.into_iter().filter(|&(is_held, ..)| is_held).chain([(true, code, CGEventFlags::empty())])
    {
        releases.insert(0, key(code, false, flags));
        flags |= flag;
        events.push(key(code, true, flags));
    }
    events.append(&mut releases);
    Ok(events)
}

impl StrokeSender for Input {
    fn send(&mut self, stroke: Stroke) -> Result<()> {
        post(match stroke {
            Stroke::Move(at, None) => vec![mouse(CGEventType::MouseMoved, at, CGMouseButton::Left, 0)],
            Stroke::Move(at, Some(_)) => vec![mouse(CGEventType::LeftMouseDragged, at, CGMouseButton::Left, 1)],
            Stroke::Button { at, button, is_down, click } => {
                let (button, kinds) = match button {
                    Button::Left => (CGMouseButton::Left, [CGEventType::LeftMouseUp, CGEventType::LeftMouseDown]),
                    Button::Right => (CGMouseButton::Right, [CGEventType::RightMouseUp, CGEventType::RightMouseDown]),
                    Button::Middle => (CGMouseButton::Center, [CGEventType::OtherMouseUp, CGEventType::OtherMouseDown]),
                };
                vec![mouse(kinds[usize::from(is_down)], at, button, click)]
            }
            Stroke::Wheel(by) => {
                vec![CGEvent::new_scroll_wheel_event2(None, CGScrollEventUnit::Pixel, 2, -by.y, -by.x, 0)]
            }
            Stroke::Chord(keys) => chord(keys)?,
            Stroke::Character(c) => character(c),
        })
    }
}
