//! Faults of the spec itself.
//!
//! A check asks the solver questions through a [`Probe`] and makes remarks. A remark rests on a proof
//! or on a confirmed example, so a question that stays undecided makes none. To add a check of
//! operations, write that function and give it a row in [`CHECKS`].

mod branches;
mod deadlock;
mod declarations;
mod paragraphs;
mod preconditions;
mod probe;
mod remark;
mod results;
mod undefined;
mod waivers;

use std::fmt;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use zoracle_grammar::diagnostic::Diagnostics;

use self::probe::Probe;
pub use self::remark::{Remark, Rule, Severity};
pub use self::waivers::Waivers;
use crate::Model;

/// The checks of an operation that can run. They share its allowance, so the costly ones come late.
const CHECKS: &[fn(&mut Probe)] = &[
    branches::dead,
    declarations::lost,
    results::unconstrained,
    undefined::undefined_terms,
    preconditions::uncovered,
    branches::overlapping,
    results::nondeterminism,
];

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// Findings first, and then in the order of the text.
    pub remarks: Vec<Remark>,
    /// Each question that could have made a finding but stayed undecided, with the reason.
    pub undecided: Vec<String>,
    /// How many remarks the waivers took out.
    pub waived: usize,
}

pub fn lint(model: &Model) -> Report {
    let examine = |operation| {
        let mut probe = Probe::new(model, operation);
        if branches::can_run(&mut probe) {
            CHECKS.iter().for_each(|check| check(&mut probe));
        }
        (probe.report, probe.live)
    };
    let ((reports, live), deadlock): ((Vec<Report>, Vec<_>), _) = rayon::join(
        || model.operations.par_iter().with_max_len(1).map(examine).unzip(),
        || deadlock::find(model),
    );
    let (mut report, live) = (paragraphs::check(model), live.concat());
    for part in reports {
        report.remarks.extend(part.remarks);
        report.undecided.extend(part.undecided);
    }
    report.remarks.extend(deadlock);
    // A schema that several operations share is reported once, and a branch of it only if none takes it.
    report.remarks.retain(|remark| remark.rule != Rule::DeadBranch || !live.contains(&remark.span));
    report.remarks.sort_by_key(|remark| (remark.severity, remark.span));
    report.remarks = report
        .remarks
        .into_iter()
        .unique_by(|remark| (remark.rule, remark.span, remark.message.clone()))
        .collect();
    report.undecided.dedup();
    report
}

impl Report {
    /// The report on a spec that did not load because its axioms have no model.
    pub fn of_contradiction(Diagnostics { sources, list }: &Diagnostics) -> Report {
        let remarks = list.iter().map(|diagnostic| {
            let message = [&diagnostic.message].into_iter().chain(&diagnostic.help).join(": ");
            Remark::new(sources, Rule::ContradictoryAxioms, diagnostic.span(), message)
        });
        Report { remarks: remarks.collect(), ..Report::default() }
    }

    /// One line of counts.
    pub fn totals(&self) -> String {
        let findings = self.remarks.iter().filter(|remark| remark.severity == Severity::Finding).count();
        let (notes, waived, unknown) = (self.remarks.len() - findings, self.waived, self.undecided.len());
        format!("findings: {findings}, notes: {notes}, waived: {waived}, unknown: {unknown}")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.remarks.iter().try_for_each(|remark| writeln!(f, "{remark}"))?;
        self.undecided.iter().try_for_each(|question| writeln!(f, "unknown: {question}"))?;
        writeln!(f, "{}", self.totals())
    }
}
