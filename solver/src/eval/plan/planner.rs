//! The part of planning that needs no choice: tests, assignments, and goals taken apart.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use zoracle_grammar::core::{Op, Term, Type, Var};

use super::Spared;
use super::goal::Form;
use super::pattern::{consequences, isolated, matching};
use super::steps::{Fork, Step, Steps};
use crate::eval::compiler::{Compiler, Deferred};
use crate::eval::frame::with_stack;
use crate::eval::lazy::{element_type, has_value, is_lazy, pointwise};

/// The most goals and unknowns, summed over a program's branches. A branch's plan is kept once it is made.
const MAX_PLANNED: usize = 200_000;

/// What is left to do at one point of a plan.
#[derive(Clone)]
pub(super) struct Planner {
    pub unknown: IndexSet<Var, FxBuildHasher>,
    pub wanted: FxHashSet<Var>,
    /// Goals that give no test or assignment until more is known.
    pub waiting: Vec<Term>,
    /// Equations whose consequences have been drawn.
    inverted: FxHashSet<Term>,
    /// Functions whose table or framing has been tried.
    pub tabled: Vec<Var>,
    /// How many values of recursive types have been taken apart on the way here.
    pub unfoldings: usize,
    pub spared: Option<Arc<Spared>>,
}

/// A straight stretch of a plan, being written.
struct Line<'a> {
    planner: Planner,
    compiler: &'a mut Compiler,
    pending: VecDeque<Term>,
    steps: Vec<Step>,
    /// Schemas that include one another repeat their conjuncts.
    tested: FxHashSet<Term>,
}

impl Planner {
    pub fn new(unknown: Vec<Var>, wanted: Vec<Var>) -> Planner {
        let (unknown, wanted) = (unknown.into_iter().collect(), wanted.into_iter().collect());
        Planner {
            unknown,
            wanted,
            waiting: Vec::new(),
            inverted: FxHashSet::default(),
            tabled: Vec::new(),
            unfoldings: 0,
            spared: None,
        }
    }

    /// Plans for `goals` and those that are waiting.
    pub fn plan(self, goals: Vec<Term>, compiler: &mut Compiler) -> Steps {
        let globals =
            self.unknown.iter().filter(|var| var.is_global()).map(|var| compiler.bound_slot(var)).collect();
        let mut line = Line {
            planner: self,
            compiler,
            pending: VecDeque::new(),
            steps: Vec::new(),
            tested: FxHashSet::default(),
        };
        line.add(goals);
        while let Some(goal) = line.pending.pop_front() {
            line.reduce(goal);
        }
        let then = with_stack(|| line.fork());
        Steps::new(line.steps, then, globals)
    }

    pub fn defer(self, goals: Vec<Term>, compiler: &Compiler) -> Deferred<Steps> {
        compiler.defer(move |compiler| {
            compiler.planned += self.unknown.len() + self.waiting.len() + goals.len();
            if compiler.planned > MAX_PLANNED {
                return Fork::Abandon("the search has too many cases".into()).into();
            }
            self.clone().plan(goals.clone(), compiler)
        })
    }

    pub fn is_known(&self, term: &Term) -> bool {
        !term.free_vars().iter().any(|var| self.unknown.contains(var))
    }

