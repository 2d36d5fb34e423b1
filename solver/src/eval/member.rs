//! Membership in a set by its form, without listing it. This is how declarations are checked.

use std::sync::Arc;

use zoracle_grammar::core::{Arrow, Op, Term, Type, Var};

use super::code::{Operand, Test, all, any, atom};
use super::compiler::{Compiler, Deferred};
use super::frame::{Eval, Frame, Query};
use super::history::{History, changes, is_large};
use super::lazy::{element_type, has_value, is_infinite, is_lazy, pointwise};
use super::native::is_table;
use crate::value::{Entry, Set, Total, Value};

/// A compiled set, which must be defined, that can say whether it has a value.
pub(super) enum Member {
    Any,
    AtLeast(i64),
    Between(Operand, Operand),
    Listed(Operand, Type),
    /// A given set, whose carrier may be in this slot.
    Given(usize),
    /// A free type, with the set of each constructor.
    Free(Vec<Member>),
    /// A free type inside its own definition.
    Recursive(Term),
    Parts(Vec<Member>),
    Union(Vec<Member>),
    Intersection(Vec<Member>),
    Complement(Box<Member>),
    Collection(Box<Collection>),
    Pointwise(Pointwise),
}

/// A predicate about the value in a slot.
pub(super) struct Pointwise(Deferred<(usize, Test)>);

/// A set of sets, relations, sequences or bags.
pub(super) struct Collection {
    op: Op,
    each: Member,
    /// The sets that the operator is applied to.
    sides: Vec<(Term, Deferred<Operand>)>,
    /// The variables that the sets depend on.
    inputs: Vec<Operand>,
    /// The last large member with its `inputs`, and the last range.
    history: [History; 2],
    definition: Pointwise,
}

/// The free types whose constructors' sets are being compiled, and whether their values are trusted.
type Open<'a> = &'a [(Type, bool)];

impl Compiler {
    /// The test that `element ∈ set` has the truth value `want`.
    pub fn membership(&mut self, element: &Term, set: &Term, want: bool) -> Test {
        let element = self.operand(element);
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
            match member.has_at_once(element.get(frame), frame) {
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
                true => Member::Pointwise(self.pointwise(set)),
                false => Member::Listed(self.operand(set), set.ty().clone()),
            };
        };
        let mut members = || args.iter().map(|arg| self.member(arg, open)).collect::<Vec<_>>();
        let each = match op {
            Op::Carrier => return self.carrier(element_type(set.ty()), open),
            Op::Nat => return Member::AtLeast(0),
            Op::Nat1 => return Member::AtLeast(1),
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
            Op::Bags => Member::parts(vec![members().remove(0), Member::AtLeast(1)]),
            _ => return Member::Pointwise(self.pointwise(set)),
        };
        if matches!((op, &each), (Op::Power | Op::Arrow(Arrow::Relation), Member::Any)) {
            return Member::Any;
        }
        let sides = args.iter().map(|arg| (arg.clone(), self.defer_operand(arg))).collect();
        let inputs = set.free_vars().iter().map(|var| self.operand(&Term::var(var))).collect();
        let history = [self.history(), self.history()];
        Member::Collection(Box::new(Collection {
            op,
            each,
            sides,
            inputs,
            history,
            definition: self.pointwise(set),
        }))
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
                Some((_, true)) => Member::Any,
                Some(_) => Member::Recursive(Term::carrier(ty.clone())),
                None => {
                    let open = [open, &[(ty.clone(), false)]].concat();
                    let sets: Vec<_> =
                        self.spec().branches(ty).iter().map(|branch| branch.argument.clone()).collect();
                    let sets: Vec<_> = sets
                        .iter()
                        .map(|set| set.as_ref().map_or(Member::Any, |set| self.member(set, &open)))
                        .collect();
                    if sets.iter().all(Member::is_any) { Member::Any } else { Member::Free(sets) }
                }
            },
        }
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

    /// The answer, where no code need be run for it.
    #[inline]
    fn has_at_once(&self, value: &Value, frame: &Frame) -> Option<bool> {
        match self {
            Member::Any => Some(true),
            Member::AtLeast(low) => Some(*value >= Value::Int(*low)),
            Member::Given(slot) => {
                Some(frame.get(*slot).and_then(Value::as_set).is_none_or(|set| set.contains(value)))
            }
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
            Member::Free(sets) => match value {
                Value::Constructed(branch, argument) => sets[*branch as usize].has(argument, frame),
                _ => Ok(true),
            },
            Member::Recursive(carrier) => frame.is_member(value, carrier),
            Member::Parts(sets) => all(sets.iter().zip(value.parts()), |(set, part)| set.has(part, frame)),
            Member::Union(sets) => any(sets, |set| set.has(value, frame)),
            Member::Intersection(sets) => all(sets, |set| set.has(value, frame)),
            Member::Complement(set) => Ok(!set.has(value, frame)?),
            Member::Collection(sets) => sets.has(value, frame),
            Member::Pointwise(set) => set.has(value, frame),
        }
    }

    #[inline]
    pub fn has_entry(&self, entry: &Entry, frame: &mut Frame) -> Eval<bool> {
        match (self, &entry.value) {
            (_, None) => self.has(&entry.key, frame),
            (Member::Parts(sets), Some(value)) => {
                Ok(sets[0].has(&entry.key, frame)? && sets[1].has(value, frame)?)
            }
            _ => self.has(&entry.to_value(), frame),
        }
    }
}

