//! `afterimage replay`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use serde_json::{Value, json};

use super::arguments;
use super::output::Output;
use crate::model::{MediaKind, Moment, Result, as_typed, ms, player_time};
use crate::output::{self, Clock, meta};
use crate::session::media::{self, Scene};
use crate::session::replay;
use crate::verify::{RecordedSpan, Verification, evaluate, explain};

#[derive(clap::Args)]
pub struct Args {
    /// A video (.mp4, .mov, .webm, .mkv, .gif), a Playwright trace (.zip), or the folder of a kept buffer
    path: PathBuf,
    /// Print a span for each verify that the live buffer answered, instead of one for each mark
    #[arg(long)]
    as_answered: bool,
    /// Say why each candidate for a passing state was kept or dropped
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    pub output: Output,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let path = arguments::absolute(&args.path)?;
    let path = as_typed(&path).unwrap_or(path);
    if MediaKind::of(&path).is_some() && !path.is_dir() {
        return of_file(&path, args);
    }
    let (spans, text) = of_kept_buffer(&path, args.as_answered, args.explain)?;
    Ok(args.output.finish(&text, &json!({ "spans": spans }), 0))
}

/// Its spans, as data and in words.
pub fn of_kept_buffer(folder: &Path, as_answered: bool, explains: bool) -> Result<(Vec<Value>, String)> {
    let (_, recorded) = replay::open(folder, "")?;
    let spans = if as_answered { &recorded.answered } else { &recorded.spans };
    let with_late_result = |span: &RecordedSpan| {
        let (mut data, mut text) = tell(span, replay::answer(span)?, explains);
        if let Some(late) = recorded.late_result(span) {
            data["late_result"] = json!(output::late_change(&late.change));
            text += &format!("\nLate result: {}.", output::late_change(&late.change));
        }
        Ok((data, text))
    };
    let (data, texts): (Vec<Value>, Vec<String>) = spans.iter().map(with_late_result).collect::<Result<_>>()?;
    let text = if texts.is_empty() { "The recording has no such span.".into() } else { texts.join("\n\n") };
    Ok((data, text))
}

/// Each scene is printed as soon as it has been read.
fn of_file(path: &Path, args: &Args) -> Result<ExitCode> {
    let (mut spans, mut due) = (Vec::new(), Moment::now());
    let progress = |at: Moment, length: Option<Duration>| {
        if Moment::now() >= due {
            args.output.progress(&media::progress_line((at, length)));
            due = Moment::now() + ms(200);
        }
        Ok(())
    };
    let take = |mut scene: Scene| {
        let answer = scene.tell(Moment::now() + Duration::MAX)?;
        let (data, text) = tell(&scene.span, answer, args.explain);
        args.output.say(&(text + "\n"));
        spans.push(data);
        Ok(())
    };
    let (_, contents) = media::read(path, "", progress, take)?;
    let (failure, millis) = (contents.failure(), contents.ended.millis_after(Moment::default()));
    let end = format!("It ends at {}.", player_time(contents.ended));
    let text = [end].into_iter().chain(failure.clone()).collect::<Vec<_>>().join("\n");
    Ok(args.output.finish(&text, &json!({ "spans": spans, "duration_ms": millis, "failure": failure }), 0))
}

fn tell(span: &RecordedSpan, answer: Verification, explains: bool) -> (Value, String) {
    let clock = Clock::of(&answer);
    let (mut data, mut text) = (meta::verification(&answer), output::replayed(answer));
    if explains {
        let judged = explain(&span.snapshot, &span.request, &evaluate(&span.snapshot, &span.request));
        data["candidates"] = output::explanation_data(&judged, clock);
        text += &format!("\n{}", output::explanation(&judged, clock));
    }
    (data, text)
}
