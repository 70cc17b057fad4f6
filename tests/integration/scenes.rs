//! Choosing states in a real browser, judged by the pixels that come back. The text history is off unless a test
//! says otherwise, so that the tiles alone must find each state.

use parking_lot::{Mutex, MutexGuard};
use serde_json::json;

use crate::harness::{BLUE, Client, GREEN, RED, Reply, Site, share_of};

/// A browser that is short of processor time drops the very frames that are looked for.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

fn open(site: &Site, scene: &str, text_history: bool) -> (MutexGuard<'static, ()>, Client) {
    let (turn, mut client) = (ONE_AT_A_TIME.lock(), Client::start());
    client.call(
        "start_buffer",
        json!({ "target": site.url(&format!("scenes.html?scene={scene}")), "text_history": text_history }),
    );
    client.await_title("Ready");
    (turn, client)
}

/// A machine that stalls makes motion stop and start, which by design gives surplus states. So a scene with ambient
/// motion gets two more tries if its reply `has_surplus`. A miss gets none.
fn play_amid_motion(scene: &str, text_history: bool, has_surplus: impl Fn(&Reply) -> bool) -> Reply {
    let mut tries = (0..2).map(|_| play_with(scene, text_history));
    tries.find(|reply| !has_surplus(reply)).unwrap_or_else(|| play_with(scene, text_history))
}

/// Clicks, lets the scene run to its end, and only then looks.
fn play_with(scene: &str, text_history: bool) -> Reply {
    let site = Site::start();
    let (_turn, mut client) = open(&site, scene, text_history);
    client.click("Save");
    client.await_title("Played 1");
    client.verify(json!({}))
}

fn play(scene: &str) -> Reply {
    play_with(scene, false)
}

#[track_caller]
fn one_toast(reply: Reply) {
    reply.shows(&[Some(GREEN), None]).has("changed", true);
    let sizes = reply.sizes();
    assert!(sizes[0].0 <= 500 && (200..=300).contains(&sizes[0].1) && sizes[1] == (1280, 720), "{sizes:?}");
}

#[test]
fn a_toast_that_is_long_gone() {
    let reply = play_with("toast&ms=2000", true);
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
    ["toast&ms=500", "toast&ms=100", "toast&frames=3"].into_iter().map(play).for_each(one_toast);
}

#[test]
fn animated_toasts_come_once_and_fully_drawn() {
    ["fade", "slowFade", "slide", "zoom"].into_iter().map(play).for_each(one_toast);
}

#[test]
fn toasts_beside_and_over_motion() {
    let has_surplus = |reply: &Reply| reply.files.len() > 2 && reply.messages().contains(&Some(GREEN));
    for scene in ["toast&ambient=spinner", "toast&ambient=video", "toast&ambient=fullVideo", "scroll"] {
        one_toast(play_amid_motion(scene, false, has_surplus));
    }
}

#[test]
fn a_translucent_toast_over_a_video_is_found_by_its_text() {
    let reply = play_amid_motion("translucent&ms=800&ambient=fullVideo", true, |reply| reply.files.len() > 2);
    let greenish = reply.images()[0].pixels().filter(|pixel| pixel[1] > pixel[0].saturating_add(60)).count();
    assert!(reply.files.len() == 2 && greenish > 13_000, "{}", reply.text);
}

#[test]
fn a_small_badge() {
    let reply = play("badge");
    let images = reply.images();
    assert!(
        images.len() == 2 && share_of(&images[0], RED, 18 * 18) > 0.2 && images[0].width() >= 200,
        "{}",
        reply.text
    );
}

#[test]
fn three_messages_in_one_place_and_in_three() {
    for scene in ["onePlace", "threePlaces"] {
        play(scene).shows(&[Some(BLUE), Some(RED), Some(GREEN), None]);
    }
}

#[test]
fn texts_one_digit_apart() {
    let reply = play("digits");
    reply.shows(&[Some(GREEN), Some(GREEN), None]);
    assert_ne!(reply.files[0], reply.files[1]);
    let texts: Vec<_> = play_with("digits", true).passing().iter().map(|state| state["text"].clone()).collect();
    assert_eq!(texts, ["Saved 3 of 8 orders", "Saved 8 of 8 orders"]);
}

#[test]
fn a_brief_error_inside_a_dialog() {
    play("dialogError").shows(&[None, Some(RED), None]);
}

#[test]
fn a_progress_bar_that_ends_in_an_error() {
    for scene in ["progress", "progress&step=8"] {
        play(scene).shows(&[None, Some(RED), None]);
    }
}

#[test]
fn a_spinner_then_a_toast() {
    play("spinnerThenToast").shows(&[None, Some(GREEN), None]);
}

#[test]
fn a_banner_that_pushes_the_page_down() {
    let reply = play("banner");
    assert!(reply.shows(&[Some(RED), None]).sizes()[0].1 < 300);
}

#[test]
fn the_same_toast_twice_is_listed_twice_and_shown_once() {
    assert_eq!(play("twice").shows(&[Some(GREEN), None]).passing().len(), 2);
}

#[test]
fn scrolling_is_no_state() {
    for scene in ["smoothScroll", "steppedScroll"] {
        play(scene).shows(&[None]).has("changed", true);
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
        play_amid_motion(&format!("nothing&ambient={ambient}"), true, |reply| reply.data["changed"] == true)
            .shows(&[None])
            .has("changed", false)
            .says("nothing changed");
    }
}

#[test]
fn a_spinner_that_never_ends_is_not_settled() {
    play("endless").has("settled", false).has("timed_out", true).says("still moving at");
}