impl Pointwise {
    fn has(&self, value: &Value, frame: &mut Frame) -> Eval<bool> {
        let (slot, test) = self.0.get();
        frame.store(*slot, Some(value.clone()));
        test(frame)
    }
}

impl Collection {
    fn has(&self, value: &Value, frame: &mut Frame) -> Eval<bool> {
        let answer = match (self.op, value) {
            (Op::Power | Op::Power1 | Op::Finset | Op::Finset1, Value::Set(set)) => {
                self.has_listed(set, frame)?
            }
            (_, Value::Set(set)) if value.is_plain() || is_table(set) => self.has_listed(set, frame)?,
            (Op::Arrow(Arrow::TotalFunction | Arrow::PartialFunction), Value::Total(total)) => {
                self.has_total(total, frame)?
            }
            (Op::Power, _) => {
                let (set, whole) = &self.sides[0];
                let whole = whole.get().value(frame)?;
                Some(frame.is_subset(value, &whole, set.ty())?)
            }
            _ => None,
        };
        answer.map_or_else(|| self.definition.has(value, frame), Ok)
    }

    /// `None` where it takes the definition to tell.
    fn has_listed(&self, set: &Set, frame: &mut Frame) -> Eval<Option<bool>> {
        let (is_shaped, arrow) = match self.op {
            Op::Power1 | Op::Finset1 => (!set.is_empty(), Arrow::Relation),
            Op::Seqs => (set.is_sequence(), Arrow::Relation),
            Op::Seqs1 => (set.is_sequence() && !set.is_empty(), Arrow::Relation),
            Op::InjectiveSeqs => (set.is_sequence(), Arrow::PartialInjection),
            Op::Bags => (set.is_function(), Arrow::Relation),
            Op::Arrow(arrow) => (!arrow.is_function() || set.is_function(), arrow),
            _ => (true, Arrow::Relation),
        };
        if !is_shaped || !self.has_entries(set, frame)? {
            return Ok(Some(false));
        }
        let mut sizes = [arrow.is_total().then(|| set.len()), None];
        if arrow.is_injective() || arrow.is_surjective() {
            let range = self.history[1].range(set, frame);
            if !range.is_plain() {
                return Ok(None);
            }
            if arrow.is_injective() && range.len() < set.len() {
                return Ok(Some(false));
            }
            sizes[1] = arrow.is_surjective().then(|| range.len());
        }
        for (size, (_, side)) in sizes.into_iter().zip(&self.sides) {
            let Some(size) = size else { continue };
            match side.get().value(frame)? {
                Value::Set(side) if side.is_plain() && side.len() == size => {}
                side if side.is_plain() || side.is_infinite() => return Ok(Some(false)),
                _ => return Ok(None),
            }
        }
        Ok(Some(true))
    }

    fn has_entries(&self, set: &Set, frame: &mut Frame) -> Eval<bool> {
        if self.each.is_any() {
            return Ok(true);
        }
        if !is_large(set) {
            return all(set.entries(), |entry| self.each.has_entry(entry, frame));
        }
        let inputs: Vec<Value> =
            self.inputs.iter().map(|input| input.value(frame).unwrap_or(Value::Bool(false))).collect();
        let last = self.history[0].recall(frame).filter(|last| last[1..] == inputs);
        let passes = match last.as_ref().and_then(|last| changes(&last[0], set)) {
            Some(changed) => all(changed, |entry| Ok(!set.has(entry) || self.each.has_entry(entry, frame)?))?,
            None => all(set.entries(), |entry| self.each.has_entry(entry, frame))?,
        };
        if passes {
            self.history[0].keep(frame, [set.clone().into()].into_iter().chain(inputs));
        }
        Ok(passes)
    }

    fn has_total(&self, total: &Total, frame: &mut Frame) -> Eval<Option<bool>> {
        let (from, listed) = &self.sides[0];
        if total.domain() != from {
            let (domain, from_value) =
                (frame.ask(Query::Value, total.domain(), None)?, listed.get().value(frame)?);
            if frame.equal(&domain, &from_value, from.ty()) != Ok(true) {
                return Ok(None);
            }
        }
        if !is_table(total.points()) {
            return Ok(total.points().is_plain().then_some(false));
        }
        if !self.has_entries(total.points(), frame)? {
            return Ok(Some(false));
        }
        Ok(match &self.each {
            Member::Parts(sides) if !sides[1].has(total.default(), frame)? => {
                is_infinite(total.domain()).then_some(false)
            }
            _ => Some(true),
        })
    }
}
