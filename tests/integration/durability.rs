//! Nothing is lost: kills, two servers, a full disk, damaged and newer files, eviction, and stores of the past.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::batches::with_captures;
use crate::harness::{Client, GREEN, fixture, noise, numbered};

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// With this limit every write fails, as it does on a full disk, and it needs no privilege.
fn on_a_full_disk(client: &Client) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_afterimage")]);
    command.current_dir(client.project.path()).env_remove("CLAUDE_PROJECT_DIR");
    command
}

fn server_on_a_full_disk(client: &Client) -> Client {
    let mut child = on_a_full_disk(client).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut full =
        Client::over(child.stdout.take().unwrap(), child.stdin.take().unwrap(), tempfile::tempdir().unwrap());
    full.child = Some(child);
    full
}

/// Whether either file of a report is there. `name` lacks their endings.
fn has_report(client: &Client, name: &str) -> bool {
    ["xml", "html"].iter().any(|ending| client.path(&format!("{name}.{ending}")).exists())
}

fn expects_ready(target: &str) -> String {
    format!("config: {{target: '{target}'}}\ntests: [{{name: Ready, steps: [{{verify_contains: Ready}}]}}]")
}

#[test]
fn a_kill_in_the_middle_of_writing_damages_nothing() {
    let mut client = Client::start();
    (0..60).for_each(|seed| _ = client.put(&format!("shots/{seed}.png"), noise(seed, 300, 300)));
    for round in 1..=6 {
        let mut doomed = client.beside();
        doomed.begin("add_capture", json!({ "path": "shots" }));
        let next = client.path(&format!(".afterimage/captures/s{}", round * 8));
        let began = std::time::Instant::now();
        // The folder is made before its files, so this must be quicker than `wait_until` is.
        while !next.exists() {
            assert!(began.elapsed() < crate::harness::PATIENCE);
        }
        drop(doomed);
        let listed = client.call("list_captures", json!({}));
        listed.omits("Skipped").captures("path").iter().for_each(|path| _ = image::open(path).unwrap());
    }
    client.call("add_capture", json!({ "path": "shots" }));
    let events: HashSet<String> =
        client.call("list_captures", json!({})).captures("event").into_iter().map(Into::into).collect();
    assert_eq!(events.len(), 60);
}

#[test]
fn two_servers_share_captures_and_lose_no_verdict() {
    let mut first = Client::start();
    let mut second = first.beside();
    (0..30).for_each(|number| _ = first.put(&format!("shots/{number}.png"), numbered(number)));
    let calls = [&mut first, &mut second].map(|client| client.begin("add_capture", json!({ "path": "shots" })));
    assert_eq!(first.finish(calls[0]).captures("id"), second.finish(calls[1]).captures("id"));
    let verdicts = |evidence: &str| json!({ "verdicts": (1..=30).map(|n| json!({ "id": format!("s{n}"), "status": "fail", "evidence": evidence })).collect::<Vec<_>>() });
    let calls = [first.begin("record_verdicts", verdicts("one")), second.begin("record_verdicts", verdicts("two"))];
    first.finish(calls[0]).says("0 passed, 30 failed, 0 pending, of 30");
    second.finish(calls[1]).says("30 failed");
    let files = files_in(&first.path(".afterimage"));
    assert_eq!(files.iter().filter(|file| file.to_string_lossy().contains("verdict-")).count(), 60);
}

#[test]
fn a_full_disk_is_said_and_costs_nothing_that_was_stored() {
    let mut healthy = with_captures([1, 2]);
    healthy.judge("s1", "fail");
    healthy.put("more.png", numbered(3));
    let store = |client: &Client| {
        let files = files_in(&client.path(".afterimage")).into_iter().filter(|file| {
            !file.ends_with("last") && !file.ends_with("shown") && file.file_stem().unwrap() != "report"
        });
        files.map(|file| (fs::read(&file).unwrap(), file)).collect::<HashSet<_>>()
    };
    let before = store(&healthy);
    let mut full = server_on_a_full_disk(&healthy);
    full.refused("add_capture", json!({ "path": "more.png" })).says("cannot be written");
    full.refused("record_verdicts", json!({ "verdicts": [{ "id": "s1", "status": "pass" }] })).says("0 of 1 verdicts");
    full.refused("capture_on_event", json!({ "target": "cli:echo hi" })).says("cannot be written");
    assert_eq!(full.call("batch_verify", json!({})).says("not saved").files.len(), 1);
    full.call("start_buffer", json!({ "target": "cli:echo hi" }));
    full.verify(json!({ "expected": "hi" })).says("Nothing was saved").says("| hi");
    assert!(store(&healthy) == before);
    assert_eq!(healthy.call("add_capture", json!({ "path": "more.png" })).captures("status"), ["pending"]);
}

#[test]
fn a_full_disk_leaves_no_report_of_a_pass_that_was_overturned() {
    let mut client = with_captures([1]);
    client.judge("s1", "pass").has("status", "pass");
    assert_eq!(client.run(&["report", "--out", "ci.html"]).0, 0);
    client.refused("record_verdicts", json!({ "verdicts": [{ "id": "s9", "status": "fail" }] }));
    assert!(has_report(&client, ".afterimage/reports/report"), "a refused call changes nothing");
    server_on_a_full_disk(&client)
        .refused("record_verdicts", json!({ "verdicts": [{ "id": "s1", "status": "fail" }] }));
    assert!(!has_report(&client, ".afterimage/reports/report"));
    assert_eq!(client.run(&["report"]).0, 3, "the old pass no longer counts");
    for (arguments, name) in [(&["report"][..], ".afterimage/reports/report"), (&["report", "--out", "ci.html"], "ci")]
    {
        assert!(has_report(&client, name));
        assert_eq!(on_a_full_disk(&client).args(arguments).output().unwrap().status.code(), Some(2));
        assert!(!has_report(&client, name));
    }
    client.judge("s1", "pass").has("status", "pass");
}

