//! `network`, `evaluate`, `reload` and `full_page`, in Chromium and Firefox.

use serde_json::{Value, json};

use crate::harness::others::Listener;
use crate::harness::{Client, Site, on_page};

const BROWSERS: [&str; 2] = ["chromium", "firefox"];
const ASK: &str = "<script>const ask = (url, init) => fetch(url, init).then(async (r) => r.status + ' ' + await r.text(), () => 'failed')</script>";

fn open(browser: &str, body: &str) -> (Client, Site) {
    let (mut client, site) = (Client::start(), Site::start());
    client.call("start_buffer", json!({ "target": site.page(&format!("{ASK}{body}")), "browser": browser }));
    (client, site)
}

fn value(client: &mut Client, script: &str) -> Value {
    client.call("evaluate", json!({ "script": script })).data["value"].take()
}

fn mock(client: &mut Client, mut arguments: Value) {
    arguments["action"] = "mock".into();
    client.call("network", arguments);
}

#[test]
fn mocks_answer_abort_delay_and_end() {
    for browser in BROWSERS {
        let (mut client, site) = open(browser, "Orders");
        mock(
            &mut client,
            json!({ "url": "/api", "method": "post", "status": 503, "body": { "token": "s3cr3t-body" }, "times": 1 }),
        );
        mock(&mut client, json!({ "url": "/gone", "abort": true }));
        mock(&mut client, json!({ "url": "/api?late", "delay_ms": 400 }));
        mock(&mut client, json!({ "url": "**/foreign", "body": "Hello" }));
        mock(&mut client, json!({ "url": "/unasked", "status": 404 }));
        let foreign = Site::elsewhere(&site.url("foreign"));
        let script = format!(
            "const post = {{ method: 'POST' }}, began = performance.now(), late = await ask('/api?late&access_token=t0ps3cr3t');
            return [late, performance.now() - began >= 400, await ask('/api', post), await ask('/api', post), await ask('/gone'),
              await ask('{foreign}', {{ method: 'PUT', headers: {{ Authorization: 'Bearer s3cr3t-head' }}, credentials: 'include' }})]"
        );
        let expected = json!(["200 {}", true, "503 {\"token\":\"s3cr3t-body\"}", "200 {}", "failed", "200 Hello"]);
        assert_eq!(value(&mut client, &script), expected, "{browser}");

        let listed = client.call("network", json!({ "action": "list" }));
        listed.says("503 in").says("failed after").says("used up").omits("s3cr3t");
        assert!(!listed.data.to_string().contains("s3cr3t"));
        client
            .verify(json!({ "expected": "It fails", "timeout_ms": 0 }))
            .says("\"/unasked\" gets 404 (never matched so far)");
        client.call("batch_verify", json!({ "captures": ["c1"] })).says("Mocks and throttles in force");
        client.call("network", json!({ "action": "clear" })).says("never matched a request: \"/unasked\"");
        client.call("evaluate", json!({ "script": "ask('/gone')" })).has("value", "404 missing").omits("in force");
    }
}

#[test]
fn a_mock_holds_in_frames_workers_and_new_tabs() {
    for browser in BROWSERS {
        let (mut client, site) = (Client::start(), Site::start());
        let relay = "onmessage = () => fetch('/api').then((r) => parent.postMessage(r.status, '*'))";
        let frame = Site::elsewhere(&site.page(&format!("<script>{relay}</script>")));
        let tab = site.page("<script>fetch('/api').then((r) => say('The tab got ' + r.status))</script>");
        let page = format!(
            "<iframe src={frame}></iframe><a href={tab} target=_blank>More</a><script>
            const code = `fetch('${{location.origin}}/api').then((r) => r.status)`, file = (text) => URL.createObjectURL(new Blob([text]));
            const worker = new Worker(file(`onmessage = () => ${{code}}.then(postMessage)`));
            const shared = new SharedWorker(file(`onconnect = ({{ ports: [port] }}) => port.onmessage = () => ${{code}}.then((s) => port.postMessage(s))`)).port;
            const answer = (from, to) => new Promise((resolve) => {{ from.onmessage = (event) => resolve(event.data); to === frames[0] ? to.postMessage(1, '*') : to.postMessage(1) }});
            const all = () => Promise.all([answer(window, frames[0]), answer(worker, worker), answer(shared, shared)]);</script>"
        );
        client.call("start_buffer", json!({ "target": site.page(&page), "browser": browser }));
        assert_eq!(value(&mut client, "all()"), json!([200, 200, 200]), "{browser}");
        mock(&mut client, json!({ "url": "/api", "status": 418 }));
        // Firefox shows no driver the requests of a shared worker.
        let shared = if browser == "firefox" { 200 } else { 418 };
        assert_eq!(value(&mut client, "all()"), json!([418, 418, shared]), "{browser}");
        client
            .call("native_click", json!({ "element": "More", "wait_text": "The tab got 418" }))
            .has("text_status", "appeared");
    }
}

