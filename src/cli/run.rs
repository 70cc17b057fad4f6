//! `afterimage run`.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::arguments;
use super::output::{ERROR, FAILED, Output, UNJUDGED};
use super::signals::asked_to_end;
use crate::config::Config;
use crate::model::Result;
use crate::model::text::{count, quote};
use crate::output::{self, Extent};
use crate::store::Store;
use crate::testing::yaml::runner::{Judge, RunRequest, State, TestRun, TestStatus};
use crate::testing::yaml::suite::{self, Shard};

#[derive(clap::Args)]
pub struct Args {
    /// YAML test files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only the tests with one of these tags, between commas
    #[arg(long, value_name = "TAGS")]
    tags: Vec<String>,
    /// A URL, android, tui:COMMAND or any other target [default: each file's]
    #[arg(long)]
    target: Option<String>,
    /// How many files run at once. Those on one device or desktop still take turns
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=16))]
    jobs: u8,
    /// Only the I-th of N even parts of the files
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run each file N times, to catch what goes wrong only now and then
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    repeat: u16,
    /// Save the screen of each verify_baseline step, over any earlier one
    #[arg(long, conflicts_with = "repeat")]
    update_baselines: bool,
    /// Only read the files, and name their mistakes
    #[arg(long)]
    check: bool,
    /// Show the browser's window
    #[arg(long)]
    headed: bool,
    #[command(flatten)]
    pub output: Output,
}

pub async fn run(config: Config, args: Args) -> Result<ExitCode> {
    let paths = args.paths.iter().map(|path| arguments::absolute(path)).collect::<Result<Vec<_>>>()?;
    let mut suites = suite::load(&paths, &config.project, &args.tags)?;
    if let Some(shard) = args.shard {
        suites = shard.of(suites);
    }
    if args.check || suites.is_empty() {
        let tests: usize = suites.iter().map(|suite| suite.tests.len()).sum();
        let files = suites.iter().map(|suite| json!({ "file": suite.name, "tests": suite.tests.iter().map(|test| &test.name).collect::<Vec<_>>() }));
        let text =
            format!("No mistake in {} with {}. Nothing was run.", count(suites.len(), "file"), count(tests, "test"));
        return Ok(args.output.finish(&text, &json!({ "files": files.collect::<Vec<_>>() }), 0));
    }
    let buffers = arguments::buffers(config);
    let request = RunRequest {
        suites,
        target: args.target,
        is_users_own: true,
        headless: args.headed.then_some(false),
        judge: Judge::Absent,
        jobs: args.jobs.into(),
        repeats: args.repeat.into(),
        updates_baselines: args.update_baselines,
        publish: output::write_test_report,
        retract: output::retract_test_report,
    };
    let run = TestRun::begin(buffers.clone(), "run".into(), request).await?;
    let interrupts = async {
        asked_to_end().await;
        args.output.say("Cancelling, after the teardown. Ctrl+C again ends it at once.");
        run.cancel();
        asked_to_end().await;
    };
    let state = tokio::select! {
        state = follow(&run, &buffers.store, args.output) => state,
        () = interrupts => return Ok(ExitCode::from(FAILED)),
    };
    let code = match state.ended {
        Some(TestStatus::Passed) if state.files.iter().any(|file| !matches!(file.report, Some(Ok(_)))) => ERROR,
        Some(TestStatus::Passed) => 0,
        Some(TestStatus::Unjudged) => UNJUDGED,
        _ => FAILED,
    };
    Ok(args.output.finish(&output::run::conclusion(&state), &output::run::data(&state, Extent::Whole), code))
}

/// Prints each test as it ends.
async fn follow(run: &TestRun, store: &Store, output: Output) -> State {
    let mut watch = run.watch();
    // For each file, how many sections have been told, and whether its report has.
    let mut told = vec![(0, false); watch.borrow().files.len()];
    let mut last_file = None;
    loop {
        let state = watch.borrow_and_update().clone();
        for (index, (file, (sections, is_over))) in state.files.iter().zip(&mut told).enumerate() {
            let news = file.sections[*sections..].iter().filter(|section| output::run::is_news(section));
            let mut lines: Vec<String> = news.map(|section| output::run::section(file, section, store)).collect();
            lines.extend(output::run::places(file).into_iter().filter(|_| !*is_over));
            (*sections, *is_over) = (file.sections.len(), file.report.is_some());
            if !lines.is_empty() && last_file.replace(index) != Some(index) {
                output.say(&format!("{}, on {}", file.name, quote(&file.target)));
            }
            lines.iter().for_each(|line| output.say(line));
        }
        output.progress(&state.place);
        if state.ended.is_some() || watch.changed().await.is_err() {
            return state;
        }
    }
}
