//! Which display is meant. Where there is none, or no session bus, an app that we launch gets a private one.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use x11rb::rust_connection::{DefaultStream, RustConnection};

use super::super::platform::Desktop;
use super::X11;
use super::surroundings::{BUS, SessionBus, Surroundings};
use crate::adapter::Options;
use crate::config::variable;
use crate::model::text::quote;
use crate::model::{Error, Result};
use crate::process::xvfb::{COOKIE_KIND, Xvfb};

/// All buffers share the private ones, which end with the last that holds them.
#[derive(Default)]
pub struct Host {
    xvfb: Mutex<Weak<Xvfb>>,
    /// Each with the name of its display.
    buses: Mutex<Vec<(String, Weak<SessionBus>)>>,
}

fn no_display() -> Error {
    let private = match which::which("Xvfb") {
        Ok(_) => "Pass `launch`, and the app gets a display of its own",
        Err(_) => "Install Xvfb (apt install xvfb), and an app started by `launch` gets a display of its own",
    };
    match variable("WAYLAND_DISPLAY") {
        Some(_) => Error::new("This desktop runs Wayland without XWayland, and Wayland's windows cannot be recorded.")
            .next(format!("{private}. Or enable XWayland.")),
        None => Error::new("There is no display: DISPLAY is not set.")
            .next(format!("{private}. If there is a desktop, pass DISPLAY=:0 in `env`: some hosts withhold it.")),
    }
}

impl Host {
    pub fn readiness(&self) -> Result<String> {
        match self.connect(&Options::default(), false) {
            Err(_) if variable("DISPLAY").is_none() && which::which("Xvfb").is_ok() => {
                Ok("no X11 display, so only with `launch`, on a private one".into())
            }
            connected => {
                connected.map(|desktop| ["X11"].into_iter().chain(desktop.blind_spot()).collect::<Vec<_>>().join(". "))
            }
        }
    }

    pub fn connect(&self, options: &Options, will_launch: bool) -> Result<Arc<dyn Desktop>> {
        let (display, xvfb, (x, screen)) = match options.variable("DISPLAY") {
            Some(name) => {
                let connected = RustConnection::connect(Some(&name)).map_err(|error| {
                    Error::new(format!("The display {} cannot be reached: {error}.", quote(&name)))
                        .next("Check DISPLAY and XAUTHORITY in the server's environment.")
                })?;
                (name, None, connected)
            }
            None => {
                let xvfb = self.xvfb(will_launch)?;
                (format!(":{}", xvfb.number), Some(xvfb.clone()), (connect_to(&xvfb)?, 0))
            }
        };
        let usual = || Some(PathBuf::from(variable("XDG_RUNTIME_DIR")?).join("bus")).filter(|socket| socket.exists());
        let given_bus = options.variable(BUS).or_else(|| Some(format!("unix:path={}", usual()?.display())));
        // On the user's bus, a running copy of the app would take the launch over and open on another display.
        let mut surroundings =
            Surroundings { display, given_bus: given_bus.filter(|_| xvfb.is_none()), own_bus: None, xvfb };
        if surroundings.given_bus.is_none() {
            surroundings.own_bus = self.bus(&surroundings, will_launch);
        }
        Ok(Arc::new(X11::new(x, screen, surroundings)?))
    }

    fn xvfb(&self, may_start: bool) -> Result<Arc<Xvfb>> {
        let mut shared = self.xvfb.lock();
        let xvfb = match shared.upgrade() {
            Some(xvfb) => xvfb,
            None if may_start && which::which("Xvfb").is_ok() => Arc::new(Xvfb::start().map_err(|error| {
                Error::new(format!("Xvfb did not start: {error}."))
                    .next("Start a display yourself, and pass its DISPLAY in `env`.")
            })?),
            None => return Err(no_display()),
        };
        *shared = Arc::downgrade(&xvfb);
        Ok(xvfb)
    }

    /// Without one there are no elements, which is said when they are asked for.
    fn bus(&self, surroundings: &Surroundings, may_start: bool) -> Option<Arc<SessionBus>> {
        let mut buses = self.buses.lock();
        buses.retain(|(_, bus)| bus.strong_count() > 0);
        let known =
            buses.iter().find(|(display, _)| *display == surroundings.display).and_then(|(_, bus)| bus.upgrade());
        known.or_else(|| {
            let bus = Arc::new(may_start.then(|| SessionBus::start(surroundings))?.ok()?);
            buses.push((surroundings.display.clone(), Arc::downgrade(&bus)));
            Some(bus)
        })
    }
}

fn connect_to(xvfb: &Xvfb) -> Result<RustConnection> {
    let connect = || -> Result<_, Box<dyn std::error::Error>> {
        let (stream, _) =
            DefaultStream::from_unix_stream(UnixStream::connect(format!("/tmp/.X11-unix/X{}", xvfb.number))?)?;
        Ok(RustConnection::connect_to_stream_with_auth_info(stream, 0, COOKIE_KIND.into(), xvfb.cookie.into())?)
    };
    connect().map_err(|error| {
        Error::new(format!("The private display has gone: {error}.")).next("Stop its buffers, and start again.")
    })
}
