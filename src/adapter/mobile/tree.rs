//! From a platform's nodes to the elements that an agent sees.

use std::collections::HashMap;

use super::{Layer, LayerKind};
use crate::model::text::clean;
use crate::model::{Element, Handle, Placement, Point, Rect, Size};

/// What a platform tells of its screen.
pub struct Tree {
    /// The front window's, parents first.
    pub nodes: Vec<Node>,
    pub layers: Vec<Layer>,
}

/// One node of an accessibility tree.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub depth: usize,
    /// As in [`Element::role`]. `group` for one that only holds others, `canvas` for one that may draw unlisted text.
    pub role: &'static str,
    /// What is drawn, or a field's label.
    pub text: String,
    /// A label that is not drawn.
    pub label: String,
    /// The developer's name for it.
    pub id: String,
    /// What a field holds; of a password, only as many signs.
    pub value: Option<String>,
    pub states: Vec<&'static str>,
    pub rect: Rect,
    /// The part that takes a tap, if not all of it does.
    pub touch_rect: Option<Rect>,
    pub is_interactive: bool,
    /// It is a key of the keyboard.
    pub is_key: bool,
}

impl Node {
    pub fn is_field(&self) -> bool {
        matches!(self.role, "textbox" | "password")
    }
}

#[derive(Clone)]
pub struct Item {
    pub element: Element,
    /// A point of it that nothing lies on, or else the layer that covers it. `Err(None)` if a control does.
    free: Result<Point, Option<LayerKind>>,
    /// How many characters a field holds.
    pub length: Option<usize>,
}

impl Item {
    pub fn is(&self, state: &str) -> bool {
        self.element.states.iter().any(|own| own == state)
    }

    pub fn is_under_keyboard(&self) -> bool {
        self.free == Err(Some(LayerKind::Keyboard))
    }

    pub fn is_readable(&self) -> bool {
        self.element.role != Element::UNREADABLE
    }

    pub fn placement(&self) -> Placement {
        match self.free {
            Err(_) if !self.is_readable() => Placement::Blocked("is no control".into()),
            Err(layer) => Placement::Blocked(
                layer.and_then(LayerKind::why_blocked).unwrap_or("is covered by another control").into(),
            ),
            Ok(point) if self.is("disabled") => Placement::Disabled(point),
            Ok(point) => Placement::Ready(point),
        }
    }
}

