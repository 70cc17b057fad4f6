//! A short command that is run for what it prints.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Output};
use std::time::Duration;

use super::Process;

/// `command` gets a scratch folder, and the file `result` in it stands for stdout if the command has written it.
/// Dropping the future ends the command.
pub async fn run_command(command: impl FnOnce(&Path) -> Command, input: &str, limit: Duration) -> io::Result<Output> {
    let scratch = super::scratch()?;
    // Files, unlike pipes, need no reader, and a daemon that the command leaves cannot hold them open against us.
    let [stdin, stdout, stderr, result] = ["stdin", "stdout", "stderr", "result"].map(|name| scratch.path().join(name));
    fs::write(&stdin, input)?;
    let mut command = command(&result);
    command.stdin(File::open(&stdin)?).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
    let mut process = Process::spawn(command, Some(scratch))?;
    let late = |_| io::Error::new(io::ErrorKind::TimedOut, format!("it did not end within {} ms", limit.as_millis()));
    let output = tokio::time::timeout(limit, process.exit()).await.map_err(late).and_then(|status| {
        Ok(Output { status, stdout: fs::read(result).or_else(|_| fs::read(stdout))?, stderr: fs::read(stderr)? })
    });
    process.end().await;
    output
}
