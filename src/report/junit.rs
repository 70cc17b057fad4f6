//! The findings as JUnit XML. What nobody judged is skipped, never passed.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::records;
use crate::evidence::{Id, Judgement, Status, Stored};
use crate::model::text::{clean, clean_block, shorten};
use crate::model::{Error, Result};
use crate::review::Findings;

fn case(suite: &str, id: Id, subject: &str, judgement: &Judgement) -> TestCase {
    let evidence = judgement.verdict().map(|verdict| verdict.evidence.as_str()).filter(|text| !text.is_empty());
    let (mut status, message) = match judgement.status() {
        Status::Pass => (TestCaseStatus::success(), ""),
        Status::Fail => (TestCaseStatus::non_success(NonSuccessKind::Failure), evidence.unwrap_or("Judged a failure.")),
        Status::Unsure => (TestCaseStatus::non_success(NonSuccessKind::Failure), evidence.unwrap_or("Judged unsure.")),
        Status::Pending => (TestCaseStatus::skipped(), "Pending: nobody has judged it."),
    };
    status
        .set_type(judgement.status().name())
        .set_message(shorten(&clean(message), 300))
        .set_description(clean_block(message));
    let mut case = TestCase::new(format!("{id} {}", clean(subject)), status);
    case.set_classname(suite);
    case
}

fn record_case(suite: &str, stored: &Stored) -> TestCase {
    let (record, mut case) = (&stored.record, case(suite, stored.id, stored.subject(), &stored.judgement));
    let evidence =
        stored.judgement.verdict().filter(|verdict| verdict.status == Status::Pass).map(|one| one.evidence.clone());
    let place = record.url.iter().chain(&record.title).chain(&record.source).cloned();
    // Jenkins and GitLab show the file of such a line.
    let image = stored.path().map(|path| format!("[[ATTACHMENT|{}]]", path.display()));
    let lines =
        evidence.into_iter().chain(place).chain(records::notes(record)).chain(record.events.iter().map(records::event));
    // Text from the target must not be able to attach a file.
    let lines = lines.map(|line| line.replace("[[ATTACHMENT", "[ [ATTACHMENT")).chain(image);
    case.set_system_out(clean_block(&lines.collect::<Vec<_>>().join("\n")));
    if let Some(date) = records::date(record.timestamp) {
        case.set_timestamp(date);
    }
    case
}

pub fn render(findings: &Findings) -> Result<String> {
    let mut suites: Vec<(String, Vec<TestCase>)> = Vec::new();
    for (name, are_checks) in [("checks", true), ("captures", false)] {
        let records = findings.records.iter().filter(|stored| matches!(stored.id, Id::Check(_)) == are_checks);
        suites.push((name.into(), records.map(|stored| record_case(name, stored)).collect()));
    }
    for batch in &findings.batches {
        let name = batch.batch.task.as_deref().map_or_else(|| format!("criteria of {}", batch.id), clean);
        let cases = batch.criteria.iter().map(|one| case(&name, one.id, &one.text, &one.judgement)).collect();
        suites.push((name, cases));
    }
    let unreadable = |problem: &Error| {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(clean(problem.cause()));
        let mut case = TestCase::new(shorten(&clean(problem.cause()), 200), status);
        case.set_classname("unreadable");
        case
    };
    suites.push(("unreadable".into(), findings.problems.iter().map(unreadable).collect()));
    let mut report = Report::new("afterimage");
    for (name, cases) in suites.into_iter().filter(|(_, cases)| !cases.is_empty()) {
        let mut suite = TestSuite::new(name);
        suite.add_test_cases(cases);
        report.add_test_suite(suite);
    }
    report.to_string().map_err(|error| Error::new(format!("The JUnit file could not be made: {error}.")))
}
