//! Android, through the real adb server, on the simulated phone.

use serde_json::{Value, json};

use crate::harness::phone::{Adb, Phone, on_android};
use crate::harness::{Client, GREEN, Reply, share_of, wait_until};

fn act(client: &mut Client, action: &str, text: &str) -> Reply {
    client.call("act", json!({ "action": action, "text": text }))
}

fn refused(client: &mut Client, action: &str, text: &str) -> Reply {
    client.refused("act", json!({ "action": action, "text": text }))
}

fn await_source(client: &mut Client, source: &str) -> Reply {
    wait_until(source, || client.call("list_targets", json!({})).data["buffers"][0]["source"] == source);
    client.call("view_frame", json!({}))
}

/// Taps Save, and looks once the toast has gone.
fn save(client: &mut Client, phone: &Phone) -> Reply {
    client.click("Save");
    wait_until("the toast has gone", || {
        phone.get("toast").is_null() && client.call("view_frame", json!({})).messages() == [None]
    });
    client.verify(json!({}))
}

#[test]
fn a_short_toast_is_caught_in_its_own_colour_in_both_profiles() {
    for profile in ["baseline", "high"] {
        let (mut client, phone, _adb) =
            on_android(json!({ "profile": profile, "toast_ms": 250, "foldable": true }), json!({}));
        let reply = save(&mut client, &phone);
        reply.has("source", "live").has("warnings", json!([])).shows(&[Some(GREEN), None]);
        let exact = reply.images()[0]
            .pixels()
            .filter(|pixel| pixel.0.iter().zip(GREEN).all(|(a, b)| a.abs_diff(b) <= 5))
            .count();
        assert!(exact > 10_000, "{profile}: {exact}");
        // A ripple is no change.
        client.call("native_click", json!({ "element": "Do nothing", "timeout_ms": 900 })).has("changed", false);
        client.call("native_click", json!({ "element": "Add", "wait_text": "1 order" })).has("text_status", "appeared");
    }
}

#[test]
fn key_frames_of_a_still_screen_are_no_change() {
    let (mut client, _phone, _adb) = on_android(json!({ "profile": "high", "scale": 2 }), json!({}));
    // Every fifth picture is one, and each tap brings two.
    for _ in 0..3 {
        client.call("native_click", json!({ "element": "Do nothing", "timeout_ms": 800 })).has("changed", false);
    }
}

#[test]
fn a_frame_from_before_a_tap_is_not_its_result_however_late_the_stream() {
    let (mut client, phone, _adb) = on_android(json!({ "delay_ms": 500 }), json!({}));
    phone.set(json!({ "toast": "Saved" }));
    let reply = client.call("native_click", json!({ "x": 400, "y": 700, "timeout_ms": 1200 }));
    reply.has("changed", false).shows(&[Some(GREEN)]);
    client.call("native_click", json!({ "x": 400, "y": 130, "max_images": 1 })).has("changed", true);
}

#[test]
fn the_stream_is_restarted_at_its_limit_and_when_it_stalls_or_is_cut() {
    let (mut client, phone, _adb) = on_android(json!({}), json!({}));
    let streams = || phone.log(&["screenrecord"]).len();
    client.call("mark_action", json!({}));
    phone.set(json!({ "limit_ms": 1200 }));
    wait_until("it starts again", || streams() > 1);
    phone.set(json!({ "limit_ms": 180_000 }));
    let reply = client.verify(json!({ "timeout_ms": 0 }));
    assert!(reply.has("changed", false).has("source", "live").says("screenrecord ended").warns("gap"));

    phone.set(json!({ "encoder": "stalling" }));
    let reply = client.call("native_click", json!({ "x": 400, "y": 130, "timeout_ms": 1500 }));
    assert!(reply.has("changed", true).says("stalled").warns("gap"));

    phone.set(json!({ "encoder": "good", "pause_ms": 150 }));
    client.call("mark_action", json!({}));
    phone.set(json!({ "toast": "Saved" }));
    wait_until("the toast is whole", || client.call("view_frame", json!({})).messages() == [Some(GREEN)]);
    client.verify(json!({})).has("source", "live").says("in pieces");
}

