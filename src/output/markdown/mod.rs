//! The overview as Markdown, for a pull request or a CI summary.

mod assets;
mod text;

use std::path::{Path, PathBuf};

use self::assets::Assets;
use self::text::escape;
use super::records;
use crate::model::Result;
use crate::store::review::{Overview, Tally};
use crate::store::{self, Judgement, Status, Stored};

/// Tells a report of ours from a file of the user's.
const SIGNATURE: &str = "<!-- Written by Afterimage -->";
/// So many are shown with their frames. The rest get a line each.
const MAX_SHOWN: usize = 12;
/// GitHub takes 65,536 characters in a pull request.
const MAX_BYTES: usize = 60_000;

/// Returns the page's path. Only the files of an earlier report in `folder` are replaced or removed.
pub fn write_markdown(overview: &Overview, folder: &Path) -> Result<PathBuf> {
    let (page, mut assets) = (folder.join("report.md"), Assets::default());
    let text = render(overview, &mut assets);
    let old = std::fs::read_to_string(&page).ok().filter(|old| old.starts_with(SIGNATURE));
    if old.is_none() {
        let mut paths = assets.0.iter().map(|(name, _)| folder.join(name)).chain([page.clone()]);
        paths.try_for_each(|path| store::check_new(&path)).map_err(|error| error.next("Pass another folder."))?;
    }
    store::replace(&page, text.as_bytes())?;
    assets.0.iter().try_for_each(|(name, bytes)| store::replace(&folder.join(name), bytes))?;
    let is_stale = |name: &&str| assets.0.iter().all(|(new, _)| new != name);
    for name in old.iter().flat_map(|old| assets::linked_in(old)).filter(is_stale) {
        let _ = std::fs::remove_file(folder.join(name));
    }
    Ok(page)
}

fn sign(status: Status) -> &'static str {
    match status {
        Status::Fail => "❌ Failed",
        Status::Unsure => "❓ Unsure",
        Status::Pending => "⏳ Not judged",
        Status::Pass => "✅ Passed",
    }
}

fn render(overview: &Overview, assets: &mut Assets) -> String {
    let mut records: Vec<&Stored> = overview.records.iter().collect();
    // What has failed comes first, and then what was fixed.
    records.sort_by_key(|one| (one.status() >= Status::Pending, overview.before(one).is_none(), one.status()));
    let statuses = records.iter().map(|one| one.status()).chain(overview.criteria().map(|one| one.judgement.status()));
    let tally: Tally = statuses.collect();
    let mut blocks = vec![SIGNATURE.to_owned(), format!("## {}: {}", sign(overview.outcome()), records::tally(tally))];
    blocks.extend(records::unpicked(overview.unpicked));
    blocks.extend(
        overview.problems.iter().take(10).map(|problem| format!("Could not be read: {}", escape(problem.cause()))),
    );
    // Plain passes would bury what a reviewer has come for, unless there are only a few.
    let is_shown =
        |one: &Stored| records.len() <= 5 || one.status() < Status::Pending || overview.before(one).is_some();
    let (shown, listed) = records.split_at(records.iter().take(MAX_SHOWN).take_while(|one| is_shown(one)).count());
    blocks.extend(shown.iter().map(|one| entry(one, overview.before(one), assets)));
    let listed = listed.iter().map(|one| line(&one.judgement, one.subject(), &one.id.to_string()));
    let mut lines: Vec<(Status, String)> =
        listed.chain(overview.criteria().map(|one| line(&one.judgement, &one.text, &one.id.to_string()))).collect();
    lines.sort_by_key(|(status, _)| *status);
    let mut text = blocks.join("\n\n") + "\n\n";
    for (done, (_, line)) in lines.iter().enumerate() {
        if text.len() + line.len() > MAX_BYTES {
            return text + &format!("- and {} more\n", lines.len() - done);
        }
        text += line;
    }
    text
}

fn line(judgement: &Judgement, subject: &str, id: &str) -> (Status, String) {
    let evidence = judgement.verdict().filter(|verdict| verdict.status != Status::Pass && !verdict.evidence.is_empty());
    let evidence = evidence.map(|verdict| format!(": {}", escape(&verdict.evidence))).unwrap_or_default();
    (judgement.status(), format!("- {}: {} ({id}){evidence}\n", sign(judgement.status()), escape(subject)))
}

fn entry(stored: &Stored, before: Option<&Stored>, assets: &mut Assets) -> String {
    let (subject, action) = (escape(stored.subject()), escape(&stored.record.action));
    let action = if action.is_empty() { action } else { format!("\n\nAction: {action}") };
    let Some(before) = before else {
        let parts = parts(stored, assets).into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>();
        return format!("### {}: {subject} ({}){action}\n\n{}", sign(stored.status()), stored.id, parts.join("\n\n"));
    };
    let rows = parts(before, assets)
        .into_iter()
        .zip(parts(stored, assets))
        .filter(|(old, new)| !(old.is_empty() && new.is_empty()));
    let rows: String = rows.map(|(old, new)| format!("\n| {old} | {new} |")).collect();
    let heading = format!(
        "| Before: {} ({}) | After: {} ({}) |",
        sign(before.status()),
        before.id,
        sign(Status::Pass),
        stored.id
    );
    format!("### ✅ Fixed: {subject}{action}\n\n{heading}\n|---|---|{rows}")
}

/// The evidence, the notes, the telling frame's name, that frame, and the clip. Each is one line, and may be empty.
fn parts(stored: &Stored, assets: &mut Assets) -> [String; 5] {
    let (verdict, place) = (stored.judgement.verdict(), stored.telling_state());
    let unseen = verdict
        .filter(|verdict| verdict.unseen)
        .map(|_| "This pass was given before all its images were shown.".into());
    let notes: Vec<String> = unseen.into_iter().chain(records::notes(&stored.record)).take(6).collect();
    let state = &stored.record.states[place];
    let time = if state.current { "the final screen".into() } else { records::span(state) };
    let label = state.frame().map_or_else(|| time.clone(), |frame| format!("{frame}, {time}"));
    [
        verdict.map(|verdict| escape(&verdict.evidence)).unwrap_or_default(),
        escape(&notes.join(" ")),
        escape(&label),
        assets.image(stored, place, &label),
        assets.clip(stored).unwrap_or_default(),
    ]
}
