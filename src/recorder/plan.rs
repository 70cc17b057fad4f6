//! What is to be started: a call's arguments, with the project's settings for those that it left out.

use std::sync::Arc;
use std::time::Duration;

use super::Recorder;
use crate::adapter::{Ability, Adapter, Options, Wanted};
use crate::model::text::quote;
use crate::model::{Error, Result, Size, Target};

#[derive(Clone, Default)]
pub struct Start {
    pub target: Option<String>,
    /// The target was written by the user, so it is no prose and may be a bare command.
    pub is_users_own: bool,
    pub name: Option<String>,
    pub adapter: Option<String>,
    pub headless: Option<bool>,
    pub options: Options,
    pub retention: Option<Duration>,
}

/// A start that has been checked.
pub struct Plan {
    pub(super) adapter: Arc<dyn Adapter>,
    pub(super) target: Target,
    pub(super) start: Start,
}

impl Plan {
    /// The adapter's name, and what it cannot do.
    pub fn limits(&self) -> (&'static str, &'static [Ability]) {
        (self.adapter.name(), self.adapter.lacks())
    }
}

impl Recorder {
    pub fn plan(&self, mut start: Start) -> Result<Plan> {
        let settings = self.config.settings();
        let (configured, base) = (settings.adapter(), &self.config.project);
        let preferred = configured.filter(|_| start.adapter.is_none());
        preferred.map(|name| self.registry.named(&name.value).map_err(|error| name.blame(error))).transpose()?;
        let (named, preferred) = (start.adapter.as_deref(), preferred.map(|name| name.value.as_str()));
        let (adapter, target) = match (&start.target, settings.target()) {
            (Some(target), _) => {
                self.registry.resolve(&Wanted { target, named, preferred, may_be_bare: start.is_users_own }, base)?
            }
            (None, Some(target)) => {
                let wanted = Wanted { target: &target.value, named: named.or(preferred), preferred, may_be_bare: true };
                self.registry.resolve(&wanted, base).map_err(|error| target.blame(error))?
            }
            (None, None) => {
                return Err(Error::new("No target was given, and the project names none.").next(
                    "Pass `target`, or add a line such as \"afterimage-target: http://localhost:3000\" to CLAUDE.md.",
                ));
            }
        };
        let options = &mut start.options;
        options.cwd = base.join(&options.cwd);
        if !options.cwd.is_dir() {
            let folder = quote(&options.cwd.to_string_lossy());
            return Err(Error::new(format!("There is no folder {folder}. Nothing was started."))
                .next("Pass an existing folder as `cwd`, or leave it out for the project's."));
        }
        options.headless = start.headless.map_or_else(|| settings.headless(), |given| Ok(Some(given)))?.unwrap_or(true);
        if options.viewport.is_none() {
            // One project may have a page and a terminal, and a size is in pixels or in cells.
            let is_in_cells = |size: &Size| size.width <= 400 && size.height <= 150;
            let is_terminal = matches!(adapter.name(), "tui" | "cli");
            options.viewport = settings.viewport()?.filter(|size| is_in_cells(size) == is_terminal);
        }
        Ok(Plan { adapter, target, start })
    }
}
