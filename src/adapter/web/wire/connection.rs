//! The calls and notices of the DevTools protocol, over a pair of pipes or a WebSocket. WebDriver BiDi has the same shape.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, WeakUnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use super::{Endpoint, root_cause};
use crate::model::{Error, ms};

/// The session of the browser itself, as opposed to one of its tabs or frames.
pub const ROOT: &str = "";

pub enum Notice {
    /// Something that the browser says unasked.
    Event { session: String, method: String, params: Value },
    /// To be answered once all notices before it are dealt with.
    Barrier(oneshot::Sender<()>),
}

pub type Notices = UnboundedReceiver<Notice>;

#[derive(Debug)]
pub enum Failure {
    Closed,
    Refused(String),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Closed => Self::new("The browser is gone.").next(
                "verify_from_buffer and view_frame still show what was recorded. Call start_buffer for a new browser.",
            ),
            Failure::Refused(message) => Self::new(format!("The browser refused: {message}.")).next("Try again."),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming {
    id: Option<u64>,
    #[serde(default)]
    session_id: String,
    #[serde(default)]
    method: String,
    #[serde(default, alias = "result")]
    params: Value,
    error: Option<Value>,
}

type Reply = oneshot::Sender<Result<Value, Failure>>;
/// The calls that await an answer, each with its session. `None` once the connection has closed.
type Waiting = Arc<Mutex<Option<HashMap<u64, (String, Reply)>>>>;

pub struct Connection {
    outgoing: UnboundedSender<String>,
    waiting: Waiting,
    /// Weak, so that the notices end when the browser does.
    notices: WeakUnboundedSender<Notice>,
    last_id: AtomicU64,
}

/// Takes what the browser sends. Dropping it closes the connection.
struct Inbox {
    waiting: Waiting,
    notices: UnboundedSender<Notice>,
}

impl Inbox {
    fn take(&self, message: &[u8]) {
        if let Some(notice) = parse(message).and_then(|incoming| dispatch(incoming, &self.waiting)) {
            let _ = self.notices.send(notice);
        }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        *self.waiting.lock() = None;
    }
}

impl Connection {
    fn new() -> (Self, Notices, Inbox, UnboundedReceiver<String>) {
        let ((outgoing, to_write), (notices, received)) = (unbounded_channel(), unbounded_channel());
        let waiting: Waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let connection =
            Self { outgoing, waiting: waiting.clone(), notices: notices.downgrade(), last_id: AtomicU64::new(0) };
        (connection, received, Inbox { waiting, notices }, to_write)
    }

    /// Messages are JSON, each ended by a NUL.
    pub fn over_pipes(input: impl Read + Send + 'static, mut output: impl Write + Send + 'static) -> (Self, Notices) {
        let (connection, notices, inbox, mut to_write) = Self::new();
        std::thread::spawn(move || {
            std::iter::from_fn(|| to_write.blocking_recv())
                .try_for_each(|message| output.write_all((message + "\0").as_bytes()))
        });
        std::thread::spawn(move || {
            let (mut input, mut message) = (BufReader::with_capacity(1 << 16, input), Vec::new());
            while input.read_until(0, &mut message).is_ok() && message.pop() == Some(0) {
                inbox.take(&message);
                message.clear();
            }
        });
        (connection, notices)
    }

