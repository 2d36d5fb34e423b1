//! A ∀ or a comprehension over a large set need only be worked out again at the keys that have changed.
//!
//! That is so for `∀ x : dom f • p (f x) (x ∈ s)`, where each instance sees `f` and `s` at `x` alone.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term, Var};

use super::code::{Operand, Test, all, defined};
use super::compiler::{Compiler, Deferred};
use super::frame::{Eval, Frame};
use super::history::{History, changes, is_large};
use super::lazy::is_lazy;
use crate::value::{Entry, Set, Value};

/// What a binder depends on, and the values that those had when it was last worked out.
struct Watch {
    /// A set that one of the variables ranges over.
    range: Operand,
    /// Sets that are seen at one bound variable alone, with the index of that.
    keyed: Vec<(Operand, Side, usize)>,
    /// Each with the way in which it may move without making a true ∀ untrue.
    others: Vec<(Operand, Ordering)>,
    history: History,
}

/// Where a bound variable stands in the entries of a set that it sees.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Element,
    Key,
    Value,
}

/// A bound variable's index, and a value of it at which something has changed.
type Changed = Vec<(usize, Value)>;

/// A comprehension whose elements are its variable, or are pairs that begin with it.
pub(super) struct Selection {
    watch: Watch,
    is_function: bool,
    /// The variable's slot, the guard and the element.
    instance: Deferred<(usize, Test, Operand)>,
}

impl Compiler {
    /// `whole`, which tests that `forall` is true, made to skip what it has seen where it can.
    pub fn incremental_forall(&mut self, forall: &Term, whole: Test) -> Test {
        let Some((scope, watch)) = self.watch(forall) else { return whole };
        // For each variable, its slot and the test of every instance with the value that is there.
        let instances = (0..scope.vars.len()).map(|at| {
            let scope = scope.clone();
            self.defer(move |compiler| {
                let Scope { mut vars, guard, body } = compiler.declare(&scope);
                let slot = compiler.bound_slot(&vars.remove(at));
                let rest = match vars.is_empty() {
                    true => Term::pred(Op::Implies, [guard, body]),
                    false => Term::bind(Binder::Forall, vars, guard, body),
                };
                (slot, compiler.test(&rest, true))
            })
        });
        let instances = instances.collect_vec();
        Arc::new(move |frame| {
            let Some(values) = watch.values(frame) else { return whole(frame) };
            let holds = match watch.history.recall(frame).and_then(|old| watch.changed(&old, &values)) {
                Some(changed) => all(changed, |(at, key)| {
                    let (slot, instance) = instances[at].get();
                    frame.store(*slot, Some(key));
                    instance(frame)
                })?,
                None => whole(frame)?,
            };
            if holds {
                watch.history.keep(frame, values);
            }
            Ok(holds)
        })
    }

    pub fn incremental_set(&mut self, set: &Term) -> Option<Selection> {
        let Kind::Bind(Binder::Set, Scope { vars, body, .. }) = set.kind() else { return None };
        let (first, is_function) = match body.as_op() {
            Some((Op::Tuple, [key, _])) => (key, true),
            _ => (body, false),
        };
        let (scope, watch) =
            matches!(&vars[..], [var] if first.as_var() == Some(var)).then(|| self.watch(set))??;
        let instance = self.defer(move |compiler| {
            let Scope { vars, guard, body } = compiler.declare(&scope);
            (compiler.bound_slot(&vars[0]), compiler.test(&guard, true), compiler.operand(&body))
        });
        Some(Selection { watch, is_function, instance })
    }

    fn watch(&mut self, binder: &Term) -> Option<(Scope, Watch)> {
        let Kind::Bind(_, scope) = binder.kind() else { return None };
        let memberships =
            scope.guard.conjuncts().into_iter().filter(|fact| matches!(fact.as_op(), Some((Op::In, _))));
        let range = memberships.filter_map(|fact| Some(keyed_use(&fact, &scope.vars)?.0.clone())).next()?;
        let (keyed, others) = uses(binder, scope)?;
        let watch = Watch {
            range: self.operand(&range),
            keyed: keyed.into_iter().map(|(set, side, at)| (self.operand(set), side, at)).collect(),
            others: others.into_iter().map(|(term, slack)| (self.operand(term), slack)).collect(),
            history: self.history(),
        };
        Some((scope.clone(), watch))
    }
}

impl Selection {
    /// What `whole` would give, from the last result if that can be brought up to date.
    pub fn value(&self, frame: &mut Frame, whole: &dyn Fn(&mut Frame) -> Eval<Value>) -> Eval<Value> {
        let Some(values) = self.watch.values(frame) else { return whole(frame) };
        let updated = self.watch.history.recall(frame).and_then(|old| {
            let changed = self.watch.changed(&old, &values)?;
            self.updated(old.last()?.as_set()?.clone(), changed, frame).ok()
        });
        let result = updated.map_or_else(|| whole(frame), |set| Ok(set.into()))?;
        if result.is_plain() {
            self.watch.history.keep(frame, values.into_iter().chain([result.clone()]));
        }
        Ok(result)
    }

    fn updated(&self, mut set: Set, changed: Changed, frame: &mut Frame) -> Eval<Set> {
        let (slot, guard, element) = self.instance.get();
        for (_, key) in changed {
            let old = match self.is_function {
                true => set.at_key(&key).next().cloned(),
                false => Some(Entry::from(key.clone())),
            };
            frame.store(*slot, Some(key));
            let new = if guard(frame)? { defined(element.value(frame))?.map(Entry::from) } else { None };
            if old != new {
                set = old.iter().fold(set, |set, old| set.with(old, false));
            }
            set = new.iter().fold(set, |set, new| set.with(new, true));
        }
        Ok(set)
    }
}

