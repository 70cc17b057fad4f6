//! Controls and pieces of text, as adapters list them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::text::{clean, fold, quote_up_to};
use super::{Point, Rect};

/// An adapter's own name for an element. It stays the same for as long as the element exists and says the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Handle(pub String);

/// A control or a piece of text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Element {
    /// How to refer to it again.
    pub handle: Handle,
    /// Such as `button`, `textbox`, `heading` or `text`.
    pub role: String,
    /// Its visible text, or the label of a field.
    pub text: String,
    /// Other names that it answers to: an accessible label, a placeholder, a tooltip.
    pub aliases: Vec<String>,
    /// The developer's name for it, which no user sees.
    pub code_name: Option<String>,
    /// What a field holds. Never set for a password field.
    pub value: Option<String>,
    /// Such as `disabled`, `checked` or `focused`.
    pub states: Vec<String>,
    /// Its box, in the source's pixels.
    pub rect: Rect,
    /// It takes clicks or keys.
    pub interactive: bool,
    /// Some of it is in view without scrolling.
    pub on_screen: bool,
    /// Something else lies on top of it.
    pub covered: bool,
}

impl Element {
    /// The role of a part of the screen whose text cannot be read, so that a text that is not found may be there.
    pub const UNREADABLE: &str = "unreadable";
    /// The state of an element that a modal dialog keeps input from, in view or not.
    pub const INERT: &str = "inert";
    /// The state of a line that was read from the picture.
    pub(crate) const OCR: &str = "by OCR";
    /// The state of one that may have been misread.
    pub(crate) const DOUBTFUL: &str = "doubtful";

    /// A plain, visible element; set the other fields as needed.
    pub fn new(handle: Handle, role: impl Into<String>, text: impl Into<String>, rect: Rect) -> Self {
        Self {
            handle,
            role: role.into(),
            text: text.into(),
            aliases: Vec::new(),
            code_name: None,
            value: None,
            states: Vec::new(),
            rect,
            interactive: false,
            on_screen: true,
            covered: false,
        }
    }

    /// Those of its names that are meant for people.
    pub(crate) fn labels(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.text).chain(&self.aliases).map(String::as_str).filter(|name| !name.is_empty())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.labels().chain(self.code_name.as_deref())
    }

    pub(crate) fn has_state(&self, wanted: &str) -> bool {
        self.states.iter().any(|state| state == wanted)
    }

    pub(crate) fn is_inert(&self) -> bool {
        self.has_state(Self::INERT)
    }

    pub(crate) fn is_field(&self) -> bool {
        matches!(
            self.role.as_str(),
            "textbox" | "searchbox" | "password" | "combobox" | "select" | "spinbutton" | "slider"
        )
    }

    pub(crate) fn has_text(&self, folded: &str) -> bool {
        self.names().any(|name| fold(name).contains(folded))
    }

    /// Whether one of its names is `folded`, but for a label's colon or star.
    pub(crate) fn is_named(&self, folded: &str) -> bool {
        self.names().map(fold).any(|name| name == folded || name.trim_end_matches([':', '*', ' ']) == folded)
    }
}

/// One line: role, text, value, states and box.
impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", clean(&self.role), quote_up_to(&self.text, 120))?;
        // An icon's own text, such as "×", says little.
        if let Some(alias) = self.aliases.first().or(self.code_name.as_ref()).filter(|_| self.text.chars().count() < 3)
        {
            write!(f, " ({})", quote_up_to(alias, 60))?;
        }
        if let Some(value) = &self.value {
            write!(f, " = {}", quote_up_to(value, 120))?;
        }
        let place = [(self.covered, "covered"), (!self.on_screen, "out of view")];
        // Under a dialog, "covered" says it already.
        let own = self.states.iter().map(String::as_str).filter(|state| !self.covered || *state != Self::INERT);
        let mut states = own.chain(place.iter().filter(|state| state.0).map(|state| state.1));
        states.try_for_each(|state| write!(f, " [{}]", clean(state)))?;
        write!(f, " at {}", self.rect)
    }
}

/// Narrows `elements` to those that pass `test`, unless none does.
pub(crate) fn prefer(elements: &mut Vec<Element>, test: impl Fn(&Element) -> bool) {
    if elements.iter().any(&test) {
        elements.retain(test);
    }
}

/// Which elements are wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// Those in view.
    OnScreen,
    /// At least all that have this text in a name, in view or not. Returning more is fine.
    Text(String),
    /// Those that match a CSS selector. A target that is no web page has none.
    Css(String),
}

/// Whether an element can take input now.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// It is in view and at rest, and input at this point reaches it.
    Ready(Point),
    /// The same, but it ignores input.
    Disabled(Point),
    /// Input at this point reaches it, but it says something else than when it was listed.
    Relabelled(Point),
    /// Not yet. The text completes "The element …", such as "keeps moving".
    Blocked(String),
    /// It no longer exists.
    Gone,
}
