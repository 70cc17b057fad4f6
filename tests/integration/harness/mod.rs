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
