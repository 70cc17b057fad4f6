//! Reading a video beside ffmpeg's own decoding, and writing a clip.

use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::harness::{Client, Site};
use crate::meter::{median, peak_memory, row, time};

fn ffmpeg(client: &Client, arguments: &str) {
    let status =
        Command::new("ffmpeg").args(["-v", "error"]).args(arguments.split(' ')).current_dir(client.path("")).status();
    assert!(status.unwrap().success());
}

/// Ten seconds of a page in Chromium, with a toast every two.
fn record(ambient: &str) -> Client {
    let (mut client, site) = (Client::start(), Site::start());
    client.call(
        "start_buffer",
        json!({ "target": site.url(&format!("scenes.html?scene=toast&ms=900&ambient={ambient}")) }),
    );
    for _ in 0..5 {
        client.click("Save");
        std::thread::sleep(Duration::from_secs(2));
    }
    client
}

const AMBIENTS: [(&str, &str); 2] =
    [("spinner", "a page with toasts and a spinner"), ("fullVideo", "full-screen motion")];

/// The time that it takes to write the clip, and what the reply says of it.
fn write(ambient: &str, file: &str, is_drawing: bool) -> (f64, String) {
    let (mut client, mut text) = (record(ambient), String::new());
    if !is_drawing {
        client.call("act", json!({ "action": "open", "text": "about:blank" }));
    }
    let took = time(|| text = client.call("save_clip", json!({ "path": file, "since": "m1", "span_ms": 10_000 })).text);
    (took, text.lines().nth(1).unwrap().into())
}

pub fn clips() {
    for (ambient, what) in AMBIENTS {
        for file in ["clip.mp4", "clip.gif"] {
            // Without a GPU, a page that moves takes most of two cores.
            let [(took, text), (beside, _)] = [false, true].map(|is_drawing| write(ambient, file, is_drawing));
            row(
                &format!("10 s of {what}, as {file}"),
                format!("{took:.0} ms; {text}"),
                format!("{beside:.0} ms while the browser goes on drawing it"),
            );
        }
    }
}

pub fn reading() {
    for (ambient, what) in AMBIENTS {
        let mut client = record(ambient);
        client.call("save_clip", json!({ "path": "clip.mp4", "since": "m1", "span_ms": 10_000 }));
        client.call("stop_buffer", json!({}));
        ffmpeg(&client, "-i clip.mp4 -vf crop=1280:720:0:0 -r 30 -t 10 -preset veryfast part.mp4");
        let peaks = [("one.mp4", 5), ("ten.mp4", 59)].map(|(file, loops)| {
            ffmpeg(&client, &format!("-stream_loop {loops} -i part.mp4 -c copy {file}"));
            let mut reader = client.beside();
            while reader.call("start_buffer", json!({ "target": file })).data["source"] == "starting" {}
            peak_memory(reader.pid())
        });
        let pair = |_| {
            let ours = time(|| assert_eq!(client.run(&["replay", "one.mp4"]).0, 0));
            (ours, ours / time(|| ffmpeg(&client, "-i one.mp4 -f null -")))
        };
        let (times, ratios): (Vec<f64>, Vec<f64>) = (0..3).map(pair).unzip();
        let (took, ratio) = (median(times.into_iter()), median(ratios.into_iter()));
        row(
            &format!("a minute of {what}, read"),
            format!("{took:.0} ms"),
            format!("{ratio:.1} times ffmpeg's decoding"),
        );
        let beside = format!("{:.2} times that of one minute", peaks[1] / peaks[0]);
        row("peak memory for ten minutes of it", format!("{:.0} MiB", peaks[1]), beside);
    }
}
