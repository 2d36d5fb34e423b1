//! Why a row does not pass: its verdict, and a reason that names only the conjuncts at fault.

mod blame;
mod evidence;
mod values;
mod wording;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::Var;

use super::case::Case;
use super::hidden::{Admission, Clash, Knowledge};
use super::observer::Observer;
use super::question::Question;
use super::{Judgement, Stepper, Verdict};
use crate::model::Role;
use crate::rows::{Call, OpId, Row};

pub use values::{contrast, numbered, show};
use wording::describe;

pub struct Diagnosis {
    pub verdict: Verdict,
    /// The operation that comes nearest to explaining the row.
    pub op: OpId,
    pub reason: String,
    /// The operation's variables on which the reason rests.
    pub concerned: Vec<Var>,
    /// Whether the call starts from a valid state, inside the precondition.
    pub is_in_domain: bool,
}

/// A row that none of its cases explains.
pub struct Failure<'a, 'c> {
    pub stepper: &'a mut Stepper<'c>,
    pub knowledge: &'a mut Knowledge,
    pub refused: bool,
    pub allow_outside: bool,
    /// What the row clashes with, if it takes more than the known values to rule it out.
    pub clash: Clash,
}

impl Failure<'_, '_> {
    /// There must be at least one case.
    pub fn diagnose(mut self, cases: &[Case]) -> Diagnosis {
        let mut cases = cases.to_vec();
        for (question, opening) in
            [(Question::ValidBefore, "the state before"), (Question::ValidResults, "a result")]
        {
            let mut known = FxHashMap::default();
            let (valid, invalid): (Vec<_>, Vec<_>) = cases.into_iter().partition(|case| {
                let case = self.recorded(case);
                *known
                    .entry((case.op(), case.cells.clone()))
                    .or_insert_with(|| !self.stepper.rules_out(&case, question, self.knowledge))
            });
            if valid.is_empty() {
                let case = self.recorded(&invalid[0]);
                let diagnosis = describe(self.stepper, &[case], question, &Clash::default());
                return diagnosis.opening(Verdict::Fail, &format!("{opening} is not valid: "));
            }
            cases = valid;
        }
        if self.refused { self.wrong_refusal(&cases) } else { self.wrong_call(&cases) }
    }

    /// The case without what earlier rows show of the state, and without the outputs of a refused call.
    fn recorded<'r>(&self, case: &Case<'r>) -> Case<'r> {
        let operation = self.stepper.catalog.operation(case.op());
        let mut recorded = Case::alone(case.call, case.carriers);
        let constants = operation.with_role(Role::Constant).count();
        recorded.cells[..constants].clone_from_slice(&case.cells[..constants]);
        recorded.without(operation, |role| self.refused && role == Role::Output)
    }

    fn wrong_refusal(&mut self, cases: &[Case]) -> Diagnosis {
        if cases.iter().all(|case| self.stepper.rules_out(case, Question::Stay, self.knowledge)) {
            let diagnosis = describe(self.stepper, cases, Question::Stay, &self.clash);
            return diagnosis.opening(Verdict::Fail, "the call was refused, but the state changed: ");
        }
        let calls = cases.iter().map(|case| self.without_results(case)).collect_vec();
        let diagnosis = describe(self.stepper, &calls, Question::Refusal, &self.clash);
        diagnosis.opening(Verdict::Fail, "the call was refused, but its precondition holds")
    }

    fn wrong_call(&mut self, cases: &[Case]) -> Diagnosis {
        let (mut inside, mut outside, mut doubt, mut clash) =
            (Vec::new(), Vec::new(), None, Clash::default());
        for case in cases {
            let call = self.without_results(case);
            match self.stepper.ask(&call, Question::Step, self.knowledge) {
                Admission::Fits(_) => inside.push(case.clone()),
                Admission::Unknown(reason) => doubt = Some((case.clone(), reason)),
                Admission::Clash(found) => {
                    outside.push(call);
                    clash = found;
                }
            }
        }
        match doubt {
            _ if !inside.is_empty() => describe(self.stepper, &inside, Question::Step, &self.clash),
            Some((case, reason)) => {
                let verdict = if self.allow_outside { Verdict::Unknown } else { Verdict::Fail };
                let diagnosis = describe(self.stepper, &[case], Question::Step, &self.clash);
                Diagnosis { is_in_domain: false, ..diagnosis }.opening(
                    verdict,
                    &format!("whether the precondition holds is undecided ({reason}), but "),
                )
            }
            None if outside[0].op() == self.stepper.catalog.init() => {
                describe(self.stepper, &outside, Question::Step, &clash)
            }
            None => describe(self.stepper, &outside, Question::Step, &clash)
                .opening(Verdict::Outside, "the call was accepted, but its precondition does not hold: "),
        }
    }

    fn without_results<'r>(&self, case: &Case<'r>) -> Case<'r> {
        case.without(self.stepper.catalog.operation(case.op()), Role::is_result)
    }
}

impl Diagnosis {
    pub fn judgement(
        &self,
        row: &Row,
        cases: &[Case],
        stepper: &mut Stepper,
        observer: &mut Observer,
    ) -> Judgement {
        let reason = match row.named {
            Some(_) => self.reason.clone(),
            None => format!(
                "no operation explains the row; as {}: {}",
                stepper.catalog.name(self.op),
                self.reason
            ),
        };
        let mut judgement = Judgement::new(stepper.catalog, row, None, self.verdict, reason);
        if let ([case], Verdict::Fail, true) = (cases, self.verdict, self.is_in_domain) {
            stepper.search(case.op()).load_case(case);
            observer.observe(stepper, case.op(), &mut judgement);
        }
        judgement
    }

    /// The row as a call of the nearest operation.
    pub fn call<'r>(&self, row: &'r Row) -> &'r Call {
        row.calls
            .iter()
            .flatten()
            .find(|call| call.op == self.op)
            .expect("the diagnosis is of one of the calls")
    }

    fn opening(self, verdict: Verdict, words: &str) -> Diagnosis {
        Diagnosis { verdict, reason: format!("{words}{}", self.reason), ..self }
    }
}

/// The reason for a row that is right by itself, but not with the constants that earlier rows need.
pub fn against_earlier_rows(
    stepper: &mut Stepper,
    cases: &[Case],
    refused: bool,
    clash: &Clash,
) -> Diagnosis {
    let diagnosis = describe(stepper, cases, Question::of_row(refused), clash);
    let is_of_sets = clash.earlier.iter().any(|(_, fact)| fact.free_vars().is_empty());
    let subject = if is_of_sets { "constants and given sets" } else { "constants" };
    let ending = if refused { ": the call was refused, but its precondition holds" } else { ": " };
    diagnosis.opening(
        Verdict::Fail,
        &format!("no value of the {subject} fits this row and the earlier ones{ending}"),
    )
}
