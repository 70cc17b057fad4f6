//! The way to the desktop. All adapters share it, so that they meet on the same private display.

use std::process::Command;
use std::sync::{Arc, LazyLock};

use super::platform::{Desktop, blocking};
use super::system;
use crate::adapter::Options;
use crate::model::{Result, ms};

pub static HOST: LazyLock<system::Host> = LazyLock::new(system::Host::default);

pub async fn connect(options: &Options, will_launch: bool) -> Result<Arc<dyn Desktop>> {
    let options = options.clone();
    blocking(ms(15_000), move || HOST.connect(&options, will_launch)).await
}

/// Starts what an app looks for only as it starts. If that fails, the app has no elements but can still be recorded.
pub async fn expect_app(desktop: &Arc<dyn Desktop>) {
    let desktop = desktop.clone();
    let expect = move || {
        desktop.expect_app();
        Ok(())
    };
    let _ = blocking(ms(3000), expect).await;
}

/// Makes the command's app show up on this desktop, with its accessibility tree.
pub fn direct(command: &mut Command, desktop: &dyn Desktop) {
    for (name, value) in desktop.environment() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
}

/// The desktop for an app that another adapter records. A private display lasts as long as this does.
pub struct LaunchDesktop(Arc<dyn Desktop>);

impl LaunchDesktop {
    /// `None` where an app needs no help to find a desktop, or where there is none. It is then launched as it is.
    pub async fn open(options: &Options) -> Option<Self> {
        if cfg!(any(windows, target_os = "macos")) || options.launch.as_ref()?.contains("--headless") {
            return None;
        }
        let desktop = connect(options, true).await.ok()?;
        expect_app(&desktop).await;
        Some(Self(desktop))
    }

    pub fn direct(&self, command: &mut Command) {
        direct(command, &*self.0);
    }
}
