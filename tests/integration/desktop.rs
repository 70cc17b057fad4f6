//! Real GTK and Qt programs under Xvfb, with a real accessibility bus.

use serde_json::{Value, json};

use crate::harness::display::{Display, app};
use crate::harness::processes::{any_alive, descendants, running, signal};
use crate::harness::{BLUE, Client, GREEN, RED, Reply, share_of, wait_until};

const UNICODE: &str = "Ünï 日本語 😀 aZ1!@'$(x) αβγδεζηθικλμνξοπρστυφχψω абвгдежзийклмнопрстуфхцчшщ";

fn with_app(has_manager: bool, target: &str, launch: &str) -> (Client, Display) {
    let display = Display::start(has_manager);
    let mut client = display.client();
    client.call("start_buffer", json!({ "target": target, "launch": launch }));
    (client, display)
}

fn gtk(has_manager: bool) -> (Client, Display) {
    with_app(has_manager, "window:Orders", &app("gtk_app.py"))
}

fn act(client: &mut Client, action: &str, mut arguments: Value) -> Reply {
    arguments["action"] = action.into();
    client.call("act", arguments)
}

fn last_has(reply: &Reply, color: [u8; 3]) -> bool {
    share_of(reply.images().last().unwrap(), color, 3000) > 1.0
}

/// A window that lies on all of the GTK program's.
fn cover(display: &mut Display) {
    display.spawn("xterm -T Cover -bg '#d81b1b' -geometry 150x50+0+0 -e sh -c 'cat >> $LOG'");
    display.run("xdotool search --sync --onlyvisible --name Cover windowraise windowfocus --sync");
}

/// Elements, a passing banner, any text, a list, and a menu that hangs over the window's edge.
fn works_with(has_manager: bool, target: &str, launch: &str) {
    let (mut client, display) = with_app(has_manager, target, launch);
    client.call("list_elements", json!({})).says("button \"Save\"").says(" at 20,20 100x34").says("textbox \"Name\"");
    let saved =
        client.call("native_click", json!({ "element": "Save", "wait_text": "Saved", "wait_text_gone": "Saved" }));
    saved.has("text_status", "appeared").shows(&[Some(GREEN), None]);
    act(&mut client, "fill", json!({ "element": "Name", "text": "old" }));
    act(&mut client, "fill", json!({ "element": "Name", "text": UNICODE }));
    act(&mut client, "type", json!({ "text": ".\n" }));
    display.await_log(&format!("entered {UNICODE}.\n"));
    client.refused("act", json!({ "action": "select", "element": "Red", "text": "Pink" })).says("\"Green\"");
    act(&mut client, "select", json!({ "element": "Red", "text": "blue" }));
    display.await_log("chose Blue");
    client.call("list_elements", json!({})).omits("Green");
    let menu = client.call("native_click", json!({ "element": "More", "wait_text": "Print" }));
    assert!(last_has(&menu, BLUE) && menu.data["size"][1].as_u64() > Some(420), "{}", menu.text);
    client
        .call("native_click", json!({ "element": "Print", "wait_text_gone": "Archive" }))
        .has("size", json!([640, 400]));
    display.await_log("menu Print");
}

#[test]
fn gtk_under_openbox() {
    works_with(true, "window:Orders", &app("gtk_app.py"));
}

#[test]
fn gtk_without_a_window_manager() {
    works_with(false, "window:gtkapp", &app("gtk_app.py"));
}

#[test]
fn qt_under_openbox() {
    works_with(true, "window:qtapp", &app("qt_app.py"));
}

#[test]
fn qt_without_a_window_manager() {
    works_with(false, "window:invoic", &app("qt_app.py"));
}

