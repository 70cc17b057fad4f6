//! `afterimage serve`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::model::Result;
use crate::server::Server;

pub async fn run(project: Option<PathBuf>) -> Result<ExitCode> {
    let server = Server::new(project)?;
    if std::io::stdin().is_terminal() {
        eprintln!("afterimage: waiting for an MCP host on stdin. See `afterimage --help`; Ctrl+C ends it.");
    }
    server.serve(tokio::io::stdin(), tokio::io::stdout(), asked_to_end()).await?;
    Ok(ExitCode::SUCCESS)
}

#[cfg(unix)]
async fn asked_to_end() {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    let mut signals: Vec<_> = kinds.into_iter().filter_map(|kind| signal(kind).ok()).collect();
    std::future::poll_fn(|context| match signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready()) {
        true => std::task::Poll::Ready(()),
        false => std::task::Poll::Pending,
    })
    .await;
}

#[cfg(windows)]
async fn asked_to_end() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}
