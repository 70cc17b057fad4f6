//! The parts of a screen that the front window's nodes say nothing of: a keyboard, a pop-up, what is behind a dialog.

use crate::model::Rect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layer {
    pub kind: LayerKind,
    pub rect: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayerKind {
    Keyboard,
    /// The status bar or the navigation bar.
    SystemBar,
    /// A window above the front one that has no focus, such as a list of suggestions or a field's error.
    PopUp,
    Toast,
    /// What a dialog or a sheet lies on.
    Behind,
    /// The other half of a split screen.
    Beside,
    /// A video, a game or a web view that has no nodes.
    Canvas,
    /// Where a listing has only the views that matter to a screen reader.
    Unlisted,
}

impl LayerKind {
    /// Completes "The button …", if it takes the touches that are meant for what is under it.
    pub(super) fn why_blocked(self) -> Option<&'static str> {
        match self {
            Self::Keyboard => Some("is covered by the keyboard (close that, or scroll)"),
            Self::SystemBar => Some("is covered by a system bar"),
            Self::PopUp => Some("is covered by a pop-up"),
            Self::Toast | Self::Behind | Self::Beside | Self::Canvas | Self::Unlisted => None,
        }
    }

    /// `None` if it shows no text of the app's.
    pub(super) fn why_unreadable(self) -> Option<&'static str> {
        match self {
            Self::Keyboard | Self::SystemBar => None,
            Self::PopUp => Some("a pop-up's text is not listed"),
            Self::Toast => Some("a toast's text is not listed"),
            Self::Behind => Some("a dialog hides what is behind it"),
            Self::Beside => Some("another window's text is not listed"),
            Self::Canvas => Some("what is drawn here is not listed"),
            Self::Unlisted => Some("the screen never rests, so not all of its text is listed"),
        }
    }
}

/// The boxes that the keyboard takes up. A floating one has several.
pub fn keyboard_of(layers: &[Layer]) -> Vec<Rect> {
    layers.iter().filter(|layer| layer.kind == LayerKind::Keyboard).map(|layer| layer.rect).collect()
}
