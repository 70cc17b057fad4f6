//! Real input on real pages. Each page says what reached it.

use serde_json::{Value, json};

use crate::harness::{Client, GREEN, Site, on_page};

#[track_caller]
fn expect(client: &mut Client, tool: &str, mut arguments: Value, line: &str) {
    (arguments["wait_text"], arguments["max_images"]) = (line.into(), 0.into());
    client.call(tool, arguments).has("text_status", "appeared");
}

#[test]
fn clicks_are_trusted_and_land_where_asked() {
    let (mut client, _site) = on_page(
        "<script>let down; onmousedown = e => down = e.timeStamp; oncontextmenu = e => e.preventDefault();
         onmouseup = e => say(`${e.isTrusted} ${e.x},${e.y} button ${e.button} count ${e.detail} held ${e.timeStamp - down > 290}`)</script><p>Page</p>",
    );
    expect(&mut client, "native_click", json!({ "x": 700, "y": 300 }), "true 700,300 button 0 count 1");
    expect(&mut client, "native_click", json!({ "x": "701", "y": 300.2, "count": "2" }), "701,300 button 0 count 2");
    expect(
        &mut client,
        "native_click",
        json!({ "x": 9, "y": 700, "button": "right", "hold_ms": 300 }),
        "button 2 count 1 held true",
    );
}

#[test]
fn a_4k_viewport_is_scaled_and_its_coordinates_mapped() {
    let (mut client, site) = (Client::start(), Site::start());
    let page = site.page("<button style='position:fixed;left:3500px;top:2000px;width:40px;height:40px' onclick='toast(`Saved`, 1500)'>Go</button>");
    let first = client.call("start_buffer", json!({ "target": page, "viewport": "3840x2160" }));
    assert_eq!(
        first.has("source_size", json!([3840, 2160])).has("size", json!([1366, 768])).says("scaled").sizes(),
        [(1366, 768)]
    );
    client.call("list_elements", json!({})).says("at 1245,711 15x15");
    let reply = client.call(
        "native_click",
        json!({ "x": 1252, "y": 718, "wait_text": "Saved", "wait_text_gone": "Saved", "timeout_ms": 30_000 }),
    );
    reply.shows(&[Some(GREEN), None]);
    assert_eq!(client.call("view_frame", json!({ "region": [0, 0, 100, 100] })).sizes(), [(282, 282)]);
}

#[test]
fn coordinates_are_refused_after_the_geometry_changed() {
    let (mut client, _site) =
        on_page("<p>Page</p><script>onresize = () => say(`${innerWidth} by ${innerHeight}`)</script>");
    expect(&mut client, "act", json!({ "action": "resize", "text": "390x700" }), "390 by 700");
    client.refused("native_click", json!({ "x": 10, "y": 10 })).says("from 1280x720 to 390x700");
    assert_eq!(client.call("view_frame", json!({})).sizes(), [(390, 700)]);
    client.call("native_click", json!({ "x": 10, "y": 10 }));
    client.refused("native_click", json!({ "x": 390, "y": 10 })).says("outside the 390x700 image");
    expect(&mut client, "act", json!({ "action": "rotate", "text": "landscape" }), "700 by 390");
}

#[test]
fn typing_filling_pressing_and_selecting() {
    let (mut client, _site) = on_page(
        "<label>Name <input value=Old oninput='say(`name=${value}; real ${event.isTrusted}`)'></label>
         <label>Day <input type=date onchange='say(`day=${value}`)'></label>
         <label>Size <select onchange='say(`size=${value}`)'><option>Small<option value=l>Large</select></label>
         <div contenteditable aria-label=Notes oninput='say(`notes=${textContent}.`)'>Draft</div><input aria-label=Locked readonly>
         <script>addEventListener('keydown', e => e.ctrlKey && say(`key ${e.ctrlKey} ${e.key} ${e.code}`))</script>",
    );
    expect(
        &mut client,
        "act",
        json!({ "action": "type", "element": "Name", "text": " é'<😀" }),
        "name=Old é'<😀; real true",
    );
    expect(
        &mut client,
        "act",
        json!({ "action": "fill", "element": "name", "text": "\"); alert(1) //" }),
        "name=\"); alert(1) //; real true",
    );
    expect(&mut client, "act", json!({ "action": "fill", "text": "" }), "name=; real");
    expect(&mut client, "act", json!({ "action": "fill", "element": "Notes", "text": "Final" }), "notes=Final.");
    expect(&mut client, "act", json!({ "action": "fill", "element": "Day", "text": "2030-12-31" }), "day=2030-12-31");
    expect(&mut client, "act", json!({ "action": "select", "element": "Size", "text": "large" }), "size=l");
    expect(&mut client, "act", json!({ "action": "press", "text": "F2 Ctrl+K" }), "key true k KeyK");
    client
        .refused("act", json!({ "action": "select", "element": "Size", "text": "Huge" }))
        .says("\"Small\", \"Large\"");
    client.refused("act", json!({ "action": "fill", "element": "Day", "text": "tomorrow" })).says("2030-12-31");
    client.refused("act", json!({ "action": "fill", "element": "Locked", "text": "x" })).says("read-only");
}

