//! `afterimage serve`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use tokio::net::TcpListener;

use super::signals::asked_to_end;
use crate::config::{Config, TOKEN, variable};
use crate::mcp::{Server, http};
use crate::model::redact::{self, Certainty};
use crate::model::text::quote;
use crate::model::{Error, Result};
use crate::process::log;

#[derive(Default, clap::Args)]
pub struct Args {
    /// Serve Streamable HTTP at /mcp instead, with the bearer token in AFTERIMAGE_TOKEN. A port alone is on loopback
    #[arg(long, value_name = "ADDRESS")]
    http: Option<String>,
    /// A name by which clients reach it, such as a container's; may be repeated
    #[arg(long, value_name = "NAME", requires = "http", value_delimiter = ',')]
    allow_host: Vec<String>,
}

pub async fn run(project: Option<PathBuf>, args: Args) -> Result<ExitCode> {
    if let Some(address) = &args.http {
        return over_http(Config::new(project)?, address, &args.allow_host).await;
    }
    let server = Server::new(project)?;
    if std::io::stdin().is_terminal() {
        log("waiting for an MCP host on stdin. See `afterimage --help`; Ctrl+C ends it.");
    }
    server.serve(tokio::io::stdin(), tokio::io::stdout(), asked_to_end()).await?;
    Ok(ExitCode::SUCCESS)
}

async fn over_http(config: Config, address: &str, hosts: &[String]) -> Result<ExitCode> {
    let token =
        variable(TOKEN).map(|token| token.to_string_lossy().trim().to_owned()).filter(|token| !token.is_empty());
    let token = token.ok_or_else(|| {
        Error::new(format!("{TOKEN} is not set, and whoever reaches the server can run commands."))
            .next(format!("Set it to a long random text, as with: export {TOKEN}=$(openssl rand -hex 24)"))
    })?;
    // The programs that it starts inherit the variable, and may print it.
    redact::update(|redactor| redactor.learn(&token, Certainty::Given, []));
    let full = address
        .trim_start_matches(':')
        .parse::<u16>()
        .map_or_else(|_| address.to_owned(), |port| format!("127.0.0.1:{port}"));
    let unusable = |error: std::io::Error| {
        Error::new(format!("{} cannot be listened on: {error}.", quote(address)))
            .next("Pass a free port such as 8931, or an address and a port such as 0.0.0.0:8931.")
    };
    let listener = TcpListener::bind(full).await.map_err(unusable)?;
    log(&format!("listening on http://{}/mcp", listener.local_addr().map_err(unusable)?));
    http::serve(config, listener, &token, hosts, asked_to_end()).await;
    Ok(ExitCode::SUCCESS)
}
