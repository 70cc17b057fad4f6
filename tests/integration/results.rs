//! A reply tells what a person would: the real result, each thing once, and what came too late for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::harness::{Client, GREEN, Reply, on_page, wait_until};

fn click(client: &mut Client, element: &str, mut more: Value) -> Reply {
    more["element"] = element.into();
    client.call("native_click", more)
}

const LATER: &str = "<p>Status: Open<p id=o>Status: Open</p><button onclick=\"o.textContent = 'Status: Done'\">Finish</button><script>\
    setInterval(async () => { if ((await (await fetch('/page1.html')).text()).includes('undo')) undo() }, 100);\
    undo = () => { if (document.title != 'Undone') o.textContent = 'Status: Open'; requestAnimationFrame(() => setTimeout(() => document.title = 'Undone', 200)) }</script>";

#[test]
fn a_late_result_leads_the_next_reply_and_holds_up_a_pass() {
    for when in ["before the verdict", "after the verdict", "told first"] {
        let (mut client, site) = on_page(LATER);
        click(&mut client, "Finish", json!({ "expected": "It is done" })).says("Status: Done");
        if when == "after the verdict" {
            client.judge("c1", "pass").omits("Late result");
        }
        site.page("undo");
        client.await_title("Undone");
        if when != "before the verdict" {
            let next = client.call("view_frame", json!({}));
            assert!(next.text.starts_with("Late result of c1") && next.says("Status: Open").warns("late_result"));
            client.call("view_frame", json!({})).omits("Late result");
        }
        let has_passed = |client: &Client| client.run(&["report"]).0 == 0;
        if when == "before the verdict" {
            assert!(client.judge("c1", "pass").says("stays pending").warns("late_result"));
        }
        assert!(!has_passed(&client), "{when}");
        client.judge("c1", "pass").omits("stays pending");
        assert!(has_passed(&client), "{when}");
    }
}

#[test]
fn a_result_that_comes_during_a_later_call_takes_a_pass_back() {
    let (mut client, site) = on_page(&LATER.replace("= 'Status: Open'", "= 'It failed'"));
    click(&mut client, "Finish", json!({ "expected": "It is done" }));
    client.judge("c1", "pass");
    let waiting = client.begin("verify_from_buffer", json!({ "wait_text": "failed" }));
    site.page("undo");
    client.finish(waiting).says("Late result of c1");
    assert_ne!(client.run(&["report"]).0, 0);
}

#[test]
fn a_toast_that_only_leaves_is_no_late_result() {
    let (mut client, _site) = on_page(
        "<button onclick=\"toast('Saved', 1500); setTimeout(() => document.title = 'Left', 2000)\">Save</button>",
    );
    click(&mut client, "Save", json!({ "expected": "A toast" }));
    client.await_title("Left");
    client.judge("c1", "pass").omits("ate result");
    assert_eq!(client.run(&["report"]).0, 0);
}

#[test]
fn a_span_can_be_named_by_its_time_and_its_length() {
    let (mut client, _site) =
        on_page("<button onclick=\"toast('Saved', 600); setTimeout(say, 1500, 'Later')\">Save</button>");
    click(&mut client, "Save", json!({ "wait_text": "Later" }));
    let ask_all = |client: &mut Client| {
        let early = client.verify(json!({ "since": "m1", "span_ms": 1200, "wait_text": "Later" }));
        early.has("text_status", "absent").shows(&[Some(GREEN), None]).says("the span's end");
        client.verify(json!({ "since": "m1", "span_ms": 400 })).shows(&[Some(GREEN)]);
        for since in ["30s", "0:00"] {
            client.verify(json!({ "since": since, "wait_text": "Saved" })).has("text_status", "appeared");
        }
        client.verify(json!({ "since": "1ms", "wait_text": "Saved", "timeout_ms": 0 })).has("text_status", "absent");
        client.refused("verify_from_buffer", json!({ "since": "59:00" })).says("ends before");
    };
    ask_all(&mut client);
    client.call("stop_buffer", json!({ "keep": true }));
    client.call("start_buffer", json!({ "target": ".afterimage/buffers/b1" }));
    ask_all(&mut client);
}

#[test]
fn only_what_differs_from_the_last_image_is_sent_on_request() {
    let (mut client, _site) = on_page("<button onclick=\"o.textContent = 'Sent'\">Send</button><p id=o>Draft");
    let reply = click(&mut client, "Send", json!({ "screen": "changes", "settle_ms": 100 }));
    let [(width, height)] = reply.says("where it differs").says("new: \"Sent\"  gone: \"Draft\"").sizes()[..] else {
        panic!()
    };
    assert!(width <= 400 && height <= 400, "{}", reply.text);
    assert!(client.verify(json!({ "screen": "changes" })).says("just as in your last image").files.is_empty());
    assert_eq!(client.verify(json!({})).sizes(), [(1280, 720)]);
}

