//! Going through a predicate a conjunct at a time, giving each variable the value that one forces on it.

use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Binder, Kind, Op, Term, Type, Var};
use zoracle_solver::eval::{Coverage, Expression, Frame, Plan, Predicate, Program};
use zoracle_solver::{Stop, Theory, Truth, Value};

use crate::oracle::case::{Case, Cell};
use crate::oracle::search::{self, Pattern};

/// A predicate with a frame for its variables. The terms given to its methods are parts of `predicate`.
pub struct Narrower {
    /// Each `∃` that is asserted has been opened, and its variables have the last slots.
    pub predicate: Term,
    pub program: Program,
    pub frame: Frame,
    parts: FxHashMap<Term, Part>,
}

/// A part of the predicate, compiled as it is needed.
#[derive(Default)]
struct Part {
    slots: Vec<usize>,
    predicate: Option<Predicate>,
    expression: Option<Expression>,
    plans: FxHashMap<Pattern, Plan>,
}

/// What the known values make of one conjunct.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Settled {
    /// It is true, perhaps by the only values of its unknown variables that make it so. Those are now set.
    True,
    NotTrue,
    Open,
}

pub type Snapshot = Vec<Option<Value>>;

impl Narrower {
    pub fn new(theory: &Theory, mut vars: Vec<Var>, predicate: &Term) -> Narrower {
        let predicate = open(predicate, &mut vars, &mut FxHashMap::default());
        let program = Program::new(theory, &vars);
        Narrower { predicate, frame: program.frame(), program, parts: FxHashMap::default() }
    }

    pub fn load(&mut self, case: &Case) {
        search::load(&self.program, &mut self.frame, case.cells.iter().map(Cell::value), case.carriers);
    }

    /// The conjuncts that stay open once every forced value is set, or `None` if the term cannot be true.
    pub fn narrow(&mut self, term: &Term) -> Option<Vec<Term>> {
        let mut pending = term.conjuncts();
        loop {
            let (count, mut open) = (pending.len(), Vec::new());
            for conjunct in pending {
                match self.settle(&conjunct) {
                    Settled::True => {}
                    Settled::NotTrue => return None,
                    Settled::Open => open.push(conjunct),
                }
            }
            if open.len() == count && !self.take_forced_branch(&mut open)? {
                return Some(open);
            }
            pending = open;
        }
    }

    /// Replaces the first conjunct that has one branch left with that branch, and says whether there was one.
    fn take_forced_branch(&mut self, conjuncts: &mut Vec<Term>) -> Option<bool> {
        for index in 0..conjuncts.len() {
            let Some(branches) = self.branches(&conjuncts[index]) else { continue };
            let start = self.snapshot();
            let possible = branches.into_iter().filter_map(|branch| {
                let narrowed = self.narrow(&branch).map(|rest| (rest, self.snapshot()));
                self.restore(&start);
                narrowed
            });
            if let Ok(only) = possible.at_most_one().map_err(drop) {
                let (rest, values) = only?;
                self.restore(&values);
                conjuncts.splice(index..=index, rest);
                return Some(true);
            }
        }
        Some(false)
    }

