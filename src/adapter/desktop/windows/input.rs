//! Real input, through `SendInput`.

use windows::Win32::Foundation::HANDLE;
use windows::Win32::Security::{GetTokenInformation, TOKEN_ELEVATION, TOKEN_QUERY, TokenElevation};
use windows::Win32::System::Threading::OpenProcessToken;
use windows::Win32::UI::Input::KeyboardAndMouse as device;
use windows::Win32::UI::WindowsAndMessaging as user;
use windows::core::Owned;

use super::super::conversions::{normalised, virtual_key};
use super::super::platform::{Stroke, StrokeSender};
use crate::model::{Button, Chord, Error, Key, Point, Rect, Result};

/// About what apps scroll for one notch of the wheel, which is 120 units.
const NOTCH: i32 = 100;

pub struct Input {
    screen: Rect,
}

/// `None` if it may not be asked, which is so for an elevated one.
fn is_elevated(pid: u32) -> Option<bool> {
    let (process, mut token) = (super::handles::process(pid)?, HANDLE::default());
    let (mut elevation, mut length) = (TOKEN_ELEVATION::default(), size_of::<TOKEN_ELEVATION>() as u32);
    // SAFETY: the token is new, so nothing else closes it, and the length is that of `elevation`.
    unsafe {
        OpenProcessToken(*process, TOKEN_QUERY, &mut token).ok()?;
        GetTokenInformation(*Owned::new(token), TokenElevation, Some((&raw mut elevation).cast()), length, &mut length)
            .ok()?;
    }
    Some(elevation.TokenIsElevated != 0)
}

