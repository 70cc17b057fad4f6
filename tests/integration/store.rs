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