    /// The handshake goes through the HTTP client, for its proxies, certificates and both kinds of localhost.
    pub async fn over_websocket(endpoint: &Endpoint) -> Result<(Self, Notices), Error> {
        let mut url = endpoint.url.clone();
        let _ = url.set_scheme(if matches!(url.scheme(), "wss" | "https") { "https" } else { "http" });
        let headers = [
            ("connection", "Upgrade"),
            ("upgrade", "websocket"),
            ("sec-websocket-version", "13"),
            ("sec-websocket-key", &generate_key()),
        ];
        let request = headers.iter().fold(endpoint.get(url)?, |request, (name, value)| request.header(*name, *value));
        let unreached = |error: reqwest::Error| {
            Error::new(format!("No browser answers at {endpoint}: {}.", root_cause(&error.without_url())))
        };
        let silent = |_| Error::new(format!("{endpoint} does not answer."));
        let answer = tokio::time::timeout(ms(25_000), request.send()).await.map_err(silent)?.map_err(unreached)?;
        if answer.status() != reqwest::StatusCode::SWITCHING_PROTOCOLS {
            return Err(Error::new(format!("{endpoint} refused the connection: {}.", answer.status()))
                .next("Check its path and its credentials. A browser's own path changes at each start, so pass its port instead."));
        }
        let limits = WebSocketConfig::default().max_frame_size(Some(64 << 20));
        let socket =
            WebSocketStream::from_raw_socket(answer.upgrade().await.map_err(unreached)?, Role::Client, Some(limits))
                .await;
        let ((connection, notices, inbox, mut to_write), (mut output, mut input)) = (Self::new(), socket.split());
        let write = async move {
            while let Some(message) = to_write.recv().await
                && output.send(Message::text(message)).await.is_ok()
            {}
            let _ = output.close().await;
        };
        let read = async move {
            while let Some(Ok(message)) = input.next().await {
                inbox.take(&message.into_data());
            }
        };
        tokio::spawn(async {
            tokio::select! { () = write => {} () = read => {} }
        });
        Ok((connection, notices))
    }

    pub fn is_closed(&self) -> bool {
        self.waiting.lock().is_none()
    }

    pub fn after_notices(&self, done: oneshot::Sender<()>) {
        if let Some(notices) = self.notices.upgrade() {
            let _ = notices.send(Notice::Barrier(done));
        }
    }

    /// Sends a command whose answer does not matter.
    pub fn send(&self, session: &str, method: &str, params: Value) {
        self.write(session, method, params, None);
    }

    /// Sends at once, so that commands keep their order however their answers are awaited.
    pub fn call(
        &self,
        session: &str,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value, Failure>> + use<> {
        let (reply, answer) = oneshot::channel();
        self.write(session, method, params, Some(reply));
        async { answer.await.unwrap_or(Err(Failure::Closed)) }
    }

    fn write(&self, session: &str, method: &str, params: Value, reply: Option<Reply>) {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let mut message = json!({ "id": id, "method": method, "params": params });
        if session != ROOT {
            message["sessionId"] = session.into();
        }
        if let (Some(reply), Some(waiting)) = (reply, self.waiting.lock().as_mut()) {
            waiting.retain(|_, (_, reply)| !reply.is_closed());
            waiting.insert(id, (session.to_owned(), reply));
        }
        // If the writer is gone, so is the browser, and the reader fails all that waits.
        let _ = self.outgoing.send(message.to_string());
    }
}

fn parse(message: &[u8]) -> Option<Incoming> {
    serde_json::from_slice(message).ok().or_else(|| {
        // A page's strings can hold half a surrogate pair, which JSON can spell but Rust cannot hold.
        let text = String::from_utf8_lossy(message).replace("\\\\", "\\u005c");
        let fixed = ["8", "9", "a", "b", "c", "d", "e", "f"]
            .iter()
            .fold(text, |text, digit| text.replace(&format!("\\ud{digit}"), "\\u25"));
        serde_json::from_str(&fixed).ok()
    })
}

/// Answers a call, or returns the notice.
fn dispatch(incoming: Incoming, waiting: &Waiting) -> Option<Notice> {
    let mut waiting = waiting.lock();
    let waiting = waiting.as_mut()?;
    if let Some(id) = incoming.id {
        let refusal =
            incoming.error.map(|error| Failure::Refused(error["message"].as_str().unwrap_or_default().into()));
        let _ = waiting.remove(&id)?.1.send(refusal.map_or(Ok(incoming.params), Err));
        return None;
    }
    // A tab that has closed or crashed answers nothing more.
    let ended = match incoming.method.as_str() {
        "Target.detachedFromTarget" => incoming.params["sessionId"].as_str(),
        "Inspector.targetCrashed" => Some(incoming.session_id.as_str()),
        _ => None,
    };
    for (_, (_, reply)) in waiting.extract_if(|_, (session, _)| Some(session.as_str()) == ended) {
        let _ = reply.send(Err(Failure::Refused("the page has closed".into())));
    }
    Some(Notice::Event { session: incoming.session_id, method: incoming.method, params: incoming.params })
}

/// A field of a message as text; empty if it is missing.
pub fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
