//! Rewrites that keep a term's meaning and make it easier to encode and to read.
//!
//! A term that is defined only under a condition is written `if c then t else undefined`, and called
//! *guarded*. Guards float outwards, and become conjuncts where only truth matters.

mod binders;
mod logic;
mod operators;
mod patterns;

use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Kind, Label, Op, Scope, Term};

use crate::Theory;

/// An equal term, undefined in the same places: literals folded, λ applied, patterns matched and
/// one-point quantifiers gone. Spans and labels stay.
pub fn simplify(theory: &Theory, term: &Term) -> Term {
    Simplifier::new(theory).exact(term)
}

/// A predicate that is true exactly where this one is. It may be false where this one is undefined,
/// or the reverse, which allows more rewrites.
pub fn assumed(theory: &Theory, predicate: &Term) -> Term {
    Simplifier::new(theory).truth(predicate)
}

/// A comprehension's scope without the variables that its guard determines.
pub fn narrowed(theory: &Theory, scope: &Scope) -> Scope {
    Simplifier::new(theory).narrow(scope)
}

/// What a rewrite must keep.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Keep {
    Value,
    Truth,
}

struct Simplifier<'a> {
    theory: &'a Theory,
    /// Each entry holds its key's term too, so that the address stays taken.
    memo: FxHashMap<(usize, Keep), (Term, Term)>,
}

impl<'a> Simplifier<'a> {
    fn new(theory: &'a Theory) -> Self {
        Simplifier { theory, memo: FxHashMap::default() }
    }

    fn exact(&mut self, term: &Term) -> Term {
        self.run(term, Keep::Value)
    }

    fn truth(&mut self, predicate: &Term) -> Term {
        self.run(predicate, Keep::Truth)
    }

    fn run(&mut self, term: &Term, keep: Keep) -> Term {
        if let Some((_, done)) = self.memo.get(&(term.id(), keep)) {
            return done.clone();
        }
        let result = match term.kind() {
            Kind::Op(op, args) => match self.connective(term, *op, args, keep) {
                Some(result) => result,
                None => self.operator(term, keep),
            },
            Kind::Bind(binder, scope) => self.binder(*binder, scope, keep),
            _ => return term.clone(),
        };
        let result = inherit(result, term);
        self.memo.insert((term.id(), keep), (term.clone(), result.clone()));
        self.memo.insert((result.id(), keep), (result.clone(), result.clone()));
        result
    }
}

/// Gives a rewritten term the place and the label of the original.
fn inherit(result: Term, original: &Term) -> Term {
    let result = match original.label() {
        None => result,
        Some(_) if result.as_bool().is_some() => result,
        Some(Label::Schema { .. })
            if !matches!((result.as_op(), result.label()), (Some((Op::And, _)), None)) =>
        {
            if result.label() == original.label() {
                return result;
            }
            Term::pred(Op::And, [result]).labelled(original.label().cloned())
        }
        Some(label) => result.labelled(Some(label.clone())),
    };
    place(result, original)
}

/// Puts a term that has no place, and its conjuncts that have none, where the original stood.
fn place(term: Term, original: &Term) -> Term {
    if !term.span().is_nowhere() || original.span().is_nowhere() {
        return term;
    }
    match term.as_op() {
        Some((Op::And, _)) => term.map_children(|conjunct| place(conjunct.clone(), original)),
        _ => term,
    }
    .at(original.span())
}

fn undefined_like(term: &Term) -> Term {
    Term::op(Op::Undefined, [], term.ty().clone())
}

/// `value` where `condition` is true, and undefined elsewhere.
fn guarded(condition: Term, value: Term) -> Term {
    let (ty, otherwise) = (value.ty().clone(), undefined_like(&value));
    Term::op(Op::If, [condition, value, otherwise], ty)
}

fn as_guarded(term: &Term) -> Option<(&Term, &Term)> {
    match term.as_op()? {
        (Op::If, [condition, value, otherwise]) if otherwise.is_undefined() => Some((condition, value)),
        _ => None,
    }
}

/// `value`, as the result of a strict operator whose arguments it no longer mentions.
fn strict_in<'t>(arguments: impl IntoIterator<Item = &'t Term>, value: Term) -> Term {
    let partial: Vec<Term> =
        arguments.into_iter().filter(|term| !term.is_total()).map(Term::defined).collect();
    if partial.is_empty() { value } else { guarded(Term::and(partial), value) }
}