#[test]
fn every_gesture_lands_on_its_point_after_the_window_has_moved() {
    let (mut client, display) = gtk(true);
    display.run("xdotool search --name Orders windowmove --sync 700 300");
    client.call("native_click", json!({ "x": 150, "y": 240, "button": "right" }));
    client.call("native_click", json!({ "x": 539, "y": 329, "count": 2 }));
    act(&mut client, "drag", json!({ "x": 140, "y": 230, "to_x": 300, "to_y": 300 }));
    act(&mut client, "scroll", json!({ "x": 200, "y": 250, "direction": "down", "distance": 60 }));
    act(&mut client, "press", json!({ "text": "Ctrl+S Ctrl+Shift+F5" }));
    for lines in [
        "button-press 3 10 10\nbutton-release 3",
        "2button-press 1 399 99",
        "press 1 0 0\nbutton-release 1 160 70",
        "scroll  60 20",
        "key <Primary>s",
        "key <Primary><Shift>F5",
    ] {
        display.await_log(lines);
    }
    assert!(last_has(&act(&mut client, "hover", json!({ "element": "Save", "wait_text": "Writes the order" })), BLUE));
    act(&mut client, "resize", json!({ "text": "700x450", "max_images": 1 })).has("size", json!([700, 450]));
}

#[test]
fn points_and_elements_hold_in_a_scaled_image_of_a_scaled_app() {
    let (mut client, display) = with_app(true, "window:Orders", &format!("GDK_SCALE=2 {}", app("gtk_app.py")));
    client.call("view_frame", json!({})).has("source_size", json!([1280, 800])).has("size", json!([1229, 768]));
    client.call("native_click", json!({ "x": 289, "y": 462 }));
    display.await_log("button-press 1 10 10");
    client.call("native_click", json!({ "element": "Finish", "wait_text": "All done" })).has("text_status", "appeared");
}

#[test]
fn the_characters_asked_for_arrive_in_any_layout_and_the_layout_stays() {
    let (mut client, display) = gtk(true);
    display.run("setxkbmap -layout fr,ru -option grp:caps_toggle");
    let keymap = || display.run("xkbcomp -w 0 $DISPLAY - | sed -n '/^xkb_symbols/,/^};/p' | grep -v '^ *type'");
    let before = keymap();
    act(&mut client, "fill", json!({ "element": "Name", "text": "azq 123 é@#{ж日\n" }));
    display.await_log("entered azq 123 é@#{ж日\n");
    // The Russian layout, and Caps Lock.
    assert_eq!(display.run(&format!("{} 1 2", app("locks.py"))), "1 2\n");
    act(&mut client, "fill", json!({ "element": "Name", "text": "Aa 1\n" }));
    display.await_log("entered Aa 1\n");
    assert_eq!(display.run(&app("locks.py")), "1 2\n");
    assert!(before.contains("Cyrillic_zhe") && keymap() == before);
}

fn is_right_when_covered(has_manager: bool) {
    let mut display = Display::start(has_manager);
    display.spawn(&app("gtk_app.py"));
    display.run("xdotool search --sync --onlyvisible --name Orders");
    cover(&mut display);
    let mut client = display.client();
    let first = client.call("start_buffer", json!({ "target": "window:Orders" }));
    assert!(share_of(&first.images()[0], RED, 10) == 0.0 && !first.text.contains("blank"));
    act(&mut client, "type", json!({ "element": "Name", "text": "mine\n" }));
    display.await_log("entered mine");
    assert_eq!(display.log().matches("mine").count(), 1);
    display.run("xdotool search --name Cover windowraise windowfocus --sync");
    client.call("native_click", json!({ "x": 600, "y": 380, "timeout_ms": 800 })).has("changed", false);
}

#[test]
fn a_covered_window_is_right_and_is_raised_under_openbox() {
    is_right_when_covered(true);
}

#[test]
fn a_covered_window_is_right_and_is_raised_without_a_window_manager() {
    is_right_when_covered(false);
}

#[test]
fn input_that_would_reach_another_window_is_refused() {
    let (mut client, mut display) = gtk(true);
    display.spawn(&format!("env ABOVE=1 {} Cover", app("gtk_app.py")));
    display.run("xdotool search --sync --onlyvisible --name Cover");
    client.refused("native_click", json!({ "x": 150, "y": 240 })).says("Cover").says("Nothing was done");
    assert_eq!(display.log(), "");
}

