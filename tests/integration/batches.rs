//! `batch_verify` and `record_verdicts`.

use serde_json::{Value, json};

use crate::harness::{Client, noise, number_of, numbered};

pub fn with_captures(numbers: impl IntoIterator<Item = u8>) -> Client {
    let mut client = Client::start();
    numbers
        .into_iter()
        .enumerate()
        .for_each(|(index, number)| _ = client.put(&format!("shots/{index}.png"), numbered(number)));
    client.call("add_capture", json!({ "path": "shots" }));
    client
}

fn tally([passed, failed, unsure, pending]: [u64; 4]) -> Value {
    json!({ "total": passed + failed + unsure + pending, "passed": passed, "failed": failed, "unsure": unsure, "pending": pending })
}

#[test]
fn a_batch_comes_in_order_a_page_at_a_time_and_its_members_are_fixed() {
    let mut client = with_captures((1..=10).chain([1, 10, 11]));
    let first = client.call("batch_verify", json!({}));
    client.put("late.png", numbered(99));
    client.call("add_capture", json!({ "path": "late.png" }));
    client.judge("s1", "pass");
    let rest = client.beside().call("batch_verify", json!({ "cursor": first.data["cursor"] }));
    let numbers: Vec<u8> = [first.images(), rest.images()].concat().iter().map(number_of).collect();
    assert_eq!(numbers, (1..=11).collect::<Vec<_>>());
    assert_eq!(
        rest.says("s11 screen: identical to s1's").says("s12 screen: identical to s10's").captures("id").len(),
        5
    );
    assert!(rest.data.get("cursor").is_none());
    for cursor in ["v1:99.1", "v9:1.1", "next", "v1:0.0", "v1:1.9"] {
        client.refused("batch_verify", json!({ "cursor": cursor }));
    }
}

#[test]
fn heavy_images_take_more_pages_and_all_arrive() {
    let mut client = Client::start();
    (0..4).for_each(|seed| _ = client.put(&format!("shots/{seed}.png"), noise(seed, 1280, 720)));
    let mut page = client.call("batch_verify", json!({ "captures": "shots" }));
    let mut sizes = page.sizes();
    while let Some(cursor) = page.data.get("cursor") {
        page = client.call("batch_verify", json!({ "cursor": cursor }));
        sizes.extend(page.sizes());
    }
    assert_eq!(sizes, [(1280, 720); 4]);
}

#[test]
fn what_nobody_judged_is_pending() {
    let mut client = with_captures(1..=4);
    client.put(".claude/Login.md", "\u{feff}# Login\r\n- [x] Form shows\r\n- [ ] Toast shows\r\n");
    client.refused("batch_verify", json!({ "task": "logn" })).says("Did you mean \"Login\"");
    let batch = client.call("batch_verify", json!({ "task": "login", "criteria": ["No errors"] }));
    let criteria = [("v1.1", "Form shows"), ("v1.2", "Toast shows"), ("v1.3", "No errors")];
    batch.has("criteria", criteria.map(|(id, text)| json!({ "id": id, "text": text })).to_vec());
    let verdicts = json!([
        { "id": "s1", "status": "pass", "evidence": "a form", "criteria": ["v1.1", "v1.3"] },
        { "id": "S2", "status": "FAIL", "evidence": "no toast" },
        { "id": "s3", "status": "unsure" },
        { "id": "v1.1", "status": "pass" },
    ]);
    let reply = client.call("record_verdicts", json!({ "verdicts": verdicts.to_string() }));
    let mut summary = tally([1, 1, 1, 1]);
    (summary["criteria"], summary["progress"]) = (tally([1, 0, 0, 2]), json!(33));
    reply.has("summary", summary).says("33% done").says("no toast").says("not passed: s4, v1.2, v1.3").omits("a form");
    let detailed = json!({ "verdicts": [{ "id": "s2", "status": "pass" }], "detailed": true });
    client
        .beside()
        .call("record_verdicts", detailed)
        .says("\"a form\"  criteria: \"Form shows\" \"No errors\"")
        .says("Changed");
    assert_eq!(client.call("list_captures", json!({})).captures("status"), ["pass", "pass", "unsure", "pending"]);
    assert_eq!(client.call("list_captures", json!({ "pending": true })).captures("id"), ["s4"]);
    assert_eq!(client.call("batch_verify", json!({})).captures("id"), ["s4"]);
}

#[test]
fn one_bad_verdict_records_none() {
    let mut client = with_captures([1]);
    for (bad, words) in [
        (json!({ "id": "s7", "status": "pass" }), "no check or capture s7"),
        (json!({ "id": "../s1", "status": "pass" }), "not an id"),
        (json!({ "id": "v1.1", "status": "pass" }), "no batch"),
        (json!({ "id": "s1", "status": "fail" }), "two verdicts"),
        (json!({ "id": "s1", "status": "ok" }), "pass, fail, unsure"),
        (json!({ "id": "s1" }), "needs `status`"),
        (json!({ "id": "s1", "status": "pass", "evidense": "" }), "mean `evidence`"),
    ] {
        client.refused("record_verdicts", json!({ "verdicts": [{ "id": "s1", "status": "pass" }, bad] })).says(words);
    }
    client.refused("record_verdicts", json!({ "verdicts": [] }));
    assert_eq!(client.call("list_captures", json!({})).captures("status"), ["pending"]);
}

#[test]
fn a_task_that_is_judged_anew_starts_from_pending() {
    let mut client = with_captures([1]);
    let arguments = json!({ "captures": ["s1"], "criteria": ["It works"] });
    client.call("batch_verify", arguments.clone());
    assert_eq!(client.judge("v1.1", "pass").data["summary"]["criteria"], tally([1, 0, 0, 0]));
    client.call("batch_verify", arguments);
    assert_eq!(client.judge("s1", "pass").has("status", "pending").data["summary"]["criteria"], tally([0, 0, 0, 1]));
    assert!(
        client
            .call("batch_verify", json!({ "criteria": ["a"] }))
            .says("No capture is pending")
            .data
            .get("batch")
            .is_none()
    );
}

#[test]
fn a_failed_criterion_counts_until_it_is_judged_again() {
    let mut client = with_captures([1, 2]);
    client.put(".claude/t.md", "- [ ] A\n- [ ] B");
    for arguments in [json!({ "task": "t" }), json!({ "captures": ["s1"], "criteria": ["No overlap"] })] {
        client.call("batch_verify", arguments);
    }
    ["v1.2", "v2.1"].iter().for_each(|id| _ = client.judge(id, "fail"));
    for arguments in [json!({ "task": "t" }), json!({ "captures": ["s2"], "criteria": ["No overlap"] })] {
        client.call("batch_verify", arguments);
    }
    client.judge("v4.1", "pass");
    assert_eq!(client.judge("v1.1", "pass").data["summary"]["criteria"], tally([2, 2, 0, 0]));
    client.put(".claude/t.md", "- [ ] A\n- [ ] B\n- [ ] C");
    client.judge("v3.2", "pass").says("66% done").says("No overlap");
}

#[test]
fn the_newest_verdict_counts_though_an_older_one_was_deleted() {
    let mut client = with_captures([1]);
    ["unsure", "pass"].iter().for_each(|status| _ = client.judge("s1", status));
    std::fs::remove_file(client.path(".afterimage/captures/s1/verdict-s1-1.json")).unwrap();
    client.judge("s1", "fail").has("status", "fail");
}
