//! `afterimage replay`.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::{Value, json};

use super::arguments;
use super::output::Output;
use crate::model::Result;
use crate::output::{self, meta};
use crate::session::replay;
use crate::verify::{RecordedSpan, evaluate, explain};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of a kept buffer, such as .afterimage/buffers/b1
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
    let (_, recorded) = replay::open(&arguments::absolute(&args.path)?, "")?;
    let spans = if args.as_answered { &recorded.answered } else { &recorded.spans };
    let tell = |span: &RecordedSpan| {
        let (answer, mark) = (replay::answer(span)?, span.request.mark.at);
        let (mut data, mut text) = (meta::verification(&answer), output::replayed(answer));
        if let Some(late) = recorded.late_result(span) {
            data["late_result"] = json!(output::late_change(&late.change));
            text += &format!("\nLate result: {}.", output::late_change(&late.change));
        }
        if args.explain {
            let judged = explain(&span.snapshot, &span.request, &evaluate(&span.snapshot, &span.request));
            data["candidates"] = output::explanation_data(&judged, mark);
            text += &format!("\n{}", output::explanation(&judged, mark));
        }
        Ok((data, text))
    };
    let (data, texts): (Vec<Value>, Vec<String>) = spans.iter().map(tell).collect::<Result<_>>()?;
    let text = if texts.is_empty() { "The recording has no such span.".into() } else { texts.join("\n\n") };
    Ok(args.output.finish(&text, &json!({ "spans": data }), 0))
}
