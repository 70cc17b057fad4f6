//! The replies about making, adding and listing captures.

use std::path::Path;

use super::{lines, records};
use crate::model::Error;
use crate::model::text::{count, quote, quote_up_to};
use crate::store::review::{Recalled, Taken, Tally};
use crate::store::{Id, Status, Stored};
use crate::testing::sequence::{Progress, Run};

const MAX_LINES: usize = 50;
const MAX_PROBLEMS: usize = 20;

/// Its id, its event, and where it is from, unless the capture before it was from there too.
pub(super) fn title(capture: &Stored, previous: Option<&Stored>) -> String {
    let origin = |capture: &Stored| {
        let record = &capture.record;
        let Some(file) = record.source.as_deref().map(Path::new) else {
            return Some(quote_up_to(record.url.as_ref().unwrap_or(&record.target), 120));
        };
        let is_named = capture.subject().ends_with(&*file.file_stem()?.to_string_lossy());
        Some(quote(&file.file_name()?.to_string_lossy())).filter(|_| !is_named)
    };
    let from = origin(capture).filter(|own| previous.and_then(origin).as_ref() != Some(own));
    format!("{}  {}{}", capture.id, quote(capture.subject()), from.map(|from| format!("  {from}")).unwrap_or_default())
}

/// One line, as a capture is made.
pub fn capture(capture: &Stored, previous: Option<&Stored>) -> String {
    let record = &capture.record;
    let errors = record.events.iter().filter(|event| event.kind.is_error());
    let counts = [(record.states.len() - 1, "passing state"), (errors.count(), "error")];
    let counts = counts.into_iter().filter(|&(number, _)| number > 0).map(|(number, noun)| count(number, noun));
    let unchanged = (record.changed == Some(false)).then(|| "nothing changed".to_owned());
    let parts = [title(capture, previous)].into_iter().chain(counts).chain(unchanged).chain(record.ended.clone());
    parts.collect::<Vec<_>>().join("  ")
}

/// A line for each of the newest, which is also given the one before it, and a count of the rest.
fn newest<T>(all: &[T], line: impl Fn(&T, Option<&T>) -> String) -> Vec<String> {
    let (earlier, listed) = all.split_at(all.len().saturating_sub(MAX_LINES));
    let left_out = (!earlier.is_empty()).then(|| format!("{} not listed.", count(earlier.len(), "earlier one")));
    let previous = std::iter::once(None).chain(listed.iter().map(Some));
    left_out.into_iter().chain(listed.iter().zip(previous).map(|(one, previous)| line(one, previous))).collect()
}

pub fn problems(all: &[Error]) -> Vec<String> {
    let more = all.len().checked_sub(MAX_PROBLEMS + 1).map(|more| format!("Skipped {} more.", more + 1));
    all.iter().take(MAX_PROBLEMS).map(|problem| format!("Skipped: {}", problem.cause())).chain(more).collect()
}

pub(super) fn ids(all: &[Id]) -> String {
    let more = if all.len() > 20 { format!(" and {} more", all.len() - 20) } else { String::new() };
    all.iter().take(20).map(Id::to_string).collect::<Vec<_>>().join(", ") + &more
}

/// How a sequence stands, in a sentence or three.
pub fn progress(run: &Run) -> String {
    let (total, stored) = (run.events.len(), count(run.captures.len(), "capture"));
    match &run.progress {
        Progress::Done => format!("The sequence is done, with {stored}."),
        Progress::Running => {
            format!("A sequence of {total} events is running, with {stored} so far. It is at {}.", run.place())
        }
        Progress::Refused(error) => format!("No event was run. {error}"),
        Progress::Stopped(error) => {
            let rest = &run.events[(run.done + 1).min(total)..];
            let rest = if rest.is_empty() { String::new() } else { format!(" Not run: {}.", lines::some_of(rest, 10)) };
            let check = run
                .failure
                .map(|id| format!(" Check {id} has the screen there; batch_verify shows it."))
                .unwrap_or_default();
            format!("The sequence stopped, with {stored} kept.{check}{rest}\n{}: {error}", run.place())
        }
    }
}

