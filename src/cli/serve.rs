//! `afterimage serve`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use super::signals::asked_to_end;
use crate::mcp::Server;
use crate::model::Result;
use crate::process::log;

pub async fn run(project: Option<PathBuf>) -> Result<ExitCode> {
    let server = Server::new(project)?;
    if std::io::stdin().is_terminal() {
        log("waiting for an MCP host on stdin. See `afterimage --help`; Ctrl+C ends it.");
    }
    server.serve(tokio::io::stdin(), tokio::io::stdout(), asked_to_end()).await?;
    Ok(ExitCode::SUCCESS)
}
