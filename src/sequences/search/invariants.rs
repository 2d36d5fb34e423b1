//! Inductive invariants, by Houdini's method: guess many, and drop each that a step can break.

use dashu_int::ops::Gcd;
use dashu_int::{IBig, UBig};
use itertools::Itertools;
use rayon::prelude::*;
use zoracle_grammar::core::{Op, Substitution, Term, Type};
use zoracle_solver::eval::truth;
use zoracle_solver::{Assignment, Outcome, Session, Truth, Value};

use crate::domains::Outline;
use crate::domains::terms::{branch_tests, compare, leaves, not_true};
use crate::model::{Operation, Role};
use crate::oracle::unprimed;
use crate::sequences::system::{GoalId, State, System};
use crate::sequences::walk::Simulator;
use crate::suite;

const MAX_CANDIDATES: usize = 96;
/// The most terms of one type that are compared with one another.
const MAX_COMPARED: usize = 8;
/// After this many undecided questions about an operation, whatever it changes counts as broken.
const PATIENCE: usize = 4;

/// Predicates that are true of the `reached` states and may rule out some of the goals.
pub fn candidates(system: &System, goals: &[GoalId], reached: &[State]) -> Vec<Term> {
    let mut simulator = Simulator::new(system);
    let targets = goals.iter().map(|&goal| &system.goals[goal].target).collect_vec();
    let is_needed = |var| targets.iter().flat_map(|target| target.terms()).any(|term| term.mentions(var));
    let vars = system.vars.iter().sorted_by_key(|var| !is_needed(var));
    let parts = vars.flat_map(|var| leaves(Term::var(var))).collect_vec();
    let measures = parts.iter().filter_map(|part| match part.ty() {
        Type::Int => Some(part.clone()),
        Type::Set(_) => Some(part.card()),
        _ => None,
    });
    let measures = measures.collect_vec();

    let needs =
        targets.iter().map(|target| target.on_state.iter().map(|each| each.term.clone()).collect_vec());
    let needs = needs.filter(|needs| !needs.is_empty()).collect_vec();
    let mut guesses = Vec::new();
    for measure in &measures {
        guesses.extend(ranges(measure, &values(&mut simulator, measure, reached)));
    }
    guesses.extend(needs.iter().flatten().map(not_true));
    guesses.extend(
        parts.iter().flat_map(|part| branch_tests(system.model.spec(), part)).map(|test| not_true(&test)),
    );
    let mut is_true = |guess: &Term| {
        let test = system.program.predicate(guess);
        reached.iter().all(|state| {
            simulator.enter(state);
            test.holds(&mut simulator.frame) == Ok(true)
        })
    };
    let mut kept = guesses.into_iter().unique().filter(&mut is_true).collect_vec();
    let joint = needs.iter().filter(|needs| !needs.iter().any(|need| kept.contains(&not_true(need))));
    let joint = joint.map(|needs| Term::and(needs.clone()).not_true()).collect_vec();
    kept.extend(joint.into_iter().chain(relations(&measures, &parts)).unique().filter(is_true));
    kept.truncate(MAX_CANDIDATES);
    kept
}

fn values(simulator: &mut Simulator, measure: &Term, states: &[State]) -> Vec<IBig> {
    let expression = simulator.system.program.expression(measure);
    let values = states.iter().filter_map(|state| {
        simulator.enter(state);
        expression.value(&mut simulator.frame).ok().as_ref().and_then(Value::to_integer)
    });
    values.collect()
}

/// The bounds and the stride of the values that an integer was seen to have.
fn ranges(measure: &Term, values: &[IBig]) -> Vec<Term> {
    let Some((low, high)) = values.iter().minmax().into_option() else { return Vec::new() };
    let bound = |op, end: &IBig| compare(measure, op, &Term::int(end.clone()));
    let mut found = vec![bound(Op::LessEq, high)];
    if *low != IBig::ZERO || measure.as_op().is_none_or(|(op, _)| op != Op::Card) {
        found.push(bound(Op::GreaterEq, low));
    }
    let offsets = values.iter().filter(|value| *value != low).map(|value| value - low);
    let stride = offsets.fold(UBig::ZERO, |stride, offset| IBig::from(stride).gcd(&offset));
    if stride > UBig::ONE {
        let remainder = |term: Term| Term::op(Op::Mod, [term, Term::int(stride.clone())], Type::Int);
        let stride = IBig::from(stride.clone());
        found.push(remainder(measure.clone()).equals(&Term::int((low % &stride + &stride) % &stride)));
    }
    found
}

