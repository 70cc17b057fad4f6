//! The system's handles, boxes and errors, as ours.

use windows::Win32::Foundation::{HANDLE, HWND, RECT};
use windows::Win32::System::Threading::{OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION};
use windows::Win32::UI::WindowsAndMessaging as user;
use windows::core::Owned;

use super::super::window::{Window, WindowId};
use crate::model::{Error, Rect, Result};

pub fn handle(window: &Window) -> HWND {
    HWND(window.id as usize as *mut _)
}

pub fn id(window: HWND) -> Option<WindowId> {
    Some(window.0 as usize as WindowId).filter(|&id| id != 0)
}

pub fn rect(RECT { left, top, right, bottom }: RECT) -> Rect {
    Rect::from_edges(left, top, right, bottom)
}

pub fn failed(what: &str) -> impl Fn(windows::core::Error) -> Error {
    move |error| {
        Error::new(format!("Windows could not {what}: {}", error.message()))
            .next("Check that the desktop is not locked.")
    }
}

/// With its invisible borders.
pub fn outer(window: HWND) -> Result<Rect> {
    let mut edges = RECT::default();
    // SAFETY: the pointer is to a RECT that outlives the call.
    unsafe { user::GetWindowRect(window, &mut edges) }.map_err(failed("measure the window"))?;
    Ok(rect(edges))
}

pub fn process(pid: u32) -> Option<Owned<HANDLE>> {
    // SAFETY: the handle is new, so nothing else closes it.
    unsafe { OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, false, pid).ok().map(|process| Owned::new(process)) }
}
