//! Baselines, and the steps of a test that need no model.

use std::fs;

use parking_lot::Mutex;
use serde_json::json;

use crate::harness::phone::{Adb, Phone};
use crate::harness::{Client, Site};

/// The spinner takes two cores without a GPU, and beside it a list's brief jump can lack its finding.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
const LIVELY: &str = "<style>@keyframes turn { to { rotate: 1turn } }</style><h1>Orders</h1><p id=total>Twelve are open</p>
    <div style='width:40px;height:40px;border:5px solid teal;border-top-color:#eee;border-radius:50%;animation:turn 1s linear infinite'></div>
    <p id=clock style='margin:60px 0'></p><div id=card style='width:200px;height:80px;background:#eee'></div>
    <script>(function tick() { clock.textContent = 'Updated ' + new Date().toISOString().slice(11, 19); setTimeout(tick, 1000) })()</script>";

fn outside_ci() -> Client {
    Client::start_with(|command, _| _ = command.env_remove("CI"))
}

/// A file with one test for each list of steps.
fn file(config: &str, tests: &[&str]) -> String {
    let tests = tests.iter().zip(1..).map(|(steps, number)| format!("- {{name: t{number}, steps: [{steps}]}}\n"));
    format!("config: {{{config}}}\ntests:\n{}", tests.collect::<String>())
}

/// The state of each test, and all that was said.
fn run(client: &Client, text: &str, flags: &[&str]) -> (Vec<String>, String) {
    client.put("tests/a.test.yaml", text);
    let (_, printed, errors) = client.run(&[&["run", "tests/a.test.yaml", "--json"], flags].concat());
    let data: serde_json::Value = serde_json::from_str(&printed).unwrap_or_else(|_| panic!("{printed}{errors}"));
    let tests = data["tests"].as_array().unwrap_or_else(|| panic!("{printed}"));
    (tests.iter().map(|test| test["state"].as_str().unwrap().to_owned()).collect(), printed)
}

#[test]
fn no_flash_is_ruled_out_between_two_screenshots() {
    let (mut client, site) = (Client::start(), Site::start());
    let tests = ["tap: Calm, verify_no_glitch", "reload, tap: Calm, verify_no_glitch: [error]"];
    let config = format!("target: '{}', browser: firefox", site.page(LIST));
    client.put("t.yaml", file(&config, &tests));
    let reply = client.run_test(json!({ "path": "t.yaml", "defer": true }));
    assert_eq!(reply.data["tests"][0]["state"], "unjudged", "{}", reply.text);
    assert_ne!(reply.data["tests"][1]["state"], "failed", "{}", reply.text);
}

#[test]
fn a_baseline_masks_what_moves_and_shows_a_word_or_two_pixels() {
    let _turn = ONE_AT_A_TIME.lock();
    let (mut client, site) = (outside_ci(), Site::start());
    client.call("start_buffer", json!({ "target": site.page(LIVELY) }));
    let mut compare = |script: &str, updates: bool| {
        client.call("evaluate", json!({ "script": script }));
        client.verify(json!({ "baseline": "orders", "update_baseline": updates, "timeout_ms": 300, "max_images": 0 }))
    };
    let first = compare("0", false);
    assert_eq!(first.data["baseline"]["status"], "new");
    assert_eq!(first.data["baseline"]["masks"].as_array().unwrap().len(), 2, "{}", first.text);
    compare("0", false).says("the same");
    let moved = compare("card.style.marginLeft = '2px'", false);
    assert!(moved.data["baseline"]["status"] == "different" && moved.files.len() == 1, "{}", moved.text);
    compare("card.style.marginLeft = 0; total.textContent = 'Twelve are late'", false)
        .says("before: \"Twelve are open\"")
        .says("now: \"Twelve are late\"");
    compare("0", true).says("new");
    compare("0", false).says("the same");

    let picture = std::path::PathBuf::from(first.data["baseline"]["path"].as_str().unwrap());
    fs::write(picture.with_extension("json"), "<<<<<<< HEAD").unwrap();
    client
        .refused("verify_from_buffer", json!({ "baseline": "orders", "timeout_ms": 0 }))
        .says("cannot be read")
        .says("update_baseline");
}

