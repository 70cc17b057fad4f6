//! The system's own editor, on the real desktop of macOS or Windows. It takes the keyboard, so it runs only when asked:
//! `tools/test native -- --ignored`.

use serde_json::json;

use crate::harness::Client;

#[test]
#[ignore = "it uses the desktop of whoever runs it"]
fn the_systems_editor_is_recorded_typed_into_and_read() {
    let mut client = Client::start();
    let file = client.put("afterimage-note.txt", "");
    let editor =
        if cfg!(windows) { "notepad.exe" } else { "/System/Applications/TextEdit.app/Contents/MacOS/TextEdit" };
    let launch = format!("{editor} \"{}\"", file.display());
    client.call("start_buffer", json!({ "target": "window:afterimage-note", "launch": launch })).has("source", "live");
    let (width, height) = client.call("view_frame", json!({})).sizes()[0];
    let typing = json!({ "action": "type", "x": width / 2, "y": height / 2, "text": "Grüße 日本", "max_images": 1 });
    client.call("act", typing).has("changed", true);
    client.call("list_elements", json!({})).says("Grüße 日本");
    client.call("stop_buffer", json!({}));
}
