//! The server's start, and pages in Chromium at 1280x720.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::harness::processes::descendants;
use crate::harness::{Client, GREEN, Reply, Site};
use crate::meter::{load, median, peak_memory, row, time};

fn open(scene: &str) -> (Client, Site) {
    let (mut client, site) = (Client::start(), Site::start());
    client.call("start_buffer", json!({ "target": site.url(&format!("scenes.html?scene={scene}")) }));
    client.await_title("Ready");
    (client, site)
}

/// Clicks, and lets the scene end and the screen settle.
fn play(client: &mut Client, round: u32) {
    client.click("Save");
    client.await_title(&format!("Played {round}"));
    sleep(Duration::from_millis(500));
}

fn image_tokens((width, height): (u32, u32)) -> f64 {
    f64::from(width.div_ceil(28) * height.div_ceil(28))
}

/// Timelines are dense with numbers, so text is counted at three characters a token.
fn tokens(reply: &Reply) -> f64 {
    reply.sizes().into_iter().map(image_tokens).sum::<f64>() + reply.text.chars().count() as f64 / 3.0
}

pub fn start() {
    let mut bytes = 0;
    let listed = median((0..21).map(|_| {
        let mut client = None;
        time(|| bytes = client.insert(Client::start()).request("tools/list", json!({})).to_string().len())
    }));
    let bare = median((0..21).map(|_| time(|| drop(Command::new("true").status()))));
    row(
        "start to the answer to tools/list",
        format!("{listed:.1} ms, {bytes} bytes"),
        format!("{:.1} times starting `true`", listed / bare),
    );
}

pub fn verify() {
    for (name, scene) in
        [("a plain toast", "toast&ms=500"), ("a toast over a full-screen video", "toast&ms=500&ambient=fullVideo")]
    {
        let (mut client, _site) = open(scene);
        let (mut times, mut replies) = (Vec::new(), Vec::new());
        for round in 1..=15 {
            play(&mut client, round);
            let mut result = None;
            times.push(time(|| result = Some(client.request("tools/call", json!({ "name": "verify_from_buffer" })))));
            replies.push(Reply::new(result.unwrap()));
        }
        let right = replies.iter().filter(|reply| reply.messages() == [Some(GREEN), None]).count();
        let screen = replies[0].files.last().unwrap();
        let decoding = median((0..15).map(|_| time(|| drop(image::load_from_memory(screen)))));
        let (took, cost) = (median(times.into_iter()), median(replies.iter().map(tokens)));
        row(
            &format!("settled verify, {name}"),
            format!("{took:.1} ms; two right images in {right} of 15"),
            format!("{:.1} times decoding a frame", took / decoding),
        );
        row(
            &format!("tokens, {name}"),
            format!("{cost:.0}"),
            format!("{:.2} screenshots", cost / image_tokens((1280, 720))),
        );
    }
}

pub fn catch() {
    for (name, length) in [("100 ms", "ms=100"), ("three frames", "frames=3"), ("one frame", "frames=1")] {
        let (mut client, _site) = open(&format!("toast&{length}"));
        let (mut caught, mut on_screen) = (0, 0);
        for round in 1..=20 {
            play(&mut client, round);
            let messages = client.verify(json!({})).messages();
            caught += u32::from(messages.contains(&Some(GREEN)));
            on_screen += u32::from(messages.last() == Some(&Some(GREEN)));
        }
        row(
            &format!("toast of {name} caught"),
            format!("{caught} of 20"),
            format!("{on_screen} of 20 on the screen at that time"),
        );
    }
}

fn cost(name: &str, scene: &str, length: Duration) {
    let (mut client, _site) = open(scene);
    play(&mut client, 1);
    client.verify(json!({}));
    let browser: Vec<u32> = descendants(client.pid()).iter().map(|process| process.pid).collect();
    let frame = |client: &mut Client| {
        client.call("view_frame", json!({})).data["frame"].as_str().unwrap()[1..].parse::<f64>().unwrap()
    };
    let first = frame(&mut client);
    let [server, browser] = load([&[client.pid()], &browser], length);
    let rate = (frame(&mut client) - first) / length.as_secs_f64();
    let each = if rate > 1.0 {
        format!(", {:.1} ms a frame at {rate:.0} frames/s", server * 10.0 / rate)
    } else {
        String::new()
    };
    row(
        name,
        format!("{server:.1}% of a core{each}; {:.0} MiB", peak_memory(client.pid())),
        format!("the browser takes {browser:.1}%"),
    );
}

pub fn still() {
    cost("server on a still page", "toast", Duration::from_secs(10));
}

/// Long enough for the buffer to reach its limit.
pub fn motion() {
    cost("server under full-screen motion", "toast&ambient=fullVideo", Duration::from_secs(75));
}
