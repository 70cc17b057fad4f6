//! The arguments that only a browser takes.

use std::path::PathBuf;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::text::quote;
use crate::model::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "a comment on a variant would go into the tools' schemas")]
pub enum BrowserKind {
    Chromium,
    Firefox,
    Webkit,
    Safari,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "a comment on a variant would go into the tools' schemas")]
pub enum ColorScheme {
    Light,
    Dark,
}

/// What a call can ask of a browser.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BrowserOptions {
    /// `None` leaves it to the adapter.
    pub browser: Option<BrowserKind>,
    /// A folder in which cookies and storage last between runs.
    pub profile: Option<PathBuf>,
    /// Touch, and a phone's user agent.
    pub is_mobile: bool,
    /// For `prefers-color-scheme`.
    pub color_scheme: Option<ColorScheme>,
    /// What pages may use without asking.
    pub permissions: Vec<Permission>,
    /// The address of a remote driver.
    pub webdriver_url: Option<String>,
}

/// The URL may hold credentials.
impl std::fmt::Debug for BrowserOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Setup").field("browser", &self.browser).finish_non_exhaustive()
    }
}

impl BrowserOptions {
    /// What makes the same page look different, such as "firefox-mobile-dark".
    pub(crate) fn flavor(&self, adapter: &str) -> String {
        let browser = self.browser.map_or_else(|| adapter.to_owned(), |kind| format!("{kind:?}").to_lowercase());
        let traits = [(self.is_mobile, "-mobile"), (self.color_scheme == Some(ColorScheme::Dark), "-dark")];
        traits.into_iter().filter(|(holds, _)| *holds).fold(browser, |flavor, (_, word)| flavor + word)
    }

    /// A page that is granted these gets made-up devices, so that it never films or hears the user.
    pub(super) fn grants_media(&self) -> bool {
        self.permissions.iter().any(|permission| matches!(permission, Permission::Camera | Permission::Microphone))
    }

    pub(super) fn needs_webdriver(&self) -> bool {
        self.webdriver_url.is_some() || self.browser.is_some_and(|browser| browser != BrowserKind::Chromium)
    }
}

/// Spelled as in the Permissions API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the names are the standard's")]
#[non_exhaustive]
pub enum Permission {
    Geolocation,
    Notifications,
    Camera,
    Microphone,
    #[serde(alias = "clipboard_read")]
    #[value(alias = "clipboard_read")]
    ClipboardRead,
    #[serde(alias = "clipboard_write")]
    #[value(alias = "clipboard_write")]
    ClipboardWrite,
}

impl Permission {
    /// Such as `clipboard-read`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Geolocation => "geolocation",
            Self::Notifications => "notifications",
            Self::Camera => "camera",
            Self::Microphone => "microphone",
            Self::ClipboardRead => "clipboard-read",
            Self::ClipboardWrite => "clipboard-write",
        }
    }
}

impl std::str::FromStr for Permission {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        ValueEnum::from_str(name.trim(), true).map_err(|_| {
            let known: Vec<&str> = Self::value_variants().iter().map(|known| known.name()).collect();
            Error::new(format!("There is no permission {}.", quote(name)))
                .nothing_was("started")
                .next(format!("Pass any of these in `permissions`: {}.", known.join(", ")))
        })
    }
}
