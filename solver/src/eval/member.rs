//! Membership in a set by its form, without listing it. This is how declarations are checked.

use std::sync::{Arc, Weak};

use zoracle_grammar::core::{Arrow, Binder, Kind, Op, Scope, Term, Type, Var};

use super::code::{Operand, Test, all, any, atom};
use super::collection::{Collection, Elements};
use super::compiler::{Compiler, Deferred};
use super::frame::{Eval, Frame, with_stack};
use super::history::is_large;
use super::lazy::{element_type, has_value, is_lazy, pointwise};
use crate::value::{Entry, Set, Sign, Value};

/// A compiled set, which must be defined, that can say whether it has a value.
pub(super) enum Member {
    Any,
    AtLeast(Sign),
    Between(Operand, Operand),
    Listed(Operand, Type),
    /// A given set, whose carrier may be in this slot.
    Given(usize),
    /// A free type, with the set of each constructor.
    Free(Arc<Vec<Member>>),
    /// A free type inside its own definition.
    Recursive(Weak<Vec<Member>>),
    Parts(Vec<Member>),
    Union(Vec<Member>),
    Intersection(Vec<Member>),
    Complement(Box<Member>),
    Collection(Box<(Collection<Member>, Pointwise)>),
    Pointwise(Pointwise),
}

/// A predicate about the value in a slot.
pub(super) struct Pointwise(Deferred<(usize, Test)>);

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
        let element = self.operand(element);
        if let Some((Op::Ran, [relation])) = set.as_op().filter(|_| !is_lazy(set)) {
            let (relation, range, history) = (self.operand(relation), self.member(set, &[]), self.history());
            return atom(want, move |frame| match element.both(&relation, frame)? {
                (value, Value::Set(pairs)) if value.is_plain() && pairs.is_plain() && !is_large(pairs) => {
                    Ok(pairs.values().any(|other| other == value))
                }
                (value, Value::Set(pairs)) if value.is_plain() && pairs.is_plain() => {
                    let (value, pairs) = (value.clone(), pairs.unshifted().0.clone());
                    Ok(history.inverse(&pairs, frame).has_key(&value))
                }
                (value, _) => range.has(&value.clone(), frame),
            });
        }
        if let Some((Op::Dom, [relation])) = set.as_op().filter(|_| !is_lazy(set)) {
            let (relation, domain) = (self.operand(relation), self.member(set, &[]));
            return atom(want, move |frame| match element.both(&relation, frame)? {
                (key, whole @ Value::Set(pairs)) if key.is_plain() && whole.is_plain() => {
                    Ok(pairs.has_key(key))
                }
                (key, _) => domain.has(&key.clone(), frame),
            });
        }
        let member = self.member(set, &[]);
        let test = atom(want, move |frame| {
            element.run(frame)?;
            let at_once = match (&member, element.get(frame)) {
                (Member::Collection(sets), Value::Set(set)) => sets.0.has_at_once(set, frame),
                (_, element) => member.has_at_once(element, frame),
            };
            match at_once {
                Some(answer) => Ok(answer),
                None => member.has(&element.get(frame).clone(), frame),
            }
        });
        if set.is_total() || !is_lazy(set) {
            return test;
        }
        let is_defined = self.test(&has_value(set), true);
        Arc::new(move |frame| Ok(is_defined(frame)? && test(frame)?))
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

impl Member {
    fn parts(parts: Vec<Member>) -> Member {
        if parts.iter().all(Member::is_any) { Member::Any } else { Member::Parts(parts) }
    }

    fn is_any(&self) -> bool {
        matches!(self, Member::Any)
    }

    /// Whether it surely has every value of its type whose sign is at least the `lowest`.
    #[inline(always)]
    fn has_all_from(&self, lowest: impl FnOnce() -> Sign, frame: &Frame) -> bool {
        match self {
            Member::Any => true,
            Member::Given(slot) => frame.get(*slot).is_none(),
            Member::AtLeast(sign) => lowest() >= *sign,
            _ => false,
        }
    }

    /// The answer, where no code need be run for it.
    #[inline(always)]
    fn has_at_once(&self, value: &Value, frame: &Frame) -> Option<bool> {
        match self {
            Member::Any => Some(true),
            Member::AtLeast(sign) => Some(Sign::of(value) >= *sign),
            Member::Given(slot) => {
                Some(frame.get(*slot).and_then(Value::as_set).is_none_or(|set| set.contains(value)))
            }
            Member::Between(Operand::Constant(low), Operand::Constant(high)) => {
                Some(low <= value && value <= high)
            }
            Member::Parts(sets) => have_at_once(sets, value.parts(), frame),
            _ => None,
        }
    }

