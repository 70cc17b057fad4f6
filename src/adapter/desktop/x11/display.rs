//! A connection to the display, and how its requests fail.

use x11rb::cookie::VoidCookie;
use x11rb::protocol::xproto::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

use crate::model::{Error, Result};

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        AT_SPI_BUS, WM_STATE, WM_PROTOCOLS, _NET_ACTIVE_WINDOW, _NET_CLIENT_LIST, _NET_CURRENT_DESKTOP, _NET_WM_DESKTOP,
        _NET_WM_NAME, _NET_WM_PID, _NET_WM_PING, _NET_WM_WINDOW_TYPE, _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_DESKTOP, _NET_WM_WINDOW_TYPE_DOCK, _NET_WM_WINDOW_TYPE_POPUP_MENU,
        _NET_WM_WINDOW_TYPE_DROPDOWN_MENU, _NET_WM_WINDOW_TYPE_COMBO, _NET_WM_WINDOW_TYPE_TOOLTIP,
        _NET_WM_WINDOW_TYPE_NOTIFICATION, _NET_WM_WINDOW_TYPE_MENU,
    }
}

/// One connection to the display.
pub struct Display {
    pub x: RustConnection,
    pub root: u32,
    pub atoms: Atoms,
}

/// Any failure of a request.
pub struct Failure(pub Error);

impl<E: Into<x11rb::errors::ReplyOrIdError>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(match error.into() {
            x11rb::errors::ReplyOrIdError::X11Error(error) => {
                let request = error.request_name.unwrap_or("a request");
                Error::new(format!("The display refused {request}: {:?}.", error.error_kind)).next("Try again.")
            }
            _ => Error::new("The display has gone.").next("Call stop_buffer, and start again."),
        })
    }
}

pub type Asked<T> = Result<T, Failure>;

/// Waits until a request without a reply has been carried out. x11rb's own `check` can wait for good if an event comes
/// just then, so a reply that follows the request is fetched first.
pub fn done(x: &RustConnection, request: VoidCookie<'_, RustConnection>) -> Asked<()> {
    x.get_input_focus()?.reply()?;
    Ok(request.check()?)
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}
