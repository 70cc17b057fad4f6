//! The adapters that a server has, and which one a target gets.

use std::path::Path;
use std::sync::Arc;

use super::desktop::Gui;
use super::file::File;
use super::mobile::android::Android;
use super::mobile::ios::Ios;
use super::script::Custom;
use super::terminal::Terminal;
use super::web::cdp::Chromium;
use super::web::webdriver::WebDriver;
use super::{Adapter, Options};
use crate::config::{NO_EXEC, Setting};
use crate::model::text::quote;
use crate::model::{Error, Result, Target, without_password};

pub struct Wanted<'a> {
    pub target: &'a str,
    /// The adapter that must take it.
    pub named: Option<&'a str>,
    /// The adapter that is asked first.
    pub preferred: Option<&'a str>,
    /// Text that is no other target is a command.
    pub may_be_bare: bool,
    pub options: &'a Options,
}

pub struct Registry {
    adapters: Vec<Arc<dyn Adapter>>,
    may_run_commands: bool,
}

impl Registry {
    pub fn new(may_run_commands: bool) -> Self {
        Self {
            adapters: vec![
                Arc::new(Chromium),
                Arc::new(WebDriver),
                Arc::new(Android),
                Arc::new(Ios),
                Arc::new(Gui::default()),
                Arc::new(Terminal::Tui),
                Arc::new(Terminal::Cli),
                Arc::new(Custom),
                Arc::new(File),
            ],
            may_run_commands,
        }
    }

    /// An error if the user has switched the adapter off.
    pub fn check_allowed(&self, adapter: &dyn Adapter) -> Result<()> {
        self.check_command(adapter.runs_commands())
    }

    /// An error if a call that `names_one` is forbidden to.
    pub fn check_command(&self, names_one: bool) -> Result<()> {
        match names_one && !self.may_run_commands {
            true => Err(Error::new(format!("{NO_EXEC} is set, so no command is run."))
                .next("Only the user can change that, in the server's environment.")),
            false => Ok(()),
        }
    }

    /// The newcomer is asked first, so it can take over targets from a built-in adapter.
    pub fn add(&mut self, adapter: Arc<dyn Adapter>) {
        self.adapters.insert(0, adapter);
    }

    pub fn all(&self) -> &[Arc<dyn Adapter>] {
        &self.adapters
    }

    /// Paths in the target are taken from `base`.
    pub fn resolve(&self, wanted: &Wanted, base: &Path) -> Result<(Arc<dyn Adapter>, Target)> {
        let (target, named) = (wanted.target, self.named(wanted.named.unwrap_or_default())?);
        let candidates = named.as_ref().map_or(self.all(), std::slice::from_ref);
        let command = |adapter: &str| {
            let prefixed = target.trim().split_once(':').filter(|(scheme, _)| self.runs_commands(scheme));
            Target::Other { scheme: adapter.into(), rest: prefixed.map_or(target, |(_, rest)| rest).trim().into() }
        };
        let parsed = match named.as_ref().filter(|adapter| adapter.runs_commands()) {
            // Naming the adapter says that the text is a command. Without that it could be prose.
            Some(adapter) => Some(command(adapter.name())),
            None => Target::parse(target, base)?,
        };
        let preferred = self.named(wanted.preferred.unwrap_or_default())?;
        let taker = |target: Target| {
            let mut willing = preferred.iter().chain(candidates).filter(|adapter| adapter.accepts(&target));
            let chosen =
                willing.clone().find(|adapter| adapter.suits(&target, wanted.options)).or(willing.next()).cloned();
            chosen.map(|adapter| (adapter, target))
        };
        // "make" parses as a scheme with nothing after it, but "htp://host" is a slip and no command.
        let is_command = wanted.may_be_bare && !target.split_whitespace().next().is_none_or(|word| word.contains(':'));
        let found = parsed.and_then(taker).or_else(|| is_command.then(|| command("cli")).and_then(taker));
        found.iter().try_for_each(|(adapter, _)| self.check_allowed(&**adapter))?;
        found.ok_or_else(|| {
            let allowed = candidates.iter().filter(|adapter| self.check_allowed(&***adapter).is_ok());
            let forms: Vec<&str> = allowed.map(|adapter| adapter.forms()).collect();
            let of = named.as_ref().map(|adapter| format!(" of the {} adapter", adapter.name())).unwrap_or_default();
            // An address with a query is most likely a cloud browser's, without its cdp: and with its key.
            let shown = if target.contains("://") { target.split('?').next().unwrap_or_default() } else { target };
            Error::new(format!("{} is not a target{of}.", quote(&without_password(shown))))
                .nothing_was("started")
                .next(format!("Pass one of these as `target`: {}.", forms.join("; ")))
        })
    }

    fn runs_commands(&self, name: &str) -> bool {
        self.adapters.iter().any(|adapter| adapter.runs_commands() && adapter.name().eq_ignore_ascii_case(name))
    }

    /// An error, with the setting's file and line, unless it names an adapter.
    pub fn check_configured(&self, name: &Setting) -> Result<()> {
        self.named(&name.value).map(drop).map_err(|error| name.blame(error))
    }

    /// `None` for `auto`.
    pub fn named(&self, name: &str) -> Result<Option<Arc<dyn Adapter>>> {
        let name = name.trim().to_lowercase();
        let name = match name.as_str() {
            "" | "auto" => return Ok(None),
            "playwright" | "browser" => "chromium",
            name => name,
        };
        self.adapters.iter().find(|adapter| adapter.name() == name).cloned().map(Some).ok_or_else(|| {
            let names: Vec<&str> = self.adapters.iter().map(|adapter| adapter.name()).collect();
            Error::new(format!("There is no adapter {}.", quote(name)))
                .next(format!("Leave `adapter` out, or pass one of: auto, {}.", names.join(", ")))
        })
    }
}
