//! The values behind a failure: those seen, and those that the spec allows.

use std::ops::ControlFlow;

use itertools::Itertools;
use zoracle_grammar::core::{Binder, Kind, Op, Shape, Term, Var};
use zoracle_solver::eval::{Coverage, Program};
use zoracle_solver::{Truth, Value};

use super::values::{MAX_LISTED, MAX_WHOLE, listed, show};
use crate::Model;
use crate::model::Operation;
use crate::oracle::Stepper;
use crate::oracle::case::{Case, Cell};
use crate::oracle::hidden::Narrower;
use crate::oracle::question::Question;
use crate::oracle::search::{self, Want};

/// So many solutions are gone through for the values that a result may have.
const MAX_SOLUTIONS: usize = 2000;

/// The frame of the question's narrower holds the values of the nearest case.
pub struct Evidence<'a, 'c> {
    pub stepper: &'a mut Stepper<'c>,
    pub model: &'c Model,
    pub operation: &'c Operation,
    pub question: Question,
    /// The operation's cases, one for each possible state.
    pub cases: Vec<&'a Case<'a>>,
}

impl Evidence<'_, '_> {
    /// Values that a result may have, and whether they are all. The other results may be `freed` too.
    pub fn allowed(&mut self, var: &Var, freed: bool) -> Option<(Vec<Value>, bool)> {
        let (slot, mut values, mut is_all, mut seen) = (self.slot(var)?, Vec::new(), true, 0);
        let search = self.stepper.search(self.cases[0].op());
        for case in &self.cases {
            search.load_case(&case.without(self.operation, |role| freed && role.is_result()));
            search.frame.unset(slot);
            let coverage = search.solve(Question::Step, Want::All, |frame| {
                values.extend(frame.get(slot).filter(|value| !values.contains(*value)).cloned());
                seen += 1;
                if values.len() > MAX_LISTED || seen > MAX_SOLUTIONS {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            is_all &= coverage == Coverage::Complete;
        }
        values.sort();
        // The search knows nothing of the facts about symbols, which may rule some of several values out.
        let is_sure =
            self.cases[0].cells.iter().all(|cell| cell.hidden().is_none()) || is_all && values.len() == 1;
        (is_sure && !values.is_empty()).then_some((values, is_all))
    }

    /// `, with a = 1, f x = 2`: the variables and applications in the terms. One that differs
    /// among the possible states shows all its values.
    pub fn values_seen(&mut self, terms: &[Term], except: Option<&Var>) -> String {
        let is_shown = |part: &&Term| match part.kind() {
            Kind::Var(var) => Some(var) != except,
            Kind::Op(op, _) => matches!(op, Op::Apply | Op::Card) && !part.free_vars().is_empty(),
            _ => false,
        };
        let whole = Term::and(terms.to_vec());
        let is_free = |part: &&Term| part.free_vars().iter().all(|var| whole.mentions(var));
        let parts = whole.subterms().into_iter().filter(is_shown).filter(is_free).unique().collect_vec();
        let is_applied = |part: &Term| parts.iter().any(|other| other.children().next() == Some(part));
        let seen = parts.iter().filter_map(|part| {
            let values = self.possible(part)?;
            let texts = values.iter().take(MAX_LISTED + 1).map(|value| self.show(part, value)).collect_vec();
            let is_noise = is_applied(part)
                && (values.len() > 1 || values[0].as_set().is_some_and(|set| set.len() > MAX_WHOLE));
            (!is_noise)
                .then(|| format!("{} = {}", part.display(self.model.spec()), listed(&texts, "or", true)))
        });
        let seen = seen.collect_vec();
        if seen.is_empty() { String::new() } else { format!(", with {}", seen.join(", ")) }
    }

    /// The values that a term has in the possible states.
    pub fn possible(&mut self, term: &Term) -> Option<Vec<Value>> {
        let cell = |case: &Case, var: &Var| Some(case.cells[self.slot(var)?].clone());
        if let [case] = self.cases[..] {
            let is_hidden =
                term.free_vars().iter().any(|var| matches!(cell(case, var), Some(Cell::Hidden(_))));
            return if is_hidden { None } else { Some(vec![self.narrower().value(term)??]) };
        }
        let (cases, narrower) = (self.cases.clone(), self.narrower());
        let nearest = narrower.snapshot();
        let in_case = |case: &Case| {
            narrower.load(case);
            narrower.value(term)?
        };
        let values: Option<Vec<Value>> = cases.into_iter().map(in_case).collect();
        narrower.restore(&nearest);
        Some(values?.into_iter().sorted().dedup().collect())
    }

    /// The smallest part of an untrue conjunct that has no value, if that is why it is untrue.
    pub fn undefined_part(&mut self, fault: &Term) -> Option<Term> {
        if fault.is_total()
            || matches!(fault.kind(), Kind::Bind(..))
            || self.narrower().truth(fault) == Some(Truth::False)
        {
            return None;
        }
        let inner = fault.children().find_map(|child| self.undefined_part(child));
        inner.or_else(|| (self.narrower().value(fault) == Some(None)).then(|| fault.clone()))
    }

    /// ` for x = 3`, for a false `∀`.
    pub fn counterexample(&mut self, fault: &Term) -> String {
        let Kind::Bind(Binder::Forall, scope) = fault.kind() else { return String::new() };
        let vars = [&scope.vars, fault.free_vars()].concat();
        let program = Program::new(&self.model.theory, &vars);
        let (mut frame, narrower) = (program.frame(), &*self.narrower());
        let values =
            scope.vars.iter().map(|_| None).chain(fault.free_vars().iter().map(|var| narrower.get(var)));
        search::load(&program, &mut frame, values, &[]);
        let breach = Term::and([scope.guard.clone(), scope.body.not_true()]);
        let mut words = String::new();
        program.plan(&breach, &(0..scope.vars.len()).collect_vec(), &[]).solve(&mut frame, |frame| {
            let value = |(slot, var): (usize, &Var)| {
                Some(format!("{} = {}", var.name, self.show(&Term::var(var), frame.get(slot)?)))
            };
            words = format!(" for {}", scope.vars.iter().enumerate().filter_map(value).join(", "));
            ControlFlow::Break(())
        });
        words
    }

    fn show(&self, term: &Term, value: &Value) -> String {
        let declared = term
            .as_var()
            .and_then(|var| self.slot(var))
            .map(|slot| self.operation.variables[slot].shape.clone());
        show(self.model.spec(), value, term.ty(), &declared.unwrap_or_else(|| Shape::of_type(term.ty())))
    }

    pub fn recorded(&self, var: &Var) -> Option<&Value> {
        self.cases[0].cells[self.slot(var)?].value()
    }

    pub fn slot(&self, var: &Var) -> Option<usize> {
        self.operation.variables.iter().position(|each| each.var == *var)
    }

    pub fn narrower(&mut self) -> &mut Narrower {
        &mut self.stepper.reducer(self.cases[0].op(), self.question).narrower
    }
}
