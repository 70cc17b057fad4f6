//! The shortest toast that each browser catches, and what polling it costs.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::others::Listener;
use crate::harness::processes::descendants;
use crate::harness::{Client, GREEN, Site};
use crate::meter::{load, row};

const TRIES: u32 = 20;
const LENGTHS: [u64; 5] = [500, 300, 200, 100, 50];

/// For each length, in how many tries the toast came back in pixels, and in how many its text did.
fn rates(site: &Site, mut arguments: Value) -> Vec<(u32, u32)> {
    // It comes at any point between two polls.
    let buttons = LENGTHS.map(|length| {
        format!("<button onclick='setTimeout(toast, Math.random() * 200, `Saved`, {length})'>={length}=</button>")
    });
    let mut client = Client::start();
    arguments["target"] = json!(site.page(&buttons.concat()));
    client.call("start_buffer", arguments);
    let one = |client: &mut Client, length: u64| {
        client.click(&format!("={length}="));
        std::thread::sleep(Duration::from_millis(length + 500));
        let reply = client.verify(json!({}));
        (u32::from(reply.messages().ends_with(&[Some(GREEN), None])), u32::from(reply.text.contains("\"Saved\"")))
    };
    let all = |length: &u64| {
        (0..TRIES).map(|_| one(&mut client, *length)).fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1))
    };
    LENGTHS.iter().map(all).collect()
}

pub fn catch() {
    let (site, driver) = (Site::start(), Listener::chromedriver());
    let browsers = [
        ("Firefox", json!({ "browser": "firefox" })),
        ("Firefox, `interval_ms` 150", json!({ "browser": "firefox", "interval_ms": 150 })),
        ("WebKit", json!({ "browser": "webkit" })),
        ("Chromium by `webdriver_url`", json!({ "webdriver_url": format!("http://127.0.0.1:{}", driver.port) })),
    ];
    for (name, arguments) in browsers {
        let rates = rates(&site, arguments);
        let sure = LENGTHS.iter().zip(&rates).take_while(|(_, rate)| rate.0 == TRIES).last();
        let pixels: Vec<String> =
            LENGTHS.iter().zip(&rates).map(|(length, rate)| format!("{length} ms: {}", rate.0)).collect();
        row(
            &format!("{name}: shortest toast caught {TRIES} of {TRIES} times in pixels"),
            sure.map_or("none".into(), |(length, _)| format!("{length} ms")),
            format!("{}; the text of 50 ms: {}", pixels.join(", "), rates[LENGTHS.len() - 1].1),
        );
    }
}

/// The share of a core that the server, the driver and the browser take on a still page: right after a click, and at rest.
fn loads(site: &Site, mut arguments: Value) -> (f64, f64) {
    let mut client = Client::start();
    arguments["target"] = json!(site.page("<button onclick='toast()'>Save</button>"));
    client.call("start_buffer", arguments);
    // A browser goes on starting for a while.
    std::thread::sleep(Duration::from_secs(10));
    let pids: Vec<u32> = descendants(client.pid()).iter().map(|process| process.pid).chain([client.pid()]).collect();
    client.click("Save");
    let [hurried] = load([&pids], Duration::from_secs(2));
    std::thread::sleep(Duration::from_secs(2));
    (hurried, load([&pids], Duration::from_secs(20))[0])
}

pub fn rest() {
    let site = Site::start();
    for (name, browser) in [("Firefox", "firefox"), ("WebKit", "webkit")] {
        let (hurried, resting) = loads(&site, json!({ "browser": browser }));
        let (_, fixed) = loads(&site, json!({ "browser": browser, "interval_ms": 150 }));
        row(
            &format!("{name} at rest, with its driver and the server"),
            format!("{resting:.0}% of a core; {hurried:.0}% after a click"),
            format!("{fixed:.0}% with `interval_ms` 150"),
        );
    }
}