#[test]
fn stacked_toasts_are_each_told_once_and_a_counter_is_one_line() {
    let (mut client, _site) = on_page(
        "<button id=b>Import</button><p id=n></p><div id=t style='position: fixed; right: 20px; top: 20px; width: 300px'></div><script>\
        b.onclick = () => { for (let i = 0; i < 8; i++) setTimeout(() => n.textContent = `Read ${i * 111}`, i * 500);\
        ['No date', 'A duplicate', 'No amount', 'Too long', 'Bad code'].forEach((text, i) => setTimeout(() => {\
          const box = t.appendChild(document.createElement('div'));\
          box.style = 'background: #a22; color: #fff; padding: 14px; margin: 8px'; box.textContent = text;\
          setTimeout(() => box.remove(), 1200) }, i * 800)); setTimeout(() => document.title = 'Over', 4800) }</script>",
    );
    client.click("Import");
    client.await_title("Over");
    let reply = client.verify(json!({}));
    let texts: Vec<&Value> =
        reply.passing().iter().map(|state| &state["text"]).filter(|text| *text != "Read 0 Read 777").collect();
    assert_eq!(texts, ["No date", "A duplicate", "No amount", "Too long", "Bad code"], "{}", reply.text);
    assert!(reply.says("changing, 8 values").says("a sheet").passing().iter().all(|state| state["image"].is_u64()));
    assert_eq!(reply.files.len(), 4);
}

#[test]
fn a_new_page_is_quoted_from_its_alert_on_and_a_blank_one_is_said_in_words() {
    let (mut client, site) = on_page("<h1>Home</h1>");
    let page = site.page(
        "<script>new SharedWorker('/page.js'); setTimeout(() => document.body.innerHTML = \
        '<p>Menu<p>Name<p>Town<p>Street<p role=alert>The codes differ.<footer>API</footer>', 700)</script>",
    );
    let reply = client.call("act", json!({ "action": "open", "text": page, "wait_text": "codes differ" }));
    reply.says("new: \"The codes differ.\" \"Menu\"").says("all white").has("settled", true);
    assert_eq!(reply.files.len(), 1, "{}", reply.text);
}

#[test]
fn a_colour_that_the_click_left_is_a_change_and_a_hover_is_not() {
    let (mut client, _site) = on_page(
        "<style>button { font-size: 30px; border: 0; background: #eee } button:hover { background: #ccc } .on { color: #e0245e }</style>\
        <button onclick=\"classList.toggle('on')\">Like</button> <button>Dead</button>\
        <button onclick=\"insertAdjacentHTML('beforeend', '<i class=ripple style=left:3px></i>')\">Ripple</button>",
    );
    for (element, changed) in [("Like", true), ("Like", true), ("Dead", false), ("Ripple", false)] {
        click(&mut client, element, json!({ "timeout_ms": 1500 })).has("changed", changed);
    }
}

/// The port of a WebSocket server that answers a message once the test says so.
fn socket_server(may_answer: std::sync::mpsc::Receiver<()>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let head = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let key = head.filter_map(|line| Some(line.strip_prefix("Sec-WebSocket-Key: ")?.to_owned())).last().unwrap();
        let accept = tokio_tungstenite::tungstenite::handshake::derive_accept_key(key.as_bytes());
        write!(
            stream,
            "HTTP/1.1 101 \r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {accept}\r\n\r\n"
        )
        .unwrap();
        may_answer.recv().unwrap();
        stream.write_all(b"\x81\x02no").unwrap();
        stream.read_to_end(&mut Vec::new())
    });
    port
}

#[test]
fn a_message_on_a_socket_is_pending_until_its_answer() {
    let (answer, may_answer) = std::sync::mpsc::channel();
    let (mut client, _site) = on_page(&format!(
        "<button onclick=\"o.textContent = 'Saved'; w.send(1)\">Save</button><p id=o></p><script>\
        w = new WebSocket('ws://127.0.0.1:{}/?token=Zq'); w.onopen = () => document.title = 'Open';\
        w.onmessage = () => o.textContent = 'Rejected'</script>",
        socket_server(may_answer)
    ));
    client.await_title("Open");
    click(&mut client, "Save", json!({ "timeout_ms": 700 })).has("settled", false).says("WebSocket ws://").omits("Zq");
    answer.send(()).unwrap();
    wait_until("it is answered", || client.verify(json!({})).has("settled", true).text.contains("Rejected"));
}
