//! One operation's plans: the evaluator's answer to a question, for each pattern of known variables.

use std::ops::{ControlFlow, Range};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use zoracle_grammar::core::{Op, Term, Var};
use zoracle_solver::Value;
use zoracle_solver::eval::{Coverage, Frame, Plan, Program};

use super::case::{Case, Cell};
use super::question::Question;
use crate::Model;
use crate::model::{Operation, Role};

pub struct Search<'c> {
    model: &'c Model,
    operation: &'c Operation,
    /// Its slots are the operation's variables, and then the carriers.
    pub program: Program,
    pub frame: Frame,
    predicates: FxHashMap<Question, Term>,
    plans: IndexMap<(Question, Want, Pattern), Planned, FxBuildHasher>,
    /// The index of the plan that was used last, which is most often the next one too.
    latest: usize,
}

/// Which of the variables with no value a search gives one. The others need only have some.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Want {
    Nothing,
    /// The before-state and the after-state, except for what the operation merely carries along.
    State,
    All,
}

/// Which of some slots have no value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    /// After a leading 1, a bit for each of the last slots.
    bits: u64,
    earlier: Option<Box<Pattern>>,
}

struct Planned {
    plan: Plan,
    predicate: Term,
    /// The slots with no value on which the answer depends.
    open: Vec<usize>,
}

impl<'c> Search<'c> {
    pub fn new(model: &'c Model, operation: &'c Operation) -> Search<'c> {
        let program = Program::new(&model.theory, &slots(model, operation));
        let frame = program.frame();
        Search {
            model,
            operation,
            program,
            frame,
            predicates: FxHashMap::default(),
            plans: IndexMap::default(),
            latest: 0,
        }
    }

    /// Fills the frame, from a value or none for each of the operation's variables.
    pub fn load<'v>(&mut self, values: impl Iterator<Item = Option<&'v Value>>, carriers: &[(Var, Value)]) {
        load(&self.program, &mut self.frame, values, carriers);
    }

    pub fn load_case(&mut self, case: &Case) {
        self.load(case.cells.iter().map(Cell::value), case.carriers);
    }

    /// The slots of the given sets.
    pub fn carrier_slots(&self) -> Range<usize> {
        self.operation.variables.len()..self.program.vars().len()
    }

    /// Whether any values of the variables that have none answer the question, if the evaluator can tell.
    pub fn exists(&mut self, question: Question) -> Option<bool> {
        match self.solve(question, Want::Nothing, |_| ControlFlow::Break(())) {
            Coverage::Stopped => Some(true),
            Coverage::Complete => Some(false),
            Coverage::Partial(_) => None,
        }
    }

    pub fn solve(
        &mut self,
        question: Question,
        want: Want,
        found: impl FnMut(&mut Frame) -> ControlFlow<()>,
    ) -> Coverage {
        let (planned, frame) = self.planned(question, want);
        planned.plan.solve(frame, found)
    }

    /// As [`solve`](Self::solve), where only the whole list of solutions is of use.
    pub fn list(
        &mut self,
        question: Question,
        want: Want,
        found: impl FnMut(&mut Frame) -> ControlFlow<()>,
    ) -> Coverage {
        let (planned, frame) = self.planned(question, want);
        planned.plan.list(frame, found)
    }

    /// What a search for the state solves, and the slots with no value that this mentions.
    pub fn relevant(&mut self, question: Question) -> (&Term, &[usize]) {
        let (planned, _) = self.planned(question, Want::State);
        (&planned.predicate, &planned.open)
    }

    #[inline]
    fn planned(&mut self, question: Question, want: Want) -> (&Planned, &mut Frame) {
        let key = (question, want, pattern(0..self.operation.variables.len(), &self.frame));
        if self.plans.get_index(self.latest).is_none_or(|(latest, _)| *latest != key) {
            self.latest = self.plans.get_index_of(&key).unwrap_or_else(|| {
                let planned = self.plan(question, want);
                self.plans.insert_full(key, planned).0
            });
        }
        (&self.plans[self.latest], &mut self.frame)
    }

    /// For the slots that have no value now.
    #[cold]
    fn plan(&mut self, question: Question, want: Want) -> Planned {
        let Search { model, operation, program, frame, predicates, .. } = self;
        let unknown = |slot: &usize| frame.get(*slot).is_none();
        let mut predicate =
            predicates.entry(question).or_insert_with(|| question.predicate(model, operation)).clone();
        if want != Want::All {
            let is_unknown = |var: &Var| program.slot(var).as_ref().is_some_and(unknown);
            predicate = without_idle(&predicate, |var| is_unknown(var) && is_state(Role::of(var)));
        }
        let matters = |&slot: &usize| want == Want::All || predicate.mentions(&program.vars()[slot]);
        let open = (0..operation.variables.len()).filter(unknown).filter(matters).collect_vec();
        let (wanted, hidden): (Vec<_>, Vec<_>) = open.iter().partition(|&&slot| match want {
            Want::Nothing => false,
            Want::State => is_state(operation.variables[slot].role),
            Want::All => true,
        });
        let repeats = question.repeats(model, &predicate).into_iter().filter_map(|(conjunct, twins)| {
            let slots = twins.iter().map(|(after, before)| {
                Some((program.slot(after)?, program.slot(before).filter(|slot| !unknown(slot))?))
            });
            Some((conjunct, slots.collect::<Option<_>>()?))
        });
        Planned {
            plan: program.plan_sparing(&predicate, &wanted, &hidden, repeats.collect()),
            predicate,
            open,
        }
    }
}

