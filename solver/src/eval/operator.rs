//! Compiling the toolkit's functions: they run natively where they can, and else by their Z definitions.

use zoracle_grammar::core::{Op, Term, Type};
use zoracle_grammar::toolkit;

use super::code::Operand;
use super::collection::Elements;
use super::compiler::{Compiler, Deferred};
use super::derived::{Results, Site};
use super::frame::{Eval, Frame, Halt, Query};
use super::lazy::{element_type, has_value, is_lazy, side_types};
use super::native;
use crate::value::{Set, Symbolic, Value};

impl Compiler {
    /// An intersection, difference or restriction of `set` by one that is lazy.
    pub fn filter(&mut self, term: &Term, op: Op, set: &Term, lazy: &Term) -> Operand {
        let (set, is_defined, lazy) =
            (self.operand(set), self.test(&has_value(lazy), true), self.member(lazy, &[]));
        let keeps = matches!(op, Op::Intersect | Op::DomRestrict | Op::RanRestrict);
        let unlisted = self.defer_toolkit(term, op);
        self.computed(term, move |frame| {
            if !is_defined(frame)? {
                return Err(Halt::Undefined);
            }
            let Value::Set(set) = set.value(frame)? else { return unlisted.get().value(frame) };
            let mut kept = Vec::new();
            for entry in set.entries() {
                let is_member = match op {
                    Op::DomRestrict | Op::DomSubtract => lazy.has(&entry.key, frame)?,
                    Op::RanRestrict | Op::RanSubtract => lazy.has(entry.pair().1, frame)?,
                    _ => lazy.has_entry(entry, frame)?,
                };
                kept.extend((is_member == keeps).then(|| entry.clone()));
            }
            Ok(Set::from_entries(kept).into())
        })
    }

    /// `#set`, which most invariants ask for.
    pub fn size(&mut self, term: &Term, set: &Term) -> Operand {
        let (set, general) = (self.operand(set), self.defer_toolkit(term, Op::Card));
        self.computed(term, move |frame| match set.run(frame).map(|()| set.get(frame))? {
            Value::Set(set) if set.is_plain() => Ok(Value::Int(set.len() as i64)),
            _ => general.get().value(frame),
        })
    }

    /// The general way, for where a quicker one turns out not to apply.
    pub fn defer_toolkit(&self, term: &Term, op: Op) -> Deferred<Operand> {
        let term = term.clone();
        self.defer(move |compiler| compiler.toolkit(&term, op))
    }

    pub fn toolkit(&mut self, term: &Term, op: Op) -> Operand {
        let args: Vec<Operand> = term.children().map(|arg| self.operand(arg)).collect();
        let (definition, whole) = (self.definition(term), term.clone());
        let sites = [term, term.children().next().unwrap_or(term)].map(Site::of);
        self.computed(term, move |frame| {
            args.iter().try_for_each(|arg| arg.run(frame))?;
            let values: &[&Value] = match &args[..] {
                [only] => &[only.get(frame)],
                [left, right] => &[left.get(frame), right.get(frame)],
                _ => &args.iter().map(|arg| arg.get(frame)).collect::<Vec<_>>(),
            };
            let listed = match Results::suits(op, values) {
                true => frame.results.operate(op, values, &sites).map(Value::Set),
                false => native::operate(op, values)?,
            };
            if let Some(value) = listed {
                return Ok(value);
            }
            let values: Vec<Value> = values.iter().copied().cloned().collect();
            frame.operate_on_unlisted(&whole, op, &values)?.map_or_else(|| definition.get().value(frame), Ok)
        })
    }

