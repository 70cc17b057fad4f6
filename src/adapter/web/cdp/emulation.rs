//! How a browser of our own shows its pages: their size, as a phone or not, light or dark, and what they may use.

use serde_json::json;

use super::browser::Browser;
use crate::adapter::Permission;
use crate::adapter::web::page::{self};
use crate::adapter::web::wire::ROOT;
use crate::model::{Error, Result, Size};

/// For all origins.
pub async fn grant(browser: &Browser, permissions: &[Permission]) -> Result<()> {
    for name in permissions.iter().map(|permission| permission.name()) {
        let grant = json!({ "permission": { "name": name }, "setting": "granted" });
        browser.connection.call(ROOT, "Browser.setPermission", grant).await.map_err(|failure| {
            Error::from(failure).within(&format!("`{name}` was not granted")).next("Leave it out of `permissions`.")
        })?;
    }
    Ok(())
}

pub async fn revoke(browser: &Browser) -> Result<()> {
    if browser.emulation.is_none() {
        return Err(Error::new("A browser that is attached to keeps its permissions.")
            .nothing_was("done")
            .next("Record the page by its URL."));
    }
    Ok(browser.connection.call(ROOT, "Browser.resetPermissions", json!({})).await.map(drop)?)
}

/// Makes the page exactly the viewport's size.
pub async fn fit(browser: &Browser, session: &str) {
    let Size { width, height } = browser.tabs.borrow().viewport;
    if let Ok(window) = browser.connection.call(session, "Browser.getWindowForTarget", json!({})).await {
        // Older browsers lack this, and make do with the override.
        let size = json!({ "windowId": window["windowId"], "width": width, "height": height });
        let _ = browser.connection.call(session, "Browser.setContentsSize", size).await;
    }
    let mut metrics =
        json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": browser.is_mobile() });
    if browser.is_mobile() {
        (metrics["screenWidth"], metrics["screenHeight"]) = (width.into(), height.into());
    }
    browser.connection.send(session, "Emulation.setDeviceMetricsOverride", metrics);
}

/// For a tab, and for each iframe that has a process of its own.
pub fn emulate(browser: &Browser, session: &str) {
    let Some(emulation) = browser.emulation else { return };
    let send = |method: &str, params| browser.connection.send(session, method, params);
    send("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
    if let Some(scheme) = emulation.color_scheme {
        send(
            "Emulation.setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] }),
        );
    }
    if emulation.has_position {
        send("Emulation.setGeolocationOverride", page::position());
    }
    if emulation.is_mobile {
        let hints =
            json!({ "platform": "Android", "platformVersion": "10", "architecture": "", "model": "K", "mobile": true });
        send("Emulation.setUserAgentOverride", json!({ "userAgent": page::PHONE_AGENT, "userAgentMetadata": hints }));
        send("Emulation.setTouchEmulationEnabled", json!({ "enabled": true, "maxTouchPoints": 5 }));
    }
}
