//! The simulated phone at 1080x2400, behind a real adb server. No figure here is from real hardware.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::phone::on_android;
use crate::harness::{Client, GREEN, Reply, share_of};
use crate::meter::{load, peak_memory, row, time};

const TRIES: u32 = 100;
const POLLED_TRIES: u32 = 30;
/// Between an agent's action and its next call.
const PAUSE: Duration = Duration::from_secs(1);

fn has_toast(reply: &Reply) -> Vec<bool> {
    reply.images().iter().map(|image| share_of(image, GREEN, 392 * 73) > 0.75).collect()
}

/// In how many tries the toast came back as a passing state, and in how many one screenshot had it.
fn rates(encoder: &str, toast_ms: u64, tries: u32) -> (u32, u32) {
    let (mut client, phone, _adb) =
        on_android(json!({ "scale": 2, "encoder": encoder, "toast_ms": toast_ms }), json!({}));
    let (mut caught, mut in_screenshot, mut random) = (0, 0, fastrand::Rng::with_seed(toast_ms));
    for _ in 0..tries {
        // Another tool taps, at any point between two polls.
        client.call("mark_action", json!({}));
        sleep(Duration::from_millis(random.u64(300..600)));
        assert!(phone.program(&["input", "tap", "220", "260"]).status.success());
        sleep(PAUSE);
        let shot = phone.program(&["screencap"]).stdout;
        in_screenshot += u32::from(shot[16 + (2130 * 1080 + 800) * 4..][..3] == GREEN);
        sleep(Duration::from_millis(toast_ms + 300).saturating_sub(PAUSE));
        let found = has_toast(&client.verify(json!({ "timeout_ms": 500 })));
        caught += u32::from(found.contains(&true) && found.last() == Some(&false));
    }
    (caught, in_screenshot)
}

/// Most of a try is waiting, so the streams run side by side. Polling keeps the phone busy, and gets fewer tries.
pub fn catch() {
    const LENGTHS: [u64; 3] = [2000, 500, 200];
    std::thread::scope(|scope| {
        let streams = LENGTHS.map(|toast_ms| scope.spawn(move || rates("good", toast_ms, TRIES)));
        let polled = LENGTHS.map(|toast_ms| rates("none", toast_ms, POLLED_TRIES).0);
        for ((toast_ms, stream), polled) in LENGTHS.into_iter().zip(streams).zip(polled) {
            let (streamed, in_screenshot) = stream.join().unwrap();
            row(
                &format!("simulated device: toast of {toast_ms} ms caught from the stream"),
                format!("{streamed} of {TRIES}"),
                format!(
                    "{polled} of {POLLED_TRIES} by polling; {in_screenshot} of {TRIES} by one screenshot a second later"
                ),
            );
        }
    });
}

fn frame(client: &mut Client) -> f64 {
    client.call("view_frame", json!({})).data["frame"].as_str().unwrap()[1..].parse().unwrap()
}

pub fn load_and_memory() {
    let cases: [(&str, Value, u64); 3] = [
        ("a still screen", json!({}), 20),
        ("full-screen motion, Baseline", json!({ "motion": 60 }), 40),
        ("full-screen motion, High", json!({ "motion": 60, "profile": "high" }), 40),
    ];
    for (name, mut settings, seconds) in cases {
        settings["scale"] = json!(2);
        let (mut client, phone, _adb) = on_android(settings, json!({}));
        crate::harness::wait_until("the stream runs", || client.call("view_frame", json!({})).data["source"] == "live");
        let first = frame(&mut client);
        let [server] = load([&[client.pid()]], Duration::from_secs(seconds));
        let rate = (frame(&mut client) - first) / seconds as f64;
        client.call("mark_action", json!({}));
        let verify = time(|| drop(client.verify(json!({ "timeout_ms": 0 }))));
        row(
            &format!("simulated device: server on {name}"),
            format!("{server:.1}% of a core at {rate:.0} frames/s; {:.0} MiB", peak_memory(client.pid())),
            format!("a verify takes {verify:.0} ms; the last {}", phone.log(&["screenrecord"]).pop().unwrap()),
        );
    }
}

/// Full-screen motion at 120 pictures a second and 12 Mbit/s, with a verify every two seconds.
pub fn fast_display() {
    const ROUNDS: u32 = 10;
    let (mut client, phone, _adb) = on_android(json!({ "scale": 2, "motion": 120, "profile": "high" }), json!({}));
    crate::harness::wait_until("the stream runs", || client.call("view_frame", json!({})).data["source"] == "live");
    let sent = || phone.get("pictures").as_f64().unwrap();
    let (first, first_sent, began) = (frame(&mut client), sent(), Instant::now());
    let (mut with_gap, mut busy) = (0, 0.0);
    for _ in 0..ROUNDS {
        client.call("mark_action", json!({}));
        busy += load([&[client.pid()]], Duration::from_secs(2))[0] / f64::from(ROUNDS);
        with_gap += u32::from(client.verify(json!({ "timeout_ms": 0 })).warns("gap"));
    }
    let (frames, sent, seconds) = (frame(&mut client) - first, sent() - first_sent, began.elapsed().as_secs_f64());
    let machine = std::fs::read_to_string("/proc/loadavg").unwrap();
    row(
        "simulated device: High profile at 120 Hz",
        format!("a gap in {with_gap} of {ROUNDS} verifies; {:.0} frames/s; {busy:.0}% of a core", frames / seconds),
        format!(
            "the phone sent {:.0} pictures/s by {}; load average {}",
            sent / seconds,
            phone.log(&["screenrecord"]).join(", "),
            machine.split(' ').next().unwrap()
        ),
    );
}
