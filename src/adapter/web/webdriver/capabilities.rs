//! What a new session asks for. Each browser takes its settings in a form of its own.

use serde_json::{Map, Value, json};
use url::Url;

use super::local::Engine;
use crate::adapter::web::page::{self};
use crate::adapter::web::{chrome, wire};
use crate::adapter::{BrowserKind, BrowserOptions, ColorScheme, Options, Permission};
use crate::config::{self, BROWSER};
use crate::model::{Error, Result};

const FIREFOX_ON_A_PHONE: &str = "Mozilla/5.0 (Android 14; Mobile; rv:140.0) Gecko/140.0 Firefox/140.0";

pub fn of(engine: &Engine, options: &Options, page: Option<&Url>) -> Result<Map<String, Value>> {
    let (web, is_remote) = (&options.web, options.web.webdriver_url.is_some());
    let is_one_of = |kinds: &[BrowserKind]| kinds.iter().any(|&kind| *engine == Engine::Browser(kind));
    let is_flexible = is_one_of(&[BrowserKind::Firefox, BrowserKind::Chromium]);
    let is_gtk = !is_remote
        && cfg!(target_os = "linux")
        && (is_one_of(&[BrowserKind::Webkit]) || matches!(engine, Engine::Tauri(_)));
    let lacking = [
        ("profile", web.profile.is_some() && (is_remote || !is_flexible)),
        ("mobile", web.is_mobile && !is_flexible),
        ("color_scheme", web.color_scheme.is_some() && !is_flexible && !is_gtk),
    ];
    if let Some((name, _)) = lacking.iter().find(|(_, is_lacking)| *is_lacking) {
        return Err(Error::new(format!("This browser cannot be given `{name}`."))
            .nothing_was("started")
            .next("Leave it out, or pass `browser`: \"chromium\" or \"firefox\". A profile must be on this machine."));
    }
    if !web.permissions.is_empty() && !is_one_of(&[BrowserKind::Firefox]) {
        return Err(Error::new("This browser cannot be given `permissions`.")
            .nothing_was("started")
            .next("Leave them out, or use Firefox, or Chromium without `adapter` and `webdriver_url`."));
    }
    web.profile.as_deref().map(page::make_profile).transpose()?;
    let own = match engine {
        Engine::Browser(BrowserKind::Firefox) => {
            json!({ "browserName": "firefox", "webSocketUrl": true, "moz:firefoxOptions": firefox(options) })
        }
        Engine::Browser(BrowserKind::Chromium) => {
            json!({ "browserName": "chrome", "goog:chromeOptions": chrome(options)? })
        }
        Engine::Browser(BrowserKind::Safari) => json!({ "browserName": "safari" }),
        Engine::Browser(BrowserKind::Webkit) if is_remote => json!({ "browserName": "MiniBrowser" }),
        Engine::Browser(BrowserKind::Webkit) => json!({}),
        Engine::Tauri(program) if is_remote => json!({ "tauri:options": { "application": program.to_string_lossy() } }),
        Engine::Tauri(program) if cfg!(windows) => {
            json!({ "browserName": "webview2", "ms:edgeOptions": { "binary": program.to_string_lossy() } })
        }
        Engine::Tauri(program) => {
            json!({ "webkitgtk:browserOptions": { "binary": program.to_string_lossy(), "args": [] } })
        }
        // A driver passes over the options of other browsers.
        Engine::Any => {
            json!({ "moz:firefoxOptions": firefox(options), "goog:chromeOptions": chrome(options)?, "ms:edgeOptions": chrome(options)? })
        }
    };
    let mut all = own.as_object().cloned().unwrap_or_default();
    // A session runs one command at a time, so none may wait for a load. And a poll must not close a dialog.
    all.extend(
        [("pageLoadStrategy", "none"), ("unhandledPromptBehavior", "ignore")]
            .map(|(name, value)| (name.into(), value.into())),
    );
    if page.is_some_and(|page| page.scheme() == "https" && wire::is_local(page)) {
        all.insert("acceptInsecureCerts".into(), true.into());
    }
    Ok(all)
}

fn firefox(options: &Options) -> Value {
    let BrowserOptions { profile, is_mobile, color_scheme, .. } = &options.web;
    let mut args: Vec<String> = options.headless.then(|| "-headless".into()).into_iter().collect();
    args.extend(profile.iter().flat_map(|folder| ["-profile".into(), folder.to_string_lossy().into()]));
    let scheme = color_scheme.map_or(2, |scheme| if scheme == ColorScheme::Dark { 0 } else { 1 });
    // A profile remembers these, so each is set either way.
    let mut prefs = json!({
        "layout.css.prefers-color-scheme.content-override": scheme,
        "dom.w3c_touch_events.enabled": if *is_mobile { 1 } else { 2 },
        "general.useragent.override": if *is_mobile { FIREFOX_ON_A_PHONE } else { "" },
    });
    for name in ["ui.primaryPointerCapabilities", "ui.allPointerCapabilities"] {
        // Coarse, or else fine and able to hover.
        prefs[name] = if *is_mobile { 1 } else { 6 }.into();
    }
    // Settings hold for every origin, while BiDi's own command grants one at a time.
    let is_granted = |permission| options.web.permissions.contains(&permission);
    for (name, permission) in [
        ("geo", Permission::Geolocation),
        ("desktop-notification", Permission::Notifications),
        ("camera", Permission::Camera),
        ("microphone", Permission::Microphone),
    ] {
        prefs[format!("permissions.default.{name}")] = u8::from(is_granted(permission)).into();
    }
    prefs["media.navigator.streams.fake"] = options.web.grants_media().into();
    // Writing needs only a click.
    prefs["dom.events.testing.asyncClipboard"] = is_granted(Permission::ClipboardRead).into();
    json!({ "args": args, "prefs": prefs })
}

fn chrome(options: &Options) -> Result<Value> {
    let BrowserOptions { profile, is_mobile, color_scheme, webdriver_url, .. } = &options.web;
    let mut args = chrome::own_flags(options);
    args.extend(["--disable-component-update".into(), "--disable-back-forward-cache".into()]);
    args.extend(profile.iter().map(|folder| format!("--user-data-dir={}", folder.display())));
    args.extend(
        color_scheme
            .map(|scheme| format!("--blink-settings=preferredColorScheme={}", u8::from(scheme == ColorScheme::Light))),
    );
    let mut chrome = json!({ "args": args });
    if *is_mobile {
        let size = page::viewport(options)?;
        let metrics = json!({ "width": size.width, "height": size.height, "pixelRatio": 1, "touch": true });
        chrome["mobileEmulation"] = json!({ "deviceMetrics": metrics, "userAgent": page::PHONE_AGENT });
    }
    if webdriver_url.is_none() && config::variable(BROWSER).is_some() {
        chrome["binary"] = chrome::find_browser()?.to_string_lossy().into();
    }
    Ok(chrome)
}