    pub fn as_unknown<'a>(&self, term: &'a Term) -> Option<&'a Var> {
        term.as_var().filter(|var| self.unknown.contains(*var))
    }

    pub fn fresh(&mut self, name: &str, ty: &Type, compiler: &mut Compiler) -> Var {
        let var = compiler.fresh(name, ty);
        self.unknown.insert(var.clone());
        var
    }

    /// Takes `var` off the unknowns, and returns the goals that were waiting for it.
    pub fn settle(&mut self, var: &Var) -> Vec<Term> {
        self.unknown.shift_remove(var);
        self.waiting.extract_if(.., |goal| goal.mentions(var)).collect()
    }

    /// That some values of the unknowns meet the goals that are waiting.
    fn claim(&self) -> Term {
        Term::and(self.waiting.iter().cloned()).hiding(&self.unknown)
    }

    /// Splits the unknowns that matter into groups that no goal connects.
    fn components(&self) -> Vec<Planner> {
        let mut group: Vec<usize> = (0..self.unknown.len()).collect();
        let places = |goal: &Term| {
            goal.free_vars().iter().filter_map(|var| self.unknown.get_index_of(var)).collect::<Vec<_>>()
        };
        for goal in &self.waiting {
            let joined: FxHashSet<usize> = places(goal).into_iter().map(|at| group[at]).collect();
            if let Some(&least) = joined.iter().min().filter(|_| joined.len() > 1) {
                group.iter_mut().filter(|group| joined.contains(group)).for_each(|group| *group = least);
            }
        }
        let empty = Planner {
            tabled: self.tabled.clone(),
            unfoldings: self.unfoldings,
            spared: self.spared.clone(),
            ..Planner::new(Vec::new(), Vec::new())
        };
        let mut parts = vec![empty; group.len()];
        for (var, &group) in self.unknown.iter().zip(&group) {
            parts[group].unknown.insert(var.clone());
            parts[group].wanted.extend(self.wanted.get(var).cloned());
        }
        for goal in &self.waiting {
            let part = &mut parts[group[places(goal)[0]]];
            part.waiting.push(goal.clone());
            part.inverted.extend(self.inverted.get(goal).cloned());
        }
        parts.retain(|part| !part.waiting.is_empty() || !part.wanted.is_empty());
        parts
    }
}

