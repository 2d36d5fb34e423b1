//! How far a predicate is from being true: the heuristic that steers inputs and searches.

use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term, Type};
use zoracle_solver::Value;
use zoracle_solver::eval::{Expression, Frame, Predicate, Program};

use crate::domains::terms::{compare, is_empty, is_ordering};

/// The distance of a comparison that has no value: further than nearly any that has one.
const UNDEFINED: u64 = 1 << 24;

/// A distance is 0 where the predicate is true.
pub enum Distance {
    /// 1 where the predicate is not true.
    Test(Predicate),
    /// How far this integer, or the nearest of this set of them, is from standing so to 0.
    Gap(Op, Expression),
    All(Vec<Distance>),
    Any(Vec<Distance>),
    /// Where the predicate is not true, at least 1 and otherwise as the estimate.
    Estimated(Predicate, Box<Distance>),
}

impl Distance {
    pub fn of(predicate: &Term, program: &Program) -> Distance {
        let each = |parts: &[Term]| parts.iter().map(|part| Distance::of(part, program)).collect();
        if let Some((op, gap)) = gap(predicate) {
            return Distance::Gap(op, program.expression(&gap));
        }
        match predicate.as_op() {
            Some((Op::And, parts)) => Distance::All(each(parts)),
            Some((Op::Or, parts)) => Distance::Any(each(parts)),
            Some((Op::Holds, [inner])) => Distance::of(inner, program),
            _ => match estimate(predicate, program) {
                Some(estimate) => Distance::Estimated(program.predicate(predicate), Box::new(estimate)),
                None => Distance::Test(program.predicate(predicate)),
            },
        }
    }

    pub fn measure(&self, frame: &mut Frame) -> u64 {
        match self {
            Distance::Test(test) => u64::from(test.holds(frame) != Ok(true)),
            Distance::Gap(op, gap) => match gap.value(frame) {
                Ok(Value::Set(gaps)) => {
                    gaps.iter().map(|gap| shortfall(*op, &gap)).min().unwrap_or(UNDEFINED)
                }
                Ok(gap) => shortfall(*op, &gap),
                Err(_) => UNDEFINED,
            },
            Distance::All(parts) => parts.iter().map(|part| part.measure(frame)).fold(0, u64::saturating_add),
            Distance::Any(parts) => parts.iter().map(|part| part.measure(frame)).min().unwrap_or(UNDEFINED),
            Distance::Estimated(test, _) if test.holds(frame) == Ok(true) => 0,
            Distance::Estimated(_, estimate) => estimate.measure(frame).max(1),
        }
    }
}

/// A comparison of integers, as the relation in which their difference stands to 0.
pub fn gap(predicate: &Term) -> Option<(Op, Term)> {
    match predicate.as_op()? {
        (op, [left, right]) if *left.ty() == Type::Int && (is_ordering(op) || op == Op::Eq) => {
            Some((op, Term::op(Op::Sub, [left.clone(), right.clone()], Type::Int)))
        }
        _ => None,
    }
}

/// A membership of a range as its two comparisons. Any other predicate stays whole.
pub fn bounds(predicate: &Term) -> Vec<Term> {
    let Some((Op::In, [member, set])) = predicate.as_op() else { return vec![predicate.clone()] };
    let from = |low: &Term| compare(member, Op::GreaterEq, low);
    match set.as_op() {
        Some((Op::Nat, _)) => vec![from(&Term::int(0))],
        Some((Op::Nat1, _)) => vec![from(&Term::int(1))],
        Some((Op::Range, [low, high])) => vec![from(low), compare(member, Op::LessEq, high)],
        _ => vec![predicate.clone()],
    }
}

fn shortfall(op: Op, gap: &Value) -> u64 {
    let far = || if *gap < Value::Int(0) { i64::MIN } else { i64::MAX };
    let gap = i128::from(gap.as_i64().unwrap_or_else(far));
    let missing = match op {
        Op::Less => gap + 1,
        Op::LessEq => gap,
        Op::Greater => 1 - gap,
        Op::GreaterEq => -gap,
        _ => gap.abs(),
    };
    missing.max(0) as u64
}

/// A distance that shrinks as the predicate nears truth, and may be wrong about when it gets there.
fn estimate(predicate: &Term, program: &Program) -> Option<Distance> {
    let minus =
        |left: &Term, right: &Term| Term::op(Op::Minus, [left.clone(), right.clone()], left.ty().clone());
    let size = |set: &Term| Distance::Gap(Op::Eq, program.expression(&set.card()));
    let near = |predicate: Term| Some(Distance::of(&predicate, program));
    match predicate.kind() {
        Kind::Bind(Binder::Exists, scope) => nearest(scope, program),
        Kind::Op(op, args) => match (op, args.as_slice()) {
            (Op::Eq, [set, none]) if is_empty(none) => Some(size(set)),
            (Op::Eq, [left, right]) if left.ty().element().is_some() => {
                Some(Distance::All(vec![size(&minus(left, right)), size(&minus(right, left))]))
            }
            (Op::SubsetEq, [left, right]) => Some(size(&minus(left, right))),
            (Op::In, _) if bounds(predicate)[0] != *predicate => near(Term::and(bounds(predicate))),
            (Op::NotIn, _)
                if let bounds = bounds(&predicate.opposite())
                    && gap(&bounds[0]).is_some() =>
            {
                near(Term::or(bounds.iter().map(Term::opposite)))
            }
            (Op::Implies, [condition, then]) => near(Term::or([condition.opposite(), then.clone()])),
            (Op::Not, [inner]) => near(contrary(inner)?),
            _ => None,
        },
        _ => None,
    }
}

/// The negation, pushed one level in, where that can be done.
fn contrary(predicate: &Term) -> Option<Term> {
    match predicate.as_op()? {
        (Op::Holds, [inner]) => Some(inner.opposite()),
        (Op::And, parts) => Some(Term::or(parts.iter().map(Term::opposite))),
        (Op::Or, parts) => Some(Term::and(parts.iter().map(Term::opposite))),
        (op, _) => op.opposite().map(|_| predicate.opposite()),
    }
}

/// For an ∃ whose last conjunct is a comparison, the least gap among the values that meet the others.
fn nearest(scope: &Scope, program: &Program) -> Option<Distance> {
    let mut conjuncts = [scope.guard.conjuncts(), scope.body.conjuncts()].concat();
    let (op, gap) = gap(&conjuncts.pop()?)?;
    let is_listed = scope.vars.iter().all(|var| conjuncts.iter().any(|conjunct| conjunct.mentions(var)));
    let gaps = Term::bind(Binder::Set, scope.vars.clone(), Term::and(conjuncts), gap);
    is_listed.then(|| Distance::Gap(op, program.expression(&gaps)))
}