#[test]
fn a_cancelled_press_leaves_no_button_down() {
    // The app must outlive the server.
    let mut display = Display::start(false);
    display.spawn(&app("gtk_app.py"));
    let mut client = display.client();
    client.call("start_buffer", json!({ "target": "window:Orders" }));
    let call = client.begin("native_click", json!({ "x": 150, "y": 240, "hold_ms": 10_000 }));
    display.await_log("button-press 1");
    client.notify("notifications/cancelled", json!({ "requestId": call }));
    client.call("native_click", json!({ "x": 151, "y": 240, "button": "middle", "timeout_ms": 0 }));
    display.await_log("button-release 1 10 10\nbutton-press 2");
    client.begin("native_click", json!({ "x": 152, "y": 240, "hold_ms": 10_000 }));
    display.await_log("button-press 1 12");
    signal(client.pid(), "INT");
    display.await_log("button-release 1 12");
}

#[test]
fn dialogs_are_in_the_picture_and_other_windows_are_events() {
    let (mut client, display) = gtk(true);
    let dialog = client.call("native_click", json!({ "element": "Delete", "wait_text": "Really delete?" }));
    assert!(last_has(dialog.says("Confirm (").says("opened"), RED));
    client.click("Yes");
    display.await_log("answer True");
    client
        .call("native_click", json!({ "element": "Settings", "max_images": 0 }))
        .says("Preferences (")
        .has("changed", true);
    client
        .call("start_buffer", json!({ "target": "window:gtkapp", "window": "pref", "name": "pref" }))
        .has("size", json!([240, 120]));
    client.call("start_buffer", json!({ "target": "screen", "name": "all" })).has("source_size", json!([1920, 1080]));
    client.call("list_targets", json!({})).says("\"Preferences\" of");
    client.call("stop_buffer", json!({ "buffer": "b1" }));
    let mark = client.call("native_click", json!({ "element": "Close", "buffer": "pref" })).data["mark"].clone();
    client.verify(json!({ "buffer": "all", "since": mark })).says("closed").has("changed", true);
    client.verify(json!({ "buffer": "pref" })).has("source", "lost").says("was closed");
    act(&mut client, "focus", json!({ "text": "Orders", "buffer": "pref", "max_images": 1 }))
        .has("size", json!([640, 400]));
}

#[test]
fn a_dialogs_field_is_filled_a_new_title_is_a_change_and_its_owner_is_returned_to() {
    let (mut client, _display) = gtk(false);
    client.call("native_click", json!({ "element": "Find", "wait_text": "Done" }));
    act(&mut client, "fill", json!({ "element": "Search for", "text": "milk" }));
    act(&mut client, "press", json!({ "text": "Enter", "max_images": 0 })).says("Found milk").has("changed", true);
    act(&mut client, "focus", json!({ "text": "Find" }));
    client
        .call("native_click", json!({ "element": "Done", "max_images": 1 }))
        .has("source", "live")
        .has("size", json!([640, 400]));
}

#[test]
fn a_minimised_window_is_said_and_can_be_restored() {
    let (mut client, _display) = gtk(true);
    client.click("Minimise");
    wait_until("it is minimised", || client.call("view_frame", json!({})).data["source"] == "lost");
    client.verify(json!({})).says("minimised");
    client.refused("native_click", json!({ "x": 70, "y": 37 })).says("act `focus`");
    client.refused("start_buffer", json!({ "target": "window:Orders" })).says("minimised");
    act(&mut client, "focus", json!({ "text": "Orders", "max_images": 1 })).has("source", "live");
    client.call("native_click", json!({ "element": "Finish", "wait_text": "All done" })).has("text_status", "appeared");
}

#[test]
fn old_text_does_not_pass_a_password_is_not_echoed_and_a_hang_is_said() {
    let (mut client, display) = gtk(true);
    client.call("native_click", json!({ "element": "Finish", "wait_text": "All done" }));
    client
        .call("native_click", json!({ "element": "Nothing", "wait_text": "All done", "timeout_ms": 600 }))
        .has("text_status", "already_present");
    client.refused("native_click", json!({ "element": "Locked", "timeout_ms": 100 })).says("disabled");
    act(&mut client, "type", json!({ "element": "Password", "text": "hunter2\n", "expected": "a" })).omits("hunter2");
    display.await_log("entered hunter2");
    act(&mut client, "type", json!({ "element": "Name", "text": "me\tsesame" })).omits("sesame");
    let pid = descendants(client.pid()).iter().rfind(|process| process.command.contains("gtk_app.py")).unwrap().pid;
    signal(pid, "STOP");
    client.verify(json!({ "timeout_ms": 0 })).says("does not answer").has("settled", false);
    signal(pid, "SEGV");
    signal(pid, "CONT");
    wait_until("the crash is told", || client.verify(json!({})).text.contains("the app ended"));
}

