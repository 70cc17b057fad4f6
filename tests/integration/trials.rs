//! `run_test`: pauses, verdicts, failures and what they leave behind.

use std::fs;

use serde_json::json;

use crate::harness::{Client, GREEN, Reply, Site, wait_until};

const APP: &str = "<button onclick=\"toast('Saved', 300)\">Save</button><button onclick=\"say('Row ' + ++rows)\">Add</button>\
    <button onclick=\"setTimeout(say, 700, 'Late error')\">Break</button><button>Idle</button><script>rows = 0</script>";

/// A server with `t.yaml`, which tests a page with that body.
fn with_test(body: &str, yaml: &str) -> (Client, Site) {
    let (client, site) = (Client::start(), Site::start());
    client.put("t.yaml", format!("config: {{target: '{}'}}\n{yaml}", site.page(body)));
    (client, site)
}

/// Each test is a line with its steps, and is named by its number.
fn tests(all: &[&str]) -> String {
    all.iter()
        .enumerate()
        .fold("tests:\n".into(), |text, (index, steps)| format!("{text}- {{name: t{index}, steps: [{steps}]}}\n"))
}

fn begin(client: &mut Client) -> Reply {
    client.run_test(json!({ "path": "t.yaml" }))
}

/// Each case is some steps, and a part of their failure, or "" if they pass.
#[track_caller]
fn check(body: &str, cases: &[(&str, &str)]) {
    let (mut client, _site) = with_test(body, &tests(&cases.iter().map(|case| case.0).collect::<Vec<_>>()));
    let reply = begin(&mut client);
    for (index, (steps, expected)) in cases.iter().enumerate() {
        let test = &reply.data["tests"][index];
        let is_right =
            test["failure"]["message"].as_str().map_or(expected.is_empty() && test["state"] == "passed", |why| {
                !expected.is_empty() && why.contains(expected)
            });
        assert!(is_right, "{steps} gave {test}\n{}", reply.text);
    }
}

