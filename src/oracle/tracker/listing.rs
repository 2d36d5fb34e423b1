//! A step from a list of possible states to the next, by the evaluator alone.

use std::ops::{ControlFlow, Range};

use itertools::Itertools;
use zoracle_grammar::core::{Term, Var};
use zoracle_solver::Value;
use zoracle_solver::eval::{Coverage, Frame};

use super::layout::{Layout, Links, State, distinct};
use crate::oracle::Stepper;
use crate::oracle::case::Cell;
use crate::oracle::question::Question;
use crate::oracle::search::Want;
use crate::oracle::shortcut::Shortcuts;
use crate::rows::Call;

/// With more possible states than this, a run describes them by symbols instead.
pub const MAX_STATES: usize = 256;
/// So many are listed where a verdict or a recovery hangs on it.
pub const MAX_LISTED: usize = 1 << 15;
/// Different ways often lead to one state, so this many are tried for each state that there is room for.
const WAYS_PER_STATE: usize = 8;

/// A call, and the question that it must answer to explain a row.
pub type Reading<'r> = (&'r Call, Question);

/// The ways to take one step. Its buffers are reused, so that a step with one way allocates nothing.
#[derive(Default)]
pub struct Listing {
    /// For each way, the state that it starts from and its part of `changes`.
    ways: Vec<(usize, Range<usize>)>,
    pub changes: Vec<(usize, Value)>,
    pub shortcuts: Shortcuts,
    /// The number of states that there is room for.
    most: usize,
    /// Whether the last call's ways were all seen, though some may not fit the constants.
    pub is_complete: bool,
}

impl Listing {
    pub fn clear(&mut self, most: usize) {
        (self.most, self.is_complete) = (most, false);
        self.ways.clear();
        self.changes.clear();
        self.shortcuts.conclude(false);
    }

    /// Adds the ways in which the call answers the question, and says whether there were any.
    /// Gives nothing if they cannot all be listed.
    pub fn add(
        &mut self,
        stepper: &mut Stepper,
        layout: &Layout,
        states: &[State],
        (call, question): (&Call, Question),
        carriers: &[(Var, Value)],
    ) -> Option<bool> {
        let (links, count) = (layout.links(call.op), self.ways.len());
        self.is_complete = false;
        for (index, state) in states.iter().enumerate() {
            if !links.agrees(call, state)? {
                continue;
            }
            let search = stepper.search(call.op);
            search.load(links.values(call, state), carriers);
            let symbols =
                || links.reads.iter().filter_map(|&(slot, place)| Some((slot, state[place].hidden()?)));
            let open = if symbols().next().is_some() { search.relevant(question).1 } else { &[] };
            let mut needed = symbols().filter(|(slot, _)| open.contains(slot)).peekable();
            if needed.peek().is_none() {
                let mut coverage =
                    search.list(question, Want::State, |frame| self.note(frame, links, index, state));
                // Simplifying may solve for a variable whose declaration was the one way to list a choice.
                if let (Coverage::Partial(_), Question::Onward, None) =
                    (&coverage, question, symbols().next())
                {
                    coverage = search
                        .list(Question::Step, Want::State, |frame| self.note(frame, links, index, state));
                }
                (coverage == Coverage::Complete).then_some(())?;
            } else {
                let is_constant = |(slot, symbol): (usize, &Term)| {
                    symbol.as_var().is_some_and(Var::is_global) && slot < links.constants
                };
                needed.all(is_constant).then_some(())?;
                let mut shortcuts = std::mem::take(&mut self.shortcuts);
                let is_listed =
                    shortcuts.list(search, call.op, question, |frame| self.note(frame, links, index, state));
                self.shortcuts = shortcuts;
                is_listed.then_some(())?;
            }
        }
        self.is_complete = true;
        (self.shortcuts.in_doubt() == 0).then_some(self.ways.len() > count)
    }

    /// Whether there is one way, which may not fit the constants.
    pub fn is_one_way_in_doubt(&self) -> bool {
        self.is_complete && self.ways.len() == 1 && self.shortcuts.in_doubt() == 1
    }

    /// The states before and after the first of several ways, if the constants must fit all or none of them.
    pub fn stand_in(&self, from: &[State]) -> Option<(State, State)> {
        let [(index, changes), _, ..] = &self.ways[..] else { return None };
        let (before, mut after) = (from[*index].clone(), from[*index].clone());
        change(&mut after, &self.changes[changes.clone()]);
        let is_alike = self.is_complete && self.shortcuts.in_doubt() == self.ways.len();
        (is_alike && !before.contains(&Cell::Open)).then_some((before, after))
    }

    /// Adds the way that stands in the frame, and stops when there are too many.
    fn note(&mut self, frame: &Frame, links: &Links, index: usize, state: &State) -> ControlFlow<()> {
        let start = self.changes.len();
        let learnt = links.reads.iter().filter(|&&(_, place)| state[place] == Cell::Open);
        for &(slot, place) in learnt.chain(&links.writes) {
            let changed = frame.get(slot).filter(|value| state[place].value() != Some(value));
            self.changes.extend(changed.map(|value| (place, value.clone())));
        }
        self.ways.push((index, start..self.changes.len()));
        if self.ways.len() > WAYS_PER_STATE * self.most {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    pub fn ways(&self) -> usize {
        self.ways.len()
    }

    pub fn is_crowded(&self) -> bool {
        self.ways.len() > self.most
    }

    /// Replaces the states with those that the ways lead to, unless those are too many.
    pub fn apply(&self, states: &mut Vec<State>) -> Option<()> {
        if let [(index, _)] = self.ways[..] {
            states.swap(0, index);
            states.truncate(1);
            change(&mut states[0], &self.changes);
        } else {
            *states = Some(self.states(states)).filter(|next| next.len() <= self.most)?;
        }
        Some(())
    }

    /// The distinct states that the ways lead to.
    pub fn states(&self, from: &[State]) -> Vec<State> {
        let next = self.ways.iter().map(|(index, changes)| {
            let mut state = from[*index].clone();
            change(&mut state, &self.changes[changes.clone()]);
            state
        });
        let mut next = next.collect_vec();
        if let Some((first, others)) = next.split_first_mut() {
            for cells in others.iter_mut().flat_map(|state| state.iter_mut().zip(&*first)) {
                if let (Cell::Known(Value::Set(set)), Cell::Known(Value::Set(like))) = cells {
                    set.share_with(like);
                }
            }
        }
        distinct(next)
    }
}

fn change(state: &mut State, changes: &[(usize, Value)]) {
    for (place, value) in changes {
        state[*place] = Cell::Known(value.clone());
    }
}