#[test]
fn a_weak_encoder_gets_a_smaller_stream_and_taps_still_land() {
    let (mut client, phone, _adb) = on_android(json!({ "widest": 400, "api": 34, "tells_viewport": false }), json!({}));
    save(&mut client, &phone).has("source_size", json!([540, 1200])).has("source", "live").shows(&[Some(GREEN), None]);
    assert_eq!(phone.log(&["screenrecord"]), ["screenrecord 540x1200", "screenrecord 360x800"]);
}

#[test]
fn screenshots_stand_in_for_a_stream_that_fails_or_cannot_be_decoded() {
    for (settings, why) in
        [(json!({ "encoder": "none" }), "unable to configure"), (json!({ "profile": "high444" }), "cannot be decoded")]
    {
        let (mut client, phone, _adb) = on_android(settings, json!({ "interval_ms": 20 }));
        phone.set(json!({ "toast_ms": 1200 }));
        let reply = save(&mut client, &phone);
        reply.has("source", "fallback").says(why);
        assert!(reply.messages().contains(&Some(GREEN)), "{}", reply.text);
        let every =
            reply.text.split("samples every ").nth(1).and_then(|rest| rest.split(' ').next()?.parse::<u32>().ok());
        assert!(every >= Some(250), "{}", reply.text);
        phone.set(json!({ "encoder": "good", "profile": "high" }));
        await_source(&mut client, "live");
    }
}

#[test]
fn text_arrives_as_typed_or_not_at_all() {
    let (mut client, phone, _adb) = on_android(json!({ "name": "old text", "api": 31 }), json!({}));
    refused(&mut client, "press", "Ctrl+A").says("needs Android 13");
    let text = r#"it's "a" $HOME `id` \n; touch x & %s 100%% s <>|*?~#(){}[]! -d  "#.repeat(5);
    client.call("act", json!({ "action": "type", "element": "Name", "text": "!" }));
    assert_eq!(phone.get("name"), "old text!");
    let typed = client.call("act", json!({ "action": "fill", "text": "Milk", "wait_text": "Milk", "timeout_ms": 500 }));
    assert_ne!(typed.data["text_status"], "appeared", "what a field holds is no result");
    act(&mut client, "fill", &text);
    assert_eq!(phone.get("name"), *text);
    refused(&mut client, "fill", "Grüße").says("outside ASCII").omits("java");
    assert_eq!(phone.get("name"), *text);
    client.refused("act", json!({ "action": "type", "element": "Save", "text": "a" })).says("takes no text");

    client.call("act", json!({ "action": "fill", "element": "Password", "text": "hunter2\n" })).omits("hunter2");
    act(&mut client, "type", "more-secret").says("a password").omits("more-secret");
    assert_eq!(phone.get("password"), "hunter2more-secret");
    assert!(phone.log(&["key"]).contains(&"key enter".into()));
    client.call("act", json!({ "action": "type", "element": "Name", "text": "me\tsesame" })).omits("sesame");
    assert_eq!(std::fs::read_dir(phone.folder.path().join("files")).unwrap().count(), 0, "a file was left");
}

