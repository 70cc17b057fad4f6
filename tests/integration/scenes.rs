//! Choosing states, judged by the pixels that come back. The scenes are replayed from recordings of a real browser, so
//! no answer depends on this machine's speed. Their text is left out unless a test says otherwise, so that the tiles
//! alone must find each state.
//!
//! `RECORD_SCENES=1 cargo test --test integration scenes` records those that tests/fixtures/recordings lacks.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

use crate::harness::{BLUE, Client, GREEN, RED, Reply, Site, fixture, share_of};

/// A browser that is short of processor time drops the very frames that are looked for.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
/// A slow machine shows a frame this often, in microseconds.
const SLOW_FRAME: i64 = 50_000;

fn open(site: &Site, scene: &str, text_history: bool) -> (MutexGuard<'static, ()>, Client) {
    let (turn, mut client) = (ONE_AT_A_TIME.lock(), Client::start());
    client.call(
        "start_buffer",
        json!({ "target": site.url(&format!("scenes.html?scene={scene}")), "text_history": text_history }),
    );
    client.await_title("Ready");
    (turn, client)
}

fn ffmpeg(folder: &Path, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    assert!(command.current_dir(folder).args(["-v", "error"]).args(arguments.split(' ')).status().unwrap().success());
}

fn read(file: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(&file).unwrap_or_else(|error| panic!("{file:?}: {error}"))).unwrap()
}

/// Clicks, lets the scene run to its end, and only then looks. The frames are packed as a video, to be small.
fn record(scene: &str, text_history: bool, packed: &Path) {
    let site = Site::start();
    let (_turn, mut client) = open(&site, scene, text_history);
    client.click("Save");
    client.await_title("Played 1");
    client.verify(json!({ "max_images": 0 }));
    client.call("stop_buffer", json!({ "keep": true }));
    let kept = client.path(".afterimage/buffers/b1");
    let mut recording = read(kept.join("recording.json"));
    for (frame, number) in recording["frames"].as_array_mut().unwrap().iter_mut().zip(1..) {
        fs::rename(kept.join(frame["file"].as_str().unwrap()), kept.join(format!("{number}.jpg"))).unwrap();
        frame["file"] = format!("{number}.jpg").into();
    }
    // A second codec adds to the browser's noise, so it is kept low wherever that costs few bytes.
    let quantiser = if recording["frames"].as_array().unwrap().len() < 30 { 4 } else { 22 };
    let coding = format!("-c:v libx264 -preset veryfast -qp {quantiser} -g 9999 -sc_threshold 0 -bf 0");
    ffmpeg(&kept, &format!("-i %d.jpg {coding} -x264-params no-deblock=1:ipratio=2 frames.mp4"));
    fs::copy(kept.join("frames.mp4"), packed.with_extension("mp4")).unwrap();
    fs::write(packed.with_extension("json"), recording.to_string()).unwrap();
}

/// Keeps only the last frame of each of a slow machine's intervals.
fn slow_down(recording: &mut Value) {
    let (entries, mut next) = (recording["entries"].as_array_mut().unwrap(), None);
    entries.reverse();
    entries.retain(|entry| {
        let interval = entry[1]["data"][0].as_i64().map(|at| at / SLOW_FRAME);
        entry[1]["kind"] != "frame"
            || entry[1]["data"][1].is_null()
            || std::mem::replace(&mut next, interval) != interval
    });
    entries.reverse();
}

/// The scene as it was recorded, and as a slow machine would have shown it.
fn play_with(scene: &str, text_history: bool) -> [Reply; 2] {
    let name = scene.replace(['&', '='], "-") + if text_history { "-text" } else { "" };
    let packed = PathBuf::from(fixture("recordings")).join(name);
    if std::env::var_os("RECORD_SCENES").is_some() && !packed.with_extension("json").exists() {
        record(scene, text_history, &packed);
    }
    let (mut recording, mut client) = (read(packed.with_extension("json")), Client::start());
    client.put("kept/frames.mp4", fs::read(packed.with_extension("mp4")).unwrap());
    client.put("kept/manifest.json", "");
    ffmpeg(&client.path("kept"), "-i frames.mp4 -qmin 1 -q:v 1 %d.jpg");
    [false, true].map(|is_slow| {
        if is_slow {
            slow_down(&mut recording);
        }
        client.put("kept/recording.json", recording.to_string());
        client.call("start_buffer", json!({ "target": "./kept" }));
        let mut reply = client.verify(json!({}));
        client.call("stop_buffer", json!({}));
        reply.text += &format!("\n(scene {scene}, slow: {is_slow})");
        reply
    })
}

fn play(scene: &str) -> [Reply; 2] {
    play_with(scene, false)
}

#[track_caller]
fn shows(scene: &str, messages: &[Option<[u8; 3]>]) -> [Reply; 2] {
    let replies = play(scene);
    for reply in &replies {
        reply.shows(messages).has("changed", true);
    }
    replies
}

#[track_caller]
fn one_toast(reply: Reply) {
    reply.shows(&[Some(GREEN), None]).has("changed", true);
    let sizes = reply.sizes();
    assert!(sizes[0].0 <= 500 && (200..=300).contains(&sizes[0].1) && sizes[1] == (1280, 720), "{sizes:?}");
}

