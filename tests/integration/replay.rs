//! Kept buffers give the answers that the live ones gave.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::harness::{Client, GREEN, Reply, fixture, on_page};

const APP: &str = "<button onclick=\"toast('Saved', 300)\">Save</button><input type=password placeholder=Password>\
    <button onclick=\"say('Hello ' + document.querySelector('input').value); fetch('/missing')\">Greet</button>";

fn keep(client: &mut Client) -> String {
    client.call("stop_buffer", json!({ "keep": true }));
    client.path(".afterimage/buffers/b1").to_string_lossy().into_owned()
}

#[track_caller]
fn spans(client: &Client, arguments: &[&str]) -> Vec<Value> {
    let (code, printed, errors) = client.run(&[&["replay", "--json"], arguments].concat());
    assert_eq!(code, 0, "{errors}");
    serde_json::from_value(serde_json::from_str::<Value>(&printed).unwrap()["spans"].take()).unwrap()
}

/// A replay saves no check.
fn without_check(reply: &Reply) -> Value {
    let mut data = reply.data.clone();
    data["check"] = Value::Null;
    data
}

fn copy(client: &Client, from: &str) -> PathBuf {
    for file in fs::read_dir(fixture(from)).unwrap().map(|file| file.unwrap().path()) {
        client.put(&format!("kept/{}", file.file_name().unwrap().to_string_lossy()), fs::read(&file).unwrap());
    }
    client.path("kept")
}

fn edit(folder: &Path, change: impl FnOnce(&mut Value)) {
    let mut recording = serde_json::from_slice(&fs::read(fixture("recording-1/recording.json")).unwrap()).unwrap();
    change(&mut recording);
    fs::write(folder.join("recording.json"), recording.to_string()).unwrap();
}

#[test]
fn a_page_is_replayed_as_it_was_answered_without_its_password() {
    let (mut client, _site) = on_page(APP);
    let mut live = Vec::new();
    let saved = json!({ "wait_text": "Saved", "wait_text_gone": "Saved", "expected": "A toast" });
    client.click("Save");
    live.push(client.verify(saved.clone()));
    client.call("act", json!({ "action": "fill", "element": "Password", "text": "Zq-secret-1" }));
    live.push(client.verify(json!({ "wait_text": "Wrong", "timeout_ms": 500 })));
    client.click("Greet");
    live.push(client.verify(json!({ "wait_text": "Hello" })));
    let folder = keep(&mut client);

    let replayed = spans(&client, &[&folder, "--as-answered"]);
    assert_eq!(replayed, live.iter().map(without_check).collect::<Vec<_>>());
    assert_eq!(spans(&client, &[&folder]), spans(&client, &[&folder]));
    assert!(!fs::read_to_string(Path::new(&folder).join("recording.json")).unwrap().contains("Zq-secret"));
    let (_, printed, _) = client.run(&["replay", &folder]);
    assert!(
        printed.contains("click \"Save\"") && printed.contains("404") && !printed.contains("Zq-secret"),
        "{printed}"
    );

    let mut other = client.beside();
    other.call("start_buffer", json!({ "target": ".afterimage/buffers/b1" })).says("m3");
    let again = other.verify(json!({ "since": "m1", "wait_text": "Saved", "wait_text_gone": "Saved" }));
    assert_eq!(again.shows(&[Some(GREEN), None]).files, live[0].files);
    again.has("states", live[0].data["states"].clone()).has("gone_status", "gone");
    other.verify(json!({ "since": "m1", "wait_text": "Hello" })).has("text_status", "absent");
    other.verify(json!({ "wait_text": "Hello" })).has("text_status", "appeared");
    other.refused("verify_from_buffer", json!({ "since": "m9" })).says("m1");
    other.refused("native_click", json!({ "x": 5, "y": 5 })).says("takes no action");
}

#[cfg(unix)]
#[test]
fn a_terminal_is_replayed_with_its_text() {
    let mut client = Client::start();
    client.call(
        "start_buffer",
        json!({ "target": "tui:printf 'Name? '; read x; printf Working; sleep 0.4; printf '\\rDone   '; read x" }),
    );
    client.verify(json!({ "wait_text": "Name?" }));
    client.call("act", json!({ "action": "type", "text": "Ada\n" }));
    let live = client.verify(json!({ "wait_text": "Done" }));
    let folder = keep(&mut client);
    assert_eq!(spans(&client, &[&folder]).last(), Some(&live.data));
    client.call("start_buffer", json!({ "target": folder }));
    client.verify(json!({ "wait_text": "Working" })).has("text_status", "appeared").says("Name? Ada");
    client.verify(json!({ "wait_text": "Ada" })).has("text_status", "absent").says("echo");
}

