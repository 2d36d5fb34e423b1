//! Hidden values as short terms over what was first unknown.
//!
//! After any number of transfers, unknown balances are still `bal ⊕ {a ↦ bal a + 7, b ↦ bal b - 7}`.
//! Each row then adds only bounds on `bal a` or `bal b`, and not another link to a chain of equations.

use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Arrow, Kind, Op, Term, Type};
use zoracle_solver::Theory;

use super::linear::gathered;
use super::table::{elements, is_literal, pairs, worked_out};
use super::tally::counted;

/// Rewrites terms to equal ones.
pub struct Normaliser<'t> {
    theory: &'t Theory,
    /// Terms that are known to have a value, so that a part of one may be dropped.
    defined: Vec<Term>,
    done: FxHashMap<Term, Term>,
}

/// `base ⊕ {key ↦ value, …}`, with distinct literal keys.
struct Updated<'t> {
    base: &'t Term,
    pairs: Vec<(&'t Term, &'t Term)>,
}

/// `(base ∖ {removed, …}) ∪ {added, …}`, with literal elements.
struct Edited<'t> {
    base: &'t Term,
    removed: Vec<&'t Term>,
    added: Vec<&'t Term>,
}

impl Normaliser<'_> {
    pub fn new(theory: &Theory, defined: Vec<Term>) -> Normaliser<'_> {
        Normaliser {
            theory,
            done: defined.iter().map(|term| (term.clone(), term.clone())).collect(),
            defined,
        }
    }

    pub fn normal(&mut self, term: &Term) -> Term {
        if term.free_vars().is_empty() || term.as_var().is_some() {
            return term.clone();
        }
        if let Some(done) = self.done.get(term) {
            return done.clone();
        }
        let inner = term.map_children(|child| self.normal(child));
        let normal = counted(self.theory, &inner)
            .or_else(|| worked_out(&inner))
            .or_else(|| self.step(&inner))
            .or_else(|| gathered(&inner))
            .map_or(inner, |new| new.at(term.span()));
        self.done.insert(term.clone(), normal.clone());
        normal
    }

    fn step(&self, term: &Term) -> Option<Term> {
        match term.as_op()? {
            (Op::Apply, [function, key]) if is_literal(key) => {
                let Updated { base, pairs } = self.updated(function)?;
                let pair = pairs.into_iter().find(|(other, _)| *other == key);
                Some(pair.map_or_else(|| base.apply(key), |(_, value)| value.clone()))
            }
            (Op::Override, [function, _]) => {
                let (old, new) = (self.updated(function)?, Updated::of(term)?);
                let kept =
                    old.pairs.into_iter().filter(|(key, _)| new.pairs.iter().all(|(other, _)| key != other));
                let pairs = kept
                    .chain(new.pairs.iter().copied())
                    .map(|(key, value)| Term::tuple(vec![key.clone(), value.clone()]));
                Some(edit(Op::Override, old.base.clone(), pairs.collect()))
            }
            (Op::Union | Op::Minus, _) => {
                let Edited { base, removed, added } = Edited::of(term)?;
                let owned = |elements: Vec<&Term>| elements.into_iter().cloned().collect();
                Some(edit(Op::Union, edit(Op::Minus, base.clone(), owned(removed)), owned(added)))
            }
            (Op::In, [member, set]) if is_literal(member) => self.membership(member, set),
            (Op::NotIn, [member, set]) if is_literal(member) => {
                self.membership(member, set).map(|inside| inside.negated())
            }
            _ => None,
        }
    }

    fn membership(&self, member: &Term, set: &Term) -> Option<Term> {
        if let (Op::Dom, [function]) = set.as_op()? {
            let Updated { base, pairs } = self.updated(function)?;
            let in_base = member.member_of(&set.with_kind(Kind::Op(Op::Dom, vec![base.clone()])));
            return Some(if pairs.iter().any(|(key, _)| *key == member) {
                Term::bool(true)
            } else {
                in_base
            });
        }
        let Edited { base, removed, added } = Edited::of(set).filter(|_| self.is_defined(set))?;
        let is_edited = added.contains(&member) || removed.contains(&member);
        Some(if is_edited { Term::bool(added.contains(&member)) } else { member.member_of(base) })
    }

    fn updated<'t>(&self, function: &'t Term) -> Option<Updated<'t>> {
        Updated::of(function).filter(|_| self.is_defined(function))
    }

    fn is_defined(&self, term: &Term) -> bool {
        term.is_total() || self.defined.contains(term)
    }
}

/// For `changed ∈ S`: a fact about its base, and those that are equivalent to the whole once that holds.
pub fn by_changes(fact: &Term) -> Option<(Term, Vec<Term>)> {
    use Arrow::*;
    let (Op::In, [changed, set]) = fact.as_op()? else { return None };
    let (base, parts) = match set.as_op()? {
        (Op::Arrow(Relation | PartialFunction | TotalFunction | FiniteFunction), [keys, values]) => {
            let Updated { base, pairs } = Updated::of(changed)?;
            (
                base,
                pairs
                    .into_iter()
                    .flat_map(|(key, value)| [key.member_of(keys), value.member_of(values)])
                    .collect(),
            )
        }
        (Op::Power | Op::Finset, [elements]) => {
            let Edited { base, added, .. } = Edited::of(changed)?;
            (base, added.into_iter().map(|element| element.member_of(elements)).collect())
        }
        _ => return None,
    };
    Some((base.member_of(set), parts))
}

impl<'t> Updated<'t> {
    fn of(term: &'t Term) -> Option<Updated<'t>> {
        let (Op::Override, [base, display]) = term.as_op()? else { return None };
        Some(Updated { base, pairs: pairs(display)? })
    }
}

impl<'t> Edited<'t> {
    fn of(term: &'t Term) -> Option<Edited<'t>> {
        let (op @ (Op::Union | Op::Minus), [set, display]) = term.as_op()? else { return None };
        let elements = elements(display).filter(|elements| elements.iter().all(is_literal))?;
        let mut edited =
            Edited::of(set).unwrap_or(Edited { base: set, removed: Vec::new(), added: Vec::new() });
        edited.removed.retain(|element| !elements.contains(element));
        edited.added.retain(|element| !elements.contains(element));
        if op == Op::Union { &mut edited.added } else { &mut edited.removed }.extend(elements);
        Some(edited)
    }
}

/// `base op {elements}`.
fn edit(op: Op, base: Term, elements: Vec<Term>) -> Term {
    let ty: Type = base.ty().clone();
    if elements.is_empty() { base } else { Term::op(op, [base, Term::op(Op::Set, elements, ty.clone())], ty) }
}
