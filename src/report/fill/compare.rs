//! `compare`: a case for each domain.

use itertools::Itertools;

use crate::Model;
use crate::compare::{Compared, Comparison, Part, Verdict};
use crate::report::{Case, Report, Status};

impl Report {
    pub fn add_comparison(&mut self, model: &Model, comparison: &Comparison) {
        self.add_spec(model);
        let Comparison { op, other, domains } = comparison;
        self.cases.extend(domains.iter().map(|domain| case(op, domain)));
        self.say(format!("{other} against {op}: {}", self.tally()));
        self.detail("op", op);
        self.detail("other", other);
        self.detail("domains", domains);
    }
}

fn case(op: &str, Compared { domain, condition, slice, verdict, parts }: &Compared) -> Case {
    let status = match verdict {
        Verdict::Conforms => Status::Held,
        Verdict::Unknown => Status::Undecided,
        Verdict::Faulty => Status::Finding,
    };
    let (right, wrong): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.verdict == Verdict::Conforms);
    let words = |Part { condition, verdict, reason }: &Part| format!("{verdict} on {condition}; {reason}");
    Case::new(op, domain, verdict, status)
        .because(wrong.into_iter().map(words).join("\n"))
        .with("where", condition)
        .with("slice", slice)
        .with("conforms on", &right.iter().map(|part| &part.condition).join("\n"))
}
