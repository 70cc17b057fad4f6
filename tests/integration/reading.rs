//! Text counts only if the app showed it, and is absent only if all could be read.

use serde_json::{Value, json};

use crate::harness::{Client, Site};

/// Runs each case as a test of its own, in one file. A case is its steps, and its state followed by a part of what is said.
#[track_caller]
fn check(config: Value, cases: &[(&str, &str)]) {
    let mut client = Client::start();
    let tests = cases.iter().enumerate().map(|(index, (steps, _))| format!("- {{name: t{index}, steps: [{steps}]}}\n"));
    client.put("t.yaml", format!("config: {config}\ntests:\n{}", tests.collect::<String>()));
    let reply = client.run_test(json!({ "path": "t.yaml", "defer": true }));
    let junit = std::fs::read_to_string(client.path("reports/t.xml")).unwrap();
    for (index, ((steps, expected), said)) in cases.iter().zip(junit.split("<testcase ").skip(1)).enumerate() {
        let (state, words) = expected.split_once(": ").unwrap_or((expected, ""));
        assert!(
            state.split(" or ").any(|state| reply.data["tests"][index]["state"] == state) && said.contains(words),
            "{steps}\ngave {said}"
        );
    }
    assert_eq!(reply.data["summary"]["total"], cases.len(), "{}", reply.text);
}

fn small(target: String) -> Value {
    json!({ "target": target, "viewport": "640x480" })
}

fn case(site: &Site, name: &str) -> Value {
    small(site.url(&format!("cases/truth/{name}.html")))
}

fn recording(arguments: Value) -> Client {
    let mut client = Client::start();
    client.call("start_buffer", arguments);
    client
}

#[test]
fn a_negated_or_partial_match_needs_a_verdict() {
    let site = Site::start();
    let says = |text: &str| format!("<button onclick=\"o.innerHTML = '{text}'\">");
    let page = site.page(&format!(
        "{}A</button>{}B</button>{}C</button>{}D</button><p id=o>",
        says("Not <b>saved</b>"),
        says("Unsaved changes"),
        says("Your changes were saved."),
        says("変更を保存しました")
    ));
    check(
        small(page.clone()),
        &[
            ("tap: A, {verify_contains: Saved, timeout: 500ms}", "unjudged: seems to negate it"),
            ("{wait_for: Saved, timeout: 0}", "unjudged: seems to negate it"),
            ("{verify_element: Saved, timeout: 0}", "unjudged: seems to negate it"),
            ("verify_count: {element: Saved, min: 1, timeout: 0}", "unjudged"),
            ("verify_text: {element: 'css=#o', contains: Saved, timeout: 0}", "unjudged"),
            ("{if_present: Saved, timeout: 0, else: [wait: 1]}", "unjudged"),
            ("verify_contains: Not saved, verify_contains: {element: Sav, match: partial}", "passed"),
            ("tap: B, {verify_contains: Saved, timeout: 500ms}", "unjudged: inside a longer word"),
            ("tap: C, verify_contains: Saved, wait_for: Saved, verify_element: Saved", "passed"),
            ("verify_contains: {element: Saved, match: exact, timeout: 0}", "failed"),
            ("tap: D, verify_contains: 保存", "passed"),
        ],
    );
    let mut client = recording(small(page));
    let arguments = json!({ "element": "A", "wait_text": "Saved", "timeout_ms": 500 });
    client.call("native_click", arguments).has("text_status", "unavailable").says("negate it: \"Not saved\"");
    client
        .refused("capture_on_event", json!({ "events": ["click:B", "text:Saved"], "timeout_ms": 1000 }))
        .says("longer word");
}

#[test]
fn our_own_typing_is_no_proof_on_a_page() {
    let site = Site::start();
    let page = site.page(
        "<input aria-label=Message><div contenteditable aria-label=Editor style='border: 1px solid'></div>\
         <button>Dead</button><button onclick=\"say('Sent: ' + document.querySelector('input').value)\">Send</button>",
    );
    check(
        small(page),
        &[
            ("tap: Message, type: hello, {verify_contains: hello, timeout: 500ms}", "failed: use verify_text"),
            ("{wait_for: hello, timeout: 0}", "failed: only in what was typed"),
            ("{verify_element: hello, timeout: 0}", "failed"),
            ("verify_count: {element: hello, equals: 1, timeout: 0}", "failed"),
            ("verify_text: {element: Message, equals: hello}", "passed"),
            ("tap: Editor, type: rich text, {verify_contains: rich text, timeout: 500ms}", "failed: what was typed"),
            ("tap: Send, verify_contains: hello", "passed"),
        ],
    );
    let steps = "tap: Message, type: hello, tap: Send, {verify_contains: hello, timeout: 500ms}";
    check(case(&site, "dead-send"), &[(steps, "failed")]);
}

