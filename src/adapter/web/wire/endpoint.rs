//! The address of a browser or a driver. Any part of it but the host may be a credential, and is never shown.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::adapter::{Observation, Sink};
use crate::model::Result;
use crate::model::text::quote_up_to;

#[derive(Clone)]
pub struct Endpoint {
    /// Without a user and a password.
    pub url: Url,
    /// The value of the Authorization header.
    pub authorization: Option<String>,
    secrets: Vec<String>,
}

impl Endpoint {
    /// A URL, `host:port`, or a port on this machine. `None` unless its scheme is one of `schemes`.
    pub fn parse(text: &str, schemes: &[&str]) -> Option<Self> {
        let text = text.trim();
        let whole = match text.parse::<u16>() {
            Ok(port) => format!("http://localhost:{port}"),
            Err(_) if text.contains("://") => text.to_owned(),
            Err(_) => format!("http://{text}"),
        };
        let mut url = Url::parse(&whole).ok().filter(|url| schemes.contains(&url.scheme()))?;
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let (user, password) = (decoded(url.username()), decoded(url.password().unwrap_or_default()));
        let basic = (user.len() + password.len() > 0).then(|| BASE64_STANDARD.encode(format!("{user}:{password}")));
        // A user's name alone is a token. Short values of a query are settings, such as `true`.
        let login = if password.is_empty() { user } else { password };
        let tokens = url.query_pairs().map(|(_, value)| value.into_owned()).filter(|value| value.len() >= 8);
        let segments = url.path().split('/').filter(|segment| segment.len() >= 12).map(str::to_owned);
        let secrets =
            tokens.chain(segments).chain([login]).chain(basic.clone()).filter(|secret| !secret.is_empty()).collect();
        url.set_username("").and(url.set_password(None)).ok()?;
        Some(Self { url, authorization: basic.map(|basic| format!("Basic {basic}")), secrets })
    }

    /// A request with its credentials.
    pub fn get(&self, url: Url) -> Result<reqwest::RequestBuilder> {
        let request = super::http::client(&self.url)?.get(url);
        Ok(self.authorization.iter().fold(request, |request, value| request.header("authorization", value)))
    }

    /// Keeps its credentials out of all that the buffer shows and stores.
    pub fn guard(&self, sink: &Sink) {
        self.secrets.iter().for_each(|secret| sink.send(Observation::SecretSeen(secret.clone())));
    }

    /// What the other side said, which may repeat a credential.
    pub fn quote(&self, said: &str) -> String {
        let said =
            self.url.query().filter(|query| !query.is_empty()).map_or(said.into(), |query| said.replace(query, "•••"));
        quote_up_to(&self.secrets.iter().fold(said, |said, secret| said.replace(secret, "•••")), 500)
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url.origin().ascii_serialization())
    }
}
