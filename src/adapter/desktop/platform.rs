//! What each system's module provides. Every call blocks, and places are in the desktop's own coordinates: pixels on
//! X11 and Windows, points on macOS.

use super::bitmap::Bitmap;
use super::node::Node;
use super::window::{Window, WindowId};
use crate::model::{Button, Chord, Error, Point, Rect, Result, Size};

/// A step of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// With the button that is held.
    Move(Point, Option<Button>),
    /// `click` counts from 1 within a double or triple click.
    Button {
        at: Point,
        button: Button,
        is_down: bool,
        click: u8,
    },
    /// In pixels; a positive `y` shows what is further down.
    Wheel(Point),
    /// Pressed and released in one go, so that no key can be left down.
    Chord(Chord),
    Character(char),
}

/// What has happened since the last look.
#[derive(Clone, Copy, Debug, Default)]
pub struct Change {
    /// A window came, went, moved or was renamed.
    pub windows: bool,
    pub area: Option<Rect>,
}

pub trait Desktop: Send + Sync {
    /// The front one first, with menus and tooltips.
    fn windows(&self) -> Result<Vec<Window>>;

    fn screen(&self) -> Result<Rect>;

    /// At least `area` of a window, or of the screen. `is_clear` says that nothing lies on the window.
    fn shoot(&self, window: Option<&Window>, area: Rect, is_clear: bool) -> Result<Bitmap>;

    /// Whether [`Self::await_change`] works. If not, the desktop is polled.
    fn tells_changes(&self) -> bool {
        false
    }

    /// From now on, changes in these windows are told, or those on the screen if there are none.
    fn watch(&self, _windows: &[Window]) -> Result<()> {
        Ok(())
    }

    /// Waits for a change. `None` once the desktop is closed or gone.
    fn await_change(&self) -> Option<Change> {
        None
    }

    /// Returns once the app has dealt with what it was sent. An error says that it hangs.
    fn ping(&self, _window: &Window) -> Result<()> {
        Ok(())
    }

    /// Asks for it to be restored, in front and focused.
    fn raise(&self, window: &Window) -> Result<()>;

    fn resize(&self, window: &Window, size: Size) -> Result<()>;

    /// The window that a click there would reach.
    fn window_at(&self, point: Point, windows: &[Window]) -> Result<Option<WindowId>>;

    /// The window that keys would reach.
    fn focused(&self, windows: &[Window]) -> Result<Option<WindowId>>;

    /// An error if input would vanish, for want of a permission.
    fn stroke_sender(&self, window: Option<&Window>) -> Result<Box<dyn StrokeSender + '_>>;

    /// What is shown in these windows, which are all of one app.
    fn nodes(&self, windows: &[Window]) -> Result<Vec<Node>>;

    /// From now on [`Self::nodes`] may leave out what is in web pages, which another source reads better.
    fn skip_web_pages(&self) {}

    /// The handle of the node that its app says is at a point of a window.
    fn node_at(&self, window: WindowId, point: Point) -> Option<String>;

    fn focus_node(&self, windows: &[Window], handle: &str) -> Result<()>;

    /// Said when a window is not found.
    fn blind_spot(&self) -> Option<&'static str> {
        None
    }

    /// Starts what an app looks for only once, as it starts.
    fn expect_app(&self) {}

    /// Variables that make an app show up on this desktop, with its accessibility tree. `None` removes one.
    fn environment(&self) -> Vec<(&'static str, Option<String>)> {
        Vec::new()
    }

    /// Ends all calls that are under way.
    fn close(&self) {}
}

/// Sends the strokes of one action. Dropping it undoes what it has changed to do so.
pub trait StrokeSender {
    /// Told once, before the first is sent.
    fn foresee(&mut self, _strokes: &[Stroke]) {}

    fn send(&mut self, stroke: Stroke) -> Result<()>;
}

pub fn app_hangs() -> Error {
    Error::new("The app does not answer: it is busy or it hangs.").next("Try again.")
}

pub fn takes_no_focus() -> Error {
    Error::new("That element takes no focus.").next("Click it instead.")
}

/// Calls into the system, which may hang with the app or the display that it asks.
pub async fn blocking<T: Send + 'static>(
    limit: std::time::Duration,
    call: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    match tokio::time::timeout(limit, tokio::task::spawn_blocking(call)).await {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) => Err(Error::new("A call to the desktop hit a bug; stderr has the details.").next("Try again.")),
        Err(_) => Err(Error::new(format!("The desktop or the app did not answer within {} ms.", limit.as_millis()))
            .next("Try again. If the app hangs, that is a finding.")),
    }
}