#[test]
fn our_own_typing_is_no_proof_in_a_terminal() {
    let submit = "type: {text: hello, submit: true}";
    let cases = [
        (&*format!("{submit}, {{verify_contains: hello, timeout: 500ms}}"), "failed: only in the echo"),
        ("{wait_for: hello, timeout: 0}", "failed: only in the echo"),
        ("verify_count: {element: hello, min: 1, timeout: 0}", "failed"),
    ];
    check(json!({ "target": "tui:echo Ready; sleep 60" }), &cases);
    check(
        json!({ "target": "tui:echo Ready; sleep 60", "text_history": false }),
        &[(&format!("{submit}, {{wait_for: hello, timeout: 300ms}}"), "failed")],
    );
    check(
        json!({ "target": "tui:echo Ready; cat" }),
        &[(&format!("{submit}, verify_contains: hello, wait_for: hello"), "passed")],
    );

    let typing = |text: &str| json!({ "action": "type", "text": text, "wait_text": "hello", "timeout_ms": 700 });
    recording(json!({ "target": "tui:echo Ready; sleep 60" }))
        .call("act", typing("hello\n"))
        .has("text_status", "absent");
    recording(json!({ "target": "tui:vim -u NONE -n" })).call("act", typing("ihello")).has("text_status", "absent");
}

#[test]
fn a_dialog_is_matched_by_its_raw_text() {
    let steps = "tap: Pw, type: password123, tap: Go, {verify_no_element: Wrong password, timeout: 0}";
    check(case(&Site::start(), "masked-dialog"), &[(steps, "failed: Wrong password")]);
}

#[test]
fn long_text_and_text_from_a_style_sheet_are_read() {
    let site = Site::start();
    let cases = [
        ("{verify_no_element: Loading, timeout: 0}", "failed"),
        ("{wait_for_gone: Loading, timeout: 0}", "failed"),
        ("verify_no_element: Error", "passed"),
    ];
    check(case(&site, "long-paragraph"), &cases);
    let endless =
        site.page("<p style='font-size: 2px'>Start <script>document.write('lorem ipsum '.repeat(3000))</script>");
    check(small(endless), &[("{verify_no_element: Error, timeout: 0}", "unjudged: too long")]);

    let mut client = recording(case(&site, "canvas-and-css"));
    client
        .call("native_click", json!({ "element": "Css", "wait_text": "card declined" }))
        .has("text_status", "appeared");
    let labelled = site.page("<style>p::before { content: attr(data-state) ': ' } i::after { content: '*' }</style><p data-state=Failed>Row<i></i>");
    check(small(labelled), &[("{verify_no_element: Failed, timeout: 0}", "failed: Failed: Row")]);
}

#[test]
fn a_picture_may_hide_a_text_unless_it_is_blank_or_a_logo() {
    let site = Site::start();
    check(
        case(&site, "canvas-and-css"),
        &[
            ("verify_no_element: Game over", "passed"),
            ("tap: Canvas, {verify_no_element: Game over, timeout: 300ms}", "unjudged: a canvas"),
            ("tap: Css, {wait_for_gone: Game over, timeout: 300ms}", "unjudged: a canvas"),
            ("{verify_contains: Game over, timeout: 0}", "unjudged: a canvas"),
            ("{if_present: Game over, timeout: 0, else: [wait: 1]}", "unjudged"),
            ("{verify_no_element: declined, timeout: 0}", "failed"),
            ("verify_no_element: 'css=.error'", "passed"),
        ],
    );
    let logos = site.page(
        "<script>picture = (words) => `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><text y='25'>${words}</text></svg>`;
         draw = (words) => small.getContext('2d').fillText(words, 9, 30)</script>
         <img id=logo width=120 height=40><canvas id=small width=120 height=50></canvas><script>logo.src = picture('Shop'); draw('Shop')</script>
         <p><button onclick=\"say('Done')\">Save</button><button onclick=\"logo.src = picture('Error')\">Swap</button>
         <button onclick=\"logo.remove(); draw('Error, error')\">Draw</button>",
    );
    check(
        small(logos),
        &[
            ("tap: Save, verify_no_element: Error", "passed"),
            ("tap: Swap, {verify_no_element: Error, timeout: 300ms}", "unjudged: an image"),
            ("tap: Draw, {verify_no_element: Error, timeout: 300ms}", "unjudged: a canvas"),
        ],
    );
    let mut client = recording(case(&site, "canvas-and-css"));
    let arguments =
        json!({ "element": "Canvas", "wait_text": "Game over", "wait_text_gone": "Game over", "timeout_ms": 500 });
    client.call("native_click", arguments).has("text_status", "unavailable").has("gone_status", "unavailable");
}

