//! `afterimage report`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use super::arguments;
use super::output::{FAILED, Output, UNJUDGED};
use crate::config::settings;
use crate::model::{Error, Result};
use crate::output::{self, Extent, data};
use crate::process::log;
use crate::store::Status;
use crate::store::review::{Review, Scope};

#[derive(clap::Args)]
pub struct Args {
    /// Show it in the default browser
    #[arg(long)]
    open: bool,
    /// Write it to this .html file, and the .xml beside it [default: in the store]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Only what was made or judged within this time, such as 30m or 2h
    #[arg(long, value_name = "DURATION")]
    since: Option<String>,
    /// List each verdict, not only the issues
    #[arg(long)]
    detailed: bool,
    #[command(flatten)]
    pub output: Output,
}

pub fn run(review: &Review, args: &Args) -> Result<ExitCode> {
    let age = args.since.as_deref().map(|text| arguments::duration("--since", text)).transpose()?;
    let since = age.map(|age| SystemTime::now().checked_sub(age).unwrap_or(SystemTime::UNIX_EPOCH).into());
    let out = args.out.as_ref().map(|path| arguments::absolute(path)).transpose()?;
    if out.as_ref().is_some_and(|path| !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("html"))) {
        return Err(Error::new("--out is not the name of a page.").next("End it with .html."));
    }
    out.iter().try_for_each(|page| output::check_replaceable(&page.with_extension("xml")))?;
    args.output.progress("Writing the report");
    let (overview, files) = output::write(review, out.as_deref(), since.map_or(Scope::All, Scope::Since), None);
    let files = files?;
    let detailed = args.detailed || settings::read(&review.config).is_detailed()?;
    if let Some(Err(error)) = args.open.then(|| open::that_detached(&files.page)) {
        log(&format!("no browser could be opened ({error}). Open the file yourself."));
    }
    let data = data::overview(&overview, Some(&files), detailed, Extent::Whole);
    let text = format!("{}\n{}", output::overview(&overview, detailed, |_| false), output::written(&Ok(files)));
    let code = match overview.outcome() {
        Status::Pass => 0,
        Status::Fail | Status::Unsure => FAILED,
        Status::Pending => UNJUDGED,
    };
    Ok(args.output.finish(&text, &data, code))
}
