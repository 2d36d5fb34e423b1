//! Deciding facts about symbols: by the evaluator where it can, and otherwise by the solver.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Term, Type, Var};
use zoracle_solver::eval::{Coverage, Program, truth};
use zoracle_solver::{Assignment, Outcome, Session, Truth, Value};

use super::members::named_in;
use crate::Model;
use crate::oracle::Engine;

/// Beyond so many unknown symbols, the solver does better than trying their values in turn. Those of
/// one row mostly follow from equations, while those of several rows are mostly choices.
const MAX_PLANNED: usize = 12;
const MAX_PLANNED_ACROSS_ROWS: usize = 2;
/// The evaluator's budget, and the solver's, for a question that is only worth a brief search.
const HASTY_STEPS: u32 = 20_000;
const HASTY_SOLVER_STEPS: u64 = 200_000;
/// So many of the solver's answers are remembered.
const MAX_REMEMBERED: usize = 1024;

/// Each question gets a fresh session, so an answer does not depend on the rows that came before it.
pub struct Solver<'c> {
    pub model: &'c Model,
    pub engine: Engine,
    effort: Effort,
    answers: FxHashMap<(Vec<Term>, Effort), Outcome>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effort {
    /// The cheap engines, for a while.
    Hasty,
    /// The same without proofs, for facts that rest on a guess and so prove nothing.
    Hopeful,
    Full,
}

