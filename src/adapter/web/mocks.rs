//! What both browsers' protocols do with a request that they hold up.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::model::{MockAnswer, NetworkRules};

/// What is to become of a request.
pub enum Fate {
    Continue,
    Fail,
    Answer { status: u16, headers: Vec<(&'static str, String)>, base64: String },
}

/// Also returns how long it is held up first. `header` reads the request's own, by their names in lower case.
pub fn fate(
    rules: &NetworkRules,
    method: &str,
    url: &str,
    header: impl Fn(&str) -> Option<String>,
) -> (Duration, Fate) {
    // A page may read an answer from another origin only if that says so.
    let mut headers = vec![
        ("Access-Control-Allow-Origin", header("origin").unwrap_or_else(|| "*".into())),
        ("Access-Control-Allow-Credentials", "true".into()),
        ("Cache-Control", "no-store".into()),
    ];
    if let Some(asked) = header("access-control-request-method").filter(|_| method == "OPTIONS") {
        if !rules.would_answer(&asked, url) {
            return (Duration::ZERO, Fate::Continue);
        }
        headers.extend([("Access-Control-Allow-Methods", asked), ("Access-Control-Max-Age", "0".into())]);
        headers.extend(header("access-control-request-headers").map(|names| ("Access-Control-Allow-Headers", names)));
        return (Duration::ZERO, Fate::Answer { status: 204, headers, base64: String::new() });
    }
    let Some(mock) = rules.take(method, url) else { return (Duration::ZERO, Fate::Continue) };
    let fate = match mock.answer {
        MockAnswer::Real => Fate::Continue,
        MockAnswer::Abort => Fate::Fail,
        MockAnswer::Reply(status, body) => {
            headers.push(("Content-Type", format!("{}; charset=utf-8", media_type(url, &body))));
            Fate::Answer { status, headers, base64: BASE64_STANDARD.encode(body) }
        }
    };
    (mock.delay, fate)
}

fn media_type(url: &str, body: &str) -> &'static str {
    let by_name = mime_guess::from_path(url.split('?').next().unwrap_or_default()).first_raw();
    match by_name.filter(|kind| ["css", "javascript", "svg+xml"].iter().any(|end| kind.ends_with(end))) {
        Some(kind) => kind,
        None if serde_json::from_str::<serde::de::IgnoredAny>(body).is_ok() => "application/json",
        None if body.trim_start().starts_with('<') => "text/html",
        None => "text/plain",
    }
}
