//! A YAML test knows the health of its app, on every kind of target. Each broken app has a healthy twin.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Client, Reply, Site};

/// Runs a file with a test for each case: its steps, and a part of their failure, or "" if they pass.
#[track_caller]
pub fn check_file(client: &mut Client, config: &Value, cases: &[(&str, &str)]) -> Reply {
    let reply = run(client, config, &cases.iter().map(|(steps, _)| *steps).collect::<Vec<_>>(), "");
    assert_results(&reply, config, cases);
    reply
}

fn put_file(client: &Client, config: &Value, tests: &[&str], rest: &str) {
    let tests: String = tests.iter().map(|steps| format!("- {{name: A, steps: [{steps}]}}\n")).collect();
    client.put("t.yaml", format!("config: {config}\ntests:\n{tests}{rest}"));
}

fn run(client: &mut Client, config: &Value, tests: &[&str], rest: &str) -> Reply {
    put_file(client, config, tests, rest);
    client.run_test(json!({ "path": "t.yaml" }))
}

#[track_caller]
fn assert_results(reply: &Reply, config: &Value, cases: &[(&str, &str)]) {
    for (index, (steps, failure)) in cases.iter().enumerate() {
        let test = &reply.data["tests"][index];
        let is_right = match test["failure"]["message"].as_str() {
            Some(message) => !failure.is_empty() && message.contains(failure),
            None => failure.is_empty() && test["state"] == "passed",
        };
        assert!(is_right, "{config}\n{steps} should give {failure:?}\n{}", reply.text);
    }
    reply.has("state", if cases.iter().all(|(_, failure)| failure.is_empty()) { "passed" } else { "failed" });
}

#[test]
fn a_crash_or_an_exit_code_fails_a_test_in_a_terminal() {
    let mut client = Client::start();
    for (target, steps, failure) in [
        ("cli:echo Building", "verify_contains: Building", ""),
        ("cli:deploy-done", "verify_contains: not found", "exit code 127"),
        ("cli:echo Building; kill -SEGV $$", "verify_contains: Building", "SIGSEGV"),
        ("cli:echo Building; sleep 1.5; kill -SEGV $$", "verify_contains: Building", "SIGSEGV"),
        ("cli:echo Building; exit 1", "verify_contains: Building", "exit code 1"),
        ("cli:echo Building; exit 1", "verify_contains: Building, verify_exit: 1", ""),
        ("cli:exit 0", "verify_exit: 1", "exit code 0, not with 1"),
        ("cli:exit 1", "try: [verify_exit: 0]", "exit code 1"),
        ("cli:exit 1", "{if_present: Never, then: [verify_exit: 1]}", "exit code 1"),
        ("cli:exit 1", "launch_app, wait: 200ms, terminate_app, launch_app, verify_exit: 1", "exit code 1"),
        ("tui:cat", "verify_exit: {code: 0, timeout: 50ms}", "had not ended"),
        ("tui:read line", "press: enter, verify_exit: 0", ""),
        ("tui:echo Ready; cat", "wait_for: Ready, press: ctrl+c", ""),
        ("tui:cat", "launch_app, terminate_app", ""),
        ("tui:read line; kill -SEGV $$", "press: enter, wait: 300ms", "SIGSEGV"),
        ("tui:read line; sleep 0.3; kill -SEGV $$", "press: enter", "SIGSEGV"),
        ("tui:read line; kill -SEGV $$", "{try: [press: enter, wait_for: Never], catch: [launch_app]}", "SIGSEGV"),
        ("tui:read line; kill -SEGV $$", "press: enter, {wait_for: Never, continue_on_failure: true}", "SIGSEGV"),
        (
            "tui:test -e ran || { touch ran; kill -SEGV $$; }; echo Ready; cat",
            "retry: {attempts: 2, steps: [launch_app, wait_for: Ready]}",
            "SIGSEGV",
        ),
    ] {
        check_file(&mut client, &json!({ "target": target }), &[(steps, failure)]);
    }
    let allowing = |target: &str| json!({ "target": target, "allow_errors": true });
    check_file(&mut client, &allowing("cli:exit 1"), &[("wait: 1", "")]).says("exit code 1");
    check_file(&mut client, &allowing("cli:kill -SEGV $$"), &[("wait: 1", "SIGSEGV")]);
}

