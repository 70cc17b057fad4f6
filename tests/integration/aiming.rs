//! An action does what it says, or refuses.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::harness::display::{Display, app};
use crate::harness::{Client, Reply, Site, fixture, free_port, wait_until};

/// A server that is recording an empty page.
struct Browser {
    client: Client,
    site: Site,
}

impl Browser {
    fn start(mut arguments: Value) -> Self {
        let (mut client, site) = (Client::start(), Site::start());
        arguments["target"] = site.page("").into();
        client.call("start_buffer", arguments);
        Self { client, site }
    }

    fn chromium() -> Self {
        Self::start(json!({}))
    }

    fn open(&mut self, url: &str) {
        self.client.call("act", json!({ "action": "open", "text": url }));
    }

    fn show(&mut self, body: &str) {
        self.open(&self.site.page(body));
    }

    fn show_case(&mut self, name: &str) {
        self.open(&self.site.url(&format!("cases/elements/{name}")));
    }

    #[track_caller]
    fn shows(&mut self, text: &str) {
        wait_until(text, || {
            let listed = self.client.call("list_elements", json!({ "query": text })).text;
            !listed.contains("Nothing matches") && listed.contains(text)
        });
    }

    #[track_caller]
    fn click(&mut self, element: &str, result: &str) -> Reply {
        let reply = self.client.click(element);
        self.shows(result);
        reply
    }

    #[track_caller]
    fn refuses_click(&mut self, element: &str) -> Reply {
        self.client.refused("native_click", json!({ "element": element, "timeout_ms": 200 }))
    }

    #[track_caller]
    fn act(&mut self, action: &str, element: &str, text: &str) -> Reply {
        self.client.call("act", json!({ "action": action, "element": element, "text": text }))
    }

    #[track_caller]
    fn refuses(&mut self, action: &str, element: &str, text: &str) -> Reply {
        self.client.refused("act", json!({ "action": action, "element": element, "text": text }))
    }
}

/// That of the first element that `query` lists.
#[track_caller]
fn ref_of(client: &mut Client, query: &str) -> String {
    let reply = client.call("list_elements", json!({ "query": query }));
    reply.omits("Nothing matches").text.split(' ').next().unwrap().to_owned()
}

/// A button that says which one was pressed.
fn button(name: &str, style: &str) -> String {
    format!("<button style='{style}' onclick='say(`Hit [${{textContent}}]`)'>{name}</button>")
}

#[test]
fn an_exact_match_wins_wherever_it_is() {
    let mut browser = Browser::chromium();
    browser.show_case("exact-below-fold.html");
    browser.click("Delete", "Hit [Delete]").says("click \"Delete\",");

    let (partial, framed) = (button("Delete account", ""), browser.site.page(&button("Delete", "")));
    browser.show(&format!("{partial}<iframe style='display:block;margin-top:2000px' src={framed}></iframe>"));
    browser.click("Delete", "Hit [Delete]");

    let cover = "<div style='position:fixed;left:0;bottom:0;width:300px;height:90px;background:#ccc'>Cookies</div>";
    browser.show(&format!("{partial}{}{cover}", button("Delete", "position:fixed;bottom:20px")));
    browser.refuses_click("Delete").says("\"Delete\" is covered");

    let late = "<button onclick='fetch(`/api?ms=700`).then(() => late.hidden = false)'>More</button>";
    browser.show(&format!("{partial}{late}<div id=late hidden>{}</div>", button("Delete", "")));
    browser.client.click("More");
    browser.click("Delete", "Hit [Delete]");
}

#[test]
fn a_modal_dialog_wins_over_the_page_behind_it() {
    let mut browser = Browser::chromium();
    let framed = browser.site.page(&button("Delete", ""));
    let page = format!(
        "{}<iframe src={framed}></iframe>{}",
        button("Delete", ""),
        button("Delete", "display:block;margin-top:2000px")
    );
    let content = format!("<div style='height:900px'></div>{}", button("Delete for good", ""));
    let panel = "position:fixed;top:100px;left:400px;height:200px;overflow:auto;background:#fff";
    for dialog in [
        format!("<dialog id=ask style='height:200px'>{content}</dialog><script>ask.showModal()</script>"),
        format!("<div style='position:fixed;inset:0;background:#0008'></div><div style='{panel}'>{content}</div>"),
    ] {
        browser.show(&format!("{page}{dialog}"));
        browser.client.click("Delete").says("click \"Delete for good\"");
        browser.shows("Hit [Delete for good]");
    }
    // A page's decoration is no backdrop.
    let wallpaper = "<div style='position:fixed;inset:0;z-index:-1;background:#0002'></div>";
    browser.show(&format!(
        "{wallpaper}{}{}",
        button("Delete all", ""),
        button("Delete", "display:block;margin-top:2000px")
    ));
    browser.click("Delete", "Hit [Delete]");
}

