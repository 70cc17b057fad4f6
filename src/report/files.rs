//! The report on disk: a page for people, and JUnit XML beside it.

use std::path::{Path, PathBuf};

use super::{junit, page};
use crate::evidence::{self, Timestamp};
use crate::model::{Moment, Result};
use crate::review::{Findings, Review};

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

pub fn written(files: &Result<Files>) -> String {
    match files {
        Ok(files) => format!("Report: {} (JUnit XML beside it)", files.page.display()),
        Err(error) => format!("The verdicts are stored, but the report was not written. {}", error.cause()),
    }
}
