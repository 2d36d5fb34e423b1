//! `run`: the calls as a log, with the shrunk failure in the place of the call that went wrong.

use super::Ledger;
use crate::Model;
use crate::domains::SplitOptions;
use crate::drive::Outcome;
use crate::report::{Case, Report, Status};

impl Report {
    pub fn add_run(&mut self, model: &Model, ledger: Ledger, outcome: &Outcome, split: &SplitOptions) {
        self.add_log(model, ledger, &outcome.summary, split);
        let totals = outcome.to_string();
        self.summary = totals.lines().filter(|line| !line.starts_with(' ')).map(str::to_owned).collect();
        self.cases.retain(|case| case.status < Status::Finding);
        if let Some((failure, last)) = outcome.failure.as_ref().and_then(|it| Some((it, it.steps.last()?))) {
            let case = Case::new(&last.op, "the shortest failing run", failure.cause.word(), Status::Finding);
            self.add(case.because(&failure.reason).with("run", failure.to_string().trim_end()));
        }
        self.detail("calls", outcome.calls);
        self.detail("runs", outcome.runs);
        self.detail("refusals", outcome.refusals);
        self.detail("never_called", &outcome.never_called);
        self.detail("failure", &outcome.failure);
    }
}
