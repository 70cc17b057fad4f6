//! `launch`: dev servers that are quick, slow, broken or already there.

use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::harness::display::app;
use crate::harness::phone::{Adb, Phone};
use crate::harness::processes::{any_alive, descendants};
use crate::harness::{Client, GREEN, Site, fixture, free_port, tool, wait_until};

fn server(host: &str, port: u16) -> String {
    format!("/usr/bin/python3 {} {host} {port}", fixture("server.py"))
}

fn start(port: u16, launch: &str) -> Value {
    json!({ "target": format!("localhost:{port}"), "launch": launch })
}

fn is_open(port: u16) -> bool {
    TcpStream::connect(("localhost", port)).is_ok()
}

#[test]
fn vite_reloads_shows_its_errors_and_ends_with_its_last_buffer() {
    let (mut client, port) = (Client::start(), free_port());
    client.put("web/index.html", "<h1></h1><script type=module src=/main.js></script>");
    let write = |client: &Client, text: &str| {
        client
            .put("web/main.js", format!("document.querySelector('h1').textContent = {text}; import.meta.hot.accept()"));
    };
    write(&client, "import.meta.env.VITE_WORD");
    let mut vite = start(port, &format!("{} --port {port} --strictPort", tool("node/node_modules/.bin/vite")));
    (vite["cwd"], vite["env"]) = (json!("web"), json!(["VITE_WORD=First"]));
    while client.call("start_buffer", vite.clone()).data["source"] == "starting" {}
    client.verify(json!({ "wait_text": "First" })).has("text_status", "appeared");
    client.call("mark_action", json!({}));
    write(&client, "'Second'");
    client.verify(json!({ "wait_text": "Second" })).has("text_status", "appeared");
    client.call("mark_action", json!({}));
    write(&client, "'Third");
    let reply = client.verify(json!({ "wait_text": "invalid JS syntax" }));
    reply.has("text_status", "appeared").says("error from `launch`").omits("[3");

    let started = descendants(client.pid());
    client.call(
        "start_buffer",
        json!({ "target": format!("127.0.0.1:{port}"), "launch": "touch again", "name": "other" }),
    );
    client.call("stop_buffer", json!({ "buffer": "b1" }));
    assert!(is_open(port) && !client.path("again").exists());
    client.call("stop_buffer", json!({}));
    wait_until("all has ended", || !any_alive(&started));
}

#[test]
fn one_that_fails_or_never_listens_says_what_it_printed() {
    let (mut client, port, other) = (Client::start(), free_port(), free_port());
    client
        .refused("start_buffer", start(port, "echo building; echo no such module >&2; exit 3"))
        .says("exit status: 3")
        .says("| no such module");
    let mut elsewhere =
        start(port, &format!("echo ready at http://localhost:{other}/; {}", server("127.0.0.1", other)));
    elsewhere["timeout_ms"] = json!(1500);
    client
        .refused("start_buffer", elsewhere)
        .says("not up within 1500 ms")
        .says(&format!("other addresses: http://localhost:{other}/"));
    wait_until("it has ended", || descendants(client.pid()).is_empty());
    // Something that is no web server has the port.
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    std::thread::spawn(move || taken.incoming().for_each(drop));
    client.refused("start_buffer", start(port, &server("127.0.0.1", port))).says("Its port is in use");
    client.refused("start_buffer", json!({ "target": "cli:true", "launch": "true" })).says("takes no `launch`");
}

#[test]
fn a_slow_one_is_starting_and_is_waited_for_after_exit_0() {
    let (mut client, port) = (Client::start(), free_port());
    client.put("index.html", "Ready");
    let slow = start(
        port,
        &format!(
            "echo compiling; echo >>runs; (until [ -e go ]; do sleep 0.05; done; {}) &",
            server("127.0.0.1", port)
        ),
    );
    client.call("start_buffer", slow.clone()).has("source", "starting").says("| compiling");
    client.refused("view_frame", json!({})).says("b1 is still starting");
    client.call("list_targets", json!({})).says("starting");
    client.refused("start_buffer", json!({ "target": slow["target"], "mobile": true })).says("with other arguments");
    client.put("go", "");
    client.call("start_buffer", slow).has("buffer", "b1").has("source", "live");
    assert_eq!(std::fs::read_to_string(client.path("runs")).unwrap(), "\n");
    drop(client);
    wait_until("it has ended with the killed server", || !is_open(port));
}

#[test]
fn ipv6_a_proxy_and_a_self_signed_certificate_are_no_obstacle() {
    let (port, proxy) = (free_port(), format!("http://127.0.0.1:{}", free_port()));
    let mut client = Client::start_with(|command, _| {
        _ = command
            .envs([("https_proxy", &proxy), ("HTTPS_PROXY", &proxy)])
            .env_remove("no_proxy")
            .env_remove("NO_PROXY")
    });
    client.put("index.html", "Secure");
    let host = if TcpListener::bind("[::1]:0").is_ok() { "::1" } else { "127.0.0.1" };
    let certificate =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=dev -keyout key -out crt";
    let launch = format!("{certificate} && cat key >>crt && {} crt", server(host, port));
    for browser in ["chromium", "firefox"] {
        let secure = json!({ "target": format!("https://localhost:{port}"), "launch": launch, "browser": browser, "name": browser });
        while client.call("start_buffer", secure.clone()).data["source"] == "starting" {}
        client.call("list_elements", json!({ "buffer": browser })).says("Secure");
    }
}

#[test]
fn a_page_and_a_window_are_checked_from_one_mark() {
    let (mut client, site) = (Client::start(), Site::start());
    client.call("start_buffer", json!({ "target": "window:Orders", "launch": app("gtk_app.py"), "name": "native" }));
    let page = site.page("<button onclick='toast(`Synced`)'>Sync</button>");
    client.call("start_buffer", json!({ "target": page, "launch": "touch needless", "name": "web" }));
    let mark = client.call("mark_action", json!({})).data["mark"].clone();
    for (buffer, element) in [("native", "Save"), ("web", "Sync")] {
        client.call("native_click", json!({ "buffer": buffer, "element": element }));
    }
    for buffer in ["native", "web"] {
        let look = json!({ "buffer": buffer, "since": mark });
        wait_until("the message has passed", || client.verify(look.clone()).messages() == [Some(GREEN), None]);
        client.verify(json!({ "buffer": buffer, "since": mark, "expected": "a message" })).says("Check c");
    }
    assert!(!client.path("needless").exists());
}

#[test]
fn a_device_is_waited_for_too() {
    let (adb, phone) = (Adb::reserve(), Phone::new(json!({})));
    adb.client()
        .call("start_buffer", json!({ "target": "android", "launch": format!("adb connect {}", phone.serial) }))
        .has("source", "live");
}
