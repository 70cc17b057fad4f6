//! From a platform's nodes to the elements that an agent sees.

use std::collections::HashMap;

use crate::model::text::clean;
use crate::model::{Element, Handle, Placement, Point, Rect, Size};

/// One node of an accessibility tree.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub depth: usize,
    /// As in [`Element::role`]. `group` for one that only holds others.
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
    pub is_interactive: bool,
}

impl Node {
    fn is_field(&self) -> bool {
        matches!(self.role, "textbox" | "password")
    }
}

pub struct Item {
    pub element: Element,
    /// A point of it that no other control lies on.
    free: Option<Point>,
    /// How many characters a field holds.
    pub length: Option<usize>,
}

impl Item {
    pub fn is(&self, state: &str) -> bool {
        self.element.states.iter().any(|own| own == state)
    }

    pub fn placement(&self) -> Placement {
        match self.free {
            None => Placement::Blocked("is covered by another control".into()),
            Some(point) if self.is("disabled") => Placement::Disabled(point),
            Some(point) => Placement::Ready(point),
        }
    }
}

pub fn items(mut nodes: Vec<Node>, screen: Size) -> Vec<Item> {
    nodes.iter_mut().for_each(|node| node.rect = node.rect.intersection(screen.bounds()));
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
        let free = free_point(node, &nodes[index + 1..], end_of(&nodes, index) - index - 1);
        let short_id = node.id.rsplit('/').next().unwrap_or_default();
        let element = Element {
            aliases: Some(clean(&node.label)).into_iter().filter(|label| !label.is_empty()).collect(),
            code_name: Some(clean(short_id)).filter(|id| !id.is_empty()),
            value: node.value.clone().filter(|_| node.role != "password"),
            states: node.states.iter().map(|&state| state.to_owned()).collect(),
            interactive: node.is_interactive,
            covered: free.is_none(),
            ..Element::new(Handle(format!("{}|{place}", name(node))), role_of(node), clean(&node.text), node.rect)
        };
        Item {
            element,
            free,
            length: node.is_field().then(|| node.value.as_ref().map_or(0, |value| value.chars().count())),
        }
    };
    let behind = is_dialog(&nodes, screen).then(|| {
        let element = Element::new(Handle("behind".into()), Element::UNREADABLE, "", screen.bounds());
        Item { element: Element { aliases: vec!["behind the dialog".into()], ..element }, free: None, length: None }
    });
    listed.map(item).chain(behind).collect()
}

/// A dialog or a sheet is all that is listed while it is open. A window that the keyboard shortens keeps its corner.
fn is_dialog(nodes: &[Node], screen: Size) -> bool {
    let (width, height) = (screen.width as i32, screen.height as i32);
    let floats = |root: &Node| root.rect.y > height / 10 || root.rect.x > width / 50 && root.rect.y > height / 50;
    nodes.first().is_some_and(floats) || nodes.iter().any(|node| node.role == "dialog")
}

fn role_of(node: &Node) -> &'static str {
    match (node.role, node.is_interactive) {
        ("group" | "text" | "image", true) => "button",
        ("group", false) => "text",
        (role, _) => role,
    }
}

/// What comes later in a tree is drawn on top. The first `own` of `later` are the node's own children.
fn free_point(node: &Node, later: &[Node], own: usize) -> Option<Point> {
    let Rect { x, y, width, height } = node.rect;
    let points = [(2, 2), (1, 2), (3, 2), (2, 1), (2, 3)]
        .map(|(across, down)| Point { x: x + width * across / 4, y: y + height * down / 4 });
    // Compose lists a control's caption beside it, in the same box.
    let covers =
        |other: &Node, point: Point| other.is_interactive && other.rect != node.rect && other.rect.contains(point);
    let free_of = |others: &[Node]| points.into_iter().find(|&point| !others.iter().any(|other| covers(other, point)));
    free_of(later).or_else(|| free_of(&later[own..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(depth: usize, role: &'static str, text: &str, [x, y, width, height]: [i32; 4]) -> Node {
        let is_interactive = !matches!(role, "text" | "image");
        Node { depth, role, text: text.into(), rect: Rect::new(x, y, width, height), is_interactive, ..Node::default() }
    }

    fn listed(nodes: Vec<Node>) -> Vec<Item> {
        let root = Node { role: "group", rect: Rect::new(0, 0, 1000, 2000), ..Node::default() };
        items([vec![root], nodes].concat(), Size::new(1000, 2000))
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
