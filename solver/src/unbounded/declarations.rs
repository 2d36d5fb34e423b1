//! What declarations guarantee of an unknown and of the sets inside it.
//!
//! A flag that is guaranteed is folded to *true*, which leaves a function or a sequence with one case.
//! Outside its domain a function is taken to give empty sets, for which every such flag is true too.

use std::cell::RefCell;

use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Binder, Kind, Op, Term, Var};

use super::encoder::{Encoder, Memo};
use super::facts::Topic;
use super::values::{Env, Form, Set, Val};
use crate::smt::Id;

#[derive(Default)]
pub(super) struct Guarantees {
    flags: RefCell<FxHashSet<Id>>,
    /// For a function, the set that holds its results.
    results: Memo<Set, Term>,
}

impl Encoder {
    /// Takes `x ∈ S` for granted, where `x` is an unknown or a part of one.
    pub fn declare(&self, member: &Term, set: &Term, env: &Env) {
        self.guarantee(self.partial(member, env).value, set);
    }

    /// Passes a function's guarantees on to one of its results.
    pub fn as_declared(&self, function: Set, result: Val) -> Val {
        if let Some(set) = self.guarantees.results.peek(&function) {
            self.guarantee(result, &set);
        }
        result
    }

    fn guarantee(&self, value: Val, set: &Term) {
        match (value, set.kind()) {
            (Val::Set(value), Kind::Op(op, args)) => self.guarantee_of_set(value, *op, args),
            (Val::Tuple(_), Kind::Op(Op::Cross, sides)) => {
                self.parts(value).iter().zip(sides).for_each(|(&part, side)| self.guarantee(part, side));
            }
            (Val::Tuple(_), Kind::Bind(Binder::Set, scope)) => {
                let Some((Op::Tuple, fields)) = scope.body.as_op() else { return };
                for conjunct in scope.guard.conjuncts() {
                    if let Some((Op::In, [member, set])) = conjunct.as_op()
                        && let Some(index) = fields.iter().position(|field| field == member)
                    {
                        self.guarantee(self.parts(value)[index], set);
                    }
                }
            }
            _ => {}
        }
    }

    fn guarantee_of_set(&self, value: Set, space: Op, args: &[Term]) {
        let (flags, results): (&[&str], _) = match space {
            _ if !matches!(self.node(value).form, Form::Variable { .. } | Form::Handle) => return,
            Op::Finset | Op::Finset1 => (&["is_finite"], None),
            Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs => (&["is_sequence", "is_function"], args.first()),
            Op::Bags => (&["is_function"], None),
            Op::Arrow(arrow) if arrow.is_finite() => (&["is_function", "is_finite"], args.last()),
            Op::Arrow(arrow) if arrow.is_function() => (&["is_function"], args.last()),
            _ => return,
        };
        flags.iter().for_each(|flag| self.set_flag(flag, value));
        if let Some(results) = results {
            self.guarantees.results.get(value, || results.clone());
        }
    }

    pub fn set_flag(&self, name: &str, set: Set) {
        let flag = self.flag(name, set, &[]);
        self.guarantees.flags.borrow_mut().insert(flag);
        if self.node(set).form == Form::Handle {
            self.noted(Val::Set(set), Topic::Known(flag));
        }
    }

    /// A flag of a set, or *true* where that is guaranteed.
    pub fn known_flag(&self, name: &str, set: Set) -> Id {
        let flag = self.flag(name, set, &[]);
        if self.guarantees.flags.borrow().contains(&flag) { Id::TRUE } else { flag }
    }
}

/// The two sides of `x ∈ S`, where `x` is a variable or a part of one.
pub(super) fn declaration(conjunct: &Term) -> Option<(&Var, &Term, &Term)> {
    let (Op::In, [member, set]) = conjunct.as_op()? else { return None };
    let mut whole = member;
    while let Some((Op::Part(_), [tuple])) = whole.as_op() {
        whole = tuple;
    }
    whole.as_var().filter(|_| member.ty().holds_sets()).map(|var| (var, member, set))
}
