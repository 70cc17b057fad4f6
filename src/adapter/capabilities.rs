//! What an adapter can do with a target. Shared code asks this, and never compares an adapter's name.

use crate::model::TargetKind;

/// Who runs the `launch` argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Launch {
    /// Nobody: a call that gives it is refused.
    #[default]
    No,
    /// The server runs it unless the target is up, waits for that, and ends it with the last buffer.
    Server,
    /// The adapter runs it as it starts.
    Adapter,
}

/// What an adapter can do with a target. Start from [`Self::new`] or [`Self::watching`], and set the fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Capabilities {
    /// What sort of thing the target is.
    pub kind: TargetKind,
    /// It takes clicks and keys.
    pub input: bool,
    /// Its text and its elements can be read.
    pub text: bool,
    /// It has fields that can be named and filled.
    pub fields: bool,
    /// It can open an address.
    pub addresses: bool,
    /// It reports clicks and edits, whoever makes them.
    pub sees_others: bool,
    /// Others drive it, so each [`RealInput`](crate::RealInput) that is not ours sets a mark.
    pub is_shared: bool,
    /// Its session has a [`Document`](crate::Document), which runs scripts.
    pub scripts: bool,
    /// Who runs the `launch` argument.
    pub launch: Launch,
    /// What the server launches for it is an app with windows, which needs a desktop.
    pub(crate) launches_app: bool,
    /// It takes the `window` argument.
    pub window: bool,
    /// It takes [`BrowserOptions`](crate::BrowserOptions).
    pub browser: bool,
    /// To start it is to run the program under test. `AFTERIMAGE_NO_EXEC` forbids that, and a test may restart it.
    pub starts_program: bool,
    /// It is an app that ends when it is told to, unlike a page or a device.
    pub can_quit: bool,
    /// The name of a screen that all its buffers share. Tests on one such screen take turns.
    pub shared_screen: Option<String>,
}

impl Capabilities {
    /// Frames, and nothing else.
    pub fn watching(kind: TargetKind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Frames, input, text, fields and addresses.
    pub fn new(kind: TargetKind) -> Self {
        Self { input: true, text: true, fields: true, addresses: true, ..Self::watching(kind) }
    }

    pub(super) fn of_page() -> Self {
        Self { sees_others: true, scripts: true, launch: Launch::Server, browser: true, ..Self::new(TargetKind::Page) }
    }

    pub(super) fn of_phone(name: String) -> Self {
        Self { launch: Launch::Server, shared_screen: Some(name), ..Self::new(TargetKind::Phone) }
    }
}
