//! Reads what a window shows from its accessibility tree. Siblings are asked side by side.

use std::collections::HashSet;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
use parking_lot::Mutex;

use super::super::super::node::{Node, Role};
use super::super::super::window::WindowId;
use super::object::{ACCESSIBLE, Object};
use super::roles;
use crate::model::{Error, Point, Rect, Result};

const MAX_NODES: usize = 8000;
/// Of a longer list or table, only this many are read, from the first in view on.
const MAX_CHILDREN: i32 = 600;
const AT_ONCE: usize = 16;

/// From a toolkit's coordinates to the screen's. GTK divides them by its scale, and GTK 4 knows no window's place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    scale: i32,
    offset: Point,
}

impl Calibration {
    /// `told` is where the toolkit says that a window is, and `real` where it is.
    pub fn of(told: Rect, real: Rect) -> Self {
        let scale = ((real.width + told.width / 2) / told.width.max(1)).clamp(1, 4);
        let margin = |real: i32, told: i32| (real - told * scale).max(0) / 2;
        // A window in the corner says the same, but with its frame it is then larger than it is.
        let is_relative = (told.x, told.y) == (0, 0) && told.height * scale <= real.height;
        let offset = Point { x: real.x + margin(real.width, told.width), y: real.y + margin(real.height, told.height) };
        Self { scale, offset: if is_relative { offset } else { Point::default() } }
    }

    pub fn undo(self, point: Point) -> Point {
        Point { x: (point.x - self.offset.x) / self.scale, y: (point.y - self.offset.y) / self.scale }
    }

    pub fn apply(self, Rect { x, y, width, height }: Rect) -> Rect {
        Rect::new(x * self.scale, y * self.scale, width * self.scale, height * self.scale).moved(self.offset)
    }
}

/// What an object inherits.
#[derive(Clone, Copy)]
struct Place {
    window: WindowId,
    calibration: Calibration,
    clip: Option<Rect>,
    is_in_combo: bool,
    /// It calls only its windows showing.
    is_gtk_4: bool,
    is_in_page: bool,
}

pub struct Walk {
    skips_pages: bool,
    /// An object may be in the tree twice, or even in a ring.
    seen: Mutex<HashSet<String>>,
    /// The handles of the web pages that have content and are no frame of another.
    pages: Mutex<HashSet<String>>,
}

impl Walk {
    pub fn new(skips_pages: bool) -> Self {
        Self { skips_pages, seen: Mutex::default(), pages: Mutex::default() }
    }

    pub fn is_page(&self, node: &Node) -> bool {
        self.pages.lock().contains(&node.handle)
    }

    pub async fn window(&self, top: Object<'_>, window: WindowId, calibration: Calibration) -> Result<Vec<Node>> {
        let is_gtk_4 = top.is_of_gtk_4().await;
        let place = Place { window, calibration, clip: None, is_in_combo: false, is_gtk_4, is_in_page: false };
        let nodes = self.visit(top, place).await;
        // A part of the tree would make what is missing look absent.
        match self.seen.lock().len() > MAX_NODES {
            true => Err(Error::new(format!("The window has over {MAX_NODES} elements."))
                .next("Use `x` and `y` from the image instead.")),
            false => Ok(nodes),
        }
    }

    fn visit<'a>(&'a self, object: Object<'a>, place: Place) -> BoxFuture<'a, Vec<Node>> {
        let is_new = {
            let mut seen = self.seen.lock();
            seen.len() <= MAX_NODES && seen.insert(object.handle())
        };
        async move { if is_new { self.describe(object, place).await.unwrap_or_default() } else { Vec::new() } }.boxed()
    }

