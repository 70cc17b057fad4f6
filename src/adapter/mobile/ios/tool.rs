//! Runs one of a simulator's command-line tools.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::model::text::{quote_up_to, tail};
use crate::model::{Error, Result};
use crate::process::run_command;

/// Stands in `arguments` for a file that the program is to write, whose bytes are then returned.
pub const FILE: &str = "\0file";

/// What the program printed. An error quotes the end of its stderr.
pub async fn run(program: &Path, arguments: &[&str], input: &str, limit: Duration) -> Result<Vec<u8>> {
    let command = |file: &Path| {
        let mut command = Command::new(program);
        command.args(
            arguments.iter().map(|&argument| if argument == FILE { file.as_os_str() } else { OsStr::new(argument) }),
        );
        command
    };
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let problem = match run_command(command, input, limit).await {
        Ok(output) if output.status.success() => return Ok(output.stdout),
        Ok(output) => {
            let said = String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
            quote_up_to(tail(&said, 400), 400)
        }
        Err(error) => error.to_string(),
    };
    Err(Error::new(format!("{name} failed: {problem}.")).next("Check with list_targets that the simulator is booted."))
}
