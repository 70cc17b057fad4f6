//! `afterimage setup`, `doctor` and `completions`.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::harness::Client;

const PROGRAM: &str = env!("CARGO_BIN_EXE_afterimage");

fn read(client: &Client, name: &str) -> String {
    fs::read_to_string(client.path(name)).unwrap()
}

#[track_caller]
fn setup(client: &Client, arguments: &[&str]) -> String {
    let (code, output, errors) = client.run(&[&["setup"], arguments].concat());
    assert_eq!(code, 0, "{errors}");
    output
}

#[test]
fn a_project_is_detected_once_and_can_then_be_recorded() {
    let (mut client, port) = (Client::start(), crate::harness::free_port());
    let script = format!("PORT={port} && exec python3 -m http.server -b 127.0.0.1 $PORT");
    client.put("package.json", json!({ "scripts": { "dev": script }, "dependencies": { "express": "5" } }).to_string());
    client.put("index.html", "<h1>Served</h1>");
    assert!(setup(&client, &["--dry-run"]).contains("Would write") && !client.path("CLAUDE.md").exists());
    assert!(setup(&client, &[]).contains("Kind of project: web"));
    let written =
        format!("## Afterimage\n\nafterimage-target: http://localhost:{port}\nafterimage-launch: npm run dev\n");
    assert!(setup(&client, &[]).contains("Nothing was changed"));
    assert_eq!(read(&client, "CLAUDE.md"), written);
    client.call("start_buffer", json!({}));
    client.call("list_elements", json!({})).says("Served");
    client.call("stop_buffer", json!({}));
    client.call("start_buffer", json!({ "target": format!("localhost:{port}/index.html") }));
    assert!(setup(&client, &["--tui", "cat"]).contains("unset"));
    client.call("start_buffer", json!({})).has("adapter", "tui");
}

#[test]
fn flags_change_the_lines_that_count_and_all_else_stays() {
    let client = Client::start();
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let file =
        client.put("AGENTS.md", wide("\u{feff}# Café\r\n- **tool-reader-target**: `localhost:1`  (ours)\r\nThe end"));
    std::os::unix::fs::symlink("AGENTS.md", client.path("CLAUDE.md")).unwrap();
    let flags = ["--tui", "./app #1", "--headless", "false", "--viewport", "80x24", "--capture-dir", "my shots"];
    setup(&client, &flags);
    assert!(setup(&client, &flags).contains("Nothing was changed"));
    let added = "## Afterimage\r\n\r\nafterimage-headless: false\r\nafterimage-viewport: 80x24\r\nafterimage-capture-dir: my shots\r\n";
    assert_eq!(
        fs::read(&file).unwrap(),
        wide(&format!("\u{feff}# Café\r\n- **tool-reader-target**: `tui:./app #1`  (ours)\r\nThe end\r\n\r\n{added}"))
    );
    assert!(client.path("CLAUDE.md").is_symlink());
    fs::write(&file, b"Caf\xe9\n").unwrap();
    setup(&client, &["--gui", "Notes"]);
    assert_eq!(fs::read(&file).unwrap(), b"Caf\xe9\n\n## Afterimage\n\nafterimage-target: window:Notes\n");
}

#[test]
fn bad_input_changes_nothing() {
    let client = Client::start();
    client.put(".mcp.json", "{\"mcpServers\": ");
    client.put(".cursor/mcp.json", "{\"mcpServers\": []}");
    for (arguments, words) in [
        (&[][..], "--webapp"),
        (&["--tui"], "--tui ./app"),
        (&["--target", "htp://x"], "not a target"),
        (&["--webapp", "http://me:secret@localhost"], "password"),
        (&["--tui", "a\nafterimage-launch: b"], "cannot be written"),
        (&["--tui", "vim", "--adapter", "netscape"], "no adapter"),
        (&["--adapter", "netscape"], "no adapter"),
        (&["--tui", "vim", "--host", "claude-code"], ".mcp.json cannot be read"),
        (&["--tui", "vim", "--host", "cursor"], "not a table"),
    ] {
        let (code, _, errors) = client.run(&[&["setup"], arguments].concat());
        assert!(code == 2 && errors.contains(words), "{arguments:?}: {errors}");
    }
    assert_eq!(fs::read_dir(client.path("")).unwrap().count(), 2);
}

