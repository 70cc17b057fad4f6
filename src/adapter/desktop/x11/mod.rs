//! X11 and XWayland.

mod atspi;
mod capture;
mod display;
mod host;
mod input;
mod keyboard;
mod keymap;
mod news;
mod surroundings;
mod windows;

use std::os::fd::AsFd;
use std::sync::Arc;

use parking_lot::Mutex;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ConnectionExt as _, EventMask};
use x11rb::protocol::{composite, damage};
use x11rb::rust_connection::RustConnection;

use self::display::{Asked, Atoms, Display, Failure, done};
pub use self::host::Host;
use self::surroundings::Surroundings;
use super::bitmap::Bitmap;
use super::node::Node;
use super::platform::{Change, Desktop, StrokeSender};
use super::window::{Window, WindowId};
use crate::model::{Error, Point, Rect, Result, Size};

pub struct X11 {
    display: Arc<Display>,
    news: Arc<news::News>,
    capture: Mutex<capture::Capture>,
    bus: atspi::Bus,
    is_xwayland: bool,
    surroundings: Surroundings,
}

impl X11 {
    fn new(x: RustConnection, screen: usize, surroundings: Surroundings) -> Asked<Self> {
        let has = |name| Ok::<_, Failure>(x.extension_information(name)?.is_some());
        if !has(composite::X11_EXTENSION_NAME)? || !has(damage::X11_EXTENSION_NAME)? {
            return Err(Failure(
                Error::new("The display lacks the Composite or the Damage extension.")
                    .next("Enable them in the X server."),
            ));
        }
        composite::query_version(&x, 0, 4)?.reply()?;
        damage::query_version(&x, 1, 1)?.reply()?;
        // Before version 23 it has no extension of its own. Some X11 desktops know the atom too.
        let is_old_xwayland = crate::config::variable("WAYLAND_DISPLAY").is_some()
            && x.intern_atom(true, b"WL_SURFACE_ID")?.reply()?.atom != x11rb::NONE;
        let (is_xwayland, atoms) = (has("XWAYLAND")? || is_old_xwayland, Atoms::new(&x)?.reply()?);
        let root = x.setup().roots.get(screen).map_or(0, |screen| screen.root);
        let mask = EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE;
        done(&x, x.change_window_attributes(root, &ChangeWindowAttributesAux::new().event_mask(mask))?)?;
        let display = Arc::new(Display { x, root, atoms });
        let (news, bus) = (news::News::follow(display.clone()), atspi::Bus::new(surroundings.bus()));
        Ok(Self { display, news, capture: Mutex::default(), bus, is_xwayland, surroundings })
    }

    fn bus_address(&self) -> Option<String> {
        windows::text(&self.display, self.display.root, self.display.atoms.AT_SPI_BUS)
            .ok()
            .filter(|address| !address.is_empty())
    }
}

impl Desktop for X11 {
    fn windows(&self) -> Result<Vec<Window>> {
        Ok(windows::list(&self.display)?)
    }

    fn screen(&self) -> Result<Rect> {
        Ok(windows::place(&self.display, self.display.root)?)
    }

    fn shoot(&self, window: Option<&Window>, area: Rect, _: bool) -> Result<Bitmap> {
        let on_wayland = || {
            Error::new("This is a Wayland desktop, whose screen X11 programs cannot read.")
                .next("Record a window with window:<title>.")
        };
        match self.capture.lock().shoot(&self.display, window, area) {
            _ if window.is_none() && self.is_xwayland => Err(on_wayland()),
            Err(_) if window.is_none() && crate::config::variable("WAYLAND_DISPLAY").is_some() => Err(on_wayland()),
            bitmap => Ok(bitmap?),
        }
    }

    fn tells_changes(&self) -> bool {
        true
    }

    fn watch(&self, windows: &[Window]) -> Result<()> {
        Ok(self.news.watch(&self.display, windows)?)
    }

    fn await_change(&self) -> Option<Change> {
        self.news.await_change(&self.display)
    }

    fn ping(&self, window: &Window) -> Result<()> {
        self.news.ping(&self.display, window.id as u32)
    }

    fn raise(&self, window: &Window) -> Result<()> {
        Ok(windows::raise(&self.display, window.id as u32)?)
    }

    fn resize(&self, window: &Window, size: Size) -> Result<()> {
        Ok(windows::resize(&self.display, window.id as u32, size)?)
    }

    fn window_at(&self, point: Point, windows: &[Window]) -> Result<Option<WindowId>> {
        Ok(windows::window_at(&self.display, point, windows)?)
    }

    fn focused(&self, windows: &[Window]) -> Result<Option<WindowId>> {
        Ok(windows::focused(&self.display, windows)?)
    }

    fn stroke_sender(&self, window: Option<&Window>) -> Result<Box<dyn StrokeSender + '_>> {
        Ok(Box::new(input::Input::new(&self.display, &self.news, window.map(|window| window.id as u32))?))
    }

    fn nodes(&self, windows: &[Window]) -> Result<Vec<Node>> {
        self.bus.nodes(self.bus_address(), windows)
    }

    fn skip_web_pages(&self) {
        self.bus.skip_web_pages();
    }

    fn node_at(&self, window: WindowId, point: Point) -> Option<String> {
        self.bus.node_at(window, point)
    }

    fn focus_node(&self, _: &[Window], handle: &str) -> Result<()> {
        self.bus.focus(self.bus_address(), handle)
    }

    fn blind_spot(&self) -> Option<&'static str> {
        (self.is_xwayland || crate::config::variable("WAYLAND_DISPLAY").is_some()).then_some(
            "On a Wayland desktop only X11 windows can be seen. Start the app with `launch`, or with GDK_BACKEND=x11 or QT_QPA_PLATFORM=xcb.",
        )
    }

    fn expect_app(&self) {
        self.bus.wake(self.bus_address());
    }

    fn environment(&self) -> Vec<(&'static str, Option<String>)> {
        self.surroundings.environment()
    }

    fn close(&self) {
        let _ = rustix::net::shutdown(self.display.x.stream().as_fd(), rustix::net::Shutdown::Both);
    }
}

impl Drop for X11 {
    fn drop(&mut self) {
        self.close();
    }
}