pub fn sequence(run: &Run) -> String {
    let next = match run.progress {
        Progress::Done => Some("They are pending: batch_verify shows them.".to_owned()),
        Progress::Running => Some("It goes on by itself; list_captures says how far it is.".to_owned()),
        Progress::Refused(_) | Progress::Stopped(_) => None,
    };
    let captures = newest(&run.captures, capture);
    captures.into_iter().chain([progress(run)]).chain(next).collect::<Vec<_>>().join("\n")
}

pub fn taken(taken: &Taken, watched: Option<&Path>) -> String {
    let line = |(capture, is_new): &(Stored, bool), _: Option<&_>| match is_new {
        true => title(capture, None),
        false => format!("{}  already in the store, {}", title(capture, None), capture.status().name()),
    };
    let mut lines = newest(&taken.captures, line);
    lines.extend(problems(&taken.problems));
    let strays = (taken.strays > 0).then(|| format!(" Passed over {} of other types.", count(taken.strays, "file")));
    let added = taken.captures.iter().filter(|(_, is_new)| *is_new).count();
    lines.push(format!("Added {}.{}", count(added, "capture"), strays.unwrap_or_default()));
    lines.extend(
        (taken.left > 0).then(|| format!("Time ran out with {} left: add it again.", count(taken.left, "image"))),
    );
    lines.extend(watched.map(|folder| format!("Watching {} until the server ends.", folder.display())));
    lines.join("\n")
}

/// `shown` are those of `all` that were asked for.
pub fn inventory(all: &[Stored], shown: &[&Stored], unread: &[Error], runs: &[Run], open_checks: &[Id]) -> String {
    let line = |capture: &&Stored, previous: Option<&&Stored>| {
        let evidence = capture
            .judgement
            .verdict()
            .filter(|verdict| verdict.status != Status::Pass && !verdict.evidence.is_empty());
        let evidence = evidence.map(|verdict| format!(": {}", quote(&verdict.evidence))).unwrap_or_default();
        format!(
            "{}  {}  {}{evidence}",
            title(capture, previous.copied()),
            records::when(capture.record.timestamp),
            capture.status().name()
        )
    };
    let mut lines = newest(shown, line);
    lines.push(match all {
        [] => "The store has no capture. capture_on_event and add_capture make them.".into(),
        _ => format!("Captures: {}.", records::tally(all.iter().map(Stored::status).collect::<Tally>())),
    });
    lines.extend(problems(unread).into_iter().chain(runs.iter().map(progress)).chain(awaiting(open_checks)));
    lines.join("\n")
}

pub(super) fn awaiting(checks: &[Id]) -> Option<String> {
    (!checks.is_empty())
        .then(|| format!("Checks without a verdict: {}. batch_verify shows them again by id.", ids(checks)))
}

/// Its last line labels the image.
pub fn recalled(recalled: &Recalled) -> String {
    let Recalled { stored, picture, is_top, saved } = recalled;
    let mut lines = records::notes(&stored.record);
    let passing = stored.record.states.len() - 1;
    lines.extend(
        (passing > 0).then(|| format!("It also has {}, which batch_verify shows.", count(passing, "passing state"))),
    );
    let size = stored.record.states.last().map(|state| state.area().size()).unwrap_or_default();
    lines.extend(is_top.then(|| format!("The image is {size}, and this is its top; `region` takes those pixels.")));
    lines.extend(saved.iter().map(|path| format!("Saved to {}", path.display())));
    lines.push(format!(
        "{}, from {}{}",
        title(stored, None),
        records::when(stored.record.timestamp),
        lines::picture(picture)
    ));
    lines.join("\n")
}
