//! One object on the accessibility bus. A call gives `None` if the object has gone or lacks the interface.

use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::Connection;
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type};

use crate::model::{Point, Rect};

pub const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
pub const COMPONENT: &str = "org.a11y.atspi.Component";
pub const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
const ROOT: &str = "/org/a11y/atspi/accessible/root";
/// Places are asked for in the screen's coordinates.
const SCREEN: u32 = 0;
const LABELLED_BY: u32 = 2;

type Reference = (String, OwnedObjectPath);

#[derive(Clone)]
pub struct Object<'a> {
    bus: &'a Connection,
    app: String,
    path: String,
}

/// A bit for each of AT-SPI's states.
#[derive(Clone, Copy)]
pub struct States(u64);

impl States {
    fn has(self, bit: u32) -> bool {
        self.0 >> bit & 1 == 1
    }

    pub fn is_showing(self) -> bool {
        self.has(25)
    }

    /// It would be showing if all around it were.
    pub fn is_visible(self) -> bool {
        self.has(30)
    }

    pub fn is_editable(self) -> bool {
        self.has(7) && !self.has(43)
    }

    pub fn names(self) -> Vec<&'static str> {
        let is_disabled = !self.has(8) && !self.has(24);
        let all = [
            (is_disabled, "disabled"),
            (self.has(4), "checked"),
            (self.has(20), "pressed"),
            (self.has(23), "selected"),
            (self.has(10), "expanded"),
            (self.has(36), "invalid"),
            (self.has(12), "focused"),
            (self.has(16), "modal"),
        ];
        all.into_iter().filter(|&(holds, _)| holds).map(|(_, name)| name).collect()
    }
}

impl<'a> Object<'a> {
    pub fn registry(bus: &'a Connection) -> Self {
        Self { bus, app: "org.a11y.atspi.Registry".into(), path: ROOT.into() }
    }

    pub fn of_handle(bus: &'a Connection, handle: &str) -> Self {
        let (app, path) = handle.split_once(' ').unwrap_or_default();
        Self { bus, app: app.into(), path: path.into() }
    }

    pub fn handle(&self) -> String {
        format!("{} {}", self.app, self.path)
    }

    pub fn is_of_same_app(&self, other: &Self) -> bool {
        self.app == other.app
    }

    fn other(&self, (app, path): Reference) -> Option<Self> {
        (!path.ends_with("/null")).then(|| Self { bus: self.bus, app, path: path.to_string() })
    }

    pub async fn call<T: DeserializeOwned + Type>(
        &self,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Option<T> {
        self.bus
            .call_method(Some(&*self.app), &*self.path, Some(interface), method, body)
            .await
            .ok()?
            .body()
            .deserialize()
            .ok()
    }

    pub async fn property<T: TryFrom<OwnedValue>>(&self, interface: &str, name: &str) -> Option<T> {
        self.call::<OwnedValue>(PROPERTIES, "Get", &(interface, name)).await?.try_into().ok()
    }

    pub async fn pid(&self) -> Option<u32> {
        let daemon = Self::of_handle(self.bus, "org.freedesktop.DBus /org/freedesktop/DBus");
        daemon.call("org.freedesktop.DBus", "GetConnectionUnixProcessID", &self.app).await
    }

    pub async fn children(&self) -> Option<Vec<Self>> {
        let all: Vec<Reference> = self.call(ACCESSIBLE, "GetChildren", &()).await?;
        Some(all.into_iter().filter_map(|child| self.other(child)).collect())
    }

    pub async fn child(&self, index: i32) -> Option<Self> {
        self.other(self.call(ACCESSIBLE, "GetChildAtIndex", &index).await?)
    }

    pub async fn child_at(&self, point: Point) -> Option<Self> {
        self.other(self.call(COMPONENT, "GetAccessibleAtPoint", &(point.x, point.y, SCREEN)).await?)
    }

    /// The number of the child at a point.
    pub async fn index_at(&self, point: Point) -> Option<i32> {
        self.child_at(point).await?.call(ACCESSIBLE, "GetIndexInParent", &()).await
    }

    /// Chromium builds its tree only once it is asked for what a screen reader needs. Until then a window's child is null.
    /// Returns whether it was asleep.
    pub async fn wake(&self) -> bool {
        let children: Vec<Reference> = self.call(ACCESSIBLE, "GetChildren", &()).await.unwrap_or_default();
        let is_asleep = matches!(&children[..], [only] if self.other(only.clone()).is_none());
        if is_asleep {
            self.attributes().await;
        }
        is_asleep
    }

    pub async fn is_of_chromium(&self) -> bool {
        let app = Self { path: ROOT.into(), ..self.clone() };
        app.property::<String>("org.a11y.atspi.Application", "ToolkitName").await.is_some_and(|name| name == "Chromium")
    }

    pub async fn is_of_gtk_4(&self) -> bool {
        let app = Self { path: ROOT.into(), ..self.clone() };
        let about = |name| app.property::<String>("org.a11y.atspi.Application", name);
        let (toolkit, version) = tokio::join!(about("ToolkitName"), about("Version"));
        toolkit.is_some_and(|name| name.eq_ignore_ascii_case("gtk"))
            && version.is_some_and(|number| number.starts_with("4."))
    }

    pub async fn states(&self) -> Option<States> {
        let words: Vec<u32> = self.call(ACCESSIBLE, "GetState", &()).await?;
        Some(States(words.iter().take(2).rev().fold(0, |all, &word| all << 32 | u64::from(word))))
    }

    pub async fn extents(&self) -> Option<Rect> {
        self.call(COMPONENT, "GetExtents", &SCREEN).await.map(|(x, y, width, height)| Rect::new(x, y, width, height))
    }

    /// The first part of its text.
    pub async fn text(&self) -> Option<String> {
        let length: i32 = self.property("org.a11y.atspi.Text", "CharacterCount").await?;
        self.call("org.a11y.atspi.Text", "GetText", &(0i32, length.min(4000))).await
    }

    pub async fn label(&self) -> Option<String> {
        let relations: Vec<(u32, Vec<Reference>)> = self.call(ACCESSIBLE, "GetRelationSet", &()).await?;
        let label = relations.into_iter().find(|(kind, _)| *kind == LABELLED_BY)?.1.into_iter().next()?;
        self.other(label)?.property(ACCESSIBLE, "Name").await
    }

    async fn attributes(&self) -> Option<std::collections::HashMap<String, String>> {
        self.call(ACCESSIBLE, "GetAttributes", &()).await
    }

    pub async fn placeholder(&self) -> Option<String> {
        let mut all = self.attributes().await?;
        all.remove("placeholder-text").or_else(|| all.remove("placeholder"))
    }
}
