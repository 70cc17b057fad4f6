//! Claude Code and Codex, cut off from the network and the user's files, against a scripted model.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::others::chromium;
use crate::harness::{Client, fixture, tool};

const SITE: &str = "http://127.0.0.1:8000";
const PLUGIN: &str = env!("CARGO_MANIFEST_DIR");

/// The model's last request.
#[track_caller]
fn converse(client: &Client, calls: &Value, host: &[&str]) -> Value {
    let ours = Path::new(env!("CARGO_BIN_EXE_afterimage")).parent().unwrap().display();
    let path = format!("{ours}:{}:{}:/usr/sbin", tool("hosts/node_modules/.bin"), std::env::var("PATH").unwrap());
    client.put("home/tmp/.keep", "");
    let output = Command::new("unshare")
        .args(["--map-root-user", "--net", "sh", "-c", "ip link set lo up && exec timeout 150 \"$@\"", "-", "node"])
        .args([fixture("hosts/scripted.cjs"), calls.to_string()])
        .args(host)
        .env_clear()
        .envs([("PATH", path), ("AFTERIMAGE_BROWSER", chromium()), ("ANTHROPIC_BASE_URL", SITE.into())])
        .envs([("ANTHROPIC_AUTH_TOKEN", "none"), ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")])
        .envs([("HOME", client.path("home")), ("TMPDIR", client.path("home/tmp"))])
        .current_dir(client.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn the_loop(server: &str) -> Value {
    let click =
        json!({ "element": "Save", "expected": "It says so", "wait_text": "queued", "wait_text_gone": "queued" });
    json!([[server, "start_buffer", { "target": SITE }], [server, "native_click", click]])
}

#[test]
fn claude_code_passes_a_prompt_whole_and_our_images_on() {
    let client = Client::start();
    assert_eq!(client.run(&["setup", "--host", "claude-code"]).0, 0);
    let prompt = "/mcp__afterimage__capture localhost:3000 click the Save button, then wait for the toast";
    let host = ["claude", "-p", prompt, "--mcp-config", ".mcp.json", "--allowedTools", "mcp__afterimage"];
    let said = converse(&client, &the_loop("mcp__afterimage"), &host)["messages"].to_string();
    assert!(said.contains("localhost:3000 click the Save button, then wait for the toast"), "{said:.9000}");
    let result = &said[said.find("Check c1").unwrap()..];
    assert!(
        result.contains("Order 4471 is queued") && result.matches("\"type\":\"image\"").count() == 2,
        "{result:.3000}"
    );
}

#[test]
fn codex_passes_our_images_on() {
    let client = Client::start();
    let model = format!(
        "model = 'scripted'\nmodel_provider = 'own'\n[model_providers.own]\nname = 'own'\nbase_url = '{SITE}/v1'\nwire_api = 'responses'\n"
    );
    client.put("home/.codex/config.toml", model);
    assert_eq!(client.run(&["setup", "--host", "codex"]).0, 0);
    let approval = "mcp_servers.afterimage.default_tools_approval_mode='approve'";
    let host = ["codex", "exec", "--skip-git-repo-check", "-c", approval, "Check the page"];
    let said = converse(&client, &the_loop("mcp__afterimage"), &host)["input"].to_string();
    let result = &said[said.find("Check c1").unwrap_or_else(|| panic!("{said}"))..];
    assert!(result.contains("Order 4471 is queued") && result.matches("input_image").count() == 2, "{result:.3000}");
}

#[test]
fn beside_playwright_the_plugins_hooks_add_one_line_for_what_it_missed() {
    let client = Client::start();
    let arguments = ["--headless", "--no-sandbox", "--isolated", "--executable-path", &chromium()];
    client.put(
        ".mcp.json",
        json!({ "mcpServers": { "playwright": { "command": "playwright-mcp", "args": arguments } } }).to_string(),
    );
    assert_eq!(client.run(&["setup", "--beside", "playwright"]).0, 0);
    let calls = [
        ("browser_navigate", json!({ "url": SITE })),
        ("browser_wait_for", json!({ "time": 1 })),
        ("browser_click", json!({ "target": "#idle" })),
        ("browser_click", json!({ "target": "#save" })),
        ("browser_wait_for", json!({ "textGone": "queued" })),
        ("browser_click", json!({ "target": "#idle" })),
    ];
    let calls = calls.into_iter().map(|(name, arguments)| json!(["mcp__playwright", name, arguments])).collect();
    let host = [
        "claude",
        "-p",
        "Save",
        "--plugin-dir",
        PLUGIN,
        "--mcp-config",
        ".mcp.json",
        "--allowedTools",
        "mcp__playwright",
    ];
    let request = converse(&client, &calls, &host);
    let said = request["messages"].to_string();
    let lines: Vec<&str> = said.split("Afterimage saw what").skip(1).collect();
    assert!(lines.len() == 1 && lines[0][..200].contains("Order 4471 is queued"), "{said}");
    assert!(request.to_string().contains("See what a UI did after an action"), "the skill is offered");
}

#[test]
fn beside_agent_browser_the_hooks_find_the_browser_of_its_session() {
    let client = Client::start();
    assert_eq!(client.run(&["setup", "--beside", "agent-browser", "--host", "claude-code"]).0, 0);
    let start = format!("agent-browser --session shop --executable-path {} --args --no-sandbox", chromium());
    let steps =
        [&format!("open {SITE}"), "wait 1000", "click '#idle'", "click '#save'", "wait 900", "click '#idle'", "close"];
    let calls = steps.into_iter().map(|step| json!(["", "Bash", { "command": format!("{start} {step}") }])).collect();
    let host = ["claude", "-p", "Save", "--mcp-config", ".mcp.json", "--allowedTools", "Bash"];
    let said = converse(&client, &calls, &host)["messages"].to_string();
    let lines: Vec<&str> = said.split("Afterimage saw what").skip(1).collect();
    assert!(lines.len() == 1 && lines[0][..200].contains("Order 4471 is queued"), "{said}");
}
