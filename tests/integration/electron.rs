//! An Electron app's native dialogs, menus and windows, on the real binary.

use serde_json::{Value, json};

use crate::harness::{Client, Reply, fixture, free_port, tool, wait_until};

/// A busy machine takes seconds to open the first native window. No step waits this long unless it fails.
const PATIENCE_MS: u32 = 30_000;

/// It gets a private display.
fn start(target: impl FnOnce(u16) -> String) -> Client {
    let (port, program, app) = (free_port(), tool("electron/bin/electron"), fixture("notes_electron.js"));
    let flags = format!("--no-sandbox --disable-gpu --disable-background-networking --remote-debugging-port={port}");
    let (mut client, start) =
        (Client::start(), json!({ "target": target(port), "launch": format!("'{program}' {flags} '{app}'") }));
    wait_until("it has started", || client.call("start_buffer", start.clone()).data["source"] == "live");
    await_listing(&mut client, "Delete note");
    client
}

#[track_caller]
fn await_listing(client: &mut Client, text: &str) {
    wait_until(text, || {
        let call = client.begin("list_elements", json!({}));
        let reply = client.finish(call);
        !reply.is_error && reply.text.contains(text)
    });
}

#[track_caller]
fn expect(client: &mut Client, tool: &str, mut arguments: Value, text: &str) -> Reply {
    (arguments["wait_text"], arguments["timeout_ms"]) = (json!(text), json!(PATIENCE_MS));
    let reply = client.call(tool, arguments);
    reply.has("text_status", "appeared");
    reply
}

#[track_caller]
fn click(client: &mut Client, element: &str, text: &str) -> Reply {
    expect(client, "native_click", json!({ "element": element }), text)
}

#[test]
fn one_buffer_has_the_page_its_menus_its_dialogs_and_its_other_windows() {
    let mut client = start(|port| format!("cdp:{port}"));
    expect(&mut client, "act", json!({ "action": "press", "text": "Ctrl+E" }), "Note exported");
    click(&mut client, "File menu", "Archive").says("a native menu opened");
    click(&mut client, "Archive", "Note archived");

    // The page is white in its middle, and the dialog is not.
    let is_white =
        |reply: &Reply| reply.images().last().unwrap().get_pixel(320, 200).0.iter().all(|&level| level > 252);
    assert!(is_white(&client.call("view_frame", json!({}))));
    click(&mut client, "Delete note", "This cannot be undone").says("Are you sure?");
    assert!(!is_white(&client.call("view_frame", json!({}))));
    client.verify(json!({ "wait_text": "Note erased", "timeout_ms": 0 })).has("text_status", "unavailable");
    click(&mut client, "Erase", "Note erased");

    click(&mut client, "Settings", "Done").says("Preferences");
    click(&mut client, "Done", "Delete note");
}

#[test]
fn its_window_has_the_pages_controls_and_its_dialogs_text() {
    let mut client = start(|_| "window:Notes".into());
    client.click("Delete note");
    await_listing(&mut client, "This cannot be undone");
    client.click("Keep");
    await_listing(&mut client, "Note kept");
}
