//! The command line, as scripts and CI use it.

use serde_json::{Value, json};

use crate::harness::{Client, Site, numbered};

fn json_of(client: &Client, arguments: &[&str], code: i32) -> Value {
    let (status, stdout, stderr) = client.run(&[arguments, &["--json"]].concat());
    assert_eq!(status, code, "{stdout}{stderr}");
    serde_json::from_str(&stdout).unwrap()
}

#[test]
fn capture_runs_a_sequence_and_says_how_it_ended() {
    let (client, site) = (Client::start(), Site::start());
    let url = site.page("<input placeholder=Name><button onclick='toast()'>Save</button>");
    let sequence = "input:Name=Smith, John,click:Save\nclick:Nope";
    let result = json_of(&client, &["capture", "--url", &url, "--sequence", sequence, "--timeout", "1s"], 1);
    assert_eq!(
        [&result["captures"][0]["event"], &result["captures"][1]["event"]],
        ["input:Name=Smith, John", "click:Save"]
    );
    assert!(
        json_of(&client, &["capture", "--target", "echo hi", "--on", "text:hi"], 0)["captures"][0]["text_path"]
            .is_string()
    );
    assert!(json_of(&client, &["capture", "--target", &url, "--on", "clik"], 2)["error"].is_string());
    assert_eq!(client.run(&["capture", "--target", "htp://localhost"]).0, 2);
}

#[test]
fn report_exits_with_0_only_when_all_has_passed() {
    let mut client = Client::start();
    json_of(&client, &["report"], 3);
    client.put("a.png", numbered(1));
    client.put("b.png", numbered(2));
    client.put("broken.png", "no image at all");
    assert_eq!(json_of(&client, &["add", "a.png", "--event", "login"], 0)["captures"][0]["event"], "login");
    assert_eq!(json_of(&client, &["add", "b.png", "broken.png"], 1)["captures"][0]["id"], "s2");
    json_of(&client, &["add", "broken.png"], 2);
    client.judge("s1", "pass");
    assert_eq!(json_of(&client, &["report"], 3)["summary"]["pending"], 1);
    for (status, code) in [("unsure", 1), ("fail", 1), ("pass", 0)] {
        client.judge("s2", status);
        json_of(&client, &["report", "--out", "ci/ui.html"], code);
    }
    assert!(client.path("ci/ui.html").exists() && client.path("ci/ui.xml").exists());
    assert_eq!(json_of(&client, &["report", "--since", "0s"], 3)["summary"]["total"], json!(0));
}

#[test]
fn progress_is_shown_on_a_terminal_alone() {
    let mut client = Client::start();
    let capture = ["capture", "--target", "tui:cat", "--on", "interval:600msx1"];
    assert_eq!(client.run(&capture).2, "");
    client.call(
        "start_buffer",
        json!({ "target": format!("cli:{} {}", env!("CARGO_BIN_EXE_afterimage"), capture.join(" ")) }),
    );
    client
        .verify(json!({ "since": "start", "wait_text": "Event 1", "until": "exit" }))
        .has("text_status", "appeared")
        .has("exit_code", 0);
}

#[test]
fn a_quick_command_is_never_captured_blank() {
    let client = Client::start();
    for _ in 0..10 {
        let result = json_of(&client, &["capture", "--target", "printf '\\033[42m%200s'"], 0);
        let image = image::open(result["captures"][0]["path"].as_str().unwrap()).unwrap().into_rgb8();
        assert_ne!(image.get_pixel(400, 8), image.get_pixel(400, 200));
    }
}
