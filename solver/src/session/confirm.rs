//! Has the evaluator judge candidate witnesses, and helps it past quantifiers that it cannot run.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Binder, Kind, Op, Substitution, Term, Var};

use super::dependencies::carrier_of;
use super::steps::CROWD;
use super::{Outcome, Session};
use crate::eval::{Expression, Frame, Predicate, Program};
use crate::smt::{Context, Work};
use crate::{Assignment, Stop, Theory, Truth, Value};

/// How many sessions may be confirming each other's witnesses.
const DEEPEST: usize = 3;
/// The evaluator's budget for a first look at one predicate, where every set is small.
const STEPS_FOR_A_LOOK: u32 = 50_000;

pub(super) struct Judge {
    theory: Theory,
    context: Context,
    depth: usize,
    /// Whether the evaluator gets its whole budget once the solver has failed to help it.
    pub is_patient: bool,
    predicates: FxHashMap<Term, Compiled<Predicate>>,
    expressions: FxHashMap<Term, Compiled<Expression>>,
    /// Whether closed predicates that the evaluator could not decide were shown true, given some carriers.
    settled: FxHashMap<Vec<Term>, bool>,
}

/// A term with a frame of its own, which remembers results until a value changes.
struct Compiled<T> {
    vars: Vec<Var>,
    frame: Frame,
    code: T,
}

impl<T> Compiled<T> {
    fn new(
        theory: &Theory,
        context: &Context,
        term: &Term,
        compile: fn(&Program, &Term) -> T,
    ) -> Compiled<T> {
        context.meter().count(Work::Building, term.subterms().len());
        let own = term.free_vars().iter().filter(|var| theory.recursive(var).is_none()).cloned();
        let carriers = theory.spec().given_sets.iter().map(Var::carrier);
        let vars: Vec<Var> = own.chain(theory.relevant([term]).0).chain(carriers).unique().collect();
        let program = Program::new(theory, &vars);
        Compiled { frame: program.frame(), code: compile(&program, term), vars }
    }

    fn load(&mut self, values: &Assignment) -> (&T, &mut Frame) {
        for (slot, var) in self.vars.iter().enumerate() {
            let value = values.get(var);
            if self.frame.get(slot) != value {
                self.frame.assign(slot, value.cloned());
            }
        }
        (&self.code, &mut self.frame)
    }
}

impl Judge {
    pub fn new(theory: &Theory, context: &Context, depth: usize) -> Judge {
        let (predicates, expressions, settled) = Default::default();
        Judge {
            theory: theory.clone(),
            context: context.clone(),
            depth,
            is_patient: depth == 0,
            predicates,
            expressions,
            settled,
        }
    }

    pub fn value(&mut self, term: &Term, values: &Assignment) -> Result<Value, Stop> {
        if let Some(value) = term.as_var().and_then(|var| values.get(var)) {
            return Ok(value.clone());
        }
        let compile = || Compiled::new(&self.theory, &self.context, term, Program::expression);
        let (expression, frame) = self.expressions.entry(term.clone()).or_insert_with(compile).load(values);
        metered(&self.context, frame, |frame| expression.value(frame))
    }

    pub fn closed_truth(&self, predicate: &Term) -> Truth {
        let program = Program::new(&self.theory, &[]);
        let mut frame = program.frame();
        // A session that helps to confirm is asked only what the evaluator has already failed at.
        if self.depth > 0 {
            frame.limit_steps(STEPS_FOR_A_LOOK);
        }
        metered(&self.context, &mut frame, |frame| program.predicate(predicate).truth(frame))
    }

    /// Whether the evaluator by itself finds them all true.
    pub fn plainly_true(&mut self, predicates: &[Term], values: &Assignment) -> bool {
        predicates.iter().rev().all(|predicate| self.holds(predicate, values) == Ok(true))
    }

    /// Fails, with the reason, unless they are all true.
    pub fn confirm(&mut self, predicates: &[Term], values: &Assignment) -> Result<(), String> {
        for predicate in predicates {
            let why = match self.judge(predicate, values) {
                Ok(true) => continue,
                Ok(false) => "it is not true".into(),
                Err(why) => why,
            };
            let place = self
                .theory
                .spec()
                .line(predicate.span())
                .map_or("a condition".into(), |line| format!("line {line}"));
            return Err(format!("the values found were not confirmed for {place}: {why}"));
        }
        Ok(())
    }

    /// An evaluation that is long for its values is nearly always a search that the solver does far sooner.
    fn judge(&mut self, predicate: &Term, values: &Assignment) -> Result<bool, String> {
        match self.holds(predicate, values) {
            Err(_) if self.settle(predicate, true, values) => Ok(true),
            Err(_) if self.is_patient && values.len() <= CROWD => {
                self.holds_within(predicate, values, u32::MAX)
            }
            result => result,
        }
    }

