//! `capture_on_event`, on a real page and in a terminal.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Client, GREEN, Reply, Site, fixture, on_page, picture, share_of};

const FORM: &str = "<label>Name <input name=who></label> <label>Password <input type=password id=pw \
    oninput='this.setAttribute(`value`, this.value); copy.value = this.value'></label><input type=hidden id=copy>
    <button onclick='toast().then(() => list.innerHTML = `<li>Row`)'>Save</button>
    <b onmouseenter='say(`Tip`)'>Help</b> <button onclick='history.pushState(0, ``, `/done`); say(`Done`)'>Next</button>
    <p id=calm>Calm</p><ul id=list></ul><script>onkeydown = (e) => { e.key == 'F2' && setTimeout(() => (window.ready = say('Ready')), 200) }</script>";

fn run(client: &mut Client, events: &[&str]) -> Reply {
    client.call("capture_on_event", json!({ "events": events }))
}

fn stopped(client: &mut Client, events: &[&str]) -> Reply {
    client.refused("capture_on_event", json!({ "events": events, "timeout_ms": 600 }))
}

fn files(reply: &Reply, field: &str) -> Vec<String> {
    reply.captures(field).iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn record(client: &Client, id: &str) -> Value {
    serde_json::from_slice(&fs::read(client.path(&format!(".afterimage/captures/{id}/capture.json"))).unwrap()).unwrap()
}

#[test]
fn every_event_of_ours_leaves_a_capture_with_its_page() {
    let (mut client, site) = (Client::start(), Site::start());
    let elsewhere = format!("navigate:{}", site.page("Elsewhere"));
    let events = [
        "input:input[name=\"who\"]=a=b <i>",
        "click:Save",
        "text:Saved",
        "hover:Help",
        "press:F2",
        "custom:window.ready",
        "click:Next",
        "navigate",
        &elsewhere,
        "interval:50msx2",
    ];
    let reply = client.call("capture_on_event", json!({ "target": site.page(FORM), "events": events }));
    assert_eq!(reply.has("state", "done").captures("event"), [&events[..], &events[9..]].concat());
    let pages = files(&reply, "dom_path");
    for (index, words) in
        [(0, "value=\"a=b &lt;i&gt;\""), (3, "<p>Tip"), (5, "<p>Ready"), (7, "<p>Done"), (8, "Elsewhere")]
    {
        assert!(pages[index].contains(words) && (index == 0 || !pages[0].contains(words)), "{index}: {}", pages[index]);
    }
    assert!(reply.captures("url")[7].ends_with("/done") && reply.captures("url")[5].ends_with(".html"));
    let shown = client.call("batch_verify", json!({ "captures": ["s3"] }));
    assert_eq!(shown.messages()[0], Some(GREEN), "{}", shown.text);
    client.refused("view_frame", json!({})).says("No buffer is running");
}

#[test]
fn a_password_is_in_no_reply_and_no_file() {
    let (mut client, site) = on_page(FORM);
    let reply = stopped(&mut client, &["input:Password=a&b\"secret", "input:Missing=other-secret"]);
    assert_eq!(reply.omits("secret").captures("event"), ["input:Password=•••"]);
    // A short one, of characters that no random name of a folder has.
    run(&mut client, &["input:Password=z§"]).omits("z§");
    let form = "<form><input type=password name=pw></form><script>onkeydown = () => { const f = document.forms[0]; \
        f.pw.value = 'their-secret'; f.pw.dispatchEvent(new Event('input')); f.requestSubmit() }</script>";
    run(&mut client, &[&format!("navigate:{}", site.page(form)), "press:F2", "navigate"])
        .says("?pw=•••")
        .omits("secret");
    client.call("stop_buffer", json!({}));
    client
        .call("record_verdicts", json!({ "verdicts": [{ "id": "s1", "status": "pass", "evidence": "a&b\"secret" }] }));
    for file in crate::durability::files_in(&client.path(".afterimage")) {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("secret"), "{file:?}");
    }
}

#[test]
fn a_sequence_is_checked_whole_before_its_first_step() {
    let (mut client, _site) = on_page(FORM);
    for (bad, words) in [
        ("clik:Save", "mean click?"),
        ("press:Entre", "Enter?"),
        ("custom:1 +", "SyntaxError"),
        ("interval:5", "500msx4"),
    ] {
        stopped(&mut client, &["click:Next", bad]).says("No event was run").says("Event 2").says(words);
    }
    client.call("list_elements", json!({})).omits("Done");
    client
        .refused("capture_on_event", json!({ "target": "cli:touch ran", "events": ["press:a", "navigate"] }))
        .says("no address");
    assert!(!client.path("ran").exists() && !client.path(".afterimage").exists());
}

#[test]
fn a_step_that_fails_keeps_the_captures_so_far() {
    let (mut client, _site) = on_page(FORM);
    let reply = stopped(&mut client, &["click:Next", "click:Nope", "click:Save"]);
    reply.says("Event 2, \"click:Nope\"").says("Not run: \"click:Save\"").has("events_done", 1);
    assert_eq!(client.beside().call("list_captures", json!({})).captures("event"), ["click:Next"]);
    client.call("batch_verify", json!({ "captures": [reply.data["check"]] })).says("stopped here: No visible element");
    client.judge("s1", "pass").has("status", "pending");
}

