//! What the tests and the benchmark share.

mod client;
pub mod processes;
mod reply;
mod site;

pub use client::Client;
pub use reply::{BLUE, Color, GREEN, RED, Reply, share_of};
pub use site::Site;

use std::time::{Duration, Instant};

/// Long enough for a loaded machine. No test waits this long unless it fails.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// A server that is recording a page with this body.
pub fn on_page(body: &str) -> (Client, Site) {
    let (mut client, site) = (Client::start(), Site::start());
    client.call("start_buffer", serde_json::json!({ "target": site.page(body) }));
    (client, site)
}

pub fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A grey screen of 640x360 with a dark bar, and perhaps a message.
pub fn picture(message: Option<Color>) -> image::RgbImage {
    image::RgbImage::from_fn(640, 360, |x, y| match message {
        Some(color) if (300..600).contains(&x) && (100..156).contains(&y) => image::Rgb(color),
        _ => image::Rgb([if y < 20 { 40 } else { 230 }; 3]),
    })
}
