//! The JSON that AXe and idb print, as nodes. Their boxes are in the app's points.

use serde_json::Value;

use crate::adapter::mobile::Node;
use crate::model::Rect;

/// In points. A switch's box is its whole row, but only the switch at the row's end takes a tap.
const SWITCH_WIDTH: i32 = 62;
/// A slider reports a box several times as tall, which would cover its neighbours.
const SLIDER_HEIGHT: i32 = 34;

pub fn frame_of(json: &Value) -> Rect {
    let [x, y, width, height] =
        ["x", "y", "width", "height"].map(|name| json["frame"][name].as_f64().unwrap_or(0.0).round() as i32);
    Rect::new(x, y, width, height)
}

/// The first is the app, whose box is the screen.
pub fn nodes(json: &Value) -> Vec<Node> {
    let roots = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
    let (mut stack, mut nodes): (Vec<(usize, &Value)>, _) =
        (roots.iter().rev().map(|root| (0, root)).collect(), Vec::new());
    while let Some((depth, json)) = stack.pop() {
        stack.extend(json["children"].as_array().into_iter().flatten().rev().map(|child| (depth + 1, child)));
        nodes.push(node(json, depth));
    }
    nodes
}

fn node(json: &Value, depth: usize) -> Node {
    let text = |name: &str| match &json[name] {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    };
    let is_leaf = json["children"].as_array().is_none_or(Vec::is_empty);
    let role = match text("type").as_str() {
        kind if kind == "SecureTextField" || text("subrole") == "AXSecureTextField" => "password",
        // The dimmed area around a popover or a sheet.
        _ if text("AXUniqueId") == "PopoverDismissRegion" => "dialog",
        "TextField" | "TextArea" | "TextView" | "SearchField" => "textbox",
        "Button" | "Cell" | "MenuItem" | "Key" => "button",
        "Link" => "link",
        "Switch" | "Toggle" | "CheckBox" => "switch",
        "RadioButton" | "Tab" => "tab",
        "Slider" => "slider",
        "PopUpButton" | "ComboBox" => "combobox",
        "Image" => "image",
        "Heading" => "heading",
        "Alert" | "Sheet" => "dialog",
        // A tab bar, a navigation bar or a segmented control may come without the items that it draws.
        "TabGroup" if is_leaf => "canvas",
        "Group" if is_leaf && !(text("AXLabel") + &text("AXUniqueId")).is_empty() => "canvas",
        "Application" => return Node { depth, role: "group", rect: frame_of(json), ..Node::default() },
        _ => "text",
    };
    let (name, value) = (text("AXLabel"), text("AXValue"));
    let states = [
        ("disabled", json["enabled"] == false),
        (if value == "1" { "checked" } else { "unchecked" }, role == "switch"),
    ];
    let is_field = matches!(role, "textbox" | "password");
    // A field without a label gives its placeholder as its value.
    let (drawn, label) = match role {
        "image" | "canvas" => (String::new(), name),
        "textbox" if name.is_empty() => (value.clone(), String::new()),
        _ => (name, String::new()),
    };
    let mut rect = frame_of(json);
    if role == "slider" && (SLIDER_HEIGHT..rect.width).contains(&rect.height) {
        rect = Rect { y: rect.center().y - SLIDER_HEIGHT / 2, height: SLIDER_HEIGHT, ..rect };
    }
    let is_switch_row = role == "switch"
        && rect.width > 2 * SWITCH_WIDTH
        && (text("type") != "CheckBox" || text("subrole") == "AXSwitch");
    Node {
        depth,
        role,
        text: drawn,
        label,
        id: text("AXUniqueId"),
        value: (is_field || role != "switch" && !value.is_empty()).then_some(value),
        states: states.into_iter().filter(|&(_, holds)| holds).map(|(state, _)| state).collect(),
        rect,
        touch_rect: is_switch_row.then(|| Rect { x: rect.right() - SWITCH_WIDTH, width: SWITCH_WIDTH, ..rect }),
        is_key: text("type") == "Key",
        is_interactive: !matches!(role, "text" | "image" | "canvas" | "heading" | "dialog"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::adapter::mobile::Tree;
    use crate::adapter::mobile::tree::items;
    use crate::model::Size;

    #[test]
    fn a_slider_covers_no_neighbour_and_a_bar_without_items_is_unread() {
        let element = |kind: &str, label: Option<&str>, y: f64, height: f64| json!({ "type": kind, "AXLabel": label, "frame": { "x": 10, "y": y, "width": 380, "height": height }, "children": [] });
        let children = [
            element("TabGroup", None, 100.0, 32.0),
            element("GenericElement", Some("Upload"), 200.0, 24.0),
            element("Slider", None, 179.5, 170.0),
            element("Group", None, 400.0, 100.0),
            element("Group", Some("Tab Bar"), 720.0, 80.0),
        ];
        let app = json!([{ "type": "Application", "frame": { "width": 400, "height": 800 }, "children": children }]);
        let items = items(Tree { nodes: nodes(&app), layers: Vec::new() }, Size::new(400, 800));
        assert_eq!(
            items.iter().map(|item| item.element.to_string()).collect::<Vec<_>>(),
            [
                r#"text "Upload" at 10,200 380x24"#,
                r#"slider "" at 10,248 380x34"#,
                r#"image "" ("Tab Bar") at 10,720 380x80"#,
                r#"unreadable "what is drawn here is not listed" at 10,100 380x32"#,
                r#"unreadable "what is drawn here is not listed" at 10,720 380x80"#,
            ]
        );
    }
}