pub fn items(Tree { mut nodes, mut layers }: Tree, screen: Size) -> Vec<Item> {
    nodes.iter_mut().for_each(|node| node.rect = node.rect.intersection(screen.bounds()));
    if is_dialog(&nodes, screen) && layers.iter().all(|layer| layer.kind != LayerKind::Behind) {
        layers.push(Layer { kind: LayerKind::Behind, rect: screen.bounds() });
    }
    layers.extend(blank_canvases(&nodes));
    let end_of = |nodes: &[Node], index: usize| {
        (index + 1..nodes.len()).find(|&later| nodes[later].depth <= nodes[index].depth).unwrap_or(nodes.len())
    };
    // A row or a Compose button is a box that takes the tap, around a text that does not.
    for index in (0..nodes.len()).rev() {
        let node = &nodes[index];
        if node.is_interactive && node.text.is_empty() && node.rect.area() * 3 < screen.area() {
            let mut inner = index + 1..end_of(&nodes, index);
            let is_caption = |node: &Node| !node.is_interactive && !node.text.is_empty() && !node.rect.is_empty();
            if let Some(caption) = inner.find(|&inner| is_caption(&nodes[inner])) {
                nodes[index].text = std::mem::take(&mut nodes[caption].text);
            }
        }
    }
    let is_listed =
        |node: &Node| !node.rect.is_empty() && (node.is_interactive || !node.text.is_empty() || !node.label.is_empty());
    // A field's text changes as it is typed into.
    let name = |node: &Node| {
        format!("{}|{}|{}|{}", node.role, node.id, node.label, if node.is_field() { "" } else { &node.text })
    };
    let mut counts: HashMap<String, (usize, usize)> = HashMap::new();
    nodes.iter().filter(|node| is_listed(node)).for_each(|node| counts.entry(name(node)).or_default().0 += 1);
    let listed = nodes.iter().enumerate().filter(|(_, node)| is_listed(node));
    let item = |(index, node): (usize, &Node)| {
        let (total, seen) = counts.entry(name(node)).or_default();
        *seen += 1;
        // The second "Delete" is another one once the list has moved, but fields move when the keyboard opens.
        let place = match (*total, node.is_field()) {
            (1, _) => String::new(),
            (_, true) => format!("{seen} of {total}"),
            (_, false) => node.rect.to_string(),
        };
        let free = free_point(node, &nodes[index + 1..], end_of(&nodes, index) - index - 1, &layers);
        let short_id = node.id.rsplit('/').next().unwrap_or_default();
        let element = Element {
            aliases: Some(clean(&node.label)).into_iter().filter(|label| !label.is_empty()).collect(),
            code_name: Some(clean(short_id)).filter(|id| !id.is_empty()),
            value: node.value.clone().filter(|_| node.role != "password"),
            states: node.states.iter().map(|&state| state.to_owned()).collect(),
            interactive: node.is_interactive,
            covered: free.is_err(),
            ..Element::new(Handle(format!("{}|{place}", name(node))), role_of(node), clean(&node.text), node.rect)
        };
        Item {
            element,
            free,
            length: node.is_field().then(|| node.value.as_ref().map_or(0, |value| value.chars().count())),
        }
    };
    let unreadable = |&Layer { kind, rect }: &Layer| {
        let (why, rect) = (kind.why_unreadable()?, rect.intersection(screen.bounds()));
        let element = Element::new(Handle(format!("{why}|{rect}")), Element::UNREADABLE, why, rect);
        (!rect.is_empty()).then_some(Item { element, free: Err(None), length: None })
    };
    listed.map(item).chain(layers.iter().filter_map(unreadable)).collect()
}

/// A window that shrinks for the keyboard stops listing what was there. Those items have not gone, and will not be new
/// when it closes, so they are taken from `before`, the last listing without a keyboard.
pub fn cut_off(before: &[Item], now: &[Item], keyboard: &[Rect]) -> Vec<Item> {
    let is_listed = |old: &Item| {
        now.iter().any(|Item { element, .. }| {
            element.handle == old.element.handle
                || (&element.role, &element.text) == (&old.element.role, &old.element.text)
        })
    };
    let is_same_screen = before.iter().any(|old| old.length.is_some() && is_listed(old));
    if !is_same_screen || now.iter().any(Item::is_under_keyboard) {
        return Vec::new();
    }
    // Half a line is enough, since a bar of the app's often moves up to sit on the keyboard.
    let was_there = |old: &&Item| old.is_readable() && keyboard.iter().any(|keys| keys.overlaps(old.element.rect));
    let covered = |old: &Item| Item {
        element: Element { covered: true, ..old.element.clone() },
        free: Err(Some(LayerKind::Keyboard)),
        length: old.length,
    };
    before.iter().filter(was_there).filter(|old| !is_listed(old)).map(covered).collect()
}

/// A dialog or a sheet is all that is listed while it is open. A window that the keyboard shortens keeps its corner.
fn is_dialog(nodes: &[Node], screen: Size) -> bool {
    let (width, height) = (screen.width as i32, screen.height as i32);
    let floats = |root: &Node| root.rect.y > height / 10 || root.rect.x > width / 50 && root.rect.y > height / 50;
    nodes.first().is_some_and(floats) || nodes.iter().any(|node| node.role == "dialog") || has_scrim(nodes, screen)
}

/// A bottom sheet's root fills the screen. Its first control is the scrim, which is empty and takes the tap that closes
/// it, and all else begins well below the top. Flutter draws its sheets so within the app's one window.
fn has_scrim(nodes: &[Node], screen: Size) -> bool {
    let (width, height) = (screen.width as i32, screen.height as i32);
    let is_shown =
        |node: &Node| !node.rect.is_empty() && (node.is_interactive || node.role != "group" || !node.text.is_empty());
    let Some(index) = nodes.iter().position(is_shown) else { return false };
    let (scrim, later) = (&nodes[index], &nodes[index + 1..]);
    let is_leaf = later.first().is_some_and(|next| next.depth <= scrim.depth);
    let spans_the_top =
        scrim.rect.y < height / 10 && scrim.rect.width > width * 9 / 10 && scrim.rect.height > height / 8;
    let top = later.iter().filter(|node| is_shown(node)).map(|node| node.rect.y).min();
    scrim.role == "group" && scrim.is_interactive && is_leaf && spans_the_top && top > Some(height / 8)
}

