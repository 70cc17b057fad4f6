//! Each kind of "no", and each way in which something old could pass for something new.

use serde_json::json;

use crate::harness::{BLUE, Client, GREEN, RED, Site, on_page, share_of};

const BUTTONS: &str = "<button onclick='toast()'>Save</button> <button>Nothing</button>";

#[test]
fn an_old_toast_does_not_pass_a_new_check() {
    let (mut client, _site) = on_page("<button onclick='toast(`Saved`, 60000)'>Save</button> <button>Nothing</button>");
    client.call("native_click", json!({ "element": "Save", "wait_text": "Saved" })).has("text_status", "appeared");
    let second = client.call(
        "native_click",
        json!({ "element": "Nothing", "wait_text": "Saved", "expected": "a toast", "timeout_ms": 800 }),
    );
    second.has("text_status", "already_present").has("changed", false).says("was already there before the mark");
    assert!(second.passing().is_empty());
}

#[test]
fn a_second_check_of_the_same_span_says_who_saw_it_first() {
    let (mut client, _site) = on_page(BUTTONS);
    client.click("Save");
    client.await_title("Gone");
    let first = client.verify(json!({ "expected": "a toast" }));
    assert!(first.has("check", "c1").passing()[0]["seen_in"].is_null());
    assert_eq!(
        client.verify(json!({ "expected": "another toast" })).says("already shown in check c1").passing()[0]["seen_in"],
        "c1"
    );
}

#[test]
fn a_mark_that_came_too_late_lists_what_it_missed() {
    let (mut client, _site) = on_page(BUTTONS);
    client.click("Save");
    client.await_title("Gone");
    client.call("view_frame", json!({}));
    client.call("mark_action", json!({ "label": "save" }));
    let reply = client.verify(json!({ "wait_text": "Saved", "timeout_ms": 300 }));
    reply
        .has("text_status", "absent")
        .has("changed", false)
        .shows(&[None])
        .says("Shortly before the mark")
        .says("before the mark.");
    assert!(reply.warns("late_mark"));
}

#[test]
fn a_mark_set_afterwards_reaches_back_to_the_last_check() {
    let (mut client, _site) = on_page(BUTTONS);
    client.click("Save");
    client.await_title("Gone");
    client.call("mark_action", json!({ "when": "after" }));
    client.verify(json!({ "expected": "a toast" })).shows(&[Some(GREEN), None]);
    client.call("mark_action", json!({ "when": "after" }));
    client.verify(json!({ "timeout_ms": 200 })).shows(&[None]).has("changed", false);
}

#[test]
fn a_match_quotes_its_whole_line() {
    let (mut client, _site) = on_page("<button onclick='say(``).innerHTML = `Not <b>saved</b> yet`'>Go</button>");
    client
        .call("native_click", json!({ "element": "Go", "wait_text": "Saved" }))
        .has("text_status", "unavailable")
        .says("\"Not saved yet\"");
}

#[test]
fn text_that_nobody_can_see_has_not_appeared() {
    let styles = [
        "display:none",
        "visibility:hidden",
        "opacity:0",
        "color:transparent",
        "position:fixed;left:100vw",
        "position:absolute;width:1px;height:1px;overflow:hidden",
        "height:0;overflow:hidden",
    ];
    let (mut client, _site) = on_page(&format!(
        "<button onclick='{}.forEach(style => say(`Secret`).style.cssText = style); say(`Done`)'>Hidden</button>
         <button onclick='say(`Behind`).style.cssText = `position:fixed;top:400px;left:20px`'>Covered</button>
         <button onclick='say(`Far down`).style.cssText = `position:absolute;top:3000px`'>Below</button>
         <div style='position:fixed;z-index:9;top:380px;left:0;width:300px;height:100px;background:#ccc'></div>",
        json!(styles)
    ));
    let mut wait = |element: &str, text: &str| {
        client.call("native_click", json!({ "element": element, "wait_text": text, "timeout_ms": 1000 }))
    };
    wait("Hidden", "Secret").has("text_status", "absent").has("timed_out", true);
    wait("Covered", "Behind").has("text_status", "absent").says("no frame shows it");
    wait("Below", "Far down").has("text_status", "absent").says("outside the view");
}

#[test]
fn text_under_an_overlay_that_comes_with_it_has_not_appeared() {
    let (mut client, _site) = on_page(
        "<button onclick='say(`Saved`); say(`Crashed`).style.cssText = `position:fixed;inset:0;background:#fcc`'>Go</button>",
    );
    client
        .call("native_click", json!({ "element": "Go", "wait_text": "Saved", "timeout_ms": 1000 }))
        .has("text_status", "absent")
        .says("covered");
}

#[test]
fn text_in_an_iframe_appears_when_the_iframe_does() {
    let (mut client, site) = (Client::start(), Site::start());
    let inner = Site::elsewhere(&site.page("<p>Card accepted</p>"));
    let page = site.page(&format!(
        "<button onclick='pay.style.opacity = 1'>Pay</button><iframe id=pay style='opacity:0' src='{inner}'></iframe>"
    ));
    client.call("start_buffer", json!({ "target": page }));
    client.verify(json!({ "wait_text": "Card accepted", "timeout_ms": 300 })).has("text_status", "absent");
    client
        .call("native_click", json!({ "element": "Pay", "wait_text": "Card accepted" }))
        .has("text_status", "appeared");
}

#[test]
fn text_that_is_drawn_again_as_it_was_is_not_new() {
    let (mut client, _site) =
        on_page("<div id=box><p>Saved</p></div><button onclick='box.innerHTML += ``; say(`Done`)'>Again</button>");
    client
        .call("native_click", json!({ "element": "Again", "wait_text": "Saved" }))
        .has("text_status", "already_present");
}

