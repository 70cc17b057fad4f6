//! The simulated phone, as an Android device and as an iOS simulator.

use super::*;
use crate::harness::phone::{Adb, Phone};

struct Android(Adb, Phone);

impl Default for Android {
    fn default() -> Self {
        let phone = Phone::new(json!({}));
        Self(Adb::with(&phone), phone)
    }
}

impl Subject for Android {
    const ADAPTER: &str = "android";

    fn configure(&self, server: &mut Command) {
        self.0.configure(server);
    }

    fn arguments(&self) -> Value {
        json!({ "target": "android" })
    }

    fn button(&self) -> Option<(u32, u32)> {
        Some((110, 130))
    }

    /// Without a list of elements, a button's pressed look is not known for one.
    fn stage(&mut self, client: &mut Client, first: Reply) -> Reply {
        client.call("list_elements", json!({}));
        first
    }

    fn break_source(&self, _: &Client) {
        self.1.set(json!({ "plugged": false }));
    }
}

contract!(android, Android);

struct Simulator(Phone);

impl Default for Simulator {
    fn default() -> Self {
        Self(Phone::new(json!({ "toast_ms": 900 })))
    }
}

impl Subject for Simulator {
    const ADAPTER: &str = "ios";

    fn configure(&self, server: &mut Command) {
        self.0.as_simulator("axe", server);
    }

    fn arguments(&self) -> Value {
        json!({ "target": "ios" })
    }

    fn button(&self) -> Option<(u32, u32)> {
        Some((110, 130))
    }

    fn break_source(&self, _: &Client) {
        self.0.set(json!({ "booted": 0 }));
    }
}

contract!(ios, Simulator);
