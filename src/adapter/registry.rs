//! The adapters that a server has, and which one a target gets.

use std::path::Path;
use std::sync::Arc;

use super::Adapter;
use super::chromium::Chromium;
use super::custom::Custom;
use super::terminal::Terminal;
use crate::config::NO_EXEC;
use crate::model::text::quote;
use crate::model::{Error, Result, Target, without_password};

pub struct Registry {
    adapters: Vec<Arc<dyn Adapter>>,
    may_run_commands: bool,
}

impl Registry {
    pub fn new(may_run_commands: bool) -> Self {
        Self {
            adapters: vec![Arc::new(Chromium), Arc::new(Terminal::Tui), Arc::new(Terminal::Cli), Arc::new(Custom)],
            may_run_commands,
        }
    }

    /// An error if the user has switched the adapter off.
    pub fn check_allowed(&self, adapter: &dyn Adapter) -> Result<()> {
        match adapter.runs_commands() && !self.may_run_commands {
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

    /// Paths in `target` are taken from `base`.
    pub fn resolve(&self, target: &str, adapter: Option<&str>, base: &Path) -> Result<(Arc<dyn Adapter>, Target)> {
        let named = self.named(adapter)?;
        let candidates = named.as_ref().map_or(self.all(), std::slice::from_ref);
        let parsed = match named.as_ref().filter(|adapter| adapter.runs_commands()) {
            // Naming the adapter says that the text is a command. Without that it could be prose.
            Some(adapter) => {
                let prefixed = target.trim().split_once(':').filter(|(scheme, _)| self.runs_commands(scheme));
                Some(Target::Other {
                    scheme: adapter.name().into(),
                    rest: prefixed.map_or(target, |(_, rest)| rest).trim().into(),
                })
            }
            None => Target::parse(target, base)?,
        };
        let found = parsed.and_then(|target| {
            candidates.iter().find(|adapter| adapter.accepts(&target)).map(|adapter| (adapter.clone(), target))
        });
        found.iter().try_for_each(|(adapter, _)| self.check_allowed(&**adapter))?;
        found.ok_or_else(|| {
            let allowed = candidates.iter().filter(|adapter| self.check_allowed(&***adapter).is_ok());
            let forms: Vec<&str> = allowed.map(|adapter| adapter.forms()).collect();
            let of = named.as_ref().map(|adapter| format!(" of the {} adapter", adapter.name())).unwrap_or_default();
            Error::new(format!("{} is not a target{of}. Nothing was started.", quote(&without_password(target))))
                .next(format!("Pass one of these as `target`: {}.", forms.join("; ")))
        })
    }

    fn runs_commands(&self, name: &str) -> bool {
        self.adapters.iter().any(|adapter| adapter.runs_commands() && adapter.name().eq_ignore_ascii_case(name))
    }

    fn named(&self, name: Option<&str>) -> Result<Option<Arc<dyn Adapter>>> {
        let name = name.unwrap_or_default().trim().to_lowercase();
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
