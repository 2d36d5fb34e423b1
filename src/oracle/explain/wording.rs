//! Putting a failure into words.

use itertools::Itertools;
use zoracle_grammar::core::{Substitution, Term, Var};
use zoracle_solver::eval::truth;
use zoracle_solver::{Assignment, Session, Truth};

use super::Diagnosis;
use super::blame::{Blame, is_guard};
use super::evidence::Evidence;
use super::values::{MAX_LISTED, contrast, listed, numbered, shortened};
use crate::Model;
use crate::model::Role;
use crate::oracle::case::Case;
use crate::oracle::hidden::Clash;
use crate::oracle::question::{Question, other_side};
use crate::oracle::{Stepper, Verdict};

/// So many faults are named, and so many possible states are searched for the nearest.
const MAX_FAULTS: usize = 4;
const MAX_CASES: usize = 8;

/// A `fail`, in terms of the case that comes nearest to answering the question. For a refusal, which
/// has no conjunct at fault, the reason is just a clause with the values that meet the precondition.
pub fn describe(stepper: &mut Stepper, cases: &[Case], question: Question, clash: &Clash) -> Diagnosis {
    let asked = if question == Question::Refusal { Question::Step } else { question };
    let firsts = cases.iter().unique_by(|case| case.op()).chain(cases.iter().skip(1).take(MAX_CASES));
    let blamed = firsts.map(|case| {
        let narrower = &mut stepper.reducer(case.op(), asked).narrower;
        narrower.load(case);
        (case.op(), Blame::of(narrower, &narrower.predicate.clone()), narrower.snapshot())
    });
    let (op, blame, values) = blamed.min_by_key(|(_, blame, _)| blame.distance()).expect("there is a case");
    stepper.reducer(op, asked).narrower.restore(&values);
    let (model, operation) = (stepper.catalog.model(), stepper.catalog.operation(op));
    let cases = cases.iter().filter(|case| case.op() == op).collect();
    let mut evidence = Evidence { stepper, model, operation, question: asked, cases };
    let (mut reason, grounds) = evidence.reason(blame, clash, question == Question::Refusal);
    reason += &clash.words(model);
    let concerned = operation
        .variables
        .iter()
        .map(|each| &each.var)
        .filter(|var| grounds.iter().any(|term| term.mentions(var)))
        .cloned()
        .collect();
    Diagnosis {
        verdict: Verdict::Fail,
        op,
        reason,
        concerned,
        is_in_domain: question != Question::ValidBefore,
    }
}

impl Clash {
    /// What the row and the earlier ones need of the constants and sets, or else just which rows those are.
    pub fn words(&self, model: &Model) -> String {
        let is_of_constants = |fact: &Term| fact.free_vars().iter().all(Var::is_global);
        if !self.new.iter().chain(self.earlier.iter().map(|(_, fact)| fact)).all(is_of_constants) {
            let rows = self.earlier.iter().map(|(row, _)| *row).dedup().tail(MAX_LISTED).collect_vec();
            return match rows.is_empty() {
                true => String::new(),
                false => format!("; no hidden values fit both this row and {}", numbered(&rows)),
            };
        }
        let is_open = |fact: &&Term| {
            !fact.free_vars().is_empty()
                || !self.earlier.is_empty() && truth(&model.theory, fact, &Assignment::new()) != Truth::True
        };
        let text = |fact: &Term| shortened(fact.display(model.spec()).to_string());
        let new = self
            .new
            .iter()
            .filter(is_open)
            .take(MAX_FAULTS)
            .map(|fact| format!("; this needs {}", text(fact)));
        let earlier =
            self.earlier.iter().filter(|(_, fact)| model.theory.constraints().all(|axiom| axiom != fact));
        let earlier = earlier.unique().tail(MAX_FAULTS).map(|(row, fact)| match row {
            0 => format!("; the initial state needs {}", text(fact)),
            _ => format!("; row {row} needs {}", text(fact)),
        });
        new.chain(earlier).collect()
    }
}

