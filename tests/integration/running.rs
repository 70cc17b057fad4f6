//! `afterimage run`, and test files as people keep them.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::harness::{Client, wait_until};

fn file(command: &str, tags: &str, steps: &str) -> String {
    format!(
        "config:\n  target: {command}\ntests:\n  - name: Café\n    tags: [{tags}]\n    steps: [{steps}]  # a remark\n"
    )
}

fn data(client: &Client, arguments: &[&str]) -> (i32, Value) {
    let (code, output, errors) = client.run(&[&["run", "--json"], arguments].concat());
    (code, serde_json::from_str(&output).unwrap_or_else(|_| panic!("{output}{errors}")))
}

#[test]
fn exit_codes_tell_passed_failed_mistaken_and_unjudged() {
    let mut client = Client::start();
    client.put("ui/pass.yaml", file("echo Hello", "good", "verify_contains: hello"));
    client.put("ui/deep/test.yaml", file("echo Hello", "bad", "verify_contains: Bye"));
    client.put("ui/look.yml", file("echo Hello", "look", "retry: {attempts: 2, steps: [verify_screen: A greeting]}"));
    client.put("ui/compose.yaml", "services: {}");
    for (tags, code, words) in
        [("good", 0, "passed    \"Café\""), ("GOOD,look", 3, "not passed: c"), ("bad,look", 1, "ui/deep/test.yaml:6")]
    {
        let (found, output, errors) = client.run(&["run", "ui", "--tags", tags]);
        assert!(found == code && output.contains(words), "{tags}: {found} {output}{errors}");
    }
    assert!(
        ["reports/pass.html", "reports/look.yml.xml", "deep/reports/test.xml"]
            .iter()
            .all(|name| client.path("ui").join(name).exists())
    );
    assert_eq!(client.call("batch_verify", serde_json::json!({})).captures("event"), ["A greeting"]);
    for (arguments, words) in [
        (["ui", "--tags", "god"], "`good`?"),
        (["ui", "gone", "--check"], "no file or folder"),
        (["ui", "--shard", "3/2"], "2/4"),
    ] {
        let (code, _, errors) = client.run(&[&["run"], &arguments[..]].concat());
        assert!(code == 2 && errors.contains(words), "{errors}");
    }
}

#[test]
fn one_mistake_keeps_all_files_from_running() {
    let client = Client::start();
    client.put("a.test.yaml", file("touch ran", "", "wait: 1"));
    client.put("b.test.yaml", file("touch ran", "", "wiat: 1, tap"));
    let (code, _, errors) = client.run(&["run", "."]);
    assert!(
        code == 2
            && errors.contains("b.test.yaml:6: There is no step \"wiat\". Did you mean `wait`?")
            && errors.contains("2 mistakes"),
        "{errors}"
    );
    assert_eq!(client.run(&["run", "a.test.yaml", "--check"]).0, 0);
    client.put("c.yaml", file("touch ran", "", "wait: 1") + &"#".repeat(1 << 20));
    assert!(client.run(&["run", "c.yaml"]).2.contains("1 MiB") && !client.path("ran").exists());
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let (client, text) = (Client::start(), file("echo Café 007", "", "verify_contains: [café, 007]"));
    let windows = format!("\u{feff}---\n{text}").replace('\n', "\r\n");
    let forms: [Vec<u8>; 4] = [
        windows.clone().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.chars().map(|c| c as u8).collect(),
    ];
    forms.iter().enumerate().for_each(|(index, bytes)| drop(client.put(&format!("my tests/{index}.YAML"), bytes)));
    let (code, result) = data(&client, &["my tests"]);
    assert!(code == 0 && result["summary"]["passed"] == 4 && result["tests"][3]["name"] == "Café", "{result}");
}

#[test]
fn shards_share_the_files_out_and_jobs_run_them_at_once() {
    let client = Client::start();
    for (own, other) in [(1, 10), (2, 2), (10, 1)] {
        let command = format!("touch up{own}; until test -e up{other}; do sleep 0.05; done; echo Met");
        client.put(&format!("t{own}.yaml"), file(&command, "", "verify_contains: {element: Met, timeout: 50s}"));
    }
    let files = |arguments: &[&str]| {
        let (code, result) = data(&client, arguments);
        (
            code,
            result["tests"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|test| test["file"].as_str().unwrap())
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    assert_eq!(files(&[".", "--shard", "1/2", "--jobs", "2"]), (0, "t1.yaml t10.yaml".into()));
    assert_eq!(files(&[".", "--shard", "2/2"]), (0, "t2.yaml".into()));
    assert_eq!(files(&[".", "--shard", "4/4"]), (0, String::new()));
}

#[test]
fn an_interrupt_runs_the_teardown_and_is_no_pass() {
    let client = Client::start();
    client.put(
        "t.yaml",
        file("tui:cat", "", "save_screenshot: began.png, wait: 50s") + "teardown: [save_screenshot: ended.png]",
    );
    client.put("reports/t.html", "mine");
    let mut command = Command::new(env!("CARGO_BIN_EXE_afterimage"));
    let child = command
        .args(["run", "t.yaml", "--project", "."])
        .current_dir(client.path(""))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the test has begun", || client.path("began.png").exists());
    Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && client.path("ended.png").exists());
    assert!(String::from_utf8_lossy(&output.stdout).contains("no report of ours"));
    assert_eq!(fs::read_to_string(client.path("reports/t.html")).unwrap(), "mine");
}

#[cfg(target_os = "linux")]
#[test]
fn files_share_one_dev_server_which_ends_with_the_run() {
    let (client, port) = (Client::start(), crate::harness::free_port());
    client.put("index.html", "<h1>Served</h1>");
    let target =
        format!("localhost:{port}\n  launch: echo x >>starts; exec python3 -m http.server -b 127.0.0.1 {port}");
    ["a.yaml", "b.yaml"].iter().for_each(|name| drop(client.put(name, file(&target, "", "verify_contains: Served"))));
    assert_eq!(data(&client, &["."]).0, 0);
    assert_eq!(fs::read_to_string(client.path("starts")).unwrap(), "x\n");
    wait_until("the server has ended", || std::net::TcpStream::connect(("127.0.0.1", port)).is_err());
}

#[cfg(target_os = "linux")]
#[test]
fn the_schema_agrees_with_the_parser() {
    let client = Client::start();
    let wrong = [
        "tpa: A",
        "wait: soon",
        "swipe: sideways",
        "{tap: A, type: B}",
        "{tap: A, then: []}",
        "if_present: A",
        "verify_text: {element: A}",
        "tap: [1]",
        "verify_exit: ok",
        "{tap: A, match: exact}",
        "verify_no_glitch: [blink]",
        "mock: {status: 500}",
        "if_screen: A",
        "type_in: A",
    ];
    let right =
        ["verify_no_glitch", "mock: {url: /a, body: [1]}", "throttle: 4g", "{if_any_exist: [A, B], then: [reload]}"];
    let texts = wrong
        .iter()
        .map(|steps| (file("x", "", steps), false))
        .chain(right.map(|steps| (file("x", "", steps), true)))
        .chain([(fs::read_to_string(crate::harness::fixture("orders/every-step.yaml")).unwrap(), true)]);
    for (text, is_valid) in texts {
        let path = client.put("t.yaml", &text);
        let schema = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/test.schema.json");
        let by_schema = crate::harness::node("validate.cjs").arg(schema).arg(path).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&by_schema.stdout).trim(), is_valid.to_string(), "{text}{by_schema:?}");
        assert_eq!(client.run(&["run", "t.yaml", "--check"]).0 == 0, is_valid, "{text}");
    }
}
