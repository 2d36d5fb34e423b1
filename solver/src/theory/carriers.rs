//! Which axioms say something of a given set as a whole.

use itertools::Itertools;
use zoracle_grammar::core::{Kind, Name, Op, Term, Type, Var};

/// The given sets whose size or members an axiom limits, as `# ID = 5` and `∀ x : ID • x = a` do.
/// To declare a subset of a given set, or a function on it or into it, limits nothing.
pub(super) fn limited_by(axiom: &Term) -> Vec<Name> {
    axiom.subterms().into_iter().flat_map(limited_at).unique().collect()
}

/// The given sets that the root of a term may take as a whole, if only to range over them.
pub(super) fn measured_at(term: &Term) -> Vec<Name> {
    match term.kind() {
        Kind::Bind(_, scope) => {
            let guard = scope.guard.conjuncts();
            let is_bounded = |var: &Var| {
                guard.iter().any(|fact| matches!(fact.as_op(), Some((Op::In, [x, set])) if x.as_var() == Some(var) && carrier(set).is_none()))
            };
            let is_part = |var: &Var| scope.body.children().any(|part| part.as_var() == Some(var));
            scope
                .vars
                .iter()
                .filter(|var| !is_bounded(var) && !is_part(var))
                .filter_map(|var| given(&var.ty))
                .collect()
        }
        Kind::Op(Op::Arrow(arrow), sides) if arrow.is_total() || arrow.is_surjective() => {
            sides[..1 + usize::from(arrow.is_surjective())].iter().filter_map(carrier).collect()
        }
        Kind::Op(Op::Minus, sides) => carrier(&sides[0]).into_iter().collect(),
        _ => limited_at(term),
    }
}

/// The constant of a declaration that some value always meets, and the given set that must be
/// large enough for that, if there is one.
pub(super) fn always_met(axiom: &Term) -> Option<(Var, Vec<Name>)> {
    let (Op::In, [constant, set]) = axiom.as_op()? else { return None };
    let constant = constant.as_var().filter(|var| set.is_total() && !set.mentions(var))?;
    match set.as_op()? {
        (Op::Arrow(arrow), [_, to]) if !arrow.is_surjective() && is_roomy(to) => {
            let crowded = carrier(to).filter(|_| arrow.is_total() && arrow.is_injective());
            (carrier(to).is_some() || !arrow.is_injective())
                .then(|| (constant.clone(), crowded.into_iter().collect()))
        }
        _ => None,
    }
}

fn limited_at(term: &Term) -> Vec<Name> {
    let whole = |sets: &[Term]| sets.iter().filter_map(carrier).collect();
    match term.kind() {
        Kind::Op(Op::Eq | Op::NotEq | Op::Card | Op::Finite | Op::Partition | Op::Subset, args) => {
            whole(args)
        }
        Kind::Op(Op::SubsetEq | Op::In | Op::NotIn, args) => whole(&args[..1]),
        Kind::Op(Op::Arrow(arrow), sides) => {
            let (from, to) = sides.split_at(1);
            let injected = arrow.is_total() && arrow.is_injective() && !is_roomy(&to[0]);
            let covered = arrow.is_surjective() && !is_roomy(&from[0]);
            whole(&[if injected { from } else { &[] }, if covered { to } else { &[] }].concat())
        }
        Kind::Bind(_, scope) if *term.ty() == Type::Bool => {
            let compared =
                scope.body.subterms().into_iter().chain(scope.guard.subterms()).filter_map(compared_vars);
            let bound = compared.filter(|sides| {
                sides.iter().any(|side| side.as_var().is_some_and(|v| scope.vars.contains(v)))
            });
            bound.filter_map(|sides| given(sides[0].ty())).collect()
        }
        _ => Vec::new(),
    }
}

/// The two sides of an equation between variables, or an element and the display that it is in.
fn compared_vars(term: &Term) -> Option<&[Term]> {
    match term.as_op()? {
        (Op::Eq | Op::NotEq, sides) if sides.iter().all(|side| side.as_var().is_some()) => Some(sides),
        (Op::In | Op::NotIn, sides) if matches!(sides[1].as_op(), Some((Op::Set, _))) => Some(sides),
        _ => None,
    }
}

/// Whether a set is as large as anything needs it to be.
fn is_roomy(set: &Term) -> bool {
    carrier(set).is_some() || matches!(set.as_op(), Some((Op::Nat | Op::Nat1, _)))
}

fn carrier(set: &Term) -> Option<Name> {
    matches!(set.as_op(), Some((Op::Carrier, _))).then(|| given(set.ty().element()?))?
}

fn given(ty: &Type) -> Option<Name> {
    match ty {
        Type::Given(name) => Some(name.clone()),
        _ => None,
    }
}
