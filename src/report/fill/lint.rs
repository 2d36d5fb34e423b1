//! `lint`: a case for each remark and each undecided question, and one for each operation that has no finding.

use crate::Model;
use crate::lint::{self, Remark, Severity};
use crate::report::{Case, Report, Status};

/// The group of the remarks that are about no operation.
const WHOLE_SPEC: &str = "spec";

impl Report {
    /// There is no model where the axioms contradict each other.
    pub fn add_lint(&mut self, model: Option<&Model>, lint: &lint::Report) {
        model.into_iter().for_each(|model| self.add_spec(model));
        self.cases.extend(lint.remarks.iter().map(case));
        for (question, number) in lint.undecided.iter().zip(1..) {
            let case = Case::new(WHOLE_SPEC, format!("question {number}"), "unknown", Status::Undecided);
            self.add(case.because(question));
        }
        let operations = model.iter().flat_map(|model| &model.operations).map(|op| op.name.as_str());
        for group in operations.chain([WHOLE_SPEC]) {
            if self.cases.iter().all(|case| case.group != group || case.status == Status::Held) {
                self.add(Case::new(group, "no finding", "clean", Status::Held));
            }
        }
        self.say(lint.totals());
        self.detail("remarks", &lint.remarks);
        self.detail("undecided", &lint.undecided);
        self.detail("waived", lint.waived);
    }
}

fn case(remark: &Remark) -> Case {
    let (verdict, status) = match remark.severity {
        Severity::Finding => ("finding", Status::Finding),
        Severity::Note => ("note", Status::Held),
    };
    let name = format!("{} at {}:{}", remark.rule, remark.line, remark.column);
    Case::new(remark.op.as_deref().unwrap_or(WHOLE_SPEC), name, verdict, status)
        .because(&remark.message)
        .at(&remark.file, remark.line as u64)
        .with("for example", remark.example.as_deref().unwrap_or_default())
}