#[test]
fn a_full_disk_leaves_no_report_of_a_test_that_now_fails() {
    let client = Client::start();
    for by_tool in [false, true] {
        client.put("t.yaml", expects_ready("cli:echo Ready"));
        assert!(client.run(&["run", "t.yaml"]).0 == 0 && has_report(&client, "reports/t"));
        client.put("t.yaml", expects_ready("cli:echo Broken"));
        if by_tool {
            server_on_a_full_disk(&client).run_test(json!({ "path": "t.yaml" })).has("state", "failed");
        } else {
            assert_eq!(on_a_full_disk(&client).args(["run", "t.yaml"]).output().unwrap().status.code(), Some(1));
        }
        assert!(!has_report(&client, "reports/t"));
    }
}

#[test]
fn damaged_and_newer_files_are_named_skipped_and_left_alone() {
    let mut client = with_captures(1..=5);
    ["s3", "s4", "s5"].iter().for_each(|id| _ = client.judge(id, "pass"));
    let planted = [
        (".afterimage/captures/s1/capture.json", "{\"format\": 1, \"sta"),
        (".afterimage/captures/s2/capture.json", "{\"format\": 2, \"all\": \"new\"}"),
        (".afterimage/captures/s3/verdict-s3-2.json", ""),
        (".afterimage/captures/s4/copy.png", "no image"),
    ];
    planted.iter().for_each(|(name, text)| _ = client.put(name, text));
    let listed = client.call("list_captures", json!({}));
    listed.says("s1/capture.json is damaged").says("s2/capture.json has format 2").says("verdict-s3-2.json is damaged");
    assert_eq!(listed.captures("status"), ["pending", "pass", "pass"], "an older verdict does not stand in");
    client
        .refused("record_verdicts", json!({ "verdicts": [{ "id": "s2", "status": "pass" }] }))
        .says("newer Afterimage");
    assert_eq!(
        client.call("batch_verify", json!({ "captures": ["s4", "s5"] })).says("s4 screen cannot be shown").files.len(),
        1
    );
    client.judge("s3", "pass").has("status", "pending");
    assert_eq!(client.run(&["report"]).0, 3);
    planted.iter().for_each(|(name, text)| assert_eq!(fs::read_to_string(client.path(name)).unwrap(), *text));
}

#[test]
fn the_cap_drops_passed_evidence_first_and_never_a_users_file() {
    let mut client = Client::start_with(|command, _| _ = command.env("AFTERIMAGE_STORE_MB", "2"));
    let add = |client: &mut Client, seed: u64| {
        let file = client.put(&format!("shots/{seed}.png"), noise(seed, 320, 320));
        client.call("add_capture", json!({ "path": file }));
    };
    (1..=5).for_each(|seed| add(&mut client, seed));
    client.judge("s1", "fail");
    client.judge("s4", "pass");
    let own = [".afterimage/mine.png", ".afterimage/captures/s4/mine.png", ".afterimage/checks/notes/f1.png"];
    own.iter().for_each(|name| _ = client.put(name, [0; 9]));
    client.put(".afterimage/captures/s2/capture.json", "{\"format\": 2}");
    fs::remove_dir_all(client.path(".afterimage/reports")).unwrap();
    let has_image = |client: &Client, id: u64| client.path(&format!(".afterimage/captures/s{id}/copy.png")).exists();
    add(&mut client, 6);
    add(&mut client, 7);
    assert!(!has_image(&client, 4) && has_image(&client, 5), "the passed one goes before those that are older");
    (8..=20).for_each(|seed| add(&mut client, seed));
    let bytes: u64 = files_in(&client.path(".afterimage")).iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!(bytes < 2 << 20 && has_image(&client, 20) && has_image(&client, 2) && !has_image(&client, 1), "{bytes}");
    assert!(own.iter().all(|name| client.path(name).exists()) && files_in(&client.path("shots")).len() == 20);
    assert_eq!(client.call("list_captures", json!({})).captures("status")[..3], ["fail", "pending", "pass"]);
    client.call("batch_verify", json!({ "captures": ["s3"] })).says("do not pass it").says("cap");
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let mut client = Client::start();
    let source = PathBuf::from(fixture("store-1"));
    for file in files_in(&source) {
        client.put(&format!(".afterimage/{}", file.strip_prefix(&source).unwrap().display()), fs::read(&file).unwrap());
    }
    let listed = client.call("list_captures", json!({}));
    assert_eq!(listed.omits("Skipped").captures("event"), ["click:Save", "now", "Signed in"]);
    assert_eq!(listed.captures("status"), ["pass", "pending", "unsure"]);
    assert!(fs::read_to_string(listed.captures("dom_path")[0]).unwrap().contains("<button>Save"));
    assert_eq!(listed.captures("url")[0], "http://localhost:8000/");
    let batch = client.call("batch_verify", json!({ "cursor": "v1:1.1" }));
    assert_eq!(batch.says("v1.2  The list has a row").says("| 3 tests passed").messages()[0], Some(GREEN));
    client
        .call("batch_verify", json!({ "captures": ["c1"] }))
        .says("console error")
        .says("did not appear")
        .omits("cannot be shown");
    let reply =
        client.call("record_verdicts", json!({ "verdicts": [{ "id": "s2", "status": "pass" }], "scope": "all" }));
    reply.says("2 passed, 1 failed, 1 unsure, 0 pending, of 4").says("50% done").says("The error shows instead");
    client.put("a.png", numbered(1));
    assert_eq!(client.call("add_capture", json!({ "path": "a.png" })).captures("id"), ["s4"]);
}