#[test]
fn a_crash_fails_each_test_until_the_app_is_started_anew_but_no_teardown() {
    let (mut client, config) = (Client::start(), json!({ "target": "tui:read line; kill -SEGV $$" }));
    let cases = [("wait: 1", ""), ("press: enter", "SIGSEGV"), ("wait: 1", "SIGSEGV"), ("launch_app", "")];
    let reply = run(&mut client, &config, &cases.map(|(steps, _)| steps), "teardown: [press: enter, wait: 300ms]");
    assert_results(&reply, &config, &cases);
    reply.says("2 passed, 2 failed").omits("(teardown)");
    run(&mut client, &config, &["wait: 1"], "setup: [press: enter]").says("(setup)").says("SIGSEGV").says("1 skipped");
    let config = json!({ "target": "cli:echo Usage; exit 2" });
    check_file(&mut client, &config, &[("verify_contains: Usage", ""), ("verify_exit: 2", "")]);
}

const PAGE: &str = r#"<h1>Orders</h1>
    <button onclick="null.x">Throw</button>
    <button onclick="Promise.reject(new Error('No stock'))">Reject</button>
    <button onclick="say('Sent'); setTimeout(() => { throw new Error('Too late') }, 500)">Later</button>
    <button onclick="console.error('Uncaught TypeError: only words'); fetch('/api?code=500')">Complain</button>
    <button onclick="window.addEventListener('error', (event) => event.preventDefault(), { once: true }); null.y">Handle</button>
    <form onsubmit="null.z"><button>Submit</button></form>"#;

fn page_faults_fail_a_test(browser: &str) {
    let (mut client, site) = (Client::start(), Site::start());
    let config = json!({ "target": site.page(PAGE), "browser": browser, "allow_errors": ["No stock"] });
    let cases = [
        ("tap: Complain, wait: 500ms", ""),
        ("tap: Throw", "TypeError"),
        ("tap: Handle, tap: Reject, wait: 300ms", ""),
        ("try: [tap: Throw, {wait_for: Never, timeout: 500ms}]", "TypeError"),
        ("tap: Submit, wait: 1s", "TypeError"),
        ("open_url: /missing, verify_contains: missing", ""),
        ("open_url: /broken, wait: 1s", "answered 500"),
        ("launch_app, verify_contains: Orders", ""),
        ("verify_exit: 0", "has an exit code"),
        ("tap: Later, verify_contains: Sent", "Too late"),
    ];
    check_file(&mut client, &config, &cases);
    let xml = fs::read_to_string(client.path("reports/t.xml")).unwrap();
    let errors: String = xml.split("<system-err>").skip(1).filter_map(|rest| rest.split("</").next()).collect();
    assert!(["only words", "500 GET", "No stock"].iter().all(|words| errors.contains(words)), "{xml}");

    let config = json!({ "target": site.url("broken"), "browser": browser });
    let failure = "The start page answered 500";
    check_file(
        &mut client,
        &config,
        &[("verify_no_element: Error", failure), ("wait: 1", failure), ("launch_app, wait: 1s", failure)],
    );
}

#[test]
fn exceptions_and_failed_pages_fail_a_test_in_chromium() {
    page_faults_fail_a_test("chromium");
}

#[cfg(target_os = "linux")]
#[test]
fn exceptions_and_failed_pages_fail_a_test_in_firefox() {
    page_faults_fail_a_test("firefox");
}

#[cfg(target_os = "linux")]
#[test]
fn an_exception_after_a_slow_answer_fails_the_test_that_asked() {
    let (mut client, site) = (Client::start(), Site::start());
    let page = site.page("<button onclick=\"say('Saved'); fetch('/api?ms=2000').then(() => null.x)\">Save</button>");
    let cases = [("tap: Save, verify_contains: Saved", "TypeError"), ("verify_contains: Saved", "")];
    check_file(&mut client, &json!({ "target": page }), &cases);
}

#[test]
fn no_flood_of_console_errors_hides_an_exception() {
    let (mut client, site) = (Client::start(), Site::start());
    let page = site.page(
        "<script>const flood = () => { for (let n = 0; n < 2000; n++) console.error(`Noise ${n}`) }</script>\
         <button onclick='flood(); reportError(new Error(`Real`)); flood()'>Go</button>",
    );
    for browser in ["chromium", "firefox"] {
        check_file(&mut client, &json!({ "target": page, "browser": browser }), &[("tap: Go", "Real")]);
    }
}

#[test]
fn a_page_that_hangs_after_the_last_step_fails() {
    let (mut client, site) = (Client::start(), Site::start());
    let page = site.page("<button onclick='say(`Sent`); setTimeout(() => { for (;;); }, 400)'>Go</button>");
    check_file(&mut client, &json!({ "target": page }), &[("tap: Go, verify_contains: Sent", "stopped answering")]);
}

