//! The only code that knows MCP.

mod guard;
mod handler;
pub mod http;
mod listeners;
mod prompts;

use std::path::PathBuf;
use std::sync::Arc;

use rmcp::ServiceExt;
use tokio::io::{AsyncRead, AsyncWrite};

use self::handler::Handler;
use crate::adapter::{Adapter, Registry};
use crate::app::App;
use crate::config::{self, Config};
use crate::model::{Error, Result};

/// The MCP server, with its built-in adapters and any that are added.
pub struct Server {
    config: Config,
    registry: Registry,
}

impl Server {
    /// `project` is the folder for relative paths and the store. It defaults to `CLAUDE_PROJECT_DIR`, or else the
    /// working directory.
    pub fn new(project: Option<PathBuf>) -> Result<Self> {
        Ok(Self { config: Config::new(project)?, registry: Registry::new(config::may_run_commands()) })
    }

    /// Adds an adapter, which is asked about each target before the built-in ones.
    #[must_use]
    pub fn adapter(mut self, adapter: impl Adapter + 'static) -> Self {
        self.registry.add(Arc::new(adapter));
        self
    }

    /// Speaks MCP until `input` ends or `shutdown` completes, then stops all buffers.
    pub async fn serve(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
        shutdown: impl Future<Output = ()>,
    ) -> Result<()> {
        let app = App::start(self.config, self.registry);
        let session = async {
            match Handler::new(app.clone(), None).serve((input, output)).await {
                Ok(running) => running.waiting().await.map(drop).map_err(|error| error.to_string()),
                Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(error.to_string()),
            }
        };
        let ended = tokio::select! {
            ended = session => ended,
            () = shutdown => Ok(()),
        };
        app.stop().await;
        ended.map_err(|why| {
            Error::new(format!("The MCP session failed: {why}.")).next("Start this program from an MCP host.")
        })
    }
}
