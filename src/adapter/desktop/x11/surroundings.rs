//! What a connection runs in: its display and its session bus.

use std::process::Command;
use std::sync::Arc;

use crate::model::ms;
use crate::process::Launched;
use crate::process::xvfb::Xvfb;

pub const BUS: &str = "DBUS_SESSION_BUS_ADDRESS";

pub struct SessionBus {
    pub _process: Launched,
    pub address: String,
}

/// What a connection runs in. The fields end in this order.
pub(super) struct Surroundings {
    pub display: String,
    pub given_bus: Option<String>,
    pub own_bus: Option<Arc<SessionBus>>,
    pub xvfb: Option<Arc<Xvfb>>,
}

impl SessionBus {
    pub fn start(surroundings: &Surroundings) -> std::io::Result<Self> {
        let scratch = crate::process::scratch()?;
        let mut command = Command::new("dbus-daemon");
        command
            .args(["--session", "--nofork", "--print-address=1"])
            .arg(format!("--address=unix:dir={}", scratch.path().display()));
        // The services that it starts keep their sockets there, and change none of the user's settings.
        command.env("XDG_RUNTIME_DIR", scratch.path()).env("GSETTINGS_BACKEND", "memory");
        command.envs(surroundings.environment().into_iter().filter_map(|(name, value)| Some((name, value?))));
        let (process, address) = Launched::announcing(command, scratch, ms(5000))?;
        Ok(Self { _process: process, address })
    }
}

impl Surroundings {
    pub fn bus(&self) -> Option<String> {
        self.own_bus.as_ref().map(|bus| bus.address.clone()).or_else(|| self.given_bus.clone())
    }

    pub fn environment(&self) -> Vec<(&'static str, Option<String>)> {
        let set = [
            ("DISPLAY", &*self.display),
            ("GDK_BACKEND", "x11"),
            ("QT_QPA_PLATFORM", "xcb"),
            ("XDG_SESSION_TYPE", "x11"),
            ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"),
            // For Chromium and Electron.
            ("ACCESSIBILITY_ENABLED", "1"),
        ];
        let own =
            [("XAUTHORITY", self.xvfb.as_ref().map(|xvfb| xvfb.authority.to_string_lossy().into())), (BUS, self.bus())];
        let removed = ["WAYLAND_DISPLAY", "NO_AT_BRIDGE"].map(|name| (name, None));
        let set = set.into_iter().map(|(name, value)| (name, Some(value.to_owned())));
        set.chain(own.into_iter().filter(|(_, value)| value.is_some())).chain(removed).collect()
    }
}