#[test]
fn a_password_is_never_echoed_or_stored() {
    let (mut client, _site) = on_page(
        "<form><input aria-label=User><input type=password name=word aria-label=Password oninput='console.error(value.length > 8 && value)'><button>In</button></form>",
    );
    for arguments in [
        json!({ "action": "fill", "element": "Password", "text": "hunter2 &x" }),
        json!({ "action": "fill", "element": "Password", "text": "" }),
        json!({ "action": "type", "element": "User", "text": "me\thunter2 &x\n", "expected": "signed in" }),
    ] {
        client.call("act", arguments).omits("hunter2");
        client.call("list_elements", json!({})).omits("hunter2");
    }
    client.verify(json!({ "since": "start" })).says("word=•••").omits("hunter2");
    client.call("stop_buffer", json!({ "keep": true })).omits("hunter2");
    for record in ["checks/c1/check.json", "buffers/b1/manifest.json"] {
        assert!(
            !std::fs::read_to_string(client.project.path().join(".afterimage").join(record))
                .unwrap()
                .contains("hunter2")
        );
    }
}

#[test]
fn hover_scroll_swipe_and_drag() {
    let (mut client, _site) = on_page(
        "<style>p { position: fixed; right: 0; top: 0; background: #fff } #tip { display: none } button:hover + #tip { display: inline }</style>
         <button disabled>Help</button><span id=tip>A tip</span>
         <div draggable=true ondragstart='event.dataTransfer.setData(`text`, `card`)'>Card</div>
         <div style='margin:99px' ondragover='event.preventDefault()' ondrop='say(`dropped ${event.dataTransfer.getData(`text`)}`)'>Bin</div>
         <div style='height:3000px'></div><h2>The end</h2>
         <script>let from; onscrollend = () => say(`scrolled ${scrollY}`); addEventListener('touchstart', e => from = e.touches[0].clientX);
         addEventListener('touchend', e => say(`swiped ${e.changedTouches[0].clientX - from}`))</script>",
    );
    expect(&mut client, "act", json!({ "action": "hover", "element": "Help" }), "A tip");
    expect(&mut client, "act", json!({ "action": "drag", "element": "Card", "to_element": "Bin" }), "dropped card");
    expect(&mut client, "act", json!({ "action": "swipe", "direction": "left", "distance": 120 }), "swiped -120");
    expect(&mut client, "act", json!({ "action": "scroll", "direction": "down", "distance": 250 }), "scrolled 250");
    expect(&mut client, "act", json!({ "action": "scroll", "element": "The end" }), "The end");
}

#[test]
fn opening_and_going_back() {
    let (mut client, site) = on_page("<h1>First</h1>");
    site.page("<h1>Second</h1>");
    client.refused("act", json!({ "action": "back" })).says("no page to go back to");
    expect(&mut client, "act", json!({ "action": "open", "text": "/page1.html" }), "Second");
    expect(&mut client, "act", json!({ "action": "back" }), "First");
    client.refused("act", json!({ "action": "open", "text": "javascript:alert(1)" })).says("not the address of a page");
}

