//! macOS. It compiles, and has never been run.
#![expect(unsafe_code, reason = "CoreGraphics and the accessibility API are C interfaces")]

mod accessibility;
mod basics;
mod input;

use std::process::{Command, Stdio};
use std::sync::Arc;

use objc2_core_foundation::{CFArray, CFBoolean, CFDictionary, CFNumber, CFRetained, CFString, CFType, CGRect};
use objc2_core_graphics as cg;

use self::basics::{permission, rect};
use super::bitmap::Bitmap;
use super::conversions::is_sharing_indicator;
use super::node::Node;
use super::platform::{Desktop, StrokeSender};
use super::window::{Kind, Window, WindowId};
use crate::adapter::Options;
use crate::model::{Error, Point, Rect, Result, Size};

/// Window levels: those of the Dock, the menu bar and its items, and of pop-up menus.
const SYSTEM_LEVELS: [i64; 3] = [20, 24, 25];
const MENU_LEVEL: i64 = 101;
const MODAL_LEVEL: i64 = 8;
const TOOLTIP_LEVEL: i64 = 103;

#[derive(Default)]
pub struct Host(());

impl Host {
    pub fn readiness(&self) -> Result<String> {
        may_record()?;
        Ok(accessibility::check_trusted()
            .map_or_else(|error| format!("watching only. {error}").replace('\n', " "), |()| "macOS".into()))
    }

    pub fn connect(&self, _: &Options, _will_launch: bool) -> Result<Arc<dyn Desktop>> {
        // The system's prompt names the program that needs the permission, and puts it on the list in System Settings.
        may_record().inspect_err(|_| _ = cg::CGRequestScreenCaptureAccess())?;
        Ok(Arc::new(Quartz))
    }
}

/// Without the permission a capture succeeds, and shows the wallpaper.
fn may_record() -> Result<()> {
    if cg::CGPreflightScreenCaptureAccess() { Ok(()) } else { Err(permission("Screen Recording")) }
}

struct Quartz;

type Entry = CFDictionary<CFString, CFType>;

fn describe(entry: &Entry) -> Option<Window> {
    let field = |name: &'static str| entry.get(&CFString::from_static_str(name));
    let number = |name| field(name)?.downcast::<CFNumber>().ok()?.as_f64();
    let text = |name| Some(field(name)?.downcast::<CFString>().ok()?.to_string());
    let (bounds, mut place) = (field("kCGWindowBounds")?.downcast::<CFDictionary>().ok()?, CGRect::ZERO);
    // SAFETY: the dictionary is a rectangle's, and the pointer is to one that outlives the call.
    unsafe { cg::CGRectMakeWithDictionaryRepresentation(Some(&bounds), &mut place) }.then_some(())?;
    let is_shown = field("kCGWindowIsOnscreen")
        .and_then(|value| value.downcast::<CFBoolean>().ok())
        .is_some_and(|value| value.as_bool());
    let (level, title) = (number("kCGWindowLayer")? as i64, text("kCGWindowName").unwrap_or_default());
    // Apps keep many windows that they never show. Only those with a title can have been minimised.
    let is_real = (is_shown || level == 0 && !title.is_empty()) && number("kCGWindowAlpha") != Some(0.0);
    let kind = match level {
        _ if is_sharing_indicator(&title, rect(place).size()) => return None,
        _ if !is_real || SYSTEM_LEVELS.contains(&level) || !(0..1000).contains(&level) => return None,
        MENU_LEVEL => Kind::Menu,
        MODAL_LEVEL => Kind::Dialog,
        TOOLTIP_LEVEL => Kind::Tooltip,
        // A sheet or an alert has no title.
        0..20 if title.is_empty() => Kind::Dialog,
        0..20 => Kind::Main,
        _ => Kind::Popup,
    };
    let (pid, app) = (number("kCGWindowOwnerPID")? as u32, text("kCGWindowOwnerName").into_iter().collect());
    let id = number("kCGWindowNumber")? as WindowId;
    Some(Window {
        id,
        title,
        app,
        pid: Some(pid),
        maker: pid.into(),
        owner: None,
        kind,
        rect: rect(place),
        is_hidden: !is_shown,
    })
}

