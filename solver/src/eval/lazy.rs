//! Sets that are better not listed, and how to reason about them one element at a time.

use itertools::Itertools;
use zoracle_grammar::core::{Binder, Kind, Op, Scope, Substitution, Term, Type, Var};
use zoracle_grammar::toolkit;

/// Whether the form of a set says that it may be huge or infinite.
pub(super) fn is_lazy(set: &Term) -> bool {
    use Op::*;
    let Some((op, args)) = set.as_op() else { return matches!(set.kind(), Kind::Bind(Binder::Set, _)) };
    match op {
        Carrier | Nat | Nat1 | Range | Power | Power1 | Finset | Finset1 | Cross | Arrow(_) => true,
        Seqs | Seqs1 | InjectiveSeqs | Bags | ReflexiveClosure => true,
        Union | Override | Compose | Dom | Ran | Id | Inverse | If => args.iter().any(is_lazy),
        Intersect => args.iter().all(is_lazy),
        Minus | RanRestrict | RanSubtract | Image => is_lazy(&args[0]),
        DomRestrict | DomSubtract => is_lazy(&args[1]),
        BigUnion => is_lazy(&args[0]) || args[0].children().any(is_lazy),
        _ => false,
    }
}

/// A predicate on simpler sets that says `element ∈ set`, given that both are defined.
pub(super) fn pointwise(element: &Term, set: &Term) -> Option<Term> {
    let within = |set: &Term| element.member_of(set);
    let at_most = |low: &Term, high: &Term| Term::pred(Op::LessEq, [low.clone(), high.clone()]);
    if let Kind::Bind(Binder::Set, scope) = set.kind() {
        if let Some(values) = variables_of(element, scope) {
            return Some(scope.guard.substitute(&values).holds());
        }
        let scope = scope.avoiding(|var| element.mentions(var));
        return Some(Term::bind(Binder::Exists, scope.vars, scope.guard, scope.body.equals(element)).holds());
    }
    Some(match set.as_op()? {
        (Op::Nat, _) => at_most(&Term::int(0), element),
        (Op::Nat1, _) => at_most(&Term::int(1), element),
        (Op::Range, [low, high]) => Term::and([at_most(low, element), at_most(element, high)]),
        (Op::Union, sets) => Term::or(sets.iter().map(within)),
        (Op::Intersect, sets) => Term::and(sets.iter().map(within)),
        (Op::Minus, [kept, removed]) => Term::and([within(kept), within(removed).negated()]),
        (Op::If, [condition, yes, no]) => Term::pred(Op::If, [condition.clone(), within(yes), within(no)]),
        (Op::Cross, sets) => {
            Term::and(sets.iter().enumerate().map(|(at, set)| part(element, at).member_of(set)))
        }
        (Op::BigUnion, [sets]) if matches!(sets.as_op(), Some((Op::Set, _))) => {
            Term::or(sets.children().map(within))
        }
        _ => within(&toolkit::unfold(set)?),
    })
}

/// `disjoint` or `partition` of a display of sets that are always defined, said with `∩` and `∪`.
pub(super) fn spelled_out(relation: &Term) -> Option<Term> {
    let (Op::Disjoint | Op::Partition, [family, whole @ ..]) = relation.as_op()? else { return None };
    let (Op::Seq, sets @ [first, ..]) = family.as_op().filter(|_| relation.is_total())? else { return None };
    let op = |op, args: &[&Term]| Term::op(op, args.iter().copied().cloned(), first.ty().clone());
    let apart =
        sets.iter().tuple_combinations().map(|(a, b)| op(Op::Intersect, &[a, b]).equals(&op(Op::Set, &[])));
    let union = sets[1..].iter().fold(first.clone(), |union, set| op(Op::Union, &[&union, set]));
    (sets.len() <= 16).then(|| Term::and(apart.chain(whole.iter().map(|whole| union.equals(whole)))))
}

/// The variables of a comprehension in terms of its `element`, if that just lists them, as a binding does.
fn variables_of(element: &Term, scope: &Scope) -> Option<Substitution> {
    let values: Vec<(&Term, Term)> = match scope.body.as_op() {
        Some((Op::Tuple, parts)) => {
            parts.iter().enumerate().map(|(at, var)| (var, part(element, at))).collect()
        }
        _ => vec![(&scope.body, element.clone())],
    };
    let count = values.len();
    let values: Substitution =
        values.into_iter().filter_map(|(var, value)| Some((var.as_var()?.clone(), value))).collect();
    let is_exact = count == scope.vars.len() && scope.vars.iter().all(|var| values.contains_key(var));
    (is_exact && element.is_total()).then_some(values)
}