impl<'c> Solver<'c> {
    pub fn new(model: &'c Model, engine: Engine) -> Solver<'c> {
        Solver { model, engine, effort: Effort::Full, answers: FxHashMap::default() }
    }

    /// Can the facts be true together, with the values in `fixed`? A witness gives the other
    /// symbols, and the carriers that mattered.
    pub fn solve(&mut self, facts: &[Term], fixed: &Assignment) -> Outcome {
        self.solve_for(&[], facts, fixed)
    }

    /// As [`solve`](Self::solve), with no more than this effort.
    pub fn attempt(&mut self, facts: &[Term], fixed: &Assignment, effort: Effort) -> Outcome {
        self.with_effort(effort, |solver| solver.solve(facts, fixed))
    }

    /// As [`attempt`](Self::attempt), for facts from several rows.
    pub fn attempt_across_rows(&mut self, facts: &[Term], fixed: &Assignment, effort: Effort) -> Outcome {
        self.with_effort(effort, |solver| solver.answer(&[], facts, fixed, MAX_PLANNED_ACROSS_ROWS))
    }

    /// As [`solve`](Self::solve), with values for these symbols even if no fact mentions them.
    pub fn solve_for(&mut self, wanted: &[Var], facts: &[Term], fixed: &Assignment) -> Outcome {
        self.answer(wanted, facts, fixed, MAX_PLANNED)
    }

    fn answer(&mut self, wanted: &[Var], facts: &[Term], fixed: &Assignment, max_planned: usize) -> Outcome {
        let symbols = wanted.iter().chain(facts.iter().flat_map(Term::free_vars)).unique();
        let is_open = |var: &&Var| !fixed.contains_key(var) && self.model.theory.recursive(var).is_none();
        let symbols = symbols.filter(is_open).cloned().collect_vec();
        let is_small = self.engine == Engine::Auto && symbols.len() <= max_planned;
        let planned = is_small.then(|| self.by_evaluator(facts, &symbols, fixed)).flatten();
        let mut outcome = planned.unwrap_or_else(|| self.by_solver(facts, &symbols, fixed));
        if let Outcome::Witness(witness) = &mut outcome {
            witness
                .retain(|var, _| symbols.contains(var) || carried(var).is_some() && !fixed.contains_key(var));
        }
        outcome
    }

    /// Whether the facts are shown not to be true together.
    pub fn refutes(&mut self, facts: &[Term], fixed: &Assignment, effort: Effort) -> bool {
        matches!(self.attempt_across_rows(facts, fixed, effort), Outcome::Impossible(_))
    }

    fn with_effort(&mut self, effort: Effort, solve: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.effort = effort;
        let outcome = solve(self);
        self.effort = Effort::Full;
        outcome
    }

    fn by_evaluator(&self, facts: &[Term], symbols: &[Var], fixed: &Assignment) -> Option<Outcome> {
        let guessed = || self.plan(facts, symbols, &self.named_carriers(facts, fixed)?);
        self.plan(facts, symbols, fixed)
            .or_else(|| guessed().filter(|outcome| matches!(outcome, Outcome::Witness(_))))
    }

    fn by_solver(&mut self, facts: &[Term], symbols: &[Var], fixed: &Assignment) -> Outcome {
        match self.decide(facts, symbols, fixed) {
            Outcome::Unknown(reason) => {
                self.without_theorems(facts, fixed).unwrap_or(Outcome::Unknown(reason))
            }
            outcome => outcome,
        }
    }

    fn plan(&self, facts: &[Term], symbols: &[Var], fixed: &Assignment) -> Option<Outcome> {
        let vars = symbols.iter().chain(fixed.keys()).cloned().collect_vec();
        let program = Program::new(&self.model.theory, &vars);
        let mut frame = program.frame();
        frame.limit_steps(if self.effort == Effort::Full { u32::MAX } else { HASTY_STEPS });
        (symbols.len()..).zip(fixed.values()).for_each(|(slot, value)| frame.set(slot, value.clone()));
        let plan = program.plan(&Term::and(facts.to_vec()), &(0..symbols.len()).collect_vec(), &[]);
        let mut witness = Assignment::new();
        let coverage = plan.solve(&mut frame, |frame| {
            let found = |(slot, var): (usize, &Var)| Some((var.clone(), frame.get(slot)?.clone()));
            witness = vars.iter().enumerate().filter_map(found).collect();
            ControlFlow::Break(())
        });
        match coverage {
            Coverage::Stopped => Some(Outcome::Witness(witness)),
            Coverage::Complete => Some(Outcome::Impossible((0..facts.len()).collect())),
            Coverage::Partial(_) => None,
        }
    }

    /// `fixed`, with each given set that it leaves out taken to hold just the elements that are named.
    fn named_carriers(&self, facts: &[Term], fixed: &Assignment) -> Option<Assignment> {
        let values = fixed.iter().map(|(var, value)| value.to_term(self.model.spec(), &var.ty));
        let all = Term::tuple(facts.iter().cloned().chain(values).collect());
        let mut named = BTreeMap::<Var, Vec<Value>>::new();
        named_in(&all).for_each(|(set, element)| named.entry(set).or_default().push(element));
        named.retain(|carrier, _| !fixed.contains_key(carrier));
        let carriers = named.into_iter().map(|(carrier, elements)| (carrier, Value::set(elements)));
        Some(carriers.chain(fixed.clone()).collect()).filter(|all: &Assignment| all.len() > fixed.len())
    }

    fn decide(&mut self, facts: &[Term], symbols: &[Var], fixed: &Assignment) -> Outcome {
        let Model { theory, solver: settings, .. } = self.model;
        let equations =
            fixed.iter().map(|(var, value)| whole(var).equals(&value.to_term(theory.spec(), &var.ty)));
        let equations = equations.collect_vec();
        if self.answers.len() >= MAX_REMEMBERED {
            self.answers.clear();
        }
        let given = [Term::and(equations.clone()), Term::tuple(symbols.iter().map(Term::var).collect())];
        let question = [facts, &given].concat();
        let answer = self.answers.entry((question, self.effort)).or_insert_with(|| {
            let vars =
                symbols.iter().chain(equations.iter().flat_map(Term::free_vars)).cloned().collect_vec();
            let session = || Session::new(theory, &vars, &equations, settings);
            match self.effort {
                Effort::Hasty => return session().hasty().within(HASTY_SOLVER_STEPS).decide(facts),
                Effort::Hopeful => return session().hasty().only_searching().decide(facts),
                Effort::Full => {}
            }
            let encoded = (self.engine == Engine::Smt).then(|| session().unreduced().decide(facts));
            encoded
                .filter(|outcome| !matches!(outcome, Outcome::Unknown(_)))
                .unwrap_or_else(|| session().decide(facts))
        });
        answer.clone()
    }

    /// Tries again without the facts that cannot be untrue. The evaluator cannot confirm a fact such as
    /// "no integer is a result of this call", but the solver can refute its opposite.
    fn without_theorems(&mut self, facts: &[Term], fixed: &Assignment) -> Option<Outcome> {
        let is_theorem = |solver: &mut Solver, fact: &Term| {
            fact.free_vars().iter().all(|var| fixed.contains_key(var))
                && matches!(truth(&solver.model.theory, fact, fixed), Truth::Unknown(_))
                && matches!(solver.decide(&[fact.not_true()], &[], fixed), Outcome::Impossible(_))
        };
        let rest = facts.iter().map(|fact| match fact.as_bool().is_none() && is_theorem(self, fact) {
            true => Term::bool(true),
            false => fact.clone(),
        });
        let rest = rest.collect_vec();
        (rest != facts).then(|| self.solve(&rest, fixed))
    }
}

/// The term that a symbol or a carrier stands for.
pub fn whole(var: &Var) -> Term {
    carried(var).map_or_else(|| Term::var(var), |ty| Term::carrier(ty.clone()))
}

/// The given set of which this variable is the carrier.
pub fn carried(var: &Var) -> Option<&Type> {
    var.ty.element().filter(|ty| matches!(ty, Type::Given(set) if var.is_global() && var.name == *set))
}
