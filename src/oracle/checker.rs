//! Judging each row by itself.

use std::borrow::Cow;

use itertools::Itertools;
use zoracle_grammar::core::Var;
use zoracle_solver::Value;

use super::case::{Case, missing_constants};
use super::explain::{self, Diagnosis, Failure};
use super::hidden::{Admission, Clash, Knowledge, Members, Residue, confined};
use super::observer::Observer;
use super::question::Question;
use super::shortcut::Shortcuts;
use super::{Engine, Judgement, Options, Stepper, Verdict};
use crate::rows::{Call, Catalog, OpId, Row};

/// Judges the rows of one log, in order. They are independent, except that a loose constant or a
/// given set that they do not carry has one value for them all.
///
/// ```
/// use zoracle::oracle::{Checker, Options, Verdict};
/// use zoracle::rows::{Catalog, LogOptions, Messages};
///
/// let spec = r"\begin{schema}{Next} n?, m! : \nat \where m! = n? + 1 \end{schema}";
/// let model = zoracle::Model::from_text(spec, &Default::default())?;
/// let catalog = Catalog::new(&model);
/// let row = Messages::new(&catalog, &LogOptions::default())?.read(0, r#"{"n?": 1, "m!": 3}"#);
///
/// let judgement = Checker::new(&catalog, Options::default()).judge(&row);
/// assert_eq!(judgement.verdict, Verdict::Fail);
/// assert!(judgement.reason.contains("got 3, allowed 2"));
/// # Ok::<(), zoracle::Error>(())
/// ```
pub struct Checker<'c> {
    stepper: Stepper<'c>,
    observer: Observer<'c>,
    options: Options<'c>,
    /// What the rows that passed show of the constants and the given sets.
    knowledge: Knowledge,
    shortcuts: Shortcuts,
}

/// As much of what earlier rows show as another thread can use.
#[derive(Clone)]
pub(super) struct Settled {
    /// The constants and carriers that can have no other value.
    constants: Vec<(Var, Value)>,
    carriers: Vec<(Var, Value)>,
    members: Members,
}