#[test]
fn a_running_app_is_reused_and_never_ended() {
    let mut display = Display::start(true);
    let mut client = display.client();
    let waiting = client.begin("start_buffer", json!({ "target": "window:Orders" }));
    let pid = display.spawn(&app("gtk_app.py"));
    client.finish(waiting).has("source", "live");
    client.call("start_buffer", json!({ "target": "window:Orders", "launch": "touch ran" }));
    ["b1", "b2"].iter().for_each(|name| _ = client.call("stop_buffer", json!({ "buffer": name })));
    assert!(!client.path("ran").exists() && running().iter().any(|process| process.pid == pid));
    // A title that only mentions the name is not the app.
    client
        .refused("start_buffer", json!({ "target": "window:Ord", "launch": "echo no such crate; exit 7" }))
        .says("7")
        .says("| no such crate");
    client.refused("start_buffer", json!({ "target": "window:Odrers", "timeout_ms": 200 })).says("\"Orders\"");
}

#[test]
fn an_app_is_started_from_its_path_on_a_private_display_and_dies_with_the_server() {
    use std::os::unix::fs::PermissionsExt;
    let mut client = Client::start();
    let program = client.put("My $App.app/Contents/MacOS/run", format!("#!/bin/sh\n{}", app("qt_app.py")));
    std::fs::set_permissions(program, std::fs::Permissions::from_mode(0o700)).unwrap();
    client.call("start_buffer", json!({ "target": "My $App.app" })).has("size", json!([640, 400]));
    client.call("list_elements", json!({})).says("button \"Save\"");
    let started = descendants(client.pid());
    assert!(started.iter().any(|process| process.command.starts_with("Xvfb")));
    signal(client.pid(), "KILL");
    wait_until("all that was started has ended", || !any_alive(&started));
}

#[test]
fn what_cannot_be_recorded_or_read_is_said() {
    Client::start().refused("start_buffer", json!({ "target": "screen" })).says("DISPLAY").says("`launch`");
    let with = |name: &str, value: &str| Client::start_with(|command, _| _ = command.env(name, value));
    with("WAYLAND_DISPLAY", "wayland-none").refused("start_buffer", json!({ "target": "window:a" })).says("Wayland");
    let mut guarded = with("AFTERIMAGE_NO_EXEC", "1");
    guarded.put("a.exe", "");
    for arguments in [json!({ "target": "window:a", "launch": "true" }), json!({ "target": "a.exe" })] {
        guarded.refused("start_buffer", arguments).says("NO_EXEC");
    }
    let (mut client, display) = with_app(false, "window:Plain", "xterm -T Plain -e sh -c 'cat >> $LOG'");
    client.refused("list_elements", json!({})).says("no accessibility tree");
    act(&mut client, "type", json!({ "x": 50, "y": 50, "text": "Hi 1!\n", "wait_text": "Hi" }))
        .has("text_status", "unavailable");
    display.await_log("Hi 1!");
    drop(display);
    wait_until("the loss is noticed", || client.call("view_frame", json!({})).data["source"] == "lost");
}

#[test]
fn what_is_covered_or_not_drawn_is_neither_clicked_nor_new() {
    let (mut client, display) = gtk(true);
    client.refused("native_click", json!({ "element": "Under", "timeout_ms": 100 })).says("covered");
    client.call("list_elements", json!({})).omits("Ghost");
    client.call("native_click", json!({ "element": "Delete", "wait_text": "Really" }));
    client.call("list_elements", json!({ "query": "Ready" })).says("[covered]");
    let closed = client.call("native_click", json!({ "element": "No", "wait_text": "Ready" }));
    assert_ne!(closed.data["text_status"], "appeared");
    assert_eq!(display.log(), "answer False\n");
}

#[test]
fn gtk_4_has_elements_though_it_knows_no_windows_place() {
    let (mut client, _display) = with_app(true, "window:Four", &app("gtk4_app.py"));
    client
        .call("native_click", json!({ "element": "Finish", "wait_text": "All done" }))
        .has("text_status", "appeared")
        .omits("Hidden");
    client.call("list_elements", json!({})).omits("Hidden");
}