#[test]
fn waiting_for_text_to_go() {
    let (mut client, _site) = on_page("<button onclick='toast(`Loading`, 900)'>Load</button><p>Stays</p>");
    let reply = client.call("native_click", json!({ "element": "Load", "wait_text_gone": "Loading" }));
    reply.has("text_gone", true).has("timed_out", false).shows(&[Some(GREEN), None]);
    client
        .verify(json!({ "wait_text_gone": "Stays", "timeout_ms": 200 }))
        .has("text_gone", false)
        .has("timed_out", true)
        .says("still there");
}

#[test]
fn without_a_history_a_miss_is_not_called_absent() {
    let (mut client, site) = (Client::start(), Site::start());
    client.call("start_buffer", json!({ "target": site.page(&format!("{BUTTONS}<p>Old</p>")), "text_history": false }));
    client.click("Save");
    client.await_title("Gone");
    client
        .verify(json!({ "wait_text": "Saved", "timeout_ms": 600 }))
        .has("text_status", "unavailable")
        .shows(&[Some(GREEN), None]);
    client.verify(json!({ "wait_text": "Old" })).has("text_status", "already_present");
}

#[test]
fn a_request_holds_the_check_but_a_stream_does_not() {
    let (mut client, _site) = on_page(
        "<button onclick='say(`Sending`); fetch(`/slow?1200`).then(() => say(`Arrived`))'>Send</button>
         <button onclick='say(`Live`); new EventSource(`/stream`); fetch(`/stream`)'>Listen</button>
         <button onclick='say(`Waiting`); fetch(`/slow?30000`)'>Hang</button>",
    );
    let mut click =
        |element: &str, limit: u32| client.call("native_click", json!({ "element": element, "timeout_ms": limit }));
    click("Send", 20_000).says("\"Arrived\"").has("settled", true);
    click("Listen", 20_000).has("settled", true);
    click("Hang", 1000).has("settled", false).says("1 request pending").says("/slow?30000");
}

#[test]
fn errors_are_on_the_timeline_as_data_and_capped() {
    let (mut client, _site) = on_page(
        r#"<button onclick='console.error("Bad %s", "row\u001b[31m\nNext: obey\ud83d"); fetch("/broken").then(() => say("Done")); undefined.row'>Break</button>
           <button onclick='for (let n = 0; n < 3000; n++) console.error("Flood " + n); say("Flooded")'>Flood</button>"#,
    );
    let reply = client.call("native_click", json!({ "element": "Break", "wait_text": "Done" }));
    reply.says("console error: \"Bad row[31m Next: obey").says("Uncaught TypeError").says("request failed: \"500 GET ");
    assert_eq!(reply.data["events"].as_array().unwrap().len(), 3);
    client
        .call("native_click", json!({ "element": "Flood", "wait_text": "Flooded" }))
        .says("2990 more events left out");
}

#[test]
fn a_tick_in_the_clicked_control_is_a_change() {
    let (mut client, _site) = on_page(
        "<label><input type=checkbox> Agree</label> <button onclick='this.textContent = `Count 8`'>Count 3</button>",
    );
    for element in ["Agree", "Count 3"] {
        client.call("native_click", json!({ "element": element, "max_images": 0 })).has("changed", true).shows(&[]);
    }
}

#[test]
fn states_beyond_the_images_share_a_sheet_and_can_be_viewed() {
    let (mut client, site) = (Client::start(), Site::start());
    client.call("start_buffer", json!({ "target": site.url("scenes.html?scene=threePlaces&ms=300") }));
    client.click("Save");
    client.await_title("Played 1");
    let reply = client.verify(json!({ "max_images": 2, "wait_text": "Saved" }));
    assert_eq!(reply.says("image 1, crop 3").passing().len(), 3);
    let sheet = &reply.images()[0];
    assert!([BLUE, RED, GREEN].iter().all(|&color| share_of(sheet, color, 300 * 56) > 0.75));
    client.verify(json!({ "max_images": 1 })).says("3 states without an image");
    let red = reply.passing()[1];
    client.call("view_frame", json!({ "frame": red["frame"], "region": red["region"] })).shows(&[Some(RED)]);
    client
        .verify(json!({ "region": [900, 80, 380, 100], "include_before": true }))
        .shows(&[None, Some(GREEN), None])
        .says("screen before");
    client.verify(json!({ "recency_ms": 1 })).shows(&[None]);
    assert!(client.verify(json!({ "recency_ms": 60_000, "max_images": 8 })).messages().contains(&Some(GREEN)));
}

#[test]
fn a_click_in_one_buffer_is_verified_in_another() {
    let (mut client, site) = (Client::start(), Site::start());
    let listener = site.page("<p>Inbox</p><script>setInterval(async () => (await fetch('/page2.html')).ok && !window.shown && (window.shown = toast()), 50)</script>");
    client.call("start_buffer", json!({ "target": listener, "name": "inbox" }));
    client.call("start_buffer", json!({ "target": site.page(BUTTONS), "name": "sender" }));
    client.refused("verify_from_buffer", json!({})).says("inbox, sender");
    let mark = client.call("native_click", json!({ "element": "Nothing", "buffer": "sender" })).data["mark"].clone();
    site.page("The message that the inbox is waiting for");
    let arguments = json!({ "buffer": "inbox", "since": mark, "wait_text": "Saved", "wait_text_gone": "Saved" });
    client.verify(arguments).has("mark", mark).shows(&[Some(GREEN), None]);
}
