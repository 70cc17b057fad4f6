//! The script that runs inside web pages, and the shapes of what it says. It knows nothing of how it got there.

mod fields;
mod host;
mod label;
mod ledger;
mod setup;
mod words;

use async_trait::async_trait;
use serde::Deserialize;

pub use self::host::{FramePlace, Host, Measured, Serial, handle, unreadable};
pub use self::label::Label;
pub use self::ledger::Ledger;
pub use self::setup::*;
pub use self::words::*;
use crate::model::{Element, EventKind, Gesture, Handle, Moment, Point, Rect, Result};

/// The function through which the script sends a [`Report`], as JSON. Whoever injects the script provides it.
pub const SEND: &str = "__afterimageSend";

macro_rules! script {
    ($opening:literal, $($more:literal),*) => {
        concat!(
            "(() => { 'use strict'; ", $opening, " if (globalThis.__afterimage) return;\n",
            include_str!("dom.js"),
            include_str!("lines.js"),
            include_str!("watch.js"),
            include_str!("describe.js"),
            include_str!("elements.js"),
            include_str!("input.js"),
            include_str!("snapshot.js"),
            include_str!("happenings.js"),
            $(include_str!($more),)*
            include_str!("api.js"),
            "})();"
        )
    };
}

/// Defines `globalThis.__afterimage`, whose methods are listed in `api.js`.
pub const SCRIPT: &str = script!("",);

/// The same among the page's own scripts, with `mailbox.js`. Firefox gives a driver's script a global of its own, and
/// many a page under test has stopped its `Date`.
pub const SCRIPT_WITH_MAILBOX: &str = script!(
    "const globalThis = window, Date = { now: () => performance.timeOrigin + performance.now() };",
    "mailbox.js",
    "relay.js"
);

/// Called on the object that a user's script gave. A function is called, since it would be true as it stands. A promise
/// counts once it resolves to nothing or to something true. An empty list is false. The result is a text if the function threw.
pub const IS_TRUE: &str = "async function () {
  let value = this;
  try { if (typeof value === 'function') value = value(); } catch (error) { return String(error); }
  if (typeof value?.then === 'function' && (value = await value) === undefined) return true;
  return typeof value?.length === 'number' && typeof value.window !== 'object' && !value.nodeType ? value.length > 0 : !!value;
}";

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
    async fn test(&self, script: &str) -> Result<Truth>;
}

pub enum Truth {
    True,
    /// With what it threw.
    NotYet(Option<String>),
    Rejected(String),
}

/// Left, top, width and height, in CSS pixels of one frame's viewport.
pub type Area = [f64; 4];

/// Where a frame's viewport lies in the page's.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Offset {
    pub x: f64,
    pub y: f64,
    pub scale: f64,
}

impl Offset {
    pub const NONE: Self = Self { x: 0.0, y: 0.0, scale: 1.0 };

    /// This offset within a parent that itself lies at `outer`.
    pub fn within(self, outer: Self) -> Self {
        let [x, y] = outer.apply([self.x, self.y]);
        Self { x, y, scale: self.scale * outer.scale }
    }

    pub fn apply(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.x + x * self.scale, self.y + y * self.scale]
    }

    /// A point or a distance of the picture in the pixels of the main document's view, which input is given in.
    pub fn undo(self, Point { x, y }: Point) -> Point {
        Point { x: (f64::from(x) / self.scale).round() as i32, y: (f64::from(y) / self.scale).round() as i32 }
    }

    /// A point of the picture in this frame's own pixels.
    pub fn invert(self, Point { x, y }: Point) -> Point {
        self.undo(point([f64::from(x) - self.x, f64::from(y) - self.y]))
    }

    pub fn rect(self, [x, y, width, height]: Area) -> Rect {
        let (Point { x, y }, size) =
            (point(self.apply([x, y])), point([width * self.scale + 0.5, height * self.scale + 0.5]));
        Rect::new(x, y, size.x, size.y)
    }
}

pub fn point([x, y]: [f64; 2]) -> Point {
    Point { x: x.floor() as i32, y: y.floor() as i32 }
}

/// The points after `from` on a pointer's way. Libraries ignore a drag that arrives in one jump.
pub fn path(from: Point, to: Point) -> impl Iterator<Item = Point> {
    const STEPS: i32 = 12;
    let between = |from: i32, to: i32, step: i32| from + (to - from) * step / STEPS;
    (1..=STEPS).map(move |step| Point { x: between(from.x, to.x, step), y: between(from.y, to.y, step) })
}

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
    /// Controls that the pointer entered, left, pressed or took the focus from.
    pub touched: Vec<Area>,
    /// Controls whose value or state changed.
    pub changed: Vec<Area>,
    /// Where videos are playing, when that has changed.
    pub videos: Option<Vec<Area>>,
    pub interaction: Option<Deed>,
    /// What someone has typed into a password field.
    pub secret: Option<String>,
    /// Some text was not read: the page is too large for every frame, or a block too long.
    pub lagging: bool,
    /// These two come only from `mailbox.js`.
    pub trouble: Option<Trouble>,
    /// A request's id, with its name when it begins.
    pub request: Option<(String, Option<String>)>,
}

#[derive(Debug, Deserialize)]
pub struct Trouble {
    pub kind: EventKind,
    pub words: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Deed {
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
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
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
    fn into_element(self, document: Serial, place: &FramePlace) -> Element {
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

/// The answer to `locate`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Located {
    Ready([f64; 2]),
    Disabled([f64; 2]),
    Blocked(String),
    Gone,
}

/// The answer to `focus`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub role: String,
    pub kind: FieldKind,
    pub secret: bool,
    pub focused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FieldKind {
    /// Edited by typing.
    Text,
    /// A date, colour or range, whose value can only be assigned.
    Picker,
    ReadOnly,
    None,
}
