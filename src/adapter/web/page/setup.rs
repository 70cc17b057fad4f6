//! What a call can ask of a browser, whichever adapter drives it.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Permission;
use crate::adapter::Options;
use crate::adapter::web::wire;
use crate::model::text::quote;
use crate::model::{Error, Result, Size, Target};

pub const PHONE_AGENT: &str =
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum BrowserKind {
    Chromium,
    Firefox,
    Webkit,
    Safari,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColorScheme {
    Light,
    Dark,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct BrowserOptions {
    pub browser: Option<BrowserKind>,
    /// A folder in which cookies and storage last between runs.
    pub profile: Option<PathBuf>,
    pub is_mobile: bool,
    pub color_scheme: Option<ColorScheme>,
    pub permissions: Vec<Permission>,
    pub webdriver_url: Option<String>,
}

/// The URL may hold credentials.
impl std::fmt::Debug for BrowserOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Setup").field("browser", &self.browser).finish_non_exhaustive()
    }
}

impl BrowserOptions {
    /// A page that is granted these gets made-up devices, so that it never films or hears the user.
    pub fn grants_media(&self) -> bool {
        self.permissions.iter().any(|permission| matches!(permission, Permission::Camera | Permission::Microphone))
    }

    pub fn needs_webdriver(&self) -> bool {
        self.webdriver_url.is_some() || self.browser.is_some_and(|browser| browser != BrowserKind::Chromium)
    }
}

pub fn viewport(options: &Options) -> Result<Size> {
    let usual = if options.web.is_mobile { Size::new(390, 844) } else { Size::new(1280, 720) };
    checked_viewport(options.viewport.unwrap_or(usual))
}

pub fn checked_viewport(size: Size) -> Result<Size> {
    let sides = 100..=7680;
    if sides.contains(&size.width) && sides.contains(&size.height) && size.area() <= 5120 * 2880 {
        return Ok(size);
    }
    Err(Error::new(format!("A page cannot be {size}."))
        .next("Use sides of 100 to 7680 pixels, and no more pixels than 5120x2880."))
}

/// Where `open` goes from the page at `current`.
pub fn destination(current: &str, address: &str) -> Result<Url> {
    let url = Url::options().base_url(Url::parse(current).ok().as_ref()).parse(address).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https" | "file" | "about")).ok_or_else(|| {
        Error::new(format!("{} is not the address of a page.", quote(address)))
            .next("Pass an http, https or file URL, or a path such as /settings.")
    })
}

/// A profile holds logins, so a new one is private and keeps itself out of git.
pub fn make_profile(folder: &Path) -> Result<()> {
    let make = || {
        let mut builder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        let names: Vec<_> = folder.read_dir()?.flatten().map(|entry| entry.file_name()).collect();
        if names.is_empty() {
            std::fs::write(folder.join(".gitignore"), "*\n")?;
        }
        // A browser would scatter its files among the user's.
        let is_profile = names.iter().all(|name| name == ".gitignore")
            || names.iter().any(|name| name == "Local State" || name == "prefs.js");
        if is_profile { Ok(()) } else { Err(std::io::Error::other("it holds other files")) }
    };
    make().map_err(|error| {
        Error::new(format!("{} cannot be a browser's profile: {error}.", quote(&folder.to_string_lossy())))
            .next("Pass a folder of its own as `profile`, such as .afterimage/profile.")
    })
}

pub fn refuse_window(options: &Options) -> Result<()> {
    let refusal = || {
        Error::new("A browser that we start has one tab, so `window` means nothing. Nothing was started.")
            .next("Leave it out. It chooses a tab of a cdp: target.")
    };
    options.window.as_ref().map_or(Ok(()), |_| Err(refusal()))
}

/// False for a page whose server does not answer yet.
pub async fn is_served(target: &Target) -> bool {
    match target.url().filter(|url| url.scheme().starts_with("http")) {
        Some(url) => wire::answers(&url).await,
        None => true,
    }
}
