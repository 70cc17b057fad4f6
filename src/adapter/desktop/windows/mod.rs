//! Windows. Wine has run this; Windows itself has not.
#![expect(unsafe_code, reason = "the Win32 API has no safe interface")]

mod automation;
mod capture;
mod handles;
mod input;

use std::path::Path;
use std::sync::Arc;

use windows::Win32::Foundation::{HWND, LPARAM, POINT};
use windows::Win32::Graphics::Dwm::{
    DWMWA_CLOAKED, DWMWA_EXTENDED_FRAME_BOUNDS, DWMWINDOWATTRIBUTE, DwmGetWindowAttribute,
};
use windows::Win32::System::Threading::{PROCESS_NAME_WIN32, QueryFullProcessImageNameW};
use windows::Win32::UI::HiDpi::{DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, SetProcessDpiAwarenessContext};
use windows::Win32::UI::WindowsAndMessaging as user;
use windows::core::{BOOL, PWSTR};

use self::handles::{failed, handle, id, outer, process, rect};
use super::bitmap::Bitmap;
use super::node::Node;
use super::platform::{Desktop, StrokeSender, app_hangs};
use super::window::{Kind, Window, WindowId};
use crate::adapter::Options;
use crate::model::{Point, Rect, Result, Size};

#[derive(Default)]
pub struct Host(());

impl Host {
    pub fn readiness(&self) -> Result<String> {
        self.connect(&Options::default(), false).map(|_| "Windows".into())
    }

    pub fn connect(&self, _: &Options, _will_launch: bool) -> Result<Arc<dyn Desktop>> {
        // SAFETY: it takes no pointer. It fails only if the awareness has been set already.
        let _ = unsafe { SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) };
        Ok(Arc::new(Win32))
    }
}

struct Win32;

fn attribute<T: Default>(window: HWND, name: DWMWINDOWATTRIBUTE) -> Option<T> {
    let mut value = T::default();
    // SAFETY: the size is that of the value, and the callers' types are plain numbers.
    unsafe { DwmGetWindowAttribute(window, name, (&raw mut value).cast(), size_of::<T>() as u32) }.ok().map(|()| value)
}

fn text(read: impl FnOnce(&mut [u16]) -> usize) -> String {
    let mut buffer = [0; 1024];
    let length = read(&mut buffer).min(buffer.len());
    String::from_utf16_lossy(&buffer[..length])
}

fn program(pid: u32) -> Option<String> {
    let process = process(pid)?;
    let path = text(|buffer| {
        let mut length = buffer.len() as u32;
        // SAFETY: the length is that of the buffer.
        let read = unsafe {
            QueryFullProcessImageNameW(*process, PROCESS_NAME_WIN32, PWSTR(buffer.as_mut_ptr()), &mut length)
        };
        read.map_or(0, |()| length as usize)
    });
    Some(Path::new(&path).file_stem()?.to_string_lossy().into())
}

fn describe(window: HWND) -> Option<Window> {
    let mut pid = 0;
    // SAFETY: these only fail if the window has gone, and their buffers outlive them.
    let (title, class, style, extra, owner, is_iconic) = unsafe {
        user::IsWindowVisible(window).as_bool().then(|| user::GetWindowThreadProcessId(window, Some(&mut pid)))?;
        (
            text(|buffer| user::GetWindowTextW(window, buffer) as usize),
            text(|buffer| user::GetClassNameW(window, buffer) as usize),
            user::WINDOW_STYLE(user::GetWindowLongW(window, user::GWL_STYLE) as u32),
            user::WINDOW_EX_STYLE(user::GetWindowLongW(window, user::GWL_EXSTYLE) as u32),
            user::GetWindow(window, user::GW_OWNER)
                .ok()
                .filter(|&owner| user::IsWindowVisible(owner).as_bool())
                .and_then(id),
            user::IsIconic(window).as_bool(),
        )
    };
    let is_cloaked = attribute::<u32>(window, DWMWA_CLOAKED).is_some_and(|reasons| reasons != 0);
    let is_bare = !style.contains(user::WS_CAPTION) && (owner.is_some() || extra.contains(user::WS_EX_TOOLWINDOW));
    let kind = match class.as_str() {
        "SysShadow" | "Progman" | "WorkerW" => return None,
        _ if is_cloaked && (is_bare || class == "Windows.UI.Core.CoreWindow") => return None,
        "#32768" => Kind::Menu,
        _ if class == "tooltips_class32" || is_bare && extra.contains(user::WS_EX_TRANSPARENT) => Kind::Tooltip,
        _ if is_bare => Kind::Popup,
        _ if owner.is_some() => Kind::Dialog,
        _ => Kind::Main,
    };
    let visible = attribute(window, DWMWA_EXTENDED_FRAME_BOUNDS).map(rect).filter(|rect| !rect.is_empty());
    let (rect, is_hidden) = (visible.or_else(|| outer(window).ok())?, is_iconic || is_cloaked);
    // Store apps share one host for their frames, whose name would say nothing.
    let (app, maker) = match class.as_str() {
        "ApplicationFrameWindow" => (vec![title.clone()], id(window)? << 32),
        _ => (program(pid).into_iter().collect(), pid.into()),
    };
    Some(Window {
        id: id(window)?,
        title,
        app,
        pid: Some(pid).filter(|&pid| maker == u64::from(pid)),
        maker,
        owner,
        kind,
        rect,
        is_hidden,
    })
}

