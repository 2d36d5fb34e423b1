//! Which given sets a predicate limits: those for which it may stop being true as they gain elements.
//!
//! `f ∈ X → ℕ`, `used = X` and `# X = 3` limit `X`. Neither `f ∈ X ⇸ ℕ` nor `used ≠ X` does.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term, Type, Var};
use zoracle_solver::simplify::assumed;

use super::Model;

impl Model {
    /// The carriers of the given sets that an axiom, a call or a refusal may limit.
    pub fn limitable_sets(&self) -> BTreeSet<Var> {
        let calls = self.operations.iter().chain(&self.init).map(|operation| operation.predicate());
        let refusals = self.operations.iter().map(|operation| operation.precondition().not_true());
        let (mut predicates, mut sets) =
            (self.theory.constraints().cloned().chain(calls).chain(refusals), BTreeSet::new());
        while sets.len() < self.spec().given_sets.len()
            && let Some(predicate) = predicates.next()
        {
            // Simplifying is costly, and only ever clears a set.
            if !limited_sets(self.spec(), &predicate).is_subset(&sets) {
                sets.extend(limited_sets(self.spec(), &assumed(&self.theory, &predicate)));
            }
        }
        sets
    }
}

/// The carriers of the sets that the predicate limits, and perhaps of others.
pub fn limited_sets(spec: &Spec, predicate: &Term) -> BTreeSet<Var> {
    let mut survey = Survey::default();
    survey.visit(predicate, Place::Asserted);
    sets_within(spec, survey.whole)
}

/// The carriers of the given sets from which the types are built.
pub fn sets_within<'a>(spec: &'a Spec, types: impl IntoIterator<Item = &'a Type>) -> BTreeSet<Var> {
    spec.given_sets_within(types).into_iter().map(Var::carrier).collect()
}

/// What is asked of a term.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Asserted,
    Denied,
    /// Only whether it has some given member.
    Container,
    Value,
}

#[derive(Default)]
struct Survey<'t> {
    seen: FxHashSet<(usize, Place)>,
    /// The types that are taken as a whole.
    whole: Vec<&'t Type>,
}

impl<'t> Survey<'t> {
    fn visit(&mut self, term: &'t Term, place: Place) {
        match term.kind() {
            _ if !self.seen.insert((term.id(), place)) => {}
            Kind::Op(Op::Carrier, _) if place != Place::Container => self.whole.push(term.ty()),
            Kind::Op(op, args) => {
                for (index, arg) in args.iter().enumerate() {
                    self.visit(arg, argument_place(*op, args, index, place));
                }
            }
            Kind::Bind(binder, scope) => {
                let (guard, body) = match (binder, place) {
                    (Binder::Exists, Place::Asserted) | (Binder::Forall, Place::Denied) => {
                        (Place::Asserted, place)
                    }
                    (Binder::Set, Place::Container) if lists_its_variables(scope) => {
                        (Place::Value, Place::Value)
                    }
                    _ => {
                        self.whole.extend(ranging(*binder, scope).into_iter().map(|var| &var.ty));
                        (Place::Value, Place::Value)
                    }
                };
                self.visit(&scope.guard, guard);
                self.visit(&scope.body, body);
            }
            _ => {}
        }
    }
}

fn argument_place(op: Op, args: &[Term], index: usize, place: Place) -> Place {
    use Op::*;
    use Place::*;
    match (op, place, index) {
        (And | Or | Holds, Asserted | Denied, _) | (Implies, Asserted | Denied, 1) => place,
        (Not | Implies, Asserted, _) => Denied,
        (Not | Implies, Denied, _) => Asserted,
        (In | NotIn | SubsetEq, _, 1) => Container,
        // A set that falls short of its carrier still does when that grows.
        (NotEq, Asserted, _) | (Eq, Denied, _) | (Subset, Asserted, 1) if is_carrier(&args[index]) => {
            Container
        }
        (Less | LessEq, Asserted, 1) | (Greater | GreaterEq, Asserted, 0) => Container,
        (Card, Container, _) if is_carrier(&args[0]) => Container,
        (Arrow(arrow), Container, 0) if !arrow.is_total() => Container,
        (Arrow(arrow), Container, 1) if !arrow.is_surjective() => Container,
        (Power | Power1 | Finset | Finset1 | Seqs | Seqs1 | InjectiveSeqs | Bags, Container, _)
        | (Cross | Union | Intersect | Minus, Container, _) => Container,
        _ => Value,
    }
}

/// Whether a comprehension's element gives each of its variables, as that of a schema does.
fn lists_its_variables(Scope { vars, body, .. }: &Scope) -> bool {
    let parts = match body.as_op() {
        Some((Op::Tuple, parts)) => parts,
        _ => std::slice::from_ref(body),
    };
    vars.iter().all(|var| parts.iter().any(|part| part.as_var() == Some(var)))
}

/// The variables that range over their whole types, for all that the scope says.
fn ranging(binder: Binder, scope: &Scope) -> Vec<&Var> {
    let mut open = Vec::from_iter(&scope.vars);
    let facts = [&scope.guard, &scope.body].into_iter().take(if binder == Binder::Exists { 2 } else { 1 });
    while let Some(next) = open.iter().position(|var| facts.clone().any(|fact| bounds(fact, var, &open))) {
        open.remove(next);
    }
    open
}

/// Whether a fact draws the variable from a value that grows with no set and has none of the `open` variables.
fn bounds(fact: &Term, var: &Var, open: &[&Var]) -> bool {
    let is_pattern = |term: &Term| match term.as_op() {
        Some((Op::Tuple, parts)) => parts.iter().any(|part| part.as_var() == Some(var)),
        _ => term.as_var() == Some(var),
    };
    let grows = |part: &Term| is_carrier(part) && !matches!(part.ty().element(), Some(Type::Int));
    let is_fixed =
        |value: &Term| !value.mentions_any(open.iter().copied()) && !value.subterms().into_iter().any(grows);
    let inside = |part: &Term| bounds(part, var, open);
    match (fact.kind(), fact.as_op()) {
        _ if !fact.mentions(var) => false,
        (Kind::Bind(Binder::Exists, _), _) | (_, Some((Op::And | Op::Holds, _))) => {
            fact.children().any(inside)
        }
        (_, Some((Op::Or, branches) | (Op::If, [_, branches @ ..]))) => branches.iter().all(inside),
        (_, Some((Op::Eq, [value, pattern]))) if is_pattern(pattern) && is_fixed(value) => true,
        (_, Some((Op::Eq | Op::In | Op::SubsetEq, [pattern, value]))) => {
            is_pattern(pattern) && is_fixed(value)
        }
        _ => false,
    }
}

fn is_carrier(term: &Term) -> bool {
    matches!(term.as_op(), Some((Op::Carrier, _)))
}
