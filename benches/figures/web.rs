//! Pages in Chromium at 1280x720.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::harness::processes::descendants;
use crate::harness::{Client, GREEN, Reply, Site};
use crate::meter::{image_tokens, load, median, peak_memory, row, time};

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

/// Timelines are dense with numbers, so text is counted at three characters a token.
fn tokens(reply: &Reply) -> f64 {
    reply.sizes().into_iter().map(image_tokens).sum::<f64>() + reply.text.chars().count() as f64 / 3.0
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
    let beside = |ambient: &str| format!("ms=100&ambient={ambient}");
    let cases = [
        ("100 ms", "ms=100".into(), 100),
        ("100 ms beside a video", beside("video"), 100),
        ("500 ms", "ms=500".into(), 100),
        ("one frame", "frames=1".into(), 20),
    ];
    for (name, scene, rounds) in cases {
        let (mut client, _site) = open(&format!("toast&{scene}"));
        let (mut caught, mut on_screen) = (0, 0);
        for round in 1..=rounds {
            play(&mut client, round);
            let messages = client.verify(json!({})).messages();
            caught += u32::from(messages.contains(&Some(GREEN)));
            on_screen += u32::from(messages.last() == Some(&Some(GREEN)));
        }
        row(
            &format!("toast of {name} caught"),
            format!("{caught} of {rounds}"),
            format!("{on_screen} on the screen at that time"),
        );
    }
}

pub fn quiet() {
    for (name, ambient) in
        [("on a still page", ""), ("beside a spinner", "&ambient=spinner"), ("beside a video", "&ambient=video")]
    {
        let (mut client, _site) = open(&format!("nothing{ambient}"));
        let (mut passing, mut changed) = (0, 0);
        for round in 0..100 {
            // From one button to the other, so that the hover and the focus move.
            let reply =
                client.call("native_click", json!({ "element": (["Save", "Nothing"][round % 2]), "timeout_ms": 600 }));
            passing += u32::from(!reply.passing().is_empty());
            changed += u32::from(reply.data["changed"] == true);
        }
        row(
            &format!("clicks that do nothing, {name}"),
            format!("{passing} of 100 report a passing state"),
            format!("{changed} a change"),
        );
    }
}

/// The time of one verify, in milliseconds, of a span that has the toast.
fn timed_verify(client: &mut Client, buffer: &str) -> f64 {
    let mut result = None;
    let took = time(|| {
        result = Some(
            client.request("tools/call", json!({ "name": "verify_from_buffer", "arguments": { "buffer": buffer } })),
        )
    });
    assert!(Reply::new(result.unwrap()).messages().contains(&Some(GREEN)));
    took
}

pub fn scale() {
    for (name, ambient) in [("a still page", ""), ("a page with a spinner", "&ambient=spinner")] {
        let (mut client, _site) = open(&format!("toast{ambient}"));
        let mut turn = |_| {
            client.click("Save");
            [2, 18].map(|seconds| {
                sleep(Duration::from_secs(seconds));
                median((0..7).map(|_| timed_verify(&mut client, "b1")))
            })
        };
        let turns: Vec<[f64; 2]> = (0..3).map(&mut turn).collect();
        let [short, long] = [0, 1].map(|side| median(turns.iter().map(|turn| turn[side])));
        row(
            &format!("verify over 20 s of {name}"),
            format!("{long:.1} ms"),
            format!("{:.2} times as long as over 2 s", long / short),
        );
    }
    let ((mut alone, site), mut crowded) = (open("toast"), Client::start());
    (0..8).for_each(|_| drop(crowded.call("start_buffer", json!({ "target": site.url("scenes.html?scene=toast") }))));
    let mut turn = |_| {
        [&mut alone, &mut crowded].map(|client| {
            client.call("native_click", json!({ "element": "Save", "buffer": "b1" }));
            sleep(Duration::from_secs(1));
            timed_verify(client, "b1")
        })
    };
    let turns: Vec<[f64; 2]> = (0..11).map(&mut turn).collect();
    let [one, eight] = [0, 1].map(|side| median(turns.iter().map(|turn| turn[side])));
    row(
        "verify with eight pages recorded",
        format!("{eight:.1} ms"),
        format!("{:.2} times as long as with one", eight / one),
    );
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