#[test]
fn a_dialog_is_named_at_once_and_answered() {
    let (mut client, _site) = on_page(
        "<button onclick='alert(`Careful`); say(`Name: ${prompt(`Who?`)}; sure: ${confirm(`Sure?`)}`)'>Ask</button>",
    );
    let reply = client.call("native_click", json!({ "element": "Ask", "wait_text": "Never", "timeout_ms": 45_000 }));
    reply.says("alert: Careful").has("timed_out", false).has("changed", true);
    client.refused("list_elements", json!({})).says("accept_dialog");
    client.refused("native_click", json!({ "x": 5, "y": 5 })).says("alert: Careful");
    expect(&mut client, "act", json!({ "action": "accept_dialog" }), "Who?");
    expect(&mut client, "act", json!({ "action": "accept_dialog", "text": "Kim" }), "Sure?");
    expect(&mut client, "act", json!({ "action": "dismiss_dialog" }), "Name: Kim; sure: false");
    client.refused("act", json!({ "action": "accept_dialog" })).says("No alert");
}

#[test]
fn a_dialog_during_the_load_does_not_stall_the_start() {
    let (mut client, site) = (Client::start(), Site::start());
    client
        .call("start_buffer", json!({ "target": site.page("<script>alert('Early')</script><h1>Loaded</h1>") }))
        .says("alert: Early");
    expect(&mut client, "act", json!({ "action": "accept_dialog" }), "Loaded");
}

#[test]
fn a_new_tab_is_followed_and_its_opener_returned_to() {
    let (mut client, site) =
        on_page("<h1>Shop</h1><button onclick='open(`/page1.html`, `_blank`, `width=400,height=300`)'>Pay</button>");
    site.page("<button onclick='opener.say(`Paid`); window.close()'>Confirm</button><script>toast()</script>");
    let reply =
        client.call("native_click", json!({ "element": "Pay", "wait_text": "Confirm", "wait_text_gone": "Saved" }));
    assert!(reply.says("tab 2 opened").says("'tab 1' goes back").messages().contains(&Some(GREEN)), "{}", reply.text);
    expect(&mut client, "act", json!({ "action": "focus", "text": "tab 1" }), "Shop");
    client.refused("native_click", json!({ "x": 5, "y": 5 })).says("Another window");
    client.refused("act", json!({ "action": "focus", "text": "Nowhere" })).says("page1.html");
    client.call("act", json!({ "action": "focus", "text": "PAGE1" }));
    client
        .call("native_click", json!({ "element": "Confirm", "wait_text": "Paid" }))
        .has("text_status", "appeared")
        .says("tab 2 closed; tab 1 is recorded");
}

#[test]
fn the_last_of_two_addresses_in_a_row_is_the_one_that_opens() {
    let (mut client, site) = on_page("<h1>First</h1>");
    for round in 0..3 {
        let (last, name) = (site.page(&format!("<h1>Round {round}</h1>")), format!("Round {round}"));
        client.call("act", json!({ "action": "open", "text": "about:blank" }));
        client.call("act", json!({ "action": "open", "text": last, "wait_text": name })).has("text_status", "appeared");
    }
}

#[test]
fn opening_the_same_address_loads_the_code_anew() {
    let (mut client, site) = (crate::harness::Client::start(), crate::harness::Site::start());
    let target = site.page("<script src=/cached.js></script>") + "#/route";
    client.call("start_buffer", json!({ "target": target }));
    let first = client.call("list_elements", json!({})).says("Version").text.split('"').nth(1).unwrap().to_owned();
    client.call("act", json!({ "action": "open", "text": target, "wait_text_gone": first })).has("text_gone", true);
    client.call("list_elements", json!({})).says("Version").omits(&first);
}

#[test]
fn typing_is_no_state_but_a_flash_of_its_field_is() {
    let (mut client, _site) = on_page(
        "<form onsubmit='event.preventDefault(); out.textContent = note.value; note.value = ``'>
         <input id=note aria-label=Note style='width:900px;font-size:24px;outline:0;caret-color:transparent'
           oninput='style.background = value.includes(`!`) ? `#d81b1b` : ``' onchange='style.background = ``'>
         </form><p id=out style='margin-top:200px'></p>",
    );
    let mut send = |text: &str| {
        client.call("act", json!({ "action": "type", "element": "Note", "text": text, "wait_text": "block" }))
    };
    let reply = send("Walk the dog around the block, and back\n");
    assert!(reply.passing().is_empty(), "{}", reply.text);
    let reply = send("Stop! Walk the dog around the block, and back\n");
    assert!(reply.messages().contains(&Some(crate::harness::RED)), "{}", reply.text);
}