    #[inline]
    pub fn has(&self, value: &Value, frame: &mut Frame) -> Eval<bool> {
        self.has_at_once(value, frame).map_or_else(|| self.has_by_running(value, frame), Ok)
    }

    fn has_by_running(&self, value: &Value, frame: &mut Frame) -> Eval<bool> {
        match self {
            Member::Any | Member::AtLeast(_) | Member::Given(_) => self.has(value, frame),
            Member::Between(low, high) => {
                low.both(high, frame).map(|(low, high)| low <= value && value <= high)
            }
            Member::Listed(set, ty) => {
                set.run(frame)?;
                match set.get(frame) {
                    set @ Value::Set(listed) if set.is_plain() && value.is_plain() => {
                        Ok(listed.contains(value))
                    }
                    set => frame.contains(&set.clone(), value, ty),
                }
            }
            Member::Free(sets) => has_branch(sets, value, frame),
            Member::Recursive(sets) => {
                let sets = sets.upgrade().expect("a type outlives the parts of its definition");
                frame.step()?;
                with_stack(|| has_branch(&sets, value, frame))
            }
            Member::Parts(sets) => all(sets.iter().zip(value.parts()), |(set, part)| set.has(part, frame)),
            Member::Union(sets) => any(sets, |set| set.has(value, frame)),
            Member::Intersection(sets) => all(sets, |set| set.has(value, frame)),
            Member::Complement(set) => Ok(!set.has(value, frame)?),
            Member::Collection(sets) => {
                sets.0.has(value, frame)?.map_or_else(|| sets.1.has(value, frame), Ok)
            }
            Member::Pointwise(set) => set.has(value, frame),
        }
    }
}

fn has_branch(sets: &[Member], value: &Value, frame: &mut Frame) -> Eval<bool> {
    match value {
        Value::Constructed(branch, argument) => sets[*branch as usize].has(argument, frame),
        _ => Ok(true),
    }
}

fn have_at_once(sets: &[Member], parts: &[Value], frame: &Frame) -> Option<bool> {
    sets.iter().zip(parts).try_fold(true, |fits, (set, part)| Some(fits && set.has_at_once(part, frame)?))
}

impl Pointwise {
    fn has(&self, value: &Value, frame: &mut Frame) -> Eval<bool> {
        let (slot, test) = self.0.get();
        frame.store(*slot, Some(value.clone()));
        test(frame)
    }
}

impl Elements for Member {
    #[inline]
    fn has_entry(&self, entry: &Entry, frame: &mut Frame) -> Eval<bool> {
        match (self, &entry.value) {
            (_, None) => self.has(&entry.key, frame),
            (Member::Parts(sets), Some(value)) => {
                Ok(sets[0].has(&entry.key, frame)? && sets[1].has(value, frame)?)
            }
            _ => self.has(&entry.to_value(), frame),
        }
    }

    #[inline]
    fn has_entries_at_once(&self, set: &Set, frame: &Frame) -> Option<bool> {
        let (keys, values) = match self {
            Member::Parts(sides) if let [keys, values] = &sides[..] => (keys, values),
            _ => (&Member::Any, self),
        };
        let has_keys = keys.has_all_from(|| set.sign_of_keys(), frame);
        if has_keys && values.has_all_from(|| set.sign(), frame) {
            return Some(true);
        }
        for entry in set.as_slice()? {
            let (key, value) = entry.pair();
            if !((has_keys || keys.has_at_once(key, frame)?) && values.has_at_once(value, frame)?) {
                return Some(false);
            }
        }
        Some(true)
    }

    fn is_costly(&self) -> bool {
        match self {
            Member::Parts(sets) | Member::Intersection(sets) => sets.iter().any(Member::is_costly),
            _ => matches!(self, Member::Pointwise(_) | Member::Free(_) | Member::Collection(_)),
        }
    }

    fn has_result(&self, result: &Value, frame: &mut Frame) -> Eval<bool> {
        if let Member::Parts(sides) = self { sides[1].has(result, frame) } else { Ok(true) }
    }
}