#[test]
fn a_frame_that_does_not_answer_hides_its_text() {
    let site = Site::start();
    check(case(&site, "busy-frame"), &[("tap: Busy, {verify_no_element: Error, timeout: 0}", "failed")]);
    let busy = Site::elsewhere(&site.page("Fine<script>onmessage = () => { for (;;); }</script>"));
    let page = site.page(&format!(
        "<button onclick=\"say('Asked'); frames[0].postMessage(1, '*')\">Hang</button><iframe src='{busy}'></iframe>"
    ));
    let cases = [
        ("verify_no_element: Error", "passed"),
        ("tap: Hang, {verify_no_element: Error, timeout: 0}", "unjudged: does not answer"),
    ];
    check(small(page.clone()), &cases);
    let arguments = json!({ "element": "Hang", "wait_text_gone": "Error" });
    recording(small(page)).call("native_click", arguments).has("gone_status", "unavailable");
}

#[test]
fn white_on_white_has_not_appeared_in_any_browser() {
    let site = Site::start();
    for browser in ["chromium", "firefox"] {
        let mut config = case(&site, "white-on-white");
        config["browser"] = browser.into();
        let arguments = json!({ "element": "Go", "wait_text": "Saved", "timeout_ms": 1500 });
        recording(config.clone())
            .call("native_click", arguments)
            .has("text_status", "absent")
            .says("no frame shows it");
        // A polled page on a busy machine may admit that it missed some text, and then the step needs a verdict.
        let outcome = if browser == "firefox" { "failed or unjudged" } else { "failed" };
        check(config, &[("tap: Go, {verify_contains: Saved, timeout: 1s}", outcome)]);
    }
}

#[test]
fn a_region_holds_for_gone_without_a_history() {
    let site = Site::start();
    let mut client = recording(json!({ "target": site.url("cases/truth/two-loadings.html"), "text_history": false }));
    client.click("Go");
    client.verify(json!({ "wait_text_gone": "Loading", "region": [0, 0, 600, 300] })).has("gone_status", "gone");
    client.verify(json!({ "wait_text_gone": "Loading", "timeout_ms": 100 })).has("gone_status", "still_there");
    client.verify(json!({ "wait_text_gone": "Error" })).has("gone_status", "never_there");
}

#[test]
fn a_text_in_a_field_is_not_gone() {
    let site = Site::start();
    let mut client = recording(small(site.page("<input readonly value=Loading>")));
    client.verify(json!({ "wait_text_gone": "Loading", "timeout_ms": 500 })).has("gone_status", "still_there");
}

#[test]
fn an_error_that_leaves_by_itself_is_no_pass_but_progress_is() {
    let site = Site::start();
    let page = site.page(
        "<button onclick=\"toast('Error: no room', 2500)\">Save</button><button onclick=\"toast('Loading rows', 2500)\">Load</button>",
    );
    let cases = [
        ("tap: Save, verify_no_element: Error", "unjudged: went again"),
        ("tap: Load, verify_no_element: Loading", "passed"),
    ];
    check(small(page), &cases);
}

#[test]
fn a_text_that_a_reload_takes_away_is_waited_for() {
    let site = Site::start();
    let mut client = recording(case(&site, "slow-reload"));
    client.verify(json!({ "wait_text": "Order 1" }));
    let again = json!({ "action": "open", "text": site.url("cases/truth/slow-reload.html"), "wait_text": "Order 1" });
    client.call("act", again).has("text_status", "appeared");
}

