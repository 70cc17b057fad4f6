//! What Firefox offers over WebDriver BiDi and not otherwise: our script ahead of a page's own, any viewport, offline, mocks, a position.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::time::timeout;

use super::driver::Driver;
use super::shaping::Shaping;
use crate::adapter::web::page;
use crate::adapter::web::wire::{Connection, Endpoint, Failure, ROOT};
use crate::model::{NetworkRules, Result, Size, ms};

pub struct Bidi {
    connection: Arc<Connection>,
    shaping: Shaping,
}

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
        let (connection, notices) = timeout(ms(3000), Connection::over_websocket(&socket)).await.ok()?.ok()?;
        let connection = Arc::new(connection);
        let bidi = Self { shaping: Shaping::start(&connection, notices), connection };
        let script = format!("() => {{ {} }}", page::SCRIPT_WITH_MAILBOX);
        bidi.does("script.addPreloadScript", json!({ "functionDeclaration": script })).await;
        Some(bidi)
    }

    async fn does(&self, method: &str, params: Value) -> bool {
        matches!(timeout(ms(5000), self.connection.call(ROOT, method, params)).await, Ok(Ok(_)))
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

    pub async fn deletes_cookies(&self, domain: &str) -> bool {
        self.does("storage.deleteCookies", json!({ "filter": { "domain": domain } })).await
    }

    pub async fn shape(&self, rules: &NetworkRules) -> Result<()> {
        self.shaping.set(&self.connection, rules).await
    }

    /// Unlike a driver's script, it sees what the page has declared with `const`, and holds up no poll.
    pub async fn evaluate(&self, tab: &str, expression: &str) -> Result<Option<String>> {
        let params = json!({ "expression": expression, "target": { "context": tab }, "awaitPromise": true, "userActivation": true });
        match self.connection.call(ROOT, "script.evaluate", params).await {
            Err(Failure::Refused(_)) => Ok(None),
            answer => Ok(answer?["result"]["value"].as_str().map(str::to_owned)),
        }
    }

    /// From the top of the page, in base64.
    pub async fn picture(&self, tab: &str, Size { width, height }: Size) -> Result<Value> {
        let clip = json!({ "type": "box", "x": 0, "y": 0, "width": width, "height": height });
        let params = json!({ "context": tab, "origin": "document", "clip": clip, "format": { "type": "image/jpeg", "quality": 0.85 } });
        Ok(self.connection.call(ROOT, "browsingContext.captureScreenshot", params).await?["data"].take())
    }

    pub async fn sets_offline(&self, is_offline: bool) -> bool {
        let conditions = is_offline.then(|| json!({ "type": "offline" }));
        self.does("emulation.setNetworkConditions", json!({ "networkConditions": conditions })).await
    }
}