#[test]
fn each_host_gets_an_entry_that_serves_and_keeps_its_others() {
    let client = Client::start();
    let desktop = if cfg!(target_os = "macos") { "home/Library/Application Support" } else { "home/.config" };
    let desktop = format!("{desktop}/Claude/claude_desktop_config.json");
    let (ours, theirs) = (
        "{\n  // Ours\n  \"servers\": {\n    \"other\": { \"command\": \"x\" },\n  },\n}\n",
        "# Mine\nmodel = \"a\"\n\n[mcp_servers.other]\ncommand = \"x\"\n",
    );
    client.put(".vscode/mcp.json", ours);
    client.put("home/.codex/config.toml", theirs);
    client.put(".mcp.json", r#"{"mcpServers": {"afterimage": {"command": "/gone/afterimage", "env": {"A": "1"}}}}"#);
    let hosts = ["--host", "claude-code,claude-desktop,cursor,vscode,codex,gemini"];
    assert_eq!(setup(&client, &hosts).matches("Wrote to").count(), 6);
    assert!(setup(&client, &hosts).contains("Nothing was changed"));
    assert!(read(&client, ".vscode/mcp.json").starts_with(&ours[..ours.find("},").unwrap()]));
    assert!(read(&client, "home/.codex/config.toml").strip_prefix(theirs).unwrap().contains("\"DISPLAY\""));
    assert!(read(&client, ".mcp.json").contains(r#""env": {"A": "1"}"#));
    for file in [".mcp.json", ".cursor/mcp.json", ".gemini/settings.json", &desktop] {
        let entry = &serde_json::from_str::<Value>(&read(&client, file)).unwrap()["mcpServers"]["afterimage"];
        let folder = client.path("").display().to_string();
        let arguments = entry["args"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|word| word.as_str().unwrap().replace("${workspaceFolder}", &folder));
        let mut command = Command::new(entry["command"].as_str().unwrap());
        let mut child = command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut host =
            Client::over(child.stdout.take().unwrap(), child.stdin.take().unwrap(), tempfile::tempdir().unwrap());
        host.child = Some(child);
        assert_eq!(host.greeting["serverInfo"]["name"], "afterimage", "{file}");
    }
    assert_eq!(client.run(&["doctor"]).1.matches(PROGRAM).count(), 6);
    for entry in [json!({ "command": "wsl.exe", "args": ["afterimage"] }), json!({ "url": "http://localhost/mcp" })] {
        client.put(".mcp.json", json!({ "mcpServers": { "afterimage": entry } }).to_string());
        assert!(setup(&client, &hosts).contains("Nothing was changed"), "{entry}");
    }
}

#[test]
fn the_doctor_names_each_fault_with_its_remedy() {
    let client = Client::start();
    client.put("CLAUDE.md", "afterimage-target: tui:vim");
    let (code, output, _) = client.run(&["doctor"]);
    assert!(
        code == 0 && output.contains("tui:vim, by tui (CLAUDE.md, line 1)") && output.contains("off   android"),
        "{output}"
    );
    client.put(
        "CLAUDE.md",
        "afterimage-target: android\nafterimage-headles: no\nafterimage-viewport: big\nafterimage-capture-on: text:a",
    );
    client.put(".mcp.json", r#"{"mcpServers": {"afterimage": {"command": "/gone/afterimage"}}}"#);
    let (code, output, _) = client.run(&["doctor"]);
    let words = ["FAULT android", "afterimage-headless?", "line 3", "line 4", "setup --host claude-code", "5 faults"];
    assert!(code == 1 && words.iter().all(|words| output.contains(words)), "{output}");
}

#[test]
fn completions_work_in_bash() {
    let script = format!(
        "eval \"$('{PROGRAM}' completions bash)\"; COMP_WORDS=(afterimage run --sh); COMP_CWORD=2; _afterimage afterimage --sh run; echo $COMPREPLY"
    );
    assert_eq!(Command::new("bash").args(["-c", &script]).output().unwrap().stdout, b"--shard\n");
}
