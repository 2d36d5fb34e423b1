//! Membership in a set of sets, relations, functions, sequences or bags.

use zoracle_grammar::core::{Arrow, Binder, Op, Term};

use super::code::{Operand, all};
use super::compiler::{Compiler, Deferred};
use super::derived::Site;
use super::frame::{Eval, Frame, Query};
use super::history::{History, changes, is_large};
use super::lazy::{as_lambda, is_infinite};
use super::native::is_table;
use crate::value::{Entry, Set, Total, Value};

pub(super) struct Collection<E> {
    op: Op,
    each: E,
    /// The sets that the operator is applied to.
    sides: Vec<(Term, Deferred<Operand>)>,
    /// The variables that those depend on.
    inputs: Vec<Operand>,
    /// The last member that was costly to test, with its `inputs`.
    history: History,
    site: Site,
}

/// What the members of a collection may hold.
pub(super) trait Elements {
    fn has_entry(&self, entry: &Entry, frame: &mut Frame) -> Eval<bool>;

    /// Whether it has every entry of a set, where no code need be run for that.
    fn has_entries_at_once(&self, set: &Set, frame: &Frame) -> Option<bool>;

    /// Whether it has every entry that lies between two that it has.
    fn is_interval(&self) -> bool;

    /// Whether to test an entry costs much more than to see that it was tested before.
    fn is_costly(&self) -> bool;

    /// Whether a value may stand on the right of a pair.
    fn has_result(&self, result: &Value, frame: &mut Frame) -> Eval<bool>;
}

impl Compiler {
    /// The collection `set`, which has `op` at its root.
    pub fn collection<E>(&mut self, set: &Term, op: Op, each: E) -> Collection<E> {
        Collection {
            op,
            each,
            sides: set.children().map(|side| (side.clone(), self.defer_operand(side))).collect(),
            inputs: set.free_vars().iter().map(|var| self.operand(&Term::var(var))).collect(),
            history: self.history(),
            site: Site::apart(),
        }
    }
}

impl<E: Elements> Collection<E> {
    /// `None` where it takes the operator's definition to tell.
    pub fn has(&self, value: &Value, frame: &mut Frame) -> Eval<Option<bool>> {
        Ok(match (self.op, value) {
            (Op::Power | Op::Power1 | Op::Finset | Op::Finset1, Value::Set(set)) => {
                self.has_listed(set, frame)?
            }
            (_, Value::Set(set)) if value.is_plain() || is_table(set) => self.has_listed(set, frame)?,
            (Op::Arrow(Arrow::TotalFunction | Arrow::PartialFunction), Value::Total(total)) => {
                self.has_total(total, frame)?
            }
            (Op::Arrow(Arrow::TotalFunction | Arrow::PartialFunction), Value::Symbolic(set)) => {
                self.has_lambda(&set.0, frame)?
            }
            (Op::Power, _) => {
                let (set, whole) = &self.sides[0];
                let whole = whole.get().value(frame)?;
                Some(frame.is_subset(value, &whole, set.ty())?)
            }
            _ => None,
        })
    }

    /// The answer for the usual declarations, where no code need be run for it.
    #[inline]
    pub fn has_at_once(&self, set: &Set, frame: &Frame) -> Option<bool> {
        let (is_shaped, arrow) = self.shape(set);
        if arrow.is_total() || arrow.is_injective() || arrow.is_surjective() || !set.is_plain() {
            return None;
        }
        Some(is_shaped && self.each.has_entries_at_once(set, frame)?)
    }

    /// Whether the set has the right form, and an arrow that says what else is asked of it.
    #[inline]
    fn shape(&self, set: &Set) -> (bool, Arrow) {
        match self.op {
            Op::Power1 | Op::Finset1 => (!set.is_empty(), Arrow::Relation),
            Op::Seqs => (set.is_sequence(), Arrow::Relation),
            Op::Seqs1 => (set.is_sequence() && !set.is_empty(), Arrow::Relation),
            Op::InjectiveSeqs => (set.is_sequence(), Arrow::PartialInjection),
            Op::Bags => (set.is_function(), Arrow::Relation),
            Op::Arrow(arrow) => (!arrow.is_function() || set.is_function(), arrow),
            _ => (true, Arrow::Relation),
        }
    }

