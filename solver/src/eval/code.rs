//! What terms are compiled into: operands, which have a value, and tests, which pass or fail.

use std::sync::Arc;

use super::frame::{Code, Eval, Frame, Halt};
use crate::Value;

/// A compiled expression. Its value stays in the frame, so that operators can borrow it.
#[derive(Clone)]
pub(super) enum Operand {
    Variable(usize),
    Constant(Value),
    /// A result that is worked out again only once one of its variables has changed. This is all that
    /// folds closed terms, shares common subterms and hoists them out of loops.
    Computed(usize, Arc<Code<()>>),
}

/// Whether a predicate has one given truth value. It never halts as undefined.
pub(super) type Test = Arc<Code<bool>>;

impl Operand {
    /// The result of `code`, kept in `slot` until one of the slots `inputs` is written.
    pub fn computed(
        slot: usize,
        inputs: Box<[usize]>,
        code: impl Fn(&mut Frame) -> Eval<Value> + Send + Sync + 'static,
    ) -> Operand {
        let code = move |frame: &mut Frame| {
            if frame.is_fresh(slot, &inputs) {
                return frame.get(slot).map(|_| ()).ok_or(Halt::Undefined);
            }
            match code(frame) {
                Ok(value) => frame.store(slot, Some(value)),
                Err(halt) => return Err(remember(halt, slot, frame)),
            }
            Ok(())
        };
        Operand::Computed(slot, Arc::new(code))
    }

    /// Brings the value up to date, for [`get`](Self::get).
    #[inline(always)]
    pub fn run(&self, frame: &mut Frame) -> Eval<()> {
        match self {
            Operand::Constant(_) => Ok(()),
            Operand::Variable(slot) if frame.get(*slot).is_some() => Ok(()),
            Operand::Variable(slot) => Err(missing(frame, *slot)),
            Operand::Computed(_, code) => code(frame),
        }
    }

    #[inline(always)]
    pub fn get<'a>(&'a self, frame: &'a Frame) -> &'a Value {
        let slot = match self {
            Operand::Constant(value) => return value,
            Operand::Variable(slot) | Operand::Computed(slot, _) => *slot,
        };
        frame.get(slot).expect("an operand is run before it is read")
    }

    #[inline]
    pub fn value(&self, frame: &mut Frame) -> Eval<Value> {
        self.run(frame)?;
        Ok(self.get(frame).clone())
    }

    #[inline(always)]
    pub fn both<'a>(&'a self, other: &'a Operand, frame: &'a mut Frame) -> Eval<(&'a Value, &'a Value)> {
        self.run(frame)?;
        other.run(frame)?;
        Ok((self.get(frame), other.get(frame)))
    }
}

#[cold]
fn remember(halt: Halt, slot: usize, frame: &mut Frame) -> Halt {
    if halt == Halt::Undefined {
        frame.store(slot, None);
    }
    halt
}

#[cold]
fn missing(frame: &mut Frame, slot: usize) -> Halt {
    let reason = format!("{} has no value", frame.signature.vars[slot].name);
    frame.unknown(reason)
}

/// The result, or `None` where it is undefined.
#[inline]
pub(super) fn defined<T>(result: Eval<T>) -> Eval<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Halt::Undefined) => Ok(None),
        Err(halt) => Err(halt),
    }
}

/// The test that `relation` is defined and has the truth value `want`.
pub(super) fn atom(want: bool, relation: impl Fn(&mut Frame) -> Eval<bool> + Send + Sync + 'static) -> Test {
    Arc::new(move |frame| Ok(defined(relation(frame))? == Some(want)))
}

/// Whether every item passes. One that fails settles it, even after one that is unknown.
#[inline]
pub(super) fn all<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Eval<bool>,
) -> Eval<bool> {
    let mut result = Ok(true);
    for item in items {
        match test(item) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(halt) => result = Err(halt),
        }
    }
    result
}

#[inline]
pub(super) fn any<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Eval<bool>,
) -> Eval<bool> {
    Ok(!all(items, |item| Ok(!test(item)?))?)
}
