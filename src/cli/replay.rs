//! `afterimage replay`.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::arguments;
use super::output::Output;
use crate::model::Result;
use crate::output::{self, meta};
use crate::session::replay;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of a kept buffer, such as .afterimage/buffers/b1
    path: PathBuf,
    /// Print a span for each verify that the live buffer answered, instead of one for each mark
    #[arg(long)]
    as_answered: bool,
    #[command(flatten)]
    pub output: Output,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (_, recorded) = replay::open(&arguments::absolute(&args.path)?, "")?;
    let spans = if args.as_answered { &recorded.answered } else { &recorded.spans };
    let answers = spans.iter().map(replay::answer).collect::<Result<Vec<_>>>()?;
    let data = json!({ "spans": answers.iter().map(meta::verification).collect::<Vec<_>>() });
    let texts: Vec<String> = answers.into_iter().map(output::replayed).collect();
    let text = if texts.is_empty() { "The recording has no such span.".into() } else { texts.join("\n\n") };
    Ok(args.output.finish(&text, &data, 0))
}
