//! What an adapter implements.

use async_trait::async_trait;

use super::capabilities::Capabilities;
use super::options::Options;
use super::sink::Sink;
use crate::model::{
    Action, Element, Error, Handle, Moment, NetworkRules, Output, Picture, Placement, Result, Search, Size, Target,
    TargetKind,
};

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

    /// What it can do with a target that it accepts.
    fn capabilities(&self, _target: &Target) -> Capabilities {
        Capabilities::new(TargetKind::Other)
    }

    /// Of the adapters that accept a target, the first that suits it is chosen.
    fn suits(&self, _target: &Target, _options: &Options) -> bool {
        true
    }

    /// With [`Launch::Server`](crate::Launch::Server): whether there is no need to run `launch`, or to wait for it any longer.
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
    fn output(&self) -> Option<Output> {
        None
    }

    /// The page, if the target is one.
    fn document(&self) -> Option<&dyn Document> {
        None
    }

    /// Makes all of the target's requests follow `rules`. It is called whenever they have changed.
    async fn shape_network(&self, _rules: &NetworkRules) -> Result<()> {
        Err(Error::new("This target's requests cannot be mocked or slowed.")
            .next("That takes a page in Chromium or Firefox."))
    }

    /// How the app that the adapter launched has ended. `None` while it runs.
    fn app_status(&self) -> Option<std::process::ExitStatus> {
        None
    }

    /// Ends what the adapter started, and lets go of what it attached to.
    async fn stop(&self);
}

/// What a web page has that other targets do not.
#[async_trait]
pub trait Document: Send + Sync {
    /// `None` while there is no document.
    async fn html(&self) -> Result<Option<String>>;

    /// When the document, or this element of it, last changed.
    async fn mutated_at(&self, element: Option<&Handle>) -> Result<Option<Moment>>;

    /// An error unless the script is valid. It is not run.
    async fn compile(&self, script: &str) -> Result<()>;

    /// Runs a user's expression among the page's own scripts, and awaits its promise.
    async fn test(&self, script: &str) -> Result<ScriptResult>;

    /// Runs an expression that gives the promise of a text, among the page's own scripts. `None` if the page has gone
    /// elsewhere before that, or has opened a dialog.
    async fn evaluate(&self, _expression: &str) -> Result<Option<String>> {
        Err(Error::new("This target's scripts give no values.").next("That takes a page in a browser."))
    }

    /// A picture from the top of the page on, of at most `max_height` of its pixels. It is no part of the recording.
    async fn whole_page(&self, _max_height: u32) -> Result<WholePage> {
        Err(Error::new("This browser gives no picture of a whole page.").next("Use Chromium or Firefox, or scroll."))
    }
}

/// A page beyond its viewport.
pub struct WholePage {
    /// It may end before the page does.
    pub picture: Picture,
    /// The page's size, in its own pixels.
    pub size: Size,
    /// How much of its width is in view.
    pub view_width: u32,
}

/// What a script in a page gave.
pub enum ScriptResult {
    /// It is true, or its promise has resolved to nothing or to something true.
    True,
    /// It is false. With what it threw, if it did.
    NotYet(Option<String>),
    /// Its promise was rejected, for this reason.
    Rejected(String),
}

fn no_elements() -> Error {
    Error::new("This target has no list of elements.").next("Use `x` and `y` from the image instead.")
}

pub(super) fn command_of<'a>(target: &'a Target, scheme: &str) -> Result<&'a str> {
    target.after(scheme).filter(|command| !command.is_empty() && !command.contains('\0')).ok_or_else(|| {
        Error::new("The target has no command that a shell could run.").next(format!("Write it as {scheme}:<command>."))
    })
}