    async fn describe<'a>(&'a self, object: Object<'a>, place: Place) -> Option<Vec<Node>> {
        let states =
            object.states().await.filter(|states| states.is_showing() || place.is_gtk_4 && states.is_visible())?;
        let (kind, name, told, count) = tokio::join!(
            object.call::<u32>(ACCESSIBLE, "GetRole", &()),
            object.property::<String>(ACCESSIBLE, "Name"),
            object.extents(),
            object.property::<i32>(ACCESSIBLE, "ChildCount"),
        );
        let (kind, told) = (kind?, told.unwrap_or_default());
        let mut node = Node {
            handle: object.handle(),
            window: place.window,
            role: roles::of(kind),
            names: name.into_iter().collect(),
            states: states.names(),
            rect: place.calibration.apply(told),
            clip: place.clip,
            value: None,
            needs_popup: place.is_in_combo && roles::of(kind) == Role::Option,
        };
        fill_in(&object, &mut node, states.is_editable()).await;
        if roles::is_web_page(kind) && !place.is_in_page && count > Some(0) {
            self.pages.lock().insert(node.handle.clone());
        }
        let is_in_page = place.is_in_page || roles::is_web_page(kind);
        let children = match count.unwrap_or(0) {
            _ if is_in_page && self.skips_pages => Vec::new(),
            ..=0 => Vec::new(),
            1..=MAX_CHILDREN => object.children().await.unwrap_or_default(),
            count => {
                let first = object
                    .index_at(Point { x: told.x + 4, y: told.y + 40 })
                    .await
                    .map_or(0, |index| (index - 60).max(0));
                let children = stream::iter(first..count.min(first + MAX_CHILDREN)).map(|index| object.child(index));
                children.buffered(AT_ONCE).collect::<Vec<_>>().await.into_iter().flatten().collect()
            }
        };
        let clip = match kind {
            _ if roles::opens_outside(kind) => None,
            _ if roles::clips(kind) && !node.rect.is_empty() => {
                Some(place.clip.map_or(node.rect, |outer| outer.intersection(node.rect)))
            }
            _ => place.clip,
        };
        let is_in_combo = place.is_in_combo || node.role == Role::Combobox;
        let visits: Vec<_> = children
            .into_iter()
            .map(|child| self.visit(child, Place { clip, is_in_combo, is_in_page, ..place }))
            .collect();
        let inner: Vec<Node> = stream::iter(visits).buffered(AT_ONCE).concat().await;
        // A button or a row may have its words in a label of its own.
        if node.name().is_none() && matches!(node.role, Role::Button | Role::Option | Role::MenuItem | Role::Tab) {
            node.names = inner
                .iter()
                .filter(|one| one.role == Role::Text)
                .filter_map(Node::name)
                .take(1)
                .map(str::to_owned)
                .collect();
        }
        Some([node].into_iter().chain(inner).collect())
    }
}

/// Asks for what only some roles have.
async fn fill_in(object: &Object<'_>, node: &mut Node, is_editable: bool) {
    let description = || object.property::<String>(ACCESSIBLE, "Description");
    match node.role {
        Role::Textbox | Role::Password | Role::Spinbutton | Role::Combobox => {
            let text = async { if node.role == Role::Password { None } else { object.text().await } };
            let (text, label, placeholder, description) =
                tokio::join!(text, object.label(), object.placeholder(), description());
            // A drop-down list goes by its present choice.
            let text = text.filter(|text| text != "\u{fffc}");
            node.value = text.or_else(|| node.name().filter(|_| node.role == Role::Combobox).map(str::to_owned));
            node.names = label.into_iter().chain(node.names.drain(..)).chain(placeholder).chain(description).collect();
            if !is_editable {
                node.make_read_only();
            }
        }
        Role::Slider => {
            node.value =
                object.property::<f64>("org.a11y.atspi.Value", "CurrentValue").await.map(|value| value.to_string());
        }
        // A label's name may have been set apart from what it shows.
        Role::Text => {
            node.names = object
                .text()
                .await
                .filter(|text| !text.contains('\u{fffc}'))
                .into_iter()
                .chain(node.names.drain(..))
                .collect()
        }
        Role::Button if node.name().is_none() => node.names.extend(description().await),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_toolkits_coordinates_end_up_on_the_screen() {
        let check = |told: Rect, real: Rect, button: Rect| {
            assert_eq!(Calibration::of(told, real).apply(button), Rect::new(real.x + 20, real.y + 20, 80, 40))
        };
        let real = Rect::new(100, 200, 800, 600);
        check(Rect::new(99, 180, 802, 625), real, Rect::new(120, 220, 80, 40));
        check(Rect::new(0, 0, 802, 625), Rect::new(1, 20, 800, 600), Rect::new(21, 40, 80, 40));
        check(Rect::new(50, 100, 400, 300), real, Rect::new(60, 110, 40, 20));
        check(Rect::new(0, 0, 790, 590), real, Rect::new(15, 15, 80, 40));
    }
}
