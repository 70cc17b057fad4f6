//! The project's settings: the environment's, and else those in its CLAUDE.md or AGENTS.md.

use std::collections::HashMap;
use std::path::PathBuf;

use super::beside::Beside;
use super::{BROWSER, BROWSER_ARGS, Config, IDLE, LOG, NO_EXEC, OCR_DIR, STORE_MB, TOKEN, lines, read_text, variable};
use crate::model::text::{nearest, quote};
use crate::model::{Error, Result, Size};

/// The last one wins.
const FILES: [&str; 4] = ["AGENTS.md", ".claude/CLAUDE.md", "CLAUDE.md", "CLAUDE.local.md"];
const KEYS: [&str; 9] =
    ["target", "launch", "adapter", "beside", "capture-dir", "capture-on", "headless", "viewport", "batch-default"];

/// A value, and where it was written.
#[derive(Clone, Debug)]
pub struct Setting {
    pub value: String,
    origin: String,
    /// Its file and line, unless it is from the environment or from an example.
    pub place: Option<(&'static str, usize)>,
}

impl Setting {
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// Says where the value at fault stands.
    pub fn blame(&self, error: Error) -> Error {
        error.within(&self.origin)
    }

    fn choice(&self, yes: &[&str], no: &[&str]) -> Result<bool> {
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(&self.value));
        if is_among(yes) || is_among(no) {
            return Ok(is_among(yes));
        }
        let error = Error::new(format!("{} is not a value for this key.", quote(&self.value)));
        Err(self.blame(error.next(format!("Write {} or {}.", yes[0], no[0]))))
    }

    fn switch(&self) -> Result<bool> {
        self.choice(&["true", "yes", "on", "1", "enabled"], &["false", "no", "off", "0", "disabled"])
    }
}

/// A bad value is an error only for those who need it.
#[derive(Default)]
pub struct Settings {
    values: HashMap<String, Setting>,
    /// Lines and files that were passed over, a sentence each.
    pub ignored: Vec<String>,
    /// Those of `ignored` that are about an example, which is no mistake.
    pub examples: Vec<String>,
    /// A line has turned all those in files off.
    pub is_disabled: bool,
}

/// Read anew each time, so that an edit needs no restart.
pub fn read(config: &Config) -> Settings {
    let mut settings = read_files(config);
    settings.values.retain(|_, _| !settings.is_disabled);
    for key in KEYS {
        let origin = variable_for(key);
        if let Some(value) = variable(&origin) {
            settings
                .values
                .insert(key.into(), Setting { value: value.to_string_lossy().trim().into(), origin, place: None });
        }
    }
    settings
}

/// Also those that are turned off.
pub fn read_files(config: &Config) -> Settings {
    let (mut settings, mut found) = (Settings::default(), Vec::new());
    for name in FILES.into_iter().filter(|name| config.project.join(name).exists()) {
        match read_text(&config.project.join(name)) {
            Ok(text) => found.extend(lines::entries(&text).into_iter().map(|entry| (name, entry))),
            Err(error) => settings.ignored.push(error.cause().to_owned()),
        }
    }
    found.sort_by_key(|(_, entry)| entry.rank);
    let mut is_enabled = true;
    for (name, entry) in found {
        let origin = format!("{name}, line {}", entry.line);
        if entry.is_example_command(&config.project) {
            settings.examples.push(format!(
                "{origin}: {} is in a code block among prose, so it is taken for an example. \
                 To use it, move it out of the block.",
                quote(&entry.key)
            ));
            continue;
        }
        let lines::Entry { line, key, value, is_example, .. } = entry;
        let setting = Setting { value, origin, place: (!is_example).then_some((name, line)) };
        match key.strip_prefix("playwright-").unwrap_or(&key) {
            // "Afterimage: records the UI" is prose.
            "" => is_enabled = setting.switch().unwrap_or(is_enabled),
            key if KEYS.contains(&key) => drop(settings.values.insert(key.to_owned(), setting)),
            key => {
                let guess = nearest(key, KEYS).map(|key| format!(" Did you mean afterimage-{key}?"));
                let guess = guess.unwrap_or_default();
                settings.ignored.push(format!("{}: {} is no key.{guess}", setting.origin, quote(key)));
            }
        }
    }
    settings.ignored.extend(settings.examples.iter().cloned());
    settings.values.retain(|_, setting| !setting.value.is_empty());
    Settings { is_disabled: !is_enabled, ..settings }
}

/// The folder whose images become captures, if one is set.
pub fn capture_folder(config: &Config) -> Option<PathBuf> {
    read(config).values.get("capture-dir").map(|setting| config.path(&setting.value.replace('\\', "/")))
}

fn variable_for(key: &str) -> String {
    format!("AFTERIMAGE_{}", key.to_uppercase().replace('-', "_"))
}

/// All of ours that a user may set.
pub fn known_variables() -> Vec<String> {
    let others = [BROWSER, BROWSER_ARGS, STORE_MB, NO_EXEC, OCR_DIR, LOG, TOKEN, IDLE].map(str::to_owned);
    KEYS.map(variable_for).into_iter().chain(others).collect()
}

/// A sentence for each variable that has our prefix and no meaning.
pub fn unknown_variables() -> Vec<String> {
    let known = known_variables();
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let sentence = |name: String| {
        let guess = nearest(&name, known.iter().map(String::as_str)).map(|known| format!(" Did you mean {known}?"));
        format!("The variable {name} means nothing.{}", guess.unwrap_or_default())
    };
    names.filter(|name| name.starts_with("AFTERIMAGE_") && !known.contains(name)).map(sentence).collect()
}

/// The values that some Markdown would set, outside its examples.
pub fn values_in(text: &str) -> Vec<String> {
    let entries = lines::entries(&text.replace("\r\n", "\n").replace('\r', "\n"));
    entries.into_iter().filter(|entry| !entry.is_example).map(|entry| entry.value).collect()
}

impl Settings {
    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.values.get(key)
    }

    pub fn all(&self) -> impl Iterator<Item = (&'static str, &Setting)> {
        KEYS.into_iter().filter_map(|key| Some((key, self.get(key)?)))
    }

    pub fn target(&self) -> Option<&Setting> {
        self.values.get("target")
    }

    /// The command that starts the configured target.
    pub fn launch(&self) -> Option<&Setting> {
        self.values.get("launch")
    }

    pub fn adapter(&self) -> Option<&Setting> {
        self.values.get("adapter")
    }

    pub fn beside(&self) -> Result<Option<Beside>> {
        self.values.get("beside").map(|setting| setting.value.parse().map_err(|error| setting.blame(error))).transpose()
    }

    pub fn capture_on(&self) -> Option<&Setting> {
        self.values.get("capture-on")
    }

    pub fn headless(&self) -> Result<Option<bool>> {
        self.values.get("headless").map(Setting::switch).transpose()
    }

    pub fn viewport(&self) -> Result<Option<Size>> {
        let parse = |setting: &Setting| setting.value.parse().map_err(|error| setting.blame(error));
        self.values.get("viewport").map(parse).transpose()
    }

    /// Whether verdicts are detailed where a call does not say.
    pub fn is_detailed(&self) -> Result<bool> {
        self.values.get("batch-default").map_or(Ok(false), |setting| setting.choice(&["detailed"], &["summary"]))
    }
}
