//! Firefox, WebKit and a remote driver; and the states that a page can be put in, in those and in Chromium.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::harness::others::{Listener, gate};
use crate::harness::processes::{any_alive, descendants};
use crate::harness::{Client, GREEN, Reply, Site, fixture, free_port, wait_until};

fn click(client: &mut Client, element: &str, text: &str) -> Reply {
    client.call("native_click", json!({ "element": element, "wait_text": text }))
}

fn act(client: &mut Client, action: &str, element: Option<&str>, text: &str, result: &str) {
    let action = json!({ "action": action, "element": element, "text": text, "wait_text": result, "max_images": 0 });
    client.call("act", action).has("text_status", "appeared");
}

/// All that the page script does for Chromium.
fn works_alike(mut arguments: Value) {
    let (mut client, site) = (Client::start(), Site::start());
    // The browser's clock is an hour ahead, as a remote machine's may be, and the page has stopped its own.
    let clock = "<script>Object.defineProperty(performance, 'timeOrigin', { value: performance.timeOrigin + 3600000 }); Date.now = () => 1</script>";
    let page = |body: &str| site.page(&format!("{clock}{body}"));
    let inner = Site::elsewhere(&page(
        "<button onclick='say(`Inside`)'>Framed</button><input placeholder=Card oninput='say(`card ${value}`)'>",
    ));
    let popup = page("<button onclick='window.close()'>Close</button>");
    arguments["target"] = json!(page(&format!(
        "<label>Name <input onfocus='onblur = window.onblur = () => say(`Blurred`)' oninput='out.textContent = `is ${{value}}.`'></label> <input type=password placeholder=Password>
        <select aria-label=Size onchange='say(value)'><option>S<option>Large</select>
        <label>Photo<input type=file hidden onchange='files[0].text().then((text) => say(`${{files[0].name}} ${{files[0].type}} ${{text}}`))'></label>
        <button onclick='toast(`Blink`, 50)'>Flash</button> <button onclick='say(`Said ${{prompt(`Who?`)}}`)'>Ask</button>
        <button onclick='console.error(`Bad %s`, 7); fetch(`/broken`); fetch(`/slow?900`).then(() => say(`Late`)); missing()'>Fail</button>
        <b onpointerdown='onpointerup = () => say(`Held`)'>Hold</b> <i onpointerup='say(`Dropped`)'>Here</i>
        <button onclick='window.open(`{popup}`)'>Pop</button><p id=out></p><iframe src={inner}></iframe>"
    )));
    arguments["interval_ms"] = json!(200);
    client.call("start_buffer", arguments).has("adapter", "webdriver").has("size", json!([1280, 720]));

    client.click("Flash");
    client.verify(json!({})).has("changed", true).says("Blink").says("samples every");
    client.verify(json!({ "wait_text": "Blink" })).has("text_status", "appeared");
    let stale = json!({ "x": 900, "y": 600, "wait_text": "Blink", "timeout_ms": 400 });
    client.call("native_click", stale).has("text_status", "absent").has("changed", false);
    click(&mut client, "Framed", "Inside").has("text_status", "appeared");
    act(&mut client, "type", Some("Card"), "42", "card 42");
    act(&mut client, "type", Some("Name"), "Grüße 日本", "is Grüße 日本.");
    client.call("list_elements", json!({})).omits("Blurred");
    act(&mut client, "fill", Some("Name"), "new", "is new.");
    act(&mut client, "press", None, "Ctrl+A x", "is x.");
    act(&mut client, "select", Some("Size"), "large", "Large");
    client.put("a b.txt", "hello");
    act(&mut client, "upload", Some("Photo"), "a b.txt", "a b.txt text/plain hello");
    client.call("act", json!({ "action": "fill", "element": "Password", "text": "hunter2" })).omits("hunter2");
    let failed = client.call("native_click", json!({ "element": "Fail", "timeout_ms": 8000 }));
    failed.says("\"Bad 7\"").says("500 GET").says("missing").says("Late");

    client
        .call("native_click", json!({ "element": "Hold", "hold_ms": 200, "wait_text": "Held" }))
        .has("text_status", "appeared");
    client
        .call("act", json!({ "action": "drag", "x": 600, "y": 300, "to_element": "Here", "wait_text": "Dropped" }))
        .has("text_status", "appeared");
    client.click("Ask").says("Who?");
    for _ in 0..2 {
        client.call("view_frame", json!({})).says("A dialog is open").has("source", "live");
    }
    client.refused("native_click", json!({ "element": "Flash" })).says("blocked by a dialog");
    act(&mut client, "accept_dialog", None, "me", "Said me");
    client.refused("act", json!({ "action": "dismiss_dialog" })).says("No alert");
    click(&mut client, "Pop", "Close").says("tab 2 opened");
    click(&mut client, "Close", "Flash").says("tab 2 closed");
    let events = ["custom:new Promise((done) => setTimeout(done, 200))", "custom:document.querySelectorAll('iframe')"];
    assert_eq!(client.call("capture_on_event", json!({ "events": events })).captures("dom_path").len(), 2);
    client.refused("capture_on_event", json!({ "events": ["custom:a b"] })).says("not valid JavaScript");
    client.call("evaluate", json!({ "script": "Promise.resolve({ sum: 6 * 7 })" })).says("42");
    act(&mut client, "open", None, &page("Elsewhere"), "Elsewhere");
    act(&mut client, "back", None, "", "Flash");
    client
        .call("act", json!({ "action": "resize", "text": "700x500", "max_images": 1 }))
        .has("size", json!([700, 500]));
    client.call("stop_buffer", json!({}));
}

