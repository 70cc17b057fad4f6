//! The XML of `uiautomator dump`, as nodes.

use crate::adapter::mobile::Node;
use crate::model::Rect;

/// The ends of class names, and their roles. The first that fits counts.
const ROLES: [(&str, &str); 16] = [
    ("EditText", "textbox"),
    ("AutoCompleteTextView", "textbox"),
    ("CheckBox", "checkbox"),
    ("RadioButton", "radio"),
    ("Switch", "switch"),
    ("SwitchCompat", "switch"),
    ("ToggleButton", "switch"),
    ("ImageButton", "image"),
    ("ImageView", "image"),
    ("Button", "button"),
    ("SeekBar", "slider"),
    ("Spinner", "combobox"),
    ("TextView", "text"),
    ("SurfaceView", "canvas"),
    ("TextureView", "canvas"),
    ("WebView", "canvas"),
];

/// The active window.
pub struct Hierarchy {
    pub package: String,
    /// Parents first.
    pub nodes: Vec<Node>,
}

/// `None` if `output` holds no whole hierarchy.
pub fn parse(output: &str) -> Option<Hierarchy> {
    const END: &str = "</hierarchy>";
    let xml = output.get(output.find("<hierarchy")?..output.rfind(END)? + END.len())?;
    let xml = without_forbidden(xml);
    let document = roxmltree::Document::parse(&xml).ok()?;
    let nodes = document.descendants().filter(|node| node.has_tag_name("node"));
    let package = nodes.clone().find_map(|node| node.attribute("package")).unwrap_or_default().to_owned();
    Some(Hierarchy { package, nodes: nodes.map(node).collect() })
}

/// Some versions write an emoji as two halves, and control characters as they are. XML allows neither.
fn without_forbidden(xml: &str) -> String {
    let mut parts = xml.split("&#");
    let (mut fixed, mut high) = (parts.next().unwrap_or_default().to_owned(), None);
    for part in parts {
        let (number, rest) = part.split_once(';').unwrap_or(("", part));
        match (number.parse::<u16>(), high.take()) {
            (Ok(half @ 0xd800..0xdc00), _) => high = Some(half),
            (Ok(half @ 0xdc00..0xe000), high) => {
                fixed.extend(char::decode_utf16(high.into_iter().chain([half])).flatten())
            }
            (Ok(0..9 | 11 | 12 | 14..32 | 0xfffe..), _) => {}
            _ => fixed.extend(["&#", number, ";"]),
        }
        fixed += rest;
    }
    fixed.replace(|c: char| c.is_control() && !c.is_ascii_whitespace() || c == '\u{c}', "")
}

fn node(xml: roxmltree::Node) -> Node {
    let text = |name: &str| xml.attribute(name).unwrap_or_default().to_owned();
    let is = |name: &str| xml.attribute(name) == Some("true");
    let class = text("class");
    let role = match ROLES.iter().find(|(end, _)| class.ends_with(end)).map(|&(_, role)| role) {
        _ if is("password") => "password",
        // Material's BottomSheetDialog. A sheet that is a part of its screen has an id of the app's own.
        _ if text("resource-id").ends_with(":id/design_bottom_sheet") => "dialog",
        None | Some("text") if is("checkable") => "checkbox",
        role => role.unwrap_or("group"),
    };
    let (drawn, description, hint) = (text("text"), text("content-desc"), text("hint"));
    let is_field = matches!(role, "textbox" | "password");
    // Flutter and Compose give what they draw as the description; an icon's is not drawn.
    let (own, label) = match role {
        _ if is_field => (hint.clone(), description),
        "image" | "canvas" => (String::new(), description),
        _ if drawn.is_empty() => (description, String::new()),
        _ => (drawn.clone(), description),
    };
    let states = [
        ("disabled", xml.attribute("enabled") == Some("false")),
        (if is("checked") { "checked" } else { "unchecked" }, is("checkable")),
        ("selected", is("selected")),
        ("focused", is("focused")),
    ];
    let edges: Vec<i32> = text("bounds").split(['[', ']', ',']).filter_map(|edge| edge.parse().ok()).collect();
    Node {
        depth: xml.ancestors().count(),
        role,
        // An empty field gives its hint as its text, and older versions do not tell the two apart.
        text: if is_field && own.is_empty() && role != "password" && xml.attribute("hint").is_none() {
            drawn.clone()
        } else {
            own
        },
        label,
        id: text("resource-id"),
        value: is_field.then(|| if drawn == hint { String::new() } else { drawn }),
        states: states.into_iter().filter(|&(_, holds)| holds).map(|(state, _)| state).collect(),
        rect: if let [left, top, right, bottom] = edges[..] {
            Rect::from_edges(left, top, right, bottom)
        } else {
            Rect::default()
        },
        is_interactive: is_field || role == "slider" || is("clickable") || is("long-clickable") || is("checkable"),
        ..Node::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_characters_spoil_no_tree() {
        let output = "WARNING: linker\n<?xml version='1.0' ?><hierarchy rotation=\"0\"><node class=\"a.Button\" \
            text=\"&#55357;&#56832; &#1;a\u{2}&#10;&lt;&amp;#3;\" bounds=\"[-5,10][20,40]\" clickable=\"true\"/></hierarchy>UI hierchary dumped";
        let nodes = parse(output).unwrap().nodes;
        assert_eq!(
            (nodes[0].role, nodes[0].text.as_str(), nodes[0].rect),
            ("button", "😀 a\n<&#3;", Rect::new(-5, 10, 25, 30))
        );
        assert!((0..output.len() - 20).all(|end| parse(&output[..end]).is_none()));
    }
}
