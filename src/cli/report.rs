//! `afterimage report`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use super::arguments;
use super::output::{FAILED, Output, UNJUDGED};
use crate::config::settings;
use crate::model::{Error, Id, Result};
use crate::output::{self, Destination, Extent, data};
use crate::process::log;
use crate::store::Status;
use crate::store::review::{Review, Scope, overview};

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
    /// Only these checks, captures or criteria, such as c3,c7
    #[arg(long, value_name = "IDS", value_delimiter = ',', num_args = 1..)]
    only: Vec<String>,
    /// Also write it as Markdown, with its images and clips, into this folder
    #[arg(long, value_name = "FOLDER")]
    markdown: Option<PathBuf>,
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
    let only: Vec<Id> =
        args.only.iter().flat_map(|ids| ids.split_whitespace()).map(str::parse).collect::<Result<_>>()?;
    if only.is_empty() && !args.only.is_empty() {
        return Err(Error::new("--only names nothing.").next("Pass ids such as c3,c7."));
    }
    let gather = || {
        let mut overview = overview::gather(review, since.map_or(Scope::All, Scope::Since), None);
        if only.is_empty() { Ok(overview) } else { overview.pick(&only).map(|()| overview) }
    };
    // A slip in an id must not cost the report that is there.
    only.first().into_iter().try_for_each(|_| gather().map(drop))?;
    let in_store = if only.is_empty() { Destination::Whole } else { Destination::Picked };
    let (overview, files) = output::write(review, out.as_deref().map_or(in_store, Destination::File), gather)?;
    let files = files?;
    let markdown = args
        .markdown
        .as_ref()
        .map(|folder| output::write_markdown(&overview, &arguments::absolute(folder)?))
        .transpose()?;
    let detailed = args.detailed || settings::read(&review.config).is_detailed()?;
    if let Some(Err(error)) = args.open.then(|| open::that_detached(&files.page)) {
        log(&format!("no browser could be opened ({error}). Open the file yourself."));
    }
    let mut data = data::overview(&overview, Some(&files), detailed, Extent::Whole);
    data["markdown"] = markdown.as_ref().map(|path| path.to_string_lossy()).into();
    let text = format!("{}\n{}", output::overview(&overview, detailed, |_| false), output::written(&Ok(files)));
    let text = markdown.iter().fold(text, |text, path| format!("{text}\nMarkdown: {}", path.display()));
    let code = match overview.outcome() {
        Status::Pass => 0,
        Status::Fail | Status::Unsure => FAILED,
        Status::Pending => UNJUDGED,
    };
    Ok(args.output.finish(&text, &data, code))
}
