//! A test file's `config`: what is tested, with every argument of `start_buffer`, and which errors are expected.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::values::{Fields, Pair, Read};
use super::yaml::{Mistake, Value};
use crate::adapter::{BrowserKind, BrowserOptions, ColorScheme, Options, Permission};
use crate::model::ms;
use crate::session::Start;

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "app", "device", "allow_errors", "precondition", "preconditions",
    "target", "name", "adapter", "launch", "window", "cwd", "env", "viewport", "headless", "browser", "profile", "mobile",
    "color_scheme", "permissions", "webdriver_url", "interval_ms", "retention_ms", "text_history", "timeout_ms",
];
const BROWSERS: [(&str, BrowserKind); 4] = [
    ("chromium", BrowserKind::Chromium),
    ("firefox", BrowserKind::Firefox),
    ("webkit", BrowserKind::Webkit),
    ("safari", BrowserKind::Safari),
];
const COLOR_SCHEMES: [(&str, ColorScheme); 2] = [("light", ColorScheme::Light), ("dark", ColorScheme::Dark)];

/// What a file's `config` says is tested.
#[derive(Default)]
pub struct AppConfig {
    pub app: Option<String>,
    pub device: Option<String>,
    pub allowed_errors: AllowedErrors,
    pub start: Start,
}

/// `allow_errors`. It never covers a crash.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum AllowedErrors {
    #[default]
    None,
    All,
    /// Those whose message has one of these texts.
    Containing(Vec<String>),
}

pub fn read(config: Option<&Pair>) -> Read<AppConfig> {
    let Some(config) = config.filter(|config| !config.node.is_nothing()) else { return Ok(AppConfig::default()) };
    let fields = config.map(KEYS)?;
    Ok(AppConfig {
        app: text(&fields, "app")?,
        device: text(&fields, "device")?,
        allowed_errors: fields.optional("allow_errors", allowed_errors)?.unwrap_or_default(),
        start: start(&fields)?,
    })
}

/// Their names. [`read`] tells of a `config` that is no map.
pub fn preconditions(config: Option<&Pair>) -> Vec<Pair> {
    let Some(fields) = config.and_then(|config| config.map(KEYS).ok()) else { return Vec::new() };
    let lists = ["precondition", "preconditions"].into_iter().filter_map(|key| fields.get(key));
    lists.filter(|list| !list.node.is_nothing()).flat_map(Pair::each).collect()
}

/// No struct here is filled up with defaults, so a new option does not compile until `config` reads it.
fn start(fields: &Fields) -> Read<Start> {
    let text = |key: &str| text(fields, key);
    let time = |key: &str, range: RangeInclusive<u64>| fields.optional(key, |pair| duration_within(pair, range));
    let (defaults, timeout) = (Options::default(), time("timeout_ms", 100..=1_800_000)?);
    let interval = time("interval_ms", 10..=60_000)?;
    let options = Options {
        viewport: fields.optional("viewport", |pair| pair.text()?.parse().map_err(|error| pair.blame(error)))?,
        headless: defaults.headless,
        interval: interval.unwrap_or(defaults.interval),
        is_interval_fixed: interval.is_some(),
        text_history: fields.optional("text_history", Pair::switch)?,
        launch: text("launch")?,
        window: text("window")?,
        cwd: text("cwd")?.unwrap_or_default().into(),
        env: fields.optional("env", variables)?.unwrap_or_default(),
        timeout: timeout.unwrap_or(defaults.timeout),
        web: BrowserOptions {
            browser: fields.optional("browser", |pair| pair.choice(&BROWSERS))?,
            profile: text("profile")?.map(Into::into),
            is_mobile: fields.optional("mobile", Pair::switch)?.unwrap_or(false),
            color_scheme: fields.optional("color_scheme", |pair| pair.choice(&COLOR_SCHEMES))?,
            permissions: fields.optional("permissions", permissions)?.unwrap_or_default(),
            webdriver_url: text("webdriver_url")?,
        },
    };
    Ok(Start {
        target: text("target")?,
        is_users_own: true,
        name: text("name")?,
        adapter: text("adapter")?,
        headless: fields.optional("headless", Pair::switch)?,
        options,
        retention: time("retention_ms", 100..=3_600_000)?,
        launch_limit: timeout,
    })
}

/// A key without a value is left out.
fn text(fields: &Fields, key: &str) -> Read<Option<String>> {
    fields.get(key).filter(|pair| !pair.node.is_nothing()).map(Pair::text).transpose()
}

fn duration_within(pair: &Pair, millis: RangeInclusive<u64>) -> Read<Duration> {
    let (least, most) = millis.into_inner();
    let duration = pair.duration().ok().filter(|duration| (ms(least)..=ms(most)).contains(duration));
    duration.ok_or_else(|| pair.takes(&format!("{least} to {most} milliseconds")))
}

/// A map, or a list of KEY=value. A mistake quotes no entry, since it may be a secret.
fn variables(env: &Pair) -> Read<Vec<(String, String)>> {
    let variable = |pair: &Pair, is_named: bool| {
        let parts = match &pair.node.value {
            Value::Text { text, .. } if is_named => Some((pair.key.as_str(), text.as_str())),
            Value::Text { text, .. } => text.split_once('='),
            _ => None,
        };
        let parts =
            parts.filter(|(name, value)| !name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0'));
        parts.map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or_else(|| {
            Mistake::new(
                pair.line,
                "An entry of `env` is not a variable.",
                "Write each as `- KEY=value`, or as `KEY: value`.",
            )
        })
    };
    match &env.node.value {
        _ if env.node.is_nothing() => Ok(Vec::new()),
        Value::Map(pairs) => pairs.iter().map(|pair| variable(&pair.into(), true)).collect(),
        _ => env.each().iter().map(|pair| variable(pair, false)).collect(),
    }
}

fn permissions(list: &Pair) -> Read<Vec<Permission>> {
    list.each().iter().map(|pair| pair.text()?.parse().map_err(|error| pair.blame(error))).collect()
}

fn allowed_errors(pair: &Pair) -> Read<AllowedErrors> {
    match pair.switch() {
        Ok(true) => Ok(AllowedErrors::All),
        Ok(false) => Ok(AllowedErrors::None),
        Err(_) => {
            let text = |one: &Pair| {
                one.text().map_err(|_| one.takes("true, or a list of texts. A text with a colon needs quotes"))
            };
            pair.each().iter().map(text).collect::<Read<_>>().map(AllowedErrors::Containing)
        }
    }
}
