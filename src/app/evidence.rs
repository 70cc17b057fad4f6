//! The tools that make captures, show them in batches, and take verdicts.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::app::App;
use super::tool::{Effect, Tool};
use crate::config::settings;
use crate::model::{Error, Moment, Result, ms};
use crate::output::{self, Extent, Reply, data};
use crate::process::compute;
use crate::session::{self, LateNews, Start};
use crate::store::review::{GivenVerdict, Opening, Request, Scope, batch, intake, judging, overview, paging, watch};
use crate::store::{Status, Stored};
use crate::testing::sequence::{self, Progress, Sequence, SequenceTarget};

/// What long work may take of a call's time.
const WORK_LIMIT: Duration = ms(40_000);

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("capture_on_event", Effect::Input, capture_on_event),
        Tool::new("add_capture", Effect::Store, add_capture),
        Tool::new("list_captures", Effect::Store, list_captures),
        Tool::new("batch_verify", Effect::Store, batch_verify),
        Tool::new("record_verdicts", Effect::Store, record_verdicts),
    ]
}

/// Runs events in turn and stores a capture after each, with the states that passed, for batch_verify. No images.
#[derive(Deserialize, JsonSchema)]
struct CaptureArgs {
    /// Actions: click:<element>, input:<element>=<text>, press:<keys>, hover:<element>, navigate:<url>. Waits:
    /// text:<text>, navigate, mutation[:<element>], custom:<JavaScript>, interval:500msx4, and for someone else's
    /// click or input[:<element>]. Default: capture now.
    events: Option<Vec<String>>,
    /// Record this for the sequence alone, instead of a running buffer.
    target: Option<String>,
    /// For each event. Default: 10000; 30000 for click, input and navigate.
    #[schemars(range(max = 3_600_000))]
    timeout_ms: Option<u64>,
    buffer: Option<String>,
}

async fn capture_on_event(App { buffers, sequences, .. }: App, args: CaptureArgs) -> Result<Reply> {
    let nothing_ran = |error: Error| error.within("No event was run");
    let steps = sequence::parse_all(&args.events.unwrap_or_default()).map_err(nothing_ran)?;
    let subject = match (args.target, args.buffer) {
        (Some(_), Some(_)) => {
            return Err(Error::new("Both `target` and `buffer` were given.").next("Pass one, or neither."));
        }
        (None, buffer) if buffer.is_some() || !buffers.is_idle() => {
            SequenceTarget::Running(buffers.get(buffer.as_deref())?)
        }
        (target, _) => {
            SequenceTarget::Fresh(Box::new(session::start::plan(&buffers, Start { target, ..Start::default() })?))
        }
    };
    let sequence = Sequence::begin(buffers, subject, steps, args.timeout_ms.map(ms)).map_err(nothing_ran)?;
    let run = sequence.outcome(ms(45_000)).await;
    let reply = Reply::new(output::sequence(&run), data::sequence(&run, Extent::Reply));
    match run.progress {
        Progress::Refused(error) => Err(nothing_ran(error)),
        Progress::Stopped(_) => Ok(reply.into_error()),
        Progress::Running => {
            sequences.adopt(sequence);
            Ok(reply)
        }
        Progress::Done => Ok(reply),
    }
}

/// Stores a screenshot, video or Playwright trace that something else made.
#[derive(Deserialize, JsonSchema)]
struct AddArgs {
    /// A file, or a folder of them.
    path: String,
    /// What it shows. Default: the file's name.
    event: Option<String>,
    /// Also take those that appear in the folder later.
    watch: Option<bool>,
}

async fn add_capture(App { review, .. }: App, args: AddArgs) -> Result<Reply> {
    compute(move || {
        let path = intake::locate(&review, &args.path)?;
        let watched = (args.watch == Some(true)).then(|| path.clone());
        watched.iter().try_for_each(|folder| watch::check_watchable(&review, folder))?;
        let taken = intake::add(&review, &path, args.event.as_deref(), Some(Moment::now() + WORK_LIMIT), |_, _| {})?;
        match &watched {
            Some(folder) => watch::watch(&review, folder.clone(), args.event),
            None => taken.check_any()?,
        }
        Ok(Reply::new(output::taken(&taken, watched.as_deref()), data::taken(&taken, Extent::Reply)))
    })
    .await
}

/// Lists the stored captures and their verdicts.
#[derive(Deserialize, JsonSchema)]
struct ListArgs {
    /// Only those without a verdict.
    pending: Option<bool>,
}

async fn list_captures(App { review, sequences, .. }: App, args: ListArgs) -> Result<Reply> {
    // Asked first, so that a sequence which is said to have ended has all its captures in the list.
    let runs = sequences.news();
    compute(move || {
        watch::watch_capture_folder(&review);
        let all = watch::captures(&review, Some(Moment::now() + WORK_LIMIT));
        let is_wanted = |capture: &&Stored| args.pending != Some(true) || capture.status() == Status::Pending;
        let shown: Vec<&Stored> = all.items.iter().filter(is_wanted).collect();
        let text = output::inventory(&all.items, &shown, &all.problems, &runs, &batch::open_checks(&review));
        Ok(Reply::new(text, data::inventory(&shown, &all.problems, &runs)))
    })
    .await
}