impl<'c> Checker<'c> {
    pub fn new(catalog: &'c Catalog<'c>, options: Options<'c>) -> Checker<'c> {
        Checker {
            stepper: Stepper::new(catalog, options.engine),
            observer: Observer::new(options),
            options,
            knowledge: Knowledge::new(catalog),
            shortcuts: Shortcuts::default(),
        }
    }

    pub fn judge(&mut self, row: &Row) -> Judgement {
        let carriers = self.knowledge.carriers(&row.carriers);
        let judgement = self.judge_at_once(row, &self.constants(), &carriers);
        let judgement = judgement.unwrap_or_else(|| self.judge_with_earlier_rows(row, &carriers));
        self.stepper.with_members(judgement, row, &carriers, &mut self.knowledge)
    }

    pub(super) fn settled(&self) -> Settled {
        Settled {
            constants: self.constants(),
            carriers: self.knowledge.carriers(&[]),
            members: self.knowledge.members.clone(),
        }
    }

    pub(super) fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    fn constants(&self) -> Vec<(Var, Value)> {
        let loose = self.stepper.catalog.model().theory.loose().iter().map(|constant| &constant.var);
        loose.filter_map(|var| Some((var.clone(), self.knowledge.cell(var).value()?.clone()))).collect()
    }

    /// The verdict, unless it may depend on more of the earlier rows than is `settled`, or bear on later ones.
    pub(super) fn judge_apart(&mut self, row: &Row, settled: &Settled) -> Option<Judgement> {
        let carriers = match row.carriers.is_empty() {
            true => Cow::from(&settled.carriers),
            false => {
                row.carriers.iter().chain(&settled.carriers).unique_by(|(set, _)| set).cloned().collect()
            }
        };
        if settled.members.open(&carriers).next().is_none() {
            return self.judge_at_once(row, &settled.constants, &carriers);
        }
        // A set that is about to be settled may tell the row's domain and goals.
        if self.options.coverage.is_some()
            || !settled.members.new_in(self.stepper.catalog, row, &carriers).is_empty()
        {
            return None;
        }
        let judgement = self.judge_at_once(row, &settled.constants, &carriers);
        judgement.filter(|judgement| judgement.domain.is_some() || !self.observer.watches(row))
    }

    /// A pass that the evaluator finds, or any verdict on a row that needs no constant or set of the log's.
    fn judge_at_once(
        &mut self,
        row: &Row,
        constants: &[(Var, Value)],
        carriers: &[(Var, Value)],
    ) -> Option<Judgement> {
        let calls = row.calls.as_deref().unwrap_or_default();
        let catalog = self.stepper.catalog;
        let value =
            |constant: &Var| constants.iter().find(|(var, _)| var == constant).map(|(_, value)| value);
        let missing = || calls.iter().flat_map(|call| missing_constants(catalog.operation(call.op), call));
        let is_auto = self.options.engine == Engine::Auto;
        if let [call] = calls
            && (is_auto || missing().next().is_none() && carriers.len() == row.carriers.len())
            && missing().all(|(_, constant)| value(constant).is_some())
        {
            let variables = catalog.operation(call.op).variables.iter().zip(&call.values);
            let search = self.stepper.search(call.op);
            search.load(
                variables.map(|(each, recorded)| recorded.as_ref().or_else(|| value(&each.var))),
                carriers,
            );
            if search.exists(Question::of_row(row.refused)) == Some(true) {
                // The other engine takes from this only that no set of the log's matters to the row.
                return Some(if is_auto { self.pass(row, Some(call.op)) } else { self.judge_alone(row) });
            }
        }
        let is_alone =
            missing().next().is_none() && self.knowledge.members.open(&row.carriers).next().is_none();
        (is_alone || calls.is_empty()).then(|| self.judge_alone(row))
    }

    /// The verdict if each constant and set that the row does not carry may have any value.
    pub(super) fn judge_alone(&mut self, row: &Row) -> Judgement {
        let calls = match &row.calls {
            Ok(calls) => calls,
            Err(cause) => return self.judgement(row, None, Verdict::Unreadable, cause.clone()),
        };
        let cases = calls.iter().map(|call| Case::alone(call, &row.carriers)).collect_vec();
        let (mut passing, mut doubt, mut clash) = (Vec::new(), None, Clash::default());
        let knowledge = &mut Knowledge::default();
        for case in &cases {
            match self.stepper.ask(case, Question::of_row(row.refused), knowledge) {
                Admission::Fits(_) => passing.push(case),
                Admission::Clash(found) => clash = found,
                Admission::Unknown(reason) => doubt = Some(reason),
            }
        }
        match doubt {
            _ if !passing.is_empty() => self.pass_as(row, &passing),
            Some(reason) => self.judgement(row, None, Verdict::Unknown, reason),
            None => {
                let (refused, allow_outside) = (row.refused, self.options.allow_outside);
                let failure =
                    Failure { stepper: &mut self.stepper, knowledge, refused, allow_outside, clash };
                let diagnosis = failure.diagnose(&cases);
                self.fail(row, &cases, diagnosis)
            }
        }
    }

    fn judge_with_earlier_rows(&mut self, row: &Row, carriers: &[(Var, Value)]) -> Judgement {
        let calls = row.calls.as_deref().unwrap_or_default();
        let cases = calls.iter().map(|call| self.with_constants(call, carriers)).collect_vec();
        if let ([case], Engine::Auto) = (cases.as_slice(), self.options.engine) {
            let search = self.stepper.search(case.op());
            search.load_case(case);
            if self.shortcuts.lets_through(search, case.op(), Question::of_row(row.refused)) {
                return self.pass(row, Some(case.op()));
            }
        }
        let reduce = |case| {
            Some((case, self.stepper.reduce(case, Question::of_row(row.refused), &mut self.knowledge)?))
        };
        let (open, residues): (Vec<&Case>, Vec<Residue>) = cases.iter().filter_map(reduce).unzip();
        let admission = if open.is_empty() {
            Admission::Clash(Clash::default())
        } else {
            self.learn(row, open[0], residues)
        };
        self.shortcuts.conclude(matches!(admission, Admission::Fits(_)));
        match admission {
            Admission::Fits(_) => self.pass_as(row, &open),
            Admission::Unknown(reason) => {
                self.fault_alone(row).unwrap_or_else(|| self.judgement(row, None, Verdict::Unknown, reason))
            }
            Admission::Clash(mut clash) => self.fault_alone(row).unwrap_or_else(|| {
                let settled = missing_constants(self.stepper.catalog.operation(calls[0].op), &calls[0]);
                let sets = carriers[row.carriers.len()..].iter().map(|(set, _)| set);
                let settled = settled.map(|(_, constant)| constant).chain(sets);
                clash.earlier.extend(settled.filter_map(|symbol| self.knowledge.equation(symbol)));
                let diagnosis = explain::against_earlier_rows(&mut self.stepper, &cases, row.refused, &clash);
                self.fail(row, &cases, diagnosis)
            }),
        }
    }

    /// The verdict on a row that no value of the constants fits, whatever came before it.
    fn fault_alone(&mut self, row: &Row) -> Option<Judgement> {
        let is_ruled_out = |call| {
            let case = Case::alone(call, &row.carriers);
            self.stepper.rules_out(&case, Question::of_row(row.refused), &mut Knowledge::default())
        };
        row.calls.iter().flatten().all(is_ruled_out).then(|| self.judge_alone(row))
    }

    fn with_constants<'r>(&self, call: &'r Call, carriers: &'r [(Var, Value)]) -> Case<'r> {
        let mut case = Case::alone(call, carriers);
        for (slot, constant) in missing_constants(self.stepper.catalog.operation(call.op), call) {
            case.cells[slot] = self.knowledge.cell(constant);
        }
        case
    }

    /// Takes on what the row shows of the constants, if that fits. One of the residues must hold.
    fn learn(&mut self, row: &Row, case: &Case, residues: Vec<Residue>) -> Admission {
        let Stepper { catalog, solver, .. } = &mut self.stepper;
        let residues = residues.into_iter().map(|residue| Residue { cells: Vec::new(), ..residue }).collect();
        let mut facts = Residue::either(residues, &[], catalog.model().spec(), &mut self.knowledge).facts;
        let mut globals = case.globals(catalog.operation(case.op()));
        if !row.carriers.is_empty() {
            // The sets are this row's alone, while what it shows of the constants holds for every row.
            if let admission @ (Admission::Clash(_) | Admission::Unknown(_)) =
                Knowledge::default().admit(solver, &facts, &globals)
            {
                return admission;
            }
            facts = confined(catalog.model().spec(), &facts, &row.carriers);
            row.carriers.iter().for_each(|(set, _)| _ = globals.remove(set));
        }
        let admission = self.knowledge.learn(solver, facts, &globals, row.number);
        if self.knowledge.is_untidy(0) {
            self.knowledge.tidy(std::iter::empty());
        }
        admission
    }

    fn pass_as(&mut self, row: &Row, cases: &[&Case]) -> Judgement {
        let only = cases.iter().exactly_one().ok();
        only.iter().for_each(|case| self.stepper.search(case.op()).load_case(case));
        self.pass(row, only.map(|case| case.op()))
    }

    /// The row's values stand in the frame of the one operation that explains it.
    fn pass(&mut self, row: &Row, op: Option<OpId>) -> Judgement {
        let mut judgement = self.judgement(row, op, Verdict::Pass, String::new());
        if let Some(op) = op.filter(|_| self.observer.watches(row)) {
            self.observer.observe(&mut self.stepper, op, &mut judgement);
        }
        judgement
    }

    fn fail(&mut self, row: &Row, cases: &[Case], diagnosis: Diagnosis) -> Judgement {
        diagnosis.judgement(row, cases, &mut self.stepper, &mut self.observer)
    }

    fn judgement(&self, row: &Row, op: Option<OpId>, verdict: Verdict, reason: String) -> Judgement {
        Judgement::new(self.stepper.catalog, row, op, verdict, reason)
    }
}
