//! Desktop windows. All that can be decided without the system is decided here, once; see `platform.rs` for the rest.

mod around_page;
mod bitmap;
mod choice;
#[cfg(any(test, windows, target_os = "macos"))]
mod conversions;
mod elements;
mod follower;
mod host;
mod input_driver;
mod node;
mod opening;
mod platform;
mod readback;
mod recording;
mod scene;
mod session;
mod strokes;
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
#[cfg_attr(all(unix, not(target_os = "macos")), path = "x11/mod.rs")]
mod system;
mod window;

use async_trait::async_trait;

pub(super) use self::around_page::{AppWindows, Layer, Overlay, Survey};
use self::host::HOST;
pub(crate) use self::host::LaunchDesktop;
use self::opening::Opener;
use self::platform::blocking;
pub(super) use self::window::{Kind, Window, WindowId};
use super::{Adapter, Options, Session, Sink};
use crate::adapter::{Capabilities, Launch};
use crate::model::{Result, Target, TargetKind, ms};

const MAX_LISTED: usize = 30;

#[derive(Default)]
pub struct Gui(Opener);

#[async_trait]
impl Adapter for Gui {
    fn name(&self) -> &'static str {
        "gui"
    }

    fn forms(&self) -> &'static str {
        "window:<title, app name or id>, screen, or the path of an .exe or .app"
    }

    fn accepts(&self, target: &Target) -> bool {
        target.after("window").is_some() || target.after("screen") == Some("") || matches!(target, Target::App(_))
    }

    fn capabilities(&self, target: &Target) -> Capabilities {
        Capabilities {
            addresses: false,
            launch: Launch::Adapter,
            window: true,
            starts_program: matches!(target, Target::App(_)),
            can_quit: true,
            shared_screen: Some("desktop".into()),
            ..Capabilities::new(TargetKind::Window)
        }
    }

    async fn readiness(&self) -> Result<String> {
        blocking(ms(3000), || HOST.readiness()).await
    }

    async fn targets(&self) -> Vec<String> {
        let windows = blocking(ms(3000), || HOST.connect(&Options::default(), false)?.windows()).await;
        let windows = choice::listed(&windows.unwrap_or_default());
        let more = (windows.len() > MAX_LISTED).then(|| format!("and {} more windows", windows.len() - MAX_LISTED));
        windows.into_iter().take(MAX_LISTED).chain(more).collect()
    }

    async fn start(&self, target: &Target, options: &Options, sink: Sink) -> Result<Box<dyn Session>> {
        let opened = self.0.open(target, options).await?;
        Ok(Box::new(session::Running::start(opened, options, sink).await?))
    }
}
