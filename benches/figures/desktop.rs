//! A GTK window of 1920x1080, on a private X server.

use std::time::Duration;

use serde_json::json;

use crate::harness::display::app;
use crate::harness::processes::descendants;
use crate::harness::{Client, GREEN};
use crate::meter::{load, peak_memory, row};

fn start(variable: &str) -> Client {
    let mut client = Client::start();
    let arguments =
        json!({ "target": "window:Orders", "launch": app("gtk_app.py"), "env": ["SIZE=1920x1080", variable] });
    client.call("start_buffer", arguments).has("source_size", json!([1920, 1080]));
    client
}

pub fn catch() {
    let (mut client, mut caught, mut on_screen) = (start("BANNER_MS=80"), 0, 0);
    for _ in 0..20 {
        client.click("Save");
        std::thread::sleep(Duration::from_millis(600));
        let reply = client.verify(json!({}));
        caught += u32::from(reply.messages().contains(&Some(GREEN)));
        on_screen += u32::from(crate::harness::share_of(reply.images().last().unwrap(), GREEN, 1000) > 1.0);
    }
    row("banner of 80 ms caught", format!("{caught} of 20"), format!("{on_screen} of 20 on the screen at that time"));
}

pub fn idle_and_spinning() {
    for (name, variable) in [("a still window", "STILL=1"), ("a window with a spinner", "SPINNER=1")] {
        let mut client = start(variable);
        let frame = |client: &mut Client| {
            client.call("view_frame", json!({})).data["frame"].as_str().unwrap()[1..].parse::<f64>().unwrap()
        };
        let (others, first): (Vec<u32>, _) =
            (descendants(client.pid()).iter().map(|process| process.pid).collect(), frame(&mut client));
        let [server, others] = load([&[client.pid()], &others], Duration::from_secs(20));
        let (rate, memory) = ((frame(&mut client) - first) / 20.0, peak_memory(client.pid()));
        row(
            &format!("server on {name}"),
            format!("{server:.1}% of a core at {rate:.0} frames/s; {memory:.0} MiB"),
            format!("the app and the X server take {others:.1}%"),
        );
    }
}
