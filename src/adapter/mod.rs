//! Sources of frames. An adapter pushes what it sees into a [`Sink`], takes [`Action`]s and lists [`Element`]s.
//! It knows nothing of MCP or of how states are chosen.

mod desktop;
mod mobile;
mod mosaic;
mod polling;
mod registry;
mod script;
mod sink;
mod terminal;
mod web;

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;

pub(crate) use registry::{Registry, Wanted};
pub(crate) use sink::Observation;
pub use sink::Sink;
pub(crate) use terminal::lettering;
pub(crate) use web::page::{BrowserKind, BrowserOptions, ColorScheme, Document, Permission, ScriptResult};
pub(crate) use web::wire::is_local;

use crate::model::{Action, Element, Error, Handle, Output, Placement, Result, Search, Size, Target, ms};

/// One kind of target.
#[async_trait]
pub trait Adapter: Send + Sync {
    /// Its name in the `adapter` argument.
    fn name(&self) -> &'static str;

    /// The forms of `target` that it takes, for people to read.
    fn forms(&self) -> &'static str;

    /// Whether `adapter: auto` should choose it for this target.
    fn accepts(&self, target: &Target) -> bool;

    /// Whether its targets are `name:<command>`. Such an adapter also takes a bare command when it is asked for by
    /// name, and is switched off by `AFTERIMAGE_NO_EXEC`.
    fn runs_commands(&self) -> bool {
        false
    }

    #[doc(hidden)]
    fn lacks(&self) -> &'static [Ability] {
        &[Ability::SeeingOthers, Ability::Scripts]
    }

    /// Whether it runs `launch` and takes `window`. If not, a call that gives them is refused.
    #[doc(hidden)]
    fn launches(&self) -> bool {
        false
    }

    /// Of those that accept a target, the first that suits it is chosen.
    #[doc(hidden)]
    fn suits(&self, _target: &Target, _options: &Options) -> bool {
        true
    }

    #[doc(hidden)]
    fn takes(&self) -> &'static [Extra] {
        if self.launches() { &[Extra::Launch, Extra::Window] } else { &[] }
    }

    /// Whether there is no need to run `launch`, or to wait for it any longer. It is asked of an adapter that
    /// takes that and does not run it itself.
    #[doc(hidden)]
    async fn is_up(&self, _target: &Target, _options: &Options) -> bool {
        true
    }

    /// What there is to record now, such as windows or devices: a line each, with the `target` that names it.
    async fn targets(&self) -> Vec<String> {
        Vec::new()
    }

    /// What it would use, or why it cannot run and the command that fixes that.
    async fn readiness(&self) -> Result<String>;

    /// Starts recording into `sink`. The future may be dropped at any point; nothing must be left running then.
    async fn start(&self, target: &Target, options: &Options, sink: Sink) -> Result<Box<dyn Session>>;
}

/// Options that not every adapter has a use for. A call that gives one in vain is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    Launch,
    Window,
    Browser,
}

/// What an event in a sequence may need of its target. It is known before anything is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    Input,
    /// Its text and its elements can be read.
    Text,
    Fields,
    Addresses,
    /// It reports clicks and edits, whoever makes them.
    SeeingOthers,
    Scripts,
}

/// One running recording. Calls may overlap, and their futures may be dropped.
#[async_trait]
pub trait Session: Send + Sync {
    /// Does what must come before an action's mark, so that it is not taken for the result: raising a window, say.
    async fn prepare(&self, _action: &Action) -> Result<()> {
        Ok(())
    }

    /// Carries out an action with real input. What the target cannot do is an error, never a silent success.
    async fn perform(&self, action: Action) -> Result<()>;

    /// Lists controls and text.
    async fn elements(&self, _search: &Search) -> Result<Vec<Element>> {
        Err(no_elements())
    }

    /// Those on screen, unless listing them is slow or could disturb another tool.
    #[doc(hidden)]
    async fn elements_at_hand(&self) -> Option<Vec<Element>> {
        self.elements(&Search::OnScreen).await.ok()
    }

    /// Brings an element into view, and says where input would reach it.
    async fn locate(&self, _element: &Handle) -> Result<Placement> {
        Err(no_elements())
    }

    /// Returns once all that has happened so far is in the sink. An error says that the target does not answer,
    /// so that its silence is not taken for a still screen.
    async fn catch_up(&self) -> Result<()> {
        Ok(())
    }

    /// Like [`Session::catch_up`], but also waits for what the target is about to draw. It runs before each mark.
    async fn finish_drawing(&self) -> Result<()> {
        self.catch_up().await
    }

    /// All that the target has printed, if it is a command that prints and ends.
    #[doc(hidden)]
    fn output(&self) -> Option<Output> {
        None
    }

    #[doc(hidden)]
    fn document(&self) -> Option<&dyn Document> {
        None
    }

    /// How the app that the adapter launched has ended. `None` while it runs.
    #[doc(hidden)]
    fn app_status(&self) -> Option<std::process::ExitStatus> {
        None
    }

    /// Ends what the adapter started, and lets go of what it attached to.
    async fn stop(&self);
}

fn command_of<'a>(target: &'a Target, scheme: &str) -> Result<&'a str> {
    target.after(scheme).filter(|command| !command.is_empty() && !command.contains('\0')).ok_or_else(|| {
        Error::new("The target has no command that a shell could run.").next(format!("Write it as {scheme}:<command>."))
    })
}

fn no_elements() -> Error {
    Error::new("This target has no list of elements.").next("Use `x` and `y` from the image instead.")
}

/// How a target is to be recorded. Each adapter reads the fields that mean something to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The size asked for.
    pub viewport: Option<Size>,
    /// Whether a browser runs without a window.
    pub(crate) headless: bool,
    /// How often to look at a source that can only be polled.
    pub interval: Duration,
    /// Whether to keep a history of text. `None` leaves it to the adapter.
    pub text_history: Option<bool>,
    /// The command that starts the target, unless that is up already.
    pub(crate) launch: Option<String>,
    /// Which of the target's windows to record.
    pub(crate) window: Option<String>,
    /// The folder that commands run in.
    pub cwd: PathBuf,
    /// Variables that commands get beside the server's own.
    pub env: Vec<(String, String)>,
    /// How long the start may take.
    pub timeout: Duration,
    pub(crate) web: BrowserOptions,
}

impl Options {
    /// From `env`, or else from the server's own environment.
    fn variable(&self, name: &str) -> Option<String> {
        let given = self.env.iter().rfind(|(own, _)| own == name).map(|(_, value)| value.clone());
        given.or_else(|| crate::config::variable(name)?.into_string().ok()).filter(|value| !value.trim().is_empty())
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            viewport: None,
            headless: true,
            interval: ms(150),
            text_history: None,
            launch: None,
            window: None,
            cwd: PathBuf::new(),
            env: Vec::new(),
            timeout: ms(30_000),
            web: BrowserOptions::default(),
        }
    }
}