#[test]
fn a_part_of_a_name_presses_nothing_else() {
    let mut browser = Browser::chromium();
    let buttons = ["Unfollow", "Order 12", "Don't save", "Send now"].map(|name| button(name, "")).concat();
    browser.show(&format!(
        "{buttons}<details><summary>More</summary></details><button disabled><b id=inner>Off</b></button>
         <div style='cursor:pointer;position:relative' onclick='event.target == this && say(`Opened`)'>Invoice{}</div>",
        button("Void", "position:absolute;left:45%;width:10%;top:0")
    ));
    for missing in ["Follow", "Order 1", "Save", "Details"] {
        browser.refuses_click(missing).says("No visible element");
    }
    browser.refuses_click("#inner").says("is disabled");
    browser.click("Send", "Hit [Send now]").says("click \"Send now\"");
    browser.click("Invoice", "Opened");
}

#[test]
fn a_ref_that_says_something_else_is_stale() {
    let mut browser = Browser::chromium();
    browser.show_case("relabelled.html");
    let [alpha, beta] = ["Remove Alpha", "Remove Beta"].map(|name| ref_of(&mut browser.client, name));
    browser.client.click("Sort");
    // The first refusal lists the button anew, which must not revive its ref.
    for _ in 0..2 {
        browser.refuses_click(&alpha).says("stale").says("Remove Gamma");
    }
    browser.click(&beta, "Did: Remove Beta");

    let row = |name: &str| {
        format!("<tr><td>{name}<td>0<td><button onclick='parentNode.previousSibling.textContent++'>Add</button>")
    };
    let swap = "<button onclick='rows.rows[0].cells[0].textContent = `Plums`'>Next page</button>";
    browser.show(&format!("<table id=rows>{}{}</table>{swap}", row("Apples"), row("Pears")));
    let add = ref_of(&mut browser.client, "Add");
    for element in [&add, &add, "Next page"] {
        browser.client.click(element);
    }
    browser.refuses_click(&add).says("stale");

    browser.show(&format!(
        "{}<script>setInterval(() => document.querySelector('button').textContent = `Stop ${{Date.now()}}`, 5)</script>",
        button("Stop", "width:300px")
    ));
    browser.click("Stop", "Hit [Stop");
}

#[test]
fn a_row_that_is_recycled_while_we_scroll_to_it_is_not_pressed() {
    let mut browser = Browser::chromium();
    let list = "<div id=pane style='height:200px;overflow:auto;position:relative;overflow-anchor:none'><div style='height:9000px'></div></div><script>
        const rows = Array.from({ length: 20 }, () => pane.appendChild(document.createElement('button')));
        (pane.onscroll = () => rows.forEach((row, index) => {
          const number = Math.floor(pane.scrollTop / 30) + index;
          row.style = `position:absolute;height:30px;top:${number * 30}px`;
          row.textContent = `Row ${number}`;
          row.onclick = () => say(`Hit [${number}]`);
        }))()</script>";
    browser.show(list);
    let far = ref_of(&mut browser.client, "Row 15");
    browser.refuses_click(&far).says("Nothing was done");
    browser.show(list);
    browser.click("Row 15", "Hit [15]");
}

#[test]
fn a_sticky_header_is_scrolled_clear_of() {
    let mut browser = Browser::chromium();
    let bar = |edge: &str, height: u32| {
        format!("<div style='position:sticky;{edge}:0;height:{height}px;background:#ccd'></div>")
    };
    let (far, go) = ("<div style='height:900px'></div>", button("Go", ""));
    for footer in [0, 50] {
        browser.show(&format!(
            "<div style='height:300px;overflow:auto'>{}{far}{go}{far}{}</div>",
            bar("top", 190),
            bar("bottom", footer)
        ));
        browser.click("Go", "Hit [Go]");
    }
    let framed = browser.site.page(&go);
    browser.show(&format!("{}{far}<iframe src={framed}></iframe>{far}", bar("top", 450)));
    browser.click("Go", "Hit [Go]");
}

