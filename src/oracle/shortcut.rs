//! Passing a row quickly when it asks no more of the unknown constants than an earlier row did.
//!
//! In `n < limit ∧ n' = n + 1`, the part that needs `limit` sees the row only through `n`. So once one
//! row with `n = 3` has passed, any other with `n = 3` just has to meet the rest.

use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use zoracle_grammar::core::{Binder, Kind, Op, Term, Type, Var};
use zoracle_solver::eval::{Coverage, Expression, Frame, Plan, Predicate};
use zoracle_solver::{Stop, Truth, Value};

use super::question::Question;
use super::search::{self, Pattern, Search};
use crate::model::Role;
use crate::rows::OpId;

/// So many views are remembered for one shortcut.
const MAX_VIEWS: usize = 1 << 16;

#[derive(Default)]
pub struct Shortcuts {
    by_pattern: FxHashMap<Key, Option<Shortcut>>,
    /// What the last row that was not let through looked like.
    pending: Option<(Key, View)>,
}

type Key = (OpId, Question, Pattern);
/// The value of each window, or `None` where it is undefined, and then of each carrier.
type View = SmallVec<[Option<Value>; 8]>;

struct Shortcut {
    /// For the predicate with each part that needs an unknown constant taken to be true.
    rest: Plan,
    wanted: Vec<usize>,
    /// The largest terms within those parts that do not need one.
    windows: Vec<Window>,
    passed: FxHashSet<View>,
}

enum Window {
    Predicate(Predicate),
    Expression(Expression),
}

impl Shortcuts {
    /// Whether the row in the frame is sure to pass in just one way. If so, its state is filled in.
    pub fn lets_through(&mut self, search: &mut Search, op: OpId, question: Question) -> bool {
        let key = (op, question, search::pattern(0..search.program.vars().len(), &search.frame));
        let Some(shortcut) =
            self.by_pattern.entry(key.clone()).or_insert_with(|| Shortcut::new(search, question))
        else {
            return false;
        };
        let Some((mut view, values)) = shortcut.only_way(&mut search.frame) else { return false };
        view.extend(search.carriers().map(Option::<&Value>::cloned));
        if !shortcut.passed.contains(&view) {
            self.pending = Some((key, view));
            return false;
        }
        shortcut.wanted.iter().zip(values).for_each(|(&slot, value)| search.frame.assign(slot, value));
        true
    }

    /// Says whether the last row that was not let through has passed after all, read in that same way.
    pub fn conclude(&mut self, passed: bool) {
        if let Some((key, view)) = self.pending.take().filter(|_| passed)
            && let Some(Some(shortcut)) = self.by_pattern.get_mut(&key)
        {
            if shortcut.passed.len() >= MAX_VIEWS {
                shortcut.passed.clear();
            }
            shortcut.passed.insert(view);
        }
    }
}

impl Shortcut {
    fn new(search: &mut Search, question: Question) -> Option<Shortcut> {
        let (predicate, open) = search.relevant(question);
        let (predicate, open) = (predicate.clone(), open.to_vec());
        let vars = search.program.vars();
        let (constants, others): (Vec<usize>, Vec<usize>) =
            open.iter().partition(|&&slot| vars[slot].is_global());
        let constants = constants.into_iter().map(|slot| vars[slot].clone()).collect_vec();
        // A recursive function may use a constant that no term shows.
        let is_opaque = |var: &Var| var.is_global() && !vars.contains(var);
        let (wanted, hidden): (Vec<usize>, Vec<usize>) =
            others.iter().partition(|&&slot| matches!(Role::of(&vars[slot]), Role::Before | Role::After));
        let mut windows = Vec::new();
        let parts = predicate.conjuncts().into_iter().filter(|part| needs(part, &constants));
        parts.for_each(|part| find_windows(&part, &constants, &mut windows));
        let sees_hidden =
            windows.iter().any(|window| hidden.iter().any(|&slot| window.mentions(&vars[slot])));
        let compile = |window: &Term| match window.ty() {
            Type::Bool => Window::Predicate(search.program.predicate(window)),
            _ => Window::Expression(search.program.expression(window)),
        };
        (!sees_hidden && !predicate.free_vars().iter().any(is_opaque)).then(|| Shortcut {
            rest: search.program.plan(&relaxed(&predicate, &constants), &wanted, &hidden),
            wanted,
            windows: windows.iter().unique().map(compile).collect(),
            passed: FxHashSet::default(),
        })
    }

    /// The view and the wanted values, if the rest of the predicate has exactly one solution.
    fn only_way(&self, frame: &mut Frame) -> Option<(View, View)> {
        let mut way = None;
        let coverage = self.rest.list(frame, |frame| {
            let view: Option<View> = self.windows.iter().map(|window| window.value(frame)).collect();
            let this =
                view.map(|view| (view, self.wanted.iter().map(|&slot| frame.get(slot).cloned()).collect()));
            let is_other = way.as_ref().is_some_and(|first| *first != this);
            way = Some(this);
            if is_other { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        way?.filter(|_| coverage == Coverage::Complete)
    }
}

impl Window {
    fn value(&self, frame: &mut Frame) -> Option<Option<Value>> {
        match self {
            Window::Predicate(predicate) => match predicate.truth(frame) {
                Truth::Unknown(_) => None,
                truth => Some((truth != Truth::Undefined).then_some(Value::Bool(truth == Truth::True))),
            },
            Window::Expression(expression) => match expression.value(frame) {
                Err(Stop::Unknown(_)) => None,
                value => Some(value.ok()),
            },
        }
    }
}

fn needs(term: &Term, unknown: &[Var]) -> bool {
    unknown.iter().any(|var| term.mentions(var))
}

fn relaxed(predicate: &Term, constants: &[Var]) -> Term {
    match predicate.kind() {
        _ if !needs(predicate, constants) => predicate.clone(),
        Kind::Op(Op::And | Op::Or, _) | Kind::Bind(Binder::Exists, _) => {
            predicate.map_children(|part| relaxed(part, constants))
        }
        _ => Term::bool(true),
    }
}

fn find_windows(term: &Term, unknown: &[Var], found: &mut Vec<Term>) {
    match term.kind() {
        _ if term.free_vars().is_empty() => {}
        _ if !needs(term, unknown) => found.push(term.clone()),
        Kind::Bind(_, scope) => {
            let unknown = [unknown, &scope.vars].concat();
            term.children().for_each(|child| find_windows(child, &unknown, found));
        }
        _ => term.children().for_each(|child| find_windows(child, unknown, found)),
    }
}
