//! What makes a witness telling: values that differ, are not 0 or 1, and really change, among bystanders.

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64_with_seed;
use zoracle_grammar::core::{Binder, Op, Shape, Term, Type, Var};

use super::{Subject, TacticOptions};
use crate::Model;
use crate::domains::Facts;
use crate::domains::terms::{compare, constants, differs, empty, is_ordering, is_primed, leaves, plus};
use crate::model::{Operation, Role};

/// A collection that the operation uses should have this many elements: first, last and middle.
const SIZE: i64 = 3;
/// At most this many values of one type are wished to differ.
const MAX_DISTINCT: usize = 7;

/// Wishes for a row in which these literals hold, the most important first.
pub fn telling(model: &Model, operation: &Operation, literals: &[Term]) -> Vec<Term> {
    let options = TacticOptions::default();
    let subject = Subject::new(model, operation, literals, &options, &[]);
    let operands = subject.operands.iter().filter(|site| site.bound.is_empty()).map(|site| site.term.clone());
    let operands = operands.collect_vec();
    let bystanders = subject.bystanders.iter().map(Term::var).collect_vec();
    let results =
        subject.outline.changes().map(|(var, _)| Term::var(var)).filter(|result| *result.ty() == Type::Int);
    let arithmetic =
        subject.sites.iter().filter(|site| site.bound.is_empty()).flat_map(|site| arithmetic(&site.term));

    let mut wishes = changes(&subject);
    wishes.extend(operands.iter().flat_map(|value| substantial(value, SIZE, subject.is_total(value))));
    wishes.extend(arithmetic);
    wishes.extend(distinct(operands.iter().cloned().chain(results).chain(bystanders.clone())));
    wishes.extend(operands.iter().flat_map(|value| contents(&subject, value)));
    wishes.extend(bystanders.iter().flat_map(|value| substantial(value, SIZE - 1, subject.is_total(value))));
    wishes.extend(bystanders.iter().flat_map(|value| contents(&subject, value)));
    wishes
        .into_iter()
        .unique()
        .filter(|wish| !subject.facts.refute(wish) && !subject.facts.entail(wish))
        .collect()
}

/// Wishes for loose constants under these axioms: limits that leave room, and edges that lie apart.
pub fn telling_constants(constants: &[Var], axioms: &[Term], seed: u64) -> Vec<Term> {
    let values = constants.iter().map(Term::var).collect_vec();
    let gaps = axioms.iter().filter_map(|axiom| match axiom.as_op()? {
        (Op::Less | Op::LessEq, [low, high]) | (Op::Greater | Op::GreaterEq, [high, low]) => {
            Some(compare(&plus(low, SIZE), Op::LessEq, high))
        }
        _ => None,
    });
    let integers = constants.iter().filter(|var| var.ty == Type::Int);
    let limits = integers.clone().map(|var| compare(&Term::var(var), Op::Greater, &Term::int(SIZE)));
    let sized = values.iter().flat_map(|value| substantial(value, SIZE, false));
    let preferred = integers.map(|var| {
        Term::var(var)
            .equals(&Term::int(SIZE + 2 + (xxh3_64_with_seed(var.name.as_bytes(), seed) % 3) as i64))
    });
    limits.chain(sized).chain(gaps).chain(distinct(values.iter().cloned())).chain(preferred).collect()
}

/// A small value for each scalar that a test supplies, drawn from the seed, so that rows vary.
pub fn preferred_values(model: &Model, operation: &Operation, facts: &Facts, seed: u64) -> Vec<Term> {
    let supplied =
        operation.variables.iter().filter(|variable| matches!(variable.role, Role::Before | Role::Input));
    let preferred = supplied.filter_map(|variable| {
        let var = &variable.var;
        let mut values = match var.ty {
            Type::Int => (2..20).map(Term::int).collect(),
            _ => constants(model.spec(), &var.ty),
        };
        fastrand::Rng::with_seed(xxh3_64_with_seed(var.name.as_bytes(), seed)).shuffle(&mut values);
        values.iter().map(|value| Term::var(var).equals(value)).find(|wish| !facts.refute(wish))
    });
    preferred.filter(|wish| !facts.entail(wish)).collect()
}

