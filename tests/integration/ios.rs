//! The iOS simulator, against stand-ins for xcrun, AXe and idb.

use serde_json::{Value, json};

use crate::harness::phone::Phone;
use crate::harness::{Client, GREEN, share_of, wait_until};

fn with_driver(driver: &str, settings: Value) -> (Client, Phone) {
    let phone = Phone::new(settings);
    (Client::start_with(|command, _| phone.as_simulator(driver, command)), phone)
}

fn await_source(client: &mut Client, source: &str) {
    wait_until(source, || client.call("list_targets", json!({})).data["buffers"][0]["source"] == source);
}

#[test]
fn the_stream_shows_a_toast_at_a_real_simulators_pace() {
    let (mut client, phone) = with_driver("axe", json!({ "slow": true }));
    client.call("start_buffer", json!({ "target": "ios" })).has("source", "live");
    client.call("mark_action", json!({}));
    phone.set(json!({ "toast": "Saved" }));
    wait_until("it shows", || client.verify(json!({ "timeout_ms": 0 })).messages().last() == Some(&Some(GREEN)));
    phone.set(json!({ "toast": null }));
    client.verify(json!({})).shows(&[Some(GREEN), None]).omits("samples every");
    client.call("native_click", json!({ "element": "Add", "wait_text": "1 order" })).has("text_status", "appeared");
    assert_eq!(phone.log(&["stream"]).len(), 1);
}

#[test]
fn screenshots_stand_in_for_a_stream_that_freezes_or_falls_silent() {
    let (mut client, phone) = with_driver("axe", json!({}));
    client.call("start_buffer", json!({ "target": "ios" }));
    phone.set(json!({ "stream": "frozen" }));
    let reply = client.call("native_click", json!({ "x": 400, "y": 130, "timeout_ms": 2500 }));
    assert!(reply.has("changed", true).says("stalled").warns("gap"));
    wait_until("there is a new stream", || phone.log(&["stream"]).len() > 1);
    await_source(&mut client, "live");

    client.call("mark_action", json!({}));
    phone.set(json!({ "stream": "silent", "toast": "Saved" }));
    await_source(&mut client, "fallback");
    assert!(client.verify(json!({})).shows(&[Some(GREEN)]).says("fell silent").warns("gap"));
}

#[test]
fn an_older_axe_is_polled_and_touches_no_turned_app() {
    let (mut client, phone) = with_driver("axe", json!({ "axe": "v1.6.0" }));
    client.call("start_buffer", json!({ "target": "ios" })).has("source", "live");
    client.click("Add");
    phone.set(json!({ "turns": 1 }));
    client.refused("native_click", json!({ "x": 99, "y": 99 })).says("brew upgrade axe");
    assert_eq!(phone.log(&["tap", "stream"]), ["tap add"]);
}

#[test]
fn a_double_tap_and_a_chord_are_sent_whole_or_refused() {
    let (double, chord) =
        (json!({ "x": 270, "y": 130, "count": 2 }), json!({ "action": "press", "text": "Cmd+Shift+A" }));
    for (driver, idb, expected) in [("axe", "release", 2), ("idb", "main", 2), ("idb", "release", 0)] {
        let (mut client, phone) = with_driver(driver, json!({ "idb": idb }));
        client.call("start_buffer", json!({ "target": "ios" }));
        for (tool, mut arguments) in [("native_click", double.clone()), ("act", chord.clone())] {
            arguments["timeout_ms"] = json!(0);
            let call = client.begin(tool, arguments);
            let reply = client.finish(call);
            assert_eq!(reply.is_error && reply.text.contains("Install AXe"), expected == 0, "{}", reply.text);
        }
        assert_eq!(phone.log(&["tap", "key"]), ["taps 2 idle", "keys 225,227+4"][..expected], "{driver} {idb}");
    }
}

