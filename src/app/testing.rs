//! The tool that runs YAML tests.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::app::App;
use super::evidence::StatusArg;
use super::tool::{Effect, Tool};
use crate::model::{Error, Moment, Result, ms};
use crate::output::{self, Extent, Reply, meta};
use crate::process::compute;
use crate::testing::yaml::runner::{Judge, RunRequest};
use crate::testing::yaml::suite;

const WAIT: Duration = ms(45_000);

pub fn tools() -> Vec<Tool> {
    vec![Tool::new("run_test", Effect::Input, run_test)]
}

/// Runs a YAML UI test on a buffer of its own. It pauses where you must judge: answer with run, check and status.
#[derive(Deserialize, JsonSchema)]
struct RunArgs {
    /// A test file or a folder of them, to begin a run.
    path: Option<String>,
    /// Default: the file's.
    target: Option<String>,
    /// Only tests with one of these.
    tags: Option<Vec<String>>,
    /// Save checks for batch_verify instead of pausing.
    defer: Option<bool>,
    /// The run to go on with. Alone, it polls.
    run: Option<String>,
    /// The id of the check that it is paused at.
    check: Option<String>,
    /// unsure fails the step.
    status: Option<StatusArg>,
    /// What you saw.
    evidence: Option<String>,
    /// End the run. Its teardown still runs.
    cancel: Option<bool>,
}

async fn run_test(App { buffers, runs, .. }: App, args: RunArgs) -> Result<Reply> {
    let (deadline, cancels) = (Moment::now() + WAIT, args.cancel == Some(true));
    let goes_on = args.run.is_some() || args.check.is_some() || args.status.is_some() || cancels;
    let run = match args.path.filter(|_| !goes_on) {
        Some(path) => {
            let (config, tags) = (buffers.config.clone(), args.tags.unwrap_or_default());
            let suites = compute(move || suite::load(&[config.path(&path)], &config.project, &tags)).await?;
            let judge = if args.defer == Some(true) { Judge::Later } else { Judge::AtOnce };
            let request = RunRequest {
                suites,
                target: args.target,
                is_users_own: false,
                headless: None,
                judge,
                jobs: 1,
                repeats: 1,
                updates_baselines: false,
                publish: output::write_test_report,
                retract: output::retract_test_report,
            };
            runs.begin(buffers.clone(), request).await?
        }
        None => runs.find(args.run.as_deref())?,
    };
    match (args.check, args.status) {
        (Some(check), Some(status)) => run.judge(&check, status.into(), &args.evidence.unwrap_or_default())?,
        (None, None) => run.refresh().await,
        _ if cancels => {}
        _ => {
            return Err(Error::new("A verdict needs both `check` and `status`.")
                .next("Pass the id that the pause gave, and pass, fail or unsure."));
        }
    }
    if cancels {
        run.cancel();
    }
    let state = run.outcome(deadline - Moment::now()).await;
    let (text, mut data) =
        (output::run::reply(run.id(), &state, &buffers.store), output::run::data(&state, Extent::Reply));
    data["run"] = json!(run.id());
    Ok(match &state.pause {
        Some(pause) => {
            Reply::new(text, meta::joined(meta::verification(&pause.answer), data)).with_images_of(&pause.answer)
        }
        None => Reply::new(text, data),
    })
}
