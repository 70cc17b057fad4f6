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
        "version": env!("CARGO_PKG_VERSION"), "bundled": env!("CARGO_PKG_VERSION"), "tools": 18, "prompts": 11, "prompted": true,
        "blocks": ["text", "text", "image"], "paused": "paused", "ended": "passed", "refused": true, "progressed": true,
    });
    assert_eq!(seen, expected);
    assert!(folder.path().join("reports/t.html").exists());
}

#[test]
fn the_shell_installer_and_the_npm_package_each_give_a_program_that_runs() {
    let folder = tempfile::tempdir().unwrap();
    let shell = |script: &str| {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(folder.path()).env("AFTERIMAGE_INSTALL_DIR", "my bin");
        command.env("ROOT", ROOT).env("PROGRAM", env!("CARGO_BIN_EXE_afterimage"));
        command
    };
    let archive = "dist/afterimage-x86_64-unknown-linux-gnu.tar.gz";
    let pack = format!("mkdir dist; strip -o afterimage \"$PROGRAM\"; tar -c afterimage | gzip -1 >{archive}");
    output_of(&mut shell(&format!("{pack}; \"$ROOT/tools/package\" dist Someone \"file://$PWD/dist\"")));
    output_of(&mut shell("sh dist/install.sh; npm install --silent --offline --prefix app ./dist/afterimage-npm.tgz"));
    for program in ["'my bin/afterimage'", "app/node_modules/.bin/afterimage"] {
        assert!(output_of(&mut shell(&format!("{program} --version"))).contains(env!("CARGO_PKG_VERSION")));
        assert_eq!(shell(&format!("{program} replay missing.mp4")).output().unwrap().status.code(), Some(2));
    }
    let damaged = shell(&format!("echo >>{archive}; sh dist/install.sh")).output().unwrap();
    assert!(!damaged.status.success() && String::from_utf8_lossy(&damaged.stderr).contains("checksum"));
}

#[test]
fn the_plugin_points_at_files_that_exist() {
    let (plugin, market) = (json_in(".claude-plugin/plugin.json"), json_in(".claude-plugin/marketplace.json"));
    assert_eq!(market["plugins"][0]["name"], plugin["name"]);
    assert_eq!(plugin["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(json_in(plugin["mcpServers"].as_str().unwrap())["mcpServers"]["afterimage"]["command"], "afterimage");
    assert!(fs::exists(format!("{ROOT}/{}/run-test.md", plugin["commands"].as_str().unwrap())).unwrap());
}
