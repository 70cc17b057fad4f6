//! A WebDriver session. It runs one command at a time, and one that was sent cannot be called back.

use std::time::Duration;

use fantoccini::error::{CmdError, ErrorStatus, NewSessionError};
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder};
use hyper::Method;
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::connect::HttpConnector;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tokio::time::timeout;
use url::Url;

use super::login::Login;
use crate::adapter::web::page;
use crate::adapter::web::wire::{self, Endpoint, root_cause};
use crate::model::{Error, Result};

pub struct Driver {
    client: Client,
    pub endpoint: Endpoint,
    /// Those that the session was given.
    pub capabilities: Value,
    /// The iframes that lead to the one that commands go to. `None` if a switch was cut short.
    frame: tokio::sync::Mutex<Option<Vec<u32>>>,
    /// The open dialog, in words.
    pub dialog: Mutex<Option<String>>,
}

#[derive(Debug)]
pub enum Failure {
    Dialog(String),
    TabClosed,
    /// The document or the frame went away meanwhile, or a script threw.
    Script(String),
    Refused(String),
    Gone,
    Silent,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Dialog(dialog) => page::blocked_by(&dialog),
            Failure::Silent => page::busy(),
            Failure::TabClosed => Self::new("The tab was closed.").next("Call view_frame to see what is recorded now."),
            Failure::Script(why) | Failure::Refused(why) => {
                Self::new(format!("The browser refused: {why}.")).next("Try again, or with another `browser`.")
            }
            Failure::Gone => Self::new("The browser was closed, or its driver is gone.").next(
                "verify_from_buffer and view_frame still show what was recorded. Call start_buffer for a new browser.",
            ),
        }
    }
}

#[derive(Debug)]
struct Command(Method, &'static str, Option<Value>);

impl WebDriverCompatibleCommand for Command {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(&format!("session/{}/{}", session.unwrap_or_default(), self.1))
    }

    fn method_and_body(&self, _: &Url) -> (Method, Option<String>) {
        (self.0.clone(), self.2.as_ref().map(Value::to_string))
    }
}

impl Driver {
    pub async fn connect(mut endpoint: Endpoint, capabilities: Map<String, Value>) -> Result<Self> {
        // Without the slash, /wd/hub would lose its last part.
        endpoint.url.set_path(&format!("{}/", endpoint.url.path().trim_end_matches('/')));
        let (address, login, mut plain) = (endpoint.url.as_str(), endpoint.clone(), HttpConnector::new());
        plain.set_nodelay(true);
        let client = if endpoint.url.scheme() == "https" {
            let secure =
                HttpsConnectorBuilder::new().with_provider_and_platform_verifier(wire::crypto()).map_err(|error| {
                    Error::new(format!("No secure connection can be made: {error}."))
                        .next("Install the system's CA certificates.")
                })?;
            plain.enforce_http(false);
            let connector = Login(secure.https_only().enable_http1().wrap_connector(plain), login);
            ClientBuilder::new(connector).capabilities(capabilities).connect(address).await
        } else {
            ClientBuilder::new(Login(plain, login)).capabilities(capabilities).connect(address).await
        };
        let client = client.map_err(|error| explain(&error, &endpoint))?;
        let capabilities = client.capabilities().cloned().map_or(Value::Null, Value::Object);
        Ok(Self {
            client,
            endpoint,
            capabilities,
            frame: tokio::sync::Mutex::new(Some(Vec::new())),
            dialog: Mutex::default(),
        })
    }

    /// Turns are taken in order, so polls and actions alternate. `patience` is for the wait, and for each command.
    pub async fn turn(&self, patience: Duration) -> Result<Turn<'_>, Failure> {
        let frame = timeout(patience, self.frame.lock()).await.map_err(|_| Failure::Silent)?;
        Ok(Turn { driver: self, frame, patience })
    }

    pub async fn close(&self) {
        let _ = self.client.clone().close().await;
    }
}

fn explain(error: &NewSessionError, endpoint: &Endpoint) -> Error {
    let unreached = |cause: &(dyn std::error::Error + 'static)| {
        Error::new(format!("No driver answers at {endpoint}: {}.", root_cause(cause)))
            .next("Start it, or check `webdriver_url`. Without that argument, a driver on this machine is started.")
    };
    let said = match error {
        NewSessionError::Failed(cause) => return unreached(cause),
        NewSessionError::FailedC(cause) => return unreached(cause),
        NewSessionError::Lost(cause) => return unreached(cause),
        NewSessionError::SessionNotCreated(refusal) | NewSessionError::UnexpectedError(CmdError::Standard(refusal)) => {
            refusal.message.to_string()
        }
        NewSessionError::NotW3C(answer) => {
            answer.get("message").unwrap_or(answer).as_str().map_or_else(|| answer.to_string(), str::to_owned)
        }
        other => other.to_string(),
    };
    let has = |words: &[&str]| words.iter().any(|word| said.to_lowercase().contains(word));
    let remedy = match error {
        _ if has(&["only supports", "browser version", "version mismatch"]) => {
            "The driver and the browser are of different versions. Install the driver that matches."
        }
        _ if has(&["remote automation"]) => "Run `safaridriver --enable` once.",
        _ if has(&["already", "maximum number of active sessions"]) => {
            "It serves one session or profile at a time. Stop the other one."
        }
        _ if has(&["binary", "no such file"]) => "Install the browser itself; its driver is there.",
        NewSessionError::NotW3C(Value::String(_)) => {
            "That is no WebDriver's answer. Check the port, the path (often /wd/hub) and the credentials of `webdriver_url`."
        }
        _ => "Check that the browser runs by itself; with `webdriver_url`, check its credentials and `browser`.",
    };
    Error::new(format!("The driver at {endpoint} started no browser: {}.", endpoint.quote(&said))).next(remedy)
}