#[test]
fn a_new_or_missing_baseline_is_no_pass() {
    let site = Site::start();
    let text = file(&format!("target: '{}'", site.page("<h1>Orders</h1>")), &["verify_baseline: home"]);
    let mut in_ci = Client::start_with(|command, _| _ = command.env("CI", "true"));
    in_ci.put("a.test.yaml", &text);
    in_ci.run_test(json!({ "path": "a.test.yaml" })).has("state", "failed").says("missing");
    assert!(!in_ci.path("afterimage-baselines").exists());

    let mut client = outside_ci();
    client.put("a.test.yaml", &text);
    client.run_test(json!({ "path": "a.test.yaml", "defer": true })).has("state", "unjudged");
    client.run_test(json!({ "path": "a.test.yaml" })).has("state", "passed");
    assert_eq!(run(&in_ci, &text, &["--update-baselines"]).0, ["passed"]);
    assert_eq!(run(&in_ci, &text, &[]).0, ["passed"]);
}

const LIST: &str = "<button onclick='load(true)'>Flashing</button> <button onclick='load(false)'>Calm</button>
    <button onclick=\"fetch('/api', { method: 'POST' }).then(() => toast('Saved'))\">Save</button>
    <button onclick=\"console.error('No total')\">Complain</button><h2 id=list>Ada Lovelace and Grace Hopper</h2>
    <script>async function load(flashes) {
      if (flashes) list.textContent = 'No orders were found here';
      await fetch('/api?ms=150');
      list.textContent = 'Alan Turing and Emmy Noether';
    }</script>";

#[test]
fn steps_fail_on_a_glitch_and_pass_on_its_twin() {
    let (client, site) = (Client::start(), Site::start());
    let tests = [
        ("tap: Flashing, verify_never: [Error, No orders]", "failed"),
        ("reload, tap: Calm, verify_never: No orders, verify_no_glitch, verify_no_errors", "passed"),
        ("reload, tap: Flashing, verify_no_glitch: [stuck], verify_no_glitch: [flash]", "failed"),
        ("mock: {url: /api, status: 500}, tap: Save, verify_no_errors, verify_no_glitch", "failed"),
        ("tap: Save, verify_no_glitch", "passed"),
        ("tap: Complain, verify_no_errors", "failed"),
        ("mock: {url: /apj, body: {rows: [1]}}, tap: Calm", "failed"),
        ("evaluate: \"document.body.innerHTML = '<canvas width=900 height=500>'\", verify_never: Error", "unjudged"),
    ];
    let (states, printed) =
        run(&client, &file(&format!("target: '{}'", site.page(LIST)), &tests.map(|(steps, _)| steps)), &[]);
    assert_eq!(states, tests.map(|(_, state)| state), "{printed}");
    for words in ["showed after", "flash after", "gave 500; then \\\"Saved\\\" showed", "No total", "never matched"] {
        assert!(printed.contains(words), "{words}: {printed}");
    }
    for report in ["a.test.xml", "a.test.html"] {
        assert!(
            fs::read_to_string(client.path("tests/reports").join(report)).unwrap().contains("Finding, flash at"),
            "{report}"
        );
    }
}

#[test]
fn repeats_say_how_often_a_test_failed() {
    let client = Client::start();
    let target = "target: 'cli:if [ -e odd ]; then rm odd; echo Oops; else touch odd; fi; echo Done'";
    let (states, printed) =
        run(&client, &file(target, &["verify_never: {element: Oops, timeout: 0}"]), &["--repeat", "5"]);
    assert_eq!(states, ["failed"], "{printed}");
    assert!(fs::read_to_string(client.path("tests/reports/a.test.xml")).unwrap().contains("failed in 2 of 5 runs"));
}

