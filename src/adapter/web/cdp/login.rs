//! HTTP authentication with the login in a URL. A page whose own address holds one cannot `fetch` a relative path, so
//! the login is taken out, and given when the server asks.

use serde_json::{Value, json};
use url::Url;

use super::protocol::AuthChallenge;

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

impl Login {
    /// The login in `address`, and the address without it.
    pub fn split_off(address: &str) -> (Option<Self>, String) {
        let has_login = |url: &Url| !url.username().is_empty() || url.password().is_some();
        let Some(mut url) = Url::parse(address).ok().filter(has_login) else { return (None, address.to_owned()) };
        let (user, password) = (decoded(url.username()), decoded(url.password().unwrap_or_default()));
        let login = Self { origin: url.origin().ascii_serialization(), user, password, request: String::new() };
        let _ = (url.set_username(""), url.set_password(None));
        (Some(login), url.into())
    }

    /// For `Fetch.enable`. Only documents are held up, since the browser remembers the login for the other requests.
    pub fn interception(&self) -> Value {
        let pattern = json!({ "urlPattern": format!("{}/*", self.origin), "resourceType": "Document" });
        json!({ "handleAuthRequests": true, "patterns": [pattern] })
    }

    /// `None` if the login is not for this challenge, or has failed it.
    pub fn answer(&mut self, request: &str, challenge: &AuthChallenge) -> Option<Value> {
        let is_due = challenge.source.as_deref() != Some("Proxy")
            && challenge.origin == self.origin
            && std::mem::replace(&mut self.request, request.to_owned()) != request;
        is_due.then(|| json!({ "response": "ProvideCredentials", "username": self.user, "password": self.password }))
    }
}
