//! The command line: a file for each subcommand.

mod add;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
mod capture;
mod demo;
mod output;
mod report;
mod serve;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{Parser, Subcommand};

use self::output::Output;
use crate::config::Config;
use crate::evidence::Store;
use crate::model::{Error, Result};
use crate::review::Review;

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
    /// Run events on a target, and store a capture after each
    ///
    /// Exits with 0 if all events ran, 1 if one failed, and 2 if none was run.
    Capture(capture::Args),
    /// Take screenshots that something else made into the store
    ///
    /// Exits with 0 if all were taken, 1 if some were broken, and 2 if none was taken.
    Add(add::Args),
    /// Write the HTML and JUnit report, and print the tally
    ///
    /// Exits with 0 if all has passed, 1 if something failed or is unsure, 2 on an error, and 3 if something is not
    /// judged or cannot be read, or the store is empty.
    Report(report::Args),
    /// The program that the demo records
    #[command(hide = true)]
    DemoApp,
}

impl Cli {
    /// Runs the command, and prints its error, if any, to stderr.
    pub fn run(self) -> ExitCode {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        allocator::tune();
        // Two workers are plenty: decoding and analysis have threads of their own.
        let runtime = match tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build() {
            Ok(runtime) => runtime,
            Err(error) => {
                eprintln!("afterimage: cannot start its threads: {error}");
                return ExitCode::FAILURE;
            }
        };
        let command = self.command.unwrap_or(Command::Serve);
        let output = command.output();
        let outcome = runtime.block_on(command.run(self.project));
        // A pending read of stdin would otherwise keep the process alive.
        runtime.shutdown_background();
        outcome.unwrap_or_else(|error| {
            output.progress("");
            eprintln!("afterimage: {error}");
            if output.json {
                output.finish("", &serde_json::json!({ "error": error.to_string() }), output::ERROR);
            }
            ExitCode::from(output::ERROR)
        })
    }
}

impl Command {
    fn output(&self) -> Output {
        match self {
            Self::Capture(args) => args.output,
            Self::Add(args) => args.output,
            Self::Report(args) => args.output,
            Self::Serve | Self::Demo | Self::DemoApp => Output { json: false },
        }
    }

    async fn run(self, project: Option<PathBuf>) -> Result<ExitCode> {
        let review =
            |project| Config::new(project).map(|config| Review::new(config.clone(), Arc::new(Store::new(&config))));
        match self {
            Self::Serve => serve::run(project).await,
            Self::Demo => demo::run(project).await,
            Self::Capture(args) => capture::run(Config::new(project)?, args).await,
            Self::Add(args) => add::run(&*review(project)?, &args),
            Self::Report(args) => report::run(&*review(project)?, &args),
            Self::DemoApp => Ok(demo::app::run().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)),
        }
    }
}

fn duration(flag: &str, text: &str) -> Result<Duration> {
    crate::model::parse_duration(text)
        .ok_or_else(|| Error::new(format!("{flag} is not a duration.")).next("Write it like 500ms, 30s, 10m or 2h."))
}
