//! What is known of a browser's tabs and of the frames in them. Plain data.

use std::collections::HashMap;

use serde_json::Value;

use crate::model::text::{fold, quote};
use crate::model::{Error, Handle, Moment, Result, Size, without_password};

/// Our script's world in one document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct World {
    /// Counts up, so that handles and text keys from a document that is gone match nothing.
    pub serial: u32,
    pub session: String,
    pub context: i64,
    pub frame: String,
}

impl World {
    /// That of the element which the page script knows as `id`.
    pub fn handle(&self, id: u32) -> Handle {
        Handle(format!("{}.{id}", self.serial))
    }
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
    /// It has its viewport and is running.
    pub is_ready: bool,
}

impl Tab {
    pub fn describe(&self) -> String {
        let url = without_password(&self.url);
        match self.title.is_empty() || url.contains(&self.title) {
            true => format!("tab {} {url}", self.number),
            false => format!("tab {} {} {url}", self.number, self.title),
        }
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
    pub worlds: Vec<World>,
    /// The parent of each frame.
    pub parents: HashMap<String, String>,
    /// What is being dragged, when the page has begun a native drag.
    pub drag: Option<Value>,
    /// When the page last changed its text, which a frame must follow.
    pub text_changed: Option<Moment>,
    pub is_closed: bool,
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

    /// By number, or by a part of its title or address.
    pub fn find(&self, name: &str) -> Result<&Tab> {
        let wanted = fold(name);
        let number = wanted.trim_start_matches("tab").trim().parse::<u32>().ok();
        let tests: [&dyn Fn(&Tab) -> bool; 3] = [
            &|tab| Some(tab.number) == number,
            &|tab| fold(&tab.title) == wanted || fold(&tab.url) == wanted,
            &|tab| number.is_none() && (fold(&tab.title).contains(&wanted) || fold(&tab.url).contains(&wanted)),
        ];
        let mut matches = tests.iter().map(|test| self.list.iter().filter(|tab| test(tab)).collect::<Vec<_>>());
        let problem = match matches.find(|found| !found.is_empty()).as_deref() {
            Some([only]) => return Ok(only),
            Some(_) => "Several tabs match",
            None => "No tab matches",
        };
        let all: Vec<String> = self.list.iter().map(|tab| quote(&tab.describe())).collect();
        Err(Error::new(format!("{problem} {}. Open: {}.", quote(name), all.join(", ")))
            .next("Pass one of them by number, such as \"tab 1\"."))
    }
}
