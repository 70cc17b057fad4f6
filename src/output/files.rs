//! The report on disk: a page for people, and JUnit XML beside it.
//!
//! An old report is removed before the work that may outdate it. Removing needs no free space, so neither a full disk
//! nor a kill leaves an old pass behind.

use std::path::{Path, PathBuf};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{html, junit};
use crate::model::text::clean;
use crate::model::{Error, Result};
use crate::store::review::{Overview, Review};
use crate::store::{self, Store, files};
use crate::testing::yaml::runner::Outcome;

const WHOLE: &str = "report.html";
const PICKED: &str = "picked.html";

#[derive(Clone, Copy)]
pub enum Destination<'a> {
    /// The store's report.
    Whole,
    /// Beside that, so that a few checks that passed never stand in for all.
    Picked,
    File(&'a Path),
}

pub struct Files {
    pub page: PathBuf,
    pub junit: PathBuf,
}

impl Files {
    fn at(page: PathBuf) -> Self {
        Self { junit: page.with_extension("xml"), page }
    }

    fn in_store(store: &Store, name: &str) -> Self {
        Self::at(store.root().join("reports").join(name))
    }

    /// `base` is the path of both without their endings.
    fn of_test_file(base: &Path) -> Self {
        Self::at(base.with_added_extension("html"))
    }

    fn remove(&self) {
        [&self.junit, &self.page].into_iter().for_each(|path| remove(path));
    }
}

/// In a folder that cannot be changed, the file may still be emptied.
fn remove(path: &Path) {
    if path.is_file() && std::fs::remove_file(path).is_err() {
        let _ = std::fs::File::options().write(true).truncate(true).open(path);
    }
}

/// Removes the store's reports, ahead of new verdicts.
pub fn retract(store: &Store) {
    files::in_reports(store, |_| [WHOLE, PICKED].map(|name| Files::in_store(store, name).remove()));
}

/// Writes the report of what `gather` reads from the store. The overview holds even if the writing fails.
pub fn write(
    review: &Review,
    destination: Destination,
    gather: impl FnOnce() -> Result<Overview>,
) -> Result<(Overview, Result<Files>)> {
    let project = review.config.project.file_name().unwrap_or_default().to_string_lossy();
    let to = |files: Files, folder: Result<()>| {
        files.remove();
        let overview = gather()?;
        let written = folder.and_then(|()| {
            store::replace(&files.junit, junit::render(&overview)?.as_bytes())?;
            store::replace(&files.page, html::render(&overview, &project)?.as_bytes())
        });
        Ok((overview, written.map(|()| files)))
    };
    let name = match destination {
        Destination::Whole => WHOLE,
        Destination::Picked => PICKED,
        Destination::File(path) => return to(Files::at(path.to_owned()), Ok(())),
    };
    files::in_reports(&review.store, |folder| to(Files::in_store(&review.store, name), folder.map(drop)))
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

/// Replaces a test file's reports by a JUnit file with one error, which stays if its run never ends. CI that gathers
/// all JUnit files would not miss one that is absent. `base` is the reports' path without their endings.
pub fn retract_test_report(base: &Path) {
    let files = Files::of_test_file(base);
    [&files.junit, &files.page]
        .into_iter()
        .filter(|path| check_replaceable(path).is_ok())
        .for_each(|path| remove(path));
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message("The last run of this file has not finished, or its report could not be written.");
    let mut suite = TestSuite::new(clean(&base.file_name().unwrap_or_default().to_string_lossy()));
    suite.add_test_case(TestCase::new("unfinished", status));
    let mut report = Report::new("afterimage");
    report.add_test_suite(suite);
    if let Ok(xml) = report.to_string() {
        let _ = store::write_new(&files.junit, xml.as_bytes());
    }
}

/// Writes the reports of one file's tests beside it, and returns the page's path.
pub fn write_test_report(outcome: &Outcome, store: &Store) -> Result<PathBuf> {
    let base = outcome.reports();
    let Files { page, junit } = Files::of_test_file(&base);
    retract_test_report(&base);
    check_replaceable(&page).and(check_replaceable(&junit))?;
    store::replace(&junit, junit::render_test_run(outcome, store)?.as_bytes())?;
    store::replace(&page, html::run::render(outcome, store)?.as_bytes())?;
    Ok(page)
}

pub fn written(files: &Result<Files>) -> String {
    match files {
        Ok(files) => format!("Report: {} (JUnit XML beside it)", files.page.display()),
        Err(error) => format!("The verdicts are stored, but the report was not written. {}", error.cause()),
    }
}
