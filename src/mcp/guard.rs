//! Who may use the HTTP server. It can run commands, so neither a stranger nor a web page may reach it.

use http::header::{AUTHORIZATION, HOST, ORIGIN};
use http::{HeaderMap, StatusCode};
use ring::digest::{Digest, SHA256, digest};
use url::{Host, Url};

pub struct Guard {
    /// Comparing hashes tells nothing by its timing.
    token: Digest,
    /// The names that it is reached by, besides localhost and addresses.
    hosts: Vec<String>,
}

impl Guard {
    pub fn new(token: &str, hosts: &[String]) -> Self {
        Self { token: digest(&SHA256, token.as_bytes()), hosts: hosts.iter().map(|host| host.to_lowercase()).collect() }
    }

    /// The refusal, if there is one.
    pub fn check(&self, headers: &HeaderMap) -> Option<(StatusCode, &'static str)> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host_of = |url: &str| Url::parse(url).ok()?.host().map(|host| host.to_owned());
        let is_ours = |host: &Host| match host {
            Host::Ipv4(address) if address.is_loopback() => true,
            Host::Ipv6(address) if address.is_loopback() => true,
            host => host.to_string() == "localhost" || self.hosts.contains(&host.to_string()),
        };
        // A page can point a name of its own at this machine, but not an address.
        let host = text(HOST).and_then(|host| host_of(&format!("http://{host}")));
        let bearer = text(AUTHORIZATION).and_then(|value| value.split_once(' '));
        let given = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
        if !host.is_some_and(|host| is_ours(&host) || !matches!(host, Host::Domain(_))) {
            Some((StatusCode::FORBIDDEN, "That Host is not allowed. Start the server with --allow-host NAME."))
        } else if text(ORIGIN).is_some_and(|origin| !host_of(origin).is_some_and(|host| is_ours(&host))) {
            Some((StatusCode::FORBIDDEN, "That Origin is not allowed. Start the server with --allow-host NAME."))
        } else if given.is_none_or(|token| digest(&SHA256, token.as_bytes()).as_ref() != self.token.as_ref()) {
            Some((
                StatusCode::UNAUTHORIZED,
                "The token is missing or wrong. Send \"Authorization: Bearer\" and AFTERIMAGE_TOKEN.",
            ))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_token_from_a_known_host_and_origin_passes() {
        let guard = Guard::new("s3cret", &["Recorder".into()]);
        for (host, origin, authorization, status) in [
            ("localhost:8931", None, "Bearer s3cret", None),
            ("[::1]:8931", Some("http://127.0.0.1:6274"), "bearer s3cret", None),
            ("172.17.0.2:8931", None, "Bearer s3cret", None),
            ("recorder:8931", Some("https://recorder"), "Bearer s3cret", None),
            ("localhost", None, "Bearer s3cre", Some(401)),
            ("localhost", None, "s3cret", Some(401)),
            ("localhost.example", None, "Bearer s3cret", Some(403)),
            ("", None, "Bearer s3cret", Some(403)),
            ("localhost", Some("http://192.0.2.1"), "Bearer s3cret", Some(403)),
            ("localhost", Some("null"), "Bearer s3cret", Some(403)),
        ] {
            let pairs = [(HOST, Some(host)), (ORIGIN, origin), (AUTHORIZATION, Some(authorization))];
            let headers = pairs.into_iter().filter_map(|(name, value)| Some((name, value?.parse().unwrap()))).collect();
            assert_eq!(
                guard.check(&headers).map(|(status, _)| status.as_u16()),
                status,
                "{host} {origin:?} {authorization}"
            );
        }
    }
}