#[test]
fn a_simulator_that_idb_turns_is_polled_and_streams_again_when_upright() {
    let phone = Phone::new(json!({ "idb": "main" }));
    let folder = phone.folder.path();
    std::os::unix::fs::symlink(folder.join("idb/idb"), folder.join("axe/idb")).unwrap();
    let mut client = Client::start_with(|command, _| phone.as_simulator("axe", command));
    client.call("start_buffer", json!({ "target": "ios" }));
    client.call("act", json!({ "action": "rotate", "text": "landscape" }));
    await_source(&mut client, "fallback");
    client.call("view_frame", json!({})).has("source_size", json!([1200, 540])).says("the simulator is turned");
    client.call("act", json!({ "action": "rotate", "text": "portrait", "timeout_ms": 0 }));
    await_source(&mut client, "live");
    // As Cmd+Right does.
    phone.set(json!({ "turns": 3, "window_turns": 3 }));
    wait_until("the turn is seen", || client.call("view_frame", json!({})).data["source_size"] == json!([1200, 540]));
    client.call("native_click", json!({ "element": "Add", "wait_text": "1 order" })).has("text_status", "appeared");
}

#[test]
fn a_test_clears_the_apps_data_and_permissions_and_never_loses_the_app() {
    let phone = Phone::new(json!({}));
    let mut client = Client::start_with(|command, _| {
        phone.as_simulator("none", command);
        command.env("TMPDIR", phone.folder.path());
    });
    let (container, app) = (phone.folder.path().join("container"), "com.example.orders");
    let steps = "[clear_app_data, revoke_permissions, launch_app]";
    client.put("t.yaml", format!("config: {{target: ios, app: {app}}}\ntests: [{{name: T, steps: {steps}}}]"));
    client.run_test(json!({ "path": "t.yaml" })).has("state", "passed");
    assert_eq!(std::fs::read_to_string(container.join("Orders.app/Info.plist")).unwrap(), app);
    assert!(!container.join("Data").exists());
    assert_eq!(phone.log(&["privacy"]), [format!("privacy reset all {app}")]);
    assert_eq!(phone.get("running"), true);

    phone.set(json!({ "install_fails": true }));
    let reply = client.run_test(json!({ "path": "t.yaml" }));
    assert_ne!(reply.says("No space left").data["state"], "passed");
    let copy = reply.text.split("its copy is ").nth(1).and_then(|rest| rest.split_inclusive(".app").next());
    assert!(std::path::Path::new(copy.expect(&reply.text)).join("Info.plist").exists());
}

