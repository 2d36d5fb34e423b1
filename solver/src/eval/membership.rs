//! Compiling `x ∈ s`, by the form of the set and without listing it. This is how declarations are checked.

use std::sync::{Arc, Weak};

use zoracle_grammar::core::{Arrow, Binder, Kind, Op, Scope, Term, Type, Var};

use super::code::{Test, atom};
use super::compiler::Compiler;
use super::derived::Site;
use super::history::is_large;
use super::lazy::{element_type, has_value, is_lazy, pointwise};
use super::member::{Member, Pointwise};
use crate::value::{Sign, Value};

/// The free types whose constructors' sets are being compiled, each with those sets unless its values are trusted.
type Open<'a> = &'a [(Type, Option<Weak<Vec<Member>>>)];

impl Compiler {
    /// The test that `element ∈ set` has the truth value `want`.
    pub fn membership(&mut self, element: &Term, set: &Term, want: bool) -> Test {
        if let Some((Op::Union | Op::Intersect | Op::Minus, _)) =
            set.as_op().filter(|_| set.is_total() && !is_lazy(set))
            && let Some(by_parts) = pointwise(element, set)
        {
            return self.test(&by_parts, want);
        }
        if let Some((side @ (Op::Dom | Op::Ran), [relation])) = set.as_op().filter(|_| !is_lazy(set)) {
            return self.membership_of_side(element, set, (side, relation), want);
        }
        let test = match (self.operand(element), self.member(set, &[])) {
            (element, Member::Any) => atom(want, move |frame| element.run(frame).map(|()| true)),
            (element, Member::AtLeast(sign)) => {
                atom(want, move |frame| element.run(frame).map(|()| Sign::of(element.get(frame)) >= sign))
            }
            (element, member) => atom(want, move |frame| {
                element.run(frame)?;
                let at_once = match (&member, element.get(frame)) {
                    (Member::Collection(sets), Value::Set(set)) => sets.0.has_at_once(set, frame),
                    (_, element) => member.has_at_once(element, frame),
                };
                at_once.map_or_else(|| member.has(&element.get(frame).clone(), frame), Ok)
            }),
        };
        if set.is_total() || !is_lazy(set) {
            return test;
        }
        let is_defined = self.test(&has_value(set), true);
        Arc::new(move |frame| Ok(is_defined(frame)? && test(frame)?))
    }

    /// For a `set` that is the domain or the range of a relation, which then need not be worked out.
    fn membership_of_side(
        &mut self,
        element: &Term,
        set: &Term,
        (side, relation): (Op, &Term),
        want: bool,
    ) -> Test {
        let (general, site) = (self.member(set, &[]), Site::of(relation));
        let (element, relation) = (self.operand(element), self.operand(relation));
        atom(want, move |frame| {
            element.both(&relation, frame)?;
            match (element.get(frame), relation.get(frame)) {
                (value, Value::Set(pairs)) if value.is_plain() && pairs.is_plain() => Ok(match side {
                    Op::Dom => pairs.has_key(value),
                    _ if is_large(pairs) => frame.results.inverse(pairs.unshifted().0, &site).has_key(value),
                    _ => pairs.values().any(|other| other == value),
                }),
                (value, _) => general.has(&value.clone(), frame),
            }
        })
    }