    /// The operator at the root of `term`, on arguments that are defined, by its definition in Z.
    fn definition(&self, term: &Term) -> Deferred<Operand> {
        let term = term.clone();
        self.defer(move |compiler| match toolkit::unfold(&term) {
            _ if is_lazy(&term) => compiler.listing(&term, &term),
            Some(definition) if is_lazy(&definition) => compiler.listing(&term, &definition),
            Some(definition) => compiler.operand(&definition),
            None => {
                let reason =
                    format!("cannot evaluate {} on a set that is not listed", term.display(compiler.spec()));
                compiler.computed(&term, move |frame| Err(frame.unknown(reason.clone())))
            }
        })
    }
}

impl Frame {
    /// The operator `op` at the root of `term`, where it has a rule for values that are not listed.
    fn operate_on_unlisted(&mut self, term: &Term, op: Op, args: &[Value]) -> Eval<Option<Value>> {
        let types: Vec<&Type> = term.children().map(Term::ty).collect();
        Ok(Some(match (op, args) {
            (Op::Override, [Value::Total(total), Value::Set(changes)]) if self.covers(total, changes)? => {
                Value::Total(total.overridden(changes).into())
            }
            (Op::Dom, [Value::Total(total)]) if self.covers(total, total.points())? => {
                self.ask(Query::Value, total.domain(), None)?
            }
            (Op::The, [set]) => self.the(set, types[0])?,
            (Op::Choose, [Value::Set(set)]) => set.iter().next().ok_or(Halt::Undefined)?,
            (Op::Card, [set]) if set.is_infinite() => return Err(Halt::Undefined),
            (Op::Card, [Value::Set(set)]) => {
                let mut distinct: Vec<Value> = Vec::new();
                for element in set.iter() {
                    if !self.contains(&Value::set(distinct.iter().cloned()), &element, types[0])? {
                        distinct.push(element);
                    }
                }
                Value::Int(distinct.len() as i64)
            }
            (Op::Card, [Value::Symbolic(Symbolic(set))]) if matches!(set.as_op(), Some((Op::Range, _))) => {
                self.ask(Query::Value, &set.card(), None)?
            }
            (Op::Card | Op::Closure | Op::Choose, [set]) => return Err(self.cannot_list(set, types[0])),
            (Op::Iterate, [Value::Int(times @ -64..=64), relation]) => {
                let (ty, relation) = (term.ty(), relation.to_term(self.spec(), term.ty()));
                let step = if *times < 0 { Term::op(Op::Inverse, [relation], ty.clone()) } else { relation };
                let steps = (0..times.abs())
                    .map(|_| step.clone())
                    .reduce(|a, b| Term::op(Op::Compose, [a, b], ty.clone()));
                let identity = || Term::op(Op::Id, [Term::carrier(side_types(ty).0.clone())], ty.clone());
                self.ask(Query::Value, &steps.unwrap_or_else(identity), None)?
            }
            (Op::DomRestrict, [Value::Set(keys), relation @ Value::Total(_)]) if keys.is_plain() => {
                let mut pairs = Vec::new();
                for key in keys.iter() {
                    let Value::Set(image) = self.image(relation, &key, types[1])? else { return Ok(None) };
                    pairs.extend(image.iter().map(|value| (key.clone(), value)));
                }
                Value::relation(pairs)
            }
            _ if term.children().zip(args).any(|(arg, value)| value.is_unlisted() && !is_lazy(arg)) => {
                // With the terms of its arguments in sight, the operator can be planned as a whole.
                let args: Vec<Term> =
                    args.iter().zip(types).map(|(arg, ty)| arg.to_term(self.spec(), ty)).collect();
                self.ask(Query::Value, &Term::op(op, args, term.ty().clone()), None)?
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn cannot_list(&mut self, set: &Value, ty: &Type) -> Halt {
        let set = set.to_term(self.spec(), ty);
        let reason = match (set.as_op(), element_type(ty)) {
            (Some((Op::Carrier, _)), Type::Given(name)) => {
                format!("the given set {name} is not known as a whole")
            }
            _ => format!("cannot list {:.200}", set.display(self.spec()).to_string()),
        };
        self.unknown(reason)
    }
}
