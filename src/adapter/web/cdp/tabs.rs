//! What is known of a browser's tabs and of the frames in them. Plain data.

use std::collections::HashMap;

use serde_json::Value;

use super::login::Login;
use super::protocol::TargetInfo;
use crate::adapter::web::page::{self, Serial};
use crate::model::{Error, Moment, NetworkRules, Result, Size};

/// Our script's world in one document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct World {
    pub serial: Serial,
    pub session: String,
    pub context: i64,
    pub frame: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loading {
    /// The next document has not arrived. The browser holds back commands for the page meanwhile.
    Navigating,
    Committed,
    Parsed,
    #[default]
    Done,
}

#[derive(Debug, Default)]
pub struct Tab {
    /// For agents: "tab 2".
    pub number: u32,
    /// Also the id of its main frame.
    pub target: String,
    pub session: String,
    pub opener: Option<String>,
    pub url: String,
    pub title: String,
    pub loading: Loading,
    /// The open dialog, in words.
    pub dialog: Option<String>,
    pub crashed: bool,
    /// Since when its user has had it out of sight, where it is not painted.
    pub hidden: Option<Moment>,
    /// It has its viewport and is running.
    pub is_ready: bool,
}

/// Begins the session of a tab that has none, so that it matches no other.
const UNATTACHED: &str = "unattached ";

impl Tab {
    /// Whether a target is a tab, and not a worker, a frame or a part of the browser.
    pub fn is_one(info: &TargetInfo) -> bool {
        let is_own = ["devtools:", "chrome-extension:"].iter().any(|scheme| info.url.starts_with(scheme));
        info.r#type == "page" && info.subtype.is_empty() && !is_own
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.url.as_str(), "" | "about:blank") || self.url.starts_with("chrome://new")
    }

    pub fn is_attached(&self) -> bool {
        !self.session.starts_with(UNATTACHED)
    }

    pub fn label(&self) -> page::Label<'_> {
        page::Label { number: self.number, title: &self.title, url: &self.url }
    }
}

#[derive(Default)]
pub struct Tabs {
    pub list: Vec<Tab>,
    /// The session of the tab that is recorded and acted on.
    pub recorded: String,
    pub viewport: Size,
    /// The tab's session for each session of a frame or worker within it.
    pub owners: HashMap<String, String>,
    /// The sessions of service workers and shared workers, which belong to no tab.
    pub shared_workers: Vec<String>,
    pub worlds: Vec<World>,
    /// The parent of each frame.
    pub parents: HashMap<String, String>,
    /// What is being dragged, when the page has begun a native drag.
    pub drag: Option<Value>,
    /// When the page last changed its text, which a frame must follow.
    pub text_changed: Option<Moment>,
    /// The picture's pixels for each of the browser's own, where it is not ours to set.
    pub density: Option<f64>,
    /// The login in the last address that had one.
    pub login: Option<Login>,
    pub is_offline: bool,
    pub rules: NetworkRules,
    /// The whole page is being drawn, which is not what a person would see.
    pub is_enlarged: bool,
    /// When that last ended. The stream is then started again, and so sends the present screen.
    pub resumed: Option<Moment>,
    /// It is no browser, but an app such as Electron's.
    pub is_app: bool,
    /// The app's main process waits for a native dialog, and answers nothing meanwhile.
    pub is_stalled: bool,
    pub is_closed: bool,
    pub dialogs_closed: u32,
    pub tabs_opened: u32,
    pub worlds_made: u32,
}

impl Tabs {
    /// The tab that a session belongs to.
    pub fn of(&mut self, session: &str) -> Option<&mut Tab> {
        let session = self.owners.get(session).map_or(session, String::as_str);
        self.list.iter_mut().find(|tab| tab.session == session)
    }

    pub fn current(&self) -> Option<&Tab> {
        self.list.iter().find(|tab| tab.session == self.recorded)
    }

    pub fn is_recorded(&self, session: &str) -> bool {
        self.owners.get(session).map_or(session, String::as_str) == self.recorded
    }

    pub fn dialog(&self) -> Option<&String> {
        self.current()?.dialog.as_ref()
    }

    /// Whether no answer comes until a dialog is closed.
    pub fn is_blocked(&self) -> bool {
        self.is_stalled || self.dialog().is_some()
    }

    /// The recorded tab's worlds, the main frame's first.
    pub fn recorded_worlds(&self) -> Vec<World> {
        let mut worlds: Vec<World> =
            self.worlds.iter().filter(|world| self.is_recorded(&world.session)).cloned().collect();
        worlds.sort_by_key(|world| self.parents.contains_key(&world.frame));
        worlds
    }

    /// The world of the document that holds a frame; `None` for a main frame.
    pub fn parent_world(&self, frame: &str) -> Option<Option<World>> {
        let parent = self.parents.get(frame)?;
        Some(self.worlds.iter().rfind(|world| world.frame == *parent).cloned())
    }

    /// Notes a tab, or the session of one that is known. Returns its number.
    pub fn add(&mut self, info: &TargetInfo, session: Option<&str>) -> u32 {
        let target = info.target_id.as_str();
        let session = session.map_or_else(|| format!("{UNATTACHED}{target}"), str::to_owned);
        if let Some(known) = self.list.iter_mut().find(|tab| tab.target == target) {
            known.session = session;
            return known.number;
        }
        self.tabs_opened += 1;
        let (opener, url) = (info.opener_id.clone(), info.url.clone());
        self.list.push(Tab {
            number: self.tabs_opened,
            target: target.to_owned(),
            session,
            opener,
            url,
            ..Tab::default()
        });
        self.tabs_opened
    }

    fn labels(&self) -> Vec<page::Label<'_>> {
        self.list.iter().map(Tab::label).collect()
    }

    pub fn describe(&self) -> String {
        page::Label::all(&self.labels())
    }

    /// `None` if no tab matches.
    pub fn search(&self, name: &str) -> Result<Option<&Tab>> {
        Ok(page::Label::search(&self.labels(), name)?.map(|index| &self.list[index]))
    }

    pub fn find(&self, name: &str) -> Result<&Tab> {
        Ok(&self.list[page::Label::find(&self.labels(), name)?])
    }
}

pub fn hidden_tab(tab: &Tab) -> Error {
    Error::new("The tab is hidden, so it is not painted, and the browser may have frozen it.")
        .next(format!("Bring it to the front with act `focus` and the text \"tab {}\".", tab.number))
}