#[test]
fn both_drivers_touch_in_points_and_type_what_was_given() {
    for driver in ["axe", "idb"] {
        let (mut client, phone) = with_driver(driver, json!({ "scale": 2, "name": "old text", "axe": "1.7.1" }));
        client.call("start_buffer", json!({ "target": "ios:iphone 16" })).has("source_size", json!([1080, 2400]));
        client.call("list_elements", json!({})).says(r#"button "Save" at 52,130 184x80"#).says("[unchecked]");
        client.call("native_click", json!({ "x": 442, "y": 207, "hold_ms": 500 }));
        client.call("native_click", json!({ "element": "Add", "wait_text": "1 order" })).has("text_status", "appeared");
        client.call("act", json!({ "action": "swipe", "x": 353, "y": 784, "direction": "left", "distance": 131 }));
        client.call("act", json!({ "action": "fill", "x": 200, "y": 268, "text": "--udid 'a' $b" }));
        client.call("act", json!({ "action": "type", "element": "Password", "text": "hunter2" })).omits("hunter2");
        client.call("act", json!({ "action": "press", "text": "Home Power" }));
        assert_eq!([phone.get("name"), phone.get("password")], ["--udid 'a' $b", "hunter2"]);
        let expected = [
            "hold 0.5 idle",
            "tap add",
            "swipe 270 600 170 600",
            "tap name",
            "tap password",
            "button home",
            "button lock",
        ];
        assert_eq!(phone.log(&["tap", "hold", "swipe", "button"]), expected, "{driver}");
    }
}

#[test]
fn boxes_and_touches_are_right_when_the_app_or_the_simulator_or_both_are_turned() {
    for driver in ["axe", "idb"] {
        // This AXe is polled, so that each turn is in the very next frame.
        let (mut client, phone) = with_driver(driver, json!({ "axe": "1.7.1" }));
        client.call("start_buffer", json!({ "target": "ios", "interval_ms": 10 }));
        for (app, window) in [(1, 0), (3, 0), (0, 1), (0, 3), (1, 1), (3, 3)] {
            phone.set(json!({ "turns": app, "window_turns": window }));
            let image = client.call("view_frame", json!({})).images().remove(0);
            let listing = client.call("list_elements", json!({ "query": "Do nothing" })).text;
            let place = listing.rsplit(" at ").next().unwrap().split([',', ' ', 'x', '\n']);
            let [x, y, width, height] = place.take(4).map(|n| n.parse().unwrap()).collect::<Vec<u32>>()[..] else {
                panic!()
            };
            let button = image::imageops::crop_imm(&image, x, y, width, height).to_image();
            assert!(share_of(&button, [103, 80, 164], width * height) > 0.7, "{driver} {app} {window}: {listing}");
            client.call("native_click", json!({ "x": x + 4, "y": y + 4 }));
        }
        assert_eq!(phone.log(&["tap"]), ["tap idle"; 6], "{driver}");
    }
}

#[test]
fn without_a_driver_it_records_and_opens_and_says_how_to_get_one() {
    let (mut client, phone) = with_driver("none", json!({ "booted": 0 }));
    client.refused("start_buffer", json!({ "target": "ios" })).says("xcrun simctl boot 0A1B");
    phone.set(json!({ "booted": 2 }));
    client.call("list_targets", json!({})).says("no input without AXe or idb").says("\"iPhone 17\"");
    client.refused("start_buffer", json!({ "target": "ios" })).says("Several");
    client.refused("start_buffer", json!({ "target": "ios:iPad" })).says("no simulator \"iPad\"");
    client.call("start_buffer", json!({ "target": "ios:0a1b2c3d-0000-4000-8000-00000000000b" }));
    client.refused("native_click", json!({ "x": 1, "y": 1 })).says("brew install");
    let action = |action: &str, text: &str| json!({ "action": action, "text": text });
    client.call("act", action("open", "orders://x?a=$b"));
    for _ in 0..2 {
        client.call("act", action("terminate_app", "com.example.orders"));
    }
    assert_eq!((phone.get("running"), phone.log(&["open"])), (json!(false), vec!["open orders://x?a=$b".into()]));
    client.call("act", action("launch_app", "com.example.orders"));
    assert_eq!(phone.get("running"), true);
    client.refused("act", action("terminate_app", "com.example.typo")).says("listapps");
    client.refused("act", action("launch_app", "--console")).says("not an app's id");
    client.refused("act", action("rotate", "landscape")).says("Cmd+Right");
}

#[test]
fn nothing_is_tapped_through_the_keyboard_and_a_switch_is_tapped_on_its_knob() {
    for driver in ["axe", "idb"] {
        let (mut client, phone) = with_driver(driver, json!({ "more": true, "keyboard": "overlay" }));
        client.call("start_buffer", json!({ "target": "ios" }));
        client.click("Send");
        client.call("act", json!({ "action": "type", "element": "Name", "text": "Ada" }));
        client.refused("native_click", json!({ "element": "Send", "timeout_ms": 0 })).says("covered by the keyboard");
        client.call("list_elements", json!({})).says(r#""Terms apply" [covered]"#);
        client.refused("act", json!({ "action": "swipe", "x": 99, "y": 999, "direction": "up" })).says("keyboard");
        client.call("act", json!({ "action": "scroll", "direction": "down" }));
        client.click("Notify me");
        assert_eq!(phone.log(&["tap", "swipe"]), ["tap send", "tap name", "swipe 270 600 270 120", "tap notify"]);
        assert_eq!((phone.get("name"), phone.get("notify")), (json!("Ada"), json!(true)));
    }
}

#[test]
fn an_app_that_ends_by_itself_has_crashed() {
    let (mut client, _phone) = with_driver("axe", json!({}));
    client.call("start_buffer", json!({ "target": "ios" }));
    for action in ["launch_app", "terminate_app", "launch_app"] {
        client.call("act", json!({ "action": action, "text": "com.example.orders" }));
    }
    client.verify(json!({ "since": "start" })).omits("crash");
    client.click("Crash");
    client.verify(json!({})).says("crash: \"com.example.orders crashed");
}
