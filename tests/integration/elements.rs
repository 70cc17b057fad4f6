//! Listing and finding elements.

use serde_json::json;

use crate::harness::{Client, Site, on_page};

#[test]
fn controls_and_text_are_listed_with_their_states() {
    let (mut client, _site) = on_page(
        "<h1>Title</h1><label>Email <input value='a@b.c'></label><label><input type=checkbox checked hidden> Styled</label>
         <button disabled>Off</button><button aria-label=Close>×</button><a href=#>More</a><p hidden>Unseen</p>
         <div style='cursor:pointer'>Tile</div><p style='margin-top:2000px'>Below</p>",
    );
    let reply = client.call("list_elements", json!({}));
    reply.says("heading \"Title\"").says("textbox \"Email\" = \"a@b.c\"").says("checkbox \"Styled\" [checked]");
    reply
        .says("button \"Off\" [disabled]")
        .says("button \"×\" (\"Close\")")
        .says("link \"More\"")
        .says("clickable \"Tile\"");
    reply.omits("Unseen").omits("Below");
    client.call("list_elements", json!({ "query": "below" })).says("[out of view]").omits("Title");
    client.click("Styled");
    client.call("list_elements", json!({ "query": "checkbox" })).says("Styled").omits("[checked]");
}

#[test]
fn whatever_is_listed_in_frames_and_shadow_roots_can_be_clicked() {
    let (mut client, site) = (Client::start(), Site::start());
    let widget = |name: &str| {
        format!(
            "<x-a>{name}</x-a><script>customElements.define('x-a', class extends HTMLElement {{ connectedCallback() {{
               const root = this.attachShadow({{ mode: 'open' }}); root.innerHTML = '<button><slot></slot></button><i></i>';
               root.firstChild.onclick = () => root.lastChild.textContent = '{name} was hit' }} }})</script>"
        )
    };
    let frame = |url: &str, style: &str| {
        format!("<iframe src='{url}' style='display:block;border:9px solid;padding:7px;width:500px;{style}'></iframe>")
    };
    let innermost = site.page(&widget("Deep"));
    let foreign = Site::elsewhere(&site.page(&(widget("Foreign") + &frame(&innermost, "width:300px;height:60px"))));
    let (near, far) = (site.page(&widget("Near")), Site::elsewhere(&site.page(&widget("Far"))));
    let body = widget("Top")
        + &frame(&near, "margin-left:200px")
        + &frame(&foreign, "margin-left:90px")
        + &frame(&far, "margin-top:900px");
    client.call("start_buffer", json!({ "target": site.page(&body) }));
    client.call("list_elements", json!({})).says("button \"Deep\"").omits("Far");
    for name in ["Top", "Near", "Foreign", "Deep", "Far"] {
        client
            .call("native_click", json!({ "element": name, "wait_text": format!("{name} was hit") }))
            .has("text_status", "appeared");
    }
}

#[test]
fn an_element_is_waited_for_until_it_is_there_and_at_rest() {
    let (mut client, _site) = on_page(
        "<button onclick='setTimeout(() => { late.hidden = false; late.animate({ left: [`0px`, `600px`] }, 700) }, 400)'>Begin</button>
         <button id=late hidden style='position:fixed;left:600px;top:200px' onclick='say(`hit at ${offsetLeft}`)'>Late</button>",
    );
    client.click("Begin");
    client
        .call("native_click", json!({ "element": "Late", "wait_text": "hit at", "timeout_ms": 10_000 }))
        .says("hit at 600");
}

#[test]
fn a_wrong_element_gets_the_reason_and_the_candidates() {
    let (mut client, _site) = on_page(
        "<button onclick='this.remove()'>Save changes</button><button>Delete</button><button id=second onclick='say(`Second`)'>Delete</button>
         <button disabled>Publish</button><button style='position:fixed;top:300px;left:20px'>Under</button>
         <div id=veil style='position:fixed;top:280px;left:0;width:300px;height:80px;background:#ccc'>Cookies</div>",
    );
    let mut refuse = |element: &str| client.refused("native_click", json!({ "element": element, "timeout_ms": 200 }));
    refuse("Safe changes").says("The nearest:\ne1 button \"Save changes\"");
    refuse("Delete").says("2 elements match");
    refuse("Publish").says("is disabled");
    refuse("Under").says("covered by <div#veil> \"Cookies\"");
    refuse("a[\"'`]) {");
    refuse("text=#second");
    client.verify(json!({ "timeout_ms": 0 })).has("mark", "start");
    client.call("native_click", json!({ "element": "#second", "wait_text": "Second" })).has("text_status", "appeared");
    client.click("e1");
    client.refused("native_click", json!({ "element": "e1" })).says("no longer there");
}

#[test]
fn a_text_is_covered_only_by_what_is_drawn() {
    let under = |text: &str, top: u32, paint: &str| {
        let place = format!("position:fixed;margin:0;top:{top}px;left:0;width:300px;height:40px");
        format!("<p style='{place}'>{text}</p><div style='{place};{paint}'></div>")
    };
    let (mut client, _site) = on_page(&(under("Plain", 0, "") + &under("Dimmed", 100, "background:#0008")));
    client.call("list_elements", json!({})).says("\"Plain\" at").says("\"Dimmed\" [covered]");
}
