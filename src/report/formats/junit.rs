//! JUnit XML: a suite for each group and a test for each case. It holds no times, so it is the same on each run.

use std::io::{self, Write};

use itertools::Itertools;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::printable;
use crate::report::{Case, Report, Status};

pub fn draw(reports: &[Report], out: &mut dyn Write) -> io::Result<()> {
    let command = reports.first().map_or("", |report| report.command);
    let mut document = quick_junit::Report::new(format!("zoracle {command}"));
    for report in reports {
        for (group, cases) in report.groups() {
            let name = printable(&if reports.len() > 1 {
                format!("{}: {group}", report.spec)
            } else {
                group.into()
            });
            let mut suite = TestSuite::new(&name);
            suite.add_property(("spec", printable(&report.spec).as_str()));
            suite.add_test_cases(cases.into_iter().map(|case| test(case, &name)));
            document.add_test_suite(suite);
        }
    }
    document.serialize(out).map_err(io::Error::other)
}

fn test(case: &Case, class: &str) -> TestCase {
    // CI servers count a skipped test as no obstacle, so what is undecided is an error.
    let mut status = match case.status {
        Status::Held => TestCaseStatus::success(),
        Status::Finding => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Undecided | Status::Unable => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let message = printable(case.reason.lines().next().unwrap_or(&case.verdict));
    status.set_type(&case.verdict).set_message(message).set_description(description(case));
    let mut test = TestCase::new(printable(&case.name), status);
    test.set_classname(class);
    if case.status == Status::Held && case.is_notable() {
        test.set_system_out(description(case));
    }
    test.extra.extend(case.file.as_deref().map(|file| ("file".into(), printable(file).into())));
    test.extra.extend(case.line.map(|line| ("line".into(), line.to_string().into())));
    test
}

fn description(case: &Case) -> String {
    let place = case.file.iter().zip(case.line).map(|(file, line)| format!("{file}:{line}: ")).join("");
    let reason = if case.reason.is_empty() { String::new() } else { format!(": {}", case.reason) };
    let facts = case.facts.iter().map(|(label, text)| format!("\n{label}: {text}")).join("");
    printable(&format!("{place}{}{reason}{facts}", case.verdict))
}