impl Watch {
    /// The values of the keyed sets and then of the others, if the range is large and all are plain.
    #[inline]
    fn values(&self, frame: &mut Frame) -> Option<Vec<Value>> {
        self.range.run(frame).ok()?;
        self.range.get(frame).as_set().filter(|range| is_large(range))?;
        let operands =
            self.keyed.iter().map(|(set, ..)| set).chain(self.others.iter().map(|(other, _)| other));
        operands.map(|operand| operand.value(frame).ok().filter(Value::is_plain)).collect()
    }

    /// Gives nothing if much has changed, or anything that every instance may see.
    fn changed(&self, old: &[Value], new: &[Value]) -> Option<Changed> {
        let mut others = self.others.iter().zip(old.iter().zip(new).skip(self.keyed.len()));
        if others.any(|((_, slack), (old, new))| old != new && (slack.is_eq() || new.cmp(old) != *slack)) {
            return None;
        }
        let mut keys = Changed::new();
        for ((&(_, side, at), old), new) in self.keyed.iter().zip(old).zip(new) {
            let key = |entry: &Entry| match side {
                Side::Element => entry.to_value(),
                Side::Key => entry.key.clone(),
                Side::Value => entry.pair().1.clone(),
            };
            keys.extend(changes(old, new.as_set()?)?.into_iter().map(|(entry, _)| (at, key(entry))));
        }
        keys.sort_unstable();
        keys.dedup();
        Some(keys)
    }
}

/// As the `keyed` and the `others` of a [`Watch`].
type Use<'a> = (&'a Term, Side, usize);
type Limit<'a> = (&'a Term, Ordering);

/// The sets that `binder` sees at one of its `vars` alone, and what else it sees.
fn uses<'a>(binder: &'a Term, scope: &'a Scope) -> Option<(Vec<Use<'a>>, Vec<Limit<'a>>)> {
    let (vars, mut keyed, mut others, mut seen) = (&scope.vars, Vec::new(), Vec::new(), FxHashSet::default());
    let mut stack = vec![(&scope.guard, true)];
    match binder.kind() {
        Kind::Bind(Binder::Forall, _) => claims(&scope.body, vars, &mut others, &mut stack),
        _ => stack.push((&scope.body, true)),
    }
    while let Some((term, is_outermost)) = stack.pop() {
        match keyed_use(term, vars) {
            _ if !seen.insert((term.id(), is_outermost)) => {}
            Some(found) if is_outermost => keyed.push(found),
            _ if term.as_var().is_some_and(|var| binder.mentions(var)) => {
                others.push((term, Ordering::Equal))
            }
            _ => {
                let rebinds = |bound: &Var| vars.contains(bound) || binder.mentions(bound);
                let hides = matches!(term.kind(), Kind::Bind(_, scope) if scope.vars.iter().any(rebinds));
                stack.extend(term.children().map(|child| (child, is_outermost && !hides)));
            }
        }
    }
    let is_free = |(set, ..): &Use| set.free_vars().iter().all(|var| binder.mentions(var));
    keyed.iter().all(is_free).then(|| (keyed.into_iter().unique().collect(), others))
}

/// Parts what a ∀ claims into `limits`, such as the `next` of `x < next`, and the `rest`.
fn claims<'a>(claim: &'a Term, vars: &[Var], limits: &mut Vec<Limit<'a>>, rest: &mut Vec<(&'a Term, bool)>) {
    match claim.as_op() {
        Some((Op::And, parts)) => parts.iter().for_each(|part| claims(part, vars, limits, rest)),
        Some((Op::Less | Op::LessEq, [low, high]) | (Op::Greater | Op::GreaterEq, [high, low])) => {
            for (side, slack) in [(low, Ordering::Less), (high, Ordering::Greater)] {
                if side.mentions_any(vars) { rest.push((side, true)) } else { limits.push((side, slack)) }
            }
        }
        _ => rest.push((claim, true)),
    }
}

/// The set in `x ∈ s`, `x ∈ dom r`, `r x`, `r ⦇{x}⦈`, `{x} ◁ r` or `r ▷ {x}`, for one of the `vars`.
fn keyed_use<'a>(term: &'a Term, vars: &[Var]) -> Option<Use<'a>> {
    let only = |set: &'a Term| match set.as_op()? {
        (Op::Set, [only]) => Some(only),
        _ => None,
    };
    let (key, set, side) = match term.as_op()? {
        (Op::In | Op::NotIn, [key, set]) if let Some((Op::Dom, [relation])) = set.as_op() => {
            (key, relation, Side::Key)
        }
        (Op::In | Op::NotIn, [key, set]) => (key, set, Side::Element),
        (Op::Apply, [relation, key]) => (key, relation, Side::Key),
        (Op::Image, [relation, keys]) | (Op::DomRestrict, [keys, relation]) => {
            (only(keys)?, relation, Side::Key)
        }
        (Op::RanRestrict, [relation, values]) => (only(values)?, relation, Side::Value),
        _ => return None,
    };
    let at = vars.iter().position(|var| key.as_var() == Some(var))?;
    (!set.mentions_any(vars) && !is_lazy(set)).then_some((set, side, at))
}
