//! A tool: its name, its schema and its handler.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::app::App;
use super::schema::{self, JsonObject};
use super::{arguments, late};
use crate::model::{Error, Moment, Result};
use crate::output::Reply;
use crate::session::inputs;

/// The most that a call can do beyond answering. Some hosts ask the user before each call that is not `None`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Only reads a target.
    None,
    /// Reads a target, and may add a file.
    Own,
    /// Adds to the store, and reaches no target.
    Store,
    /// Sends input to a target, or runs or ends a program.
    Input,
}

type Handler = Box<dyn Fn(App, JsonObject) -> BoxFuture<'static, Result<Reply>> + Send + Sync>;

pub struct Tool {
    pub name: &'static str,
    pub description: String,
    pub schema: Arc<JsonObject>,
    pub effect: Effect,
    handler: Handler,
}

impl Tool {
    /// The doc comments of `Args` become the descriptions of the tool and of its arguments.
    pub fn new<Args, Call>(name: &'static str, effect: Effect, handler: fn(App, Args) -> Call) -> Self
    where
        Args: DeserializeOwned + JsonSchema + 'static,
        Call: Future<Output = Result<Reply>> + Send + 'static,
    {
        let (description, schema) = schema::of::<Args>();
        let handler: Handler = Box::new(move |app, arguments| {
            let call = serde_json::from_value(arguments.into()).map(|args| handler(app, args));
            Box::pin(async { call.map_err(|error| Error::new(format!("The arguments do not fit: {error}.")))?.await })
        });
        Self { name, description, schema: Arc::new(schema), effect, handler }
    }

    pub async fn call(&self, app: App, arguments: JsonObject) -> Result<Reply> {
        let arguments = arguments::check(self.name, arguments, &self.schema)?;
        for buffer in app.buffers.live() {
            inputs::adopt(&app.buffers, &buffer).await;
        }
        late::look(&app.buffers, Moment::now()).await;
        let began = Moment::now();
        let panicked = |_| {
            Err(Error::new(format!("{} hit a bug in Afterimage or an adapter; stderr has the details.", self.name))
                .next("The server and its buffers are still running. Try again, or take another way."))
        };
        let reply =
            AssertUnwindSafe((self.handler)(app.clone(), arguments)).catch_unwind().await.unwrap_or_else(panicked)?;
        // A result may come while a call waits.
        late::look(&app.buffers, began).await;
        // A result that a mock has brought about must not pass for the real one.
        let network = reply.buffer().and_then(|name| app.buffers.get(Some(name)).ok()?.shaping());
        Ok(late::tell(&app.buffers, network.iter().fold(reply, |reply, line| reply.after(line))))
    }
}
