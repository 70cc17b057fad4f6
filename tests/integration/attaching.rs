//! `cdp:`, on a browser that a person or a Playwright script runs.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::others::{Listener, chromium, gate, relay};
use crate::harness::{Client, GREEN, Site, free_port, node, wait_until};

const PAGE: &str =
    "<title>Orders</title><button onclick='toast()'>Save</button> <button onclick='say(confirm())'>Delete</button>";

#[test]
fn a_playwright_script_is_recorded_and_not_disturbed() {
    let (mut client, site, port) = (Client::start(), Site::start(), free_port());
    let mut script = node("drive.cjs");
    script.args([chromium(), port.to_string(), site.page(PAGE)]);
    let mut script = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (script.stdin.take().unwrap(), BufReader::new(script.stdout.take().unwrap()).lines());
    let mut step = move |name: &str| {
        writeln!(input, "{name}").unwrap();
        assert_eq!(output.next().unwrap().unwrap(), "900x600 false");
    };
    step("open");
    client.call("start_buffer", json!({ "target": format!("cdp:{port}") })).has("size", json!([900, 600]));
    for _ in 0..2 {
        client.call("mark_action", json!({}));
        step("save");
        client
            .verify(json!({ "wait_text": "Saved", "wait_text_gone": "Saved" }))
            .has("text_status", "appeared")
            .shows(&[Some(GREEN), None]);
        // Its dialog is its own to answer, and its next page is recorded when this one closes.
        step("confirm");
        step("next");
        wait_until("the new page is recorded", || {
            let reply = client.call("view_frame", json!({}));
            reply.data["source"] == "live" && reply.data["size"] == json!([900, 600])
        });
    }
    client.call("stop_buffer", json!({}));
    step("save");
    drop(step);
    assert!(script.wait().unwrap().success());
}

#[test]
fn a_tab_is_chosen_and_left_as_it_was_on_a_dense_screen() {
    let (mut client, site) = (Client::start(), Site::start());
    let inner = site.page("<button onclick='say(`Inside`)'>Framed</button>");
    let browser = Listener::chrome(
        &site.page("<title>Mail</title>"),
        &["--force-device-scale-factor=2", "--window-size=600,500"],
    );
    let orders = site.page(&format!(
        "{PAGE}<br><iframe src={inner}></iframe><script>console.error('Old'); onresize = () => say('Resized')</script>"
    ));
    browser.ask(&format!("PUT /json/new?{orders}"));
    wait_until("both tabs have loaded", || {
        ["Mail", "Orders"].iter().all(|title| browser.ask("GET /json").contains(title))
    });
    let target = |more: Value| {
        let mut arguments = more;
        arguments["target"] = json!(format!("cdp:{}", browser.port));
        arguments
    };
    client.refused("start_buffer", target(json!({}))).says("several tabs").says("Mail").says("`window`");
    client
        .refused("start_buffer", target(json!({ "window": "Bank", "timeout_ms": 300 })))
        .says("No tab matches")
        .says("Orders");
    client.refused("start_buffer", target(json!({ "viewport": "500x500" }))).says("left as it is");
    let first = client.call("start_buffer", target(json!({ "window": "orders" })));
    assert_eq!(first.says("Also open").omits("Old").data["source_size"][0], 1200);
    for (element, text) in [("Framed", "Inside"), ("Save", "Saved")] {
        client.call("native_click", json!({ "element": element, "wait_text": text })).has("text_status", "appeared");
    }
    client.refused("act", json!({ "action": "resize", "text": "500x500" })).says("keeps its size");
    client.call("act", json!({ "action": "focus", "text": "Mail" })).says("Recording \"tab");
    client.call("list_elements", json!({})).omits("Save");
    client.call("stop_buffer", json!({}));
    client.call("start_buffer", target(json!({ "window": orders })));
    client.call("list_elements", json!({})).says("Inside").omits("Resized");
}

#[test]
fn a_frozen_tab_stalls_no_other_and_a_hidden_one_is_not_called_still() {
    let (mut client, site) = (Client::start(), Site::start());
    let browser = Listener::chrome(&site.page(PAGE), &[]);
    let frozen =
        site.page("<title>Frozen</title><script>setTimeout(() => { for (;;) Atomics.pause?.() }, 300)</script>");
    browser.ask(&format!("PUT /json/new?{}", Site::elsewhere(&frozen)));
    wait_until("both tabs have loaded", || {
        ["Frozen", "Orders"].iter().all(|title| browser.ask("GET /json").contains(title))
    });
    client.call("start_buffer", json!({ "target": format!("cdp:{}", browser.port), "window": "Orders" }));
    client.call("act", json!({ "action": "focus", "text": "Orders" }));
    client.call("native_click", json!({ "element": "Save", "wait_text": "Saved" })).has("text_status", "appeared");
    let tabs: Value = serde_json::from_str(&browser.ask("GET /json")).unwrap();
    let other = tabs.as_array().unwrap().iter().find(|tab| tab["title"] == "Frozen").unwrap();
    browser.ask(&format!("GET /json/activate/{}", other["id"].as_str().unwrap()));
    wait_until("the tab is said to be hidden", || {
        client.verify(json!({ "timeout_ms": 0 })).text.contains("The tab is hidden")
    });
    client.refused("act", json!({ "action": "focus", "text": "Frozen" })).says("does not answer");
}