#[test]
fn preconditions_conditions_and_a_pages_data() {
    let (mut client, site) = (Client::start(), Site::start());
    let page = "<label>Name <input onchange='localStorage.name = sessionStorage.name = document.cookie = this.value'></label>
        <script>say([localStorage.name, sessionStorage.name, document.cookie].join('') ? 'Welcome back' : 'Hello stranger');
        navigator.permissions.query({ name: 'geolocation' }).then(({ state }) => say('Position: ' + state))</script>";
    let known = "name: known\nsteps: [type_in: {element: Name, text: Ada, submit: true}, reload]\nverify: {element: Welcome back}";
    client.put("tests/preconditions/known.yaml", known);
    let config = format!("target: '{}', precondition: known, permissions: geolocation", site.page(page));
    let wrong = "verify_contains: {element: Wrong branch, timeout: 0}";
    let tests = [
        format!("{{if_precondition: known, else: [{wrong}]}}, {{if_all_exist: [Welcome, Nonsense], then: [{wrong}]}}, {{if_any_present: [Nonsense, Welcome], else: [{wrong}]}}, {{if_absent: Welcome, then: [{wrong}]}}"),
        "verify_contains: granted, terminate_app, clear_app_data, revoke_permissions, launch_app, verify_contains: [Hello stranger, prompt]".into(),
        format!("{{if_screen: A cat, then: [{wrong}]}}, verify_contains: Hello"),
    ];
    let (states, printed) = run(&client, &file(&config, &tests.each_ref().map(String::as_str)), &[]);
    assert_eq!(states, ["passed", "passed", "unjudged"], "{printed}");

    client.put("b.yaml", file(&format!("target: '{}'", site.page(page)), &[&tests[2]]));
    let paused = client.run_test(json!({ "path": "b.yaml", "defer": true }));
    client.rule(paused.has("state", "paused"), "fail").has("state", "passed");

    client.put("tests/preconditions/known.yaml", "steps: [tpa: A]");
    client.refused("run_test", json!({ "path": "tests" })).says("preconditions/known.yaml:1").says("`tap`");
    client.put("flow.yaml", "appId: com.example\n---\n- tapOn: Save\n");
    client.refused("run_test", json!({ "path": "flow.yaml" })).says("Maestro");
}

#[test]
fn an_android_app_alone_loses_its_data_and_permissions() {
    let phone = Phone::new(json!({}));
    let adb = Adb::with(&phone);
    let mut client = adb.client();
    client.put("a.yaml", file("target: android, app: com.example.orders", &["clear_app_data, revoke_permissions"]));
    client.run_test(json!({ "path": "a.yaml" })).has("state", "passed");
    assert_eq!(phone.get("reset"), json!(["clear", "revoke android.permission.CAMERA"]));
}

#[test]
fn a_jump_names_what_pushed_it_and_a_list_that_scrolls_away_flashes() {
    let _turn = ONE_AT_A_TIME.lock();
    let page = "<button onclick=\"setTimeout(() => promo.hidden = false, 500)\">Load</button>
        <button onclick='chat.scrollTop = 0; setTimeout(() => chat.scrollTop = 9999, 200)'>Send</button>
        <div id=promo hidden style='height:50px'>Free shipping</div><div id=chat style='height:300px;width:600px;overflow:auto'></div>
        <script>for (let row = 0; row < 50; row++) chat.append(say('Message ' + row)); chat.scrollTop = 9999</script>";
    let (mut client, _site) = crate::harness::on_page(page);
    client.click("Send");
    client.verify(json!({ "span_ms": 1200 })).says("Finding, flash").says("a list jumped");
    client.click("Load");
    client.verify(json!({ "span_ms": 1500 })).says("jumped 50 px down").says("\"Free shipping\" pushed it");
}

#[test]
fn a_terminal_gives_only_the_rows_that_changed_on_request() {
    let mut client = Client::start();
    client.call(
        "start_buffer",
        json!({ "target": "tui:printf 'First row\\nSecond row\\nThird row\\n'; read name; echo \"Hello $name\"; cat" }),
    );
    client.verify(json!({ "wait_text": "Third row", "timeout_ms": 1000 }));
    let typing = json!({ "action": "type", "text": "Ada\n", "wait_text": "Hello Ada", "screen": "changes" });
    client.call("act", typing).says("Hello Ada").omits("Second row");
}
