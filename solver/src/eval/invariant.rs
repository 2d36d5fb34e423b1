//! A ∀ over a large set that held before need only be tested at the keys that have changed.
//!
//! That is so for `∀ x : dom f • p (f x) (x ∈ s)`, where each instance sees `f` and `s` at `x` alone.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Kind, Op, Scope, Term, Var};

use super::code::{Operand, Test, all};
use super::compiler::{Compiler, Deferred};
use super::frame::{Eval, Frame};
use super::history::{History, changes, is_large};
use super::lazy::is_lazy;
use crate::Value;

struct Invariant {
    /// Sets that are seen at the bound variable alone: as their key if the flag says so, else as an element.
    keyed: Vec<(Operand, bool)>,
    others: Vec<Operand>,
    history: History,
    instance: Deferred<(usize, Test)>,
}

impl Compiler {
    /// `whole`, which tests that `∀ scope` is true, made to skip what it has seen where it can.
    pub fn invariant(&mut self, forall: &Term, scope: &Scope, whole: Test) -> Test {
        let [var] = &scope.vars[..] else { return whole };
        let (keyed, others) = uses(forall, var);
        let ranges_over = |(set, is_key): &(Term, bool)| {
            scope.guard.conjuncts().iter().any(|fact| {
                matches!(fact.as_op(), Some((Op::In, _))) && keyed_use(fact, var) == Some((set, *is_key))
            })
        };
        let Some(range) = keyed.iter().find(|keyed| ranges_over(keyed)) else { return whole };
        let (range, scope) = (self.operand(&range.0), scope.clone());
        let invariant = Invariant {
            keyed: keyed.iter().map(|(set, is_key)| (self.operand(set), *is_key)).collect(),
            others: others.iter().map(|var| self.operand(var)).collect(),
            history: self.history(),
            instance: self.defer(move |compiler| {
                let Scope { vars, guard, body } = compiler.declare(&scope);
                (compiler.bound_slot(&vars[0]), compiler.test(&Term::pred(Op::Implies, [guard, body]), true))
            }),
        };
        Arc::new(move |frame| {
            let pays = range.run(frame).is_ok() && range.get(frame).as_set().is_some_and(is_large);
            if pays { invariant.holds(frame, &whole) } else { whole(frame) }
        })
    }
}

impl Invariant {
    fn holds(&self, frame: &mut Frame, whole: &Test) -> Eval<bool> {
        let operands = self.keyed.iter().map(|(set, _)| set).chain(&self.others);
        let Ok(values) = operands.map(|operand| operand.value(frame)).collect::<Eval<Vec<Value>>>() else {
            return whole(frame);
        };
        let holds = match self.history.recall(frame).and_then(|old| self.changed_keys(&old, &values)) {
            Some(keys) => all(keys, |key| {
                let (slot, instance) = self.instance.get();
                frame.store(*slot, Some(key));
                instance(frame)
            })?,
            None => whole(frame)?,
        };
        if holds && values.iter().all(Value::is_plain) {
            self.history.keep(frame, values);
        }
        Ok(holds)
    }

    fn changed_keys(&self, old: &[Value], new: &[Value]) -> Option<Vec<Value>> {
        let mut keys = Vec::new();
        for (((_, is_key), old), new) in self.keyed.iter().zip(old).zip(new) {
            let changed = changes(old, new.as_set().filter(|set| set.is_plain())?)?;
            keys.extend(
                changed.into_iter().map(|entry| if *is_key { entry.key.clone() } else { entry.to_value() }),
            );
        }
        (old[self.keyed.len()..] == new[self.keyed.len()..]).then(|| keys.into_iter().dedup().collect())
    }
}

/// The sets that `forall` sees at `var` alone, and its free variables that occur elsewhere.
fn uses<'a>(forall: &'a Term, var: &Var) -> (Vec<(Term, bool)>, Vec<&'a Term>) {
    let (mut keyed, mut others, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    let mut stack: Vec<(&Term, bool)> = forall.children().map(|child| (child, true)).collect();
    while let Some((term, is_outermost)) = stack.pop() {
        match keyed_use(term, var) {
            _ if !seen.insert((term.id(), is_outermost)) => {}
            Some((set, is_key)) if is_outermost => keyed.push((set.clone(), is_key)),
            _ if term.as_var().is_some_and(|var| forall.mentions(var)) => others.push(term),
            _ => {
                let rebinds = |bound: &Var| bound == var || forall.mentions(bound);
                let hides = matches!(term.kind(), Kind::Bind(_, scope) if scope.vars.iter().any(rebinds));
                stack.extend(term.children().map(|child| (child, is_outermost && !hides)));
            }
        }
    }
    let (free, bound): (Vec<_>, Vec<_>) = keyed
        .into_iter()
        .unique()
        .partition(|(set, _)| set.free_vars().iter().all(|var| forall.mentions(var)));
    if bound.is_empty() { (free, others) } else { (Vec::new(), others) }
}

/// The set in `var ∈ set`, or the relation in `var ∈ dom relation` and `relation var` (with the flag set).
fn keyed_use<'a>(term: &'a Term, var: &Var) -> Option<(&'a Term, bool)> {
    let (key, set, is_key) = match term.as_op()? {
        (Op::In | Op::NotIn, [key, set]) if let Some((Op::Dom, [relation])) = set.as_op() => {
            (key, relation, true)
        }
        (Op::In | Op::NotIn, [key, set]) => (key, set, false),
        (Op::Apply, [relation, key]) => (key, relation, true),
        _ => return None,
    };
    (key.as_var() == Some(var) && !set.mentions(var) && !is_lazy(set)).then_some((set, is_key))
}
