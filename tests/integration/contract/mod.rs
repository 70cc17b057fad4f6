//! What every adapter must do. An adapter joins by describing a [`Subject`].

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::processes::{any_alive, browser_of, descendants, signal};
use crate::harness::{Client, GREEN, Reply, Site, fixture, picture, share_of, wait_until};

/// A target with a button that shows a green message for about half a second.
trait Subject: Default {
    const ADAPTER: &str;
    /// What `source` says once the source is gone, and how the reply puts it.
    const GONE: (&str, &str) = ("lost", "The source is lost");

    /// Sets up the server's environment.
    fn configure(&self, _server: &mut Command) {}

    /// Brings the button on screen, if starting did not. Returns the reply that shows it.
    fn stage(&mut self, _client: &mut Client, first: Reply) -> Reply {
        first
    }

    /// The arguments of `start_buffer`.
    fn arguments(&self) -> Value;

    /// Where the button is, in the first image. `None` for a target that takes no input.
    fn button(&self) -> Option<(u32, u32)>;

    /// Marks, and brings up the message.
    fn trigger(&self, client: &mut Client) {
        let (x, y) = self.button().unwrap();
        client.call("native_click", json!({ "x": x, "y": y }));
    }

    /// Takes the source away, as a crash would.
    fn break_source(&self, client: &Client);
}

fn start<S: Subject>() -> (S, Client, Reply) {
    let mut subject = S::default();
    let mut client = Client::start_with(|command, _| subject.configure(command));
    let first = client.call("start_buffer", subject.arguments());
    let first = subject.stage(&mut client, first);
    (subject, client, first)
}

fn is_green(reply: &Reply) -> Vec<bool> {
    reply.images().iter().map(|image| share_of(image, GREEN, 1000) > 1.0).collect()
}

/// Clicks the button, and returns once the message has come and gone.
fn show_message(subject: &impl Subject, client: &mut Client) {
    subject.trigger(client);
    wait_until("the message has passed", || {
        !client.verify(json!({ "max_images": 0, "until": "settled" })).passing().is_empty()
    });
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
    let reply = client.verify(json!({ "until": "settled" }));
    assert_eq!(is_green(reply.has("settled", true)), [true, false], "{}", reply.text);
}

fn click_lands<S: Subject>() {
    let (subject, mut client, first) = start::<S>();
    let Some((x, y)) = subject.button() else {
        client.refused("native_click", json!({ "x": 1, "y": 1 })).says("mark_action");
        return;
    };
    let (width, height) = first.sizes()[0];
    client.call("native_click", json!({ "x": width - 40, "y": height - 40, "timeout_ms": 700 })).has("changed", false);
    assert!(is_green(&client.call("native_click", json!({ "x": x, "y": y, "timeout_ms": 3000 }))).contains(&true));
}

fn source_lost<S: Subject>() {
    let (subject, mut client, _) = start::<S>();
    show_message(&subject, &mut client);
    subject.break_source(&client);
    wait_until("the loss is noticed", || client.call("view_frame", json!({})).data["source"] == S::GONE.0);
    client.refused("native_click", json!({ "x": 1, "y": 1 }));
    let reply = client.verify(json!({}));
    assert_eq!(is_green(reply.says(S::GONE.1)), [true, false], "{}", reply.text);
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
    ($module:ident, $subject:ty, $($(#[$attribute:meta])* $test:ident)+) => {
        mod $module {
            use super::*;
            $(#[test]
            $(#[$attribute])*
            fn $test() {
                super::$test::<$subject>();
            })+
        }
    };
}

#[cfg(target_os = "linux")]
mod browsers;
mod device;
#[cfg(target_os = "linux")]
mod simulated;

struct WebPage(Site);

impl Default for WebPage {
    fn default() -> Self {
        Self(Site::start())
    }
}

impl WebPage {
    fn page(&self, toast_ms: u32) -> String {
        let style = "position:fixed;left:200px;top:100px;width:60px;height:30px";
        self.0.page(&format!("<button style='{style}' onclick='toast(`Saved`, {toast_ms})'>Go</button>"))
    }
}

impl Subject for WebPage {
    const ADAPTER: &str = "chromium";

    fn arguments(&self) -> Value {
        json!({ "target": self.page(400) })
    }

    fn button(&self) -> Option<(u32, u32)> {
        Some((230, 115))
    }

    fn break_source(&self, client: &Client) {
        signal(browser_of(client.pid()).pid, "KILL");
    }
}

contract!(chromium, WebPage);

#[derive(Default)]
struct Program<const FULL_SCREEN: bool>;

impl<const FULL_SCREEN: bool> Subject for Program<FULL_SCREEN> {
    const ADAPTER: &str = if FULL_SCREEN { "tui" } else { "cli" };
    const GONE: (&str, &str) = ("exited", "ended with signal SIGKILL");

    fn arguments(&self) -> Value {
        let mode = if FULL_SCREEN { "full" } else { "plain" };
        json!({ "target": format!("{}:exec bash {} 0.5 {mode}", Self::ADAPTER, fixture("button.sh")) })
    }

    fn button(&self) -> Option<(u32, u32)> {
        Some((24, 40))
    }

    fn break_source(&self, client: &Client) {
        signal(
            descendants(client.pid()).iter().find(|process| process.command.contains("button.sh")).unwrap().pid,
            "KILL",
        );
    }
}

contract!(tui, Program<true>);
contract!(cli, Program<false>);

/// Shows the message for one run when the file `due` is there.
struct Script(tempfile::TempDir);

impl Default for Script {
    fn default() -> Self {
        let folder = tempfile::tempdir().unwrap();
        picture(None).save(folder.path().join("plain.png")).unwrap();
        picture(Some(GREEN)).save(folder.path().join("message.png")).unwrap();
        Self(folder)
    }
}

impl Subject for Script {
    const ADAPTER: &str = "custom";

    fn arguments(&self) -> Value {
        json!({ "target": "custom:if rm due; then cat message.png; else cat plain.png; fi", "cwd": self.0.path() })
    }

    fn button(&self) -> Option<(u32, u32)> {
        None
    }

    fn trigger(&self, client: &mut Client) {
        client.call("mark_action", json!({}));
        // A run that began before the mark must not be the one to show it.
        client.call("view_frame", json!({}));
        std::fs::write(self.0.path().join("due"), "").unwrap();
    }

    fn break_source(&self, _: &Client) {
        std::fs::remove_file(self.0.path().join("plain.png")).unwrap();
    }
}

contract!(custom, Script);

/// A window on a private display.
#[cfg(target_os = "linux")]
#[derive(Default)]
struct DesktopWindow;

#[cfg(target_os = "linux")]
impl Subject for DesktopWindow {
    const ADAPTER: &str = "gui";

    fn arguments(&self) -> Value {
        json!({ "target": "window:Orders", "launch": crate::harness::display::app("gtk_app.py") })
    }

    fn button(&self) -> Option<(u32, u32)> {
        Some((70, 37))
    }

    fn break_source(&self, client: &Client) {
        signal(
            descendants(client.pid()).iter().rfind(|process| process.command.contains("gtk_app.py")).unwrap().pid,
            "KILL",
        );
    }
}

#[cfg(target_os = "linux")]
contract!(gui, DesktopWindow);
