//! Which variables may be taken to be finite, so that `#` is defined on them.
//!
//! The hypothesis is made only where a predicate can tell an undefined `#` from a defined one, and
//! never of a variable that is tied to anything that could force it to be infinite.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term, Type, Var};

use crate::Theory;

/// The variables and given sets that a proof about these predicates may take to be finite.
pub(super) fn finite_by_hypothesis(theory: &Theory, predicates: &[Term]) -> Vec<Term> {
    let conjuncts: Vec<Term> = predicates.iter().flat_map(Term::conjuncts).collect();
    let observed = conjuncts.iter().flat_map(|conjunct| {
        let is_closed = |set: &Term| set.free_vars().iter().all(|var| conjunct.mentions(var));
        let sets = observed_sizes(conjunct).map(move |set| if is_closed(set) { set } else { conjunct });
        sets.unique().flat_map(|term| Scan::ties(theory, term).sets)
    });
    let observed: Vec<Var> = observed.unique().collect();
    if observed.is_empty() {
        return Vec::new();
    }
    let mut ties: Vec<Ties> = conjuncts.iter().map(|conjunct| Scan::ties(theory, conjunct)).collect();
    let mut suspects = FxHashSet::default();
    while let Some(index) =
        ties.iter().position(|t| t.infinite || t.sets.iter().any(|v| suspects.contains(v)))
    {
        for var in ties.swap_remove(index).sets {
            suspects.extend(given_sets(&var.ty));
            suspects.insert(var);
        }
    }
    observed.iter().filter(|var| !suspects.contains(var)).map(as_term).collect()
}

/// The sets that one term ties together, and whether it could make them infinite.
#[derive(Default)]
struct Ties {
    sets: Vec<Var>,
    infinite: bool,
}

fn as_term(var: &Var) -> Term {
    match var.ty.element() {
        Some(given @ Type::Given(name)) if *var == Var::carrier(name) => Term::carrier(given.clone()),
        _ => Term::var(var),
    }
}

/// The arguments of each `#` that stands where being undefined counts as being false.
fn observed_sizes(predicate: &Term) -> impl Iterator<Item = &Term> {
    let is_observer =
        |term: &&Term| matches!(term.kind(), Kind::Op(Op::Holds, _) | Kind::Bind(Binder::Set, _));
    let observed = predicate.subterms().into_iter().filter(is_observer).flat_map(Term::subterms);
    observed.filter_map(|term| term.as_op().filter(|(op, _)| *op == Op::Card)?.1.first())
}

fn scalar_types(ty: &Type) -> Vec<&Type> {
    match ty {
        Type::Set(element) => scalar_types(element),
        Type::Tuple(_) | Type::Record(_) => ty.parts().into_iter().flat_map(scalar_types).collect(),
        _ => vec![ty],
    }
}

fn given_sets(ty: &Type) -> impl Iterator<Item = Var> {
    scalar_types(ty)
        .into_iter()
        .filter_map(|ty| if let Type::Given(name) = ty { Some(Var::carrier(name)) } else { None })
}

struct Scan<'a> {
    theory: &'a Theory,
    found: Ties,
    seen: FxHashSet<(usize, Place)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// Asserted, under nothing but conjunctions, disjunctions and existential quantifiers.
    Asserted,
    /// A set that only bounds another from above.
    Bound {
        asserted: bool,
    },
    Other,
}