#[test]
fn a_discarded_tab_is_refused_with_a_way_to_load_it() {
    let (mut client, site) = (Client::start(), Site::start());
    let orders = site.page(PAGE);
    let browser = Listener::chrome(&orders, &[]);
    wait_until("the tab has loaded", || browser.ask("GET /json").contains("Orders"));
    let start = |window: &str| json!({ "target": format!("cdp:{}", browser.port), "window": window });
    // The browser's own page for discarding tabs must be switched on first.
    let enable = "document.querySelector('chrome-urls-app').shadowRoot.querySelector('cr-button').click() ?? true";
    let discard = "import('chrome://discards/discards.js').then(async (page) => {
        const tabs = page.getOrCreateDetailsProvider(), { infos } = await tabs.getTabDiscardsInfo();
        await tabs.discardById(infos.find((tab) => tab.title === 'Orders').id, 1) })";
    for (page, script) in [("chrome-urls", enable), ("discards", discard)] {
        browser.ask(&format!("PUT /json/new?chrome://{page}"));
        client.call("start_buffer", start(&format!("chrome://{page}")));
        client.call("capture_on_event", json!({ "events": [format!("custom:{script}")] }));
        client.call("stop_buffer", json!({}));
    }
    client.refused("start_buffer", start(&orders)).says("discarded").says("act `focus`").says(&orders);
    client.call("start_buffer", start("chrome://discards"));
    client.call("act", json!({ "action": "focus", "text": orders }));
    client.call("native_click", json!({ "element": "Save", "wait_text": "Saved" })).has("text_status", "appeared");
}

#[test]
fn a_cloud_browsers_key_works_and_is_in_no_reply_and_no_file() {
    let (mut client, site) = (Client::start(), Site::start());
    let browser = Listener::chrome(&site.page(PAGE), &[]);
    let version: Value = serde_json::from_str(&browser.ask("GET /json/version")).unwrap();
    let path = version["webSocketDebuggerUrl"].as_str().unwrap().split_once("/devtools").unwrap().1;
    let port = gate(browser.port, "bWU6cmlnaHQtc2VjcmV0");
    let target = |login: &str| json!({ "target": format!("cdp:ws://me:{login}@127.0.0.1:{port}/devtools{path}"), "window": "page0" });
    client.refused("start_buffer", target("wrong-secret")).says("401").omits("secret");
    client
        .refused("start_buffer", json!({ "target": "wss://cloud.invalid/?key=a-secret" }))
        .says("cdp:")
        .omits("secret");
    client.call("start_buffer", target("right-secret")).omits("secret");
    client.call("native_click", json!({ "element": "Save", "expected": "a toast" })).omits("secret");
    client.call("list_targets", json!({})).omits("secret");
    client.judge("c1", "fail");
    client.call("stop_buffer", json!({ "keep": true }));
    for file in crate::durability::files_in(&client.path(".afterimage")) {
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("right-secret"), "{file:?}");
    }
    client.refused("start_buffer", json!({ "target": format!("cdp:{}", free_port()) })).says("--remote-debugging-port");
    client
        .refused("start_buffer", json!({ "target": format!("cdp:{}", site.port()) }))
        .says("not a browser's debugging port");
}

/// The port of chrome://inspect/#remote-debugging, in front of `browser`. It serves no page, and lets only its second
/// debugger in. Chrome's own needs a window, a person and the port 9222.
fn inspect_port(browser: &Listener) -> u16 {
    let version: Value = serde_json::from_str(&browser.ask("GET /json/version")).unwrap();
    let id = version["webSocketDebuggerUrl"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
    let (listener, inner) = (TcpListener::bind("127.0.0.1:0").unwrap(), browser.port);
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        let mut prompts = 0;
        for mut outer in listener.incoming().flatten() {
            let head = BufReader::new(&outer).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let head = head.collect::<Vec<_>>().join("\r\n");
            let is_debugger = head.starts_with("GET /devtools/browser ");
            prompts += u32::from(is_debugger);
            if is_debugger && prompts == 2 {
                let mut inner = TcpStream::connect(("127.0.0.1", inner)).unwrap();
                write!(inner, "{}\r\n\r\n", head.replacen("/browser ", &format!("/browser/{id} "), 1)).unwrap();
                relay(outer, inner);
            } else {
                let status = if is_debugger { "403 Forbidden" } else { "404 Not Found" };
                let _ = write!(outer, "HTTP/1.1 {status}\r\nContent-Length:0\r\nConnection: close\r\n\r\n");
            }
        }
    });
    port
}

#[test]
fn a_chrome_that_asks_its_user_is_asked_once_for_each_start() {
    let (mut client, site) = (Client::start(), Site::start());
    let browser = Listener::chrome(&site.page(PAGE), &[]);
    let start = json!({ "target": format!("cdp:{}", inspect_port(&browser)), "window": "page0", "launch": "false" });
    client.refused("start_buffer", start.clone()).says("press Allow");
    client.call("start_buffer", start).has("source", "live");
}