#[test]
fn firefox_works_like_chromium() {
    works_alike(json!({ "browser": "firefox" }));
}

#[test]
fn webkit_works_like_chromium() {
    works_alike(json!({ "browser": "webkit" }));
}

#[test]
fn a_remote_driver_works_like_chromium_behind_a_login() {
    let driver = Listener::chromedriver();
    // That is me:p@ss/word.
    let port = gate(driver.port, "Basic bWU6cEBzcy93b3Jk");
    works_alike(json!({ "webdriver_url": format!("http://me:p%40ss%2Fword@127.0.0.1:{port}") }));
    assert!(driver.ask("GET /sessions").contains("\"value\":[]"), "the session was left open");
    let wrong = json!({ "target": "about:blank", "webdriver_url": format!("http://me:other-secret@127.0.0.1:{port}/key-in-the-path/wd/hub?token=key-in-the-query") });
    Client::start()
        .refused("start_buffer", wrong)
        .says("/wd/hub/session?•••")
        .omits("key-in")
        .says("credentials")
        .omits("other-secret")
        .omits("bWU6b3Ro");
}

#[test]
fn a_page_can_be_a_phones_dark_offline_and_remembered() {
    let site = Site::start();
    let page = site.page(
        "<meta name=viewport content='width=device-width'><button onpointerdown='say(event.pointerType)'>Tap</button>
        <button onclick='fetch(`/page.js?${Math.random()}`).then(() => say(`Sent`), () => say(`No connection`))'>Send</button>
        <input type=file multiple onchange='say([...files].map((file) => file.size))'>
        <script>const has = (query) => matchMedia(query).matches;
        say(`${innerWidth} mobile=${/Mobile/.test(navigator.userAgent)} dark=${has('(prefers-color-scheme: dark)')}`);
        say(`cookie=${document.cookie}.`); document.cookie = 'seen=1; max-age=999'; console.error('While loading')</script>",
    );
    for browser in ["chromium", "firefox"] {
        let mut client = Client::start();
        let plain = json!({ "target": page, "browser": browser, "profile": "logins" });
        let mut phone = plain.clone();
        (phone["mobile"], phone["color_scheme"]) = (json!(true), json!("dark"));
        client.call("start_buffer", phone).has("size", json!([390, 844])).says("While loading");
        client.call("list_elements", json!({})).says("390 mobile=true dark=true").says("cookie=.");
        click(&mut client, "Tap", "touch").has("text_status", "appeared");
        for (action, result) in [("go_offline", "No connection"), ("go_online", "Sent")] {
            client.call("act", json!({ "action": action }));
            click(&mut client, "Send", result).has("text_status", "appeared");
        }
        client.put("one", "1");
        let both = format!("one\n{}", client.put("two", "22").display());
        act(&mut client, "upload", None, &both, "1,2");
        client.refused("act", json!({ "action": "upload", "text": "three" })).says("cannot be uploaded");
        client.call("stop_buffer", json!({}));
        client.call("start_buffer", plain);
        client.call("list_elements", json!({})).says("1280 mobile=false dark=false").says("cookie=seen=1.");
        assert!(client.path("logins/.gitignore").exists());
        client
            .refused("start_buffer", json!({ "target": page, "browser": browser, "profile": "." }))
            .says("other files");
    }
}

