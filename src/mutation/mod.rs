//! Mutants of an operation, and the calls that tell them from it.
//!
//! A call *kills* a mutant if a program that implements the mutant can fail it. Inside the operation's
//! precondition, the mutant has no result there or a result that the operation forbids. Outside it,
//! the mutant has a result. A [`Probe`] asks this of a given call, and a [`Hunter`] solves for one.

mod hunter;
mod operators;
mod probe;
mod spots;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Substitution, Term};
use zoracle_grammar::source::Span;

pub use hunter::{Hunt, Hunter};
pub use operators::{OPERATORS, Operator};
pub use probe::{Effect, Probe, Trial};
pub use spots::Spot;

use crate::Model;
use crate::domains::terms::{mentions_results, shortened};
use crate::model::Operation;

/// An operation with more changes to make than this gets an even sample of them.
const MAX_MUTANTS: usize = 1000;
/// Each side of a description is cut to this many characters.
const MAX_TEXT: usize = 70;

/// An operation with one change to its body. Declarations and state invariants stay as they are.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// The name of the [`Operator`] that made it.
    pub operator: &'static str,
    pub span: Span,
    /// The term as it was and as it is, in Z.
    pub change: String,
    pub body: Term,
}

#[derive(Clone, Debug)]
pub struct Mutants {
    /// In the order of the predicate.
    pub list: Vec<Mutant>,
    /// How many changes were not made, since there were too many.
    pub left_out: usize,
}

impl Mutants {
    pub fn of(model: &Model, operation: &Operation) -> Mutants {
        let body = unfolded(model, &operation.body);
        let spots = spots::spots(model, operation, &body);
        let changes = spots.iter().cartesian_product(OPERATORS).flat_map(|(spot, operator)| {
            let others = (operator.apply)(spot).into_iter().filter(|other| *other != spot.term);
            others.map(move |other| (spot, operator, other.labelled(None).at(spot.span())))
        });
        let (changes, vars) = (changes.collect_vec(), operation.vars());
        let stride = changes.len().div_ceil(MAX_MUTANTS).max(1);
        let mutants = changes.iter().step_by(stride).map(|(spot, operator, other)| Mutant {
            operator: operator.name,
            span: spot.span(),
            change: describe(model, spot, other),
            body: replaced(&body, &spot.term, other, &mut FxHashMap::default()),
        });
        // A shared term may also stand where a variable that was swapped in is not in scope.
        let is_closed =
            |mutant: &Mutant| mutant.body.free_vars().iter().all(|var| var.is_global() || vars.contains(var));
        let list = mutants.filter(is_closed).unique_by(|mutant| mutant.body.clone()).collect();
        Mutants { list, left_out: changes.len() - changes.len().div_ceil(stride) }
    }
}

impl Mutant {
    /// That the results are the mutant's, given a valid state and inputs.
    pub fn allows(&self, operation: &Operation) -> Term {
        let context = operation.context.iter().filter(|fact| mentions_results(operation, fact));
        Term::and(context.chain([&self.body]).cloned())
    }

    /// That the mutant does not allow the results that the operation's body does.
    pub fn rejects(&self, operation: &Operation) -> Term {
        lacking(&self.body, &operation.body)
    }

    /// That the results are the mutant's, and not the operation's.
    pub fn is_wrong(&self, operation: &Operation) -> Term {
        Term::and([self.allows(operation), lacking(&operation.body, &self.body)])
    }

    /// That the mutant has a result that the operation forbids.
    pub fn errs(&self, operation: &Operation) -> Term {
        self.is_wrong(operation).hiding(operation.results())
    }

    /// That the mutant has no result.
    pub fn is_stuck(&self, operation: &Operation) -> Term {
        self.allows(operation).hiding(operation.results()).not_true()
    }
}

/// That `predicate` is not true, where `known` is.
fn lacking(predicate: &Term, known: &Term) -> Term {
    let known = known.conjuncts();
    Term::and(predicate.conjuncts().into_iter().filter(|conjunct| !known.contains(conjunct))).not_true()
}

/// The term with the outermost call of each recursive definition written out, so that it can be changed.
fn unfolded(model: &Model, term: &Term) -> Term {
    let definition = |var| Some((Clone::clone(var), model.theory.recursive(var)?.clone()));
    term.substitute(&term.free_vars().iter().filter_map(definition).collect::<Substitution>())
}

/// The term with one node replaced wherever it is shared, as a definition is among its uses.
fn replaced(term: &Term, old: &Term, new: &Term, memo: &mut FxHashMap<usize, Term>) -> Term {
    if term.id() == old.id() {
        return new.clone();
    }
    if let Some(done) = memo.get(&term.id()) {
        return done.clone();
    }
    let result = term.map_children(|child| replaced(child, old, new, memo));
    memo.insert(term.id(), result.clone());
    result
}

/// A name or a number is shown inside the term around it, and long terms from where they differ.
fn describe(model: &Model, spot: &Spot, other: &Term) -> String {
    let (old, new) = match &spot.parent {
        Some(parent) if spot.term.children().next().is_none() => {
            (parent.clone(), replaced(parent, &spot.term, other, &mut FxHashMap::default()))
        }
        _ => (spot.term.clone(), other.clone()),
    };
    let show = |term: Term| term.labelled(None).display(model.spec()).to_string();
    if new.as_bool().is_some() {
        return format!("{} dropped", shortened(show(old), MAX_TEXT));
    }
    let (old, new) = (show(old), show(new));
    let alike = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if alike > MAX_TEXT * 2 / 3 { alike - MAX_TEXT / 3 } else { 0 };
    let cut = |text: String| {
        let rest = shortened(text.chars().skip(skipped).collect(), MAX_TEXT);
        if skipped > 0 { format!("…{}", rest.trim_start()) } else { rest }
    };
    format!("{} ⟶ {}", cut(old), cut(new))
}
