//! A node of an accessibility tree, as every system reports it.

use super::scene::Scene;
use super::window::{Kind, Window, WindowId};
use crate::model::Rect;

/// A part of the accessibility tree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Node {
    /// The same for as long as it exists.
    pub handle: String,
    /// The window that it was found in.
    pub window: WindowId,
    pub role: Role,
    /// The visible one first.
    pub names: Vec<String>,
    pub value: Option<String>,
    pub states: Vec<&'static str>,
    pub rect: Rect,
    /// What a scrolling parent leaves of it, if it has one.
    pub clip: Option<Rect>,
    /// It is an entry of a drop-down list, which some toolkits call shown while the list is closed.
    pub needs_popup: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// It only holds others.
    #[default]
    Group,
    Text,
    Image,
    Button,
    Link,
    Checkbox,
    Radio,
    Tab,
    MenuItem,
    Option,
    Textbox,
    Password,
    Combobox,
    Slider,
    Spinbutton,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Group | Self::Text => "text",
            Self::Image => "image",
            Self::Button => "button",
            Self::Link => "link",
            Self::Checkbox => "checkbox",
            Self::Radio => "radio",
            Self::Tab => "tab",
            Self::MenuItem => "menuitem",
            Self::Option => "option",
            Self::Textbox => "textbox",
            Self::Password => "password",
            Self::Combobox => "combobox",
            Self::Slider => "slider",
            Self::Spinbutton => "spinbutton",
        }
    }

    pub fn is_interactive(self) -> bool {
        !matches!(self, Self::Group | Self::Text | Self::Image)
    }

    pub fn takes_text(self) -> bool {
        matches!(self, Self::Textbox | Self::Password | Self::Combobox | Self::Spinbutton)
    }
}

impl Node {
    pub fn name(&self) -> Option<&str> {
        self.names.iter().map(|name| name.trim()).find(|name| !name.is_empty())
    }

    /// What a field holds that cannot be edited is the app's own words, such as a log.
    pub fn make_read_only(&mut self) {
        if self.role == Role::Textbox {
            self.role = Role::Text;
            self.names.splice(..0, self.value.take());
        }
    }

    /// The pop-up that it is an entry of. Some toolkits list those under the main window, and wider than they are.
    pub fn popup<'a>(&self, scene: &'a Scene) -> Option<&'a Window> {
        let start = Rect { width: 1, ..self.rect };
        let holds_it =
            |layer: &&Window| matches!(layer.kind, Kind::Menu | Kind::Popup) && layer.rect.grown(2).encloses(start);
        scene.layers.iter().rfind(holds_it).filter(|_| matches!(self.role, Role::MenuItem | Role::Option))
    }

    pub fn visible(&self, scene: &Scene) -> Rect {
        let within = self.popup(scene).map_or(scene.rect, |popup| popup.rect);
        self.rect.intersection(self.clip.unwrap_or(self.rect)).intersection(within)
    }

    /// The dialog or pop-up that lies on its middle.
    pub fn cover<'a>(&self, scene: &'a Scene) -> Option<&'a Window> {
        let own = self.popup(scene).map_or(self.window, |popup| popup.id);
        let above = scene.layers.iter().skip_while(|layer| layer.id != own).skip(1);
        above.filter(|layer| layer.rect.contains(self.visible(scene).center())).last()
    }

    /// Whether one of these windows is in front of its own.
    pub fn is_under(&self, windows: &[WindowId], scene: &Scene) -> bool {
        let own = self.popup(scene).map_or(self.window, |popup| popup.id);
        let mut above = scene.layers.iter().skip_while(|layer| layer.id != own).skip(1);
        above.any(|layer| layer.kind == Kind::Dialog && windows.contains(&layer.id))
    }

    /// Whether it is an entry of a pop-up that `before` did not have.
    pub fn is_offered(&self, scene: &Scene, before: &Scene) -> bool {
        self.popup(scene).is_some_and(|popup| !before.has(popup.id))
    }
}