#[test]
fn gestures_keys_and_apps() {
    let (mut client, phone, _adb) = on_android(json!({ "scale": 2 }), json!({}));
    let listing = client.call("list_elements", json!({}));
    listing
        .has("size", json!([706, 1568]))
        .says(r#"button "Save" at 52,130 184x80"#)
        .says(r#"checkbox "" ("agree") [unchecked]"#);
    client.call("native_click", json!({ "x": 442, "y": 207, "count": 2 }));
    client.call("native_click", json!({ "element": "agree", "hold_ms": 600 }));
    client.call("act", json!({ "action": "swipe", "x": 353, "y": 784, "direction": "left", "distance": 131 }));
    client.call("act", json!({ "action": "scroll", "direction": "down" }));
    client.call("act", json!({ "action": "select", "element": "Small", "text": "large" }));
    act(&mut client, "press", "Ctrl+A volume_up Home Back");
    act(&mut client, "open", "orders://x?a=1&b='$(id)'");
    let expected = [
        "tap idle",
        "tap idle",
        "hold 600 agree",
        "swipe 270 600 170 600",
        "swipe 270 1000 270 200",
        "tap size",
        "tap Large",
        "keys 113+29",
        "key KEYCODE_VOLUME_UP",
        "key 3",
        "key KEYCODE_BACK",
        "open orders://x?a=1&b='$(id)'",
    ];
    assert_eq!(phone.log(&["tap", "hold", "swipe", "key", "open"]), expected);
    act(&mut client, "terminate_app", "com.example.orders");
    client.call("list_elements", json!({})).omits("Save");
    act(&mut client, "launch_app", "com.example.orders");
    client.call("list_elements", json!({})).says("Save");

    refused(&mut client, "terminate_app", "com.example.typo").says("not installed");
    refused(&mut client, "launch_app", "x; reboot").says("not an app's id");
    refused(&mut client, "open", "nobody://x").says("No app on the device opens");
    client.refused("act", json!({ "action": "hover", "x": 1, "y": 1 })).says("cannot hover");
    phone.set(json!({ "input_denied": true }));
    client.refused("native_click", json!({ "x": 1, "y": 1 })).says("Security settings").omits("java");
}

#[test]
fn a_turn_is_followed_and_its_settings_are_put_back_even_after_a_kill() {
    let (mut client, phone, adb) = on_android(json!({}), json!({}));
    phone.set(json!({ "turns": 1 }));
    wait_until("the turn is seen", || {
        client.verify(json!({ "max_images": 0, "timeout_ms": 0 })).data["size"] == json!([1200, 540])
    });
    client.refused("native_click", json!({ "x": 110, "y": 130 })).says("540x1200 to 1200x540");
    save(&mut client, &phone).shows(&[Some(GREEN), None]);
    let settings = || [phone.get("user_rotation"), phone.get("accelerometer_rotation")];
    let reply = client.call("act", json!({ "action": "rotate", "text": "portrait", "max_images": 4 }));
    assert_eq!(reply.has("changed", true).sizes(), [(540, 1200)], "{}", reply.text);
    client.call("stop_buffer", json!({}));
    assert_eq!(settings(), ["0", "1"]);
    wait_until("nothing runs on the device", || phone.get("shells") == json!([]));

    client = adb.client();
    client.call("start_buffer", json!({ "target": "android" }));
    act(&mut client, "rotate", "landscape");
    assert_eq!(settings(), ["1", "0"]);
    drop(client);
    wait_until("all is as it was", || settings() == ["0", "1"] && phone.get("shells") == json!([]));
}

#[test]
fn a_toast_is_never_called_absent_and_with_a_history_it_is_read() {
    let wait = |text: &str, timeout: u32| json!({ "element": "Save", "wait_text": text, "timeout_ms": timeout });
    let (mut client, phone, _adb) = on_android(json!({}), json!({}));
    client.call("native_click", wait("Saved", 1800)).has("text_status", "unavailable").shows(&[Some(GREEN), None]);
    phone.set(json!({ "toast_ms": 60_000 }));
    client.call("native_click", wait("Saved", 500)).has("text_status", "unavailable");
    client.verify(json!({ "wait_text_gone": "Saved", "timeout_ms": 0 })).says("cannot be told");
    assert!(phone.log(&["uiautomator events"]).is_empty());
    client.call("stop_buffer", json!({}));

    phone.set(json!({ "toast_ms": 2000, "saving_ms": 400, "toast": null, "dump_ms": 1200 }));
    client.call("start_buffer", json!({ "target": "android", "text_history": true }));
    // The listener pauses for the dump before the mark, and no dump after it may deafen it.
    let tap = json!({ "x": 110, "y": 130, "wait_text": "saved" });
    client.call("native_click", tap).has("text_status", "appeared").says("still there");
    let reply = client.verify(json!({ "wait_text_gone": "Saved" }));
    reply.says("is gone at").says("toast: \"Saved\"");
    assert_eq!(reply.messages().last(), Some(&None));
    assert!(reply.passing().iter().any(|state| state["text"] == "Saved"), "{}", reply.text);
    let again = json!({ "element": "Do nothing", "wait_text": "Saved", "timeout_ms": 700 });
    client.call("native_click", again).has("text_status", "absent");
}

#[test]
fn text_behind_a_dialog_has_neither_gone_nor_come() {
    let (mut client, _phone, _adb) = on_android(json!({}), json!({}));
    client.call("native_click", json!({ "element": "Small", "wait_text_gone": "No orders" })).says("cannot be told");
    client
        .call("native_click", json!({ "element": "Large", "wait_text": "No orders" }))
        .has("text_status", "unavailable");
}

#[test]
fn text_behind_a_bottom_sheet_has_neither_gone_nor_come() {
    let (mut client, phone, _adb) = on_android(json!({ "more": true }), json!({}));
    for sheet in ["material", "compose", "flutter"] {
        phone.set(json!({ "sheet": sheet }));
        let open = json!({ "element": "Share", "wait_text_gone": "No orders", "timeout_ms": 1000 });
        client.call("native_click", open).says("cannot be told");
        client.call("list_elements", json!({})).says("a dialog hides what is behind it");
        let close = json!({ "element": "Cancel", "wait_text": "No orders", "timeout_ms": 1000 });
        client.call("native_click", close).has("text_status", "unavailable");
    }
    client.call("list_elements", json!({})).omits("unreadable");
    client
        .call("native_click", json!({ "element": "Share", "wait_text": "Share with" }))
        .has("text_status", "appeared");
}

#[test]
fn the_keyboard_is_closed_for_what_lies_under_it_and_is_never_touched() {
    for keyboard in ["overlay", "resize"] {
        let (mut client, phone, _adb) = on_android(json!({ "more": true, "keyboard": keyboard }), json!({}));
        let type_name =
            |client: &mut Client| client.call("act", json!({ "action": "type", "element": "Name", "text": "a" }));
        type_name(&mut client);
        client.call("list_elements", json!({})).says(r#"button "Send" [covered]"#).says(r#""Terms apply" [covered]"#);
        client.call("act", json!({ "action": "scroll", "direction": "down" }));
        client.refused("act", json!({ "action": "drag", "x": 99, "y": 999, "to_x": 99, "to_y": 500 })).says("keyboard");
        client.click("Add");
        assert_eq!(phone.get("typing"), true, "it is closed only if it is in the way");
        client.call("native_click", json!({ "element": "Send", "wait_text": "Sent" })).has("text_status", "appeared");

        phone.set(json!({ "typing": true }));
        let back = json!({ "action": "press", "text": "Back", "wait_text": "Terms apply", "timeout_ms": 600 });
        assert_ne!(client.call("act", back).data["text_status"], "appeared", "{keyboard}");
        client.click("Name");
        client.call("act", json!({ "action": "swipe", "x": 99, "y": 999, "direction": "up" }));
        let (back, expected) = ("key KEYCODE_BACK", ["tap name", "swipe 270 600 270 120", "tap add"]);
        assert_eq!(
            phone.log(&["tap", "swipe", back])[..8],
            [&expected[..], &[back, "tap send", back, "tap name", back]].concat()
        );
        assert_eq!(phone.get("name"), "a");
    }
}

#[test]
fn a_pop_up_takes_the_tap_and_its_text_is_not_absent() {
    let (mut client, phone, _adb) = on_android(json!({ "popup": "Name is taken" }), json!({}));
    client.refused("native_click", json!({ "element": "Save", "timeout_ms": 0 })).says("covered by a pop-up");
    let steps = "config: {target: android}\ntests: [{name: T, steps: [{verify_no_element: taken, timeout: 1s}]}]";
    client.call("stop_buffer", json!({}));
    client.put("t.yaml", steps);
    assert_ne!(client.run_test(json!({ "path": "t.yaml", "defer": true })).data["state"], "passed");
    phone.set(json!({ "popup": null, "toast": "Name is taken" }));
    assert_ne!(client.run_test(json!({ "path": "t.yaml", "defer": true })).data["state"], "passed");
    phone.set(json!({ "toast": null }));
    client.run_test(json!({ "path": "t.yaml" })).has("state", "passed");
}

#[test]
fn text_that_a_field_does_not_take_is_an_error() {
    let (mut client, phone, _adb) = on_android(json!({ "locked": "name" }), json!({}));
    let fill = |element: &str| json!({ "action": "fill", "element": element, "text": "Ada Lovelace" });
    client.refused("act", fill("Name")).says("did not take the text");
    client.click("Password");
    client.refused("act", fill("Name")).says("did not take the focus");
    assert_eq!(phone.get("password"), "");
    phone.set(json!({ "locked": null, "longest": 5 }));
    client.refused("act", fill("Name")).says("only the beginning");
    phone.set(json!({ "longest": 12 }));
    client.call("act", fill("Name"));
}

#[test]
fn video_of_a_high_level_or_numbered_for_reordering_is_decoded() {
    for profile in ["numbered main", "numbered high", "level 6"] {
        let (mut client, _phone, _adb) = on_android(json!({ "profile": profile, "motion": 15 }), json!({}));
        await_source(&mut client, "live");
        let mut frame =
            || client.call("view_frame", json!({})).data["frame"].as_str().unwrap()[1..].parse::<u32>().unwrap();
        wait_until("many frames have come", || frame() > 25);
        // A busy machine may restart the stream for other reasons.
        client.verify(json!({ "since": "start", "timeout_ms": 0, "max_images": 0 })).omits("cannot be decoded");
    }
}

#[test]
fn video_that_is_really_reordered_gives_way_to_screenshots() {
    let (mut client, _phone, _adb) = on_android(json!({ "profile": "reordering", "motion": 10 }), json!({}));
    wait_until("it is given up", || client.call("view_frame", json!({})).text.contains("cannot be decoded"));
}

#[test]
fn a_screen_at_rest_is_as_sharp_as_a_screenshot_and_that_is_no_change() {
    let (mut client, phone, _adb) = on_android(json!({ "widest": 400, "quality": 32 }), json!({}));
    await_source(&mut client, "live");
    client.call("mark_action", json!({}));
    phone.set(json!({ "more": true }));
    client.verify(json!({ "timeout_ms": 30_000 })).has("changed", true);
    let exact = phone.program(&["screencap"]).stdout;
    wait_until("no edge is blurred", || {
        let image = client.call("view_frame", json!({})).images().remove(0);
        image.pixels().zip(exact[16..].chunks(4)).all(|(own, exact)| own.0[1].abs_diff(exact[1]) < 60)
    });
    assert!(client.verify(json!({})).passing().is_empty());
    client.call("native_click", json!({ "x": 400, "y": 700, "timeout_ms": 800 })).has("changed", false);
}

#[test]
fn a_screenshot_may_take_long_on_a_slow_link() {
    let (mut client, _phone, _adb) = on_android(json!({ "encoder": "none", "transfer_ms": 7000 }), json!({}));
    client.call("view_frame", json!({})).has("source", "fallback");
}

#[test]
fn a_form_is_filled_and_a_row_dragged_at_a_real_phones_pace() {
    let (mut client, phone, _adb) = on_android(json!({ "slow": true, "long_press_ms": 1500 }), json!({}));
    client.call("act", json!({ "action": "fill", "element": "Name", "text": "Ada", "timeout_ms": 0 }));
    let add = json!({ "element": "Add", "wait_text": "1 order", "timeout_ms": 40_000 });
    client.call("native_click", add).has("text_status", "appeared");
    client.call("act", json!({ "action": "drag", "x": 99, "y": 999, "to_x": 99, "to_y": 500, "timeout_ms": 0 }));
    assert_eq!(phone.get("name"), "Ada");
    assert_eq!(phone.log(&["drag", "jump"]), ["draganddrop 99 999 99 500"]);
}

#[test]
fn a_running_timer_leaves_the_controls_usable_and_no_text_absent() {
    // This phone never says that it is not idle, so only the frames can tell.
    let (mut client, phone, _adb) = on_android(json!({ "timer": "decorative", "idle_limit_ms": 600_000 }), json!({}));
    client.call("list_elements", json!({})).says("Save").says("the screen never rests").omits("s left");
    phone.set(json!({ "idle_limit_ms": 200 }));
    client.call("act", json!({ "action": "fill", "element": "Name", "text": "Ada", "timeout_ms": 0 }));
    assert_eq!(phone.get("name"), "Ada");
    client.verify(json!({ "wait_text_gone": "s left", "timeout_ms": 0 })).says("cannot be told");

    phone.set(json!({ "timer": "announced" }));
    wait_until("no listing is left", || {
        let call = client.begin("list_elements", json!({}));
        client.finish(call).text.contains("never came to rest")
    });
    client.call("act", json!({ "action": "press", "text": "End", "timeout_ms": 0 }));
    client.refused("act", json!({ "action": "fill", "text": "Eve" })).says("never came to rest");
    phone.set(json!({ "timer": null }));
    wait_until("all is listed again", || !client.call("list_elements", json!({})).text.contains("unreadable"));
}

#[test]
fn beside_another_tool_nothing_is_dumped_and_its_tap_is_seen() {
    let (mut client, phone, _adb) = on_android(json!({ "automation_taken": true }), json!({}));
    client.call("mark_action", json!({ "label": "tap Save" }));
    assert!(phone.program(&["input", "tap", "110", "130"]).status.success());
    wait_until("the toast has passed", || client.verify(json!({})).messages().ends_with(&[Some(GREEN), None]));
    assert!(phone.log(&["uiautomator"]).is_empty());
    client.refused("list_elements", json!({})).says("Another tool").omits("java");
}

#[test]
fn crashes_are_events_and_a_secure_window_is_named() {
    let (mut client, phone, _adb) = on_android(json!({}), json!({}));
    client.click("Crash");
    let check = |client: &mut Client| client.verify(json!({ "since": "start", "timeout_ms": 0 }));
    wait_until("all three are there", || check(&mut client).data["events"].as_array().unwrap().len() == 3);
    check(&mut client)
        .says("crash: \"com.example.orders crashed: java.lang.IllegalStateException: no order\"")
        .says("not responding (ANR): Input dispatching timed out (a, b)")
        .says("SIGSEGV")
        .omits("yesterday");
    phone.set(json!({ "secure": true }));
    wait_until("it is black", || check(&mut client).warns("blank"));
    client.call("view_frame", json!({})).says("FLAG_SECURE");
    client.call("list_elements", json!({})).says("No orders");
    phone.set(json!({ "status": "Unseen" }));
    client.call("list_elements", json!({})).says("Unseen");
}

#[test]
fn a_device_that_falls_silent_or_is_unplugged_holds_up_no_call_and_is_taken_up_again() {
    let (mut client, phone, adb) = on_android(json!({}), json!({}));
    save(&mut client, &phone);
    phone.set(json!({ "silent": true }));
    client.verify(json!({ "timeout_ms": 0 })).has("settled", false).says("does not answer");
    client.refused("native_click", json!({ "x": 1, "y": 1 })).says("does not answer");
    phone.set(json!({ "silent": false, "plugged": false }));
    await_source(&mut client, "lost");
    client.verify(json!({ "since": "m1" })).shows(&[Some(GREEN), None]);
    phone.set(json!({ "plugged": true }));
    adb.plug_in(&phone);
    await_source(&mut client, "live");
    assert!(client.verify(json!({ "since": "m1" })).says("the device was gone").warns("gap"));
    assert!(share_of(&save(&mut client, &phone).images()[0], GREEN, 300 * 56) > 0.75);
}

#[test]
fn the_server_is_started_and_each_state_of_a_device_has_its_remedy() {
    let (adb, target) = (Adb::reserve(), |name: &str| -> Value { json!({ "target": name, "timeout_ms": 200 }) });
    let mut client = adb.client();
    client.call("list_targets", json!({})).says("start_buffer starts the adb server");
    client.refused("start_buffer", target("android")).says("No Android device").says("USB debugging");
    let (first, second) = (Phone::new(json!({})), Phone::new(json!({ "authorized": false })));
    adb.plug_in(&first);
    adb.plug_in(&second);
    client
        .call("list_targets", json!({}))
        .says(&format!("android:{} \"Sim Phone\"", first.serial))
        .says("(unauthorized)");
    client.refused("start_buffer", target("android")).says("Several").says(&second.serial);
    client.refused("start_buffer", target("android:R58")).says("No device has the serial").says(&first.serial);
    client.refused("start_buffer", target(&format!("android:{}", second.serial))).says("accept its prompt");
    client.call("start_buffer", json!({ "target": "android", "env": [format!("ANDROID_SERIAL={}", first.serial)] }));
    let farm = json!({ "target": format!("android:{}", first.serial), "env": [format!("ADB_SERVER_SOCKET=tcp:127.0.0.1:{}", adb.port)] });
    Client::start().call("start_buffer", farm).has("source", "live");
    first.set(json!({ "plugged": false }));
    await_source(&mut client, "lost");
    client.refused("start_buffer", target(&format!("android:{}", first.serial))).says("offline").says("adb reconnect");
    client
        .refused("start_buffer", json!({ "target": "android", "env": ["ADB_SERVER_SOCKET=local:x"] }))
        .says("tcp:<host>:<port>");
}
