//! The DevTools events that we use, with the fields that we read. The names are the protocol's.

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum PageEvent {
    ScreencastFrame(ScreencastFrame),
    FrameAttached { frame_id: String, parent_frame_id: String },
    FrameDetached { frame_id: String, reason: Option<String> },
    FrameStartedLoading { frame_id: String },
    FrameStoppedLoading { frame_id: String },
    DomContentEventFired {},
    FrameNavigated { frame: Frame },
    NavigatedWithinDocument { frame_id: String, url: String },
    JavascriptDialogOpening { r#type: String, message: String },
    JavascriptDialogClosed {},
    ScreencastVisibilityChanged { visible: bool },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum NetworkEvent {
    RequestWillBeSent {
        request_id: String,
        request: Request,
        r#type: Option<String>,
        frame_id: Option<String>,
        loader_id: String,
    },
    ResponseReceived {
        request_id: String,
        response: Response,
        r#type: String,
        frame_id: Option<String>,
    },
    WebSocketCreated {
        request_id: String,
        url: String,
    },
    WebSocketFrameSent {
        request_id: String,
    },
    WebSocketFrameReceived {
        request_id: String,
    },
    WebSocketClosed {
        request_id: String,
    },
    LoadingFinished {
        request_id: String,
    },
    LoadingFailed {
        request_id: String,
        error_text: String,
        canceled: Option<bool>,
        blocked_reason: Option<String>,
        cors_error_status: Option<CorsErrorStatus>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum TargetEvent {
    AttachedToTarget { session_id: String, target_info: TargetInfo },
    DetachedFromTarget { session_id: String },
    TargetCreated { target_info: TargetInfo },
    TargetInfoChanged { target_info: TargetInfo },
    TargetDestroyed { target_id: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum RuntimeEvent {
    ExecutionContextCreated {
        context: ExecutionContext,
    },
    ExecutionContextDestroyed {
        execution_context_id: i64,
    },
    ExecutionContextsCleared {},
    BindingCalled {
        execution_context_id: i64,
        payload: String,
    },
    #[serde(rename = "consoleAPICalled")]
    ConsoleApiCalled {
        r#type: String,
        args: Vec<RemoteObject>,
        timestamp: f64,
    },
    ExceptionThrown {
        exception_details: ExceptionDetails,
        timestamp: f64,
    },
}

/// Those of the domains Fetch, Inspector, Input and Browser.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum OtherEvent {
    RequestPaused { request_id: String, request: Request },
    AuthRequired { request_id: String, auth_challenge: AuthChallenge },
    TargetCrashed {},
    DragIntercepted { data: Value },
    DownloadWillBegin { suggested_filename: String },
}

pub enum Message {
    Page(PageEvent),
    Network(NetworkEvent),
    Target(TargetEvent),
    Runtime(RuntimeEvent),
    Other(OtherEvent),
}

impl Message {
    /// `None` for an event that we do not use.
    pub fn parse(method: &str, params: Value) -> Option<Self> {
        let (domain, name) = method.split_once('.')?;
        let event = Value::Object(Map::from_iter([(name.to_owned(), params)]));
        let parsed = match domain {
            "Page" => serde_json::from_value(event).map(Self::Page),
            "Network" => serde_json::from_value(event).map(Self::Network),
            "Target" => serde_json::from_value(event).map(Self::Target),
            "Runtime" => serde_json::from_value(event).map(Self::Runtime),
            "Fetch" | "Inspector" | "Input" | "Browser" => serde_json::from_value(event).map(Self::Other),
            _ => return None,
        };
        parsed.inspect_err(|error| tracing::trace!(method, %error, "event not used")).ok()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScreencastFrame {
    pub data: String,
    pub metadata: FrameMetadata,
    pub session_id: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameMetadata {
    pub device_width: f64,
    pub timestamp: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Frame {
    pub id: String,
    pub parent_id: Option<String>,
    pub loader_id: String,
    pub url: String,
    pub url_fragment: String,
    pub unreachable_url: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameTree {
    pub frame: Frame,
    pub child_frames: Vec<FrameTree>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    pub url: String,
    pub method: String,
    pub headers: std::collections::HashMap<String, String>,
    pub post_data: Option<String>,
    /// It is true also for a body that is too large to be given, or is a file.
    pub has_post_data: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Response {
    pub status: i64,
    pub mime_type: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CorsErrorStatus {
    pub cors_error: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AuthChallenge {
    pub source: Option<String>,
    pub origin: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TargetInfo {
    pub target_id: String,
    pub r#type: String,
    pub subtype: String,
    pub title: String,
    pub url: String,
    pub opener_id: Option<String>,
    pub parent_frame_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExecutionContext {
    pub id: i64,
    pub name: String,
    pub aux_data: ContextData,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContextData {
    pub frame_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExceptionDetails {
    pub text: String,
    pub url: String,
    pub line_number: i64,
    pub exception: Option<RemoteObject>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteObject {
    pub r#type: String,
    pub subtype: String,
    pub class_name: String,
    pub value: Option<Value>,
    pub description: Option<String>,
    pub preview: Option<ObjectPreview>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectPreview {
    pub properties: Vec<PropertyPreview>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PropertyPreview {
    pub name: String,
    pub value: String,
}