/// True exactly where `term` has a value. Unlike [`Term::defined`], it lists no lazy set.
pub(super) fn has_value(term: &Term) -> Term {
    match term.as_op() {
        Some((Op::If, [condition, yes, no])) if !term.is_total() && is_lazy(term) => {
            Term::pred(Op::If, [condition.clone(), has_value(yes), has_value(no)]).holds()
        }
        Some((op, args)) if !term.is_total() && op.is_strict() && !op.is_partial(args.len()) => {
            Term::and(args.iter().filter(|arg| !arg.is_total()).map(has_value))
        }
        _ => term.defined(),
    }
}

/// A part of a tuple or a binding, which must be defined.
pub(super) fn part(whole: &Term, at: usize) -> Term {
    match whole.as_op() {
        Some((Op::Tuple, parts)) => parts[at].clone(),
        _ => whole.part(at),
    }
}

/// The variable, the domain and the body of `λ x : domain • body`, whose domain is always defined.
pub(super) fn as_lambda(set: &Term) -> Option<(&Var, &Term, &Term)> {
    let Kind::Bind(Binder::Set, Scope { vars, guard, body }) = set.kind() else { return None };
    match (&vars[..], guard.as_op()?, body.as_op()?) {
        ([var], (Op::In, [member, domain]), (Op::Tuple, [key, value])) => {
            let is_lambda = member == key && key.as_var() == Some(var) && !domain.mentions(var);
            (is_lambda && domain.is_total() && set.ty().sides().is_some()).then_some((var, domain, value))
        }
        _ => None,
    }
}

/// Whether a lazy set is by its form a part of ℕ, with no bound above.
pub(super) fn is_from_naturals(set: &Term) -> bool {
    match set.kind() {
        Kind::Op(Op::Nat | Op::Nat1, _) => true,
        Kind::Op(Op::Minus, sets) => is_from_naturals(&sets[0]),
        Kind::Op(Op::Intersect, sets) if is_lazy(set) => sets.iter().any(is_from_naturals),
        Kind::Bind(Binder::Set, Scope { vars, guard, body })
            if vars.iter().any(|var| body.as_var() == Some(var)) =>
        {
            let is_natural = |fact: &Term| matches!(fact.as_op(), Some((Op::In, [member, set])) if member == body && is_from_naturals(set));
            guard.conjuncts().iter().any(is_natural)
        }
        _ => false,
    }
}

/// The type of the elements of a set.
pub(super) fn element_type(set: &Type) -> &Type {
    set.element().expect("the term is a set")
}

/// The types on the two sides of a relation.
pub(super) fn side_types(relation: &Type) -> (&Type, &Type) {
    relation.sides().expect("the term is a relation")
}

/// Whether a closed set is infinite by its form. Where this says no, it may be infinite all the same.
pub(super) fn is_infinite(set: &Term) -> bool {
    use Op::*;
    let is_display = |set: &Term| matches!(set.as_op(), Some((Set | Seq | Range, _)));
    let is_inhabited = |set: &Term| match set.as_op() {
        Some((Carrier | Power | Finset | Seqs, _)) => true,
        Some((Set | Seq, elements)) => !elements.is_empty(),
        _ => is_infinite(set),
    };
    if let Kind::Bind(Binder::Set, scope) = set.kind() {
        let keeps = |var: &Term| {
            scope.body == *var || matches!(scope.body.as_op(), Some((Tuple, parts)) if parts.contains(var))
        };
        return match (&scope.vars[..], scope.guard.as_op()) {
            ([var], Some((In, [member, from]))) => {
                member.as_var() == Some(var) && keeps(member) && scope.body.is_total() && is_infinite(from)
            }
            _ => false,
        };
    }
    match set.as_op() {
        Some((Nat | Nat1, _)) => true,
        Some((Carrier, _)) => is_infinite_type(element_type(set.ty())),
        Some((Power | Power1 | Finset | Finset1 | InjectiveSeqs | Id | Inverse, [of])) => is_infinite(of),
        Some((Seqs | Seqs1 | Bags, [of])) => is_inhabited(of),
        Some((Union, sets)) => sets.iter().any(is_infinite),
        Some((Cross, sets)) => sets.iter().any(is_infinite) && sets.iter().all(is_inhabited),
        Some((Minus, [kept, removed])) => is_infinite(kept) && is_display(removed),
        _ => false,
    }
}

fn is_infinite_type(ty: &Type) -> bool {
    *ty == Type::Int || ty.element().into_iter().chain(ty.parts()).any(is_infinite_type)
}
