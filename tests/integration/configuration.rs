//! The lines in a project's CLAUDE.md.

use serde_json::json;

use crate::harness::{Client, Site, numbered};

#[test]
fn arguments_win_over_the_environment_and_that_over_the_lines() {
    let mut client = Client::start_with(|command, _| _ = command.env("AFTERIMAGE_VIEWPORT", "40x10"));
    client.refused("start_buffer", json!({})).says("afterimage-target");
    client.put("AGENTS.md", "afterimage-target: echo agents\n");
    client.put("CLAUDE.md", "\u{feff}- **Afterimage-Target:** `stty size`\r\n- tool-reader-playwright-viewport: 50x20\r\nafterimage-targte: x\r\n");
    let mut size = |arguments| {
        client.call("start_buffer", arguments);
        let text = client.verify(json!({})).text;
        client.call("stop_buffer", json!({}));
        text
    };
    assert!(size(json!({})).contains("| 10 40"));
    assert!(size(json!({ "viewport": "60x5" })).contains("| 5 60"));
    assert!(client.run(&["capture"]).1.contains("cli:stty size"));
    assert!(std::fs::read_to_string(client.path(".afterimage/captures/s1/screen.txt")).unwrap().contains("20 50"));
    client.call("list_targets", json!({})).says("CLAUDE.md, line 3").says("afterimage-target?");
    client.refused("start_buffer", json!({ "target": "stty size" })).says("not a target");
}

#[test]
fn a_command_in_an_example_is_not_run() {
    let mut client = Client::start();
    let block = "```\nafterimage-target: touch ran\n```\n";
    client.put("CLAUDE.md", format!("# Notes\nA target is written like this:\n\n{block}"));
    client.refused("start_buffer", json!({})).says("names none");
    client.call("list_targets", json!({})).says("CLAUDE.md, line 5").says("example");
    assert!(client.run(&["capture"]).0 == 2 && !client.path("ran").exists());
    client.put("CLAUDE.md", format!("# Notes\nKeep it short.\n\n## Afterimage\n\n{block}"));
    assert!(client.run(&["capture"]).0 == 0 && client.path("ran").exists());
}

#[test]
fn setup_leaves_an_example_as_it_is() {
    let client = Client::start();
    let example = "Like this:\n```\nafterimage-target: localhost:1\n```\n";
    let file = client.put("CLAUDE.md", example);
    assert_eq!(client.run(&["setup", "--tui", "vim"]).0, 0);
    assert_eq!(
        std::fs::read_to_string(file).unwrap(),
        format!("{example}\n## Afterimage\n\nafterimage-target: tui:vim\n")
    );
}

#[test]
fn a_bad_value_is_named_with_its_line() {
    let mut client = Client::start();
    for line in
        ["headless: maybe", "viewport: big", "adapter: netscape", "capture-on: [click:Save]", "capture-on: clack"]
    {
        client.put("CLAUDE.md", format!("# Notes\nafterimage-{line}"));
        client.refused("start_buffer", json!({ "target": "cli:true" })).says("CLAUDE.md, line 2");
    }
    client.put("CLAUDE.md", "tool-reader: disabled\ntool-reader-target: cli:true");
    client.refused("start_buffer", json!({})).says("names none");
}

#[test]
fn a_running_buffer_captures_on_the_configured_events() {
    let (mut client, site) = (Client::start(), Site::start());
    let page = site.page("<input placeholder=Name><button onclick='toast()'>Save</button>");
    let lines = format!(
        "tool-reader: enabled\ntool-reader-target: {page}\ntool-reader-adapter: playwright\n\
         tool-reader-capture-on: [click, navigate, input]\ntool-reader-playwright-viewport: 800x600\n"
    );
    client.put("CLAUDE.md", lines);
    client.call("start_buffer", json!({})).has("size", json!([800, 600])).says("click, navigate, input");
    client.call("act", json!({ "action": "type", "element": "Name", "text": "Ada" }));
    client.await_captures(1);
    client.call("capture_on_event", json!({ "events": ["click:Save"] }));
    client.call("act", json!({ "action": "open", "text": site.page("<button onclick='say(1)'>Last</button>") }));
    client.await_captures(3);
    client.click("Last");
    client.call("stop_buffer", json!({}));
    assert_eq!(client.call("list_captures", json!({})).captures("event"), ["input", "click:Save", "navigate", "click"]);
}

#[test]
fn images_in_the_capture_folder_become_captures_once() {
    let mut client = Client::start();
    client.put("CLAUDE.md", "afterimage-capture-dir: my shots/\nafterimage-batch-default: Detailed");
    client.put("my shots/a.png", numbered(1));
    assert_eq!(client.call("list_captures", json!({})).captures("event"), ["a"]);
    client.put("my shots/b.png", numbered(2));
    assert_eq!(client.beside().call("batch_verify", json!({})).captures("event"), ["a", "b"]);
    client.judge("s1", "pass").says("Each verdict:");
}