/// Each state variable that may change does.
pub(super) fn changes(subject: &Subject) -> Vec<Term> {
    let operation = subject.operation;
    let before = operation.with_role(Role::Before).filter(|variable| !subject.outline.keeps(&variable.var));
    let change = |var: &Var| {
        let after = operation.results().find(|after| is_primed(after, var))?;
        let value = subject.outline.definitions.get(after).cloned().unwrap_or_else(|| Term::var(after));
        Some(differs(&Term::var(var), &value))
    };
    before.filter_map(|variable| change(&variable.var)).collect()
}

/// An integer is at least 2, and a collection has `size` elements, or as near as can be.
fn substantial(value: &Term, size: i64, is_total: bool) -> Vec<Term> {
    match value.ty() {
        Type::Int => vec![differs(value, &Term::int(0)), compare(value, Op::GreaterEq, &Term::int(2))],
        Type::Set(_) if !is_total => {
            let sizes = (2..=size).map(|size| compare(&value.card(), Op::GreaterEq, &Term::int(size)));
            [differs(value, &empty(value.ty()))].into_iter().chain(sizes).collect()
        }
        _ => Vec::new(),
    }
}

/// The two sides of an integer operator differ, and neither hides the other.
fn arithmetic(term: &Term) -> Vec<Term> {
    let (zero, one) = (Term::int(0), Term::int(1));
    let wishes = match term.as_op() {
        Some((Op::Add | Op::Sub, [left, right])) => vec![(left, &zero), (right, &zero), (left, right)],
        Some((Op::Mul, [left, right])) => vec![(term, &zero), (left, &one), (right, &one), (left, right)],
        Some((Op::Div | Op::Mod, [left, right])) => {
            let remainder = Term::op(Op::Mod, [left.clone(), right.clone()], Type::Int);
            return vec![compare(left, Op::Greater, right), differs(&remainder, &zero)];
        }
        Some((op, [left, right])) if is_ordering(op) => vec![(left, right)],
        _ => Vec::new(),
    };
    let varies = |(left, right): &(&Term, &Term)| left.as_int().is_none() || right.as_int().is_none();
    wishes.into_iter().filter(varies).map(|(left, right)| differs(left, right)).collect()
}

/// Values of one type differ. Constants of a free type are too few for that.
fn distinct(values: impl Iterator<Item = Term>) -> Vec<Term> {
    let values = values.filter(|value| !matches!(value.ty(), Type::Free(_))).unique().collect_vec();
    let of_type = |ty: &Type| {
        let alike = values.iter().filter(|value| value.ty() == ty).take(MAX_DISTINCT).collect_vec();
        alike.into_iter().tuple_combinations().map(|(a, b)| differs(a, b)).collect_vec()
    };
    values.iter().map(Term::ty).unique().flat_map(of_type).collect()
}

/// The elements of a collection, or the values of a function, are substantial and differ.
fn contents(subject: &Subject, collection: &Term) -> Vec<Term> {
    let (Some(shape), Some(element)) = (subject.shape(collection), collection.ty().element()) else {
        return Vec::new();
    };
    let is_function = match shape {
        Shape::Function { total_on: Some(keys), .. } if keys.ty().element() == Some(&Type::Int) => {
            return Vec::new();
        }
        shape => matches!(shape, Shape::Function { .. } | Shape::Sequence(_)),
    };
    let [a, b] =
        ["a", "b"].map(|name| Var::local(name, element.clone()).fresh(|var| collection.mentions(var)));
    let [first, second] = [&a, &b].map(Term::var);
    let values = |member: &Term| leaves(if is_function { member.part(1) } else { member.clone() });
    let each = |wish| Term::bind(Binder::Forall, vec![a.clone()], first.member_of(collection), wish);
    let mut wishes =
        values(&first).iter().filter_map(|value| substantial(value, 1, false).pop()).map(each).collect_vec();
    if is_function {
        let two = Term::and([
            first.member_of(collection),
            second.member_of(collection),
            differs(&first.part(0), &second.part(0)),
        ]);
        let pairs =
            values(&first).into_iter().zip(values(&second)).filter(|(x, _)| !matches!(x.ty(), Type::Free(_)));
        wishes.extend(pairs.map(|(x, y)| {
            Term::bind(Binder::Forall, vec![a.clone(), b.clone()], two.clone(), differs(&x, &y))
        }));
    }
    wishes
}
