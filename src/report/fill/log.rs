//! `check`, `trace` and `run`: a case for each row, up to a limit, and one for each kind of those past it.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use zoracle_grammar::core::Name;

use crate::domains::SplitOptions;
use crate::model::citations;
use crate::oracle::{Judgement, Sink, Summary, Verdict};
use crate::report::exhibit::{Evidence, Survey};
use crate::report::{Case, Depth, Report, Status};
use crate::{Model, Result};

/// So many rows are listed for each verdict, and as many more that are each the first with their cause.
const MAX_LISTED: usize = 1000;
/// The group of the rows whose operation is not known.
const NO_OPERATION: &str = "other rows";

/// Keeps what a report needs of a stream of verdicts, in bounded space. Rows from no file have an empty log.
#[derive(Default)]
pub struct Ledger {
    allow_outside: bool,
    listed: Vec<Case>,
    counts: [usize; Verdict::ALL.len()],
    /// The kinds of the listed rows that did not pass, each with the lines that its reason cites.
    causes: FxHashSet<(Kind, Vec<usize>)>,
    tallies: IndexMap<Kind, Tally, FxBuildHasher>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Kind {
    op: Option<Name>,
    domain: Option<Name>,
    /// An index into [`Verdict::ALL`].
    verdict: usize,
}

#[derive(Default)]
struct Tally {
    rows: u64,
    /// Stands for the rows that are not listed.
    rest: Option<Case>,
}

impl Report {
    /// A sink for [`add_log`](Self::add_log), unless no format will draw this report.
    pub fn ledger(&self, allow_outside: bool) -> Option<Ledger> {
        (self.depth > Depth::Nothing).then(|| Ledger { allow_outside, ..Ledger::default() })
    }

    /// The ledger and the summary have taken the same verdicts, which name their domains.
    pub fn add_log(&mut self, model: &Model, ledger: Ledger, summary: &Summary, split: &SplitOptions) {
        self.add_spec(model);
        self.say(summary.counts);
        self.summary.extend(summary.coverage.iter().map(ToString::to_string));
        self.summary.extend(summary.refutations.iter().map(ToString::to_string));
        self.detail("counts", summary.counts);
        let operations = summary.operations.iter().map(|(name, counts)| (name.as_str(), counts));
        self.detail("operations", operations.collect::<BTreeMap<_, _>>());
        self.detail("coverage", &summary.coverage);
        self.detail("refutations", &summary.refutations);
        if self.depth == Depth::Exhibits {
            self.exhibit.show_tests(model, &Survey::small(model, split), Some(&ledger.evidence(model)));
        }
        self.cases.extend(ledger.listed);
        for (kind, tally) in ledger.tallies {
            let Some(mut case) = tally.rest else { continue };
            let domain = kind.domain.map(|domain| format!(" in {domain}")).unwrap_or_default();
            if case.count > 1 {
                case.name = format!("{} and {} later rows{domain}", case.name, case.count - 1);
            }
            self.add(case);
        }
    }
}

impl Sink for Ledger {
    fn take(&mut self, log: &str, judgements: &[Judgement]) -> Result<()> {
        judgements.iter().for_each(|judgement| self.add(log, judgement));
        Ok(())
    }
}

impl Ledger {
    fn add(&mut self, log: &str, judgement: &Judgement) {
        let Judgement { op, domain, verdict, .. } = judgement;
        let kind = Kind { op: op.clone(), domain: domain.clone(), verdict: *verdict as usize };
        let is_listed = self.admits(&kind, &judgement.reason);
        let case = || case(log, judgement, Status::of_row(*verdict, self.allow_outside));
        let tally = self.tallies.entry(kind).or_default();
        tally.rows += 1;
        match &mut tally.rest {
            _ if is_listed => self.listed.push(case()),
            Some(rest) => rest.count += 1,
            None => tally.rest = Some(case()),
        }
    }

    fn admits(&mut self, kind: &Kind, reason: &str) -> bool {
        let listed = &mut self.counts[kind.verdict];
        let has_new_cause = !reason.is_empty()
            && *listed < 2 * MAX_LISTED
            && self
                .causes
                .insert((kind.clone(), citations(reason).map(|(_, cited)| cited.line).collect_vec()));
        let is_admitted = *listed < MAX_LISTED || has_new_cause;
        *listed += usize::from(is_admitted);
        is_admitted
    }

    pub(super) fn evidence(&self, model: &Model) -> Evidence {
        let mut evidence = Evidence::default();
        let is_operation = |op: &&Name| model.operations.iter().any(|operation| operation.name == **op);
        for (Kind { op, domain, verdict }, tally) in &self.tallies {
            match (op.as_ref().filter(is_operation).zip(domain.as_ref()), Verdict::ALL[*verdict]) {
                (Some((op, domain)), Verdict::Pass) => evidence.entry(op, domain).rows += tally.rows,
                (Some((op, domain)), Verdict::Fail) => evidence.entry(op, domain).failures += tally.rows,
                (None, Verdict::Pass) if op.iter().all(|op| is_operation(&op)) => {
                    evidence.unplaced += tally.rows
                }
                _ => {}
            }
        }
        let broken = self.listed.iter().filter(|case| ["fail", "outside"].contains(&&*case.verdict));
        evidence.violations = broken.map(|case| case.reason.clone()).collect();
        evidence
    }
}

fn case(log: &str, judgement: &Judgement, status: Status) -> Case {
    let Judgement { row, line, op, verdict, domain, reason, .. } = judgement;
    let case = |name| Case::new(op.as_deref().unwrap_or(NO_OPERATION), name, verdict.word(), status);
    let case = match log {
        "" => case(format!("row {row}")),
        _ => case(format!("{log}, row {row}")).at(log, *line),
    };
    case.because(reason).with("domain", domain.as_deref().unwrap_or_default())
}