#[test]
fn a_toast_that_is_long_gone() {
    let [reply, _] = play_with("toast&ms=2000", true);
    reply
        .shows(&[Some(GREEN), None])
        .says("1 passing state")
        .says("\"Saved\"")
        .has("settled", true)
        .has("timed_out", false);
    let state = reply.passing()[0];
    assert_eq!(state["text"], "Saved");
    let region: [i64; 4] = serde_json::from_value(state["region"].clone()).unwrap();
    assert!(region.iter().zip([950, 100, 300, 56]).all(|(found, real)| (found - real).abs() <= 8), "{region:?}");
    assert!(state["duration_ms"].as_u64().unwrap() > 1500);
}

#[test]
fn short_toasts() {
    ["toast&ms=500", "toast&ms=100", "toast&frames=3"].into_iter().flat_map(play).for_each(one_toast);
}

#[test]
fn animated_toasts_come_once_and_fully_drawn() {
    ["fade", "slowFade", "slide", "zoom"].into_iter().flat_map(play).for_each(one_toast);
}

#[test]
fn toasts_beside_and_over_motion() {
    let scenes = ["toast&ambient=spinner", "toast&ambient=video", "toast&ambient=fullVideo", "scroll"];
    scenes.into_iter().flat_map(play).for_each(one_toast);
}

#[test]
fn a_translucent_toast_over_a_video_is_found_by_its_text() {
    for reply in play_with("translucent&ms=800&ambient=fullVideo", true) {
        let greenish = reply.images()[0].pixels().filter(|pixel| pixel[1] > pixel[0].saturating_add(60)).count();
        assert!(reply.files.len() == 2 && greenish > 13_000, "{}", reply.text);
    }
}

#[test]
fn a_small_badge() {
    for reply in play("badge") {
        let images = reply.images();
        assert!(
            images.len() == 2 && share_of(&images[0], RED, 18 * 18) > 0.2 && images[0].width() >= 200,
            "{}",
            reply.text
        );
    }
}

#[test]
fn three_messages_in_one_place_and_in_three() {
    for scene in ["onePlace", "threePlaces"] {
        shows(scene, &[Some(BLUE), Some(RED), Some(GREEN), None]);
    }
}

#[test]
fn texts_one_digit_apart() {
    let [reply, _] = shows("digits", &[Some(GREEN), Some(GREEN), None]);
    assert_ne!(reply.files[0], reply.files[1]);
    let texts: Vec<_> = play_with("digits", true)[0].passing().iter().map(|state| state["text"].clone()).collect();
    assert_eq!(texts, ["Saved 3 of 8 orders", "Saved 8 of 8 orders"]);
}

#[test]
fn a_brief_error_inside_a_dialog() {
    // Both are on one sheet.
    assert_eq!(shows("dialogError", &[Some(RED), None]).map(|reply| reply.passing().len()), [2, 2]);
}

#[test]
fn a_progress_bar_that_ends_in_an_error() {
    for scene in ["progress", "progress&step=8"] {
        shows(scene, &[None, Some(RED), None]);
    }
}

#[test]
fn a_spinner_then_a_toast() {
    shows("spinnerThenToast", &[None, Some(GREEN), None]);
}

#[test]
fn a_banner_that_pushes_the_page_down() {
    assert!(shows("banner", &[Some(RED), None]).iter().all(|reply| reply.sizes()[0].1 < 300));
}

#[test]
fn the_same_toast_twice_is_listed_twice_and_shown_once() {
    assert_eq!(shows("twice", &[Some(GREEN), None]).map(|reply| reply.passing().len()), [2, 2]);
}

#[test]
fn scrolling_is_no_state() {
    for scene in ["smoothScroll", "steppedScroll"] {
        shows(scene, &[None]);
    }
}

#[test]
fn a_flash_on_both_sides_of_a_cross_origin_navigation() {
    let site = Site::start();
    let next = Site::elsewhere(&site.url("scenes.html?onload"));
    let (_turn, mut client) = open(&site, &format!("navigate&to={next}"), true);
    let reply =
        client.call("native_click", json!({ "element": "Save", "wait_text": "Welcome", "wait_text_gone": "Welcome" }));
    let messages: Vec<_> = reply.says("navigated to").messages().into_iter().flatten().collect();
    assert_eq!(messages, [BLUE, RED], "{}", reply.text);
}

#[test]
fn a_late_toast_is_waited_for() {
    let site = Site::start();
    let reply =
        open(&site, "late&ms=100", false).1.call("native_click", json!({ "element": "Save", "timeout_ms": 20_000 }));
    reply.shows(&[Some(GREEN), None]).has("timed_out", false);
}

#[test]
fn a_click_that_does_nothing_changes_nothing_whatever_else_moves() {
    for ambient in ["spinner", "video", "clock", "ball"] {
        for reply in play_with(&format!("nothing&ambient={ambient}"), true) {
            reply.shows(&[None]).has("changed", false).says("nothing changed");
        }
    }
}

#[test]
fn a_spinner_that_never_ends_is_told_as_looping() {
    for reply in play("endless") {
        reply.has("settled", true).says("looping at").shows(&[None]);
    }
}