impl Evidence<'_, '_> {
    /// The words, and the conjuncts on which they rest.
    fn reason(&mut self, blame: Blame, clash: &Clash, refused: bool) -> (String, Vec<Term>) {
        let (own, context): (Vec<_>, Vec<_>) =
            blame.others.into_iter().partition(|term| !self.is_context(term));
        let guards = own.iter().filter(|term| is_guard(term)).cloned().collect_vec();
        if refused {
            let grounds = if guards.is_empty() { own } else { guards };
            return (self.values_seen(&grounds, None), grounds);
        }
        if blame.faults.is_empty() {
            let clashing = self.clashing([context, own].concat(), clash);
            let cited = clashing.iter().map(|term| self.model.cite(term)).collect_vec();
            let words = match cited.as_slice() {
                [] => "the predicate cannot be true".into(),
                [only] => format!("{only} cannot be true"),
                all => format!("{} cannot all be true", listed(all, "and", true)),
            };
            return (words + &self.values_seen(&clashing, None), clashing);
        }
        let mut faults = self.first_causes(blame.faults);
        faults.extend(blame.alternatives.into_iter().filter(is_guard));
        let faults = faults.into_iter().unique().collect_vec();
        let is_before = |var: &Var| self.slot(var).is_some() && Role::of(var) == Role::Before;
        let shows_state = faults.iter().flat_map(Term::free_vars).any(is_before);
        let grounds = if shows_state || self.question != Question::Step { Vec::new() } else { guards };
        let mut words = faults.iter().take(MAX_FAULTS).map(|fault| self.fault(fault, &grounds)).join("; ");
        if faults.len() > MAX_FAULTS {
            words += &format!("; and {} more", faults.len() - MAX_FAULTS);
        }
        // A result that the row does not record came from the equations for it.
        let is_derived = |var: &&Var| Role::of(var).is_result() && self.recorded(var).is_none();
        let derived = faults.iter().flat_map(Term::free_vars).filter(is_derived).collect_vec();
        let sources =
            own.into_iter().filter(|term| derived.iter().any(|var| term.mentions(var))).collect_vec();
        (words, [faults, grounds, sources].concat())
    }

    /// The faults without those that may only follow from others.
    fn first_causes(&mut self, mut faults: Vec<Term>) -> Vec<Term> {
        let mut prefer = |is_cause: &mut dyn FnMut(&Term) -> bool| {
            if faults.iter().any(&mut *is_cause) {
                faults.retain(is_cause);
            }
        };
        prefer(&mut is_guard);
        prefer(&mut |fault| self.undefined_part(fault).is_none());
        faults
    }

    /// A minimal set of the conjuncts that cannot be true together with the known values and the
    /// earlier facts, or all of them if none is found.
    fn clashing(&self, conjuncts: Vec<Term>, clash: &Clash) -> Vec<Term> {
        let (case, spec) = (self.cases[0], self.model.spec());
        let known = self.operation.variables.iter().zip(&case.cells);
        let known: Substitution = known
            .filter_map(|(each, cell)| Some((each.var.clone(), cell.term(spec, &each.var.ty)?)))
            .collect();
        let revealed = case
            .revealed
            .iter()
            .map(|(slot, term)| term.equals(&known[&self.operation.variables[*slot].var]));
        let given = clash.earlier.iter().map(|(_, fact)| fact.clone()).chain(revealed).collect_vec();
        let closed = conjuncts.iter().map(|conjunct| conjunct.substitute(&known)).collect_vec();
        let core = Session::new(&self.model.theory, &[], &given, &self.model.solver).explain(&closed);
        conjuncts
            .into_iter()
            .zip(&closed)
            .filter(|(_, closed)| core.contains(closed))
            .map(|(conjunct, _)| conjunct)
            .unique()
            .collect()
    }

    fn fault(&mut self, fault: &Term, grounds: &[Term]) -> String {
        let cited = self.model.cite(fault);
        let terms = [std::slice::from_ref(fault), grounds].concat();
        if let Some(part) = self.undefined_part(fault) {
            return format!(
                "{cited}: {} is undefined{}",
                part.display(self.model.spec()),
                self.values_seen(&terms, None)
            );
        }
        let results =
            fault.free_vars().iter().filter(|var| Role::of(var).is_result() && self.recorded(var).is_some());
        let result = results.min_by_key(|var| other_side(fault, var).is_none());
        match result.and_then(|var| Some((var, self.wrong_result(fault, var)?))) {
            Some((var, words)) => format!("{cited}: {words}{}", self.values_seen(&terms, Some(var))),
            None => {
                format!("{cited} is false{}{}", self.counterexample(fault), self.values_seen(&terms, None))
            }
        }
    }

    /// `got 1, allowed 2`.
    fn wrong_result(&mut self, fault: &Term, var: &Var) -> Option<String> {
        let got = self.recorded(var)?.clone();
        let searched = (self.question == Question::Step)
            .then(|| self.allowed(var, false).or_else(|| self.allowed(var, true)));
        let searched = searched.flatten().filter(|(allowed, _)| !allowed.contains(&got));
        let by_equation = || {
            let side = other_side(fault, var)?;
            let values = self.possible(side).filter(|values| !values.contains(&got));
            Some((values.or_else(|| Some(vec![self.narrower().value(side)??]))?, true))
        };
        let (allowed, is_all) = searched.or_else(by_equation)?;
        let subject =
            if other_side(fault, var).is_some() { String::new() } else { format!("for {}, ", var.name) };
        let shape = &self.operation.variables[self.slot(var)?].shape;
        Some(subject + &contrast(self.model.spec(), &got, &allowed, is_all, &var.ty, shape))
    }

    fn is_context(&self, conjunct: &Term) -> bool {
        self.model.is_context(conjunct)
            || self.operation.context.contains(conjunct)
            || conjunct.free_vars().iter().all(Var::is_global)
    }
}
