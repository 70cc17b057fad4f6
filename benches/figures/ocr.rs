//! OCR: near misses, what it adds to a verify, and a phone's toast.

use std::time::Duration;

use serde_json::json;

use crate::harness::phone::{Adb, Phone};
use crate::harness::{Client, Site};
use crate::meter::{median, row, time};

const CANVAS: &str = "<canvas id=board width=1200 height=660></canvas><script>
    const pen = board.getContext('2d');
    function draw(lines, font, ink, paper) {
      pen.fillStyle = paper; pen.fillRect(0, 0, 1200, 660); pen.font = font; pen.fillStyle = ink;
      lines.forEach((line, index) => pen.fillText(line, 30 + 390 * (index % 3), 40 + 70 * Math.floor(index / 3)));
    }
    function flash(text) {
      pen.fillStyle = '#0a8f3c'; pen.fillRect(860, 60, 300, 56); pen.font = '15px sans-serif'; pen.fillStyle = '#fff'; pen.fillText(text, 876, 94);
      setTimeout(() => pen.clearRect(860, 60, 300, 56), 200);
    }</script>";
const FAMILIES: [&str; 7] = [
    "Liberation Sans",
    "Liberation Serif",
    "Liberation Mono",
    "Liberation Sans Narrow",
    "DejaVu Sans",
    "DejaVu Serif",
    "DejaVu Sans Mono",
];
/// Pairs that OCR is known to confuse.
const ALIKE: [[char; 2]; 10] = [
    ['1', '7'],
    ['3', '8'],
    ['5', '6'],
    ['0', '8'],
    ['6', '8'],
    ['4', '9'],
    ['5', 'S'],
    ['8', 'B'],
    ['2', 'Z'],
    ['0', 'O'],
];

pub fn near_misses() {
    let (mut client, site, mut random) = (Client::with_ocr(|_| ()), Site::start(), fastrand::Rng::with_seed(18));
    client.call("start_buffer", json!({ "target": site.page(CANVAS) }));
    let (mut found, mut false_matches, mut false_absences) = (0, Vec::new(), 0);
    for screen in 0..60 {
        let mut pair = || {
            let (noun, digits) =
                (["Order", "Invoice", "Ticket", "Row"][random.usize(..4)], random.u32(100..1000).to_string());
            let (mut alike, at) = (ALIKE[random.usize(..ALIKE.len())], random.usize(..4));
            random.shuffle(&mut alike);
            alike.map(|sign| format!("{noun} {}{sign}{} saved", &digits[..at], &digits[at..]))
        };
        let mut pairs: Vec<[String; 2]> = Vec::new();
        while pairs.len() < 25 {
            // One line's near miss must not be another line of the screen.
            let new = pair();
            if pairs.iter().flatten().all(|old| !new.contains(old)) {
                pairs.push(new);
            }
        }
        let family = FAMILIES[screen % FAMILIES.len()];
        let font = format!("{}px {family}", [11, 12, 14, 16, 20][screen % 5]);
        let (ink, paper) = [("#222", "#fff"), ("#fff", "#0a8f3c"), ("#aaa", "#222")][screen % 3];
        let lines: Vec<&String> = pairs.iter().map(|[shown, _]| shown).collect();
        client.call("evaluate", json!({ "script": format!("draw(...{})", json!([lines, font, ink, paper])) }));
        client.verify(json!({ "max_images": 0 }));
        client.call("mark_action", json!({}));
        for [shown, other] in &pairs {
            let mut ask = |text: &str| {
                client
                    .verify(json!({ "wait_text": text, "wait_text_gone": text, "timeout_ms": 0, "max_images": 0 }))
                    .data
            };
            let (own, near) = (ask(shown), ask(other));
            found += usize::from(own["text_status"] == "already_present");
            false_absences += usize::from(own["text_status"] == "absent" || own["text_gone"] == true);
            let is_match = near["text_status"] == "already_present" || near["text_status"] == "appeared";
            false_matches.extend(is_match.then(|| format!("{shown} as {other}, in {font}")));
        }
    }
    row(
        "OCR, 1,500 near misses",
        format!("{} false matches {false_matches:?}", false_matches.len()),
        format!("of the true lines, {found} were found and {false_absences} called absent"),
    );
}

pub fn cost() {
    let site = Site::start();
    for (place, script) in
        [("on a canvas", "flash('Order saved')"), ("in the DOM, beside a canvas", "void toast('Order saved', 200)")]
    {
        let mut clients = [Client::with_ocr(|_| ()), Client::start()];
        for client in &mut clients {
            // A blank page is waited on for longer, which would hide the reading.
            client.call("start_buffer", json!({ "target": site.page(&format!("{CANVAS}<p>Orders</p>")) }));
        }
        let once = |client: &mut Client| {
            client.call("evaluate", json!({ "script": script }));
            std::thread::sleep(Duration::from_millis(900));
            time(|| drop(client.request("tools/call", json!({ "name": "verify_from_buffer", "arguments": {} }))))
        };
        let times: Vec<[f64; 2]> = (0..11).map(|_| clients.each_mut().map(once)).collect();
        let [with, without] = [0, 1].map(|index| median(times.iter().map(|pair| pair[index])));
        row(
            &format!("OCR, a verify with one toast {place}"),
            format!("{with:.0} ms"),
            format!("{without:.0} ms without the models"),
        );
    }
}

pub fn phone() {
    let phone = Phone::new(json!({ "toast_ms": 500 }));
    let adb = Adb::with(&phone);
    let mut client = Client::with_ocr(|command| adb.configure(command));
    let tests = (0..100).map(|number| format!("- {{name: t{number}, steps: [tap: Save, verify_contains: Saved]}}\n"));
    client.put("t.yaml", format!("config: {{app: com.example.orders}}\ntests:\n{}", tests.collect::<String>()));
    let reply = client.run_test(json!({ "path": "t.yaml", "defer": true }));
    let passed = reply.data["tests"].as_array().unwrap().iter().filter(|test| test["state"] == "passed").count();
    row("OCR, a phone's toast of 500 ms", format!("{passed} of 100 pass"), "no model, no text history".into());
}