fn fields_are_read_back(mut browser: Browser) {
    browser.show_case("key-driven-field.html");
    browser.act("fill", "Phone", "5550102030");
    browser.act("fill", "Card", "4242");
    browser.click("Send", "Sent (555) 010-2030 / [4242]");

    let digit = "<input maxlength=1 size=1 aria-label=Digit oninput='nextElementSibling?.focus()'>";
    browser.show(&format!(
        "<input aria-label=Short maxlength=4><input aria-label=Frozen value='Kim Lee' oninput='value = `Kim Lee`'>
         <input aria-label=PIN type=password maxlength=4><div>{}{digit}{digit}</div>
         <div><input aria-label=Tags oninput='if (value.endsWith(`,`)) {{ this.before(`tag ${{value}}`); value = `` }}'></div>
         <select aria-label=Size onchange='say(`size ${{value}}`)'><option>Female<option>Large box</select>
         <select aria-label=Stuck onchange='value = `A`'><option>A<option>B</select>",
        digit.replace("Digit", "Code")
    ));
    browser.refuses("fill", "Short", "123456").says("it holds \"1234\"");
    browser.refuses("fill", "PIN", "987654").says("did not take").omits("9876");
    browser.refuses("fill", "Frozen", "Kim").says("did not take");
    browser.refuses("type", "Frozen", "x").says("did not take");
    browser.act("fill", "Code", "789");
    browser.act("fill", "Tags", "red,");
    browser.client.call("list_elements", json!({})).says("= \"9\"").says("\"tag red,\"");
    browser.refuses("select", "Size", "male").says("\"Female\"");
    browser.refuses("select", "Stuck", "B").says("now shows \"A\"");
    browser.act("select", "Size", "large");
    browser.shows("size Large box");
    browser.refuses("upload", "Short", "\n").says("No file was named");
}

#[test]
fn fields_are_read_back_in_chromium() {
    fields_are_read_back(Browser::chromium());
}

#[test]
fn fields_are_read_back_in_firefox() {
    fields_are_read_back(Browser::start(json!({ "browser": "firefox" })));
}

#[test]
fn a_listing_waits_for_the_page_and_offline_reaches_its_service_worker() {
    for name in ["chromium", "firefox"] {
        let mut browser = Browser::start(json!({ "browser": name }));
        browser.show("<script src='/api?ms=500'></script><h1>Order 5</h1>");
        browser.client.call("list_elements", json!({ "query": "Order 5" })).says("Order 5").omits("Nothing matches");
        browser.show("<p>Loading</p><script>fetch('/api?ms=400').then(() => say('Order 6'))</script>");
        browser.client.call("list_elements", json!({})).says("Order 6");

        browser.show_case("service-worker.html");
        browser.shows("Worker ready");
        if name == "firefox" {
            browser.client.refused("act", json!({ "action": "go_offline" })).says("service worker");
        } else {
            browser.client.call("act", json!({ "action": "go_offline" }));
            browser.click("Load", "from fallback");
        }
        browser.client.call("act", json!({ "action": "go_online" }));
        browser.click("Load", "from network");
        let nowhere = format!("http://127.0.0.1:{}/", free_port());
        browser.client.refused("act", json!({ "action": "open", "text": nowhere })).says("could not");
    }
}

#[test]
fn permissions_are_granted() {
    for name in ["chromium", "firefox"] {
        let all = ["geolocation", "notifications", "clipboard-read", "clipboard_write", "camera"];
        let mut browser = Browser::start(json!({ "browser": name, "permissions": all }));
        browser.open(&Site::elsewhere(&browser.site.url("cases/elements/permissions.html")));
        for (element, result) in
            [("Locate", "Geo ok"), ("Alerts", "Notify granted"), ("Copy", "Copied"), ("Paste", "Read code-42")]
        {
            browser.click(element, result);
        }
        browser.show(
            "<script>navigator.mediaDevices.getUserMedia({ video: true }).then(() => say('Filming'), say)</script>",
        );
        browser.shows("Filming");
        browser.client.verify(json!({ "since": "start", "max_images": 0 })).omits("not granted");
    }
    let mut client = Client::start();
    let mut refused = |target: &str, browser: Value, name: &str| {
        client.refused("start_buffer", json!({ "target": target, "browser": browser, "permissions": [name] }))
    };
    refused("about:blank", Value::Null, "location").says("no permission \"location\"").says("geolocation");
    refused("about:blank", "webkit".into(), "camera").says("cannot be given `permissions`");
    refused("cli:true", Value::Null, "camera").says("`permissions`");
}