#[test]
fn firefox_forgets_an_apps_data() {
    let (mut client, site) = (Client::start(), Site::start());
    let page = site.page(
        "<button onclick='localStorage.name = `Ada`; document.cookie = `seen=1`; say(`Kept`)'>Keep</button>
        <script>say(`Hello ${localStorage.name ?? 'stranger'} [${document.cookie}]`)</script>",
    );
    let steps = "tap: Keep, verify_contains: Kept, terminate_app, launch_app, verify_contains: 'Hello Ada [seen=1]', \
                 terminate_app, clear_app_data, launch_app, verify_contains: 'Hello stranger []'";
    crate::health::check_file(&mut client, &json!({ "target": page, "browser": "firefox" }), &[(steps, "")]);
}

#[test]
fn a_page_that_a_phone_shrinks_is_tapped_in_the_right_place() {
    let (mut client, site) = (Client::start(), Site::start());
    let page = site.page("<button style='margin:600px 700px;height:60px;width:60px;border:0;background:#1747d6' onclick='toast(`Hit`, 300)'>Far</button>");
    let image = client.call("start_buffer", json!({ "target": page, "mobile": true })).images().remove(0);
    let (x, y, _) = image.enumerate_pixels().find(|(.., pixel)| pixel.0[2] > 180 && pixel.0[0] < 60).unwrap();
    click(&mut client, "Far", "Hit").has("text_status", "appeared");
    client.call("native_click", json!({ "x": x + 4, "y": y + 4, "wait_text": "Hit" })).has("text_status", "appeared");
}

#[test]
fn a_tauri_apps_webview_is_driven_and_ends_with_a_killed_server() {
    let (mut client, site) = (Client::start(), Site::start());
    let page = format!("PAGE={}", site.page("<button onclick='toast(`Saved`, 900)'>Save</button>"));
    let start = json!({ "target": format!("tauri:{}", fixture("webview_app.py")), "env": [page] });
    client.call("start_buffer", start.clone()).has("adapter", "webdriver").has("size", json!([800, 600]));
    client
        .call("native_click", json!({ "element": "Save", "wait_text": "Saved", "wait_text_gone": "Saved" }))
        .shows(&[Some(GREEN), None]);
    client.refused("start_buffer", json!({ "target": "tauri:target/debug/nothing" })).says("cargo tauri build");
    let started = descendants(client.pid());
    drop(client);
    wait_until("all has ended", || !any_alive(&started));
    Client::start_with(|command, _| _ = command.env("AFTERIMAGE_NO_EXEC", "1"))
        .refused("start_buffer", start)
        .says("NO_EXEC");
}

#[test]
fn each_way_in_which_a_driver_fails_has_its_remedy() {
    let mut client = Client::start();
    let mut refused = |mut arguments: Value| {
        arguments["target"] = json!("about:blank");
        client.refused("start_buffer", arguments)
    };
    refused(json!({ "browser": "safari" })).says("safaridriver was not found").says("webkit");
    refused(json!({ "webdriver_url": format!("http://127.0.0.1:{}", free_port()) }))
        .says("Connection refused")
        .says("Start it");
    let site = Site::start();
    refused(json!({ "webdriver_url": site.url("") })).says("Check the port");
    refused(json!({ "browser": "webkit", "mobile": true })).says("cannot be given `mobile`");
    refused(json!({ "browser": "firefox", "adapter": "chromium" })).says("Leave `adapter` out");
    client
        .refused("start_buffer", json!({ "target": format!("localhost:{}", free_port()), "browser": "webkit" }))
        .says("`launch`");
    client.refused("start_buffer", json!({ "target": "cli:true", "mobile": true })).says("for web pages");

    // A browser that tells chromedriver it is of another version.
    let mut client = Client::start_with(|command, project| {
        let path = project.join("browser");
        std::fs::copy(fixture("old_chrome.py"), &path).unwrap();
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        command.env("AFTERIMAGE_BROWSER", path);
    });
    let old = json!({ "target": "about:blank", "adapter": "webdriver", "browser": "chromium" });
    client.refused("start_buffer", old).says("only supports").says("Install the driver that matches");
    assert!(descendants(client.pid()).is_empty());
}
