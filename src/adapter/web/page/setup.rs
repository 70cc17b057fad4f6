//! Setting a browser up, whichever adapter drives it.

use std::path::Path;

use serde_json::{Value, json};
use url::Url;

use crate::adapter::Options;
use crate::adapter::web::wire;
use crate::model::text::quote;
use crate::model::{Error, Result, Size, Target};

pub const PHONE_AGENT: &str =
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";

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
        Error::new("A browser that we start has one tab, so `window` means nothing.")
            .nothing_was("started")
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

/// Where a page with `geolocation` finds itself: Greenwich. A real position would need a lookup service, and differ by machine.
pub fn position() -> Value {
    json!({ "latitude": 51.4779, "longitude": -0.0015, "accuracy": 10 })
}
