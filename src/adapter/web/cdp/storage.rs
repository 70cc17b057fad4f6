//! What a page's origin has stored.

use serde_json::json;

use super::browser::Browser;
use crate::adapter::web::wire::text_of;
use crate::model::Result;

/// Its cookies too. No other origin loses anything.
pub async fn clear(browser: &Browser) -> Result<()> {
    // The session's storage belongs to the tab, so the browser's own command leaves it.
    let (session, script) = (browser.recorded(), "try { sessionStorage.clear() } catch {} location.origin");
    let origin = browser.connection.call(&session, "Runtime.evaluate", json!({ "expression": script })).await?;
    let all = json!({ "origin": text_of(&origin["result"]["value"]), "storageTypes": "all" });
    Ok(browser.connection.call(&session, "Storage.clearDataForOrigin", all).await.map(drop)?)
}
