//! The results that an operation allows from a state and inputs.

use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Term, Var};
use zoracle_solver::eval::{Coverage, Frame};
use zoracle_solver::{Assignment, Outcome, Value};

use super::case::{Case, Cell};
use super::hidden::{Admission, Clash, Knowledge, Reducer, Residue, Solver};
use super::question::Question;
use super::search::{Search, Want};
use super::{Engine, Judgement, Verdict};
use crate::rows::{Call, Catalog, OpId, Row};

/// So many of a call's solutions are compared before the solver is asked which results are free.
const MAX_COMPARED: usize = 64;

/// Answers questions about calls, compiling each operation as it is first needed. One serves one thread.
///
/// A [`Call`] has a value or none for each of the operation's variables. `carriers` are the given sets
/// that are known whole, and usually there are none.
pub struct Stepper<'c> {
    pub(super) catalog: &'c Catalog<'c>,
    pub(super) solver: Solver<'c>,
    searches: Vec<Option<Search<'c>>>,
    reducers: FxHashMap<(OpId, Question), Reducer<'c>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Completion {
    /// A value for each of the operation's variables, and for each carrier that mattered.
    Found(Assignment),
    Impossible,
    Unknown(String),
}

impl<'c> Stepper<'c> {
    pub fn new(catalog: &'c Catalog<'c>, engine: Engine) -> Stepper<'c> {
        let searches = (0..catalog.count()).map(|_| None).collect();
        Stepper {
            catalog,
            solver: Solver::new(catalog.model(), engine),
            searches,
            reducers: FxHashMap::default(),
        }
    }

    /// Gives `found` each way to fill in the call, in a frame whose first slots are the operation's
    /// variables. It uses the evaluator alone, and says whether it saw them all.
    pub fn successors(
        &mut self,
        call: &Call,
        carriers: &[(Var, Value)],
        found: impl FnMut(&mut Frame) -> ControlFlow<()>,
    ) -> Coverage {
        self.load(call, carriers).solve(Question::Step, Want::All, found)
    }

    /// One way to fill in the call. It asks the solver if it must.
    pub fn complete(&mut self, call: &Call, carriers: &[(Var, Value)]) -> Completion {
        let vars = self.catalog.operation(call.op).vars();
        let mut found: Assignment = carriers.iter().cloned().collect();
        let coverage = self.successors(call, carriers, |frame| {
            found.extend(
                vars.iter()
                    .enumerate()
                    .filter_map(|(slot, var)| Some((var.clone(), frame.get(slot)?.clone()))),
            );
            ControlFlow::Break(())
        });
        let outcome = match coverage {
            Coverage::Stopped => Outcome::Witness(found),
            Coverage::Complete => return Completion::Impossible,
            Coverage::Partial(_) => {
                let (case, facts) = self.pose(&Case::alone(call, carriers));
                self.solve(&case, &facts)
            }
        };
        match outcome {
            Outcome::Witness(values) => Completion::Found(values),
            Outcome::Impossible(_) => Completion::Impossible,
            Outcome::Unknown(reason) => Completion::Unknown(reason),
        }
    }

    /// The results that the call leaves out and that may differ from those `chosen`. A result counts
    /// as free unless it is shown to have one value only.
    pub fn free(&mut self, call: &Call, carriers: &[(Var, Value)], chosen: &Assignment) -> Vec<Var> {
        let variables = &self.catalog.operation(call.op).variables;
        let is_open = |&slot: &usize| variables[slot].role.is_result() && call.values[slot].is_none();
        let open = (0..variables.len()).filter(is_open).collect_vec();
        let (mut fixed, mut compared) = (open.clone(), 0);
        let coverage = self.successors(call, carriers, |frame| {
            fixed.retain(|&slot| frame.get(slot) == chosen.get(&variables[slot].var));
            compared += 1;
            if fixed.is_empty() || compared > MAX_COMPARED {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        if coverage != Coverage::Complete {
            let (case, facts) = self.pose(&Case::alone(call, carriers));
            fixed.retain(|&slot| {
                let (var, spec) = (&variables[slot].var, self.catalog.model().spec());
                let other = chosen
                    .get(var)
                    .map(|value| Term::var(var).equals(&value.to_term(spec, &var.ty)).negated());
                matches!(
                    self.solve(&case, &facts.iter().cloned().chain(other).collect_vec()),
                    Outcome::Impossible(_)
                )
            });
        }
        open.into_iter()
            .filter(|slot| !fixed.contains(slot))
            .map(|slot| variables[slot].var.clone())
            .collect()
    }

    /// A lone case with a symbol for each open variable, and what the operation asks of those.
    fn pose<'a>(&mut self, case: &Case<'a>) -> (Case<'a>, Vec<Term>) {
        let (operation, mut case) = (self.catalog.operation(case.op()), case.clone());
        for (cell, each) in case.cells.iter_mut().zip(&operation.variables) {
            if *cell == Cell::Open {
                *cell = Cell::symbol(&each.var);
            }
        }
        let residue = self.reduce(&case, Question::Step, &mut Knowledge::default());
        (case, residue.map_or_else(|| vec![Term::bool(false)], |Residue { facts, .. }| facts))
    }

    /// Solves for all the variables of a [posed](Self::pose) case.
    fn solve(&mut self, case: &Case, facts: &[Term]) -> Outcome {
        let operation = self.catalog.operation(case.op());
        let symbols = case.cells.iter().filter_map(|cell| cell.hidden()?.as_var()).cloned().collect_vec();
        let mut outcome = self.solver.solve_for(&symbols, facts, &case.globals(operation));
        if let Outcome::Witness(values) = &mut outcome {
            values.retain(|var, _| var.is_global() || symbols.contains(var));
            let known = operation.vars().into_iter().zip(&case.cells);
            values.extend(known.filter_map(|(var, cell)| Some((var, cell.value()?.clone()))));
            values.extend(case.carriers.iter().cloned());
        }
        outcome
    }

    /// Whether the answer can be yes, given what is known. Nothing is learnt from it.
    pub(super) fn ask(&mut self, case: &Case, question: Question, knowledge: &mut Knowledge) -> Admission {
        if self.solver.engine == Engine::Auto {
            let search = self.search(case.op());
            search.load_case(case);
            let is_alone = case.revealed.is_empty() && case.cells.iter().all(|cell| cell.hidden().is_none());
            match is_alone.then(|| search.exists(question)).flatten() {
                Some(true) => return Admission::Fits(Assignment::new()),
                Some(false) => return Admission::Clash(Clash::default()),
                None => {}
            }
        }
        let Some(residue) = self.reduce(case, question, knowledge) else {
            return Admission::Clash(Clash::default());
        };
        knowledge.admit(&mut self.solver, &residue.facts, &case.globals(self.catalog.operation(case.op())))
    }

    /// A row's judgement, given that it passes only if the given sets can hold the elements that it names.
    pub(super) fn with_members(
        &mut self,
        judgement: Judgement,
        row: &Row,
        carriers: &[(Var, Value)],
        knowledge: &mut Knowledge,
    ) -> Judgement {
        if !judgement.passed() || knowledge.members.open(carriers).next().is_none() {
            return judgement;
        }
        let (verdict, reason) = match knowledge.learn_members(&mut self.solver, self.catalog, row, carriers) {
            Admission::Fits(_) => return judgement,
            Admission::Unknown(reason) => (Verdict::Unknown, reason),
            Admission::Clash(clash) => (
                Verdict::Fail,
                format!(
                    "a given set cannot hold every element that is named{}",
                    clash.words(self.catalog.model())
                ),
            ),
        };
        Judgement::new(self.catalog, row, None, verdict, reason)
    }

    pub(super) fn rules_out(&mut self, case: &Case, question: Question, knowledge: &mut Knowledge) -> bool {
        matches!(self.ask(case, question, knowledge), Admission::Clash(_))
    }

    pub(super) fn reduce(
        &mut self,
        case: &Case,
        question: Question,
        knowledge: &mut Knowledge,
    ) -> Option<Residue> {
        let engine = self.solver.engine;
        self.reducer(case.op(), question).reduce(case, knowledge, engine)
    }

    pub(super) fn load(&mut self, call: &Call, carriers: &[(Var, Value)]) -> &mut Search<'c> {
        let search = self.search(call.op);
        search.load(call.values.iter().map(Option::as_ref), carriers);
        search
    }

    pub(super) fn search(&mut self, op: OpId) -> &mut Search<'c> {
        if self.searches[op].is_none() {
            self.searches[op] = Some(self.new_search(op));
        }
        self.searches[op].as_mut().expect("it has just been made")
    }

    #[cold]
    fn new_search(&self, op: OpId) -> Search<'c> {
        let mut search = Search::new(self.catalog.model(), self.catalog.operation(op));
        if let Some(other) = self.searches.iter().flatten().next() {
            search.frame.share_results(&other.frame);
        }
        search
    }

    pub(super) fn reducer(&mut self, op: OpId, question: Question) -> &mut Reducer<'c> {
        let new = || Reducer::new(self.catalog.model(), self.catalog.operation(op), question);
        self.reducers.entry((op, question)).or_insert_with(new)
    }
}
