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
    /// The first view since the last conclusion that has not passed before, and how many ways have had it.
    pending: Option<(Key, View, usize)>,
}

type Key = (OpId, Question, Pattern);
/// The value of each window, or `None` where it is undefined, and then of each carrier.
type View = SmallVec<[Option<Value>; 8]>;

struct Shortcut {
    /// For the predicate with each part that needs an unknown constant taken to be true.
    rest: Plan,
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
        let (count, mut way) = (search.carrier_slots().start, None);
        let is_listed = self.list(search, op, question, |frame| {
            let this: View = (0..count).map(|slot| frame.get(slot).cloned()).collect();
            if *way.get_or_insert_with(|| this.clone()) == this {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        self.pending.take_if(|_| !is_listed);
        let Some(values) = way.filter(|_| is_listed && self.pending.is_none()) else { return false };
        values.into_iter().enumerate().for_each(|(slot, value)| search.frame.assign(slot, value));
        true
    }

    /// Gives `found` each way in which the row in the frame may pass, and says whether it saw them all.
    /// Each does pass, unless some are then [in doubt](Self::in_doubt).
    pub fn list(
        &mut self,
        search: &mut Search,
        op: OpId,
        question: Question,
        mut found: impl FnMut(&Frame) -> ControlFlow<()>,
    ) -> bool {
        let key = (op, question, search::pattern(0..search.program.vars().len(), &search.frame));
        let Some(shortcut) =
            self.by_pattern.entry(key.clone()).or_insert_with(|| Shortcut::new(search, question))
        else {
            return false;
        };
        let carriers = search.carrier_slots();
        let coverage = shortcut.rest.list(&mut search.frame, |frame| {
            let view: Option<View> = shortcut.windows.iter().map(|window| window.value(frame)).collect();
            let Some(mut view) = view else { return ControlFlow::Break(()) };
            view.extend(carriers.clone().map(|slot| frame.get(slot).cloned()));
            match &mut self.pending {
                Some((first_key, first, alike)) if *first_key == key && *first == view => *alike += 1,
                None if !shortcut.passed.contains(&view) => self.pending = Some((key.clone(), view, 1)),
                _ => {}
            }
            found(frame)
        });
        coverage == Coverage::Complete
    }

    /// The number of ways that ask just what the first one in doubt does of the constants.
    pub fn in_doubt(&self) -> usize {
        self.pending.as_ref().map_or(0, |(.., alike)| *alike)
    }

    /// Says whether the ways in doubt have passed after all.
    pub fn conclude(&mut self, passed: bool) {
        if let Some((key, view, _)) = self.pending.take().filter(|_| passed)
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
            windows: windows.iter().unique().map(compile).collect(),
            passed: FxHashSet::default(),
        })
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
