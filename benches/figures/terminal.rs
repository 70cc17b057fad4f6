//! Programs in a terminal of 100x30.

use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;

use crate::harness::{Client, GREEN, fixture, share_of};
use crate::meter::{load, median, peak_memory, row, time};

pub fn catch() {
    let mut client = Client::start();
    client.call("start_buffer", json!({ "target": format!("tui:bash {} 0.03 full", fixture("button.sh")) }));
    let (mut caught, mut on_screen) = (0, 0);
    for _ in 0..20 {
        let images = client.call("act", json!({ "action": "press", "text": "s", "max_images": 4 })).images();
        let shown: Vec<bool> = images.iter().map(|image| share_of(image, GREEN, 18 * 8 * 16) > 0.6).collect();
        caught += u32::from(shown.contains(&true));
        on_screen += u32::from(shown.last() == Some(&true));
    }
    row(
        "terminal message of 30 ms caught",
        format!("{caught} of 20"),
        format!("{on_screen} of 20 on the screen at that time"),
    );
}

pub fn idle() {
    let (mut client, bare) = (Client::start(), Client::start());
    client.call("start_buffer", json!({ "target": "tui:vim -u NONE -i NONE -n" }));
    client.verify(json!({}));
    let [server, bare] = load([&[client.pid()], &[bare.pid()]], Duration::from_secs(10));
    row(
        "server on an idle vim",
        format!("{server:.1}% of a core; {:.0} MiB", peak_memory(client.pid())),
        format!("{bare:.1}% with no buffer"),
    );
}

pub fn flood() {
    for (name, command) in [
        ("short", "seq 1000000"),
        ("70-character", "seq -f '%08g is a line of the usual length, such as a build would print it' 1000000"),
    ] {
        let (mut ours, mut theirs, mut memory) = (Vec::new(), Vec::new(), 0.0f64);
        for _ in 0..5 {
            let mut client = Client::start();
            ours.push(time(|| {
                client.call("start_buffer", json!({ "target": format!("cli:{command}") }));
                client.verify(json!({ "timeout_ms": 45_000 })).has("exit_code", 0);
            }));
            memory = memory.max(peak_memory(client.pid()));
            let mut script = Command::new("script");
            script.args(["-qec", command, "/dev/null"]).stdin(Stdio::null()).stdout(Stdio::null());
            theirs.push(time(|| assert!(script.status().unwrap().success())));
        }
        let (ours, theirs) = (median(ours.into_iter()), median(theirs.into_iter()));
        row(
            &format!("a million {name} lines, from start to reply"),
            format!("{ours:.0} ms; {memory:.0} MiB"),
            format!("{:.2} times as long as under `script`", ours / theirs),
        );
    }
}
