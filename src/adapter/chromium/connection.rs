//! The DevTools protocol's calls and notices, over a pair of pipes.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, WeakUnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

use crate::model::Error;

/// The session of the browser itself, as opposed to one of its tabs or frames.
pub const ROOT: &str = "";

pub enum Notice {
    /// Something that the browser says unasked.
    Event { session: String, method: String, params: Value },
    /// To be answered once all notices before it are dealt with.
    Barrier(oneshot::Sender<()>),
}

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
    outgoing: std::sync::mpsc::Sender<String>,
    waiting: Waiting,
    /// Weak, so that the notices end when the browser does.
    notices: WeakUnboundedSender<Notice>,
    last_id: AtomicU64,
}

impl Connection {
    /// Messages are JSON, each ended by a NUL.
    pub fn over_pipes(
        input: impl Read + Send + 'static,
        mut output: impl Write + Send + 'static,
    ) -> (Self, UnboundedReceiver<Notice>) {
        let (outgoing, to_write) = std::sync::mpsc::channel::<String>();
        std::thread::spawn(move || {
            to_write.iter().try_for_each(|message| output.write_all((message + "\0").as_bytes()))
        });
        let waiting: Waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let (notices, received) = unbounded_channel();
        let (answered, weak) = (waiting.clone(), notices.downgrade());
        std::thread::spawn(move || {
            let (mut input, mut message) = (BufReader::with_capacity(1 << 16, input), Vec::new());
            while input.read_until(0, &mut message).is_ok() && message.pop() == Some(0) {
                if let Some(notice) = parse(&message).and_then(|incoming| dispatch(incoming, &answered)) {
                    let _ = notices.send(notice);
                }
                message.clear();
            }
            *answered.lock() = None;
        });
        (Self { outgoing, waiting, notices: weak, last_id: AtomicU64::new(0) }, received)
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
        let mended = ["8", "9", "a", "b", "c", "d", "e", "f"]
            .iter()
            .fold(text, |text, digit| text.replace(&format!("\\ud{digit}"), "\\u25"));
        serde_json::from_str(&mended).ok()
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