fn list(which: cg::CGWindowListOption) -> Result<Vec<Window>> {
    let all =
        cg::CGWindowListCopyWindowInfo(which | cg::CGWindowListOption::ExcludeDesktopElements, cg::kCGNullWindowID)
            .ok_or_else(|| {
                Error::new("There is no desktop in this session.")
                    .next("Start the server from a logged-in desktop, not over SSH.")
            })?;
    // SAFETY: it is documented as an array of dictionaries with strings for keys.
    let all: CFRetained<CFArray<Entry>> = unsafe { CFRetained::cast_unchecked(all) };
    Ok(all.iter().filter_map(|entry| describe(&entry)).collect())
}

impl Desktop for Quartz {
    fn windows(&self) -> Result<Vec<Window>> {
        // Only the list of those on screen is in order.
        let hidden = list(cg::CGWindowListOption::OptionAll)?.into_iter().filter(|window| window.is_hidden);
        Ok(list(cg::CGWindowListOption::OptionOnScreenOnly)?.into_iter().chain(hidden).collect())
    }

    fn screen(&self) -> Result<Rect> {
        Ok(rect(cg::CGDisplayBounds(cg::CGMainDisplayID())))
    }

    fn shoot(&self, window: Option<&Window>, _: Rect, _: bool) -> Result<Bitmap> {
        may_record()?;
        let failed = |why: String| {
            Error::new(format!("screencapture gave no image, as on a locked screen: {why}.")).next("Unlock it.")
        };
        let folder = crate::process::scratch().map_err(|error| failed(error.to_string()))?;
        let (file, mut command) = (folder.path().join("frame.png"), Command::new("/usr/sbin/screencapture"));
        match window {
            // No sound, no shadow, and no attached windows, which are layers of their own.
            Some(window) => command.args(["-x", "-o", "-a", "-l", &window.id.to_string()]),
            None => command.args(["-x", "-m"]),
        };
        let output = command.arg(&file).stdin(Stdio::null()).output().map_err(|error| failed(error.to_string()))?;
        let image = image::open(&file)
            .map_err(|_| failed(crate::model::text::quote(&String::from_utf8_lossy(&output.stderr))))?;
        Bitmap::of_image(image.into_rgba8(), window.map_or_else(|| self.screen(), |window| Ok(window.rect))?)
    }

    fn raise(&self, window: &Window) -> Result<()> {
        accessibility::raise(window)
    }

    fn resize(&self, window: &Window, size: Size) -> Result<()> {
        accessibility::resize(window, size)
    }

    fn window_at(&self, point: Point, windows: &[Window]) -> Result<Option<WindowId>> {
        // Some apps lay clear windows over the whole screen, so the list alone does not tell.
        let pid = accessibility::app_at(point)?;
        let is_hit = |window: &&Window| {
            !window.is_hidden && window.rect.contains(point) && pid.is_none_or(|pid| window.pid == Some(pid))
        };
        // An app that answers no hit test is trusted only if it is in front.
        Ok(windows
            .iter()
            .find(is_hit)
            .filter(|window| pid.is_some() || accessibility::is_in_front(window))
            .map(|window| window.id))
    }

    fn focused(&self, windows: &[Window]) -> Result<Option<WindowId>> {
        accessibility::require_trust()?;
        // In other languages the sharing indicator may have another title, but it is as low.
        let proper = windows.iter().filter(|window| !window.is_hidden && window.is_proper() && window.rect.height > 30);
        Ok(proper.take(6).find(|window| accessibility::is_in_front(window)).map(|window| window.id))
    }

    fn stroke_sender(&self, _: Option<&Window>) -> Result<Box<dyn StrokeSender + '_>> {
        // Without the permission, events vanish without a word.
        accessibility::require_trust()?;
        Ok(Box::new(input::Input))
    }

    fn nodes(&self, windows: &[Window]) -> Result<Vec<Node>> {
        accessibility::nodes(windows)
    }

    fn node_at(&self, _: WindowId, point: Point) -> Option<String> {
        accessibility::node_at(point)
    }

    fn focus_node(&self, windows: &[Window], handle: &str) -> Result<()> {
        accessibility::focus(windows, handle)
    }
}
