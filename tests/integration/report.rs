//! The HTML report in a real browser, and the JUnit file in a real parser.

use std::fs;

use serde_json::json;

use crate::harness::{Client, GREEN, Site, share_of};

const MARKUP: &str = "</title></style>\"'><img src=x id=in><script>document.title=1</script>]]>&amp;{{ 7 * 7 }}";

/// A passed check, a failed one with a toast and a console error, and a pending capture. Returns the report's path.
fn judged(client: &mut Client) -> String {
    let site = Site::start();
    let script =
        format!("<script>const m = {}; document.title = m</script>", json!(MARKUP).to_string().replace('<', "\\x3c"));
    let page = site.page(&format!(
        "{script}<button onclick='console.error(m); toast().then(() => document.title = m)'>Save</button>"
    ));
    client.call("start_buffer", json!({ "target": format!("{page}#\"><img/id=in>") }));
    client.verify(json!({ "expected": "It loads", "timeout_ms": 0 }));
    client.call(
        "native_click",
        json!({ "element": "Save", "expected": format!("Toast {MARKUP}"), "wait_text_gone": "Saved" }),
    );
    client.put("a.png", crate::harness::numbered(1));
    client.call("add_capture", json!({ "path": "a.png", "event": format!("\u{1}\u{ffff}{MARKUP}") }));
    client.call("stop_buffer", json!({}));
    let verdicts = json!([
        { "id": "c1", "status": "pass" },
        { "id": "c2", "status": "fail", "evidence": format!("\u{1b}[31m\0{MARKUP}"), "criteria": [MARKUP] },
    ]);
    client.call("record_verdicts", json!({ "verdicts": verdicts })).data["report"].as_str().unwrap().to_owned()
}

#[track_caller]
fn holds(client: &mut Client, script: &str) {
    client.call("capture_on_event", json!({ "events": [format!("custom:{script}")], "timeout_ms": 2000 }));
}

#[test]
fn the_report_stands_alone_puts_failures_first_and_works_by_keyboard() {
    let (mut author, mut reader) = (Client::start(), Client::start());
    let report = judged(&mut author);
    let xml = fs::read_to_string(report.replace(".html", ".xml")).unwrap();
    fs::copy(report, reader.path("report.html")).unwrap();
    drop(author);

    let first = reader.call("start_buffer", json!({ "target": "report.html", "viewport": "768x1200" }));
    assert!(share_of(&first.omits("request failed").images()[0], GREEN, 3000) > 1.0, "the toast's frame is shown");
    holds(&mut reader, "[...document.querySelectorAll('.card')].map((card) => card.id).join() === 'c2,s1,c1'");
    holds(
        &mut reader,
        "!document.querySelector('#in, script') && [...document.images].every((image) => image.naturalWidth)",
    );
    // The expectation, the evidence, the criterion, the page's title and its console error.
    holds(&mut reader, &format!("c2.innerText.split({}).length === 6", json!(MARKUP)));
    let outline = "const [o, f] = ['.outline', 'img'].map((name) => c2.querySelector(name).getBoundingClientRect());";
    holds(
        &mut reader,
        &format!("() => {{ {outline} return Math.abs((o.left - f.left) / f.width * 1280 - 950) < 12 }}"),
    );

    let press = |reader: &mut Client, keys: &str| {
        reader.call("act", json!({ "action": "press", "text": keys, "max_images": 1 }))
    };
    assert!(
        share_of(&press(&mut reader, "Tab Tab Tab Down").images()[0], GREEN, 3000) < 0.1,
        "the final screen has no toast"
    );
    press(&mut reader, "Shift+Tab Shift+Tab Left");
    holds(&mut reader, "c1.checkVisibility() && !c2.checkVisibility()");
    reader.call("act", json!({ "action": "resize", "text": "360x740" }));
    press(&mut reader, "Right");
    holds(&mut reader, "c2.checkVisibility() && document.documentElement.scrollWidth <= innerWidth");

    let mut dark = Client::start_with(|command, _| {
        _ = command.env("AFTERIMAGE_BROWSER_ARGS", "--blink-settings=preferredColorScheme=0")
    });
    let night = dark.call("start_buffer", json!({ "target": reader.path("report.html") }));
    assert!(night.images()[0].get_pixel(2, 2).0[0] < 40 && first.images()[0].get_pixel(2, 2).0[0] > 220);

    let xml = roxmltree::Document::parse(&xml).unwrap();
    let counts = ["tests", "failures", "skipped"].map(|name| xml.root_element().attribute(name).unwrap());
    assert_eq!(counts, ["3", "1", "1"]);
    let failure = xml.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(
        failure.text().unwrap().ends_with(MARKUP)
            && failure.parent().unwrap().attribute("name").unwrap().ends_with(MARKUP)
    );
    assert!(!xml.descendants().any(|node| node.has_tag_name("img")));
}