/// The session, for one caller alone.
pub struct Turn<'a> {
    driver: &'a Driver,
    frame: tokio::sync::MutexGuard<'a, Option<Vec<u32>>>,
    patience: Duration,
}

impl Turn<'_> {
    async fn issue(&self, command: Command) -> Result<Value, Failure> {
        let (client, dialog) = (&self.driver.client, &self.driver.dialog);
        let refusal = match timeout(self.patience, client.issue_cmd(command)).await.map_err(|_| Failure::Silent)? {
            Ok(answer) => return Ok(answer),
            Err(CmdError::Standard(refusal)) => refusal,
            Err(CmdError::Failed(_) | CmdError::FailedC(_) | CmdError::Lost(_)) => return Err(Failure::Gone),
            Err(other) => return Err(Failure::Refused(self.driver.endpoint.quote(&other.to_string()))),
        };
        let why = self.driver.endpoint.quote(refusal.message.lines().next().unwrap_or_default());
        let is_dead = ["disconnected", "not reachable", "marionette", "without establishing"]
            .iter()
            .any(|word| why.contains(word));
        Err(match refusal.error {
            ErrorStatus::UnexpectedAlertOpen => {
                let text = timeout(self.patience, client.issue_cmd(Command(Method::GET, "alert/text", None))).await;
                let text = text.ok().and_then(Result::ok).and_then(|text| text.as_str().map(str::to_owned));
                Failure::Dialog(dialog.lock().insert(text.unwrap_or_default()).clone())
            }
            ErrorStatus::NoSuchWindow => Failure::TabClosed,
            ErrorStatus::InvalidSessionId => Failure::Gone,
            _ if is_dead => Failure::Gone,
            ErrorStatus::JavascriptError
            | ErrorStatus::NoSuchFrame
            | ErrorStatus::StaleElementReference
            | ErrorStatus::NoSuchElement => Failure::Script(why),
            ErrorStatus::ScriptTimeout | ErrorStatus::Timeout => Failure::Silent,
            _ => Failure::Refused(why),
        })
    }

    pub async fn get(&self, path: &'static str) -> Result<Value, Failure> {
        self.issue(Command(Method::GET, path, None)).await
    }

    pub async fn post(&self, path: &'static str, body: Value) -> Result<Value, Failure> {
        self.issue(Command(Method::POST, path, Some(body))).await
    }

    /// Sends the commands that follow to the iframe at the end of `path`, which has the page script's ids of iframes.
    pub async fn enter(&mut self, path: &[u32]) -> Result<(), Failure> {
        let known = self.frame.take().filter(|known| path.starts_with(known));
        if known.is_none() {
            self.post("frame", json!({ "id": null })).await?;
        }
        for owner in &path[known.map_or(0, |known| known.len())..] {
            let find = json!({ "script": "return window.__afterimageMail.byId(arguments[0])", "args": [owner] });
            let element = Some(self.post("execute/sync", find).await?).filter(|element| !element.is_null());
            self.post("frame", json!({ "id": element.ok_or_else(|| Failure::Script("the frame has gone".into()))? }))
                .await?;
        }
        *self.frame = Some(path.to_vec());
        Ok(())
    }

    pub async fn switch_to(&mut self, tab: &str) -> Result<(), Failure> {
        *self.frame = None;
        self.post("window", json!({ "handle": tab })).await.map(drop)
    }

    /// `script` is a function's body. A promise that it returns is awaited.
    pub async fn run(&mut self, path: &[u32], script: &str, arguments: Value) -> Result<Value, Failure> {
        self.enter(path).await?;
        let answer = self.post("execute/sync", json!({ "script": script, "args": arguments })).await?;
        *self.driver.dialog.lock() = None;
        Ok(answer)
    }

    /// Calls a method of the page script in the document at `path`. Null if it lacks the script, or has another `token`.
    pub async fn ask(
        &mut self,
        path: &[u32],
        token: Option<&str>,
        method: &str,
        values: Value,
    ) -> Result<Value, Failure> {
        let question = json!({ "path": path, "token": token, "method": method, "values": values });
        self.run(&[], "return window.__afterimageMail?.answer(arguments[0]) ?? null", json!([question])).await
    }
}
