//! The report on disk: a page for people, and JUnit XML beside it.

use std::path::{Path, PathBuf};

use super::{junit, page};
use crate::evidence::{self, Store, Timestamp};
use crate::model::{Error, Moment, Result};
use crate::review::{Findings, Review};
use crate::runner::trial::Outcome;

pub struct Files {
    pub page: PathBuf,
    pub junit: PathBuf,
}

/// Reads the store and writes its report, to `path` or else into the store. The findings hold even if that fails.
pub fn write(
    review: &Review,
    path: Option<&Path>,
    since: Option<Timestamp>,
    deadline: Option<Moment>,
) -> (Findings, Result<Files>) {
    let project = review.config.project.file_name().unwrap_or_default().to_string_lossy();
    let to = |page: Result<PathBuf>| {
        let findings = review.findings(since, deadline);
        let files = page.and_then(|page| {
            let files = Files { junit: page.with_extension("xml"), page };
            evidence::replace(&files.junit, junit::render(&findings)?.as_bytes())?;
            evidence::replace(&files.page, page::render(&findings, &project)?.as_bytes())?;
            Ok(files)
        });
        (findings, files)
    };
    match path {
        Some(path) => to(Ok(path.to_owned())),
        None => review.store.in_reports(|folder| to(folder.map(|folder| folder.join("report.html")))),
    }
}

/// An error if a report of this name would be written over a file that is none of ours.
pub fn check_replaceable(path: &Path) -> Result<()> {
    let is_ours =
        |text: &str| text.contains("<testsuites name=\"afterimage\"") || text.contains("· Afterimage</title>");
    match std::fs::read(path) {
        Ok(bytes) if !bytes.is_empty() && !is_ours(&String::from_utf8_lossy(&bytes)) => {
            Err(Error::new(format!("{} is no report of ours, and would be overwritten.", path.display()))
                .next("Move it, or use another name."))
        }
        _ => Ok(()),
    }
}

/// Writes the reports of one file's tests beside it, and returns the page's path.
pub fn write_trial(outcome: &Outcome, store: &Store) -> Result<PathBuf> {
    let [page, xml] = ["html", "xml"].map(|extension| outcome.reports().with_added_extension(extension));
    check_replaceable(&page).and(check_replaceable(&xml))?;
    evidence::replace(&xml, junit::render_trial(outcome, store)?.as_bytes())?;
    evidence::replace(&page, page::trial::render(outcome, store)?.as_bytes())?;
    Ok(page)
}

pub fn written(files: &Result<Files>) -> String {
    match files {
        Ok(files) => format!("Report: {} (JUnit XML beside it)", files.page.display()),
        Err(error) => format!("The verdicts are stored, but the report was not written. {}", error.cause()),
    }
}
