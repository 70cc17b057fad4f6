//! What is written to disk.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{Client, GREEN, Site, on_page, share_of};

const PAGE: &str = "<button onclick='toast()'>Save</button>";

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn has_toast(path: &Path) -> bool {
    let image = image::open(path).unwrap().into_rgb8();
    assert_eq!(image.dimensions(), (1280, 720));
    share_of(&image, GREEN, 300 * 56) > 0.75
}

fn check_the_toast(client: &mut Client) -> crate::harness::Reply {
    client.call(
        "native_click",
        json!({ "element": "Save", "expected": "a toast", "wait_text": "Saved", "wait_text_gone": "Saved" }),
    )
}

#[test]
fn a_check_saves_whole_frames_and_a_stop_its_span() {
    let (mut client, _site) = on_page(PAGE);
    let store = client.project.path().join(".afterimage");
    let folder = store.join("checks").join("c1");
    check_the_toast(&mut client).says(folder.to_str().unwrap());
    let check = read(&folder.join("check.json"));
    assert_eq!((&check["format"], &check["id"], &check["expected"]), (&json!(1), &json!("c1"), &json!("a toast")));
    let frames = check["states"]
        .as_array()
        .unwrap()
        .iter()
        .map(|state| has_toast(&folder.join(state["file"].as_str().unwrap())));
    assert_eq!(frames.collect::<Vec<_>>(), [true, false]);
    assert_eq!(fs::read_to_string(store.join(".gitignore")).unwrap(), "*\n");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&store).unwrap()) & 0o777, 0o700);
    client.call("stop_buffer", json!({})).says(store.join("buffers").join("b1").to_str().unwrap());
}

#[test]
fn a_stop_keeps_nothing_of_a_check_that_has_passed() {
    let (mut client, _site) = on_page(PAGE);
    check_the_toast(&mut client);
    client.judge("c1", "pass");
    client.call("stop_buffer", json!({})).has("kept", Value::Null);
}

#[test]
#[cfg(unix)]
fn a_server_that_is_ended_keeps_the_span_of_a_pending_check_once() {
    for (ending, has_passed) in [("stdin", false), ("INT", false), ("TERM", false), ("stdin", true)] {
        let mut client = Client::start();
        client.call("start_buffer", json!({ "target": "tui:echo Ready; sleep 60" }));
        client.verify(json!({ "expected": "It is ready", "wait_text": "Ready" }));
        if has_passed {
            client.judge("c1", "pass");
        }
        match ending {
            "stdin" => client.close_input(),
            name => crate::harness::processes::signal(client.pid(), name),
        }
        client.child.as_mut().unwrap().wait().unwrap();
        let folder = client.path(".afterimage/buffers/b1");
        assert!(folder.exists() != has_passed && !folder.with_file_name("b2").exists(), "{ending}");
        if !has_passed {
            let manifest = read(&folder.join("manifest.json"));
            assert!(manifest.get("partial").is_none());
            image::open(folder.join(manifest["screenshots"][0]["file"].as_str().unwrap())).unwrap();
        }
    }
}

#[test]
#[cfg(unix)]
fn read_only_projects_get_a_store_each_and_the_home_folder_keeps_its_own() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let root = tempfile::tempdir().unwrap();
    let path = |name: &str| root.path().join(name);
    for (folder, mode) in [("", 0o755), ("home", 0o777), ("a/app", 0o555), ("b/app", 0o555)] {
        fs::create_dir_all(path(folder)).unwrap();
        fs::set_permissions(path(folder), fs::Permissions::from_mode(mode)).unwrap();
    }
    fs::write(path("shot.png"), crate::harness::numbered(1)).unwrap();
    // Root may write anywhere, so another user runs it, who may have no way into the build's folder.
    let is_root = root.path().metadata().unwrap().uid() == 0;
    let program = env!("CARGO_BIN_EXE_afterimage");
    fs::hard_link(program, path("afterimage")).or_else(|_| fs::copy(program, path("afterimage")).map(drop)).unwrap();
    let run = |project: &str, arguments: &[&str]| -> Value {
        let mut command = std::process::Command::new(path("afterimage"));
        command.env("HOME", path("home")).env_remove("XDG_DATA_HOME").current_dir(root.path());
        if is_root {
            command.uid(65534).gid(65534);
        }
        let output = command.args(["--project", project]).args(arguments).arg("--json").output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    };
    let projects = ["home", "a/app", "b/app"];
    for project in projects {
        assert_eq!(run(project, &["add", "shot.png", "--event", project])["captures"][0]["id"], "s1", "{project}");
    }
    for project in projects {
        let report = run(project, &["report", "--detailed"]);
        assert_eq!((&report["summary"]["total"], &report["verdicts"][0]["subject"]), (&json!(1), &json!(project)));
        assert_eq!(report["report"].as_str().unwrap().ends_with("/afterimage/reports/report.html"), project == "home");
    }
}

