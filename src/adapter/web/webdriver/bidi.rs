//! What Firefox offers over WebDriver BiDi and not otherwise: our script ahead of a page's own, any viewport, offline, a position.

use serde_json::{Value, json};
use tokio::time::timeout;

use super::driver::Driver;
use crate::adapter::web::page;
use crate::adapter::web::wire::{Connection, Endpoint, ROOT};
use crate::model::{Size, ms};

pub struct Bidi(Connection);

impl Bidi {
    /// `None` where the session has none, or it cannot be reached, as behind some grids.
    pub async fn connect(driver: &Driver) -> Option<Self> {
        let mut socket = Endpoint::parse(driver.capabilities["webSocketUrl"].as_str()?, &["ws", "wss"])?;
        // A remote browser's "localhost" is not ours, and a login goes to no other host, nor in clear text.
        let is_downgrade = driver.endpoint.url.scheme() == "https" && socket.url.scheme() != "wss";
        if socket.url.host() != driver.endpoint.url.host() || is_downgrade {
            return None;
        }
        socket.authorization.clone_from(&driver.endpoint.authorization);
        let bidi = Self(timeout(ms(3000), Connection::over_websocket(&socket)).await.ok()?.ok()?.0);
        let script = format!("() => {{ {} }}", page::SCRIPT_WITH_MAILBOX);
        bidi.does("script.addPreloadScript", json!({ "functionDeclaration": script })).await;
        Some(bidi)
    }

    async fn does(&self, method: &str, params: Value) -> bool {
        matches!(timeout(ms(5000), self.0.call(ROOT, method, params)).await, Ok(Ok(_)))
    }

    pub async fn resizes(&self, Size { width, height }: Size) -> bool {
        let viewport = json!({ "width": width, "height": height });
        self.does(
            "browsingContext.setViewport",
            json!({ "viewport": viewport, "devicePixelRatio": 1, "userContexts": ["default"] }),
        )
        .await
    }

    pub async fn sets_position(&self) -> bool {
        let position = json!({ "coordinates": page::position(), "userContexts": ["default"] });
        self.does("emulation.setGeolocationOverride", position).await
    }

    pub async fn sets_offline(&self, is_offline: bool) -> bool {
        let conditions = is_offline.then(|| json!({ "type": "offline" }));
        self.does("emulation.setNetworkConditions", json!({ "networkConditions": conditions })).await
    }
}