#[test]
fn a_refused_permission_is_an_event() {
    for name in ["chromium", "firefox"] {
        let mut browser = Browser::start(json!({ "browser": name }));
        browser.show_case("permissions.html");
        for (element, permission) in [("Locate", "geolocation"), ("Alerts", "notifications")] {
            browser.client.click(element);
            wait_until(permission, || {
                let reply = browser.client.verify(json!({ "timeout_ms": 0, "max_images": 0 }));
                reply.text.contains(&format!("permission refused: \"{permission} was asked for"))
            });
        }
    }
}

/// The port of a server that wants the login me:p@ss/word for its page, and for what that fetches.
fn staging_site() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            std::thread::spawn(move || {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: String = lines.take_while(|line| !line.is_empty()).collect();
                let status = if head.contains("bWU6cEBzcy93b3Jk") {
                    "200 OK"
                } else {
                    "401 \r\nWWW-Authenticate: Basic realm=staging"
                };
                let page = "<body><script>fetch('/api').then((answer) => document.body.append(`Orders ${answer.status}`))</script>";
                write!(stream, "HTTP/1.1 {status}\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n{page}")
            });
        }
    });
    port
}

#[test]
fn a_page_behind_basic_authentication_says_how_to_sign_in() {
    for name in ["chromium", "firefox"] {
        let (mut client, port) = (Client::start(), staging_site());
        let start = |login: &str| json!({ "target": format!("http://{login}127.0.0.1:{port}/"), "browser": name });
        client.refused("start_buffer", start("")).says("Put USER:PASSWORD@ before the host");
        client.refused("start_buffer", start("me:wrong-word@")).says("did not accept").omits("wrong-word");
        client.call("start_buffer", start("me:p%40ss%2Fword@")).omits("word@");
        client.verify(json!({ "since": "start", "wait_text": "Orders 200" })).has("text_status", "appeared");
    }
}

#[test]
fn a_terminal_takes_each_key_and_knows_a_stale_ref() {
    let mut client = Client::start();
    let start = |client: &mut Client, command: &str, text: &str| {
        client.call("start_buffer", json!({ "target": format!("tui:{command}") }));
        wait_until(text, || client.call("list_elements", json!({})).text.contains(text));
    };
    start(&mut client, &format!("python3 '{}'", fixture("polling_keys.py")), "Filter:");
    let typing = json!({ "action": "type", "text": "btop", "wait_text": "4 keys taken" });
    client.call("act", typing).has("text_status", "appeared");
    client.call("stop_buffer", json!({}));

    start(
        &mut client,
        r"printf '\033[?1000h[Remove Alpha] [Keep]'; read key; printf '\033[H[Remove Gamma]'; cat",
        "Keep",
    );
    let [remove, keep] = ["Remove", "Keep"].map(|name| ref_of(&mut client, name));
    client.call("act", json!({ "action": "press", "text": "Enter", "wait_text": "Gamma" }));
    client.refused("native_click", json!({ "element": remove })).says("stale");
    client.click(&keep);
}

#[test]
fn a_desktop_app_has_stale_refs_and_is_read_back() {
    let display = Display::start(true);
    let mut client = display.client();
    client.call("start_buffer", json!({ "target": "window:Form", "launch": app("form_app.py") }));
    let remove = ref_of(&mut client, "Remove Alpha");
    client.call("native_click", json!({ "element": "Sort", "wait_text": "Gamma" }));
    client.refused("native_click", json!({ "element": remove })).says("stale");
    client.call("act", json!({ "action": "focus", "element": "Sort" }));
    client.refused("act", json!({ "action": "fill", "text": "a b" })).says("No field has the focus");
    client.call("act", json!({ "action": "fill", "element": "Code", "text": "1234" }));
    client.refused("act", json!({ "action": "fill", "element": "Code", "text": "567890" })).says("holds \"5678\"");
    client.call("native_click", json!({ "element": "Ask", "wait_text": "Sure?" }));
    client.refused("native_click", json!({ "element": "Sort", "timeout_ms": 200 })).says("behind a modal dialog");
}