    fn has_listed(&self, set: &Set, frame: &mut Frame) -> Eval<Option<bool>> {
        let (is_shaped, arrow) = self.shape(set);
        // A sequence's shape is all that is asked of its keys.
        let set =
            if matches!(self.op, Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs) { set.unshifted().0 } else { set };
        if !is_shaped || !self.has_entries(set, frame)? {
            return Ok(Some(false));
        }
        let mut sizes = [arrow.is_total().then(|| set.len()), None];
        if arrow.is_injective() || arrow.is_surjective() {
            if !set.is_plain() {
                return Ok(None);
            }
            let inverse = frame.results.inverse(set, &self.site);
            if arrow.is_injective() && !inverse.is_function() {
                return Ok(Some(false));
            }
            sizes[1] = arrow.is_surjective().then(|| frame.results.domain(&inverse, &self.site).len());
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
        if let Some(answer) = self.each.has_entries_at_once(set, frame) {
            return Ok(answer);
        }
        if self.each.is_interval()
            && let Some((first, last)) = set.first().zip(set.last())
        {
            return Ok(self.each.has_entry(first, frame)? && self.each.has_entry(last, frame)?);
        }
        let history_pays = is_large(set) || set.len() > 2 && set.is_plain() && self.each.is_costly();
        if !history_pays {
            return all(set.entries(), |entry| self.each.has_entry(entry, frame));
        }
        let inputs: Vec<Value> =
            self.inputs.iter().map(|input| input.value(frame).unwrap_or(Value::Bool(false))).collect();
        let last = self.history.recall(frame).filter(|last| last[1..] == inputs);
        let passes = match last.as_ref().and_then(|last| changes(&last[0], set)) {
            Some(changed) => {
                all(changed, |(entry, is_new)| Ok(!is_new || self.each.has_entry(entry, frame)?))?
            }
            None => all(set.entries(), |entry| self.each.has_entry(entry, frame))?,
        };
        if passes {
            self.history.keep(frame, [set.clone().into()].into_iter().chain(inputs));
        }
        Ok(passes)
    }

    /// Whether `domain` is known to be the set on the left of the arrow.
    fn is_from(&self, domain: &Term, frame: &mut Frame) -> Eval<bool> {
        let (from, listed) = &self.sides[0];
        if domain == from {
            return Ok(true);
        }
        let (domain, listed) = (frame.ask(Query::Value, domain, None)?, listed.get().value(frame)?);
        Ok(frame.equal(&domain, &listed, from.ty()) == Ok(true))
    }

    fn has_lambda(&self, function: &Term, frame: &mut Frame) -> Eval<Option<bool>> {
        let Some((var, domain, result)) = as_lambda(function).filter(|(.., result)| result.is_total()) else {
            return Ok(None);
        };
        if !self.is_from(domain, frame)? {
            return Ok(None);
        }
        let (to, listed) = &self.sides[1];
        let to = listed.get().value(frame)?.to_term(frame.spec(), to.ty());
        let fits = Term::bind(
            Binder::Forall,
            vec![var.clone()],
            Term::var(var).member_of(domain),
            result.member_of(&to),
        );
        Ok(Some(frame.ask(Query::Value, &fits, None)? == Value::Bool(true)))
    }

    fn has_total(&self, total: &Total, frame: &mut Frame) -> Eval<Option<bool>> {
        if !self.is_from(total.domain(), frame)? {
            return Ok(None);
        }
        if !is_table(total.points()) {
            return Ok(total.points().is_plain().then_some(false));
        }
        if !self.has_entries(total.points(), frame)? {
            return Ok(Some(false));
        }
        Ok(if self.each.has_result(total.default(), frame)? {
            Some(true)
        } else {
            is_infinite(total.domain()).then_some(false)
        })
    }
}
