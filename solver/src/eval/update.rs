//! `f ⊕ {k ↦ v, …}`, which is how most operations change their state, with no temporary sets.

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
        let (update, whole) = (self.as_update(term)?, term.clone());
        let general = self.defer(move |compiler| compiler.toolkit(&whole, Op::Override));
        Some(self.computed(term, move |frame| {
            let operands = if update.run(frame) { update.get(frame) } else { None };
            let result = operands.map(|(function, changes)| function.with_values(&changes));
            result.map_or_else(|| general.get().value(frame), |set| Ok(set.into()))
        }))
    }

    /// `general`, which tests that `after = term`, with a short cut if `term` is such an override.
    pub fn update_test(&mut self, after: &Term, term: &Term, general: Test) -> Test {
        let Some(update) = self.as_update(term) else { return general };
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