/// A worker starts without waiting for us, so one alone would pass by luck.
#[test]
fn no_shared_worker_escapes_a_mock() {
    let (mut client, _site) = open(
        "chromium",
        "<script>const code = `onconnect = ({ ports: [port] }) => port.onmessage = () => fetch('${location.origin}/api').then((r) => port.postMessage(r.status))`;
        const ports = Array.from({ length: 12 }, () => new SharedWorker(URL.createObjectURL(new Blob([code]))).port);
        const all = () => Promise.all(ports.map((port) => new Promise((resolve) => { port.onmessage = (event) => resolve(event.data); port.postMessage(1) })));</script>",
    );
    assert_eq!(value(&mut client, "all()"), json!(vec![200; 12]));
    mock(&mut client, json!({ "url": "/api", "status": 418 }));
    assert_eq!(value(&mut client, "all()"), json!(vec![418; 12]));
}

#[test]
fn a_throttle_slows_requests_and_what_cannot_be_done_is_refused() {
    for browser in BROWSERS {
        let (mut client, _site) = open(browser, "Orders");
        client.call("network", json!({ "action": "throttle", "speed": "Fast 3G" })).says("the speed is fast_3g");
        assert_eq!(
            value(
                &mut client,
                "const began = performance.now(); await ask('/api'); return performance.now() - began > 500"
            ),
            true
        );
        if browser == "firefox" {
            client.refused("network", json!({ "action": "throttle", "cpu": 4 })).says("CPU cannot be slowed");
            client.call("list_elements", json!({})).says("fast_3g");
        }
        client.refused("network", json!({ "action": "mock", "url": "/api" })).says("would change nothing");
        client.refused("network", json!({ "action": "throttle", "speed": "5g" })).says("slow_3g");
    }
    let mut client = Client::start();
    client.call("start_buffer", json!({ "target": "tui:cat" }));
    client.refused("network", json!({ "action": "mock", "url": "/", "status": 500 })).says("cannot be mocked");
    client.refused("evaluate", json!({ "script": "1" })).says("runs no scripts");
    client.refused("view_frame", json!({ "full_page": true })).says("no page");
    client.call("list_elements", json!({})).omits("in force");
}

#[test]
fn no_mock_stays_in_an_attached_browser() {
    let (mut client, site) = (Client::start(), Site::start());
    let chrome = Listener::chrome(&site.page(ASK), &[]);
    let target = json!({ "target": format!("cdp:{}", chrome.port) });
    client.call("start_buffer", target.clone());
    mock(&mut client, json!({ "url": "/api", "status": 500 }));
    assert_eq!(value(&mut client, "ask('/api')"), "500 ");
    client.call("stop_buffer", json!({}));
    client.call("start_buffer", target);
    assert_eq!(value(&mut client, "ask('/api')"), "200 {}");
}

#[test]
fn a_script_is_an_action_with_a_value() {
    for browser in BROWSERS {
        let (mut client, _site) = open(
            browser,
            "<h1 id=top>Orders</h1><script>say('Load ' + (sessionStorage.n = +(sessionStorage.n ?? 0) + 1))</script>",
        );
        for (script, expected) in [
            ("6 * 7;", json!(42)),
            ("{ a: [1, undefined], b: 1n } // two", json!({ "a": [1, null], "b": "1" })),
            ("() => document.querySelectorAll('h1')", json!(["<h1 id=\"top\"></h1>"])),
            ("const a = await 2; return a", json!(2)),
        ] {
            assert_eq!(value(&mut client, script), expected, "{browser}");
        }
        client
            .call("evaluate", json!({ "script": "'é'.repeat(50_000)" }))
            .says("50002 characters")
            .has("value", Value::Null);
        client.refused("evaluate", json!({ "script": "null.total" })).says("threw").says("TypeError");
        client.refused("evaluate", json!({ "script": "if (" }));
        client.call("evaluate", json!({ "script": "void toast('Imported')" }));
        client.verify(json!({ "wait_text": "Imported" })).has("text_status", "appeared").says("evaluate");
        client.call("act", json!({ "action": "reload", "wait_text": "Load 2" })).has("text_status", "appeared");
    }
}

