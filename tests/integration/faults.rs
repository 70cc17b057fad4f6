//! Pages that hang, browsers that die or misbehave, and servers that are ended.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::harness::processes::{any_alive, browser_of, descendants, signal};
use crate::harness::{Client, GREEN, Site, on_page, wait_until};

/// A server whose browser is this shell script.
fn with_browser(script: &str) -> Client {
    Client::start_with(|command, project| {
        let path = project.join("browser");
        std::fs::write(&path, format!("#!/bin/bash\n{script}")).unwrap();
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        command.env("AFTERIMAGE_BROWSER", path);
    })
}

#[test]
fn a_page_that_hangs_is_not_called_still() {
    let (mut client, _site) =
        on_page("<button onclick='say(`Working`); setTimeout(() => { for (;;); }, 100)'>Hang</button>");
    let reply = client.call("native_click", json!({ "element": "Hang", "timeout_ms": 1500 }));
    assert!(reply.has("settled", false).has("timed_out", true).says("does not answer").warns("gap"));
    client.refused("native_click", json!({ "element": "Hang" })).says("does not answer");
    let started = descendants(client.pid());
    client.call("stop_buffer", json!({}));
    wait_until("the browser is gone", || !any_alive(&started));
}

#[test]
fn a_crashed_page_is_lost_until_it_is_opened_again() {
    let (mut client, site) = on_page("<h1>Alive</h1>");
    descendants(client.pid())
        .iter()
        .filter(|process| process.command.contains("--type=renderer"))
        .for_each(|process| signal(process.pid, "KILL"));
    client
        .verify(json!({ "wait_text": "Never", "wait_text_gone": "Alive", "timeout_ms": 30_000 }))
        .has("text_status", "unavailable")
        .has("text_gone", json!(null))
        .has("source", "lost")
        .says("the page crashed");
    client.call("act", json!({ "action": "open", "text": site.page("<h1>Again</h1>") }));
    wait_until("it is live", || client.call("view_frame", json!({})).data["source"] == "live");
    client.verify(json!({ "wait_text": "Again" })).has("text_status", "appeared");
}

#[test]
fn no_browser_or_profile_outlives_the_server() {
    let site = Site::start();
    for ending in ["stdin", "INT", "TERM", "KILL"] {
        let mut client = Client::start();
        client.call("start_buffer", json!({ "target": site.page("<h1>Page</h1>") }));
        let (started, browser) = (descendants(client.pid()), browser_of(client.pid()));
        let profile = browser.command.split(' ').find_map(|word| word.strip_prefix("--user-data-dir=")).unwrap();
        assert!(started.len() > 2 && Path::new(profile).exists());
        // A frozen browser cannot notice by itself that its pipe has closed.
        signal(browser.pid, "STOP");
        if ending == "stdin" {
            client.close_input()
        } else {
            signal(client.pid(), ending)
        }
        assert_eq!(client.child.as_mut().unwrap().wait().unwrap().success(), ending != "KILL");
        wait_until(ending, || !any_alive(&started) && !Path::new(profile).exists());
    }
}

#[test]
fn a_cancelled_start_leaves_no_browser() {
    let (mut client, site) = (Client::start(), Site::start());
    let id = client.begin("start_buffer", json!({ "target": site.url("slow?30000") }));
    wait_until("the browser runs", || descendants(client.pid()).len() > 2);
    client.notify("notifications/cancelled", json!({ "requestId": id }));
    wait_until("the browser is gone", || descendants(client.pid()).is_empty());
    client.call("list_targets", json!({})).says("No buffer is running");
}

#[test]
fn a_browser_that_exits_at_launch_is_quoted() {
    let mut client = with_browser("echo 'FATAL: No usable sandbox!' >&2; exit 1");
    client.refused("start_buffer", json!({ "target": "about:blank" })).says("No usable sandbox!").says("--no-sandbox");
}

#[test]
fn a_missing_browser_is_reported_with_its_remedy() {
    let mut client = Client::start_with(|command, _| _ = command.env("AFTERIMAGE_BROWSER", "/no/such/browser"));
    client.call("list_targets", json!({})).says("chromium: not ready").says("Set AFTERIMAGE_BROWSER");
    client.refused("start_buffer", json!({ "target": "about:blank" })).says("/no/such/browser");
}

#[test]
fn a_server_that_is_not_running_is_named() {
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut client = Client::start();
    client
        .refused("start_buffer", json!({ "target": address.to_string() }))
        .says("ERR_CONNECTION_REFUSED")
        .says("Start the app's server");
    assert!(descendants(client.pid()).is_empty());
}

#[test]
fn screenshots_stand_in_for_a_broken_stream_until_it_works() {
    let listing = Client::start().call("list_targets", json!({})).text;
    let real = listing.split_once("chromium: ready (").unwrap().1.split_once(')').unwrap().0;
    // The real browser, behind a filter that spoils the command while the file `fixed` is missing.
    let mut client = with_browser(&format!(
        r#"spoil() {{ while IFS= read -r -d '' message; do
             [ -e "${{0%/*}}/fixed" ] || message=${{message/Page.startScreencast/Page.noSuchCommand}}; printf '%s\0' "$message"; done; }}
           exec '{real}' "$@" 3< <(spoil <&3)"#
    ));
    let site = Site::start();
    client
        .call("start_buffer", json!({ "target": site.page("<button onclick='toast(`Saved`, 1500)'>Save</button>") }))
        .has("source", "fallback");
    client.click("Save");
    client.await_title("Gone");
    let reply = client.verify(json!({}));
    assert!(reply.shows(&[Some(GREEN), None]).says("samples every").says("screenshots stand in").warns("gap"));
    std::fs::write(client.project.path().join("fixed"), "").unwrap();
    wait_until("the stream is back", || client.call("list_targets", json!({})).data["buffers"][0]["source"] == "live");
}