impl Scan<'_> {
    fn ties(theory: &Theory, term: &Term) -> Ties {
        let mut scan = Scan { theory, found: Ties::default(), seen: FxHashSet::default() };
        let is_set = |var: &&Var| var.ty.holds_sets() && theory.recursive(var).is_none();
        scan.found.sets.extend(term.free_vars().iter().filter(is_set).cloned());
        scan.visit(term, Place::Asserted);
        scan.found
    }

    fn visit(&mut self, term: &Term, place: Place) {
        match term.kind() {
            _ if !self.seen.insert((term.id(), place)) => {}
            Kind::Var(var) => self.found.infinite |= self.theory.recursive(var).is_some(),
            Kind::Op(op, args) => self.visit_operation(*op, args, term.ty(), place),
            Kind::Bind(Binder::Exists, _) if place == Place::Asserted => {
                term.children().for_each(|child| self.visit(child, place));
            }
            Kind::Bind(binder, scope) => self.visit_scope(*binder, scope),
            Kind::Int(_) | Kind::Element(_) => {}
        }
    }

    fn visit_operation(&mut self, op: Op, args: &[Term], ty: &Type, place: Place) {
        use Op::*;
        let is_bound = matches!(place, Place::Bound { .. });
        let is_asserted = matches!(place, Place::Asserted | Place::Bound { asserted: true });
        let bound = Place::Bound { asserted: place == Place::Asserted && op != NotIn };
        match op {
            Finite | Finset | Finset1 if !is_asserted => self.found.infinite = true,
            Arrow(arrow) if arrow.is_finite() && !is_asserted => self.found.infinite = true,
            Nat | Nat1 | Seqs | Seqs1 | InjectiveSeqs | Bags if !is_bound => self.found.infinite = true,
            Carrier | ReflexiveClosure | Iterate | BigIntersect if !is_bound => self.expose(ty),
            _ => {}
        }
        for (index, arg) in args.iter().enumerate() {
            let inner = match (op, index) {
                (Apply, 0) if arg.as_var().is_some() && !ty.holds_sets() => continue,
                (And | Or | Holds, _) => place,
                (In | NotIn | SubsetEq | Subset, 1) => bound,
                (Arrow(arrow), 0) if arrow.is_total() => Place::Other,
                (Arrow(arrow), 1) if arrow.is_surjective() => Place::Other,
                (
                    Arrow(_) | Power | Power1 | Finset | Finset1 | Seqs | Seqs1 | InjectiveSeqs | Bags
                    | Cross,
                    _,
                ) if is_bound => place,
                (DomRestrict | DomSubtract | Extract, 0) => bound,
                (Intersect | Minus | RanRestrict | RanSubtract | Filter, 1) => bound,
                _ => Place::Other,
            };
            self.visit(arg, inner);
        }
    }

    /// A binder ranges over the sets that bound its variables, and over the whole type of the rest.
    /// Over numbers or trees it may also demand ever more members, as `∀ x : s • x + 1 ∈ s` does.
    fn visit_scope(&mut self, binder: Binder, scope: &Scope) {
        let guard = scope.guard.conjuncts();
        for var in &scope.vars {
            let source = guard.iter().find_map(|conjunct| match conjunct.as_op()? {
                (Op::In, [x, set]) if x.as_var() == Some(var) => Some(set),
                _ => None,
            });
            match source {
                Some(set) => self.visit(set, Place::Other),
                None => self.expose(&var.ty),
            }
            let is_derived = |term: &Term| term.mentions(var) && term.as_var().is_none();
            let grows = |term: &Term| match term.kind() {
                Kind::Op(Op::In | Op::NotIn | Op::SubsetEq | Op::Subset, args) => is_derived(&args[0]),
                Kind::Op(Op::Apply, args) => is_derived(&args[1]),
                Kind::Bind(..) => term.mentions(var),
                _ => false,
            };
            let mut inside = [&scope.guard, &scope.body].into_iter().flat_map(Term::subterms);
            let is_image = binder == Binder::Set && is_derived(&scope.body);
            self.found.infinite |= self.is_endless(&var.ty) && (is_image || inside.any(grows));
        }
        self.visit(&scope.guard, Place::Other);
        self.visit(&scope.body, Place::Other);
    }

    /// Takes in that all values of a type are in play.
    fn expose(&mut self, ty: &Type) {
        self.found.infinite |= self.is_endless(ty);
        self.found.sets.extend(given_sets(ty));
    }

    fn is_endless(&self, ty: &Type) -> bool {
        scalar_types(ty).into_iter().any(|ty| {
            *ty == Type::Int || self.theory.spec().branches(ty).iter().any(|branch| branch.argument.is_some())
        })
    }
}