/// How integers may be ordered, and how sets may lie within or apart from one another.
fn relations(measures: &[Term], parts: &[Term]) -> Vec<Term> {
    let sets = parts.iter().filter(|part| part.ty().element().is_some()).flat_map(|set| {
        let sides = set.ty().sides().map(|(left, right)| {
            [(Op::Dom, left), (Op::Ran, right)]
                .map(|(op, ty)| Term::op(op, [set.clone()], Type::set(ty.clone())))
        });
        [set.clone()].into_iter().chain(sides.into_iter().flatten())
    });
    let sets = sets.filter(|set| matches!(set.ty().element(), Some(Type::Given(_) | Type::Tuple(_))));
    let mut found = Vec::new();
    for (a, b) in measures.iter().take(MAX_COMPARED).tuple_combinations() {
        found.extend([compare(a, Op::LessEq, b), compare(b, Op::LessEq, a)]);
    }
    let sets = sets.take(2 * MAX_COMPARED).collect_vec();
    for (a, b) in sets.iter().tuple_combinations().filter(|(a, b)| a.ty() == b.ty()) {
        let shared = Term::op(Op::Intersect, [a.clone(), b.clone()], a.ty().clone());
        let apart = shared.equals(&Term::op(Op::Set, [], a.ty().clone()));
        found.extend([compare(a, Op::SubsetEq, b), compare(b, Op::SubsetEq, a), apart]);
    }
    found
}

/// The candidates that are proved true initially and, taken together, kept by every operation.
pub fn inductive(system: &System, mut candidates: Vec<Term>) -> Vec<Term> {
    let Some(init) = &system.model.init else { return Vec::new() };
    let initialised = init.with_role(Role::After).map(|each| unprimed(&each.var)).collect_vec();
    candidates.retain(|each| each.free_vars().iter().all(|var| var.is_global() || initialised.contains(var)));
    let broken = Induction::new(system, init).broken(&candidates, false);
    candidates.retain(|each| !broken.contains(each));
    loop {
        let operations = system.model.operations.par_iter().with_max_len(1);
        let broken: Vec<Term> =
            operations.flat_map_iter(|each| Induction::new(system, each).broken(&candidates, true)).collect();
        if broken.is_empty() {
            return candidates;
        }
        candidates.retain(|each| !broken.contains(each));
    }
}

/// Questions about what one operation can break.
struct Induction<'a> {
    system: &'a System<'a>,
    session: Session,
    /// The operation's predicate, with the constants fixed.
    given: Vec<Term>,
    primes: Substitution,
}

impl<'a> Induction<'a> {
    fn new(system: &'a System, operation: &Operation) -> Induction<'a> {
        let System { hurried: model, start, .. } = system;
        let mut given = suite::constants::pins(model, operation, &start.constants);
        given.push(operation.body.clone());
        let kept = Outline::of(model, operation, &given);
        let primes = operation.with_role(Role::After).map(|each| (unprimed(&each.var), Term::var(&each.var)));
        let primes = primes.filter(|(before, _)| !kept.keeps(before)).collect();
        let session = model.session(operation).within(system.allowance(model.operations.len()));
        Induction { system, session, given, primes }
    }

    /// The candidates that are not proved true afterwards. If they are `assumed`, they held before.
    fn broken(&mut self, candidates: &[Term], assumed: bool) -> Vec<Term> {
        let touched = candidates.iter().filter(|each| !assumed || each.mentions_any(self.primes.keys()));
        let (mut groups, mut broken, mut unknowns) = (vec![touched.collect_vec()], Vec::new(), 0);
        while let Some(group) = groups.pop().filter(|group| !group.is_empty()) {
            let before = candidates.iter().filter(|each| assumed && !broken.contains(*each)).cloned();
            let breach = Term::or(group.iter().map(|each| not_true(&each.substitute(&self.primes))));
            let literals = self.given.iter().cloned().chain(before).chain([breach]).collect_vec();
            let outcome = (unknowns < PATIENCE).then(|| self.session.decide(&literals));
            let (failed, others): (Vec<_>, Vec<_>) = match &outcome {
                Some(Outcome::Impossible(_)) => continue,
                Some(Outcome::Witness(values)) => group.iter().partition(|each| self.fails(each, values)),
                _ => (Vec::new(), group.clone()),
            };
            unknowns += usize::from(failed.is_empty());
            if !failed.is_empty() {
                broken.extend(failed.into_iter().cloned());
                groups.extend((!others.is_empty()).then_some(others));
            } else if group.len() > 1 && unknowns < PATIENCE {
                groups.extend(group.chunks(group.len().div_ceil(2)).map(<[_]>::to_vec));
            } else {
                broken.extend(group.into_iter().cloned());
            }
        }
        broken
    }

    fn fails(&self, candidate: &Term, values: &Assignment) -> bool {
        truth(&self.system.model.theory, &candidate.substitute(&self.primes), values) != Truth::True
    }
}
