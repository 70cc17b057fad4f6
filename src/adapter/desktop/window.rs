//! A window, as every system reports it.

use crate::model::Rect;

pub type WindowId = u64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Main,
    /// It belongs to another window, and has a title bar of its own.
    Dialog,
    /// A toast, a list of completions or the like.
    Popup,
    /// It gets out of the pointer's way.
    Tooltip,
    /// A pop-up that takes all input while it is open.
    Menu,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Window {
    pub id: WindowId,
    pub title: String,
    /// The names of its app, the usual one first.
    pub app: Vec<String>,
    pub pid: Option<u32>,
    /// The same for all windows of one running app.
    pub maker: u64,
    /// The window that it belongs to.
    pub owner: Option<WindowId>,
    pub kind: Kind,
    pub rect: Rect,
    /// Minimised, or on another workspace.
    pub is_hidden: bool,
}

/// Apps own windows smaller than this for their own ends.
const TINY: i32 = 16;

impl Window {
    /// Whether a person would call it a window.
    pub fn is_proper(&self) -> bool {
        matches!(self.kind, Kind::Main | Kind::Dialog) && self.rect.width.min(self.rect.height) >= TINY
    }

    pub fn is_of_same_app(&self, other: &Self) -> bool {
        self.maker == other.maker || self.pid.is_some() && self.pid == other.pid
    }

    /// Its title, its app and its id.
    pub fn describe(&self) -> String {
        let title = if self.title.is_empty() { "untitled" } else { &self.title };
        let app = self.app.first().map(|app| format!("{app}, ")).unwrap_or_default();
        format!("{title} ({app}id {:#x}{})", self.id, if self.is_hidden { ", minimised" } else { "" })
    }
}
