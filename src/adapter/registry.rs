//! The adapters that a server has, and which one a target gets.

use std::path::Path;
use std::sync::Arc;

use super::Adapter;
use super::chromium::Chromium;
use crate::model::text::quote;
use crate::model::{Error, Result, Target, without_password};

pub struct Registry {
    adapters: Vec<Arc<dyn Adapter>>,
}

impl Default for Registry {
    fn default() -> Self {
        Self { adapters: vec![Arc::new(Chromium)] }
    }
}

impl Registry {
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
        let found = Target::parse(target, base)?.and_then(|target| {
            candidates.iter().find(|adapter| adapter.accepts(&target)).map(|adapter| (adapter.clone(), target))
        });
        found.ok_or_else(|| {
            let forms: Vec<&str> = candidates.iter().map(|adapter| adapter.forms()).collect();
            let of = named.as_ref().map(|adapter| format!(" of the {} adapter", adapter.name())).unwrap_or_default();
            Error::new(format!("{} is not a target{of}. Nothing was started.", quote(&without_password(target))))
                .next(format!("Pass one of these as `target`: {}.", forms.join("; ")))
        })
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