impl Line<'_> {
    /// Tests the goals that can be tested, and puts the others next in turn.
    fn add(&mut self, goals: Vec<Term>) {
        let goals = goals.iter().flat_map(Term::conjuncts);
        let (known, open): (Vec<Term>, Vec<Term>) = goals.partition(|goal| self.planner.is_known(goal));
        for goal in known.iter().filter(|&goal| self.tested.insert(goal.clone())) {
            let test = self.compiler.test(goal, true);
            self.steps.push(match self.planner.spared.as_ref().and_then(|spared| spared.get(goal)) {
                Some(twins) => Step::TestUnless(twins.clone(), test),
                None => Step::Test(test),
            });
        }
        open.into_iter().rev().for_each(|goal| self.pending.push_front(goal));
    }

    fn reduce(&mut self, goal: Term) {
        if self.planner.is_known(&goal) {
            return self.add(vec![goal]);
        }
        match Form::of(&goal) {
            Form::All(goals) => self.add(goals),
            Form::Any(goals) if goals.len() == 1 => self.add(goals),
            Form::Exists(scope) => {
                let scope = self.compiler.declare(&scope);
                self.planner.unknown.extend(scope.vars);
                self.add(vec![scope.guard, scope.body]);
            }
            Form::Atom(Op::Eq, sides, true) => self.equation(goal, &sides[0], &sides[1]),
            Form::Atom(Op::Eq, sides, false) if sides[0] == sides[1] => self.add(vec![Term::bool(false)]),
            Form::Atom(Op::In, args, holds) => match (args[0].as_op(), args[1].as_op()) {
                (_, Some((Op::Carrier, _))) if !holds => self.add(vec![Term::bool(false)]),
                (_, Some((Op::Set, listed))) if listed.contains(&args[0]) && args[1].is_total() => {
                    self.add(vec![Term::bool(holds)]);
                }
                (_, Some((Op::Power, [whole])))
                    if !holds && is_lazy(&args[0]) && args.iter().all(Term::is_total) =>
                {
                    let element =
                        Term::var(&self.planner.fresh("an element", element_type(whole.ty()), self.compiler));
                    self.add(vec![element.member_of(&args[0]), element.member_of(whole).negated()]);
                }
                (_, Some((Op::Set, [only]))) if holds => self.add(vec![args[0].equals(only)]),
                (Some((Op::Tuple, _)), Some((Op::Cross, _))) if holds => {
                    self.add(Vec::from_iter(pointwise(&args[0], &args[1])))
                }
                _ => self.wait(goal),
            },
            _ => self.wait(goal),
        }
    }

    fn wait(&mut self, goal: Term) {
        let opposes = |a: &Term, b: &Term| matches!(a.as_op(), Some((Op::Not, [inner])) if inner == b);
        if self.planner.waiting.iter().any(|other| opposes(other, &goal) || opposes(&goal, other)) {
            self.add(vec![Term::bool(false)]);
        }
        if !self.planner.waiting.contains(&goal) {
            self.planner.waiting.push(goal);
        }
    }

    fn equation(&mut self, goal: Term, left: &Term, right: &Term) {
        if left == right && left.is_total() {
            return;
        }
        for (pattern, value) in [(left, right), (right, left)] {
            let is_known = self.planner.is_known(value);
            if let Some(var) = self.planner.as_unknown(pattern).filter(|var| !value.mentions(var)) {
                let is_unlisted = is_lazy(value) && !(is_known && self.compiler.lambda(value).is_some());
                if !self.planner.wanted.contains(var)
                    && (is_unlisted || self.planner.as_unknown(value).is_some())
                {
                    return self.substitute(var, value);
                }
                if is_known {
                    return self.assign(var, value);
                }
            }
            if !self.planner.is_known(pattern)
                && let Some(goals) = matching(pattern, value, &|term| self.planner.is_known(term))
            {
                return self.add(goals);
            }
        }
        self.wait(goal.clone());
        if !self.planner.inverted.contains(&goal) {
            self.invert(goal, left, right);
        }
    }

    fn invert(&mut self, goal: Term, left: &Term, right: &Term) {
        let (planner, mut new) = (&self.planner, Vec::new());
        let is_known = |term: &Term| planner.is_known(term);
        let mut goals = Vec::from_iter(isolated(left, right, &is_known));
        for (pattern, value) in
            [(left, right), (right, left)].into_iter().filter(|(_, value)| is_known(value))
        {
            goals.extend(consequences(pattern, value, &is_known, &mut |ty| {
                new.push(self.compiler.fresh("a cut", ty));
                Term::var(&new[new.len() - 1])
            }));
        }
        if !goals.is_empty() {
            self.planner.inverted.insert(goal);
            self.planner.unknown.extend(new);
            self.add(goals);
        }
    }

    fn assign(&mut self, var: &Var, value: &Term) {
        let slot = self.compiler.bound_slot(var);
        self.steps.push(Step::Assign(slot, self.compiler.operand(value)));
        let mut woken = self.planner.settle(var);
        let (ready, rest): (Vec<Term>, _) =
            self.pending.drain(..).partition(|goal| goal.mentions(var) && self.planner.is_known(goal));
        self.pending = Vec::into(rest);
        woken.extend(ready);
        self.add(woken);
    }

    fn substitute(&mut self, var: &Var, value: &Term) {
        let mut goals = vec![has_value(value)];
        goals.extend(self.planner.settle(var).iter().map(|goal| replace(goal, var, value)));
        self.pending.iter_mut().for_each(|goal| *goal = replace(goal, var, value));
        self.add(goals);
    }

    /// Ends the line. A group of unknowns of which none is wanted need only have one solution.
    fn fork(&mut self) -> Fork {
        let mut parts = self.planner.components();
        let is_apart = parts.len() > 1 || !self.planner.wanted.is_empty();
        let is_aside = |part: &mut Planner| {
            part.wanted.is_empty()
                && (is_apart || !self.steps.is_empty() && part.claim().free_vars().is_empty())
        };
        for part in parts.extract_if(.., is_aside).collect::<Vec<_>>() {
            let (claim, steps) = (part.claim(), part.defer(Vec::new(), self.compiler));
            let test =
                self.compiler.remembered(&claim, Arc::new(move |frame| steps.get().has_solution(frame)));
            self.steps.push(Step::Test(test));
        }
        match parts.len() {
            0 => Fork::Solved,
            1 => parts.remove(0).choose(self.compiler),
            _ => Fork::Product(parts.into_iter().map(|part| part.defer(Vec::new(), self.compiler)).collect()),
        }
    }
}

/// The goal with `value` for `var`, and the parts of a tuple of variables picked out.
pub(super) fn replace(goal: &Term, var: &Var, value: &Term) -> Term {
    let goal = goal.replace(var, value);
    let Some((Op::Tuple, parts)) = value.as_op() else { return goal };
    goal.rewrite(&mut |term| match term.as_op()? {
        (Op::Part(at), [whole]) if whole == value => Some(parts[at as usize].clone()),
        _ => None,
    })
}
