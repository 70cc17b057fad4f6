//! How a target is to be recorded.

use std::path::PathBuf;
use std::time::Duration;

use super::browser_options::BrowserOptions;
use crate::model::{Size, ms};

/// How a target is to be recorded. Each adapter reads the fields that mean something to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The size asked for. An adapter that cannot give it should refuse it.
    pub viewport: Option<Size>,
    /// Whether a browser runs without a window.
    pub headless: bool,
    /// How often to look at a source that can only be polled.
    pub interval: Duration,
    /// The user has given that interval, so polling does not speed up after a mark or a change.
    pub is_interval_fixed: bool,
    /// Whether to keep a history of text. `None` leaves it to the adapter.
    pub text_history: Option<bool>,
    /// The command that starts the target, unless that is up already.
    pub launch: Option<String>,
    /// Which of the target's windows to record.
    pub window: Option<String>,
    /// The folder that commands run in.
    pub cwd: PathBuf,
    /// Variables that commands get beside the server's own.
    pub env: Vec<(String, String)>,
    /// How long the start may take.
    pub timeout: Duration,
    /// What is asked of a browser.
    pub web: BrowserOptions,
}

impl Options {
    /// From `env`, or else from the server's own environment.
    pub fn variable(&self, name: &str) -> Option<String> {
        let given = self.env.iter().rfind(|(own, _)| own == name).map(|(_, value)| value.clone());
        given.or_else(|| crate::config::variable(name)?.into_string().ok()).filter(|value| !value.trim().is_empty())
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            viewport: None,
            headless: true,
            interval: ms(150),
            is_interval_fixed: false,
            text_history: None,
            launch: None,
            window: None,
            cwd: PathBuf::new(),
            env: Vec::new(),
            timeout: ms(30_000),
            web: BrowserOptions::default(),
        }
    }
}
