//! A compiled set, which says whether it has a value without being listed.

use std::sync::{Arc, Weak};

use zoracle_grammar::core::Type;

use super::code::{Operand, Test, all, any};
use super::collection::{Collection, Elements};
use super::compiler::Deferred;
use super::frame::{Eval, Frame, with_stack};
use crate::value::{Entry, Set, Sign, Value};

/// The set must be defined.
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
pub(super) struct Pointwise(pub Deferred<(usize, Test)>);

impl Member {
    pub fn parts(parts: Vec<Member>) -> Member {
        if parts.iter().all(Member::is_any) { Member::Any } else { Member::Parts(parts) }
    }

    pub fn is_any(&self) -> bool {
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
    pub fn has_at_once(&self, value: &Value, frame: &Frame) -> Option<bool> {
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

    fn is_interval(&self) -> bool {
        matches!(self, Member::Between(..))
    }

    fn is_costly(&self) -> bool {
        match self {
            Member::Parts(sets) | Member::Intersection(sets) => sets.iter().any(Member::is_costly),
            _ => matches!(self, Member::Pointwise(_) | Member::Collection(_)),
        }
    }

    fn has_result(&self, result: &Value, frame: &mut Frame) -> Eval<bool> {
        if let Member::Parts(sides) = self { sides[1].has(result, frame) } else { Ok(true) }
    }
}