    pub fn member(&mut self, set: &Term, open: Open) -> Member {
        let Some((op, args)) = set.as_op().filter(|_| is_lazy(set)) else {
            return match is_lazy(set) {
                true => self.schema(set, open).unwrap_or_else(|| Member::Pointwise(self.pointwise(set))),
                false => Member::Listed(self.operand(set), set.ty().clone()),
            };
        };
        let mut members = || args.iter().map(|arg| self.member(arg, open)).collect::<Vec<_>>();
        let each = match op {
            Op::Carrier => return self.carrier(element_type(set.ty()), open),
            Op::Nat => return Member::AtLeast(Sign::Zero),
            Op::Nat1 => return Member::AtLeast(Sign::Positive),
            Op::Range => return Member::Between(self.operand(&args[0]), self.operand(&args[1])),
            Op::Cross => return Member::parts(members()),
            Op::Union => return Member::Union(members()),
            Op::Intersect => return Member::Intersection(members()),
            Op::Minus => {
                let removed = Member::Complement(Box::new(self.member(&args[1], open)));
                return Member::Intersection(vec![self.member(&args[0], open), removed]);
            }
            Op::Power | Op::Power1 | Op::Finset | Op::Finset1 => members().remove(0),
            Op::Arrow(_) => Member::parts(members()),
            Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs => Member::parts(vec![Member::Any, members().remove(0)]),
            Op::Bags => Member::parts(vec![members().remove(0), Member::AtLeast(Sign::Positive)]),
            _ => return Member::Pointwise(self.pointwise(set)),
        };
        if matches!((op, &each), (Op::Power | Op::Arrow(Arrow::Relation), Member::Any)) {
            return Member::Any;
        }
        Member::Collection(Box::new((self.collection(set, op, each), self.pointwise(set))))
    }

    /// A comprehension that lists its variables, as a schema does: each declaration tests one part.
    fn schema(&mut self, set: &Term, open: Open) -> Option<Member> {
        let Kind::Bind(Binder::Set, Scope { vars, guard, body }) = set.kind() else { return None };
        let (Op::Tuple, parts) = body.as_op()? else { return None };
        if parts.len() != vars.len() || !vars.iter().all(|var| parts.contains(&Term::var(var))) {
            return None;
        }
        let (mut rest, mut sets) = (guard.conjuncts(), Vec::new());
        for part in parts {
            let declared = rest.iter().enumerate().find_map(|(at, fact)| match fact.as_op()? {
                (Op::In, [member, set]) if member == part && set.is_total() && !set.mentions_any(vars) => {
                    Some((at, set.clone()))
                }
                _ => None,
            });
            sets.push(declared.map_or(Member::Any, |(at, set)| {
                rest.remove(at);
                self.member(&set, open)
            }));
        }
        if rest.is_empty() {
            return Some(Member::parts(sets));
        }
        let invariant = self.pointwise(&Term::bind(Binder::Set, vars.clone(), Term::and(rest), body.clone()));
        Some(Member::Intersection(vec![Member::parts(sets), Member::Pointwise(invariant)]))
    }

    fn carrier(&mut self, ty: &Type, open: Open) -> Member {
        match ty {
            Type::Bool | Type::Int => Member::Any,
            Type::Given(name) => self.slot(&Var::carrier(name)).map_or(Member::Any, Member::Given),
            Type::Set(element) => {
                let sets = Term::op(Op::Power, [Term::carrier(Type::clone(element))], Type::set(ty.clone()));
                self.member(&sets, open)
            }
            Type::Tuple(_) | Type::Record(_) => {
                Member::parts(ty.parts().into_iter().map(|ty| self.carrier(ty, open)).collect())
            }
            Type::Free(_) => match open.iter().find(|(other, _)| other == ty) {
                Some((_, sets)) => sets.clone().map_or(Member::Any, Member::Recursive),
                None => self.free_type(ty, open),
            },
        }
    }

    fn free_type(&mut self, ty: &Type, open: Open) -> Member {
        let branches = self.spec().branches(ty).to_vec();
        let sets = Arc::new_cyclic(|sets| {
            let open = [open, &[(ty.clone(), Some(sets.clone()))]].concat();
            let declared = branches.iter().map(|branch| branch.argument.as_ref());
            declared.map(|set| set.map_or(Member::Any, |set| self.member(set, &open))).collect::<Vec<_>>()
        });
        if sets.iter().all(Member::is_any) { Member::Any } else { Member::Free(sets) }
    }

    fn pointwise(&self, set: &Term) -> Pointwise {
        let set = set.clone();
        Pointwise(self.defer(move |compiler| {
            let var = compiler.fresh("element", element_type(set.ty()));
            let test: Test = match pointwise(&Term::var(&var), &set) {
                Some(predicate) => compiler.test(&predicate, true),
                None => Arc::new(|frame| Err(frame.unknown("an operator has no definition".into()))),
            };
            (compiler.bound_slot(&var), test)
        }))
    }
}
