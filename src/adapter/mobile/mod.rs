//! What Android and iOS share: gestures, fields and lists, over an element tree that is slow to read.

mod activity;
pub mod android;
mod input_driver;
pub mod ios;
mod layer;
mod likeness;
mod readback;
mod reader;
mod session;
mod tree;

use std::time::Duration;

use async_trait::async_trait;

pub use self::activity::Activity;
use self::layer::keyboard_of;
pub use self::layer::{Layer, LayerKind};
pub use self::session::Mobile;
pub use self::tree::{Node, Tree};
use crate::model::text::quote;
use crate::model::{Action, Chord, Error, Key, Point, Rect, Result, Size};

/// What one finger does. Points are in the frames' pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Tap(Point, u8),
    Hold(Point, Duration),
    Swipe(Point, Point, Duration),
    /// Holds until the thing is picked up, then moves.
    Drag(Point, Point),
}

/// All that a platform provides.
#[async_trait]
pub trait Phone: Send + Sync {
    /// As an error's subject: "An Android device".
    const NAME: &str;
    /// The key that moves the caret to the end of a field.
    const TO_END: Key;
    /// Only the tree tells where a point of the picture is on the glass.
    const TOUCHES_BY_TREE: bool = false;
    /// The Back button closes the keyboard, and then does nothing else.
    const BACK_CLOSES_KEYBOARD: bool = false;

    fn activity(&self) -> &Activity;

    fn size(&self) -> Size;

    async fn tree(&self) -> Result<Tree>;

    /// The boxes that the keyboard takes up now.
    async fn keyboard(&self) -> Result<Vec<Rect>> {
        Ok(keyboard_of(&self.tree().await?.layers))
    }

    async fn touch(&self, touch: Touch) -> Result<()>;

    /// `text` is printable ASCII.
    async fn write(&self, text: &str) -> Result<()>;

    /// Presses all or none.
    async fn press(&self, chords: &[Chord]) -> Result<()>;

    /// Addresses, apps, buttons and rotation.
    async fn command(&self, action: &Action) -> Result<()>;

    /// How long a change may take to come as a frame.
    fn delay(&self) -> Duration {
        Duration::ZERO
    }

    /// Returns once the frames that have arrived are in the sink. An error says that their stillness proves nothing.
    async fn catch_up(&self) -> Result<()>;

    /// The same before a mark, from which on nothing must be missed.
    async fn finish_drawing(&self) -> Result<()>;

    async fn stop(&self);
}

pub fn cannot<P: Phone>(what: &str) -> Error {
    Error::new(format!("{} cannot {what}.", P::NAME))
        .nothing_was("done")
        .next("It takes taps, long presses (`hold_ms`), swipe, scroll, drag, type, fill, press, select, open and apps.")
}

/// A package name or bundle id. It must not pass for an option of the command that gets it.
pub fn app_id(id: &str) -> Result<&str> {
    let is_plain = id.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-' | '/' | '$'));
    Some(id).filter(|id| is_plain && id.starts_with(|c: char| c.is_ascii_alphanumeric())).ok_or_else(|| {
        Error::new(format!("{} is not an app's id.", quote(id)))
            .nothing_was("done")
            .next("Pass its package name or bundle id, such as com.example.app.")
    })
}

pub fn address(text: &str) -> Result<&str> {
    Some(text).filter(|text| url::Url::parse(text).is_ok() && !text.contains(char::is_control)).ok_or_else(|| {
        Error::new("That is not a whole URL.").nothing_was("opened").next(
            "Pass one with its scheme, such as https://example.com or myapp://orders. For an app, use launch_app.",
        )
    })
}
