//! Mocks and a slow connection over WebDriver BiDi. It can hold a request up, but cannot limit its bytes a second.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::adapter::web::mocks::{self, Fate};
use crate::adapter::web::wire::{Connection, Notice, Notices, ROOT, text_of};
use crate::model::{Error, NetworkRules, Result};

const EVENTS: [&str; 1] = ["network.beforeRequestSent"];

pub struct Shaping {
    rules: Arc<Mutex<NetworkRules>>,
    /// Its id, while requests are held up.
    intercept: tokio::sync::Mutex<Option<Value>>,
}

impl Shaping {
    pub fn start(connection: &Arc<Connection>, notices: Notices) -> Self {
        let rules = Arc::<Mutex<NetworkRules>>::default();
        tokio::spawn(follow(Arc::downgrade(connection), notices, rules.clone()));
        Self { rules, intercept: tokio::sync::Mutex::default() }
    }

    pub async fn set(&self, connection: &Connection, rules: &NetworkRules) -> Result<()> {
        if rules.throttle().cpu.is_some() {
            return Err(Error::new("This browser's CPU cannot be slowed.").next("Leave `cpu` out, or use Chromium."));
        }
        *self.rules.lock() = rules.clone();
        let mut intercept = self.intercept.lock().await;
        match (intercept.take(), rules.has_mocks() || rules.throttle().speed.is_some()) {
            (None, true) => {
                connection.call(ROOT, "session.subscribe", json!({ "events": EVENTS })).await?;
                *intercept = Some(
                    connection.call(ROOT, "network.addIntercept", json!({ "phases": ["beforeRequestSent"] })).await?,
                );
            }
            (Some(known), false) => drop(connection.call(ROOT, "network.removeIntercept", known).await?),
            (known, _) => *intercept = known,
        }
        Ok(())
    }
}

async fn follow(connection: Weak<Connection>, mut notices: Notices, rules: Arc<Mutex<NetworkRules>>) {
    while let Some(notice) = notices.recv().await {
        let Notice::Event { params, .. } = notice else { continue };
        if params["isBlocked"] != true {
            continue;
        }
        let (request, rules) = (&params["request"], rules.lock().clone());
        let header = |wanted: &str| {
            let header = request["headers"]
                .as_array()?
                .iter()
                .find(|header| text_of(&header["name"]).eq_ignore_ascii_case(wanted))?;
            Some(text_of(&header["value"]["value"]).to_owned())
        };
        let (delay, fate) = mocks::fate(&rules, text_of(&request["method"]), text_of(&request["url"]), header);
        let (method, params) = command(&request["request"], fate);
        let (connection, latency) = (connection.clone(), rules.throttle().speed.map(|speed| speed.latency));
        tokio::spawn(async move {
            sleep(delay + latency.unwrap_or_default()).await;
            connection.upgrade().inspect(|connection| connection.send(ROOT, method, params));
        });
    }
}

fn command(id: &Value, fate: Fate) -> (&'static str, Value) {
    match fate {
        Fate::Continue => ("network.continueRequest", json!({ "request": id })),
        Fate::Fail => ("network.failRequest", json!({ "request": id })),
        Fate::Answer { status, headers, base64 } => {
            let headers: Value = headers
                .iter()
                .map(|(name, value)| json!({ "name": name, "value": { "type": "string", "value": value } }))
                .collect();
            let body = json!({ "type": "base64", "value": base64 });
            (
                "network.provideResponse",
                json!({ "request": id, "statusCode": status, "reasonPhrase": "Mocked", "headers": headers, "body": body }),
            )
        }
    }
}
