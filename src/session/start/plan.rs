//! What is to be started: a call's arguments, with the project's settings for those that it left out.

use std::sync::Arc;
use std::time::Duration;

use crate::adapter::{Adapter, BrowserOptions, Capabilities, Launch, Options, Registry, Wanted};
use crate::config::{Config, settings};
use crate::model::text::quote;
use crate::model::{Error, Moment, Result, Size, Target, resolve};
use crate::timeline::Identity;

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
    /// How long the target is waited for after `launch`.
    pub launch_limit: Option<Duration>,
}

/// A start that has been checked.
#[derive(Clone)]
pub struct Plan {
    pub(super) adapter: Arc<dyn Adapter>,
    pub(super) target: Target,
    pub(super) start: Start,
    pub capabilities: Capabilities,
}

impl Plan {
    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn options(&self) -> &Options {
        &self.start.options
    }

    /// For a target that something else starts.
    pub fn without_launch(mut self) -> Self {
        self.start.options.launch = None;
        self
    }

    pub fn adapter_name(&self) -> &'static str {
        self.adapter.name()
    }

    /// Whether the server or the device that `launch` is to bring up answers.
    pub async fn is_up(&self) -> bool {
        self.adapter.is_up(&self.target, self.options()).await
    }

    /// That of a buffer which starts now.
    pub(super) fn identity(&self, name: &str) -> Identity {
        let (adapter, target) = (self.adapter.name().to_owned(), self.target.to_string());
        Identity { name: name.to_owned(), adapter, target, kind: self.capabilities.kind, started: Moment::now() }
    }

    pub(super) fn new(config: &Config, registry: &Registry, mut start: Start) -> Result<Self> {
        let settings = settings::read(config);
        let (configured, base) = (settings.adapter(), &config.project);
        let preferred = configured.filter(|_| start.adapter.is_none());
        preferred.into_iter().try_for_each(|name| registry.check_configured(name))?;
        let (named, preferred) = (start.adapter.as_deref(), preferred.map(|name| name.value.as_str()));
        let (adapter, target) = match (&start.target, settings.target()) {
            (Some(target), _) => registry.resolve(
                &Wanted { target, named, preferred, may_be_bare: start.is_users_own, options: &start.options },
                base,
            )?,
            (None, Some(target)) => {
                let wanted = Wanted {
                    target: &target.value,
                    named: named.or(preferred),
                    preferred,
                    may_be_bare: true,
                    options: &start.options,
                };
                registry.resolve(&wanted, base).map_err(|error| target.blame(error))?
            }
            (None, None) => {
                return Err(Error::new("No target was given, and the project names none.").next(
                    "Pass `target`, or add a line such as \"afterimage-target: http://localhost:3000\" to CLAUDE.md.",
                ));
            }
        };
        let (options, capabilities) = (&mut start.options, adapter.capabilities(&target));
        let own = settings.target().and_then(|own| Target::parse(&own.value, base).ok()?);
        if own.is_some_and(|own| place_of(&own) == place_of(&target)) && registry.check_command(true).is_ok() {
            options.launch = options.launch.take().or(settings.launch().map(|launch| launch.value.clone()));
        }
        let instead = if adapter.runs_commands() { "Put the command in `target`." } else { "Start the app yourself." };
        let extras = [
            (capabilities.launch != Launch::No, options.launch.is_some(), "`launch`", instead),
            (capabilities.window, options.window.is_some(), "`window`", "It is for window: and cdp: targets."),
            (
                capabilities.browser,
                options.web != BrowserOptions::default(),
                "`browser`, `profile`, `mobile`, `color_scheme`, `permissions` or `webdriver_url`",
                "They are for web pages.",
            ),
        ];
        if let Some((.., name, hint)) = extras.iter().find(|(is_taken, is_given, ..)| *is_given && !is_taken) {
            return Err(Error::new(format!("A {} target takes no {name}.", adapter.name()))
                .nothing_was("started")
                .next(format!("Leave that out. {hint}")));
        }
        options.web.profile = options.web.profile.as_ref().map(|folder| resolve(&folder.to_string_lossy(), base));
        registry.check_command(options.launch.is_some() || capabilities.starts_program)?;
        if options.launch.as_ref().is_some_and(|command| command.contains('\0')) {
            return Err(Error::new("`launch` is no command that a shell could run.").next("Take the NUL out."));
        }
        options.cwd = base.join(&options.cwd);
        if !options.cwd.is_dir() {
            let folder = quote(&options.cwd.to_string_lossy());
            return Err(Error::new(format!("There is no folder {folder}."))
                .nothing_was("started")
                .next("Pass an existing folder as `cwd`, or leave it out for the project's."));
        }
        options.headless = start.headless.map_or_else(|| settings.headless(), |given| Ok(Some(given)))?.unwrap_or(true);
        if options.viewport.is_none() && !options.web.is_mobile {
            // One project may have a page and a terminal, and a size is in pixels or in cells. A window keeps its own.
            let fits = |size: &Size| match size.width <= 400 && size.height <= 150 {
                true => capabilities.kind.is_terminal(),
                false => matches!(target, Target::Page(_)),
            };
            options.viewport = settings.viewport()?.filter(fits);
        }
        Ok(Self { adapter, target, start, capabilities })
    }
}

/// What two targets on one dev server have in common.
pub fn place_of(target: &Target) -> String {
    match target.url() {
        Some(url) if crate::adapter::is_local(&url) => {
            format!("port {}", url.port_or_known_default().unwrap_or_default())
        }
        Some(url) => url.origin().ascii_serialization(),
        None => target.to_string(),
    }
}
