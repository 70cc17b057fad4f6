//! A tool: its name, its schema and its handler.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::reply::Reply;
use super::{Services, arguments, schema};
use crate::model::{Error, Result};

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

type Handler = Box<dyn Fn(Services, JsonObject) -> BoxFuture<'static, Result<Reply>> + Send + Sync>;

pub struct Tool {
    pub name: &'static str,
    description: String,
    schema: Arc<JsonObject>,
    effect: Effect,
    handler: Handler,
}

impl Tool {
    /// The doc comments of `Args` become the descriptions of the tool and of its arguments.
    pub fn new<Args, Call>(name: &'static str, effect: Effect, handler: fn(Services, Args) -> Call) -> Self
    where
        Args: DeserializeOwned + JsonSchema + 'static,
        Call: Future<Output = Result<Reply>> + Send + 'static,
    {
        let (description, schema) = schema::of::<Args>();
        let handler: Handler = Box::new(move |services, arguments| {
            let call = serde_json::from_value(arguments.into()).map(|args| handler(services, args));
            Box::pin(async { call.map_err(|error| Error::new(format!("The arguments do not fit: {error}.")))?.await })
        });
        Self { name, description, schema: Arc::new(schema), effect, handler }
    }

    pub fn listing(&self) -> rmcp::model::Tool {
        let hints = ToolAnnotations::new()
            .read_only(self.effect == Effect::None)
            .destructive(self.effect == Effect::Input)
            .open_world(self.effect != Effect::Store);
        rmcp::model::Tool::new(self.name, self.description.clone(), self.schema.clone()).with_annotations(hints)
    }

    pub async fn call(&self, services: Services, arguments: JsonObject) -> Result<Reply> {
        (self.handler)(services, arguments::check(self.name, arguments, &self.schema)?).await
    }
}
