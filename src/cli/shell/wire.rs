//! What a command and the background server say to each other: one line of JSON each.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWrite, AsyncWriteExt};

use crate::app::JsonObject;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub tool: String,
    pub arguments: JsonObject,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    /// With each image's path after its label.
    pub text: String,
    pub data: Value,
    pub is_error: bool,
}

pub async fn send(stream: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> std::io::Result<()> {
    stream.write_all(&[serde_json::to_vec(message)?, b"\n".to_vec()].concat()).await
}

pub async fn receive<T: DeserializeOwned>(stream: &mut (impl AsyncBufRead + Unpin)) -> std::io::Result<T> {
    let mut line = String::new();
    stream.read_line(&mut line).await?;
    Ok(serde_json::from_str(&line)?)
}