#[test]
fn a_buffer_without_a_recording_has_its_frames_and_rules_out_no_text() {
    let mut client = Client::start();
    let folder = copy(&client, "store-1/buffers/b1");
    assert!(!spans(&client, &["kept"]).is_empty());
    client.call("start_buffer", json!({ "target": folder }));
    let reply = client.verify(json!({ "since": "start", "wait_text": "Anything" }));
    assert!(!reply.has("text_status", "unavailable").has("changed", true).files.is_empty());
}

#[test]
fn a_recording_of_format_1_opens() {
    let spans = spans(&Client::start(), &[&fixture("recording-1")]);
    let toast = &spans[0]["states"][0];
    assert_eq!((&toast["text"], &toast["current"]), (&json!("Saved"), &json!(false)), "{spans:?}");
    assert_eq!(spans[0]["text_status"], "appeared");
}

#[test]
fn a_damaged_or_newer_recording_is_refused_with_its_cause() {
    let client = Client::start();
    let folder = copy(&client, "recording-1");
    let refused = |words: &str| {
        let (code, _, errors) = client.run(&["replay", "kept"]);
        assert!(code == 2 && errors.contains(words) && errors.contains("Next: "), "{words}: {errors}");
    };
    edit(&folder, |recording| recording["format"] = 99.into());
    refused("newer Afterimage");
    edit(&folder, |recording| recording["frames"][0]["file"] = "../outside.jpg".into());
    refused("is missing");
    edit(&folder, |recording| recording["frames"][0]["file"] = "manifest.json".into());
    refused("not a PNG");
    edit(&folder, |recording| recording["frames"] = json!([]));
    refused("no frame");
    fs::write(folder.join("recording.json"), "{\"format\": 1, \"entr").unwrap();
    refused("is damaged");
    fs::remove_dir_all(&folder).unwrap();
    refused("not a kept buffer");
}

fn numbers<'a>(value: &'a mut Value, all: &mut Vec<&'a mut Value>) {
    match value {
        Value::Number(_) => all.push(value),
        Value::Array(items) => items.iter_mut().for_each(|item| numbers(item, all)),
        Value::Object(fields) => fields.values_mut().for_each(|field| numbers(field, all)),
        _ => {}
    }
}

#[test]
fn no_number_in_a_recording_makes_a_replay_panic() {
    let (client, mut random) = (Client::start(), fastrand::Rng::with_seed(14));
    let folder = copy(&client, "recording-1");
    let wild =
        [json!(0), json!(-7), json!(i32::MAX), json!(i32::MIN), json!(i64::MAX), json!(i64::MIN), json!(u64::MAX)];
    for round in 0..150 {
        edit(&folder, |recording| {
            let mut all = Vec::new();
            numbers(recording, &mut all);
            *random.choice(all).unwrap() = random.choice(&wild).unwrap().clone();
        });
        let (code, _, errors) = client.run(&["replay", "kept"]);
        assert!([0, 2].contains(&code) && !errors.contains("panicked"), "round {round}: {errors}");
    }
}

#[cfg(unix)]
#[test]
fn diagnostics_go_to_stderr_without_secrets() {
    let mut client = Client::start_with(|command, project| {
        command.env("AFTERIMAGE_LOG", "trace").stderr(fs::File::create(project.join("log")).unwrap());
    });
    client.call("start_buffer", json!({ "target": "tui:printf 'Password: '; stty -echo; read x; echo In; read x" }));
    client.verify(json!({ "wait_text": "Password" }));
    client.call("act", json!({ "action": "type", "text": "Zq-secret-2\n", "wait_text": "In" }));
    let log = fs::read_to_string(client.path("log")).unwrap();
    assert!(log.contains("evaluated") && log.contains("start_buffer") && !log.contains("Zq-secret"), "{log}");
}

#[test]
fn explain_gives_the_points_of_each_candidate() {
    let (mut client, _site) = on_page(APP);
    client.call("native_click", json!({ "element": "Save", "wait_text": "Saved", "wait_text_gone": "Saved" }));
    let kept = keep(&mut client);
    let (code, printed, _) = client.run(&["replay", "--explain", &kept]);
    let toast = printed.lines().find(|line| line.contains("words at") && line.contains("\"Saved\""));
    assert!(
        code == 0 && toast.is_some_and(|line| line.contains(": kept, ") && line.contains("new words +")),
        "{printed}"
    );
}
