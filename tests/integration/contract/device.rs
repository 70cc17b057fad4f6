//! A real device or simulator, whose browser is sent to a page with the button. It runs only when asked:
//! `tools/test real_android -- --ignored`, or `real_ios`. `UNPLUG_COMMAND` takes the device away where nobody can.

use super::*;
use crate::harness::BLUE;

const PAGE: &str = "<meta name=viewport content='width=device-width'><div onpointerup='toast(`Saved`, 1500)' \
    style='position:fixed;left:0;top:40%;width:50%;height:20%;background:#1747d6'></div>";

struct Real<const IS_ANDROID: bool> {
    site: Site,
    button: Option<(u32, u32)>,
}

impl<const IS_ANDROID: bool> Default for Real<IS_ANDROID> {
    fn default() -> Self {
        Self { site: Site::start(), button: None }
    }
}

impl<const IS_ANDROID: bool> Real<IS_ANDROID> {
    /// A simulator shares this machine's addresses, and a device is lent one.
    fn lend_port(&self, is_lent: bool) {
        let port = format!("tcp:{}", self.site.port());
        if IS_ANDROID {
            let _ = Command::new("adb").args(["reverse", if is_lent { &port } else { "--remove" }, &port]).output();
        }
    }
}

impl<const IS_ANDROID: bool> Drop for Real<IS_ANDROID> {
    fn drop(&mut self) {
        self.lend_port(false);
    }
}

impl<const IS_ANDROID: bool> Subject for Real<IS_ANDROID> {
    const ADAPTER: &str = if IS_ANDROID { "android" } else { "ios" };

    fn configure(&self, server: &mut Command) {
        server.env("ADB_SERVER_SOCKET", std::env::var("ADB_SERVER_SOCKET").unwrap_or_default());
    }

    fn arguments(&self) -> Value {
        json!({ "target": Self::ADAPTER })
    }

    fn stage(&mut self, client: &mut Client, _: Reply) -> Reply {
        self.lend_port(true);
        client.call("act", json!({ "action": "open", "text": self.site.page(PAGE), "timeout_ms": 20_000 }));
        wait_until("the browser shows the page: unlock the device, and answer its questions", || {
            let image = client.call("view_frame", json!({})).images().remove(0);
            let (x, y) = (image.width() / 4, image.height() / 2);
            let middle = image::imageops::crop_imm(&image, x, y, 10, 10).to_image();
            self.button = (share_of(&middle, BLUE, 100) > 0.9).then_some((x, y));
            self.button.is_some()
        });
        client.call("view_frame", json!({}))
    }

    fn button(&self) -> Option<(u32, u32)> {
        self.button
    }

    fn break_source(&self, _: &Client) {
        match std::env::var("UNPLUG_COMMAND") {
            Ok(command) => assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success()),
            Err(_) => eprintln!("Unplug the device, or shut the simulator down, within a minute."),
        }
    }
}

macro_rules! by_hand {
    ($module:ident, $subject:ty) => {
        contract!($module, $subject,
            #[ignore = "it needs a device"] first_frame
            #[ignore = "it needs a device"] passing_state_caught
            #[ignore = "it needs a device"] click_lands
            #[ignore = "it needs a device"] clean_stop
            // The last by name, since the device is gone after it.
            #[ignore = "it needs a device, and someone to unplug it"] source_lost
        );
    };
}

by_hand!(real_android, Real<true>);
by_hand!(real_ios, Real<false>);
