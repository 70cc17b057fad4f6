//! What every adapter must do. An adapter joins by describing a [`Subject`].

use serde_json::{Value, json};

use crate::harness::processes::{any_alive, browser_of, descendants, signal};
use crate::harness::{Client, GREEN, Reply, Site, share_of, wait_until};

/// A target with a button that shows a green message for about half a second.
trait Subject: Default {
    const ADAPTER: &str;

    /// The arguments of `start_buffer`.
    fn arguments(&self) -> Value;

    /// Where the button is, in the first image.
    fn button(&self) -> (u32, u32);

    /// Takes the source away, as a crash would.
    fn break_source(&self, client: &Client);
}

fn start<S: Subject>() -> (S, Client, Reply) {
    let (subject, mut client) = (S::default(), Client::start());
    let first = client.call("start_buffer", subject.arguments());
    (subject, client, first)
}

fn is_green(reply: &Reply) -> Vec<bool> {
    reply.images().iter().map(|image| share_of(image, GREEN, 1000) > 1.0).collect()
}

/// Clicks the button, and returns once the message has come and gone.
fn show_message(subject: &impl Subject, client: &mut Client) {
    let (x, y) = subject.button();
    client.call("native_click", json!({ "x": x, "y": y }));
    wait_until("the message has passed", || !client.verify(json!({ "max_images": 0 })).passing().is_empty());
}

fn first_frame<S: Subject>() {
    let (_subject, _client, first) = start::<S>();
    let image = &first.has("adapter", S::ADAPTER).has("source", "live").images()[0];
    first.has("size", json!([image.width(), image.height()]));
    assert!(image.pixels().any(|pixel| pixel != image.get_pixel(0, 0)), "the first frame is blank");
}

fn passing_state_caught<S: Subject>() {
    let (subject, mut client, _) = start::<S>();
    show_message(&subject, &mut client);
    let reply = client.verify(json!({}));
    assert_eq!(is_green(reply.has("settled", true)), [true, false], "{}", reply.text);
}

fn click_lands<S: Subject>() {
    let (subject, mut client, first) = start::<S>();
    let (width, height) = first.sizes()[0];
    client.call("native_click", json!({ "x": width - 40, "y": height - 40, "timeout_ms": 700 })).has("changed", false);
    let (x, y) = subject.button();
    assert!(is_green(&client.call("native_click", json!({ "x": x, "y": y, "timeout_ms": 20_000 }))).contains(&true));
}

fn source_lost<S: Subject>() {
    let (subject, mut client, _) = start::<S>();
    show_message(&subject, &mut client);
    subject.break_source(&client);
    wait_until("the loss is noticed", || client.call("view_frame", json!({})).data["source"] == "lost");
    client.refused("native_click", json!({ "x": 1, "y": 1 }));
    let reply = client.verify(json!({}));
    assert_eq!(is_green(reply.says("The source is lost")), [true, false], "{}", reply.text);
    client.call("stop_buffer", json!({}));
}

fn clean_stop<S: Subject>() {
    let (_subject, mut client, _) = start::<S>();
    let started = descendants(client.pid());
    client.call("stop_buffer", json!({}));
    wait_until("all that was started has ended", || !any_alive(&started));
    client.refused("view_frame", json!({})).says("No buffer is running");
    assert!(!client.project.path().join(".afterimage").exists(), "nothing was to be kept");
}

macro_rules! contract {
    ($module:ident, $subject:ty) => {
        contract!($module, $subject, first_frame passing_state_caught click_lands source_lost clean_stop);
    };
    ($module:ident, $subject:ty, $($test:ident)+) => {
        mod $module {
            use super::*;
            $(#[test]
            fn $test() {
                super::$test::<$subject>();
            })+
        }
    };
}

struct WebPage(Site);

impl Default for WebPage {
    fn default() -> Self {
        Self(Site::start())
    }
}

impl Subject for WebPage {
    const ADAPTER: &str = "chromium";

    fn arguments(&self) -> Value {
        json!({ "target": self.0.page("<button style='position:fixed;left:200px;top:100px;width:60px;height:30px' onclick='toast()'>Go</button>") })
    }

    fn button(&self) -> (u32, u32) {
        (230, 115)
    }

    fn break_source(&self, client: &Client) {
        signal(browser_of(client.pid()).pid, "KILL");
    }
}

contract!(chromium, WebPage);
