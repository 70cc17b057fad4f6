//! The shapes of what the page script says.

use serde::Deserialize;

use super::{Area, FramePlace, Serial, handle};
use crate::model::{Element, EventKind, Fault, Gesture, RealInput, WidgetRole};

/// What changed in one frame of a page.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Report {
    /// Milliseconds since 1970.
    pub at: f64,
    /// The document's title, when it has changed.
    pub title: Option<String>,
    pub shown: Vec<Line>,
    pub moved: Vec<(u32, Area)>,
    pub gone: Vec<u32>,
    /// Those that came, or came to rest.
    pub widgets: Vec<ShownWidget>,
    pub widgets_gone: Vec<u32>,
    pub shifts: Vec<Shift>,
    pub task: Option<Task>,
    /// Controls that the pointer entered, left, pressed or took the focus from.
    pub touched: Vec<Area>,
    /// Controls whose value or state changed.
    pub changed: Vec<Area>,
    /// Where videos are playing, when that has changed.
    pub videos: Option<Vec<Area>>,
    pub interaction: Option<UserGesture>,
    pub input: Option<RealInput>,
    /// What someone has typed into a password field.
    pub secret: Option<String>,
    /// All the parts whose text cannot be read, when that has changed.
    pub unread: Option<Vec<UnreadPart>>,
    /// Some text was missed: the page is too large to be read in every frame.
    pub lagging: bool,
    /// These come only from `mailbox.js`.
    pub trouble: Option<PageError>,
    /// A request's id, with its name when it begins.
    pub request: Option<(String, Option<String>)>,
    /// With a request's end. 0 if it failed without one.
    pub status: Option<u16>,
    /// With a write's beginning: a number that is the same for the same body.
    pub body: Option<u32>,
}

#[derive(Debug, Deserialize)]
pub struct PageError {
    pub kind: EventKind,
    pub words: Vec<String>,
    pub fault: Option<Fault>,
}

#[derive(Debug, Deserialize)]
pub struct UserGesture {
    pub gesture: Gesture,
    pub id: u32,
    pub name: String,
}

#[derive(Debug, Deserialize)]
pub struct Line {
    pub id: u32,
    pub text: String,
    pub area: Area,
    /// Measured from the top left of `area`.
    pub backing: Option<Area>,
    pub scrolled: bool,
    /// It is in an editor that someone has typed into.
    pub edited: bool,
    pub alert: bool,
}

#[derive(Debug, Deserialize)]
pub struct ShownWidget {
    pub id: u32,
    pub role: WidgetRole,
    pub area: Area,
}

#[derive(Debug, Deserialize)]
pub struct Shift {
    pub name: String,
    pub from: Area,
    pub to: Area,
}

/// A script that began at the report's time.
#[derive(Debug, Deserialize)]
pub struct Task {
    pub millis: f64,
    pub script: String,
}

#[derive(Debug, Deserialize)]
pub struct UnreadPart {
    pub id: u32,
    pub area: Area,
    pub why: String,
    pub small: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    id: u32,
    role: String,
    text: String,
    aliases: Vec<String>,
    value: Option<String>,
    states: Vec<String>,
    area: Area,
    interactive: bool,
    on_screen: bool,
    covered: bool,
}

impl Listed {
    pub fn into_element(self, document: Serial, place: &FramePlace) -> Element {
        let rect = place.offset.rect(self.area);
        Element {
            aliases: self.aliases,
            value: self.value,
            states: self.states,
            interactive: self.interactive,
            on_screen: self.on_screen && rect.overlaps(place.visible),
            covered: self.covered,
            ..Element::new(handle(document, self.id), self.role, self.text, rect)
        }
    }
}
