//! The windows of an app that another adapter records.

use std::sync::Arc;
use std::time::Duration;

use super::platform::Desktop;
use super::window::Kind;
use super::{blocking, system};
use crate::adapter::Options;
use crate::model::ms;

const LIMIT: Duration = ms(1000);

pub struct AppWindows {
    desktop: Arc<dyn Desktop>,
    pid: u32,
}

impl AppWindows {
    /// `None` unless that process has a window on a desktop that we can reach.
    pub async fn of(pid: u32, options: &Options) -> Option<Self> {
        let options = options.clone();
        let connect = move || {
            let desktop = system::Host::default().connect(&options, false)?;
            let has_window = desktop.windows()?.iter().any(|window| window.pid == Some(pid));
            Ok(has_window.then_some(Self { desktop, pid }))
        };
        blocking(LIMIT, connect).await.ok()?
    }

    /// The titles of its open dialogs and menus.
    pub async fn dialogs(&self) -> Vec<String> {
        let desktop = self.desktop.clone();
        let mut windows = blocking(LIMIT, move || desktop.windows()).await.unwrap_or_default();
        windows.retain(|window| {
            window.pid == Some(self.pid) && !window.is_hidden && matches!(window.kind, Kind::Dialog | Kind::Menu)
        });
        windows.into_iter().map(|window| window.title).collect()
    }
}

impl Drop for AppWindows {
    fn drop(&mut self) {
        self.desktop.close();
    }
}