    /// The predicates of which one must be true for this one to be, where its form and the values tell.
    pub fn branches(&mut self, term: &Term) -> Option<Vec<Term>> {
        match term.as_op()? {
            (Op::Or, branches) if !branches.is_empty() => Some(branches.to_vec()),
            (op @ (Op::Implies | Op::If), [condition, branches @ ..]) => match self.truth(condition)? {
                Truth::True => Some(vec![branches[0].clone()]),
                Truth::False if op == Op::If => Some(vec![branches[1].clone()]),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn settle(&mut self, conjunct: &Term) -> Settled {
        let (part, program, frame) = self.part(conjunct);
        let unknown = || part.slots.iter().copied().filter(|&slot| frame.get(slot).is_none()).collect_vec();
        let (unknown, pattern) = (unknown(), search::pattern(part.slots.iter().copied(), frame));
        let plan = part.plans.entry(pattern).or_insert_with(|| program.plan(conjunct, &unknown, &[]));
        let mut only: Option<Vec<Value>> = None;
        let coverage = plan.list(frame, |frame| {
            let values = unknown.iter().filter_map(|&slot| frame.get(slot).cloned()).collect_vec();
            let is_first = *only.get_or_insert_with(|| values.clone()) == values;
            if is_first && !unknown.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        match (coverage, only) {
            (Coverage::Complete, None) => Settled::NotTrue,
            (Coverage::Stopped, _) if unknown.is_empty() => Settled::True,
            (Coverage::Complete, Some(values)) if values.len() == unknown.len() => {
                unknown.into_iter().zip(values).for_each(|(slot, value)| frame.set(slot, value));
                Settled::True
            }
            _ => Settled::Open,
        }
    }

    /// Nothing, if a variable of the predicate has no value or the evaluator cannot tell.
    pub fn truth(&mut self, predicate: &Term) -> Option<Truth> {
        let (part, program, frame) = self.known_part(predicate)?;
        let truth = part.predicate.get_or_insert_with(|| program.predicate(predicate)).truth(frame);
        (!matches!(truth, Truth::Unknown(_))).then_some(truth)
    }

    /// As [`truth`](Self::truth) for any term. The inner `None` means that the term is undefined.
    pub fn value(&mut self, term: &Term) -> Option<Option<Value>> {
        if *term.ty() == Type::Bool {
            let truth = self.truth(term)?;
            return Some((truth != Truth::Undefined).then_some(Value::Bool(truth == Truth::True)));
        }
        let (part, program, frame) = self.known_part(term)?;
        match part.expression.get_or_insert_with(|| program.expression(term)).value(frame) {
            Ok(value) => Some(Some(value)),
            Err(Stop::Undefined) => Some(None),
            Err(Stop::Unknown(_)) => None,
        }
    }

    pub fn get(&self, var: &Var) -> Option<&Value> {
        self.frame.get(self.program.slot(var)?)
    }

    pub fn snapshot(&self) -> Snapshot {
        (0..self.program.vars().len()).map(|slot| self.frame.get(slot).cloned()).collect()
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        search::load(&self.program, &mut self.frame, snapshot.iter().map(Option::as_ref), &[]);
    }

    fn part(&mut self, term: &Term) -> (&mut Part, &Program, &mut Frame) {
        let part = self.parts.entry(term.clone()).or_insert_with(|| Part {
            slots: term.free_vars().iter().filter_map(|var| self.program.slot(var)).collect(),
            ..Part::default()
        });
        (part, &self.program, &mut self.frame)
    }

    fn known_part(&mut self, term: &Term) -> Option<(&mut Part, &Program, &mut Frame)> {
        Some(self.part(term))
            .filter(|(part, _, frame)| part.slots.iter().all(|&slot| frame.get(slot).is_some()))
    }
}

/// The predicate without the `∃`s that it asserts, whose variables are added to `vars`, and with an equation
/// between two tuples or bindings as one for each part.
fn open(term: &Term, vars: &mut Vec<Var>, memo: &mut FxHashMap<Term, Term>) -> Term {
    if let Some(done) = memo.get(term) {
        return done.clone();
    }
    let opened = match term.kind() {
        Kind::Op(Op::And | Op::Or, _) => term.map_children(|child| open(child, vars, memo)),
        Kind::Op(op @ (Op::Implies | Op::If), args) => {
            let branches = args[1..].iter().map(|branch| open(branch, vars, memo));
            term.with_kind(Kind::Op(*op, [args[0].clone()].into_iter().chain(branches).collect()))
        }
        Kind::Op(Op::Eq, sides) if sides.iter().all(|side| matches!(side.as_op(), Some((Op::Tuple, _)))) => {
            let parts = sides[0].children().zip(sides[1].children());
            Term::and(parts.map(|(left, right)| open(&left.equals(right).at(term.span()), vars, memo)))
        }
        Kind::Bind(Binder::Exists, scope) => {
            let scope = scope.avoiding(|var| vars.contains(var));
            vars.extend(scope.vars);
            open(&Term::and([scope.guard, scope.body]), vars, memo)
        }
        _ => return term.clone(),
    };
    memo.insert(term.clone(), opened.clone());
    opened
}
