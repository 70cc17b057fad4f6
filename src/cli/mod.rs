//! The command line: a file for each subcommand.

mod add;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
mod arguments;
mod capture;
mod demo;
mod diagnostics;
mod doctor;
#[cfg(any(windows, test))]
mod environment;
mod ocr;
mod output;
mod record;
mod replay;
mod report;
mod run;
mod serve;
mod setup;
mod shell;
mod signals;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};

use self::output::Output;
use crate::config::Config;
use crate::model::Result;
use crate::process::log;
use crate::session::media;
use crate::store::Store;
use crate::store::review::Review;

/// Records a UI all the time, so that a coding agent can see what a screenshot misses.
///
/// Without a command it is an MCP server on stdin and stdout, to be started by a host. To register it with one, run
/// `afterimage setup --host claude-code`.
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
    Serve(serve::Args),
    /// Show what a screenshot misses and Afterimage catches, in a terminal program and on a page
    Demo,
    /// Write the project's settings, and register the server with a host
    ///
    /// It keeps all else in the files that it changes, and a second run changes nothing.
    Setup(setup::Args),
    /// Check each adapter, permission and setting, and say what fixes it
    ///
    /// Exits with 0 if all that the project needs works, and else with 1.
    Doctor(Output),
    #[command(flatten)]
    Shell(shell::Call),
    /// Record while another tool's tests run, then print what happened and keep the recording
    ///
    /// Exits with the command's own code.
    Record(record::Args),
    /// Run YAML tests, with no model
    ///
    /// Exits with 0 if all passed, 1 if one failed, 2 on a mistake in a file or an argument, and 3 if a screen awaits
    /// a model's verdict.
    Run(run::Args),
    /// Run events on a target, and store a capture after each
    ///
    /// Exits with 0 if all events ran, 1 if one failed, and 2 if none was run.
    Capture(capture::Args),
    /// Take screenshots, videos and traces that something else made into the store
    ///
    /// Exits with 0 if all were taken, 1 if some were broken, and 2 if none was taken.
    Add(add::Args),
    /// Write the HTML and JUnit report, and print the tally
    ///
    /// Exits with 0 if all has passed, 1 if something failed or is unsure, 2 on an error, and 3 if something is not
    /// judged or cannot be read, or the store is empty.
    Report(report::Args),
    /// Print what happened in a kept buffer, a video or a Playwright trace, as a verify tells it
    ///
    /// Exits with 0, or with 2 if the recording cannot be read.
    Replay(replay::Args),
    /// Text in pictures: a canvas, a phone's toast, a window without a tree
    #[command(subcommand)]
    Ocr(ocr::Command),
    /// Print a shell's completions, such as for `source <(afterimage completions bash)`
    Completions { shell: clap_complete::Shell },
    /// The program that the demo records
    #[command(hide = true)]
    DemoApp,
    /// The server that the shell's commands start
    #[command(hide = true)]
    Background,
}

impl Cli {
    /// Runs the command, and prints its error, if any, to stderr.
    pub fn run(self) -> ExitCode {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        allocator::tune();
        #[cfg(windows)]
        environment::complete();
        diagnostics::start();
        // Two workers are plenty: decoding and analysis have threads of their own.
        let runtime = match tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build() {
            Ok(runtime) => runtime,
            Err(error) => {
                log(&format!("cannot start its threads: {error}"));
                return ExitCode::FAILURE;
            }
        };
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        runtime.spawn(allocator::keep_trimming());
        let command = self.command.unwrap_or(Command::Serve(serve::Args::default()));
        let output = command.output();
        let outcome = runtime.block_on(command.run(self.project));
        // A pending read of stdin would otherwise keep the process alive.
        runtime.shutdown_background();
        outcome.unwrap_or_else(|error| {
            output.progress("");
            log(&format!("{error}"));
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
            Self::Shell(call) => call.output,
            Self::Record(args) => args.output,
            Self::Run(args) => args.output,
            Self::Add(args) => args.output,
            Self::Report(args) => args.output,
            Self::Replay(args) => args.output,
            Self::Setup(args) => args.output,
            Self::Doctor(output) | Self::Ocr(ocr::Command::Install(output)) => *output,
            Self::Serve(_) | Self::Background | Self::Demo | Self::Completions { .. } | Self::DemoApp => {
                Output { json: false }
            }
        }
    }

    async fn run(self, project: Option<PathBuf>) -> Result<ExitCode> {
        let review = |config: Config| Review::new(config.clone(), Arc::new(Store::new(&config)), media::capture);
        match self {
            Self::Serve(args) => serve::run(project, args).await,
            Self::Background => shell::serve(Config::new(project)?).await,
            Self::Shell(call) => shell::run(Config::enclosing(project)?, call).await,
            Self::Record(args) => record::run(Config::new(project)?, args).await,
            Self::Demo => demo::run(project).await,
            Self::Capture(args) => capture::run(Config::new(project)?, args).await,
            Self::Run(args) => run::run(Config::new(project)?, args).await,
            Self::Add(args) => add::run(&review(Config::new(project)?), &args),
            Self::Report(args) => report::run(&review(Config::enclosing(project)?), &args),
            Self::Replay(args) => replay::run(&args),
            Self::Setup(args) => setup::run(Config::new(project)?, &args).await,
            Self::Ocr(command) => ocr::run(command).await,
            Self::Doctor(output) => doctor::run(Config::new(project)?, output).await,
            Self::Completions { shell } => {
                // Written at once, since the generator panics on a reader that has gone.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "afterimage", &mut script);
                Ok(std::io::stdout().write_all(&script).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
            }
            Self::DemoApp => Ok(demo::app::run().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)),
        }
    }
}