#[test]
fn what_was_there_before_satisfies_no_wait() {
    let (mut client, _site) = on_page(FORM);
    run(&mut client, &["text:Calm"]);
    stopped(&mut client, &["hover:Help", "text:Calm"]).says("already there");
    stopped(&mut client, &["click:Next", "navigate", "navigate"]).says("Event 3").says("did not change");
    stopped(&mut client, &["click:Next", "mutation:#calm"]).says("Event 2").says("Nothing changed");
    stopped(&mut client, &["click:Next", "click"]).says("Nobody else clicked");
    stopped(&mut client, &["mutation"]).says("Nothing changed");
    stopped(&mut client, &["custom:() => false"]).says("did not become true");
    stopped(&mut client, &["custom:Promise.resolve(false)"]).says("did not become true");
    stopped(&mut client, &["custom:document.querySelectorAll('.none')"]).says("did not become true");
    stopped(&mut client, &["custom:nothing.here"]).says("ReferenceError");
    stopped(&mut client, &["custom:Promise.reject(new Error('no'))"]).says("rejected");
    run(&mut client, &["custom:new Promise((done) => setTimeout(done, 50))", "click:Save", "mutation:#list"]);
}

#[test]
fn someone_elses_deeds_are_waited_for() {
    let (mut client, _site) = on_page(FORM);
    let call =
        client.begin("capture_on_event", json!({ "events": ["interval:10x1", "input:Name", "click", "navigate"] }));
    client.await_captures(1);
    client.refused("capture_on_event", json!({})).says("Another sequence");
    client.call("act", json!({ "action": "type", "element": "Password", "text": "other field" }));
    client.call("act", json!({ "action": "type", "element": "Name", "text": "Ada" }));
    client.await_captures(2);
    client.click("Next");
    let reply = client.finish(call);
    assert!(files(reply.has("state", "done"), "dom_path")[1].contains("value=\"Ada\""));
    assert_eq!(
        [&record(&client, "s2")["action"], &record(&client, "s3")["action"]],
        ["input in \"Name\"", "click \"Next\""]
    );
}

#[test]
fn a_script_that_clicks_on_at_once_gets_a_capture_of_each_click() {
    let (mut client, _site) = on_page(
        "<button id=a onclick='window.note = say(`One`); note.style.cssText = `width:300px;height:56px;background:#0a8f3c`'>A</button>
         <button id=b onclick='note.remove()'>B</button>
         <script>onkeydown = () => { a.click(); setTimeout(() => b.click(), 200) }</script>",
    );
    let call = client.begin("capture_on_event", json!({ "events": ["interval:10x1", "click", "click"] }));
    client.await_captures(1);
    client.call("act", json!({ "action": "press", "text": "x" }));
    let reply = client.finish(call);
    let is_green = |path: &&str| share_of(&image::open(path).unwrap().into_rgb8(), GREEN, 300 * 56) > 0.75;
    assert_eq!(reply.captures("path").iter().map(is_green).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn a_terminal_gives_its_text_and_its_passing_states() {
    let mut client = Client::start();
    let target = format!("tui:bash {} 0.2 full", fixture("button.sh"));
    client.call("capture_on_event", json!({ "target": target, "events": ["press:s", "mutation"] }));
    let shown = client.call("batch_verify", json!({})).images();
    assert_eq!(shown.iter().map(|image| share_of(image, GREEN, 1000) > 1.0).collect::<Vec<_>>(), [true, false]);
    let events = ["text:Name?", "input:=Ada\n", "text:Hello Ada"];
    let reply = client.call(
        "capture_on_event",
        json!({ "target": "cli:echo Name?; read a; echo Hello $a; exit 4", "events": events }),
    );
    assert!(files(reply.says("exit code 4"), "text_path")[2].contains("Hello Ada"));
    client.refused("capture_on_event", json!({ "target": "cli:echo a", "events": ["text:b"] })).says("has ended");
    for (event, words) in [("click", "what others do"), ("input:Name=a", "no fields"), ("custom:1", "no JavaScript")] {
        client.refused("capture_on_event", json!({ "target": "tui:cat", "events": [event] })).says(words);
    }
}

#[test]
fn a_capture_script_is_watched_for_changes() {
    let mut client = Client::start();
    picture(None).save(client.path("now.png")).unwrap();
    picture(Some(GREEN)).save(client.path("next.png")).unwrap();
    client.call("start_buffer", json!({ "target": "custom:cat now.png" }));
    stopped(&mut client, &["text:a"]).says("no text");
    let call = client.begin("capture_on_event", json!({ "events": ["interval:10x1", "mutation"] }));
    client.await_captures(1);
    fs::rename(client.path("next.png"), client.path("now.png")).unwrap();
    client.finish(call).has("state", "done");
    client.call("view_frame", json!({ "frame": "s2" })).shows(&[Some(GREEN)]);
}
