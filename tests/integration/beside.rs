//! Beside another driver: its set-up, the marks that its input sets, and `record`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::others::{Listener, chromium};
use crate::harness::phone::{Adb, Phone};
use crate::harness::{Client, GREEN, Site, fixture, free_port, tool, wait_until};

const FORM: &str = "<label>Password <input type=password></label><button onclick=\"toast('Saved', 900)\">Save</button>";

#[test]
fn setup_gives_each_driver_a_port_and_keeps_what_was_there() {
    for (driver, package, file, flag) in [
        ("playwright", "@playwright/mcp", ".playwright/afterimage.json", "--remote-debugging-port="),
        ("chrome-devtools", "chrome-devtools-mcp", ".mcp.json", "--chrome-arg=--remote-debugging-port="),
    ] {
        let client = Client::start();
        client.put(
            ".mcp.json",
            json!({ "mcpServers": { "theirs": { "command": "npx", "args": [package] } } }).to_string(),
        );
        client.put(".claude/settings.json", r#"{"hooks": {"PreToolUse": [{"matcher": "Mine"}]}}"#);
        let read = |name: &str| fs::read_to_string(client.path(name)).unwrap();
        let set_up = || {
            let (code, _, errors) = client.run(&["setup", "--beside", driver, "--host", "claude-code", "--skill"]);
            assert_eq!(code, 0, "{errors}");
            ["CLAUDE.md", file, ".claude/settings.json", ".claude/skills/afterimage/SKILL.md"].map(read)
        };
        let files = set_up();
        let port = &files[0].split_once(&format!("afterimage-beside: {driver} on cdp:")).expect(&files[0]).1[..4];
        assert!(files[1].contains(&format!("{flag}{port}")), "{}", files[1]);
        let hooks: Value = serde_json::from_str(&files[2]).unwrap();
        let before = &hooks["hooks"]["PreToolUse"];
        assert_eq!([&before[0]["matcher"], &before[1]["hooks"][0]["server"]], ["Mine", "afterimage"]);
        assert_eq!(set_up(), files, "a second run changes nothing");
    }
}

#[test]
fn in_an_attached_browser_anyones_input_sets_a_mark() {
    let (mut watcher, mut driver, site) = (Client::start(), Client::start(), Site::start());
    let browser = Listener::chrome(&site.page(FORM), &[]);
    for client in [&mut watcher, &mut driver] {
        client.call("start_buffer", json!({ "target": format!("cdp:{}", browser.port) }));
    }
    driver.call("native_click", json!({ "element": "Save", "wait_text": "Saved", "wait_text_gone": "Saved" }));
    watcher.verify(json!({})).says("Since m1, click \"Save\"").shows(&[Some(GREEN), None]);
    driver.verify(json!({})).says("Since m1");
}

#[test]
fn record_tells_what_a_playwright_run_did_and_passes_its_exit_code_on() {
    let (client, site, port) = (Client::start(), Site::start(), free_port().to_string());
    let (target, modules) = (format!("cdp:{port}"), format!("NODE_PATH={}", tool("node/node_modules")));
    let script = ["env", &modules, "node", &fixture("node/other.cjs"), &chromium(), &site.page(FORM), &port];
    let (code, printed, errors) = client.run(&[&["record", "--target", &target, "--"], &script[..]].concat());
    assert_eq!(code, 7, "{errors}");
    for words in ["type in \"Password\"", "click \"Save\"", "\"Saved\"", "Kept in"] {
        assert!(printed.contains(words) && !printed.contains("Zq-secret"), "{words}: {printed}{errors}");
    }
    let (code, _, errors) = client.run(&["record", "--target", &target, "--", "true"]);
    assert!(code == 0 && errors.contains("nothing was recorded"), "{errors}");
}

#[test]
fn beside_a_phones_driver_a_hook_quotes_the_toast_that_its_list_of_elements_lacks() {
    let phone = Phone::new(json!({ "toast_ms": 1500 }));
    let adb = Adb::with(&phone);
    let mut client = Client::with_ocr(|command| adb.configure(command));
    client.put("CLAUDE.md", "afterimage-beside: mobile-mcp on android\n");
    let mut hook = |event: &str, name: &str| {
        client.call("hook", json!({ "event": event, "tool": format!("mcp__m__mobile_{name}") })).text
    };
    assert_eq!(hook("PreToolUse", "click_on_screen_at_coordinates"), "{}");
    phone.program(&["input", "tap", "100", "130"]);
    let mut told = hook("PostToolUse", "click_on_screen_at_coordinates");
    wait_until("a hook has spoken", || {
        told += &hook("PostToolUse", "list_elements_on_screen");
        told.contains("Afterimage saw")
    });
    assert!(told.contains(r#"\"Saved\" (by OCR) showed"#), "{told}");
}
