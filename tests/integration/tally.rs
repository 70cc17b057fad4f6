//! A tally is about the work at hand.

use std::fs;

use serde_json::json;

use crate::batches::with_captures;
use crate::harness::{Client, numbered, on_page};

#[test]
fn what_an_earlier_server_left_counts_only_with_scope_all() {
    let mut earlier = with_captures([1, 2, 3]);
    earlier.call("batch_verify", json!({ "captures": ["s1"], "criteria": ["It worked last month"] }));
    earlier.judge("s1", "fail");
    earlier.put(".afterimage/captures/s3/capture.json", "damaged");
    let mut client = earlier.beside();
    client.call("add_capture", json!({ "path": earlier.put("new.png", numbered(4)) }));
    let reply = client.judge("s4", "pass");
    reply.has("status", "pass").says("of this session: 1 passed, 0 failed, 0 pending, of 1").omits("s1");
    let xml = fs::read_to_string(reply.data["junit"].as_str().unwrap()).unwrap();
    assert!(xml.contains(r#"tests="1""#) && !xml.contains("<failure"), "{xml}");

    let verdicts = json!([{ "id": "s4", "status": "pass" }]);
    let all = client.call("record_verdicts", json!({ "verdicts": verdicts, "scope": "all" }));
    all.has("status", "fail").says("in the store: 1 passed, 1 failed, 1 pending, of 3").says("damaged");
    client.refused("record_verdicts", json!({ "verdicts": verdicts, "scope": "mine" })).says("session, all");
    assert_eq!(earlier.run(&["report"]).0, 1);

    client.judge("s2", "fail").has("status", "fail").says("of 2");
    client.judge("s4", "pass").has("status", "fail");
    earlier.judge("s2", "pass");
    client.judge("s4", "pass").has("status", "pass");
    fs::remove_dir_all(earlier.path(".afterimage/captures/s2")).unwrap();
    client.judge("s4", "pass").has("status", "pass").says("of 1");
}

#[test]
fn the_rest_of_the_batch_at_hand_counts_though_another_server_opened_it() {
    let mut first = with_captures([1, 2, 3]);
    first.call("batch_verify", json!({ "captures": ["s1", "s2"], "criteria": ["No overlap"] }));
    first.beside().judge("s1", "pass").has("status", "pending").says("not passed: s2, v1.1.");
    first.beside().judge("v1.1", "pass").has("status", "pending").says("not passed: s2.");
    first.beside().judge("s2", "pass").has("status", "pass");
}

#[test]
fn an_image_that_the_store_already_had_counts_once_it_is_added_again() {
    let first = with_captures([1, 2]);
    let mut second = first.beside();
    second.call("add_capture", json!({ "path": "shots" })).says("already in the store");
    second.judge("s1", "pass").has("status", "pending").says("not passed: s2.");
}

#[test]
fn a_check_that_is_made_again_supersedes_the_old_one_and_hides_no_other_failure() {
    let (mut client, _site) = on_page("<button>Save</button> <button>Delete</button>");
    let check = |client: &mut Client, button: &str| {
        client.call("native_click", json!({ "element": button, "expected": "No error shows", "timeout_ms": 0 }));
    };
    check(&mut client, "Save");
    client.judge("c1", "fail");
    check(&mut client, "Delete");
    client.judge("c2", "pass").has("status", "fail");
    check(&mut client, "Save");
    check(&mut client, "Save");
    client.call("list_captures", json!({})).says("c4").omits("c3");
    let reply = client.judge("c4", "pass");
    reply.has("status", "pass").says("of 2").says("not counted: c3 (pending) by c4, c1 (fail) by c4.");
    assert!(fs::read_to_string(reply.data["report"].as_str().unwrap()).unwrap().contains("Before: failed"));
    assert_eq!(client.run(&["report"]).0, 0);

    check(&mut client, "Save");
    check(&mut client, "Save");
    let flaky = json!([{ "id": "c5", "status": "fail" }, { "id": "c6", "status": "pass" }]);
    client.call("record_verdicts", json!({ "verdicts": flaky })).has("status", "fail");
}