/// Returns stored captures in order, with their passing states and the criteria, for you to judge. Then call
/// record_verdicts.
#[derive(Deserialize, JsonSchema)]
struct BatchArgs {
    /// Ids of captures or checks, files or folders. Default: all pending captures.
    captures: Option<Vec<String>>,
    /// What must hold, one thing each.
    criteria: Option<Vec<String>>,
    /// The name of .claude/<task>.md, whose checklist gives criteria.
    task: Option<String>,
    /// Ask for evidence on each capture. Default: false.
    detailed: Option<bool>,
    /// From the last page, to get the next. It needs no other argument.
    cursor: Option<String>,
}

async fn batch_verify(App { review, .. }: App, args: BatchArgs) -> Result<Reply> {
    let (captures, criteria) = (args.captures.unwrap_or_default(), args.criteria.unwrap_or_default());
    let request = Request { captures, criteria, task: args.task, detailed: args.detailed };
    compute(move || {
        let opening = match args.cursor {
            Some(cursor) => Opening { page: Some(paging::page(&review, &cursor)?), ..Opening::default() },
            None => batch::open_batch(&review, request, Moment::now() + WORK_LIMIT)?,
        };
        Ok(Reply::of_blocks(output::batch(&opening), data::batch(&opening)))
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StatusArg {
    Pass,
    Fail,
    Unsure,
}

impl From<StatusArg> for Status {
    fn from(status: StatusArg) -> Self {
        match status {
            StatusArg::Pass => Self::Pass,
            StatusArg::Fail => Self::Fail,
            StatusArg::Unsure => Self::Unsure,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct VerdictArg {
    /// Of a check (c7), a capture (s12) or a criterion (v3.1).
    id: String,
    status: StatusArg,
    /// What you saw.
    evidence: Option<String>,
    /// Those that it bears on. Each still needs a verdict of its own.
    criteria: Option<Vec<String>>,
}

/// Stores your verdicts. Returns the tally, the issues found and the path of an HTML report for the user. What has
/// no verdict is pending, not passed.
#[derive(Deserialize, JsonSchema)]
struct VerdictsArgs {
    /// Each has id, status (pass, fail or unsure), evidence and criteria.
    verdicts: Vec<VerdictArg>,
    /// List each verdict. Default: as the batch asked.
    detailed: Option<bool>,
    /// What to tally: this server's work (the default), or the whole store.
    scope: Option<ScopeArg>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ScopeArg {
    Session,
    All,
}

async fn record_verdicts(App { review, buffers, .. }: App, args: VerdictsArgs) -> Result<Reply> {
    let given = |verdict: VerdictArg| GivenVerdict {
        id: verdict.id,
        status: verdict.status.into(),
        evidence: verdict.evidence.unwrap_or_default(),
        criteria: verdict.criteria.unwrap_or_default(),
    };
    let mut given_verdicts: Vec<GivenVerdict> = args.verdicts.into_iter().map(given).collect();
    let concerns = |news: &LateNews, given: &GivenVerdict| given.id.parse().is_ok_and(|id| news.checks.contains(&id));
    let is_due = |news: &LateNews| !news.is_told || given_verdicts.iter().any(|given| concerns(news, given));
    let (news, mut late_lines) = (buffers.late_results.peek(is_due), Vec::new());
    for news in &news {
        late_lines.push(output::late(news));
        for given in given_verdicts
            .iter_mut()
            .filter(|given| given.status == Status::Pass && !news.is_told && concerns(news, given))
        {
            (given.status, given.evidence) = (Status::Pending, output::late(news));
            late_lines.push(format!("{} stays pending until you give its verdict again.", given.id));
        }
    }
    let scope = match args.scope {
        None | Some(ScopeArg::Session) => Scope::Session,
        Some(ScopeArg::All) => Scope::All,
    };
    compute(move || {
        // A slip in a setting about wording must not cost the verdicts. batch_verify names it.
        let by_default = settings::read(&review.config).is_detailed().unwrap_or(false);
        let judged = judging::judge(&review, &given_verdicts, || output::retract(&review.store))?;
        buffers
            .clips
            .store_judged(&review.store, judged.verdicts.iter().map(|(verdict, _)| (verdict.id, verdict.status)));
        let detailed = args.detailed.or(judged.batch.as_ref().map(|batch| batch.batch.detailed)).unwrap_or(by_default);
        let gather = || Ok(overview::gather(&review, scope, Some(Moment::now() + WORK_LIMIT / 2)));
        let (overview, files) = output::write(&review, output::Destination::Whole, gather)?;
        let text = format!("{}\n{}", output::judged(&judged, &overview, detailed), output::written(&files));
        buffers.late_results.tell(|one| news.iter().any(|told| told.result.at == one.result.at));
        let data = data::overview(&overview, files.as_ref().ok(), detailed, Extent::Reply);
        Ok(Reply::new(text, data).with_late_results(&late_lines))
    })
    .await
}
