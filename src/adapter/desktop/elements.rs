//! The accessibility tree as elements of the picture.

use super::node::{Node, Role};
use super::scene::Scene;
use super::window::{Kind, Window, WindowId};
use crate::model::text::clean;
use crate::model::{Element, Error, Handle, Placement, Point, Rect, Result};

pub fn no_tree(why: &str) -> Error {
    Error::new(format!("This window has no accessibility tree: {why}.")).next("Use `x` and `y` from the image instead.")
}

fn modal_windows(nodes: &[Node]) -> Vec<WindowId> {
    nodes.iter().filter(|node| node.states.contains(&"modal")).map(|node| node.window).collect()
}

/// The nodes that lie on a point of the node at `index` and are no part of it. Later ones are drawn later.
fn lying_on(nodes: &[Node], index: usize, point: Point) -> impl Iterator<Item = &Node> {
    let own = &nodes[index];
    let is_there = move |node: &&Node| node.rect.contains(point) && node.clip.is_none_or(|clip| clip.contains(point));
    let is_other = |node: &&Node| node.window == own.window && !node.needs_popup && !own.rect.encloses(node.rect);
    nodes[index + 1..].iter().filter(is_there).filter(is_other)
}

/// The part of `face` to click: all of it, unless another control is on its middle, such as a row's own "Delete".
fn clear_part(face: Rect, own: &Node, later: &[Node]) -> Rect {
    let is_other = |node: &&Node| {
        matches!(node.role, Role::Button | Role::Link | Role::Checkbox)
            && own.rect.encloses(node.rect)
            && node.name().is_some_and(|name| Some(name) != own.name())
    };
    let inner: Vec<&Node> = later.iter().filter(|node| node.window == own.window).filter(is_other).collect();
    let fifth = |index: i32| Rect { x: face.x + face.width * index / 5, width: face.width / 5, ..face };
    let is_clear = |part: &Rect| !part.is_empty() && !inner.iter().any(|node| node.rect.contains(part.center()));
    [face, fifth(1), fifth(3), fifth(0), fifth(4)].into_iter().find(is_clear).unwrap_or(face)
}

/// Where input reaches the node at `index`. `node_at` asks the app what is at a point.
pub fn placement(nodes: &[Node], index: usize, scene: &Scene, node_at: impl Fn(Point) -> Option<String>) -> Placement {
    let (node, visible) = (&nodes[index], nodes[index].visible(scene));
    // An open expander is as large as its content, and only its label takes the click.
    let label = nodes[index + 1..]
        .iter()
        .take(6)
        .find(|one| one.role == Role::Text && one.name() == node.name() && visible.encloses(one.rect));
    let face = label.filter(|label| !label.rect.is_empty()).map_or(visible, |label| label.rect);
    let face = clear_part(face, node, &nodes[index + 1..]);
    let (point, pixel) = (face.center(), scene.to_picture(face).center());
    let others: Vec<&Node> = lying_on(nodes, index, point).filter(|_| node.popup(scene).is_none()).collect();
    // What is no control may let clicks through, which only the app knows.
    let is_covered = || {
        others.iter().any(|other| other.role.is_interactive())
            || !others.is_empty() && node_at(point).is_some_and(|hit| others.iter().any(|other| other.handle == hit))
    };
    match node.cover(scene) {
        _ if visible.is_empty() => {
            Placement::Blocked("is out of view; scroll to it with act `scroll` and a `direction`".into())
        }
        Some(cover) if cover.kind != Kind::Tooltip => Placement::Blocked("is covered by a dialog or a pop-up".into()),
        _ if node.is_under(&modal_windows(nodes), scene) => Placement::Blocked("is behind a modal dialog".into()),
        _ if is_covered() => Placement::Blocked("is covered by another element".into()),
        _ if node.states.contains(&"disabled") => Placement::Disabled(pixel),
        _ => Placement::Ready(pixel),
    }
}

