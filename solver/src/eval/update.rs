//! How most operations change their state, with no temporary sets: `f ⊕ {k ↦ v, …}`, `s ∪ {x}`, `q ⁀ ⟨x⟩`.

use std::sync::Arc;

use smallvec::SmallVec;
use zoracle_grammar::core::{Op, Term};

use super::code::{Operand, Test};
use super::compiler::Compiler;
use super::frame::Frame;
use super::lazy::is_lazy;
use crate::value::{Set, Value};

struct Update {
    function: Operand,
    changes: Vec<(Operand, Operand)>,
}

type Changes<'a> = SmallVec<[(&'a Value, &'a Value); 4]>;

impl Compiler {
    /// The override `term`, if it is by a display of pairs.
    pub fn update(&mut self, term: &Term) -> Option<Operand> {
        let (update, general) = (self.as_update(term)?, self.defer_toolkit(term, Op::Override));
        Some(self.computed(term, move |frame| {
            let operands = if update.run(frame) { update.get(frame) } else { None };
            let result = operands.map(|(function, changes)| function.with_values(&changes));
            result.map_or_else(|| general.get().value(frame), |set| Ok(set.into()))
        }))
    }

    /// `term`, if it adds one element to a set or a sequence, or takes one from a set.
    pub fn edit(&mut self, term: &Term) -> Option<Operand> {
        let (op, whole, element) = as_edit(term)?;
        let (whole, element) = (self.operand(whole), self.operand(element));
        let general = self.defer_toolkit(term, op);
        Some(self.computed(term, move |frame| match whole.both(&element, frame)? {
            (Value::Set(set), element)
                if set.is_plain() && element.is_plain() && (op != Op::Cat || set.is_sequence()) =>
            {
                Ok(Value::Set(match op {
                    Op::Cat => set.appended(element),
                    _ => set.with(&element.clone().into(), op == Op::Union),
                }))
            }
            _ => general.get().value(frame),
        }))
    }

    /// `general`, which tests that `after = term`, with a short cut if `term` is a small change.
    pub fn update_test(&mut self, after: &Term, term: &Term, general: Test) -> Test {
        let Some(update) = self.as_update(term) else { return self.sequence_test(after, term, general) };
        let after = self.operand(after);
        Arc::new(move |frame| {
            let is_evident = after.run(frame).is_ok()
                && update.run(frame)
                && update
                    .get(frame)
                    .zip(after.get(frame).as_set())
                    .is_some_and(|((before, changes), after)| after.is_evidently(before, &changes));
            if is_evident { Ok(true) } else { general(frame) }
        })
    }

    /// For `after = tail q` and `after = q ⁀ ⟨x⟩`, where the sequences are short.
    fn sequence_test(&mut self, after: &Term, term: &Term, general: Test) -> Test {
        let (before, added) = match (term.as_op(), as_edit(term)) {
            (Some((Op::Tail, [before])), _) if !is_lazy(before) => (before, None),
            (_, Some((Op::Cat, before, element))) => (before, Some(self.operand(element))),
            _ => return general,
        };
        let (after, before) = (self.operand(after), self.operand(before));
        let is_evident = move |frame: &mut Frame| {
            added.iter().chain([&after, &before]).try_for_each(|operand| operand.run(frame)).ok()?;
            let [after, before] = [&after, &before]
                .map(|side| side.get(frame).as_set().filter(|set| set.is_sequence())?.as_slice());
            let (after, before) = match &added {
                Some(added) => {
                    (after?.split_last().filter(|(last, _)| last.pair().1 == added.get(frame))?.1, before?)
                }
                None => (after?, before?.split_first()?.1),
            };
            Some(
                after.len() == before.len()
                    && after.iter().zip(before).all(|(a, b)| a.pair().1 == b.pair().1),
            )
        };
        Arc::new(move |frame| if is_evident(frame) == Some(true) { Ok(true) } else { general(frame) })
    }

    fn as_update(&mut self, term: &Term) -> Option<Update> {
        let (Op::Override, [function, display]) = term.as_op()? else { return None };
        let (Op::Set, pairs @ [_, ..]) = display.as_op().filter(|_| !is_lazy(function))? else { return None };
        let change = |pair: &Term| match pair.as_op()? {
            (Op::Tuple, [key, value]) => Some((self.operand(key), self.operand(value))),
            _ => None,
        };
        let changes =
            pairs.iter().map(change).collect::<Option<Vec<_>>>().filter(|changes| changes.len() <= 8)?;
        Some(Update { function: self.operand(function), changes })
    }
}

/// The operator, the collection and the element of `s ∪ {x}`, `s ∖ {x}` or `q ⁀ ⟨x⟩`.
fn as_edit(term: &Term) -> Option<(Op, &Term, &Term)> {
    let (op, [whole, display]) = term.as_op()? else { return None };
    match (op, display.as_op()?) {
        (Op::Union | Op::Minus, (Op::Set, [element])) | (Op::Cat, (Op::Seq, [element]))
            if !is_lazy(whole) =>
        {
            Some((op, whole, element))
        }
        _ => None,
    }
}

impl Update {
    /// Whether every operand has a value.
    #[inline]
    fn run(&self, frame: &mut Frame) -> bool {
        self.function.run(frame).is_ok()
            && self.changes.iter().all(|(key, value)| key.both(value, frame).is_ok())
    }

    /// The function and the changes, if they are plain and no key comes twice.
    #[inline]
    fn get<'a>(&'a self, frame: &'a Frame) -> Option<(&'a Set, Changes<'a>)> {
        let mut changes = Changes::new();
        for (key, value) in &self.changes {
            let (key, value) = (key.get(frame), value.get(frame));
            if !key.is_plain() || !value.is_plain() || changes.iter().any(|(other, _)| *other == key) {
                return None;
            }
            changes.push((key, value));
        }
        Some((self.function.get(frame).as_set().filter(|set| set.is_plain() && set.is_function())?, changes))
    }
}
