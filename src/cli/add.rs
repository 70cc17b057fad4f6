//! `afterimage add`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::arguments;
use super::output::{FAILED, Output};
use crate::model::Result;
use crate::output::{self, Extent, data};
use crate::store::review::{Review, Taken, intake};

#[derive(clap::Args)]
pub struct Args {
    /// PNG, JPEG or WebP files, videos or Playwright traces, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What they show [default: each file's name]
    #[arg(long, value_name = "TEXT")]
    event: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

pub fn run(review: &Review, args: &Args) -> Result<ExitCode> {
    let paths =
        args.paths.iter().map(|path| intake::locate(review, arguments::absolute(path)?)).collect::<Result<Vec<_>>>()?;
    let mut all = Taken::default();
    for path in paths {
        let progress = |done: usize, total: usize| args.output.progress(&format!("Adding {} of {total}", done + 1));
        let taken =
            intake::add(review, &path, args.event.as_deref().filter(|event| !event.is_empty()), None, progress)?;
        all.captures.extend(taken.captures);
        all.problems.extend(taken.problems);
        all.strays += taken.strays;
    }
    all.check_any()?;
    let code = if all.problems.is_empty() { 0 } else { FAILED };
    Ok(args.output.finish(&output::taken(&all, None), &data::taken(&all, Extent::Whole), code))
}
