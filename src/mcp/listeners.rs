//! Allows each HTTP session one stream that belongs to no call.
//!
//! The official client opens another after each call that it cancels, and would hold them all open.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use http::{HeaderValue, Method, Request, StatusCode};
use parking_lot::Mutex;

/// Held for as long as a stream is open.
pub type Seat = Arc<()>;

#[derive(Default)]
pub struct Listeners(Mutex<HashMap<HeaderValue, Weak<()>>>);

impl Listeners {
    /// `None` if the request asks for no such stream. A client takes 405 to mean that it should not ask again.
    pub fn admit<B>(&self, request: &Request<B>) -> Result<Option<Seat>, (StatusCode, &'static str)> {
        let (headers, mut seats) = (request.headers(), self.0.lock());
        let is_listener = request.method() == Method::GET && !headers.contains_key("last-event-id");
        let Some(session) = headers.get("mcp-session-id").filter(|_| is_listener) else { return Ok(None) };
        seats.retain(|_, seat| seat.strong_count() > 0);
        if seats.contains_key(session) {
            return Err((StatusCode::METHOD_NOT_ALLOWED, "This session has its stream already."));
        }
        let seat = Seat::default();
        seats.insert(session.clone(), Arc::downgrade(&seat));
        Ok(Some(seat))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_may_listen_again_once_its_stream_has_closed() {
        let listeners = Listeners::default();
        let admit = |session| listeners.admit(&Request::get("/").header("mcp-session-id", session).body(()).unwrap());
        let first = admit("a").unwrap();
        assert!(admit("a").is_err() && admit("b").is_ok());
        drop(first);
        assert!(admit("a").is_ok());
    }
}
