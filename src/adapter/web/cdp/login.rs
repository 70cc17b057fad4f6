//! HTTP authentication with the login in a URL. A page whose own address holds one cannot `fetch` a relative path, so
//! the login is taken out, and given when the server asks.

use serde_json::{Value, json};
use url::Url;

use super::browser::Browser;
use crate::adapter::web::wire::text_of;

pub struct Login {
    origin: String,
    user: String,
    password: String,
    /// The request that it was last given for. If that asks again, it was wrong.
    request: String,
}

fn decoded(part: &str) -> String {
    percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned()
}

impl Browser {
    /// Returns `address` without its login.
    pub fn take_login(&self, address: &str) -> String {
        let has_login = |url: &Url| !url.username().is_empty() || url.password().is_some();
        let Some(mut url) = Url::parse(address).ok().filter(has_login) else { return address.to_owned() };
        let origin = url.origin().ascii_serialization();
        // The browser remembers the login for the page's other requests.
        let pattern = json!({ "urlPattern": format!("{origin}/*"), "resourceType": "Document" });
        self.connection.send(
            &self.recorded(),
            "Fetch.enable",
            json!({ "handleAuthRequests": true, "patterns": [pattern] }),
        );
        let (user, password) = (decoded(url.username()), decoded(url.password().unwrap_or_default()));
        self.tabs.send_modify(|tabs| tabs.login = Some(Login { origin, user, password, request: String::new() }));
        let _ = (url.set_username(""), url.set_password(None));
        url.into()
    }

    pub fn on_fetch(&self, session: &str, notice: &str, params: &Value) {
        let request = text_of(&params["requestId"]);
        if notice != "authRequired" {
            return self.connection.send(session, "Fetch.continueRequest", json!({ "requestId": request }));
        }
        let mut answer = json!({ "response": "Default" });
        self.tabs.send_modify(|tabs| {
            let challenge = &params["authChallenge"];
            if let Some(login) = &mut tabs.login
                && challenge["source"] != "Proxy"
                && challenge["origin"] == login.origin
                && std::mem::replace(&mut login.request, request.to_owned()) != request
            {
                answer =
                    json!({ "response": "ProvideCredentials", "username": login.user, "password": login.password });
            }
        });
        self.connection.send(
            session,
            "Fetch.continueWithAuth",
            json!({ "requestId": request, "authChallengeResponse": answer }),
        );
    }
}