/// The operation's variables, and then a carrier for each given set.
pub fn slots(model: &Model, operation: &Operation) -> Vec<Var> {
    operation.vars().into_iter().chain(model.spec().given_sets.iter().map(Var::carrier)).collect()
}

/// Sets the first slots from `values` and the carriers by name, and leaves the rest with no value.
pub fn load<'v>(
    program: &Program,
    frame: &mut Frame,
    values: impl Iterator<Item = Option<&'v Value>>,
    carriers: &[(Var, Value)],
) {
    let mut count = 0;
    for value in values {
        frame.load(count, value);
        count += 1;
    }
    for (slot, var) in (count..).zip(&program.vars()[count..]) {
        frame.load(slot, carriers.iter().find(|(carrier, _)| carrier == var).map(|(_, value)| value));
    }
}

#[inline]
pub fn pattern(slots: impl Iterator<Item = usize>, frame: &Frame) -> Pattern {
    let mut pattern = Pattern { bits: 1, earlier: None };
    for slot in slots {
        if pattern.bits >> 63 == 1 {
            pattern = Pattern { bits: 1, earlier: Some(Box::new(pattern)) };
        }
        pattern.bits = pattern.bits << 1 | u64::from(frame.get(slot).is_none());
    }
    pattern
}

fn is_state(role: Role) -> bool {
    matches!(role, Role::Before | Role::After)
}

/// The predicate without each `x' = x` of whose unknown variables it says nothing else.
fn without_idle(predicate: &Term, is_unknown: impl Fn(&Var) -> bool) -> Term {
    let conjuncts = predicate.conjuncts();
    let uses = conjuncts.iter().flat_map(Term::free_vars).counts();
    let is_idle = |side: &Term| side.as_var().is_some_and(|var| is_unknown(var) && uses[var] == 1);
    let carries = |term: &Term| match term.as_op() {
        Some((Op::Eq, sides @ [after, before])) if sides.iter().all(is_idle) => {
            after.as_var().map(super::question::unprimed).as_ref() == before.as_var()
        }
        _ => false,
    };
    if conjuncts.iter().any(carries) {
        Term::and(conjuncts.iter().filter(|term| !carries(term)).cloned())
    } else {
        predicate.clone()
    }
}