#[test]
fn twenty_steps_with_two_screens_take_three_calls() {
    let steps =
        format!("{0}tap: Save, wait: 900ms, verify_screen: A toast, {0}verify_screen: Rows", "tap: Add, ".repeat(8));
    let (mut client, _site) = with_test(APP, &tests(&[&steps]));
    let first = client.call("run_test", json!({ "path": "t.yaml" }));
    assert!(first.has("state", "paused").has("check", "c1").messages().contains(&Some(GREEN)), "{}", first.text);
    let second =
        client.call("run_test", json!({ "run": "r1", "check": "c1", "status": "pass", "evidence": "<b>Green" }));
    second.has("check", "c2").says("Row 16");
    let third = client.call("run_test", json!({ "run": "r1", "check": "c2", "status": "pass" }));
    let page = fs::read_to_string(third.has("state", "passed").data["report"].as_str().unwrap()).unwrap();
    assert!(page.contains("&lt;b&gt;Green") && page.matches("data:image/").count() >= 3);
    assert!(fs::read_to_string(client.path("reports/t.xml")).unwrap().contains(r#"tests="1""#));
}

#[test]
fn a_failure_says_what_was_sought_and_seen_and_keeps_its_frames() {
    let yaml = tests(&["tap: Save, {verify_contains: Sved, timeout: 1s}, tap: Add", "verify_no_element: Row"]);
    let (mut client, _site) = with_test(APP, &(yaml + "teardown: [{tap: Gone, timeout: 0}, save_screenshot: end.png]"));
    let reply = begin(&mut client);
    reply.has("state", "failed").says("1 passed, 1 failed").says("t.yaml:3: verify_contains Sved").says("(teardown)");
    reply.says("The nearest: \"Save").says("On screen: \"Save\" \"Add\"").says("Frames checked since click \"Save\"");
    let kept = reply.text.lines().find_map(|line| line.strip_prefix("All frames of what has not passed: ")).unwrap();
    assert!(std::path::Path::new(kept).join("manifest.json").exists() && client.path("end.png").exists());
    assert!(client.call("batch_verify", json!({ "captures": ["c1"] })).messages().contains(&Some(GREEN)));
    let xml = fs::read_to_string(client.path("reports/t.xml")).unwrap();
    assert!(xml.contains(r#"failures="2""#) && xml.contains("Sved"), "{xml}");
}

#[test]
fn no_check_passes_on_the_screen_from_before_or_on_an_old_toast() {
    check(
        APP,
        &[
            ("tap: Save, wait: 900ms, verify_contains: Saved, verify_contains: Save", ""),
            ("tap: Add, {verify_contains: Saved, timeout: 500ms}", "before the last action"),
            ("tap: Break, {verify_no_element: error, timeout: 3s}", "is on screen"),
            ("{wait_for: body, timeout: 100ms}", "not on screen"),
            ("{wait_for: 'css=body p'}", ""),
        ],
    );
}

#[test]
fn checks_read_the_present_screen() {
    let body = "<p>Total: $1,204.50<p>Sum: NaN<p>Sum of all: 3<p>Item 1<p>Item 2<p hidden>Item 3</p><button disabled>Pay</button>\
        <label><input type=checkbox checked>Agree</label><label>City <input value=Oslo></label><button aria-label=Close>×</button>\
        <button onclick=\"say(confirm('Sure?') ? 'Yes' : 'No')\">Ask</button><p style='position: absolute; top: 2000px'>Footer";
    check(
        body,
        &[
            (
                "verify_value: {element: total, greater_than: 1204, less_than: 1205}, verify_count: {element: Item, equals: 2}",
                "",
            ),
            ("verify_value: {element: Total, less_than: 1204.5, timeout: 0}", "1204.5 is not less than 1204.5"),
            ("verify_count: {element: Item, min: 3, timeout: 0}", "Counted 2"),
            ("verify_element: {text: Pay, enabled: false}, verify_element: {text: Agree, selected: true}", ""),
            ("verify_element: {text: Pay, enabled: true, timeout: 0}", "It is disabled"),
            ("verify_element: {text: Agree, selected: false, timeout: 0}", "It is selected"),
            ("verify_text: {element: City, equals: Oslo}, verify_contains: [oslo, Close]", ""),
            ("verify_text: {element: Item, contains: '1', timeout: 0}", "each must pass"),
            ("verify_no_element: {element: Oslo, timeout: 0}", "is on screen"),
            ("verify_contains: {element: Footer, timeout: 300ms}", "[out of view]"),
            ("tap: Ask, verify_contains: Sure, tap: OK, verify_contains: Yes", ""),
            ("tap: [5000, 1]", "outside the screen"),
            ("verify_value: {element: Sum, greater_than: 0, timeout: 0}", "has no number"),
            ("{verify_contains: '[disabled]', timeout: 0}", "did not appear"),
            ("terminate_app, {wait_for_gone: Pay, timeout: 1s}", "no text that can be read"),
        ],
    );
}

#[test]
fn loops_and_timeouts_end_as_the_file_says() {
    check(
        APP,
        &[
            ("repeat: {until_present: Row 3, steps: [tap: Add]}, verify_count: {element: Row, equals: 3}", ""),
            (
                "repeat: {until_present: Never, max_iterations: 2, steps: [tap: Add]}",
                "After 2 rounds, \"Never\" was still missing",
            ),
            ("repeat: {times: 2, while_present: Add, steps: [tap: Add]}, verify_count: {element: Row, equals: 7}", ""),
            ("retry: {attempts: 2, until: Never, steps: [wait: 1]}", "had not come after 2 attempts"),
            ("group: {timeout: 200ms, steps: [try: {steps: [wait: 1m]}]}", "timeout of 200 ms ran out"),
            ("tap: Idle, {if_present: Never, timeout: 200ms, then: [tap: Add]}", ""),
            ("try: [group: {timeout: 100ms, steps: [wait: 1m]}]", ""),
            ("{repeat: {times: 4000000000, steps: [wait: 0]}, timeout: 200ms}", "timeout of 200 ms"),
            ("{tap: Optional, timeout: 0, continue_on_failure: true}", ""),
            ("{verify_contains: Never, timeout: 0, continue_on_failure: true}, tap: Add", "did not appear"),
            ("verify_count: {element: Row, equals: 8}", ""),
        ],
    );
}

#[test]
fn a_pause_stops_the_clock_and_takes_only_its_own_verdict() {
    let yaml =
        "tests:\n- {name: a, timeout: 3s, steps: [verify_screen: One, wait: 10ms, verify_screen: Two, wait: 1m]}";
    let (mut client, _site) = with_test(APP, yaml);
    let paused = begin(&mut client);
    client.refused("run_test", json!({ "run": "r1", "check": "c9", "status": "pass" })).says("awaits a verdict on c1");
    client.refused("run_test", json!({ "run": "r1", "status": "pass" })).says("both");
    client.refused("run_test", json!({ "path": "t.yaml" })).says("has not ended");
    client.refused("run_test", json!({ "run": "r7" })).says("r1");
    // A wait that runs out lets the test's own time pass.
    client.verify(json!({ "wait_text": "Never", "timeout_ms": 3200 }));
    assert_eq!(client.run_test(json!({ "run": "r1" })).files, paused.files);
    client.judge("c1", "pass");
    let second = client.run_test(json!({ "run": "r1" }));
    client.rule(second.has("check", "c2"), "unsure").has("state", "failed").says("Judged unsure");
}

#[test]
fn only_the_last_attempt_and_the_last_run_are_tallied() {
    let (mut client, _site) = with_test(
        APP,
        &tests(&["retry: {attempts: 3, steps: [tap: Add, verify_screen: Two rows]}, verify_screen: Tidy"]),
    );
    for (last, state, code) in [("fail", "failed", 1), ("pass", "passed", 0)] {
        let mut reply = begin(&mut client);
        for status in ["fail", "pass", last] {
            reply = client.rule(&reply, status);
        }
        reply.has("state", state);
        let (exit, text, _) = client.run(&["report"]);
        assert!(exit == code && text.contains("of 2."), "{text}");
    }
}

#[test]
fn deferred_checks_are_no_pass_until_a_batch_has_shown_them() {
    let (mut client, _site) =
        with_test(APP, &tests(&["tap: Save, verify_screen: A toast, try: [verify_screen: Steers]"]));
    let paused = client.run_test(json!({ "path": "t.yaml", "defer": true }));
    client.rule(paused.says("Steers"), "pass").has("state", "unjudged").says("not passed: c1");
    assert!(fs::read_to_string(client.path("reports/t.xml")).unwrap().contains("<skipped"));
    client.judge("c1", "pass");
    client.run_test(json!({ "run": "r1" })).has("state", "unjudged");
    assert!(client.call("batch_verify", json!({})).says("A toast").messages().contains(&Some(GREEN)));
    client.judge("c1", "pass");
    client.run_test(json!({ "run": "r1" })).has("state", "passed");
    assert!(!fs::read_to_string(client.path("reports/t.xml")).unwrap().contains("<skipped"));
}

#[test]
fn the_teardown_runs_after_a_cancel_and_after_a_failed_setup() {
    let rest = tests(&["verify_screen: Waits", "tap: Add"]) + "teardown: [save_screenshot: end.png]\n";
    let (mut client, _site) = with_test(APP, &rest);
    begin(&mut client);
    client.run_test(json!({ "run": "r1", "cancel": true })).has("state", "cancelled").says("1 cancelled, 1 skipped");
    fs::remove_file(client.path("end.png")).unwrap();
    client.put("t.yaml", fs::read_to_string(client.path("t.yaml")).unwrap() + "setup: [{tap: Gone, timeout: 0}]");
    begin(&mut client).has("state", "failed").says("2 skipped").says("(setup)");
    fs::remove_file(client.path("end.png")).unwrap();
    client.put(
        "t.yaml",
        fs::read_to_string(client.path("t.yaml")).unwrap().replace("{tap: Gone, timeout: 0}", "wait: 1"),
    );
    begin(&mut client).has("state", "paused");
    client.close_input();
    wait_until("the server has run the teardown", || client.path("end.png").exists());
    let (mut client, _site) =
        with_test(APP, &(tests(&["wait: 1"]) + "teardown: [verify_screen: Tidy, save_screenshot: end.png]"));
    begin(&mut client).has("state", "paused");
    client.call("run_test", json!({ "run": "r1", "cancel": true })).has("state", "cancelled");
    assert!(client.path("end.png").exists());
}

#[test]
fn a_password_is_in_no_reply_and_no_report() {
    let steps = "verify_no_element: sesame-7, tap: Password, type: sesame-7, verify_screen: Dots, {verify_contains: sesame-7, timeout: 0}";
    let (mut client, _site) = with_test("<label>Password <input type=password></label>", &tests(&[steps]));
    let paused = begin(&mut client);
    client.rule(paused.omits("sesame"), "pass").has("state", "failed").omits("sesame");
    for file in [".afterimage", "reports"].iter().flat_map(|folder| crate::durability::files_in(&client.path(folder))) {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("sesame"), "{file:?}");
    }
}

#[test]
fn a_terminal_passes_neither_on_its_echo_nor_by_crashing() {
    let mut client = Client::start();
    let run = |client: &mut Client, target: &str, steps: &str| {
        client.put("t.yaml", tests(&[steps]));
        client.run_test(json!({ "path": "t.yaml", "target": target }))
    };
    run(
        &mut client,
        "tui:cat >/dev/null",
        "type: {text: say done, submit: true}, {verify_contains: done, timeout: 300ms}",
    )
    .says("only in the echo");
    run(
        &mut client,
        "tui:echo Ready; cat >/dev/null",
        "type: say done, press: enter, {verify_contains: done, timeout: 300ms}",
    )
    .says("only in the echo");
    run(&mut client, "cli:read line", "{verify_no_element: Error, timeout: 100ms}").says("has not ended");
    run(&mut client, "cli:no-such-program", "verify_no_element: Error").says("exit code 127");
    run(&mut client, "cli:echo Bad; seq 100; echo Bad", "{verify_count: {element: Bad, max: 1}}").says("Counted 2");
    run(&mut client, "tui:printf '%95s fatal error' x; cat", "{verify_no_element: fatal error, timeout: 100ms}")
        .says("is on screen");
    run(&mut client, "tui:read line; exit 3", "press: enter, verify_no_element: Error").says("exit code 3");
    run(&mut client, "cli:sleep 2; echo Error; seq 100", "verify_no_element: Error").says("is on screen");
    run(
        &mut client,
        "cli:echo x >>runs; wc -l <runs",
        "launch_app, verify_contains: 1, terminate_app, launch_app, verify_contains: 2",
    )
    .has("state", "passed");
    run(&mut client, "localhost:1", "wait: 1").has("state", "failed").says("1 skipped").says("Next: ");
    client.refused("run_test", json!({ "path": "t.yaml", "target": "make sure it saves" })).says("not a target");
    client.refused("run_test", json!({ "path": "t.yaml" })).says("names nothing to test");
}

#[cfg(target_os = "linux")]
#[test]
fn a_toast_that_a_phone_cannot_read_is_judged_by_its_images() {
    use crate::harness::phone::{Adb, Phone};
    let phone = Phone::new(json!({ "toast_ms": 1500 }));
    let adb = Adb::with(&phone);
    let (mut client, steps) =
        (adb.client(), tests(&["tap: Save, verify_contains: Saved", "tap: Add, {wait_for: status, timeout: 0}"]));
    client.put("t.yaml", format!("config: {{app: com.example.orders}}\n{steps}"));
    let paused = begin(&mut client);
    assert!(paused.has("state", "paused").messages().contains(&Some(GREEN)), "{}", paused.text);
    client.rule(&paused, "pass").says("1 passed, 1 failed").says("\"status\" is not on screen");
    client.put("t.yaml", format!("config: {{device: '{}', text_history: true}}\n{steps}", phone.serial));
    begin(&mut client).has("state", "failed").says("1 passed, 1 failed");
}