/// Flutter and a loaded web view list their text on top of their canvas. A game, a map or a video lists none.
fn blank_canvases(nodes: &[Node]) -> impl Iterator<Item = Layer> {
    let has_text = |rect: Rect| nodes.iter().any(|node| !node.text.is_empty() && node.rect.overlaps(rect));
    let blank = nodes.iter().filter(move |node| node.role == "canvas" && !has_text(node.rect));
    blank.map(|node| Layer { kind: LayerKind::Canvas, rect: node.rect })
}

fn role_of(node: &Node) -> &'static str {
    match (node.role, node.is_interactive) {
        ("group" | "text" | "image" | "canvas", true) => "button",
        ("canvas", false) => "image",
        ("group", false) => "text",
        (role, _) => role,
    }
}

/// What comes later in a tree is drawn on top. The first `own` of `later` are the node's own children.
fn free_point(node: &Node, later: &[Node], own: usize, layers: &[Layer]) -> Result<Point, Option<LayerKind>> {
    let Rect { x, y, width, height } = node.touch_rect.unwrap_or(node.rect);
    let points = [(2, 2), (1, 2), (3, 2), (2, 1), (2, 3)]
        .map(|(across, down)| Point { x: x + width * across / 4, y: y + height * down / 4 });
    let layer_on = |point: Point| {
        let blocks = |layer: &&Layer| layer.kind.why_blocked().is_some() && layer.rect.contains(point) && !node.is_key;
        layers.iter().filter(blocks).map(|layer| layer.kind).min_by_key(|&kind| kind != LayerKind::Keyboard)
    };
    // Compose lists a control's caption beside it, in the same box.
    let covers =
        |other: &Node, point: Point| other.is_interactive && other.rect != node.rect && other.rect.contains(point);
    let free_of = |others: &[Node]| {
        points.into_iter().find(|&point| layer_on(point).is_none() && !others.iter().any(|other| covers(other, point)))
    };
    free_of(later).or_else(|| free_of(&later[own..])).ok_or_else(|| layer_on(points[0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(depth: usize, role: &'static str, text: &str, [x, y, width, height]: [i32; 4]) -> Node {
        let is_interactive = !matches!(role, "text" | "image");
        Node { depth, role, text: text.into(), rect: Rect::new(x, y, width, height), is_interactive, ..Node::default() }
    }

    fn listed(nodes: Vec<Node>) -> Vec<Item> {
        listed_under(nodes, Vec::new())
    }

    fn listed_under(nodes: Vec<Node>, layers: Vec<Layer>) -> Vec<Item> {
        let root = Node { role: "group", rect: Rect::new(0, 0, 1000, 2000), ..Node::default() };
        items(Tree { nodes: [vec![root], nodes].concat(), layers }, Size::new(1000, 2000))
    }

    const KEYBOARD: Layer = Layer { kind: LayerKind::Keyboard, rect: Rect { x: 0, y: 1200, width: 1000, height: 800 } };

    #[test]
    fn a_control_is_tapped_where_the_keyboard_leaves_it_free() {
        let nodes = vec![
            node(1, "button", "Half", [0, 1150, 200, 100]),
            node(1, "button", "Under", [0, 1500, 200, 100]),
            Node { is_key: true, ..node(1, "button", "return", [800, 1800, 200, 100]) },
        ];
        let items = listed_under(nodes, vec![KEYBOARD]);
        assert_eq!(items[0].placement(), Placement::Ready(Point { x: 100, y: 1175 }));
        assert!(items[1].is_under_keyboard() && items[1].element.covered && !items[2].element.covered);
    }

    #[test]
    fn what_a_shrunken_window_drops_is_under_the_keyboard_and_what_went_above_it_has_gone() {
        let field = |id: &str| Node { id: id.into(), ..node(1, "textbox", id, [0, 100, 500, 100]) };
        let before = listed(vec![
            field("Email"),
            node(1, "text", "Required", [0, 200, 500, 50]),
            node(1, "text", "Terms", [0, 1500, 500, 50]),
            node(1, "button", "Send", [0, 1900, 500, 100]),
        ]);
        let carried = |id: &str| -> Vec<String> {
            let now = listed_under(vec![field(id), node(1, "button", "Send", [0, 1100, 500, 100])], vec![KEYBOARD]);
            cut_off(&before, &now, &[KEYBOARD.rect]).iter().map(|item| item.element.to_string()).collect()
        };
        assert_eq!(carried("Email"), [r#"text "Terms" [covered] at 0,1500 500x50"#]);
        assert!(carried("Search").is_empty(), "it is another screen");
    }

    #[test]
    fn a_scrim_or_a_blank_canvas_leaves_text_unread_and_an_ordinary_screen_does_not() {
        let is_whole = |nodes: &[Node]| listed(nodes.to_vec()).iter().all(Item::is_readable);
        let (scrim, share) =
            (node(1, "group", "Close sheet", [0, 0, 1000, 800]), node(1, "text", "Share", [0, 900, 200, 50]));
        assert!(!is_whole(&[scrim.clone(), share.clone()]));
        assert!(!is_whole(&[node(1, "group", "", [0, 0, 1000, 2000]), share.clone()]));
        assert!(is_whole(std::slice::from_ref(&share)));
        assert!(is_whole(&[scrim, node(1, "button", "Back", [0, 60, 100, 100]), share.clone()]));
        assert!(is_whole(&[node(1, "group", "", [0, 0, 1000, 2000]), Node { depth: 2, ..share.clone() }]));
        let canvas = |height: i32| Node { is_interactive: false, ..node(1, "canvas", "", [0, 0, 1000, height]) };
        assert!(!is_whole(&[canvas(800), share.clone()]) && is_whole(&[canvas(2000), share]));
    }

    #[test]
    fn a_row_is_named_by_its_first_text_and_tapped_beside_its_own_button() {
        let items = listed(vec![
            node(0, "group", "", [0, 0, 1000, 100]),
            node(1, "text", "Order 7", [0, 0, 200, 50]),
            node(1, "text", "Paid", [0, 50, 200, 50]),
            node(1, "button", "Delete", [400, 0, 200, 100]),
            node(0, "text", "Below the screen", [0, 2000, 200, 50]),
        ]);
        let lines: Vec<String> = items.iter().map(|item| item.element.to_string()).collect();
        assert_eq!(
            lines,
            [
                r#"button "Order 7" at 0,0 1000x100"#,
                r#"text "Paid" at 0,50 200x50"#,
                r#"button "Delete" at 400,0 200x100"#
            ]
        );
        assert_eq!(items[0].placement(), Placement::Ready(Point { x: 250, y: 50 }));
    }

    #[test]
    fn what_lies_under_a_sheet_is_covered() {
        let items = listed(vec![node(0, "button", "Save", [0, 0, 200, 100]), node(0, "group", "", [0, 0, 1000, 2000])]);
        assert!(items[0].element.covered && matches!(items[0].placement(), Placement::Blocked(_)));
    }

    #[test]
    fn a_twin_that_has_moved_is_another_element_but_a_field_is_not() {
        let handles = |top: i32, text: &str| -> Vec<Handle> {
            let roles = ["button", "button", "textbox", "textbox"].into_iter().zip(0..);
            let nodes = roles
                .map(|(role, row)| node(0, role, if row < 2 { "Delete" } else { text }, [0, top + row * 100, 90, 90]));
            listed(nodes.collect()).into_iter().map(|item| item.element.handle).collect()
        };
        let (before, after) = (handles(0, "a"), handles(30, "ab"));
        assert!(before[..2].iter().all(|handle| !after.contains(handle)));
        assert!(before[2..] == after[2..] && before[2] != before[3]);
    }
}
