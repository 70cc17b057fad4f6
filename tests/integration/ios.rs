//! The iOS simulator, against stand-ins for xcrun, AXe and idb.

use serde_json::{Value, json};

use crate::harness::phone::Phone;
use crate::harness::{Client, share_of};

fn with_driver(driver: &str, settings: Value) -> (Client, Phone) {
    let phone = Phone::new(settings);
    (Client::start_with(|command, _| phone.as_simulator(driver, command)), phone)
}

#[test]
fn both_drivers_touch_in_points_and_type_what_was_given() {
    for driver in ["axe", "idb"] {
        let (mut client, phone) = with_driver(driver, json!({ "scale": 2, "name": "old text" }));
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
        let (mut client, phone) = with_driver(driver, json!({}));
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