#[test]
fn a_kept_buffer_has_its_manifest() {
    let (mut client, site) = (Client::start(), Site::start());
    client.call("start_buffer", json!({ "target": site.page(PAGE), "name": "../../escape" }));
    client.call("native_click", json!({ "element": "Save", "wait_text_gone": "Saved" }));
    let folder = client.path(".afterimage").join("buffers").join("b1");
    client.call("stop_buffer", json!({ "keep": true })).has("kept", folder.to_str());
    let manifest = read(&folder.join("manifest.json"));
    assert_eq!(
        (&manifest["test_id"], &manifest["marks"][0]["label"]),
        (&json!("../../escape"), &json!("click \"Save\""))
    );
    assert!(
        manifest["device"].is_string()
            && manifest["capture_interval_ms"] == 0
            && manifest["events"][0]["kind"] == "navigation"
    );
    let screenshots = manifest["screenshots"].as_array().unwrap();
    for shot in screenshots {
        let time = shot["timestamp"].as_f64().unwrap();
        assert!(shot["file"] == format!("{time:.3}.jpg") && time >= manifest["started_at"].as_f64().unwrap());
    }
    assert!(screenshots.iter().any(|shot| has_toast(&folder.join(shot["file"].as_str().unwrap()))));
}

#[test]
fn servers_that_share_a_store_never_share_an_id() {
    let (mut first, site) = on_page(PAGE);
    let mut second = first.beside();
    second.call("start_buffer", json!({ "target": site.page(PAGE) }));
    let check = json!({ "expected": "anything", "timeout_ms": 0 });
    let calls: Vec<_> = (0..5)
        .map(|_| [&mut first, &mut second].map(|client| client.begin("verify_from_buffer", check.clone())))
        .collect();
    let ids = calls
        .into_iter()
        .flat_map(|[a, b]| [first.finish(a), second.finish(b)])
        .map(|reply| reply.data["check"].to_string());
    assert_eq!(ids.collect::<std::collections::HashSet<_>>().len(), 10);
}

#[test]
fn a_store_that_cannot_be_written_costs_no_answer_and_no_frame() {
    let (mut client, _site) = on_page(PAGE);
    fs::write(client.project.path().join(".afterimage"), "in the way").unwrap();
    check_the_toast(&mut client).says("Nothing was saved").shows(&[Some(GREEN), None]);
    client.refused("stop_buffer", json!({ "keep": true })).says("still running");
    client.call("stop_buffer", json!({}));
}

#[test]
#[cfg(unix)]
fn the_home_folder_gets_no_store() {
    let site = Site::start();
    let mut client =
        Client::start_with(|command, project| _ = command.env("HOME", project).env_remove("XDG_DATA_HOME"));
    client.call("start_buffer", json!({ "target": site.page(PAGE) }));
    check_the_toast(&mut client).says("/afterimage/checks/c1");
    assert!(!client.project.path().join(".afterimage").exists());
}

#[test]
fn a_frame_is_saved_in_the_named_format_and_over_no_file() {
    let (mut client, _site) = on_page(PAGE);
    client.call("view_frame", json!({ "save_to": "shots/a.png", "region": [0, 0, 64, 32] }));
    let saved = fs::read(client.project.path().join("shots/a.png")).unwrap();
    assert_eq!(image::load_from_memory_with_format(&saved, image::ImageFormat::Png).unwrap().width(), 64);
    client.refused("view_frame", json!({ "save_to": "shots/a.png" })).says("exists");
    client.refused("view_frame", json!({ "save_to": "notes.txt" })).says(".png");
}
