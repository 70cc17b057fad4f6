//! The overview as JUnit XML. What nobody judged is skipped, never passed.

use std::path::PathBuf;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{lines, records, run};
use crate::model::text::{clean, clean_block, quote_up_to, shorten};
use crate::model::{Error, Result};
use crate::store::review::Overview;
use crate::store::{Id, Judgement, Status, Store, Stored};
use crate::testing::yaml::runner::{Entry, Outcome, Section, StepStatus, TestStatus};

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
    let lines =
        evidence.into_iter().chain(place).chain(records::notes(record)).chain(record.events.iter().map(records::event));
    case.set_system_out(output(lines, stored.path()));
    if let Some(date) = records::date(record.timestamp) {
        case.set_timestamp(date);
    }
    case
}

pub fn render(overview: &Overview) -> Result<String> {
    let mut suites: Vec<(String, Vec<TestCase>)> = Vec::new();
    for (name, are_checks) in [("checks", true), ("captures", false)] {
        let records = overview.records.iter().filter(|stored| matches!(stored.id, Id::Check(_)) == are_checks);
        suites.push((name.into(), records.map(|stored| record_case(name, stored)).collect()));
    }
    for batch in &overview.batches {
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
    suites.push(("unreadable".into(), overview.problems.iter().map(unreadable).collect()));
    let mut report = Report::new("afterimage");
    for (name, cases) in suites.into_iter().filter(|(_, cases)| !cases.is_empty()) {
        let mut suite = TestSuite::new(name);
        suite.add_test_cases(cases);
        report.add_test_suite(suite);
    }
    finish(&report)
}

/// One file's tests. Its setup and teardown are cases only if they did not pass.
pub fn render_test_run(outcome: &Outcome, store: &Store) -> Result<String> {
    let mut suite = TestSuite::new(clean(&outcome.name));
    for section in outcome.sections.iter().filter(|section| run::is_news(section)) {
        let failure = section.with_status(StepStatus::Failed).next();
        let (mut status, message) = match (failure, section.status()) {
            (Some(entry), _) => {
                (TestCaseStatus::non_success(NonSuccessKind::Failure), format!("{}: {}", entry.label, entry.note))
            }
            (None, TestStatus::Passed) => (TestCaseStatus::success(), String::new()),
            (None, TestStatus::Unjudged) => {
                (TestCaseStatus::skipped(), "Unjudged: a model has yet to judge a screen.".into())
            }
            (None, _) => (TestCaseStatus::skipped(), "It did not run to its end.".into()),
        };
        let message = section
            .frequency()
            .filter(|_| failure.is_some())
            .map_or(message.clone(), |frequency| format!("{frequency}: {message}"));
        let failures = section.with_status(StepStatus::Failed).flat_map(|entry| run::failure(outcome, entry, store));
        status.set_type(section.status().name()).set_message(shorten(&clean(&message), 300));
        status.set_description(clean_block(&failures.collect::<Vec<_>>().join("\n")));
        let steps =
            section.entries.iter().map(|entry| format!("{}{} {}", "  ".repeat(entry.depth), entry.label, entry.note));
        let load = |entry: &Entry| crate::store::records::load(store, entry.check?).ok();
        let steps =
            steps.chain(section.entries.iter().filter_map(load).flat_map(|check| records::findings(&check.record)));
        let scene = failure.and_then(|entry| load(entry)?.path());
        let mut case = TestCase::new(clean(&section.name), status);
        case.set_classname(clean(&outcome.name)).set_time(section.duration).set_system_out(output(steps, scene));
        if let Some(errors) = errors_of([&**section]) {
            case.set_system_err(errors);
        }
        suite.add_test_case(case);
    }
    if let Some(errors) =
        errors_of(outcome.sections.iter().map(|section| &**section).filter(|section| !run::is_news(section)))
    {
        suite.set_system_err(errors);
    }
    suite.set_time(outcome.sections.iter().map(|section| section.duration).sum());
    let mut report = Report::new("afterimage");
    report.add_test_suite(suite);
    finish(&report)
}

/// The errors that failed nothing, a line each.
fn errors_of<'a>(sections: impl IntoIterator<Item = &'a Section>) -> Option<String> {
    let errors = sections.into_iter().flat_map(|section| &section.errors);
    let text =
        output(errors.map(|event| format!("{}: {}", lines::kind(event.kind), quote_up_to(&event.text, 1000))), None);
    Some(text).filter(|text| !text.is_empty())
}

/// Jenkins and GitLab show the file of an attachment's line. Text from the target must not be able to write one.
fn output(lines: impl Iterator<Item = String>, image: Option<PathBuf>) -> String {
    let lines = lines.map(|line| clean_block(&line).replace("[[ATTACHMENT", "[ [ATTACHMENT"));
    lines.chain(image.map(|path| format!("[[ATTACHMENT|{}]]", path.display()))).collect::<Vec<_>>().join("\n")
}

fn finish(report: &Report) -> Result<String> {
    report.to_string().map_err(|error| Error::new(format!("The JUnit file could not be made: {error}.")))
}
