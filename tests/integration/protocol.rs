//! What hosts need of the tool list, and what wrong arguments get.

use serde_json::{Value, json};

use crate::harness::{Client, on_page};

fn assert_plain(schema: &Value, path: &str) {
    let keys = [
        "type",
        "description",
        "enum",
        "items",
        "properties",
        "required",
        "minimum",
        "maximum",
        "minItems",
        "maxItems",
    ];
    assert!(schema.as_object().unwrap().keys().all(|key| keys.contains(&key.as_str())), "{path}: {schema}");
    assert!(schema["type"].is_string(), "{path}: {schema}");
    assert!(schema["enum"].as_array().is_none_or(|options| options.iter().all(Value::is_string)), "{path}");
    if schema["type"] == "array" {
        assert_plain(&schema["items"], path);
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        assert_plain(property, &format!("{path}.{name}"));
    }
}

#[test]
fn the_tool_list_is_small_and_plain() {
    let mut client = Client::start();
    assert_eq!(client.greeting["serverInfo"]["name"], "afterimage");
    assert!((200..2000).contains(&client.greeting["instructions"].as_str().unwrap().len()));
    let list = client.request("tools/list", json!({}));
    assert!(list.to_string().len() < 18_000);
    for tool in list["tools"].as_array().unwrap() {
        assert!(tool.get("outputSchema").is_none() && tool["annotations"]["readOnlyHint"].is_boolean());
        assert!(!tool["description"].as_str().unwrap().is_empty());
        assert_plain(&tool["inputSchema"], tool["name"].as_str().unwrap());
    }
}

#[test]
fn annotations_say_what_each_tool_can_do() {
    let list = Client::start().request("tools/list", json!({}));
    let with = |hint: &str, value: bool| -> Vec<&str> {
        let tools = list["tools"].as_array().unwrap().iter().filter(|tool| tool["annotations"][hint] == value);
        tools.map(|tool| tool["name"].as_str().unwrap()).collect()
    };
    assert_eq!(with("readOnlyHint", true), ["list_targets", "mark_action", "list_elements"]);
    assert_eq!(with("openWorldHint", false), ["add_capture", "list_captures", "batch_verify", "record_verdicts"]);
    assert_eq!(
        with("destructiveHint", true),
        ["start_buffer", "stop_buffer", "native_click", "act", "network", "evaluate", "capture_on_event", "run_test"]
    );
}

#[test]
fn wrong_targets_and_arguments_get_the_cause_and_the_next_step() {
    let mut client = Client::start();
    for (tool, arguments, words) in [
        ("start_buffer", json!({}), "Pass `target`"),
        ("start_buffer", json!({ "target": "make sure it saves" }), "localhost:3000"),
        ("start_buffer", json!({ "target": "gone.html" }), "There is no file"),
        ("start_buffer", json!({ "target": "http://" }), "not a valid URL"),
        ("start_buffer", json!({ "target": "about:blank", "adapter": "netscape" }), "chromium"),
        ("start_buffer", json!({ "target": "about:blank", "viewport": "big" }), "WIDTHxHEIGHT"),
        ("start_buffer", json!({ "target": "about:blank", "viewport": "99999x5" }), "100 to 7680"),
        ("start_buffer", json!({ "tagret": "x" }), "Did you mean `target`?"),
        ("verify_from_buffer", json!({}), "start_buffer"),
        ("verify_from_buffer", json!({ "max_images": 9 }), "from 0 to 8"),
        ("verify_from_buffer", json!({ "timeout_ms": "soon" }), "from 0 to 45000"),
        ("verify_from_buffer", json!({ "region": [1, 2] }), "[x, y, width, height]"),
        ("verify_from_buffer", json!({ "wait_text": " " }), "blank"),
        ("native_click", json!({ "x": 5 }), "Only one of"),
        ("native_click", json!({ "x": 1e300, "y": 0 }), "`x` cannot be"),
        ("native_click", json!({}), "needs `element`"),
        ("act", json!({ "action": "dance" }), "one of: type, fill"),
        ("act", json!({ "action": "drag", "x": 1, "y": 1 }), "`to_x`"),
        ("view_frame", json!({ "frame": "last" }), "not a frame id"),
        ("view_frame", json!({ "frame": "f999" }), "evicted"),
    ] {
        client.refused(tool, arguments).says(words);
    }
    let unknown = client.request("tools/call", json!({ "name": "start_bufer" }));
    assert!(unknown["error"]["message"].as_str().unwrap().contains("Did you mean start_buffer?"));
}

#[test]
fn arguments_may_come_as_strings() {
    let (mut client, _site) = on_page("<h1>Page</h1>");
    let arguments = json!({ "max_images": "2", "include_before": "false", "region": "[0, 0, 50, 50]", "until": "Settled", "since": null });
    client.verify(arguments).shows(&[None]);
    assert_eq!(client.call("view_frame", json!({ "region": "10,20 276x56" })).sizes(), [(276, 56)]);
    client.refused("view_frame", json!({ "region": [2000, 0, 10, 10] })).says("1280x720");
    client.refused("verify_from_buffer", json!({ "since": "m9" })).says("start");
    client.refused("view_frame", json!({ "buffer": "other" })).says("b1");
    client.refused("start_buffer", json!({ "target": "about:blank", "name": "b1" })).says("already running");
}
