//! What can be done to a target. Points are in the source's pixels.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::keys::plain;
use super::{Chord, DeviceButton, Handle, Key, Point, Result, Size};

/// A mouse button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it, and doc comments would end up in the tool schemas")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

/// A direction on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub(crate) fn times(self, distance: i32) -> Point {
        let (x, y) = match self {
            Self::Up => (0, -distance),
            Self::Down => (0, distance),
            Self::Left => (-distance, 0),
            Self::Right => (distance, 0),
        };
        Point { x, y }
    }
}

/// Which way up a screen is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orientation {
    /// Taller than wide.
    Portrait,
    /// Wider than tall.
    Landscape,
}

impl Orientation {
    /// `size`, turned if it is not this way up.
    pub(crate) fn of(self, size: Size) -> Size {
        let is_right = (size.width > size.height) == (self == Self::Landscape);
        if is_right { size } else { Size::new(size.height, size.width) }
    }
}

/// One thing to do, with its elements already found and its points already mapped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line explains its fields")]
pub enum Action {
    /// Presses `button` `count` times, each for `hold`.
    Click { at: Point, button: Button, count: u8, hold: Duration },
    /// Types `text` key by key, at the end of `field` or else where the focus is.
    Type { text: String, field: Option<Handle> },
    /// Replaces what `field`, or else the focused field, holds.
    Fill { text: String, field: Option<Handle> },
    /// Presses each chord in turn, with the focus on `field` if there is one.
    Press { chords: Vec<Chord>, field: Option<Handle> },
    /// Chooses an option of a list by its text or value.
    Select { option: String, field: Handle },
    /// Gives files to the file field that `field` stands for, or else to the only one.
    Upload { paths: Vec<PathBuf>, field: Option<Handle> },
    /// Cuts the target off from the network.
    GoOffline,
    /// Connects it again.
    GoOnline,
    /// Moves the pointer there.
    Hover(Point),
    /// Moves the view at `at` by `by`; a positive `y` shows what is further down.
    Scroll { at: Point, by: Point },
    /// Moves a finger.
    Swipe { from: Point, to: Point },
    /// Moves the pointer with its button held.
    Drag { from: Point, to: Point },
    /// Goes to an address.
    Open(String),
    /// Goes back.
    Back,
    /// Loads the page again.
    Reload,
    /// Deletes what the app with this id has stored. On a page: what its origin has.
    ClearData(Option<String>),
    /// Takes back what the app with this id may use. On a page: what it was granted.
    RevokePermissions(Option<String>),
    /// Changes the viewport.
    Resize(Size),
    /// Turns the screen.
    Rotate(Orientation),
    /// Records and acts on the window or tab with this title, address or id.
    FocusWindow(String),
    /// Gives an element the keyboard's focus.
    FocusElement(Handle),
    /// Presses one of a phone's own buttons.
    PressButton(DeviceButton),
    /// Starts the app with this package name or bundle id, or brings it to the front.
    LaunchApp(String),
    /// Ends the app with this package name or bundle id.
    TerminateApp(String),
    /// Accepts the open dialog, with the answer to a prompt.
    AcceptDialog(Option<String>),
    /// Cancels the open dialog.
    DismissDialog,
}

impl Action {
    /// The text that it types, with a line break for Enter.
    pub(crate) fn typed(&self) -> Option<String> {
        match self {
            Self::Type { text, .. } | Self::Fill { text, .. } => Some(text.clone()),
            Self::Press { chords, .. } => {
                let lines: Vec<String> = chords.split(|chord| chord.key == Key::Enter).map(Chord::typed).collect();
                Some(lines.join("\n")).filter(|text| !text.is_empty())
            }
            _ => None,
        }
    }

    /// Its name in the `act` tool.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Click { .. } => "click",
            Self::Type { .. } => "type",
            Self::Fill { .. } => "fill",
            Self::Press { .. } => "press",
            Self::Select { .. } => "select",
            Self::Upload { .. } => "upload",
            Self::GoOffline => "go_offline",
            Self::GoOnline => "go_online",
            Self::Hover(_) => "hover",
            Self::Scroll { .. } => "scroll",
            Self::Swipe { .. } => "swipe",
            Self::Drag { .. } => "drag",
            Self::Open(_) => "open",
            Self::Back => "back",
            Self::Reload => "reload",
            Self::ClearData(_) => "clear_app_data",
            Self::RevokePermissions(_) => "revoke_permissions",
            Self::Resize(_) => "resize",
            Self::Rotate(_) => "rotate",
            Self::FocusWindow(_) | Self::FocusElement(_) => "focus",
            Self::PressButton(_) => "press a phone's buttons",
            Self::LaunchApp(_) => "launch_app",
            Self::TerminateApp(_) => "terminate_app",
            Self::AcceptDialog(_) => "accept_dialog",
            Self::DismissDialog => "dismiss_dialog",
        }
    }
}

impl Action {
    /// What it takes to press `keys`, among which may be a phone's buttons. The first chords go to `field`.
    pub(crate) fn pressing(keys: &str, mut field: Option<Handle>) -> Result<Vec<Self>> {
        let button = |word: &str| match plain(word).as_str() {
            "back" => Some(Self::Back),
            _ => DeviceButton::parse(word).map(Self::PressButton),
        };
        let words: Vec<&str> = keys.split_whitespace().collect();
        if words.is_empty() {
            return Ok(vec![Self::Press { chords: Chord::parse_all(keys)?, field }]);
        }
        let runs = words.chunk_by(|a, b| button(a).is_none() && button(b).is_none());
        runs.map(|run| match button(run[0]) {
            Some(action) => Ok(action),
            None => Ok(Self::Press { chords: Chord::parse_all(&run.join(" "))?, field: field.take() }),
        })
        .collect()
    }
}