#[test]
fn the_whole_page_comes_in_parts_and_disturbs_nothing() {
    for browser in BROWSERS {
        let rows = "<script>onresize = () => toast('Resized', 9000); for (let row = 0; row < 70; row++) say('Row ' + row)</script>";
        let page = format!("{rows}<div style='width:1500px;height:300px;background:#0a8f3c'>The end</div>");
        let (mut client, _site) = open(browser, &page);
        client.call("mark_action", json!({}));
        let whole = client.call("view_frame", json!({ "full_page": true }));
        whole.says("overflows sideways by");
        let images = whole.images();
        let green =
            |image: &image::RgbImage| image.pixels().filter(|pixel| pixel[1] > pixel[0].saturating_add(90)).count();
        assert!(
            images.len() >= 3 && green(&images[0]) == 0 && green(&images[images.len() - 1]) > 200_000,
            "{}",
            whole.text
        );
        let after = client.verify(json!({ "wait_text": "The end", "timeout_ms": 600 }));
        after.has("changed", false).has("text_status", "absent").has("findings", json!([]));
        if browser == "chromium" {
            after.says("the whole page was being pictured");
        }
        assert!(after.passing().is_empty(), "{}", after.text);
    }
    let (mut client, _site) = on_page("Short");
    assert_eq!(client.call("view_frame", json!({ "full_page": true })).says("does not overflow").files.len(), 1);
}

const ORDERS: &str = "<p role=alert id=note></p><script>const tell = (text) => note.textContent = text;
    const send = () => fetch('/api', { method: 'POST' })</script>
    <button onclick=\"send().then((r) => tell(r.ok ? 'Saved' : 'Not saved'))\">Honest</button>
    <button onclick=\"send().then(() => tell('Saved'))\">Silent</button>
    <button onclick=\"send().then(() => { tell('Error'); setTimeout(tell, 700, 'Saved') })\">Fickle</button>";

#[test]
fn a_pass_without_the_mock_is_no_fix() {
    let (mut client, _site) = on_page(ORDERS);
    let check = |client: &mut Client, status: &str| {
        let reply = client.call("native_click", json!({ "element": "Honest", "expected": "All is well" }));
        client.judge(reply.data["check"].as_str().unwrap(), status).data["summary"]["failed"].take()
    };
    let once = json!({ "url": "/api", "status": 500, "times": 1 });
    mock(&mut client, once.clone());
    assert_eq!(check(&mut client, "fail"), 1);
    assert_eq!(check(&mut client, "pass"), 1, "the mock is used up");
    client.call("network", json!({ "action": "clear" }));
    assert_eq!(check(&mut client, "pass"), 1, "the mock is gone");
    mock(&mut client, once);
    assert_eq!(check(&mut client, "pass"), 0);
}

#[test]
fn a_mocks_failure_is_a_glitch_unless_the_app_tells_of_it() {
    let (client, site) = (Client::start(), Site::start());
    for (button, shown, code, words) in [
        ("Honest", "Not saved", 0, "1 passed"),
        ("Silent", "Saved", 1, "then \"Saved\" showed"),
        ("Fickle", "Saved", 1, "then \"Error\" showed, and then \"Saved\""),
    ] {
        let steps = json!([
            { "mock": { "url": "/api", "status": 500 } }, { "tap": button }, { "wait_for": shown }, { "verify_no_glitch": ["error"] },
        ]);
        let file = json!({ "config": { "target": site.page(ORDERS) }, "tests": [{ "name": "saves", "steps": steps }] });
        client.put("a.yaml", file.to_string());
        let (exit, printed, errors) = client.run(&["run", "a.yaml"]);
        assert!(exit == code && printed.contains(words), "{button}: {printed}{errors}");
    }
}

#[test]
fn a_check_names_an_action_that_came_while_it_waited() {
    let (mut client, _site) = on_page(ORDERS);
    client.click("Silent");
    let waiting =
        client.begin("verify_from_buffer", json!({ "since": "m1", "wait_text": "Error", "timeout_ms": 20_000 }));
    // Calls begin in their order, so the verify is waiting once a later one is answered.
    client.call("list_elements", json!({}));
    client.click("Fickle");
    client.finish(waiting).says("Another action came").says("click \"Fickle\"");
}
