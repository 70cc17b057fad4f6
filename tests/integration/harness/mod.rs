//! What the tests and the benchmark share.

mod client;
#[cfg(target_os = "linux")]
pub mod display;
#[cfg(target_os = "linux")]
pub mod others;
#[cfg(target_os = "linux")]
pub mod phone;
pub mod processes;
mod reply;
mod site;

use std::time::{Duration, Instant};

pub use client::Client;
pub use reply::{BLUE, Color, GREEN, RED, Reply, share_of};
pub use site::Site;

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

/// What `tools/install` has put under target/tools.
pub fn tool(name: &str) -> String {
    format!("{}/target/tools/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A script of tests/fixtures/node.
pub fn node(script: &str) -> std::process::Command {
    let mut command = std::process::Command::new("node");
    command.arg(fixture(&format!("node/{script}"))).env("NODE_PATH", tool("node/node_modules"));
    command
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A grey screen of 640x360 with a dark bar, and perhaps a message.
pub fn picture(message: Option<Color>) -> image::RgbImage {
    image::RgbImage::from_fn(640, 360, |x, y| match message {
        Some(color) if (300..600).contains(&x) && (100..156).contains(&y) => image::Rgb(color),
        _ => image::Rgb([if y < 20 { 40 } else { 230 }; 3]),
    })
}

pub fn encoded(image: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// A PNG that is unlike that of any other number, and that [`number_of`] reads.
pub fn numbered(number: u8) -> Vec<u8> {
    encoded(image::RgbImage::from_pixel(64, 48, image::Rgb([number, 99, 99])), image::ImageFormat::Png)
}

pub fn number_of(image: &image::RgbImage) -> u8 {
    image.get_pixel(0, 0).0[0]
}

/// A PNG that cannot be packed: three bytes a pixel.
pub fn noise(seed: u64, width: u32, height: u32) -> Vec<u8> {
    let mut image = image::RgbImage::new(width, height);
    fastrand::Rng::with_seed(seed).fill(&mut image);
    encoded(image, image::ImageFormat::Png)
}
