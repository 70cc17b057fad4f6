//! The store: paging, listing and adding.

use image::ImageFormat;
use serde_json::json;

use crate::harness::{Client, Site, encoded, numbered};
use crate::meter::{median, row, time};

/// Eight captures as a buffer stores them, and as PNG files from outside. Those full of text do not fit in one reply.
pub fn page() {
    page_with(8);
    page_with(20);
}

fn page_with(lines: usize) {
    let (mut client, site) = (Client::start(), Site::start());
    let line = "The quick brown fox jumps over the lazy dog, and the order of 1,042 items is saved.";
    let body = format!("<button onclick='this.textContent += 1'>Go</button>{}", format!("<p>{line}").repeat(lines));
    let events = ["click:button"; 8];
    let own = client.call("capture_on_event", json!({ "target": site.page(&body), "events": events }));
    for (index, path) in own.captures("path").iter().enumerate() {
        client.put(&format!("shots/{index}.png"), encoded(image::open(path).unwrap(), ImageFormat::Png));
    }
    let outside = client.call("add_capture", json!({ "path": "shots" }));
    for (name, captures) in [("recorded captures", &own), ("outside PNG files", &outside)] {
        let (arguments, mut sent) = (json!({ "captures": captures.captures("id") }), 0);
        let ours = median((0..15).map(|_| time(|| sent = client.call("batch_verify", arguments.clone()).files.len())));
        let decoding = median(captures.captures("path").iter().map(|path| time(|| drop(image::open(path).unwrap()))));
        row(
            &format!("a batch of 8 {name} with {lines} lines of text: its first page"),
            format!("{ours:.0} ms; {sent} images"),
            format!("{:.0} times decoding one", ours / decoding),
        );
    }
}

pub fn scale() {
    let mut stores = [1000, 10_000].map(|count| {
        let client = Client::start();
        (0..count).for_each(|index| _ = client.put(&format!("shots/{index}.png"), numbered(index as u8)));
        assert_eq!(client.run(&["add", "shots"]).0, 0);
        (client, Vec::new(), Vec::new())
    });
    for round in 0..31 {
        for (client, listing, adding) in &mut stores {
            let file = client.put(&format!("more/{round}.png"), numbered(round));
            listing.push(time(|| drop(client.call("list_captures", json!({})))));
            // The call right after a large reply pays for freeing that.
            client.call("list_targets", json!({}));
            adding.push(time(|| drop(client.call("add_capture", json!({ "path": file })))));
        }
    }
    let [small, large] = stores.map(|(_, listing, adding)| [listing, adding].map(|times| median(times.into_iter())));
    for (index, name) in ["listing 10,000 captures", "adding one to 10,000"].into_iter().enumerate() {
        row(
            name,
            format!("{:.2} ms", large[index]),
            format!("{:.2} times as long as with 1,000", large[index] / small[index]),
        );
    }
}