#[test]
fn config_takes_every_argument_of_start_buffer() {
    let mut client = Client::start();
    let tools = client.request("tools/list", json!({}));
    let tool = tools["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == "start_buffer").unwrap();
    let schema: Value = serde_json::from_str(include_str!("../../docs/test.schema.json")).unwrap();
    let is_valid = |name: &str, value: &Value| {
        put_file(&client, &json!({ name: value }), &["wait: 1"], "");
        client.run(&["run", "t.yaml", "--check"]).0 == 0
    };
    for (name, argument) in tool["inputSchema"]["properties"].as_object().unwrap() {
        assert!(schema["properties"]["config"]["anyOf"][1]["properties"][name].is_object(), "the schema lacks {name}");
        let values = match (argument["type"].as_str().unwrap(), argument["enum"].as_array()) {
            (_, Some(options)) => options.clone(),
            ("boolean", _) => vec![json!(true)],
            ("array", _) => vec![json!([])],
            ("integer", _) => {
                let [least, most] = ["minimum", "maximum"].map(|limit| argument[limit].as_i64().unwrap());
                assert!(
                    !is_valid(name, &json!(least - 1)) && !is_valid(name, &json!(most + 1)),
                    "{name} has other limits"
                );
                vec![json!(least), json!(most)]
            }
            _ => vec![json!("80x24")],
        };
        values.iter().for_each(|value| assert!(is_valid(name, value), "config refuses {name}: {value}"));
    }
    for env in [json!(["GREETING=Hello there"]), json!({ "GREETING": "Hello there" })] {
        check_file(
            &mut client,
            &json!({ "target": "echo $GREETING", "adapter": "cli", "env": env }),
            &[("verify_contains: Hello there", "")],
        );
    }
}

#[cfg(target_os = "linux")]
mod on_linux {
    use super::*;
    use crate::harness::display::{Display, app};
    use crate::harness::phone::{Adb, Phone};
    use crate::harness::processes::{descendants, signal};
    use crate::harness::{free_port, wait_until};

    #[test]
    fn a_crashed_tab_fails_a_test() {
        let (mut client, site) = (Client::start(), Site::start());
        for (browser, renderer) in [("chromium", "--type=renderer"), ("firefox", "-isForBrowser")] {
            let config = json!({ "target": site.page("<h1>Alive</h1>"), "browser": browser });
            put_file(&client, &config, &["verify_screen: Alive"], "");
            let paused = client.run_test(json!({ "path": "t.yaml" }));
            let processes = descendants(client.pid());
            let tabs: Vec<_> = processes.iter().filter(|process| process.command.contains(renderer)).collect();
            assert!(!tabs.is_empty());
            tabs.iter().for_each(|process| signal(process.pid, "KILL"));
            client.rule(&paused, "pass").has("state", "failed").says("the app's health");
        }
    }

    #[test]
    fn a_server_that_dies_fails_a_test() {
        let mut client = Client::start();
        client.put("index.html", "<h1>Served</h1>");
        for (afterwards, failure) in
            [("wait", ""), ("exit 1", "`launch` ended with exit code 1"), ("kill $!; cat", "no longer up")]
        {
            let port = free_port();
            let _ = fs::remove_file(client.path("seen.png"));
            let launch = format!(
                "python3 -m http.server -b 127.0.0.1 {port} & until test -e seen.png; do sleep 0.05; done; {afterwards}"
            );
            let config = json!({ "target": format!("127.0.0.1:{port}"), "launch": launch });
            check_file(&mut client, &config, &[("verify_contains: Served, save_screenshot: seen.png", failure)]);
            wait_until("the server has ended", || std::net::TcpStream::connect(("127.0.0.1", port)).is_err());
        }
    }

    #[test]
    fn a_desktop_app_may_quit_only_when_it_is_told_to() {
        let display = Display::start(true);
        let mut client = display.client();
        let gtk = app("gtk_app.py");
        let ending = |code: u8| {
            format!("{gtk} & until test -e seen.png; do sleep 0.05; done; rm seen.png; kill $!; exit {code}")
        };
        for (launch, steps, failure) in [
            (
                gtk.clone(),
                "wait_for: Save, press: alt+F4, verify_exit: 0, launch_app, wait_for: Save, press: alt+F4",
                "",
            ),
            (format!("{gtk}; kill -SEGV $$"), "wait_for: Save, press: alt+F4", "SIGSEGV"),
            (ending(3), "save_screenshot: seen.png", "exit code 3"),
            (ending(0), "save_screenshot: seen.png", "no step told it to"),
        ] {
            check_file(&mut client, &json!({ "target": "window:Orders", "launch": launch }), &[(steps, failure)]);
        }
    }

    #[test]
    fn a_phone_fails_a_test_only_for_the_app_under_test() {
        let phone = Phone::new(json!({}));
        let adb = Adb::with(&phone);
        let mut client = adb.client();
        check_file(&mut client, &json!({ "app": "com.example.orders" }), &[("tap: Crash", "no order")]);
        check_file(&mut client, &json!({ "app": "com.example.other" }), &[("tap: Crash", "")]).says("Meanwhile, crash");
    }
}
