//! The command line: a file for each subcommand.

mod demo;
mod serve;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Records a UI all the time, so that a coding agent can see what a screenshot misses.
///
/// Without a command it is an MCP server on stdin and stdout, to be started by a host. For Claude Code, run
/// `claude mcp add afterimage -- afterimage`.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    /// The project's folder [default: $CLAUDE_PROJECT_DIR, or the working directory]
    #[arg(long, global = true, value_name = "FOLDER")]
    project: Option<PathBuf>,

    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the MCP server on stdin and stdout (the default)
    Serve,
    /// Show what a screenshot misses and Afterimage catches, in a terminal program and on a page
    Demo,
    /// The program that the demo records
    #[command(hide = true)]
    DemoApp,
}

impl Cli {
    /// Runs the command, and prints its error, if any, to stderr.
    pub fn run(self) -> ExitCode {
        // Two workers are plenty: decoding and analysis have threads of their own.
        let runtime = match tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build() {
            Ok(runtime) => runtime,
            Err(error) => {
                eprintln!("afterimage: cannot start its threads: {error}");
                return ExitCode::FAILURE;
            }
        };
        let outcome = runtime.block_on(async {
            match self.command.unwrap_or(Command::Serve) {
                Command::Serve => serve::run(self.project).await,
                Command::Demo => demo::run(self.project).await,
                Command::DemoApp => Ok(demo::app::run().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)),
            }
        });
        // A pending read of stdin would otherwise keep the process alive.
        runtime.shutdown_background();
        outcome.unwrap_or_else(|error| {
            eprintln!("afterimage: {error}");
            ExitCode::from(2)
        })
    }
}