    fn holds(&mut self, term: &Term, values: &Assignment) -> Result<bool, String> {
        self.holds_within(term, values, steps_for_a_look(values))
    }

    fn holds_within(&mut self, term: &Term, values: &Assignment, steps: u32) -> Result<bool, String> {
        let compile = || Compiled::new(&self.theory, &self.context, term, Program::predicate);
        let (predicate, frame) = self.predicates.entry(term.clone()).or_insert_with(compile).load(values);
        frame.limit_steps(steps);
        metered(&self.context, frame, |frame| predicate.holds(frame))
    }

    /// Whether the predicate can be shown to have that truth value: an ∃ by values that are
    /// confirmed in their turn, and anything else by a proof on the values at hand.
    fn settle(&mut self, predicate: &Term, truth: bool, values: &Assignment) -> bool {
        let claim = if truth { predicate.clone() } else { predicate.negated() };
        if let Ok(holds) = self.holds(&claim, values) {
            return holds;
        }
        match (predicate.kind(), truth) {
            (Kind::Op(Op::And, parts), true) | (Kind::Op(Op::Or, parts), false) => {
                parts.iter().all(|part| self.settle(part, truth, values))
            }
            (Kind::Op(Op::And | Op::Or, parts), _) => {
                parts.iter().any(|part| self.settle(part, truth, values))
            }
            (Kind::Op(Op::Not, parts), _) => self.settle(&parts[0], !truth, values),
            (Kind::Op(Op::Holds, parts), true) => self.settle(&parts[0], true, values),
            (Kind::Op(Op::Implies, sides), _) => {
                self.settle(&Term::or([sides[0].negated(), sides[1].clone()]), truth, values)
            }
            (Kind::Op(Op::Iff, sides), _) => [true, false].into_iter().any(|left| {
                self.settle(&sides[0], left, values) && self.settle(&sides[1], left == truth, values)
            }),
            (Kind::Op(Op::If, parts), _) => [true, false].into_iter().any(|taken| {
                self.settle(&parts[0], taken, values)
                    && self.settle(&parts[if taken { 1 } else { 2 }], truth, values)
            }),
            _ => self.depth < DEEPEST && self.ask(&claim, values),
        }
    }

    /// Puts a claim, on the values at hand, to a session of its own.
    fn ask(&mut self, claim: &Term, values: &Assignment) -> bool {
        let spec = self.theory.spec();
        let as_term = |var: &Var| Some((var.clone(), values.get(var)?.to_term(spec, &var.ty)));
        let claim = claim.substitute(&claim.free_vars().iter().filter_map(as_term).collect::<Substitution>());
        let constants = self.theory.relevant([&claim]).0.into_iter();
        let pinned = constants.chain(values.keys().filter(|var| carrier_of(var).is_some()).cloned());
        let pins: Vec<Term> = pinned
            .filter_map(|var| as_term(&var))
            .map(|(var, value)| Term::var(&var).equals(&value))
            .collect();
        let key = [&pins[..], std::slice::from_ref(&claim)].concat();
        *self.settled.entry(key).or_insert_with(|| {
            let decide = |vars: &[Var], literal: Term| {
                Session::nested(&self.theory, vars, &pins, &self.context, self.depth + 1).decide(&[literal])
            };
            match opened(&claim) {
                Some((vars, body)) => matches!(decide(&vars, body), Outcome::Witness(found)
                    if found.keys().filter(|var| carrier_of(var).is_some()).all(|carrier| values.contains_key(carrier))),
                None => {
                    let mut session = Session::nested(&self.theory, &[], &pins, &self.context, DEEPEST);
                    session.refutes(&[claim.not_true()])
                }
            }
        })
    }
}

/// There is time for three quantifiers over the largest set.
fn steps_for_a_look(values: &Assignment) -> u32 {
    let largest = values.values().filter_map(Value::as_set).map(|set| set.len()).max().unwrap_or(0);
    u32::try_from(largest).unwrap_or(u32::MAX).saturating_pow(3).saturating_add(STEPS_FOR_A_LOOK)
}

fn metered<T>(context: &Context, frame: &mut Frame, run: impl FnOnce(&mut Frame) -> T) -> T {
    let (before, result) = (frame.steps_taken(), run(frame));
    context.meter().count(Work::Evaluating, (frame.steps_taken() - before) as usize);
    result
}

/// The variables and the body of a claim that some values exist.
fn opened(claim: &Term) -> Option<(Vec<Var>, Term)> {
    match claim.kind() {
        Kind::Bind(Binder::Exists, scope) => {
            Some((scope.vars.clone(), Term::and([scope.guard.clone(), scope.body.clone()])))
        }
        Kind::Op(Op::Not, inner) if let Kind::Bind(Binder::Forall, scope) = inner[0].kind() => {
            Some((scope.vars.clone(), Term::and([scope.guard.clone(), scope.body.negated()])))
        }
        _ => None,
    }
}
