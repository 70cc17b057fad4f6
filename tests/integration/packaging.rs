//! What is shipped, checked with the tools of those who define its formats.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{node, tool};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn json_in(name: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(format!("{ROOT}/{name}")).unwrap()).unwrap()
}

#[test]
fn the_official_client_is_served_by_the_desktop_bundle() {
    let folder = tempfile::tempdir().unwrap();
    let (bundle, unpacked) = (folder.path().join("afterimage.mcpb"), folder.path().join("unpacked"));
    let mcpb = tool("node/node_modules/.bin/mcpb");
    output_of(
        Command::new(format!("{ROOT}/tools/bundle"))
            .env("MCPB", &mcpb)
            .args([env!("CARGO_BIN_EXE_afterimage"), "linux"])
            .arg(&bundle),
    );
    output_of(Command::new(&mcpb).arg("unpack").args([&bundle, &unpacked]));
    let seen: Value = serde_json::from_str(&output_of(node("host.cjs").args([&unpacked, folder.path()]))).unwrap();
    let expected = json!({
        "version": env!("CARGO_PKG_VERSION"), "bundled": env!("CARGO_PKG_VERSION"), "tools": 17, "prompts": 10, "prompted": true,
        "blocks": ["text", "text", "image"], "paused": "paused", "ended": "passed", "refused": true, "progressed": true,
    });
    assert_eq!(seen, expected);
    assert!(folder.path().join("reports/t.html").exists());
}

#[test]
fn the_plugin_points_at_files_that_exist() {
    let (plugin, market) = (json_in(".claude-plugin/plugin.json"), json_in(".claude-plugin/marketplace.json"));
    assert_eq!(market["plugins"][0]["name"], plugin["name"]);
    assert_eq!(plugin["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(json_in(plugin["mcpServers"].as_str().unwrap())["mcpServers"]["afterimage"]["command"], "afterimage");
    assert!(fs::exists(format!("{ROOT}/{}/run-test.md", plugin["commands"].as_str().unwrap())).unwrap());
}