#[test]
fn the_first_error_outlasts_a_flood() {
    let site = Site::start();
    for browser in ["chromium", "firefox"] {
        let mut client =
            recording(json!({ "target": site.url("cases/truth/error-flood.html?4000"), "browser": browser }));
        for _ in 0..2 {
            client.click("Log");
            client.verify(json!({ "wait_text": "Done1" })).says("FIRST real error");
        }
    }
}

#[test]
fn a_page_that_blocks_gets_an_answer_within_the_limit() {
    let site = Site::start();
    let target = site.url("cases/truth/blocking-requests.html");
    let mut client = recording(json!({ "target": target, "browser": "firefox", "text_history": false }));
    let reply = client.call("native_click", json!({ "element": "Go", "wait_text": "Never", "timeout_ms": 45_000 }));
    reply.has("timed_out", true).has("text_status", "unavailable");
}

#[test]
fn a_check_is_not_met_by_something_that_only_resembles_its_proof() {
    let site = Site::start();
    let page = site.page(
        "<p class=error>Bad<p>Subtotal: 50<table><tr><td>Due<td>42</table><button aria-label=Sent>Sending failed</button>\
        <div style='display: flex; gap: 4px'><span>Not</span><span>paid</span></div><span>Dark</span><p>Password</p>\
        <label><input type=checkbox id=all checked>All</label><script>all.indeterminate = true</script><p id=row>Milk</p>\
        <button onclick=\"row.innerText = 'Loading…'; setTimeout(() => row.innerText = 'Tea', 900)\">Swap</button>\
        <button onclick=\"row.innerText = 'Saving…'\">Hang</button>",
    );
    check(
        small(page),
        &[
            ("{verify_no_element: 'css=p:has-text(Bad)', timeout: 0}", "failed: no CSS selector"),
            ("verify_no_element: css=.warning, verify_no_element: .warning", "passed"),
            ("{verify_no_element: .error, timeout: 0}", "failed: is on screen"),
            ("verify_value: {element: Total, equals: 50, timeout: 0}", "unjudged: inside a longer word"),
            ("verify_value: {element: Due, equals: 42}, verify_value: {element: Subtotal, equals: 50}", "passed"),
            ("{verify_contains: Sent, timeout: 0}", "unjudged: only in the description"),
            ("{verify_contains: paid, timeout: 0}", "unjudged: seems to negate it"),
            ("verify_element: {text: Dark, selected: false, timeout: 0}", "unjudged: plain text"),
            ("verify_element: {text: All, selected: true, timeout: 0}", "failed: not selected"),
            ("tap: Password, type: hunter22", "failed: No field has the focus"),
            ("tap: Swap, verify_no_element: Milk, verify_element: Tea", "passed"),
            ("tap: Hang, {verify_no_element: Failure, timeout: 1s}", "unjudged: still says"),
        ],
    );
}

#[test]
fn text_that_may_be_a_password_is_masked_where_no_field_can_be_seen() {
    let site = Site::start();
    let page = site.page(
        "<div id=host style='position: fixed; top: 0; left: 0'></div><script>\
        host.attachShadow({ mode: 'closed' }).innerHTML = '<input type=password style=\"width: 200px; height: 50px\">'</script>",
    );
    let mut client = recording(small(page));
    client.refused("act", json!({ "action": "type", "text": "Zq-lost-11" })).omits("Zq-lost");
    client.call("native_click", json!({ "x": 20, "y": 20 }));
    client.call("act", json!({ "action": "type", "text": "Zq-closed-22" })).omits("Zq-closed");
    client.refused("verify_from_buffer", json!({ "since": "none" })).says("m1").omits("Zq-");
}

#[test]
fn flutters_semantics_are_read_and_its_canvas_proves_no_absence() {
    let (mut client, site) = (Client::start(), Site::start());
    client.call("start_buffer", small(site.url("flutter.html")));
    for (element, text) in [("Save", "Order stored"), ("Options", "Two options")] {
        let click = json!({ "element": element, "wait_text": text, "timeout_ms": 20_000 });
        client.call("native_click", click).has("text_status", "appeared");
    }
    client.verify(json!({ "wait_text": "Failed", "timeout_ms": 0 })).has("text_status", "unavailable");
}