/// Leaves out what says nothing, or repeats the control that it is in.
pub fn list(nodes: &[Node], scene: &Scene) -> Result<Vec<Element>> {
    let mut elements: Vec<Element> = Vec::new();
    let modals = modal_windows(nodes);
    let is_shown = |node: &Node| !node.rect.is_empty() && (!node.needs_popup || node.popup(scene).is_some());
    for node in nodes.iter().filter(|node| node.role != Role::Group && is_shown(node)) {
        let mut names: Vec<String> =
            node.names.iter().map(|name| clean(name)).filter(|name| !name.is_empty()).collect();
        names.dedup();
        // A drop-down list may go by its present choice.
        if node.role.takes_text() && names.iter().all(|name| Some(name) == node.value.as_ref()) {
            names.splice(..0, label_of(node, nodes));
        }
        let rect = scene.to_picture(node.rect);
        let is_repeat = |control: &Element| {
            control.interactive
                && control.rect.encloses(rect)
                && control.names().any(|own| names.first().is_some_and(|name| name == own))
        };
        if !node.role.is_interactive() && (names.is_empty() || elements.iter().rev().take(4).any(is_repeat)) {
            continue;
        }
        let text = if names.is_empty() { String::new() } else { names.remove(0) };
        let cover = node.cover(scene);
        // Where a toolkit does not tell which dialogs are modal, one is taken to be for what it covers.
        let is_inert =
            node.is_under(&modals, scene) || cover.is_some_and(|cover| matches!(cover.kind, Kind::Dialog | Kind::Menu));
        elements.push(Element {
            aliases: names,
            value: node.value.as_deref().map(clean).filter(|value| !value.is_empty() && node.role != Role::Password),
            states: node.states.iter().copied().chain(is_inert.then_some(Element::INERT)).map(str::to_owned).collect(),
            interactive: node.role.is_interactive(),
            on_screen: !node.visible(scene).is_empty(),
            covered: cover.is_some(),
            ..Element::new(Handle(node.handle.clone()), node.role.name(), text, rect)
        });
    }
    if elements
        .iter()
        .all(|element| scene.window().is_some_and(|window| element.text == window.title && !element.interactive))
    {
        return Err(no_tree(
            "the app tells nothing of what is in it. Chromium and Electron need ACCESSIBILITY_ENABLED=1 as they start",
        ));
    }
    let tells_of = |layer: &Window| {
        let is_in = |node: &Node| node.popup(scene).map_or(node.window, |popup| popup.id) == layer.id;
        nodes.iter().any(|node| node.role != Role::Group && is_in(node))
    };
    let unread = |layer: &Window| {
        Element::new(Handle(layer.id.to_string()), Element::UNREADABLE, "", scene.to_picture(layer.rect))
    };
    elements.extend(scene.layers.iter().filter(|layer| !tells_of(layer)).map(unread));
    Ok(elements)
}

/// Few desktop apps tie a label to its field, so the text just left of it or above it is taken for one.
fn label_of(field: &Node, nodes: &[Node]) -> Option<String> {
    let Rect { x, y, width, height } = field.rect;
    let (left, above) = (Rect::new(x - 200, y + height / 2, 201, 1), Rect::new(x, y - 12, width.min(12), 13));
    let beside = |zone: Rect| {
        let near = nodes
            .iter()
            .filter(|node| node.window == field.window && node.role != Role::Group && node.rect.overlaps(zone));
        near.filter(|node| !node.rect.encloses(field.rect))
            .max_by_key(|node| (node.rect.right(), node.rect.bottom()))
            .filter(|node| node.role == Role::Text)
    };
    beside(left).or_else(|| beside(above).filter(|_| field.role != Role::Combobox))?.name().map(clean)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elements_are_named_placed_and_covered_as_a_person_sees_them() {
        let window = |id, kind, rect| Window { id, kind, rect, ..Window::default() };
        let layers = vec![
            window(1, Kind::Main, Rect::new(-500, 0, 400, 300)),
            window(2, Kind::Menu, Rect::new(-500, 100, 100, 60)),
        ];
        let scene = Scene { rect: layers[0].rect, layers, scale: 2.0 };
        let node = |role, name: &str, x: i32, y| Node {
            window: 1,
            role,
            names: vec![name.into()],
            rect: Rect::new(x - 500, y, 60, 20),
            value: Some("v".into()),
            ..Node::default()
        };
        let nodes = [
            node(Role::Text, "Code:", 0, 0),
            node(Role::Password, "", 90, 0),
            node(Role::Button, "Save", 0, 100),
            node(Role::Text, "Save", 0, 100),
            node(Role::MenuItem, "Quit", 0, 130),
        ];
        let lines: Vec<String> = list(&nodes, &scene).unwrap().iter().skip(1).map(Element::to_string).collect();
        let expected = [
            "password \"Code:\" at 180,0 120x40",
            "button \"Save\" = \"v\" [covered] at 0,200 120x40",
            "menuitem \"Quit\" = \"v\" at 0,260 120x40",
        ];
        assert_eq!(lines, expected);
        assert!(list(&[], &scene).is_err());
    }

    #[test]
    fn a_row_is_clicked_beside_its_own_button() {
        let layers = vec![Window { id: 1, rect: Rect::new(0, 0, 500, 300), ..Window::default() }];
        let scene = Scene { rect: layers[0].rect, layers, scale: 1.0 };
        let node = |role, name: &str, rect| Node { window: 1, role, names: vec![name.into()], rect, ..Node::default() };
        let nodes = [
            node(Role::Option, "Order 7", Rect::new(0, 0, 500, 40)),
            node(Role::Button, "Delete", Rect::new(200, 0, 100, 40)),
        ];
        assert_eq!(placement(&nodes, 0, &scene, |_| None), Placement::Ready(Point { x: 150, y: 20 }));
        assert_eq!(placement(&nodes, 1, &scene, |_| None), Placement::Ready(Point { x: 250, y: 20 }));
    }
}
