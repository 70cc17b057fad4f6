//! HTTP clients, and whether an address answers.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use url::{Host, Url};

use crate::model::{Error, Result, ms};

/// adb_client brings ring, so no second library is built for TLS.
#[expect(deprecated, reason = "ring is not post-quantum, which a test tool can do without")]
pub fn crypto() -> Arc<CryptoProvider> {
    let _ = rustls::crypto::ring::default_provider().install_default();
    Arc::new(rustls::crypto::ring::default_provider())
}

/// On this machine it uses no proxy, tries IPv4 and IPv6, and takes a self-signed certificate.
pub fn client(url: &Url) -> Result<reqwest::Client> {
    crypto();
    let mut builder =
        reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).connect_timeout(ms(10_000));
    if is_local(url) {
        let both = [SocketAddr::from((Ipv4Addr::LOCALHOST, 0)), SocketAddr::from((Ipv6Addr::LOCALHOST, 0))];
        // Windows takes 2 s to refuse a closed port, which must not pass for a slow server.
        builder = builder.connect_timeout(ms(1000)).no_proxy().tls_danger_accept_invalid_certs(true);
        builder = url.domain().into_iter().fold(builder, |builder, name| builder.resolve_to_addrs(name, &both));
    }
    // Without this, a machine that has no certificates could not even speak plain HTTP.
    if is_local(url) || !matches!(url.scheme(), "https" | "wss") {
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| {
        Error::new(format!("No connection can be made: {}.", root_cause(&error)))
            .next("Install the system's CA certificates.")
    })
}

/// The innermost error, which says the most and names no URL.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

/// Whether the address wants a login, or another one than it holds.
pub async fn refuses_login(url: &Url) -> bool {
    let Ok(client) = client(url) else { return false };
    client.get(url.clone()).timeout(ms(2000)).send().await.is_ok_and(|answer| answer.status() == 401)
}

/// Whether a web server is there. A dev server may take long over its first page, so being slow counts.
pub async fn answers(url: &Url) -> bool {
    let Ok(client) = client(url) else { return false };
    let ask = client.get(url.clone()).header("accept", "text/html").send();
    match tokio::time::timeout(ms(if is_local(url) { 1500 } else { 12_000 }), ask).await {
        // A proxy whose server is still starting.
        Ok(answer) => answer.is_ok_and(|answer| !(502..=504).contains(&answer.status().as_u16())),
        Err(_) => true,
    }
}

pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        None => false,
    }
}
