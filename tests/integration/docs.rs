//! docs/tools.md is written from the schemas, and must be current.

use serde_json::{Value, json};

use crate::harness::Client;

const HEAD: &str = "\
# Tools

<!-- Written from the server's schemas: UPDATE_DOCS=1 cargo test --test integration docs -->

Durations are in milliseconds. Coordinates, distances and regions are pixels of the full image that a reply shows.
Required arguments are in bold. [Verifying](verifying.md) explains the replies.
";

fn kind(schema: &Value) -> String {
    let name = schema["type"].as_str().unwrap();
    match (schema["enum"].as_array(), schema.get("maximum")) {
        (Some(options), _) => {
            options.iter().map(|option| format!("`{}`", option.as_str().unwrap())).collect::<Vec<_>>().join(", ")
        }
        (_, Some(most)) => format!("{} to {most}", schema["minimum"]),
        _ if name == "array" => format!("list of {}s", kind(&schema["items"])),
        _ => name.to_owned(),
    }
}

fn section(tool: &Value) -> String {
    let schema = &tool["inputSchema"];
    let row = |(name, property): (&String, &Value)| {
        let bold = if schema["required"].as_array().is_some_and(|required| required.contains(&json!(name))) {
            "**"
        } else {
            ""
        };
        format!(
            "| {bold}`{name}`{bold} | {} | {} |\n",
            kind(property),
            property["description"].as_str().unwrap_or_default()
        )
    };
    let rows: String = schema["properties"].as_object().unwrap().iter().map(row).collect();
    let table = if rows.is_empty() { rows } else { format!("\n| argument | value | meaning |\n|---|---|---|\n{rows}") };
    format!("\n## {}\n\n{}\n{table}", tool["name"].as_str().unwrap(), tool["description"].as_str().unwrap())
}

#[test]
fn the_tool_reference_is_current() {
    let list = Client::start().request("tools/list", json!({}));
    let wanted =
        list["tools"].as_array().unwrap().iter().map(section).fold(HEAD.to_owned(), |text, section| text + &section);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tools.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &wanted).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == wanted,
        "docs/tools.md is stale; its first lines say how to write it anew"
    );
}