fn mouse(flags: device::MOUSE_EVENT_FLAGS, at: Point, wheel: i32) -> device::INPUT {
    let mi = device::MOUSEINPUT { dx: at.x, dy: at.y, mouseData: wheel as u32, dwFlags: flags, ..Default::default() };
    device::INPUT { r#type: device::INPUT_MOUSE, Anonymous: device::INPUT_0 { mi } }
}

/// Presses them in order, and releases them the other way round.
fn tap(keys: &[device::KEYBDINPUT]) -> Vec<device::INPUT> {
    let released =
        keys.iter().rev().map(|key| device::KEYBDINPUT { dwFlags: key.dwFlags | device::KEYEVENTF_KEYUP, ..*key });
    let input = |ki| device::INPUT { r#type: device::INPUT_KEYBOARD, Anonymous: device::INPUT_0 { ki } };
    keys.iter().copied().chain(released).map(input).collect()
}

fn send(inputs: &[device::INPUT]) -> Result<()> {
    // SAFETY: the size is that of the slice's items.
    match unsafe { device::SendInput(inputs, size_of::<device::INPUT>() as i32) } as usize == inputs.len() {
        true => Ok(()),
        false => Err(Error::new("Windows took no input: the screen is locked, or the session is disconnected.")
            .next("Unlock it.")),
    }
}

/// Input that does nothing.
pub fn nudge() {
    let _ = send(&[mouse(device::MOUSE_EVENT_FLAGS(0), Point::default(), 0)]);
}

fn character(c: char) -> Vec<device::INPUT> {
    let unit = |&unit: &u16| {
        tap(&[device::KEYBDINPUT { wScan: unit, dwFlags: device::KEYEVENTF_UNICODE, ..Default::default() }])
    };
    c.encode_utf16(&mut [0; 2]).iter().flat_map(unit).collect()
}

fn chord(Chord { modifiers, key }: Chord) -> Result<Vec<device::INPUT>> {
    // SAFETY: they take no pointer.
    let layout =
        unsafe { device::GetKeyboardLayout(user::GetWindowThreadProcessId(user::GetForegroundWindow(), None)) };
    // SAFETY: as above. The high byte has a bit each for Shift, Ctrl and Alt.
    let in_layout = |c: char| {
        u16::try_from(u32::from(c))
            .ok()
            .map(|unit| unsafe { device::VkKeyScanExW(unit, layout) })
            .filter(|&found| found != -1)
    };
    let (code, is_extended, needs) =
        match (key, virtual_key(key), if let Key::Char(c) = key { in_layout(c) } else { None }) {
            (_, Some((code, is_extended)), _) => (code, is_extended, 0),
            (_, _, Some(found)) => (found as u16 & 0xff, false, found >> 8),
            (Key::Char(c), ..) if modifiers == Default::default() => return Ok(character(c)),
            // Shortcuts keep their Latin keys in any layout.
            (Key::Char(c), ..) if c.is_ascii_alphabetic() => (c.to_ascii_uppercase() as u16, false, 0),
            _ => return Err(Error::new("The keyboard has no such key.").next("Take another way.")),
        };
    let held = [
        (modifiers.ctrl || needs & 2 != 0, device::VK_CONTROL),
        (modifiers.alt || needs & 4 != 0, device::VK_MENU),
        (modifiers.shift || needs & 1 != 0, device::VK_SHIFT),
        (modifiers.meta, device::VK_LWIN),
    ];
    let held = held.into_iter().filter(|&(is_held, _)| is_held).map(|(_, key)| (key.0, key == device::VK_LWIN));
    let key = |(code, is_extended): (u16, bool)| device::KEYBDINPUT {
        wVk: device::VIRTUAL_KEY(code),
        // SAFETY: it takes no pointer. Browsers read the scan code.
        wScan: unsafe { device::MapVirtualKeyW(code.into(), device::MAPVK_VK_TO_VSC) } as u16,
        dwFlags: if is_extended { device::KEYEVENTF_EXTENDEDKEY } else { Default::default() },
        ..Default::default()
    };
    Ok(tap(&held.chain([(code, is_extended)]).map(key).collect::<Vec<_>>()))
}

impl Input {
    pub fn new(pid: Option<u32>, screen: Rect) -> Result<Self> {
        // Windows drops such input, and no result says so.
        match pid.is_some_and(|pid| is_elevated(pid) != Some(false)) && is_elevated(std::process::id()) == Some(false) {
            true => Err(Error::new("The app runs as administrator, so Windows keeps our input from it.")
                .next("Start it without elevation.")),
            false => Ok(Self { screen }),
        }
    }
}

impl StrokeSender for Input {
    fn send(&mut self, stroke: Stroke) -> Result<()> {
        let nowhere = Point::default();
        send(&match stroke {
            Stroke::Move(at, _) => {
                let flags = device::MOUSEEVENTF_MOVE | device::MOUSEEVENTF_ABSOLUTE | device::MOUSEEVENTF_VIRTUALDESK;
                vec![mouse(flags, normalised(at, self.screen), 0)]
            }
            Stroke::Button { button, is_down, .. } => {
                // SAFETY: it takes no pointer. The flags name physical buttons, which a left-handed user has swapped.
                let is_swapped = unsafe { user::GetSystemMetrics(user::SM_SWAPBUTTON) } != 0;
                let flags = match button {
                    Button::Middle => [device::MOUSEEVENTF_MIDDLEUP, device::MOUSEEVENTF_MIDDLEDOWN],
                    _ if (button == Button::Right) == is_swapped => {
                        [device::MOUSEEVENTF_LEFTUP, device::MOUSEEVENTF_LEFTDOWN]
                    }
                    _ => [device::MOUSEEVENTF_RIGHTUP, device::MOUSEEVENTF_RIGHTDOWN],
                };
                vec![mouse(flags[usize::from(is_down)], nowhere, 0)]
            }
            Stroke::Wheel(by) => {
                let notches = |length: i32, flags, unit: i32| {
                    vec![
                        mouse(flags, nowhere, unit * length.signum());
                        ((length.abs() + NOTCH - 1) / NOTCH).min(2000) as usize
                    ]
                };
                [notches(by.y, device::MOUSEEVENTF_WHEEL, -120), notches(by.x, device::MOUSEEVENTF_HWHEEL, 120)]
                    .concat()
            }
            Stroke::Chord(keys) => chord(keys)?,
            Stroke::Character(c) => character(c),
        })
    }
}