impl Desktop for Win32 {
    fn windows(&self) -> Result<Vec<Window>> {
        extern "system" fn collect(window: HWND, all: LPARAM) -> BOOL {
            // SAFETY: it is the list below, which nothing else uses meanwhile.
            unsafe { &mut *(all.0 as *mut Vec<HWND>) }.push(window);
            true.into()
        }
        let mut all: Vec<HWND> = Vec::new();
        // SAFETY: the list outlives the call.
        unsafe { user::EnumWindows(Some(collect), LPARAM(&raw mut all as isize)) }
            .map_err(failed("list the windows"))?;
        Ok(all.into_iter().filter_map(describe).collect())
    }

    fn screen(&self) -> Result<Rect> {
        let names =
            [user::SM_XVIRTUALSCREEN, user::SM_YVIRTUALSCREEN, user::SM_CXVIRTUALSCREEN, user::SM_CYVIRTUALSCREEN];
        // SAFETY: it takes no pointer.
        let [x, y, width, height] = names.map(|name| unsafe { user::GetSystemMetrics(name) });
        Ok(Rect::new(x, y, width, height))
    }

    fn shoot(&self, window: Option<&Window>, area: Rect, is_clear: bool) -> Result<Bitmap> {
        let Some(window) = window else { return capture::copy_screen(area) };
        self.ping(window)?;
        // The screen may have on it what no list tells of, such as the Start menu, so it comes second.
        let is_on_screen = is_clear && self.screen()?.encloses(window.rect);
        capture::print(handle(window))
            .or_else(|error| if is_on_screen { capture::copy_screen(area) } else { Err(error) })
    }

    fn ping(&self, window: &Window) -> Result<()> {
        // SAFETY: it takes no pointer.
        match unsafe { user::IsHungAppWindow(handle(window)) }.as_bool() {
            true => Err(app_hangs()),
            false => Ok(()),
        }
    }

    fn raise(&self, window: &Window) -> Result<()> {
        // Only the process that made the last input may change the foreground.
        input::nudge();
        // SAFETY: they take no pointer. Whether they worked is seen from the windows afterwards.
        unsafe {
            if user::IsIconic(handle(window)).as_bool() {
                let _ = user::ShowWindowAsync(handle(window), user::SW_RESTORE);
            }
            let _ = user::SetForegroundWindow(handle(window));
        }
        Ok(())
    }

    fn resize(&self, window: &Window, size: Size) -> Result<()> {
        let outer = outer(handle(window))?;
        let (width, height) = (
            size.width as i32 + outer.width - window.rect.width,
            size.height as i32 + outer.height - window.rect.height,
        );
        let flags = user::SWP_NOMOVE | user::SWP_NOZORDER | user::SWP_NOACTIVATE | user::SWP_ASYNCWINDOWPOS;
        // SAFETY: it takes no pointer.
        unsafe { user::SetWindowPos(handle(window), None, 0, 0, width, height, flags) }
            .map_err(failed("resize the window"))
    }

    fn window_at(&self, Point { x, y }: Point, _: &[Window]) -> Result<Option<WindowId>> {
        // SAFETY: they take no pointer.
        Ok(id(unsafe { user::GetAncestor(user::WindowFromPoint(POINT { x, y }), user::GA_ROOT) }))
    }

    fn focused(&self, _: &[Window]) -> Result<Option<WindowId>> {
        // SAFETY: it takes no pointer.
        Ok(id(unsafe { user::GetForegroundWindow() }))
    }

    fn stroke_sender(&self, window: Option<&Window>) -> Result<Box<dyn StrokeSender + '_>> {
        Ok(Box::new(input::Input::new(window.and_then(|window| window.pid), self.screen()?)?))
    }

    fn nodes(&self, windows: &[Window]) -> Result<Vec<Node>> {
        automation::nodes(windows)
    }

    fn node_at(&self, _: WindowId, point: Point) -> Option<String> {
        automation::node_at(point).ok()
    }

    fn focus_node(&self, windows: &[Window], handle: &str) -> Result<()> {
        automation::focus(windows, handle)
    }
}
