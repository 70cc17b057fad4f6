//! One YAML test with every kind of step, on each kind of target.

use std::fs;

use serde_json::{Value, json};

use crate::harness::phone::{Adb, Phone};
use crate::harness::{Client, GREEN, Reply, Site, fixture, share_of};

/// Runs it to its end, and judges its one pause by the pixels.
fn play(client: &mut Client, target: Value, link: &str) -> Reply {
    client
        .put("orders/test.yaml", fs::read_to_string(fixture("orders/every-step.yaml")).unwrap().replace("LINK", link));
    let paused = client.run_test(json!({ "path": "orders", "target": target }));
    paused.has("state", "paused").says("test.yaml:29").says("A green toast says Saved (lenient");
    let is_toast = |image: &image::RgbImage| {
        let is_terminal_green = |pixel: &&image::Rgb<u8>| pixel.0[1] > 120 && pixel.0[0] < 60 && pixel.0[2] < 130;
        share_of(image, GREEN, 1000) > 1.0 || image.pixels().filter(is_terminal_green).count() > 500
    };
    assert!(paused.images().iter().any(is_toast), "{}", paused.text);
    let ended = client.rule(&paused, "pass");
    assert_eq!(
        image::guess_format(&fs::read(client.path("shots/last.jpg")).unwrap()).unwrap(),
        image::ImageFormat::Jpeg
    );
    let (width, height) = image::image_dimensions(client.path("orders/reports/test/3-turned.png")).unwrap();
    assert!(width > height);
    ended
}

#[track_caller]
fn assert_has_all(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in: {text}");
}

#[test]
fn on_a_phone() {
    let phone = Phone::new(json!({ "toast_ms": 1500 }));
    let adb = Adb::with(&phone);
    play(&mut adb.client(), Value::Null, "orders://7").has("state", "passed").says("5 passed");
    let log = phone.log(&["tap", "hold", "swipe", "key", "open"]);
    let expected = [
        "tap save",
        "tap nothing",
        "tap add",
        "tap idle",
        "tap idle",
        "hold 600 idle",
        "tap name",
        "key enter",
        "swipe 270 700 270 500",
        "key enter",
        "open orders://7",
    ];
    assert_eq!(log, expected);
    assert_eq!([phone.get("name"), phone.get("running")], [json!("007No"), json!(false)]);
}

#[test]
fn on_a_page() {
    let (mut client, site) = (Client::start(), Site::start());
    let ended =
        play(&mut client, json!(site.url("orders/index.html")), &site.page("<script>console.error('[link]')</script>"));
    let page = fs::read_to_string(ended.has("state", "passed").data["report"].as_str().unwrap()).unwrap();
    assert_has_all(&page, &["[double]", "[hold]", "[submit 007No]", "[scroll]", "[portrait]", "[landscape]"]);
    client.call("list_targets", json!({})).says("No buffer is running");
    assert!(!client.path(".afterimage/buffers").exists(), "a pass keeps no frames");
}

#[test]
fn in_a_terminal() {
    let mut client = Client::start();
    let ended =
        play(&mut client, json!(format!("tui:python3 {}", fixture("orders/terminal.py"))), "https://example.com");
    ended.has("state", "failed").says("4 passed, 1 failed").says("A terminal cannot open");
    let log = fs::read_to_string(client.path("log")).unwrap();
    assert_has_all(&log, &["[hold]", "[submit 007No]", "[scroll]", "[portrait][landscape]"]);
    assert_eq!(log.matches("[start]").count(), 1);
}
