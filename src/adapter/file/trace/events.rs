//! The lines of a trace's logs, as Playwright 1.40 and later write them. Times are milliseconds on one clock.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub enum TraceEvent {
    Screenshot(Screenshot),
    Before(Before),
    Input(Input),
    Log(Log),
    After(After),
    Snapshot(Snapshot),
    Console(Console),
    Event(PageEvent),
    Request(Request),
    /// The test failed.
    Error(Message),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Screenshot {
    pub page_id: String,
    pub timestamp: f64,
    /// That of the page.
    pub width: f64,
    file: Option<String>,
    sha1: Option<String>,
}

impl Screenshot {
    pub fn name(&self) -> String {
        self.file.clone().unwrap_or_else(|| format!("resources/{}", self.sha1.as_deref().unwrap_or_default()))
    }
}

/// A call begins.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Before {
    pub call_id: String,
    pub start_time: f64,
    pub class: String,
    pub method: String,
    pub page_id: Option<String>,
    #[serde(default)]
    pub params: Params,
}

#[derive(Default, Deserialize)]
pub struct Params {
    pub selector: Option<String>,
    pub url: Option<Value>,
    pub key: Option<String>,
    #[serde(alias = "text")]
    pub value: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    pub call_id: String,
    pub point: Option<Place>,
    pub r#box: Option<Place>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Place {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Log {
    pub call_id: String,
    pub time: f64,
    pub message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct After {
    pub call_id: String,
    pub end_time: f64,
    pub error: Option<Message>,
}

#[derive(Deserialize)]
pub struct Message {
    pub message: String,
}

/// The DOM around a call. It tells which page the call was on.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub call_id: String,
    pub page_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Console {
    pub message_type: String,
    pub text: String,
    pub time: f64,
}

#[derive(Deserialize)]
pub struct PageEvent {
    pub method: String,
    pub time: f64,
    #[serde(default)]
    pub params: Value,
}

/// An entry of an HTTP archive, without its headers and bodies.
#[derive(Deserialize)]
pub struct Request {
    #[serde(rename = "_monotonicTime")]
    pub started: f64,
    #[serde(rename = "time")]
    pub length: f64,
    #[serde(rename = "_resourceType")]
    pub kind: Option<String>,
    pub request: RequestHead,
    pub response: ResponseHead,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestHead {
    pub method: String,
    pub url: String,
    pub post_data: Option<Value>,
}

#[derive(Deserialize)]
pub struct ResponseHead {
    /// -1 if there was none.
    pub status: i32,
    #[serde(rename = "_failureText")]
    pub failure: Option<String>,
}

impl TraceEvent {
    /// The type is read first and by itself, so that a DOM in the line is skipped and never built.
    pub fn parse(line: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Head {
            r#type: String,
        }
        #[derive(Deserialize)]
        struct Wrapped<T> {
            snapshot: T,
        }
        fn read<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
            serde_json::from_slice(line).ok()
        }
        match read::<Head>(line)?.r#type.as_str() {
            "screencast-frame" => read(line).map(Self::Screenshot),
            "before" => read(line).map(Self::Before),
            "input" => read(line).map(Self::Input),
            "log" => read(line).map(Self::Log),
            "after" => read(line).map(Self::After),
            "frame-snapshot" => read(line).map(|Wrapped { snapshot }| Self::Snapshot(snapshot)),
            "console" => read(line).map(Self::Console),
            "event" => read(line).map(Self::Event),
            "resource-snapshot" => read(line).map(|Wrapped { snapshot }| Self::Request(snapshot)),
            "error" => read(line).map(Self::Error),
            _ => None,
        }
    }

    pub fn screenshot(&self) -> Option<&Screenshot> {
        if let Self::Screenshot(shot) = self { Some(shot) } else { None }
    }

    pub fn failure(&self) -> Option<String> {
        if let Self::Error(error) = self { Some(error.message.clone()) } else { None }
    }

    /// A time at which the page was still open.
    pub fn time(&self) -> Option<f64> {
        match self {
            Self::Screenshot(Screenshot { timestamp: time, .. })
            | Self::After(After { end_time: time, .. })
            | Self::Console(Console { time, .. })
            | Self::Event(PageEvent { time, .. }) => Some(*time),
            _ => None,
        }
    }
}
